"""The pipeline stage in which a lexicon model's taggers assign phones to letters."""

import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from featc.g2p.context import ContextLexicon
from featc.g2p.ensemble import KEEP_LABEL, Ensemble
from featc.g2p.vocabulary import FIRST_LETTER_TOKEN, TaggerInput, Vocabulary
from featc.pipeline.tagging import assemble_utterance
from featc.pipeline.transcriber import Alternative
from featc.pipeline.utterance import Utterance
from featc.text.word_list import Matches, WordIndex, WordList
from featc.utils.arrays import Array, concatenate_ranges, find_unique_rows
from featc.utils.parallel import map_parallel
from featc.utils.strings import normalize_nfc

# The beam width is the same for any number of requested results, so that a pronunciation has one probability.
NBEST_BEAM_WIDTH = 32
_BATCH_SIZE = 8192  # letters times beam width: few enough to stay in the CPU cache
_SORT_PREFIX_LENGTH = 8


@dataclass(frozen=True, eq=False, repr=False)
class TaggerStage:
    """Replaces the rules' output by the taggers' phones or, for a listed word, by its entry.

    Attributes:
        vocabulary: The letters, the phones and the language.
        get_ensemble: Returns the taggers. They are slow to build, and a text of listed words does not need them.
        labels: `(labels, max phones)`, the padded phone ids of each label.
        allowed: `(letters, labels)`, whether the letter had the label in training.
        training_tokens: The training words as n-gram tokens.
        lexicon: The training words with their pronunciations.
    """

    vocabulary: Vocabulary
    get_ensemble: Callable[[], Ensemble]
    labels: Array
    allowed: Array
    training_tokens: Array
    lexicon: WordList

    @cached_property
    def lexicon_index(self) -> WordIndex:
        """Finds the words of `lexicon` in a text."""
        return WordIndex(self.lexicon, self.vocabulary.script)

    @cached_property
    def context_lexicon(self) -> ContextLexicon | None:
        """The lexicon for the language's stages, or `None` if no rule could read a listed word as context."""
        language = self.vocabulary.language
        if language is None or not (language.rules and language.script.letters and self.lexicon.final.any()):
            return None
        return ContextLexicon(language, self.lexicon_index, self.vocabulary.symbols)

    def apply(self, utterance: Utterance) -> Utterance:
        """Return the model's transcription of `utterance`, which is the output of the language's stages."""
        return self.predict(utterance, *self.create_inputs(utterance))

    def create_inputs(self, utterance: Utterance) -> tuple[TaggerInput, Matches]:
        """Return the taggers' input for the rules' output `utterance`, and the listed words, which need no tagging.

        A letter that did not occur in training is marked as unread, unless the rules transcribed its word.
        """
        if self.context_lexicon:
            utterance = self.context_lexicon.remove_entries(utterance)
        inputs = self.vocabulary.encode_utterance(utterance)
        letters, listed = self.lexicon_index.find_matches(inputs.letters)
        is_listed = inputs.is_listed.copy()
        is_listed[concatenate_ranges(listed.starts, listed.ends - listed.starts)] = True
        lowercase_ids = inputs.token_ids[:, 0] - FIRST_LETTER_TOKEN
        is_seen = np.take(self.allowed[:, KEEP_LABEL + 1 :].any(axis=1), lowercase_ids)
        if self._unseen_accents.any():
            is_seen[1:] &= ~self._unseen_accents[lowercase_ids[:-1], lowercase_ids[1:]]
        letter_table = self.vocabulary.script.symbols
        is_readable = is_seen | inputs.has_rule_output | is_listed
        letters.ids[~is_readable & (letters.ids < letter_table.pad)] = letter_table.unread
        letters.ids[is_listed & (letters.ids == letter_table.unread)] = letter_table.pad
        return replace(inputs, letters=letters, is_listed=is_listed), listed

    def predict(self, utterance: Utterance, inputs: TaggerInput, listed: Matches) -> Utterance:
        """Find the best pronunciation of each word. Both `transcribe` and `nbest` use this result.

        Args:
            utterance: The output of the language's stages.
            inputs: The taggers' input, from `create_inputs`.
            listed: The words of the training list, from `create_inputs`.

        Returns:
            An utterance in the model's phones, which records the words that are listed or were corrected.
        """
        symbols = self.vocabulary.symbols
        label_ids = self._predict_labels(inputs)
        phone_ids = self._expand_labels(label_ids, inputs.rule_outputs)
        final = listed.select_matches(self.lexicon.final[listed.rows])
        phone_ids[concatenate_ranges(final.starts, final.ends - final.starts)] = symbols.pad
        tagged = assemble_utterance(inputs.letters, symbols, phone_ids, self.lexicon.create_stream(final))

        # The entries of the language's lexicon count as listed too.
        is_listed = inputs.letters.create_range_mask(
            *utterance.letters.offsets[np.array(utterance.lexicon_matches[:2])]
        )
        is_listed[listed.starts] = True
        starts, ends = inputs.letters.words
        words = Matches(starts, ends, np.full(len(starts), -1))  # no rows, since they are from several lists
        return replace(
            tagged,
            lexicon_matches=words.select_matches(is_listed[starts]),
            exception_matches=words.select_matches(inputs.is_listed[starts]),
            corrected_indices=self._find_corrections(label_ids, inputs.rule_outputs),
        )

    def search_candidates(self, inputs: TaggerInput) -> dict[int, list[Alternative]]:
        """Return the paths of a wide beam search for each unlisted word of `inputs`, by its first letter's index."""
        symbols = self.vocabulary.symbols
        candidates: dict[int, list[Alternative]] = defaultdict(list)
        for indices in self._iterate_batches(inputs, NBEST_BEAM_WIDTH):
            rule_outputs = inputs.rule_outputs[indices]
            words, label_ids, probabilities = self.get_ensemble().search_paths(
                inputs.token_ids[indices], rule_outputs, NBEST_BEAM_WIDTH
            )
            phone_ids = self._expand_labels(label_ids, rule_outputs[:, words])
            paths = phone_ids.swapaxes(0, 1).reshape(len(words), -1).tolist()
            for start, path, probability in zip(indices[0, words].tolist(), paths, probabilities.tolist(), strict=True):
                candidates[start].append((tuple(symbols.names[i] for i in path if i != symbols.pad), probability))
        return candidates

    def _predict_labels(self, inputs: TaggerInput) -> Array:
        """Return the best label `(letters,)` of each letter, with `KEEP_LABEL` for those of listed words."""

        def predict_batch(indices: Array) -> tuple[Array, Array]:
            token_ids = inputs.token_ids[indices]
            rule_outputs = inputs.rule_outputs[indices]
            # Running text repeats its words, so each distinct input is tagged once.
            word_rows = np.dstack([token_ids, rule_outputs]).swapaxes(0, 1).reshape(indices.shape[1], -1)
            unique_indices, inverse = find_unique_rows(word_rows)
            unique_labels = self.get_ensemble().predict_labels(
                token_ids[:, unique_indices], rule_outputs[:, unique_indices]
            )
            return indices, unique_labels[:, inverse]

        label_ids = np.full(len(inputs.token_ids), KEEP_LABEL, np.intp)
        for indices, batch_labels in map_parallel(predict_batch, self._iterate_batches(inputs, 1)):
            label_ids[indices] = batch_labels
        return label_ids

    def _iterate_batches(self, inputs: TaggerInput, beam_width: int) -> Iterator[Array]:
        """Yield the letter indices `(length, words)` of batches of unlisted words of equal length."""
        starts, ends = inputs.letters.words
        is_unlisted = ~inputs.is_listed[starts]
        lengths = (ends - starts)[is_unlisted]
        starts = starts[is_unlisted]
        for length in np.unique(lengths).tolist():
            group_starts = starts[lengths == length]
            # Sorting puts equal words in one batch, where they are tagged once.
            prefix_indices = group_starts + np.arange(min(length, _SORT_PREFIX_LENGTH))[:, None]
            group_starts = group_starts[np.lexsort(inputs.token_ids[prefix_indices, 0])]
            words_per_batch = max(1, _BATCH_SIZE // (length * beam_width))
            for start in range(0, len(group_starts), words_per_batch):
                yield group_starts[start : start + words_per_batch] + np.arange(length)[:, None]

    def _expand_labels(self, label_ids: Array, rule_outputs: Array) -> Array:
        """Return the padded phone ids `(..., width)` of labels `(...)`. `KEEP_LABEL` expands to the rules' output."""
        phone_ids = self.labels[label_ids]
        if self.vocabulary.language is None:
            return np.asarray(phone_ids, np.int32)
        kept_ids = np.where((label_ids == KEEP_LABEL)[..., None], rule_outputs, self.vocabulary.symbols.pad)
        return np.concatenate([phone_ids, kept_ids], axis=-1, dtype=np.int32)

    def _find_corrections(self, label_ids: Array, rule_outputs: Array) -> Array:
        """Return the indices of the letters whose label differs from the rules' output."""
        width = max(self.labels.shape[1], rule_outputs.shape[1])

        def pad_columns(ids: Array) -> Array:
            return np.pad(ids, ((0, 0), (0, width - ids.shape[1])), constant_values=self.vocabulary.symbols.pad)

        differs = (pad_columns(self.labels[label_ids]) != pad_columns(rule_outputs)).any(axis=1)
        return np.flatnonzero((label_ids != KEEP_LABEL) & differs)

    @cached_property
    def _unseen_accents(self) -> Array:
        """`(letters, letters)`: whether a base and a mark compose to a letter that did not occur in training."""
        letters = self.vocabulary.script.symbols.names
        is_unseen = np.zeros((len(letters), len(letters)), bool)
        for mark_id, mark in enumerate(letters):
            if mark and unicodedata.combining(mark[0]):
                is_unseen[:, mark_id] = [len(base) == len(normalize_nfc(base + mark)) == 1 for base in letters]
        training_ids = self.training_tokens.astype(np.intp) // len(self.labels) - FIRST_LETTER_TOKEN
        is_letter_pair = (training_ids[:-1] >= 0) & (training_ids[1:] >= 0)
        is_unseen[training_ids[:-1][is_letter_pair], training_ids[1:][is_letter_pair]] = False
        return is_unseen
