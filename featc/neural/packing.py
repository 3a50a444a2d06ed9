"""Packs words of any length into batches of one shape, so that the training step is compiled once."""

import heapq
import itertools
from collections.abc import Iterator

import numpy as np

from featc.utils.arrays import Array, concatenate_ranges

_MIN_QUEUED_FRACTION = 0.98


def pack_words(
    starts: Array, ends: Array, shape: tuple[int, int], rng: np.random.Generator
) -> Iterator[tuple[Array, Array]]:
    """Generate batches endlessly, with several words in each sequence. A word longer than a sequence is split.

    Args:
        starts: `(words,)` the index of each word's first letter, which is never 0.
        ends: `(words,)` the index after each word's last letter.
        shape: The sequence length T and the batch size B.
        rng: Shuffles the words for each epoch.

    Yields:
        The letter indices `(T, B)`, with 0 for padding, and a mask `(T, B)` that is true at padding and at the first
        letter of each word.
    """
    sequence_length, batch_size = shape
    cell_count = sequence_length * batch_size
    segments = [
        (start, min(sequence_length, word_end - start))
        for word_start, word_end in zip(starts.tolist(), ends.tolist(), strict=True)
        for start in range(word_start, word_end, sequence_length)
    ]
    stream = (segments[i] for _epoch in itertools.count() for i in rng.permutation(len(segments)).tolist())
    queue: list[tuple[int, int]] = []
    while True:
        queued_letter_count = sum(length for _, length in queue)
        while queued_letter_count < _MIN_QUEUED_FRACTION * sequence_length * batch_size:
            queue.append(next(stream))
            queued_letter_count += queue[-1][1]
        placements, queue = assign_segments(queue, sequence_length, batch_size)
        first_cells, segment_starts, lengths = np.array(placements).T
        letter_indices = np.zeros(cell_count, np.int32)
        letter_indices[concatenate_ranges(first_cells, lengths)] = concatenate_ranges(segment_starts, lengths)
        is_start = letter_indices == 0
        is_start[first_cells] = True
        yield letter_indices.reshape(batch_size, sequence_length).T, is_start.reshape(batch_size, sequence_length).T


def assign_segments(
    segments: list[tuple[int, int]], sequence_length: int, batch_size: int
) -> tuple[list[tuple[int, int, int]], list[tuple[int, int]]]:
    """Append each segment, longest first, to the shortest sequence.

    Args:
        segments: The `(start, length)` of each.
        sequence_length: The capacity of a sequence.
        batch_size: The number of sequences.

    Returns:
        `(first cell, start, length)` for the segments that fit, and the segments that do not.
    """
    heap = [(0, sequence_index) for sequence_index in range(batch_size)]
    placements = []
    remaining_segments = []
    for start, length in sorted(segments, key=lambda segment: -segment[1]):
        used_length, sequence_index = heap[0]
        if used_length + length > sequence_length:
            remaining_segments.append((start, length))
        else:
            heapq.heapreplace(heap, (used_length + length, sequence_index))
            placements.append((sequence_index * sequence_length + used_length, start, length))
    return placements, remaining_segments
