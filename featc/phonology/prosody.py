"""The bit encodings of stress, tone and syllable position, and the segments that combine phonemes with prosody."""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import product
from typing import Literal, NamedTuple

import numpy as np

from featc.utils.arrays import AnyArray, Array
from featc.utils.strings import normalize_nfc

# A phoneme's prosody bits are one byte: the stress in the low two bits, and above them the tone's number, from 1.
STRESS_NAMES = ("unstressed", "secondary", "primary")
STRESS_MARKS = ("", "ˌ", "ˈ")
STRESS_BITS = 0b00000011
TONE_BITS = 0b11111100
TONE_SHIFT = 2

# Its syllable position is another byte: a role in the low three bits, and three flags.
# `HEAD` is the first phoneme of a nucleus, and `TAIL` any other.
OUTSIDE, ONSET, HEAD, TAIL, CODA = range(5)
ROLE_BITS = 0b000111
HEAVY = 0b001000  # the syllable is heavy
EDGE_BEFORE = 0b010000  # a syllable boundary precedes the phoneme
EDGE_AFTER = 0b100000  # a syllable boundary follows it
POSITION_COUNT = 64

# Three arrays of one shape: the phoneme ids, the stress and the tone.
type WithProsody[A] = tuple[A, A, A]


def is_combining(tone: str) -> bool:
    """Return whether `tone` starts with a combining character."""
    return unicodedata.category(tone[0])[0] == "M"


def attach_tone(phoneme: str, tone: str) -> str:
    """Return `phoneme` with a combining `tone` on its first letter, or with any other after it."""
    if not is_combining(tone):
        return phoneme + tone
    end = next((i for i, character in enumerate(phoneme) if i and not is_combining(character)), len(phoneme))
    return normalize_nfc(phoneme[:end] + tone + phoneme[end:])


@dataclass(frozen=True)
class Prosody:
    """The stress and tones that a language's block `syllables:` declares.

    Attributes:
        stress: Whether the language has stress, and whether its output shows it by default.
        tones: The symbol of each tone.
        tone_names: The name by which rules refer to each tone.
        vowels: The ids of the phonemes that can start a nucleus.
        nuclear: The ids of the phonemes that can occur anywhere in a nucleus.
    """

    stress: Literal["none", "shown", "hidden"]
    tones: tuple[str, ...]
    tone_names: tuple[str, ...]
    vowels: tuple[int, ...]
    nuclear: tuple[int, ...]

    def shows_stress(self, requested: bool | None) -> bool:
        """Return whether the output has stress, where `requested` is the caller's option `stress`."""
        if requested is None:
            return self.stress == "shown"
        return self.stress != "none" and requested

    @property
    def value_count(self) -> int:
        """The exclusive upper bound of the prosody bits."""
        return (len(self.tones) + 1) << TONE_SHIFT

    @cached_property
    def has_combining_tone(self) -> Array:
        """`(value_count,)`: whether the tone of each value of the prosody bits is a combining mark."""
        return np.repeat([False, *map(is_combining, self.tones)], 1 << TONE_SHIFT)


class ComposedSegment(NamedTuple):
    """A segment that an open system composed, since the language does not list it.

    Attributes:
        name: The segment in IPA.
        nearest: The id of the most similar listed phoneme.
        is_listed: Whether it differs from that phoneme only by stress.
        stress: 0, 1 for secondary or 2 for primary.
        tone: The number of the tone from 1, or 0.
    """

    name: str
    nearest: int
    is_listed: bool
    stress: int
    tone: int


