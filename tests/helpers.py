"""Paths and functions that tests in several packages share."""

from pathlib import Path

from featc.diagnostics import FeatError, redirect_warnings

REPOSITORY = Path(__file__).parent.parent
DATA = REPOSITORY / "tests" / "data"
BASE = DATA / "accepted" / "base.feat"


def format_diagnostics(diagnostics):
    """Return `diagnostics` as the text of a snapshot, each under its code in brackets."""
    return "\n\n".join(f"[{diagnostic.code}]\n{diagnostic}" for diagnostic in diagnostics)


def collect_diagnostics(function):
    """Call `function`, and return the warnings that it emits followed by the errors that it raises."""
    diagnostics = []
    with redirect_warnings(diagnostics.append):
        try:
            function()
        except FeatError as error:
            diagnostics += error.diagnostics
    return diagnostics
