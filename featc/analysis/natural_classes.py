"""Natural classes, implications and redundant axes. A set of phonemes is a bit mask, in a Python integer."""

from collections.abc import Iterable, Sequence
from functools import cached_property, reduce
from operator import and_

import numpy as np

from featc.analysis import hitting_sets
from featc.analysis.hitting_sets import SearchResult, find_minimum_hitting_sets
from featc.phonology.system import System
from featc.utils.arrays import Array, iterate_set_bits, pack_bits

_MAX_NEAREST_SUBCLASSES = 3


class NaturalClassIndex:
    """The natural classes among the phonemes of a system.

    Attributes:
        system: The system, without its prosodic axes.
        phonemes: The N indexed phonemes. Bit `i` of a mask represents `phonemes[i]`.
        ids: Their ids in `system`, `(N,)`.
        values: Their value index on each of the A axes, `(N, A)`.
        full_mask: The mask of all N phonemes.
    """

    def __init__(self, system: System, phonemes: Sequence[str] | None = None) -> None:
        """Index these `phonemes` of `system`; by default, all."""
        self.system = system.remove_prosody()
        self.phonemes = list(self.system.phonemes if phonemes is None else phonemes)
        phoneme_ids = {phoneme: index for index, phoneme in enumerate(self.system.phonemes)}
        self.ids = np.array([phoneme_ids[phoneme] for phoneme in self.phonemes], int)
        self.values = self.system.values[self.ids]
        self.full_mask = (1 << len(self.ids)) - 1
        self._bit_indices = {phoneme: index for index, phoneme in enumerate(self.phonemes)}

    @cached_property
    def feature_masks(self) -> dict[str, int]:
        """The mask of each feature that some phoneme has, by the name that a rule would use."""
        return {
            self.system.format_feature(axis, value): pack_bits(column == value)
            for axis, column in enumerate(self.values.T)
            for value in np.unique(column).tolist()
            if value or self.system.axes[axis].kind != "privative"  # the absence of a privative feature is no class
        }

    def create_mask(self, phonemes: Iterable[str]) -> int:
        """Return the mask of `phonemes`."""
        return sum({1 << self._bit_indices[phoneme] for phoneme in phonemes})

    def list_phonemes(self, mask: int) -> list[str]:
        """Return the phonemes in `mask`, in the order of the index."""
        return [self.phonemes[index] for index in sorted(iterate_set_bits(mask))]

    def compute_closure(self, mask: int) -> int:
        """Return the mask of the smallest natural class that contains `mask`."""
        return reduce(and_, (members for members in self.feature_masks.values() if not mask & ~members), self.full_mask)

    def is_natural_class(self, mask: int) -> bool:
        """Return whether some bundle of features matches exactly the phonemes in `mask`."""
        return self.compute_closure(mask) == mask

    def find_shortest_bundles(self, mask: int) -> SearchResult[list[str]]:
        """Return the shortest bundles of features that match exactly the closure of `mask`."""
        names = [name for name, members in self.feature_masks.items() if _is_subset(mask, members)]
        masks = [self.feature_masks[name] for name in names]
        closure = self.compute_closure(mask)

        def get_excluding_features(selected: frozenset[int]) -> list[int] | None:
            """Return the features that exclude the first phoneme that `selected` matches outside the closure."""
            extra_mask = reduce(and_, (masks[index] for index in selected), self.full_mask) & ~closure
            if not extra_mask:
                return None
            lowest_bit = extra_mask & -extra_mask
            candidates = [index for index, members in enumerate(masks) if not members & lowest_bit]
            return sorted(candidates, key=lambda index: (masks[index] & extra_mask).bit_count())

        result = find_minimum_hitting_sets(get_excluding_features)
        bundles = [[names[index] for index in solution] for solution in result.solutions]
        return SearchResult(bundles, result.is_complete)

    def find_nearest_classes(self, mask: int) -> SearchResult[int]:
        """Return the smallest natural class that contains `mask`, then up to three maximal ones that it contains."""
        singleton_closures = (self.compute_closure(1 << index) for index in iterate_set_bits(mask))
        subclasses = {closure for closure in singleton_closures if _is_subset(closure, mask)}
        stack = list(subclasses)
        step_count = 0
        while stack and step_count < hitting_sets.MAX_SEARCH_STEPS:
            subclass = stack.pop()
            for index in iterate_set_bits(mask & ~subclass):
                step_count += 1
                extended = self.compute_closure(subclass | 1 << index)
                if _is_subset(extended, mask) and extended not in subclasses:
                    subclasses.add(extended)
                    stack.append(extended)
        maximal: list[int] = []
        for subclass in sorted(subclasses, key=lambda members: (-members.bit_count(), members)):
            if len(maximal) < _MAX_NEAREST_SUBCLASSES and not any(_is_subset(subclass, other) for other in maximal):
                maximal.append(subclass)
        return SearchResult([self.compute_closure(mask), *maximal], not stack)

    def find_implications(self) -> dict[str, list[str]]:
        """Return the other features that each feature implies, omitting trivial ones of one phoneme or of all."""
        masks = {name: members for name, members in self.feature_masks.items() if members != self.full_mask}
        implications = {
            name: [other for other in masks if other != name and _is_subset(members, masks[other])]
            for name, members in masks.items()
            if members.bit_count() > 1
        }
        return {name: implied for name, implied in implications.items() if implied}

    def find_redundant_axes(self) -> list[str]:
        """Return the axes that can be removed, one at a time, without losing a contrast."""
        all_axes = frozenset(range(len(self.system.axes)))
        return [
            axis.name
            for index, axis in enumerate(self.system.axes)
            if self._get_separating_axes(all_axes - {index}) is None
        ]

    def find_minimal_axes(self) -> SearchResult[list[str]]:
        """Return the smallest sets of axes that distinguish all phonemes."""
        result = find_minimum_hitting_sets(self._get_separating_axes)
        names = [[self.system.axes[index].name for index in solution] for solution in result.solutions]
        return SearchResult(names, result.is_complete)

    def _get_separating_axes(self, axes: frozenset[int]) -> list[int] | None:
        """Return the axes that separate one pair of phonemes that `axes` do not, or None if there is no such pair."""
        hashes = self._value_hashes[:, sorted(axes)].sum(axis=1)
        order = np.argsort(hashes, kind="stable")
        left = order[:-1]
        right = order[1:]
        merged_ids = self.system.merged[self.ids]
        collisions = np.flatnonzero((hashes[left] == hashes[right]) & (merged_ids[left] != merged_ids[right]))
        if not len(collisions):
            return None
        differences = self.values[left[collisions]] != self.values[right[collisions]]
        # Branch on the pair with the fewest separating axes, and try first the axis that separates the most pairs.
        candidates = np.flatnonzero(differences[differences.sum(axis=1).argmin()]).tolist()
        return sorted(candidates, key=lambda axis: -differences[:, axis].sum())

    @cached_property
    def _value_hashes(self) -> Array:
        """`values` with a random number for each value of each axis, so that a row's sum is a hash of the row."""
        shape = (int(self.values.max()) + 1, self.values.shape[1])
        random_table = np.random.default_rng(0).integers(2**63, size=shape, dtype=np.uint64)
        return np.take_along_axis(random_table, self.values.astype(np.intp), axis=0)


def _is_subset(mask: int, superset: int) -> bool:
    return not mask & ~superset
