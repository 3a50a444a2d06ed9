"""Reads the vectors to decode, from an array, a `.npy` file or a table."""

import io
from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from featc.diagnostics import Span, make_error
from featc.io.data import Data, is_file, load_table, read_content
from featc.io.headers import find_header, read_columns
from featc.io.numbers import is_number
from featc.io.tables import Row, Table, check_rows, normalize_header, parse_cells
from featc.utils.arguments import validate_list
from featc.utils.arrays import Array

_NPY_MAGIC = b"\x93NUMPY"


class WordVectors(NamedTuple):
    """The vectors of several words, concatenated.

    Attributes:
        points: The vectors, of shape `(slots, dimensions)`.
        word_ends: For each word, the index in `points` after its last slot.
        name: The name of the source, for messages.
    """

    points: Array
    word_ends: list[int]
    name: str


def read_vectors(data: Data, dimensions: Sequence[str]) -> WordVectors:
    """Read vectors in any of the layouts that `featc encode` writes.

    Args:
        data: An array or `.npy` file of shape `(words, slots, D)`, `(words, slots * D)` or, for one word, `(slots, D)`;
            a table with a header and a row for each slot; or a table without one, and a row for each word.
        dimensions: The names of the `D` dimensions.

    Returns:
        The vectors.

    Raises:
        FeatError: The shape or the columns do not match `dimensions`, or a value is not a finite number.
        TypeError: `data` is a set, which has no order.
    """
    if hasattr(data, "__array_namespace__"):
        return _split_array(np.asarray(data), "<vectors>", len(dimensions))
    if isinstance(data, set | frozenset):
        validate_list(data, "vectors", "rows")  # raises, with a hint
    if is_file(data):
        data = read_content(data)
        if data.data.startswith(_NPY_MAGIC):
            return _split_array(_load_array(*data), data.name, len(dimensions))
    table = load_table(data, name="vectors")
    rows = table.read_rows()
    if not table.has_column_names and all(map(is_number, rows[0].cells)):
        return _read_word_rows(rows, len(dimensions))
    has_slots = "slot" not in map(normalize_header, dimensions) and find_header(rows, ["slot"]) is not None
    return _read_slot_rows(table, dimensions, has_slots=has_slots)


def _load_array(data: bytes, name: str) -> Array:
    try:
        return np.asarray(np.load(io.BytesIO(data), allow_pickle=False))
    except Exception as error:  # NumPy's header parser raises several types
        message = f"cannot read the array: {error}"
        raise make_error("invalid-array", Span(name), message, "save it again with `numpy.save`") from None


def _split_array(array: Array, name: str, dimension_count: int) -> WordVectors:
    """Validate `array`, and split it into words of vectors with `dimension_count` values."""
    is_flattened = array.ndim in (1, 2) and array.shape[-1] % dimension_count == 0
    if array.dtype.kind not in "fiub" or not (is_flattened or array.shape[2:] == (dimension_count,)):
        message = f"this array is {array.dtype} of shape {array.shape}"
        hint = f"give numbers of shape (words, slots, {dimension_count})"
        raise make_error("wrong-vector-shape", Span(name), message, hint)
    if not np.isfinite(array).all():
        index = tuple(np.argwhere(~np.isfinite(array))[0].tolist())
        message = f"the array holds {array[index]} at {index}"
        raise make_error("non-finite-vector", Span(name), message, "give finite numbers")
    # Rows that are single vectors make up one word.
    word_count = 1 if array.ndim == 1 or array.shape[1:] == (dimension_count,) else len(array)
    slot_count = array.size // dimension_count // max(1, word_count)
    word_ends = [slot_count * (word + 1) for word in range(word_count)]
    return WordVectors(array.reshape(-1, dimension_count), word_ends, name)


def _read_slot_rows(table: Table, dimensions: Sequence[str], *, has_slots: bool) -> WordVectors:
    """Read one vector from each row. A word starts wherever the column `slot` does not increase."""
    rows, indices = read_columns(table, [*dimensions, "slot"] if has_slots else dimensions)
    values = _parse_components(rows, [indices] * len(rows)).reshape(len(rows), -1)
    slots = values[:, -1] if has_slots else np.ones(len(rows))
    if len(gaps := np.flatnonzero(np.diff(slots) > 1)):
        span = rows[gaps[0] + 1].get_span(indices[-1])
        hint = "add the missing rows, or remove this one"
        raise make_error("missing-slot", span, "this slot does not follow the one above", hint)
    word_ends = [*(np.flatnonzero(slots[1:] <= slots[:-1]) + 1).tolist(), len(rows)]
    return WordVectors(values[:, : len(dimensions)], word_ends, table.name)


def _read_word_rows(rows: Sequence[Row], dimension_count: int) -> WordVectors:
    """Read one word from each row: the vectors of its slots, concatenated."""

    def check_row(row: Row) -> None:
        if len(row.cells) % dimension_count:
            message = f"this row has {len(row.cells)} numbers"
            raise make_error("wrong-vector-shape", row.get_span(), message, f"give {dimension_count} for each slot")

    check_rows(rows, check_row)
    values = _parse_components(rows, [range(len(row.cells)) for row in rows])
    word_ends = list(accumulate(len(row.cells) // dimension_count for row in rows))
    return WordVectors(values.reshape(-1, dimension_count), word_ends, rows[0].file)


def _parse_components(rows: Sequence[Row], columns: Sequence[Sequence[int]]) -> Array:
    """Parse the `columns` of each row as a flat array. All components share one decimal separator."""
    positions = [(row, column) for row, row_columns in zip(rows, columns, strict=True) for column in row_columns]
    values = parse_cells(positions)
    if None in values:
        row, column = positions[values.index(None)]
        message = f"`{row[column]}` is not a number"
        raise make_error("not-a-number", row.get_span(column), message, "write one such as `0.45`")
    return np.array(values)
