"""Dynamic programming over all edit sequences that rewrite an input as an answer, on NumPy or JAX arrays.

A node is an input index, an answer index and an edit state. The nodes whose indices have one sum form a diagonal,
and depend only on the two diagonals before it. Shapes are for N rows, T input tokens and U answer tokens.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from featc.training.transducer.edits import (
    COPY,
    DELETE,
    END,
    FIRST_SEGMENT,
    IMPOSSIBLE,
    INSERT,
    OUTSIDE,
    STATE_COUNT,
    find_valid_actions,
)
from featc.utils.arrays import AnyArray, Array, Ragged


class Diagonal(NamedTuple):
    """The nodes of one diagonal.

    Attributes:
        answer_indices: `(T,)` answer index at each input index.
        previous: `(N, T)` answer token before that index.
        expected: `(N, T)` answer token at that index.
        is_reached: `(N, T, states)` mask of the nodes that a path reaches.
    """

    answer_indices: AnyArray
    previous: AnyArray
    expected: AnyArray
    is_reached: AnyArray


# Returns the `(N, T, states, actions)` score of each edit that continues the answer.
type EditScorer = Callable[[Diagonal], AnyArray]
# Joins the scores of alternative paths along an axis: by their maximum, or by the sum of their probabilities.
type Reducer = Callable[[AnyArray, int], AnyArray]

# The number of values that the largest array of one batch may have.
_MAX_BATCH_VALUES = 1 << 22


def compute_logsumexp(scores: AnyArray, axis: int) -> AnyArray:
    """Return the logarithm of the sum of the exponentials of the finite `scores` along `axis`."""
    xp = scores.__array_namespace__()
    maximum = xp.max(scores, axis=axis, keepdims=True)
    return xp.log(xp.sum(xp.exp(scores - maximum), axis=axis)) + xp.squeeze(maximum, axis)


def scan_in_python(step: Callable[[Any, Any], tuple[Any, Array]], carry: Any, items: Array) -> tuple[Any, Array]:
    """Do what `jax.lax.scan` does with `step`, `carry` and `items`, for NumPy arrays."""
    outputs = []
    for item in items:
        carry, output = step(carry, item)
        outputs.append(output)
    return carry, np.stack(outputs)


def run_lattice(
    inputs: AnyArray, answers: AnyArray, score_edits: EditScorer, reduce: Reducer, scan: Callable[..., Any]
) -> AnyArray:
    """Score all paths from the start.

    Args:
        inputs: `(N, T)` tokens. Each row has one `END`, followed by `OUTSIDE`.
        answers: `(N, U)` tokens, likewise.
        score_edits: Scores the edits of one diagonal.
        reduce: Joins alternative paths.
        scan: `jax.lax.scan` or `scan_in_python`.

    Returns:
        `(T + U - 1, N, T, states, actions)`: by diagonal and input index, the score of the paths that leave each node
        by each action.
    """
    xp = inputs.__array_namespace__()
    row_count, input_length = inputs.shape
    answer_length = answers.shape[1]
    is_valid_action = find_valid_actions(inputs)
    padded_answers = xp.pad(answers, ((0, 0), (1, 1)), constant_values=OUTSIDE)
    states = xp.arange(STATE_COUNT)[None, None]

    def advance_diagonal(carry: tuple[AnyArray, AnyArray], index_sum: AnyArray) -> tuple[Any, AnyArray]:
        node_scores, next_scores = carry
        answer_indices = xp.clip(index_sum - xp.arange(input_length), 0, answer_length)
        previous = padded_answers[:, answer_indices]
        expected = padded_answers[:, answer_indices + 1]
        is_segment = expected >= FIRST_SEGMENT
        is_matching = xp.stack([inputs == expected, is_segment, xp.ones_like(is_segment), is_segment], axis=-1)
        is_reached = node_scores > IMPOSSIBLE / 2
        path_scores = node_scores[..., None] + score_edits(Diagonal(answer_indices, previous, expected, is_reached))
        path_scores = xp.where((is_valid_action & is_matching)[:, :, None], path_scores, IMPOSSIBLE)
        arrivals = _reduce_by_next_state(path_scores, reduce)
        advanced = xp.pad(arrivals[:, :-1], ((0, 0), (1, 0), (0, 0)), constant_values=IMPOSSIBLE)
        # An insertion or a deletion leads to the next diagonal, and a copy or a substitution to the one after it.
        next_scores = xp.where(states == DELETE, advanced, next_scores)
        next_scores = xp.where(states == INSERT, arrivals, next_scores)
        return (next_scores, advanced), path_scores

    unreached = xp.full((row_count, input_length, STATE_COUNT), IMPOSSIBLE, xp.float32)
    is_start = (xp.arange(input_length)[None, :, None] == 0) & (states == 0)
    index_sums = xp.arange(input_length + answer_length - 1)
    return scan(advance_diagonal, (xp.where(is_start, 0, unreached), unreached), index_sums)[1]


def _reduce_by_next_state(path_scores: AnyArray, reduce: Reducer) -> AnyArray:
    """Join `(N, T, states, actions)` paths into `(N, T, states)`, as `NEXT_STATES` maps them."""
    xp = path_scores.__array_namespace__()
    copies = path_scores[..., COPY]
    copies_after_edits = reduce(xp.stack([copies[..., 1:4], copies[..., 4:]]), 0)
    return xp.concat([copies[..., :1], reduce(path_scores[..., 1:], -2), copies_after_edits], axis=-1)


def get_final_scores(path_scores: AnyArray, inputs: AnyArray, answers: AnyArray) -> AnyArray:
    """Return the `(N, states)` scores of the complete paths in `path_scores`, from `inputs` to `answers`."""
    xp = inputs.__array_namespace__()
    input_ends = xp.argmax(inputs == END, axis=1)
    answer_ends = xp.argmax(answers == END, axis=1)
    return path_scores[input_ends + answer_ends, xp.arange(len(inputs)), input_ends][..., COPY]


def split_batches(lengths: Array, row_sizes: Array) -> list[Array]:
    """Divide rows into batches that need little padding and memory.

    Args:
        lengths: `(N,)` input lengths. All rows of a batch have the same.
        row_sizes: `(N,)` number of values that each row needs. Those of a batch differ by less than a factor of 2.

    Returns:
        The row indices of each batch.
    """
    size_bits = np.ceil(np.log2(row_sizes)).astype(int)
    order = np.lexsort((size_bits, lengths))
    is_first = (np.diff(lengths[order], prepend=-1) != 0) | (np.diff(size_bits[order], prepend=-1) != 0)
    batches = []
    for rows in np.split(order, np.flatnonzero(is_first))[1:]:
        batch_size = max(1, _MAX_BATCH_VALUES >> size_bits[rows[0]])
        batches += [rows[start : start + batch_size] for start in range(0, len(rows), batch_size)]
    return batches


def pad_rows(tokens: Ragged, rows: Array) -> Array:
    """Return the `rows` of `tokens` as a matrix that is padded with `OUTSIDE`."""
    return tokens.select(rows).to_padded(OUTSIDE)
