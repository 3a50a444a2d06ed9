"""The distribution over answers of a network that fills each slot independently.

An answer is the symbols of the slots without the pads, so its probability is a sum over all placements of the pads.
Every function takes log probabilities whose last axis is the `A` symbols, followed by the pad.
"""

import heapq
from collections.abc import Iterator
from itertools import count
from typing import NamedTuple

import numpy as np

from featc.utils.arrays import Array

# Priorities are rounded, so that rounding errors do not turn a tie into a breadth-first search.
_PRIORITY_DECIMALS = 9


class RankedAnswer(NamedTuple):
    """A result of `search_answers`.

    Attributes:
        symbols: The answer, or None if the search reached its limit.
        log_probability: That of the answer or, at the limit, an upper bound for all remaining answers.
    """

    symbols: tuple[int, ...] | None
    log_probability: float


def sum_placements(log_probabilities: Array, answers: Array) -> Array:
    """Return the `(N,)` log probability of one answer for each row.

    Args:
        log_probabilities: `(N, slots, A + 1)`.
        answers: `(N, length)` symbols, padded at the end with `A`.
    """
    row_count, _, symbol_count = log_probabilities.shape
    # `totals[:, i]` is the log probability that the slots so far hold the first `i` symbols.
    totals = np.full((row_count, answers.shape[1] + 1), -np.inf)
    totals[:, 0] = 0
    for slot in log_probabilities.swapaxes(0, 1):
        advanced = totals[:, :-1] + np.take_along_axis(slot, answers, axis=1)
        totals += slot[:, -1:]
        totals[:, 1:] = np.logaddexp(totals[:, 1:], advanced)
    return totals[np.arange(row_count), (answers != symbol_count - 1).sum(axis=1)]


def search_answers(log_probabilities: Array, max_prefix_count: int) -> Iterator[RankedAnswer]:
    """Yield the answers of one row in descending order of probability, by an A* search over their prefixes.

    Args:
        log_probabilities: `(slots, A + 1)`.
        max_prefix_count: The search ends with an upper bound once it has queued this many prefixes.
    """
    symbols = log_probabilities[:, :-1]
    skips = _compute_skips(log_probabilities[:, -1])
    bounds = _compute_bounds(log_probabilities, skips)
    counter = count()
    # An entry has the end slots of its prefix without the last symbol, or None if it is a whole answer.
    queue: list[tuple[float, int, int, float, tuple[int, ...], Array | None]] = []

    def push_entry(score: float, prefix: tuple[int, ...], ends: Array | None) -> None:
        if score > -np.inf:
            heapq.heappush(queue, (-round(score, _PRIORITY_DECIMALS), -len(prefix), next(counter), score, prefix, ends))

    def expand_prefix(prefix: tuple[int, ...], ends: Array) -> None:
        """Queue `prefix` and its extensions. `ends[s]` is the log probability that the first `s` slots hold it."""
        push_entry(float(ends[-1]), prefix, None)
        scores = np.logaddexp.reduce((ends[:-1] + bounds[1:])[:, None] + symbols, axis=0)
        for symbol, score in enumerate(scores.tolist()):
            push_entry(score, (*prefix, symbol), ends)

    expand_prefix((), skips[0])
    while queue:
        *_, score, prefix, ends = heapq.heappop(queue)
        if ends is None:
            yield RankedAnswer(prefix, score)
        elif len(queue) >= max_prefix_count:
            yield RankedAnswer(None, score)
            return
        else:
            last_slots = ends[:-1] + symbols[:, prefix[-1]]
            expand_prefix(prefix, np.logaddexp.reduce(last_slots[:, None] + skips[1:], axis=0))


def _compute_skips(pads: Array) -> Array:
    """Return the `(slots + 1, slots + 1)` log probability that all slots in `range(start, stop)` are pads."""
    skips = np.full((len(pads) + 1, len(pads) + 1), -np.inf)
    for start in range(len(pads) + 1):
        skips[start, start] = 0
        skips[start, start + 1 :] = np.cumsum(pads[start:])
    return skips


def _compute_bounds(log_probabilities: Array, skips: Array) -> Array:
    """Return, for each start slot, an upper bound on the log probability of any one answer from there on."""
    bounds = np.zeros(len(skips))
    bounds_by_symbol = np.full(log_probabilities.shape[1] - 1, -np.inf)
    for start in reversed(range(len(log_probabilities))):
        slot = log_probabilities[start]
        bounds_by_symbol = np.logaddexp(slot[:-1] + bounds[start + 1], slot[-1] + bounds_by_symbol)
        bounds[start] = bounds_by_symbol.max(initial=skips[start, -1])
    return bounds
