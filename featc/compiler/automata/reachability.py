"""Finds the pairs of state and key that some input reaches in a bimachine, and a witness input for each.

Not every sequence of keys can occur, because a key depends on the input that follows. So the breadth-first search
runs over the product of the rewrite transducer's states and *suffix states*. A suffix state summarizes the unread
input: it is a state of the lookahead automaton and one of the `InputAcceptor`.

An *arc* of the search reads one symbol class, with skip flags, and leads to a suffix state. Its id is
`(suffix_state * class_count + class_id) * variant_count + skip_flags`.
"""

from typing import NamedTuple

import numpy as np

from featc import limits
from featc.compiler.automata.bimachine import Bimachine
from featc.compiler.automata.patterns import PAD, PAUSE, UNREAD, WORD_EDGE
from featc.compiler.automata.recognizer import DEAD_STATE, SizeLimitError
from featc.utils.arrays import Array


class InputAcceptor(NamedTuple):
    """A DFA that reads against scan order, from state 0, and accepts the inputs that can occur.

    Symbol classes encode a phoneme's position in its syllable, so most sequences of them cannot occur.

    Attributes:
        transitions: The next state or `DEAD_STATE`, of shape `(states, classes)`.
        is_accepting: Whether each state accepts, of shape `(states,)`.
    """

    transitions: Array
    is_accepting: Array


