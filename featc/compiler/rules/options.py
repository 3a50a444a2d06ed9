"""Parses the options in the header of a rule."""

from collections.abc import Collection
from dataclasses import dataclass

from featc.compiler.automata.bimachine import Direction
from featc.diagnostics import DiagnosticCollector
from featc.syntax import tree
from featc.utils.strings import format_names

_OPTION_NAMES = ("leftward", "rightward", "lenient", "optional", "in")


@dataclass
class RuleOptions:
    """The options of one rule.

    Attributes:
        direction: The direction in which it applies, or None if it applies simultaneously.
        lenient: Whether a feature change that results in no phoneme is skipped, instead of being an error.
        optional: Whether each application may be skipped.
        system: The system whose features its matrices name, or None for the default system.
        tier: The element after `on`, or None if the rule sees all phonemes.
    """

    direction: Direction = None
    lenient: bool = False
    optional: bool = False
    system: str | None = None
    tier: tree.Element | None = None


def parse_rule_options(
    rule: tree.Rule, system_names: Collection[str], diagnostics: DiagnosticCollector
) -> RuleOptions | None:
    """Parse what follows a rule's name.

    Args:
        rule: The rule.
        system_names: The names that may follow `in`.
        diagnostics: Where errors are reported.

    Returns:
        The options, or None after an error that makes it pointless to check the rule's lines.
    """
    options = RuleOptions(tier=rule.tier[0] if rule.tier else None)
    trailing_words = [element for element in rule.tier[1:] if isinstance(element, tree.Word)]
    if len(trailing_words) < len(rule.tier[1:]) or (trailing_words and trailing_words[0].text not in _OPTION_NAMES):
        hint = f"put several phonemes in braces, as in `on {{l r}}`; the options are {format_names(_OPTION_NAMES)}"
        diagnostics.add_error("invalid-tier", rule.tier[1].span, "a tier is one set, class or matrix", hint)
        return None
    remaining = iter([*rule.options, *trailing_words])
    for word in remaining:
        if word.text == "lenient":
            options.lenient = True
        elif word.text == "optional":
            options.optional = True
        elif word.text in ("leftward", "rightward") and not options.direction:
            options.direction = "leftward" if word.text == "leftward" else "rightward"
        elif word.text in ("leftward", "rightward"):
            diagnostics.add_error("conflicting-options", word.span, "a rule has one direction", "write a rule for each")
        elif word.text != "in":
            diagnostics.add_unknown_name(word.span, "option", word.text, _OPTION_NAMES)
            return None
        elif (name := next(remaining, None)) is None:
            diagnostics.add_error("missing-system-name", word.span, "`in` names no system", "write `in NAME`")
            return None
        elif name.text in system_names:
            options.system = name.text
        else:
            diagnostics.add_unknown_name(name.span, "system", name.text, system_names)
            return None
    return options
