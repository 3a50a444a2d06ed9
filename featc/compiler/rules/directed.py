"""Refuses the directed rules whose written side would not see what the rule has written."""

from collections.abc import Collection, Iterable, Mapping, Sequence

from featc.compiler.automata.bimachine import Direction
from featc.compiler.rules.alphabet import is_phoneme
from featc.compiler.rules.cases import ExpandedCase
from featc.compiler.scopes.phonemes import PhonemeScope
from featc.syntax import tree


def validate_directed_rule(
    rule: tree.Rule,
    cases: Sequence[ExpandedCase],
    lines: Mapping[int, tree.Rewrite],
    tier: tree.Element | None,
    direction: Direction,
    scope: PhonemeScope,
) -> bool:
    """Report the first line that changes something that the rule's written side reads from its input.

    Args:
        rule: The rule.
        cases: Its cases.
        lines: The source line of each line id.
        tier: Its tier, if it has one.
        direction: Its direction. A rule without one has no written side.
        scope: Its scope.

    Returns:
        Whether no line does.
    """
    if not direction:
        return True
    elements = _list_written_elements(lines.values(), direction)
    if not _validate_length_changes(rule, cases, lines, scope, elements, direction):
        return False
    return _validate_prosody_moves(cases, lines, [tier, *elements] if tier else elements, scope)


def _list_written_elements(lines: Collection[tree.Rewrite], direction: Direction) -> list[tree.Element]:
    """Return the context elements of `lines` that a rule with this `direction` matches against its output."""
    contexts = (context for line in lines for context in line.where + line.unless)
    sides = (context.right if direction == "leftward" else context.left for context in contexts)
    return [element for side in sides for element in side]


def _validate_length_changes(
    rule: tree.Rule,
    cases: Sequence[ExpandedCase],
    lines: Mapping[int, tree.Rewrite],
    scope: PhonemeScope,
    elements: Sequence[tree.Element],
    direction: Direction,
) -> bool:
    """Check that a directed rule that matches syllable structure in its output keeps the number of phonemes.

    The output is not syllabified again while the rule runs: it has the syllable positions of the input.
    """
    if not scope.find_prosodic_properties(elements) - {"stress", "tone"}:
        return True

    def count_phonemes(symbols: list[int]) -> int:
        return sum(is_phoneme(symbol, scope.symbols) for symbol in symbols)

    for case in cases:
        if case.outputs is None or case.is_syllabic:  # Deleting whole syllables leaves the others intact.
            continue
        target = list(map(scope.plain_view.get_first_symbol, case.target))
        if count_phonemes(target) != count_phonemes([output.compute_symbol(target) for output in case.outputs]):
            message = f"a {direction} rule cannot both change a word's length and name syllables on its written side"
            hint = f"remove `{direction}`, or split the rule in two"
            related = (rule.name.span, "in this rule")
            scope.diagnostics.add_error("directed-length-change", lines[case.line_id].span, message, hint, related)
            return False
    return True


def _validate_prosody_moves(
    cases: Iterable[ExpandedCase],
    lines: Mapping[int, tree.Rewrite],
    written_elements: Iterable[tree.Element],
    scope: PhonemeScope,
) -> bool:
    """Report a line that moves stress or tone to another position, in a rule that reads them in its output.

    The automaton of the written side learns only the values that a matrix sets, so it would read the old ones.
    """
    prosody = scope.symbols.prosody
    if not prosody or not scope.find_prosodic_properties(written_elements) & {"stress", "tone"}:
        return True
    vowels = frozenset(prosody.vowels)
    for case in cases:
        moved = {i for output in case.outputs or () for i in output.prosody_sources if i != output.target_index}
        if any(label % scope.symbols.size in vowels for index in moved for label in case.target[index]):
            message = "a directed rule cannot both move stress or tone and read them on its written side"
            hint = "set them with a matrix such as `[αtone]`, copy only the phoneme with `[αsegment]`, or use two rules"
            scope.diagnostics.add_error("directed-prosody-move", lines[case.line_id].span, message, hint)
            return False
    return True
