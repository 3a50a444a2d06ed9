"""The pipeline of a lexicon model: its language's stages, followed by the taggers."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from itertools import batched
from typing import override

import numpy as np

from featc.diagnostics import make_error
from featc.g2p.features import MapToLanguage
from featc.g2p.ranking import join_words, rank_alternatives
from featc.g2p.tagger_stage import NBEST_BEAM_WIDTH, TaggerStage
from featc.ipa.segments import SEPARATORS, STRESS_MARKS
from featc.language import Language
from featc.phonology.symbols import SymbolTable
from featc.phonology.system import System
from featc.pipeline.notation import WithoutStress
from featc.pipeline.stages import Reader, Spelling, Stage
from featc.pipeline.transcriber import DEFAULTS, Alternative, Options, Pipeline, StagePlan, join_lines, run_pipeline
from featc.pipeline.utterance import Utterance
from featc.runtime.syllabifier import Syllabifier
from featc.text.word_list import Matches
from featc.utils.arrays import Array
from featc.utils.interface import select_wording

_NBEST_BATCH_SIZE = 8192  # words


class LexiconPipeline(Pipeline):
    """Writes phones in the notation of the training list, unless syllables or the language's ids are requested."""

    def __init__(self, tagger: TaggerStage) -> None:
        self._tagger = tagger
        self._vocabulary = tagger.vocabulary

    def get_language(self) -> Language:
        """Return the language over which the model was trained.

        Raises:
            FeatError: If it was trained without one.
        """
        if self._vocabulary.language is None:
            raise make_error(
                "model-without-language",
                None,
                "this model has no language, and so no features or syllables",
                "train it over a language, which `featc new NAME --lexicon FILE` can draft",
            )
        return self._vocabulary.language

    @override
    def get_inventory(self) -> tuple[str, ...]:
        return self._vocabulary.symbols.plain

    @override
    def get_marks(self) -> tuple[str, ...]:
        return tuple(symbol for symbol in self.get_inventory() if symbol in (*STRESS_MARKS, *SEPARATORS))

    @override
    def get_scoring_system(self) -> System | None:
        language = self._vocabulary.language
        return language.system() if language else None

    @override
    def get_language_symbols(self) -> SymbolTable | None:
        language = self._vocabulary.language
        return language.symbols if language else None

    @override
    def get_syllabifier(self) -> Syllabifier | None:
        language = self._vocabulary.language
        return language.syllabifier if language else None

    @override
    def look_up_word(self, word: str, options: Options = DEFAULTS) -> list[tuple[str, ...]]:
        names = self._vocabulary.symbols.names
        lexicon = self._tagger.lexicon
        forms = [[names[i] for i in lexicon.get_row(row)] for row in self._tagger.lexicon_index.find_rows(word)]
        if not forms and self._vocabulary.language:
            return self._vocabulary.language.pipeline.look_up_word(word, options)
        return list(dict.fromkeys(self._format_forms(forms, options)))

    @override
    def create_plan(self, options: Options) -> StagePlan:
        if not options.spelled:
            return self.get_language().pipeline.get_plan(options)
        if options.syllables:
            reader, stages = self.create_phoneme_plan(options)
            return StagePlan(reader, [*stages, *self.get_language().pipeline.create_output_stages(options)])
        output_stages = [WithoutStress()] if options.stress is False else []
        return StagePlan(self._get_reader(options), [*self._rule_stages, self._tagger, *output_stages])

    def create_phoneme_plan(self, options: Options) -> StagePlan:
        """Return the stages for `options` that end in the language's symbol ids."""
        language = self.get_language()
        if not options.spelled:
            return language.pipeline.create_phoneme_plan(options)
        return StagePlan(self._get_reader(options), [*self._rule_stages, self._tagger, MapToLanguage(language)])

    @override
    def list_pronunciations(self, words: list[str], max_count: int | None, options: Options) -> list[list[Alternative]]:
        pronunciations = super().list_pronunciations(words, max_count, options)
        if not max_count:
            return pronunciations
        unlisted_indices = [index for index, word in enumerate(words) if not self.look_up_word(word)]
        for indices in batched(unlisted_indices, _NBEST_BATCH_SIZE, strict=False):
            lines, _ = self.list_alternatives(join_lines([words[index] for index in indices]), max_count, options)
            for index, alternatives in zip(indices, lines, strict=True):
                pronunciations[index] = alternatives
        return pronunciations

    def list_alternatives(
        self, text: str, max_count: int, options: Options = DEFAULTS
    ) -> tuple[list[list[Alternative]], Utterance]:
        """List the most probable pronunciations of one batch.

        Args:
            text: Lines that each end in a newline.
            max_count: The maximum number of pronunciations of a line.
            options: Selects the reader and the notation.

        Returns:
            The ranked pronunciations of each line, with none for a failed line; and the utterance with the best ones,
            which lists the failed lines.

        Raises:
            FeatError: If `options.spelled` is false.
        """
        if not options.spelled:
            message = "a model ranks the pronunciations of spelled text only"
            raise make_error(
                "unsupported-model-option",
                None,
                message,
                select_wording(python="leave out `spelled=False`", command_line="leave out `--phonemes`"),
            )
        rule_output = run_pipeline(self._get_reader(options), self._rule_stages, text)
        inputs, listed = self._tagger.create_inputs(rule_output)
        utterance = self._tagger.predict(rule_output, inputs, listed)
        letters = inputs.letters
        word_starts, word_ends = letters.words
        symbol_ranges = np.searchsorted(utterance.stream.letter_indices, [word_starts, word_ends]).T.tolist()
        names = [utterance.symbols.names[i] for i in utterance.stream.symbols.tolist()]
        best_forms = [tuple(names[start:end]) for start, end in symbol_ranges]
        candidates = self._tagger.search_candidates(inputs) | self._list_entries(listed, word_starts, best_forms)

        # Forms that differ only in their alignment, or in marks that `options` omit, are one pronunciation.
        forms = list({*best_forms, *(form for alternatives in candidates.values() for form, _ in alternatives)})
        notation = dict(zip(forms, self._format_forms(forms, options), strict=True))
        pause_counts = np.cumsum(letters.ids == self._vocabulary.script.symbols.pause)[word_starts].tolist()
        line_indices = letters.find_lines(word_starts).tolist()
        words_by_line: list[list[tuple[int, list[Alternative]]]] = [[] for _ in range(len(utterance))]
        for start, best, line, pause_count in zip(
            word_starts.tolist(), best_forms, line_indices, pause_counts, strict=True
        ):
            scored = [(notation[form], probability) for form, probability in candidates.get(start, [(best, 1.0)])]
            words_by_line[line].append((pause_count, rank_alternatives(scored, notation[best])[:NBEST_BEAM_WIDTH]))
        lines = [
            [] if line in utterance.failed else join_words(words, max_count) for line, words in enumerate(words_by_line)
        ]
        return lines, utterance

    def _list_entries(
        self, listed: Matches, word_starts: Array, best_forms: Sequence[tuple[str, ...]]
    ) -> dict[int, list[Alternative]]:
        """Return the equally probable entries of each listed word, by the index of its first letter."""
        entries = {}
        word_indices = np.searchsorted(word_starts, listed.starts).tolist()
        for start, row, word_index in zip(listed.starts.tolist(), listed.rows.tolist(), word_indices, strict=True):
            # In running text, the rules may have changed the first entry.
            forms = dict.fromkeys(
                [best_forms[word_index], *self.look_up_word(self._tagger.lexicon_index.words[row])[1:]]
            )
            entries[start] = [(form, 1 / len(forms)) for form in forms]
        return entries

    def _format_forms(self, forms: Sequence[Sequence[str]], options: Options) -> list[tuple[str, ...]]:
        """Return `forms` in the notation that the output has under `options`."""
        if options.syllables:
            return self.get_language().pipeline.normalize_notation(forms, options)
        omitted = STRESS_MARKS if options.stress is False else ()
        return [tuple(symbol for symbol in form if symbol not in omitted) for form in forms]

    def _get_reader(self, options: Options) -> Reader:
        return self._vocabulary.first_script if options.verbatim else self._text_reader

    @cached_property
    def _text_reader(self) -> Reader:
        if self._vocabulary.language is None:
            return self._vocabulary.script
        pipeline = self._vocabulary.language.pipeline
        scripts = [pipeline.script, self._vocabulary.script]
        indexes = [self._tagger.lexicon_index, pipeline.lexicon_index, pipeline.exception_index]
        return pipeline.create_text_reader(self, scripts, indexes)

    @cached_property
    def _rule_stages(self) -> list[Stage]:
        """The language's stages, in which a word of the training list has its listed pronunciation."""
        stages = list(self._vocabulary.stages)
        if context_lexicon := self._tagger.context_lexicon:
            assert isinstance(stages[0], Spelling)
            stages[0] = replace(stages[0], lexicon=context_lexicon)
        return stages
