"""Splits a batch of IPA at certain segment boundaries, so that each distinct substring is tokenized only once."""

from typing import NamedTuple

import numpy as np

from featc.ipa import segments as ipa
from featc.phonology.script import JOINERS, enumerate_clusters
from featc.pipeline.open_inventory import PUNCTUATION_KINDS
from featc.utils.arrays import Array

# The bit flags of a character. `_JOINS_NEXT` is set on a diacritic that may belong to the letter after it.
_VOWEL, _CONSONANT, _DIACRITIC, _JOINS_NEXT, _TONE, _SPACE, _DELIMITER, _OTHER = (
    np.uint8(1 << bit) for bit in range(8)
)
_LETTER = _VOWEL | _CONSONANT
_GAP = _SPACE | _DELIMITER
_NON_SYLLABIC_ABOVE = 0x0311
# The flags of each code point, computed on first use.
_flag_cache = np.zeros(0x110000, np.uint8)


class Pretokens(NamedTuple):
    """Substrings that each consist of whole segments. The arrays have the shape `(pretokens,)`.

    Attributes:
        text_ids: The key of each pretoken in `texts`.
        texts: The distinct substrings.
        offsets: The index of each pretoken's first code point.
        is_standalone: Whether it is delimited on both sides and does not mix vowels and consonants, so that it may be
            one segment without a tie bar.
        after_gap: Whether it follows a space, punctuation or the start of the line.
        before_gap: Whether it precedes a space, punctuation or the end of the line.
    """

    text_ids: Array
    texts: dict[int, str]
    offsets: Array
    is_standalone: Array
    after_gap: Array
    before_gap: Array


def pretokenize(code_points: Array) -> Pretokens:
    """Return the pretokens, without spaces, of the `code_points` of a text that starts and ends with a newline."""
    code_points, flags = _resolve_glottal_tones(code_points, _get_flags(code_points))
    previous_flags = np.roll(flags, 1)
    is_gap = flags & _GAP > 0
    after_gap = previous_flags & _GAP > 0

    # `is_attached` marks each character that continues the pretoken of the previous one.
    is_attached = flags & _DIACRITIC > 0
    after_prefix = (previous_flags & _DIACRITIC > 0) & (np.roll(flags, 2) & (_LETTER | _DIACRITIC) == 0)
    is_attached |= (previous_flags & _JOINS_NEXT > 0) | after_prefix | (flags & previous_flags & _TONE > 0)

    # Consonants alone or vowels alone between spaces may be an affricate or a diphthong.
    chunk_indices, letter_indices, is_mixed = _find_chunks(flags)
    is_standalone = ~is_mixed.take(chunk_indices)
    # A non-syllabic vowel may form a diphthong with the vowel before it.
    glide_marks = np.flatnonzero((code_points == ord(ipa.NON_SYLLABIC)) | (code_points == _NON_SYLLABIC_ABOVE))
    if len(letter_indices):
        glides = letter_indices.take(np.searchsorted(letter_indices, glide_marks) - 1, mode="clip")
        is_attached[glides[previous_flags[glides] & (_VOWEL | _DIACRITIC) > 0]] = True
    is_attached = (is_attached | is_standalone) & ~is_gap & ~after_gap

    # Spaces may separate the digits of a tone.
    tone_spaces = np.flatnonzero((flags & _SPACE > 0) & (previous_flags & np.roll(flags, -1) & _TONE > 0))
    if len(tone_spaces):
        # A tone at the start of the next word is not a continuation.
        tone_spaces = tone_spaces[~np.isin(chunk_indices[tone_spaces], chunk_indices[letter_indices], kind="table")]
    is_attached[tone_spaces] = True
    is_attached[tone_spaces + 1] = True
    # `##` is one symbol.
    is_attached[1:] |= (code_points[1:] == ord("#")) & (code_points[:-1] == ord("#"))

    text_ids, texts = enumerate_clusters(code_points, is_attached)
    offsets = np.flatnonzero(~is_attached & (flags & _SPACE == 0))
    before_gap = np.roll((previous_flags[offsets] & _SPACE > 0) | is_gap[offsets], -1)
    return Pretokens(text_ids[offsets], texts, offsets, is_standalone[offsets], after_gap[offsets], before_gap)


