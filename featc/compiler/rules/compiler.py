"""Runs the passes that compile the spelling and each rule to a machine, and caches the machines."""

import hashlib
import re
from collections.abc import Collection, MutableMapping, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import PurePath

import numpy as np

from featc import limits
from featc.compiler.automata.bimachine import Bimachine
from featc.compiler.automata.patterns import Context
from featc.compiler.automata.reachability import InputAcceptor, Reachability
from featc.compiler.automata.recognizer import SizeLimitError
from featc.compiler.inheritance import ResolvedModule
from featc.compiler.rules.audit import RuleAudit
from featc.compiler.rules.cases import ExpandedCase
from featc.compiler.rules.directed import validate_directed_rule
from featc.compiler.rules.expansion import expand_line
from featc.compiler.rules.lowering import LoweredRule
from featc.compiler.rules.named_sets import collect_named_sets
from featc.compiler.rules.options import RuleOptions, parse_rule_options
from featc.compiler.rules.pairs import check_lenient_search
from featc.compiler.rules.syllable_targets import has_syllable_target, list_target_properties
from featc.compiler.rules.tables import build_machine
from featc.compiler.rules.tiers import (
    restrict_view,
    validate_tier,
    validate_tier_cases,
    validate_tier_line,
)
from featc.compiler.rules.underlying import PossibleSymbols
from featc.compiler.rules.validation import validate_line
from featc.compiler.scopes.letters import LetterScope
from featc.compiler.scopes.phonemes import PhonemeScope
from featc.compiler.scopes.scope import Scope, get_source_text, list_line_contexts
from featc.compiler.scopes.view import ProsodyView
from featc.compiler.syllables.acceptor import build_input_acceptor
from featc.diagnostics import FeatError, Span
from featc.language import SourceLine
from featc.runtime.association import get_associator
from featc.runtime.machine import Machine
from featc.runtime.syllabifier import Syllabifier
from featc.syntax import tree
from featc.utils.strings import format_names, normalize_nfc

# The machines of rules that have no diagnostic, by a digest of everything they depend on. Their line ids start at 0.
MachineCache = MutableMapping[str, Machine]


