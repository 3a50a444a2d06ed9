"""Resilient backpropagation (Riedmiller and Braun 1993; Igel and Hüsken 2000)."""

from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import optax


class RpropState(NamedTuple):
    """The step size of each parameter and the sign of its previous gradient, as pytrees like the parameters."""

    step_sizes: Any
    previous_signs: Any


def rprop(
    step: float = 0.1,
    *,
    eta_plus: float = 1.2,
    eta_minus: float = 0.5,
    min_step_size: float = 1e-10,
    max_step_size: float = 50.0,
    improved: bool = False,
) -> optax.GradientTransformation:
    """Create an Rprop− optimizer: each parameter moves by `−sign(gradient) × step size`, with its own step size.

    `optax.rprop` is iRprop− too, but releases 0.2.8 and 0.2.9 apply each step one iteration late.

    Args:
        step: The initial step size.
        eta_plus: The factor on a step size while its gradient keeps its sign.
        eta_minus: The factor on a step size when the sign of its gradient flips.
        min_step_size: The lower bound on the step sizes.
        max_step_size: The upper bound on the step sizes.
        improved: Use iRprop−, in which a parameter is not updated in the iteration in which its gradient flips.

    Returns:
        An optax `GradientTransformation`, for full-batch gradients.

    Examples:
        >>> import jax.numpy as jnp
        >>> optimizer = featc.rprop(0.5)
        >>> optimizer.update(jnp.array([3.0, -0.1]), optimizer.init(jnp.zeros(2)))[0].tolist()
        [-0.5, 0.5]
    """

    def init(params: Any) -> RpropState:
        return RpropState(optax.tree.full_like(params, step), optax.tree.zeros_like(params))

    def adapt_step_size(step_size: jax.Array, sign: jax.Array, previous_sign: jax.Array) -> jax.Array:
        agreement = sign * previous_sign
        decreased = jnp.where(agreement < 0, jnp.maximum(step_size * eta_minus, min_step_size), step_size)
        return jnp.where(agreement > 0, jnp.minimum(step_size * eta_plus, max_step_size), decreased)

    def clear_flipped_sign(sign: jax.Array, previous_sign: jax.Array) -> jax.Array:
        return jnp.where(sign * previous_sign < 0, 0, sign)

    def update(gradients: Any, state: RpropState, params: Any = None) -> tuple[Any, RpropState]:
        signs = jax.tree.map(jnp.sign, gradients)
        step_sizes = jax.tree.map(adapt_step_size, state.step_sizes, signs, state.previous_signs)
        if improved:
            signs = jax.tree.map(clear_flipped_sign, signs, state.previous_signs)
        updates = jax.tree.map(lambda sign, step_size: -sign * step_size, signs, step_sizes)
        return updates, RpropState(step_sizes, signs)

    return optax.GradientTransformation(init, update)
