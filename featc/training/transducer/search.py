"""Beam search for the probable edit sequences of words, in NumPy. Shapes are for B words of T tokens, and P paths."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from featc.neural.beam import backtrace_labels, find_run_starts, find_top_paths
from featc.training.transducer.edits import (
    COPY,
    DELETE,
    FIRST_SEGMENT,
    IMPOSSIBLE,
    INSERT,
    NEXT_STATES,
    OUTSIDE,
    SUBSTITUTE,
)
from featc.utils.arrays import Array, Ragged


class Paths(NamedTuple):
    """Edit sequences in progress, sorted by word. Each array is `(P,)`.

    Attributes:
        words: The index of the word.
        input_indices: The position of the pointer, which is T once the path has stopped.
        answer_indices: The number of written segments.
        states: The edit state.
        previous: The last written token.
        scores: The log probability.
    """

    words: Array
    input_indices: Array
    answer_indices: Array
    states: Array
    previous: Array
    scores: Array


class Answers(NamedTuple):
    """Answers for several words, sorted by word.

    Attributes:
        words: `(P,)` index of the word.
        ids: The segment ids of each answer.
        scores: `(P,)` log probabilities.
    """

    words: Array
    ids: Ragged
    scores: Array

    def select(self, indices: Array) -> Answers:
        """Return the answers at `indices`."""
        return Answers(self.words[indices], self.ids.select(indices), self.scores[indices])


def merge_answers(parts: Sequence[Answers]) -> Answers:
    """Return the answers of all `parts`, sorted by word and otherwise in their order. Of equal ones, keep the first."""
    empty = Answers(np.zeros(0, np.intp), Ragged.from_sequences([]), np.zeros(0))
    words, ids, scores = zip(empty, *parts, strict=True)
    answers = Answers(np.concatenate(words), Ragged.concatenate(ids), np.concatenate(scores))
    first_indices: dict[tuple[int, ...], int] = {}
    for index, (word, answer) in enumerate(zip(answers.words.tolist(), answers.ids.tolist(), strict=True)):
        first_indices.setdefault((word, *answer), index)
    indices = np.fromiter(first_indices.values(), np.intp)
    return answers.select(indices[np.argsort(answers.words[indices], kind="stable")])


def run_beam_search(
    inputs: Array,
    score_edits: Callable[[Paths], tuple[Array, Array, Array]],
    max_length: int,
    beam_width: int,
    pruning_margin: float,
) -> Answers:
    """Find the most probable edit sequences. Several may write one answer.

    Args:
        inputs: `(B, T)` tokens, without padding.
        score_edits: Returns `network.score_edits` for unfinished paths.
        max_length: A path that has written this many segments inserts no more, so that the search ends.
        beam_width: The maximum number of paths for each word.
        pruning_margin: A path is dropped if its score is this far below the best of its word.

    Returns:
        The answer of each path, with the score of that path. Each word has at least one.
    """
    word_count, input_length = inputs.shape
    zeros = np.zeros(word_count, np.intp)
    paths = Paths(np.arange(word_count), zeros, zeros, zeros, zeros + OUTSIDE, np.zeros(word_count, np.float32))
    backpointers = []
    while (is_active := paths.input_indices < input_length).any():
        active_paths = Paths(*(values[is_active] for values in paths))
        edit_scores = _join_edit_scores(*score_edits(active_paths), active_paths.answer_indices < max_length)
        # A finished path has one extension, in the column of `COPY`, which changes nothing.
        scores = np.full((len(paths.words), edit_scores.shape[1]), IMPOSSIBLE, np.float32)
        scores[:, 0] = 0
        scores[is_active] = edit_scores
        scores += paths.scores[:, None]
        parents, edits = _select_extensions(paths.words, scores, beam_width, pruning_margin)
        parent_paths = Paths(*(values[parents] for values in paths))._replace(scores=scores[parents, edits])
        paths, written = _apply_edits(inputs, parent_paths, edits, (scores.shape[1] - 2) // 2)
        backpointers.append((parents, written))
    tokens = backtrace_labels(backpointers, len(paths.words)).T
    return Answers(paths.words, Ragged.from_padded(np.maximum(tokens - FIRST_SEGMENT, -1), -1), paths.scores)


def _join_edit_scores(actions: Array, substitutions: Array, insertions: Array, can_insert: Array) -> Array:
    """Return the `(P, 2 + 2V)` scores of a copy, a deletion, each substitution and each insertion."""
    insertion_scores = np.where(can_insert, actions[:, INSERT], IMPOSSIBLE)
    scores = np.hstack(
        [actions[:, [COPY, DELETE]], actions[:, [SUBSTITUTE]] + substitutions, insertion_scores[:, None] + insertions]
    )
    return np.asarray(scores)


def _select_extensions(words: Array, scores: Array, beam_width: int, pruning_margin: float) -> tuple[Array, Array]:
    """Return the row and the column of the best `scores` `(P, edits)` of each of `words`, the best first."""
    best_scores = np.maximum.reduceat(scores.max(axis=1), find_run_starts(words))
    thresholds = best_scores[words] - pruning_margin
    parents, edits = np.nonzero(scores >= thresholds[:, None])
    top_indices = find_top_paths(words[parents], scores[parents, edits], beam_width)
    return parents[top_indices], edits[top_indices]


def _apply_edits(inputs: Array, paths: Paths, edits: Array, token_count: int) -> tuple[Paths, Array]:
    """Return `paths` after the columns `edits` of `_join_edit_scores`, and the written tokens or `OUTSIDE`."""
    actions = np.repeat([COPY, DELETE, SUBSTITUTE, INSERT], [1, 1, token_count, token_count])[edits]
    is_active = paths.input_indices < inputs.shape[1]
    copied = np.where(is_active, inputs[paths.words, np.where(is_active, paths.input_indices, 0)], OUTSIDE)
    written = np.select([actions == COPY, actions == DELETE], [copied, OUTSIDE], (edits - 2) % token_count)
    is_written = written != OUTSIDE
    next_paths = paths._replace(
        input_indices=paths.input_indices + (is_active & (actions != INSERT)),
        answer_indices=paths.answer_indices + is_written,
        states=NEXT_STATES[paths.states, actions],
        previous=np.where(is_written, written, paths.previous),
    )
    return next_paths, written
