"""A deterministic finite-state transducer with one output for each input, as integer tables."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from featc.utils.arrays import Array, downcast_integers
from featc.utils.pickling import Picklable

# For each input, the output and the next state.
type LinkedState = list[tuple[int, LinkedState]]


@dataclass(frozen=True, eq=False)
class Transducer(Picklable):
    """A Mealy machine. The start state is 0, which is also the state after a pause.

    Attributes:
        transitions: The next state, `(states, inputs)`.
        emits: The output, `(states, inputs)`.
    """

    transitions: Array
    emits: Array

    @classmethod
    def from_function[S: Hashable, I](
        cls, start: S, inputs: Sequence[I], step: Callable[[S, I], tuple[S, int]]
    ) -> Transducer:
        """Tabulate a transition function over the states that it can reach.

        Args:
            start: The start state.
            inputs: The input alphabet. An input's index is its column in the tables.
            step: Returns the next state and the output, given a state and an input.

        Returns:
            The transducer, with its states numbered in breadth-first order.
        """
        states = [start]
        state_ids = {start: 0}
        transitions = []
        emits = []
        for state in states:
            arcs = [step(state, symbol) for symbol in inputs]
            for next_state, _ in arcs:
                if state_ids.setdefault(next_state, len(states)) == len(states):
                    states.append(next_state)
            transitions.append([state_ids[next_state] for next_state, _ in arcs])
            emits.append([output for _, output in arcs])
        return cls(downcast_integers(transitions), downcast_integers(emits))

    @cached_property
    def linked_start_state(self) -> LinkedState:
        """The start state of the same tables as linked lists, which a Python loop traverses fastest."""
        states: list[LinkedState] = [[] for _ in self.transitions]
        output_count = int(self.emits.max()) + 1
        # Equal arcs share one tuple, which saves most of the time and memory.
        codes, inverse = np.unique(self.transitions.astype(np.intp) * output_count + self.emits, return_inverse=True)
        arcs = np.fromiter(((code % output_count, states[code // output_count]) for code in codes.tolist()), object)
        for state, row in zip(states, arcs[inverse].tolist(), strict=True):
            state.extend(row)
        return states[0]
