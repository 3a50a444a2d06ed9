"""Prints results, messages and diagnostics."""

import json
import os
import re
import sys
from typing import Protocol

import typer

import featc
from featc.diagnostics import Diagnostic, FeatError

_LABEL_COLORS = {"error": "red", "warning": "yellow", "help": "cyan"}
_LABEL_PATTERN = r"(?m)(?:^|(?<=: ))(error|warning)(?=: )|(?<=^  )help(?=: )"


class _Result(Protocol):
    def as_json(self) -> object: ...


def print_json(value: object) -> None:
    """Print `value` as JSON, on one line."""
    print(json.dumps(value, ensure_ascii=False))


def print_result(result: _Result, top: int | None = None, *, as_json: bool) -> None:
    """Print `result` as JSON if `as_json` is true, and otherwise as a report with at most `top` rows in each list."""
    if as_json:
        print_json(result.as_json())
    else:
        print(featc.describe(result, top))


def print_stderr(message: str) -> None:
    """Print `message` on standard error."""
    print(message, file=sys.stderr, flush=True)


def print_diagnostic(diagnostic: FeatError | Diagnostic) -> None:
    """Print `diagnostic` on standard error, in color if that is a terminal."""
    text = str(diagnostic)
    if sys.stderr.isatty() and not os.environ.get("NO_COLOR"):
        text = re.sub(_LABEL_PATTERN, lambda match: typer.style(match[0], fg=_LABEL_COLORS[match[0]], bold=True), text)
    print_stderr(text)
