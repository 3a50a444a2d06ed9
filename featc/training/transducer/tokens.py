"""Derives from a system's vectors what a transducer reads and writes. Nothing here is trained."""

from typing import NamedTuple

import numpy as np

from featc.training.networks.scaling import MIN_STDDEV
from featc.training.transducer.edits import END, FIRST_SEGMENT, IMPOSSIBLE, OUTSIDE, SEPARATOR
from featc.utils.arrays import AnyArray, Array, find_unique_rows, round_up

# Shapes are padded to these multiples, so that most systems share one compiled program.
_DIMENSION_MULTIPLE = 16
_TOKEN_COUNT_MULTIPLE = 64
_FEATURE_SCALE = 0.5
# Radial basis units, centred on the most frequent vectors, let a pattern that holds for few sounds stay with those.
_RADIAL_UNIT_COUNT = 64
_RADIAL_SCALE = 3
# The squared width of a radial unit, as a share of the mean squared distance between the training vectors.
_RADIAL_WIDTH = 0.05
_BOUNDARY_TOKENS = (OUTSIDE, END, SEPARATOR)
_BOUNDARY_SCALE = 1.8


class TokenTable(NamedTuple):
    """The arrays of V tokens. Two segments with one vector have the same inputs.

    Attributes:
        inputs: `(V, I)`: the standardized vector, the radial basis units, and an indicator for each kind of boundary.
        vectors: `(V, D)` standardized vectors, which outputs are compared with.
        write_offsets: `(V,)` minus half the squared norm of the vector, plus a log prior that may be `IMPOSSIBLE`.
    """

    inputs: AnyArray
    vectors: AnyArray
    write_offsets: AnyArray

    def select_tokens(self, tokens: Array) -> TokenTable:
        """Return the rows `tokens`, padded with rows that cannot be written."""
        padded_tokens = np.pad(
            tokens, (0, round_up(len(tokens), _TOKEN_COUNT_MULTIPLE) - len(tokens)), constant_values=OUTSIDE
        )
        return TokenTable(*(values[padded_tokens] for values in self))


def create_token_table(
    vectors: Array, training_counts: Array, is_writable: Array, *, use_radial_units: bool = True
) -> TokenTable:
    """Standardize a system, so that the scale and origin of an axis do not matter.

    Args:
        vectors: `(S, dimensions)` vector of each segment.
        training_counts: `(S,)` number of times that each segment occurs in the training rows.
        is_writable: `(S,)` mask of the segments that a substitution or an insertion can write.
        use_radial_units: Whether to compute the radial basis units. Otherwise they are 0.

    Returns:
        The table of `FIRST_SEGMENT + S` tokens.
    """
    vectors = vectors.astype(float)
    is_seen = training_counts > 0
    half_ranges = np.ptp(vectors, axis=0) / 2
    # Dividing by the standard deviation alone would let rare features dominate all distances.
    scales = np.sqrt(half_ranges * np.maximum(vectors[is_seen].std(axis=0), MIN_STDDEV * half_ranges))
    is_varying = half_ranges > 0
    # Rounding drops the last bits, in which a rescaled copy of a system differs.
    standardized = ((vectors - vectors[is_seen].mean(axis=0))[:, is_varying] / scales[is_varying]).round(5)
    padding = round_up(max(standardized.shape[1], 1), _DIMENSION_MULTIPLE) - standardized.shape[1]
    standardized = np.pad(standardized, ((0, 0), (0, padding)))
    radial_units = _compute_radial_units(standardized, training_counts) * use_radial_units
    segment_inputs = np.hstack([_FEATURE_SCALE * standardized, _RADIAL_SCALE * radial_units])
    inputs = np.pad(segment_inputs, ((FIRST_SEGMENT, 0), (0, len(_BOUNDARY_TOKENS))))
    inputs[_BOUNDARY_TOKENS, segment_inputs.shape[1] + np.arange(len(_BOUNDARY_TOKENS))] = _BOUNDARY_SCALE
    write_offsets = np.where(is_writable, -np.sum(standardized**2, axis=1) / 2, IMPOSSIBLE)
    return TokenTable(
        np.float32(inputs),
        np.float32(np.pad(standardized, ((FIRST_SEGMENT, 0), (0, 0)))),
        np.float32(np.pad(write_offsets, (FIRST_SEGMENT, 0), constant_values=IMPOSSIBLE)),
    )


def _compute_radial_units(vectors: Array, training_counts: Array) -> Array:
    """Return `(S, _RADIAL_UNIT_COUNT)` Gaussians of the distance from each of the most frequent distinct vectors."""
    first_indices, inverse = find_unique_rows(vectors + 0.0)  # adding 0 turns -0 into 0
    counts = np.bincount(inverse, training_counts)
    order = np.lexsort((first_indices, -counts))[: min(np.count_nonzero(counts), _RADIAL_UNIT_COUNT)]
    centres = vectors[first_indices[order]]
    squared_distances = np.sum(vectors**2, axis=1)[:, None] - 2 * vectors @ centres.T + np.sum(centres**2, axis=1)
    squared_width = _RADIAL_WIDTH * 2 * centres.var(axis=0).sum() or 1
    # Rounding also avoids subnormal numbers, which are slow.
    units = np.exp(-squared_distances / squared_width).round(5)
    return np.pad(units, ((0, 0), (0, _RADIAL_UNIT_COUNT - len(centres))))
