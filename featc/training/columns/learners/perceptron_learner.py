"""Learns a task on columns with a perceptron over the slots of a template."""

from collections.abc import Generator, Iterable
from dataclasses import dataclass
from functools import lru_cache, partial
from typing import Any, override

import jax
import jax.numpy as jnp
import numpy as np

from featc.phonology import metrics
from featc.phonology.column_task import Column, ColumnTask
from featc.phonology.splits import Part
from featc.phonology.system import System
from featc.training.columns.column_results import COMPARED_METRICS
from featc.training.columns.column_runs import ColumnJob, ColumnRun
from featc.training.columns.context import TaskContext
from featc.training.columns.learners.fixed_width import (
    ENCODING_CACHE_SIZE,
    EncodedRows,
    EncodingKey,
    create_task_model,
    encode_dataset,
)
from featc.training.columns.learners.learner import Learner
from featc.training.columns.scoring import Scorer
from featc.training.columns.task_model import TaskModel
from featc.training.merges import apply_representatives
from featc.training.networks.perceptron import Weights, forward
from featc.training.networks.recipes import RECIPES, Recipe
from featc.training.networks.scheduler import Network, compute_padded_width, create_network, train_network
from featc.training.networks.training_loop import TrainingSet
from featc.training.runs import ONE_HOT, SHUFFLED, Outcome
from featc.training.trials import train_trials
from featc.utils.arrays import Array
from featc.utils.jax_utils import force_float32

_DEFAULT_THRESHOLD = 0.01
# Training sets of up to this many rows share one shape, and so one compiled program.
_MAX_SHARED_CAPACITY = 128


class PerceptronLearner(Learner):
    """Trains perceptrons with one hidden layer, by the task's recipe."""

    @override
    def train_jobs(
        self, context: TaskContext, jobs: Iterable[ColumnJob], *, curves: bool
    ) -> Generator[tuple[ColumnJob, Outcome[ColumnRun]]]:
        factory = TrialFactory(context)
        return train_trials(jobs, factory.get_shape, factory.create_trial, curves=curves)

    @override
    def train_model(self, context: TaskContext, job: ColumnJob, record: str) -> TaskModel:
        trial = TrialFactory(context).create_trial(job)
        weights = train_network(trial.network)
        activation = trial.network.recipe.activation
        return create_task_model(context, job, trial.rows, record, weights=weights, activation=activation)


def select_recipe(name: str, target: Column) -> Recipe:
    """Return the recipe that a task calls `name`, in its variant for the column `target`."""
    return RECIPES["number" if name == "default" and target.is_number else name]


class TrialFactory:
    """Builds the perceptron of each job of the task in `context`."""

    def __init__(self, context: TaskContext) -> None:
        self._context = context
        self._max_hidden_size = max(context.task.hidden)
        part_sizes = [part.training_rows or 0 for part in context.splitter.parts]
        self._min_capacity = max((size for size in part_sizes if size <= _MAX_SHARED_CAPACITY), default=0)
        self._prepare_cached = lru_cache(ENCODING_CACHE_SIZE)(self._prepare_rows)

    def get_shape(self, job: ColumnJob) -> object:
        """Return a key that is equal for jobs that can share the compiled program of `job`."""
        dimension_count = self._context.count_dimensions(job.system)
        slot_count = self._context.data.inputs[job.template].shape[1]
        padded_width = compute_padded_width(job.hidden, self._max_hidden_size)
        return dimension_count, slot_count, job.hidden > 0, padded_width, self._get_capacity(job.part)

    def create_trial(self, job: ColumnJob) -> PerceptronTrial:
        """Return the untrained network of `job`, with its data."""
        context = self._context
        rows, training_set = self._prepare_cached(EncodingKey.from_job(context, job))
        recipe = select_recipe(context.task.recipe, context.task.target)
        # The seed omits the system. Systems of one size thus start alike, which reduces the variance of contrasts.
        rng = np.random.default_rng([job.seed, 1, job.hidden, context.get_part_seed(job.part)])
        hidden_sizes = [job.hidden] if job.hidden else []
        padded_width = compute_padded_width(job.hidden, self._max_hidden_size)
        network = create_network(recipe, training_set, hidden_sizes, padded_width, rng)
        return PerceptronTrial(context.task, job, rows, network, Scorer(context.splitter, job, rows.masks))

    def _get_capacity(self, part: Part) -> int:
        """Return the number of rows to which the training set of `part` is padded."""
        if part.training_rows is None:
            return self._context.splitter.max_training_rows
        return max(part.training_rows, self._min_capacity)

    def _prepare_rows(self, key: EncodingKey) -> tuple[EncodedRows, TrainingSet]:
        """Return all rows encoded for `key`, and the inputs and targets of the training rows."""
        task = self._context.task
        rows = encode_dataset(self._context, key)
        target_ids = rows.preprocessor.target_ids[rows.masks.training]
        if task.target.is_number:
            targets = rows.preprocessor.standardize_targets()
        elif rows.scaling:
            targets = rows.scaling.encode_targets(target_ids)
        else:
            targets = rows.target_system.vectors[target_ids]
        training_set = TrainingSet.from_rows(
            rows.inputs[rows.masks.training],
            targets.reshape(len(targets), -1),
            self._get_capacity(key.part),
            _get_threshold(task, key.system),
            rows.scaling,
        )
        return rows, training_set


