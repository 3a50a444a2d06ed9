"""The tier of a rule, `on V`: the phonemes that it sees, and the lines that have a meaning there.

The rule's view hides all other labels, so no pattern matches them, and its automata skip them as they do boundaries.
"""

from collections.abc import Iterable, Mapping
from dataclasses import replace

from featc.compiler.rules.cases import ExpandedCase
from featc.compiler.rules.validation import check_privative_features, strip_empty
from featc.compiler.scopes.phonemes import PhonemeScope
from featc.compiler.scopes.possible_symbols import depends_on_bindings, find_possible_symbols, iterate_single_elements
from featc.compiler.scopes.scope import (
    Bindings,
    collect_single_labels,
    get_source_text,
    is_variable_length,
    list_line_contexts,
)
from featc.compiler.scopes.view import ProsodyView
from featc.diagnostics import FeatError, Span, make_error
from featc.syntax import tree
from featc.utils.strings import format_count, normalize_nfc

_SYLLABLE_HINT = "a phoneme has the features of its syllable: write `on [nucleus]`, and `[primary]` for `[σ primary]`"


def validate_tier(tier: tree.Element, scope: PhonemeScope) -> bool:
    """Report the errors of the element `tier`, with the names of `scope`, and return whether it has none."""
    if not scope.validate_elements([tier]):
        return False
    try:
        _check_tier(tier, scope)
    except FeatError as error:
        scope.diagnostics.add(*error.diagnostics)
        return False
    return True


def _check_tier(tier: tree.Element, scope: PhonemeScope) -> None:
    if depends_on_bindings(tier, scope):
        message = "a tier cannot contain a variable or `$`"
        raise make_error("invalid-tier", tier.span, message, "put the variable in the rule's lines")
    for element in scope.walk_elements([tier]):
        if scope.is_syllable(element):
            raise make_error("invalid-tier", tier.span, "a tier consists of phonemes, not syllables", _SYLLABLE_HINT)
        is_other_symbol = (
            isinstance(element, tree.Word) and scope.get_symbol_id(element) not in scope.symbols.phoneme_ids
        )
        if is_other_symbol or is_variable_length(element) or isinstance(element, tree.Boundary | tree.Nothing):
            message = f"a tier is a set of single phonemes, so it cannot contain `{_format_element(element)}`"
            hint = "write a set, class or matrix, such as `{l r}` or `[V stressed]`; boundaries are on every tier"
            raise make_error("invalid-tier", tier.span, message, hint)
        if isinstance(element, tree.Matrix):
            check_privative_features(element, scope)
    if scope.inventory.is_complete and not find_possible_symbols(tier, scope):
        message = f"the tier `{_format_element(tier)}` matches no phoneme"
        raise make_error("invalid-tier", tier.span, message, "check its features")


def restrict_view(view: ProsodyView, tier: tree.Element, scope: PhonemeScope) -> ProsodyView:
    """Return `view` with the phonemes of `scope` that `tier` does not match hidden."""
    tier_labels = collect_single_labels(scope.list_alternatives(tier, Bindings(view)))
    return replace(view, hidden_labels=view.make_labels(scope.symbols.phoneme_ids) - tier_labels)


def validate_tier_line(line: tree.Rewrite, tier: tree.Element, scope: PhonemeScope) -> bool:
    """Report the first reason why a line has no meaning on a tier.

    Args:
        line: A line that `validate_line` accepts.
        tier: The valid tier of its rule.
        scope: The scope of the rule.

    Returns:
        Whether the line has no error.
    """
    try:
        _check_element_counts(line)
        _check_syllable_elements(line, scope)
        _check_visibility(line, tier, scope)
    except FeatError as error:
        scope.diagnostics.add(*error.diagnostics)
        return False
    return True


def _check_element_counts(line: tree.Rewrite) -> None:
    target_count = len(strip_empty(line.target))
    result_count = len(strip_empty(line.result))
    if result_count > target_count:
        raise _make_insertion_error(line.span)
    if 0 < result_count < target_count:
        message = (
            f"a line on a tier rewrites element by element, but this result has "
            f"{format_count(result_count, 'element')} for a target of {target_count}"
        )
        hint = "write `∅` for each element that is deleted, as in `V V -> ∅ $2`"
        raise make_error("tier-length-mismatch", line.span, message, hint)


def _check_syllable_elements(line: tree.Rewrite, scope: PhonemeScope) -> None:
    for element in scope.walk_elements([*line.target, *list_line_contexts(line)]):
        if scope.is_syllable(element):
            message = "a rule on a tier sees only part of a syllable, so it cannot match a whole one"
            raise make_error("syllable-on-tier", element.span, message, _SYLLABLE_HINT)
    for element in scope.walk_elements([*line.target, *line.result]):
        if scope.is_edge(element):
            message = "on a tier, `.` is allowed only in a context"
            raise make_error("syllable-on-tier", element.span, message, "change breaks in a rule without `on`")


def _check_visibility(line: tree.Rewrite, tier: tree.Element, scope: PhonemeScope) -> None:
    """Reject an element that names only skipped phonemes, because it would never trigger or block the line."""
    hidden = frozenset(scope.symbols.phoneme_ids) - find_possible_symbols(tier, scope)
    for element in iterate_single_elements([*line.target, *list_line_contexts(line)], scope):
        symbols = find_possible_symbols(element, scope)
        has_boundary = any(isinstance(child, tree.Boundary) for child in scope.walk_elements([element]))
        if symbols and symbols <= hidden and not has_boundary and scope.inventory.is_complete:
            text = _format_element(element)
            message = f"`{text}` is not on the tier `{_format_element(tier)}`, so this rule skips it"
            hint = f"remove it, or add it to the tier: `on {{{_format_element(tier)} {text}}}`"
            raise make_error("off-tier-element", element.span, message, hint)


def validate_tier_cases(cases: Iterable[ExpandedCase], lines: Mapping[int, tree.Rewrite], scope: PhonemeScope) -> bool:
    """Report each line that writes several symbols for one, through a sequence or an absent optional element.

    Args:
        cases: The cases of a rule on a tier.
        lines: The source line of each line id.
        scope: The scope of the rule.

    Returns:
        Whether no line does.
    """
    inserting_line_ids = {
        case.line_id
        for case in cases
        if case.outputs and len({output.target_index for output in case.outputs}) < len(case.outputs)
    }
    for line_id in sorted(inserting_line_ids):
        scope.diagnostics.add(*_make_insertion_error(lines[line_id].span).diagnostics)
    return not inserting_line_ids


def _make_insertion_error(span: Span) -> FeatError:
    message = "a line on a tier cannot insert: the position among the skipped phonemes is undefined"
    hint = "insert in a rule without `on`, and write the skipped phonemes in its context, as in `/ V C* _`"
    return make_error("insertion-on-tier", span, message, hint)


def _format_element(element: tree.Element) -> str:
    return normalize_nfc(get_source_text(element.span))
