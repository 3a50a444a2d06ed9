"""Compares the distance matrices of two systems, or of a system and measurements."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from math import isnan
from typing import Any

import numpy as np

from featc.analysis import explanation
from featc.analysis.baselines import Baseline, cross_validate_baselines
from featc.analysis.correlation import (
    compute_pearson,
    compute_spearman,
    compute_z_scores,
    get_upper_triangle,
    run_mantel_test,
)
from featc.analysis.explanation import AxisContribution, CellChange, NaturalClass, NeighbourChange
from featc.analysis.natural_classes import NaturalClassIndex
from featc.analysis.renaming import rename_phonemes
from featc.diagnostics import make_error
from featc.io.proximities import Proximities
from featc.language import Language
from featc.phonology.system import System
from featc.utils.arguments import format_value, validate_count, validate_strings
from featc.utils.arrays import Array
from featc.utils.display import Displayed
from featc.utils.interface import select_wording
from featc.utils.strings import format_count
from featc.utils.suggestions import find_confusable_pairs
lazy from featc.phonology.encoding import Encoding

Side = System | Proximities

_SIGNIFICANT_DIGITS = 12


@dataclass(frozen=True)
class PairShift:
    """How the distance between two phonemes differs between the sides of a diff.

    Attributes:
        pair: The two phonemes.
        a: Their distance in `a`.
        b: Their distance in `b`.
        z_a: The z-score of their distance among all pairs of `a`.
        z_b: The z-score of their distance among all pairs of `b`.
        shift: `z_b - z_a`: by how many standard deviations they are farther apart in `b`.
        causes_a: The axes that separate them in `a`; empty for measurements.
        causes_b: The axes that separate them in `b`; empty for measurements.
    """

    pair: tuple[str, str]
    a: float
    b: float
    z_a: float
    z_b: float
    shift: float
    causes_a: list[AxisContribution]
    causes_b: list[AxisContribution]


@dataclass(frozen=True)
class Diff(Displayed):
    """The result of `featc.diff`.

    Attributes:
        phonemes: The N phonemes that both sides have.
        only_a: The phonemes that only `a` has.
        only_b: The phonemes that only `b` has.
        a: The `(N, N)` distances in `a`, NaN where not measured.
        b: The `(N, N)` distances in `b`, NaN where not measured.
        pearson: The Pearson correlation of the distances, or None if those of one side are constant.
        spearman: Their Spearman correlation, or None likewise.
        mantel_p: The one-sided p-value of `pearson` in a Mantel test, or None likewise.
        permutations: The number of permutations in that test.
        moved: The pairs whose standardized distance differs most, in descending order.
        neighbours: The phonemes whose nearest neighbours differ.
        contrasts_only_a: The pairs that `a` distinguishes and `b` does not.
        contrasts_only_b: The pairs that `b` distinguishes and `a` does not.
        classes_only_a: The single-feature classes of `a` that are not natural classes in `b`.
        classes_only_b: The single-feature classes of `b` that are not natural classes in `a`.
        changes: The values that differ, or None unless the sides are two versions of one system.
        baselines: Against measurements, how well the best one and two features of the system predict them.
        look_alikes: Pairs of a symbol of `only_a` and a visually confusable one of `only_b`.
        names: The names of the two sides in reports.
    """

    phonemes: list[str]
    only_a: list[str]
    only_b: list[str]
    a: Array
    b: Array
    pearson: float | None
    spearman: float | None
    mantel_p: float | None
    permutations: int
    moved: list[PairShift]
    neighbours: list[NeighbourChange]
    contrasts_only_a: list[tuple[str, str]]
    contrasts_only_b: list[tuple[str, str]]
    classes_only_a: list[NaturalClass]
    classes_only_b: list[NaturalClass]
    changes: list[CellChange] | None
    baselines: list[Baseline]
    look_alikes: list[tuple[str, str]]
    names: tuple[str, str]

    @property
    def differs(self) -> bool:
        """Whether the sides differ in their phonemes, their values or their distances."""
        has_equal_distances = np.allclose(self.a, self.b, rtol=1e-9, atol=0, equal_nan=True)
        return bool(self.only_a or self.only_b or self.changes or not has_equal_distances)

    def rows(self) -> list[dict[str, Any]]:
        """Return a row for each pair of phonemes: its `first` and `second` phoneme, and its distances `a` and `b`."""
        pairs = zip(*np.triu_indices(len(self.phonemes), 1), strict=True)
        return [
            {"first": self.phonemes[i], "second": self.phonemes[j], "a": float(self.a[i, j]), "b": float(self.b[i, j])}
            for i, j in pairs
        ]

    def as_json(self) -> dict[str, Any]:
        """Return the attributes other than `names`, with None for NaN, as `featc diff --json` prints them."""
        record = asdict(replace(self, a=np.empty(0), b=np.empty(0)))  # `asdict` would copy the matrices
        del record["names"]
        for key, matrix in (("a", self.a), ("b", self.b)):
            record[key] = [[None if isnan(cell) else cell for cell in row] for row in matrix.tolist()]
        return record


def diff(
    a: Side | Encoding | Language,
    b: Side | Encoding | Language,
    *,
    metric: str | None = None,
    rename: Mapping[str, str] | None = None,
    top: int = 10,
    seed: int = 1,
    names: tuple[str, str] | None = None,
) -> Diff:
    """Compare the distances between the phonemes that two systems, or a system and measurements, share.

    Args:
        a: A system, a language for its first system, or the result of `featc.measurements`.
        b: The other side, likewise.
        metric: The metric for both systems; by default, each uses its own.
        rename: Pairs a symbol of one side with a symbol of the other. The result uses the second of each pair.
        top: The number of pairs in `Diff.moved`.
        seed: Seeds the Mantel test and the cross-validation of baselines.
        names: The names of the two sides in reports.

    Returns:
        The correlations, and the differences that explain them.

    Raises:
        FeatError: If no pair of phonemes has a distance on both sides, or `metric` or a symbol in `rename` is unknown.
        TypeError: If an argument has the wrong type.
        ValueError: If `top` or `seed` is negative, or `names` does not have two items.

    Examples:
        >>> turkish = featc.load("turkish")
        >>> round(featc.diff(turkish.system("stachowski"), turkish.system("patpho")).pearson, 2)
        0.61
    """
    top = validate_count(top, "top", minimum=0)
    seed = validate_count(seed, "seed", minimum=0)
    side_a = _convert_side(a, "a")
    side_b = _convert_side(b, "b")
    side_names = _get_side_names(side_a, side_b, names)
    inventories = rename_phonemes([side_a.phonemes, side_b.phonemes], {} if rename is None else rename)
    side_a = replace(side_a, phonemes=inventories[0])
    side_b = replace(side_b, phonemes=inventories[1])

    shared_set = set(side_a.phonemes).intersection(side_b.phonemes)
    shared = [phoneme for phoneme in side_a.phonemes if phoneme in shared_set]
    only_a = [phoneme for phoneme in side_a.phonemes if phoneme not in shared_set]
    only_b = [phoneme for phoneme in side_b.phonemes if phoneme not in shared_set]
    matrix_a = _compute_distances(side_a, shared, metric)
    matrix_b = _compute_distances(side_b, shared, metric)
    pairs = _select_measured_pairs(shared, matrix_a, matrix_b)
    mantel_p, permutation_count = run_mantel_test(matrix_a, matrix_b, seed)

    is_system_a = isinstance(side_a, System)
    is_system_b = isinstance(side_b, System)
    result = Diff(
        phonemes=shared,
        only_a=only_a,
        only_b=only_b,
        a=matrix_a,
        b=matrix_b,
        pearson=compute_pearson(pairs.a, pairs.b),
        spearman=compute_spearman(pairs.a, pairs.b),
        mantel_p=mantel_p,
        permutations=permutation_count,
        moved=_find_largest_shifts(side_a, side_b, shared, pairs, metric, top),
        neighbours=explanation.find_neighbour_changes(shared, matrix_a, matrix_b),
        contrasts_only_a=explanation.find_lost_contrasts(shared, matrix_a, matrix_b) if is_system_b else [],
        contrasts_only_b=explanation.find_lost_contrasts(shared, matrix_b, matrix_a) if is_system_a else [],
        classes_only_a=[],
        classes_only_b=[],
        changes=None,
        baselines=[],
        look_alikes=find_confusable_pairs(only_a, only_b),
        names=side_names,
    )
    return _add_feature_analysis(result, side_a, side_b, seed)


@dataclass(frozen=True)
class _MeasuredPairs:
    """The P pairs that both sides measure: the `indices` of their phonemes `(P, 2)`, and their distances `(P,)`."""

    indices: Array
    a: Array
    b: Array


def _convert_side(side: Side | Encoding | Language, name: str) -> Side:
    if isinstance(side, Proximities):
        return side
    if not hasattr(side, "as_system"):
        raise TypeError(f"argument `{name}`: expected a language, a system or measurements, got {format_value(side)}")
    return side.as_system().remove_prosody()


def _get_side_names(a: Side, b: Side, names: tuple[str, str] | None) -> tuple[str, str]:
    if names is None:
        labels = [side.name if isinstance(side, System) else f"measured {side.measure}" for side in (a, b)]
    else:
        labels = validate_strings(names, "names")
    if len(labels) != 2:
        raise ValueError(f"argument `names`: expected 2 names, got {len(labels)}")
    return labels[0], labels[1]


def _compute_distances(side: Side, phonemes: Sequence[str], metric: str | None) -> Array:
    """Return the `(N, N)` distances of `phonemes`, rounded so that mathematically equal ones tie in rank."""
    if len(phonemes) < 2:
        return np.zeros((len(phonemes), len(phonemes)))
    phoneme_ids = {phoneme: index for index, phoneme in enumerate(side.phonemes)}
    ids = np.array([phoneme_ids[phoneme] for phoneme in phonemes], int)
    distances = side.distances(metric, ids) if isinstance(side, System) else side.distances[np.ix_(ids, ids)]
    max_magnitude = np.nanmax(np.abs(distances))
    if not max_magnitude:
        return distances
    return np.asarray(distances.round(_SIGNIFICANT_DIGITS - int(np.log10(max_magnitude))))


def _select_measured_pairs(phonemes: Sequence[str], a: Array, b: Array) -> _MeasuredPairs:
    is_measured = ~np.isnan(get_upper_triangle(a + b))
    if not is_measured.any():
        message = f"the two sides share {format_count(len(phonemes), 'phoneme')}, and no distance"
        example = select_wording(python='`rename={"g": "ɡ"}`', command_line="`--map g=ɡ`")
        raise make_error("no-shared-distances", None, message, f"pair their symbols, as in {example}")
    indices = np.transpose(np.triu_indices(len(phonemes), 1))
    return _MeasuredPairs(indices[is_measured], get_upper_triangle(a)[is_measured], get_upper_triangle(b)[is_measured])


def _find_largest_shifts(
    a: Side, b: Side, phonemes: Sequence[str], pairs: _MeasuredPairs, metric: str | None, max_count: int
) -> list[PairShift]:
    """Return up to `max_count` of `pairs` whose standardized distance differs most between `a` and `b`."""
    z_a = compute_z_scores(pairs.a)
    z_b = compute_z_scores(pairs.b)
    shifts = (z_b - z_a).round(9)
    largest_shifts = []
    for index in np.argsort(-np.abs(shifts), kind="stable")[:max_count].tolist():
        if not shifts[index]:
            break
        first, second = pairs.indices[index]
        pair = (phonemes[first], phonemes[second])
        largest_shifts.append(
            PairShift(
                pair=pair,
                a=float(pairs.a[index]),
                b=float(pairs.b[index]),
                z_a=float(z_a[index]),
                z_b=float(z_b[index]),
                shift=float(shifts[index]),
                causes_a=explanation.compute_axis_contributions(a, pair, metric) if isinstance(a, System) else [],
                causes_b=explanation.compute_axis_contributions(b, pair, metric) if isinstance(b, System) else [],
            )
        )
    return largest_shifts


def _add_feature_analysis(result: Diff, a: Side, b: Side, seed: int) -> Diff:
    """Add the classes and cells that differ between two systems, or one system's baselines for measurements."""
    indexes = [NaturalClassIndex(side, result.phonemes) for side in (a, b) if isinstance(side, System)]
    if len(indexes) == 2:
        index_a, index_b = indexes
        return replace(
            result,
            classes_only_a=explanation.find_lost_classes(index_a, index_b),
            classes_only_b=explanation.find_lost_classes(index_b, index_a),
            changes=explanation.find_cell_changes(index_a, index_b),
        )
    if len(indexes) == 1:
        measured = result.b if isinstance(a, System) else result.a
        return replace(result, baselines=cross_validate_baselines(indexes[0], measured, seed))
    return result
