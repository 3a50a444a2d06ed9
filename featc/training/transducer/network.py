"""The layers of a transducer. They run on both NumPy and JAX arrays.

A bidirectional LSTM and a window of neighbours encode each input position. One hidden layer adds the last written
segment, the edit state, and how far the answer is ahead of the input. It chooses an action, and gives an output vector;
a segment is written with a probability that falls with its squared distance from that vector.
Shapes are for B sequences of T tokens, V tokens in the table, H LSTM units, M hidden units and D dimensions.
"""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from featc.neural.lstm import LstmRunner
from featc.training.transducer.edits import (
    ACTION_COUNT,
    END,
    IMPOSSIBLE,
    OUTSIDE,
    STATE_COUNT,
    find_valid_actions,
)
from featc.training.transducer.lattice import compute_logsumexp
from featc.training.transducer.tokens import TokenTable
from featc.utils.arrays import AnyArray, Array

# The keys are stored in model files, so they must not change.
type Parameters = Mapping[str, AnyArray]

# The number of neighbours on each side that the hidden layer sees directly.
WINDOW_RADIUS = 3
HIDDEN_UNITS_PER_LSTM_UNIT = 8
# The lead of the answer over the input is clipped to this.
_MAX_LEAD = 2
# The inputs for the edit state and the lead are indicators of this size.
_INDICATOR_SCALE = 2
_DIRECTIONS = ("forward", "backward")
_INITIAL_SCALE = 0.5
_MAX_FORGET_BIAS = 1.5


class Projections(NamedTuple):
    """The first layers applied to each token once, so that a position needs only lookups.

    Attributes:
        gates: `(directions, V, 4H)` inputs of the LSTMs.
        window: `(window size, V, M)` terms of the hidden layer for the token at each offset from the pointer.
        previous: `(V, M)` terms for the last written token.
        progress: `(leads × states, M)` terms for the lead and the edit state, with the bias.
    """

    gates: AnyArray
    window: AnyArray
    previous: AnyArray
    progress: AnyArray


def list_parameter_shapes(table: TokenTable, other_input_count: int, lstm_size: int) -> dict[str, tuple[int, ...]]:
    """Return the shape of each parameter, for `table`, `other_input_count` label and number inputs, and `lstm_size`."""
    input_size = table.inputs.shape[1]
    dimension_count = table.vectors.shape[1]
    hidden_size = HIDDEN_UNITS_PER_LSTM_UNIT * lstm_size
    return {
        "lstm/input": (len(_DIRECTIONS), input_size, 4 * lstm_size),
        "lstm/state": (len(_DIRECTIONS), lstm_size, 4 * lstm_size),
        "lstm/bias": (len(_DIRECTIONS), 1, 4 * lstm_size),
        "hidden/lstm": (len(_DIRECTIONS) * lstm_size, hidden_size),
        "hidden/window": (2 * WINDOW_RADIUS + 1, input_size, hidden_size),
        "hidden/previous": (input_size, hidden_size),
        "hidden/other": (other_input_count, hidden_size),
        "hidden/lead": (2 * _MAX_LEAD + 1, hidden_size),
        "hidden/state": (STATE_COUNT, hidden_size),
        "hidden/bias": (1, hidden_size),
        "action/weights": (hidden_size, ACTION_COUNT),
        "action/bias": (1, ACTION_COUNT),
        # The first row is for substitutions, and the second for insertions.
        "output/weights": (hidden_size, dimension_count),
        "output/bias": (2, dimension_count),
        "output/gate": (2, dimension_count),
    }


def init_parameters(shapes: Mapping[str, tuple[int, ...]], rng: np.random.Generator) -> dict[str, Array]:
    """Return initial parameters of `shapes` from `rng`. A substitution starts from the vector that it replaces."""
    parameters = {}
    for name, shape in shapes.items():
        fan_in = np.prod(shape[:-1]) if name == "hidden/window" else shape[-2]
        stddev = 0 if name.endswith(("bias", "gate")) else _INITIAL_SCALE / max(fan_in, 32) ** 0.5
        parameters[name] = rng.normal(0, stddev, shape).astype(np.float32)
    parameters["output/gate"][0] = 1
    # The forget gates start with short to long memories, so that a distant trigger can be found.
    lstm_size = shapes["lstm/state"][1]
    parameters["lstm/bias"][..., lstm_size : 2 * lstm_size] = np.linspace(0, _MAX_FORGET_BIAS, lstm_size)
    return parameters


def project_tokens(parameters: Parameters, table: TokenTable) -> Projections:
    """Apply the first layers of `parameters` to each token of `table`."""
    indicators = parameters["hidden/lead"][:, None] + parameters["hidden/state"][None]
    return Projections(
        gates=table.inputs[None] @ parameters["lstm/input"] + parameters["lstm/bias"],
        window=table.inputs[None] @ parameters["hidden/window"],
        previous=table.inputs @ parameters["hidden/previous"],
        progress=_INDICATOR_SCALE * indicators.reshape(-1, indicators.shape[-1]) + parameters["hidden/bias"],
    )


