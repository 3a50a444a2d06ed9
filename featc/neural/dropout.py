"""Dropout from slices of one long mask, because sampling a new mask in each step is too slow on a CPU."""

import math

import jax
import numpy as np

from featc.utils.arrays import AnyArray, Array

_OFFSET_COUNT = 1 << 19


def sample_dropout_mask(rng: np.random.Generator, rate: float, max_slice_size: int) -> Array:
    """Return a mask from `rng` with mean 1 and a share `rate` of zeros, for slices of up to `max_slice_size` values."""
    return np.asarray((rng.random(_OFFSET_COUNT + max_slice_size) >= rate) / np.float32(1 - rate))


def sample_dropout_offsets(rng: np.random.Generator, count: int) -> Array:
    """Return `count` offsets from `rng`, for `slice_dropout_mask`."""
    return rng.integers(_OFFSET_COUNT, size=count, dtype=np.int32)


def slice_dropout_mask(mask: AnyArray, offset: AnyArray, shape: tuple[int, ...]) -> jax.Array:
    """Return the values of `mask` from `offset` on, in `shape`."""
    return jax.lax.dynamic_slice(mask, [offset], [math.prod(shape)]).reshape(shape)
