"""The LSTM's loop in JAX, over sequences that each hold several words."""

from collections.abc import Callable
from functools import partial

import jax
import jax.numpy as jnp

from featc.neural.lstm import apply_lstm_cell
from featc.utils.arrays import AnyArray

type _ArrayPair = tuple[jax.Array, jax.Array]
# The function from the gradient of the states to that of the gates, and the input state of each step.
type _Residuals = tuple[Callable[[jax.Array], tuple[jax.Array]], jax.Array]


def run_packed_lstm(
    gates: jax.Array, recurrent_weights: jax.Array, backward: bool, continuation_mask: AnyArray
) -> jax.Array:
    """Run an LSTM whose state is reset between words.

    Args:
        gates: `(T, B, 4H)` projected inputs.
        recurrent_weights: `(H, 4H)`.
        backward: Whether to start at the last position.
        continuation_mask: `(T, B, 1)`: 0 at the first position of each word and at padding, and otherwise 1.

    Returns:
        The hidden states `(T, B, H)`.
    """
    mask = jnp.roll(continuation_mask, -1, axis=0) if backward else continuation_mask
    return _run_lstm(backward, gates, recurrent_weights, mask)


def _scan_lstm(backward: bool, gates: jax.Array, recurrent_weights: jax.Array, mask: jax.Array) -> jax.Array:
    """Return the hidden states `(T, B, H)`. The state is reset where the continuation `mask` is 0."""

    def advance_state(carry: _ArrayPair, inputs: _ArrayPair) -> tuple[_ArrayPair, jax.Array]:
        step_gates, step_mask = inputs
        hidden_state, cell_state = (state * step_mask for state in carry)
        hidden_state, cell_state = apply_lstm_cell(step_gates + hidden_state @ recurrent_weights, cell_state)
        return (hidden_state, cell_state), hidden_state

    zeros = jnp.zeros((gates.shape[1], len(recurrent_weights)))
    return jax.lax.scan(advance_state, (zeros, zeros), (gates, mask), reverse=backward)[1]


@partial(jax.custom_vjp, nondiff_argnums=(0,))
def _run_lstm(backward: bool, gates: jax.Array, recurrent_weights: jax.Array, mask: jax.Array) -> jax.Array:
    """`_scan_lstm`, with the gradient of `recurrent_weights` as one large product instead of one per letter.

    `mask` must be 0 at the first step.
    """
    return _scan_lstm(backward, gates, recurrent_weights, mask)


def _run_lstm_fwd(
    backward: bool, gates: jax.Array, recurrent_weights: jax.Array, mask: jax.Array
) -> tuple[jax.Array, _Residuals]:
    states, pullback = jax.vjp(lambda gates: _scan_lstm(backward, gates, recurrent_weights, mask), gates)
    previous_states = jnp.roll(states, -1 if backward else 1, axis=0) * mask
    return states, (pullback, previous_states)


def _run_lstm_bwd(
    backward: bool, residuals: _Residuals, state_gradients: jax.Array
) -> tuple[jax.Array, jax.Array, None]:
    pullback, previous_states = residuals
    (gate_gradients,) = pullback(state_gradients)
    flat_states = previous_states.reshape(-1, previous_states.shape[-1])
    return gate_gradients, flat_states.T @ gate_gradients.reshape(-1, gate_gradients.shape[-1]), None


_run_lstm.defvjp(_run_lstm_fwd, _run_lstm_bwd)
