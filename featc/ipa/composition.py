"""Computes the features of a segment that a system does not list, from its base phoneme and its diacritics."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from featc.ipa import segments as ipa
from featc.ipa.segments import Letter, ParsedSegment
from featc.utils.strings import format_code_points, normalize_nfc

# The value of each axis, by name.
Bundle = dict[str, str]

BASE = "◌"
NONE = "-"
# The `mark` of a `ComposeLine` whose partners precede the base, and of one whose partners follow it.
BEFORE = f"… {BASE}"
AFTER = f"{BASE} …"

# The axes that `with stress tone` adds.
STRESS = "stress"
STRESS_VALUES = {"ˈ": "primary", "ˌ": "secondary"}
# A tone has up to four levels. Its last level is repeated on the remaining axes.
TONE_LEVELS = ("tone-1", "tone-2", "tone-3", "tone-4")
TONE_LENGTH = "tone-length"
TONE_GLOTTAL = "tone-glottal"
# The tone that sandhi has replaced, such as ²¹⁴ in ²¹⁴⁻³⁵.
CITATION_LEVELS = ("citation-1", "citation-2", "citation-3")
PITCHES = "⁰˩˨˧˦˥⁶⁷⁸⁹"


def format_end_name(name: str) -> str:
    """Return the counterpart of the axis or value `name` for the second sound of a sequence, such as `end-high`."""
    return name if name in ("+", NONE) else f"end-{name}"


@dataclass(frozen=True)
class ComposeLine:
    """One compiled `compose` line.

    Attributes:
        mark: The diacritic with its side, such as `◌ʰ` or `ᵐ◌`; or `BEFORE` or `AFTER` for a sequence of sounds.
        change: The features that the mark sets.
        valid_bases: The phonemes that accept the mark, or None for all.
        partners: For a sequence, the phonemes that may precede or follow the base.
        kept_axes: For a sequence, the axes on which the partner's values are recorded.
    """

    mark: str
    change: Bundle
    valid_bases: tuple[str, ...] | None = None
    partners: tuple[str, ...] = ()
    kept_axes: tuple[str, ...] = ()


class CompositionError(Exception):
    """A segment has no features. The message gives the reason."""


@dataclass
class _BundleBuilder:
    """Accumulates the features of one segment.

    Attributes:
        base: The listed phoneme that the features start from.
        bundle: The current features.
        changes: Each applied mark, with the features that it changed.
        has_glide: Whether a second vowel has been added.
    """

    base: str
    bundle: Bundle
    changes: list[tuple[str, Bundle]] = field(default_factory=list)
    has_glide: bool = False

    def apply_change(self, mark: str, change: Bundle, *, may_be_undone: bool = False) -> bool:
        """Apply `change`, and return whether it had an effect. An empty change is intentional, and succeeds."""
        changed = {axis: value for axis, value in change.items() if self.bundle.get(axis, NONE) != value}
        self.bundle = self.bundle | changed
        if not may_be_undone:
            self.changes.append((mark, changed))
        return bool(changed) or not change

    def build_bundle(self) -> Bundle:
        """Return the features. Raise `CompositionError` if one mark has overwritten the change of another."""
        for mark, change in self.changes:
            if any(self.bundle.get(axis, NONE) != value for axis, value in change.items()):
                raise CompositionError(f"another mark undoes `{mark}`")
        return self.bundle


class Composer:
    """Applies the `compose` lines of one system.

    Attributes:
        listed: The features of each phoneme that the system lists.
        axes: The values of each of its axes.
    """

    def __init__(
        self, lines: Sequence[ComposeLine], listed: Mapping[str, Bundle], axes: Mapping[str, Sequence[str]]
    ) -> None:
        self.listed = listed
        self.axes = axes
        self._lines_by_mark: dict[str, list[ComposeLine]] = {}
        for line in lines:
            self._lines_by_mark.setdefault(line.mark, []).append(line)
        self._mark_ranks = {mark: rank for rank, mark in enumerate(self._lines_by_mark)}

    def compose_features(self, segment: ParsedSegment) -> Bundle:
        """Compute the features of a segment.

        Args:
            segment: The segment, with its stress and tone.

        Returns:
            Its value on each axis. An axis that has its default value may be absent.

        Raises:
            CompositionError: If some component of `segment` would have no effect on the features.
        """
        builder = self._compose_letters(segment) if segment.letters else self._compose_standalone_tone(segment.tone)
        if segment.stress:
            self._set_prosody(builder, segment.stress, {STRESS: STRESS_VALUES[segment.stress]})
        return builder.build_bundle()

    def group_letters(self, letters: Sequence[Letter]) -> list[tuple[Letter, ...]]:
        """Split `letters` into groups that form one base phoneme each: the pair of an affricate, or one letter."""
        groups = []
        start = 0
        while start < len(letters):
            pair = tuple(letters[start : start + 2])
            is_one_base = not ipa.is_vowel(pair[0].base) and _join_bases(pair) in self._phonemes_by_letters
            groups.append(pair if is_one_base else pair[:1])
            start += len(groups[-1])
        return groups

    @cached_property
    def _phonemes_by_letters(self) -> dict[str, list[tuple[str, ParsedSegment]]]:
        """The listed phonemes by their base letters, sorted by their number of marks."""
        parsed = [
            (name, segment) for name in self.listed if (segment := ipa.parse_segment(name)) and not segment.stress
        ]
        phonemes: dict[str, list[tuple[str, ParsedSegment]]] = {}
        for name, segment in sorted(parsed, key=lambda pair: _count_marks(pair[1]).total() + len(pair[1].tone)):
            phonemes.setdefault(_join_bases(segment.letters), []).append((name, segment))
        return phonemes

    def _compose_letters(self, segment: ParsedSegment) -> _BundleBuilder:
        """Try each group of letters as the head of the sequence, from left to right."""
        groups = self.group_letters(segment.letters)
        errors = []
        for head_index in range(len(groups)):
            try:
                return self._compose_sequence(segment, groups, head_index)
            except CompositionError as error:
                errors.append(error)
        raise errors[0]

    def _compose_sequence(
        self, segment: ParsedSegment, groups: Sequence[tuple[Letter, ...]], head_index: int
    ) -> _BundleBuilder:
        """Start from the group at `head_index`, and add the other groups, the remaining marks and the tone."""
        builder, marks, tone = self._select_base(replace(segment, letters=groups[head_index]))
        for group in reversed(groups[:head_index]):
            marks += self._add_partner(builder, BEFORE, group)
        for group in groups[head_index + 1 :]:
            marks += self._add_partner(builder, AFTER, group)
        for mark in sorted(marks.elements(), key=lambda mark: self._mark_ranks.get(mark, -1)):
            if not self._add_mark(builder, mark):
                raise self._make_mark_error(builder, mark)
        if tone:
            if segment.has_accent and not segment.is_sonorant:
                raise CompositionError(f"`{builder.base}` cannot have a tone that is written as an accent or digit")
            if not self._add_mark(builder, BASE + tone):
                self._set_prosody(builder, tone, _compute_tone_features(tone))
        return builder

    def _select_base(self, segment: ParsedSegment) -> tuple[_BundleBuilder, Counter[str], str]:
        """Start from the listed phoneme with the most marks of `segment`; also return the marks and tone it lacks."""
        marks = _count_marks(segment)
        letters = _join_bases(segment.letters)
        candidates = [
            (name, candidate)
            for name, candidate in self._phonemes_by_letters.get(letters, ())
            if _count_marks(candidate) <= marks and candidate.tone in ("", segment.tone)
        ]
        if not candidates:
            raise CompositionError(f"there is no phoneme `{normalize_nfc(letters)}` ({format_code_points(letters)})")
        base = candidates[0][0]
        closest_name, closest = candidates[-1]
        builder = _BundleBuilder(base, self.listed[base])
        builder.apply_change(closest_name, dict.fromkeys(self.listed[base], NONE) | self.listed[closest_name])
        return builder, marks - _count_marks(closest), "" if closest.tone else segment.tone

    def _find_lines(self, builder: _BundleBuilder, mark: str) -> Iterator[ComposeLine]:
        """Yield the lines for `mark` that accept the builder's base."""
        for line in self._lines_by_mark.get(mark, ()):
            if line.valid_bases is None or builder.base in line.valid_bases:
                yield line

    def _add_mark(self, builder: _BundleBuilder, mark: str) -> bool:
        """Apply the first line for `mark` that has an effect, and return whether there is one."""
        return any(builder.apply_change(mark, line.change) for line in self._find_lines(builder, mark))

    def _make_mark_error(self, builder: _BundleBuilder, mark: str) -> CompositionError:
        if mark not in self._lines_by_mark:
            return CompositionError(f"there is no diacritic `{mark}` ({format_code_points(mark.replace(BASE, ''))})")
        return CompositionError(f"`{builder.base}` cannot bear `{mark}` here")

    def _add_partner(self, builder: _BundleBuilder, side: str, letters: tuple[Letter, ...]) -> Counter[str]:
        """Add a sound on one `side` of the head, and return those of its marks that apply to the whole sequence."""
        partner = self._select_base(ParsedSegment(letters=letters))[0].base
        is_vowel = ipa.is_vowel(letters[0].base)
        for line in self._find_lines(builder, side):
            kept_features = self._compute_kept_features(line, partner, letters[0]) if partner in line.partners else None
            if kept_features is None or (is_vowel and builder.has_glide):
                continue
            # A consonant's marks apply to the whole sequence, and may overwrite its change: `ŋ̊ǃ` is not voiced.
            has_marks = any(letter.marks for letter in letters)
            if builder.apply_change(partner, line.change | kept_features, may_be_undone=has_marks):
                builder.has_glide = is_vowel
                return Counter() if is_vowel else _count_marks(ParsedSegment(letters=letters))
        raise CompositionError(f"`{partner}` and `{builder.base}` do not make one segment")

    def _compute_kept_features(self, line: ComposeLine, partner: str, letter: Letter) -> Bundle | None:
        """Return the `end-` features that `line` records for `partner`, or None if they cannot represent it."""
        features = self.listed[partner]
        if ipa.is_vowel(letter.base):
            # A vowel's marks apply to it alone, so they must change only kept axes. `◌̯` is redundant here.
            marks = tuple(mark for mark in letter.marks if mark != ipa.NON_SYLLABIC)
            marked_features = self.compose_features(ParsedSegment(letters=(Letter(letter.base, marks),)))
            changed_axes = {axis for axis, value in marked_features.items() if features.get(axis, NONE) != value}
            if not changed_axes <= set(line.kept_axes):
                return None
            features = marked_features
        kept_features = {format_end_name(axis): format_end_name(features.get(axis, NONE)) for axis in line.kept_axes}
        are_declared = all(value in self.axes.get(axis, [value]) for axis, value in kept_features.items())
        return kept_features if are_declared else None

    def _compose_standalone_tone(self, tone: str) -> _BundleBuilder:
        """Start from the longest listed tone that is a prefix of `tone`, or else from the first listed tone."""
        listed_tones = self._phonemes_by_letters.get("", [])
        if not listed_tones:
            raise CompositionError(f"the tone `{tone}` has no sound before it")
        prefixes = (pair for pair in reversed(listed_tones) if tone.startswith(pair[1].tone))
        name, base = next(prefixes, listed_tones[0])
        builder = _BundleBuilder(name, dict(self.listed[name]))
        if base.tone != tone:
            self._set_prosody(builder, tone, _compute_tone_features(tone))
        return builder

    def _set_prosody(self, builder: _BundleBuilder, mark: str, change: Bundle) -> None:
        """Set the stress or tone axes in `change`, which the system must declare."""
        are_declared = all(value in self.axes.get(axis, ()) for axis, value in change.items())
        if not are_declared or not builder.apply_change(mark, change):
            raise CompositionError(f"the system has no axis for `{mark}`")


