"""The results of a task on columns."""

from collections import Counter
from dataclasses import asdict, dataclass
from typing import Any, override

import numpy as np

from featc.phonology.column_task import ColumnTask
from featc.training.columns.aggregation import Contrast, Score, ScoreAggregator
from featc.training.columns.column_runs import ColumnRun
from featc.training.columns.rating_results import RatingResults
from featc.training.columns.task_model import TaskModel
from featc.training.results import Results
from featc.training.runs import AFFIX_RULE, COPIED_INPUT
from featc.utils.arguments import validate_count

COMPARED_METRICS = ("canberra", "euclidean", "manhattan", "maximum")
_BASELINE_KEYS = {COPIED_INPUT: "copy", AFFIX_RULE: "affix"}


@dataclass(frozen=True)
class HardWord:
    """A test word that is often predicted wrongly.

    Attributes:
        system: The name of the system.
        word: The input cells.
        answer: The expected target.
        wrong: The error rate of the networks that were tested on it.
        commonest_mistake: Their most frequent wrong prediction.
    """

    system: str
    word: str
    answer: str
    wrong: float
    commonest_mistake: str


@dataclass(frozen=True)
class HeldOut:
    """The score of a system with one phoneme held out.

    Attributes:
        system: The name of the system or baseline.
        phoneme: The held-out phoneme.
        test: The mean test score.
        neighbours: The phonemes of the data that are nearest to it in the system.
        settings: The label of the runs' `SettingGroup`.
    """

    system: str
    phoneme: str
    test: float
    neighbours: list[str]
    settings: str | None = None


@dataclass(frozen=True)
class Underfit:
    """A system whose `train` score is hardly above `constant`, the training score of a constant prediction."""

    system: str
    settings: str | None
    train: float
    constant: float


