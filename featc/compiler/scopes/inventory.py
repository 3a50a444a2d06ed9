"""Indexes the phonemes of one system by their features, and computes the result of a feature change."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from featc.compiler.scopes.dependencies import Dependency, find_free_axes, search_candidates
from featc.compiler.scopes.features import FeatureResolver
from featc.compiler.systems.borrowing import FeatureSource
from featc.ipa.composition import Bundle
from featc.phonology.system import BINARY
from featc.syntax import tree
from featc.utils.arrays import Array, view_rows_as_bytes

NO_PHONEME = -1
# The value of a variable on a feature node is the values of the node's axes, joined by this.
NODE_VALUE_SEPARATOR = "\t"


@dataclass(frozen=True, eq=False)
class FeatureChange:
    """The function on symbols that a matrix in a rule's result denotes.

    Attributes:
        text: The features that it sets, for messages.
        results: For each symbol id, the id of the resulting phoneme, or `NO_PHONEME`.
        bundle: The values that it sets.
        copied_axes: The axes of `bundle` that only a node's variable sets.
        searched_symbols: The symbols whose result differs from their changed vector in dependent features.
    """

    text: str
    results: list[int]
    bundle: Bundle
    copied_axes: frozenset[str]
    searched_symbols: frozenset[int]


class Inventory:
    """The feature bundles of one system's phonemes.

    Args:
        features: The system's feature names.
        bundles: The declared features of each phoneme id, or None if they had an error.
        symbol_count: The number of symbol ids.
        dependencies: The system's dependent features. They may name axes that it lacks.
        imports: Its lines `phonemes … from` with their sources, in order of precedence.

    Attributes:
        is_complete: Whether no bundle had an error.
    """

    def __init__(
        self,
        features: FeatureResolver,
        bundles: Mapping[int, Bundle | None],
        symbol_count: int,
        dependencies: Sequence[Dependency] = (),
        imports: Sequence[tuple[tree.Borrowed, FeatureSource]] = (),
    ) -> None:
        self.features = features
        self.dependencies = dependencies
        self.imports = imports
        self.symbol_count = symbol_count
        self.is_complete = all(bundle is not None for bundle in bundles.values())
        self._declared_bundles = bundles
        self._changes: dict[tuple[tuple[tuple[str, str], ...], frozenset[str]], FeatureChange] = {}

    @cached_property
    def bundles(self) -> dict[int, Bundle | None]:
        """The bundle of each phoneme id, with defaults for the axes that it does not declare."""
        defaults = {name: "-" if axis.has_default else "" for name, axis in self.features.axes.items()}
        return {i: None if bundle is None else defaults | bundle for i, bundle in self._declared_bundles.items()}

    @cached_property
    def phonemes_by_feature(self) -> dict[tuple[str, str], set[int]]:
        """The ids of the phonemes that have each `(axis, value)` pair."""
        phonemes: dict[tuple[str, str], set[int]] = {}
        for phoneme, bundle in self.bundles.items():
            for feature in (bundle or {}).items():
                phonemes.setdefault(feature, set()).add(phoneme)
        return phonemes

    def get_domain(self, name: str) -> list[str]:
        """Return the values that a variable on the axis or node `name` can take."""
        if axes := self.features.nodes.get(name):
            bundles = filter(None, self.bundles.values())
            return list(dict.fromkeys(NODE_VALUE_SEPARATOR.join(bundle[axis] for axis in axes) for bundle in bundles))
        axis = self.features.axes[name]
        return ["+", "-"] if axis.is_signed else list(axis.values)

    def select_dependencies(self, phoneme: int) -> tuple[Dependency, ...]:
        """Return the dependencies whose condition `phoneme` meets."""
        features = (self.bundles.get(phoneme) or {}).items()
        return tuple(pair for pair in self.dependencies if not pair.condition or pair.condition in features)

    def compute_change(self, bundle: Bundle, copied_axes: Collection[str] = ()) -> FeatureChange:
        """Return the change that sets the features of `bundle`, of which only a node's variable sets `copied_axes`.

        Equal arguments give the same object.
        """
        key = (tuple(bundle.items()), frozenset(copied_axes))
        if key not in self._changes:
            self._changes[key] = self._build_change(bundle, key[1])
        return self._changes[key]

    def _build_change(self, bundle: Bundle, copied_axes: frozenset[str]) -> FeatureChange:
        phoneme_ids, table, phoneme_by_row = self._value_table
        axes = self.features.axes
        changed = table.copy()
        for name, value in bundle.items():
            changed[:, list(axes).index(name)] = axes[name].values.index(value)
        matches = [phoneme_by_row.get(row, NO_PHONEME) for row in view_rows_as_bytes(changed).tolist()]
        results = np.full(self.symbol_count, NO_PHONEME)
        # An unchanged phoneme stays itself, even if an earlier one is merged with it.
        results[phoneme_ids] = np.where((changed == table).all(axis=1), phoneme_ids, matches)
        searched_symbols: set[int] = set()
        for dependencies, is_member in self._dependency_groups.items():
            if free_axes := find_free_axes(dependencies, bundle, copied_axes) & axes.keys():
                searched = self._search_results(changed, is_member & (results[phoneme_ids] == NO_PHONEME), free_axes)
                results[list(searched)] = list(searched.values())
                searched_symbols.update(searched)
        text = " ".join(axes[name].format_feature(value) for name, value in bundle.items())
        return FeatureChange(text, results.tolist(), bundle, copied_axes, frozenset(searched_symbols))

    def _search_results(self, changed: Array, is_failed: Array, free_axes: Collection[str]) -> dict[int, int]:
        """Return the result of each phoneme of `is_failed` whose row of `changed` has one minimal candidate."""
        phoneme_ids, table, phoneme_by_row = self._value_table
        is_free = np.array([name in free_axes for name in self.features.axes])
        is_distinct = np.isin(phoneme_ids, list(phoneme_by_row.values()))
        distinct_ids = phoneme_ids[is_distinct]
        distinct_rows = table[is_distinct]
        failed = np.flatnonzero(is_failed & self._has_real_change(table, changed))
        results = {}
        for index, row_index in search_candidates(changed[failed], distinct_rows, is_free):
            symbol = int(phoneme_ids[failed[index]])
            is_unchanged = np.array_equal(table[failed[index]], distinct_rows[row_index])
            results[symbol] = symbol if is_unchanged else int(distinct_ids[row_index])
        return results

    def _has_real_change(self, table: Array, changed: Array) -> Array:
        """Return whether each row of `changed` differs from that of `table` by more than `0` becoming `-`.

        Denying a feature that does not apply must not activate its articulator, or `k [-round]` would give `k͡p`.
        """
        is_binary = np.array([axis.kind == "binary" for axis in self.features.axes.values()])
        is_denied = is_binary & (table == list(BINARY).index("0")) & (changed == list(BINARY).index("-"))
        return np.asarray(((changed != table) & ~is_denied).any(axis=1))

    @cached_property
    def _dependency_groups(self) -> dict[tuple[Dependency, ...], Array]:
        """For each selection of dependencies, whether each row of `_value_table` has exactly that selection."""
        phoneme_ids, _, _ = self._value_table
        groups: dict[tuple[Dependency, ...], Array] = defaultdict(lambda: np.zeros(len(phoneme_ids), bool))
        for row_index, phoneme in enumerate(phoneme_ids.tolist()):
            groups[self.select_dependencies(phoneme)][row_index] = True
        return dict(groups)

    @cached_property
    def _value_table(self) -> tuple[Array, Array, dict[bytes, int]]:
        """The phoneme ids, their value indices `(phonemes, axes)`, and the first phoneme that has each row."""
        bundles = {phoneme: bundle for phoneme, bundle in self.bundles.items() if bundle}
        table = np.empty((len(bundles), len(self.features.axes)), np.int16)
        for column, (name, axis) in zip(table.T, self.features.axes.items(), strict=True):
            value_indices = {value: index for index, value in enumerate(axis.values)}
            column[:] = [value_indices.get(bundle[name], -1) for bundle in bundles.values()]
        phoneme_by_row = dict(zip(view_rows_as_bytes(table).tolist()[::-1], reversed(bundles), strict=True))
        return np.array(list(bundles), int), table, phoneme_by_row
