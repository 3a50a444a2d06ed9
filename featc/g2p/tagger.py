"""The network that assigns a label to each letter. It runs on both NumPy and JAX arrays.

A bidirectional LSTM of one or two layers encodes the letters. A hidden layer combines that encoding with the history,
an exponentially decaying sum of the previous labels' embeddings, which keeps the labels of a word consistent.
Shapes are for B sequences of T letters, and H LSTM units.
"""

from collections.abc import Mapping

from featc.neural.lstm import LstmRunner
from featc.utils.arrays import AnyArray

Weights = Mapping[str, AnyArray]

# The keys of `Weights`, and parts of them. They are stored in model files, so they must not change.
TOKEN_EMBEDDINGS = "signs"
LABEL_EMBEDDINGS = "labels"
DECAY_RATES = "fading"
FORWARD = "forth"
BACKWARD = "back"
UPPER_LAYER = "upper "


def embed_tokens(weights: Weights, token_ids: AnyArray) -> AnyArray:
    """Return `(..., E)`: the sum of the embeddings in `weights` of each letter's `token_ids`, `(..., S)`."""
    return weights[TOKEN_EMBEDDINGS][token_ids].sum(axis=-2)


def run_bilstm_layer(weights: Weights, inputs: AnyArray, run_lstm: LstmRunner, layer: str = "") -> list[AnyArray]:
    """Run one layer in both directions.

    Args:
        weights: The tagger.
        inputs: `(..., input size)`.
        run_lstm: The backend's loop over the letters.
        layer: The prefix of the layer's keys: empty, or `UPPER_LAYER`.

    Returns:
        The forward and the backward hidden states, each `(T, B, H)`.
    """
    states = []
    for direction in (FORWARD, BACKWARD):
        prefix = layer + direction
        gates = _apply_affine(inputs, weights[f"{prefix}/input"], weights[f"{prefix}/bias"])
        states.append(run_lstm(gates, weights[f"{prefix}/state"], direction == BACKWARD))
    return states


def add_upper_layer(weights: Weights, lower_states: list[AnyArray], run_lstm: LstmRunner) -> list[AnyArray]:
    """Apply the second layer, with a residual connection, if the tagger has one.

    Args:
        weights: The tagger.
        lower_states: The result of `run_bilstm_layer` for the first layer.
        run_lstm: The backend's loop over the letters.

    Returns:
        The forward and the backward hidden states, each `(T, B, H)`.
    """
    if f"{UPPER_LAYER}{FORWARD}/state" not in weights:
        return lower_states
    inputs = lower_states[0].__array_namespace__().concat(lower_states, axis=-1)
    upper_states = run_bilstm_layer(weights, inputs, run_lstm, UPPER_LAYER)
    return [lower + upper for lower, upper in zip(lower_states, upper_states, strict=True)]


def project_states(weights: Weights, embeddings: AnyArray, states: list[AnyArray]) -> AnyArray:
    """Compute the encoding: the term of the hidden layer's pre-activation that does not depend on the history.

    Args:
        weights: The tagger.
        embeddings: `(T, B, E)`, from `embed_tokens`.
        states: The forward and the backward hidden states, each `(T, B, H)`.

    Returns:
        `(T, B, hidden units)`.
    """
    inputs = embeddings.__array_namespace__().concat([*states, embeddings], axis=-1)
    return _apply_affine(inputs, weights["hidden"], weights["hidden/bias"])


def update_history(weights: Weights, history: AnyArray, label_embeddings: AnyArray) -> AnyArray:
    """Decay `history`, `(B, M)`, by the rates in `weights`, and add the latest `label_embeddings`, `(B, M)`."""
    return history * weights[DECAY_RATES][None] + label_embeddings


def compute_hidden(weights: Weights, encoding: AnyArray, history: AnyArray) -> AnyArray:
    """Return the ReLU activations of the hidden layer of `weights`, from `encoding` and `history`, `(..., M)`."""
    return encoding.__array_namespace__().maximum(encoding + history @ weights["history"], 0)


def compute_logits(weights: Weights, hidden: AnyArray) -> AnyArray:
    """Return `(..., labels)`: the output layer of `weights` applied to the activations `hidden`."""
    return _apply_affine(hidden, weights["output"], weights["output/bias"])


def _apply_affine(inputs: AnyArray, matrix: AnyArray, bias: AnyArray) -> AnyArray:
    """The leading axes are flattened, because one large matrix product is faster than a batch of small ones."""
    outputs = inputs.reshape(-1, len(matrix)) @ matrix
    outputs += bias[None]
    return outputs.reshape(*inputs.shape[:-1], -1)
