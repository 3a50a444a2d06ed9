"""Reads the lines `compose` and `with`, which open a system to segments that it does not list."""

from collections.abc import Callable, Iterator

from featc.compiler.scopes.features import FeatureResolver
from featc.diagnostics import DiagnosticCollector
from featc.ipa import composition
from featc.ipa import segments as ipa
from featc.ipa.composition import AFTER, BASE, BEFORE, NONE, ComposeLine, format_end_name
from featc.phonology.prosody import STRESS_NAMES
from featc.phonology.system import Axis
from featc.syntax import tree

# Stress and tone weigh less than place and manner of articulation.
_STRESS_WEIGHT = 0.5
_TONE_WEIGHT = 0.1

# Returns the names of the phonemes that a pattern matches.
PhonemeMatcher = Callable[[tree.Element], list[str]]


def make_prosodic_axes(word: tree.Word, diagnostics: DiagnosticCollector) -> list[Axis]:
    """Return the axes that `word` adds in a line `with`. An unknown word is reported to `diagnostics`."""
    if word.text == "stress":
        return [Axis(composition.STRESS, "axis", (NONE, *STRESS_NAMES[1:]), (0.0, 0.5, 1.0), _STRESS_WEIGHT)]
    if word.text == "tone":
        return list(_iterate_tone_axes())
    diagnostics.add_unknown_name(word.span, "kind of prosody", word.text, ("stress", "tone"))
    return []


def _iterate_tone_axes() -> Iterator[Axis]:
    """Yield the axes of a tone: its levels, its length, its glottal position and its citation levels."""

    def make_axis(name: str, values: range, origin: int, weight: float = _TONE_WEIGHT) -> Axis:
        numbers = (float(value - origin) for value in values)
        return Axis(name, "axis", (NONE, *map(str, values)), (0.0, *numbers), weight)

    pitches = range(len(composition.PITCHES))
    counts = range(1, len(composition.TONE_LEVELS) + 1)
    for name in composition.TONE_LEVELS:
        yield make_axis(name, pitches, origin=3)
    for name in (composition.TONE_LENGTH, composition.TONE_GLOTTAL):
        yield make_axis(name, counts, origin=0)
    for name in composition.CITATION_LEVELS:
        yield make_axis(name, pitches, origin=-1, weight=_TONE_WEIGHT / 4)


def read_compose_line(
    line: tree.Compose, features: FeatureResolver, match_phonemes: PhonemeMatcher
) -> list[ComposeLine]:
    """Resolve a line `compose`.

    Args:
        line: The line.
        features: The features of its system.
        match_phonemes: Resolves the line's patterns.

    Returns:
        One rule for a sequence, or one for each diacritic. It is empty after an error.
    """
    change = features.resolve_bundle(line.change.features)
    valid_bases = tuple(match_phonemes(line.on))
    kept_axes = tuple(word.text for word in line.keeps)
    is_kept_axis_valid = [_validate_kept_axis(word, features) for word in line.keeps]
    if change is None or not all(is_kept_axis_valid):
        return []
    is_base = [isinstance(element, tree.Word) and element.text == BASE for element in line.shape]
    if is_base in ([True, False], [False, True]):
        partners = tuple(match_phonemes(line.shape[is_base.index(False)]))
        return [ComposeLine(AFTER if is_base[0] else BEFORE, change, valid_bases, partners, kept_axes)]
    members = line.shape[0].members if isinstance(line.shape[0], tree.Set) else line.shape[:1]
    marks = [parse_diacritic(member.text) if isinstance(member, tree.Word) else None for member in members]
    if len(line.shape) > 1 or kept_axes or not all(marks):
        message = "this is neither a diacritic nor a sequence"
        hint = "write a diacritic as `◌ʰ` or `ᵐ◌`, or a sequence as `◌ {i u}` or `{k ɡ} ◌`; `keeping` needs a sequence"
        features.diagnostics.add_error("invalid-compose-shape", line.span, message, hint)
        return []
    return [ComposeLine(mark, change, valid_bases) for mark in marks if mark]


def _validate_kept_axis(word: tree.Word, features: FeatureResolver) -> bool:
    """Check that an axis after `keeping` has a counterpart `end-…` for the last part of a sequence."""
    if word.text not in features.axes:
        features.diagnostics.add_unknown_name(word.span, "axis", word.text, features.axes)
        return False
    end_name = format_end_name(word.text)
    if end_name in features.axes and features.axes[end_name].has_default:
        return True
    axis = features.axes[word.text]
    if axis.is_signed:
        declaration = f"privative {end_name}"
    else:
        declaration = f"axis {end_name} = -:0 {format_end_name(axis.values[-1])}:1 …"
    message = f"`keeping {word.text}` needs an axis `{end_name}`"
    features.diagnostics.add_error("missing-end-axis", word.span, message, f"declare `{declaration}`")
    return False


def parse_diacritic(text: str) -> str | None:
    """Return `text` in normal form if it is `◌` with exactly one diacritic or tone, and otherwise None."""
    if text == BASE + ipa.TIES[0]:
        return text
    segment = ipa.parse_segment(text.replace(BASE, "t")) if text.count(BASE) == 1 else None
    if segment is None or len(segment.letters) != 1 or segment.stress:
        return None
    marks = [mark + BASE for mark in segment.prefixes] + [BASE + mark for mark in segment.letters[0].marks]
    if segment.tone:
        marks.append(BASE + segment.tone)
    return marks[0] if len(marks) == 1 else None
