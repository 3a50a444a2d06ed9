"""Lists the pairs of phonemes that each line of a rule gives, such as `b → β`, and warns of what they reveal."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field

import numpy as np

from featc.compiler.rules.cases import Output
from featc.compiler.rules.lowering import LoweredRule
from featc.compiler.scopes.phonemes import PhonemeScope
from featc.diagnostics import DiagnosticCollector
from featc.runtime.machine import Machine
from featc.syntax import tree
from featc.utils.arrays import Array
from featc.utils.strings import format_names


@dataclass
class _LineEffect:
    """What one line does wherever it applies.

    Attributes:
        pairs: The id of each symbol that it replaces by another, with the id of that one.
        searched_pairs: The pairs, also of equal symbols, that differ from the changed vector in dependent features.
        is_identity: Whether it always writes exactly its target.
        max_target_length: The length of its longest target.
    """

    pairs: set[tuple[int, int]] = field(default_factory=set)
    searched_pairs: set[tuple[int, int]] = field(default_factory=set)
    is_identity: bool = True
    max_target_length: int = 0


class LinePairs:
    """The effects of a rule's lines.

    Args:
        rule: The lowered rule.
        applied_classes: For each case that applies somewhere, the classes that it then has first in scan order.
        lines: The source line of each line id.
    """

    def __init__(
        self, rule: LoweredRule, applied_classes: Mapping[int, Collection[int]], lines: Mapping[int, tree.Rewrite]
    ) -> None:
        self._rule = rule
        self._lines = lines
        self._effects: dict[int, _LineEffect] = defaultdict(_LineEffect)
        for case_id, first_classes in sorted(applied_classes.items()):
            self._add_case(case_id, first_classes)

    def _add_case(self, case_id: int, first_classes: Collection[int]) -> None:
        case = self._rule.cases[case_id]
        origin = self._rule.case_origins[case_id]
        outputs = None if origin.is_syllabic else origin.outputs
        effect = self._effects[case.line_id]
        effect.max_target_length = max(effect.max_target_length, len(case.target))
        is_aligned = outputs is not None and len(outputs) == len(case.target)
        effect.is_identity &= is_aligned and not origin.removed_breaks
        target = [first_classes, *case.target[1:]]
        if self._rule.direction == "leftward":
            target.reverse()
        for index, output in enumerate(outputs or ()):
            effect.is_identity &= not output.prosody_mask and output.source_index in (None, index)
            if output.change and output.source_index is not None:
                self._add_pairs(effect, output, target[output.source_index])
            elif output.symbol is not None and is_aligned:
                self._add_pairs(effect, output, target[index])

    def _add_pairs(self, effect: _LineEffect, output: Output, class_ids: Iterable[int]) -> None:
        """Add to `effect` what `output` makes of each symbol in `class_ids`."""
        partition = self._rule.partition
        is_selected = np.zeros(partition.alphabet.size, bool)
        is_selected[list(class_ids)] = True
        symbols = np.flatnonzero(is_selected[partition.class_ids].any(axis=1)).tolist()
        pairs = [(symbol, result) for symbol in symbols if (result := output.map_symbol(symbol)) != symbol]
        effect.pairs.update(pairs)
        effect.is_identity &= not pairs
        if output.change:
            searched_symbols = output.change.searched_symbols.intersection(symbols)
            effect.searched_pairs.update((symbol, output.map_symbol(symbol)) for symbol in searched_symbols)

    def build_table(self, *, lenient: bool) -> Array | None:
        """Return `Machine.pairs` for a rule that is `lenient` or not."""
        rows = [
            (line_id, *pair, lenient and pair in effect.searched_pairs)
            for line_id, effect in self._effects.items()
            for pair in effect.pairs
        ]
        return np.array(sorted(rows), np.int32) if rows else None

    def check_identity_lines(self, shadowing_ids: Collection[int], file: str, diagnostics: DiagnosticCollector) -> None:
        """Warn of each line that always writes its own target, unless it thereby blocks another line.

        Args:
            shadowing_ids: The lines that take precedence over another line somewhere.
            file: The file whose lines are checked.
            diagnostics: Where the warnings are reported.
        """
        for line_id, effect in self._effects.items():
            line = self._lines[line_id]
            may_block = line_id in shadowing_ids or (effect.max_target_length > 1 and len(self._lines) > 1)
            if effect.is_identity and not may_block and line.span.file == file:
                message = "this line can change nothing: wherever it applies, its result equals its target"
                hint = "change more features, add the resulting phonemes, or remove the line"
                diagnostics.add_warning("ineffective-line", line.span, message, hint)


def check_lenient_search(machine: Machine, lines: Mapping[int, tree.Rewrite], scope: PhonemeScope) -> None:
    """Warn of each of the `lines` of `machine`, in `scope`, that is lenient and has results through dependent features.

    The check reads only the machine, so that a rule with this warning can still be cached.
    """
    if machine.pairs is None:
        return
    names = scope.symbols.names
    texts_by_line: dict[int, list[str]] = defaultdict(list)
    for line_id, symbol, result, _ in machine.pairs[machine.pairs[:, -1] > 0].tolist():
        texts_by_line[line_id].append(f"{names[symbol]} → {names[result]}")
    for line_id, texts in texts_by_line.items():
        message = f"this lenient line gives {format_names(texts, 20)} through dependent features"
        hint = "if that is intended, remove `lenient` or write these pairs in a line above; otherwise narrow the target"
        scope.diagnostics.add_warning("lenient-search", lines[line_id].span, message, hint)
