"""Scores that need no training: that of a constant prediction, and the highest that an encoding allows."""

from collections.abc import Sequence

import numpy as np

from featc.phonology.system import System
from featc.training.columns.dataset import Dataset
from featc.training.columns.groups import encode_rows
from featc.training.columns.splitter import Splitter, TrainTestSplit
from featc.training.merges import choose_representatives
from featc.utils.arrays import Array, find_unique_rows


def score_constant_prediction(splitter: Splitter, splits: Sequence[TrainTestSplit]) -> tuple[float, float]:
    """Return the mean training and test score over `splits` of always predicting the training mode or mean.

    `splitter` has the data.
    """
    data = splitter.data
    is_number = data.task.target.is_number
    targets = data.targets[:, 0] if is_number else encode_rows(data.scored_targets)
    scores = []
    for training, test in splits:
        if is_number:
            variances = np.where(test, splitter.test_variance, data.training_variance)
            row_scores = 1 - (targets - targets[training].mean()) ** 2 / variances
        else:
            row_scores = targets == np.bincount(targets[training]).argmax()
        scores.append((row_scores[training].mean(), row_scores[test].mean()))
    train_score, test_score = np.mean(scores, axis=0).tolist()
    return train_score, test_score


def score_lookup_table(data: Dataset, system: System, template: str, splits: Sequence[TrainTestSplit]) -> float:
    """Return the highest mean training score over `splits` of `data` that `system` and `template` allow.

    It is below 1 where rows with different targets get one input, or where the system merges a target with another.
    """
    merged = system.segment_system.merged
    inputs = find_unique_rows(np.column_stack([merged[data.inputs[template]], encode_rows(data.other_inputs)]))[1]
    return float(np.mean([_score_split(data, merged, inputs, split.training) for split in splits]))


def _score_split(data: Dataset, merged: Array, inputs: Array, is_training: Array) -> float:
    """Return the training score of a table that maps each id in `inputs` to its best target."""
    inputs = inputs[is_training]
    targets = data.scored_targets[is_training]
    if data.task.target.is_number:
        means = np.bincount(inputs, targets[:, 0]) / np.maximum(np.bincount(inputs), 1)
        return float(1 - np.mean((targets[:, 0] - means[inputs]) ** 2) / data.training_variance)
    is_reachable = np.ones(len(targets), bool)
    if data.task.target.has_sounds:
        is_reachable = (data.shared_merges[choose_representatives(merged, targets)[targets]] == targets).all(axis=1)
    unique_indices, inverse = find_unique_rows(np.column_stack([inputs, targets]))
    best_counts = np.zeros(inputs.max() + 1)
    np.maximum.at(best_counts, inputs[unique_indices], np.bincount(inverse, is_reachable))
    return float(best_counts.sum() / len(targets))
