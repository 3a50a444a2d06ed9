"""Associates stress and tone with the phonemes of a nucleus.

Between rules, a stream is in *normal form*: a syllable's stress and its tone letter are on the head of its nucleus,
and each combining tone is on its own phoneme of the nucleus. In a word without a nucleus, values stay where they are.
"""

from functools import cached_property, lru_cache

import numpy as np

from featc.phonology.contours import get_merge_tables
from featc.phonology.prosody import (
    EDGE_BEFORE,
    HEAD,
    OUTSIDE,
    POSITION_COUNT,
    ROLE_BITS,
    STRESS_BITS,
    TAIL,
    TONE_BITS,
    TONE_SHIFT,
    Prosody,
)
from featc.runtime.backend import Backend
from featc.runtime.stream import Stream
from featc.runtime.syllabifier import Syllabifier
from featc.runtime.transducer import Transducer
from featc.utils.arrays import AnyArray, Array, downcast_integers

_POSITIONS = np.arange(POSITION_COUNT)
IS_IN_NUCLEUS = np.isin(_POSITIONS & ROLE_BITS, (HEAD, TAIL))
_IS_BESIDE_HEAD = ~np.isin(_POSITIONS & ROLE_BITS, (HEAD, OUTSIDE))
# An input of the merging passes is `prosody_bits * _FLAG_COMBINATIONS + flags`.
_HOST_FLAG = 1
_START_FLAG = 2
_FLAG_COMBINATIONS = 4
_START_FLAGS = np.where(_POSITIONS & EDGE_BEFORE, _START_FLAG, 0).astype(np.uint8)


class Associator:
    """The operations on the stress and tone of one language. All arrays are `(N,)`.

    Attributes:
        syllabifier: The language's syllabifier.
        prosody: Its stress and tones.
        merge_tables: The result of two values that meet on one phoneme.
        has_vowel_tones: Whether the phonemes of one nucleus can have different tones.
    """

    def __init__(self, syllabifier: Syllabifier, prosody: Prosody) -> None:
        """Create the operations for `syllabifier` and `prosody`. `get_associator` caches them."""
        self.syllabifier = syllabifier
        self.prosody = prosody
        self.merge_tables = get_merge_tables(prosody)
        self.has_vowel_tones = syllabifier.has_complex_nuclei and bool(prosody.has_combining_tone.any())

    def spread_prosody(self, prosody_bits: AnyArray, positions: AnyArray, backend: Backend) -> AnyArray:
        """Give every symbol the merged `prosody_bits` of its syllable, by its syllable `positions`, on `backend`."""
        return self.merge_into_hosts(prosody_bits, positions, False, backend)

    def merge_into_hosts(
        self, prosody_bits: AnyArray, positions: AnyArray, is_host: AnyArray, backend: Backend
    ) -> AnyArray:
        """Merge each value into the preceding host of its syllable or, if there is none, into the first.

        Args:
            prosody_bits: The stress and tone of each symbol.
            positions: The syllable position of each symbol.
            is_host: Whether each symbol is a host.
            backend: The backend of the arrays.

        Returns:
            For each symbol, the merged bits of its host, or of its whole syllable if that has no host.
        """
        if backend.is_all_zero(prosody_bits):
            return prosody_bits
        inputs = prosody_bits.astype(np.uint16) * _FLAG_COMBINATIONS + backend.take(_START_FLAGS, positions) + is_host
        return backend.run_passes(self._merging_passes, inputs, backward=False)

    def spread_mask(self, mask: AnyArray, positions: AnyArray, backend: Backend) -> AnyArray:
        """Give every symbol the union of the masks in its syllable.

        Args:
            mask: For each symbol, `STRESS_BITS`, `TONE_BITS`, both or neither.
            positions: The syllable position of each symbol.
            backend: The backend of the arrays.

        Returns:
            The new masks.
        """
        # The lowest stress and the lowest tone represent the masks, since these are valid prosody bits.
        flags = self.spread_prosody(mask & (1 | 1 << TONE_SHIFT), positions, backend)
        where = backend.xp.where
        return (where(flags & STRESS_BITS, STRESS_BITS, 0) | where(flags & TONE_BITS, TONE_BITS, 0)).astype(np.uint8)

    def normalize_stream(self, stream: Stream, backend: Backend, replaced_mask: AnyArray = None) -> Stream:
        """Move the stress and tone of a stream to the nuclei of its current syllables.

        Args:
            stream: A stream with prosody bits.
            backend: The backend of its arrays.
            replaced_mask: The mask of the bits that a rule has just overwritten on each symbol, if any.

        Returns:
            The stream in normal form.
        """
        if backend.is_all_zero(stream.prosody_bits * backend.take(self._may_lose_values, stream.symbols)):
            return stream
        stream = self.syllabifier.syllabify(stream, backend)
        positions = stream.syllable_positions
        old_bits = stream.prosody_bits
        touched_bits = old_bits if replaced_mask is None else old_bits | replaced_mask
        if backend.is_all_zero(touched_bits * backend.take(_IS_BESIDE_HEAD, positions)):
            return stream
        if replaced_mask is not None:
            old_bits = self._clear_replaced_values(old_bits, replaced_mask, positions, backend)
        where = backend.xp.where
        roles = positions & ROLE_BITS
        syllable_bits = self.spread_prosody(old_bits, positions, backend)
        new_bits = syllable_bits * (roles == HEAD)
        if self.has_vowel_tones:
            is_in_nucleus = backend.take(IS_IN_NUCLEUS, positions)
            vowel_tones = self.merge_into_hosts(old_bits & TONE_BITS, positions, is_in_nucleus, backend)
            vowel_tones = vowel_tones * (is_in_nucleus & self._test_combining(vowel_tones, backend))
            new_bits = self._select_tones(new_bits, vowel_tones, syllable_bits, backend)
        return stream._replace(prosody_bits=where(roles == OUTSIDE, old_bits, new_bits))

    def compute_visible_bits(self, stream: Stream, syllable_bits: AnyArray, backend: Backend) -> AnyArray:
        """Return the stress and tone by which patterns match each phoneme.

        Args:
            stream: A syllabified stream in normal form.
            syllable_bits: The result of `spread_prosody` for it.
            backend: The backend of its arrays.

        Returns:
            `syllable_bits`, except that a phoneme of a nucleus has only its own combining tone.
        """
        if not self.has_vowel_tones:
            return syllable_bits
        vowel_bits = self._select_tones(syllable_bits, stream.prosody_bits & TONE_BITS, syllable_bits, backend)
        return backend.xp.where(backend.take(IS_IN_NUCLEUS, stream.syllable_positions), vowel_bits, syllable_bits)

    def compute_nucleus_bits(self, stream: Stream, backend: Backend) -> AnyArray:
        """Return the visible bits of a `stream` in normal form, with zero outside nuclei, on `backend`."""
        if stream.prosody_bits is None:
            return backend.xp.zeros(len(stream.symbols), np.uint8)
        stream = self.syllabifier.syllabify(stream, backend)
        syllable_bits = self.spread_prosody(stream.prosody_bits, stream.syllable_positions, backend)
        is_in_nucleus = backend.take(IS_IN_NUCLEUS, stream.syllable_positions)
        return self.compute_visible_bits(stream, syllable_bits, backend) * is_in_nucleus

    def _test_combining(self, prosody_bits: AnyArray, backend: Backend) -> AnyArray:
        return backend.take(self.prosody.has_combining_tone, prosody_bits)

    def _select_tones(
        self, prosody_bits: AnyArray, vowel_tones: AnyArray, syllable_bits: AnyArray, backend: Backend
    ) -> AnyArray:
        """Return `prosody_bits`, with `vowel_tones` wherever the tone of `syllable_bits` is a combining mark."""
        is_combining = self._test_combining(syllable_bits, backend)
        return backend.xp.where(is_combining, prosody_bits & STRESS_BITS | vowel_tones, prosody_bits)

    def _clear_replaced_values(
        self, prosody_bits: AnyArray, replaced_mask: AnyArray, positions: AnyArray, backend: Backend
    ) -> AnyArray:
        """Clear a nucleus's old stress or tone letter if a rule has overwritten it on any one of its phonemes."""
        is_in_nucleus = backend.take(IS_IN_NUCLEUS, positions)
        replaced_mask = replaced_mask * is_in_nucleus
        cleared_mask = self.spread_mask(replaced_mask, positions, backend)
        if self.has_vowel_tones:
            # A combining tone is cleared only by a tone letter, which covers its whole nucleus.
            is_combining = self._test_combining(prosody_bits, backend)
            has_letter = (prosody_bits & TONE_BITS > 0) & ~is_combining
            letter_mask = self.spread_mask((replaced_mask & TONE_BITS) * has_letter, positions, backend)
            cleared_mask = backend.xp.where(is_combining, cleared_mask & STRESS_BITS | letter_mask, cleared_mask)
        return prosody_bits & ~((cleared_mask & ~replaced_mask) * is_in_nucleus)

    @cached_property
    def _may_lose_values(self) -> Array:
        """Whether each symbol id can be anything but the head of a nucleus."""
        may_lose_values = np.ones(len(self.syllabifier.classes), bool)
        may_lose_values[list(self.prosody.vowels)] = self.syllabifier.has_complex_nuclei
        return may_lose_values

    @cached_property
    def _merging_passes(self) -> tuple[Transducer, Transducer]:
        return _build_merging_passes(self.merge_tables.prefer_left)


