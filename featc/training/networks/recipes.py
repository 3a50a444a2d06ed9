"""The training recipes: an activation, an initialization, a loss, a penalty and an optimizer."""

from collections.abc import Callable
from dataclasses import dataclass

import jax
import jax.numpy as jnp
import optax

from featc.training.networks import losses
from featc.training.networks.perceptron import Activation, Weights
from featc.training.networks.rprop import rprop
from featc.training.networks.scaling import Scaling


@dataclass(frozen=True, eq=False)
class Recipe:
    """How to train a perceptron.

    Attributes:
        activation: The activation function of the hidden units.
        init_stddev: The standard deviation of the initial weights.
        optimizer: The update rule.
        compute_output_gradient: Maps outputs, targets and a scaling to the gradient of the loss for the outputs.
        max_steps: Training stops after this many steps, or earlier at the threshold of its `TrainingSet`.
        l2_weight: The factor on half the sum of the squares of all weights.
        l1_weight: The factor on the sum of the absolute weights of the first layer.
    """

    activation: Activation
    init_stddev: float
    optimizer: optax.GradientTransformation
    compute_output_gradient: Callable[[jax.Array, jax.Array, Scaling | None], jax.Array]
    max_steps: int
    l2_weight: float = 0.0
    l1_weight: float = 0.0

    def compute_penalty(self, weights: Weights) -> jax.Array:
        """Return the regularization term for `weights`. Its L1 part is smoothed at 0."""
        squared_norm = sum(jnp.sum(layer**2) for layer in weights)
        return self.l2_weight * squared_norm / 2 + self.l1_weight * jnp.sum(jnp.sqrt(weights[0] ** 2 + 1e-6))


_IMPROVED_RPROP = rprop(0.01, min_step_size=1e-6, max_step_size=1.0, improved=True)
_CLASSIC_RPROP = rprop(0.1, max_step_size=0.1)
RECIPES = {
    "default": Recipe(
        "tanh", 0.1, _IMPROVED_RPROP, losses.compute_choice_gradient, max_steps=1000, l2_weight=0.02, l1_weight=0.2
    ),
    "number": Recipe(
        "tanh",
        0.1,
        _IMPROVED_RPROP,
        losses.compute_squared_error_gradient,
        max_steps=1000,
        l2_weight=1.0,
        l1_weight=1.0,
    ),
    "window": Recipe(
        "tanh", 0.1, _IMPROVED_RPROP, losses.compute_bit_gradient, max_steps=400, l2_weight=0.02, l1_weight=0.2
    ),
    "classic": Recipe("logistic", 1.0, _CLASSIC_RPROP, losses.compute_squared_error_gradient, max_steps=100_000),
}
