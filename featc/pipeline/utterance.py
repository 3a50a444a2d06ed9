"""The utterance that the stages transform, with its errors and its division into lines."""

import unicodedata
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from featc import limits
from featc.diagnostics import Diagnostic, Span
from featc.phonology.script import Letters, count_marks
from featc.phonology.symbols import SymbolTable
from featc.pipeline import formatting
from featc.runtime.dispatch import select_backend
from featc.runtime.stream import Stream, find_symbol_indices, join_boundaries, splice_stream
from featc.text.word_list import NO_MATCHES, Matches
from featc.utils.arrays import Array, Ragged
from featc.utils.interface import select_wording
from featc.utils.strings import format_code_points, normalize_nfc

NO_INDICES = np.zeros(0, np.int32)
_MAX_DIAGNOSTICS_PER_LINE = 100


@dataclass(frozen=True)
class Step:
    """The trace of the spelling or of one rule, which applied K times.

    Attributes:
        name: The name of the rule.
        letter_indices: The letter at which each application occurred, in ascending order, `(K,)`.
        lines: The source line of each application, `(K,)`.
        result: The stream after the step.
        result_with_marks: `result` with its stress and tone as marks, in a language that has them.
    """

    name: str
    letter_indices: Array
    lines: Array
    result: Stream
    result_with_marks: Stream | None = None


class WordError(NamedTuple):
    """Why a word failed, for any reason but an unknown letter. The fields are those of a `Diagnostic`."""

    message: str
    hint: str
    code: str


