"""Checks that a rewrite line is well formed: that each construct occurs only where it has a meaning."""

from collections.abc import Sequence
from itertools import pairwise

from featc import limits
from featc.compiler.rules.optional_elements import check_form_count
from featc.compiler.rules.syllable_targets import check_syllable_line, has_syllable_target
from featc.compiler.scopes.features import Variable
from featc.compiler.scopes.phonemes import PhonemeScope
from featc.compiler.scopes.scope import Scope, get_source_text, list_line_contexts, make_quantifier_error
from featc.diagnostics import Diagnostic, FeatError, make_error
from featc.ipa.segments import STRESS_MARKS
from featc.phonology.prosody import is_combining
from featc.syntax import tree


def strip_empty(elements: Sequence[tree.Element]) -> Sequence[tree.Element]:
    """Return `elements`, or an empty sequence if they are only `∅`."""
    return () if len(elements) == 1 and isinstance(elements[0], tree.Nothing) else elements


def validate_line(line: tree.Rewrite, input_scope: Scope, output_scope: PhonemeScope) -> bool:
    """Report all unknown names of a line or, if there are none, its first structural error.

    Args:
        line: A line of a rule or of the spelling.
        input_scope: The scope of its target and contexts.
        output_scope: The scope of its result. It is `input_scope` itself, except in the spelling.

    Returns:
        Whether the line has no error.
    """
    is_input_valid = input_scope.validate_elements([*line.target, *list_line_contexts(line)])
    is_output_valid = output_scope.validate_elements(line.result)
    if not (is_input_valid and is_output_valid):
        return False
    _warn_of_attached_matrices(line, input_scope)
    try:
        _check_structure(line, input_scope, output_scope)
    except FeatError as error:
        input_scope.diagnostics.add(*error.diagnostics)
        return False
    return True


def _warn_of_attached_matrices(line: tree.Rewrite, scope: Scope) -> None:
    """Warn of each `V[+high]` in the patterns of `line`: a textbook means one phoneme by it, but it matches two."""
    sides = [side for context in line.where + line.unless for side in (context.left, context.right)]
    for word, matrix in (pair for elements in [line.target, *sides] for pair in pairwise(elements)):
        is_attached = (word.span.line, word.span.column + word.span.length) == (matrix.span.line, matrix.span.column)
        if is_attached and isinstance(matrix, tree.Matrix) and matrix.features and scope.classes.get_definition(word):
            fix = f"[{get_source_text(word.span)} {get_source_text(matrix.span)[1:]}"
            span = word.span.extend_to(matrix.span)
            hint = f"write `{fix}` for one phoneme, or add a space"
            scope.diagnostics.add(
                Diagnostic("attached-matrix", span, "this matches two phonemes", hint, severity="warning", fix=fix)
            )


def _check_structure(line: tree.Rewrite, input_scope: Scope, output_scope: PhonemeScope) -> None:
    """Raise `FeatError` if an element is not allowed where it occurs in the target, result or contexts of `line`."""
    target = strip_empty(line.target)
    result = strip_empty(line.result)
    contexts = list_line_contexts(line)
    is_spelling = input_scope is not output_scope
    if not target and not result:
        message = "the target and the result of this line are both empty"
        raise make_error("empty-rewrite", line.span, message, "give it a target or a result")
    _check_lengths(line)
    if is_spelling:
        _check_accent(line, output_scope)
    for element in [*input_scope.walk_elements(target), *output_scope.walk_elements(result)]:
        if isinstance(element, tree.Boundary):
            message = "a target or result cannot contain a word boundary"
            raise make_error("boundary-in-rewrite", element.span, message, "move the boundary to a context: `/ _ #`")
        if isinstance(element, tree.Star):
            raise make_quantifier_error(element.span)
    for element in output_scope.walk_elements(result):
        if isinstance(element, tree.Optional):
            raise make_quantifier_error(element.span)
    check_form_count(line, input_scope)
    for element in input_scope.walk_elements([*target, *contexts]):
        if isinstance(element, tree.Nothing):
            message = "`∅` is allowed only as a whole target, or in a result"
            raise make_error(
                "misplaced-empty", element.span, message, 'remove it; any number is `*`, and the digit is `"0"`'
            )
        if isinstance(element, tree.Matrix) and not is_spelling:
            check_privative_features(element, output_scope)
    for index, element in enumerate(target):
        _check_copies(element, index, input_scope)
    for element in contexts:
        _check_copies(element, len(target), input_scope)
    for index, element in enumerate(result):
        _check_copies(element, len(target), output_scope)
        _check_result_element(element, output_scope, is_spelling=is_spelling)
        if isinstance(element, tree.Matrix):
            _check_result_matrix(element, output_scope, has_source=index < len(target))
    if has_syllable_target(target, input_scope):
        check_syllable_line(line, output_scope)


