"""Lines whose target is whole syllables: which are well formed, and what their rule must see."""

from collections.abc import Iterable

from featc.compiler.scopes.phonemes import PhonemeScope
from featc.compiler.scopes.scope import Scope, list_line_contexts
from featc.diagnostics import make_error
from featc.syntax import tree


def has_syllable_target(target: Iterable[tree.Element], scope: Scope) -> bool:
    """Return whether `target` has a syllable element, at any depth, in `scope`."""
    return any(map(scope.is_syllable, scope.walk_elements(target)))


def check_syllable_line(line: tree.Rewrite, scope: PhonemeScope) -> None:
    """Check that `line`, which has a syllable target in `scope`, only deletes syllables or sets their stress or tone.

    Raises:
        FeatError: If it does anything else.
    """
    for element in scope.classes.walk_elements(line.target):
        if isinstance(element, tree.Word | tree.Matrix | tree.Negation) and not scope.is_syllable(element):
            message = "a target that has a syllable consists only of syllables"
            raise make_error("syllable-not-alone", element.span, message, "move the rest to the context")
    for element in scope.walk_elements([*line.target, *list_line_contexts(line)]):
        if isinstance(element, tree.Copy):
            message = f"`${element.number}` is a syllable, and syllables cannot be compared"
            raise make_error("syllable-comparison", element.span, message, "match its phonemes, as in `C V $1 $2`")
    last_source = -1
    for index, element in enumerate(line.result):
        if isinstance(element, tree.Nothing):
            continue
        source = _find_source_index(element, index, scope)
        if source is None:
            message = "a rule can only delete a syllable, keep it, or set its stress or tone"
            hint = "write `∅`, `$1` or a matrix such as `[primary]`; to change its phonemes, make them the target"
            raise make_error("invalid-syllable-result", element.span, message, hint)
        if source <= last_source:
            message = "a syllable cannot be moved or repeated"
            hint = "make its phonemes the target, as in `(C) V -> $1 $2 $1 $2 / # _`"
            raise make_error("moved-syllable", element.span, message, hint)
        last_source = source
    # `σ σ -> [primary]` is more likely meant to stress the first syllable than to delete the second.
    is_positional = any(isinstance(item, tree.Matrix) and not scope.resolve_terms(item).others for item in line.result)
    if is_positional and len(line.result) < len(line.target) and last_source < len(line.target) - 1:
        message = f"the result says nothing about element {len(line.target)} of the target"
        hint = f"add `${len(line.target)}` to keep that syllable, or `∅` to delete it"
        raise make_error("missing-syllable-result", line.span, message, hint)


def _find_source_index(element: tree.Element, index: int, scope: PhonemeScope) -> int | None:
    """Return the index of the target's element that `element`, at `index` of a result, keeps; None if invalid."""
    if isinstance(element, tree.Matrix):
        terms = scope.resolve_terms(element)
        if terms.features or terms.segments or not (terms.prosody or terms.others):
            return None
        if not terms.others:
            return index
        element = terms.others[0]
    return element.number - 1 if isinstance(element, tree.Copy) else None


def list_target_properties(line: tree.Rewrite, scope: PhonemeScope) -> set[str]:
    """Return the properties that a `ProsodyView` needs to rewrite the syllables of `line`, if it has any in `scope`."""
    prosody = scope.symbols.prosody
    if not prosody or not has_syllable_target(line.target, scope):
        return set()
    kept_count = sum(not isinstance(element, tree.Nothing) for element in line.result)
    if not 0 < kept_count < len(line.target):
        return {"role"}
    # `split_by_values` needs the values that pass from a deleted syllable to a kept one.
    return {"role", *["stress"] * (prosody.stress != "none"), *["tone"] * bool(prosody.tones)}
