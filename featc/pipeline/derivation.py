"""The derivation of one line of a traced utterance: its alignment, and the rules that applied."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from featc.pipeline.utterance import Step, Utterance
from featc.runtime.stream import Stream
from featc.utils.arrays import Array
from featc.utils.strings import normalize_nfc


@dataclass(frozen=True)
class AlignedLetters:
    """Some consecutive letters, and the symbols that they became.

    Attributes:
        first: The index of the first letter in the utterance.
        end: The index after the last letter.
        written: The letters as they are in the text, in NFC.
        symbols: The names of their symbols.
        is_separator: Whether the letters are spaces or punctuation between words.
    """

    first: int
    end: int
    written: str
    symbols: tuple[str, ...]
    is_separator: bool


@dataclass(frozen=True)
class DerivationStep:
    """A rule that changed a line.

    Attributes:
        rule: The name of the rule.
        lines: Its source lines that made a change.
        form: The names of the line's symbols after it.
    """

    rule: str
    lines: tuple[str, ...]
    form: tuple[str, ...]


def align_line(utterance: Utterance, line: int) -> list[AlignedLetters]:
    """Align the letters of a line with its final symbols.

    Args:
        utterance: A traced utterance.
        line: The index of the line.

    Returns:
        An item for each target of the spelling and each run of separators, or none if the line failed.
    """
    if line in utterance.failed or not utterance.steps:
        return []
    letters = utterance.letters
    letter_cuts = _find_alignment_cuts(utterance, utterance.steps[0], line)
    starts, ends = utterance.line_ranges
    line_slice = slice(starts[line], ends[line])
    symbol_cuts = np.searchsorted(utterance.stream.letter_indices[line_slice], letter_cuts).tolist()
    names = _get_names(utterance, utterance.stream.symbols[line_slice])
    alignment = []
    for (start, end), symbol_range in zip(pairwise(letter_cuts), pairwise(symbol_cuts), strict=True):
        text = normalize_nfc(letters.get_original_text(start, end))
        symbols = names[slice(*symbol_range)]
        alignment.append(AlignedLetters(start, end, text, symbols, bool(letters.is_boundary[start])))
    return alignment


def _find_alignment_cuts(utterance: Utterance, spelling_step: Step, line: int) -> list[int]:
    """Return the letter index at which each aligned item of `line` starts, and that of the end of the line."""
    letters = utterance.letters
    line_range = letters.line_breaks[line : line + 2]
    line_start = int(line_range[0]) + 1
    line_end = int(line_range[1])
    targets = spelling_step.letter_indices[_find_slice(spelling_step.letter_indices, line_range)]
    is_boundary = letters.is_boundary[line_start:line_end]
    separator_starts = line_start + np.flatnonzero(is_boundary & np.diff(is_boundary, prepend=False))
    failed_starts = utterance.failed_words.starts
    failed_starts = failed_starts[_find_slice(failed_starts, line_range)]
    starts = np.unique(np.concatenate([targets, separator_starts, failed_starts]))
    # The letters of one original character stay together.
    starts = starts[np.unique(letters.original_offsets[starts], return_index=True)[1]]
    return [*starts.tolist(), line_end]


def list_step_forms(utterance: Utterance, line: int) -> Iterator[tuple[Step, tuple[str, ...]]]:
    """Yield each step of the traced `utterance`, with the names of the symbols of `line` after it.

    A pause, `##`, at the start or end of the line is omitted.
    """
    line_range = utterance.letters.line_breaks[line : line + 2]
    for step in utterance.steps or ():
        stream = step.result_with_marks or step.result
        names = _get_names(utterance, stream.symbols[_find_slice(stream.letter_indices, line_range)])
        yield step, tuple(name for index, name in enumerate(names) if name != "##" or 0 < index < len(names) - 1)


def derive_line(utterance: Utterance, line: int, get_source_line: Callable[[int], str]) -> list[DerivationStep]:
    """List the spelling and each rule that changed a line.

    Args:
        utterance: A traced utterance.
        line: The index of the line.
        get_source_line: Returns the text of a source line, given its id.

    Returns:
        The steps in order, or none if the line failed.
    """
    if line in utterance.failed:
        return []
    derivation: list[DerivationStep] = []
    line_range = utterance.letters.line_breaks[line : line + 2]
    for (previous, step), (_, form) in zip(_pair_steps(utterance), list_step_forms(utterance, line), strict=True):
        if derivation and form == derivation[-1].form:
            continue
        applied = _find_slice(step.letter_indices, line_range)
        # A line is recorded at its first letter, but may change later ones, or pass a value to an earlier nucleus.
        starts = step.letter_indices[applied]
        ends = np.append(starts, line_range[1])[starts.searchsorted(starts, "right")]
        letter_ranges = np.column_stack([np.where(starts == starts[:1], line_range[0], starts), ends])
        source_lines = [
            get_source_line(line_id)
            for line_id, letter_range in zip(step.lines[applied].tolist(), letter_ranges.astype(np.int32), strict=True)
            if _has_changed(previous, step, letter_range)
        ]
        derivation.append(DerivationStep(step.name, tuple(dict.fromkeys(source_lines)), form))
    return derivation


def find_last_applied_line(utterance: Utterance, aligned: AlignedLetters) -> int | None:
    """Return the id of the last source line that changed the symbols of `aligned` in `utterance`, if any did."""
    letter_range = np.array([aligned.first, aligned.end], np.int32)
    last_line_id = None
    for previous, step in _pair_steps(utterance):
        line_ids = step.lines[_find_slice(step.letter_indices, letter_range)]
        if len(line_ids) and _has_changed(previous, step, letter_range):
            last_line_id = int(line_ids[0])
    return last_line_id


def _get_names(utterance: Utterance, ids: Array) -> tuple[str, ...]:
    return tuple(utterance.symbols.name_array[ids].tolist())


def _find_slice(letter_indices: Array, letter_range: Array) -> slice:
    """Return the slice of the ascending `letter_indices` that lies within the half-open `letter_range`."""
    return slice(*letter_indices.searchsorted(letter_range))


def _pair_steps(utterance: Utterance) -> Iterator[tuple[Step | None, Step]]:
    """Return each step with the one before it."""
    steps = utterance.steps or ()
    return zip((None, *steps), steps, strict=False)


def _has_changed(previous: Step | None, step: Step, letter_range: Array) -> bool:
    return previous is None or _list_symbols(step.result, letter_range) != _list_symbols(previous.result, letter_range)


def _list_symbols(stream: Stream, letter_range: Array) -> list[tuple[int, int]]:
    """Return the id and the prosody bits of each symbol that belongs to the letters in `letter_range`."""
    symbol_slice = _find_slice(stream.letter_indices, letter_range)
    ids = stream.symbols[symbol_slice].tolist()
    bits = [0] * len(ids) if stream.prosody_bits is None else stream.prosody_bits[symbol_slice].tolist()
    return list(zip(ids, bits, strict=True))
