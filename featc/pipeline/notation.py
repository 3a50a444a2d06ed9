"""Stress and tone in a transcription: stages that convert marks to the prosody bits of phonemes, and back."""

import unicodedata
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, override

import numpy as np

from featc.phonology.prosody import (
    EDGE_AFTER,
    EDGE_BEFORE,
    HEAD,
    ONSET,
    POSITION_COUNT,
    ROLE_BITS,
    STRESS_BITS,
    TAIL,
    TONE_BITS,
    is_combining,
)
from featc.phonology.symbols import SymbolTable
from featc.pipeline.stages import Stage
from featc.pipeline.utterance import Utterance, WordError
from featc.runtime.association import get_associator
from featc.runtime.backend import Backend, IdSet, get_id_set
from featc.runtime.dispatch import select_backend
from featc.runtime.stream import Stream, insert_symbols, join_boundaries, remove_symbols
from featc.runtime.syllabifier import Syllabifier
from featc.utils.arrays import Array

# Predicates on syllable positions, as tables: one lookup is faster than several comparisons.
_POSITIONS = np.arange(POSITION_COUNT)
_IS_IN_SYLLABLE = _POSITIONS & ROLE_BITS > 0
_IS_HEAD = _POSITIONS & ROLE_BITS == HEAD
_STARTS_SYLLABLE = _IS_IN_SYLLABLE & (_POSITIONS & EDGE_BEFORE > 0)
_ENDS_SYLLABLE = _IS_IN_SYLLABLE & (_POSITIONS & EDGE_AFTER > 0)


