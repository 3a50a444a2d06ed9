"""Text as one flat array of symbol ids, and the operations that remove and insert symbols."""

from typing import NamedTuple

import numpy as np

from featc.phonology.symbols import SymbolTable
from featc.runtime.backend import Backend, get_id_set
from featc.utils.arrays import AnyArray, Array, concatenate_ranges


class Stream(NamedTuple):
    """The symbols of some lines, from a pause to a pause. All arrays are `(N,)`.

    Attributes:
        symbols: The symbol ids.
        letter_indices: The index of the letter that each symbol belongs to, in ascending order.
        prosody_bits: The stress and tone of each symbol, or None while no symbol has any.
        syllable_positions: Each symbol's position in its syllable. It is None until a stage needs it, and again
            after the symbols change.
    """

    symbols: AnyArray
    letter_indices: AnyArray
    prosody_bits: AnyArray = None
    syllable_positions: AnyArray = None


def remove_symbols(stream: Stream, drop: AnyArray, backend: Backend, *, keep_syllables: bool = False) -> Stream:
    """Remove some symbols from a stream.

    Args:
        stream: The stream.
        drop: Whether to remove each symbol, `(N,)`.
        backend: The backend of the arrays.
        keep_syllables: Whether the syllable positions of the other symbols remain valid.

    Returns:
        The remaining symbols, or `stream` itself if the backend can tell that none is removed.
    """
    if backend.is_all_zero(drop):
        return stream
    symbols, indices = backend.compress(stream.symbols, ~drop)
    prosody_bits = stream.prosody_bits
    positions = stream.syllable_positions if keep_syllables else None
    return Stream(
        symbols,
        backend.take(stream.letter_indices, indices),
        None if prosody_bits is None else backend.take(prosody_bits, indices),
        None if positions is None else backend.take(positions, indices),
    )


def join_boundaries(stream: Stream, symbols: SymbolTable, backend: Backend) -> Stream:
    """Merge each run of word edges and pauses into one symbol, which is a pause if the run has any.

    Args:
        stream: The stream.
        symbols: The table of its ids.
        backend: The backend of the arrays.

    Returns:
        A stream in which no two word boundaries are adjacent.
    """
    boundary_ids = get_id_set(symbols.edge, symbols.pause)
    is_boundary = backend.test_membership(stream.symbols, boundary_ids)
    is_pair = is_boundary[:-1] & is_boundary[1:]
    if backend.is_all_zero(is_pair):
        return stream
    xp = backend.xp
    false = xp.zeros(1, bool)
    is_leading_edge = xp.concat([is_pair & (stream.symbols[:-1] == symbols.edge), false])
    joined = remove_symbols(stream, is_leading_edge, backend, keep_syllables=True)
    if joined is not stream:
        is_boundary = backend.test_membership(joined.symbols, boundary_ids)
        is_pair = is_boundary[:-1] & is_boundary[1:]
    return remove_symbols(joined, xp.concat([false, is_pair]), backend, keep_syllables=True)


def find_symbol_indices(stream: Stream, starts: Array, ends: Array) -> Array:
    """Return the indices in `stream` of the symbols that belong to the letters from `starts[i]` up to `ends[i]`."""
    first, end = stream.letter_indices.searchsorted(np.array([starts, ends], stream.letter_indices.dtype))
    return concatenate_ranges(first, end - first)


def insert_symbols(stream: Stream, indices: Array, inserted: Stream) -> Stream:
    """Insert symbols into a stream of NumPy arrays, as `np.insert` would into each array.

    Args:
        stream: The stream.
        indices: For each new symbol, the index in `stream` before which it goes, in ascending order.
        inserted: The new symbols.

    Returns:
        The longer stream. It has prosody bits only if `stream` does.
    """
    new_indices = indices + np.arange(len(indices))
    is_new = np.zeros(len(stream.symbols) + len(indices), bool)
    is_new[new_indices] = True
    is_old = ~is_new

    def merge_arrays(old_values: Array, new_values: Array | None, dtype: np.dtype) -> Array:
        merged = np.zeros(len(is_old), dtype)
        merged[is_old] = old_values
        if new_values is not None:
            merged[new_indices] = new_values
        return merged

    symbol_dtype = np.promote_types(stream.symbols.dtype, inserted.symbols.dtype)
    prosody_bits = stream.prosody_bits
    return Stream(
        merge_arrays(stream.symbols, inserted.symbols, symbol_dtype),
        merge_arrays(stream.letter_indices, inserted.letter_indices, stream.letter_indices.dtype),
        None if prosody_bits is None else merge_arrays(prosody_bits, inserted.prosody_bits, prosody_bits.dtype),
    )


def splice_stream(stream: Stream, removed_indices: Array, inserted: Stream) -> Stream:
    """Replace symbols in a stream of NumPy arrays.

    Args:
        stream: The stream.
        removed_indices: The indices of the symbols to remove.
        inserted: The symbols to insert. Each goes before the remaining symbols of its letter.

    Returns:
        The new stream, without syllable positions.
    """
    drop = np.zeros(len(stream.symbols), bool)
    drop[removed_indices] = True
    keep = ~drop
    letter_indices = stream.letter_indices[keep]
    prosody_bits = None if stream.prosody_bits is None else stream.prosody_bits[keep]
    indices = letter_indices.searchsorted(inserted.letter_indices.astype(letter_indices.dtype))
    return insert_symbols(Stream(stream.symbols[keep], letter_indices, prosody_bits), indices, inserted)
