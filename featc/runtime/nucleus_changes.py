"""Finds the actions of a rule after which stress and tone may be out of normal form. Other actions need no repair."""

from typing import TYPE_CHECKING

import numpy as np

from featc.phonology.symbols import SymbolTable
from featc.runtime.syllabifier import Syllabifier
from featc.utils.arrays import Array

if TYPE_CHECKING:
    from featc.runtime.machine import Machine

# The kinds of symbols. A nuclear phoneme has a positive kind, and a boundary or a mark a negative one of its own.
_CONSONANT = 0


def find_nucleus_changes(
    machine: Machine, action_inputs: Array, symbols: SymbolTable, syllabifier: Syllabifier
) -> Array:
    """Find the actions that can create, remove, split or merge a nucleus, or put a value outside its head.

    Args:
        machine: A rule of a language with stress or tone.
        action_inputs: Whether it can take each action at each symbol, `(A, symbols)`.
        symbols: The table of its ids.
        syllabifier: The language's syllabifier.

    Returns:
        Whether each action can, `(A,)`.
    """
    assert machine.values
    kinds = _classify_symbols(symbols, syllabifier)
    action_ids, input_ids = action_inputs.nonzero()
    # Each row is an action with a symbol at which it applies.
    outputs = machine.outputs[action_ids, np.minimum(input_ids, machine.outputs.shape[1] - 1)]
    is_written = outputs != symbols.pad
    input_kinds = kinds[input_ids]
    source_offsets = machine.values.source_offsets[action_ids]
    heir_counts = ((source_offsets == 0).any(axis=2) & is_written).sum(axis=1)
    is_change = (is_written & (kinds[outputs] != input_kinds[:, None])).any(axis=1)
    is_change |= (heir_counts > 1) | ((input_kinds != _CONSONANT) & (is_written.sum(axis=1) != 1))
    is_change |= (input_kinds > _CONSONANT) & (heir_counts == 0)
    sets_values = machine.values.replaced[action_ids].any(axis=1) & (machine.values.clears[action_ids] == 0)
    if syllabifier.has_complex_nuclei:  # Deleting a consonant can join two vowels.
        is_change |= sets_values | ~is_written.any(axis=1)
    else:
        is_change |= sets_values & (input_kinds <= _CONSONANT)
    changes = np.zeros(len(machine.outputs), bool)
    changes[action_ids[is_change & (input_ids != symbols.pad)]] = True
    if machine.break_flags is not None and syllabifier.has_complex_nuclei:
        changes |= machine.break_flags > 0
    return changes if machine.offsets is None else changes | machine.offsets.any(axis=1)


def _classify_symbols(symbols: SymbolTable, syllabifier: Syllabifier) -> Array:
    """Return the kind of each symbol id. Replacing a symbol by one of its kind leaves all nuclei as they are."""
    assert symbols.prosody
    kinds = -1 - np.arange(len(symbols.names))
    kinds[symbols.phoneme_ids] = _CONSONANT
    nuclear = list(symbols.prosody.nuclear)
    kinds[nuclear] = syllabifier.classes[nuclear] if syllabifier.has_complex_nuclei else 1
    return kinds