def _find_chunks(flags: Array) -> tuple[Array, Array, Array]:
    """Split at spaces and punctuation.

    Returns each character's chunk index, the indices of the letters, and for each chunk whether it contains both a
    vowel and a consonant.
    """
    chunk_indices = np.cumsum(flags & _GAP > 0, dtype=np.int32)
    letter_indices = np.flatnonzero(flags & _LETTER > 0)
    letter_chunks = chunk_indices[letter_indices]
    letter_flags = flags[letter_indices]
    changes_class = (letter_chunks[1:] == letter_chunks[:-1]) & (letter_flags[1:] != letter_flags[:-1])
    is_mixed = np.zeros(chunk_indices[-1] + 1, bool)
    is_mixed[letter_chunks[1:][changes_class]] = True
    return chunk_indices, letter_indices, is_mixed


def _resolve_glottal_tones(code_points: Array, flags: Array) -> tuple[Array, Array]:
    """Return `(code_points, flags)` in which each `ʔ` that belongs to the preceding tone is no longer a consonant.

    That is the `ʔ` of `˧˨ʔ`, and one that ends a segment in a line with spaces between its segments (`m a˨˩ʔ`).
    """
    stops = np.flatnonzero(code_points == ord(ipa.GLOTTAL_STOP))
    stops = stops[flags[stops - 1] & _TONE > 0]
    if not len(stops):
        return code_points, flags
    is_conventional = flags.take(stops - 3, mode="clip") & _TONE == 0
    for distance, level in enumerate(reversed(ipa.GLOTTAL_STOP_CONTOUR), 1):
        is_conventional &= code_points[stops - distance] == ord(level)
    is_conventional &= flags[stops + 1] & (_VOWEL | _DIACRITIC | _TONE) == 0
    flags[stops[is_conventional]] = _TONE

    final_stops = stops[~is_conventional & (flags[stops + 1] & _GAP > 0)]
    if not len(final_stops):
        return code_points, flags
    flags[final_stops] = _DIACRITIC
    chunk_indices, letter_indices, is_mixed = _find_chunks(flags)
    line_indices = np.cumsum(code_points == ord("\n"), dtype=np.int32)
    is_segmented = np.zeros(line_indices[-1] + 1, bool)
    is_segmented[line_indices[1:][(flags[1:] & _GAP == 0) & (flags[:-1] & _SPACE > 0)]] = True
    is_segmented[line_indices[letter_indices[is_mixed[chunk_indices[letter_indices]]]]] = False
    is_tonal = is_segmented[line_indices[final_stops]]
    flags[final_stops[~is_tonal]] = _CONSONANT
    code_points = code_points.copy()
    code_points[final_stops[is_tonal]] = ord(ipa.GLOTTAL_TONE)
    return code_points, flags


def _get_flags(code_points: Array) -> Array:
    flags = _flag_cache.take(code_points, mode="clip")
    if not flags.all():
        missing = np.unique(code_points[flags == 0])
        _flag_cache[missing] = [_classify_character(chr(code_point)) for code_point in missing.tolist()]
        flags = _flag_cache.take(code_points, mode="clip")
    return np.asarray(flags)


def _classify_character(character: str) -> np.uint8:
    """Return the class flags of `character`, which determine where a text can be split."""
    if character in "\n#" or character in PUNCTUATION_KINDS:
        return _DELIMITER
    if character.isspace():
        return _SPACE
    if ipa.is_letter(character):
        return _VOWEL if ipa.is_vowel(character) else _CONSONANT
    if character in ipa.TIES + ipa.PREFIXES + "\u030a" + JOINERS:
        return _DIACRITIC | _JOINS_NEXT
    if character in "0123456789":  # a tone only after a letter, or with another digit
        return _DIACRITIC | _TONE
    if ipa.is_tone(character) or character == ipa.SANDHI:
        return _TONE
    return _DIACRITIC if ipa.is_diacritic(character) else _OTHER