def _check_lengths(line: tree.Rewrite) -> None:
    length = max(len(line.target), len(line.result))
    if length > limits.MAX_REWRITE_LENGTH:
        message = f"a target or result has at most {limits.MAX_REWRITE_LENGTH} elements, but this has {length:,}"
        raise make_error("rewrite-too-long", line.span, message, "split it")
    for context in line.where + line.unless:
        elements = context.left + context.right
        nested = [element for element in tree.walk_elements(elements) if not isinstance(element, tree.Word)]
        if len(elements) + len(nested) > limits.MAX_PATTERN_LENGTH:
            message = f"a context has at most {limits.MAX_PATTERN_LENGTH} elements"
            raise make_error("context-too-long", context.span, message, "shorten it, or use `*`")


def _check_accent(line: tree.Rewrite, scope: PhonemeScope) -> None:
    """Reject `◌́ -> ˈ`: a combining accent follows its vowel, but a stress mark applies to the next vowel."""
    match line.target, line.result:
        case [tree.Word(text=accent)], [tree.Word() as mark] if is_combining(accent.removeprefix("◌")):
            if mark.text in STRESS_MARKS and scope.get_symbol_id(mark) in scope.symbols.value_ids.values():
                hint = f"write the mark before the vowel, `∅ -> {mark.text} / _ Vowel {accent}`, and `{accent} -> ∅`"
                raise make_error("accent-as-stress", line.span, "this would stress the vowel after the accent", hint)


def check_privative_features(matrix: tree.Matrix, scope: PhonemeScope) -> None:
    """Raise `FeatError` if the pattern `matrix` tests for the absence of a privative feature of `scope`."""
    axes = scope.inventory.features.axes
    for name, value in scope.get_features(matrix).items():
        is_negative = value == "-" or (isinstance(value, Variable) and value.is_negated)
        if is_negative and axes[name].kind == "privative":
            message = f"`{name}` is privative, so its absence is not a natural class"
            raise make_error("negated-privative", matrix.span, message, f"make it `binary`, or write `[!{name}]`")


def _check_copies(element: tree.Element, max_number: int, scope: Scope) -> None:
    for child in scope.walk_elements([element]):
        if isinstance(child, tree.Copy) and not 1 <= child.number <= max_number:
            message = f"`${child.number}` names no element of the target before it"
            raise make_error("invalid-copy-index", child.span, message, "the first element is `$1`")


def _check_result_element(element: tree.Element, scope: PhonemeScope, *, is_spelling: bool) -> None:
    """Raise `FeatError` if `element` is not allowed in a result."""
    span = element.span
    if is_spelling and isinstance(element, tree.Matrix | tree.Copy):
        message = "a spelling's result cannot be computed from letters"
        raise make_error("computed-spelling-result", span, message, "write the phonemes")
    if isinstance(element, tree.Negation):
        raise make_error("negation-in-result", span, "`!` is not allowed in a result", "write a phoneme, set or matrix")
    descendants = list(scope.walk_elements([element]))
    if any(map(scope.is_syllable, descendants)):
        message = "a syllable is not allowed in a result"
        raise make_error("syllable-in-result", span, message, "write `$1` to keep one, or a matrix: `σ -> [primary]`")
    if not isinstance(element, tree.Matrix | tree.Copy) and any(isinstance(child, tree.Copy) for child in descendants):
        message = "a set in a result cannot contain `$`"
        raise make_error("copy-in-result-set", span, message, "write a line for each member")


def _check_result_matrix(matrix: tree.Matrix, scope: PhonemeScope, *, has_source: bool) -> None:
    """`has_source` is whether the target has an element at the matrix's index, which it changes by default."""
    span = matrix.span
    terms = scope.resolve_terms(matrix)
    bases = terms.others
    prosodic_features = scope.get_prosodic_features(matrix)
    is_single = [isinstance(base, tree.Copy | tree.Word) and not scope.classes.get_definition(base) for base in bases]
    is_single += [not variable.is_negated for variable in terms.segments]
    if len(is_single) > 1 or not all(is_single):
        message = "in a result, a matrix changes one phoneme"
        raise make_error("invalid-result-matrix", span, message, "write, for example, `[$1 +long]`")
    if not bases and not terms.segments and not has_source:
        message = "this matrix has no element of the target to change"
        raise make_error("matrix-without-source", span, message, "write a phoneme")
    if prosodic_features.keys() & {"role", "weight"}:
        message = "a rule cannot set a role or a weight"
        raise make_error("read-only-feature", span, message, "insert a break, `.`, to separate syllables")
    if prosodic_features.get("stress") == "stressed":
        message = "`stressed` is ambiguous in a result"
        raise make_error("ambiguous-stress", span, message, "write `primary` or `secondary`")
