"""Dependent features: the features that a change leaves free, and the search among the phonemes that differ in them."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from typing import NamedTuple

import numpy as np

from featc.ipa.composition import Bundle
from featc.utils.arrays import Array, view_rows_as_bytes


class Dependency(NamedTuple):
    """One pair of a line `dependent`.

    Attributes:
        axis: The dependent axis.
        trigger: The axis that it depends on.
        sign: The value that a change must give to `trigger`, or "" for any.
        frees_copied_value: Whether `axis` is written with a variable, as in `αdistributed`. It is then free under
            `sign` even where a node's variable sets it.
        condition: The axis and the value that a phoneme must have before the change, or None for every phoneme.
    """

    axis: str
    trigger: str
    sign: str = ""
    frees_copied_value: bool = False
    condition: tuple[str, str] | None = None


def find_free_axes(dependencies: Iterable[Dependency], bundle: Bundle, copied_axes: Collection[str]) -> set[str]:
    """Find the axes on which the result of a change may differ from the changed vector.

    Args:
        dependencies: The dependencies whose condition the phoneme meets.
        bundle: The values that the change sets.
        copied_axes: The axes of `bundle` that only a node's variable sets.

    Returns:
        The names of the free axes.
    """
    # A plain signed dependency repairs a contradiction, and the values that a node copies from a phoneme have none.
    return {
        axis
        for axis, trigger, sign, frees_copied_value, _ in dependencies
        if trigger in bundle
        and sign in ("", bundle[trigger])
        and (axis not in bundle or (axis in copied_axes and (frees_copied_value or not sign)))
    }


def search_candidates(changed: Array, table: Array, is_free: Array) -> Iterator[tuple[int, int]]:
    """Find the minimal candidate of each changed vector.

    Args:
        changed: The value indices of the changed vectors, `(N, axes)`.
        table: The distinct value indices of the phonemes, `(P, axes)`.
        is_free: Whether each axis is free, `(axes,)`.

    Yields:
        An index into `changed` and one into `table`, for each vector that has exactly one candidate whose differences
        are a subset of every other candidate's.
    """
    groups: dict[bytes, list[int]] = defaultdict(list)
    for row_index, key in enumerate(view_rows_as_bytes(np.where(is_free, 0, table)).tolist()):
        groups[key].append(row_index)
    for index, key in enumerate(view_rows_as_bytes(np.where(is_free, 0, changed)).tolist()):
        if candidates := groups.get(key):
            differences = table[candidates] != changed[index]
            minimal_indices = np.flatnonzero((differences == differences.all(axis=0)).all(axis=1))
            if len(minimal_indices) == 1:
                yield index, candidates[minimal_indices[0]]
