"""Decodes a table or an array of vectors into words."""

from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any

import numpy as np

from featc.diagnostics import Diagnostic, Span, emit_warning
from featc.io.data import Data
from featc.io.vectors import read_vectors
from featc.language import Language
from featc.phonology.decomposition import TOLERANCE, Decomposer
from featc.phonology.metrics import TIE
from featc.phonology.system import System
from featc.utils.arrays import Array, find_unique_rows
from featc.utils.interface import format_option
lazy from featc.phonology.encoding import Encoding


@dataclass(frozen=True)
class Decoded:
    """The result of `featc.decode`.

    Attributes:
        slots: Each word's phonemes, with None for a pad and `?` for a tie.
        tied_slots: The indices of each word's ties.
        ties: An error for each tie.
        inexact: A warning for each vector of an open system that has valid feature values, but matches no segment.
    """

    slots: list[list[str | None]]
    tied_slots: list[list[int]]
    ties: list[Diagnostic]
    inexact: list[Diagnostic] = field(default_factory=list)

    @property
    def words(self) -> list[tuple[str, ...]]:
        """Each word's phonemes, without the pads."""
        return [tuple(name for name in word if name) for word in self.slots]

    def rows(self) -> list[dict[str, Any]]:
        """Return a row for each word, with its `slots` as `phonemes` and its `tied_slots` as `ties`."""
        return [{"phonemes": word, "ties": ties} for word, ties in zip(self.slots, self.tied_slots, strict=True)]


def decode(system: System | Encoding | Language, vectors: Data, metric: str | None = None) -> Decoded:
    """Find the nearest phoneme to each vector.

    In an open system, the vector of a composed segment decodes as that segment.

    Args:
        system: A system, or a language for its first system.
        vectors: An array `(words, slots, dimensions)`, or a file or table as `featc encode` writes them.
        metric: The metric; by default, the system's.

    Returns:
        The words, and their ties.

    Raises:
        FeatError: If `vectors` cannot be read or do not match the system's dimensions, or `metric` is unknown.
        TypeError: If `vectors` has the wrong type.

    Examples:
        >>> featc.decode(featc.load("turkish"), [[5, 6, 2, 2, 4.1, 3]]).words
        [('a', 'l')]
    """
    base_system = system.as_system()
    system = base_system.segment_system
    points, word_ends, source_name = read_vectors(vectors, system.dimensions)
    span = Span(source_name)
    nearest_ids = system.decode(points, metric)
    names_by_id = {**dict(enumerate(system.phonemes)), TIE: "?"}
    ids = nearest_ids.tolist()
    names = [names_by_id.get(phoneme_id) for phoneme_id in ids]
    inexact_indices = set()
    for index, segment in _find_composed_segments(base_system, points, nearest_ids).items():
        if segment is None:
            inexact_indices.add(index)
        else:
            names[index] = segment
            ids[index] = None  # an exact match is no tie
    decoded = Decoded([], [], [])
    for word_number, (start, end) in enumerate(pairwise([0, *word_ends]), 1):
        tied_slots = [slot for slot, phoneme_id in enumerate(ids[start:end]) if phoneme_id == TIE]
        decoded.slots.append(names[start:end])
        decoded.tied_slots.append(tied_slots)
        for slot in tied_slots:
            nearest = " and ".join(f"`{name}`" for name in system.find_nearest_pair(points[start + slot], metric))
            message = f"word {word_number}, slot {slot + 1} is a tie between {nearest}"
            hint = f"it is printed as `?`; another {format_option('metric')} may settle it"
            decoded.ties.append(Diagnostic("decoding-tie", span, message, hint))
        if inexact_indices:
            for index in sorted(inexact_indices.intersection(range(start, end))):
                decoded.inexact.append(_make_inexact_warning(span, word_number, index - start + 1))
    if decoded.inexact:
        message = f"{decoded.inexact[0].message} (inexact slots in all: {len(decoded.inexact):,})"
        emit_warning("inexact-decoding", span, message)
    return decoded


def _make_inexact_warning(span: Span, word_number: int, slot_number: int) -> Diagnostic:
    message = f"word {word_number}, slot {slot_number} is inexact: no segment with its features was found"
    hint = "it is decoded as the nearest listed phoneme"
    return Diagnostic("inexact-decoding", span, message, hint, severity="warning")


def _find_composed_segments(system: System, points: Array, nearest_ids: Array) -> dict[int, str | None]:
    """Return the segment, or None, for the index of each point that has valid feature values but is not listed."""
    if system.composing is None or not len(points):
        return {}
    unique_indices, inverse = find_unique_rows(points)
    unique_points = points[unique_indices]
    unique_ids = nearest_ids[unique_indices]
    nearest_vectors = system.segment_system.encode(unique_ids)  # NaN for a tie
    is_listed = np.isclose(unique_points, nearest_vectors, TOLERANCE, TOLERANCE).all(axis=1)
    decomposer = Decomposer(system)
    values, is_exact = decomposer.find_values(unique_points)
    is_composed = is_exact & ~is_listed
    segments = {index: decomposer.find_segment(values[index]) for index in np.flatnonzero(is_composed).tolist()}
    return {index: segments[inverse.item(index)] for index in np.flatnonzero(is_composed[inverse]).tolist()}
