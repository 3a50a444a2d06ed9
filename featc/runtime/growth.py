"""An upper bound on how much a language's rules can lengthen a row."""

from collections.abc import Sequence

import numpy as np

from featc.phonology.symbols import SymbolTable
from featc.runtime.machine import SKIPS, Machine
from featc.utils.arrays import Array


def compute_max_growth(rules: Sequence[Machine], symbols: SymbolTable) -> tuple[int, int]:
    """Bound the length of a row at every stage of `rules`.

    Args:
        rules: The rules, in their order of application.
        symbols: The symbols that they read and write.

    Returns:
        `(factor, extra)`: a row of `n` symbols never has more than `factor * n + extra`.
    """
    # For each symbol, the maximum number of symbols that the remaining rules can turn it into.
    sizes = np.ones(symbols.size)
    sizes[symbols.pad] = 0
    for rule in reversed(rules):
        if not rule.keeps_symbols and (rule.outputs.shape[-1] > 1 or sizes.max() > 1):
            # Clamped so that many doubling rules cannot overflow; such a bound is refused anyway.
            sizes = np.clip(_propagate_sizes(rule, sizes), 1, 2.0**40)
            sizes[symbols.pad] = 0
    # A row lies between two pauses, at which rules may insert too.
    return int(sizes.max()), 2 * (int(sizes[symbols.pause]) - 1)


def _propagate_sizes(rule: Machine, output_sizes: Array) -> Array:
    """Return for each input symbol the largest sum of `output_sizes` over what an action of `rule` writes for it."""
    slot_sizes = output_sizes.take(rule.outputs, mode="clip")
    if rule.offsets is not None:
        # An output with an offset derives from another symbol, which may be any.
        slot_sizes = np.where(rule.offsets[:, None] != 0, slot_sizes.max(axis=1, keepdims=True), slot_sizes)
    action_sizes = slot_sizes.sum(axis=2)
    sizes = np.zeros(len(output_sizes))
    actions_by_keys: dict[bytes, Array] = {}
    for symbol in range(len(sizes)):
        inputs = np.unique(rule.input.letters[symbol]) if rule.input else symbol
        keys = np.unique(rule.lookahead_transducer.emits[:, inputs]).astype(np.intp) * (SKIPS if rule.optional else 1)
        if keys.tobytes() not in actions_by_keys:
            actions_by_keys[keys.tobytes()] = np.unique(rule.rewrite_transducer.emits[:, keys])
        sizes[symbol] = action_sizes[actions_by_keys[keys.tobytes()], min(symbol, action_sizes.shape[1] - 1)].max()
    return sizes
