"""Drafts a spelling from a lexicon: each letter's most frequent phones, and then the rules that fix the most errors."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache

import numpy as np

from featc import limits
from featc.authoring.formatting import align_rows, format_class, format_comment, format_letters, format_symbol
from featc.authoring.source import SourceBuilder
from featc.authoring.spelling_learner import AlignedCorpus, LearnedRule, LetterLearner
from featc.authoring.syllables import move_stress_to_vowels
from featc.authoring.systems import is_vowel, write_systems
from featc.diagnostics import Span, make_error
from featc.evaluation.scoring import score_entries
from featc.g2p.alignment import AlignmentInput, align_entries
from featc.io.lexicon import Entry
from featc.language import Language
from featc.phonology.script import JOINERS, classify_separator, fold_letter, is_mark, split_letters
from featc.utils.arrays import Array, pad_flat, pad_sequences
from featc.utils.strings import format_count, normalize_nfc

_MAX_WORDS = 30_000
_TEST_COUNT = 8
# For comments, block headers and empty lines.
_RESERVED_LINE_COUNT = 10
_LARGE_LEXICON_SIZE = 2000
_CLASS_NAMES = ("#", "Vowel", "Consonant")
_VOWEL_CLASS = 1
_CONSONANT_CLASS = 2


def draft_spelling(builder: SourceBuilder, entries: Sequence[Entry], max_lines: int) -> None:
    """Write the systems, a learned spelling and some tests.

    Args:
        builder: Receives the lines and notes.
        entries: The lexicon.
        max_lines: The length of the file at which no further context rule is added.

    Raises:
        FeatError: The lexicon has no single word, or has an invalid symbol.
    """
    entries = [replace(entry, symbols=move_stress_to_vowels(entry.symbols, is_vowel)) for entry in entries]
    corpus = _build_corpus(builder, entries)
    first_uses = {phone: entry for entry in entries[::-1] for phone in entry.phones}
    inventory = {phone: entry.phones_span for phone, entry in first_uses.items()}
    write_systems(builder, inventory, [entry.phones for entry in entries if " " not in entry.word])

    classes = _classify_letters(corpus)
    learners = [LetterLearner(corpus, letter, classes) for letter in np.unique(corpus.letters)[1:].tolist()]
    vowels = [corpus.letter_names[letter] for letter in np.flatnonzero(classes == _VOWEL_CLASS)]
    vowel_class = format_class("Vowel", map(format_letters, vowels))
    fixed_line_count = len(builder.lines) + len(learners) + vowel_class.count("\n") + _TEST_COUNT + _RESERVED_LINE_COUNT
    min_gain = 2 if len(corpus.entries) < _LARGE_LEXICON_SIZE else 3
    for _ in range(max_lines - fixed_line_count):
        best_learner = max(learners, key=lambda learner: learner.gains.max())
        if best_learner.gains.max() < min_gain:
            break
        best_learner.add_best_rule()

    rows = [row for learner in learners for row in _format_rules(learner, corpus, classes)]
    _write_spelling(builder, rows, vowel_class)
    _write_tests(builder, corpus, learners)


def _classify_letters(corpus: AlignedCorpus) -> Array:
    """Return each letter id's index in `_CLASS_NAMES`, by its most frequent phones."""
    classes = np.zeros(len(corpus.letter_names), int)
    for letter in range(1, len(classes)):
        label = np.bincount(corpus.labels[corpus.letters == letter], minlength=1).argmax()
        classes[letter] = _VOWEL_CLASS if any(map(is_vowel, corpus.label_phones[label])) else _CONSONANT_CLASS
    return classes


def _format_phones(phones: Iterable[str]) -> str:
    return " ".join(map(format_letters, phones)) or "∅"


