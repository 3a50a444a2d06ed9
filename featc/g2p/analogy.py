"""Input tokens from the training words that share the longest prefix or suffix with a word, such as its stem."""

import numpy as np

from featc.utils.arrays import Array

# For the prefix match and for the suffix match: the other word's label, and the type of the match.
ANALOGY_TOKENS_PER_LETTER = 4
# A match's type is its length, the letter's distance from its end (both clipped), and whether it is a whole word.
_LENGTH_BUCKETS = 10
_DISTANCE_BUCKETS = 5
_MATCH_TYPE_COUNT = _LENGTH_BUCKETS * _DISTANCE_BUCKETS * 2
_HASH_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)


def count_analogy_tokens(label_count: int) -> int:
    """Return the number of token ids that analogies add: per direction, `label_count` labels and then the types."""
    return 2 * (label_count + _MATCH_TYPE_COUNT)


def append_analogy_features(token_features: Array, label_features: Array) -> Array:
    """Extend the features of the input tokens to the analogy tokens, which get the features of their labels.

    Args:
        token_features: `(tokens, F)`.
        label_features: `(labels, G)`.

    Returns:
        A block-diagonal float32 matrix, `(tokens + count_analogy_tokens(labels), F + 2 * G)`.
    """
    scale = np.sqrt(label_features.sum(axis=1).mean())
    analogy_features = np.kron(np.eye(2), np.pad(label_features, ((0, _MATCH_TYPE_COUNT), (0, 0))) / scale)
    token_rows = np.pad(token_features, ((0, 0), (0, analogy_features.shape[1])))
    analogy_rows = np.pad(analogy_features, ((0, 0), (token_features.shape[1], 0)))
    return np.vstack([token_rows, analogy_rows]).astype(np.float32)


class AnalogyIndex:
    """The prefixes and suffixes of the training words.

    Args:
        graphones: `(N,)` the training words as by `encode_graphones`, with a 0 before and after each word.
        label_count: The number of labels.
        first_token: The id of the first analogy token.
    """

    def __init__(self, graphones: Array, label_count: int, first_token: int) -> None:
        letters, labels = np.divmod(graphones.astype(np.intp), label_count)
        self._prefixes = _PrefixIndex(letters, labels, label_count)
        self._suffixes = _PrefixIndex(letters[::-1], labels[::-1], label_count)
        self._token_offsets = first_token + np.array([0, 0, 1, 1]) * (count_analogy_tokens(label_count) // 2)

    def compute_tokens(self, letters: Array) -> Array:
        """Match words against the index.

        Args:
            letters: `(N,)` token ids of letters, with a 0 before and after each word.

        Returns:
            `(N, 4)` token ids: the label and type of the prefix match, then of the suffix match. 0 outside a match.
        """
        matches = np.hstack([self._prefixes.find_matches(letters), self._suffixes.find_matches(letters[::-1])[::-1]])
        return np.asarray(np.where(matches < 0, 0, matches + self._token_offsets), np.int32)


class _PrefixIndex:
    """Maps each prefix of a training word to the two shortest distinct words that start with it."""

    def __init__(self, letters: Array, labels: Array, label_count: int) -> None:
        hashes, prefix_lengths, word_ends = _hash_prefixes(letters)
        self._labels = labels
        self._label_count = label_count
        self._word_hashes = hashes[word_ends - 1]
        self._remaining_lengths = word_ends - 1 - np.arange(len(letters))
        indices = np.flatnonzero(prefix_lengths)
        indices = indices[np.lexsort((self._word_hashes[indices], self._remaining_lengths[indices], hashes[indices]))]
        is_distinct = (np.diff(hashes[indices]) != 0) | (np.diff(self._word_hashes[indices]) != 0)
        indices = indices[np.append(True, is_distinct)]
        self._keys, group_starts, group_sizes = np.unique(hashes[indices], return_index=True, return_counts=True)
        # Each is the index of the prefix's last letter in the training words.
        self._first_candidates = indices[group_starts]
        self._second_candidates = indices[group_starts + (group_sizes > 1)]

    def find_matches(self, letters: Array) -> Array:
        """Return `(N, 2)`: within each word's longest match, the other word's label and the type; elsewhere -1."""
        hashes, prefix_lengths, word_ends = _hash_prefixes(letters)
        word_hashes = hashes[word_ends - 1]
        key_indices = np.minimum(np.searchsorted(self._keys, hashes), len(self._keys) - 1)
        # A word must not match itself, or training would teach the taggers only to copy.
        first_candidates = self._first_candidates[key_indices]
        is_same_word = self._word_hashes[first_candidates] == word_hashes
        candidates = np.where(is_same_word, self._second_candidates[key_indices], first_candidates)
        has_prefix = (self._keys[key_indices] == hashes) & (prefix_lengths > 0)
        is_matched = has_prefix & (self._word_hashes[candidates] != word_hashes)

        matched_indices = np.flatnonzero(is_matched)
        match_ends = np.flatnonzero(is_matched & ~np.roll(is_matched, -1))
        last_indices = match_ends[np.searchsorted(match_ends, matched_indices)]
        distances = last_indices - matched_indices
        length_buckets = np.minimum(prefix_lengths[last_indices], _LENGTH_BUCKETS) - 1
        distance_buckets = np.minimum(distances, _DISTANCE_BUCKETS - 1)
        is_whole_word = self._remaining_lengths[candidates[last_indices]] == 0
        match_types = (length_buckets * _DISTANCE_BUCKETS + distance_buckets) * 2 + is_whole_word
        matches = np.full((len(letters), 2), -1)
        matches[matched_indices, 0] = self._labels[candidates[last_indices] - distances]
        matches[matched_indices, 1] = self._label_count + match_types
        return matches


def _hash_prefixes(letters: Array) -> tuple[Array, Array, Array]:
    """For each index of zero-delimited words, return the hash and length of the prefix up to it, and its word's end."""
    indices = np.arange(len(letters))
    prefix_lengths = indices - np.maximum.accumulate(np.where(letters == 0, indices, 0))
    word_ends = np.minimum.accumulate(np.where(letters == 0, indices, len(indices))[::-1])[::-1]
    hashes = np.zeros(len(letters), np.uint64)
    active = np.flatnonzero(prefix_lengths == 1)
    while len(active):
        mixed = (hashes[active - 1] + letters[active].astype(np.uint64)) * _HASH_MULTIPLIER
        hashes[active] = mixed ^ mixed >> np.uint64(29)
        active = active[letters[active + 1] > 0] + 1
    return hashes, prefix_lengths, word_ends
