"""The training data of a lexicon model: a lexicon as letters, each labelled with the phones that it emits."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from featc import limits
from featc.diagnostics import Diagnostic, FeatError, Span, make_error
from featc.g2p.alignment import MAX_CHUNK_LENGTH, AlignmentInput, align_entries
from featc.g2p.analogy import AnalogyIndex
from featc.g2p.constraints import Role, infer_conditions
from featc.g2p.ensemble import KEEP_LABEL, encode_graphones
from featc.g2p.vocabulary import FIRST_LETTER_TOKEN, TaggerInput, Vocabulary
from featc.io.lexicon import Entry
from featc.io.tables import check_rows
from featc.language import Language
from featc.pipeline.transcriber import join_lines
from featc.text.word_list import WordList
from featc.utils.arrays import Array, concatenate_ranges, downcast_integers, pad_flat, pad_sequences

# A correction of the rules that occurs fewer times than this is more likely noise than a pattern.
_MIN_CORRECTION_COUNT = 3
# With more corrections than this in total, taggers learn the phones better than they learn when to keep the rules'.
_MAX_CORRECTIONS = 3000


@dataclass(frozen=True)
class Corpus:
    """A lexicon of N letters, aligned. Methods take `words`, an array of indices into `word_starts`.

    Attributes:
        vocabulary: The letters and phones.
        entries: The entries of the lexicon.
        token_ids: `(N, S)` the input tokens of each letter.
        aligned_labels: `(N,)` the label of the phones that each letter is aligned with.
        target_labels: `(N,)` the label to predict given the rule output: `KEEP_LABEL` where that needs no correction.
        label_phones: `(labels, max phones)` the padded phone ids of each label.
        word_starts: `(words,)` the index of the first letter of each aligned word.
        word_ends: `(words,)` the index after its last letter.
        entry_indices: `(words,)` the index of its entry in `entries`.
        alignment_warnings: One warning for each entry that could not be aligned.
    """

    vocabulary: Vocabulary
    entries: Sequence[Entry]
    token_ids: Array
    aligned_labels: Array
    target_labels: Array
    label_phones: Array
    word_starts: Array
    word_ends: Array
    entry_indices: Array
    alignment_warnings: list[Diagnostic]

    @property
    def word_lengths(self) -> Array:
        """The number of letters of each word, `(words,)`."""
        return np.asarray(self.word_ends - self.word_starts)

    def compute_allowed_labels(self, words: Array) -> Array:
        """Return `(letter ids, labels)`: whether the letter has the label anywhere in `words`."""
        indices = self._get_letter_indices(words)
        is_allowed = np.zeros((len(self.vocabulary.script.symbols.names), len(self.label_phones)), bool)
        is_allowed[self.token_ids[indices, 0] - FIRST_LETTER_TOKEN, self.aligned_labels[indices]] = True
        return is_allowed

    def encode_graphones(self, words: Array) -> Array:
        """Return the graphone ids of `words` in one array, with a 0 before and after each word."""
        indices = self._get_letter_indices(words)
        graphones = encode_graphones(self.token_ids[indices, 0], self.target_labels[indices], len(self.label_phones))
        return downcast_integers(np.insert(graphones, np.append(0, np.cumsum(self.word_lengths[words])), 0))

    def compute_analogy_tokens(self, words: Array) -> Array:
        """Return `(N, 4)`: the analogy tokens of every letter of the corpus, from its matches among `words`."""
        indices = self._get_letter_indices()
        letters = np.zeros(len(self.token_ids), np.intp)
        letters[indices] = self.token_ids[indices, 0]
        index = AnalogyIndex(self.encode_graphones(words), len(self.label_phones), self.vocabulary.token_count)
        return index.compute_tokens(letters)

    def infer_conditions(self) -> tuple[str, ...]:
        """Return the conditions on stress and syllables that nearly all words satisfy."""
        roles = self.vocabulary.roles[self.label_phones[self.aligned_labels[self._get_letter_indices()]]]
        is_relevant = roles != Role.OTHER
        role_counts = np.add.reduceat(is_relevant.sum(axis=1), np.cumsum(self.word_lengths) - self.word_lengths)
        return infer_conditions(pad_flat(roles[is_relevant], role_counts, Role.OTHER))

    def count_irregular_letters(self) -> int:
        """Count the letters whose label is not the most frequent one for that letter between the same neighbours."""
        indices = self._get_letter_indices()
        trigrams = np.zeros(len(indices), np.int64)
        for offset in (-1, 0, 1):
            trigrams = trigrams * self.vocabulary.token_count + self.token_ids[indices + offset, 0]
        label_count = len(self.label_phones)
        keys, counts = np.unique(trigrams * label_count + self.aligned_labels[indices], return_counts=True)
        trigram_starts = np.flatnonzero(np.diff(keys // label_count, prepend=-1))
        return len(indices) - int(np.maximum.reduceat(counts, trigram_starts).sum())

    def _get_letter_indices(self, words: Array | slice = slice(None)) -> Array:
        return concatenate_ranges(self.word_starts[words], self.word_lengths[words])


def build_corpus(entries: Sequence[Entry], language: Language | None) -> Corpus:
    """Align the letters of each entry with its phones, and label them.

    Args:
        entries: The lexicon.
        language: A language whose rule outputs guide the alignment and become input tokens.

    Returns:
        The corpus.

    Raises:
        FeatError: If an entry is too long, if no entry can be aligned, or if there are too many labels.
    """
    check_rows(entries, _check_entry_length)
    all_phones = (phone for entry in entries for phone in entry.phones)
    vocabulary = Vocabulary.from_lexicon([entry.word for entry in entries], all_phones, language)
    vocabulary = replace(vocabulary, stress_at_nuclei=_has_stress_at_nuclei(entries, vocabulary))
    # The phonemes of a word that the language lists are not aligned with letters, so its rules are used instead.
    rules_only = language and replace(language, exceptions=WordList.from_rows(), lexicon=WordList.from_rows())
    rules_only_vocabulary = replace(vocabulary, language=rules_only)
    if language:
        entries = _remove_redundant_variants(entries, rules_only_vocabulary)
    utterance = rules_only_vocabulary.apply_rules(join_lines([entry.word for entry in entries]))
    inputs = vocabulary.encode_utterance(utterance)

    chunks, is_aligned = _align_chunks(entries, inputs, vocabulary)
    warnings = [_make_alignment_warning(entries[i]) for i in np.flatnonzero(~is_aligned).tolist()]
    if not is_aligned.any():
        raise FeatError(warnings)
    pad = vocabulary.symbols.pad
    label_phones, aligned_labels = _assign_labels(chunks, pad, entries[0].row.file)
    word_starts, word_ends = inputs.letters.words
    entry_indices = inputs.letters.find_lines(word_starts)
    is_aligned_word = is_aligned[entry_indices]
    return Corpus(
        vocabulary=vocabulary,
        entries=entries,
        token_ids=inputs.token_ids,
        aligned_labels=aligned_labels,
        target_labels=_compute_target_labels(inputs, chunks, aligned_labels, pad) if language else aligned_labels,
        label_phones=label_phones,
        word_starts=word_starts[is_aligned_word],
        word_ends=word_ends[is_aligned_word],
        entry_indices=entry_indices[is_aligned_word],
        alignment_warnings=warnings,
    )


def _check_entry_length(entry: Entry) -> None:
    for unit, count in (("letters", len(entry.word)), ("phones", len(entry.symbols))):
        if count > limits.MAX_ENTRY_LENGTH:
            message = f"this entry has {count:,} {unit}; the maximum is {limits.MAX_ENTRY_LENGTH:,}"
            raise make_error("training-entry-too-long", entry.row.get_span(), message, "list its words one by one")


def _has_stress_at_nuclei(entries: Sequence[Entry], vocabulary: Vocabulary) -> bool:
    ids = vocabulary.symbols.ids
    roles = vocabulary.roles[[ids[phone] for entry in entries for phone in entry.phones]]
    roles_after_stress = roles[1:][roles[:-1] == Role.PRIMARY]
    return bool(len(roles_after_stress) and np.mean(roles_after_stress == Role.NUCLEUS) > 0.9)


def _remove_redundant_variants(entries: Sequence[Entry], vocabulary: Vocabulary) -> list[Entry]:
    """If the rules give one of a word's pronunciations, drop the others, which would count as corrections."""
    rule_forms = vocabulary.apply_rules(join_lines([entry.word for entry in entries])).to_tuples()
    regular_entries = defaultdict(list)
    for entry, form in zip(entries, rule_forms, strict=True):
        if list(entry.symbols) in (list(form), [symbol for symbol in form if symbol in vocabulary.symbols.ids]):
            regular_entries[entry.word].append(entry)
    return [entry for entry in entries if entry.word not in regular_entries or entry in regular_entries[entry.word]]


