"""Finds the edit sequence that a transducer is trained to take for each row. It does not depend on the system."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from featc.training.transducer.edits import (
    ACTION_COUNT,
    COPY,
    DELETE,
    END,
    IMPOSSIBLE,
    INSERT,
    NEXT_STATES,
    OUTSIDE,
    STATE_COUNT,
    SUBSTITUTE,
    join_columns,
)
from featc.training.transducer.lattice import (
    Diagonal,
    EditScorer,
    get_final_scores,
    pad_rows,
    run_lattice,
    scan_in_python,
    split_batches,
)
from featc.utils.arrays import Array, Ragged

_ACTIONS = np.arange(ACTION_COUNT)
# The last action in each edit state.
_LAST_ACTIONS = np.array([COPY, SUBSTITUTE, DELETE, INSERT, COPY, COPY, COPY])
_ACTION_COSTS = np.float32([0, 1.2, 1, 1])
# The cost of starting or ending a run of copies, which keeps edits together.
_SWITCH_COST = 0.3
# Of equal paths, the one that inserts and deletes last wins: `need` takes `ed` after its `d`, not `de` before it.
_DELAY_REWARD = 1e-3
_REALIGNMENT_COUNT = 2
# The number of pseudo-counts with which the frequency of an edit is interpolated with that after any edit.
_SMOOTHING_COUNT = 5


class Edits(NamedTuple):
    """The S edits of several rows, sorted by row and then by time. Each array is `(S,)`.

    Attributes:
        rows: The index of the row.
        input_indices: The position of the pointer.
        answer_indices: The number of segments that have been written.
        states: The edit state before the edit.
        actions: The action.
        previous: The last token that has been written, or `OUTSIDE`.
        expected: The next token of the answer.
    """

    rows: Array
    input_indices: Array
    answer_indices: Array
    states: Array
    actions: Array
    previous: Array
    expected: Array


class TrainingRows(NamedTuple):
    """The N aligned rows that a transducer trains on.

    Attributes:
        inputs: The input tokens.
        other_inputs: `(N, K)` standardized label and number inputs.
        answers: The segment ids of the answers.
        edits: The edits that rewrite each input as its answer.
    """

    inputs: Ragged
    other_inputs: Array
    answers: Ragged
    edits: Edits

    @classmethod
    def from_columns(cls, columns: Sequence[Ragged], other_inputs: Array, answers: Ragged) -> TrainingRows:
        """Align the segment ids of the input `columns` with those of `answers`. `other_inputs` is stored as it is."""
        inputs = join_columns(columns)
        return cls(inputs, other_inputs, answers, align_words(inputs, join_columns([answers])))


def align_words(inputs: Ragged, answers: Ragged) -> Edits:
    """Return a least-cost edit sequence from each of the tokens `inputs` to its `answers`, both from `join_columns`.

    Rows are then realigned by how often each edit follows another, so that one affix has the same edits in all rows.
    """
    edits = _find_best_edits(inputs, answers, _score_by_cost)
    token_count = int(answers.flat.max()) + 1
    for _ in range(_REALIGNMENT_COUNT):
        edits = _find_best_edits(inputs, answers, _EditBigrams(edits, token_count).score_edits)
    return edits


def _score_by_cost(diagonal: Diagonal) -> Array:
    answer_indices = diagonal.answer_indices
    is_switch = (_LAST_ACTIONS[:, None] == COPY) != (_ACTIONS == COPY)
    delays = np.float32(answer_indices / len(answer_indices))[:, None, None] * (_ACTIONS >= DELETE)
    return np.asarray(_DELAY_REWARD * delays - _ACTION_COSTS - _SWITCH_COST * is_switch, np.float32)


class _EditBigrams:
    """The probability of an edit after another. An edit is its action and what it writes, unless that is a copy."""

    def __init__(self, edits: Edits, token_count: int) -> None:
        self._token_count = token_count
        previous_edits = self._encode_edits(_LAST_ACTIONS[edits.states], edits.previous)
        next_edits = self._encode_edits(edits.actions, edits.expected)
        # Code 0 stands for all edits that never occur, which keeps the table small for a large inventory.
        observed_edits = np.union1d(previous_edits, next_edits)
        self._codes = np.zeros(ACTION_COUNT * token_count, np.intp)
        self._codes[observed_edits] = 1 + np.arange(len(observed_edits))
        counts = np.zeros((1 + len(observed_edits),) * 2, np.float32)
        np.add.at(counts, (self._codes[previous_edits], self._codes[next_edits]), 1)
        counts += _SMOOTHING_COUNT * (counts.sum(axis=0) + 1) / len(next_edits)
        self._log_probabilities = np.log(counts / counts.sum(axis=1, keepdims=True))

    def score_edits(self, diagonal: Diagonal) -> Array:
        """Return the log probability of each edit of `diagonal` after the last."""
        previous_codes = self._codes[self._encode_edits(_LAST_ACTIONS, diagonal.previous[..., None])]
        next_codes = self._codes[self._encode_edits(_ACTIONS, diagonal.expected[..., None])]
        return np.asarray(self._log_probabilities[previous_codes[..., None], next_codes[..., None, :]])

    def _encode_edits(self, actions: Array, tokens: Array) -> Array:
        is_named = (actions == SUBSTITUTE) | (actions == INSERT) | ((actions == COPY) & (tokens == END))
        return np.asarray(actions * self._token_count + np.where(is_named, tokens, OUTSIDE))


def _find_best_edits(inputs: Ragged, answers: Ragged, score_edits: EditScorer) -> Edits:
    row_sizes = inputs.lengths * (inputs.lengths + answers.lengths) * STATE_COUNT * ACTION_COUNT
    parts = []
    for rows in split_batches(inputs.lengths, row_sizes):
        batch_inputs = pad_rows(inputs, rows)
        batch_answers = pad_rows(answers, rows)
        path_scores = run_lattice(batch_inputs, batch_answers, score_edits, np.max, scan_in_python)
        parts += [
            part._replace(rows=rows[part.rows]) for part in _backtrace_edits(path_scores, batch_inputs, batch_answers)
        ]
    edits = Edits(*map(np.concatenate, zip(*parts, strict=True)))
    order = np.lexsort((edits.input_indices + edits.answer_indices, edits.rows))
    return Edits(*(values[order] for values in edits))


def _backtrace_edits(path_scores: Array, inputs: Array, answers: Array) -> list[Edits]:
    """Return the last edit of each row's best path, then the edit before it, and so on."""
    rows = np.arange(len(inputs))
    input_indices = np.argmax(inputs == END, axis=1)
    answer_indices = np.argmax(answers == END, axis=1)
    states = get_final_scores(path_scores, inputs, answers).argmax(axis=1)
    actions = np.full(len(rows), COPY)
    parts = []
    while len(rows):
        previous = np.where(answer_indices > 0, answers[rows, answer_indices - 1], OUTSIDE)
        edits = Edits(rows, input_indices, answer_indices, states, actions, previous, answers[rows, answer_indices])
        parts.append(edits)
        edits = Edits(*(values[input_indices + answer_indices > 0] for values in edits))
        rows = edits.rows
        actions = _LAST_ACTIONS[edits.states]
        input_indices = edits.input_indices - (actions != INSERT)
        answer_indices = edits.answer_indices - (actions != DELETE)
        scores = path_scores[input_indices + answer_indices, rows, input_indices, :, actions]
        states = np.where(NEXT_STATES.T[actions] == edits.states[:, None], scores, IMPOSSIBLE).argmax(axis=1)
    return parts
