"""The LSTM cell, for NumPy and JAX arrays, and its NumPy loop. Shapes are for B sequences of length T, and H units."""

from collections.abc import Callable

import numpy as np

from featc.utils.arrays import AnyArray, Array

# Takes the projected inputs `(T, B, 4H)`, the recurrent weights `(H, 4H)` and whether to run backward. Returns the
# hidden states `(T, B, H)`.
LstmRunner = Callable[[AnyArray, AnyArray, bool], AnyArray]


def apply_lstm_cell(gates: AnyArray, cell_state: AnyArray) -> tuple[AnyArray, AnyArray]:
    """Compute one step of an LSTM.

    Args:
        gates: `(B, 4H)` pre-activations.
        cell_state: `(B, H)`.

    Returns:
        The hidden state and the next cell state, both `(B, H)`.
    """
    xp = gates.__array_namespace__()
    # sigmoid(2x) = (tanh(x) + 1) / 2, so one call of tanh serves all four gates.
    input_gate, forget_gate, output_gate, candidate = xp.split(xp.tanh(gates), 4, axis=-1)
    cell_state = ((forget_gate + 1) * cell_state + (input_gate + 1) * candidate) * 0.5
    return (output_gate + 1) * xp.tanh(cell_state) * 0.5, cell_state


def run_lstm(gates: Array, recurrent_weights: Array, backward: bool, inverse: Array | None = None) -> Array:
    """Run an LSTM over sequences of equal length, in NumPy. This is an `LstmRunner`.

    Args:
        gates: `(T, B, 4H)` projected inputs, which are overwritten. With `inverse`, one row for each distinct input.
        recurrent_weights: `(H, 4H)`.
        backward: Whether to start at the last position.
        inverse: `(T, B)` index in `gates` of each input.

    Returns:
        The hidden states `(T, B, H)`.
    """
    batch_shape = gates.shape[:2] if inverse is None else inverse.shape
    states = np.empty((*batch_shape, len(recurrent_weights)), np.float32)
    hidden_state = None
    cell_state = np.zeros(states.shape[1:], np.float32)
    for i in range(len(states))[:: -1 if backward else 1]:
        step_gates = gates[i] if inverse is None else gates.take(inverse[i], axis=0)
        if hidden_state is not None:
            step_gates += hidden_state @ recurrent_weights
        hidden_state, cell_state = apply_lstm_cell(step_gates, cell_state)
        states[i] = hidden_state
    return states
