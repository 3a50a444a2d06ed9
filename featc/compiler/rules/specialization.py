"""Writes a copy of a rewrite line that covers only one of its cases, for a quick fix."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

from featc.compiler.rules.cases import FailedChange
from featc.compiler.scopes.features import Variable
from featc.compiler.scopes.phonemes import PhonemeScope
from featc.compiler.scopes.scope import Bindings, get_source_text, list_line_contexts
from featc.diagnostics import Span
from featc.syntax import tree
from featc.utils.strings import quote_if_needed


class _UnsupportedLineError(Exception):
    """The line cannot be specialized by replacing parts of its text."""


def specialize_line(
    line: tree.Rewrite,
    failures: Sequence[FailedChange],
    variables: Mapping[str, str],
    result: int,
    scope: PhonemeScope,
) -> str | None:
    """Write a line that gives one result to some phonemes, wherever `line` would fail on them.

    Args:
        line: The line to copy.
        failures: Its failures, all of the same matrix.
        variables: The values of its variables in those failures.
        result: The phoneme to write instead.
        scope: The scope of its rule.

    Returns:
        The new line, or None if `line` spans several lines, pairs sets, or has a variable that cannot be replaced.
    """
    failure = failures[0]
    patterns = [*line.target, *list_line_contexts(line)]
    is_paired = any(isinstance(node, tree.Set) or scope.classes.get_definition(node) for node in line.result)
    is_continued = any(node.span.line != line.span.line for node in tree.walk_elements([*patterns, *line.result]))
    if failure.element_index is None or is_paired or is_continued:
        return None
    target = line.target[failure.element_index]
    if not _is_segmental(target, scope) or not isinstance(target, tree.Word | tree.Set | tree.Matrix | tree.Negation):
        return None
    prosody = [get_source_text(word.span) for word in scope.resolve_terms(failure.matrix).prosody]
    result_text = _format_phonemes([result], scope)
    replacements = {
        target.span: _format_phonemes([item.symbol for item in failures], scope),
        failure.matrix.span: f"[{result_text} {' '.join(prosody)}]" if prosody else result_text,
    }
    try:
        for element in scope.walk_elements(node for node in [*patterns, *line.result] if node.span not in replacements):
            if isinstance(element, tree.Matrix):
                replacements |= _substitute_variables(element, line, variables, scope)
    except _UnsupportedLineError:
        return None
    if any(isinstance(value, Variable) for value in scope.get_prosodic_features(failure.matrix).values()):
        return None
    text = get_source_text(line.span)
    for span in sorted(replacements, key=lambda span: -span.column):
        start = span.column - line.span.column
        text = text[:start] + replacements[span] + text[start + span.length :]
    return " ".join(text.split())


def _is_segmental(element: tree.Element, scope: PhonemeScope) -> bool:
    """Return whether the phonemes that `element` matches depend neither on prosody nor on another element."""
    descendants = list(scope.walk_elements([element]))
    if any(isinstance(node, tree.Copy | tree.Sequence) for node in descendants):
        return False
    matrices = (node for node in descendants if isinstance(node, tree.Matrix))
    return not any(scope.resolve_terms(matrix).prosody for matrix in matrices)


def _substitute_variables(
    matrix: tree.Matrix, line: tree.Rewrite, variables: Mapping[str, str], scope: PhonemeScope
) -> Iterator[tuple[Span, str]]:
    """Yield the replacements that give the variables in `matrix`, which `line` uses, their values in `variables`."""
    terms = scope.resolve_terms(matrix)
    replacements = []
    needs_phonemes = bool(terms.segments)
    for resolver, words in ((scope.inventory.features, terms.features), (scope.prosody, terms.prosody)):
        for word in words:
            [(name, value)] = (resolver.resolve_features([word]) or {}).items()
            if isinstance(value, Variable) and value.name in variables:
                axis = resolver.axes.get(name)
                # No pattern can name the values of a node, or the absence of a privative feature.
                needs_phonemes |= axis is None or axis.kind == "privative"
                if axis:
                    replacements.append((word.span, axis.format_feature(value.get_value(variables))))
    is_in_line = (matrix.span.file, matrix.span.line) == (line.span.file, line.span.line)
    if (replacements or needs_phonemes) and not is_in_line:  # A class has the variable.
        raise _UnsupportedLineError
    if not needs_phonemes:
        yield from replacements
        return
    has_nested_matrix = any(isinstance(node, tree.Matrix) for node in tree.walk_elements(terms.others))
    is_bound = all(variable.name in variables for variable in _list_variables(matrix, scope))
    if matrix in line.result or has_nested_matrix or not is_bound or not _is_segmental(matrix, scope):
        raise _UnsupportedLineError
    yield matrix.span, _format_phonemes(scope.resolve_matrix(matrix, Bindings(scope.plain_view, variables)), scope)


def _list_variables(matrix: tree.Matrix, scope: PhonemeScope) -> list[Variable]:
    values = [*scope.get_features(matrix).values(), *scope.resolve_terms(matrix).segments]
    return [value for value in values if isinstance(value, Variable)]


def _format_phonemes(phonemes: Iterable[int], scope: PhonemeScope) -> str:
    """Return `phonemes` as one symbol, or as a set."""
    names = [quote_if_needed(scope.symbols.names[phoneme], symbol=True) for phoneme in sorted(set(phonemes))]
    return names[0] if len(names) == 1 else f"{{{' '.join(names)}}}"
