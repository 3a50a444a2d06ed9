"""Projects syllable structure onto the properties that a rule names, which keeps the rule's tables small."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property

from featc.phonology.prosody import (
    CODA,
    EDGE_AFTER,
    EDGE_BEFORE,
    HEAD,
    HEAVY,
    ONSET,
    OUTSIDE,
    ROLE_BITS,
    STRESS_BITS,
    TAIL,
    TONE_BITS,
    TONE_SHIFT,
    Prosody,
)

# A symbol's position in its syllable and the syllable's prosody bits, as `featc.phonology.prosody` encodes them.
# A view with the property `vowel-tone` has the tone that the phoneme shows there, and the number of the syllable's
# tone above `SYLLABLE_TONE_SHIFT`.
Annotation = tuple[int, int]
SYLLABLE_TONE_SHIFT = 8
# A test on the two fields of an annotation.
AnnotationPredicate = Callable[[int, int], object]

_BOTH_EDGES = EDGE_BEFORE | EDGE_AFTER
_POSSIBLE_EDGES_BY_ROLE = {
    OUTSIDE: _BOTH_EDGES,
    ONSET: EDGE_BEFORE,
    HEAD: _BOTH_EDGES,
    TAIL: EDGE_AFTER,
    CODA: EDGE_AFTER,
}


@dataclass(frozen=True)
class ProsodyView:
    """The prosodic properties that are visible to one rule.

    Patterns are over *labels*. A label is a symbol with an annotation, numbered
    `symbol + symbol_count * annotation_id`. If no property is visible, labels are the same as symbol ids.

    Attributes:
        symbol_count: The number of symbol ids.
        prosody: The language's stress and tones, if it has syllables.
        properties: A subset of `role`, `weight`, `edges`, `stress`, `tone` and `vowel-tone`. The last tells the tone
            of a vowel from that of its syllable, and needs `role` and `tone`.
        hidden_labels: The labels of the phonemes outside the rule's tier. Patterns skip them, and never match them.
    """

    symbol_count: int
    prosody: Prosody | None = None
    properties: frozenset[str] = frozenset()
    hidden_labels: frozenset[int] = frozenset()

    @property
    def prosody_mask(self) -> int:
        """The mask of the visible prosody bits."""
        stress_mask = STRESS_BITS if "stress" in self.properties else 0
        tone_mask = TONE_BITS if "tone" in self.properties else 0
        syllable_tone_mask = TONE_BITS >> TONE_SHIFT << SYLLABLE_TONE_SHIFT if self.has_vowel_tones else 0
        return stress_mask | tone_mask | syllable_tone_mask

    @property
    def has_vowel_tones(self) -> bool:
        """Whether the phonemes of one nucleus can differ in their visible tone."""
        return "vowel-tone" in self.properties

    def list_phoneme_values(self, position: int, syllable_bits: int) -> list[int]:
        """Return the prosody bits that a phoneme at `position` can show in a syllable with `syllable_bits`."""
        if not self.has_vowel_tones:
            return [syllable_bits]
        assert self.prosody
        is_combining = self.prosody.has_combining_tone
        tones = [syllable_bits & TONE_BITS]
        if position & ROLE_BITS in (HEAD, TAIL) and is_combining[syllable_bits]:
            tones = [tone for tone in range(0, len(is_combining), 1 << TONE_SHIFT) if not tone or is_combining[tone]]
        return [
            syllable_bits >> TONE_SHIFT << SYLLABLE_TONE_SHIFT | syllable_bits & STRESS_BITS | tone for tone in tones
        ]

    def get_syllable_bits(self, prosody_bits: int) -> int:
        """Return the stress and tone of the syllable of a phoneme whose annotation has `prosody_bits`."""
        if not self.has_vowel_tones:
            return prosody_bits
        return prosody_bits & STRESS_BITS | prosody_bits >> SYLLABLE_TONE_SHIFT << TONE_SHIFT

    def match_by_syllable(self, labels: frozenset[int]) -> frozenset[int]:
        """Return the labels that would be among `labels` if each phoneme had the tone of its syllable."""
        if not self.has_vowel_tones:
            return labels
        matches: set[int] = set()
        for (position, bits), annotation_id in self.annotation_ids.items():
            uniform_bits = bits & ~TONE_BITS | self.get_syllable_bits(bits)
            start = self.annotation_ids[position, uniform_bits] * self.symbol_count
            shift = annotation_id * self.symbol_count - start
            matches.update(label + shift for label in labels.intersection(range(start, start + self.symbol_count)))
        return self._remove_hidden(frozenset(matches))

    def project_annotation(self, position: int, prosody_bits: int) -> Annotation:
        """Return the visible part of a syllable `position` and its `prosody_bits`.

        If `role` is not visible, every phoneme in a syllable counts as a head.
        """
        if not self.properties:
            return OUTSIDE, 0
        role = position & ROLE_BITS
        edges = position & _POSSIBLE_EDGES_BY_ROLE.get(role, 0) if "edges" in self.properties else 0
        if role not in (ONSET, HEAD, TAIL, CODA):
            return edges, 0
        weight = position & HEAVY if "weight" in self.properties else 0
        return (role if "role" in self.properties else HEAD) | weight | edges, prosody_bits & self.prosody_mask

    @cached_property
    def prosody_values(self) -> list[int]:
        """The distinct values that the visible prosody bits of a syllable can have."""
        tone_count = len(self.prosody.tones) if self.prosody else 0
        values = (stress | tone << TONE_SHIFT for tone in range(tone_count + 1) for stress in range(3))
        return list(dict.fromkeys(value & self.prosody_mask for value in values))

    @cached_property
    def annotation_ids(self) -> dict[Annotation, int]:
        """The id of each distinct annotation."""
        positions = [role | flags for flags in range(0, 2 * EDGE_AFTER, HEAVY) for role in _POSSIBLE_EDGES_BY_ROLE]
        annotations = dict.fromkeys(
            self.project_annotation(position, bits)
            for value in self.prosody_values
            for position in positions
            for bits in self.list_phoneme_values(position, value)
        )
        return {annotation: index for index, annotation in enumerate(annotations)}

    def make_labels(self, symbols: Iterable[int], predicate: AnnotationPredicate | None = None) -> frozenset[int]:
        """Return the visible labels of `symbols` with every annotation, or with those that satisfy `predicate`."""
        if not self.properties:
            return self._remove_hidden(frozenset(symbols))
        offsets = [
            self.symbol_count * annotation_id
            for annotation, annotation_id in self.annotation_ids.items()
            if not predicate or predicate(*annotation)
        ]
        return self._remove_hidden(frozenset([offset + symbol for symbol in symbols for offset in offsets]))

    def _remove_hidden(self, labels: frozenset[int]) -> frozenset[int]:
        return labels - self.hidden_labels if self.hidden_labels else labels

    def strip_annotations(self, labels: frozenset[int]) -> frozenset[int]:
        """Return the symbols of `labels`."""
        return frozenset([label % self.symbol_count for label in labels]) if self.properties else labels

    def get_first_symbol(self, labels: frozenset[int]) -> int:
        """Return the symbol of the lowest of `labels`, as a representative of the set."""
        return min(labels) % self.symbol_count

    def filter_labels(self, labels: frozenset[int], predicate: AnnotationPredicate) -> frozenset[int]:
        """Return those of `labels` whose annotation satisfies `predicate`."""
        is_kept = [predicate(*annotation) for annotation in self.annotation_ids]
        return frozenset([label for label in labels if is_kept[label // self.symbol_count]])

    def group_by_symbol(self, labels: frozenset[int]) -> dict[int, frozenset[int]]:
        """Return `labels` grouped by their symbol, in ascending order of symbols."""
        groups: dict[int, list[int]] = {}
        for label in labels:
            groups.setdefault(label % self.symbol_count, []).append(label)
        return {symbol: frozenset(groups[symbol]) for symbol in sorted(groups)}
