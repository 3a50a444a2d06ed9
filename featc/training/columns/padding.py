"""Converts between matrices of padded segment ids of different widths, and words."""

import numpy as np

from featc.utils.arrays import Array, Ragged

Word = tuple[int, ...]


def pad_to_width(ids: Array, width: int, pad: int) -> Array:
    """Return `ids` `(N, slots)` with columns of `pad` appended, so that it has at least `width` columns."""
    if ids.shape[1] >= width:
        return ids
    return np.pad(ids, ((0, 0), (0, width - ids.shape[1])), constant_values=pad)


def remove_padding(ids: Array, pad: int) -> list[Word]:
    """Return each row of `ids` `(N, slots)` without the ids that equal `pad`."""
    return list(map(tuple, Ragged.from_padded(ids, pad).tolist()))
