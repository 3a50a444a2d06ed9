"""Collects the sets of phonemes that a rule names, so that each system can be tested for them as natural classes."""

from collections.abc import Iterable

from featc.compiler.scopes.phonemes import PhonemeScope
from featc.compiler.scopes.possible_symbols import find_possible_symbols, iterate_single_elements
from featc.compiler.scopes.scope import get_source_text
from featc.syntax import tree
from featc.utils.strings import normalize_nfc


def collect_named_sets(patterns: Iterable[tree.Element], scope: PhonemeScope) -> dict[frozenset[int], str]:
    """Find the sets in the patterns of a rule that have more than one phoneme, but not all.

    Args:
        patterns: The valid elements of its tier, targets and contexts.
        scope: The scope in which they are resolved.

    Returns:
        The source text of the first occurrence of each set of phoneme ids.

    Raises:
        FeatError: If a pattern has a stress or tone mark.
    """
    texts: dict[frozenset[int], str] = {}
    for element in iterate_single_elements(patterns, scope):
        phonemes = frozenset(i for i in find_possible_symbols(element, scope) if i < scope.symbols.pad)
        if 1 < len(phonemes) < scope.symbols.pad:
            texts.setdefault(phonemes, " ".join(normalize_nfc(get_source_text(element.span)).split()))
    return texts
