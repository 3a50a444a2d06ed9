"""Runs transducers on NumPy, vectorized over a whole batch of text."""

from collections.abc import Sequence
from itertools import accumulate
from math import isqrt
from types import ModuleType
from typing import override

import numpy as np

from featc.runtime.backend import Backend, IdSet
from featc.runtime.transducer import Transducer
from featc.utils.arrays import Array

# The paths of a transducer that counts never converge, and each round would correct only one more chunk.
_MAX_CORRECTION_ROUNDS = 3
_MIN_CHUNK_LENGTH = 16


class NumpyBackend(Backend):
    """The backend for batches."""

    @property
    @override
    def xp(self) -> ModuleType:
        return np

    @override
    def run_passes(self, passes: Sequence[Transducer], inputs: Array, *, backward: bool) -> Array:
        step = -1 if backward else 1
        for transducer in passes:
            inputs = run_in_chunks(transducer, inputs[::step])[::step]
            step = -step
        return inputs

    @override
    def take(self, table: Array, indices: Array) -> Array:
        return table.take(indices, 0, mode="clip")

    @override
    def compress(self, symbols: Array, keep: Array) -> tuple[Array, Array]:
        indices = keep.nonzero()[0]
        return symbols.take(indices, mode="clip"), indices

    @override
    def count_indices(self, indices: Array, size: int) -> Array:
        return np.bincount(indices, minlength=size)

    @override
    def find_first_indices(self, values: Array, size: int) -> Array:
        first_indices = np.full(size, len(values))
        np.minimum.at(first_indices, values, np.arange(len(values)))
        return first_indices

    @override
    def test_membership(self, ids: Array, id_set: IdSet) -> Array:
        is_member: Array = ids == id_set.ids[0]
        for member in id_set.ids[1:]:
            is_member |= ids == member
        return is_member

    @override
    def may_contain(self, ids: Array, id_set: IdSet) -> bool:
        # A batch contains nearly every id, so a scan would rarely save any work.
        return bool(id_set.ids)

    @override
    def is_all_zero(self, values: Array) -> bool:
        return not np.count_nonzero(values)


NUMPY = NumpyBackend()


def run_in_chunks(transducer: Transducer, inputs: Array) -> Array:
    """Run a transducer from left to right, on all equal-length chunks of the input in parallel.

    Every chunk first starts in state 0. It is then run again from the final state of the previous chunk, until the
    two paths converge; rules have short contexts, so that takes a few steps. No line is padded or sorted, and a long
    line costs what many short ones do.

    Args:
        transducer: The transducer.
        inputs: Its inputs, `(N,)`.

    Returns:
        Its outputs, `(N,)`.
    """
    state_count, input_count = transducer.transitions.shape
    if state_count == 1:
        return transducer.emits.take(inputs, mode="clip")
    chunk_length = max(_MIN_CHUNK_LENGTH, isqrt(len(inputs)) // 12)
    chunk_count = -(-len(inputs) // chunk_length)
    chunks = np.zeros((chunk_count, chunk_length), inputs.dtype)
    chunks.ravel()[: len(inputs)] = inputs
    # A state is represented by the offset of its row in the flattened tables.
    transitions = transducer.transitions.ravel().astype(np.intp) * input_count
    # `(chunk_length, chunk_count)`: the table cell that each step reads, which is the state plus the input.
    cells = chunks.T.astype(np.intp, order="C")
    states = np.zeros(chunk_count, np.intp)
    for step_cells in cells:
        step_cells += states
        transitions.take(step_cells, out=states, mode="clip")
    _correct_chunks(cells, chunks, transitions, states)
    return transducer.emits.take(cells, mode="clip").T.ravel()[: len(inputs)]


def _correct_chunks(cells: Array, chunks: Array, transitions: Array, states: Array) -> None:
    """Update `cells` so that each chunk starts in the final state of the previous one, which `states` holds."""
    chunk_count, chunk_length = chunks.shape
    inputs = chunks.ravel()
    active = np.arange(chunk_count)
    for _ in range(_MAX_CORRECTION_ROUNDS):
        has_successor = active < chunk_count - 1
        active = active[has_successor] + 1
        states = states[has_successor]
        for step, step_cells in enumerate(cells):
            new_cells = states + inputs[active * chunk_length + step]
            changed = np.flatnonzero(new_cells != step_cells[active])
            if not len(changed):
                return
            active = active[changed]
            new_cells = new_cells[changed]
            step_cells[active] = new_cells
            states = transitions[new_cells]
    _correct_sequentially(cells, chunks, transitions.tolist(), int(active[0]) + 1)


def _correct_sequentially(cells: Array, chunks: Array, transitions: list[int], first_chunk: int) -> None:
    """Rerun each chunk from `first_chunk` on, one input at a time, unless it already starts in the right state."""
    for chunk in range(first_chunk, len(chunks)):
        first_cell = transitions[cells[-1, chunk - 1]] + int(chunks[chunk, 0])
        if first_cell != cells[0, chunk]:
            inputs = chunks[chunk, 1:].tolist()
            path = accumulate(inputs, lambda cell, symbol: transitions[cell] + symbol, initial=first_cell)
            cells[:, chunk] = list(path)
