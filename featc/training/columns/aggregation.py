"""Aggregates the runs of a sweep into scores and paired comparisons."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from featc.phonology.splits import FoldSplit, HoldoutSplit, Part
from featc.training.columns.column_runs import ColumnRun
from featc.training.columns.dataset import Dataset
from featc.training.columns.splitter import Splitter, TrainTestSplit
from featc.training.columns.statistics import (
    SIGNIFICANCE_LEVEL,
    PairedTest,
    Sample,
    apply_holm_correction,
    compute_interval,
    run_paired_test,
)
from featc.training.runs import Outcome
from featc.utils.arrays import Array


@dataclass(frozen=True)
class SettingGroup:
    """Templates and ascending hidden sizes whose runs are pooled. `label` is None if they are all of the sweep's."""

    templates: tuple[str, ...]
    hidden: tuple[int, ...]
    label: str | None = None


@dataclass(frozen=True)
class Score:
    """The mean scores of some runs of one system. For a numeric target, `train` and `test` are R² values.

    Attributes:
        system: The name of the system or baseline.
        template: The template of the runs, or None if they are not selected by template.
        networks: The number of runs.
        train: The mean training score.
        test: The mean test score.
        spread: The standard deviation of the runs' test scores.
        best: The highest test score.
        interval: A 95% confidence interval for `test` on other words and seeds.
        unconverged: The number of runs that did not converge.
        ties: The share of test predictions that were halfway between two phonemes.
        training_rows: The number of training rows, or None if the runs are not selected by it.
        correlation: For a numeric target, the mean Pearson correlation on the test rows.
        error: For a numeric target, the mean root mean squared error on the test rows.
        settings: The label of the runs' `SettingGroup`.
        phone_error_rate: For a target with sounds, the mean phone error rate on the test rows, in percent.
    """

    system: str
    template: str | None
    networks: int
    train: float
    test: float
    spread: float
    best: float
    interval: tuple[float, float]
    unconverged: int
    ties: float
    training_rows: int | None = None
    correlation: float | None = None
    error: float | None = None
    settings: str | None = None
    phone_error_rate: float | None = None


@dataclass(frozen=True)
class Contrast:
    """A paired comparison of two systems, on the same rows and seeds.

    Attributes:
        a: The name of a system.
        b: The name of another system, or of a baseline.
        difference: The test score of `a` minus that of `b`.
        interval: A 95% confidence interval for `difference`.
        p: The p-value, corrected for the other contrasts of its family.
        training_rows: As in `Score`.
        settings: As in `Score`.
    """

    a: str
    b: str
    difference: float
    interval: tuple[float, float]
    p: float
    training_rows: int | None = None
    settings: str | None = None

    @property
    def is_significant(self) -> bool:
        """Whether the difference is significant."""
        return self.p < SIGNIFICANCE_LEVEL


@dataclass(frozen=True)
class Comparison:
    """Two systems to compare within one group of settings, and perhaps at one number of training rows."""

    a: str
    b: str
    group: SettingGroup
    training_rows: int | None = None


