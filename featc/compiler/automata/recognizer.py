"""Builds one DFA that recognizes many patterns at once: Glushkov's construction, then the subset construction.

A *position* is one occurrence of a set, or of `SYLLABLE_EDGE`, in a pattern. The positions are the states of the
Glushkov automaton. Sets of positions and sets of patterns are bit masks. Matching is unanchored: a pattern accepts
wherever it matches a suffix of the input so far.
"""

from collections import defaultdict
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from featc import limits
from featc.compiler.automata.patterns import (
    EMPTY_SET,
    PAD,
    PAUSE,
    SYLLABLE_EDGE,
    WORD_EDGE,
    Alphabet,
    Alternation,
    KleeneStar,
    Pattern,
)
from featc.utils.arrays import Array, iterate_set_bits

# The state number that a transition table has where there is no transition.
DEAD_STATE = -1
# An operation on a mask takes one more step for each this many positions.
_POSITIONS_PER_STEP = 4000


class SizeLimitError(Exception):
    """An automaton needs more states, table cells or steps than `featc.limits` allows."""


@dataclass(frozen=True)
class Automaton:
    """A DFA for several patterns. State 0 is the start state, and the state after every pause.

    Attributes:
        transitions: The next state, of shape `(states, classes)`.
        accept_masks: For each state, the bit mask of the patterns that match there.
    """

    transitions: Array
    accept_masks: list[int]


class _Fragment(NamedTuple):
    """Glushkov's attributes of a subexpression: whether it matches the empty string, and its first and last sets."""

    nullable: bool
    first: int
    last: int


class _ClassEffect(NamedTuple):
    """The effect of one symbol class on a state. Classes with equal effects share their transitions."""

    matching_positions: int
    skipping_positions: int  # The positions that stay active across the class.
    blocked_patterns: int  # The patterns that accept after the class only if it matches their last position.
    ends_syllable: bool