def _join_bases(letters: Sequence[Letter]) -> str:
    return "".join(letter.base for letter in letters)


def _count_marks(segment: ParsedSegment) -> Counter[str]:
    """Count the marks, written as `◌ʰ` or `ᵐ◌`. One on both letters of an affricate, as in `t̪s̪`, counts once."""
    marks: Counter[str] = Counter(mark + BASE for mark in segment.prefixes)
    for letter in segment.letters:
        marks |= Counter(BASE + mark for mark in letter.marks)
    return marks


def _compute_tone_features(tone: str) -> Bundle:
    """Return the value of each tone axis for `tone`. Its last level is repeated to fill the level axes."""
    citation, _, surface = tone.rpartition(ipa.SANDHI)
    levels = surface.replace(ipa.GLOTTAL_TONE, "")
    glottal_indices = [index for index, letter in enumerate(surface) if letter == ipa.GLOTTAL_TONE]
    is_too_long = len(levels) > len(TONE_LEVELS) or len(citation) > len(CITATION_LEVELS) or len(glottal_indices) > 1
    if is_too_long or not set(citation) <= set(PITCHES):
        raise CompositionError(f"the tone `{tone}` has more parts than a vector holds")
    features = {TONE_LENGTH: str(len(levels))}
    if glottal_indices:
        features[TONE_GLOTTAL] = str(glottal_indices[0])
    padded_levels = levels.ljust(len(TONE_LEVELS), levels[-1])
    for axis, level in [*zip(TONE_LEVELS, padded_levels, strict=True), *zip(CITATION_LEVELS, citation, strict=False)]:
        features[axis] = str(PITCHES.index(level))
    return features