@lru_cache(32)
def get_associator(syllabifier: Syllabifier, prosody: Prosody | None) -> Associator:
    """Return the cached `Associator` of a language with this `syllabifier` and `prosody`."""
    assert prosody
    return Associator(syllabifier, prosody)


def _build_merging_passes(merge_table: Array) -> tuple[Transducer, Transducer]:
    """Return a pass that accumulates the prosody bits of each group, and one that copies the total back from its end.

    A group starts with each syllable, and with each host but the first of its syllable.
    """
    value_count = len(merge_table)
    # The first pass: its state is `2 * bits + has_host`, and its output `2 * bits + starts_group`.
    totals, has_host = np.divmod(np.arange(value_count * 2)[:, None], 2)
    bits, flags = np.divmod(np.arange(value_count * _FLAG_COMBINATIONS), _FLAG_COMBINATIONS)
    starts_syllable = flags & _START_FLAG > 0
    is_host = flags & _HOST_FLAG > 0
    starts_group = starts_syllable | (is_host & (has_host > 0))
    accumulated = np.where(starts_group, bits, merge_table[totals, bits]) * 2
    transitions = accumulated + (is_host | ((has_host > 0) & ~starts_syllable))
    forward = Transducer(downcast_integers(transitions), downcast_integers(accumulated + starts_group))
    # The second pass: its state is 0 at the end of a group, and otherwise the group's bits plus 1.
    states = np.arange(value_count + 1)[:, None]
    totals, is_start = np.divmod(np.arange(value_count * 2), 2)
    copied = np.where(states, states - 1, totals)
    backward = Transducer(downcast_integers(np.where(is_start, 0, copied + 1)), copied.astype(np.uint8))
    return forward, backward
