"""Packs training rows into batches of one shape, so that one program is compiled for any number of rows."""

from typing import NamedTuple

import numpy as np

from featc.neural.packing import assign_segments
from featc.training.transducer.alignment import Edits
from featc.training.transducer.edits import END, INSERT, OUTSIDE, SUBSTITUTE
from featc.training.transducer.network import gather_windows
from featc.utils.arrays import AnyArray, Array, Ragged, concatenate_ranges, round_up

# A batch of this size stays in a core's cache.
_BATCH_POSITIONS = 1024
_MIN_SEQUENCE_LENGTH = 32
# Sizes are rounded up to these multiples, so that most splits of a task have one shape.
_SEQUENCE_COUNT_MULTIPLE = 8
_CAPACITY_FRACTION = 8


class Batch(NamedTuple):
    """B sequences of T positions that hold R rows, their S edits, and the W edits among them that write a new segment.

    Attributes:
        windows: `(window size, T, B)` tokens.
        continuation_mask: `(T, B, 1)`: 0 at the first position of a row and at padding, and otherwise 1.
        other_inputs: `(R, K)` label and number inputs.
        rows: `(S,)` index in `other_inputs`.
        positions: `(S,)` flat index of the pointer in `(T, B)`.
        previous: `(S,)` last written token.
        leads: `(S,)` number of written segments minus the position of the pointer in its row.
        states: `(S,)` edit state.
        actions: `(S,)` expected action, or -1 for padding.
        write_indices: `(W,)` index of each substitution or insertion among the edits.
        written: `(W,)` expected token, or `OUTSIDE` for padding.
    """

    windows: AnyArray
    continuation_mask: AnyArray
    other_inputs: AnyArray
    rows: AnyArray
    positions: AnyArray
    previous: AnyArray
    leads: AnyArray
    states: AnyArray
    actions: AnyArray
    write_indices: AnyArray
    written: AnyArray


def pack_batches(inputs: Ragged, other_inputs: Array, edits: Edits, rng: np.random.Generator) -> list[Batch]:
    """Put each row into one batch.

    Args:
        inputs: The tokens of each row.
        other_inputs: `(N, K)`.
        edits: The edits of each row.
        rng: Decides which rows share a batch.

    Returns:
        Batches of one shape.
    """
    length = round_up(int(inputs.lengths.max()), _MIN_SEQUENCE_LENGTH)
    sequences, starts = _assign_rows(inputs.lengths, length, rng)
    sequence_count = int(sequences.max()) + 1
    max_width = max(1, _BATCH_POSITIONS // length)
    batch_count = -(-sequence_count // max_width)
    width = min(max_width, round_up(-(-sequence_count // batch_count), _SEQUENCE_COUNT_MULTIPLE))
    columns, row_batches = np.divmod(sequences, batch_count)

    tokens = np.full((batch_count, width, length), OUTSIDE, np.int32)
    tokens.reshape(-1)[concatenate_ranges((row_batches * width + columns) * length + starts, inputs.lengths)] = (
        inputs.flat
    )
    positions = (starts[edits.rows] + edits.input_indices) * width + columns[edits.rows]
    is_write = np.isin(edits.actions, (SUBSTITUTE, INSERT))
    edit_batches = row_batches[edits.rows]
    row_capacity, edit_capacity, write_capacity = (
        round_up(int(np.bincount(indices, minlength=1).max()) or 1, width * length // _CAPACITY_FRACTION)
        for indices in (row_batches, edit_batches, edit_batches[is_write])
    )
    batches = []
    for batch_tokens, rows, indices in zip(
        tokens, _group_indices(row_batches), _group_indices(edit_batches), strict=True
    ):
        batch_edits = Edits(*(values[indices] for values in edits))
        write_indices = np.flatnonzero(is_write[indices])
        is_continued = (batch_tokens != OUTSIDE) & ~np.isin(np.roll(batch_tokens, 1, axis=1), (END, OUTSIDE))
        batch = Batch(
            windows=gather_windows(batch_tokens.T),
            continuation_mask=np.float32(is_continued.T[..., None]),
            other_inputs=np.pad(np.float32(other_inputs[rows]), ((0, row_capacity - len(rows)), (0, 0))),
            rows=_pad_integers(np.searchsorted(rows, batch_edits.rows), edit_capacity),
            positions=_pad_integers(positions[indices], edit_capacity),
            previous=_pad_integers(batch_edits.previous, edit_capacity),
            leads=_pad_integers(batch_edits.answer_indices - batch_edits.input_indices, edit_capacity),
            states=_pad_integers(batch_edits.states, edit_capacity),
            actions=_pad_integers(batch_edits.actions, edit_capacity, -1),
            write_indices=_pad_integers(write_indices, write_capacity),
            written=_pad_integers(batch_edits.expected[write_indices], write_capacity, OUTSIDE),
        )
        batches.append(batch)
    return batches


def _assign_rows(lengths: Array, sequence_length: int, rng: np.random.Generator) -> tuple[Array, Array]:
    """Return the `(N,)` sequence of each row and its start in it."""
    segments = [(row, int(lengths[row])) for row in rng.permutation(len(lengths)).tolist()]
    first_cells = np.zeros(len(lengths), np.intp)
    sequence_count = 0
    while segments:
        added_count = -(-sum(length for _, length in segments) // sequence_length)
        placements, segments = assign_segments(segments, sequence_length, added_count)
        cells, rows, _ = np.array(placements).T
        first_cells[rows] = cells + sequence_count * sequence_length
        sequence_count += added_count
    return np.divmod(first_cells, sequence_length)


def _group_indices(groups: Array) -> list[Array]:
    """Return the ascending indices at which `groups` has each value, from 0 on."""
    return np.split(np.argsort(groups, kind="stable"), np.cumsum(np.bincount(groups))[:-1])


def _pad_integers(values: Array, capacity: int, pad: int = 0) -> Array:
    return np.pad(values.astype(np.int32), (0, capacity - len(values)), constant_values=pad)
