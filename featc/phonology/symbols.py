"""The symbol table, which defines the layout of the ids of a set of symbols."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from featc.diagnostics import FeatError, Span, make_unknown_name_diagnostic
from featc.ipa.segments import is_vowel
from featc.ipa.tokenizer import Tokenizer, report_ambiguities
from featc.phonology.prosody import STRESS_BITS, STRESS_MARKS, TONE_SHIFT, Prosody, Segments, attach_tone, is_combining
from featc.utils.arrays import Array
from featc.utils.strings import normalize_nfc

BREAK = "."
# The ids that follow the pad's, as offsets from it.
EDGE_OFFSET, PAUSE_OFFSET, UNREAD_OFFSET, MARK_OFFSET = range(1, 5)
_SYLLABIC_DIACRITICS = frozenset("\u0329\u030d")


@dataclass(frozen=True)
class SymbolTable:
    """The names and ids of a language's phonemes, of a script's letters, or of a model's phones.

    Every id space has this layout, in which the ids from the pad to the marks are at fixed offsets:

        plain | pad, `#`, `##`, unread | marks | abstract | boundaries | stress marks, tones, toned phonemes

    Rules read and write the ids up to the boundaries. The last group only spells prosody in transcriptions.

    Segment ids differ only in their first group, which `Segments` extends by each phoneme with each stress and tone.
    `to_segment_ids` and `split_segment_ids` convert between the two.

    Attributes:
        plain: The phonemes, letters or phones.
        marks: Symbols without features.
        abstract: Phonemes that a rule must replace.
        boundaries: Morpheme boundaries. In a language with syllables, the last is the syllable break `.`.
        prosody: The stress and tones, in a language with syllables.
        contrastive: As for `Tokenizer`. It is set by `add_contrasts`, and is not stored.
        is_open: Whether the language's default system is open. It is set in the same way.
    """

    plain: tuple[str, ...]
    marks: tuple[str, ...] = ()
    abstract: tuple[str, ...] = ()
    boundaries: tuple[str, ...] = ()
    prosody: Prosody | None = None
    contrastive: tuple[str, ...] = ()
    is_open: bool = False

    @cached_property
    def pad(self) -> int:
        """The id of padding."""
        return len(self.plain)

    @cached_property
    def edge(self) -> int:
        """The id of the word boundary `#`."""
        return self.pad + EDGE_OFFSET

    @cached_property
    def pause(self) -> int:
        """The id of the pause `##`."""
        return self.pad + PAUSE_OFFSET

    @cached_property
    def unread(self) -> int:
        """The id of unreadable text."""
        return self.pad + UNREAD_OFFSET

    @cached_property
    def mark_ids(self) -> range:
        """The ids of the `marks`."""
        return range(self.pad + MARK_OFFSET, self.pad + MARK_OFFSET + len(self.marks))

    @cached_property
    def abstract_ids(self) -> range:
        """The ids of the `abstract` phonemes."""
        return range(self.mark_ids.stop, self.mark_ids.stop + len(self.abstract))

    @cached_property
    def boundary_ids(self) -> range:
        """The ids of the `boundaries`."""
        return range(self.abstract_ids.stop, self.abstract_ids.stop + len(self.boundaries))

    @cached_property
    def size(self) -> int:
        """The number of ids that rules can read and write."""
        return self.boundary_ids.stop

    @property
    def syllable_break(self) -> int:
        """The id of `.`, in a language with syllables."""
        return self.size - 1

    @cached_property
    def phoneme_ids(self) -> list[int]:
        """The ids of the plain and the abstract phonemes."""
        return [*range(self.pad), *self.abstract_ids]

    @cached_property
    def value_marks(self) -> dict[int, str]:
        """The mark of each stress level and each tone, by its prosody bits."""
        if self.prosody is None:
            return {}
        stresses = {} if self.prosody.stress == "none" else {1: STRESS_MARKS[1], 2: STRESS_MARKS[2]}
        return stresses | {number << TONE_SHIFT: tone for number, tone in enumerate(self.prosody.tones, 1)}

    @cached_property
    def value_ids(self) -> dict[int, int]:
        """The id of each of the `value_marks`, by its prosody bits."""
        return {bits: i for i, bits in enumerate(self.value_marks, self.size)}

    @cached_property
    def stress_ids(self) -> list[int]:
        """The ids of the stress marks. In a model's table, which has no `prosody`, they are plain symbols."""
        if self.prosody:
            return [i for bits, i in self.value_ids.items() if not bits >> TONE_SHIFT]
        return [i for name, i in self.ids.items() if name in STRESS_MARKS[1:]]

    @cached_property
    def toned_ids(self) -> dict[tuple[int, int], int]:
        """The id of a phoneme with a combining tone, by the phoneme's id and the tone's prosody bits."""
        tones = [bits for bits, mark in self.value_marks.items() if is_combining(mark)]
        pairs = [(phoneme, tone) for phoneme in (self.prosody.nuclear if self.prosody else ()) for tone in tones]
        return {pair: i for i, pair in enumerate(pairs, self.size + len(self.value_marks))}

    @cached_property
    def names(self) -> tuple[str, ...]:
        """The name of each id."""
        rule_names = (*self.plain, "", "#", "##", "\ufffd", *self.marks, *self.abstract, *self.boundaries)
        toned = (attach_tone(rule_names[phoneme], self.value_marks[tone]) for phoneme, tone in self.toned_ids)
        return (*rule_names, *self.value_marks.values(), *toned)

    @cached_property
    def name_array(self) -> Array:
        """`names` as an array of objects, to look up many ids at once."""
        return np.array(self.names, object)

    @cached_property
    def ids(self) -> dict[str, int]:
        """The id of each name that a transcription can contain. A declared symbol shadows a prosody mark."""
        ids: dict[str, int] = {}
        for i, name in enumerate(self.names):
            if not self.pad <= i <= self.unread:
                ids.setdefault(name, i)
        return ids

    @cached_property
    def vowels(self) -> frozenset[str]:
        """The names that can start a nucleus. Without `prosody`, the IPA's vowels and syllabic consonants."""
        if self.prosody:
            return frozenset(self.names[i] for i in (*self.prosody.vowels, *self.toned_ids.values()))
        return frozenset(name for name in self.plain if is_vowel(name) or not _SYLLABIC_DIACRITICS.isdisjoint(name))

    def to_segment_ids(self, ids: Array, prosody_bits: Array, segments: Segments) -> Array:
        """Return the ids in `segments` of symbol `ids` with their `prosody_bits`. All three arrays have one shape."""
        segment_ids = segments.join_ids(ids, prosody_bits & STRESS_BITS, prosody_bits >> TONE_SHIFT)
        return np.asarray(np.where(ids >= self.pad, ids - self.pad + segments.pad, segment_ids))

    def split_segment_ids(self, segment_ids: Array, segments: Segments) -> tuple[Array, Array, Array]:
        """Return the symbol ids, stress and tone of `segment_ids`, which index `segments`. All have one shape."""
        follows_pad = segment_ids > segments.pad
        ids, stress, tone = segments.split_ids(np.where(follows_pad, segments.pad, segment_ids))
        return np.where(follows_pad, segment_ids - segments.pad + self.pad, ids), stress, tone

    @cached_property
    def _toned_parts(self) -> dict[int, tuple[int, ...]]:
        return {i: (phoneme, self.value_ids[tone]) for (phoneme, tone), i in self.toned_ids.items()}

    def split_tone(self, symbol: int) -> tuple[int, ...]:
        """Return the ids of the phoneme and the tone if `symbol` is a toned phoneme, or else `(symbol,)`."""
        return self._toned_parts.get(symbol, (symbol,))

    @cached_property
    def tokenizer(self) -> Tokenizer:
        """Splits transcriptions into the names of `ids`."""
        return Tokenizer(self.ids, self.contrastive, is_open=self.is_open)

    def parse_transcription(self, text: str, span: Span | None) -> list[int]:
        """Convert a transcription to ids, with a warning for each affricate that may be a cluster.

        Args:
            text: The transcription. It needs spaces only where it could be split in two ways.
            span: Its location, for diagnostics.

        Returns:
            The symbol ids. A toned phoneme gives two.

        Raises:
            FeatError: If `text` has an unknown symbol, or two equally good splits.
        """
        ids = []
        for chunk in normalize_nfc(text).split():
            if chunk in ("#", "##"):
                ids.append(self.edge if chunk == "#" else self.pause)
            elif chunk != "∅":
                for token in self.tokenizer.tokenize(chunk, span):
                    if not token.symbols:
                        raise FeatError([make_unknown_name_diagnostic(span, "phoneme", token.text, self.ids)])
                    if token.ambiguity:
                        report_ambiguities([(token.ambiguity, span)])
                    ids += [part for name in token.symbols for part in self.split_tone(self.ids[name])]
        return ids
