"""The training loss of a tagger, in JAX. Shapes are for B sequences of T letters."""

from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
import optax

from featc.g2p import tagger
from featc.g2p.tagger import Weights
from featc.neural.dropout import slice_dropout_mask
from featc.neural.jax_lstm import run_packed_lstm
from featc.utils.arrays import AnyArray

HISTORY_SIZE = 48
# The fraction of each history unit that is retained per letter: from 0 (only the last label) to 1 (all labels).
DECAY_RATES = np.clip(np.linspace(-0.6, 1.4, HISTORY_SIZE), 0, 1).astype(np.float32)

type _ArrayPair = tuple[jax.Array, jax.Array]


class TaggerBatch(NamedTuple):
    """The data of one training step.

    Attributes:
        token_ids: `(T, B, S)` input tokens.
        letters: `(T, B)` letter ids plus 1, or 0 for padding.
        labels: `(T, B)` target labels.
        continuation_mask: `(T, B, 1)`: 0 at the first letter of a word, where the state is reset, and otherwise 1.
        dropout_offsets: For each use of dropout, an offset into `TrainingConstants.dropout_mask`.
    """

    token_ids: AnyArray
    letters: AnyArray
    labels: AnyArray
    continuation_mask: AnyArray
    dropout_offsets: AnyArray


class TrainingConstants(NamedTuple):
    """The arrays that are the same in all training steps.

    Attributes:
        logit_mask: `(letter ids, labels)`: 0 if the letter may have the label, and otherwise a large negative number.
        label_features: `(labels, G)`.
        token_features: `(tokens, F)`.
        dropout_mask: The result of `sample_dropout_mask`.
    """

    logit_mask: AnyArray
    label_features: AnyArray
    token_features: AnyArray
    dropout_mask: AnyArray


def compute_weights(parameters: Weights, constants: TrainingConstants) -> dict[str, AnyArray]:
    """Return a tagger's weights: `parameters`, with the embeddings of the features in `constants` folded in."""
    weights = {**parameters, tagger.DECAY_RATES: DECAY_RATES}
    token_offsets = constants.token_features @ weights.pop("signs/features")
    label_offsets = constants.label_features @ weights.pop("labels/parts")
    output_offsets = weights.pop("output/parts") @ constants.label_features.T
    weights[tagger.TOKEN_EMBEDDINGS] = weights[tagger.TOKEN_EMBEDDINGS] + token_offsets
    weights[tagger.LABEL_EMBEDDINGS] = weights[tagger.LABEL_EMBEDDINGS] + label_offsets
    weights["output"] = weights["output"] + output_offsets
    return weights


def compute_loss(parameters: Weights, batch: TaggerBatch, constants: TrainingConstants) -> jax.Array:
    """Compute the loss with dropout and teacher forcing.

    Args:
        parameters: The trainable parameters.
        batch: The inputs and targets.
        constants: The features and masks.

    Returns:
        The mean cross-entropy of the labels, without the padding, as a scalar.
    """
    weights = compute_weights(parameters, constants)
    dropout_offsets = iter(batch.dropout_offsets)

    def apply_dropout(units: jax.Array) -> jax.Array:
        return units * slice_dropout_mask(constants.dropout_mask, next(dropout_offsets), units.shape)

    def run_lstm(gates: jax.Array, recurrent_weights: jax.Array, backward: bool) -> jax.Array:
        return apply_dropout(run_packed_lstm(gates, recurrent_weights, backward, batch.continuation_mask))

    def advance_history(history: jax.Array, inputs: _ArrayPair) -> _ArrayPair:
        step_embeddings, step_mask = inputs
        history = history * step_mask
        return tagger.update_history(weights, history, step_embeddings), history

    embeddings = apply_dropout(tagger.embed_tokens(weights, batch.token_ids))
    states = tagger.add_upper_layer(weights, tagger.run_bilstm_layer(weights, embeddings, run_lstm), run_lstm)
    encoding = tagger.project_states(weights, embeddings, states)
    label_embeddings = apply_dropout(weights[tagger.LABEL_EMBEDDINGS][batch.labels])
    initial_history = jnp.zeros_like(label_embeddings[0])
    _, histories = jax.lax.scan(advance_history, initial_history, (label_embeddings, batch.continuation_mask))
    hidden = apply_dropout(tagger.compute_hidden(weights, encoding, histories))
    logits = tagger.compute_logits(weights, hidden) + constants.logit_mask[batch.letters - 1]
    losses = optax.softmax_cross_entropy_with_integer_labels(logits, batch.labels)
    return jnp.mean(losses, where=batch.letters > 0)
