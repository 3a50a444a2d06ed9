"""Measured distances, similarities or confusions between phonemes, as a square table or as pairs."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from featc import limits
from featc.diagnostics import Span, make_error
from featc.io.data import Data, load_table
from featc.io.headers import find_header
from featc.io.numbers import is_number
from featc.io.tables import Row, normalize_header, parse_cells
from featc.utils.arrays import Array
from featc.utils.interface import format_option
from featc.utils.strings import format_count

_MEASURE_PATTERNS = {
    "distance": r"distance|dissimilar|differen",
    "confusion": r"confus|stimul|response|heard|count",
    "similarity": r"(?<!dis)similar",
}
_MISSING_VALUES = ("", "-", "–", "—", "na", "n/a", "nan")

type _PairValues = dict[tuple[str, str], float]


@dataclass(frozen=True)
class Proximities:
    """Measurements, converted to distances.

    Attributes:
        phonemes: The phonemes, in order of appearance.
        distances: A symmetric matrix of shape `(phonemes, phonemes)`, with NaN for a pair that was not measured.
        measure: What the table held: `distance`, `similarity` or `confusion`.
    """

    phonemes: tuple[str, ...]
    distances: Array
    measure: str


def measurements(data: Data, measure: str | None = None) -> Proximities:
    """Read measured distances between phonemes, for `diff` and `fit`.

    Args:
        data: A file or rows in memory: a square table, or a row `a b number` for each pair.
        measure: `distance`, `similarity` or `confusion`. By default it is inferred from the header.

    Returns:
        The measurements as distances.

    Raises:
        FeatError: The table is malformed, or `measure` cannot be inferred.
        ValueError: `measure` is unknown.

    Examples:
        >>> featc.measurements([("p", "t", 1), ("p", "k", 2), ("t", "k", 3)], "distance").distances[0].tolist()
        [0.0, 1.0, 2.0]
    """
    return read_proximities(data, measure)


def read_proximities(data: Data, measure: str | None = None, *, name: str = "data") -> Proximities:
    """Call `measurements` with `data` and `measure`, for a caller whose parameter has another `name`.

    Raises:
        FeatError: As `measurements`.
        ValueError: As `measurements`.
    """
    if isinstance(data, Proximities):
        return data
    if measure is not None and measure not in _MEASURE_PATTERNS:
        raise ValueError(f"argument `measure` is {measure!r}; expected distance, similarity or confusion")
    table = load_table(data, name=name)
    rows = table.read_rows()
    header, body = _split_header(rows)
    phonemes, matrix = _build_matrix(_read_values(header, body), table.name)
    measure = measure or _infer_measure(rows, body)
    if measure == "confusion" and np.nanmin(matrix) < 0:
        hint = f"pass {format_option('measure', 'similarity')} or {format_option('measure', 'distance')}"
        raise make_error("negative-confusion", Span(table.name), "confusions cannot be negative", hint)
    return Proximities(phonemes, _convert_to_distances(matrix, measure), measure)


def _split_header(rows: Sequence[Row]) -> tuple[Row | None, list[Row]]:
    """Return the header, if there is one, and the data rows. Narrower rows above them are a title."""
    first_row = find_header(rows, min_width=3)
    if first_row is None:
        hint = "give a square one, or rows of `a b number`"
        raise make_error("invalid-measurements", rows[0].get_span(), "this is not a table of measurements", hint)
    body = [row for row in rows if row.line > first_row.line]
    if any(map(is_number, first_row.cells)):
        return None, [first_row, *body]
    if not body:
        message = "there are no rows under the header"
        raise make_error("empty-table", first_row.get_span(), message, "add the measurements")
    return first_row, body


def _infer_measure(rows: Sequence[Row], body: Sequence[Row]) -> str:
    """Return the one measure that the title or the header names."""
    heading_rows = [row for row in rows if row.line < body[0].line]
    text = normalize_header(" ".join(cell for row in heading_rows for cell in row.cells))
    measures = [measure for measure, pattern in _MEASURE_PATTERNS.items() if re.search(pattern, text)]
    if len(measures) != 1:
        message = "cannot infer `measure` from the header; expected distance, similarity or confusion"
        hint = f"pass one of them as {format_option('measure')}, or put that word in the header"
        raise make_error("unknown-measure", rows[0].get_span(), message, hint)
    return measures[0]


def _read_values(header: Row | None, body: Sequence[Row]) -> _PairValues:
    """Read either layout. Pairs have two columns of phonemes; a square table has one."""
    width = max(len(row.cells) for row in body)
    columns = [[row[index] for row in body if row[index].lower() not in _MISSING_VALUES] for index in range(width)]
    text_columns = [index for index, cells in enumerate(columns) if 2 * sum(map(is_number, cells)) < len(cells)]
    if len(text_columns) > 1:
        return _read_pairs(header, body, columns, text_columns)
    if header is None:
        hint = "name each column's phoneme above it"
        raise make_error("invalid-measurements", body[0].get_span(), "this table has no header", hint)
    return _read_square(header, body)


def _build_matrix(values: _PairValues, name: str) -> tuple[tuple[str, ...], Array]:
    phonemes = tuple(dict.fromkeys(phoneme for pair in values for phoneme in pair))
    if not 2 <= len(phonemes) <= limits.MAX_PHONEMES:
        message = f"the table has {format_count(len(phonemes), 'phoneme')}; expected 2 to {limits.MAX_PHONEMES:,}"
        raise make_error("invalid-measurements", Span(name), message, "check its separators")
    ids = {phoneme: index for index, phoneme in enumerate(phonemes)}
    matrix = np.full((len(ids), len(ids)), np.nan)
    for (first, second), value in values.items():
        matrix[ids[first], ids[second]] = value
    return phonemes, matrix


def _parse_values(positions: Sequence[tuple[Row, int]]) -> list[float | None]:
    """Return the number at each `(row, column)`, or None where the measurement is missing."""
    values = parse_cells(positions)
    for (row, column), value in zip(positions, values, strict=True):
        if value is None and row[column].lower() not in _MISSING_VALUES:
            message = f"`{row[column]}` is not a number"
            raise make_error("not-a-number", row.get_span(column), message, "write one, or leave the cell empty")
    return values


def _read_pairs(
    header: Row | None, rows: Sequence[Row], columns: Sequence[list[str]], text_columns: Sequence[int]
) -> _PairValues:
    """Read a row for each pair. The phonemes are in the two text columns that share the most values."""
    first, second = max(
        combinations(text_columns, 2), key=lambda pair: len(set(columns[pair[0]]) & set(columns[pair[1]]))
    )
    numeric_columns = [index for index, cells in enumerate(columns) if cells and index not in text_columns]
    value_column = _select_value_column(header, rows, numeric_columns)
    # A first pair with a malformed value, such as `p t 0.3*`, is no header.
    phonemes = {*columns[first], *columns[second]}
    if header and {header[first], header[second]} <= phonemes and not header[value_column][:1].isalpha():
        rows = [header, *rows]
    values: _PairValues = {}
    for row, value in zip(rows, _parse_values([(row, value_column) for row in rows]), strict=True):
        if not row[first] or not row[second]:
            message = "this row does not name two phonemes"
            raise make_error("missing-cell", row.get_span(), message, "complete it, or remove it")
        if value is not None and values.setdefault((row[first], row[second]), value) != value:
            message = f"`{row[first]}` and `{row[second]}` have another number above"
            raise make_error("conflicting-measurements", row.get_span(), message, "keep one")
    return values


def _select_value_column(header: Row | None, rows: Sequence[Row], numeric_columns: Sequence[int]) -> int:
    pattern = "|".join(_MEASURE_PATTERNS.values())
    named_columns = [
        index for index in numeric_columns if header and re.search(pattern, normalize_header(header[index]))
    ]
    candidates = named_columns or numeric_columns
    if len(candidates) != 1:
        span = (header or rows[0]).get_span()
        hint = "name it `distance`, `similarity` or `confusion`"
        raise make_error("invalid-measurements", span, "the pairs need one column of numbers", hint)
    return candidates[0]


def _read_square(header: Row, rows: Sequence[Row]) -> _PairValues:
    """Return the value of each filled cell of a matrix, by the phonemes of its row and column."""
    # R omits the top left cell from the header.
    lacks_corner = header[0] == rows[0][0] and len(header.cells) == len(rows)
    phonemes = header.cells if lacks_corner else header.cells[1:]
    if len(set(phonemes)) < len(phonemes) or not all(phonemes):
        message = "each column needs a distinct phoneme"
        raise make_error("duplicate-column", header.get_span(), message, "remove or rename the repeated one")
    row_labels = set()
    for row in rows:
        if len(row.cells) > len(phonemes) + 1 or not row[0] or row[0] in row_labels:
            hint = "give a new phoneme, then a number for each column"
            raise make_error("invalid-measurements", row.get_span(), "this row does not fit the table", hint)
        row_labels.add(row[0])
    positions = [(row, column) for row in rows for column in range(1, len(row.cells))]
    return {
        (row[0], phonemes[column - 1]): value
        for (row, column), value in zip(positions, _parse_values(positions), strict=True)
        if value is not None
    }


def _convert_to_distances(matrix: Array, measure: str) -> Array:
    """Return symmetric distances: −log of Shepard's similarity for confusions, and `max − value` for similarities."""
    if measure == "confusion":
        min_count = np.nanmin(np.where(matrix > 0, matrix, np.inf), initial=1)
        if (matrix == 0).any():  # a count of zero would give an infinite distance
            matrix = matrix + min_count / 2
        if not np.isnan(matrix.diagonal()).any():
            matrix = matrix / np.nansum(matrix, axis=1, keepdims=True)
    symmetric = np.where(np.isnan(matrix), matrix.T, np.where(np.isnan(matrix.T), matrix, (matrix + matrix.T) / 2))
    if measure == "confusion":
        diagonal = np.nan_to_num(symmetric.diagonal(), nan=max(1, np.nanmax(symmetric)))
        symmetric = -np.log(2 * symmetric / np.add.outer(diagonal, diagonal))
    elif measure == "similarity":
        symmetric = np.nanmax(symmetric) - symmetric
    np.fill_diagonal(symmetric, 0)
    return symmetric
