"""Detects a perceptron's task that a transducer would suit better."""

from collections.abc import Sequence
from difflib import SequenceMatcher

from featc.phonology.column_task import ColumnTask
from featc.utils.arrays import Array, Ragged

_SAMPLE_SIZE = 200
_MAX_COMPARED_LENGTH = 50
# One shared segment is no copy: the answer may be the word's last vowel.
_MIN_SHARED_COUNT = 2


def suits_transducer(task: ColumnTask, sounds: Sequence[Ragged], targets: Array, pad: int) -> bool:
    """Return whether `task` has a perceptron, although most targets contain over half of an input's segments in order.

    Args:
        task: The task.
        sounds: The segment ids of each input column that has sounds.
        targets: The `(N, slots)` targets.
        pad: The segment id that pads `targets`.
    """
    if task.is_transducer or not task.target.has_sounds:
        return False
    sample = slice(None, None, 1 + len(targets) // _SAMPLE_SIZE)
    answers = [row[row != pad].tolist() for row in targets[sample]]
    return any(
        2 * sum(map(_is_repeated, column.tolist()[sample], answers, strict=True)) > len(answers) for column in sounds
    )


def _is_repeated(word: list[int], answer: list[int]) -> bool:
    word = word[:_MAX_COMPARED_LENGTH]
    blocks = SequenceMatcher(None, word, answer[:_MAX_COMPARED_LENGTH]).get_matching_blocks()
    shared_count = sum(block.size for block in blocks)
    return shared_count >= _MIN_SHARED_COUNT and 2 * shared_count > len(word)
