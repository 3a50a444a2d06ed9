"""Finds the written syllable breaks that a rule removes.

A `.` in a target matches no symbol, so the actions at the neighbouring symbols carry flags for the breaks beside them.
"""

from featc.phonology.symbols import SymbolTable
from featc.runtime.backend import Backend
from featc.utils.arrays import AnyArray

# Whether an action removes the breaks before or after its symbol in reading order, up to the next phoneme.
REMOVE_BREAKS_BEFORE = 1
REMOVE_BREAKS_AFTER = 2


def blank_removed_breaks(symbol_ids: AnyArray, flags: AnyArray, symbols: SymbolTable, backend: Backend) -> AnyArray:
    """Replace each removed break by the pad.

    Args:
        symbol_ids: The input of a rule, `(N,)`. It starts with a pause.
        flags: The break flags of the action at each symbol, `(N,)`.
        symbols: The table of the ids.
        backend: The backend of the arrays.

    Returns:
        The new ids, `(N,)`.
    """
    xp = backend.xp
    flags_of_previous = xp.concat([flags[:1], flags[:-1]])
    # The number of flagged gaps before each symbol. It differs between two phonemes if a gap between them is flagged.
    gap_counts = (flags & REMOVE_BREAKS_BEFORE | flags_of_previous & REMOVE_BREAKS_AFTER > 0).cumsum()
    is_mark = (symbol_ids >= symbols.mark_ids.start) & (symbol_ids < symbols.mark_ids.stop)
    is_counted = (symbol_ids < symbols.boundary_ids.start) & ~is_mark
    _, counted_indices = backend.compress(symbol_ids, is_counted)
    gap_counts = backend.take(gap_counts, counted_indices)
    next_ranks = is_counted.cumsum()
    is_flagged = backend.take(gap_counts, next_ranks) > backend.take(gap_counts, next_ranks - 1)
    return xp.where(is_flagged & (symbol_ids == symbols.syllable_break), symbols.pad, symbol_ids)
