"""The phonemes that each rule can meet: the underlying ones, as the earlier rules leave them."""

from collections.abc import Sequence

import numpy as np

from featc.compiler.inheritance import ResolvedModule
from featc.compiler.rules.symbol_flow import find_output_symbols
from featc.compiler.scopes.phonemes import PhonemeScope
from featc.phonology.symbols import SymbolTable
from featc.runtime.machine import Machine
from featc.text.word_list import WordList
from featc.utils.arrays import Array
from featc.utils.strings import format_names


class PossibleSymbols:
    """Tracks the symbols that the input of the next rule can hold.

    Args:
        symbols: The language's symbols.
        underlying_ids: The phonemes that the input of the first rule can hold.
    """

    def __init__(self, symbols: SymbolTable, underlying_ids: Sequence[int]) -> None:
        self._symbols = symbols
        self._is_phoneme = np.isin(np.arange(symbols.size), symbols.phoneme_ids)
        self._mask = self._add_non_phonemes(np.isin(np.arange(symbols.size), underlying_ids))
        # Rules are analyzed on demand, because most languages have a result for every phoneme.
        self._pending_rules: list[Machine] = []

    def add_rule(self, machine: Machine) -> None:
        """Advance past the rule `machine`."""
        self._pending_rules.append(machine)

    def compute_mask(self) -> Array:
        """Return whether the input of the next rule can hold each symbol, of shape `(symbols,)`."""
        for machine in self._pending_rules:
            self._mask = self._add_non_phonemes(find_output_symbols(machine, self._mask, self._symbols))
        self._pending_rules.clear()
        return self._mask

    def may_fail(self, machine: Machine) -> bool:
        """Return false only if `machine`, as the next rule, has a result for every possible input."""
        unread = self._symbols.unread
        if not machine.get_failing_actions(self._symbols).ids:
            return False
        return bool(find_output_symbols(machine, self.compute_mask(), self._symbols)[unread])

    def _add_non_phonemes(self, mask: Array) -> Array:
        """Return the phonemes of `mask`, with all marks, boundaries and word edges."""
        mask = mask | ~self._is_phoneme
        mask[[self._symbols.pad, self._symbols.unread]] = False
        return mask


def resolve_underlying(
    module: ResolvedModule, scope: PhonemeScope, spelling: Machine | None, exceptions: WordList, lexicon: WordList
) -> list[int]:
    """Determine the underlying phonemes, and warn if a line `underlying` omits some that text is spelled with.

    Args:
        module: The language's declarations.
        scope: The scope of its default system.
        spelling: Its spelling, or None if that has an error.
        exceptions: Its exceptions.
        lexicon: Its lexicon.

    Returns:
        The ids of the phonemes that `underlying` names. Without that line, they are those that `spelling`,
        `exceptions` and `lexicon` write, or all if the language has no spelling lines.
    """
    symbols = scope.symbols
    written = set(np.unique(exceptions.phonemes).tolist())
    if spelling:
        written.update(np.unique(spelling.outputs).tolist())
    if not module.underlying:
        written.update(np.unique(lexicon.phonemes).tolist())
        return [phoneme for phoneme in symbols.phoneme_ids if phoneme in written or not module.spelling]
    elements = [element for node in module.underlying for element in node.elements]
    members = [scope.resolve_phonemes(element, include_abstract=True) for element in elements]
    declared = {phoneme for phonemes in members for phoneme in phonemes or ()}
    omitted = [symbols.names[phoneme] for phoneme in sorted(written.intersection(symbols.phoneme_ids) - declared)]
    if omitted and None not in members:
        message = f"`underlying` omits {format_names(omitted)}, which the spelling or an exception writes"
        hint = "add what is missing, so that the rules are checked on it"
        scope.diagnostics.add_warning("incomplete-underlying", module.underlying[0].span, message, hint)
    return sorted(declared)
