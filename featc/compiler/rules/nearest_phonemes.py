"""Finds what a feature change that results in no phoneme may have meant: a nearby phoneme, or one to import."""

from collections.abc import Iterable, Iterator, Sequence

from featc.compiler.rules.cases import FailedChange
from featc.compiler.scopes.dependencies import find_free_axes
from featc.compiler.scopes.features import FeatureResolver
from featc.compiler.scopes.inventory import FeatureChange, Inventory
from featc.compiler.scopes.phonemes import PhonemeScope
from featc.compiler.systems.borrowing import FeatureSource
from featc.ipa.composition import AFTER, BASE, BEFORE, Bundle
from featc.phonology.system import Axis
from featc.utils.strings import normalize_nfc, normalize_nfd


def compute_differences(failure: FailedChange, phoneme: int, inventory: Inventory) -> Bundle:
    """Return the values of `phoneme` in `inventory` that differ from the changed vector of `failure`."""
    changed = (inventory.bundles.get(failure.symbol) or {}) | failure.change.bundle
    bundle = inventory.bundles[phoneme] or {}
    return {axis: bundle[axis] for axis in inventory.features.axes if bundle[axis] != changed.get(axis)}


def has_named_values(phoneme: int, change: FeatureChange, inventory: Inventory) -> bool:
    """Return whether `phoneme` of `inventory` has each value that `change` names itself, or `0` in place of `-`."""
    bundle = inventory.bundles[phoneme] or {}
    return all(
        bundle[axis] == value or (bundle[axis], value) == ("0", "-")
        for axis, value in change.bundle.items()
        if axis not in change.copied_axes
    )


def find_nearest_phonemes(failure: FailedChange, target_features: Bundle, scope: PhonemeScope) -> list[int]:
    """Find the phonemes that are nearest to a changed vector.

    Args:
        failure: The phoneme and its change.
        target_features: The features by which the line's target selects that phoneme.
        scope: The scope of the rule.

    Returns:
        The equally near phonemes, in the order of their ids. Abstract phonemes are omitted.
    """
    inventory = scope.inventory
    change = failure.change
    changed = (inventory.bundles.get(failure.symbol) or {}) | change.bundle
    free_axes = find_free_axes(inventory.select_dependencies(failure.symbol), change.bundle, change.copied_axes)
    # In order of importance: what the target names, the articulators that a node copies, and all other features.
    priorities = [
        target_features.keys() - change.bundle.keys(),
        {axis for axis in change.copied_axes if change.bundle[axis] == "+"},
        inventory.features.axes.keys() - free_axes,
        set(inventory.features.axes),
    ]

    def compute_rank(phoneme: int) -> tuple[float, ...]:
        differences = compute_differences(failure, phoneme, inventory)
        axes = inventory.features.axes
        distance = sum(_compute_distance(axes[name], value, changed.get(name)) for name, value in differences.items())
        counts = (len(priority_axes & differences.keys()) for priority_axes in priorities)
        return not has_named_values(phoneme, change, inventory), *counts, distance

    ranks = {phoneme: compute_rank(phoneme) for phoneme in inventory.bundles if phoneme < scope.symbols.pad}
    best_rank = min(ranks.values())
    return [phoneme for phoneme, rank in ranks.items() if rank == best_rank]


def _compute_distance(axis: Axis, first: str, second: str | None) -> float:
    """Return the distance between the values `first` and `second` if `axis` is ordered, and otherwise 0."""
    if axis.kind != "axis" or first not in axis.values or second not in axis.values:
        return 0.0
    return abs(axis.numbers[axis.values.index(first)] - axis.numbers[axis.values.index(second)])


def find_missing_phonemes(failures: Sequence[FailedChange], source: FeatureSource, scope: PhonemeScope) -> list[str]:
    """Return the segments of `source` that would be the results of `failures`, if the language of `scope` had them."""
    inventory = scope.inventory
    names = dict.fromkeys([*source.bundles, *_iterate_composed_names(failures, source, scope.symbols.names)])
    segments = [
        (name, bundle) for name in names if name not in scope.symbols.ids and (bundle := source.find_features(name))
    ]
    axes = source.select_axes(bundle for _, bundle in segments) | inventory.features.axes
    first_id = inventory.symbol_count
    bundles = inventory.bundles | {first_id + index: bundle for index, (_, bundle) in enumerate(segments)}
    features = FeatureResolver(axes.values(), scope.diagnostics)
    extended = Inventory(features, bundles, first_id + len(segments), inventory.dependencies)
    results = [
        extended.compute_change(failure.change.bundle, failure.change.copied_axes).results[failure.symbol]
        for failure in failures
    ]
    return list(dict.fromkeys(segments[result - first_id][0] for result in results if result >= first_id))


def _iterate_composed_names(
    failures: Iterable[FailedChange], source: FeatureSource, symbol_names: Sequence[str]
) -> Iterator[str]:
    """Yield each failing phoneme with one diacritic more or less, and its diacritics on each phoneme of `source`."""
    suffixes: dict[str, None] = {}
    for failure in failures:
        name = symbol_names[failure.symbol]
        for line in source.compose_lines:
            if line.mark not in (BEFORE, AFTER) and line.change.items() & failure.change.bundle.items():
                yield normalize_nfc(line.mark.replace(BASE, name))
        letters = normalize_nfd(name)
        yield from (normalize_nfc(letters[:index] + letters[index + 1 :]) for index in range(1, len(letters)))
        base_length = next((end for end in range(len(letters), 0, -1) if letters[:end] in source.bundles), None)
        if base_length and letters[base_length:]:
            suffixes[letters[base_length:]] = None
    yield from (normalize_nfc(base + suffix) for suffix in suffixes for base in source.bundles)
