"""Explains why the distances of two systems differ: by axes, neighbours, contrasts, classes and cells."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from featc.analysis.natural_classes import NaturalClassIndex
from featc.phonology import metrics
from featc.phonology.system import System
from featc.utils.arrays import Array

_RELATIVE_TIE_TOLERANCE = 1e-9
_ZERO_TOLERANCE = 1e-12


@dataclass(frozen=True)
class AxisContribution:
    """The contribution of one axis to the distance between two phonemes.

    Attributes:
        axis: The name of the axis.
        values: The values of the two phonemes on it.
        share: Its fraction of the distance.
    """

    axis: str
    values: tuple[str, str]
    share: float


@dataclass(frozen=True)
class NeighbourChange:
    """A phoneme whose nearest neighbours differ between the sides of a diff.

    Attributes:
        phoneme: The phoneme.
        a: Its nearest neighbours in `a`, with all ties.
        b: Its nearest neighbours in `b`, with all ties.
    """

    phoneme: str
    a: list[str]
    b: list[str]


@dataclass(frozen=True)
class NaturalClass:
    """The class of one feature.

    Attributes:
        feature: The feature, as a rule would write it.
        phonemes: The phonemes that have it.
    """

    feature: str
    phonemes: list[str]


@dataclass(frozen=True)
class CellChange:
    """A value that differs between two versions of a system.

    Attributes:
        what: A phoneme, or a setting in parentheses, such as `(weight)`.
        axis: The name of the axis, or the empty string for a setting of the whole system.
        a: The value in `a`, or None if it has none.
        b: The value in `b`, or None if it has none.
    """

    what: str
    axis: str
    a: str | None
    b: str | None


def compute_axis_contributions(system: System, pair: Sequence[str], metric: str | None) -> list[AxisContribution]:
    """Split the distance between two phonemes among the axes.

    Args:
        system: The system.
        pair: The two phonemes.
        metric: The metric, or None for the system's.

    Returns:
        The axes on which the phonemes differ, the largest contribution first.
    """
    metric = metric or system.metric
    ids = [system.phonemes.index(phoneme) for phoneme in pair]
    vectors = system.vectors[ids]
    if metric == "cosine":
        vectors = metrics.normalize_vectors(vectors)
    differences = np.abs(vectors[0] - vectors[1])
    terms = {
        "manhattan": differences,
        "hamming": differences > 0,
        "maximum": np.where(differences == differences.max(), differences, 0),
        "canberra": differences / (np.abs(vectors).sum(axis=0) + 1e-300),
    }.get(metric, differences**2)
    shares = np.bincount(system.axis_indices, terms) / (terms.sum() or 1)
    first_values, second_values = (list(system.features(phoneme_id).values()) for phoneme_id in ids)
    return [
        AxisContribution(system.axes[axis].name, (first_values[axis], second_values[axis]), float(shares[axis]))
        for axis in np.argsort(-shares, kind="stable").tolist()
        if first_values[axis] != second_values[axis]
    ]


def find_neighbour_changes(phonemes: Sequence[str], a: Array, b: Array) -> list[NeighbourChange]:
    """Find the phonemes whose nearest neighbours differ between two distance matrices.

    Args:
        phonemes: The N phonemes.
        a: `(N, N)` distances, NaN where not measured.
        b: The `(N, N)` distances of the other side.

    Returns:
        The changes, starting with the phonemes that have no nearest neighbour in common.
    """
    is_nearest_a = _flag_nearest_neighbours(a)
    is_nearest_b = _flag_nearest_neighbours(b)
    changed_indices = np.flatnonzero((is_nearest_a != is_nearest_b).any(axis=1)).tolist()
    has_common_neighbour = (is_nearest_a & is_nearest_b).any(axis=1).tolist()

    def list_phonemes(flags: Array) -> list[str]:
        return [phonemes[index] for index in np.flatnonzero(flags).tolist()]

    return [
        NeighbourChange(phonemes[index], list_phonemes(is_nearest_a[index]), list_phonemes(is_nearest_b[index]))
        for index in sorted(changed_indices, key=has_common_neighbour.__getitem__)
    ]


def _flag_nearest_neighbours(distances: Array) -> Array:
    """Return `(N, N)` flags for whether the column's phoneme is among the nearest to the row's."""
    candidates = np.where(np.eye(len(distances), dtype=bool) | np.isnan(distances), np.inf, distances)
    thresholds = candidates.min(axis=1, keepdims=True) * (1 + _RELATIVE_TIE_TOLERANCE)
    return np.asarray((candidates <= thresholds) & np.isfinite(candidates))


def find_lost_contrasts(phonemes: Sequence[str], source: Array, target: Array) -> list[tuple[str, str]]:
    """Return the pairs of `phonemes` whose distance is positive in `source` and zero in `target`, both `(N, N)`."""
    is_lost = (source > _ZERO_TOLERANCE) & (target <= _ZERO_TOLERANCE)
    return [(phonemes[i], phonemes[j]) for i, j in np.argwhere(np.triu(is_lost)).tolist()]


def find_lost_classes(source: NaturalClassIndex, target: NaturalClassIndex) -> list[NaturalClass]:
    """Return the single-feature classes of `source` that no bundle matches in `target`, over the same phonemes."""
    return [
        NaturalClass(feature, source.list_phonemes(mask))
        for feature, mask in source.feature_masks.items()
        if not target.is_natural_class(mask)
    ]


def find_cell_changes(a: NaturalClassIndex, b: NaturalClassIndex) -> list[CellChange] | None:
    """Compare two versions of a system, value by value.

    Args:
        a: One system, indexed over the phonemes that both have.
        b: The other system, indexed over the same phonemes.

    Returns:
        The values that differ, or None unless most axes have their name and a value in common.
    """
    values_a = {axis.name: set(axis.values) for axis in a.system.axes}
    values_b = {axis.name: set(axis.values) for axis in b.system.axes}
    common_axes = [name for name in values_a if name in values_b and values_a[name] & values_b[name]]
    if 2 * len(common_axes) <= max(len(values_a), len(values_b)):
        return None
    cells_a = dict(_iterate_cells(a, common_axes))
    cells_b = dict(_iterate_cells(b, common_axes))
    return [
        CellChange(*key, cells_a.get(key), cells_b.get(key))
        for key in cells_a | cells_b
        if cells_a.get(key) != cells_b.get(key)
    ]


def _iterate_cells(index: NaturalClassIndex, common_axes: Sequence[str]) -> Iterator[tuple[tuple[str, str], str]]:
    """Yield `((phoneme or setting, axis), value)`. Of an axis outside `common_axes`, only the kind is yielded."""
    system = index.system
    yield ("(metric)", ""), system.metric
    yield ("(pad)", ""), " ".join(f"{number:.12g}" for number in system.compact_pad)
    for axis, value_indices in zip(system.axes, index.values.T.tolist(), strict=True):
        yield ("(kind)", axis.name), axis.kind
        if axis.name not in common_axes:
            continue
        yield ("(weight)", axis.name), f"{axis.weight:.12g}"
        if axis.kind == "axis":
            for value, number in zip(axis.values, axis.numbers, strict=True):
                yield (f"(number of {value})", axis.name), f"{number:.12g}"
        for phoneme, value_index in zip(index.phonemes, value_indices, strict=True):
            yield (phoneme, axis.name), axis.values[value_index]
