"""Selects the stages that run a language's spelling and rules."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import override

from featc.diagnostics import make_error
from featc.phonology.prosody import STRESS_BITS, TONE_BITS
from featc.phonology.script import Script
from featc.phonology.symbols import SymbolTable
from featc.phonology.system import System
from featc.pipeline.composed_output import WriteComposedSegments
from featc.pipeline.ipa_input import IpaInput
from featc.pipeline.notation import ReadMarks, WithoutStress, WriteMarks
from featc.pipeline.open_inventory import OpenInventory
from featc.pipeline.phoneme_input import NoLetters, PhonemeInput
from featc.pipeline.stages import NoAbstractPhonemes, Reader, Rule, Spelling, Stage
from featc.pipeline.transcriber import DEFAULTS, Options, Pipeline, StagePlan, join_lines, run_pipeline
from featc.runtime.growth import compute_max_growth
from featc.runtime.machine import Machine
from featc.runtime.syllabifier import Syllabifier
from featc.text.word_list import WordIndex, WordList
lazy from featc.text.normalization import TextReader, TextRules

_MAX_INVENTORY_TOKENS = 50_000
_NASAL_LETTERS = "mɱnɲŋ"


@dataclass(frozen=True, eq=False, repr=False)
class LanguagePipeline(Pipeline):
    """A language's stages: the input stages, then the rules, then the output notation.

    Attributes:
        name: The name of the language, for diagnostics.
        symbols: The ids of the phonemes and marks.
        script: The letters.
        text_rules: The text normalization of the block `text:`, if there is one.
        spelling: The transducer from letters to phonemes.
        lexicon: The words of the lexicon files.
        exceptions: The words of the block `exceptions:`.
        rules: The phonological rules, in order.
        syllabifier: The syllabifier of the block `syllables:`, if there is one.
        source_lines: The source lines, by the line ids of the transducers. Each is shown by `str`.
        default_system: The first feature system.
    """

    name: str
    symbols: SymbolTable
    script: Script
    text_rules: TextRules | None
    spelling: Machine
    lexicon: WordList
    exceptions: WordList
    rules: tuple[Machine, ...]
    syllabifier: Syllabifier | None
    source_lines: Sequence[object]
    default_system: System | None

    @cached_property
    def lexicon_index(self) -> WordIndex:
        """Finds the words of `lexicon` in a text."""
        return WordIndex(self.lexicon, self.script)

    @cached_property
    def exception_index(self) -> WordIndex:
        """Finds the words of `exceptions` in a text."""
        return WordIndex(self.exceptions, self.script)

    @override
    def get_inventory(self) -> tuple[str, ...]:
        return tuple(self.symbols.ids)

    @override
    def get_marks(self) -> tuple[str, ...]:
        return (*self.symbols.marks, *self.symbols.boundaries, *self.symbols.value_marks.values())

    @override
    def get_scoring_system(self) -> System | None:
        return self.default_system

    @override
    def get_language_symbols(self) -> SymbolTable:
        return self.symbols

    @override
    def get_syllabifier(self) -> Syllabifier | None:
        return self.syllabifier

    @override
    def composes_segments(self, *, spelled: bool) -> bool:
        # Rules are compiled for the listed phonemes only.
        return self.symbols.is_open and not self.rules and self._is_transcription(spelled=spelled)

    def _is_transcription(self, *, spelled: bool) -> bool:
        """Return whether the input is phonemes, as all text is to an open language without a spelling."""
        return not spelled or (self.symbols.is_open and not self.script.letters)

    @override
    def has_syllables(self) -> bool:
        return self.syllabifier is not None

    @override
    def get_source_line(self, line_id: int) -> str:
        return str(self.source_lines[line_id]) if line_id >= 0 else ""

    @override
    def look_up_word(self, word: str, options: Options = DEFAULTS) -> list[tuple[str, ...]]:
        rows = self.lexicon_index.find_rows(word) if options.spelled and self.lexicon.words else []
        if not rows:
            return []
        # The first entry is transcribed, since it may lack the stress that the rules assign.
        first_forms = self.run(join_lines([word]), options).to_tuples()
        other_forms = [[self.symbols.names[i] for i in self.lexicon.get_row(row)] for row in rows[1:]]
        return list(dict.fromkeys([*first_forms, *self.normalize_notation(other_forms, options)]))

    @override
    def normalize_notation(self, forms: Sequence[Sequence[str]], options: Options) -> list[tuple[str, ...]]:
        composes_segments = self.composes_segments(spelled=options.spelled)
        if not (self.symbols.boundaries or composes_segments) or not forms:
            return super().normalize_notation(forms, options)
        options = replace(options, spelled=False)
        if composes_segments:
            stages = self.create_plan(options).stages
        else:
            stages = [*self.create_input_stages(options), *self.create_output_stages(options)]
        utterance = run_pipeline(NoLetters(), stages, join_lines([" ".join(form) for form in forms]))
        return [tuple(forms[i]) if i in utterance.failed else form for i, form in enumerate(utterance.to_tuples())]

    @cached_property
    def max_growth(self) -> tuple[int, int]:
        """`(factor, extra)`, such that the rules turn `N` symbols into at most `factor * N + extra`."""
        return compute_max_growth(self.rules, self.symbols)

    # Plans

    @override
    def get_plan(self, options: Options) -> StagePlan:
        # A cached plan would keep its inventory of composed segments, however large it grows.
        if self.composes_segments(spelled=options.spelled):
            return self.create_plan(options)
        return super().get_plan(options)

    @override
    def create_plan(self, options: Options) -> StagePlan:
        if self.default_system and self.composes_segments(spelled=options.spelled):
            inventory = self.get_open_inventory(self.default_system.with_stress(options.stress))
            reader, input_stages = self.create_composing_plan(inventory, options)
            output_stages = [*self.create_output_stages(options), WriteComposedSegments(inventory)]
            return StagePlan(reader, [*input_stages, *output_stages])
        stages = [
            *self.create_input_stages(options),
            *self.create_rule_stages(options),
            *self.create_output_stages(options),
        ]
        return StagePlan(self.get_reader(options), stages)

    def create_phoneme_plan(self, options: Options) -> StagePlan:
        """Return the plan for `options` without the output notation. No rule runs on unspelled input."""
        is_transcription = self._is_transcription(spelled=options.spelled)
        stages = self._create_validation_stages() if is_transcription else self.create_rule_stages(options)
        return StagePlan(self.get_reader(options), [*self.create_input_stages(options), *stages])

    def create_composing_plan(self, inventory: OpenInventory, options: Options) -> StagePlan:
        """Return a phoneme plan for `options` that reads transcriptions, and adds unlisted segments to `inventory`."""
        parser = IpaInput(inventory, stress=options.stress is not False)
        return StagePlan(NoLetters(), [*self._add_prosody_stage(parser, options), *self._create_validation_stages()])

    def get_open_inventory(self, system: System) -> OpenInventory:
        """Return the cache of the segments that the open `system` has composed. It is replaced when it is full."""
        key = (system.name, system.shows_stress)
        inventory = self._open_inventories.get(key)
        if inventory is None or len(inventory.tokens) > _MAX_INVENTORY_TOKENS:
            inventory = OpenInventory(system, self.symbols)
            self._open_inventories[key] = inventory
        return inventory

    @cached_property
    def _open_inventories(self) -> dict[tuple[str, bool], OpenInventory]:
        return {}

    # Readers

    def get_reader(self, options: Options) -> Reader:
        """Return the reader that splits the input into letters under `options`."""
        if self._is_transcription(spelled=options.spelled):
            return NoLetters()
        return self.script if options.verbatim else self._text_reader

    @cached_property
    def _text_reader(self) -> Reader:
        return self.create_text_reader(self, [self.script], [self.lexicon_index, self.exception_index])

    def create_text_reader(self, pipeline: Pipeline, scripts: Sequence[Script], indexes: Sequence[WordIndex]) -> Reader:
        """Create the reader that applies the block `text:`.

        Args:
            pipeline: This pipeline or a model's, which decides whether a word in capitals is pronounceable.
            scripts: The scripts whose letters can occur in words.
            indexes: The word lists, whose words are not normalized.

        Returns:
            The normalizing reader, or the script if the language has no such block.
        """
        if self.text_rules is None:
            return self.script
        # Capitals whose only possible nucleus is a nasal, such as Czech SMS, are an initialism.
        nuclei = frozenset(name for name in self.symbols.vowels if name[0] not in _NASAL_LETTERS)
        nonempty_indexes = [index for index in indexes if index.word_list.words]
        return TextReader(self.text_rules, scripts, nonempty_indexes, partial(_detect_nuclei, pipeline, nuclei))

    # Stages

    def create_input_stages(self, options: Options) -> list[Stage]:
        """Return the stages that convert the input to the phonemes on which the rules run, under `options`."""
        if self._is_transcription(spelled=options.spelled):
            return self._add_prosody_stage(PhonemeInput(self.symbols), options)
        spelling = Spelling(self.spelling, self.lexicon_index, self.exception_index, self.symbols)
        return self._add_prosody_stage(spelling, options)

    def create_rule_stages(self, options: Options) -> list[Stage]:
        """Return a stage for each rule whose effect is observable under `options`, followed by the validation."""
        # A rule that only assigns stress is skipped unless a later rule reads the stress or the output shows it.
        stages: list[Stage] = []
        is_stress_observed = bool(self.get_prosody_mask(options) & STRESS_BITS)
        for rule in reversed(self.rules):
            if is_stress_observed or not _sets_only_stress(rule):
                stages.insert(0, Rule(rule, self.syllabifier))
                is_stress_observed |= rule.input is not None and rule.input.reads_prosody_bits
        return [*stages, *self._create_validation_stages()]

    def create_output_stages(self, options: Options) -> list[Stage]:
        """Return the stages that write stress, tones and syllable breaks as symbols.

        Raises:
            FeatError: If `options` request syllables and the language has none.
        """
        if options.syllables and not self.syllabifier:
            raise make_error("no-syllables", None, f"`{self.name}` has no syllables", "give it a block `syllables:`")
        if not self.symbols.boundaries:
            return []
        return [WriteMarks(self.symbols, self.syllabifier, self.get_prosody_mask(options), options.syllables)]

    def get_prosody_mask(self, options: Options) -> int:
        """Return the mask of the prosody bits that the output shows under `options`."""
        prosody = self.symbols.prosody
        if prosody is None:
            return 0
        stress_mask = STRESS_BITS if prosody.shows_stress(options.stress) else 0
        tone_mask = TONE_BITS if prosody.tones else 0
        return stress_mask | tone_mask

    def _add_prosody_stage(self, first_stage: Stage, options: Options) -> list[Stage]:
        """Return `first_stage`, followed by the stage that converts or drops the marks in its output."""
        if options.spelled and self._can_drop_stress(options):
            return [first_stage, WithoutStress()]
        if self.syllabifier:
            return [first_stage, ReadMarks(self.symbols, self.syllabifier)]
        return [first_stage]

    def _can_drop_stress(self, options: Options) -> bool:
        """Return whether neither a rule nor the output depends on the stress marks that the spelling writes."""
        if self.syllabifier is None or options.syllables or self.get_prosody_mask(options):
            return False
        return not any(isinstance(stage, Rule) and stage.machine.input for stage in self.create_rule_stages(options))

    def _create_validation_stages(self) -> list[Stage]:
        return [NoAbstractPhonemes()] if self.symbols.abstract else []


def _detect_nuclei(pipeline: Pipeline, nuclei: frozenset[str], words: list[str]) -> list[bool]:
    """Return for each of `words` whether its transcription contains one of `nuclei`."""
    forms = pipeline.run(join_lines(words), Options(verbatim=True)).to_tuples()
    return [not nuclei.isdisjoint(form) for form in forms]


def _sets_only_stress(rule: Machine) -> bool:
    return rule.keeps_symbols and rule.values is not None and not (rule.values.replaced & TONE_BITS).any()