@dataclass(frozen=True)
class ReadMarks(Stage):
    """Assigns each stress mark to the next nucleus of its word, and each tone to the last that starts before it.

    A combining tone that directly follows a phoneme of that nucleus goes to that phoneme.
    A mark without a nucleus to itself fails its word.

    Attributes:
        symbols: The table of the ids.
        syllabifier: The language's syllabifier.
        lenient: Whether such a stress mark is ignored instead, and a tone accent is allowed on an onset.
    """

    symbols: SymbolTable
    syllabifier: Syllabifier
    lenient: bool = False

    @override
    def apply(self, utterance: Utterance) -> Utterance:
        symbols = self.symbols
        backend = select_backend(utterance.stream.symbols)
        is_mark = utterance.stream.symbols >= symbols.size
        if backend.is_all_zero(is_mark):
            return utterance
        marks = is_mark.nonzero()[0]
        mark_bits = self._mark_bits[utterance.stream.symbols[marks]]
        is_stress = mark_bits & STRESS_BITS > 0
        stream = self._syllabify_with_breaks(utterance.stream, marks[is_stress], backend)
        heads, has_nucleus = self._find_heads(stream, marks, is_stress, backend)
        hosts, is_valid = self._find_hosts(stream, marks, mark_bits, heads)
        is_valid &= has_nucleus
        prosody_bits = np.zeros(len(stream.symbols), np.uint8)
        np.bitwise_or.at(prosody_bits, hosts[is_valid], mark_bits[is_valid])

        errors = {}
        for index in (~is_valid & ~(is_stress & self.lenient)).nonzero()[0].tolist():
            mark = symbols.value_marks[int(mark_bits[index])]
            error = _create_mark_error(mark, is_stress=bool(is_stress[index]), has_nucleus=bool(has_nucleus[index]))
            errors[int(stream.letter_indices[marks[index]])] = error
        if not self.lenient and len(tones := marks[~is_stress & is_valid]):
            errors |= _find_onset_accents(utterance, stream, tones)

        stream = Stream(stream.symbols, stream.letter_indices, prosody_bits, stream.syllable_positions)
        stream = remove_symbols(stream, stream.symbols >= symbols.size, backend, keep_syllables=True)
        return utterance.add_errors(errors).amend_last_step(join_boundaries(stream, symbols, backend))

    @cached_property
    def _mark_bits(self) -> Array:
        """The prosody bits of each mark, by its id."""
        return np.array([0] * self.symbols.size + list(self.symbols.value_ids), np.uint8)

    def _find_hosts(self, stream: Stream, marks: Array, mark_bits: Array, heads: Array) -> tuple[Array, Array]:
        """Return the index of the phoneme that gets each mark, and whether no earlier mark of its kind covers it."""
        is_stress = mark_bits & STRESS_BITS > 0
        associator = get_associator(self.syllabifier, self.symbols.prosody)
        is_first_of_nucleus = _find_first_occurrences(heads * 2 + is_stress)
        if not associator.has_vowel_tones:
            return heads, is_first_of_nucleus
        is_accent = associator.prosody.has_combining_tone[mark_bits]
        previous_indices = np.flatnonzero(stream.symbols < self.symbols.size)
        previous_indices = previous_indices[previous_indices.searchsorted(marks) - 1]
        follows_tail = stream.syllable_positions[previous_indices] & ROLE_BITS == TAIL
        hosts = np.where(is_accent & follows_tail, previous_indices, heads)
        # A tone letter covers its whole nucleus.
        is_covered = is_stress | np.isin(heads, heads[~is_accent & ~is_stress])
        return hosts, np.where(is_covered, is_first_of_nucleus, _find_first_occurrences(hosts * 2 + is_stress))

    def _syllabify_with_breaks(self, stream: Stream, stress_marks: Array, backend: Backend) -> Stream:
        """Syllabify `stream`, and replace each of the `stress_marks` inside a nucleus by a syllable break."""
        stream = self.syllabifier.syllabify(stream, backend)
        roles = stream.syllable_positions & ROLE_BITS
        if backend.is_all_zero(roles == TAIL):
            return stream
        phonemes = roles.nonzero()[0]
        next_phonemes = phonemes.take(phonemes.searchsorted(stress_marks), mode="clip")
        is_inside = (roles[next_phonemes] == TAIL) & (next_phonemes > stress_marks)
        if backend.is_all_zero(is_inside):
            return stream
        ids = stream.symbols.copy()
        ids[stress_marks[is_inside]] = self.symbols.syllable_break
        # A new break moves the nuclei after it, which may put further marks inside one.
        return self._syllabify_with_breaks(Stream(ids, stream.letter_indices), stress_marks[~is_inside], backend)

    def _find_heads(self, stream: Stream, marks: Array, is_stress: Array, backend: Backend) -> tuple[Array, Array]:
        """Return the index of the nucleus or word boundary that each mark reaches, and whether it is a nucleus."""
        is_head = _IS_HEAD.take(stream.syllable_positions)
        is_boundary = backend.test_membership(stream.symbols, get_id_set(self.symbols.edge, self.symbols.pause))
        stops = (is_head | is_boundary).nonzero()[0]
        heads = stops[stops.searchsorted(marks) - ~is_stress]
        return heads, is_head[heads]


def _find_first_occurrences(keys: Array) -> Array:
    """Return whether each of `keys` differs from all before it."""
    is_first = np.zeros(len(keys), bool)
    is_first[np.unique(keys, return_index=True)[1]] = True
    return is_first


def _find_onset_accents(utterance: Utterance, stream: Stream, tone_indices: Array) -> dict[int, WordError]:
    """Return an error for each tone that was written as an accent on an onset, by the index of its letter.

    Such a tone would otherwise be assigned to the preceding syllable.
    """
    follows_onset = stream.syllable_positions[tone_indices - 1] & ROLE_BITS == ONSET
    # The symbols of one spelling line or lexicon entry share a letter, and their order is the author's.
    has_separate_letter = stream.letter_indices[tone_indices] != stream.letter_indices[tone_indices - 1]
    errors = {}
    for index in tone_indices[follows_onset & has_separate_letter].tolist():
        letter_index = int(stream.letter_indices[index])
        letter_text = utterance.letters.get_original_text(letter_index, letter_index + 1)
        character = unicodedata.normalize("NFD", letter_text)[-1]
        if is_combining(character):
            onset = utterance.symbols.names[stream.symbols[index - 1]]
            message = f"the tone accent `◌{character}` is on the onset `{onset}`"
            hint = "move the accent to the nucleus of its syllable"
            errors[letter_index] = WordError(message, hint, code="tone-on-onset")
    return errors


