"""Writes predicted phonemes in the notation of the task's target column."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from difflib import SequenceMatcher
from typing import NamedTuple

from featc.diagnostics import FeatError
from featc.language import Language
from featc.phonology.script import fold_letter
from featc.pipeline.derivation import align_line
from featc.pipeline.transcriber import Options, join_lines, locate_input_line
from featc.training.columns.cells import read_words
from featc.utils.strings import normalize_nfc


class _Grapheme(NamedTuple):
    """Letters of a word, with the segments that they give."""

    written: str
    phonemes: tuple[str, ...]
    is_separator: bool


@dataclass(frozen=True)
class TargetSpelling:
    """How the training rows spell their targets.

    Attributes:
        cells: The spelling of each whole target, by its phonemes joined with spaces.
        letters: The spelling of each single phoneme.
    """

    cells: dict[str, str] = field(default_factory=dict)
    letters: dict[str, str] = field(default_factory=dict)

    @classmethod
    def fit(cls, language: Language, cells: Sequence[str]) -> TargetSpelling:
        """Return the most frequent spelling in `cells` of each target and each phoneme of `language`."""
        counts = Counter(cell for cell in cells if cell != "∅").most_common()
        words = [cell for cell, _ in counts]
        cell_by_phonemes: dict[str, str] = {}
        pair_counts: Counter[tuple[str, str]] = Counter()
        for (cell, count), graphemes in zip(counts, _align_words(language, words), strict=True):
            cell_by_phonemes.setdefault(" ".join(_join_phonemes(graphemes)), cell)
            for written, phonemes, is_separator in graphemes:
                if len(phonemes) == 1 and not is_separator:
                    lowercase = "".join(fold_letter(letter, language.script.case) for letter in written)
                    pair_counts[phonemes[0], normalize_nfc(lowercase)] += count
        letters: dict[str, str] = {}
        for (phoneme, text), _ in pair_counts.most_common():
            letters.setdefault(phoneme, text)
        return cls(cell_by_phonemes, letters)

    def format_cells(self, language: Language, targets: Sequence[tuple[str, ...]], *, spelled: bool) -> list[str]:
        """Return each target as a cell of its column.

        Args:
            language: Supplies the spelling of phonemes that the training rows lack.
            targets: The phonemes, or the one label, of each target.
            spelled: Whether to write letters. A phoneme that has none is then put between slashes.
        """
        if not spelled:
            return [" ".join(target) or "∅" for target in targets]
        letters = self._get_letters(language)

        def spell_target(target: tuple[str, ...]) -> str:
            if cell := self.cells.get(" ".join(target)):
                return cell
            return _spell_phonemes(target, letters) or "∅"

        return [spell_target(target) for target in targets]

    def format_alternatives(
        self, language: Language, rows: Sequence[Sequence[tuple[str, ...]]], *, spelled: bool
    ) -> list[list[str]]:
        """Return the distinct targets of each row as distinct cells.

        The first of a row is as from `format_cells`. A later one is written as phonemes between slashes if its
        spelling would be read as other phonemes, or equals that of the first.

        Args:
            language: As for `format_cells`.
            rows: The targets of each row.
            spelled: Whether to write letters.
        """
        targets = list(dict.fromkeys(target for row in rows for target in row))
        cells = dict(zip(targets, self.format_cells(language, targets, spelled=spelled), strict=True))
        if not spelled:
            return [[cells[target] for target in row] for row in rows]
        readings = _read_valid_words(language, [cells[target] for row in rows for target in row[1:]])

        def format_alternative(target: tuple[str, ...], first: tuple[str, ...]) -> str:
            cell = cells[target]
            is_unambiguous = readings.get(cell) == target and cell != cells[first]
            return cell if target == first or is_unambiguous else _format_slashes(target)

        return [[format_alternative(target, row[0]) for target in row] for row in rows]

    def format_rewrites(
        self, language: Language, sources: Sequence[str], rows: Sequence[Sequence[tuple[str, ...]]]
    ) -> list[list[str]]:
        """Spell targets that mostly copy a word, so that `language` reads each back as its phonemes.

        A target keeps the letters of its source for the phonemes that they share. Failing that, it is spelled phoneme
        by phoneme, or else written as phonemes between slashes.

        Args:
            language: Reads the words.
            sources: The spelled input word of each row.
            rows: The targets of each row.
        """
        letters = self._get_letters(language)
        # A stress or tone that the training rows lack may follow from the rest of the word.
        segments = language.get_segments()
        for name, phoneme_id in zip(segments.names, segments.parts[:-1, 0].tolist(), strict=True):
            letters.setdefault(name, letters[language.phonemes[phoneme_id]])
        aligned = _align_words(language, ["" if source == "∅" else source for source in sources])
        spellings = [
            [(_splice_letters(graphemes, target, letters), _spell_phonemes(target, letters)) for target in row]
            for graphemes, row in zip(aligned, rows, strict=True)
        ]
        readings = _read_valid_words(language, [cell for row in spellings for cells in row for cell in cells])

        def select_cell(target: tuple[str, ...], cells: Sequence[str]) -> str:
            if not target:
                return "∅"
            return next((cell for cell in cells if readings.get(cell) == target), _format_slashes(target))

        return [list(map(select_cell, row, cells, strict=True)) for row, cells in zip(rows, spellings, strict=True)]

    def _get_letters(self, language: Language) -> dict[str, str]:
        return dict(zip(language.phonemes, language.spellings, strict=True)) | self.letters


def _align_words(language: Language, words: Sequence[str]) -> list[list[_Grapheme]]:
    batch = language.pipeline.run(join_lines(words), Options(verbatim=True), trace=True)
    names = language.get_segments().names
    marks = {*language.pipeline.get_marks(), "#", "##"} - set(language.phonemes)
    aligned = []
    for line, ids in enumerate(language.encoder.segment(words, verbatim=True).sequences.tolist()):
        remaining_ids = iter(ids)
        graphemes = []
        for token in align_line(batch, line):
            phonemes = tuple(names[next(remaining_ids)] for symbol in token.symbols if symbol not in marks)
            graphemes.append(_Grapheme(token.written, phonemes, token.is_separator))
        aligned.append(graphemes)
    return aligned


def _join_phonemes(graphemes: Sequence[_Grapheme]) -> tuple[str, ...]:
    return tuple(phoneme for grapheme in graphemes for phoneme in grapheme.phonemes)


def _spell_phonemes(phonemes: Sequence[str], letters: Mapping[str, str]) -> str:
    return normalize_nfc("".join(letters.get(phoneme, phoneme) or f"/{phoneme}/" for phoneme in phonemes))


def _splice_letters(source: Sequence[_Grapheme], target: tuple[str, ...], letters: Mapping[str, str]) -> str:
    """Spell `target` with each grapheme of `source` whose phonemes it has, and with `letters` elsewhere."""
    blocks = SequenceMatcher(None, _join_phonemes(source), target, autojunk=False).get_matching_blocks()
    pieces = []
    source_index = 0
    target_index = 0
    for written, phonemes, _ in source:
        stop = source_index + len(phonemes)
        block = next((block for block in blocks[:-1] if block.a <= source_index and stop <= block.a + block.size), None)
        if block and (start := block.b + source_index - block.a) >= target_index:
            pieces += [_spell_phonemes(target[target_index:start], letters), written]
            target_index = start + len(phonemes)
        source_index = stop
    return normalize_nfc("".join(pieces) + _spell_phonemes(target[target_index:], letters))


def _format_slashes(phonemes: Sequence[str]) -> str:
    return f"/{' '.join(phonemes)}/"


def parse_slashes(cell: str) -> str | None:
    """Return the transcription in a `cell` such as `/k o d/`, or None if the cell has another form."""
    match = re.fullmatch("/([^/]+)/", cell)
    return match[1] if match else None


def _read_valid_words(language: Language, words: list[str]) -> dict[str, tuple[str, ...]]:
    """Return the segments of each of the spelled `words` that `language` can read."""
    words = [word for word in dict.fromkeys(words) if "/" not in word]
    names = language.get_segments().names
    while words:
        try:
            sequences, _ = read_words(language, words, locate_input_line, spelled=True)
        except FeatError as error:
            invalid_indices = {diagnostic.span.line - 1 for diagnostic in error.diagnostics if diagnostic.span}
            if invalid_indices.isdisjoint(range(len(words))):
                raise
            words = [word for index, word in enumerate(words) if index not in invalid_indices]
        else:
            return {
                word: tuple(names[index] for index in ids) for word, ids in zip(words, sequences.tolist(), strict=True)
            }
    return {}
