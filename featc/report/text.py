"""The document model of reports: paragraphs and tables. `str` renders them as plain text."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from featc.utils.columns import align_columns, compute_column_widths
from featc.utils.strings import escape_control_characters

_NUMBER_OR_EMPTY = re.compile(r"[<+±-]?[0-9][0-9.,+]*%?|—|")


@dataclass(frozen=True)
class Table:
    """A table of text. It is false, and prints nothing, if it has no rows.

    Attributes:
        header: The column names, or None.
        rows: The cells of each row.
        title: A line above the table, or the empty string.
        indent: The text before each row in plain text.
    """

    header: Sequence[str] | None
    rows: Sequence[Sequence[str]]
    title: str
    indent: str

    def __bool__(self) -> bool:
        return bool(self.rows)

    @property
    def numeric_columns(self) -> set[int]:
        """The indices of the columns that hold only numbers, and so are right-aligned."""
        columns = zip(*self.rows, strict=True)
        return {index for index, column in enumerate(columns) if all(map(_NUMBER_OR_EMPTY.fullmatch, column))}

    def __str__(self) -> str:
        if not self.rows:
            return ""
        rows = [self.header, *self.rows] if self.header else list(self.rows)
        widths = compute_column_widths(rows)
        if self.header:
            rows.insert(1, ["-" * width for width in widths])
        lines = align_columns(rows, "  ", self.indent, widths=widths, right_aligned=self.numeric_columns)
        return "\n".join([self.title, *lines] if self.title else lines)


@dataclass(frozen=True)
class Report:
    """The description of a result. Print it to get the text that the command line prints.

    Attributes:
        parts: The paragraphs and tables, in order.
    """

    parts: Sequence[str | Table]

    def __str__(self) -> str:
        return "\n\n".join(map(str, self.parts))


def create_table(
    header: Sequence[str] | None, rows: Iterable[Sequence[object]], title: str = "", indent: str = ""
) -> Table:
    """Convert values to a table of text, with control characters escaped.

    Args:
        header: The column names, or None.
        rows: The values of each row. Each is converted with `str`.
        title: A line above the table.
        indent: The text before each row in plain text.

    Returns:
        A table that is safe to print.
    """
    escaped_header = header and list(map(escape_control_characters, header))
    escaped_rows = [[escape_control_characters(str(cell)) for cell in row] for row in rows]
    return Table(escaped_header, escaped_rows, escape_control_characters(title), indent)


def join_sections(*sections: str | Table | Report) -> Report:
    """Return a report of the non-empty `sections`, with control characters other than newlines escaped."""
    parts: list[str | Table] = []
    for section in filter(None, sections):
        if isinstance(section, Report):
            parts += section.parts
        elif isinstance(section, Table):
            parts.append(section)
        else:
            parts.append("\n".join(map(escape_control_characters, section.split("\n"))))
    return Report(parts)


def format_number(value: float | None, digits: int = 3) -> str:
    """Return `value` with `digits` decimal places, or the empty string for None."""
    return "" if value is None else f"{value:.{digits}f}"


def format_p_value(p_value: float) -> str:
    """Return `p_value` with four decimal places, or `<0.0001`."""
    return "<0.0001" if p_value < 0.0001 else f"{p_value:.4f}"


def format_truncated(names: Sequence[str], max_count: int = 24) -> str:
    """Return the first `max_count` of `names`, separated by spaces, followed by the total if there are more."""
    text = " ".join(names[:max_count])
    return f"{text} … ({len(names):,} in all)" if len(names) > max_count else text