def _create_mark_error(mark: str, *, is_stress: bool, has_nucleus: bool) -> WordError:
    name = "◌" + mark if is_combining(mark) else mark
    if has_nucleus:
        message = f"`{name}` is a second {'stress' if is_stress else 'tone'} for one nucleus"
        return WordError(message, "remove one, or separate the syllables with `.`", code="duplicate-prosody-mark")
    message = f"`{name}` has no nucleus {'after' if is_stress else 'before'} it in its word"
    return WordError(message, "correct the word, or the line `nucleus`", code="mark-without-nucleus")


@dataclass(frozen=True)
class WithoutStress(Stage):
    """Removes the stress marks."""

    @override
    def apply(self, utterance: Utterance) -> Utterance:
        stream = utterance.stream
        backend = select_backend(stream.symbols)
        stress_ids = get_id_set(*utterance.symbols.stress_ids)
        if not backend.may_contain(stream.symbols, stress_ids):
            return utterance
        result = remove_symbols(stream, backend.test_membership(stream.symbols, stress_ids), backend)
        if result is stream:
            return utterance
        return utterance.amend_last_step(join_boundaries(result, utterance.symbols, backend))


class _Insertion(NamedTuple):
    """Marks to insert: the index before which each goes, the symbol whose letter it belongs to, and its id."""

    indices: Array
    anchors: Array
    ids: Array


