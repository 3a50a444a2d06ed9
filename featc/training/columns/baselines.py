"""The encodings that serve as baselines."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from featc.phonology.system import Axis, System
from featc.utils.arrays import Array


def create_one_hot_system(name: str, segments: Sequence[str], merged: Array) -> System:
    """Return a system with one dimension for each segment.

    Args:
        name: The name of the system.
        segments: The `S` segments, or the classes of a label column.
        merged: `(S + 1,)` map from each id and the pad to the id that it is merged with. Merged ids share a dimension.
    """
    unique_ids, values = np.unique(merged[:-1], return_inverse=True)
    names = tuple(segments[index] for index in unique_ids)
    zeros = (0.0,) * len(names)
    axis = Axis("phoneme", "onehot", names, zeros)
    return System(name, tuple(segments), (axis,), values[:, None], zeros, "euclidean", merged)


def shuffle_system(system: System, phoneme_ids: Array, rng: np.random.Generator) -> System:
    """Return `system` with the vectors of `phoneme_ids` permuted by `rng`. Merged phonemes stay merged."""
    unique_ids = np.unique(system.merged[phoneme_ids])
    permutation = np.arange(len(system.merged))
    permutation[unique_ids] = rng.permutation(unique_ids)
    return replace(system, values=system.values[permutation[system.merged[:-1]]])
