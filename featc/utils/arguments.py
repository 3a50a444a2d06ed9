"""Validates the words, rows and counts that callers pass to the Python API."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import chain
from math import inf
from numbers import Integral, Real
from types import NoneType, UnionType
from typing import Any

lazy import numpy as np

from featc.diagnostics import make_error
lazy from featc.utils.arrays import Array

_BINARY_TYPES = (bytes, bytearray, memoryview)
_INVALID_CELL_TYPES = (*_BINARY_TYPES, set, frozenset, Mapping)
_MAX_REPR_LENGTH = 40
_MISSING_HINT = "fill in or remove missing values; pandas reads the words `nan` and `null` as missing by default"


def validate_list(values: Any, name: str, item_description: str = "strings") -> list[Any]:
    """Return an ordered collection as a list, without checking its items.

    Args:
        values: A list, tuple, array, series or iterator. A list is returned without a copy.
        name: The parameter's name, for error messages.
        item_description: What the items should be, for error messages.

    Raises:
        TypeError: If `values` is not iterable, or iterating over it would not give its rows in order.
    """
    if type(values) is list:
        return values
    if isinstance(values, str):
        hint = f"pass [{values[:_MAX_REPR_LENGTH]!r}]"
    elif isinstance(values, _BINARY_TYPES):
        hint = "decode it, and pass a list"
    elif isinstance(values, set | frozenset):
        hint = f"a set has no order to match results by, so pass sorted({name})"
    elif isinstance(values, Mapping) or is_data_frame(values):
        hint = f"pass one column, as {name}[column], or its keys, as list({name})"
    elif not isinstance(values, Iterable) or getattr(values, "ndim", 1) == 0:
        hint = "pass a list"
    else:
        return list(values)
    raise TypeError(f"argument `{name}`: expected a list of {item_description}, got {type(values).__name__}; {hint}")


def validate_strings(values: Any, name: str, *, ordered: bool = True) -> list[str]:
    """Return the collection of strings `values`, the argument called `name`, as a list.

    A set is accepted, and sorted, only if `ordered` is false.

    Raises:
        TypeError: As `validate_list`, or with the index of the first item that is not a string.
    """
    if not ordered and isinstance(values, set | frozenset):
        values = sorted(values, key=str)
    strings = validate_list(values, name)
    try:
        "".join(strings)  # the fastest type check: a Python loop is ten times slower
    except TypeError:
        index = next(index for index, value in enumerate(strings) if not isinstance(value, str))
        raise make_row_error(name, index, strings[index], "a string") from None
    return strings


def validate_rows(rows: list[Any], name: str) -> list[Sequence[Any]]:
    """Return each of `rows`, the argument called `name`, as a sequence of cells. A string is a row of one cell.

    Raises:
        TypeError: With the index of the first row that is neither a string nor an ordered collection.
    """
    if not set(map(type, rows)) <= {str, tuple, list}:
        rows = rows.copy()
        for index, row in enumerate(rows):
            if isinstance(row, _INVALID_CELL_TYPES) or not isinstance(row, Iterable):
                raise make_row_error(name, index, row, "a string, a tuple or a list")
            if not isinstance(row, str):
                rows[index] = list(row)
    return [[row] if isinstance(row, str) else row for row in rows]


def validate_cells(
    rows: Sequence[Sequence[Any]], name: str, *, allow_missing: bool, strings_only: bool = False
) -> None:
    """Check that each cell of `rows` is text, a number, or a list of those.

    Args:
        rows: The result of `validate_rows`.
        name: The parameter's name, for error messages.
        allow_missing: Whether a cell may be None, NaN or NA.
        strings_only: Whether to reject numbers and lists too.

    Raises:
        TypeError: With the index of the first row that has a cell of an invalid type.
        FeatError: With the index of the first row that lacks a value, which is an error in a file too.
    """
    valid_types = {str, int, float, NoneType} if allow_missing else {str}
    if set(map(type, chain.from_iterable(rows))) <= valid_types:
        return
    expected = "a string" if strings_only else "text or a number"
    for index, row in enumerate(rows):
        for cell in row:
            is_list = is_sequence(cell) and not strings_only
            for item in cell if is_list else (cell,):
                if (is_list or not allow_missing) and is_missing(item):
                    raise make_error(
                        "missing-value-in-argument",
                        None,
                        f"argument `{name}`, row at index {index}: a value is {item}",
                        _MISSING_HINT,
                    )
                if isinstance(item, _INVALID_CELL_TYPES) or (strings_only and not isinstance(item, str)):
                    raise make_row_error(name, index, item, expected)


def validate_string(value: Any, name: str) -> str:
    """Return `value`, the argument called `name`. Raises `TypeError` if it is not a string."""
    if not isinstance(value, str):
        raise TypeError(f"argument `{name}`: expected a string, got {format_value(value)}")
    return value


def validate_count(value: Any, name: str, minimum: int = 1, maximum: float = inf) -> int:
    """Return the Python or NumPy integer `value`, the argument called `name`, as an `int`.

    Raises:
        TypeError: If `value` is not an integer. A bool or an integral float is not one.
        ValueError: If `value` is less than `minimum` or greater than `maximum`.
    """
    if isinstance(value, bool) or not isinstance(value, Integral):
        raise TypeError(f"argument `{name}`: expected an integer, got {format_value(value)}")
    if int(value) < minimum:
        raise ValueError(f"argument `{name}` is {value}; the minimum is {minimum}")
    if int(value) > maximum:
        raise ValueError(f"argument `{name}` is {value}; the maximum is {maximum}")
    return int(value)


def validate_positive_number(value: Any, name: str) -> float:
    """Return `value`, the argument called `name`, as a float. Raises `TypeError`, or `ValueError` if not positive."""
    if isinstance(value, bool) or not isinstance(value, Real):
        raise TypeError(f"argument `{name}`: expected a number, got {format_value(value)}")
    if not 0 < float(value) < inf:
        raise ValueError(f"argument `{name}` is {value}; it must be finite and greater than 0")
    return float(value)


def validate_instance(value: Any, name: str, expected_type: type | UnionType, description: str) -> None:
    """Raise `TypeError` unless `value`, the argument called `name`, is an `expected_type`, called `description`."""
    if isinstance(value, expected_type):
        return
    message = f"argument `{name}`: expected {description}, got {format_value(value)}"
    if isinstance(value, str):
        message += "; open it with `featc.load`"
    elif "language" in dir(value) and name == "language":
        message += "; to use its language instead, pass `model.language`"
    raise TypeError(message)


def validate_ids(ids: Any, name: str) -> Array:
    """Return `ids`, the argument called `name`, as a `(words, length)` array. Raises `TypeError` if it is not one."""
    expected = f"argument `{name}`: expected integer ids of shape (words, length), as `language.ids(words)` gives"
    try:
        array = np.asarray(ids)
    except ValueError:
        raise TypeError(f"{expected}, got rows of different lengths") from None
    if array.size and (array.ndim != 2 or array.dtype.kind not in "iu"):
        raise TypeError(f"{expected}, got dtype {array.dtype} and shape {array.shape}")
    return array


def make_row_error(name: str, index: int, value: Any, expected: str) -> TypeError:
    """Return the error for a `value` in row `index` (from 0) of the argument `name` that is not as `expected`."""
    message = f"argument `{name}`, row at index {index}: expected {expected}, got {format_value(value)}"
    if is_missing(value):
        message += f"; {_MISSING_HINT}"
    elif is_binary(value):
        message += "; decode it first"
    return TypeError(message)


def is_missing(value: Any) -> bool:
    """Return whether `value` is None, NaN, or pandas's NA or NaT, without importing pandas."""
    return not isinstance(value, str) and str(value) in ("None", "nan", "<NA>", "NaT")


def is_sequence(value: Any) -> bool:
    """Return whether `value` is a list, a tuple or a vector, as a cell of phones may be."""
    return isinstance(value, list | tuple) or getattr(value, "ndim", 0) == 1


def is_binary(value: Any) -> bool:
    """Return whether `value` is undecoded bytes."""
    return isinstance(value, _BINARY_TYPES)


def is_data_frame(value: Any) -> bool:
    """Return whether `value` is a table of pandas, Polars or a similar library."""
    return hasattr(value, "columns")


def format_value(value: Any) -> str:
    """Return a short description of `value` for an error message."""
    text = repr(value)
    if is_missing(value):
        return text
    if len(text) > _MAX_REPR_LENGTH or "\n" in text:
        return type(value).__name__
    return f"{type(value).__name__} {text}"
