"""Trains and scores perceptrons, for any kind of task."""

from collections.abc import Callable, Generator, Iterable
from typing import Any, Protocol

import numpy as np

from featc.training.networks.perceptron import Weights
from featc.training.networks.scheduler import Network, Trainer, train_networks
from featc.training.runs import Outcome

# Four steps for each power of ten.
CURVE_STEPS = tuple(sorted({round(10 ** (exponent / 4)) for exponent in range(21)}))


class Trial[J](Protocol):
    """The perceptron of one job, with the data to score it on."""

    @property
    def job(self) -> J:
        """Its settings."""

    @property
    def network(self) -> Network:
        """Its training set and initial weights."""

    def compute_accuracies(self, weights: Weights) -> tuple[float, float]:
        """Return the training and test accuracy of `weights`."""

    def create_outcome(self, weights: Weights, training_fields: dict[str, Any]) -> Outcome[Any]:
        """Score the final `weights`. `training_fields` has the run's `steps`, `converged`, `size` and `curve`."""


def train_trials[J](
    jobs: Iterable[J], get_shape: Callable[[J], object], create_trial: Callable[[J], Trial[J]], *, curves: bool
) -> Generator[tuple[J, Outcome[Any]]]:
    """Train and score a perceptron for each job.

    Args:
        jobs: The jobs.
        get_shape: Returns a hashable key. Jobs with one key share a compiled program.
        create_trial: Prepares a job when its training is about to start.
        curves: Whether to record the accuracies during training.

    Returns:
        A generator of each job with its outcome, in the order of completion.
    """
    return train_networks(jobs, get_shape, lambda job: create_trainer(create_trial(job), curves=curves))


def create_trainer[J](trial: Trial[J], *, curves: bool = False) -> Trainer[tuple[J, Outcome[Any]]]:
    """Return a trainer that scores `trial` at the end and, with `curves`, during training."""
    curve: list[list[float]] = []

    def add_curve_point(weights: Weights, steps: int) -> None:
        curve.append([steps, *trial.compute_accuracies(weights)])

    def score_network(weights: Weights, steps: int, converged: bool) -> tuple[J, Outcome[Any]]:
        if curves and steps not in CURVE_STEPS:
            add_curve_point(weights, steps)
        size = float(sum(np.abs(layer).sum() for layer in weights))
        training_fields = {"steps": steps, "converged": converged, "size": size, "curve": curve}
        return trial.job, trial.create_outcome(weights, training_fields)

    return Trainer(trial.network, score_network, CURVE_STEPS if curves else (), add_curve_point)
