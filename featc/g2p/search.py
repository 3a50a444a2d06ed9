"""Beam search for the labels of words under several taggers, in NumPy.

Shapes are for B words of T letters each, with K candidate labels per letter, and for P paths in total.
"""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from featc.g2p import tagger
from featc.g2p.constraints import SearchConstraint
from featc.g2p.tagger import Weights
from featc.neural.beam import backtrace_labels, find_run_starts, find_top_paths
from featc.neural.lstm import run_lstm
from featc.utils.arrays import Array, find_unique_rows

FORBIDDEN = -1e9  # a log probability


class Candidates(NamedTuple):
    """The labels that each letter may have. K is much smaller than the number of labels, which speeds up the search.

    Attributes:
        labels: `(T, B, K)`. The first is label 0.
        log_priors: `(T, B, K)`, added to the logits. `FORBIDDEN` for padding.
    """

    labels: Array
    log_priors: Array

    def select_words(self, mask: Array) -> Candidates:
        """Return the candidates of the words where `mask`, `(B,)`, is true."""
        return Candidates(self.labels[:, mask], self.log_priors[:, mask])

    def select_position(self, position: int, words: Array) -> Candidates:
        """Return the candidates, `(P, K)`, of the letter at `position` in each of `words`, `(P,)`."""
        return Candidates(self.labels[position].take(words, axis=0), self.log_priors[position].take(words, axis=0))

    def reverse_letters(self) -> Candidates:
        """Return the candidates of the reversed words."""
        return Candidates(self.labels[::-1], self.log_priors[::-1])


class Paths(NamedTuple):
    """Label sequences, at least one for each word.

    Attributes:
        words: `(P,)` the index of each path's word, in ascending order.
        labels: `(T, P)`.
        probabilities: `(P,)`.
    """

    words: Array
    labels: Array
    probabilities: Array

    @property
    def word_starts(self) -> Array:
        """The index of each word's first path, `(B,)`."""
        return find_run_starts(self.words)

    def select_words(self, mask: Array) -> Paths:
        """Return the paths of the words where `mask`, `(B,)`, is true, with those words renumbered from 0."""
        indices = np.flatnonzero(mask[self.words])
        return Paths((np.cumsum(mask) - 1)[self.words[indices]], self.labels[:, indices], self.probabilities[indices])

    def find_best(self) -> Array:
        """Return the index of each word's most probable path, `(B,)`."""
        return np.lexsort((-self.probabilities, self.words))[self.word_starts]


def encode_words(weights: Weights, token_ids: Array) -> Array:
    """Run the part of a tagger that does not depend on the labels.

    Args:
        weights: The tagger.
        token_ids: `(T, B, S)` input tokens.

    Returns:
        The encoding of each letter, `(T, B, hidden units)`.
    """
    # There are few distinct inputs, so the first layer's input projection is computed once for each.
    inputs = token_ids.reshape(-1, token_ids.shape[-1])
    unique_indices, inverse = find_unique_rows(inputs)
    inverse = inverse.reshape(token_ids.shape[:2])
    embeddings = tagger.embed_tokens(weights, inputs[unique_indices])
    states = tagger.run_bilstm_layer(weights, embeddings, partial(run_lstm, inverse=inverse))
    states = tagger.add_upper_layer(weights, states, run_lstm)
    return np.asarray(tagger.project_states(weights, embeddings[inverse], states))


