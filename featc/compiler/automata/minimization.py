"""Minimizes deterministic transducers by partition refinement (Moore's algorithm), so that they fit the CPU cache."""

import numpy as np

from featc.runtime.transducer import Transducer
from featc.utils.arrays import Array, downcast_integers


def group_equal_rows(rows: Array) -> tuple[Array, Array]:
    """Group the equal rows of an array, and number the groups in order of first occurrence.

    Args:
        rows: An array of shape `(rows, ...)`.

    Returns:
        The group of each row, of shape `(rows,)`, and the index of each group's first row, of shape `(groups,)`.
    """
    group_by_row: dict[bytes, int] = {}
    groups = np.array([group_by_row.setdefault(row.tobytes(), len(group_by_row)) for row in rows])
    return groups, np.unique(groups, return_index=True)[1]


def minimize_transducer(transitions: Array, outputs: Array) -> Transducer:
    """Merge the equivalent states of a Mealy machine.

    Args:
        transitions: The next state, of shape `(states, inputs)`.
        outputs: The output of each transition, of the same shape.

    Returns:
        The minimal transducer, in the smallest integer types. State 0 remains the start state.
    """
    blocks, representatives = group_equal_rows(outputs)
    while True:
        refined_blocks, refined_representatives = group_equal_rows(np.column_stack([blocks, blocks[transitions]]))
        if len(refined_representatives) == len(representatives):
            minimal_transitions = blocks[transitions[representatives]]
            return Transducer(downcast_integers(minimal_transitions), downcast_integers(outputs[representatives]))
        blocks = refined_blocks
        representatives = refined_representatives
