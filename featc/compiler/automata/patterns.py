"""Regular expressions over sets of integers: a rule's patterns once all names and variables are resolved."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

# The first four symbol classes of every alphabet, in the order that `SymbolTable` has these symbols.
PAD, WORD_EDGE, PAUSE, UNREAD = range(4)

EMPTY_SET: frozenset[int] = frozenset()
# A zero-width assertion that matches at the edge of a syllable.
SYLLABLE_EDGE: frozenset[int] = frozenset([-1])


@dataclass(frozen=True)
class Alternation:
    """Matches any one of the patterns in `alternatives`."""

    alternatives: tuple[Pattern, ...]


@dataclass(frozen=True)
class KleeneStar:
    """Matches zero or more repetitions of `pattern`."""

    pattern: Pattern


# A set matches one input that is a member of it. A pattern is the concatenation of its items.
Item = frozenset[int] | Alternation | KleeneStar
Pattern = tuple[Item, ...]


def reverse_pattern(pattern: Pattern) -> Pattern:
    """Return the pattern that matches the reversal of every string that `pattern` matches."""

    def reverse_item(item: Item) -> Item:
        if isinstance(item, Alternation):
            return Alternation(tuple(map(reverse_pattern, item.alternatives)))
        if isinstance(item, KleeneStar):
            return KleeneStar(reverse_pattern(item.pattern))
        return item

    return tuple(map(reverse_item, reversed(pattern)))


def map_sets(pattern: Pattern, function: Callable[[frozenset[int]], frozenset[int]]) -> Pattern:
    """Return `pattern` with `function` applied to every set in it, except `SYLLABLE_EDGE`."""

    def map_item(item: Item) -> Item:
        if isinstance(item, Alternation):
            return Alternation(tuple(map_sets(alternative, function) for alternative in item.alternatives))
        if isinstance(item, KleeneStar):
            return KleeneStar(map_sets(item.pattern, function))
        return item if item == SYLLABLE_EDGE else function(item)

    return tuple(map(map_item, pattern))


def iterate_sets(pattern: Pattern) -> Iterator[frozenset[int]]:
    """Yield every set in `pattern`, at any depth, except `SYLLABLE_EDGE`."""
    for item in pattern:
        if isinstance(item, Alternation):
            for alternative in item.alternatives:
                yield from iterate_sets(alternative)
        elif isinstance(item, KleeneStar):
            yield from iterate_sets(item.pattern)
        elif item != SYLLABLE_EDGE:
            yield item


def is_satisfiable(pattern: Pattern) -> bool:
    """Return whether some string matches `pattern`, which is so unless every path crosses an empty set."""
    return all(
        any(map(is_satisfiable, item.alternatives)) if isinstance(item, Alternation) else item for item in pattern
    )


@dataclass(frozen=True)
class Context:
    """The environment of a target.

    Attributes:
        left: The pattern that must end right before the target.
        right: The pattern that must start right after the target.
        skipped: The marks that both patterns skip.
    """

    left: Pattern
    right: Pattern
    skipped: frozenset[int] = EMPTY_SET

    def reverse_direction(self) -> Context:
        """Return the mirror image, for input that is read from right to left."""
        return Context(reverse_pattern(self.right), reverse_pattern(self.left), self.skipped)


@dataclass(frozen=True)
class Alphabet:
    """The input alphabet of a rule's automata: classes of symbols that the rule does not distinguish.

    Attributes:
        size: The number of symbol classes. The first are `PAD`, `WORD_EDGE`, `PAUSE` and `UNREAD`.
        boundaries: The classes that patterns skip: morpheme and syllable boundaries, and phonemes outside the tier.
        edge_before: The classes that have a syllable edge before them.
        edge_after: The classes that have a syllable edge after them.
    """

    size: int
    boundaries: frozenset[int] = EMPTY_SET
    edge_before: frozenset[int] = EMPTY_SET
    edge_after: frozenset[int] = EMPTY_SET

    def reverse_direction(self) -> Alphabet:
        """Return the mirror image, for input that is read from right to left."""
        return replace(self, edge_before=self.edge_after, edge_after=self.edge_before)
