"""Attributes the differences between a transcription and its reference to letters and source lines."""

from collections.abc import Iterator
from dataclasses import dataclass

from rapidfuzz.distance import Levenshtein

from featc.evaluation.comparison import Form, FormComparator
from featc.ipa.segments import STRESS_MARKS
from featc.pipeline.derivation import align_line, find_last_applied_line
from featc.pipeline.utterance import Utterance


@dataclass(frozen=True)
class Mismatch:
    """A maximal run of symbols in which a word differs from its reference.

    Attributes:
        letters: The letters that produced it.
        before: The letters before those, or `#`.
        after: The letters after those, or `#`.
        got: The transcribed symbols, or `∅`.
        expected: The reference's symbols, or `∅`.
        line: The source line that last wrote the symbols, if there is one.
    """

    letters: str
    before: str
    after: str
    got: str
    expected: str
    line: str


def find_mismatches(
    comparator: FormComparator, utterance: Utterance, line_index: int, reference: Form
) -> Iterator[Mismatch]:
    """Compare one transcribed line with its reference.

    Args:
        comparator: Gives the pipeline and the scored name of each symbol.
        utterance: The traced result of that pipeline.
        line_index: The index of the line in `utterance`.
        reference: The normalized reference.

    Yields:
        Each mismatch, from left to right. A line that failed has none.
    """
    groups = align_line(utterance, line_index)
    if not groups:
        return
    hypothesis = []
    # `group_indices[i + 1]` is the letter group of `hypothesis[i]`, and `letters[i + 1]` the text of group `i`.
    group_indices = [-1]
    for group_index, group in enumerate(groups):
        for symbol in group.symbols:
            if name := comparator.scored_names.get(symbol, symbol):
                hypothesis.append(name)
                group_indices.append(group_index)
    group_indices.append(len(groups))
    letters = ["#", *(group.written.lower().strip() or "#" for group in groups), "#"]

    hypothesis_start = 0
    reference_start = 0
    for block in Levenshtein.opcodes(hypothesis, reference).as_matching_blocks():
        actual = hypothesis[hypothesis_start : block.a]
        expected = reference[reference_start : block.b]
        if actual or expected:
            first, last = _find_group_range(group_indices, hypothesis_start, block.a)
            # A stress mark precedes its syllable, and does not come from the letter at that position.
            is_stress = {*actual, *expected} <= set(STRESS_MARKS) and comparator.pipeline.has_syllables()
            line_id = None if is_stress else find_last_applied_line(utterance, groups[first])
            yield Mismatch(
                letters="".join(letters[first + 1 : last + 2]),
                before=letters[first],
                after=letters[last + 2],
                got=" ".join(actual) or "∅",
                expected=" ".join(expected) or "∅",
                line="" if line_id is None else comparator.pipeline.get_source_line(line_id),
            )
        hypothesis_start = block.a + block.size
        reference_start = block.b + block.size


def _find_group_range(group_indices: list[int], start: int, end: int) -> tuple[int, int]:
    """Return the first and the last letter group of the hypothesis's symbols from `start` to `end`."""
    if start < end:
        return group_indices[start + 1], group_indices[end]
    # A missing phone is attributed to the silent letters at its position, or else to the preceding letters.
    previous_group = group_indices[start]
    next_group = group_indices[start + 1]
    if next_group - previous_group > 1:
        return previous_group + 1, next_group - 1
    return max(0, previous_group), max(0, previous_group)
