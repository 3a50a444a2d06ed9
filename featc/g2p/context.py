"""Gives a language's rules the pronunciations of a model's word list, as context for neighbouring words."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from featc.ipa.segments import SEPARATORS, STRESS_MARKS
from featc.language import Language
from featc.phonology.script import Letters
from featc.phonology.symbols import SymbolTable
from featc.pipeline.utterance import Utterance
from featc.runtime.stream import find_symbol_indices
from featc.text.word_list import Matches, WordIndex, WordList
from featc.utils.arrays import Array, concatenate_ranges
from featc.utils.strings import normalize_nfc, normalize_nfd


class ContextLexicon:
    """A language's lexicon, with the final entries of a model's list taking precedence.

    It replaces the language's index in the `Spelling` stage. The rows of `word_list` are the language's, followed by
    the model's.
    """

    def __init__(self, language: Language, model_index: WordIndex, model_symbols: SymbolTable) -> None:
        self._language = language
        self._model_index = model_index
        self._model_symbols = model_symbols
        self._first_model_row = len(language.lexicon.lengths)

    @cached_property
    def word_list(self) -> WordList:
        """Both lists, in the language's symbol ids."""
        lexicon = self._language.lexicon
        entries = self._model_index.word_list
        ids = _map_symbols(self._model_symbols.names, self._language.symbols)[entries.phonemes]
        is_kept = ids != self._language.symbols.pad
        rows = np.repeat(np.arange(len(entries.lengths)), entries.lengths)
        return WordList(
            lexicon.words + entries.words,
            np.concatenate([lexicon.phonemes, ids[is_kept]]).astype(np.int32),
            np.concatenate([lexicon.lengths, np.bincount(rows[is_kept], minlength=len(entries.lengths))]),
            np.concatenate([lexicon.lines, entries.lines]),
            np.concatenate([lexicon.final, entries.final]),
        )

    def find_matches(self, letters: Letters) -> tuple[Letters, Matches]:
        """Return `letters` without separators or unread letters inside listed words, and those words."""
        has_multiword_line = (np.diff(letters.find_lines(letters.words[0])) == 0).any()
        letters, language_matches = self._language.pipeline.lexicon_index.find_matches(letters)
        if not has_multiword_line:
            return letters, language_matches
        matches = self._find_model_entries(letters)
        indices = concatenate_ranges(matches.starts, matches.ends - matches.starts)

        # An entry replaces whatever its letters spell, so an unknown letter can be replaced by any valid one.
        symbols = letters.script.symbols
        ids = letters.ids.copy()
        ids[indices] = np.where(ids[indices] < symbols.pad, ids[indices], symbols.pad)
        ids[matches.starts[ids[matches.starts] == symbols.pad]] = 0

        # A model's entry takes precedence over any entry of the language that overlaps it.
        started_counts = np.searchsorted(matches.starts, language_matches.ends)
        ended_counts = np.searchsorted(matches.ends, language_matches.starts, "right")
        disjoint = language_matches.select_matches(started_counts == ended_counts)
        merged = np.concatenate([np.array(disjoint), np.array(matches)], axis=1)
        return replace(letters, ids=ids), Matches(*merged[:, np.argsort(merged[0])])

    def remove_entries(self, utterance: Utterance) -> Utterance:
        """Return `utterance` with pads for the model's entries, which would only widen the taggers' input."""
        matches = utterance.final_matches.select_matches(utterance.final_matches.rows >= self._first_model_row)
        if not len(matches.rows):
            return utterance
        ids = utterance.stream.symbols.copy()
        ids[find_symbol_indices(utterance.stream, matches.starts, matches.ends)] = utterance.symbols.pad
        return replace(utterance, stream=utterance.stream._replace(symbols=ids))

    def _find_model_entries(self, letters: Letters) -> Matches:
        """Return the model's final entries in the text, as ranges of the language's `letters`."""
        model_letters, matches = self._model_index.find_matches(self._model_index.script.read(letters.text))
        matches = matches.select_matches(self._model_index.word_list.final[matches.rows])
        starts = np.searchsorted(letters.offsets, model_letters.offsets[matches.starts])
        ends = np.searchsorted(letters.offsets, model_letters.offsets[matches.ends])
        return Matches(starts, ends, matches.rows + self._first_model_row).select_matches(starts < ends)


def _map_symbols(names: Sequence[str], symbols: SymbolTable) -> Array:
    """Return the id in `symbols` that represents each of a model's symbol `names` for the rules."""
    ids = dict.fromkeys([*STRESS_MARKS, *SEPARATORS, ""], symbols.pad) | symbols.ids | {"#": symbols.edge}

    def find_id(name: str) -> int:
        # A phone that the language lacks counts as its longest known prefix (`k` for `kʲ`), or else blocks rules.
        decomposed = normalize_nfd(name)
        prefixes = [name, *(normalize_nfc(decomposed[:length]) for length in range(len(decomposed) - 1, 0, -1))]
        return next((ids[prefix] for prefix in prefixes if prefix in ids), symbols.pause)

    return np.array([find_id(name) for name in names], np.int32)
