"""The words of an utterance as they are in the original text, each with its phonemes and their source."""

from dataclasses import dataclass

import numpy as np

from featc.pipeline.utterance import Utterance
from featc.utils.arrays import Array


@dataclass(frozen=True)
class Word:
    """A word of a line. A number or an abbreviation is one word, however many it is read as.

    Attributes:
        text: The word as it is in the line.
        start: The offset in the line at which it starts, in characters.
        end: The offset at which it ends.
        phonemes: Its symbols.
        source: What read it: `rules`, `lexicon`, `model`, `number`, `replaced`, `letters` or `foreign`. It is None
            if the word could not be read.
    """

    text: str
    start: int
    end: int
    phonemes: tuple[str, ...]
    source: str | None


def extract_words(utterance: Utterance) -> list[list[Word]]:
    """Return the words of each line of `utterance`."""
    letters = utterance.letters
    starts, ends = letters.original_words
    names = utterance.symbols.name_array[utterance.stream.symbols].tolist()
    line_offsets = (letters.original_offsets[letters.line_breaks] + 1).tolist()
    rows = zip(
        letters.find_lines(starts).tolist(),
        letters.original_offsets[starts].tolist(),
        letters.find_original_ends(ends).tolist(),
        np.searchsorted(utterance.stream.letter_indices, [starts, ends]).T.tolist(),
        _list_sources(utterance, starts, ends),
        strict=True,
    )
    words: list[list[Word]] = [[] for _ in range(len(utterance))]
    for line, start, end, symbol_range, source in rows:
        phonemes = () if line in utterance.failed else tuple(names[slice(*symbol_range)])
        text = letters.original_text[start:end]
        words[line].append(Word(text, start - line_offsets[line], end - line_offsets[line], phonemes, source))
    return words


def _list_sources(utterance: Utterance, word_starts: Array, word_ends: Array) -> list[str | None]:
    """Return the source of each word's pronunciation, such as `rules` or `lexicon`, or None if the word failed."""
    sources = np.full(len(word_ends), "rules", object)

    def set_sources(letter_indices: Array, source: object) -> None:
        sources[word_ends.searchsorted(letter_indices, "right")] = source

    letters = utterance.letters
    set_sources(utterance.corrected_indices, "model")
    set_sources(utterance.lexicon_matches.starts, "lexicon")
    if edits := letters.edits:
        starts, ends = letters.offsets.searchsorted([edits.starts, edits.ends])
        # A token that became punctuation, or nothing, is the source of no word.
        has_word = word_ends.searchsorted(starts, "right") < word_starts.searchsorted(ends)
        is_source = has_word & (edits.sources != "")
        set_sources(starts[is_source], edits.sources[is_source].astype(object))
    set_sources(utterance.unread_indices, None)
    return list(sources.tolist())
