"""The inverse of composition: finds the segment of an open system that has a given vector."""

import heapq
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import cached_property

import numpy as np

from featc.ipa import composition
from featc.ipa import segments as ipa
from featc.ipa.composition import AFTER, BASE, BEFORE, NONE, ComposeLine, CompositionError, format_end_name
from featc.ipa.segments import ParsedSegment
from featc.phonology.prosody import STRESS_MARKS, STRESS_NAMES
from featc.phonology.system import Axis, System
from featc.utils.arrays import Array

# The relative and absolute tolerance for vectors that were stored as float32 or as decimal text.
TOLERANCE = 1e-4
_START_COUNT = 12
_MAX_EXPANSIONS = 80


class Decomposer:
    """Best-first search over the `compose` lines of a system. Each candidate is verified by composing it.

    Attributes:
        system: The open system.
    """

    def __init__(self, system: System) -> None:
        self.system = system
        self._axes = system.axes[: len(system.axes) - system.prosodic]
        self._codes = [_compute_codes(axis) for axis in system.axes]
        # `_canonical[axis, value]` is the first value of that axis with the same code.
        self._canonical = np.zeros((len(self._axes), max(map(len, self._codes))), np.intp)
        for index, codes in enumerate(self._codes[: len(self._axes)]):
            self._canonical[index, : len(codes)] = (codes[:, None] == codes[None]).all(axis=2).argmax(axis=1)

    def find_values(self, points: Array) -> tuple[Array, Array]:
        """Map vectors to the nearest value on each axis.

        Args:
            points: Vectors of shape `(N, D)`.

        Returns:
            The value indices `(N, axes)`, and for each point whether it equals the vector of those values `(N,)`.
        """
        values = np.zeros((len(points), len(self._codes)), np.intp)
        is_exact = np.ones(len(points), bool)
        for index, codes in enumerate(self._codes):
            columns = points[:, self.system.axis_indices == index]
            values[:, index] = np.abs(columns[:, None] - codes[None]).sum(axis=2).argmin(axis=1)
            is_exact &= np.isclose(columns, codes[values[:, index]], TOLERANCE, TOLERANCE).all(axis=1)
        return values, is_exact

    def find_segment(self, values: Array) -> str | None:
        """Return a segment with the value indices `values` `(axes,)`, or None if the search finds none."""
        target = values[: len(self._axes)]
        # Starting from a bare letter gives the shorter spelling; a listed phoneme may have features that no line sets.
        segment = self._search(target, self._unmarked_segments) or self._search(target, self._listed_segments)
        if segment is None:
            return None
        prosody = {axis.name: int(values[i]) for i, axis in enumerate(self.system.axes) if i >= len(self._axes)}
        return self.system.segments.format_name(str(segment), prosody.get("stress", 0), prosody.get("tone", 0))

    def _search(self, target: Array, bases: dict[str, ParsedSegment]) -> ParsedSegment | None:
        """Return a segment that composes to the values `target`, by best-first search from `bases`, or None."""
        features = {axis.name: axis.values[value] for axis, value in zip(self._axes, target.tolist(), strict=True)}
        queue: list[tuple[int, int, str, ParsedSegment, set[str]]] = []
        visited: set[str] = set()
        candidates = self._list_starts(target, features, bases)
        for _ in range(_MAX_EXPANSIONS):
            for candidate in candidates:
                name = str(candidate)
                if name in visited:
                    continue
                visited.add(name)
                try:
                    differs = self._compare_values(self.system.compose_values(candidate), target)
                except CompositionError:
                    continue
                mismatches = {self._axes[index].name for index in np.flatnonzero(differs).tolist()}
                heapq.heappush(queue, (len(mismatches), len(name), name, candidate, mismatches))
            if not queue:
                break
            *_key, segment, mismatches = heapq.heappop(queue)
            if not mismatches:
                return self._remove_redundant_marks(segment)
            candidates = self._list_extensions(segment, {axis: features[axis] for axis in mismatches})
        return None

    def _remove_redundant_marks(self, segment: ParsedSegment) -> ParsedSegment:
        """Return `segment` without the marks that do not affect its features, as the second one in `ʰqʰ` may not."""
        values = self.system.compose_values(segment)
        for index, letter in enumerate(segment.letters):
            for mark in letter.marks:
                letters = list(segment.letters)
                letters[index] = replace(letter, marks=tuple(other for other in letter.marks if other != mark))
                shorter = replace(segment, letters=tuple(letters))
                with suppress(CompositionError):
                    if np.array_equal(self.system.compose_values(shorter), values):
                        return self._remove_redundant_marks(shorter)
        return segment

    def _compare_values(self, values: Array, target: Array) -> Array:
        """Return for each axis whether `values` `(..., axes)` has another code than `target`."""
        axis_count = len(self._axes)
        return np.asarray(self._canonical[np.arange(axis_count), values[..., :axis_count]] != target)

    @cached_property
    def _listed_segments(self) -> dict[str, ParsedSegment]:
        return {name: segment for name in self.system.phonemes if (segment := ipa.parse_segment(name))}

    @cached_property
    def _unmarked_segments(self) -> dict[str, ParsedSegment]:
        return {
            name: segment
            for name, segment in self._listed_segments.items()
            if not segment.prefixes and not segment.tone and not any(letter.marks for letter in segment.letters)
        }

    def _list_starts(
        self, target: Array, features: dict[str, str], bases: dict[str, ParsedSegment]
    ) -> Iterator[ParsedSegment]:
        """Yield the `bases` that are most similar to `target`, with the stress and tone of `features`."""
        order = np.argsort(self._compare_values(self.system.values, target).sum(axis=1), kind="stable")
        names = [self.system.phonemes[index] for index in order.tolist()]
        stress = dict(zip(STRESS_NAMES, STRESS_MARKS, strict=True)).get(features.get(composition.STRESS, NONE), "")
        tone = _format_tone(features)
        for segment in [bases[name] for name in names if name in bases][:_START_COUNT]:
            yield replace(segment, stress=stress, tone=tone or segment.tone, has_accent=False)

    def _list_extensions(self, segment: ParsedSegment, missing: dict[str, str]) -> Iterator[ParsedSegment]:
        """Yield `segment` with one more mark or letter, by each line that may supply a `missing` feature."""
        for line in self.system.composing or ():
            sets_feature = any(missing.get(axis) == value for axis, value in line.change.items())
            sets_end = any(format_end_name(axis) in missing for axis in (*line.change, *line.kept_axes))
            if segment.letters and (sets_feature or sets_end):
                yield from self._apply_line(segment, line)

    def _apply_line(self, segment: ParsedSegment, line: ComposeLine) -> Iterator[ParsedSegment]:
        """Yield each segment that results from adding the mark or a partner of `line` to `segment`."""
        mark = line.mark.replace(BASE, "")
        letters = segment.letters
        partners = [self._unmarked_segments[name].letters for name in line.partners if name in self._unmarked_segments]
        if line.mark == BEFORE:
            yield from (replace(segment, letters=partner + letters) for partner in partners)
        elif line.mark == AFTER:
            yield from (replace(segment, letters=letters + partner) for partner in partners)
        elif line.mark.endswith(BASE):
            yield replace(segment, prefixes=tuple(sorted([*segment.prefixes, mark])))
        elif ipa.is_tone(mark):
            yield replace(segment, tone=mark)
        else:
            # Each vowel of a diphthong has its own marks. Those of a consonant sequence follow its last letter.
            first_end = 1 if ipa.is_vowel(letters[0].base) else len(letters)
            for end in range(first_end, len(letters) + 1):
                marked = replace(segment, letters=letters[:end]).add_marks(mark)
                yield replace(segment, letters=marked.letters + letters[end:])


def _compute_codes(axis: Axis) -> Array:
    """Return the weighted code of each of the axis's values, as `(values, dimensions)`."""
    if axis.kind in ("onehot", "tones"):
        return axis.weight * np.eye(len(axis.values))[:, -len(axis.dimensions) :]
    return axis.weight * np.array(axis.numbers)[:, None]


def _format_tone(features: dict[str, str]) -> str:
    """Return the tone letters that the axes of `with tone` describe in `features`."""
    if features.get(composition.TONE_LENGTH, NONE) == NONE:
        return ""
    # The mid level is coded as 0, like the absence of a level.
    levels = [features[axis].replace(NONE, "3") for axis in composition.TONE_LEVELS]
    letters = [composition.PITCHES[int(level)] for level in levels[: int(features[composition.TONE_LENGTH])]]
    if features[composition.TONE_GLOTTAL] != NONE:
        letters.insert(int(features[composition.TONE_GLOTTAL]), ipa.GLOTTAL_TONE)
    citation = [features[axis] for axis in composition.CITATION_LEVELS if features[axis] != NONE]
    prefix = "".join(composition.PITCHES[int(level)] for level in citation)
    return (prefix + ipa.SANDHI if prefix else "") + "".join(letters)
