"""Bounds the domains of variables such as `αsegment`, which give their line a case for each phoneme."""

from collections.abc import Iterable, Mapping, Sequence
from math import prod

from featc import limits
from featc.compiler.scopes.phonemes import PhonemeScope
from featc.compiler.scopes.possible_symbols import find_possible_symbols
from featc.diagnostics import Span, make_error
from featc.syntax import tree


def narrow_segment_domains(
    domains: Mapping[str, list[str]], patterns: Sequence[Sequence[tree.Element]], scope: PhonemeScope
) -> dict[str, list[str]]:
    """Remove the phonemes with which none of `patterns` can match.

    Args:
        domains: The values of each variable. Those of variables on features are not narrowed.
        patterns: Sequences of elements, of which one must match as a whole.
        scope: The scope of the patterns.

    Returns:
        The remaining values of each variable. One always remains, so that warnings name the element at fault.
    """
    bounds = [_find_phoneme_bounds(pattern, scope) for pattern in patterns]
    narrowed = dict(domains)
    for name, domain in domains.items():
        if bounds and all(name in bound for bound in bounds):
            phonemes = frozenset().union(*(bound[name] for bound in bounds))
            narrowed[name] = [value for value in domain if scope.segment_ids[value] in phonemes] or domain[:1]
    return narrowed


def check_segment_assignments(domains: Iterable[list[str]], span: Span, scope: PhonemeScope) -> None:
    """Check that the segment variables of `scope` among `domains` do not multiply beyond the limit.

    Raises:
        FeatError: If they do, at `span`.
    """
    count = prod(len(domain) for domain in domains if domain[0] in scope.segment_ids)
    if count > limits.MAX_SEGMENT_ASSIGNMENTS:
        message = (
            f"the `segment` variables of this line have {count:,} combinations of values; "
            f"the maximum is {limits.MAX_SEGMENT_ASSIGNMENTS:,}"
        )
        hint = "restrict each to a class, as in `[V αsegment]`, and copy phonemes of the target with `$1`"
        raise make_error("too-many-cases", span, message, hint)


def _find_phoneme_bounds(pattern: Sequence[tree.Element], scope: PhonemeScope) -> dict[str, frozenset[int]]:
    """Return the possible phonemes of each segment variable that a mandatory matrix of `pattern` has."""
    bounds: dict[str, frozenset[int]] = {}
    for element in map(scope.classes.expand_class, pattern):
        for variable in scope.resolve_terms(element).segments if isinstance(element, tree.Matrix) else ():
            if not variable.is_negated:
                phonemes = find_possible_symbols(element, scope)
                bounds[variable.name] = bounds.get(variable.name, phonemes) & phonemes
    return bounds
