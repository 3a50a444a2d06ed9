"""The letters and phones of a lexicon model, and the encoding of text as input tokens for its taggers."""

import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from featc.g2p.constraints import classify_phones
from featc.language import Language
from featc.phonology.script import JOINERS, Letters, Script, classify_separator, fold_letter, is_mark
from featc.phonology.symbols import SymbolTable
from featc.pipeline.notation import WriteMarks
from featc.pipeline.stages import Stage
from featc.pipeline.tagging import group_by_letter
from featc.pipeline.transcriber import Options, run_pipeline
from featc.pipeline.utterance import Utterance
from featc.text.word_list import Matches
from featc.utils.arrays import Array

# Token ids. The letters come next, and then all phones once for each position of a rule output.
EMPTY_TOKEN = 0
UPPERCASE_TOKEN = 1
NO_RULE_OUTPUT_TOKEN = 2
FIRST_LETTER_TOKEN = 3
# Punctuation with at least this many occurrences per word is a letter, as in a list where `:` marks length.
_MIN_PUNCTUATION_FREQUENCY = 0.02


@dataclass(frozen=True)
class TaggerInput:
    """The input of the taggers for a batch of N letters.

    Attributes:
        letters: The text, in the model's script.
        token_ids: `(N, S)`: the lowercase letter, its case and, with a language, the first phonemes of its rule output.
        rule_outputs: `(N, K)` the padded phone ids that the language's rules give for each letter.
        has_rule_output: `(N,)`, false in a word that the rules cannot transcribe.
        is_listed: `(N,)`, true in a word whose pronunciation comes from a lexicon or an exception.
    """

    letters: Letters
    token_ids: Array
    rule_outputs: Array
    has_rule_output: Array
    is_listed: Array