class RecognizerBuilder:
    """Collects patterns, and builds the DFA that recognizes all of them.

    Attributes:
        alphabet: The input alphabet.
        word_edge_pattern: The id of the pattern that matches a word edge or a pause. It is always 0.
    """

    def __init__(self, alphabet: Alphabet) -> None:
        self.alphabet = alphabet
        self._pattern_ids: dict[tuple[Pattern, Pattern, frozenset[int], frozenset[int]], int] = {}
        self._first_positions = 0
        self._nullable_patterns = 0
        # Indexed by position: the positions that may follow it, and the patterns that may end with it.
        self._follow_masks: list[int] = []
        self._final_masks: list[int] = []
        # The fields of `_ClassEffect`, keyed by sets of classes.
        self._matching_positions: dict[frozenset[int], int] = defaultdict(int)
        self._skipping_positions: dict[frozenset[int], int] = defaultdict(int)
        self._blocked_patterns: dict[frozenset[int], int] = defaultdict(int)
        # Many transitions lead to the same positions, of which a variable on a whole phoneme makes thousands.
        self._accepted_patterns: dict[int, int] = {}
        self._step_count = 0
        self.word_edge_pattern = self.add_pattern((), (frozenset([WORD_EDGE, PAUSE]),), skips_boundaries=False)

    def add_pattern(
        self,
        context: Pattern,
        target: Pattern = (),
        skipped: frozenset[int] = EMPTY_SET,
        not_after: frozenset[int] = EMPTY_SET,
        *,
        skips_boundaries: bool = True,
    ) -> int:
        """Add the concatenation of `context` and `target`, unless it has been added before.

        Args:
            context: The first part of the pattern.
            target: The second part.
            skipped: The classes that are skipped after any position of `context`.
            not_after: The classes right after which the pattern does not accept, unless they match its last position.
            skips_boundaries: Whether both parts skip the alphabet's boundaries.

        Returns:
            The pattern's id, which is its bit in `Automaton.accept_masks`.

        Raises:
            SizeLimitError: If the patterns have too many positions.
        """
        key = (context, target, skipped if context else EMPTY_SET, not_after)
        if key in self._pattern_ids:
            return self._pattern_ids[key]
        pattern_id = len(self._pattern_ids)
        self._pattern_ids[key] = pattern_id
        first_position = len(self._follow_masks)
        context_fragment = self._build_fragment(context)
        self._skipping_positions[skipped] |= self._mask_positions_from(first_position)
        fragment = self._concatenate_fragments(context_fragment, self._build_fragment(target))
        if skips_boundaries:
            self._skipping_positions[self.alphabet.boundaries] |= self._mask_positions_from(first_position)
        self._blocked_patterns[not_after] |= 1 << pattern_id
        self._first_positions |= fragment.first
        if fragment.nullable:
            self._nullable_patterns |= 1 << pattern_id
        for position in iterate_set_bits(fragment.last):
            self._final_masks[position] |= 1 << pattern_id
        return pattern_id

    def build_automaton(self) -> Automaton:
        """Run the subset construction on the patterns added so far.

        Returns:
            The DFA. It ignores `PAD`, and a word edge that follows another.

        Raises:
            SizeLimitError: If it has too many states or table cells.
        """
        effects = self._compute_class_effects()
        classes_by_effect: dict[_ClassEffect, list[int]] = defaultdict(list)
        for class_id, effect in enumerate(effects):
            if class_id not in (PAD, WORD_EDGE, PAUSE):
                classes_by_effect[effect].append(class_id)
        columns = [*classes_by_effect.items(), (effects[WORD_EDGE], [WORD_EDGE])]
        # A state is the active positions and the accepted patterns. No pattern matches across a pause, so the state
        # after one is always the same.
        before_pause = self._close_over_edges(0, self._first_positions)
        states = [self._compute_next_state(before_pause, self._compute_successors(before_pause), effects[PAUSE])]
        state_ids = {states[0]: 0}
        rows = []
        for state in states:
            positions, accept_mask = state
            successors = self._compute_successors(positions)
            row = []
            for effect, class_ids in columns:
                is_repeated_edge = class_ids[0] == WORD_EDGE and accept_mask >> self.word_edge_pattern & 1
                next_state = state if is_repeated_edge else self._compute_next_state(positions, successors, effect)
                if state_ids.setdefault(next_state, len(states)) == len(states):
                    states.append(next_state)
                row.append(state_ids[next_state])
            rows.append(row)
            if len(states) > limits.MAX_STATES or len(states) * self.alphabet.size > limits.MAX_TABLE_CELLS:
                raise SizeLimitError
        transitions = np.zeros((len(states), self.alphabet.size), np.int32)
        transitions[:, PAD] = np.arange(len(states))
        for column, (_, class_ids) in zip(np.array(rows).T, columns, strict=True):
            transitions[:, class_ids] = column[:, None]
        return Automaton(transitions, [accept_mask for _, accept_mask in states])

    def _compute_next_state(self, positions: int, successors: int, effect: _ClassEffect) -> tuple[int, int]:
        """Return the active positions and the accepted patterns after reading a class with this `effect`."""
        matched = successors & effect.matching_positions
        active = matched | (positions & effect.skipping_positions)
        if effect.ends_syllable:
            matched = self._close_over_edges(matched, 0)
            active = self._close_over_edges(active, self._first_positions)
        accept_mask = self._nullable_patterns | self._find_accepted_patterns(active)
        if effect.blocked_patterns:
            accept_mask = (accept_mask & ~effect.blocked_patterns) | self._find_accepted_patterns(matched)
        return active, accept_mask

    def _compute_successors(self, positions: int) -> int:
        """Return the positions that may match next: those that follow `positions`, and those that start a pattern."""
        self._count_steps(positions)
        successors = self._first_positions
        for position in iterate_set_bits(positions):
            successors |= self._follow_masks[position]
        return successors

    def _find_accepted_patterns(self, positions: int) -> int:
        patterns = self._accepted_patterns.get(positions)
        if patterns is None:
            self._count_steps(positions)
            patterns = 0
            for position in iterate_set_bits(positions):
                patterns |= self._final_masks[position]
            self._accepted_patterns[positions] = patterns
        return patterns

    def _close_over_edges(self, positions: int, successors: int) -> int:
        """Return the epsilon closure of `positions` at a syllable edge.

        It adds every `SYLLABLE_EDGE` position that follows an active one, or is in `successors`.
        """
        edge_positions = self._matching_positions.get(SYLLABLE_EDGE, 0)
        frontier = positions
        while edge_positions:
            self._count_steps(frontier)
            for position in iterate_set_bits(frontier):
                successors |= self._follow_masks[position]
            frontier = successors & edge_positions & ~positions
            if not frontier:
                break
            positions |= frontier
        return positions

    def _count_steps(self, positions: int) -> None:
        """Account for a loop over `positions`. Few states can take very long if each has many positions."""
        self._step_count += positions.bit_count() * (1 + len(self._follow_masks) // _POSITIONS_PER_STEP)
        if self._step_count > limits.MAX_AUTOMATON_STEPS:
            raise SizeLimitError

    def _compute_class_effects(self) -> list[_ClassEffect]:
        """Return the effect of each symbol class, by class id."""

        def index_by_class(masks_by_set: dict[frozenset[int], int]) -> list[int]:
            masks = [0] * self.alphabet.size
            for class_ids, mask in masks_by_set.items():
                for class_id in class_ids - SYLLABLE_EDGE:
                    masks[class_id] |= mask
            return masks

        syllable_final = EMPTY_SET
        if SYLLABLE_EDGE in self._matching_positions:
            syllable_final = self.alphabet.edge_after | {WORD_EDGE, PAUSE}
        matching = index_by_class(self._matching_positions)
        skipping = index_by_class(self._skipping_positions)
        blocked = index_by_class(self._blocked_patterns)
        return [
            _ClassEffect(matching[class_id], skipping[class_id], blocked[class_id], class_id in syllable_final)
            for class_id in range(self.alphabet.size)
        ]

    def _mask_positions_from(self, first_position: int) -> int:
        """Return the mask of `first_position` and all later positions."""
        return (1 << len(self._follow_masks)) - (1 << first_position)

    def _build_fragment(self, pattern: Pattern) -> _Fragment:
        """Allocate the positions of `pattern`, and fill in their follow sets."""
        prefix = _Fragment(True, 0, 0)
        for item in pattern:
            if isinstance(item, Alternation):
                fragment = _Fragment(False, 0, 0)
                for branch in map(self._build_fragment, item.alternatives):
                    nullable = fragment.nullable or branch.nullable
                    fragment = _Fragment(nullable, fragment.first | branch.first, fragment.last | branch.last)
            elif isinstance(item, KleeneStar):
                body = self._build_fragment(item.pattern)._replace(nullable=True)
                fragment = self._concatenate_fragments(body, body)
            else:
                position_mask = 1 << len(self._follow_masks)
                if len(self._follow_masks) > limits.MAX_RULE_CASES // 2:
                    raise SizeLimitError
                self._follow_masks.append(0)
                self._final_masks.append(0)
                self._matching_positions[item] |= position_mask
                fragment = _Fragment(False, position_mask, position_mask)
            prefix = self._concatenate_fragments(prefix, fragment)
        return prefix

    def _concatenate_fragments(self, left: _Fragment, right: _Fragment) -> _Fragment:
        """Let the first positions of `right` follow the last positions of `left`."""
        for position in iterate_set_bits(left.last):
            self._follow_masks[position] |= right.first
        first = left.first | right.first if left.nullable else left.first
        last = left.last | right.last if right.nullable else right.last
        return _Fragment(left.nullable and right.nullable, first, last)
