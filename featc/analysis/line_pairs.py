"""Reads from a language's rules the pairs of phonemes that each line gives."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from featc.language import Language


@dataclass(frozen=True)
class RuleLine:
    """A line of a rule that replaces phonemes one by one.

    Attributes:
        rule: The name of its rule.
        file: The name of its file.
        line: Its line number.
        written: Its source text.
        pairs: Each phoneme that it changes, with the result. A phoneme has several results if a variable decides.
    """

    rule: str
    file: str
    line: int
    written: str
    pairs: list[tuple[str, str]]


def list_rule_lines(language: Language) -> list[RuleLine]:
    """Return the lines of the rules of `language` that give any pair, in their order."""
    names = language.symbols.names
    rule_lines = []
    for rule in language.rules:
        pairs_by_line: dict[int, list[tuple[str, str]]] = defaultdict(list)
        for line_id, symbol, result, _ in () if rule.pairs is None else rule.pairs.tolist():
            pairs_by_line[line_id].append((names[symbol], names[result]))
        for line_id, pairs in pairs_by_line.items():
            source = language.lines[line_id]
            rule_lines.append(RuleLine(rule.name, source.file, source.line, source.text, pairs))
    return rule_lines


def format_pairs(pairs: Iterable[tuple[str, str]]) -> list[str]:
    """Return a text such as `b → β` for each of `pairs`."""
    return [f"{phoneme} → {result}" for phoneme, result in pairs]