@dataclass(frozen=True, eq=False)
class Vocabulary:
    """The input and output symbols of a lexicon model.

    Attributes:
        script: The letters. Each code point of the NFD text is one letter.
        symbols: The phones of the lexicon and the phonemes of the language.
        language: The language whose rules the model corrects, if any.
        rule_token_width: How many phonemes of a letter's rule output become input tokens.
        stress_at_nuclei: Whether the lexicon puts stress marks before nuclei instead of before syllables. If so, the
            stress marks of the rule outputs are moved there.
    """

    script: Script
    symbols: SymbolTable
    language: Language | None
    rule_token_width: int = 2
    stress_at_nuclei: bool = False

    @classmethod
    def from_lexicon(cls, words: Sequence[str], phones: Iterable[str], language: Language | None) -> Vocabulary:
        """Collect the letters of `words` and the `phones`, together with those of `language`."""
        counts = Counter(unicodedata.normalize("NFD", "".join(words)))
        code_points = {point for point in counts.keys() - set(JOINERS) if _is_letter(point, counts[point] / len(words))}
        all_phones = set(phones)
        if language:
            code_points.update(*language.script.letters[: language.script.spelled])
            all_phones.update(language.phonemes)
        case_map = language.script.case if language else {}
        code_points |= {lowercase for point in code_points if len(lowercase := fold_letter(point, case_map)) == 1}
        letters = tuple(sorted(code_points - {"’"}))
        script = Script(letters, len(letters), "".join(filter(is_mark, letters)), case_map)
        return cls(script, SymbolTable(tuple(sorted(all_phones))), language)

    @property
    def token_count(self) -> int:
        """The number of token ids, without analogy tokens."""
        return self._first_rule_token + (self.rule_token_width * (self.symbols.pad + 1) if self.language else 0)

    @cached_property
    def roles(self) -> Array:
        """The `Role` of each symbol in a syllable."""
        return classify_phones(self.symbols.names, self.language.symbols.vowels if self.language else ())

    @property
    def stages(self) -> Sequence[Stage]:
        """The language's stages, which run before the taggers and write the marks that the lexicon uses."""
        if self.language is None:
            return []
        has_breaks = "." in self.symbols.ids and self.language.syllabifier is not None
        options = Options(stress="ˈ" in self.symbols.ids, syllables=has_breaks)
        return [
            replace(stage, at_nuclei=self.stress_at_nuclei) if isinstance(stage, WriteMarks) else stage
            for stage in self.language.pipeline.get_plan(options).stages
        ]

    @property
    def first_script(self) -> Script:
        """The script in which the first stage reads its input: the language's, if there is one."""
        return self.language.script if self.language else self.script

    def apply_rules(self, text: str) -> Utterance:
        """Run `stages` on `text`, whose lines each end in a newline, without text normalization."""
        return run_pipeline(self.first_script, self.stages, text)

    def encode_utterance(self, utterance: Utterance) -> TaggerInput:
        """Return the taggers' input for `utterance`, which is the output of `stages`."""
        letters = utterance.letters
        if self.language:
            letters = replace(self.script.read(letters.text), edits=letters.edits)
        lowercase_ids = self.script.folded[letters.ids].astype(np.int32)
        case_tokens = np.where(lowercase_ids != letters.ids, UPPERCASE_TOKEN, EMPTY_TOKEN)
        letter_tokens = np.column_stack([FIRST_LETTER_TOKEN + lowercase_ids, case_tokens])
        if self.language is None:
            rule_outputs = np.full((len(letter_tokens), 1), self.symbols.pad)
            return TaggerInput(letters, letter_tokens, rule_outputs, *np.zeros((2, len(letter_tokens)), bool))

        def create_word_mask(matches: Matches) -> Array:
            return letters.create_range_mask(*utterance.letters.offsets[np.array(matches[:2])])

        rule_outputs = self._group_rule_outputs(utterance, letters)
        has_rule_output = ~create_word_mask(utterance.failed_words)
        is_listed = create_word_mask(utterance.lexicon_matches) | create_word_mask(utterance.exception_matches)
        rule_tokens = np.where(has_rule_output[:, None], self._encode_rule_outputs(rule_outputs), NO_RULE_OUTPUT_TOKEN)
        return TaggerInput(letters, np.hstack([letter_tokens, rule_tokens]), rule_outputs, has_rule_output, is_listed)

    def compute_rule_token_features(self) -> Array:
        """Return `(token_count, F)`: for the token of a phoneme, its standardized features; for other tokens, zeros."""
        if self.language is None:
            return np.zeros((self.token_count, 1), np.float32)
        vectors = self.language.system().vectors[:-1]
        standardized_vectors = (vectors - vectors.mean(axis=0)) / (vectors.std(axis=0) + 1e-30)
        phone_features = np.zeros((self.symbols.pad + 1, vectors.shape[1]))
        phone_features[self._ids_by_language_id[: len(vectors)]] = standardized_vectors
        rule_features = np.kron(np.eye(self.rule_token_width), phone_features / np.sqrt(vectors.shape[1]))
        return np.pad(rule_features, ((self._first_rule_token, 0), (0, 0))).astype(np.float32)

    @property
    def _first_rule_token(self) -> int:
        return FIRST_LETTER_TOKEN + len(self.script.symbols.names)

    @cached_property
    def _ids_by_language_id(self) -> Array:
        """The id in `symbols` of each of the language's symbols. The pad for boundaries and marks that it lacks."""
        assert self.language
        return np.array([self.symbols.ids.get(name, self.symbols.pad) for name in self.language.symbols.names])

    def _group_rule_outputs(self, utterance: Utterance, letters: Letters) -> Array:
        """Return `(N, K)`: the padded ids of the symbols of `utterance` that come from each of `letters`."""
        assert self.language
        stream = utterance.stream
        ids = self._ids_by_language_id[stream.symbols]
        # A word boundary that comes from a letter is within a lexicon entry, and is kept.
        is_word_boundary = stream.symbols == self.language.symbols.edge
        ids[is_word_boundary & ~utterance.letters.is_boundary[stream.letter_indices]] = self.symbols.edge
        is_kept = ids != self.symbols.pad
        letter_indices = np.searchsorted(letters.offsets, utterance.letters.offsets[stream.letter_indices[is_kept]])
        return group_by_letter(ids[is_kept], letter_indices, len(letters.ids), self.symbols.pad)

    def _encode_rule_outputs(self, rule_outputs: Array) -> Array:
        """Return `(N, rule_token_width)` token ids for the first phonemes of each letter."""
        pad = self.symbols.pad
        width = self.rule_token_width
        phone_ids = np.minimum(np.pad(rule_outputs, ((0, 0), (0, width)), constant_values=pad)[:, :width], pad)
        return np.asarray(self._first_rule_token + phone_ids + np.arange(width) * (pad + 1))


def _is_letter(character: str, occurrences_per_word: float) -> bool:
    kind = classify_separator(character)
    if kind == "pause":
        return character not in ".," and occurrences_per_word >= _MIN_PUNCTUATION_FREQUENCY
    return kind in (None, "apostrophe")