class RuleCompiler:
    """Compiles the spelling and the rules of one language.

    Args:
        module: The language's declarations.
        scopes: A scope for each system, with the default system first.
        syllabifier: The language's syllabifier, if it has syllables.
        cache: The machines of an earlier compilation. It is cleared, and refilled with those of this one.

    Attributes:
        scopes: As given.
        default_scope: The scope of the default system.
        source_lines: The lines registered so far. A line's id is its index.
        plain_spellings: For each phoneme, the letters of the first context-free spelling line that gives it, or "".
    """

    def __init__(
        self,
        module: ResolvedModule,
        scopes: dict[str, PhonemeScope],
        syllabifier: Syllabifier | None,
        cache: MachineCache,
    ) -> None:
        self.syllabifier = syllabifier
        self.default_scope = next(iter(scopes.values()))
        self.source_lines: list[SourceLine] = []
        self.plain_spellings = [""] * self.default_scope.symbols.pad
        self._module = module
        self.scopes = scopes
        self._diagnostics = self.default_scope.diagnostics
        self._previous_cache = dict(cache)
        self._cache = cache
        cache.clear()

    def register_line(self, span: Span) -> int:
        """Append the text at `span` to `source_lines`, and return its line id."""
        text = re.sub(r"\s+", " ", normalize_nfc(get_source_text(span)))
        # The directory is omitted, so that a built file is the same wherever it was built.
        self.source_lines.append(SourceLine(PurePath(span.file).name, span.line, text))
        return len(self.source_lines) - 1

    def compile_spelling(self, lines: Sequence[tree.Rewrite], scope: LetterScope) -> Machine | None:
        """Return the machine of the spelling `lines`, which read the letters of `scope`, or None if it is too large."""
        lines_by_id = {self.register_line(line.span): line for line in lines}
        valid_lines = {i: line for i, line in lines_by_id.items() if validate_line(line, scope, self.default_scope)}
        cases, expanded_count = _expand_lines(valid_lines, scope, self.default_scope, scope.plain_view, lenient=False)
        self._record_plain_spellings(cases, scope)
        span = lines[0].span if lines else Span(self._module.file, 1)
        built = self._build_and_audit("spelling", span, cases, valid_lines, scope, scope.plain_view, RuleOptions())
        if built is None:
            return None
        machine, audit = built
        if expanded_count == len(lines) and not self._diagnostics.unparsed_names:  # A faulty line could cover a letter.
            audit.check_coverage()
        return machine

    def _record_plain_spellings(self, cases: Sequence[ExpandedCase], scope: LetterScope) -> None:
        for case in reversed(cases):
            is_context_free = case.where == (Context((), ()),) and not case.unless
            symbols = [output.compute_symbol([]) for output in case.outputs or ()]
            if case.target and is_context_free and len(symbols) == 1 and symbols[0] < len(self.plain_spellings):
                self.plain_spellings[symbols[0]] = normalize_nfc("".join(map(scope.get_representative, case.target)))

    def compile_rule(self, rule: tree.Rule, possible_symbols: PossibleSymbols) -> Machine | None:
        """Return the machine of `rule`, from the cache if possible, or None after an error.

        The rule must have a result for `possible_symbols`. Its machine does not depend on them.
        """
        first_line_id = len(self.source_lines)
        lines = {self.register_line(line.span): line for line in rule.lines}
        # The rule's file decides which warnings it gets, and which names shadow which.
        location = (rule.span.file == self._module.file, rule.span.file == self.default_scope.prosody_file)
        digest = _compute_digest((self._environment_digest, location, tree.strip_spans(rule)))
        cached = self._previous_cache.get(digest)
        if cached and not possible_symbols.may_fail(cached):
            self._cache[digest] = cached
            for line in rule.lines:  # Walking the patterns marks their classes as used.
                list(self.default_scope.walk_elements([*line.target, *line.result, *list_line_contexts(line)]))
            list(self.default_scope.walk_elements(rule.tier[:1]))
            machine: Machine | None = _shift_line_ids(cached, first_line_id)
        else:
            diagnostic_count = self._diagnostics.count
            machine = self._compile_uncached(rule, lines, possible_symbols)
            if machine and self._diagnostics.count == diagnostic_count and not self._diagnostics.failed:
                self._cache[digest] = _shift_line_ids(machine, -first_line_id)
        if machine:
            check_lenient_search(machine, lines, self.default_scope)
        return machine

    @cached_property
    def _environment_digest(self) -> str:
        """A digest of everything outside a rule that its machine depends on."""
        inventories = {name: scope.inventory for name, scope in self.scopes.items()}
        systems = [
            (name, inventory.bundles, inventory.features.axes, inventory.features.nodes, inventory.dependencies)
            for name, inventory in inventories.items()
        ]
        prosody_file = self.default_scope.prosody_file
        classes = [(tree.strip_spans(node), node.span.file == prosody_file) for node in self._module.classes.values()]
        return _compute_digest((systems, self.default_scope.symbols, classes, tree.strip_spans(self._module.syllables)))

    def _compile_uncached(
        self, rule: tree.Rule, lines: dict[int, tree.Rewrite], possible_symbols: PossibleSymbols
    ) -> Machine | None:
        """Validate, expand, build and audit `rule`, with its `lines` by id. Return None if it cannot be built."""
        options = parse_rule_options(rule, self.scopes, self._diagnostics)
        if options is None:
            return None
        scope = self.scopes[options.system] if options.system else self.default_scope
        symbols = scope.symbols
        if missing := [symbols.names[i] for i in symbols.abstract_ids if i not in scope.inventory.bundles]:
            message = f"this rule reads a system that lacks the abstract {format_names(missing)}"
            hint = "give them features there, or add `in SYSTEM` to the rule"
            self._diagnostics.add_error("missing-abstract-phoneme", rule.name.span, message, hint)
            return None
        lines = {line_id: line for line_id, line in lines.items() if validate_line(line, scope, scope)}
        if tier := options.tier:
            if not validate_tier(tier, scope):
                return None
            lines = {line_id: line for line_id, line in lines.items() if validate_tier_line(line, tier, scope)}
        _check_target_kinds(lines.values(), scope)
        view = _choose_view(lines.values(), scope, options, self.syllabifier)
        cases, _ = _expand_lines(lines, scope, scope, view, lenient=options.lenient)
        if tier and not validate_tier_cases(cases, lines, scope):
            return None
        if not scope.inventory.is_complete:
            return None
        if not validate_directed_rule(rule, cases, lines, tier, options.direction, scope):
            return None
        built = self._build_and_audit(
            rule.name.text, rule.name.span, cases, lines, scope, view, options, possible_symbols
        )
        return _attach_named_sets(built[0], _list_patterns(lines.values(), tier), scope) if built else None

    def _build_and_audit(
        self,
        name: str,
        span: Span,
        cases: Sequence[ExpandedCase],
        lines: dict[int, tree.Rewrite],
        input_scope: Scope,
        view: ProsodyView,
        options: RuleOptions,
        possible_symbols: PossibleSymbols | None = None,
    ) -> tuple[Machine, RuleAudit] | None:
        """Build the machine for `cases` and report its faults. Return None if it exceeds a size limit.

        Its feature changes are checked on `possible_symbols`, by default on all.
        """
        symbols = input_scope.symbols
        syllabifier = self.syllabifier if view.properties else None
        if syllabifier:  # The syllabifier's classes determine which inputs are possible.
            base_signatures = syllabifier.classes[: symbols.size].tolist()
        elif isinstance(input_scope, LetterScope):  # Warnings name individual letters.
            base_signatures = list(range(symbols.size))
        else:
            base_signatures = [0] * symbols.size
        try:
            rule = LoweredRule(cases, symbols, self.default_scope.symbols, view, options.direction, base_signatures)
            bimachine = Bimachine(
                rule.cases,
                rule.default_steps,
                rule.partition.alphabet,
                options.direction,
                optional=options.optional,
                refine_left=rule.track_prosody_updates,
            )
            reachability = Reachability(bimachine, _build_rule_acceptor(syllabifier, rule) if syllabifier else None)
            machine = build_machine(name, rule, bimachine, reachability.is_reachable)
            audit = RuleAudit(rule, bimachine, reachability, lines, syllabifier, self._diagnostics)
            change_audit = audit
            if possible_symbols and audit.has_failing_cases:
                change_audit = audit.restrict_inputs(possible_symbols.compute_mask())
        except SizeLimitError:
            message = (
                f"`{name}` exceeds the limit of {limits.MAX_STATES:,} states, {limits.MAX_TABLE_CELLS:,} table cells "
                f"or {limits.MAX_AUTOMATON_STEPS:,} construction steps"
            )
            hint = "split it into several rules, or shorten contexts such as `V [] [] []` and `[αsegment] []*`"
            self._diagnostics.add_error("automaton-too-large", span, message, hint)
            return None
        audit.check_ambiguity()
        if isinstance(input_scope, PhonemeScope):
            change_audit.check_feature_changes(input_scope)
            machine = replace(machine, pairs=audit.check_pairs(self._module.file, lenient=options.lenient))
        audit.check_ineffective_lines(change_audit, self._module.file)
        audit.check_unreachable_lines(self._module.file)
        return machine, audit