@dataclass(frozen=True)
class Segments:
    """An id space in which one id represents a phoneme together with its stress and tone.

    The ids are those of the phonemes, of each nuclear phoneme with each stress and tone, of the composed segments,
    and of the pad. Templates, tasks and distances work on these ids, and so are independent of prosody.

    Attributes:
        phonemes: The listed phonemes.
        prosody: The language's stress and tones.
        has_stress: Whether stress distinguishes segments.
        composed: The segments that an open system composed.
    """

    phonemes: tuple[str, ...]
    prosody: Prosody | None = None
    has_stress: bool = False
    composed: tuple[ComposedSegment, ...] = ()

    def add_composed(self, composed: Sequence[ComposedSegment]) -> Segments:
        """Return the listed segments, followed by `composed`."""
        return replace(self, composed=tuple(composed))

    @cached_property
    def parts(self) -> Array:
        """`(segments + 1, 3)`: the phoneme id, stress and tone of each segment, and of the pad."""
        phoneme_count = len(self.phonemes)
        rows = [(phoneme, 0, 0) for phoneme in range(phoneme_count)]
        if self.prosody:
            nuclear_ids = [phoneme for phoneme in self.prosody.nuclear if phoneme < phoneme_count]
            stresses = range(len(STRESS_NAMES) if self.has_stress else 1)
            tones = range(len(self.prosody.tones) + 1)
            rows += [
                (phoneme, stress, tone)
                for phoneme, stress, tone in product(nuclear_ids, stresses, tones)
                if stress or tone
            ]
        rows += [(segment.nearest, segment.stress, segment.tone) for segment in self.composed]
        return np.array([*rows, (phoneme_count, 0, 0)], np.int32)

    @property
    def pad(self) -> int:
        """The id of the pad, which follows the last segment's."""
        return len(self.parts) - 1

    @property
    def are_phonemes(self) -> bool:
        """Whether the segments are only the listed phonemes, so that segment ids equal phoneme ids."""
        return self.pad == len(self.phonemes)

    @cached_property
    def names(self) -> tuple[str, ...]:
        """The name of each segment, such as `a`, `ˈa` or `a˧˥`."""
        listed_parts = self.parts[: self.pad - len(self.composed)].tolist()
        listed_names = (self.format_name(self.phonemes[i], stress, tone) for i, stress, tone in listed_parts)
        return (*listed_names, *(segment.name for segment in self.composed))

    def format_name(self, phoneme: str, stress: int, tone: int) -> str:
        """Return `phoneme` with the marks of the level `stress` and of the tone number `tone`."""
        tones = self.prosody.tones if self.prosody else ()
        return STRESS_MARKS[stress] + (attach_tone(phoneme, tones[tone - 1]) if tone else phoneme)

    @cached_property
    def listed_ids(self) -> Array:
        """`(segments + 1,)`: the phoneme id of each segment and of the pad, or -1 if the language does not list it."""
        ids = self.parts[:, 0].copy()
        composed_ids = ids[self.pad - len(self.composed) : -1]
        composed_ids[[not segment.is_listed for segment in self.composed]] = -1
        return ids

    @cached_property
    def _id_table(self) -> Array:
        """The segment id by phoneme id, stress and tone, or -1. The last index of each axis is all -1."""
        table = np.full(self.parts.max(axis=0) + 2, -1, np.int32)
        table[tuple(self.parts.T)] = np.arange(len(self.parts))
        return table

    def join_ids(self, ids: AnyArray, stress: AnyArray, tone: AnyArray) -> AnyArray:
        """Return the segment ids of phoneme `ids` with `stress` and `tone`, or -1 for an invalid combination.

        All four arrays have one shape, and are NumPy's or JAX's.
        """
        xp = ids.__array_namespace__()
        indices = []
        for array, size in zip((ids, stress, tone), self._id_table.shape, strict=True):
            signed = array.astype(int)  # an unsigned dtype cannot hold -1
            indices.append(xp.where((signed >= 0) & (signed < size), signed, -1))
        return xp.asarray(self._id_table)[tuple(indices)]

    def split_ids(self, segment_ids: AnyArray) -> WithProsody[AnyArray]:
        """Return the phoneme ids, stress and tone of `segment_ids`, in its shape. A tie's -1 stays the id -1."""
        xp = segment_ids.__array_namespace__()
        parts = xp.asarray(np.vstack([self.parts, [-1, 0, 0]]).astype(np.int32))[segment_ids]
        return parts[..., 0], parts[..., 1], parts[..., 2]
