"""Validation folds within a model's training rows."""

import numpy as np

from featc.utils.arrays import Array

_FOLD_COUNT = 3
# A fold of this many groups rates a setting well enough by itself.
_SUFFICIENT_GROUPS = 1000


def list_validation_folds(groups: Array, is_training: Array) -> range:
    """Return the folds to validate on, given the `(N,)` index `groups` and the `(N,)` mask `is_training`."""
    group_count = len(np.unique(groups[is_training]))
    if group_count < 2:
        return range(0)
    if group_count >= _FOLD_COUNT * _SUFFICIENT_GROUPS:
        return range(1)
    return range(min(_FOLD_COUNT, group_count))


def select_validation_rows(groups: Array, is_training: Array, fold: int) -> Array:
    """Return the `(N,)` mask of the rows of `is_training` that are in `fold`. Each of `groups` is in one fold."""
    unique_groups, inverse = np.unique(groups[is_training], return_inverse=True)
    folds = np.random.default_rng(3).permutation(len(unique_groups)) % _FOLD_COUNT
    is_validation = np.zeros(len(groups), bool)
    is_validation[is_training] = folds[inverse] == fold
    return is_validation