def _compute_digest(value: object) -> str:
    return hashlib.sha256(repr(value).encode()).hexdigest()


def _shift_line_ids(machine: Machine, shift: int) -> Machine:
    pairs = None if machine.pairs is None else machine.pairs + np.array([shift, 0, 0, 0], machine.pairs.dtype)
    return replace(machine, lines=np.where(machine.lines >= 0, machine.lines + shift, machine.lines), pairs=pairs)


def _check_target_kinds(lines: Collection[tree.Rewrite], scope: PhonemeScope) -> None:
    """Reject mixed syllable and phoneme targets. Their lengths are in different units, so longest match would fail."""
    syllable_lines = [line for line in lines if has_syllable_target(line.target, scope)]
    if 0 < len(syllable_lines) < len(lines):
        message = "this line rewrites syllables, and another of its rule rewrites phonemes"
        hint = "put them in two rules, in the order in which they should apply"
        scope.diagnostics.add_error("mixed-targets", syllable_lines[0].span, message, hint)


def _list_patterns(lines: Collection[tree.Rewrite], tier: tree.Element | None) -> list[tree.Element]:
    """Return the elements that a rule matches against its input: its `tier`, and those of its `lines`."""
    elements = [element for line in lines for element in (*line.target, *list_line_contexts(line))]
    return [tier, *elements] if tier else elements


