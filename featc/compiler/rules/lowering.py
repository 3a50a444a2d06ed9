"""Lowers expanded cases to the input of a bimachine: over symbol classes, in scan order, with a step per symbol."""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from functools import cached_property
from itertools import product
from typing import NamedTuple

from featc import limits
from featc.compiler.automata.bimachine import Case, Direction, Step
from featc.compiler.automata.patterns import EMPTY_SET, UNREAD, Context, iterate_sets, map_sets
from featc.compiler.automata.recognizer import Automaton, SizeLimitError
from featc.compiler.rules.alphabet import SymbolPartition, compute_signatures, is_phoneme
from featc.compiler.rules.cases import ExpandedCase, Output
from featc.compiler.rules.prosody_tracking import ProsodyTracker, ProsodyUpdate
from featc.compiler.rules.syllable_lowering import SyllableLowering
from featc.compiler.scopes.inventory import NO_PHONEME, FeatureChange
from featc.compiler.scopes.view import ProsodyView
from featc.phonology.prosody import EDGE_AFTER, EDGE_BEFORE, ONSET
from featc.phonology.symbols import SymbolTable
from featc.runtime.breaks import REMOVE_BREAKS_AFTER, REMOVE_BREAKS_BEFORE


class LoweredOutput(NamedTuple):
    """An `Output` whose indices have become offsets from the input position that emits it.

    Attributes:
        symbol: The symbol to write, if it is constant.
        source_offset: Otherwise, the input symbol to copy. Boundaries are not counted in this offset.
        change: The feature change to apply to that copy.
        origin_offset: The input symbol whose letter the output is attributed to.
        prosody_offsets: The input symbols from which it inherits stress and tone, not counting boundaries.
        prosody_mask: As in `Output`.
        prosody_bits: As in `Output`.
        clears_syllable: As in `Output`.
    """

    symbol: int | None = None
    source_offset: int = 0
    change: FeatureChange | None = None
    origin_offset: int = 0
    prosody_offsets: tuple[int, ...] = ()
    prosody_mask: int = 0
    prosody_bits: int = 0
    clears_syllable: bool = False


