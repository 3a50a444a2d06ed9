"""The binary codes of a window network's input letters and output phonemes."""

import numpy as np

from featc.phonology.symbols import SymbolTable
from featc.phonology.system import System
from featc.utils.arrays import Array

# The characters that are not letters. Their indices follow those of the alphabet, and each has one output unit.
SEPARATOR_COUNT = 3
GAP, PAUSE, SENTENCE_END = range(SEPARATOR_COUNT)
_BOX_BITS = 21
_BOX_CANDIDATES = 4000


def create_letter_code(name: str, character_count: int) -> Array:
    """Return `character_count` rows of bits in the code `name`: `unary`, `binary` or `box`."""
    if name == "unary":
        return np.eye(character_count, dtype=np.uint8)
    if name == "binary":
        bit_indices = np.arange((character_count - 1).bit_length())
        return np.asarray(np.arange(character_count)[:, None] >> bit_indices & 1, np.uint8)
    return _create_box_code(character_count)


def _create_box_code(character_count: int) -> Array:
    """Return the `(character_count, _BOX_BITS)` bits of the letter code `box`, whose codewords are evenly spaced.

    Each has half its bits set, rounded up or down. They are picked greedily, so that their Hamming distances are
    nearest to half the length.
    """
    ranks = np.random.default_rng(0).random((_BOX_CANDIDATES + 20 * character_count, _BOX_BITS)).argsort(axis=1)
    set_bit_counts = _BOX_BITS // 2 + np.arange(len(ranks))[:, None] % 2
    candidates = np.unique(ranks < set_bit_counts, axis=0)
    costs = np.zeros(len(candidates))
    selected = []
    for _ in range(character_count):
        index = int(costs.argmin())
        selected.append(index)
        costs += ((candidates != candidates[index]).sum(axis=1) - _BOX_BITS / 2) ** 4
        costs[index] = np.inf
    return candidates[selected].astype(np.uint8)


def list_mark_ids(symbols: SymbolTable) -> list[int]:
    """Return the ids in `symbols` that have an output bit each: the marks, and the symbols of stress and tone."""
    return [*symbols.mark_ids, *range(symbols.size, len(symbols.names))]


def create_phoneme_code(system: System, mark_count: int) -> Array:
    """Return the `(P + 1 + mark_count, bits)` code of the phonemes of `system`, the empty slot and the marks.

    There is a bit for each `+`, each other value that is not `-`, and each of the `mark_count` marks.
    The empty slot, row P, has none set.
    """
    system = system.remove_prosody()
    phoneme_count = len(system.phonemes)
    columns = [
        system.values[:, index] == value
        for index, axis in enumerate(system.axes)
        for value in np.unique(system.values[:, index]).tolist()
        if not axis.is_signed or axis.values[value] != "-"
    ]
    if not np.any(columns, axis=0).all():  # a phoneme that is all `-` would have the code of the empty slot
        columns.append(np.ones(phoneme_count, bool))
    code = np.zeros((phoneme_count + 1 + mark_count, len(columns) + mark_count), np.uint8)
    code[:phoneme_count, : len(columns)] = np.transpose(columns)[system.merged[:-1]]
    code[phoneme_count + 1 :, len(columns) :] = np.eye(mark_count)
    return code


def compute_input_offset(code: Array) -> float:
    """Return what to subtract from the bits of `code`. A dense code is centred, without which Rprop learns slowly."""
    return 0.5 if code.mean().round(1) >= 0.3 else 0.0


def compute_hamming_distances(outputs: Array, code: Array) -> Array:
    """Return the `(N, slots, rows)` distances from `outputs` `(N, slots, bits)` to the rows of `code`.

    Outputs between 0 and 1 give the expected Hamming distance.
    """
    return np.asarray(outputs @ (1 - 2 * np.float32(code.T)) + code.sum(axis=1))