def _get_threshold(task: ColumnTask, system: str) -> float:
    if task.recipe != "classic":
        return 0.0
    if system == ONE_HOT:
        return max(task.thresholds.values(), default=_DEFAULT_THRESHOLD)
    return task.thresholds.get(system.removesuffix(SHUFFLED), _DEFAULT_THRESHOLD)


@dataclass(frozen=True)
class PerceptronTrial:
    """The `Trial` of one job of a task on columns."""

    task: ColumnTask
    job: ColumnJob
    rows: EncodedRows
    network: Network
    scorer: Scorer

    def compute_accuracies(self, weights: Weights) -> tuple[float, float]:
        """Return the training and test accuracy of `weights`."""
        return self.scorer.compute_accuracies(self._predict_rows(weights)[0])

    def create_outcome(self, weights: Weights, training_fields: dict[str, Any]) -> Outcome[ColumnRun]:
        """Score the final `weights`, and add `training_fields` to the run."""
        return self.scorer.create_outcome(*self._predict_rows(weights), training_fields, self._score_ratings(weights))

    def _score_ratings(self, weights: Weights) -> Array | None:
        """Return the `(M,)` log probabilities of the rated candidates, or None if the task has no ratings."""
        ratings = self.scorer.splitter.data.ratings
        if ratings is None:
            return None
        outputs, _ = forward(weights, self.rows.rated_inputs, self.network.masks, self.network.recipe.activation)
        return self.rows.create_decoder().score_answers(outputs, self.rows.get_answer_ids(ratings))

    def _predict_rows(self, weights: Weights) -> tuple[Array, dict[str, Array]]:
        """Return the `(N, slots)` predictions, and those by each of `COMPARED_METRICS` where they are compared."""
        rows = self.rows
        outputs, _ = forward(weights, rows.inputs, self.network.masks, self.network.recipe.activation)
        if self.task.target.is_number:
            return rows.preprocessor.target_scaler.inverse_transform(outputs), {}
        system = rows.target_system
        points = rows.create_decoder().compute_points(outputs)
        is_compared = self.job.system in self.task.systems and self.task.target.has_sounds
        other_metrics = COMPARED_METRICS if is_compared else ()
        ids = apply_representatives(
            rows.representatives, _decode_points(system, (system.metric, *other_metrics), points)
        )
        return ids[0], dict(zip(other_metrics, ids[1:], strict=True))


@force_float32
def _decode_points(system: System, metric_names: tuple[str, ...], points: Array) -> Array:
    """Return the `(metrics, N, slots)` ids that are nearest to `points` under each metric."""
    with jax.default_device(jax.local_devices(backend="cpu")[0]):
        return np.asarray(_find_nearest(metric_names, points, system.vectors, system.levels, system.merged))


@partial(jax.jit, static_argnums=0)
def _find_nearest(
    metric_names: tuple[str, ...], points: Array, vectors: Array, levels: Array, merged: Array
) -> jax.Array:
    ids = {name: metrics.find_nearest(name, points, vectors, levels, merged) for name in dict.fromkeys(metric_names)}
    return jnp.stack([ids[name] for name in metric_names])
