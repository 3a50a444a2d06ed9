"""Errors and warnings about a user's input, as data: a stable code, a location, a message and a hint.

Code that reacts to a diagnostic tests its `code`, never its text. Errors are raised as `FeatError`. Warnings go to
the sink that the caller has installed with `redirect_warnings`, by default the logger `featc`.
"""

import logging
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, replace
from typing import Literal

lazy from wcwidth import wcswidth

from featc.utils.strings import (
    escape_control_characters,
    format_code_points,
    format_names,
    normalize_nfc,
    quote_if_needed,
)
from featc.utils.suggestions import find_closest_name, find_confusable

_MAX_EXCERPT_LENGTH = 120
_MAX_PRINTED_DIAGNOSTICS = 50


@dataclass(frozen=True, slots=True)
class Span:
    """A range within one line of a file.

    Attributes:
        file: The name of the file.
        line: The line number, from 1, or 0 for the whole file.
        column: The first column, from 1, in code points.
        length: The number of code points.
        text: The whole line, for excerpts.
    """

    file: str
    line: int = 0
    column: int = 1
    length: int = 1
    text: str = ""

    def __str__(self) -> str:
        return f"{self.file}:{self.line}:{self.column}" if self.line else self.file

    def extend_to(self, last: Span) -> Span:
        """Return the span from this one's start to the end of `last`, or to the end of the line if that is first."""
        end = last.column + last.length if last.line == self.line else len(self.text) + 1
        return replace(self, length=end - self.column)

    def format_excerpt(self) -> list[str]:
        """Return the source line and a line of carets under the span, aligned by display width."""
        if not self.text:
            return []
        start = self.column - 1
        window_start = max(0, start - _MAX_EXCERPT_LENGTH // 2) if len(self.text) > _MAX_EXCERPT_LENGTH else 0
        window_end = window_start + _MAX_EXCERPT_LENGTH
        end = min(start + self.length, window_end)
        before = ("…" if window_start else "") + escape_control_characters(self.text[window_start:start])
        marked = escape_control_characters(self.text[start:end])
        after = escape_control_characters(self.text[end:window_end]) + ("…" if len(self.text) > window_end else "")
        margin = " " * len(str(self.line))
        return [
            normalize_nfc(f"  {self.line} | {before}{marked}{after}").rstrip(),
            f"  {margin} | {' ' * wcswidth(before)}{'^' * max(1, wcswidth(marked))}",
        ]


@dataclass(frozen=True, slots=True)
class QuickFix:
    """An edit that an editor offers under its `title`: it replaces `span` by `text`."""

    title: str
    span: Span
    text: str


@dataclass(frozen=True, slots=True)
class Diagnostic:
    """One error or warning.

    Attributes:
        code: A stable identifier of its kind, such as `unknown-name`. The wording of the other fields may change.
        span: Its location, or None if it has none.
        message: What is wrong.
        hint: What to do about it.
        related: Other locations that are involved, each with a note.
        details: Further lines of explanation.
        severity: Whether it is an error or a warning.
        fix: Replacement text for the span, for an editor's quick fix.
        example: The symbols of an input that triggers it, as the faulty rule reads them.
        fixes: Other quick fixes, which may edit other spans.
    """

    code: str
    span: Span | None
    message: str
    hint: str = ""
    related: tuple[tuple[Span, str], ...] = ()
    details: tuple[str, ...] = ()
    severity: Literal["error", "warning"] = "error"
    fix: str | None = None
    example: tuple[str, ...] = ()
    fixes: tuple[QuickFix, ...] = ()

    def list_fixes(self) -> list[QuickFix]:
        """Return all quick fixes, the preferred one first."""
        replacements = [QuickFix(f"Write {self.fix}", self.span, self.fix)] if self.fix and self.span else []
        return [*replacements, *self.fixes]

    def as_json(self) -> dict[str, object]:
        """Return the severity, location, message, hint and code as JSON data."""
        location = {key: getattr(self.span, key, None) for key in ("file", "line", "column")}
        return {"severity": self.severity, **location, "message": self.message, "hint": self.hint, "code": self.code}

    def __str__(self) -> str:
        lines = [f"{self.severity}: {self.message}"]
        if self.span:
            lines = [f"{self.span}: {lines[0]}", *self.span.format_excerpt()]
        for span, note in self.related:
            lines += [f"  {span}: {note}", *span.format_excerpt()]
        lines += [f"  {detail}" for detail in self.details]
        if self.hint:
            lines.append(f"  help: {self.hint}")
        return "\n".join(map(escape_control_characters, lines))


class FeatError(Exception):
    """An error in the user's files or data.

    Attributes:
        diagnostics: Every error that was found.
    """

    def __init__(self, diagnostics: Iterable[Diagnostic]) -> None:
        self.diagnostics = tuple(diagnostics)
        super().__init__(self.diagnostics)

    def __str__(self) -> str:
        parts = [str(diagnostic) for diagnostic in self.diagnostics[:_MAX_PRINTED_DIAGNOSTICS]]
        if len(self.diagnostics) > _MAX_PRINTED_DIAGNOSTICS:
            parts.append(f"… and {len(self.diagnostics) - _MAX_PRINTED_DIAGNOSTICS} more")
        return "\n\n".join(parts)


def make_error(code: str, span: Span | None, message: str, hint: str = "") -> FeatError:
    """Return a `FeatError` to raise, with one `Diagnostic` of this `code`, `span`, `message` and `hint`."""
    return FeatError([Diagnostic(code, span, message, hint)])


def make_unknown_name_diagnostic(
    span: Span | None, kind: str, name: str, candidates: Iterable[str], hint: str = ""
) -> Diagnostic:
    """Return the error for an undeclared name, with the declared one that was most likely meant.

    Args:
        span: The location of the name.
        kind: What the name should refer to, such as `phoneme`.
        name: The undeclared name.
        candidates: The declared names of that kind.
        hint: The hint to give if no candidate is similar. By default, the candidates are listed.

    Returns:
        A diagnostic with the code `unknown-name`.
    """
    candidates = list(candidates)
    message = f"unknown {kind} `{name}`"
    if suggestion := find_confusable(name, candidates):
        message += f" ({format_code_points(name)})"
        hint = f"did you mean `{suggestion}` ({format_code_points(suggestion)})?"
    elif suggestion := find_closest_name(name, candidates):
        hint = f"did you mean `{suggestion}`?"
    elif not hint:
        hint = f"choose from {format_names(candidates, 12)}" if candidates else f"no {kind} is declared"
    # A feature in brackets is never quoted, and neither is `∅`.
    if suggestion and kind != "feature" and suggestion != "∅":
        suggestion = quote_if_needed(suggestion, symbol=kind == "phoneme")
    return Diagnostic("unknown-name", span, message, hint, fix=suggestion)


WarningSink = Callable[[Diagnostic], None]


def log_warning(warning: Diagnostic) -> None:
    """Write `warning` to the logger `featc`: on one line, unless it has a hint. This is the default sink."""
    text = f"{warning.span}: {warning.message}" if warning.span else warning.message
    logging.getLogger("featc").warning("%s", warning if warning.hint else escape_control_characters(text))


_warning_sink: ContextVar[WarningSink] = ContextVar("warning_sink", default=log_warning)


@contextmanager
def redirect_warnings(sink: WarningSink) -> Iterator[None]:
    """Send the warnings that are emitted within the `with` block to `sink`."""
    token = _warning_sink.set(sink)
    try:
        yield
    finally:
        _warning_sink.reset(token)


def emit_warning(code: str, span: Span | None, message: str, hint: str = "") -> None:
    """Send a warning with this `code`, `span`, `message` and `hint` to the current sink."""
    emit_diagnostics([Diagnostic(code, span, message, hint, severity="warning")])


def emit_diagnostics(diagnostics: Iterable[Diagnostic]) -> None:
    """Send `diagnostics` to the current sink: warnings, or errors from which the caller has recovered."""
    for diagnostic in diagnostics:
        _warning_sink.get()(diagnostic)


class DiagnosticCollector:
    """Accumulates the diagnostics of one compilation, so that all are reported in one run.

    Attributes:
        failed: Whether any diagnostic is an error.
        unparsed_names: The words of lines with syntax errors. Such a line may have declared them.
    """

    def __init__(self) -> None:
        self._diagnostics: dict[Diagnostic, None] = {}
        self.failed = False
        self.unparsed_names: set[str] = set()

    def add(self, *diagnostics: Diagnostic) -> None:
        """Add `diagnostics`, without duplicates."""
        self._diagnostics.update(dict.fromkeys(diagnostics))
        self.failed |= any(diagnostic.severity == "error" for diagnostic in diagnostics)

    def add_error(self, code: str, span: Span, message: str, hint: str, *related: tuple[Span, str]) -> None:
        """Add an error with this `code`, `span`, `message` and `hint`, and these `related` locations."""
        self.add(Diagnostic(code, span, message, hint, related))

    def add_warning(self, code: str, span: Span, message: str, hint: str, *related: tuple[Span, str]) -> None:
        """Add a warning with this `code`, `span`, `message` and `hint`, and these `related` locations."""
        self.add(Diagnostic(code, span, message, hint, related, severity="warning"))

    def add_unknown_name(self, span: Span, kind: str, name: str, candidates: Iterable[str], hint: str = "") -> None:
        """Add the error for an undeclared `name`, unless a line with a syntax error may declare it.

        `span`, `kind`, `candidates` and `hint` are those of `make_unknown_name_diagnostic`.
        """
        if name not in self.unparsed_names:
            self.add(make_unknown_name_diagnostic(span, kind, name, candidates, hint))

    def add_duplicate(self, span: Span, kind: str, name: str, first_span: Span) -> None:
        """Add the error that `name`, of this `kind`, is declared both at `first_span` and at `span`."""
        message = f"the {kind} `{name}` is declared twice"
        hint = "remove or rename one of the two"
        self.add_error("duplicate-name", span, message, hint, (first_span, "first declared here"))

    @property
    def count(self) -> int:
        """The number of diagnostics."""
        return len(self._diagnostics)

    @property
    def diagnostics(self) -> list[Diagnostic]:
        """The diagnostics, sorted by location."""
        return sorted(self._diagnostics, key=_get_sort_key)


def _get_sort_key(diagnostic: Diagnostic) -> tuple[str, int, int]:
    span = diagnostic.span
    return (span.file, span.line, span.column) if span else ("", 0, 0)
