"""Words with listed phonemes: a language's exceptions, its lexicon, or the training data of a model."""

import random
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from featc.phonology.script import Letters, Script
from featc.runtime.stream import Stream
from featc.utils.arrays import Array, Ragged, concatenate_ranges, downcast_integers

_HASH_BITS = 20
_HASH_MASK = np.array((1 << _HASH_BITS) - 1, np.uint32)


class Matches(NamedTuple):
    """M occurrences of listed words in a text.

    Attributes:
        starts: The letter index at which each starts, `(M,)`.
        ends: The letter index at which each ends, `(M,)`.
        rows: The row of each in its list, `(M,)`.
    """

    starts: Array
    ends: Array
    rows: Array

    def select_matches(self, keep: Array) -> Matches:
        """Return the matches at which `keep` `(M,)` is true."""
        return Matches(self.starts[keep], self.ends[keep], self.rows[keep])


NO_MATCHES = Matches(*np.zeros((3, 0), np.intp))


@dataclass(frozen=True, eq=False)
class WordList:
    """R pronunciations. The first row that matches a word is its entry; later rows of that spelling are variants.

    Attributes:
        words: The spelling of each row, followed by a newline.
        phonemes: The symbol ids of all rows, concatenated.
        lengths: The number of ids in each row, `(R,)`.
        lines: The source line of each row, `(R,)`.
        final: Whether rules must leave each row unchanged, `(R,)`. Any other row equals what the rules produce.
    """

    words: str
    phonemes: Array
    lengths: Array
    lines: Array
    final: Array

    @classmethod
    def from_rows(cls, rows: Iterable[tuple[str, Sequence[int], int]] = ()) -> WordList:
        """Create a list of final entries from `rows`, each of a word, its symbol ids and its source line."""
        rows = list(rows)
        phonemes = Ragged.from_sequences([ids for _, ids, _ in rows])
        return cls(
            words="".join(word.replace("\n", " ") + "\n" for word, _, _ in rows),
            phonemes=downcast_integers(phonemes.flat),
            lengths=downcast_integers(phonemes.lengths),
            lines=np.array([line for _, _, line in rows], np.int32),
            final=np.ones(len(rows), bool),
        )

    @cached_property
    def _row_starts(self) -> Array:
        return np.asarray(np.cumsum(self.lengths, dtype=np.intp) - self.lengths)

    def get_row(self, row: int) -> list[int]:
        """Return the symbol ids of the row with the index `row`."""
        start = self._row_starts.item(row)
        return list(self.phonemes[start : start + self.lengths.item(row)].tolist())

    def create_stream(self, matches: Matches) -> Stream:
        """Return the symbols of the rows of `matches`. Each belongs to the first letter of its word."""
        lengths = self.lengths[matches.rows].astype(np.intp)
        indices = concatenate_ranges(self._row_starts[matches.rows], lengths)
        return Stream(self.phonemes[indices], matches.starts.repeat(lengths))


class _Phrase(NamedTuple):
    """An entry with several words or with punctuation, and the number of characters before its first word."""

    text: str
    prefix_length: int