def _align_chunks(entries: Sequence[Entry], inputs: TaggerInput, vocabulary: Vocabulary) -> tuple[Array, Array]:
    """Return the padded phone ids of each letter, `(N, max phones)`, and whether each entry could be aligned."""
    symbols = vocabulary.symbols
    phone_ids = [[symbols.ids[phone] for phone in entry.phones] for entry in entries]
    phones = pad_sequences(phone_ids, -1)
    rule_outputs = None
    if vocabulary.language:
        rule_outputs = np.where(inputs.rule_outputs == symbols.pad, -1, inputs.rule_outputs)
        # No chunk contains the pad's id, so none is favoured in a word that the rules cannot transcribe.
        rule_outputs = np.where(inputs.has_rule_output[:, None], rule_outputs, symbols.pad)
    line_breaks = inputs.letters.line_breaks.astype(np.intp)
    chunk_lengths, is_aligned = align_entries(
        AlignmentInput(
            letters=inputs.token_ids[:, 0],
            is_silent=inputs.letters.is_boundary,
            starts=line_breaks[:-1] + 1,
            ends=line_breaks[1:],
            phones=phones,
            phone_counts=np.array(list(map(len, phone_ids))),
            rule_outputs=rule_outputs,
        )
    )
    aligned_phones = phones[is_aligned]
    chunks = pad_flat(aligned_phones[aligned_phones >= 0], chunk_lengths, symbols.pad, max(1, chunk_lengths.max()))
    return chunks, is_aligned