# Not frozen, because a frozen dataclass takes several times as long to create. Treat it as immutable.
@dataclass(eq=False)
class Utterance:
    """A batch of lines between two stages of the pipeline.

    Attributes:
        letters: The text, with its words and lines.
        symbols: The table of the ids in `stream`.
        stream: The current symbols, each with the letter that it belongs to.
        unread_indices: The ascending indices of the letters that could not be spelled, or that have an error.
        steps: The trace so far, or None unless the utterance is being traced.
        is_from_model: Whether a model, and not a spelling, read the letters.
        word_errors: The error at each letter index that has one.
        marks_errors: Whether a failed word is one unread symbol. Otherwise its whole line counts as empty.
        lexicon_matches: The words that a lexicon lists.
        final_matches: Those of them that no rule may change.
        exception_matches: The words that the exceptions list.
        corrected_indices: The indices of the letters for which a model overrode the rules.
        composed: For an open system, each letter's index among the composed segments, or -1.
    """

    letters: Letters
    symbols: SymbolTable
    stream: Stream
    unread_indices: Array
    steps: tuple[Step, ...] | None = None
    is_from_model: bool = False
    word_errors: Mapping[int, WordError] = field(default_factory=dict)
    marks_errors: bool = False
    lexicon_matches: Matches = NO_MATCHES
    final_matches: Matches = NO_MATCHES
    exception_matches: Matches = NO_MATCHES
    corrected_indices: Array = field(default_factory=lambda: NO_INDICES)
    composed: Array | None = None

    @classmethod
    def from_letters(cls, letters: Letters, *, trace: bool = False) -> Utterance:
        """Create the input of the first stage, whose symbols are the `letters`. With `trace`, stages record steps."""
        stream = Stream(letters.ids, np.arange(len(letters.ids), dtype=np.int32))
        return cls(letters, letters.script.symbols, stream, NO_INDICES, () if trace else None)

    def __len__(self) -> int:
        return len(self.letters.line_breaks) - 1

    def with_stream(self, stream: Stream) -> Utterance:
        """Return the utterance with another `stream`. It is several times faster than `dataclasses.replace`."""
        if stream is self.stream:
            return self
        return Utterance(
            self.letters,
            self.symbols,
            stream,
            self.unread_indices,
            self.steps,
            self.is_from_model,
            self.word_errors,
            self.marks_errors,
            self.lexicon_matches,
            self.final_matches,
            self.exception_matches,
            self.corrected_indices,
            self.composed,
        )

    def add_step(self, step: Step) -> Utterance:
        """Return the utterance with `step` appended to its trace."""
        return replace(self, steps=(*(self.steps or ()), step))

    def amend_last_step(self, stream: Stream) -> Utterance:
        """Return the utterance with another `stream`, which also becomes the result of its last step."""
        if not self.steps:
            return self.with_stream(stream)
        return replace(self, stream=stream, steps=(*self.steps[:-1], replace(self.steps[-1], result=stream)))

    # Errors

    def add_errors(self, errors: Mapping[int, WordError]) -> Utterance:
        """Return the utterance with `errors` at these letter indices. A letter that has failed keeps its reason."""
        if not errors:
            return self
        failed_indices = set(self.unread_indices.tolist())
        new_errors = {index: error for index, error in errors.items() if index not in failed_indices}
        return replace(
            self,
            unread_indices=np.union1d(self.unread_indices, list(errors)),
            word_errors={**self.word_errors, **new_errors},
        )

    @cached_property
    def failed(self) -> dict[int, int]:
        """For each line that failed as a whole, the index of its first unread letter."""
        if not len(self.unread_indices) or self.marks_errors:
            return {}
        lines, first_indices = np.unique(self.letters.find_lines(self.unread_indices), return_index=True)
        return dict(zip(lines.tolist(), self.unread_indices[first_indices].tolist(), strict=True))

    @cached_property
    def failed_words(self) -> Matches:
        """The letter range of each word that failed. Its row is the index of its first unread letter."""
        starts, ends = self.letters.words
        words, first_indices = np.unique(np.searchsorted(starts, self.unread_indices, "right") - 1, return_index=True)
        return Matches(starts[words], ends[words], self.unread_indices[first_indices])

    def replace_failed_with_pauses(self) -> Utterance:
        """Return the utterance with a pause in place of each word that failed, so that no rule reads it."""
        if not len(self.unread_indices):
            return self
        starts, ends, _ = self.failed_words
        pauses = Stream(np.full(len(starts), self.symbols.pause, self.stream.symbols.dtype), starts)
        stream = splice_stream(self.stream, find_symbol_indices(self.stream, starts, ends), pauses)
        return self.with_stream(join_boundaries(stream, self.symbols, select_backend(stream.symbols)))

    def mark_errors(self) -> Utterance:
        """Return the utterance with one unread symbol for each word that failed, between its original boundaries."""
        if not len(self.unread_indices):
            return replace(self, marks_errors=True)
        letters = self.letters
        symbols = self.symbols
        stream = self.stream
        ids = np.where(letters.ids == letters.script.symbols.pause, symbols.pause, symbols.edge)
        ids[self.failed_words.starts] = symbols.unread
        letter_indices = np.flatnonzero(letters.is_boundary | (ids == symbols.unread))
        inserted = Stream(ids[letter_indices].astype(stream.symbols.dtype), letter_indices)
        is_old_boundary = (stream.symbols == symbols.pause) | letters.is_boundary[stream.letter_indices]
        stream = splice_stream(stream, np.flatnonzero(is_old_boundary), inserted)
        return replace(self, stream=join_boundaries(stream, symbols, select_backend(stream.symbols)), marks_errors=True)

    def list_diagnostics(self, get_location: Callable[[int], Span]) -> list[Diagnostic]:
        """Return an error for each word that failed. `get_location` gives the source of a line, by its index."""
        if not len(self.unread_indices):
            return []
        groups = self.group_diagnostics_by_line(get_location)
        return [diagnostic for diagnostics in groups.values() for diagnostic in diagnostics]

    def group_diagnostics_by_line(self, get_location: Callable[[int], Span]) -> dict[int, list[Diagnostic]]:
        """Return the errors of each line that has any. `get_location` gives the source of a line, by its index."""
        groups: dict[int, list[Diagnostic]] = {}
        if not len(self.unread_indices):
            return groups
        # The words of one original token, such as a number, are reported once.
        indices = self.failed_words.rows
        indices = indices[np.unique(self.letters.original_offsets[indices], return_index=True)[1]]
        for line, index in zip(self.letters.find_lines(indices).tolist(), indices.tolist(), strict=True):
            if len(groups.setdefault(line, [])) < _MAX_DIAGNOSTICS_PER_LINE:
                groups[line].append(self._diagnose_letter(line, index, get_location(line)))
        return groups

    def create_diagnostic(self, line: int, location: Span) -> Diagnostic:
        """Return the first error of a failed line.

        Args:
            line: The index of the line.
            location: Where its text starts. Its `text` may be the whole row of a table that the line is a cell of.

        Returns:
            The error, whose span is the letter that failed.
        """
        return self._diagnose_letter(line, self.failed[line], location)

    def _diagnose_letter(self, line: int, index: int, location: Span) -> Diagnostic:
        """Return the error for the failed letter at `index`, which is in `line`. `location` is that line's."""
        letters = self.letters
        line_start, line_end = letters.original_offsets[letters.line_breaks[line : line + 2]]
        text = letters.get_original_text(index, index + 1)
        span = replace(
            location,
            column=location.column + int(letters.original_offsets[index] - line_start) - 1,
            length=len(text),
            text=location.text or letters.original_text[line_start + 1 : line_end],
        )
        if unicodedata.category(text[0]) == "Cs":
            return Diagnostic("invalid-utf8", span, "this text is not UTF-8", "save it as UTF-8")
        if (mark_count := count_marks(text)) > limits.MAX_MARKS_PER_LETTER:
            message = f"this letter has {mark_count:,} combining marks; the limit is {limits.MAX_MARKS_PER_LETTER}"
            return Diagnostic("too-many-marks", span, message, "remove the extra marks")
        if error := self.word_errors.get(index):
            return Diagnostic(error.code, span, error.message, error.hint)
        name = f"`{normalize_nfc(text)}` ({format_code_points(normalize_nfc(text))})"
        if self.is_from_model:
            hint = "train it on words that have it, or correct the text"
            return Diagnostic("letter-not-in-model", span, f"the model never saw {name}", hint)
        if letters.ids[index] == letters.script.symbols.unread:
            return Diagnostic("unknown-letter", span, f"the spelling has no {name}", self._get_letter_hint(text))
        message = f"no spelling line matches {name} here"
        return Diagnostic("unmatched-letter", span, message, "add a line for it without a context")

    def _get_letter_hint(self, text: str) -> str:
        if text == "/" or not self.letters.script.letters:
            option = select_wording(python="`spelled=False`", command_line="`--phonemes`")
            return f"if these are phonemes, pass {option}; `derive` and tests take them between slashes"
        if text.isdigit():
            return "write numbers as words, or add `numbers` to `text:`"
        return "add a spelling line for it, or correct the text"

    # Lines

    @cached_property
    def line_ranges(self) -> tuple[Array, Array]:
        """Where each line starts and ends in the stream, without the pauses around it. A failed line is empty."""
        ids = self.stream.symbols
        if not self.failed and self.letters.text.find("\n", 1) == len(self.letters.text) - 1:
            # A single line needs no search.
            return np.array([1]), np.array([max(1, len(ids) - 1)])
        cuts = self.stream.letter_indices.searchsorted(self.letters.line_breaks)
        pause = self.symbols.pause
        starts = np.minimum(cuts[:-1] + (ids.take(cuts[:-1], mode="clip") == pause), cuts[1:])
        ends = np.maximum(cuts[1:] - (ids[cuts[1:] - 1] == pause), starts)
        if failed_lines := list(self.failed):
            ends[failed_lines] = starts[failed_lines]
        return starts, ends

    def to_tuples(self) -> list[tuple[str, ...]]:
        """Return the symbol names of each line, with `#` between words and `##` at an inner pause."""
        names = tuple(self.symbols.name_array.take(self.stream.symbols).tolist())
        starts, ends = self.line_ranges
        return [names[start:end] for start, end in zip(starts.tolist(), ends.tolist(), strict=True)]

    def split_by_line(self, array: Array, keep: Array | None = None) -> Ragged:
        """Split an array by line.

        Args:
            array: An integer for each symbol of the stream, `(N,)`.
            keep: Whether to include each, `(N,)`. By default, all within `line_ranges` are included.

        Returns:
            The items of each line, as `int32`.
        """
        starts, ends = self.line_ranges
        # The cuts between the alternating ranges outside and inside lines.
        cuts = np.zeros(2 * len(starts) + 2, np.intp)
        cuts[1:-1:2] = starts
        cuts[2:-1:2] = ends
        cuts[-1] = len(array)
        is_line = np.zeros(len(cuts) - 1, bool)
        is_line[1::2] = True
        is_inside = is_line.repeat(cuts[1:] - cuts[:-1])
        indices = (is_inside if keep is None else is_inside & keep).nonzero()[0]
        offsets = indices.searchsorted(cuts[::2])
        return Ragged(array[indices].astype(np.int32, copy=False), offsets[1:] - offsets[:-1])

    def format_segments(self) -> bytes:
        """Return the lines as symbol names separated by spaces, in UTF-8."""
        return formatting.format_segments(self.stream.symbols, self.symbols, *self.line_ranges)

    def format_running_text(self) -> bytes:
        """Return the lines with the spaces and punctuation of the text, in UTF-8."""
        return formatting.format_running_text(self.stream, self.symbols, self.letters, list(self.failed))
