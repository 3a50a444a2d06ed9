"""Conversions between a stream and tags, for the models that predict a few symbols for each letter."""

import numpy as np

from featc.phonology.script import Letters
from featc.phonology.symbols import SymbolTable
from featc.pipeline.utterance import NO_INDICES, Step, Utterance
from featc.runtime.dispatch import select_backend
from featc.runtime.stream import Stream, join_boundaries, splice_stream
from featc.utils.arrays import Array


def group_by_letter(symbols: Array, letter_indices: Array, letter_count: int, pad: int) -> Array:
    """Arrange symbols in one row for each letter.

    Args:
        symbols: The symbol ids, `(N,)`.
        letter_indices: The letter of each symbol, in ascending order, `(N,)`.
        letter_count: The number of letters.
        pad: The id that fills short rows.

    Returns:
        The ids, `(letter_count, K)`, where K is the maximum number of symbols of one letter, and at least 1.
    """
    columns = np.arange(len(letter_indices)) - np.searchsorted(letter_indices, letter_indices)
    rows = np.full((letter_count, int(columns.max(initial=0)) + 1), pad, np.int32)
    rows[letter_indices, columns] = symbols
    return rows


def assemble_utterance(letters: Letters, symbols: SymbolTable, tags: Array, entries: Stream | None = None) -> Utterance:
    """Create the utterance that a model has predicted.

    Args:
        letters: The text.
        symbols: The table of the predicted ids.
        tags: The padded ids of each letter, `(letters, K)`. The rows of the boundaries are overwritten.
        entries: The symbols of the words that were looked up instead.

    Returns:
        The utterance, with one step.
    """
    is_boundary = letters.is_boundary
    letter_symbols = letters.script.symbols
    tags[is_boundary] = symbols.pad
    tags[is_boundary, 0] = np.where(letters.ids[is_boundary] == letter_symbols.pause, symbols.pause, symbols.edge)
    indices = np.flatnonzero(tags != symbols.pad)
    stream = Stream(tags.ravel()[indices], (indices // tags.shape[1]).astype(np.int32))
    if entries:
        stream = splice_stream(stream, NO_INDICES, entries)
    stream = join_boundaries(stream, symbols, select_backend(stream.symbols))
    letter_indices = np.flatnonzero(~is_boundary).astype(np.int32)
    step = Step("model", letter_indices, np.zeros(len(letter_indices), np.int32), stream)
    unread = np.flatnonzero(letters.ids == letter_symbols.unread)
    return Utterance(letters, symbols, stream, unread, (step,), is_from_model=True)
