"""Brings a transcriber's output and a lexicon's entries into one notation, so that they can be compared."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from featc.evaluation.segmentation import convert_to_segments
from featc.io.lexicon import BOUNDARIES
from featc.ipa.segments import SEPARATORS, STRESS_MARKS, is_tone, is_vowel
from featc.phonology.prosody import attach_tone, is_combining
from featc.phonology.system import System
from featc.pipeline.transcriber import Options, Pipeline
from featc.utils.strings import normalize_nfd

# A transcription: phones and marks.
Form = tuple[str, ...]


class FormComparator:
    """Compares forms in the notation of one lexicon.

    Attributes:
        pipeline: The pipeline of the language or model.
        options: The options under which it writes the stress and syllable breaks that the lexicon has.
        system: Its feature system, with stress if the lexicon has stress.
        scored_names: The name under which a symbol is compared, if that differs. It is empty for an ignored symbol.
    """

    def __init__(self, pipeline: Pipeline, lexicon_symbols: set[str], *, spelled: bool) -> None:
        has_stress = any(symbol.startswith(STRESS_MARKS) for symbol in lexicon_symbols)
        system = pipeline.get_scoring_system()
        self.pipeline = pipeline
        self.options = Options(spelled, has_stress, syllables="." in lexicon_symbols and pipeline.has_syllables())
        self.system = system.with_stress(has_stress) if system else None

        prosody = system.prosody if system else None
        tones = prosody.tones if prosody else ()
        combining_tones = [tone for tone in tones if is_combining(tone)]
        # A tone that is written on its vowel occurs in the lexicon too.
        lexicon_symbols = lexicon_symbols | {
            tone for tone in combining_tones for symbol in lexicon_symbols if tone in normalize_nfd(symbol)
        }
        ignored_marks = _find_ignored_marks(pipeline.get_marks(), lexicon_symbols)
        self._merged_names = _get_merged_names(system) if system else {}
        self.scored_names = self._merged_names | dict.fromkeys([*BOUNDARIES, *ignored_marks], "")
        self._tones = set(tones) - ignored_marks

        nuclear = [system.phonemes[i] for i in prosody.nuclear if i < system.pad_id] if system and prosody else []
        self._nuclear_names = {self.scored_names[phoneme] for phoneme in nuclear}
        self._toned_parts = {
            attach_tone(phoneme, tone): (phoneme, tone) for phoneme in nuclear for tone in combining_tones
        }

    def normalize_forms(self, transcriptions: Sequence[Sequence[str]]) -> list[Form]:
        """Return `transcriptions` with marks in canonical positions, and with each symbol under its scored name."""
        if self._nuclear_names:
            transcriptions = [
                [symbol for symbol in self._split_tones(form) if self.scored_names.get(symbol, symbol)]
                for form in transcriptions
            ]
        if self._nuclear_names or self.pipeline.composes_segments(spelled=self.options.spelled):
            transcriptions = self.pipeline.normalize_notation(transcriptions, self.options)
        renamed = ([self.scored_names.get(symbol, symbol) for symbol in form] for form in transcriptions)
        return [tuple(filter(None, form)) for form in renamed]

    def convert_to_segments(self, forms: Sequence[Form]) -> tuple[list[list[int]], System | None]:
        """Return the segment ids of the normalized `forms`, and the system that has their features."""
        split_forms = [self._split_tones(form) for form in forms]
        symbols = {symbol for form in split_forms for symbol in form}
        marks = {symbol for symbol in symbols if symbol in (*STRESS_MARKS, ".", *self._tones) or is_tone(symbol)}
        # What a language declares as a phoneme or under `marks` is a separate symbol, whatever it looks like.
        if language_symbols := self.pipeline.get_language_symbols():
            marks -= {*language_symbols.plain, *language_symbols.marks}
        phoneme_names = {name: phoneme for phoneme, name in reversed(self._merged_names.items())}
        return convert_to_segments(split_forms, self.system, self.pipeline.get_syllabifier(), marks, phoneme_names)

    def count_error_kinds(self, pairs: Iterable[tuple[Form, Form]]) -> dict[str, int]:
        """Count the `pairs` of forms that differ in phones and, of the others, in stress, tone or syllables."""
        counts = {"phones": 0}
        if self.options.stress and set(STRESS_MARKS) & set(self.pipeline.get_marks()):
            counts["stress"] = 0
        if self._tones:
            counts["tone"] = 0
        if self.options.syllables:
            counts["syllables"] = 0
        for hypothesis, reference in pairs:
            hypothesis_tiers = self._split_tiers(hypothesis)
            reference_tiers = self._split_tiers(reference)
            for kind in ["phones"] if hypothesis_tiers["phones"] != reference_tiers["phones"] else counts:
                counts[kind] += hypothesis_tiers[kind] != reference_tiers[kind]
        return counts

    def _split_tones(self, form: Sequence[str]) -> Sequence[str]:
        """Return `form` with each combining tone as a symbol after its phoneme."""
        if not self._toned_parts:
            return form
        return [part for symbol in form for part in self._toned_parts.get(symbol, (symbol,))]

    def _split_tiers(self, form: Form) -> dict[str, list[object]]:
        """Return the phones, and the marks with their positions: in vowels for stress and tone, in phones for `.`."""
        tiers: dict[str, list[object]] = defaultdict(list)
        vowel_count = 0
        for symbol in self._split_tones(form):
            if symbol in STRESS_MARKS or symbol in self._tones:
                tiers["tone" if symbol in self._tones else "stress"].append((symbol, vowel_count))
            elif symbol == "." and self.options.syllables:
                tiers["syllables"].append(len(tiers["phones"]))
            else:
                tiers["phones"].append(symbol)
                vowel_count += symbol in self._nuclear_names or is_vowel(symbol)
        return tiers


def _find_ignored_marks(marks: Iterable[str], lexicon_symbols: set[str]) -> set[str]:
    """Return the stress marks and separators that the lexicon never uses, and the tones if it uses no tone at all."""
    tones = set(marks).difference(STRESS_MARKS, SEPARATORS)
    has_tones = any(symbol in tones or is_tone(symbol) for symbol in lexicon_symbols)
    return set(marks) - lexicon_symbols - (tones if has_tones else set())


def _get_merged_names(system: System) -> dict[str, str]:
    """Return each phoneme's name in a score. Merged phonemes share one, such as `r/ɾ`."""
    groups = defaultdict(list)
    for phoneme, merged_id in zip(system.phonemes, system.merged.tolist(), strict=False):
        groups[merged_id].append(phoneme)
    return {phoneme: "/".join(group) for group in groups.values() for phoneme in group}
