"""The bytes in which a task stores the columns that it reads."""

import json
from collections.abc import Mapping, Sequence

from featc.diagnostics import Span, make_error
from featc.io.delimited import Record
from featc.io.numbers import NumericCell
from featc.io.tables import Row, Table

# No text file or workbook starts with this. JSON follows: for each row its line number, and `[offset, cell]` pairs, in
# which a numeric cell has a third item.
_MAGIC = b"\0featc table 1\n"
_MAX_STORED_OFFSET = 100


def serialize_columns(rows: Sequence[Row], names: Mapping[int, str]) -> bytes:
    """Serialize some columns of a table, without the content of the others.

    Each cell keeps its type, its line number and, up to a limit, its offset, so that later errors point into the
    original file.

    Args:
        rows: The data rows; at least one.
        names: Maps the index of each column to store to its name.

    Returns:
        Input for `deserialize_table`.
    """
    indices = sorted(names)
    header_line = 0 if rows and rows[0].line == 1 else 1  # the table may have had no header
    records: list[tuple[int, list[list[int | str]]]] = [(header_line, [[0, names[index]] for index in indices])]
    records += [(row.line, [_serialize_cell(row, index) for index in indices]) for row in rows]
    return _MAGIC + json.dumps(records, ensure_ascii=False, separators=(",", ":")).encode(errors="surrogatepass")


def _serialize_cell(row: Row, index: int) -> list[int | str]:
    fields: list[int | str] = [min(row.get_span(index).column - 1, _MAX_STORED_OFFSET), row[index]]
    return [*fields, "number"] if isinstance(row[index], NumericCell) else fields


def is_serialized(data: bytes) -> bool:
    """Return whether `data` is a result of `serialize_columns`, as opposed to the content of a file."""
    return data.startswith(_MAGIC)


def deserialize_table(data: bytes, name: str) -> Table:
    """Open a task's table.

    Args:
        data: The result of `serialize_columns`, or the content of a TSV, CSV or xlsx file.
        name: The table's name, for messages.

    Returns:
        The table.

    Raises:
        FeatError: The data is malformed.
    """
    if not is_serialized(data):
        return Table.from_bytes(data, name)
    try:
        return Table(name, [_deserialize_record(line, cells) for line, cells in json.loads(data[len(_MAGIC) :])])
    except ValueError, TypeError, RecursionError:
        raise make_error("damaged-table", Span(name), "the stored table is damaged", "build the file again") from None


def _deserialize_record(line: int, stored_cells: list[tuple[int, str, *tuple[str, ...]]]) -> Record:
    text = ""
    cells = []
    for offset, cell, *cell_type in stored_cells:
        text = text.ljust(min(offset, _MAX_STORED_OFFSET)) + cell + "\t"
        cells.append(NumericCell(cell) if cell_type else cell)
    return int(line), text.removesuffix("\t"), cells
