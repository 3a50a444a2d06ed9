"""Numeric columns in any locale's notation. The decimal separator is inferred per column."""

import math
import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from numbers import Number

from featc.diagnostics import Diagnostic, FeatError, Span

_DECIMAL_SEPARATORS = ".,"
# Space, no-break space, thin space, narrow no-break space and apostrophes: never decimal separators.
_GROUP_SEPARATORS = " \u00a0\u2009\u202f'’"
_AMBIGUOUS = re.compile(r"[+−-]?[1-9][0-9]{0,2}[.,][0-9]{3}")
_TENS_OF_THOUSANDS = re.compile(r"[+−-]?[0-9]{2}")


class NumericCell(str):
    """The text of a cell that was a number in memory or in a workbook. Its notation is Python's, and so unambiguous."""

    __slots__ = ()


def make_cell(value: object) -> str:
    """Return the text of `value`, as a `NumericCell` if it is a finite number."""
    text = str(value)
    if isinstance(value, Number):
        with suppress(ValueError):  # a bool, a fraction or a complex number
            if math.isfinite(float(text)):
                return NumericCell(text)
    return text


def _compile_pattern(decimal_separator: str, group_separator: str) -> re.Pattern[str]:
    # Inner groups have two digits in Indian notation: 12,34,567.
    separators = f"[{group_separator}{_GROUP_SEPARATORS}]"
    grouped = rf"[1-9][0-9]{{0,2}}({separators})(?:(?:[0-9]{{3}}\1)*|(?:[0-9]{{2}}\1)+)[0-9]{{3}}"
    point = re.escape(decimal_separator)
    return re.compile(rf"[+-]?(?:(?:[0-9]+|{grouped})(?:{point}[0-9]*)?|{point}[0-9]+)(?:[eE][+-]?[0-9]{{1,2}})?")


_PATTERNS = {".": _compile_pattern(".", ","), ",": _compile_pattern(",", ".")}


def parse_number(text: str, decimal_separator: str) -> float | None:
    """Return the value of `text` under a known `decimal_separator` (`.` or `,`), or None if it is no finite number."""
    if isinstance(text, NumericCell):
        return float(text)
    text = text.replace("−", "-")
    match = _PATTERNS[decimal_separator].fullmatch(text)
    if match is None:
        return None
    if match[1]:
        text = text.replace(match[1], "")
    value = float(text.replace(",", "."))
    return value if math.isfinite(value) else None


def parse_literal(text: str) -> float | None:
    """Return the value of `text`, a number in a `.feat` file, or None. A decimal comma and `−` are accepted."""
    text = text.replace("−", "-").replace(",", ".")
    if not re.fullmatch(r"[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][+-]?[0-9]{1,2})?", text):
        return None
    return float(text) if math.isfinite(float(text)) else None


def is_number(text: str) -> bool:
    """Return whether `text` is a number under either decimal separator."""
    return any(parse_number(text, separator) is not None for separator in _DECIMAL_SEPARATORS)


def parse_numbers(cells: Sequence[str], get_location: Callable[[int], Span]) -> list[float | None]:
    """Parse the cells of one numeric column.

    A cell such as `12,000` has two possible values. It is read with the decimal separator that the other cells show.
    A `NumericCell` has its own value, and shows no separator.

    Args:
        cells: The text of each cell.
        get_location: Maps an index of `cells` to its source location, for errors.

    Returns:
        One value per cell, or None for a cell that is not a number.

    Raises:
        FeatError: A cell has two possible values and the column does not determine which one is meant.

    Examples:
        >>> parse_numbers(["12,000", "1,234.5", "n/a"], Span), parse_numbers(["12,000", "0,5"], Span)
        ([12000.0, 1234.5, None], [12.0, 0.5])
    """
    values: dict[str, float | None] = {}
    ambiguous_cells = []
    separators = set()
    for cell in dict.fromkeys(cell for cell in cells if not isinstance(cell, NumericCell)):
        if _AMBIGUOUS.fullmatch(cell):
            ambiguous_cells.append(cell)
            continue
        for separator in _DECIMAL_SEPARATORS:
            values[cell] = parse_number(cell, separator)
            if values[cell] is not None:
                if "." in cell or "," in cell:
                    separators.add(separator)
                break
    if ambiguous_cells:
        if not separators:
            integer_cells = [cell for cell, value in values.items() if value is not None]
            integer_cells += [cell for cell in cells if isinstance(cell, NumericCell) and "." not in cell]
            separators = _infer_decimal_separators(ambiguous_cells, integer_cells)
        if len(separators) > 1:
            indices = [
                index for index, cell in enumerate(cells) if not isinstance(cell, NumericCell) and cell not in values
            ]
            raise FeatError([_describe_ambiguity(cells[index], get_location(index)) for index in indices])
        separator = separators.pop()
        values |= {cell: parse_number(cell, separator) for cell in ambiguous_cells}
    return [float(cell) if isinstance(cell, NumericCell) else values[cell] for cell in cells]


def _describe_ambiguity(cell: str, span: Span) -> Diagnostic:
    integer_part = cell[:-4]
    last_digits = cell[-3:]
    message = f"`{cell}` is ambiguous: the column does not show whether `{cell[-4]}` is a decimal separator"
    hint = f"write `{integer_part}{last_digits}` if it separates thousands, or else `{integer_part}.{last_digits}0`"
    return Diagnostic("ambiguous-number", span, message, hint)


def _infer_decimal_separators(ambiguous_cells: Sequence[str], integer_cells: Sequence[str]) -> set[str]:
    """Return the possible decimal separators of a column in which no single cell determines one."""
    cell_separators = {cell[-4] for cell in ambiguous_cells}
    if len(cell_separators) > 1 or any(separator in cell for cell in integer_cells for separator in _GROUP_SEPARATORS):
        return cell_separators
    magnitudes = [abs(parse_number(cell, ".") or 0) for cell in integer_cells]
    has_hundreds = any(100 <= magnitude < 1000 for magnitude in magnitudes)
    # A format that keeps the trailing zero of the decimal `1,250` would not write the integer `950`.
    has_trailing_zero = any(cell.endswith("0") for cell in ambiguous_cells)
    if has_hundreds and has_trailing_zero:
        return set(_DECIMAL_SEPARATORS) - cell_separators
    # Programs write decimals such as `4.435` in every locale, so a point needs a reason for doubt.
    has_mixed_formats = has_hundreds or (has_trailing_zero and any(magnitude > 1 for magnitude in magnitudes))
    is_round = all(cell.endswith("0") for cell in ambiguous_cells) and any(
        map(_TENS_OF_THOUSANDS.match, ambiguous_cells)
    )
    if cell_separators == {","} or has_mixed_formats or is_round:
        return set(_DECIMAL_SEPARATORS)
    return cell_separators
