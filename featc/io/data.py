"""Converts the data arguments of the Python API, a path or objects in memory, to a table or to text."""

import os
from collections.abc import Iterable, Mapping, Sequence, Sized
from pathlib import Path
from typing import Any, NamedTuple, TypeIs

from featc.diagnostics import Span, make_error
from featc.io.files import read_bytes
from featc.io.numbers import make_cell
from featc.io.tables import Table
from featc.utils.arguments import (
    is_binary,
    is_data_frame,
    is_missing,
    is_sequence,
    make_row_error,
    validate_cells,
    validate_list,
    validate_rows,
)

# A path; rows as tuples, dicts or plain strings; a dict of columns or of words; or a data frame.
Data = str | os.PathLike[str] | Iterable[Any] | Any


class Content(NamedTuple):
    """A file that has been read.

    Attributes:
        data: Its bytes.
        name: Its name, for messages.
    """

    data: bytes
    name: str


def is_file(data: Data) -> TypeIs[Content | str | os.PathLike[str]]:
    """Return whether `data` is a path or a file's content, as opposed to rows in memory."""
    return isinstance(data, Content | str | os.PathLike)


def read_content(file: Content | str | os.PathLike[str]) -> Content:
    """Return the content of `file`, which is read if it is a path."""
    return file if isinstance(file, Content) else Content(read_bytes(Path(file)), os.fspath(file))


def load_table(data: Data, header: Sequence[str] = (), *, name: str = "data", allow_missing: bool = True) -> Table:
    """Open a file as a table, or make one from rows in memory. Numbers in memory stay numbers.

    Args:
        data: A path, a `Content`, rows, a dict of columns, a dict of single values, or a data frame.
        header: The column names for rows in memory that have none, and have as many cells.
        name: The caller's parameter, for messages.
        allow_missing: Whether a cell in memory may be None or NaN. It always may if the table has more columns than
            `header`: the reader then decides which are required.

    Returns:
        The table. For data in memory, the header is line 1.

    Raises:
        FeatError: The file cannot be read, or a value is missing.
        TypeError: A row or a cell has an invalid type.
    """
    if is_file(data):
        return Table.from_bytes(*read_content(data))
    if isinstance(data, set | frozenset):
        data = sorted(data, key=repr)  # the same order in every process
    if len(header) == 2 and _is_labelled_series(data):
        data = list(data.items())  # type: ignore[union-attr]
    column_names, rows = _extract_rows(data, name)
    validate_cells(rows, name, allow_missing=allow_missing or max(map(len, rows), default=0) > len(header))
    if column_names is None and rows and len(rows[0]) == len(header):
        starts_with_header = len(header) > 1 and list(map(_convert_value, rows[0])) == list(header)
        column_names = None if starts_with_header else list(header)
    cell_rows = [list(map(_convert_value, row)) for row in ([column_names, *rows] if column_names else rows)]
    if cell_rows and cell_rows[0] and cell_rows[0][0].startswith("\ufeff"):
        cell_rows[0][0] = cell_rows[0][0][1:]  # `csv.DictReader` leaves a byte-order mark in the first key
    records = [(line, "\t".join(cells), cells) for line, cells in enumerate(cell_rows, 1)]
    return Table(f"<{name}>", records, is_in_memory=True, has_column_names=bool(column_names))


def load_text_content(data: Data, *, name: str = "data") -> Content:
    """Read a text file, or join lines in memory.

    Args:
        data: A path, a `Content`, or rows of which the first cell is a line.
        name: The caller's parameter, for messages.

    Returns:
        The text as UTF-8.

    Raises:
        FeatError: The file cannot be read, or a line is missing.
        TypeError: A line has an invalid type.
    """
    if is_file(data):
        return read_content(data)
    _, rows = _extract_rows(data, name)
    validate_cells([row[:1] for row in rows], name, allow_missing=False)
    return Content("\n".join(str(row[0]) for row in rows).encode(), f"<{name}>")


def is_column_dict(data: Data) -> bool:
    """Return whether `data` is a mapping with collections as values, as opposed to one value for each key."""
    return isinstance(data, Mapping) and any(
        isinstance(value, Sized) and not isinstance(value, str) and not is_binary(value) for value in data.values()
    )


def _is_labelled_series(data: Any) -> bool:
    """Return whether `data` is a pandas series of single values with text labels, which serves as a dict by word."""
    if not hasattr(data, "iloc") or is_data_frame(data) or not len(data):
        return False
    return isinstance(data.index[0], str) and isinstance(data.iloc[0], str)


def _extract_rows(data: Any, name: str) -> tuple[list[Any] | None, list[Sequence[Any]]]:
    """Return the column names, or None if `data` has none, and the rows."""
    if is_data_frame(data):
        return _extract_frame_rows(data)
    if is_column_dict(data):
        columns = [validate_list(column, f"{name}[{key!r}]", "values") for key, column in data.items()]
        if len(set(map(len, columns))) > 1:
            message = f"the columns of argument `{name}` have different lengths"
            raise make_error("ragged-columns", Span(f"<{name}>"), message, "give each column a value for every row")
        return list(data), list(zip(*columns, strict=True))
    if isinstance(data, Mapping):
        return None, list(data.items())
    rows = validate_list(data, name, "rows")
    if not rows or not isinstance(rows[0], Mapping):
        return None, validate_rows(rows, name)
    for index, row in enumerate(rows):
        if not isinstance(row, Mapping):
            raise make_row_error(name, index, row, "a dict, like the first row")
    keys = list(dict.fromkeys(key for row in rows for key in row))
    return keys, [[row.get(key) for key in keys] for row in rows]


def _extract_frame_rows(frame: Any) -> tuple[list[Any] | None, list[Sequence[Any]]]:
    """Return the column names and rows of a data frame. An index of strings is its first column."""
    columns = {column: list(frame[column]) for column in frame.columns}
    labels = list(getattr(frame, "index", ()))
    if labels and isinstance(labels[0], str):
        columns = {frame.index.name or "": labels} | columns
    has_default_names = list(columns) == list(range(len(columns)))  # pandas numbers unnamed columns
    return None if has_default_names else list(columns), list(zip(*columns.values(), strict=True))


def _convert_value(value: object) -> str:
    """Return the cell for `value`. A list of phones is joined with spaces, and a cell is always one line."""
    if type(value) is str and value.isprintable():  # the common case
        return value
    if is_missing(value):
        return ""
    cell = " ".join(map(str, value)) if is_sequence(value) else make_cell(value)  # type: ignore[call-overload]
    return cell if cell.isprintable() else cell.replace("\t", " ").replace("\r", " ").replace("\n", " ")
