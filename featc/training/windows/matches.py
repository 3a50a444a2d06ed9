"""Compares a window network's output bits with the expected codewords."""

from typing import NamedTuple

import numpy as np

from featc.training.windows.codes import compute_hamming_distances
from featc.utils.arrays import Array


class Matches(NamedTuple):
    """How well the output bits of `N` characters match their expected codewords. Each field is an `(N,)` mask.

    Attributes:
        is_perfect: The bits equal the codeword.
        is_nearest: No other codeword is nearer.
        is_unique: No other codeword is as near, or nearer.
    """

    is_perfect: Array
    is_nearest: Array
    is_unique: Array

    @property
    def is_correct(self) -> Array:
        """Whether the expected codeword is the only nearest one."""
        return np.asarray(self.is_nearest & self.is_unique)

    @property
    def is_tied(self) -> Array:
        """Whether the expected codeword is one of several nearest ones."""
        return np.asarray(self.is_nearest & ~self.is_unique)


def match_codewords(bits: Array, code: Array, expected_rows: Array) -> Matches:
    """Compare `bits` `(N, slots, B)` with the `expected_rows` `(N, slots)` of `code`. All slots must match."""
    codewords, inverse = np.unique(code, axis=0, return_inverse=True)  # merged phonemes share a codeword
    distances = compute_hamming_distances(bits, codewords)
    expected_distances = np.take_along_axis(distances, inverse.ravel()[expected_rows][..., None], axis=-1)
    is_perfect = expected_distances[..., 0] == 0
    is_nearest = (expected_distances <= distances).all(axis=-1)
    is_unique = (expected_distances >= distances).sum(axis=-1) == 1
    return Matches(*(np.asarray(mask.all(axis=-1)) for mask in (is_perfect, is_nearest, is_unique)))
