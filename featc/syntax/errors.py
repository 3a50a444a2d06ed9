"""Diagnostics for lines that do not parse."""

import re
from collections.abc import Callable

from featc.diagnostics import Diagnostic, Span
from featc.syntax.textbook import diagnose_textbook_notation
from featc.utils.suggestions import find_closest_name

# The keywords that can start a line, by the grammar's start symbol.
KEYWORDS = {
    "declaration": (
        *("language", "system", "class", "marks", "boundaries", "syllables", "case", "spelling"),
        *("exceptions", "lexicon", "text", "rule", "tests", "template", "task", "underlying"),
    ),
    "system_line": (
        *("axis", "onehot", "binary", "privative", "node", "abstract", "without", "pad", "metric"),
        *("weight", "merge", "diacritic", "compose", "with", "phonemes", "chart", "table", "fitted", "dependent"),
    ),
    "syllable_line": ("onset", "nucleus", "heavy", "stress", "tones", "break"),
    "task_line": ("holdout",),
    "text_line": ("numbers", "ordinals", "letters", "joiners", "foreign"),
}
# An example of valid syntax, by keyword or start symbol. A hint puts it in backticks.
_USAGE_EXAMPLES = {
    "language": "language NAME` or `language NAME extends PARENT",
    "system": "system NAME:` or `system NAME extends OTHER:",
    "class": "class V = {a e i}",
    "marks": "marks ˈ +",
    "boundaries": 'boundaries + "="',
    "underlying": "underlying {p t k a}` or `underlying !{β ð ɣ}",
    "syllables": "syllables:",
    "privative": "privative labial coronal",
    "node": "node place = labial coronal",
    "dependent": "dependent labial on round",
    "abstract": "abstract A I",
    "without": "without stress tone",
    "onset": "onset {C, Stop Liquid}",
    "nucleus": "nucleus {V, a i}",
    "heavy": "heavy {[+long], [] []}",
    "stress": "stress` or `stress hidden",
    "tones": "tones ˥ ˧˥` or `tones H:◌́ L:◌̀",
    "break": "break +",
    "syllable_line": "nucleus V`, or as another line of `onset`, `heavy`, `stress`, `tones` or `break",
    "case": "case I:ı",
    "spelling": "spelling:",
    "exceptions": 'exceptions:` or `exceptions "FILE"',
    "lexicon": 'lexicon "FILE"',
    "text": "text:",
    "numbers": "numbers pl",
    "ordinals": "ordinals th:spellout-ordinal",
    "letters": "letters b:be c:ce",
    "joiners": 'joiners - ":"',
    "foreign": "foreign",
    "text_line": '"np." -> na przykład`, or as a line of `numbers`, `letters`, `joiners` or `foreign',
    "rule": "rule NAME:",
    "tests": "tests:",
    "template": "template NAME = C V C, right",
    "task": "task NAME:",
    "axis": "axis place = labial coronal",
    "onehot": "onehot place = labial coronal",
    "binary": "binary voice nasal",
    "pad": "pad -1",
    "metric": "metric manhattan",
    "weight": "weight voice:2",
    "merge": "merge r ɾ",
    "fitted": "fitted phonemes a i u",
    "diacritic": "diacritic ː = [+long] on {p t k}",
    "compose": "compose ◌ʰ = [+aspirated] on [-syllabic]",
    "with": "with stress tone",
    "phonemes": "phonemes p t k a from ipa",
    "chart": "chart voice | labial | coronal",
    "table": "table | place voice",
    "system_line": "p = [labial stop]`, or a row such as `stop | p b | t d",
    "rewrite": "target -> result / left _ right",
    "entry": 'word -> w ɜ d` or `"two words" -> t u # w ɜ d z',
    "holdout": "holdout V` or `holdout last V",
    "task_line": "hidden 10 20",
}
_CLOSING_BRACKETS = {"{": "}", "[": "]", "(": ")"}
_RESERVED_CHARACTERS = frozenset("#_/|[]{}()*,=:!")


