"""Converts a text to windows of characters, labelled by a language's rules."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from featc.diagnostics import FeatError, Span, emit_warning
from featc.language import Language
from featc.phonology.script import Letters
from featc.phonology.window_task import WindowTask
from featc.pipeline.tagging import group_by_letter
from featc.pipeline.transcriber import Options, join_lines
from featc.training.windows.codes import GAP, PAUSE, SENTENCE_END
from featc.utils.arrays import Array
from featc.utils.strings import format_count, normalize_nfc

SENTENCE_ENDS = "\n.!?…。।؟"
_MIN_SLOTS = 2


def index_characters(letters: Letters, alphabet: Array, sentence_ends: str) -> Array:
    """Return the `(N,)` row of each character in a letter code.

    Args:
        letters: The text.
        alphabet: The ids of the lowercase letters, in the order of their rows. The separators follow them.
        sentence_ends: The characters that end a sentence.
    """
    script = letters.script
    indices = np.zeros(len(script.symbols.names), np.int32)
    indices[alphabet] = np.arange(len(alphabet))
    indices[script.symbols.edge] = len(alphabet) + GAP
    indices[script.symbols.pause] = len(alphabet) + PAUSE
    is_end = np.isin(letters.code_points[letters.offsets], list(map(ord, sentence_ends))) & letters.is_boundary
    return np.where(is_end, len(alphabet) + SENTENCE_END, indices[script.folded[letters.ids]])


def extract_windows(characters: Array, lines: Array, centers: Array, width: int, alphabet: Array) -> Array:
    """Return the `(len(centers), width)` windows. Characters of another line are replaced by sentence ends.

    Args:
        characters: `(N,)` result of `index_characters`.
        lines: `(N,)` line index of each character.
        centers: The index of the middle character of each window.
        width: The width of a window.
        alphabet: The alphabet that `characters` refers to.
    """
    indices = np.clip(centers[:, None] + np.arange(width) - width // 2, 0, len(characters) - 1)
    is_same_line = lines[indices] == lines[centers, None]
    return np.asarray(np.where(is_same_line, characters[indices], len(alphabet) + SENTENCE_END))


@dataclass(frozen=True)
class LabelledText:
    """The `N` characters of a window task.

    Attributes:
        language: The language whose rules labelled them.
        task: The task.
        alphabet: The ids of the lowercase letters in the text.
        windows: `(N, width)` window around each character, as rows of a letter code.
        targets: `(N, slots)` padded symbol ids of each character.
        lines: `(N,)` line index of each character.
        line_ends: `(L,)` cumulative lengths of the lines.
    """

    language: Language
    task: WindowTask
    alphabet: Array
    windows: Array
    targets: Array
    lines: Array
    line_ends: Array

    @property
    def centers(self) -> Array:
        """`(N,)` middle character of each window."""
        return self.windows[:, self.task.window // 2]

    def select_training_characters(self, seed: int) -> Array:
        """Return the `(N,)` mask of the characters that train under `seed`. They are whole lines."""
        return self.task.split.select_training_characters(self.lines, self.line_ends, seed)

    def count_pronunciations(self, mask: Array) -> dict[str, dict[str, int]]:
        """Return how often each letter gives each sequence of phonemes, among the characters in `mask`."""
        script = self.language.script
        names = self.language.symbols.names
        mask = mask & (self.centers < len(self.alphabet))
        counts = Counter(map(tuple, np.column_stack([self.centers, self.targets])[mask].tolist()))
        by_letter: dict[str, dict[str, int]] = {}
        for (letter, *ids), count in counts.most_common():
            sounds = " ".join(names[index] for index in ids if names[index]) or "∅"
            by_letter.setdefault(script.letters[self.alphabet[letter]], {})[sounds] = count
        return {normalize_nfc(letter): by_letter[letter] for letter in sorted(by_letter)}

    def compute_majority_accuracy(self, targets: Array, is_training: Array) -> float:
        """Return the test accuracy of giving each letter its most frequent row of `targets` under `is_training`."""
        classes = np.unique(targets, axis=0, return_inverse=True)[1].ravel()
        counts = np.zeros((self.centers.max() + 1, classes.max() + 1), int)
        np.add.at(counts, (self.centers[is_training], classes[is_training]), 1)
        return float((counts.argmax(axis=1)[self.centers] == classes)[~is_training].mean())


def label_text(language: Language, task: WindowTask) -> LabelledText:
    """Label the text of `task` by the rules of `language`, and cut it into windows.

    Raises:
        FeatError: The text is too short or too long, or the language cannot read some lines.
    """
    numbered_lines, line_ends, duplicate_count = task.select_lines()
    if duplicate_count:
        message = f"left out {format_count(duplicate_count, 'repeated line')}"
        emit_warning("repeated-lines", Span(task.data_name), message)
    batch = language.pipeline.run(join_lines([line for _, line in numbered_lines]), Options(verbatim=True))
    if batch.failed:
        raise FeatError(batch.list_diagnostics(lambda line: Span(task.data_name, numbered_lines[line][0])))
    letters = batch.letters
    symbols = language.symbols
    is_spoken = ~np.isin(batch.stream.symbols, (symbols.edge, symbols.pause))
    letter_indices = _distribute_overflow(batch.stream.letter_indices[is_spoken], letters.is_boundary)
    targets = group_by_letter(batch.stream.symbols[is_spoken], letter_indices, len(letters.ids), symbols.pad)
    targets = np.pad(targets, ((0, 0), (0, max(0, _MIN_SLOTS - targets.shape[1]))), constant_values=symbols.pad)

    script = language.script
    alphabet = np.unique(script.folded[letters.ids[letters.ids < script.symbols.pad]])
    lines = letters.find_lines(np.arange(len(letters.ids)))
    characters = index_characters(letters, alphabet, SENTENCE_ENDS)
    # The first character is the boundary before the text.
    windows = extract_windows(characters, lines, np.arange(1, len(characters)), task.window, alphabet)
    return LabelledText(language, task, alphabet, windows, targets[1:], lines[1:], line_ends)


def _distribute_overflow(letter_indices: Array, is_boundary: Array) -> Array:
    """Reassign the phonemes beyond a letter's slots to the following letters of its word.

    An exception assigns all its phonemes to one letter.
    """
    ranks = np.arange(len(letter_indices))
    slot_indices = np.maximum.accumulate(letter_indices * _MIN_SLOTS - ranks) + ranks
    boundaries = np.flatnonzero(is_boundary)
    last_letters = boundaries[np.searchsorted(boundaries, letter_indices)] - 1
    return np.asarray(np.minimum(slot_indices // _MIN_SLOTS, last_letters))