@dataclass(frozen=True, repr=False)
class ColumnResults(Results[TaskModel, ColumnRun]):
    """The scores and tests of a task on columns.

    Attributes:
        headline: The score of each system and baseline in each group of settings. Templates and hidden sizes whose
            scores clearly differ are in different groups, which the field `settings` names.
        contrasts: The differences between the `headline` scores of each two systems, and of each and its baselines.
        scores: Each system's mean under each template, and then its mean over all settings.
        one_hot: The one-hot baseline's mean over all settings.
        shuffled: The mean of each system's shuffled baseline over all settings.
        extra_baselines: The score of each baseline without a network, such as the affix rule.
        by_size: With `sizes`, the `headline` scores at each number of training rows.
        contrasts_by_size: The differences between the scores of `by_size`.
        held_out: With `holdout`, the `headline` scores with each phoneme held out.
        not_learned: The systems that the verdict does not rank, because they did not learn their training rows.
        by_metric: Each system's mean training and test accuracy, had another metric decoded its outputs.
        ratings: With a ratings table, the correlations and their tests. `ratings.rows()` has the log probabilities.
        aggregator: The runs with their errors, and the data.
        target_texts: The text of each expected or predicted target, by its ids.
    """

    task: ColumnTask
    headline: list[Score]
    contrasts: list[Contrast]
    scores: list[Score]
    one_hot: Score | None
    shuffled: dict[str, Score]
    extra_baselines: dict[str, Score]
    by_size: list[Score]
    contrasts_by_size: list[Contrast]
    held_out: list[HeldOut]
    not_learned: list[Underfit]
    by_metric: dict[str, dict[str, list[float]]]
    ratings: RatingResults | None
    aggregator: ScoreAggregator
    target_texts: dict[tuple[float, ...], str]

    def __repr__(self) -> str:
        means = ", ".join(
            f"{score.system} {score.test:.3f}" + (f" ({score.settings})" if score.settings else "")
            for score in self.headline
            if score.system in self.task.systems
        )
        return f"<Results of {len(self.runs)} networks: {means}>"

    @property
    def setting_labels(self) -> list[str | None]:
        """The label of each group of settings, or `[None]` if all settings are pooled."""
        return list(dict.fromkeys(score.settings for score in self.headline))

    def format_system_name(self, system: str) -> str:
        """Return the name `system`, with its hidden size if it is a baseline that has only one of several."""
        sizes = {run.hidden for run in self.baseline_runs if run.system == system}
        has_own_size = system not in self.extra_baselines and 0 < len(sizes) < len(self.task.hidden)
        return f"{system}, hidden {min(sizes)}" if has_own_size else system

    def votes(self, system: str, template: str | None = None) -> list[Counter[Any]]:
        """Count the test predictions for each row of the data.

        Args:
            system: The name of a system or baseline.
            template: If given, only the runs with this template count.

        Returns:
            For each row, how many of the networks that were tested on it predicted each text or number.
        """
        aggregator = self.aggregator
        runs = [run for run in aggregator.runs if run.system == system and template in (run.template, None)]
        correct_counts = aggregator.count_tests(runs)
        votes: list[Counter[Any]] = [Counter() for _ in correct_counts]
        for (row, *prediction), count in sorted(aggregator.count_errors(runs).items()):
            votes[int(row)][prediction[0] if aggregator.is_number else self.target_texts[tuple(prediction)]] += count
            correct_counts[int(row)] -= count
        for row in np.flatnonzero(correct_counts).tolist():
            votes[row][self._get_target_text(row)] += int(correct_counts[row])
        return votes

    def hard_words(self, system: str, max_count: int = 5) -> list[HardWord]:
        """List the test words with the highest error rates.

        Args:
            system: The name of a system or baseline.
            max_count: The maximum number of words.

        Returns:
            The words, by descending error rate. For a numeric target, the list is empty.

        Raises:
            TypeError, ValueError: `max_count` is not a positive integer.
        """
        max_count = validate_count(max_count, "max_count")
        aggregator = self.aggregator
        if aggregator.is_number:
            return []
        runs = aggregator.select_runs(system, aggregator.all_settings)
        test_counts = aggregator.count_tests(runs)
        top_predictions: dict[int, str] = {}
        error_counts: Counter[int] = Counter()
        errors = sorted(aggregator.count_errors(runs).items(), key=lambda item: (-item[1], item[0]))
        for (row, *prediction), count in errors:
            top_predictions.setdefault(int(row), self.target_texts[tuple(prediction)])
            error_counts[int(row)] += count
        rates = {row: float(count / test_counts[row]) for row, count in error_counts.items()}
        return [
            HardWord(system, aggregator.data.words[row], self._get_target_text(row), rates[row], top_predictions[row])
            for row in sorted(rates, key=lambda row: (-rates[row], row))[:max_count]
        ]

    def _get_target_text(self, row: int) -> str:
        return self.target_texts[tuple(self.aggregator.data.targets[row].tolist())]

    @override
    def as_json(self) -> dict[str, Any]:
        common = super().as_json()

        def serialize_baseline(score: Score) -> dict[str, Any]:
            runs = [run.as_json() for run in self.baseline_runs if run.system == score.system]
            rate = {} if score.phone_error_rate is None else {"phone_error_rate": score.phone_error_rate}
            return {"test_accuracy": score.test, "interval": score.interval, **rate, "runs": runs}

        if self.one_hot:
            common["baselines"]["one_hot"] = serialize_baseline(self.one_hot)
            common["baselines"]["shuffled"] = {name: serialize_baseline(score) for name, score in self.shuffled.items()}
        for name, score in self.extra_baselines.items():
            common["baselines"][_BASELINE_KEYS.get(name, name)] = serialize_baseline(score)
        list_names = ("headline", "contrasts", "by_size", "contrasts_by_size", "held_out", "not_learned")
        return {
            "runs": common.pop("runs"),
            "scores": [asdict(score) for score in self.scores],
            "baselines": common.pop("baselines"),
            **{name: [asdict(item) for item in getattr(self, name)] for name in list_names},
            "by_metric": self.by_metric,
            **({"ratings": self.ratings.as_json()} if self.ratings else {}),
            "hard_words": [asdict(word) for system in self.task.systems for word in self.hard_words(system)],
            **common,
        }