def diagnose_syntax_error(
    start_symbol: str, code: str, offset: int, token: str, get_span: Callable[[int, int], Span]
) -> Diagnostic:
    """Report the most likely cause of a syntax error.

    Args:
        start_symbol: The grammar's start symbol for the line.
        code: The logical line, without comments.
        offset: The offset in `code` at which parsing failed.
        token: The unexpected text at `offset`, or an empty string at the end of `code`.
        get_span: Returns the span for an offset in `code` and a length.

    Returns:
        The error, with a hint.
    """
    indent, first_word = re.findall(r"^(\s*)(\w*)", code)[0]
    has_keyword = first_word in KEYWORDS.get(start_symbol, ())
    if not has_keyword:
        diagnostic = _diagnose_keyword(start_symbol, first_word, get_span(len(indent), len(first_word)))
        if diagnostic:
            return diagnostic

    if start_symbol == "rewrite" and token != '"' and (diagnostic := diagnose_textbook_notation(code, get_span)):
        return diagnostic

    span = get_span(offset, len(token))
    if token == '"':
        hint = 'add the closing `"`; the mark itself is `"\\""`'
        return Diagnostic("unclosed-string", span, "this quotation is not closed", hint)
    bracket_offset = _find_unclosed_bracket(code)
    if bracket_offset is not None and bracket_offset < offset:
        bracket = code[bracket_offset]
        hint = f"add `{_CLOSING_BRACKETS[bracket]}`"
        return Diagnostic("unclosed-bracket", get_span(bracket_offset, 1), f"this `{bracket}` is not closed", hint)

    hint = f"write it as `{_USAGE_EXAMPLES[first_word if has_keyword else start_symbol]}`"
    if not token:
        return Diagnostic("unexpected-end-of-line", span, "the line ends too early", hint)
    follows_symbol = offset > 0 and not code[offset - 1].isspace()
    if start_symbol != "declaration" and follows_symbol and token == ":":
        hint = 'did you mean `ː` (U+02D0)? A symbol with a colon is quoted: `"a:"`'
        return Diagnostic("colon-as-length-mark", span, "unexpected `:` (U+003A)", hint, fix="ː")
    if token in _RESERVED_CHARACTERS:
        hint += f'; in a symbol, `{token}` needs quotes: `"{token}"`'
    return Diagnostic("unexpected-token", span, f"unexpected `{token}`", hint)


def _diagnose_keyword(start_symbol: str, first_word: str, span: Span) -> Diagnostic | None:
    """Return an error if `first_word`, which is not a keyword, must be one or looks like a misspelled one."""
    keywords = KEYWORDS.get(start_symbol, ())
    suggestion = find_closest_name(first_word, keywords)
    if start_symbol == "declaration":
        # The space after the keyword may be missing, as in `rulex:`.
        prefix = next((keyword for keyword in keywords if first_word[:-1].startswith(keyword)), None)
        if prefix and not suggestion:
            suggestion = f"{prefix} {first_word.removeprefix(prefix)}"
        hint = f"did you mean `{suggestion}`?" if suggestion else "indent it if it belongs to the declaration above"
        return Diagnostic("expected-declaration", span, "this line starts no declaration", hint, fix=suggestion)
    if suggestion:
        message = f"unknown keyword `{first_word}`"
        return Diagnostic("unknown-keyword", span, message, f"did you mean `{suggestion}`?", fix=suggestion)
    return None


def _find_unclosed_bracket(code: str) -> int | None:
    """Return the offset of the innermost bracket outside strings that is never closed, or None."""
    open_offsets = []
    for match in re.finditer(r'"(?:\\.|[^"\\])*"|[][{}()]', code):
        if match[0] in _CLOSING_BRACKETS:
            open_offsets.append(match.start())
        elif open_offsets and match[0] == _CLOSING_BRACKETS[code[open_offsets[-1]]]:
            open_offsets.pop()
    return open_offsets[-1] if open_offsets else None
