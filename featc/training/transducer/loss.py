"""The training loss of a transducer, in JAX: the negative log probability of the aligned edits, under dropout."""

from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np

from featc.neural.dropout import sample_dropout_mask, slice_dropout_mask
from featc.neural.jax_lstm import run_packed_lstm
from featc.training.transducer import network
from featc.training.transducer.batches import Batch
from featc.training.transducer.edits import ACTION_COUNT, INSERT, MASKED, OUTSIDE
from featc.training.transducer.network import WINDOW_RADIUS, Parameters, Projections
from featc.training.transducer.tokens import TokenTable
from featc.utils.arrays import AnyArray, Array

# The number of dropout offsets that `compute_loss` takes: for both LSTMs, the hidden layer and the left context.
DROPOUT_OFFSET_COUNT = 4
_UNIT_DROPOUT = 0.5
# The probability that the context is cut off before a position. A stem is thus learned apart from its prefixes.
_CONTEXT_DROPOUT = 0.15
# The squared error keeps an output near its segment's vector, so that nearness means something for unseen segments.
_SQUARED_ERROR_WEIGHT = 0.003
_L2_WEIGHT = 0.1
# The L1 penalty makes the layers that read vectors use few features.
_L1_WEIGHT = 0.2
_L1_NAMES = ("lstm/input", "hidden/window", "hidden/previous")


class TrainingConstants(NamedTuple):
    """The arrays that are the same in all training steps.

    Attributes:
        table: The tokens of the training rows.
        bounds: `(2, D)` smallest and largest value of each dimension, over all segments.
        unit_mask: The dropout mask of the units.
        context_mask: The dropout mask of the left context, as booleans.
    """

    table: TokenTable
    bounds: AnyArray
    unit_mask: AnyArray
    context_mask: AnyArray


def sample_masks(rng: np.random.Generator, batch: Batch, hidden_size: int) -> tuple[Array, Array]:
    """Draw the two masks of `TrainingConstants` from `rng`, for the shape of `batch` and `hidden_size` hidden units."""
    position_count = batch.continuation_mask.size
    unit_mask = sample_dropout_mask(rng, _UNIT_DROPOUT, max(position_count, len(batch.actions)) * hidden_size)
    return unit_mask, sample_dropout_mask(rng, _CONTEXT_DROPOUT, position_count) > 0


def compute_penalty(parameters: Parameters) -> jax.Array:
    """Return the regularization term for `parameters`, for the sum of all losses. Its L1 part is smoothed at 0."""
    squared_norm = sum(jnp.sum(values**2) for name, values in parameters.items() if not name.endswith(("bias", "gate")))
    absolute_norm = sum(jnp.sum(jnp.sqrt(parameters[name] ** 2 + 1e-6)) for name in _L1_NAMES)
    return jnp.asarray(_L2_WEIGHT * squared_norm / 2 + _L1_WEIGHT * absolute_norm)


def compute_loss(
    parameters: Parameters,
    projections: Projections,
    constants: TrainingConstants,
    batch: Batch,
    dropout_offsets: jax.Array,
) -> jax.Array:
    """Compute the loss of one batch.

    Args:
        parameters: The weights.
        projections: The result of `project_tokens`.
        constants: The tokens and the dropout masks.
        batch: The rows and their edits.
        dropout_offsets: `(DROPOUT_OFFSET_COUNT,)` start of each slice of a mask.

    Returns:
        The sum over the rows, as a scalar.
    """
    table = constants.table
    offsets = iter(dropout_offsets)
    keeps_context = slice_dropout_mask(constants.context_mask, next(offsets), batch.windows.shape[1:])

    def apply_dropout(units: jax.Array) -> jax.Array:
        return units * slice_dropout_mask(constants.unit_mask, next(offsets), units.shape)

    def run_lstm(gates: jax.Array, recurrent_weights: jax.Array, backward: bool) -> jax.Array:
        mask = batch.continuation_mask if backward else batch.continuation_mask * keeps_context[..., None]
        return apply_dropout(run_packed_lstm(gates, recurrent_weights, backward, mask))

    windows = _mask_left_context(batch.windows, keeps_context)
    encodings = network.encode_positions(parameters, projections, windows, run_lstm)[batch.positions]
    if batch.other_inputs.size:
        encodings += (batch.other_inputs @ parameters["hidden/other"])[batch.rows]
    hidden = apply_dropout(network.compute_hidden(projections, encodings, batch.previous, batch.leads, batch.states))
    tokens = batch.windows[WINDOW_RADIUS].reshape(-1)[batch.positions]
    is_expected_action = batch.actions[:, None] == jnp.arange(ACTION_COUNT)[None]
    action_loss = -jnp.sum(network.score_actions(parameters, hidden, tokens), where=is_expected_action)

    hidden_terms = hidden[batch.write_indices] @ parameters["output/weights"]
    is_insertion = jnp.int32(batch.actions[batch.write_indices] == INSERT)
    outputs = network.compute_outputs(parameters, table, hidden_terms, tokens[batch.write_indices], is_insertion)
    # Only the tokens of the training rows compete, or the network would learn never to write the others.
    token_scores = jnp.take_along_axis(network.score_tokens(table, outputs), batch.written[:, None], axis=1)[:, 0]
    squared_errors = _compute_squared_errors(outputs, table.vectors[batch.written], constants.bounds)
    return action_loss + jnp.sum(_SQUARED_ERROR_WEIGHT * squared_errors - token_scores, where=batch.written != OUTSIDE)


def _compute_squared_errors(outputs: jax.Array, vectors: jax.Array, bounds: jax.Array) -> jax.Array:
    """Return half the squared distance of each of `outputs` `(W, D)` from its row of `vectors`.

    Overshooting a value at one of the `bounds` costs nothing, as it brings no other segment nearer. Asking for the
    exact value would make the network memorize each segment, instead of finding the feature that matters.
    """
    errors = outputs - vectors
    is_harmless = jnp.where(errors < 0, vectors <= bounds[:1], vectors >= bounds[1:])
    return jnp.sum(jnp.where(is_harmless, 0, errors) ** 2, axis=1) / 2


def _mask_left_context(windows: jax.Array, keeps_context: jax.Array) -> jax.Array:
    """Replace each neighbour that is left of a position where `keeps_context` `(T, B)` is false by `MASKED`."""
    is_visible = jnp.ones_like(keeps_context)
    for distance in range(1, WINDOW_RADIUS + 1):
        is_visible &= jnp.roll(keeps_context, distance - 1, axis=0)
        index = WINDOW_RADIUS - distance
        windows = windows.at[index].set(jnp.where(is_visible, windows[index], MASKED))
    return windows