class LoweredRule:
    """A rule in the form that `Bimachine` takes.

    Args:
        expanded_cases: The cases of all its lines, in source order.
        input_symbols: The symbols that it reads.
        output_symbols: The symbols that it writes. They are `input_symbols` itself, except in the spelling.
        view: The prosodic properties that it sees.
        direction: Its direction.
        base_signatures: For each symbol, a value that all symbols of its class must share, whatever the rule names.

    Attributes:
        partition: The symbol classes.
        cases: The lowered cases in order of precedence: by the longest target, the earliest line, the lowest rank.
        case_origins: The expanded case that each of `cases` comes from.
        default_steps: For each symbol class, the step to take where no case applies.

    Raises:
        SizeLimitError: If there are too many cases.
    """

    def __init__(
        self,
        expanded_cases: Sequence[ExpandedCase],
        input_symbols: SymbolTable,
        output_symbols: SymbolTable,
        view: ProsodyView,
        direction: Direction,
        base_signatures: Sequence[Hashable],
    ) -> None:
        self.input_symbols = input_symbols
        self.output_symbols = output_symbols
        self.view = view
        self.direction = direction
        self.is_spelling = input_symbols is not output_symbols
        self._is_leftward = direction == "leftward"
        contexts = {context for case in expanded_cases for context in case.where + case.unless}
        label_sets = [labels for case in expanded_cases for labels in case.target]
        label_sets += [labels for context in contexts for labels in iterate_sets(context.left + context.right)]
        signatures: list[Sequence[Hashable]] = [base_signatures, compute_signatures(label_sets, view)]
        if direction:
            # One side of each context is matched against the output. A symbol's class must therefore determine how
            # that side sees the result of every change of the symbol.
            sides = (context.right if self._is_leftward else context.left for context in contexts)
            output_sets = (labels for side in sides for labels in iterate_sets(side))
            self._output_signatures = compute_signatures(output_sets, view)
            changes = {output.change for case in expanded_cases for output in case.outputs or () if output.change}
            signatures += [
                [result != NO_PHONEME and self._output_signatures[result] for result in change.results]
                for change in changes
            ]
        self.partition = SymbolPartition(input_symbols, view, list(zip(*signatures, strict=True)))
        self._update_ids: dict[ProsodyUpdate, int] = {}
        self._lowered_contexts = {context: self._lower_context(context) for context in contexts}
        self.default_steps = list(map(self._make_default_step, range(self.partition.alphabet.size)))
        self.cases: list[Case] = []
        self.case_origins: list[ExpandedCase] = []
        for expanded in sorted(expanded_cases, key=lambda case: (-len(case.target), case.line_id, case.rank)):
            for case in self._lower_case(expanded):
                self.cases.append(case)
                self.case_origins.append(expanded)
                if len(self.cases) > limits.MAX_RULE_CASES:
                    raise SizeLimitError

    def _make_default_step(self, class_id: int) -> Step:
        """A rule copies its input. The spelling copies the reserved symbols, and marks any letter as unread."""
        if self.is_spelling:
            return Step((LoweredOutput(self.output_symbols.pad + min(class_id, UNREAD)),))
        return Step((LoweredOutput(prosody_offsets=(0,)),), (class_id,))

    def _lower_context(self, context: Context) -> Context:
        classify = self.partition.classify_labels
        lowered = Context(
            map_sets(context.left, classify), map_sets(context.right, classify), classify(context.skipped)
        )
        return lowered.reverse_direction() if self._is_leftward else lowered

    def _lower_case(self, expanded: ExpandedCase) -> Iterator[Case]:
        target = tuple(map(self.partition.classify_labels, expanded.target))
        outputs = expanded.outputs or ()
        is_failure = expanded.outputs is None and not self.is_spelling
        if is_failure:  # A final lexicon entry is not changed, and a directed rule reads it as context.
            outputs = tuple(Output(source_index=index, target_index=index) for index in range(len(target)))
        where = tuple(self._lowered_contexts[context] for context in expanded.where)
        unless = tuple(self._lowered_contexts[context] for context in expanded.unless)
        if expanded.is_syllabic:
            yield from self._syllable_lowering.lower_case(expanded, where, unless)
            return
        scan_order = slice(None, None, -1 if self._is_leftward else 1)
        for part in product(*(self._split_classes(classes, index, outputs) for index, classes in enumerate(target))):
            steps = self._build_steps(part, outputs)
            if is_failure:
                steps = self._mark_failure(steps, expanded.failed_index)
            first_step, *later_steps = _flag_breaks(steps, expanded.removed_breaks)[scan_order]
            yield Case(expanded.line_id, part[scan_order], (first_step, *later_steps), where, unless)

    @cached_property
    def _syllable_lowering(self) -> SyllableLowering:
        def build_step(class_id: int, output: Output) -> Step:
            return self._build_steps((frozenset([class_id]),), [output])[0]

        return SyllableLowering(
            self.partition, self.input_symbols, self.default_steps, build_step, is_leftward=self._is_leftward
        )

    def _mark_failure(self, steps: Sequence[Step], failed_index: int) -> tuple[Step, ...]:
        """Return `steps` so that the one at `failed_index` writes the unread symbol, and the others copy theirs."""
        outputs = [LoweredOutput(prosody_offsets=(0,))] * len(steps)
        outputs[failed_index] = LoweredOutput(self.output_symbols.unread, prosody_offsets=(0,))
        return tuple(step._replace(outputs=(output,)) for step, output in zip(steps, outputs, strict=True))

    def _split_classes(self, class_ids: frozenset[int], index: int, outputs: Sequence[Output]) -> list[frozenset[int]]:
        """Split the classes at `index` of a target by how a directed rule sees the outputs computed from them."""
        if not self.direction:
            return [class_ids]
        dependent_outputs = [output for output in outputs if output.source_index == index]
        groups: dict[Hashable, list[int]] = defaultdict(list)
        for class_id in class_ids:
            results = (output.map_symbol(self.partition.representatives[class_id]) for output in dependent_outputs)
            # `max` separates marks and boundaries, which contexts skip without naming them in any set.
            signature = tuple(
                (self._output_signatures[symbol], max(symbol, self.input_symbols.pad)) for symbol in results
            )
            groups[signature, self.partition.annotations[class_id]].append(class_id)
        return [frozenset(group) for group in groups.values()]

    def _build_steps(self, target: tuple[frozenset[int], ...], outputs: Sequence[Output]) -> tuple[Step, ...]:
        """Distribute `outputs` over the symbols of `target`, and return a step for each, in reading order."""
        target_classes = [min(class_ids) for class_ids in target]
        is_boundary = [class_id in self.partition.alphabet.boundaries for class_id in target_classes]
        # A skipped symbol must keep its position among the outputs. If the rule skips none, all outputs are emitted at
        # the target's first symbol in scan order.
        emits_together = not self.partition.alphabet.boundaries
        first_index = len(target) - 1 if self._is_leftward and target else 0
        emissions: list[list[tuple[LoweredOutput, list[int]]]] = [[] for _ in range(max(1, len(target)))]
        for output_index, output in enumerate(outputs):
            index = first_index if emits_together else output.target_index
            prosody_offsets: tuple[int, ...] = (0,)
            if self.input_symbols.value_marks:
                prosody_offsets = tuple(
                    _compute_offset(index, source, is_boundary) for source in output.prosody_sources
                )
            lowered = LoweredOutput(
                output.symbol,
                0 if output.source_index is None else _compute_offset(index, output.source_index, is_boundary),
                output.change,
                -index if emits_together else 0,
                prosody_offsets,
                output.prosody_mask,
                output.prosody_bits,
                output.clears_syllable,
            )
            output_classes = self._classify_output(outputs, output_index, target_classes) if self.direction else []
            emissions[index].append((lowered, output_classes))
        steps = []
        for index, emitted in enumerate(emissions):
            ordered = emitted[::-1] if self._is_leftward else emitted
            step_outputs = tuple(lowered for lowered, _ in ordered)
            step_classes = tuple(class_id for _, class_ids in ordered for class_id in class_ids)
            steps.append(
                Step(step_outputs, step_classes, target[index] if target and is_boundary[index] else EMPTY_SET)
            )
        return tuple(steps)

    def _classify_output(self, outputs: Sequence[Output], index: int, target_classes: list[int]) -> list[int]:
        """Return what the left automaton of a directed rule reads for `outputs[index]`.

        That is the class of the new symbol, with the annotation of the input phoneme that it replaces. If the output
        sets visible stress or tone, it is the extra input for that update of that class.
        """
        partition = self.partition
        symbols = self.input_symbols
        old_symbols = [partition.representatives[class_id] for class_id in target_classes]
        new_symbols = [output.compute_symbol(old_symbols) for output in outputs]
        annotations = [
            partition.annotations[class_id]
            for class_id, symbol in zip(target_classes, old_symbols, strict=True)
            if is_phoneme(symbol, symbols)
        ]
        # On a tier, an output stays in the position of its target symbol, even if an earlier one is deleted.
        preceding = old_symbols[: outputs[index].target_index] if self.view.hidden_labels else new_symbols[:index]
        phoneme_index = sum(is_phoneme(symbol, symbols) for symbol in preceding)
        position, prosody_bits = annotations[min(phoneme_index, len(annotations) - 1)] if annotations else (ONSET, 0)
        if not is_phoneme(new_symbols[index], symbols):
            follows_target = annotations and phoneme_index >= len(annotations)
            is_at_edge = position & (EDGE_AFTER if follows_target else EDGE_BEFORE)
            return [partition.get_class(new_symbols[index], (EDGE_BEFORE | EDGE_AFTER if is_at_edge else 0, 0))]
        class_id = partition.get_class(new_symbols[index], (position, prosody_bits))
        output = outputs[index]
        if mask := output.prosody_mask & self.view.prosody_mask:
            update = ProsodyUpdate(class_id, mask, output.prosody_bits & mask, output.clears_syllable)
            return [partition.alphabet.size + self._update_ids.setdefault(update, len(self._update_ids))]
        return [class_id]

    def track_prosody_updates(self, left: Automaton) -> Automaton:
        """Return the automaton `left` of the left contexts, with an extra input for each update of stress or tone."""
        if not self._update_ids:
            return left
        tracker = ProsodyTracker(self.partition, self.view, is_leftward=self._is_leftward)
        return tracker.extend_automaton(left, list(self._update_ids))


def _flag_breaks(steps: Sequence[Step], gaps: frozenset[int]) -> list[Step]:
    """Return `steps` with the break flags for `gaps`. Gap `i` precedes step `i`."""
    flagged = list(steps)
    for gap in gaps:
        index = min(gap, len(steps) - 1)
        flag = REMOVE_BREAKS_BEFORE if gap == index else REMOVE_BREAKS_AFTER
        flagged[index] = flagged[index]._replace(break_flags=flagged[index].break_flags | flag)
    return flagged


def _compute_offset(start: int, end: int, is_boundary: Sequence[bool]) -> int:
    """Return the signed distance from index `start` of a target to index `end`, not counting boundaries."""
    if end >= start:
        return is_boundary[start + 1 : end + 1].count(False)
    return -is_boundary[end:start].count(False)