class WordIndex:
    """Finds the words of a list in text. A lowercase letter of an entry matches both cases, and a capital itself.

    Attributes:
        word_list: The list.
        script: The script of the text.
        words: The normalized spelling of each row.
    """

    def __init__(self, word_list: WordList, script: Script) -> None:
        """Index `word_list` for text in `script`."""
        self.word_list = word_list
        self.script = script
        text = script.normalize_text(word_list.words)
        self.words = text.split("\n")[:-1]
        self._rows_by_key: dict[str, list[int]] = defaultdict(list)
        for row, key in enumerate(script.to_lowercase(text).split("\n")[:-1]):
            self._rows_by_key[key].append(row)
        # By the key of their first word, and the longest first.
        self._phrases_by_key: dict[str, list[_Phrase]] = defaultdict(list)
        # Whether each hash is that of the first word of an entry. It rules out most words of a text.
        self._is_listed_hash = np.zeros(1 << _HASH_BITS, bool)
        if text:
            self._index_first_words(script.read("\n" + text))

    def find_rows(self, word: str) -> list[int]:
        """Return the rows of `word`: its entry and its variants."""
        candidates = self._rows_by_key.get(self._compute_key(word))
        if not candidates:
            return []
        rows = [row for row in candidates if self.script.matches_entry(self.words[row], word)]
        return [row for row in rows if self.words[row] == self.words[rows[0]]]

    def find_matches(self, letters: Letters) -> tuple[Letters, Matches]:
        """Find the listed words and phrases of a text.

        Args:
            letters: The text.

        Returns:
            The letters, with a pad in place of each separator inside a match; and the matches.
        """
        if not self.words:
            return letters, NO_MATCHES
        boundaries = letters.is_boundary.nonzero()[0]
        candidates = self._is_listed_hash.take(self._hash_words(letters, boundaries)).nonzero()[0]
        if not len(candidates):
            return letters, NO_MATCHES
        rows = list(self._generate_matches(letters, boundaries[candidates] + 1, boundaries[candidates + 1]))
        if not rows:
            return letters, NO_MATCHES
        matches = Matches(*np.array(rows, np.intp).T)
        if self._phrases_by_key:
            letters = self._erase_separators(letters, matches)
        return letters, matches

    def _compute_key(self, word: str) -> str:
        return self.script.to_lowercase(self.script.normalize_text(word))

    @cached_property
    def _letter_hashes(self) -> Array:
        """A random number for each letter id: the same for both cases, and 0 for a boundary."""
        rng = random.Random(0)
        hashes = np.array([rng.getrandbits(_HASH_BITS) for _ in self.script.folded], np.uint32)
        hashes[[self.script.symbols.edge, self.script.symbols.pause]] = 0
        return np.asarray(hashes[self.script.folded])

    def _hash_words(self, letters: Letters, boundaries: Array) -> Array:
        """Return the sum of the letter hashes between each of `boundaries` and the next. It is 0 for no letters."""
        hashes = self._letter_hashes.take(letters.ids, mode="clip")
        return np.asarray(np.add.reduceat(hashes, boundaries[:-1], dtype=np.uint32) & _HASH_MASK)

    def _index_first_words(self, letters: Letters) -> None:
        """Record the hash of each entry's first word, and index the phrases by that word, longest first.

        `letters` has one entry on each line.
        """
        starts, ends = letters.words
        rows, first_words = np.unique(letters.find_lines(starts), return_index=True)
        starts = starts[first_words]
        ends = ends[first_words]
        boundaries = letters.is_boundary.nonzero()[0]
        self._is_listed_hash[self._hash_words(letters, boundaries)[boundaries.searchsorted(starts - 1)]] = True
        line_breaks = letters.line_breaks
        is_phrase = ends - starts < line_breaks[rows + 1] - line_breaks[rows] - 1
        for row, start, end in np.column_stack([rows, starts, ends])[is_phrase].tolist():
            newline_offset, start_offset, end_offset = letters.offsets[[line_breaks[row], start, end]].tolist()
            key = self.script.to_lowercase(letters.text[start_offset:end_offset])
            self._phrases_by_key[key].append(_Phrase(self.words[row], start_offset - newline_offset - 1))
        for phrases in self._phrases_by_key.values():
            phrases.sort(key=lambda phrase: -len(phrase.text))

    def _generate_matches(self, letters: Letters, starts: Array, ends: Array) -> Iterator[tuple[int, int, int]]:
        """Yield the start, end and row of each match that begins at one of the candidate words."""
        cache: dict[str, tuple[list[int], Sequence[_Phrase]]] = {}
        matched_end = 0
        columns = (starts, ends, letters.offsets[starts], letters.offsets[ends])
        for start, end, start_offset, end_offset in zip(*(column.tolist() for column in columns), strict=True):
            if start < matched_end or start == end:
                continue
            word = letters.text[start_offset:end_offset]
            if word not in cache:
                cache[word] = (self.find_rows(word), self._phrases_by_key.get(self._compute_key(word), ()))
            rows, phrases = cache[word]
            if phrases and (phrase_match := self._match_phrase(letters, start_offset, phrases)):
                matched_end, row = phrase_match
                yield start, matched_end, row
            elif rows:
                yield start, end, rows[0]

    def _match_phrase(self, letters: Letters, word_offset: int, phrases: Sequence[_Phrase]) -> tuple[int, int] | None:
        """Return the end index and the row of the first of `phrases` whose first word is at `word_offset`."""
        for phrase, prefix_length in phrases:
            start_offset = word_offset - prefix_length
            for length in {len(phrase), len(unicodedata.normalize("NFD", phrase))}:
                end_offset = start_offset + length
                text = letters.text[start_offset:end_offset]
                # This fast test rejects most candidates.
                if text[-1:].lower() != phrase[-1].lower() and text[-1:].isascii() and phrase[-1].isascii():
                    continue
                rows = self.find_rows(text)
                if rows and (end := _find_phrase_end(letters, end_offset)) is not None:
                    return end, rows[0]
        return None

    def _erase_separators(self, letters: Letters, matches: Matches) -> Letters:
        indices = concatenate_ranges(matches.starts, matches.ends - matches.starts)
        separators = indices[letters.is_boundary[indices]]
        if not len(separators):
            return letters
        ids = letters.ids.copy()
        ids[separators] = self.script.symbols.pad
        return replace(letters, ids=ids)


def _find_phrase_end(letters: Letters, end_offset: int) -> int | None:
    """Return the letter index at which a phrase that ends at `end_offset` stops, or None if that splits a word."""
    end = int(letters.offsets.searchsorted(letters.offsets.dtype.type(end_offset)))
    following_text = letters.text[end_offset : end_offset + 2]
    # A final dot before a lowercase word does not end a sentence, so it belongs to the phrase.
    if letters.text[end_offset - 1] == "." and following_text[:1] == " " and following_text.islower():
        return end
    if not letters.is_boundary[end - 1 : end + 1].any():
        return None
    word_ends = letters.words[1]
    return int(word_ends[word_ends.searchsorted(end, "right") - 1])


def count_uppercase(word: str) -> int:
    """Return the number of capitals in `word`."""
    return 0 if word.islower() else sum(map(str.isupper, word))