def _choose_view(
    lines: Collection[tree.Rewrite], scope: PhonemeScope, options: RuleOptions, syllabifier: Syllabifier | None
) -> ProsodyView:
    """Return the smallest view with which `lines` can be matched, on the tier of `options`."""
    direction = options.direction
    properties = scope.find_prosodic_properties(_list_patterns(lines, options.tier))
    properties.update(*(list_target_properties(line, scope) for line in lines))
    matrices = (element for line in lines for element in line.result if isinstance(element, tree.Matrix))
    if direction and any(properties & scope.get_prosodic_features(matrix).keys() for matrix in matrices):
        properties |= {"role", "edges"}  # These delimit the syllable that a new stress or tone applies to.
    if syllabifier and "tone" in properties and get_associator(syllabifier, scope.symbols.prosody).has_vowel_tones:
        properties |= {"role", "vowel-tone"}
    view = ProsodyView(scope.symbols.size, scope.symbols.prosody, frozenset(properties))
    return restrict_view(view, options.tier, scope) if options.tier else view


def _expand_lines(
    lines: dict[int, tree.Rewrite], input_scope: Scope, output_scope: PhonemeScope, view: ProsodyView, *, lenient: bool
) -> tuple[list[ExpandedCase], int]:
    """Return the cases of `lines`, and the number of lines that were expanded without an error."""
    cases: list[ExpandedCase] = []
    expanded_count = 0
    for line_id, line in lines.items():
        if len(cases) > limits.MAX_RULE_CASES:  # Lowering will report this.
            break
        line_cases = expand_line(line, line_id, input_scope, output_scope, view, lenient=lenient)
        if line_cases is not None:
            cases += line_cases
            expanded_count += 1
    return cases, expanded_count


def _build_rule_acceptor(syllabifier: Syllabifier, rule: LoweredRule) -> InputAcceptor:
    """Return the acceptor of the syllabifier's possible outputs, over the symbol classes of `rule`."""
    view = rule.view
    acceptor = build_input_acceptor(syllabifier, view, rule.direction != "leftward")
    annotation_count = len(view.annotation_ids)
    first_columns = syllabifier.classes[: view.symbol_count].astype(int) * annotation_count
    columns = np.empty(rule.partition.alphabet.size, int)
    # Reversed, so that a reserved symbol, which has one class for all annotations, ends up with annotation 0.
    for annotation_id in reversed(range(annotation_count)):
        columns[rule.partition.class_ids[:, annotation_id]] = first_columns + annotation_id
    return InputAcceptor(acceptor.transitions[:, columns], acceptor.is_accepting)


def _attach_named_sets(machine: Machine, patterns: Sequence[tree.Element], scope: PhonemeScope) -> Machine | None:
    """Return `machine` with the sets of phonemes that `patterns` name, or None after an error."""
    try:
        texts_by_set = collect_named_sets(patterns, scope)
    except FeatError as error:
        scope.diagnostics.add(*error.diagnostics)
        return None
    is_member = np.zeros((len(texts_by_set), scope.symbols.pad), bool)
    for row, phonemes in zip(is_member, texts_by_set, strict=True):
        row[list(phonemes)] = True
    sets = np.packbits(is_member, axis=1) if texts_by_set else None
    return replace(machine, set_names=tuple(texts_by_set.values()), sets=sets)
