"""Composes and edits a text, and records how the result aligns with the original."""

import unicodedata
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from featc.phonology.code_points import CodePointTable, encode_code_points
from featc.phonology.script import Edits, is_mark
from featc.utils.arrays import Array

_DECOMPOSITION_LENGTHS = CodePointTable(lambda character: len(unicodedata.normalize("NFD", character)), np.uint8)


class Edit(NamedTuple):
    """A replacement of one range of a text.

    Attributes:
        start: The offset at which the range starts.
        end: The offset at which it ends.
        replacement: The new text.
        source: The kind of token, such as `number`, or "" for punctuation.
    """

    start: int
    end: int
    replacement: str
    source: str


def apply_edits(original_text: str, composed_text: str, edits: Sequence[Edit]) -> tuple[str, Edits]:
    """Apply edits, and add a space wherever a new word would touch another.

    Args:
        original_text: The text that the user gave.
        composed_text: Its NFC form, which ends with a newline.
        edits: Ascending, disjoint edits of `composed_text`.

    Returns:
        The new text, and its alignment with `original_text`.
    """
    parts = []
    sources = []
    # For each edit, its start and end in the new text, and in the composed text.
    ranges: list[tuple[int, int, int, int]] = []
    read_offset = 0
    length = 0
    last_character = ""
    for start, end, replacement, source in edits:
        unchanged = composed_text[read_offset:start]
        parts.append(unchanged)
        last_character = unchanged[-1:] or last_character
        length += len(unchanged)
        is_word = source not in ("", "foreign") and any(map(_is_word_character, replacement))
        if is_word and _is_word_character(last_character):
            parts.append(" ")
            ranges.append((length, length + 1, start - 1 if unchanged else ranges[-1][2], start))
            sources.append("")
            length += 1
        new_text = replacement + " " if is_word and _is_word_character(composed_text[end]) else replacement
        parts.append(new_text)
        ranges.append((length, length + len(new_text), start, end))
        sources.append(source)
        read_offset = end
        length += len(new_text)
        last_character = new_text[-1:] or last_character
    parts.append(composed_text[read_offset:])
    starts, ends, composed_starts, composed_ends = np.array(ranges, np.int32).reshape(-1, 4).T
    offsets = None if composed_text == original_text else _align_normal_forms(composed_text, original_text)
    alignment = Edits(original_text, starts, ends, composed_starts, composed_ends, np.array(sources, str), offsets)
    return "".join(parts), alignment


def _align_normal_forms(text: str, equivalent_text: str) -> Array:
    """Return the offset in `equivalent_text` of each character of `text`. The two have the same NFD form."""
    lengths = _DECOMPOSITION_LENGTHS.look_up(encode_code_points(text))
    decomposed_starts = lengths.cumsum(dtype=np.intp) - lengths
    equivalent_lengths = _DECOMPOSITION_LENGTHS.look_up(encode_code_points(equivalent_text))
    equivalent_offsets = np.arange(len(equivalent_text), dtype=np.int32).repeat(equivalent_lengths)
    return np.asarray(equivalent_offsets[decomposed_starts])


def _is_word_character(character: str) -> bool:
    return character.isalnum() or is_mark(character)
