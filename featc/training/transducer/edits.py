"""The edits by which a transducer rewrites a word, and the tokens that it reads.

A pointer moves over the input tokens, which end with `END`. Copying `END` stops the transducer. Between two edits,
the decoder remembers only what it has written and one of a few edit states. So all edit sequences that write one
answer form a small lattice, over which their probabilities can be summed exactly.
"""

from collections.abc import Sequence

import numpy as np

from featc.utils.arrays import AnyArray, Ragged, concatenate_ranges

# The actions. All but `INSERT` advance the pointer, and all but `DELETE` write a segment.
COPY = 0
SUBSTITUTE = 1
DELETE = 2
INSERT = 3
ACTION_COUNT = 4

# An edit state is the last action other than `COPY` and whether copies have followed it. State 0 is the start.
# `NEXT_STATES[state, action]`: the states 1 to 3 directly follow that action, and 4 to 6 follow copies after it.
NEXT_STATES = np.array([[after_copy, SUBSTITUTE, DELETE, INSERT] for after_copy in (0, 4, 5, 6, 4, 5, 6)])
STATE_COUNT = len(NEXT_STATES)

# The tokens. Segment `i` is the token `FIRST_SEGMENT + i`.
OUTSIDE = 0
END = 1
# Stands between two input columns. It cannot be copied.
SEPARATOR = 2
# Replaces a token under dropout. Its input is all zeros.
MASKED = 3
FIRST_SEGMENT = 4

# A log probability that stands for 0, but keeps gradients finite.
IMPOSSIBLE = -1e30


def join_columns(columns: Sequence[Ragged]) -> Ragged:
    """Return the input tokens of each row: its segment ids in all `columns`, with `SEPARATOR` and `END` after them."""
    lengths = sum(column.lengths + 1 for column in columns)
    tokens = Ragged(np.full(np.sum(lengths), SEPARATOR, np.int32), np.asarray(lengths))
    starts = tokens.starts
    for column in columns:
        tokens.flat[concatenate_ranges(starts, column.lengths)] = column.flat + FIRST_SEGMENT
        starts = starts + column.lengths + 1
    tokens.flat[starts - 1] = END
    return tokens


def find_valid_actions(tokens: AnyArray) -> AnyArray:
    """Return the `(..., ACTION_COUNT)` mask of the actions that can be taken at `tokens`, `(...)`."""
    xp = tokens.__array_namespace__()
    is_segment = tokens >= FIRST_SEGMENT
    return xp.stack([tokens != SEPARATOR, is_segment, tokens != END, xp.ones_like(is_segment)], axis=-1)
