"""An interpolated Kneser-Ney n-gram model of labelled letters. It memorizes stems better than a small network."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from featc.utils.arrays import Array

_HASH_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)


@dataclass(frozen=True)
class _SortedTable:
    keys: Array
    values: Array

    def get_values(self, keys: Array) -> Array:
        """Return the value of each of `keys`, or 0 for a missing key."""
        # Sorted queries are much faster, because they access the table sequentially.
        order = np.argsort(keys)
        indices = np.empty(len(keys), np.intp)
        indices[order] = np.minimum(np.searchsorted(self.keys, keys[order]), len(self.keys) - 1)
        return np.where(self.keys[indices] == keys, self.values[indices], 0)


class NgramModel:
    """A language model of words, estimated from a word list.

    Args:
        tokens: `(N,)` positive token ids, with a 0 before and after each word.
        max_order: The length of the longest n-gram.
        discounts: What is subtracted from counts of one, two, and three or more, for unseen n-grams.
    """

    def __init__(self, tokens: Array, max_order: int, discounts: Sequence[float]) -> None:
        self._vocabulary_size = len(np.unique(tokens))
        # For each order from 1: the discounted probability of each n-gram, and the backoff weight of each context.
        self._tables: list[tuple[_SortedTable, _SortedTable]] = []
        context_hashes, context_lengths = _hash_contexts(tokens, max_order)
        indices: Array = np.arange(1, len(tokens))
        counts: Array = np.ones(len(indices))
        for order in range(max_order, 0, -1):
            hashes = context_hashes[order - 1]
            # Continuation counts: an n-gram counts once per distinct preceding token, unless it starts its word.
            counts = np.where(context_lengths[indices] < order, counts, 1)
            ngrams, unique_indices, inverse = _find_unique(_hash_ngrams(hashes[indices], tokens[indices]))
            indices = indices[unique_indices]
            counts = np.bincount(inverse, counts)
            contexts, context_indices = np.unique(hashes[indices], return_inverse=True)
            ngram_discounts = np.array([0, *discounts])[np.minimum(counts, 3).astype(int)]
            context_totals = np.bincount(context_indices, counts)
            probabilities = (counts - ngram_discounts) / context_totals[context_indices]
            backoff_weights = np.bincount(context_indices, ngram_discounts) / context_totals
            self._tables.insert(0, (_SortedTable(ngrams, probabilities), _SortedTable(contexts, backoff_weights)))

    def compute_log_probabilities(self, tokens: Array) -> Array:
        """Return `(N - 1,)`: the log probability of each of `tokens`, `(N,)`, after the first, given its context."""
        context_hashes, _ = _hash_contexts(tokens, len(self._tables))
        # The candidates for one word share most n-grams, so each distinct n-gram is looked up once.
        _, unique_indices, inverse = _find_unique(_hash_ngrams(context_hashes[-1], tokens))
        probabilities = np.full(len(unique_indices), 1 / self._vocabulary_size)
        active = np.arange(len(unique_indices))
        for (ngram_table, backoff_table), hashes in zip(self._tables, context_hashes, strict=True):
            backoff_weights = backoff_table.get_values(hashes[unique_indices[active]])
            # If a context is unseen, so is every longer one.
            is_seen = backoff_weights > 0
            active = active[is_seen]
            indices = unique_indices[active]
            discounted = ngram_table.get_values(_hash_ngrams(hashes[indices], tokens[indices]))
            probabilities[active] = discounted + backoff_weights[is_seen] * probabilities[active]
        return np.asarray(np.log(probabilities)[inverse[1:]])


def _find_unique(keys: Array) -> tuple[Array, Array, Array]:
    """Like `np.unique` with index and inverse, but the index is of any occurrence: the first needs a slower sort."""
    unique_keys, inverse = np.unique(keys, return_inverse=True)
    unique_indices = np.empty(len(unique_keys), np.intp)
    unique_indices[inverse] = np.arange(len(keys))
    return unique_keys, unique_indices, inverse


def _hash_ngrams(context_hashes: Array, tokens: Array) -> Array:
    return np.asarray(context_hashes * _HASH_MULTIPLIER + tokens.astype(np.uint64))


def _hash_contexts(tokens: Array, max_order: int) -> tuple[list[Array], Array]:
    """Return, for each length below `max_order`, a hash of that many tokens before each index, within its word.

    The second result is the length of the longest such context at each index.
    """
    indices = np.arange(len(tokens))
    context_lengths = indices - np.roll(np.maximum.accumulate(np.where(tokens == 0, indices, 0)), 1)
    hashes = [np.zeros(len(tokens), np.uint64)]
    for length in range(1, max_order):
        extended = (hashes[-1] + np.roll(tokens, length).astype(np.uint64) + np.uint64(1)) * _HASH_MULTIPLIER
        hashes.append(np.where(context_lengths >= length, extended ^ extended >> np.uint64(29), hashes[-1]))
    return hashes, context_lengths
