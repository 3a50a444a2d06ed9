"""Text as arrays of code points, and vectorized lookup of per-character properties."""

from collections.abc import Callable, Sequence

import numpy as np

from featc.utils.arrays import Array


def encode_code_points(text: str) -> Array:
    """Return the code point of each character of `text`, including lone surrogates."""
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.uint32)


class CodePointTable:
    """Memoizes a function of one character in an array, so that Python evaluates it once for each character."""

    def __init__(
        self,
        function: Callable[[str], int | Sequence[int]],
        dtype: np.dtype | type[np.integer],
        row_shape: tuple[int, ...] = (),
    ) -> None:
        """Create an empty table.

        Args:
            function: Returns the value of a character.
            dtype: An unsigned integer type. Its maximum is reserved for missing values.
            row_shape: The shape of one value.
        """
        self._function = function
        self._missing = np.iinfo(dtype).max
        # The last row stays missing, and applies to all higher code points.
        self._table = np.full((1, *row_shape), self._missing, dtype)

    def look_up(self, code_points: Array) -> Array:
        """Return the values `(N, *row_shape)` of `code_points` `(N,)`, which must not be empty."""
        values = self._table.take(code_points, 0, mode="clip")
        if values.item(values.argmax()) < self._missing:
            return values
        return self._extend_table(code_points).take(code_points, 0, mode="clip")

    def _extend_table(self, code_points: Array) -> Array:
        # Threads may race to replace the table. Each fills and returns the one it holds, so a race loses only work.
        table = self._table
        present = np.flatnonzero(np.bincount(code_points))
        if present[-1] + 1 >= len(table):
            padding = np.full((present[-1] + 2, *table.shape[1:]), self._missing, table.dtype)
            table = np.concatenate([table, padding])
        is_missing = (table[present] == self._missing).reshape(len(present), -1).any(axis=1)
        for code_point in present[is_missing].tolist():
            table[code_point] = self._function(chr(code_point))
        self._table = table
        return table
