"""Trains many networks so that none waits for another: one thread for each core, or a batch on an accelerator."""

from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

import jax
import numpy as np

from featc.training.networks.perceptron import UnitMasks, Weights, init_weights
from featc.training.networks.recipes import Recipe
from featc.training.networks.training_loop import TrainingSet, TrainState, compile_training_loop
from featc.utils.parallel import run_interleaved

# Multiply-adds between two checks for an interruption: about half a second's.
_OPERATIONS_PER_ROUND = 4e9
# A larger batch loses more to idle slots at the end of a sweep than it gains before.
_MAX_BATCH_SIZE = 512
_MAX_BATCH_BYTES = 1 << 30
_BATCH_STEPS_PER_ROUND = 2000


def has_accelerator() -> bool:
    """Return whether JAX's default device is a GPU or TPU."""
    return jax.default_backend() != "cpu"


def compute_padded_width(hidden_size: int, max_hidden_size: int) -> int:
    """Return the padded width of a layer of `hidden_size` units and a bias, in a sweep up to `max_hidden_size`.

    Compiling another shape costs more than computing unused units, especially on a GPU.
    """
    if not has_accelerator():
        return (hidden_size // 16 + 1) * 16
    if max_hidden_size >= 128:
        return max(128, 1 << hidden_size.bit_length())
    return (max_hidden_size // 16 + 1) * 16


@dataclass(frozen=True)
class Network:
    """An untrained network with its recipe and its data."""

    recipe: Recipe
    training_set: TrainingSet
    masks: UnitMasks
    initial_weights: Weights


def create_network(
    recipe: Recipe,
    training_set: TrainingSet,
    hidden_sizes: Sequence[int],
    padded_width: int,
    rng: np.random.Generator,
) -> Network:
    """Return a network with random initial weights.

    Args:
        recipe: How to initialize and train it.
        training_set: Its data, which determines the numbers of inputs and outputs.
        hidden_sizes: The size of each hidden layer, all equal. A linear network has none.
        padded_width: The result of `compute_padded_width`.
        rng: The source of the weights.
    """
    layer_sizes = [training_set.inputs.shape[1] - 1, *hidden_sizes, training_set.targets.shape[1]]
    weights = init_weights(layer_sizes, padded_width, recipe.init_stddev, rng)
    return Network(recipe, training_set, UnitMasks.from_size(max(hidden_sizes, default=0), padded_width), weights)


class Trainer[R]:
    """Tracks the training of one network over several calls of the compiled loop.

    Attributes:
        network: The network.
        on_finish: Computes the result from the final weights, the number of steps and whether training converged.
        callback_steps: The step counts at which to call `on_step`.
        on_step: Receives the weights and the step count.
        state: The current state of the loop.
    """

    def __init__(
        self,
        network: Network,
        on_finish: Callable[[Weights, int, bool], R],
        callback_steps: Sequence[int] = (),
        on_step: Callable[[Weights, int], None] | None = None,
    ) -> None:
        self.network = network
        self.on_finish = on_finish
        self.callback_steps = callback_steps
        self.on_step = on_step
        self.state = TrainState.from_weights(network.recipe, network.initial_weights)

    def get_loop_arguments(self, step_count: int) -> tuple[TrainState, TrainingSet, UnitMasks, np.int32]:
        """Return the arguments with which the compiled loop takes up to `step_count` more steps."""
        steps = int(self.state.steps)
        next_callback = min((step for step in self.callback_steps if step > steps), default=np.inf)
        step_limit = min(steps + step_count, self.network.recipe.max_steps, next_callback)
        return self.state, self.network.training_set, self.network.masks, np.int32(step_limit)

    def update(self, state: TrainState) -> None:
        """Store the `state` that the loop returned, and call `on_step` if it is due."""
        self.state = state
        if self.on_step and int(state.steps) in self.callback_steps:
            self.on_step(state.weights, int(state.steps))

    @property
    def is_finished(self) -> bool:
        """Whether training has converged, diverged to NaN, or reached the recipe's last step."""
        is_above_threshold = self.state.max_abs_gradient > self.network.training_set.threshold
        return bool(not is_above_threshold or self.state.steps >= self.network.recipe.max_steps)

    def compute_result(self) -> R:
        """Return the result of `on_finish` for the current state."""
        weights, _, steps, max_abs_gradient = self.state
        threshold = self.network.training_set.threshold
        # Without a threshold, any network that has not diverged counts as converged.
        converged = max_abs_gradient <= threshold or (threshold == 0 and np.isfinite(max_abs_gradient))
        return self.on_finish(weights, int(steps), bool(converged))


def train_networks[J, R](
    jobs: Iterable[J], get_shape: Callable[[J], object], create_trainer: Callable[[J], Trainer[R]]
) -> Generator[R]:
    """Train a network for each job.

    Args:
        jobs: The jobs.
        get_shape: Returns a hashable key. Jobs with one key share a compiled program.
        create_trainer: Builds a job's network when its training is about to start.

    Yields:
        The result of each trainer, in the order of completion.
    """
    jobs_by_shape: dict[object, list[J]] = {}
    for job in jobs:
        jobs_by_shape.setdefault(get_shape(job), []).append(job)
    groups = jobs_by_shape.values()
    if has_accelerator():
        for group in groups:
            yield from train_batched(map(create_trainer, group), len(group))
    else:
        # One job of each shape goes first, so that every core compiles a different program.
        ordered_jobs = [group[0] for group in groups] + [job for group in groups for job in group[1:]]
        yield from run_interleaved(lambda job: _train_in_rounds(create_trainer(job)), ordered_jobs)


def train_network(network: Network) -> Weights:
    """Return the trained weights of `network`."""
    (weights,) = train_networks([network], id, lambda network: Trainer(network, lambda weights, *_: weights))
    return tuple(weights)


def _train_in_rounds[R](trainer: Trainer[R]) -> Iterator[R | None]:
    """Yield None after each round but the last, and then the result."""
    network = trainer.network
    loop = compile_training_loop(network.recipe, batched=False)
    operations_per_step = 3 * len(network.training_set.inputs) * sum(layer.size for layer in network.initial_weights)
    steps_per_round = 1 + int(_OPERATIONS_PER_ROUND / operations_per_step)
    while True:
        trainer.update(jax.tree.map(np.asarray, loop(*trainer.get_loop_arguments(steps_per_round))))
        if trainer.is_finished:
            yield trainer.compute_result()
            return
        yield None


def train_batched[R](queue: Iterator[Trainer[R]], max_batch_size: int) -> Iterator[R]:
    """Train networks of one shape under `vmap`. After each round, finished networks are replaced by new ones.

    Args:
        queue: The trainers.
        max_batch_size: An upper bound on the number of networks that train at once.

    Yields:
        The result of each trainer, in the order of completion.
    """
    active = list(islice(queue, 1))
    if not active:
        return
    loop = compile_training_loop(active[0].network.recipe, batched=True)
    network_bytes = sum(leaf.nbytes for leaf in jax.tree.leaves(active[0].get_loop_arguments(0)))
    batch_size = max(1, min(max_batch_size, _MAX_BATCH_SIZE, _MAX_BATCH_BYTES // network_bytes))
    while active := active + list(islice(queue, batch_size - len(active))):
        arguments = [trainer.get_loop_arguments(_BATCH_STEPS_PER_ROUND) for trainer in active]
        arguments += [active[0].get_loop_arguments(0)] * (batch_size - len(active))  # idle slots take no step
        stacked = jax.tree.map(lambda *leaves: np.stack(leaves), *arguments)
        leaves, structure = jax.tree.flatten(jax.device_get(loop(*stacked)))
        for index, trainer in enumerate(active):
            trainer.update(jax.tree.unflatten(structure, [leaf[index] for leaf in leaves]))
        yield from (trainer.compute_result() for trainer in active if trainer.is_finished)
        active = [trainer for trainer in active if not trainer.is_finished]
