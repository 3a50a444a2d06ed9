"""Builds a DFA for the output language of a syllabifier: the sequences of annotated symbols that can occur.

The audit of a rule considers only those. The syllabifier's four passes run in alternating directions, so their
product is an NFA that guesses the states of the right-to-left passes. It is trimmed, and then determinized by the
subset construction.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import cache, lru_cache, partial
from itertools import product
from typing import NamedTuple

import numpy as np

from featc import limits
from featc.compiler.automata.reachability import InputAcceptor
from featc.compiler.automata.recognizer import DEAD_STATE, SizeLimitError
from featc.compiler.scopes.view import ProsodyView
from featc.compiler.syllables.passes import WORD_EDGE_CLASS
from featc.phonology.contours import get_merge_tables
from featc.phonology.prosody import EDGE_AFTER, EDGE_BEFORE, HEAD, ROLE_BITS, TAIL, TONE_BITS, TONE_SHIFT
from featc.runtime.syllabifier import Syllabifier

# The states of the four passes between two symbols. Passes 0 and 2 run from the right, and 1 and 3 from the left.
_NfaState = tuple[int, int, int, int]
# The prosody bits of the current syllable and the merged tones of its vowels on the left, or None between syllables.
_ProsodyState = tuple[int, int] | None


class _Arc(NamedTuple):
    """A transition of the NFA: a symbol class, with the syllable position that it gets there."""

    source: _NfaState
    class_id: int
    position: int
    target: _NfaState


def _is_text_start(state: _NfaState) -> bool:
    return state[1] == state[3] == 0


def _is_text_end(state: _NfaState) -> bool:
    return state[0] == state[2] == 0


@lru_cache(4)
def _build_nfa(syllabifier: Syllabifier) -> list[_Arc]:
    """Return the arcs, from left to right, that lie on a path from the start of a text to its end."""
    tables = [(transducer.transitions.tolist(), transducer.emits.tolist()) for transducer in syllabifier.passes]
    state_ranges = [range(len(transitions)) for transitions, _ in tables]
    arcs = []
    for class_id, *states in product(np.unique(syllabifier.classes).tolist(), *state_ranges):
        output = class_id
        next_states = []
        for state, (transitions, outputs) in zip(states, tables, strict=True):
            next_states.append(transitions[state][output])
            output = outputs[state][output]
        left = (next_states[0], states[1], next_states[2], states[3])
        right = (states[0], next_states[1], states[2], next_states[3])
        arcs.append(_Arc(left, class_id, output, right))
    reachable = _find_reachable_arcs(arcs, _is_text_start)
    return _reverse_arcs(_find_reachable_arcs(_reverse_arcs(reachable), _is_text_end))


def _reverse_arcs(arcs: Iterable[_Arc]) -> list[_Arc]:
    return [_Arc(arc.target, arc.class_id, arc.position, arc.source) for arc in arcs]


def _group_by_source(arcs: Iterable[_Arc]) -> dict[_NfaState, list[_Arc]]:
    arcs_by_source = defaultdict(list)
    for arc in arcs:
        arcs_by_source[arc.source].append(arc)
    return arcs_by_source


def _find_reachable_arcs(arcs: Iterable[_Arc], is_initial: Callable[[_NfaState], bool]) -> list[_Arc]:
    """Return the arcs that a breadth-first search from the initial states visits."""
    arcs_by_source = _group_by_source(arcs)
    queue = list(filter(is_initial, arcs_by_source))
    visited = set(queue)
    reachable = []
    for state in queue:
        reachable += arcs_by_source[state]
        new_states = {arc.target for arc in arcs_by_source[state]} - visited
        visited |= new_states
        queue += new_states
    return reachable


def _list_prosody_steps(
    view: ProsodyView, from_right: bool, state: _ProsodyState, position: int
) -> list[tuple[int, _ProsodyState]]:
    """Return each annotation id that a symbol at `position` can have in `state`, with the state that follows."""
    if not position & ROLE_BITS:
        return [(view.annotation_ids[view.project_annotation(position, 0)], state)]

    def get_outer_tones(value: int) -> tuple[int, int]:
        """Return the merged tones at the entry and at the exit of a syllable with the bits `value`."""
        tone = value & TONE_BITS if view.has_vowel_tones else 0
        return (tone, 0) if from_right else (0, tone)

    steps: list[tuple[int, _ProsodyState]] = []
    is_exit = position & (EDGE_BEFORE if from_right else EDGE_AFTER)
    for value, tone in [state] if state else [(value, get_outer_tones(value)[0]) for value in view.prosody_values]:
        for bits in view.list_phoneme_values(position, value):
            annotation_id = view.annotation_ids[view.project_annotation(position, bits)]
            next_tones = [tone]
            if view.prosody and view.has_vowel_tones and position & ROLE_BITS in (HEAD, TAIL):
                merged = get_merge_tables(view.prosody).prefer_left[:, bits & TONE_BITS]
                left_tones = np.flatnonzero(merged[:: 1 << TONE_SHIFT] == tone) << TONE_SHIFT
                next_tones = left_tones.tolist() if from_right else [int(merged[tone])]
            if not is_exit:
                steps += [(annotation_id, (value, next_tone)) for next_tone in next_tones]
            elif get_outer_tones(value)[1] in next_tones:
                steps.append((annotation_id, None))
    return steps


@lru_cache(64)
def build_input_acceptor(syllabifier: Syllabifier, view: ProsodyView, from_right: bool) -> InputAcceptor:
    """Determinize the NFA of a syllabifier, with any stress and tone that each syllable can have.

    Args:
        syllabifier: The language's syllabifier.
        view: The prosodic properties to distinguish.
        from_right: Whether the DFA reads from right to left.

    Returns:
        A DFA whose inputs are `syllabifier_class * annotation_count + annotation_id`.

    Raises:
        SizeLimitError: If it has too many states.
    """
    arcs = _build_nfa(syllabifier)
    arcs_by_source = _group_by_source(_reverse_arcs(arcs) if from_right else arcs)
    is_initial = _is_text_end if from_right else _is_text_start
    is_final = _is_text_start if from_right else _is_text_end
    list_steps = cache(partial(_list_prosody_steps, view, from_right))
    annotation_count = len(view.annotation_ids)
    start: frozenset[tuple[_NfaState, _ProsodyState]] = frozenset(
        (state, None) for state in arcs_by_source if is_initial(state)
    )
    subsets = [start]
    subset_ids = {start: 0}
    rows = []
    for subset in subsets:
        targets_by_input = defaultdict(set)
        for state, prosody_state in subset:
            for _, class_id, position, target in arcs_by_source[state]:
                for annotation_id, next_prosody_state in list_steps(prosody_state, position):
                    input_id = class_id * annotation_count + (0 if class_id == WORD_EDGE_CLASS else annotation_id)
                    targets_by_input[input_id].add((target, next_prosody_state))
        row = np.full((int(syllabifier.classes.max()) + 1) * annotation_count, DEAD_STATE)
        for input_id, targets in targets_by_input.items():
            row[input_id] = subset_ids.setdefault(frozenset(targets), len(subsets))
            if row[input_id] == len(subsets):
                subsets.append(frozenset(targets))
        rows.append(row)
        if len(subsets) > limits.MAX_STATES:
            raise SizeLimitError
    is_accepting = [any(is_final(state) for state, _ in subset) for subset in subsets]
    return InputAcceptor(np.array(rows), np.array(is_accepting))