def _make_alignment_warning(entry: Entry) -> Diagnostic:
    message = "this entry cannot be aligned, so the taggers are not trained on it"
    hint = f"a letter gives at most {MAX_CHUNK_LENGTH} phones, and punctuation none"
    return Diagnostic("unaligned-entry", entry.row.get_span(), message, hint, severity="warning")


def _assign_labels(chunks: Array, pad: int, file: str) -> tuple[Array, Array]:
    """Number the distinct `chunks` from 1, after `KEEP_LABEL`. Return each label's phones and each letter's label."""
    unique_chunks, inverse = np.unique(chunks, axis=0, return_inverse=True)
    if len(unique_chunks) > limits.MAX_TAGGER_LABELS:
        message = (
            f"the letters give {len(unique_chunks):,} different runs of phones; "
            f"the limit is {limits.MAX_TAGGER_LABELS:,}"
        )
        raise make_error("too-many-tagger-labels", Span(file), message, "put spaces between the phones of each word")
    label_phones = np.vstack([np.full(chunks.shape[1], pad), unique_chunks])
    return downcast_integers(label_phones), inverse.ravel() + 1


def _compute_target_labels(inputs: TaggerInput, chunks: Array, aligned_labels: Array, pad: int) -> Array:
    """Return `aligned_labels`, with `KEEP_LABEL` where the rule output is correct or its correction is rare."""
    width = max(chunks.shape[1], inputs.rule_outputs.shape[1])
    chunks, rule_outputs = (
        np.pad(ids, ((0, 0), (0, width - ids.shape[1])), constant_values=pad) for ids in (chunks, inputs.rule_outputs)
    )
    is_correction = (chunks != rule_outputs).any(axis=1)
    corrections = np.column_stack([aligned_labels, rule_outputs])[is_correction]
    _, inverse, counts = np.unique(corrections, axis=0, return_inverse=True, return_counts=True)
    is_correction[is_correction] = counts[inverse.ravel()] >= _MIN_CORRECTION_COUNT
    if (is_correction & inputs.has_rule_output).sum() > _MAX_CORRECTIONS:
        return aligned_labels
    return np.where(inputs.has_rule_output & ~is_correction, KEEP_LABEL, aligned_labels)
