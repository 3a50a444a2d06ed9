"""Wraps an estimator with scikit-learn's `fit` and `predict`, so that it predicts a task's targets."""

from copy import deepcopy
from dataclasses import dataclass
from typing import Any

import numpy as np

from featc.training.columns.padding import remove_padding
from featc.utils.arrays import Array


@dataclass(frozen=True)
class FittedEstimator:
    """A fitted estimator. Its inputs are those of a network, whose last column, the bias, it drops.

    Attributes:
        estimator: The fitted copy.
        class_targets: `(classes, slots)` target ids of each of its classes, or None for a regressor.
    """

    estimator: Any
    class_targets: Array | None

    @classmethod
    def fit(cls, prototype: Any, inputs: Array, targets: Array, seed: int) -> FittedEstimator:
        """Fit a copy of an estimator.

        Args:
            prototype: The estimator, which is not changed.
            inputs: `(N, I + 1)`.
            targets: `(N, 1)` floats for regression, or `(N, slots)` ids, of which each distinct row is a class.
            seed: The value for each `random_state` parameter that is None.
        """
        estimator = deepcopy(prototype)
        parameters = estimator.get_params() if hasattr(estimator, "get_params") else {}
        if unseeded := [name for name, value in parameters.items() if name.endswith("random_state") and value is None]:
            estimator.set_params(**dict.fromkeys(unseeded, seed))
        if targets.dtype.kind == "f":
            estimator.fit(inputs[:, :-1], targets[:, 0])
            return cls(estimator, None)
        class_targets, classes = np.unique(targets, axis=0, return_inverse=True)
        if len(class_targets) > 1:  # many estimators refuse a single class
            estimator.fit(inputs[:, :-1], classes.ravel())
        return cls(estimator, class_targets)

    def score_answers(self, inputs: Array, answers: Array, pad: int) -> Array:
        """Return the `(N,)` log probabilities of `answers` by `predict_proba`, or `-inf` for those that are no class.

        Args:
            inputs: `(N, I + 1)`.
            answers: `(N, slots)` padded ids, of any width.
            pad: The pad id.
        """
        assert self.class_targets is not None
        classes = {answer: index for index, answer in enumerate(remove_padding(self.class_targets, pad))}
        probabilities = np.ones((len(inputs), 1))
        if len(classes) > 1:
            probabilities = np.asarray(self.estimator.predict_proba(inputs[:, :-1]))
        indices = np.array([classes.get(answer, -1) for answer in remove_padding(answers, pad)])
        with np.errstate(divide="ignore"):
            return np.log(np.where(indices >= 0, probabilities[np.arange(len(inputs)), indices], 0))

    def predict(self, inputs: Array) -> Array:
        """Return the `(N, slots)` predicted ids or numbers for `inputs` `(N, I + 1)`.

        Raises:
            TypeError: The targets are classes, but the estimator predicts other values.
        """
        if self.class_targets is not None and len(self.class_targets) == 1:
            return np.repeat(self.class_targets, len(inputs), axis=0)
        predictions = np.asarray(self.estimator.predict(inputs[:, :-1])).reshape(len(inputs))
        if self.class_targets is None:
            return predictions.astype(float)[:, None]
        if not np.isin(predictions, np.arange(len(self.class_targets))).all():
            name = type(self.estimator).__name__
            raise TypeError(f"this task predicts classes, so `model` must be a classifier; got {name}")
        return np.asarray(self.class_targets[predictions.astype(int)])
