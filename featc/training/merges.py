"""The contrasts on which all compared systems are scored, whatever each of them merges."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from featc.phonology.metrics import TIE
from featc.utils.arrays import Array, find_unique_rows


@dataclass(frozen=True)
class MergedSet:
    """Sounds of the data that a system merges.

    Attributes:
        system: The name of the system, or None if all compared systems merge the sounds, which then count as one.
        phonemes: The sounds.
    """

    system: str | None
    phonemes: list[str]


def intersect_merges(merge_maps: Sequence[Array]) -> Array:
    """Return the `(S,)` map from each id to the first id that *every* system merges with it.

    Args:
        merge_maps: For each system, the `(S,)` map from each id to the id that it decodes as.
    """
    unique_indices, inverse = find_unique_rows(np.column_stack(merge_maps))
    return np.asarray(unique_indices[inverse])


def choose_representatives(merged: Array, training_targets: Array) -> Array:
    """Return the `(S,)` map from each id to the most frequent training target among the ids merged with it.

    A system cannot tell merged ids apart, so this is its best prediction for all of them.

    Args:
        merged: `(S,)` map from each id to the id that it decodes as.
        training_targets: The ids in the targets of the training rows, in any shape.
    """
    counts = np.bincount(training_targets.ravel(), minlength=len(merged))
    is_decoded = merged == np.arange(len(merged))
    representatives = np.arange(len(merged))
    for segment in np.lexsort((is_decoded, counts)).tolist():
        representatives[merged[segment]] = segment
    return np.asarray(representatives[merged])


def apply_representatives(representatives: Array | None, decoded: Array) -> Array:
    """Return the ids `decoded`, mapped through `representatives` unless that is None. A tie stays a tie."""
    if representatives is None:
        return decoded
    return np.where(decoded == TIE, TIE, representatives[decoded])


def list_merged_sets(
    merge_maps: Mapping[str, Array], shared_merges: Array, ids: Array, names: Sequence[str]
) -> list[MergedSet]:
    """Return the sets of `ids` that count as one sound, and then the other sets that each system merges.

    Args:
        merge_maps: By system, the `(S,)` map from each id to the id that it decodes as.
        shared_merges: The same map for the merges that are not scored.
        ids: The ids that occur in the data.
        names: The name of each id.
    """
    shared_sets = _find_sets(shared_merges, ids, names)
    merged_sets = [MergedSet(None, phonemes) for phonemes in shared_sets]
    for system, merged in merge_maps.items():
        sets = _find_sets(merged, ids, names)
        merged_sets += [MergedSet(system, phonemes) for phonemes in sets if phonemes not in shared_sets]
    return merged_sets


def _find_sets(merged: Array, ids: Array, names: Sequence[str]) -> list[list[str]]:
    sets: dict[int, list[str]] = {}
    for segment in np.unique(ids).tolist():
        sets.setdefault(int(merged[segment]), []).append(names[segment])
    return [members for members in sets.values() if len(members) > 1]
