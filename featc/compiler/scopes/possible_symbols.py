"""Bounds what an element can match, before its variables, back-references and prosody are known."""

from collections.abc import Iterable, Iterator

from featc.compiler.scopes.features import Variable
from featc.compiler.scopes.phonemes import PhonemeScope
from featc.compiler.scopes.scope import Bindings, collect_single_labels, is_variable_length
from featc.syntax import tree


def iterate_single_elements(elements: Iterable[tree.Element], scope: PhonemeScope) -> Iterator[tree.Element]:
    """Yield the outermost of `elements` and their descendants that contain no sequence or quantifier in `scope`."""
    for element in elements:
        match scope.classes.expand_class(element):
            case tree.Optional(elements=children) | tree.Sequence(elements=children):
                yield from iterate_single_elements(children, scope)
            case tree.Star(element=child):
                yield from iterate_single_elements([child], scope)
            case tree.Set(members=members) if any(map(is_variable_length, scope.classes.walk_elements(members))):
                yield from iterate_single_elements(members, scope)
            case _:
                yield element


def find_possible_symbols(element: tree.Element, scope: PhonemeScope) -> frozenset[int]:
    """Return a superset of the symbols of `scope` that the single `element` matches, whatever its bindings."""
    phoneme_ids = scope.symbols.phoneme_ids
    match scope.classes.expand_class(element):
        case tree.Set(members=members):
            return frozenset().union(*(find_possible_symbols(member, scope) for member in members))
        case tree.Negation(element=operand):
            if scope.find_prosodic_properties([operand]) or depends_on_bindings(operand, scope):
                return frozenset(phoneme_ids)
            return frozenset(phoneme_ids) - find_possible_symbols(operand, scope)
        case tree.Matrix() as matrix:
            phonemes = frozenset(phoneme_ids)
            for axis, value in scope.get_features(matrix).items():
                if not isinstance(value, Variable):
                    phonemes &= scope.inventory.phonemes_by_feature.get((axis, value), set())
            terms = scope.resolve_terms(matrix).others
            return phonemes.intersection(*(find_possible_symbols(term, scope) for term in terms))
        case tree.Word() as word if not scope.is_syllable(word):
            return collect_single_labels(scope.list_alternatives(word, Bindings(scope.plain_view)))
        case tree.Copy():
            return frozenset(phoneme_ids)
    return frozenset()


def depends_on_bindings(element: tree.Element, scope: PhonemeScope) -> bool:
    """Return whether `element` contains a variable or a back-reference, with the names of `scope`."""
    for child in scope.walk_elements([element]):
        if isinstance(child, tree.Copy):
            return True
        if isinstance(child, tree.Matrix):
            values = [*scope.get_features(child).values(), *scope.get_prosodic_features(child).values()]
            if scope.resolve_terms(child).segments or any(isinstance(value, Variable) for value in values):
                return True
    return False
