"""Validates the rows that a caller passes to a task model, and splits them into columns of cells."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from featc.diagnostics import Diagnostic, FeatError
from featc.io.numbers import make_cell
from featc.phonology.column_task import Column
from featc.pipeline.transcriber import Locator
from featc.utils.arguments import validate_cells, validate_list, validate_rows
from featc.utils.arrays import Array
from featc.utils.strings import format_names, normalize_nfc


@dataclass(frozen=True)
class ModelRows:
    """Rows of cells, as a table would hold them.

    Attributes:
        cells: The cells of each column.
        get_location: Maps the index of a row to its location.
    """

    cells: list[list[str]]
    get_location: Locator

    @classmethod
    def from_argument(
        cls, values: Iterable[Any], name: str, columns: Sequence[Column], get_location: Locator
    ) -> ModelRows:
        """Validate the argument of a model's method.

        Args:
            values: A string for each row, or a sequence with one cell for each of `columns`.
            name: The parameter's name, for error messages.
            columns: The columns.
            get_location: Maps the index of a row to its location.

        Raises:
            FeatError: A row has a missing value, or the wrong number of cells.
            TypeError: `values` is not a collection of strings or tuples.
        """
        rows = validate_rows(validate_list(values, name, "strings or tuples"), name)
        validate_cells(rows, name, allow_missing=False)
        has_wrong_length = [len(row) != len(columns) for row in rows]
        if any(has_wrong_length):
            texts = [normalize_nfc(" ".join(map(str, row))) for row in rows]
            reason = f"does not give {format_names([column.name for column in columns])}"
            reject_cells(texts, has_wrong_length, reason, get_location)
        cells = [[_format_cell(row[index], column) for row in rows] for index, column in enumerate(columns)]
        return cls(cells, get_location)

    def __len__(self) -> int:
        return len(self.cells[0])

    def format_rows(self) -> list[str]:
        """Return the cells of each row joined with spaces, for messages."""
        return list(map(" ".join, zip(*self.cells, strict=True)))


def reject_cells(
    cells: Sequence[str],
    is_invalid: Array | list[bool],
    reason: str,
    get_location: Locator,
    hint: str = "check it, or train the task with more words like it",
) -> None:
    """Raise a `FeatError` with `reason` and `hint` for each of `cells` that `is_invalid`, at `get_location`."""
    if np.any(is_invalid):
        raise FeatError(
            Diagnostic("invalid-model-input", get_location(row), f"`{cells[row]}` {reason}", hint)
            for row in np.flatnonzero(is_invalid).tolist()
        )


def _format_cell(value: object, column: Column) -> str:
    if column.is_number and isinstance(value, float | np.floating):
        return make_cell(value)
    return normalize_nfc(str(value)).strip()
