"""Runs machines under `jax.jit`, where every shape is static."""

from collections.abc import Sequence
from math import prod
from types import ModuleType
from typing import override

import jax
import jax.numpy as jnp
from jax.typing import ArrayLike

from featc.phonology.symbols import SymbolTable
from featc.runtime.association import get_associator
from featc.runtime.backend import Backend, IdSet
from featc.runtime.machine import Machine
from featc.runtime.stream import Stream, join_boundaries, remove_symbols
from featc.runtime.syllabifier import Syllabifier
from featc.runtime.transducer import Transducer

FAILED_ID = -1


class JaxBackend(Backend):
    """The backend for one traced row.

    Attributes:
        pad: The id of the padding symbol.
        capacity: The length to which every stream is padded.
        overflowed: Whether any stream was longer than `capacity`, as a traced scalar.
    """

    def __init__(self, pad: int, capacity: int) -> None:
        """Create a backend that pads streams with the id `pad` to the length `capacity`."""
        self.pad = pad
        self.capacity = capacity
        self.overflowed = jnp.asarray(False)

    @property
    @override
    def xp(self) -> ModuleType:
        return jnp

    @override
    def run_passes(self, passes: Sequence[Transducer], inputs: jax.Array, *, backward: bool) -> jax.Array:
        for transducer in passes:
            inputs = _scan_transducer(transducer, inputs, backward=backward)
            backward = not backward
        return inputs

    @override
    def take(self, table: ArrayLike, indices: jax.Array) -> jax.Array:
        return jnp.take(table, indices, axis=0, mode="clip")

    @override
    def compress(self, symbols: jax.Array, keep: jax.Array) -> tuple[jax.Array, jax.Array]:
        keep &= symbols != self.pad
        self.overflowed |= keep.sum() > self.capacity
        indices = jnp.flatnonzero(keep, size=self.capacity, fill_value=len(symbols))
        return symbols.at[indices].get(mode="fill", fill_value=self.pad), indices

    @override
    def count_indices(self, indices: jax.Array, size: int) -> jax.Array:
        return jnp.bincount(indices, length=size)

    @override
    def find_first_indices(self, values: jax.Array, size: int) -> jax.Array:
        return jnp.full(size, len(values)).at[values].min(jnp.arange(len(values)))

    @override
    def test_membership(self, ids: jax.Array, id_set: IdSet) -> jax.Array:
        return self.take(id_set.mask, ids)

    @override
    def may_contain(self, ids: jax.Array, id_set: IdSet) -> bool:
        return True

    @override
    def is_all_zero(self, values: jax.Array) -> bool:
        return False


def _scan_transducer(transducer: Transducer, inputs: jax.Array, *, backward: bool) -> jax.Array:
    transitions = jnp.asarray(transducer.transitions, int)
    emits = jnp.asarray(transducer.emits)

    def read_symbol(state: jax.Array, symbol: jax.Array) -> tuple[jax.Array, jax.Array]:
        return transitions[state, symbol], emits[state, symbol]

    return jax.lax.scan(read_symbol, jnp.zeros((), int), inputs, reverse=backward)[1]


def apply_rules(
    rules: Sequence[Machine],
    symbols: SymbolTable,
    syllabifier: Syllabifier | None,
    ids: ArrayLike,
    prosody_bits: ArrayLike | None,
    length: int,
) -> tuple[jax.Array, jax.Array]:
    """Apply rules to padded rows of ids.

    Args:
        rules: The rules, in their order of application.
        symbols: The symbols that they read and write.
        syllabifier: The language's syllabifier, if it has one.
        ids: The padded ids, `(..., N)`.
        prosody_bits: The stress and tone of each id, `(..., N)`, or None if there are none.
        length: The length of the rows of the result.

    Returns:
        The new ids and their prosody bits, both `(..., length)`. A row is `FAILED_ID` throughout if it exceeds
        `length`, has an invalid id, has a phoneme for which a rule has no result, or keeps an abstract phoneme.
    """

    def rewrite_row(row: jax.Array, row_bits: jax.Array) -> tuple[jax.Array, jax.Array]:
        """Return the ids and prosody bits of one row after the rules. A failed row is all `FAILED_ID`."""
        backend = JaxBackend(symbols.pad, max(length, len(row)) + 2)
        is_valid = ((row >= 0) & (row < symbols.size)).all()
        pause = jnp.full(1, symbols.pause)
        row = jnp.concat([pause, row, pause])
        stream = Stream(row, jnp.arange(len(row)), jnp.pad(row_bits, 1) if syllabifier else None)
        stream = join_boundaries(remove_symbols(stream, row < 0, backend), symbols, backend)
        if syllabifier and prosody_bits is not None:  # `ids` repeats a value on every phoneme of its nucleus.
            stream = get_associator(syllabifier, symbols.prosody).normalize_stream(stream, backend)
        stream, lacks_result = _rewrite_stream(stream, rules, symbols, syllabifier, backend)
        symbol_count = jnp.sum(stream.symbols != symbols.pad) - 2
        keeps_abstract = (stream.symbols >= symbols.abstract_ids.start).any()
        failed = backend.overflowed | (symbol_count > length) | ~is_valid | keeps_abstract | lacks_result
        is_used = jnp.arange(length) < symbol_count
        new_row = jnp.where(is_used, stream.symbols[1 : length + 1].astype(int), symbols.pad)
        new_bits = jnp.where(is_used & ~failed, stream.prosody_bits[1 : length + 1], 0)
        return jnp.where(failed, FAILED_ID, new_row), new_bits

    ids = jnp.asarray(ids, int)
    flat_shape = (prod(ids.shape[:-1]), ids.shape[-1])
    bits = jnp.zeros(flat_shape, jnp.uint8) if prosody_bits is None else jnp.asarray(prosody_bits, jnp.uint8)
    new_ids, new_bits = jax.vmap(rewrite_row)(ids.reshape(flat_shape), bits.reshape(flat_shape))
    return new_ids.reshape(*ids.shape[:-1], length), new_bits.reshape(*ids.shape[:-1], length)


def _rewrite_stream(
    stream: Stream, rules: Sequence[Machine], symbols: SymbolTable, syllabifier: Syllabifier | None, backend: Backend
) -> tuple[Stream, jax.Array]:
    """Apply `rules`, move stress and tone to the nuclei, and remove the morpheme and syllable boundaries.

    Returns:
        The new stream, and whether some rule had no result, as a scalar.
    """
    lacks_result = jnp.asarray(False)
    for rule in rules:
        stream, actions = rule.run(stream, symbols, syllabifier, backend)
        failing_actions = rule.get_failing_actions(symbols)
        if failing_actions.ids:
            lacks_result |= backend.test_membership(actions, failing_actions).any()
    if syllabifier:
        prosody_bits = get_associator(syllabifier, symbols.prosody).compute_nucleus_bits(stream, backend)
    else:
        prosody_bits = jnp.zeros(len(stream.symbols), jnp.uint8)
    stream = Stream(stream.symbols, stream.letter_indices, prosody_bits)
    if not symbols.boundaries:
        return stream, lacks_result
    stream = remove_symbols(stream, stream.symbols >= symbols.boundary_ids.start, backend)
    return join_boundaries(stream, symbols, backend), lacks_result
