"""Partitions a sweep's templates and hidden sizes, so that settings which clearly differ are not pooled.

The method is Scott and Knott's (1974): cut a factor's levels where their means separate best, keep the cut if the
difference is clear, and repeat on both sides.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from featc.training.columns.aggregation import ScoreAggregator, SettingGroup
from featc.training.columns.column_runs import ColumnRun
from featc.training.columns.statistics import estimate_variance

_MIN_DIFFERENCE = 0.05
_MIN_STANDARD_ERRORS = 2.5
# The mean would describe neither side of so large a difference, however uncertain it is.
_LARGE_DIFFERENCE = 0.25
# In a longer series of hidden sizes, further cuts would follow the noise of single networks.
_MAX_SEPARATE_SIZES = 5
_MAX_RANGES = 3

Cut = Callable[[Sequence[ColumnRun], SettingGroup], list[SettingGroup]]


def find_setting_groups(aggregator: ScoreAggregator, pooled: SettingGroup) -> list[SettingGroup]:
    """Return a partition of the settings `pooled`, by the scores in `aggregator`: by template, then by hidden size."""
    size_count = len(pooled.hidden)
    max_range_count = size_count if size_count <= _MAX_SEPARATE_SIZES else _MAX_RANGES
    return [
        group
        for template_group in _partition_settings(aggregator, pooled, _cut_templates, len(pooled.templates))
        for group in _partition_settings(aggregator, template_group, _cut_hidden_sizes, max_range_count)
    ]


def _partition_settings(
    aggregator: ScoreAggregator, group: SettingGroup, cut: Cut, max_count: int
) -> list[SettingGroup]:
    """Make the cut with the largest clear difference for any system, until none is left or there are `max_count`."""
    groups = [group]
    while len(groups) < max_count:
        candidates = [
            (_measure_clear_difference(aggregator, system, *parts), index, parts)
            for index, part in enumerate(groups)
            for system in aggregator.data.task.systems
            if (parts := cut(aggregator.select_runs(system, part), part))
        ]
        difference, index, parts = max(candidates, key=lambda candidate: candidate[0])
        if not difference:
            break
        groups[index : index + 1] = parts
    return groups


def _cut_templates(runs: Sequence[ColumnRun], group: SettingGroup) -> list[SettingGroup]:
    """Return the better and the worse templates, or nothing if there is only one."""
    if len(group.templates) < 2:
        return []
    means = {name: np.mean([run.test_accuracy for run in runs if run.template == name]) for name in group.templates}
    ranking = sorted(means, key=lambda name: -means[name])
    best = ranking[: _find_best_cut([float(means[name]) for name in ranking])]
    return [
        replace(group, templates=tuple(name for name in group.templates if name in best)),
        replace(group, templates=tuple(name for name in group.templates if name not in best)),
    ]


def _cut_hidden_sizes(runs: Sequence[ColumnRun], group: SettingGroup) -> list[SettingGroup]:
    """Return the smaller and the larger hidden sizes, or nothing if there is only one."""
    if len(group.hidden) < 2:
        return []
    inverse = np.searchsorted(group.hidden, [run.hidden for run in runs])
    means = np.bincount(inverse, [run.test_accuracy for run in runs]) / np.bincount(inverse)
    cut = _find_best_cut(means.tolist())
    return [replace(group, hidden=group.hidden[:cut]), replace(group, hidden=group.hidden[cut:])]


def _find_best_cut(means: Sequence[float]) -> int:
    """Return the index at which cutting `means` maximises the sum of squares between the two parts."""
    cuts = np.arange(1, len(means))
    deviations = np.cumsum(np.array(means) - np.mean(means))[:-1]
    return int(cuts[np.argmax(deviations**2 / (cuts * (len(means) - cuts)))])


def _measure_clear_difference(
    aggregator: ScoreAggregator, system: str, first: SettingGroup, second: SettingGroup
) -> float:
    """Return the absolute difference between the scores of `system` in two groups, or 0 if it is not clear."""
    samples = [aggregator.create_sample(aggregator.select_runs(system, group)) for group in (first, second)]
    differences = samples[0].subtract(samples[1])
    # The question is about these training rows, so their sampling adds no variance.
    standard_error = np.sqrt(estimate_variance(replace(differences, inflation=1))[0])
    threshold = np.clip(_MIN_STANDARD_ERRORS * standard_error, _MIN_DIFFERENCE, _LARGE_DIFFERENCE)
    return abs(differences.mean) if abs(differences.mean) >= threshold else 0.0
