"""Aligns text in columns by display width, in which a combining mark counts 0 and a wide character 2."""

from collections.abc import Collection, Iterable, Sequence
from functools import lru_cache
from itertools import zip_longest

lazy from wcwidth import wcswidth

from featc.utils.strings import escape_control_characters


@lru_cache(1024)
def get_display_width(text: str) -> int:
    """Return the number of terminal columns that `text` occupies. A control character counts 1."""
    return int(wcswidth(escape_control_characters(text)))


def compute_column_widths(rows: Iterable[Sequence[str]]) -> list[int]:
    """Return the largest display width in each column of `rows`, which may differ in length."""
    return [max(map(get_display_width, column)) for column in zip_longest(*rows, fillvalue="")]


def align_columns(
    rows: Sequence[Sequence[str]],
    separator: str = " ",
    indent: str = "",
    *,
    widths: Sequence[int] | None = None,
    right_aligned: Collection[int] = (),
) -> list[str]:
    """Pad the cells of each row so that the columns line up.

    Args:
        rows: The cells of each line.
        separator: The text between two columns.
        indent: The text before the first column.
        widths: The display width of each column; by default, that of its widest cell. Further columns are not padded.
        right_aligned: The indices of the columns that are padded on the left.

    Returns:
        One line for each row, without trailing whitespace.
    """
    if widths is None:
        widths = compute_column_widths(rows)
    lines = []
    for row in rows:
        cells = list(row)
        for index, (cell, width) in enumerate(zip(row, widths, strict=False)):
            padding = " " * (width - get_display_width(cell))
            cells[index] = padding + cell if index in right_aligned else cell + padding
        lines.append((indent + separator.join(cells)).rstrip())
    return lines