def _format_rules(learner: LetterLearner, corpus: AlignedCorpus, classes: Array) -> Iterator[list[str]]:
    """Yield the target, result, context and comment of each rule that is still useful, the last learned first."""
    for index, rule in reversed(list(enumerate(learner.rules))):
        positions = learner.positions[(learner.rule_indices == index) & learner.is_correct]
        if len(positions):
            example = corpus.entries[corpus.word_indices[positions[len(positions) // 2]]].word
            comment = f"{len(positions):,}: {example}"
        elif index == 0:
            comment = "elsewhere"
        else:
            continue
        yield [
            format_letters(corpus.letter_names[corpus.letters[rule.position]]),
            f"-> {_format_phones(corpus.label_phones[rule.label])}",
            _format_context(rule, corpus, classes) if rule.template else "",
            format_comment(comment),
        ]


def _format_context(rule: LearnedRule, corpus: AlignedCorpus, classes: Array) -> str:
    left: list[str] = []
    right: list[str] = []
    for slot in rule.template:
        (value,) = corpus.read_slot(slot, np.array([rule.position]), classes)
        name = _CLASS_NAMES[value] if slot.is_class or not value else format_letters(corpus.letter_names[value])
        (left if slot.offset < 0 else right).append(name)
    # Every slot outside the word reads as `#`, and one is enough.
    left = left[max(0, left.count("#") - 1) :]
    right = right[: len(right) - max(0, right.count("#") - 1)]
    return " ".join(["/", *left, "_", *right])


def _write_spelling(builder: SourceBuilder, rows: Sequence[list[str]], vowel_class: str) -> None:
    context_names = {name for _, _, context, _ in rows for name in context.split()}
    if "Vowel" in context_names or "Consonant" in context_names:
        builder.add_lines("", vowel_class)
    if "Consonant" in context_names:
        builder.add_lines("class Consonant = !Vowel")
    comment = "% A letter's first line that matches wins. After each: how often it is right, and an example."
    builder.add_lines("", comment, "spelling:", *align_rows(rows))


def _write_tests(builder: SourceBuilder, corpus: AlignedCorpus, learners: Sequence[LetterLearner]) -> None:
    """Write tests that pass, sampled evenly from the lexicon."""
    wrong_indices = set()
    for learner in learners:
        wrong_indices.update(corpus.word_indices[learner.positions[~learner.is_correct]].tolist())
    correct_entries = [entry for index, entry in enumerate(corpus.entries) if index not in wrong_indices]
    candidates = correct_entries[:: max(1, len(correct_entries) // (4 * _TEST_COUNT))]
    passing_entries = _select_passing_entries(builder.compile(), candidates)
    test_entries = passing_entries[:: max(1, len(passing_entries) // _TEST_COUNT)][:_TEST_COUNT]
    rows = [[format_symbol(entry.word), f"-> {_format_phones(entry.phones)}"] for entry in test_entries]
    word_count = format_count(len(corpus.entries), "word")
    comment = f"The draft is right on {len(correct_entries):,} of the {word_count} that it was drawn from."
    builder.add_lines("", format_comment(comment), "tests:", *align_rows(rows))


def _select_passing_entries(language: Language, entries: list[Entry]) -> list[Entry]:
    """Return the entries that `language` transcribes correctly, including stress and syllables."""
    wrong_words = {mistake.word for mistake in score_entries(language, entries).mistakes} if entries else set()
    return [entry for entry in entries if entry.word not in wrong_words]


def _build_corpus(builder: SourceBuilder, entries: Sequence[Entry]) -> AlignedCorpus:
    """Align the first pronunciation of each single word. A large lexicon is sampled, but every letter is kept."""
    first_entries = list({entry.word: entry for entry in entries[::-1]}.values())[::-1]
    usable_entries, spellings = _split_single_words(first_entries)
    letter_examples = {letter: index for index, spelling in enumerate(spellings) for letter in spelling}
    random_indices = np.random.default_rng(0).permutation(len(usable_entries))[:_MAX_WORDS].tolist()
    sample_indices = sorted({*random_indices, *letter_examples.values()})
    sample = [usable_entries[index] for index in sample_indices]
    if not letter_examples or not any(entry.phones for entry in sample):
        message = "the lexicon has no single word to learn from"
        raise make_error("no-single-words", Span(entries[0].row.file), message, "list one word a row")
    corpus = _align_words(sample, [spellings[index] for index in sample_indices])

    unaligned_words = {entry.word for entry in sample} - {entry.word for entry in corpus.entries}
    used_words = {entry.word for entry in usable_entries} - unaligned_words
    if skipped_entries := [entry for entry in first_entries if entry.word not in used_words]:
        message = f"the spelling is drafted without {format_count(len(skipped_entries), 'row')} like this one"
        hint = "it learns from single words without punctuation, with a few phones a letter"
        builder.add_note("unaligned-rows", skipped_entries[0].row.get_span(), message, hint)
    return corpus


def _split_single_words(entries: Sequence[Entry]) -> tuple[list[Entry], list[list[str]]]:
    """Return the entries that are single words within the length limit, and the lowercase letters of each."""
    characters = {character for entry in entries for character in entry.word}
    separators = {character for character in characters if classify_separator(character) not in (None, "apostrophe")}
    free_marks = "".join(filter(is_mark, characters))  # words are in NFC, so these compose with no base
    joiner_table = dict.fromkeys(map(ord, JOINERS))
    usable_entries = [
        entry
        for entry in entries
        if separators.isdisjoint(entry.word) and max(len(entry.word), len(entry.phones)) <= limits.MAX_ENTRY_LENGTH
    ]
    to_lowercase = cache(lambda letter: fold_letter(letter, {}))
    words = (entry.word.translate(joiner_table) for entry in usable_entries)
    return usable_entries, [list(map(to_lowercase, split_letters(word, free_marks))) for word in words]


def _align_words(entries: Sequence[Entry], spellings: Sequence[list[str]]) -> AlignedCorpus:
    """Align the letters in `spellings` with the phones of `entries`. Words that cannot be aligned are omitted."""
    letter_names = ["", *sorted({letter for spelling in spellings for letter in spelling})]
    phone_names = sorted({phone for entry in entries for phone in entry.phones})
    letter_ids = {letter: index for index, letter in enumerate(letter_names)}
    phone_ids = {phone: index for index, phone in enumerate(phone_names)}
    letters = np.array([0, *(letter_ids[letter] for spelling in spellings for letter in [*spelling, ""])])
    phones = pad_sequences([[phone_ids[phone] for phone in entry.phones] for entry in entries], -1)

    is_boundary = letters == 0
    boundaries = np.flatnonzero(is_boundary)
    pairs = AlignmentInput(
        letters, is_boundary, boundaries[:-1] + 1, boundaries[1:], phones, (phones >= 0).sum(axis=1), None
    )
    phone_counts, is_aligned = align_entries(pairs)
    aligned_phones = phones[is_aligned]
    letter_phones = pad_flat(aligned_phones[aligned_phones >= 0], phone_counts, -1)
    unique_phones, labels = np.unique(letter_phones, axis=0, return_inverse=True)

    word_indices = np.minimum(np.cumsum(is_boundary) - 1, len(entries) - 1)
    is_kept = is_aligned[word_indices] | is_boundary
    return AlignedCorpus(
        entries=[entry for entry, is_entry_aligned in zip(entries, is_aligned, strict=True) if is_entry_aligned],
        letter_names=list(map(normalize_nfc, letter_names)),
        letters=letters[is_kept],
        labels=labels.ravel()[is_kept],
        word_indices=(np.cumsum(is_aligned) - 1)[word_indices][is_kept],
        label_phones=[[phone_names[index] for index in row if index >= 0] for row in unique_phones.tolist()],
    )
