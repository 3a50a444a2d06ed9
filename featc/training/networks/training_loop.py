"""The compiled full-batch training loop."""

from collections.abc import Callable
from functools import cache, partial
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
import optax

from featc.training.networks.perceptron import UnitMasks, Weights, backward, forward
from featc.training.networks.recipes import Recipe
from featc.training.networks.scaling import Scaling
from featc.utils.arrays import AnyArray, Array
from featc.utils.jax_utils import force_float32, jit_float32


class TrainingSet(NamedTuple):
    """The training rows of a network, padded to a fixed number `N`.

    Attributes:
        inputs: `(N, I + 1)`.
        inputs_transposed: A contiguous transpose of `inputs`.
        targets: `(N, O)`.
        row_mask: `(N, 1)`, 0 for padding rows and 1 for the others.
        threshold: Training stops once no absolute gradient is larger.
        scaling: The scaling of the inputs and targets, if the loss needs it.
    """

    inputs: AnyArray
    inputs_transposed: AnyArray
    targets: AnyArray
    row_mask: AnyArray
    threshold: AnyArray
    scaling: Scaling | None

    @classmethod
    def from_rows(
        cls, inputs: Array, targets: Array, capacity: int, threshold: float = 0, scaling: Scaling | None = None
    ) -> TrainingSet:
        """Pad `inputs` and `targets` to `capacity` rows, so that all splits of a task share one compiled program.

        `threshold` and `scaling` are stored as they are.
        """

        def pad_rows(matrix: Array) -> Array:
            return np.pad(matrix.astype(np.float32), ((0, capacity - len(matrix)), (0, 0)))

        row_mask = pad_rows(np.ones((len(inputs), 1)))
        inputs = pad_rows(inputs)
        return cls(inputs, inputs.T.copy(), pad_rows(targets), row_mask, np.float32(threshold), scaling)


class TrainState(NamedTuple):
    """The state of the training loop.

    Attributes:
        weights: The current weights.
        optimizer_state: The state of the recipe's optimizer.
        steps: The number of gradients that have been computed, which is what R's neuralnet counts.
        max_abs_gradient: The largest absolute component of the last gradient.
    """

    weights: Weights
    optimizer_state: Any
    steps: AnyArray
    max_abs_gradient: AnyArray

    @classmethod
    def from_weights(cls, recipe: Recipe, weights: Weights) -> TrainState:
        """Return the state in which `recipe` starts to train `weights`."""
        optimizer_state = _init_optimizer(recipe, tuple(layer.shape for layer in weights))
        return cls(weights, optimizer_state, np.int32(0), np.float32(np.inf))


@cache
@force_float32
def _init_optimizer(recipe: Recipe, shapes: tuple[tuple[int, ...], ...]) -> Any:
    return jax.device_get(jax.jit(lambda: recipe.optimizer.init(tuple(map(jnp.zeros, shapes))))())


def compute_gradients(recipe: Recipe, weights: Weights, training_set: TrainingSet, masks: UnitMasks) -> Weights:
    """Return the gradient of the loss and penalty of `recipe` on `training_set`, for `weights` with unit `masks`."""
    outputs, activations = forward(weights, training_set.inputs, masks, recipe.activation)
    output_gradient = recipe.compute_output_gradient(outputs, training_set.targets, training_set.scaling)
    output_gradient *= training_set.row_mask
    gradients = backward(
        weights, training_set.inputs_transposed, activations, output_gradient, masks, recipe.activation
    )
    if not recipe.l2_weight and not recipe.l1_weight:
        return gradients
    return tuple(optax.tree.add(gradients, jax.grad(recipe.compute_penalty)(weights)))


def _find_max_abs(gradients: Weights) -> jax.Array:
    # Positive floats have the same order as their bits, and XLA reduces integers much faster.
    maxima = [jnp.max(jnp.abs(gradient).view(jnp.int32)) for gradient in gradients]
    return jnp.max(jnp.stack(maxima)).view(jnp.float32)


def run_training_loop(
    recipe: Recipe, state: TrainState, training_set: TrainingSet, masks: UnitMasks, step_limit: AnyArray
) -> TrainState:
    """Train until the gradient is within the threshold, or up to a number of steps.

    Args:
        recipe: The loss and the optimizer.
        state: The state to continue from.
        training_set: The rows and the threshold.
        masks: The roles of the hidden units.
        step_limit: The value of `state.steps` at which to stop.
    """

    def should_continue(state: TrainState) -> jax.Array:
        return jnp.asarray((state.steps < step_limit) & (state.max_abs_gradient > training_set.threshold))

    def take_step(state: TrainState) -> TrainState:
        gradients = jax.lax.optimization_barrier(compute_gradients(recipe, state.weights, training_set, masks))
        max_abs_gradient = _find_max_abs(gradients)
        updates, optimizer_state = recipe.optimizer.update(gradients, state.optimizer_state)
        # A network that has converged keeps its weights.
        updates = optax.tree.scale(max_abs_gradient > training_set.threshold, updates)
        weights = optax.apply_updates(state.weights, updates)
        return TrainState(weights, optimizer_state, state.steps + 1, max_abs_gradient)

    with jax.default_matmul_precision("highest"):
        return jax.lax.while_loop(should_continue, take_step, state)


@cache
def compile_training_loop(recipe: Recipe, *, batched: bool) -> Callable[..., TrainState]:
    """Return `run_training_loop` for `recipe` under `jit` and, if `batched`, over a leading axis of networks."""
    loop = partial(run_training_loop, recipe)
    return jit_float32(jax.vmap(loop) if batched else loop)
