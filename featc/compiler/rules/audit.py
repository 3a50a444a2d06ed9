"""Static analysis of a rule, on the reachable cells of its bimachine.

It finds ambiguous lines, feature changes that result in no phoneme, unreachable lines, and letters that the spelling
does not cover. Only reachable cells count, so every error comes with an input that triggers it.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence

import numpy as np

from featc.compiler.automata.bimachine import NO_LINE, Bimachine, Candidates, Case
from featc.compiler.automata.patterns import UNREAD
from featc.compiler.automata.reachability import Reachability
from featc.compiler.rules.cases import ExpandedCase
from featc.compiler.rules.failure_report import FailureReport
from featc.compiler.rules.lowering import LoweredRule
from featc.compiler.rules.pairs import LinePairs
from featc.compiler.scopes.inventory import NODE_VALUE_SEPARATOR
from featc.compiler.scopes.phonemes import PhonemeScope
from featc.diagnostics import Diagnostic, DiagnosticCollector
from featc.phonology.prosody import HEAD, ROLE_BITS, STRESS_BITS, TAIL, TONE_BITS
from featc.runtime.dispatch import select_backend
from featc.runtime.stream import Stream
from featc.runtime.syllabifier import Syllabifier
from featc.syntax import tree
from featc.utils.arrays import Array, pack_bits, unpack_bits
from featc.utils.strings import normalize_nfc

# A reachable pair of a state of the rewrite transducer and a key.
_Cell = tuple[int, int]
_MAX_RELATED_LINES = 5
_MAX_COMPARED_EXAMPLES = 20


class RuleAudit:
    """Resolves precedence in every reachable cell. The `check_*` methods report what that has found.

    Args:
        rule: The lowered rule.
        bimachine: Its bimachine.
        reachability: The reachable cells of the bimachine.
        lines: The source line of each line id.
        syllabifier: The language's syllabifier, if the rule sees prosody.
        diagnostics: Where errors and warnings are reported.
    """

    def __init__(
        self,
        rule: LoweredRule,
        bimachine: Bimachine,
        reachability: Reachability,
        lines: Mapping[int, tree.Rewrite],
        syllabifier: Syllabifier | None,
        diagnostics: DiagnosticCollector,
    ) -> None:
        self._rule = rule
        self._bimachine = bimachine
        self._reachability = reachability
        self._lines = lines
        self._syllabifier = syllabifier
        self._diagnostics = diagnostics
        # The symbol that represents each class in an example.
        self._example_symbols = rule.partition.representatives
        # Whether some input reaches each cell, of shape `(left states, keys)`. A case can start only in a state
        # without pending steps.
        self._is_live = reachability.witness_arcs[: bimachine.left_state_count] >= 0
        # Each case that applies somewhere, with such a cell if its feature change results in no phoneme.
        self._applied_cases: dict[int, _Cell | None] = {}
        # For each case that applies somewhere, the classes that it then has first in scan order.
        self._first_classes: dict[int, set[int]] = defaultdict(set)
        # For each line, the lines that take precedence over it somewhere.
        self._shadowed_by: dict[int, set[int]] = defaultdict(set)
        # For each ambiguous line, two of its cases with different results, and a cell in which both match.
        self._conflicts: dict[int, tuple[int, int, _Cell]] = {}

        after_insertion = bimachine.states_after_insertion
        is_live_after_insertion = np.zeros_like(self._is_live)
        is_live_after_insertion[after_insertion[self._is_live], np.nonzero(self._is_live)[1]] = True
        identity = np.arange(bimachine.left_state_count)
        for key in np.flatnonzero(self._is_live.any(axis=0)).tolist():
            insertions = bimachine.insertion_candidates[key][:-1]  # Without the default case.
            rewrites = bimachine.rewrite_candidates[key][:-1]
            self._resolve_precedence(key, insertions, self._is_live[:, key], identity)
            self._resolve_precedence(key, rewrites, is_live_after_insertion[:, key], after_insertion[:, key])

    @property
    def has_failing_cases(self) -> bool:
        """Whether some input reaches a feature change that results in no phoneme."""
        return any(self._applied_cases.values())

    def restrict_inputs(self, is_possible: Array) -> RuleAudit:
        """Return the audit of the inputs that have only the symbols of `is_possible`, of shape `(symbols,)`."""
        partition = self._rule.partition
        symbol_ids = np.flatnonzero(is_possible)[::-1]  # Reversed, so that each class keeps its first symbol.
        example_symbols = np.full(partition.alphabet.size, -1)
        example_symbols[partition.class_ids[symbol_ids]] = symbol_ids[:, None]
        reachability = self._reachability.restrict_classes(example_symbols >= 0)
        audit = RuleAudit(self._rule, self._bimachine, reachability, self._lines, self._syllabifier, self._diagnostics)
        audit._example_symbols = example_symbols.tolist()
        return audit

    def _resolve_precedence(self, key: int, candidates: Candidates, is_live: Array, matching_states: Array) -> None:
        """Give each live left state to the first candidate that matches in it, and record the overlaps.

        Args:
            key: The key to analyze.
            candidates: Its insertions or its rewrites.
            is_live: Whether the candidates are ever matched in each left state, of shape `(left states,)`.
            matching_states: For each left state, the one in which the candidates are then matched.
        """
        if not candidates:
            return

        def find_cell(state_mask: int) -> _Cell:
            is_witness = unpack_bits(state_mask, len(is_live))[matching_states] & self._is_live[:, key]
            return int(is_witness.argmax()), key

        cases = self._bimachine.cases
        unassigned = pack_bits(is_live)
        assigned: Candidates = []
        for case_id, state_mask in candidates:
            line_id = cases[case_id].line_id
            for earlier_id, earlier_mask in assigned:
                if not state_mask & earlier_mask:
                    continue
                if cases[earlier_id].line_id != line_id:
                    self._shadowed_by[line_id].add(cases[earlier_id].line_id)
                elif line_id not in self._conflicts and self._have_different_results(earlier_id, case_id, key):
                    self._conflicts[line_id] = (earlier_id, case_id, find_cell(state_mask & earlier_mask))
            if state_mask & unassigned:
                assigned.append((case_id, state_mask & unassigned))
                self._first_classes[case_id].add(int(self._bimachine.key_classes[key]))
                if case_id not in self._applied_cases:
                    has_result = self._rule.case_origins[case_id].outputs is not None
                    self._applied_cases[case_id] = None if has_result else find_cell(state_mask & unassigned)
                unassigned &= ~state_mask

    def _have_different_results(self, first_id: int, second_id: int, key: int) -> bool:
        """Return whether two cases that both match at `key` have equal precedence and different results."""
        first_origin = self._rule.case_origins[first_id]
        second_origin = self._rule.case_origins[second_id]
        if len(first_origin.target) != len(second_origin.target) or first_origin.rank != second_origin.rank:
            return False
        if first_origin.is_syllabic:
            return first_origin.outputs != second_origin.outputs
        first_target = self._bimachine.cases[first_id].target
        second_target = self._bimachine.cases[second_id].target
        class_ids = [min(first & second or first) for first, second in zip(first_target, second_target, strict=True)]
        if class_ids:
            class_ids[0] = int(self._bimachine.key_classes[key])
        target = [self._rule.partition.representatives[class_id] for class_id in class_ids]
        if self._rule.direction == "leftward":
            target.reverse()

        def compute_result(case_id: int) -> list[tuple[int, int, int]] | None:
            outputs = self._rule.case_origins[case_id].outputs
            if outputs is None:
                return None
            return [(output.compute_symbol(target), output.prosody_mask, output.prosody_bits) for output in outputs]

        return compute_result(first_id) != compute_result(second_id)

    def _build_example(self, cell: _Cell) -> tuple[str, ...]:
        """Return the symbols of an input that reaches `cell`, with marks for its stress and tones."""
        partition = self._rule.partition
        symbols = self._rule.input_symbols
        class_ids = self._reachability.find_witness(*cell)
        symbol_ids = [self._example_symbols[class_id] for class_id in class_ids]
        view = self._rule.view
        if not self._syllabifier or not view.prosody or not view.prosody_mask:
            return tuple(normalize_nfc(symbols.names[symbol]) for symbol in symbol_ids)
        stream = Stream(np.array([symbols.pause, *symbol_ids, symbols.pause]), None)
        roles = self._syllabifier.syllabify(stream, select_backend(stream.symbols)).syllable_positions[1:] & ROLE_BITS
        has_combining_tone = view.prosody.has_combining_tone
        names: list[str] = []
        for symbol, class_id, role in zip(symbol_ids, class_ids, roles.tolist(), strict=False):
            prosody_bits = partition.annotations[class_id][1]
            if role != HEAD:
                is_accent = view.has_vowel_tones and role == TAIL and has_combining_tone[prosody_bits & TONE_BITS]
                prosody_bits &= TONE_BITS if is_accent else 0
            stress_mark = symbols.value_marks.get(prosody_bits & STRESS_BITS)
            tone_mark = symbols.value_marks.get(prosody_bits & TONE_BITS)
            names += filter(None, [stress_mark, symbols.names[symbol], tone_mark])
        return tuple(names)

    def _format_example(self, example: Sequence[str]) -> str:
        """Return `example` as running text for the spelling, and as a transcription for a rule."""
        if self._rule.is_spelling:
            return normalize_nfc("".join({"#": " ", "##": ", "}.get(name, name) for name in example))
        return " ".join(example)

    def check_ambiguity(self) -> None:
        """Report an error for each line that has two results at one position."""
        for line_id, (first_id, second_id, cell) in self._conflicts.items():
            example = self._build_example(cell)
            text = self._format_example(example)
            message = f"this line has two results for `{text}`"
            hint = "remove a member that the target repeats"
            first = self._rule.case_origins[first_id]
            second = self._rule.case_origins[second_id]
            for (name, first_value), (_, second_value) in zip(first.variables, second.variables, strict=True):
                if first_value != second_value:
                    values = f"`{first_value}` and `{second_value}`".replace(NODE_VALUE_SEPARATOR, " ")
                    message = f"`{name}` can be both {values} at one position, as in `{text}`"
                    hint = "narrow the context, so that only one segment can give the value"
                    break
            if self._rule.is_spelling and first.target != second.target:
                hint = "a lowercase letter matches its capital too; give the capital a separate line, above this one"
            span = self._lines[line_id].span
            self._diagnostics.add(Diagnostic("ambiguous-line", span, message, hint, example=example))

    def check_feature_changes(self, scope: PhonemeScope) -> None:
        """Report an error for each line whose feature change can result in no phoneme of `scope`."""
        cases_by_line: dict[int, list[ExpandedCase]] = defaultdict(list)
        failing_cells: dict[int, _Cell] = {}
        for case_id, cell in sorted(self._applied_cases.items()):
            origin = self._rule.case_origins[case_id]
            cases_by_line[origin.line_id].append(origin)
            if cell:
                failing_cells.setdefault(origin.line_id, cell)
        for line_id, cell in failing_cells.items():
            report = FailureReport(self._lines[line_id], cases_by_line[line_id], scope)
            self._diagnostics.add(report.create_diagnostic(self._build_example(cell)))

    def check_pairs(self, file: str, *, lenient: bool) -> Array | None:
        """Warn of the lines in `file` that change nothing. Return `Machine.pairs`, for a rule that may be `lenient`."""
        pairs = LinePairs(self._rule, self._first_classes, self._lines)
        pairs.check_identity_lines(set().union(*self._shadowed_by.values()), file, self._diagnostics)
        return pairs.build_table(lenient=lenient)

    def _find_applied_lines(self, *, has_result: bool) -> set[int]:
        """Return the lines of which some case applies with a result, or without one, according to `has_result`."""
        case_ids = (case_id for case_id, cell in self._applied_cases.items() if (cell is None) == has_result)
        return {self._rule.cases[case_id].line_id for case_id in case_ids}

    def check_ineffective_lines(self, change_audit: RuleAudit, file: str) -> None:
        """Warn of each line in `file` that can only fail, unless `change_audit` reports an error for it."""
        line_ids = self._find_applied_lines(has_result=False) - self._find_applied_lines(has_result=True)
        for line_id in sorted(line_ids - change_audit._find_applied_lines(has_result=False)):
            span = self._lines[line_id].span
            if span.file == file:
                message = "this line can never apply: none of its changes results in a phoneme"
                hint = "change more features, or add the phonemes"
                self._diagnostics.add_warning("ineffective-line", span, message, hint)

    def check_unreachable_lines(self, file: str) -> None:
        """Warn of each line in `file` that never applies. A parent's lines are often overridden on purpose."""
        cases = self._rule.cases
        applied_lines = {cases[case_id].line_id for case_id in self._applied_cases}
        for line_id in sorted({case.line_id for case in cases} - applied_lines):
            span = self._lines[line_id].span
            if span.file != file:
                continue
            # A line that is never a candidate lies inside longer targets, or has an impossible context.
            line_cases = [case for case in cases if case.line_id == line_id]
            shadowing = sorted(self._shadowed_by[line_id] or self._find_enclosing_lines(line_cases))
            related = [(self._lines[i].span, "this line takes precedence") for i in shadowing[:_MAX_RELATED_LINES]]
            hint = "move it up, or remove it" if shadowing else "no text has this context; correct or remove it"
            self._diagnostics.add_warning("unreachable-line", span, "this line can never apply", hint, *related)

    def _find_enclosing_lines(self, cases: Sequence[Case]) -> set[int]:
        """Return the applied lines whose target has, after its first symbol, a class that starts one of `cases`."""
        initial_classes = frozenset().union(*(case.target[0] for case in cases if case.target))
        applied = (self._bimachine.cases[case_id] for case_id in self._applied_cases)
        return {case.line_id for case in applied if any(initial_classes & classes for classes in case.target[1:])}

    def check_coverage(self) -> None:
        """Warn of each letter that has spelling lines, but a context in which none of them matches."""
        bimachine = self._bimachine
        symbols = self._rule.input_symbols
        line_ids = np.array([case.line_id for case in bimachine.cases])
        is_letter_key = bimachine.key_classes > UNREAD  # The classes up to `UNREAD` are reserved.
        # Of shape `(left states, keys)`: the reachable cells that read a letter, and in which no line applies.
        is_uncovered = self._is_live & is_letter_key & (line_ids[bimachine.rewrite_cases] == NO_LINE)
        for class_id in np.unique(bimachine.key_classes[is_uncovered.any(axis=0)]).tolist():
            # A letter that only starts a digraph, as `q` may, is not meant to occur alone.
            letter_lines = [
                case.line_id for case in self._rule.cases if len(case.target) == 1 and class_id in case.target[0]
            ]
            letter = normalize_nfc(symbols.names[self._rule.partition.representatives[class_id]])
            has_lowercase_form = letter != letter.lower() and letter.lower() in symbols.ids
            if letter_lines and not has_lowercase_form:
                cells = np.argwhere(is_uncovered & (bimachine.key_classes == class_id))[:_MAX_COMPARED_EXAMPLES]
                example = min((self._build_example((state, key)) for state, key in cells.tolist()), key=len)
                message = f"no line spells `{letter}` in a text such as `{self._format_example(example)}`"
                hint = f"add a line `{letter} -> …` without a context"
                self._diagnostics.add_warning("uncovered-letter", self._lines[min(letter_lines)].span, message, hint)
