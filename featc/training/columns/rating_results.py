"""The scores and tests of a wug test: how well each system's log probabilities correlate with the ratings."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from featc.training.columns.aggregation import Comparison, Contrast, ScoreAggregator, SettingGroup, create_contrasts
from featc.training.columns.column_runs import ColumnJob, ColumnRun
from featc.training.columns.padding import remove_padding
from featc.training.columns.rating_statistics import (
    CorrelationSample,
    compute_correlation_interval,
    resample_correlations,
    run_correlation_test,
)
from featc.training.columns.ratings import Ratings
from featc.training.runs import Outcome
from featc.utils.arrays import Array


@dataclass(frozen=True)
class RatingScore:
    """The agreement of one system with the ratings.

    Attributes:
        system: The name of the system or baseline.
        correlation: The mean of its runs' Spearman correlations between log probabilities and ratings.
        interval: A 95% confidence interval for `correlation` on other lemmas and seeds.
        impossible: The share of candidates to which its runs give the probability 0. They tie for the last rank.
        settings: The label of the runs' `SettingGroup`.
    """

    system: str
    correlation: float
    interval: tuple[float, float]
    impossible: float
    settings: str | None = None


@dataclass(frozen=True)
class RatingResults:
    """The results of a task's `M` ratings. Baselines without probabilities have none.

    Attributes:
        table: The rated candidates.
        scores: The score of each system and baseline in each group of settings.
        contrasts: The differences between the `scores` of each two systems, and of each and its baselines.
        trained_lemmas: The rated lemmas that are also in the training rows of some run.
        log_probabilities: The `(M,)` log probabilities of each run, by its job.
        jobs: The jobs behind each of `scores`, by its system and settings.
    """

    table: Ratings
    scores: list[RatingScore]
    contrasts: list[Contrast]
    trained_lemmas: list[str]
    log_probabilities: dict[ColumnJob, Array]
    jobs: dict[tuple[str, str | None], list[ColumnJob]]

    def rows(self) -> list[dict[str, Any]]:
        """Tabulate the log probability that each run gives each candidate.

        Returns:
            For `pandas.DataFrame`, a dict for each run and candidate: the run's settings, the `inputs` joined with
            spaces, the `candidate`, its `rating` and its `log_probability`, which may be `-inf`.
        """
        *inputs, answers = self.table.cells.values()
        candidates = [
            {"inputs": " ".join(cells), "candidate": answer, "rating": rating}
            for *cells, answer, rating in zip(*inputs, answers, self.table.values.tolist(), strict=True)
        ]
        return [
            _list_settings(job) | candidate | {"log_probability": value}
            for job, values in self.log_probabilities.items()
            for candidate, value in zip(candidates, values.tolist(), strict=True)
        ]

    def as_json(self) -> dict[str, Any]:
        """Return the counts, scores and contrasts as JSON data."""
        return {
            "candidates": len(self.table.values),
            "lemmas": self.table.lemma_count,
            "trained_lemmas": self.trained_lemmas,
            "scores": [asdict(score) for score in self.scores],
            "contrasts": [asdict(contrast) for contrast in self.contrasts],
        }


def _list_settings(job: ColumnJob) -> dict[str, Any]:
    part = {key: value for key, value in job.part._asdict().items() if value is not None}
    return {"system": job.system, "template": job.template, "hidden": job.hidden, "seed": job.seed, **part}


def summarize_ratings(
    aggregator: ScoreAggregator,
    outcomes: Sequence[Outcome[ColumnRun]],
    rows: Sequence[tuple[str, SettingGroup]],
    families: Sequence[Sequence[Comparison]],
) -> RatingResults | None:
    """Return the results of the task's ratings, or None if it has none.

    Args:
        aggregator: The runs and the data.
        outcomes: The outcome of each job.
        rows: Each system or baseline with each group of settings that it has runs in.
        families: The comparisons. Each family has its own correction.
    """
    table = aggregator.data.ratings
    if table is None:
        return None
    log_probabilities = {
        outcome.run.job: np.array(outcome.log_probabilities) for outcome in outcomes if outcome.log_probabilities
    }
    samples = {}
    scores = []
    jobs = {}
    for system, group in rows:
        runs = aggregator.select_runs(system, group)
        if runs[0].rating_correlation is None:
            continue
        jobs[system, group.label] = [run.job for run in runs]
        values = [log_probabilities[run.job] for run in runs]
        sample = _create_sample(aggregator, table, runs, values)
        samples[system, group] = sample
        impossible = float(np.mean([np.isneginf(run_values).mean() for run_values in values]))
        scores.append(RatingScore(system, sample.mean, compute_correlation_interval(sample), impossible, group.label))
    contrasts = []
    for family in families:
        items = [item for item in family if (item.a, item.group) in samples and (item.b, item.group) in samples]
        differences = [samples[item.a, item.group].subtract(samples[item.b, item.group]) for item in items]
        contrasts += create_contrasts(items, list(map(run_correlation_test, differences)))
    return RatingResults(table, scores, contrasts, _find_trained_lemmas(aggregator, table), log_probabilities, jobs)


def _create_sample(
    aggregator: ScoreAggregator, table: Ratings, runs: Sequence[ColumnRun], log_probabilities: Sequence[Array]
) -> CorrelationSample:
    training_group_count = len(np.unique(aggregator.data.groups[aggregator.is_ever_trained]))
    return CorrelationSample(
        repeat_means=aggregator.average_repeats(runs, [run.rating_correlation or 0 for run in runs]),
        resampled_means=resample_correlations(table.values, table.groups, log_probabilities),
        lemma_count=table.lemma_count,
        overlap=aggregator.compute_overlap(runs),
        # The allowance of the accuracies for other training rows, with the rated lemmas as the test groups.
        inflation=1 + 0.5 * min(1, table.lemma_count / training_group_count),
    )


def _find_trained_lemmas(aggregator: ScoreAggregator, table: Ratings) -> list[str]:
    data = aggregator.data
    pad = aggregator.splitter.segments.pad
    trained = set(remove_padding(data.encoded_words[0][aggregator.is_ever_trained], pad))
    cells = zip(remove_padding(table.lemmas, pad), table.cells[table.lemma_column], strict=True)
    return list({lemma: cell for lemma, cell in cells if lemma in trained}.values())
