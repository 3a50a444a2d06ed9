"""Recognizes the notations of textbooks in a rewrite line that does not parse, and names featc's own."""

import re
from collections.abc import Callable
from typing import NamedTuple

from featc.diagnostics import Diagnostic, Span
from featc.syntax.lines import STRING_PATTERN


class _Notation(NamedTuple):
    """A notation: the regular expression whose group `text` matches it, the hint, and the replacement of the group."""

    pattern: str
    hint: str
    fix: str | None = None


_ARROW = "(?:->|→)"
_NOTATIONS = (
    _Notation(rf"^(?!.*{_ARROW}).*?(?P<text>[=–—−]?>|[⟶⇒⟹➔➜➝⇨↦])", "write the arrow as `->` or `→`", "->"),
    _Notation(rf"^\s*(?P<text>/[^/]+/)\s*{_ARROW}", "write a rule's phonemes without slashes, as in `t -> d`"),
    _Notation(r"(?P<text>\]_?[σ$]|[σ$]\[(?![^\[]*\])|\[σ(?![^\[]*\]))", "write `.` for the edge of a syllable", "."),
    _Notation(r"\S(?P<text>_0|_\{0\})(?!\w)", "write `*` for any number, as in `C*`", "*"),
    _Notation(r"(?P<text>_(?: ?_)+)", "write one `_` for the position of the target", "_"),
    _Notation(r"(?P<text>//)", "write an exception after `unless`, and a mirror image as `/ a _, _ a`"),
    _Notation(r"[({][^(){}|]*(?P<text>\|)", "write alternatives as a set, `{V #}`, or as contexts, `/ _ V, _ #`"),
    _Notation(r"^(?!.*_)[^/]*/.*?(?<!\[)(?P<text>[—–―]+)(?!\w)", "write `_` for the position of the target", "_"),
)


def diagnose_textbook_notation(code: str, get_span: Callable[[int, int], Span]) -> Diagnostic | None:
    """Find a textbook's notation in a rewrite line that has a syntax error.

    Args:
        code: The logical line, without comments.
        get_span: Returns the span for an offset in `code` and a length.

    Returns:
        The error for the first notation that is found, or None.
    """
    unquoted_code = re.sub(STRING_PATTERN, lambda match: "x" * len(match[0]), code).replace("\n", " ")
    for pattern, hint, fix in _NOTATIONS:
        if match := re.search(pattern, unquoted_code):
            span = get_span(match.start("text"), len(match["text"]))
            return Diagnostic("textbook-notation", span, f"unexpected `{match['text']}`", hint, fix=fix)
    if match := re.search(rf"^(?!.*_)(?=[^/]*{_ARROW})[^/]*(/)\s*\S", unquoted_code):
        hint = "write `_` for the position of the target, as in `/ _ i` or `/ i _`"
        return Diagnostic("context-without-target", get_span(match.start(1), 1), "this context has no `_`", hint)
    return None
