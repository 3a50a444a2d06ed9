"""Builds the results of a task on columns from the outcomes of its sweep."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import combinations, product
from typing import Any

import numpy as np

from featc.language import Language
from featc.phonology.metrics import TIE
from featc.phonology.system import System
from featc.training.columns.aggregation import Comparison, Contrast, ScoreAggregator, SettingGroup
from featc.training.columns.column_results import COMPARED_METRICS, ColumnResults, HeldOut, Underfit
from featc.training.columns.column_runs import ColumnRun
from featc.training.columns.context import TaskContext
from featc.training.columns.rating_results import summarize_ratings
from featc.training.columns.reference_scores import score_constant_prediction, score_lookup_table
from featc.training.columns.setting_groups import find_setting_groups
from featc.training.columns.splitter import Splitter, TrainTestSplit
from featc.training.merges import list_merged_sets
from featc.training.runs import ONE_HOT, SHUFFLED, Outcome

_NEIGHBOUR_COUNT = 2
# A system has learned if it closes this share of the gap between a constant prediction and a lookup table.
_MIN_ACCURACY_GAIN = 0.1
_MIN_R_SQUARED_GAIN = 0.02
_SCORE_TOLERANCE = 0.005


def summarize_outcomes(
    context: TaskContext,
    outcomes: Sequence[Outcome[ColumnRun]],
    extra_baselines: Sequence[str],
    train_model: Callable[[], Any],
    record: dict[str, Any],
) -> ColumnResults:
    """Return the scores and tests of a finished sweep.

    Args:
        context: The task with its data.
        outcomes: The outcome of each job.
        extra_baselines: The names of the learner's own baselines.
        train_model: Trains the model to save, when `results.model` is first read.
        record: The settings, digests and versions that are needed to repeat the sweep.
    """
    language = context.language
    splitter = context.splitter
    data = context.data
    task = data.task
    baseline_runs = [outcome.run for outcome in outcomes if outcome.run.system not in task.systems]
    aggregator = ScoreAggregator(splitter, outcomes, extra_baselines if baseline_runs else ())
    pooled = aggregator.all_settings
    groups = [replace(group, label=_format_label(group, pooled)) for group in find_setting_groups(aggregator, pooled)]
    runs = [run for run in aggregator.runs if run.system in task.systems]
    baselines = [*(system + SHUFFLED for system in task.systems), ONE_HOT, *extra_baselines] if baseline_runs else []
    # With many hidden sizes, the baselines are trained at one, and so are in only some of the groups.
    rows = [
        (system, group)
        for group, system in product(groups, [*task.systems, *baselines])
        if aggregator.select_runs(system, group)
    ]
    sizes = [part.training_rows for part in splitter.parts if part.training_rows]
    splits = [splitter.split_rows(seed, part) for seed in task.seeds for part in splitter.parts]
    merge_maps = {name: language.system(name).segment_system.merged for name in task.systems}
    _, constant_test_score = score_constant_prediction(splitter, splits)
    return ColumnResults(
        task=task,
        runs=runs,
        baseline_runs=baseline_runs,
        majority=constant_test_score,
        train_model=train_model,
        record=record,
        headline=[aggregator.compute_score(system, group) for system, group in rows],
        contrasts=_compare_systems(aggregator, groups, [None]),
        scores=[
            aggregator.compute_score(system, pooled, template=template)
            for system in task.systems
            for template in (*pooled.templates, None)
        ],
        one_hot=aggregator.compute_score(ONE_HOT, pooled) if baselines else None,
        shuffled={system: aggregator.compute_score(system + SHUFFLED, pooled) for system in task.systems if baselines},
        extra_baselines={name: aggregator.compute_score(name, pooled) for name in aggregator.extra_baselines},
        by_size=[aggregator.compute_score(*row, training_rows=size) for row in rows for size in sizes],
        contrasts_by_size=_compare_systems(aggregator, groups, sizes),
        held_out=[score for row in rows for score in _score_held_out_phonemes(language, aggregator, *row)],
        merged=list_merged_sets(merge_maps, data.shared_merges, data.used_segments, splitter.segments.names),
        not_learned=list(_find_underfits(language, aggregator, groups, splits)),
        by_metric={system: _average_by_metric(runs, system) for system in task.systems if runs[0].by_metric},
        ratings=summarize_ratings(aggregator, outcomes, rows, _list_comparisons(aggregator, groups, [None])),
        aggregator=aggregator,
        target_texts=_format_targets(language, aggregator),
    )


def _format_label(group: SettingGroup, pooled: SettingGroup) -> str | None:
    """Name the factors that `group` restricts, as the lines of a task do."""
    parts = []
    if group.templates != pooled.templates:
        parts.append(" ".join(["templates" if len(group.templates) > 1 else "template", *group.templates]))
    if group.hidden != pooled.hidden:
        sizes = [str(size) for size in group.hidden]
        parts.append(f"hidden {sizes[0]} to {sizes[-1]}" if len(sizes) > 2 else " ".join(["hidden", *sizes]))
    return ", ".join(parts) or None


def _compare_systems(
    aggregator: ScoreAggregator, groups: Sequence[SettingGroup], sizes: Sequence[int | None]
) -> list[Contrast]:
    families = _list_comparisons(aggregator, groups, sizes)
    return [contrast for family in families for contrast in aggregator.compute_contrasts(family)]


def _list_comparisons(
    aggregator: ScoreAggregator, groups: Sequence[SettingGroup], sizes: Sequence[int | None]
) -> list[list[Comparison]]:
    """Return two families, each to be corrected alone: the systems against each other, and against their baselines."""
    systems = aggregator.data.task.systems
    baseline_sizes = {run.hidden for run in aggregator.runs if run.system == ONE_HOT}
    between_systems = [
        Comparison(*pair, group, size) for group, size, pair in product(groups, sizes, combinations(systems, 2))
    ]
    against_baselines = [
        Comparison(system, baseline, group, size)
        for group, size, system in product(groups, sizes, systems)
        for baseline in (ONE_HOT, system + SHUFFLED, *aggregator.extra_baselines)
        if baseline in aggregator.extra_baselines or baseline_sizes.issuperset(group.hidden)
    ]
    return [between_systems, against_baselines]


def _score_held_out_phonemes(
    language: Language, aggregator: ScoreAggregator, system: str, group: SettingGroup
) -> Iterator[HeldOut]:
    runs = aggregator.select_runs(system, group)
    is_baseline = system not in aggregator.data.task.systems
    for phoneme in (part.held_out for part in aggregator.splitter.parts if part.held_out is not None):
        score = float(np.mean([run.test_accuracy for run in runs if run.held_out == phoneme]))
        neighbours = [] if is_baseline else _find_neighbours(language.system(system), phoneme, aggregator.splitter)
        yield HeldOut(system, phoneme, score, neighbours, group.label)


def _find_neighbours(system: System, phoneme: str, splitter: Splitter) -> list[str]:
    """Return the phonemes of the inputs that are nearest to `phoneme`, with all that tie for the last rank."""
    phoneme_id = system.phonemes.index(phoneme)
    used_ids = np.unique(splitter.segments.parts[np.concatenate([ids.flat for ids in splitter.data.sounds]), 0])
    is_other = used_ids != phoneme_id
    distances = system.distances(among=used_ids)[used_ids.searchsorted(phoneme_id), is_other].round(9)
    max_distance = np.sort(distances)[:_NEIGHBOUR_COUNT].max(initial=0)
    order = np.argsort(distances, kind="stable")
    return [system.phonemes[used_ids[is_other][index]] for index in order if distances[index] <= max_distance]


def _find_underfits(
    language: Language, aggregator: ScoreAggregator, groups: Sequence[SettingGroup], splits: Sequence[TrainTestSplit]
) -> Iterator[Underfit]:
    """Yield each system and setting group whose training score is too near that of a constant prediction."""
    data = aggregator.data
    constant, _ = score_constant_prediction(aggregator.splitter, splits)
    min_gain = _MIN_R_SQUARED_GAIN if aggregator.is_number else _MIN_ACCURACY_GAIN
    for group, name in product(groups, data.task.systems):
        train = float(np.mean([run.train_accuracy for run in aggregator.select_runs(name, group)]))
        if train >= constant + min_gain * (1 - constant):
            continue
        # A system that lacks a contrast has learned all that it can, and is ranked.
        system = language.system(name)
        ceiling = np.mean([score_lookup_table(data, system, template, splits) for template in group.templates])
        if train < constant + min_gain * (ceiling - constant) - _SCORE_TOLERANCE:
            yield Underfit(name, group.label, train, constant)


def _average_by_metric(runs: Sequence[ColumnRun], system: str) -> dict[str, list[float]]:
    accuracies = [run.by_metric or {} for run in runs if run.system == system]
    return {name: np.mean([by_name[name] for by_name in accuracies], axis=0).tolist() for name in COMPARED_METRICS}


def _format_targets(language: Language, aggregator: ScoreAggregator) -> dict[tuple[float, ...], str]:
    """Return the text of each row of ids that is a target or a prediction. It is empty for numeric targets."""
    data = aggregator.data
    if aggregator.is_number:
        return {}
    column = data.task.target
    predicted = {error[1:] for error in aggregator.count_errors(aggregator.runs)}
    targets = list(predicted | set(map(tuple, data.targets.tolist())))
    names = data.classes[column.name] if column.is_label else language.get_segments().names
    symbols = [
        tuple("(tie)" if index == TIE else names[int(index)] for index in ids if index != len(names)) for ids in targets
    ]
    spelling = data.learn_target_spelling(language, np.ones(len(data.words), bool))
    is_spelled = column.has_sounds and column.spelled
    return dict(zip(targets, spelling.format_cells(language, symbols, spelled=is_spelled), strict=True))
