"""Resolves the members of each `class`, so that a compiled language can be queried by class names."""

import copy
from collections.abc import Sequence

from featc.compiler.scopes.classes import ClassTable
from featc.compiler.scopes.features import FeatureResolver
from featc.compiler.scopes.phonemes import PhonemeScope
from featc.diagnostics import DiagnosticCollector
from featc.syntax import tree


def resolve_class_members(scopes: Sequence[PhonemeScope]) -> dict[str, tuple[str, ...] | None]:
    """Resolve each class in the first system that has its features. No class is marked as used, and none is an error.

    Args:
        scopes: The scope of each system, with the default first.

    Returns:
        The phonemes of each class, or None for a class of letters, sequences, boundaries or prosodic features.
    """
    classes = ClassTable(scopes[0].classes.declared, DiagnosticCollector())
    silent_scopes = [_copy_scope(scope, classes) for scope in scopes]
    return {name: _resolve_members(node.element, silent_scopes) for name, node in classes.declared.items()}


def _copy_scope(scope: PhonemeScope, classes: ClassTable) -> PhonemeScope:
    """Return a copy of `scope` that expands `classes`, and reports to their diagnostics."""
    inventory = copy.copy(scope.inventory)
    features = inventory.features
    inventory.features = FeatureResolver(
        features.axes.values(), classes.diagnostics, features.nodes, features.omitted_axes
    )
    return PhonemeScope(scope.symbols, inventory, classes, scope.prosody_file)


def _resolve_members(definition: tree.Element, scopes: Sequence[PhonemeScope]) -> tuple[str, ...] | None:
    for scope in scopes:
        # Checked first, because the error for each of thousands of letters would search for a similar phoneme.
        words = (element for element in scope.classes.walk_elements([definition]) if isinstance(element, tree.Word))
        if any(scope.get_symbol_id(word) is None for word in words):
            return None
        if (phoneme_ids := scope.resolve_phonemes(definition)) is not None:
            return tuple(scope.symbols.names[phoneme_id] for phoneme_id in phoneme_ids)
    return None
