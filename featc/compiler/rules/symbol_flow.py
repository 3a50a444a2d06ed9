"""Computes which symbols a machine can write, given the symbols that its input can hold.

The analysis reads only the machine's tables, so a cached rule is not compiled again when an earlier rule changes.
It searches the product of both transducers. A *node* is a gap between two symbols: the rewrite state before it, and
the lookahead state after it. An *arc* reads one input, and has one action.
"""

from typing import NamedTuple

import numpy as np

from featc.compiler.automata.minimization import group_equal_rows
from featc.phonology.symbols import SymbolTable
from featc.runtime.machine import SKIPS, Machine
from featc.utils.arrays import Array

# For a larger product, every action is assumed to apply to every symbol.
_MAX_ARC_COUNT = 1 << 22


class _Arcs(NamedTuple):
    """The node before and after each arc in scan order, its input group and its action. All have shape `(arcs,)`."""

    sources: Array
    targets: Array
    groups: Array
    actions: Array


def find_output_symbols(machine: Machine, is_input: Array, symbols: SymbolTable) -> Array:
    """Find the symbols that a rule can write, including those that it leaves unchanged.

    Syllable structure is not checked, so the result may include a symbol that only an impossible syllable gives.

    Args:
        machine: The rule.
        is_input: Whether its input can hold each symbol, of shape `(symbols.size,)`.
        symbols: The symbols that it reads and writes.

    Returns:
        Whether its output can hold each symbol, of shape `(symbols.size,)`. That of `symbols.unread` is true if the
        rule can have no result.
    """
    is_output = np.zeros(symbols.size, bool)
    is_member, group_inputs, is_skipped_group = _group_inputs(machine, is_input, symbols)
    state_count = len(machine.rewrite_transducer.transitions) * len(machine.lookahead_transducer.transitions)
    if state_count * len(group_inputs) * (SKIPS if machine.optional else 1) > _MAX_ARC_COUNT:
        is_output[machine.outputs[:, is_input]] = True
        return is_output
    arcs = _find_reachable_arcs(machine, group_inputs)
    is_skipped = is_skipped_group[arcs.groups]
    offsets = np.zeros_like(machine.origins) if machine.offsets is None else machine.offsets
    for action in np.unique(arcs.actions).tolist():
        for offset in np.unique(offsets[action]).tolist():
            scan_offset = -offset if machine.leftward else offset
            source_arcs = _follow_arcs(arcs, arcs.actions == action, scan_offset, is_skipped)
            is_source = is_member[np.unique(arcs.groups[source_arcs])].any(axis=0)
            is_output[machine.outputs[action, is_source][:, offsets[action] == offset]] = True
    return is_output


def _group_inputs(machine: Machine, is_input: Array, symbols: SymbolTable) -> tuple[Array, Array, Array]:
    """Group the possible inputs of the lookahead pass by their columns in its tables.

    Returns:
        Whether each group has each symbol, of shape `(groups, symbols)`; one input of each, `(groups,)`; and whether
        offsets skip it, as a boundary or as outside the tier, `(groups,)`.
    """
    lookahead = machine.lookahead_transducer
    symbol_ids = np.flatnonzero(is_input)
    inputs_by_symbol = machine.input.letters[symbol_ids] if machine.input else symbol_ids[:, None]
    inputs, inverse = np.unique(inputs_by_symbol, return_inverse=True)
    is_skipped = np.zeros(len(inputs), bool)
    is_skipped[inverse[symbol_ids >= symbols.boundary_ids.start]] = True
    if machine.is_skipped is not None:
        is_skipped = machine.is_skipped[inputs]
    columns = np.column_stack([lookahead.transitions.T[inputs], lookahead.emits.T[inputs], is_skipped])
    groups, unique_indices = group_equal_rows(columns)
    is_member = np.zeros((len(unique_indices), symbols.size), bool)
    is_member[groups[inverse], symbol_ids[:, None]] = True
    return is_member, inputs[unique_indices], is_skipped[unique_indices]


def _find_reachable_arcs(machine: Machine, group_inputs: Array) -> _Arcs:
    """Return the arcs of `machine` on which some sequence of `group_inputs` lies."""
    lookahead = machine.lookahead_transducer
    rewrite = machine.rewrite_transducer
    lookahead_count = len(lookahead.transitions)
    transitions = lookahead.transitions[:, group_inputs].astype(np.int32)
    is_start = np.arange(lookahead_count) == 0
    is_lookahead_state = _compute_closure(is_start, np.indices(transitions.shape)[0].ravel(), transitions.ravel())
    lookahead_states = np.flatnonzero(is_lookahead_state)
    variant_count = SKIPS if machine.optional else 1
    shape = (len(rewrite.transitions), len(lookahead_states), len(group_inputs), variant_count)
    states, lookahead_indices, groups, skips = np.indices(shape, np.int32).reshape(len(shape), -1)
    next_lookaheads = lookahead_states[lookahead_indices]
    keys = lookahead.emits[next_lookaheads, group_inputs[groups]].astype(np.int32) * variant_count + skips
    sources = states * lookahead_count + transitions[next_lookaheads, groups]
    targets = rewrite.transitions[states, keys].astype(np.int32) * lookahead_count + next_lookaheads
    is_initial = np.arange(len(rewrite.transitions) * lookahead_count) < lookahead_count  # The rewrite state is 0.
    is_reachable = _compute_closure(is_initial, sources, targets)[sources]
    return _Arcs(*(array[is_reachable] for array in (sources, targets, groups, rewrite.emits[states, keys])))


def _compute_closure(is_initial: Array, sources: Array, targets: Array) -> Array:
    """Return whether each node is reachable from those of `is_initial`, by the arcs from `sources` to `targets`."""
    is_reached = is_initial.copy()
    while (is_new := is_reached[sources] & ~is_reached[targets]).any():
        is_reached[targets[is_new]] = True
    return is_reached


def _follow_arcs(arcs: _Arcs, is_selected: Array, offset: int, is_skipped: Array) -> Array:
    """Return the mask of the `arcs` at `offset` from those of `is_selected`. Those of `is_skipped` do not count."""
    entries = arcs.sources if offset > 0 else arcs.targets
    exits = arcs.targets if offset > 0 else arcs.sources
    for _ in range(abs(offset)):
        is_adjacent = np.zeros(max(entries.max(), exits.max()) + 1, bool)
        is_adjacent[exits[is_selected]] = True
        is_selected = _compute_closure(is_adjacent, entries[is_skipped], exits[is_skipped])[entries] & ~is_skipped
    return is_selected
