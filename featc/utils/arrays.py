"""Array types, and operations on ragged arrays, bit masks and matrix rows."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import Any

import numpy as np
import numpy.typing as npt

from featc import limits
from featc.diagnostics import Span, make_error

Array = npt.NDArray[Any]
# A NumPy or JAX array. Code that takes one uses the array's own namespace, so it runs under `jit` too.
AnyArray = Any


def as_array(values: Any) -> AnyArray:
    """Return `values` unchanged if it is a NumPy or JAX array, and otherwise as a NumPy array."""
    return values if hasattr(values, "__array_namespace__") else np.asarray(values)


def downcast_integers(integers: npt.ArrayLike) -> Array:
    """Return the non-negative `integers` as an array of the smallest unsigned dtype that holds them."""
    integers = np.asarray(integers)
    return integers.astype(np.min_scalar_type(int(integers.max(initial=0))))


def round_up(value: int, multiple: int) -> int:
    """Return the smallest multiple of `multiple` that is at least `value`."""
    return -(-value // multiple) * multiple


def concatenate_ranges(starts: Array, lengths: Array) -> Array:
    """Return the concatenation of `arange(start, start + length)` for each pair of `starts` and `lengths` `(N,)`."""
    offsets = (starts - (lengths.cumsum() - lengths)).repeat(lengths)
    return np.asarray(offsets + np.arange(len(offsets)))


def is_padding_excessive(lengths: Array, width: int, dimensions: int) -> bool:
    """Return whether `check_padding` refuses rows of `lengths`, padded to `width` items of `dimensions` values."""
    cell_count = max(len(lengths), 1) * width
    return cell_count * dimensions > limits.MAX_PADDED_CELLS and cell_count > 20 * int(lengths.sum())


def check_padding(lengths: Array, get_location: Callable[[int], Span] | None = None, dimensions: int = 1) -> None:
    """Check that a padded array would not be both very large and almost all padding.

    Args:
        lengths: The length of each row, `(rows,)`.
        get_location: Returns the source location of a row, given its index.
        dimensions: The number of values for each item.

    Raises:
        FeatError: If the array would exceed `limits.MAX_PADDED_CELLS`, with over 95% padding.
    """
    if len(lengths) > 1 and is_padding_excessive(lengths, int(lengths.max()), dimensions):
        index = int(lengths.argmax())
        location = get_location(index) if get_location else None
        message = (
            f"all {len(lengths):,} rows would be padded to the {lengths[index]:,} symbols of the longest; "
            f"the limit is {limits.MAX_PADDED_CELLS:,} cells"
        )
        raise make_error("too-much-padding", location, message, "split the longest row, or use a template")


def pad_flat(flat: Array, lengths: Array, pad: int, width: int | None = None) -> Array:
    """Return concatenated sequences as the rows of a padded matrix.

    Args:
        flat: The items of all sequences, `(sum(lengths),)`.
        lengths: The length of each sequence, `(N,)`.
        pad: The value after the end of a sequence.
        width: The number of columns. The default is the longest length.

    Returns:
        An `(N, width)` array of the dtype of `flat`.

    Raises:
        FeatError: As `check_padding`.
    """
    if len(lengths) == 1 and width is None:
        return flat[None].copy()
    check_padding(lengths)
    width = int(lengths.max(initial=0)) if width is None else width
    matrix = np.full((len(lengths), width), pad, flat.dtype)
    matrix[np.arange(width) < lengths[:, None]] = flat
    return matrix


def pad_sequences(sequences: Sequence[Sequence[int]], pad: int, width: int | None = None) -> Array:
    """Return `sequences` as an int32 matrix, with `pad` and `width` as in `pad_flat`."""
    flat = np.fromiter(chain.from_iterable(sequences), np.int32)
    return pad_flat(flat, np.fromiter(map(len, sequences), np.intp), pad, width)


@dataclass(frozen=True)
class Ragged:
    """Sequences of different lengths, stored without padding.

    Attributes:
        flat: The items of all sequences, `(sum(lengths),)`.
        lengths: The length of each sequence, `(N,)`.
    """

    flat: Array
    lengths: Array

    @classmethod
    def from_sequences(cls, sequences: Sequence[Sequence[int]]) -> Ragged:
        """Return `sequences` as a ragged int32 array."""
        return cls(np.fromiter(chain.from_iterable(sequences), np.int32), np.fromiter(map(len, sequences), np.intp))

    @classmethod
    def from_padded(cls, matrix: Array, pad: int) -> Ragged:
        """Return the rows of `matrix` `(N, width)` without the items that equal `pad`."""
        is_item = matrix != pad
        return cls(matrix[is_item], is_item.sum(axis=1))

    @classmethod
    def concatenate(cls, parts: Sequence[Ragged]) -> Ragged:
        """Return the sequences of all `parts`, in order."""
        if len(parts) == 1:
            return parts[0]
        return cls(np.concatenate([part.flat for part in parts]), np.concatenate([part.lengths for part in parts]))

    @cached_property
    def starts(self) -> Array:
        """The `(N,)` index in `flat` at which each sequence starts."""
        return np.asarray(np.cumsum(self.lengths) - self.lengths)

    def select(self, indices: Array) -> Ragged:
        """Return the sequences at `indices`."""
        lengths = self.lengths[indices]
        return Ragged(self.flat[concatenate_ranges(self.starts[indices], lengths)], lengths)

    def truncate(self, max_length: int | Array, *, from_right: bool) -> Ragged:
        """Return the first `max_length` items of each sequence or, `from_right`, the last."""
        lengths = np.minimum(self.lengths, max_length)
        starts = self.starts + self.lengths - lengths if from_right else self.starts
        return Ragged(self.flat[concatenate_ranges(starts, lengths)], lengths)

    def to_padded(self, pad: int) -> Array:
        """Return an `(N, max(lengths))` matrix, with `pad` after the end of each sequence."""
        return pad_flat(self.flat, self.lengths, pad)

    def tolist(self) -> list[list[int]]:
        """Return each sequence as a list."""
        flat = self.flat.tolist()
        return [
            flat[start : start + size] for start, size in zip(self.starts.tolist(), self.lengths.tolist(), strict=True)
        ]


def unpack_bits(mask: int, count: int) -> Array:
    """Return the lowest `count` bits of `mask` as a `(count,)` boolean array."""
    packed = np.frombuffer(mask.to_bytes(-(-count // 8), "little"), np.uint8)
    return np.unpackbits(packed, count=count, bitorder="little").view(bool)


def pack_bits(flags: Array) -> int:
    """Return the boolean array `flags` `(N,)` as an integer, with `flags[0]` as its lowest bit."""
    return int.from_bytes(np.packbits(flags, bitorder="little").tobytes(), "little")


def iterate_set_bits(mask: int) -> Iterator[int]:
    """Yield the indices of the set bits of `mask`, the highest first."""
    while mask:
        highest = mask.bit_length() - 1
        yield highest
        mask ^= 1 << highest


def view_rows_as_bytes(matrix: Array) -> Array:
    """Return an `(N,)` view of `matrix` `(N, K)` with one byte string for each row, which sorts much faster."""
    return np.ascontiguousarray(matrix).view(f"V{matrix.itemsize * matrix.shape[1]}").ravel()


def find_unique_rows(matrix: Array) -> tuple[Array, Array]:
    """Return `(unique_indices, inverse)` for the rows of `matrix` `(N, K)`, as `np.unique` does."""
    return np.unique(view_rows_as_bytes(matrix), return_index=True, return_inverse=True)[1:]
