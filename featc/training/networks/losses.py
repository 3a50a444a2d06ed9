"""Losses, summed over the rows, and their gradients with respect to a network's outputs.

The training loop needs only the closed-form gradients. `fit` differentiates the losses themselves, because its
targets depend on its parameters.
"""

import jax
import jax.numpy as jnp

from featc.training.networks.scaling import Scaling
from featc.utils.arrays import AnyArray, Array

_MSE_WEIGHT = 0.02


def compute_squared_error(outputs: jax.Array, targets: AnyArray) -> jax.Array:
    """Return half the sum of the squared differences between `outputs` and `targets`, both `(N, O)`."""
    return jnp.sum((outputs - targets) ** 2) / 2


def compute_squared_error_gradient(outputs: jax.Array, targets: jax.Array, scaling: Scaling | None) -> jax.Array:
    """Return the gradient of `compute_squared_error` for `outputs` and `targets`. `scaling` is unused."""
    return outputs - targets


def compute_choice_loss(outputs: jax.Array, target_ids: Array, scaling: Scaling) -> jax.Array:
    """Return the cross-entropy of choosing each slot's phoneme by its distance from the output.

    Args:
        outputs: `(N, slots × D)`.
        target_ids: `(N, slots)`.
        scaling: The choices of each slot, and their vectors.
    """
    is_target = target_ids.T[:, None] == scaling.choices[..., None]
    return -jnp.log(jnp.sum(scaling.compute_probabilities(outputs.T) * is_target, axis=1) + 1e-20).sum()


def compute_choice_gradient(outputs: jax.Array, targets: jax.Array, scaling: Scaling | None) -> jax.Array:
    """Return the gradient of `compute_choice_loss` plus `_MSE_WEIGHT` times `compute_squared_error`.

    Args:
        outputs: `(N, slots × D)`.
        targets: The vectors of the target ids, in the same shape.
        scaling: The choices of each slot, and their vectors.
    """
    assert scaling
    probabilities = scaling.compute_probabilities(outputs.T)
    expected = (scaling.choice_vectors.mT @ probabilities).reshape(outputs.shape[::-1]).T
    return jnp.asarray(expected - targets + _MSE_WEIGHT * (outputs - targets))


def compute_bit_gradient(outputs: jax.Array, targets: jax.Array, scaling: Scaling | None) -> jax.Array:
    """Return the gradient of the binary cross-entropy of the logits `outputs` for `targets`. `scaling` is unused."""
    return jnp.asarray(jax.nn.sigmoid(outputs) - targets)