class Reachability:
    """The result of the search.

    Args:
        bimachine: The rule to analyze.
        acceptor: The inputs to consider, or None for all.

    Attributes:
        witness_arcs: An arc that presents the key to the state, or -1 if no input does, of shape `(states, keys)`.
        is_reachable: Whether some input reaches each state, of shape `(states,)`.

    Raises:
        SizeLimitError: If the search would need too much memory or time.
    """

    def __init__(self, bimachine: Bimachine, acceptor: InputAcceptor | None) -> None:
        self._bimachine = bimachine
        self._acceptor = acceptor or InputAcceptor(np.zeros((1, bimachine.alphabet.size), int), np.ones(1, bool))
        self._arcs_per_suffix = bimachine.alphabet.size * bimachine.variant_count
        # For each suffix state, a shortest input that leads to it, against scan order.
        self._suffix_inputs: list[tuple[int, ...]] = [()]
        lookahead_states, self._arc_sources, is_initial = self._build_suffix_automaton(self._acceptor)
        state_count = len(bimachine.transitions)
        if state_count * len(lookahead_states) > limits.MAX_TABLE_CELLS:
            raise SizeLimitError
        arc_keys = (bimachine.keys[lookahead_states][..., None] + np.arange(bimachine.variant_count)).ravel()
        self.witness_arcs = np.full(bimachine.transitions.shape, -1)
        # For each state and suffix state: `state * arc_count + arc` of the step that first reached it, or -1.
        self._predecessors = np.full((state_count, len(lookahead_states)), -1)
        self._root_marker = state_count * len(arc_keys)
        self._predecessors[0, is_initial] = self._root_marker
        self._search_product(arc_keys, is_initial)
        self.is_reachable = np.asarray((self._predecessors >= 0).any(axis=1))
        self.is_reachable[0] = True

    def restrict_classes(self, is_allowed: Array) -> Reachability:
        """Search again, on the inputs that have only the classes of `is_allowed`, of shape `(classes,)`."""
        transitions = np.where(is_allowed, self._acceptor.transitions, DEAD_STATE)
        return Reachability(self._bimachine, self._acceptor._replace(transitions=transitions))

    def _search_product(self, arc_keys: Array, is_initial: Array) -> None:
        """Fill in `witness_arcs` and `_predecessors` by breadth-first search."""
        transitions = self._bimachine.transitions
        # The extra column is indexed by `DEAD_STATE`, and stays False.
        frontier = np.zeros((len(transitions), len(is_initial) + 1), bool)
        frontier[0, :-1] = is_initial
        step_count = 0
        while frontier.any():
            next_frontier = np.zeros_like(frontier)
            for state in np.flatnonzero(frontier.any(axis=1)):
                # Reversed, because the last assignment to a cell wins, and the first arc has the shortest suffix.
                arcs = np.flatnonzero(frontier[state].take(self._arc_sources))[::-1]
                keys = arc_keys[arcs]
                is_new_key = self.witness_arcs[state, keys] < 0
                self.witness_arcs[state, keys[is_new_key]] = arcs[is_new_key]
                next_states = transitions[state, keys]
                next_suffixes = arcs // self._arcs_per_suffix
                unvisited = np.flatnonzero(self._predecessors[next_states, next_suffixes] < 0)
                new_nodes = (next_states[unvisited], next_suffixes[unvisited])
                self._predecessors[new_nodes] = state * len(arc_keys) + arcs[unvisited]
                next_frontier[new_nodes] = True
                step_count += len(arc_keys)
                if step_count > limits.MAX_SEARCH_STEPS:
                    raise SizeLimitError
            frontier = next_frontier

    def _build_suffix_automaton(self, acceptor: InputAcceptor) -> tuple[Array, Array, Array]:
        """Build the product of the lookahead automaton and `acceptor`.

        Returns:
            The lookahead state of each suffix state, the suffix state from which each arc starts, and whether each
            suffix state can represent a complete input.
        """
        bimachine = self._bimachine
        lookahead = bimachine.lookahead_automaton.transitions.astype(np.int64)
        # The input has no pads, no unread text, and no two adjacent word edges. Pattern 0 matches a word edge.
        lookahead[:, [PAD, UNREAD]] = DEAD_STATE
        is_at_word_edge = [bool(mask & 1) for mask in bimachine.lookahead_automaton.accept_masks]
        lookahead[np.ix_(is_at_word_edge, [WORD_EDGE, PAUSE])] = DEAD_STATE
        acceptor_size = len(acceptor.is_accepting)
        pairs = [0]  # Each is `lookahead_state * acceptor_size + acceptor_state`.
        suffix_ids = {0: 0, DEAD_STATE: DEAD_STATE}
        rows = []
        for suffix_id, pair in enumerate(pairs):
            lookahead_row = lookahead[pair // acceptor_size]
            acceptor_row = acceptor.transitions[pair % acceptor_size]
            is_dead = (lookahead_row == DEAD_STATE) | (acceptor_row == DEAD_STATE)
            row = np.where(is_dead, DEAD_STATE, lookahead_row * acceptor_size + acceptor_row)
            unique_pairs, unique_indices, inverse = np.unique(row, return_index=True, return_inverse=True)
            # Word edges are tried last, so that a witness is a single word if possible.
            for class_id in sorted(unique_indices.tolist(), key=lambda class_id: (class_id <= UNREAD, class_id)):
                if suffix_ids.setdefault(int(row[class_id]), len(pairs)) == len(pairs):
                    pairs.append(int(row[class_id]))
                    self._suffix_inputs.append((*self._suffix_inputs[suffix_id], class_id))
            rows.append(np.array([suffix_ids[next_pair] for next_pair in unique_pairs.tolist()])[inverse])
            if len(pairs) * len(row) > limits.MAX_TABLE_CELLS:
                raise SizeLimitError
        lookahead_states, acceptor_states = np.divmod(pairs, acceptor_size)
        arc_sources = np.repeat(np.array(rows), bimachine.variant_count, axis=1).ravel()
        return lookahead_states, arc_sources, acceptor.is_accepting[acceptor_states]

    def find_witness(self, state: int, key: int) -> list[int]:
        """Return the symbol classes, in reading order, of a short input that presents `key` to `state`."""
        arc = int(self.witness_arcs[state, key])
        reversed_input = list(self._suffix_inputs[arc // self._arcs_per_suffix])
        while True:
            reversed_input.append(arc % self._arcs_per_suffix // self._bimachine.variant_count)
            predecessor = int(self._predecessors[state, self._arc_sources[arc]])
            if predecessor == self._root_marker:
                return reversed_input if self._bimachine.direction == "leftward" else reversed_input[::-1]
            state, arc = divmod(predecessor, len(self._arc_sources))
