"""Translates patterns of the syntax tree to sets of labels. Subclasses define what words and matrices denote."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import product
from math import prod

from featc import limits
from featc.compiler.automata.patterns import SYLLABLE_EDGE, Alternation, Item, KleeneStar, Pattern
from featc.compiler.scopes.classes import ClassTable
from featc.compiler.scopes.view import ProsodyView
from featc.diagnostics import FeatError, Span, make_error
from featc.phonology.symbols import SymbolTable
from featc.syntax import tree

# One way for an element to match: a set of labels for each consecutive symbol, or `SYLLABLE_EDGE`.
Alternative = tuple[frozenset[int], ...]


@dataclass(frozen=True)
class Bindings:
    """The environment in which a pattern is resolved.

    Attributes:
        view: The prosodic properties that the rule sees.
        variables: The value of each variable.
        copies: What each back-reference (`$1`) matches, by its number.
        marks: The ids of the marks that the line names, and therefore does not skip.
    """

    view: ProsodyView
    variables: Mapping[str, str] = field(default_factory=dict)
    copies: Mapping[int, Alternative] = field(default_factory=dict)
    marks: frozenset[int] = frozenset()


class Scope(ABC):
    """Resolves patterns over one symbol table. Only elements that `validate_elements` accepts may be resolved.

    Attributes:
        symbols: The symbols that patterns match.
        classes: The language's classes.
        diagnostics: Where errors are reported.
        plain_view: The view without any prosodic property.
    """

    def __init__(self, symbols: SymbolTable, classes: ClassTable) -> None:
        self.symbols = symbols
        self.classes = classes
        self.diagnostics = classes.diagnostics
        self.plain_view = ProsodyView(symbols.size)

    @abstractmethod
    def resolve_word(self, word: tree.Word, bindings: Bindings) -> Alternative:
        """Return what `word`, which names no class, matches under `bindings`."""

    @abstractmethod
    def resolve_matrix(self, matrix: tree.Matrix, bindings: Bindings) -> frozenset[int]:
        """Return the labels that `matrix` matches under `bindings`."""

    @abstractmethod
    def validate_element(self, element: tree.Element) -> bool:
        """Report the errors of `element`, but not of its descendants, and return whether it has none."""

    def is_syllable(self, element: tree.Element) -> bool:
        """Return whether `element` is `σ`, or a matrix that contains `σ`."""
        return False

    def resolve_syllable(self, element: tree.Element, bindings: Bindings) -> Pattern:
        """Return the pattern, under `bindings`, of an `element` for which `is_syllable` is true.

        Raises:
            NotImplementedError: If the scope has no syllables.
        """
        raise NotImplementedError

    def walk_elements(self, elements: Iterable[tree.Element]) -> Iterator[tree.Element]:
        """Yield `elements` and their descendants, with all class names expanded."""
        return self.classes.walk_elements(elements)

    def validate_elements(self, elements: Iterable[tree.Element]) -> bool:
        """Report all errors in `elements` and their descendants, and return whether there are none."""
        is_valid = True
        for element in self.walk_elements(elements):
            if isinstance(element, tree.Negation):
                for operand in self.classes.walk_elements([element.element]):
                    if is_variable_length(operand) or self.is_syllable(operand):
                        message = "`!` matches one symbol, so it cannot negate a sequence"
                        hint = "put the excluded context after `unless`"
                        self.diagnostics.add_error("negated-sequence", element.span, message, hint)
                        is_valid = False
            is_valid &= self.validate_element(element)
        return is_valid

    def list_alternatives(self, element: tree.Element, bindings: Bindings) -> list[Alternative]:
        """Enumerate the ways in which an element can match.

        Args:
            element: An element without `*`. A syllable counts as one symbol: any of its phonemes.
            bindings: The environment.

        Returns:
            The alternatives. Those of a single symbol are merged into one.

        Raises:
            FeatError: If `element` has a `*`, or too many alternatives.
        """
        match self.classes.expand_class(element):
            case tree.Word(span) as word if self.is_syllable(word):
                return self.list_alternatives(tree.Matrix(span, ()), bindings)
            case tree.Optional(span, children):
                return _merge_alternatives([*self.list_alternatives(tree.Sequence(span, children), bindings), ()])
            case tree.Word() as word:
                return _merge_alternatives([self.resolve_word(word, bindings)])
            case tree.Set(members=members):
                return _merge_alternatives(
                    [alternative for member in members for alternative in self.list_alternatives(member, bindings)]
                )
            case tree.Sequence(span, children):
                factors = [self.list_alternatives(child, bindings) for child in children]
                if (count := prod(map(len, factors))) > limits.MAX_RULE_CASES:
                    message = f"this sequence has {count:,} forms; the maximum is {limits.MAX_RULE_CASES:,}"
                    raise make_error("too-many-cases", span, message, "use smaller sets")
                return [sum(combination, ()) for combination in product(*factors)]
            case tree.Matrix() as matrix:
                return _merge_alternatives([(self.resolve_matrix(matrix, bindings),)])
            case tree.Negation(span, operand):
                all_labels = self.resolve_matrix(tree.Matrix(span, ()), bindings)
                excluded = collect_single_labels(self.list_alternatives(operand, bindings))
                return _merge_alternatives([(all_labels - excluded,)])
            case tree.Boundary(pause=pause):
                return [(frozenset([self.symbols.pause] if pause else [self.symbols.edge, self.symbols.pause]),)]
            case tree.Copy(number=number):
                return [bindings.copies[number]]
            case tree.Nothing():
                return [()]
        raise make_quantifier_error(element.span)

    def list_members(self, element: tree.Element, bindings: Bindings) -> list[list[Alternative]]:
        """Enumerate the members of a set in source order, to pair them with those of another set.

        Args:
            element: A set, or any other element, which counts as a set of one member. A matrix or a negation counts
                as one member for each phoneme that it matches.
            bindings: The environment.

        Returns:
            The alternatives of each member.

        Raises:
            FeatError: As `list_alternatives` does.
        """
        element = self.classes.expand_class(element)
        if isinstance(element, tree.Set):
            return [member for child in element.members for member in self.list_members(child, bindings)]
        alternatives = self.list_alternatives(element, bindings)
        if isinstance(element, tree.Matrix | tree.Negation):
            labels_by_symbol = bindings.view.group_by_symbol(collect_single_labels(alternatives))
            return [[(labels,)] for labels in labels_by_symbol.values()]
        return [alternatives]

    def resolve_pattern(self, elements: Iterable[tree.Element], bindings: Bindings) -> Pattern:
        """Return the regular expression of `elements` under `bindings`, with one item for each element."""
        return tuple(self._resolve_item(self.classes.expand_class(element), bindings) for element in elements)

    def _resolve_item(self, element: tree.Element, bindings: Bindings) -> Item:
        """Convert `element` to an item of a pattern, under `bindings`."""
        if self.is_syllable(element):
            return Alternation((self.resolve_syllable(element, bindings),))
        match element:
            case tree.Optional(elements=children):
                return Alternation((self.resolve_pattern(children, bindings), ()))
            case tree.Sequence(elements=children):
                return Alternation((self.resolve_pattern(children, bindings),))
            case tree.Star(element=tree.Matrix(features=(), others=()) as wildcard):  # `[]*` matches marks too.
                mark_labels = bindings.view.make_labels(bindings.marks)
                return KleeneStar((self.resolve_matrix(wildcard, bindings) | mark_labels,))
            case tree.Star(element=child):
                return KleeneStar(self.resolve_pattern([child], bindings))
            case tree.Set(members=members):
                return _make_alternation([(item,) for item in self.resolve_pattern(members, bindings)])
        return _make_alternation(self.list_alternatives(element, bindings))


def _make_alternation(patterns: Sequence[Pattern]) -> Item:
    """Return an item that matches any of `patterns`. Those of a single symbol are merged into one set."""
    single_labels = collect_single_labels(patterns)
    sequences = tuple(dict.fromkeys(pattern for pattern in patterns if not _is_single_symbol(pattern)))
    if not sequences:
        return single_labels
    return Alternation(((single_labels,), *sequences) if single_labels else sequences)


def _merge_alternatives(alternatives: Sequence[Alternative]) -> list[Alternative]:
    """Merge the alternatives of a single symbol into one, and drop duplicate and unsatisfiable ones."""
    single_labels = collect_single_labels(alternatives)
    sequences = list(dict.fromkeys(sets for sets in alternatives if not _is_single_symbol(sets) and all(sets)))
    return [(single_labels,), *sequences] if single_labels else sequences


def _is_single_symbol(pattern: Pattern) -> bool:
    return len(pattern) == 1 and isinstance(pattern[0], frozenset) and pattern[0] != SYLLABLE_EDGE


def collect_single_labels(patterns: Iterable[Pattern]) -> frozenset[int]:
    """Return the union of those `patterns` that consist of one set of labels."""
    sets = (pattern[0] for pattern in patterns if _is_single_symbol(pattern))
    return frozenset().union(*sets)  # type: ignore[arg-type]


def is_variable_length(element: tree.Element) -> bool:
    """Return whether `element` is a sequence or a quantifier, and so need not match exactly one symbol."""
    return isinstance(element, tree.Sequence | tree.Optional | tree.Star)


def list_line_contexts(line: tree.Rewrite) -> list[tree.Element]:
    """Return the elements of all contexts of `line`, including those after `unless`."""
    return list(tree.list_context_elements(line.where + line.unless))


def make_quantifier_error(span: Span) -> FeatError:
    """Return the error for a `( )` or `*` at `span`, where it has no meaning."""
    message = "`*` is allowed only in a context, and `( )` only there or in a target"
    hint = "write `(C) (C)` for up to two in a target; in a result, `$2` is empty if that element is absent"
    return make_error("quantifier-outside-context", span, message, hint)


def get_source_text(span: Span) -> str:
    """Return the source text that `span` covers."""
    return span.text[span.column - 1 : span.column - 1 + span.length]