def run_beam_search(
    taggers: Sequence[Weights],
    encodings: Sequence[Array],
    candidates: Candidates,
    constraint: SearchConstraint | None,
    beam_width: int,
    pruning_ratio: float,
) -> Paths:
    """Find the most probable label sequences under the mean of the taggers' probabilities.

    Args:
        taggers: The weights of each tagger.
        encodings: The result of `encode_words` for each tagger.
        candidates: The labels to choose from.
        constraint: Excludes the paths that violate the conditions on stress and syllables.
        beam_width: The maximum number of paths per word.
        pruning_ratio: A path is dropped if it has less than this fraction of the best path's probability.

    Returns:
        The paths of all words.
    """
    letter_count, word_count, candidate_count = candidates.labels.shape
    histories = _init_histories(taggers, word_count)
    words = np.arange(word_count)
    path_probabilities = np.ones(word_count)
    states = np.zeros(word_count, np.uint8)
    backpointers = []
    for position in range(letter_count):
        step_candidates = candidates.select_position(position, words)
        step_encodings = [encoding[position][words] for encoding in encodings]
        probabilities = _compute_probabilities(taggers, step_encodings, histories, step_candidates)
        if constraint:
            next_states, is_viable = constraint.advance_states(position, words, states, step_candidates.labels)
            is_valid = is_viable & (step_candidates.log_priors > FORBIDDEN)
            # The floor keeps a valid label whose probability has underflowed.
            probabilities = np.maximum(probabilities, np.float32(1e-30)) * is_valid

        best_by_word = np.maximum.reduceat(path_probabilities * probabilities.max(axis=1), find_run_starts(words))
        # A ratio below 1 keeps the best path despite rounding.
        thresholds = np.minimum(min(pruning_ratio, 0.999) * best_by_word[words] / path_probabilities, 1)
        extensions = np.flatnonzero(probabilities > thresholds.astype(np.float32)[:, None])
        parents, choices = np.divmod(extensions, candidate_count)
        path_probabilities = np.maximum(path_probabilities[parents] * probabilities[parents, choices], 1e-250)
        words = words[parents]
        if len(words) > word_count:
            top_indices = find_top_paths(words, path_probabilities, beam_width)
            parents = parents[top_indices]
            choices = choices[top_indices]
            path_probabilities = path_probabilities[top_indices]
            words = words[top_indices]

        labels = step_candidates.labels[parents, choices]
        if constraint:
            states = next_states[parents, choices]
        histories = _update_histories(taggers, [history[parents] for history in histories], labels)
        backpointers.append((parents, labels))
    return Paths(words, backtrace_labels(backpointers, len(words)), path_probabilities)


def score_paths(
    taggers: Sequence[Weights], encodings: Sequence[Array], candidates: Candidates, words: Array, labels: Array
) -> Array:
    """Compute the log probability of given label sequences.

    Args:
        taggers: The weights of each tagger.
        encodings: The result of `encode_words` for each tagger.
        candidates: The labels over which probabilities are normalized.
        words: `(P,)` the word of each path.
        labels: `(T, P)` the labels of each path.

    Returns:
        The log probabilities, `(P,)`.
    """
    histories = _init_histories(taggers, len(words))
    log_probabilities = np.zeros(len(words))
    for position, step_labels in enumerate(labels):
        step_candidates = candidates.select_position(position, words)
        step_encodings = [encoding[position][words] for encoding in encodings]
        probabilities = _compute_probabilities(taggers, step_encodings, histories, step_candidates)
        log_probabilities += np.log(probabilities[step_candidates.labels == step_labels[:, None]] + 1e-30)
        histories = _update_histories(taggers, histories, step_labels)
    return log_probabilities


def _init_histories(taggers: Sequence[Weights], path_count: int) -> list[Array]:
    return [np.zeros((path_count, len(weights[tagger.DECAY_RATES])), np.float32) for weights in taggers]


def _update_histories(taggers: Sequence[Weights], histories: Sequence[Array], labels: Array) -> list[Array]:
    return [
        tagger.update_history(weights, history, weights[tagger.LABEL_EMBEDDINGS][labels])
        for weights, history in zip(taggers, histories, strict=True)
    ]


def _compute_probabilities(
    taggers: Sequence[Weights], encodings: Sequence[Array], histories: Sequence[Array], candidates: Candidates
) -> Array:
    """Return the mean of the taggers' softmax over one letter's candidates, `(P, K)`."""
    terms = []
    for weights, encoding, history in zip(taggers, encodings, histories, strict=True):
        logits = tagger.compute_logits(weights, tagger.compute_hidden(weights, encoding, history))
        flat_indices = candidates.labels + logits.shape[1] * np.arange(len(logits))[:, None]
        scores = logits.take(flat_indices) + candidates.log_priors
        scores -= scores.max(axis=-1, keepdims=True)
        np.exp(scores, out=scores)
        scores /= len(taggers) * scores.sum(axis=-1, keepdims=True)
        terms.append(scores)
    return np.asarray(sum(terms[1:], terms[0]))
