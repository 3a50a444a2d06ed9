"""The result of two stress or tone values that meet on one phoneme."""

from dataclasses import dataclass
from functools import cache
from itertools import groupby, product

import numpy as np

from featc.phonology.prosody import STRESS_BITS, TONE_BITS, TONE_SHIFT, Prosody
from featc.utils.arrays import Array

# The IPA composes a contour accent of level accents: a circumflex is an acute followed by a grave.
_LEVELS_BY_ACCENT = {
    "\u0301": "H",
    "\u0304": "M",
    "\u0300": "L",
    "\u0302": "HL",
    "\u030c": "LH",
    "\u1dc4": "MH",
    "\u1dc5": "LM",
    "\u1dc6": "ML",
    "\u1dc7": "HM",
    "\u1dc8": "LHL",
    "\u1dc9": "HLH",
}


@dataclass(frozen=True, eq=False)
class MergeTables:
    """The merged prosody bits, by the bits of the left and of the right phoneme.

    The result has the stronger stress, and the declared tone that is the sequence of the two tones.

    Attributes:
        prefer_left: `(values, values)`: keeps the left tone if no declared tone is the sequence.
        prefer_right: `(values, values)`: keeps the right tone in that case.
    """

    prefer_left: Array
    prefer_right: Array


def get_merge_tables(prosody: Prosody) -> MergeTables:
    """Return the cached tables for the tones of `prosody`."""
    return _build_merge_tables(prosody.tone_names, prosody.tones)


@cache
def _build_merge_tables(names: tuple[str, ...], symbols: tuple[str, ...]) -> MergeTables:
    values = np.arange((len(symbols) + 1) << TONE_SHIFT, dtype=np.uint8)
    left, right = np.meshgrid(values, values, indexing="ij")
    stress = np.maximum(left & STRESS_BITS, right & STRESS_BITS)
    contours = _find_contours(names, symbols)[left >> TONE_SHIFT, right >> TONE_SHIFT] << TONE_SHIFT

    def build_table(preferred: Array, other: Array) -> Array:
        fallback = np.where(preferred & TONE_BITS, preferred, other) & TONE_BITS
        return np.asarray(stress | np.where(contours, contours, fallback), np.uint8)

    return MergeTables(build_table(left, right), build_table(right, left))


def _find_contours(names: tuple[str, ...], symbols: tuple[str, ...]) -> Array:
    """Return the number of the tone that is the sequence of each two different tones, or 0: `(tones + 1,) * 2`."""
    contours = np.zeros((len(symbols) + 1, len(symbols) + 1), np.uint8)
    levels = tuple(_LEVELS_BY_ACCENT.get(symbol, "") for symbol in symbols)
    for spellings in (levels, symbols, names):  # In ascending order of precedence.
        numbers = {spelling: number for number, spelling in enumerate(spellings, 1) if spelling}
        for (left, left_number), (right, right_number) in product(numbers.items(), repeat=2):
            contour = next(filter(None, map(numbers.get, _list_sequence_spellings(left, right))), None)
            if contour and left != right:
                contours[left_number, right_number] = contour
    return contours


def _list_sequence_spellings(left: str, right: str) -> list[str]:
    """Return the spellings of the tone `left` followed by `right`, the most literal first.

    A repeated level counts once: H and HL give HL, and 55 and 11 give 51.
    """
    distinct_levels = "".join(level for level, _ in groupby(left + right))
    return [left + right, left + right.removeprefix(left[-1]), distinct_levels]
