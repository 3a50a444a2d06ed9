"""Fits a system to a task on columns."""

from collections.abc import Sequence
from dataclasses import replace

import jax
import jax.numpy as jnp
import numpy as np

from featc.diagnostics import make_error
from featc.language import Language
from featc.phonology.column_task import ColumnTask
from featc.phonology.system import System
from featc.phonology.task import Task
from featc.training.columns.column_experiment import ColumnExperiment
from featc.training.columns.context import TaskContext
from featc.training.columns.dataset import read_dataset
from featc.training.columns.leakage import check_leakage, create_fit_record
from featc.training.columns.learners.perceptron_learner import PerceptronLearner, select_recipe
from featc.training.columns.preprocessing import Preprocessor
from featc.training.columns.splitter import Splitter
from featc.training.fit.fit_result import Fit
from featc.training.fit.parameters import (
    START_COUNT,
    Minimizer,
    Parameters,
    init_numbers,
    normalize_numbers,
    replace_parameters,
    scale_weights,
)
from featc.training.networks.losses import compute_choice_loss, compute_squared_error
from featc.training.networks.perceptron import UnitMasks, Weights, forward, init_weights
from featc.training.networks.scaling import count_choices
from featc.utils.arrays import Array
from featc.utils.jax_utils import force_float32
from featc.utils.strings import format_count

_HIDDEN_SIZE = 15
_PADDED_WIDTH = _HIDDEN_SIZE + 1


@force_float32
def fit_task(language: Language, system: System, task: Task) -> Fit:
    """Learn a system's numbers together with one network for each template, on the task's first split.

    The weight of an axis is then set by the size of the networks' input weights for it.

    Args:
        language: The language of the task.
        system: The system to start from.
        task: A task on columns.

    Returns:
        The fitted system, and the test accuracy of new networks before and after.

    Raises:
        FeatError: `task` is of another kind, its data is invalid, or `system` was fitted to its test rows.
    """
    if not isinstance(task, ColumnTask):
        hint = "fit to a task that predicts one column from another"
        raise make_error("inapplicable-task-option", None, f"`{task.name}` is {task.description}", hint)
    if task.is_transducer:
        message = f"a system is fitted with perceptrons, but the network of `{task.name}` is a transducer"
        raise make_error("inapplicable-task-option", None, message, "fit to a task without `network transducer`")
    # The groups depend on the compared systems. With those of the task, `train` splits the rows in the same way.
    systems = tuple(dict.fromkeys([*task.systems, system.name]))
    data = read_dataset(language, replace(task, systems=systems, ratings_name="", ratings=None))
    seed = task.seeds[0]
    splitter = Splitter(data, language.get_segments(), seed)
    is_training, is_test = splitter.split_rows(seed, splitter.primary_part)
    check_leakage(system, splitter, [(seed, splitter.primary_part)])

    numbers, networks = _train_jointly(system, Preprocessor.fit(data, is_training), seed)
    fitted = replace_parameters(system, normalize_numbers(numbers, system), np.float32(system.get_parameters()[1]))
    importance = _measure_axis_importance(fitted, networks, data.other_inputs.shape[1])
    fitted = replace_parameters(fitted, fitted.get_parameters()[0], scale_weights(system, importance))
    accuracies = _compute_test_accuracy(language, system, splitter), _compute_test_accuracy(language, fitted, splitter)
    fitted = replace(fitted, fit_record=system.fit_record.merge(create_fit_record(splitter, is_training)))
    return Fit(system, fitted, format_count(int(is_test.sum()), "test row"), {"test_accuracy": accuracies})


def _train_jointly(system: System, preprocessor: Preprocessor, seed: int) -> Parameters:
    """Return the learned axis numbers, and the weights of the network of each template."""
    data = preprocessor.data
    is_training = preprocessor.is_training
    target_ids = preprocessor.target_ids[is_training]
    recipe = select_recipe("default", data.task.target)
    masks = UnitMasks.from_size(_HIDDEN_SIZE, _PADDED_WIDTH)
    _, axis_weights, pad = jax.tree.map(jnp.asarray, system.get_parameters())

    def compute_loss(parameters: Parameters) -> jax.Array:
        """Return the training loss and weight penalty, summed over the networks of all templates."""
        numbers, networks = parameters
        vectors, _ = system.segment_system.compute_vectors(normalize_numbers(numbers, system), axis_weights, pad)
        loss = jnp.zeros(())
        for template, weights in zip(data.inputs, networks, strict=True):
            scaling = preprocessor.fit_scaling(vectors, template, count_choices(target_ids))
            inputs = preprocessor.encode_inputs(vectors, scaling, template, is_training)
            outputs, _ = forward(weights, inputs, masks, recipe.activation)
            loss += recipe.compute_penalty(weights)
            if data.task.target.is_number:
                loss += compute_squared_error(outputs, preprocessor.standardize_targets())
            else:
                loss += compute_choice_loss(outputs, target_ids, scaling)
        return loss

    output_count = target_ids.shape[1] * len(preprocessor.get_target_system(system).dimensions)

    def init_parameters(start_index: int) -> Parameters:
        rng = np.random.default_rng([seed, start_index])
        numbers = init_numbers(system, start_index, rng)
        networks = []
        for input_ids in data.inputs.values():
            input_count = input_ids.shape[1] * len(system.dimensions) + data.other_inputs.shape[1]
            layer_sizes = [input_count, _HIDDEN_SIZE, output_count]
            networks.append(init_weights(layer_sizes, _PADDED_WIDTH, recipe.init_stddev, rng))
        return numbers, networks

    return Minimizer(compute_loss).find_minimum(map(init_parameters, range(START_COUNT)))


def _measure_axis_importance(system: System, networks: Sequence[Weights], other_input_count: int) -> Array:
    """Return, for each axis, the norm of the first-layer weights that read it, over its standard deviation."""
    # The first layer's rows are the slots' dimensions, the other inputs and the bias.
    sound_weights = (np.asarray(weights[0][: -1 - other_input_count]) for weights in networks)
    dimension_count = len(system.dimensions)
    squares = sum((layer.reshape(-1, dimension_count, _PADDED_WIDTH) ** 2).sum(axis=(0, 2)) for layer in sound_weights)
    axis_squares = np.bincount(system.axis_indices, squares)
    variances = np.bincount(system.axis_indices, system.segment_system.vectors[:-1].var(axis=0))
    return np.asarray(
        np.sqrt(np.divide(axis_squares, variances, out=np.zeros(len(variances)), where=variances > 1e-20))
    )


def _compute_test_accuracy(language: Language, system: System, splitter: Splitter) -> float:
    """Return the mean test accuracy of the task's networks for `system` on the primary part."""
    language = replace(language, feature_systems=language.feature_systems | {system.name: system})
    experiment = ColumnExperiment(TaskContext(language, splitter), PerceptronLearner(), baselines=False)
    jobs = [job for job in experiment.jobs if job.system == system.name and job.part == splitter.primary_part]
    # Sorting makes the rounding of the sum independent of the order of completion.
    return float(np.mean(sorted(outcome.run.test_accuracy for _, outcome in experiment.train_jobs(jobs))))
