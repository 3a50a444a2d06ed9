"""The steps of a beam search over many words at once. Its P paths are flat arrays, sorted by word."""

from collections.abc import Sequence

import numpy as np

from featc.utils.arrays import Array


def find_run_starts(words: Array) -> Array:
    """Return the index of each word's first path in `words` `(P,)`."""
    return np.flatnonzero(np.diff(words, prepend=-1))


def find_top_paths(words: Array, scores: Array, beam_width: int) -> Array:
    """Return the indices of the `beam_width` highest `scores` `(P,)` for each of `words` `(P,)`, the highest first."""
    order = np.lexsort((-scores, words))
    ranks = np.arange(len(order)) - np.searchsorted(words, words)
    return order[ranks < beam_width]


def backtrace_labels(backpointers: Sequence[tuple[Array, Array]], path_count: int) -> Array:
    """Return the labels `(steps, P)` of the `path_count` final paths, from each step's `backpointers`."""
    reversed_labels = []
    indices = np.arange(path_count)
    for parents, labels in reversed(backpointers):
        reversed_labels.append(labels[indices])
        indices = parents[indices]
    return np.array(reversed_labels[::-1])