class ScoreAggregator:
    """Derives every score, interval and test from one estimate: the mean of the runs' test scores.

    Attributes:
        splitter: The splits of the data.
        data: The rows.
        runs: All runs, including the baselines.
        is_number: Whether the target is a number.
        all_settings: The group of all templates and hidden sizes.
        is_ever_trained: `(N,)` mask of the rows that some run trained on.
        extra_baselines: The baselines without a network. They have no settings, so their runs are in every group.
    """

    def __init__(
        self, splitter: Splitter, outcomes: Sequence[Outcome[ColumnRun]], extra_baselines: Sequence[str] = ()
    ) -> None:
        self.extra_baselines = tuple(extra_baselines)
        self.splitter = splitter
        self.data = splitter.data
        self.runs = [outcome.run for outcome in outcomes]
        self.is_number = self.data.task.target.is_number
        self.all_settings = SettingGroup(tuple(self.data.inputs), tuple(sorted(self.data.task.hidden)))
        self._errors = {outcome.run.job: outcome.errors for outcome in outcomes}
        splits = {key: splitter.split_rows(*key) for key in dict.fromkeys(map(_get_split_key, self.runs))}
        self._test_masks = {key: split.test for key, split in splits.items()}
        self.is_ever_trained = np.any([split.training for split in splits.values()], axis=0)
        self._variance_inflation = _estimate_variance_inflation(self.data, list(splits.values()))

    def select_runs(self, system: str, group: SettingGroup, training_rows: int | None = None) -> list[ColumnRun]:
        """Return the runs of `system` with the settings of `group`, and with `training_rows` unless that is None."""
        return [
            run
            for run in self.runs
            if run.system == system
            and (system in self.extra_baselines or (run.template in group.templates and run.hidden in group.hidden))
            and training_rows in (run.training_rows, None)
        ]

    def count_tests(self, runs: Sequence[ColumnRun]) -> Array:
        """Return the `(N,)` number of `runs` that were tested on each row."""
        counts = np.zeros(len(self.data.words), int)
        for key, run_count in Counter(map(_get_split_key, runs)).items():
            counts += run_count * self._test_masks[key]
        return counts

    def count_errors(self, runs: Sequence[ColumnRun]) -> Counter[tuple[float, ...]]:
        """Return how many `runs` made each error: a row index, followed by the predicted ids or number."""
        return Counter(tuple(error) for run in runs for error in self._errors[run.job])

    def create_sample(self, runs: Sequence[ColumnRun]) -> Sample:
        """Return the mean test score of `runs`, broken down by independent unit and by repeat."""
        test_scores = [run.test_accuracy for run in runs]
        if isinstance(self.data.task.split, HoldoutSplit):
            scores = _average_by_key(test_scores, [run.held_out for run in runs])
            return Sample(scores, np.full(len(scores), 1 / len(scores)), None, inflation=self._variance_inflation)
        row_weights, row_losses = self._weight_rows(runs)
        weights = np.bincount(self.data.groups, row_weights)
        losses = np.bincount(self.data.groups, row_losses)
        is_tested = weights > 0
        repeat_scores = self.average_repeats(runs, test_scores)
        unit_scores = 1 - losses[is_tested] / weights[is_tested]
        return Sample(
            unit_scores, weights[is_tested], repeat_scores, self.compute_overlap(runs), self._variance_inflation
        )

    def average_repeats(self, runs: Sequence[ColumnRun], scores: Sequence[float]) -> Array:
        """Return the mean `scores` of `runs` for each seed or, with one seed, for each fold or held-out phoneme."""
        has_seeds = len(self.data.task.seeds) > 1
        return _average_by_key(scores, [run.seed if has_seeds else run.held_out or run.fold or 0 for run in runs])

    def compute_overlap(self, runs: Sequence[ColumnRun]) -> float:
        """Return the `overlap` of a `Sample` of `runs`."""
        drawn_count = max(run.training_rows or 0 for run in runs)
        return drawn_count / max(drawn_count, self.data.first_test_row - drawn_count)

    def _weight_rows(self, runs: Sequence[ColumnRun]) -> tuple[Array, Array]:
        """Return each row's weight in the mean test score of `runs`, and its weighted loss. Both are `(N,)`."""
        targets = self.data.targets[:, 0]
        weights = np.zeros(len(targets))
        losses = np.zeros(len(targets))
        for run in runs:
            is_test = self._test_masks[_get_split_key(run)]
            weight = 1 / (len(runs) * np.count_nonzero(is_test))
            weights += weight * is_test
            errors = self._errors[run.job]
            rows = [error[0] for error in errors]
            if self.is_number:
                predictions = np.array([error[1] for error in errors])
                losses[rows] += weight * (predictions - targets[rows]) ** 2 / self.splitter.test_variance
            else:
                losses[rows] += weight
        return weights, losses

    def compute_score(
        self, system: str, group: SettingGroup, *, template: str | None = None, training_rows: int | None = None
    ) -> Score:
        """Return the score of `system` in `group`, restricted to `template` and `training_rows` if they are given."""
        runs = [run for run in self.select_runs(system, group, training_rows) if template in (run.template, None)]
        test_scores = np.array([run.test_accuracy for run in runs])
        phone_error_rates = [run.phone_error_rate for run in runs if run.phone_error_rate is not None]
        return Score(
            system=system,
            template=template,
            networks=len(runs),
            train=float(np.mean([run.train_accuracy for run in runs])),
            test=float(test_scores.mean()),
            spread=float(test_scores.std(ddof=1)) if len(runs) > 1 else 0.0,
            best=float(test_scores.max()),
            interval=compute_interval(self.create_sample(runs), is_accuracy=not self.is_number),
            unconverged=sum(not run.converged for run in runs),
            ties=sum(run.ties for run in runs) / int(self.count_tests(runs).sum()),
            training_rows=training_rows,
            # A constant prediction has no correlation.
            correlation=float(np.mean([run.correlation or 0 for run in runs])) if self.is_number else None,
            error=float(np.mean([run.error or 0 for run in runs])) if self.is_number else None,
            settings=group.label,
            phone_error_rate=float(np.mean(phone_error_rates)) if phone_error_rates else None,
        )

    def compute_contrasts(self, family: Sequence[Comparison]) -> list[Contrast]:
        """Return a paired test for each comparison, with Holm's correction for the whole `family`."""
        keys = {(system, item.group, item.training_rows) for item in family for system in (item.a, item.b)}
        samples = {key: self.create_sample(self.select_runs(*key)) for key in keys}
        tests = []
        for item in family:
            first = samples[item.a, item.group, item.training_rows]
            second = samples[item.b, item.group, item.training_rows]
            tests.append(run_paired_test(first.subtract(second), is_accuracy=not self.is_number))
        return create_contrasts(family, tests)


def create_contrasts(family: Sequence[Comparison], tests: Sequence[PairedTest]) -> list[Contrast]:
    """Return the result in `tests` of each comparison of `family`, with Holm's correction."""
    p_values = apply_holm_correction([test.p_value for test in tests])
    return [
        Contrast(item.a, item.b, test.difference, test.interval, p_value, item.training_rows, item.group.label)
        for item, test, p_value in zip(family, tests, p_values, strict=True)
    ]


def _estimate_variance_inflation(data: Dataset, splits: Sequence[TrainTestSplit]) -> float:
    """Return the factor by which the sampling of the training rows raises the variance over test units.

    No resampling of one table can measure it. A training group is taken to add half the variance of a test group. In
    repeated cross-validation each two groups train for each other, which can double the variance.
    """
    if isinstance(data.task.split, FoldSplit) and len(data.task.seeds) > 1:
        return 2.0
    training_count, test_count = (len(np.unique(data.groups[mask])) for mask in np.any(splits, axis=0))
    return 1 + 0.5 * test_count / training_count


def _get_split_key(run: ColumnRun) -> tuple[int, Part]:
    return run.seed, Part(run.fold, run.held_out, run.training_rows)


def _average_by_key(scores: Sequence[float], keys: Sequence[object]) -> Array:
    inverse = np.unique(np.array(keys), return_inverse=True)[1]
    return np.asarray(np.bincount(inverse, scores) / np.bincount(inverse))
