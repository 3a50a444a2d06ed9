"""Writes CSV whose text cells a spreadsheet program does not evaluate as formulas."""

import csv
import io
from collections.abc import Iterable, Sequence

# A cell that starts with one of these is evaluated, unless an apostrophe precedes it.
_FORMULA_PREFIXES = ("=", "+", "-", "@", "\t", "\r", "'")


def format_csv(rows: Iterable[Sequence[object]]) -> str:
    """Return `rows` as CSV, with a `'` before any text that a spreadsheet program would evaluate."""
    buffer = io.StringIO()
    csv.writer(buffer, lineterminator="\n").writerows([_escape_formula(cell) for cell in row] for row in rows)
    return buffer.getvalue()


def unescape_formula(cell: str) -> str:
    """Return `cell` without the `'` that `format_csv` may have added."""
    return cell[1:] if cell.startswith("'") and cell[1:].startswith(_FORMULA_PREFIXES) else cell


def _escape_formula(cell: object) -> object:
    is_formula = isinstance(cell, str) and cell.startswith(_FORMULA_PREFIXES) and cell not in ("+", "-")
    return f"'{cell}" if is_formula else cell
