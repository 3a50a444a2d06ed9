"""Converts transcriptions to segment ids for scoring, including phones that the language does not have."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from itertools import chain, pairwise

import numpy as np

from featc.ipa.segments import STRESS_MARKS, parse_segment
from featc.phonology.prosody import HEAD, OUTSIDE, ROLE_BITS, TAIL, attach_tone, is_combining
from featc.phonology.segment_resolution import add_symbols
from featc.phonology.system import System
from featc.runtime.dispatch import select_backend
from featc.runtime.stream import Stream
from featc.runtime.syllabifier import Syllabifier
from featc.utils.arrays import Array, find_unique_rows

# The symbol that terminates each form. As a stress mark or tone, it means that there is none.
_END = ""


def convert_to_segments(
    forms: Sequence[Sequence[str]],
    system: System | None,
    syllabifier: Syllabifier | None,
    prosodic_marks: Collection[str],
    phoneme_names: Mapping[str, str],
) -> tuple[list[list[int]], System | None]:
    """Attach stress marks and tones to their nuclei, and number the resulting segments.

    Args:
        forms: Sequences of phones and marks.
        system: The language's feature system, if there is a language.
        syllabifier: Its syllabifier. Without one, the nuclei are the IPA's syllabic sounds.
        prosodic_marks: The stress marks and tones to attach, and `.` if it is a syllable break, which is dropped. A
            stress mark or tone without a nucleus of its own remains a segment.
        phoneme_names: The phoneme for each symbol that is named differently in `system`.

    Returns:
        The segment ids of each form, and the system that has their features, as `compute_error_rates` takes them.
    """
    flat_symbols = list(chain.from_iterable((*form, _END) for form in forms))
    indices = {symbol: index for index, symbol in enumerate(dict.fromkeys([_END, *flat_symbols]))}
    vocabulary = [phoneme_names.get(symbol, symbol) for symbol in indices]
    symbols = np.fromiter(map(indices.__getitem__, flat_symbols), np.int32, len(flat_symbols))

    # Each row holds the vocabulary indices of a phone, its stress mark and its tone.
    rows = np.zeros((len(symbols), 3), np.int32)
    rows[:, 0] = symbols
    is_kept = symbols != indices[_END]
    if any(symbol in prosodic_marks for symbol in vocabulary):
        accents = [symbol for symbol in prosodic_marks if is_combining(symbol)]
        is_accent = np.isin(vocabulary, accents)[symbols]
        roles = np.full(len(symbols), OUTSIDE)
        roles[~is_accent] = _find_roles(vocabulary, symbols[~is_accent], system, syllabifier)
        stress_marks = [symbol for symbol in prosodic_marks if symbol in STRESS_MARKS]
        tones = [symbol for symbol in prosodic_marks if symbol not in (*STRESS_MARKS, ".", *accents)]
        for column, marks in enumerate([stress_marks, tones], 1):
            mark_indices = np.flatnonzero(np.isin(vocabulary, marks)[symbols])
            is_kept[_attach_marks(rows, column, mark_indices, roles, forward=marks is stress_marks)] = False
        is_kept[_attach_accents(rows, np.flatnonzero(is_accent), roles)] = False
        if "." in prosodic_marks:
            is_kept &= symbols != indices.get(".", -1)

    rows = rows[is_kept]
    unique_indices, inverse = find_unique_rows(rows)
    segments = [tuple(vocabulary[index] for index in row) for row in rows[unique_indices].tolist()]
    segment_ids, system = _assign_ids(segments, system)
    flat_ids = np.array(segment_ids, int)[inverse].tolist()
    ends = np.cumsum(is_kept)[symbols == indices[_END]].tolist()
    return [flat_ids[start:end] for start, end in pairwise([0, *ends])], system


def _find_roles(
    vocabulary: Sequence[str], symbols: Array, system: System | None, syllabifier: Syllabifier | None
) -> Array:
    """Return `HEAD` or `TAIL` for each of `symbols` that is in a nucleus, and another role for the rest."""
    is_syllabic = np.array([bool(segment and segment.is_nucleus) for segment in map(parse_segment, vocabulary)])
    if system is None or system.prosody is None or syllabifier is None:
        return np.where(is_syllabic, HEAD, OUTSIDE)[symbols]
    # An unknown vowel is parsed as the language's first, and any other unknown symbol as a word edge.
    fallback_ids = np.where(is_syllabic, system.prosody.vowels[0], system.pad_id + 1).tolist()
    phoneme_ids = {phoneme: phoneme_id for phoneme_id, phoneme in enumerate(system.phonemes)}
    ids = np.array(list(map(phoneme_ids.get, vocabulary, fallback_ids, strict=True)), np.int32)[symbols]
    stream = syllabifier.syllabify(Stream(ids, np.arange(len(ids), dtype=np.int32)), select_backend(ids))
    return np.asarray(stream.syllable_positions) & ROLE_BITS


def _attach_marks(rows: Array, column: int, mark_indices: Array, roles: Array, *, forward: bool) -> Array:
    """Copy each mark into `column` of the next or previous nucleus, and return the indices of those that have one."""
    stops = np.flatnonzero((roles == HEAD) | (rows[:, 0] == 0))
    # Index -1 selects the last form's terminator, which is no nucleus.
    hosts = stops[np.searchsorted(stops, mark_indices) - (not forward)]
    is_attached = (roles[hosts] == HEAD) & (np.diff(hosts, prepend=-1) != 0)
    rows[hosts[is_attached], column] = rows[mark_indices[is_attached], 0]
    tails = np.flatnonzero(roles == TAIL)
    rows[tails, column] = rows[stops[np.searchsorted(stops, tails) - 1], column]
    return np.asarray(mark_indices[is_attached])


def _attach_accents(rows: Array, accent_indices: Array, roles: Array) -> Array:
    """Copy each combining tone to its own vowel, and return the indices of those whose vowel has no other tone."""
    stops = np.flatnonzero((roles == HEAD) | (rows[:, 0] == 0))
    heads = stops[np.searchsorted(stops, accent_indices) - 1]
    hosts = np.where(roles[accent_indices - 1] == TAIL, accent_indices - 1, heads)
    is_attached = (roles[heads] == HEAD) & (rows[hosts, 2] == 0) & (np.diff(hosts, prepend=-1) != 0)
    rows[hosts[is_attached], 2] = rows[accent_indices[is_attached], 0]
    return np.asarray(accent_indices[is_attached])


def _assign_ids(segments: Sequence[tuple[str, ...]], system: System | None) -> tuple[list[int], System | None]:
    """Return an id for each `(phone, stress, tone)`, and the system of segments in which it has its features."""
    if system is None:
        return list(range(len(segments))), None
    names = [stress + (attach_tone(phone, tone) if tone else phone) for phone, stress, tone in segments]
    phones = [phone for phone, _, _ in segments]
    system, ids, _ = add_symbols(system.segment_system, [*names, *phones])

    # A model may have learned stress or tones for which its language has no axis. They change no feature.
    base_ids = {name: ids[phone] for name, phone in zip(names, phones, strict=True) if name not in ids and phone in ids}
    if base_ids:
        ids |= {name: segment_id for segment_id, name in enumerate(base_ids, system.pad_id)}
        system = replace(
            system,
            phonemes=(*system.phonemes, *base_ids),
            values=np.vstack([system.values, system.values[list(base_ids.values())]]),
            merged=np.append(system.merged, system.pad_id + 1 + np.arange(len(base_ids))),
            listed=system.listed or system,
        )
    return [ids.get(name, system.pad_id + 1 + index) for index, name in enumerate(names)], system