def gather_windows(tokens: AnyArray) -> AnyArray:
    """Return the `(window size, T, B)` neighbours of `tokens` `(T, B)`, with `OUTSIDE` beyond the ends of a word."""
    xp = tokens.__array_namespace__()
    padded = xp.pad(tokens, ((WINDOW_RADIUS, WINDOW_RADIUS), (0, 0)), constant_values=OUTSIDE)
    word_indices = xp.cumsum(padded == END, axis=0) - (padded == END)
    offsets = xp.arange(2 * WINDOW_RADIUS + 1)[:, None] + xp.arange(len(tokens))[None]
    return xp.where(word_indices[offsets] == word_indices[offsets[WINDOW_RADIUS]][None], padded[offsets], OUTSIDE)


def encode_positions(
    parameters: Parameters, projections: Projections, windows: AnyArray, run_lstm: LstmRunner
) -> AnyArray:
    """Compute the term of the hidden layer that depends only on the input words.

    Args:
        parameters: The weights.
        projections: The result of `project_tokens`.
        windows: The result of `gather_windows`.
        run_lstm: The backend's loop over the positions.

    Returns:
        `(T × B, M)`.
    """
    xp = projections.gates.__array_namespace__()
    states = [
        run_lstm(projections.gates[index][windows[WINDOW_RADIUS]], parameters["lstm/state"][index], bool(index))
        for index in range(len(_DIRECTIONS))
    ]
    flat_states = xp.concat(states, axis=-1).reshape(-1, len(parameters["hidden/lstm"]))
    window_terms = (projections.window[index][tokens.reshape(-1)] for index, tokens in enumerate(windows))
    return sum(window_terms, flat_states @ parameters["hidden/lstm"])


def compute_hidden(
    projections: Projections, encodings: AnyArray, previous: AnyArray, leads: AnyArray, states: AnyArray
) -> AnyArray:
    """Compute the hidden layer of decoder steps. The leading axes `...` of the arguments are broadcast.

    Args:
        projections: The result of `project_tokens`.
        encodings: `(..., M)` encoding of the position of the pointer, with the term of the other inputs.
        previous: `(...)` last written token.
        leads: `(...)` number of written segments minus the position of the pointer.
        states: `(...)` edit state.

    Returns:
        `(..., M)` activations.
    """
    xp = encodings.__array_namespace__()
    progress = (xp.clip(leads, -_MAX_LEAD, _MAX_LEAD) + _MAX_LEAD) * STATE_COUNT + states
    return xp.maximum(encodings + projections.previous[previous] + projections.progress[progress], 0)


def score_actions(parameters: Parameters, hidden: AnyArray, tokens: AnyArray) -> AnyArray:
    """Return the `(S, actions)` log probabilities by `parameters`, from `hidden` `(S, M)` at `tokens` `(S,)`."""
    logits = hidden @ parameters["action/weights"] + parameters["action/bias"]
    logits = hidden.__array_namespace__().where(find_valid_actions(tokens), logits, IMPOSSIBLE)
    return logits - compute_logsumexp(logits, -1)[:, None]


def compute_outputs(
    parameters: Parameters, table: TokenTable, hidden_terms: AnyArray, tokens: AnyArray, is_insertion: AnyArray
) -> AnyArray:
    """Compute the output vectors of substitutions or insertions.

    Args:
        parameters: The weights.
        table: The vectors of the tokens.
        hidden_terms: `(S, D)` product of the hidden layer and `output/weights`.
        tokens: `(S,)` token at the pointer, whose features can pass to the output.
        is_insertion: `(S,)` or `(1,)` integers: 1 for an insertion, and 0 for a substitution.

    Returns:
        `(S, D)`.
    """
    gated_vectors = parameters["output/gate"][is_insertion] * table.vectors[tokens]
    return hidden_terms + parameters["output/bias"][is_insertion] + gated_vectors


def score_tokens(table: TokenTable, outputs: AnyArray) -> AnyArray:
    """Return the `(S, V)` log probability that `outputs` `(S, D)` write each token of `table`."""
    logits = outputs @ table.vectors.T + table.write_offsets[None]
    return logits - compute_logsumexp(logits, -1)[:, None]


def score_edits(
    parameters: Parameters, table: TokenTable, hidden: AnyArray, tokens: AnyArray
) -> tuple[AnyArray, AnyArray, AnyArray]:
    """Compute the log probabilities of all edits.

    Args:
        parameters: The weights.
        table: The vectors of the tokens.
        hidden: `(S, M)` hidden layer.
        tokens: `(S,)` token at the pointer.

    Returns:
        Those of the actions, `(S, actions)`, and those of each token given a substitution and given an insertion,
        `(S, V)` each.
    """
    hidden_terms = hidden @ parameters["output/weights"]
    substitutions, insertions = (
        score_tokens(table, compute_outputs(parameters, table, hidden_terms, tokens, np.array([is_insertion])))
        for is_insertion in (0, 1)
    )
    return score_actions(parameters, hidden, tokens), substitutions, insertions
