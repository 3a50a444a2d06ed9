"""Formats a stream as UTF-8 text, without a Python loop over its symbols."""

import unicodedata
from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from featc.phonology.script import Letters
from featc.phonology.symbols import SymbolTable
from featc.runtime.stream import Stream
from featc.utils.arrays import Array, concatenate_ranges
from featc.utils.strings import normalize_nfc


def format_segments(ids: Array, symbols: SymbolTable, starts: Array, ends: Array) -> bytes:
    """Format lines as symbol names separated by spaces.

    Args:
        ids: The symbol ids of all lines, `(N,)`.
        symbols: The table of the ids.
        starts: The index in `ids` at which each line starts.
        ends: The index at which each ends.

    Returns:
        The lines, each followed by a newline.
    """
    name_count = len(symbols.names)
    tokens = ids.astype(np.min_scalar_type(2 * name_count))
    gap_starts = np.concatenate([[0], ends])
    tokens[concatenate_ranges(gap_starts, np.concatenate([starts, [len(tokens)]]) - gap_starts)] = symbols.pad
    # The last symbol of a line has no space after it.
    tokens[ends[ends > starts] - 1] += name_count
    return _join_tokens(np.insert(tokens, ends, 2 * name_count), _build_segment_table(symbols.names))


@lru_cache(64)
def _build_segment_table(names: tuple[str, ...]) -> Array:
    texts = [*(name and name + " " for name in names), *names, "\n"]
    return np.array([text.encode() for text in texts])


def format_running_text(stream: Stream, symbols: SymbolTable, letters: Letters, failed_lines: Sequence[int]) -> bytes:
    """Format lines as words of phonemes, with the spaces and punctuation of the text.

    Args:
        stream: The symbols of all lines.
        symbols: The table of their ids.
        letters: The text that they were read from.
        failed_lines: The indices of the lines to leave empty.

    Returns:
        The lines in NFC, each followed by a newline.
    """
    name_table, may_compose = _build_name_table(symbols.names, symbols.edge, symbols.pause)
    tokens = stream.symbols.astype(np.min_scalar_type(len(name_table)))
    # An entry may separate words where its letters do not.
    edges = (stream.symbols == symbols.edge).nonzero()[0]
    tokens[edges[~letters.is_boundary[stream.letter_indices[edges]]]] = len(symbols.names)
    _remove_redundant_breaks(tokens, symbols)
    is_copied = letters.is_boundary.copy()
    is_copied[0] = False
    if failed_lines:
        lines = np.array(failed_lines)
        starts = letters.line_breaks[lines] + 1
        ends = letters.line_breaks[lines + 1]
        is_copied[concatenate_ranges(starts, ends - starts)] = False
        starts, ends = np.searchsorted(stream.letter_indices, [starts, ends])
        tokens[concatenate_ranges(starts, ends - starts)] = symbols.pad
    separators = is_copied.nonzero()[0].astype(stream.letter_indices.dtype)
    code_points = letters.code_points[letters.offsets[separators]]
    distinct_code_points = np.bincount(code_points).nonzero()[0]
    tokens = np.insert(
        tokens.astype(np.min_scalar_type(len(name_table) + len(distinct_code_points)), copy=False),
        stream.letter_indices.searchsorted(separators),
        len(name_table) + distinct_code_points.searchsorted(code_points),
    )
    separator_table = np.array([normalize_nfc(chr(point)).encode() for point in distinct_code_points.tolist()], bytes)
    text = _join_tokens(tokens, np.concatenate([name_table, separator_table]))
    return normalize_nfc(text.decode()).encode() if may_compose else text


@lru_cache(64)
def _build_name_table(names: tuple[str, ...], *hidden_ids: int) -> tuple[Array, bool]:
    """Return the encoded `names` followed by a space, and whether any name can compose with the one before it."""
    texts = ["" if index in hidden_ids else name for index, name in enumerate(names)]
    # Only a mark or a jamo can.
    may_compose = any(unicodedata.category(text[0]) in ("Mn", "Mc", "Lo") for text in texts if text)
    return np.array([text.encode() for text in [*texts, " "]]), may_compose


def _remove_redundant_breaks(tokens: Array, symbols: SymbolTable) -> None:
    """Replace each syllable break before a stress mark by a pad, since the mark separates syllables too."""
    if not symbols.value_marks:
        return
    breaks = (tokens[:-1] == symbols.syllable_break).nonzero()[0]
    if len(breaks):
        tokens[breaks[np.isin(tokens[breaks + 1], symbols.stress_ids)]] = symbols.pad


def _join_tokens(tokens: Array, table: Array) -> bytes:
    """Concatenate the byte strings of `table` at `tokens`, without their zero padding."""
    return table.take(tokens, mode="clip").tobytes().translate(None, b"\0")
