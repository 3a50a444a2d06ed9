"""The one representation of a user's table, whether it comes from TSV, CSV, xlsx or records in memory."""

import math
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from featc.diagnostics import Diagnostic, FeatError, Span, make_error
from featc.io.delimited import Record, split_records
from featc.io.files import decode_utf8
from featc.io.numbers import NumericCell, parse_number, parse_numbers
from featc.io.workbooks import is_workbook, read_sheet
from featc.utils.strings import normalize_nfc

ALL_SEPARATORS = "\t;,"
_TOTAL_LABELS = ("total", "totals", "grand total", "sum")


@dataclass(frozen=True, slots=True)
class Row:
    """One row of a table. Indexing past its last cell gives an empty string.

    Attributes:
        file: The name of the table.
        line: The number of the row's first line, from 1.
        text: That line, for excerpts.
        cells: The cells in NFC, stripped of white space, without the empty ones at the end.
    """

    file: str
    line: int
    text: str
    cells: list[str]

    def get_span(self, column: int | None = None) -> Span:
        """Return the location of the cell at index `column`, or by default of the whole row."""
        text = normalize_nfc(self.text)
        if column is None:
            return Span(self.file, self.line, 1, len(text), text)
        start = 0
        for cell in self.cells[:column]:
            start = max(start, text.find(cell, start) + len(cell))
        return Span(self.file, self.line, max(start, text.find(self[column], start)) + 1, len(self[column]), text)

    def __getitem__(self, column: int) -> str:
        return self.cells[column] if column < len(self.cells) else ""


@dataclass(frozen=True)
class Table:
    """A table from a file or from memory. `featc.io.data.load_table` makes one from any argument.

    Attributes:
        name: The path, or the parameter's name in angle brackets, for messages.
        source: Delimited text, or the records of a workbook or of data in memory. Text is split on demand, because the
            separators depend on the reader: in a word list, a comma may be punctuation.
        is_in_memory: Whether the caller passed the rows as Python objects.
        has_column_names: Whether the first record is known to be the header, as the columns of a data frame are.
    """

    name: str
    source: str | Sequence[Record]
    is_in_memory: bool = False
    has_column_names: bool = False

    @classmethod
    def from_bytes(cls, data: bytes, name: str) -> Table:
        """Open the content of a file.

        Args:
            data: UTF-8 text, or an xlsx workbook.
            name: The file's name, for messages.

        Returns:
            The table.

        Raises:
            FeatError: The text is not UTF-8, or the workbook is invalid.
        """
        return cls(name, read_sheet(data, name) if is_workbook(data) else decode_utf8(data, name))

    def read_rows(self, separators: str = ALL_SEPARATORS) -> list[Row]:
        """Return the non-empty rows, including any title and header.

        Args:
            separators: The candidate separators of delimited text.

        Returns:
            At least one row.

        Raises:
            FeatError: The table is malformed or empty, or its last row holds totals.
        """
        rows = []
        for line, text, raw_cells in self._read_records(separators):
            cells = [cell if type(cell) is NumericCell else normalize_nfc(cell).strip() for cell in raw_cells]
            while cells and not cells[-1]:
                cells.pop()
            if cells:
                rows.append(Row(self.name, line, text, cells))
        if not rows:
            raise make_error("empty-table", Span(self.name), "the table has no rows", "check that it is the right data")
        if _ends_in_totals(rows):
            hint = "remove it or, if it is data, move it up"
            raise make_error("totals-row", rows[-1].get_span(), "this row sums up the others", hint)
        return rows

    def restore_empty_rows(self, body: Sequence[Row], separators: str = ALL_SEPARATORS) -> list[Row]:
        """Add the empty rows that `read_rows` omits, so that results line up with the input.

        Args:
            body: The data rows, in order.
            separators: Those with which `body` was read.

        Returns:
            `body`, and a row without cells for each empty row below the header.
        """
        empty_rows: list[Row] = []
        for line, text, cells in self._read_records(separators):
            if not "".join(cells).strip():
                empty_rows.append(Row(self.name, line, text, []))
            elif line < body[0].line:
                empty_rows.clear()
        return sorted([*body, *empty_rows], key=lambda row: row.line)

    def _read_records(self, separators: str) -> Iterable[Record]:
        return split_records(self.source, self.name, separators) if isinstance(self.source, str) else self.source


def _ends_in_totals(rows: Sequence[Row]) -> bool:
    *body, last_row = rows
    if normalize_header(last_row[0]).rstrip(":") not in _TOTAL_LABELS:
        return False
    return any(
        math.isclose(total, sum(parse_number(row[column], separator) or 0 for row in body), rel_tol=1e-3)
        for column, cell in enumerate(last_row.cells)
        for separator in ".,"
        if (total := parse_number(cell, separator))
    )


def check_rows[T](rows: Iterable[T], check: Callable[[T], object]) -> None:
    """Call `check` on each of `rows`, so that all invalid rows are reported at once.

    Raises:
        FeatError: With the diagnostics of every call that raised one.
    """
    diagnostics: list[Diagnostic] = []
    for row in rows:
        try:
            check(row)
        except FeatError as error:
            diagnostics += error.diagnostics
    if diagnostics:
        raise FeatError(diagnostics)


def normalize_header(text: str) -> str:
    """Return the column name `text` in lowercase, with one space for each run of spaces or underscores."""
    return re.sub(r"[\s_]+", " ", text.replace("İ", "i").replace("ı", "i").casefold()).strip()


def parse_cells(positions: Sequence[tuple[Row, int]]) -> list[float | None]:
    """Apply `parse_numbers` to the cells at the `(row, column)` `positions`, which share one decimal separator."""

    def get_location(index: int) -> Span:
        row, column = positions[index]
        return row.get_span(column)

    return parse_numbers([row[column] for row, column in positions], get_location)
