"""Scores the predictions of any learner on a task on columns."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from featc.analysis.correlation import compute_pearson, compute_spearman
from featc.evaluation.error_counts import compute_error_rates
from featc.phonology.metrics import TIE
from featc.training.columns.column_runs import ColumnJob, ColumnRun
from featc.training.columns.padding import pad_to_width, remove_padding
from featc.training.columns.splitter import Splitter, TrainTestSplit
from featc.training.merges import apply_representatives
from featc.training.runs import Outcome
from featc.utils.arrays import Array


@dataclass(frozen=True)
class Scorer:
    """Scores one job. Its predictions are for all rows of the dataset, with the shape `(N, slots)`.

    Sounds are padded with the segments' pad, and may have more or fewer slots than the targets.

    Attributes:
        splitter: The dataset and its splits.
        job: The settings.
        masks: The training and test rows of `job`.
    """

    splitter: Splitter
    job: ColumnJob
    masks: TrainTestSplit

    def compute_accuracies(self, predictions: Array) -> tuple[float, float]:
        """Return the training and test accuracy of `predictions`, or R² for a numeric target."""
        scores = self._compute_row_scores(predictions)
        return float(scores[self.masks.training].mean()), float(scores[self.masks.test].mean())

    def create_outcome(
        self,
        predictions: Array,
        predictions_by_metric: Mapping[str, Array],
        training_fields: Mapping[str, Any],
        log_probabilities: Array | None = None,
    ) -> Outcome[ColumnRun]:
        """Return the run and its errors.

        Args:
            predictions: The predicted ids or numbers.
            predictions_by_metric: The ids that other metrics would have decoded, if any.
            training_fields: The run's `steps`, `converged` and `size`, and perhaps its `curve`.
            log_probabilities: `(M,)` log probabilities of the candidates in `data.ratings`, if the task has ratings
                and the learner has probabilities. NaN, as from a network that diverged, counts as `-inf`.
        """
        if self.splitter.data.task.target.is_number:
            scores, errors = self._score_numbers(predictions)
        else:
            scores, errors = self._score_ids(predictions, predictions_by_metric)
        train_accuracy, test_accuracy = self.compute_accuracies(predictions)
        ratings = self.splitter.data.ratings
        rated_values = None
        if ratings is not None and log_probabilities is not None:
            values = np.where(np.isnan(log_probabilities), -np.inf, log_probabilities).astype(float)
            scores["rating_correlation"] = compute_spearman(values, ratings.values) or 0.0
            rated_values = values.tolist()
        job = self.job
        run = ColumnRun(
            system=job.system,
            template=job.template,
            hidden=job.hidden,
            seed=job.seed,
            fold=job.part.fold,
            held_out=job.part.held_out,
            training_rows=job.part.training_rows,
            train_accuracy=train_accuracy,
            test_accuracy=test_accuracy,
            **scores,
            **training_fields,
        )
        return Outcome(run, errors, rated_values)

    def _score_numbers(self, predictions: Array) -> tuple[dict[str, Any], list[list[Any]]]:
        rows = np.flatnonzero(self.masks.test)
        predicted = predictions[rows, 0].astype(float)
        expected = self.splitter.data.targets[rows, 0]
        root_mean_square = float(np.mean((predicted - expected) ** 2) ** 0.5)
        scores = {"ties": 0, "correlation": compute_pearson(predicted, expected), "error": root_mean_square}
        return scores, [[row, value] for row, value in zip(rows.tolist(), predicted.tolist(), strict=True)]

    def _score_ids(
        self, predictions: Array, predictions_by_metric: Mapping[str, Array]
    ) -> tuple[dict[str, Any], list[list[Any]]]:
        tie_count = int((predictions[self.masks.test] == TIE).any(axis=1).sum())
        by_metric = {name: list(self.compute_accuracies(ids)) for name, ids in predictions_by_metric.items()}
        error_rows = np.flatnonzero(self.masks.test & ~self._compute_row_scores(predictions))
        errors = np.column_stack([error_rows, predictions[error_rows]]).tolist()
        scores: dict[str, Any] = {"ties": tie_count, "by_metric": by_metric}
        if self.splitter.data.task.target.has_sounds:
            scores["phone_error_rate"] = self._compute_phone_error_rate(predictions)
            # One answer must count as one mistake, whatever the width of each run's predictions.
            for error in errors:
                while len(error) > 1 and error[-1] == self.splitter.segments.pad:
                    error.pop()
        return scores, errors

    def _compute_phone_error_rate(self, predictions: Array) -> float:
        """Return the phone error rate of the test rows, in percent, on the contrasts that are scored."""
        data = self.splitter.data
        pad = self.splitter.segments.pad
        expected = data.scored_targets[self.masks.test]
        predicted = apply_representatives(data.shared_merges, predictions[self.masks.test])
        return compute_error_rates(remove_padding(expected, pad), remove_padding(predicted, pad), None).phone_error_rate

    def _compute_row_scores(self, predictions: Array) -> Array:
        """Return whether each row is correct or, for a number, 1 minus its squared error over the variance."""
        data = self.splitter.data
        if data.task.target.is_number:
            # Validation must not depend on the test rows, even through their variance.
            is_test = self.masks.test & (self.job.part.validation_fold is None)
            variances = np.where(is_test, self.splitter.test_variance, data.training_variance)
            return np.asarray(1 - (predictions - data.targets)[:, 0] ** 2 / variances)
        targets = data.scored_targets
        if data.task.target.has_sounds:
            width = max(predictions.shape[1], targets.shape[1])
            pad = self.splitter.segments.pad
            predictions = pad_to_width(apply_representatives(data.shared_merges, predictions), width, pad)
            targets = pad_to_width(targets, width, pad)
        return np.asarray((predictions == targets).all(axis=-1))
