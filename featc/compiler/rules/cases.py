"""The intermediate representation of a rule: rewrites in which every name, variable and set pairing is resolved."""

from dataclasses import dataclass
from typing import NamedTuple

from featc.compiler.automata.patterns import Context
from featc.compiler.scopes.inventory import FeatureChange
from featc.syntax import tree


class Output(NamedTuple):
    """How one symbol of a result is computed. All indices are into the symbols of the target.

    Attributes:
        symbol: The symbol to write, if it is constant.
        source_index: Otherwise, the target symbol to copy.
        change: The feature change to apply to that copy.
        target_index: The target symbol in whose position it is written.
        prosody_sources: The target symbols from which it inherits stress and tone. The first that has one wins.
        prosody_mask: The prosody bits that are then overwritten.
        prosody_bits: The new values of those bits.
        clears_syllable: Whether those bits are first cleared in the whole syllable.
    """

    symbol: int | None = None
    source_index: int | None = None
    change: FeatureChange | None = None
    target_index: int = 0
    prosody_sources: tuple[int, ...] = ()
    prosody_mask: int = 0
    prosody_bits: int = 0
    clears_syllable: bool = False

    def map_symbol(self, source_symbol: int) -> int:
        """Return the symbol that is written if the target has `source_symbol` at `source_index`."""
        if self.symbol is not None:
            return self.symbol
        return self.change.results[source_symbol] if self.change else source_symbol

    def compute_symbol(self, target: list[int]) -> int:
        """Return the symbol that is written for the symbols of `target`."""
        return self.map_symbol(target[self.source_index] if self.source_index is not None else 0)


class FailedChange(NamedTuple):
    """A feature change that results in no phoneme.

    Attributes:
        symbol: The phoneme that is changed.
        change: The change.
        matrix: The matrix of the result that makes it.
        element_index: The index of the target's element that has matched the phoneme, or None if it is a constant.
    """

    symbol: int
    change: FeatureChange
    matrix: tree.Matrix
    element_index: int | None


@dataclass(frozen=True)
class ExpandedCase:
    """One case of a rewrite line, over labels and in reading order.

    Attributes:
        line_id: The id of the source line.
        target: A set of labels for each symbol. It is empty for an insertion. If `is_syllabic`, each set and each
            output stands for a whole syllable.
        outputs: The symbols of the result, or None if a feature change results in no phoneme.
        where: The contexts of which one must match.
        unless: The contexts of which none may match.
        variables: The name and value of each variable.
        failed_change: If `outputs` is None, the phoneme and the change.
        failed_index: If `outputs` is None, the index of that phoneme in the target, or 0 if it is a constant.
        is_syllabic: Whether the target consists of syllables.
        rank: Among a line's targets of equal length, the lowest rank takes precedence.
        removed_breaks: The gaps of the target from which written breaks are removed. Gap `i` precedes symbol `i`.
    """

    line_id: int
    target: tuple[frozenset[int], ...]
    outputs: tuple[Output, ...] | None
    where: tuple[Context, ...]
    unless: tuple[Context, ...]
    variables: tuple[tuple[str, str], ...]
    failed_change: FailedChange | None = None
    failed_index: int = 0
    is_syllabic: bool = False
    rank: tuple[int, ...] = ()
    removed_breaks: frozenset[int] = frozenset()