@dataclass(frozen=True)
class WriteMarks(Stage):
    """The last stage: writes stress before its syllable and tone after it, and removes the boundary symbols.

    Attributes:
        symbols: The table of the ids.
        syllabifier: The language's syllabifier, if it has one.
        prosody_mask: The prosody bits to write.
        breaks: Whether to write `.` between syllables.
        at_nuclei: Whether to write stress directly before its nucleus.
    """

    symbols: SymbolTable
    syllabifier: Syllabifier | None
    prosody_mask: int
    breaks: bool
    at_nuclei: bool = False

    @override
    def apply(self, utterance: Utterance) -> Utterance:
        result = utterance.with_stream(self._write_marks(utterance.stream, self._boundary_ids))
        if not utterance.steps:
            return result
        # A derivation shows the boundary symbols, except for breaks that would be written twice.
        hidden_ids = IdSet([self.symbols.syllable_break] if self.breaks else [])
        steps = (
            replace(step, result_with_marks=self._write_marks(step.result, hidden_ids)) for step in utterance.steps
        )
        return replace(result, steps=tuple(steps))

    @cached_property
    def _boundary_ids(self) -> IdSet:
        return IdSet(self.symbols.boundary_ids)

    @cached_property
    def _mark_ids(self) -> Array:
        """The id of the mark for each value of the prosody bits. It is the pad for a tone that goes on its vowel."""
        ids = np.full(256, self.symbols.pad, np.min_scalar_type(len(self.symbols.names)))
        for bits, mark in self.symbols.value_marks.items():
            if not is_combining(mark):
                ids[bits] = self.symbols.value_ids[bits]
        return ids

    def _write_marks(self, stream: Stream, hidden_ids: IdSet) -> Stream:
        """Return `stream` with marks in place of its prosody bits, and without the symbols of `hidden_ids`."""
        backend = select_backend(stream.symbols)
        has_prosody = self.prosody_mask and stream.prosody_bits is not None
        syllabifier = self.syllabifier if has_prosody or self.breaks else None
        if syllabifier:
            stream = syllabifier.syllabify(stream, backend)
        elif stream.prosody_bits is not None:
            stream = Stream(stream.symbols, stream.letter_indices)
        result = stream
        if backend.may_contain(stream.symbols, hidden_ids):
            is_hidden = backend.test_membership(stream.symbols, hidden_ids)
            result = remove_symbols(stream, is_hidden, backend, keep_syllables=True)
        has_removed = result is not stream
        if syllabifier:
            result = self._insert_marks(result)
        return join_boundaries(result, self.symbols, backend) if has_removed else result

    def _insert_marks(self, stream: Stream) -> Stream:
        """Return `stream` with the requested tones, syllable breaks and stress marks inserted as symbols."""
        ids = stream.symbols.astype(self._mark_ids.dtype)
        starts = _STARTS_SYLLABLE.take(stream.syllable_positions).nonzero()[0]
        # Where several marks go before one symbol, this is their order.
        insertions = []
        if self.prosody_mask & TONE_BITS:
            insertions.append(self._write_tones(stream, starts, ids))
        if self.breaks:
            word_indices = ((ids == self.symbols.edge) | (ids == self.symbols.pause)).cumsum()[starts]
            inner_starts = starts[1:][word_indices[1:] == word_indices[:-1]]
            break_ids = np.full(len(inner_starts), self.symbols.syllable_break, ids.dtype)
            insertions.append(_Insertion(inner_starts, inner_starts, break_ids))
        if self.prosody_mask & STRESS_BITS:
            syllables, stresses = _find_syllable_bits(stream, starts, STRESS_BITS)
            anchors = _IS_HEAD.take(stream.syllable_positions).nonzero()[0] if self.at_nuclei else starts
            insertions.append(_Insertion(anchors[syllables], anchors[syllables], self._mark_ids[stresses]))
        indices, anchors, mark_ids = _merge_insertions(insertions)
        marks = Stream(mark_ids, stream.letter_indices[anchors])
        return insert_symbols(Stream(ids, stream.letter_indices), indices, marks)

    def _write_tones(self, stream: Stream, starts: Array, ids: Array) -> _Insertion:
        """Put the combining tones on their vowels in `ids`, and return the other tones."""
        syllables, tones = _find_syllable_bits(stream, starts, TONE_BITS)
        if self.symbols.toned_ids and len(syllables):
            vowel_tones = stream.prosody_bits & TONE_BITS
            vowels = (_IS_IN_SYLLABLE.take(stream.syllable_positions) & (vowel_tones > 0)).nonzero()[0]
            for (phoneme, tone), toned_id in self.symbols.toned_ids.items():
                ids[vowels[(stream.symbols[vowels] == phoneme) & (vowel_tones[vowels] == tone)]] = toned_id
        mark_ids = self._mark_ids[tones]
        is_separate = mark_ids != self.symbols.pad
        ends = _ENDS_SYLLABLE.take(stream.syllable_positions).nonzero()[0][syllables[is_separate]]
        return _Insertion(ends + 1, ends, mark_ids[is_separate])


def _merge_insertions(insertions: list[_Insertion]) -> _Insertion:
    """Return one insertion in ascending order of index. Marks with equal indices keep their order."""
    if len(insertions) == 1:
        return insertions[0]
    indices, anchors, ids = (np.concatenate(column) for column in zip(*insertions, strict=True))
    order = indices.argsort(kind="stable")
    return _Insertion(indices[order], anchors[order], ids[order])


def _find_syllable_bits(stream: Stream, starts: Array, mask: int) -> tuple[Array, Array]:
    """Return which of the syllables at `starts` have prosody bits within `mask`, and the first such bits of each."""
    if stream.prosody_bits is None:
        return starts[:0], starts[:0]
    bits = stream.prosody_bits & mask
    carriers = bits.astype(bool).nonzero()[0]
    carriers = carriers[_IS_IN_SYLLABLE.take(stream.syllable_positions[carriers])]
    syllables = starts.searchsorted(carriers, "right") - 1
    is_first = np.empty(len(syllables), bool)
    is_first[:1] = True
    is_first[1:] = syllables[1:] != syllables[:-1]
    return syllables[is_first], bits[carriers[is_first]]
