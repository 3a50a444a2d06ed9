"""Expands a rewrite line into cases: one for each assignment of its variables and each way to compute its result.

A phoneme that is copied or changed needs no separate case, because the machine looks its result up at run time.
"""

from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import product
from math import prod

from featc import limits
from featc.compiler.automata.patterns import SYLLABLE_EDGE, Context, is_satisfiable
from featc.compiler.rules.cases import ExpandedCase
from featc.compiler.rules.optional_elements import has_optional, unwrap_optional
from featc.compiler.rules.results import ElementMatch, NoPhonemeError, ResultResolver
from featc.compiler.rules.segment_variables import check_segment_assignments, narrow_segment_domains
from featc.compiler.rules.syllable_values import split_by_values
from featc.compiler.rules.validation import strip_empty
from featc.compiler.scopes.features import Variable
from featc.compiler.scopes.inventory import NO_PHONEME
from featc.compiler.scopes.phonemes import PhonemeScope
from featc.compiler.scopes.scope import Alternative, Bindings, Scope, get_source_text, list_line_contexts
from featc.compiler.scopes.view import ProsodyView
from featc.diagnostics import FeatError, Span, make_error
from featc.phonology.prosody import EDGE_AFTER, EDGE_BEFORE
from featc.syntax import tree
from featc.utils.strings import normalize_nfc

# For each element of a target: the index of a member of its set, and the alternative that matches.
_TargetChoice = tuple[tuple[int, Alternative], ...]
# The value of each variable.
_Assignment = dict[str, str]


def expand_line(
    line: tree.Rewrite,
    line_id: int,
    input_scope: Scope,
    output_scope: PhonemeScope,
    view: ProsodyView,
    *,
    lenient: bool,
) -> list[ExpandedCase] | None:
    """Enumerate the cases of a line.

    Args:
        line: A line that `validate_line` accepts.
        line_id: Its id.
        input_scope: The scope of its target and contexts.
        output_scope: The scope of its result. It is `input_scope` itself, except in the spelling.
        view: The prosodic properties that its rule sees.
        lenient: Whether to omit the cases in which a feature change results in no phoneme.

    Returns:
        The cases, or None after an error has been reported.
    """
    try:
        return list(_LineExpander(line, line_id, input_scope, output_scope, view, lenient).iterate_cases())
    except FeatError as error:
        input_scope.diagnostics.add(*error.diagnostics)
        return None


class _LineExpander:
    def __init__(
        self,
        line: tree.Rewrite,
        line_id: int,
        input_scope: Scope,
        output_scope: PhonemeScope,
        view: ProsodyView,
        lenient: bool,
    ) -> None:
        self.line = line
        self.line_id = line_id
        self.input_scope = input_scope
        self.output_scope = output_scope
        self.view = view
        self.lenient = lenient
        self.is_spelling = input_scope is not output_scope
        self.target = strip_empty(line.target)
        self.context_elements = list_line_contexts(line)
        self.result = ResultResolver(self.target, strip_empty(line.result), input_scope, output_scope)
        # A back-reference in the target or a context tests for equality, so each symbol of its element needs a case.
        input_elements = input_scope.walk_elements([*self.target, *self.context_elements])
        self.referenced_indices = {element.number - 1 for element in input_elements if isinstance(element, tree.Copy)}
        self.marks = self._find_marks([*self.target, *line.result])
        self.optional_indices = [i for i, element in enumerate(self.target) if has_optional(element, input_scope)]
        self.remaining_budget = limits.MAX_RULE_CASES
        self.satisfiable_elements: set[tree.Element] = set()
        self.assignments: list[_Assignment] = []
        self._signature_functions: dict[int, Callable[[int], Hashable] | None] = {}

    def iterate_cases(self) -> Iterator[ExpandedCase]:
        """Yield a case for each assignment of variables and each choice of target with a possible context."""
        line = self.line
        self._check_variables_bound()
        variables = self._find_variables([*self.target, *line.result, *self.context_elements])
        domains = {name: domain for name, (_, domain) in variables.items()}
        # A variable that occurs only after `unless` is existential: any value of it blocks the line.
        bound = self._find_variables([*self.target, *tree.list_context_elements(line.where)])
        free_domains = {name: domains[name] for name in domains if name not in bound}
        free_assignments = self._list_assignments(free_domains, line.unless)
        where_nodes = line.where or (tree.Context(line.span, (), ()),)
        bound_domains = {name: domains[name] for name in domains if name in bound}
        self.assignments = self._list_assignments(bound_domains, where_nodes)
        has_case = False
        has_result = False
        for assignment in self.assignments:
            contexts = None
            for choice, bindings in self._iterate_targets(Bindings(self.view, assignment), ()):
                if contexts is None or self.referenced_indices:
                    where = self._resolve_contexts(where_nodes, bindings, [{}])
                    contexts = (where, self._resolve_contexts(line.unless, bindings, free_assignments))
                self.satisfiable_elements.update(self.target)
                if contexts[0] and (case := self._build_case(choice, assignment, *contexts)):
                    has_case = True
                    has_result |= case.outputs is not None
                    if case.outputs is not None or not self.lenient:
                        yield from self._split_case(case)
        self._warn_of_unsatisfiable_elements()
        if self.lenient and has_case and not has_result:
            message = "this line can never apply: none of its changes results in a phoneme"
            hint = "change more features, or add the phonemes"
            self.input_scope.diagnostics.add_warning("ineffective-line", line.span, message, hint)

    def _split_case(self, case: ExpandedCase) -> Iterator[ExpandedCase]:
        """Yield `case`, or a case for each stress and tone that its deleted syllables pass on."""
        if not case.is_syllabic:
            yield case
            return
        for part in split_by_values(case, self.view, self.line.span):
            self._consume_budget(len(part.target))
            yield part

    def _consume_budget(self, case_count: int) -> None:
        self.remaining_budget -= case_count
        if self.remaining_budget < 0:
            message = f"this line has more than {limits.MAX_RULE_CASES:,} cases"
            hint = "use fewer variables and comparisons, or smaller sets"
            raise make_error("too-many-cases", self.line.span, message, hint)

    # Variables

    def _find_variables(self, elements: Iterable[tree.Element]) -> dict[str, tuple[Span, list[str]]]:
        """Return each variable's first use and its domain, which is the values that all its axes share."""
        variables: dict[str, tuple[Span, list[str]]] = {}
        if self.is_spelling:
            return variables
        for matrix in self.output_scope.walk_elements(elements):
            for name, axis_values in self._iterate_variables(matrix) if isinstance(matrix, tree.Matrix) else ():
                span, domain = variables.get(name, (matrix.span, axis_values))
                value_set = set(axis_values)
                domain = [value for value in domain if value in value_set]
                if not domain:
                    message = f"`{name}` is used on axes that share no value"
                    hint = "use another Greek letter for one of them"
                    raise make_error("disjoint-variable-domains", matrix.span, message, hint)
                variables[name] = (span, domain)
        return variables

    def _iterate_variables(self, matrix: tree.Matrix) -> Iterator[tuple[str, list[str]]]:
        """Yield the name of each variable in `matrix`, with the values of its axis."""
        scope = self.output_scope
        for variable in scope.resolve_terms(matrix).segments:
            yield variable.name, list(scope.segment_ids)
        for axis, value in scope.get_features(matrix).items():
            if isinstance(value, Variable):
                yield value.name, scope.inventory.get_domain(axis)
        for axis, value in scope.get_prosodic_features(matrix).items():
            if isinstance(value, Variable):
                yield value.name, list(scope.prosody.axes[axis].values)

    def _check_variables_bound(self) -> None:
        """Check that each variable of the result gets a value, whichever context matches."""
        patterns = [[*self.target, *tree.list_context_elements([context])] for context in self.line.where]
        for name, (span, _) in self._find_variables(self.line.result).items():
            if not all(name in self._find_variables(pattern) for pattern in patterns or [list(self.target)]):
                hint = "use it in the target, or in every context"
                raise make_error("unbound-variable", span, f"the variable `{name}` is unbound", hint)

    def _list_assignments(self, domains: dict[str, list[str]], contexts: Sequence[tree.Context]) -> list[_Assignment]:
        """Return the assignments of `domains`, without phonemes with which none of `contexts` can match."""
        if domains:
            patterns = [[*self.target, *context.left, *context.right] for context in contexts]
            domains = narrow_segment_domains(domains, patterns, self.output_scope)
            check_segment_assignments(domains.values(), self.line.span, self.output_scope)
        self._consume_budget(prod(map(len, domains.values())))
        return [dict(zip(domains, values, strict=True)) for values in product(*domains.values())]

    # The target

    def _iterate_targets(
        self, bindings: Bindings, prefix: _TargetChoice, *, has_failed: bool = False
    ) -> Iterator[tuple[_TargetChoice, Bindings]]:
        """Yield each way to extend `prefix` to the whole target, with the back-references that it binds.

        `has_failed` is whether a change of the prefix results in no phoneme. The rest then need not be partitioned.
        """
        index = len(prefix)
        if index == len(self.target):
            yield prefix, bindings
            return
        for member_index, alternatives in enumerate(self._list_members(index, bindings)):
            for alternative in alternatives:
                if len(alternative) > limits.MAX_REWRITE_LENGTH:
                    message = f"a target has at most {limits.MAX_REWRITE_LENGTH} letters"
                    raise make_error("rewrite-too-long", self.line.span, message, "make it an exception")
                for part in product(*(self._partition_labels(labels, index, has_failed) for labels in alternative)):
                    self._consume_budget(1)
                    yield from self._iterate_targets(
                        self._bind_copy(bindings, index, part) if index in self.referenced_indices else bindings,
                        (*prefix, (member_index, part)),
                        has_failed=has_failed or self._has_failing_change(part, index, bindings.variables),
                    )

    def _bind_copy(self, bindings: Bindings, index: int, alternative: Alternative) -> Bindings:
        """Bind the back-reference to the element at `index`. It matches the same symbols with any prosody."""
        copy = tuple(
            labels if labels == SYLLABLE_EDGE else self.view.make_labels(self.view.strip_annotations(labels))
            for labels in alternative
        )
        return replace(bindings, copies={**bindings.copies, index + 1: copy})

    def _list_members(self, index: int, bindings: Bindings) -> list[list[Alternative]]:
        """Return the alternatives of the target's element at `index`, by member if it is paired with the result."""
        scope = self.input_scope
        element = self.target[index]
        if index not in self.result.paired_sets.values():
            return [scope.list_alternatives(element, bindings)]
        members = scope.list_members(unwrap_optional(element), bindings)
        self.result.check_set_size(index, len(members), bindings.variables)
        return [*members, [()]] if isinstance(element, tree.Optional) else members

    def _partition_labels(self, labels: frozenset[int], index: int, has_failed: bool) -> list[frozenset[int]]:
        """Split the `labels` of the target's element at `index` into groups that can share a case."""
        if index not in self._signature_functions:
            self._signature_functions[index] = self._make_signature_function(index)
        get_signature = self._signature_functions[index]
        is_irrelevant = has_failed and index not in self.referenced_indices and not self.input_scope.symbols.boundaries
        if labels == SYLLABLE_EDGE or get_signature is None or is_irrelevant:
            return [labels]
        groups: dict[Hashable, list[frozenset[int]]] = {}
        for symbol, symbol_labels in self.view.group_by_symbol(labels).items():
            groups.setdefault(get_signature(symbol), []).append(symbol_labels)
        return [frozenset().union(*group) for group in groups.values()]

    def _make_signature_function(self, index: int) -> Callable[[int], Hashable] | None:
        """Return a function that is equal for symbols that can share a case at `index`, or None if all can."""
        symbols = self.input_scope.symbols
        is_referenced = index in self.referenced_indices
        if self.result.rewrites_syllable:
            return None
        if self.is_spelling:
            return (lambda symbol: symbols.names[symbol].lower()) if is_referenced else None
        changes = dict.fromkeys(
            change
            for matrix in self.result.find_matrices(index)
            for assignment in self.assignments
            if (change := self.result.resolve_change(matrix, assignment))
        )
        # If some element of the target is not copied, its stress and tone move to a vowel, so vowels are distinct.
        copies_all = set(self.result.sources.values()) >= set(range(len(self.target)))
        vowels = frozenset(symbols.prosody.vowels if symbols.prosody and symbols.value_marks and not copies_all else ())
        if not (is_referenced or changes or vowels or symbols.boundaries):
            return None

        def get_signature(symbol: int) -> Hashable:
            if is_referenced or (symbol > symbols.pad and symbol not in symbols.abstract_ids):
                return symbol
            results = [change.results[symbol] for change in changes]
            if NO_PHONEME in results and not self.lenient:  # An error message may have to name this symbol.
                return symbol
            # Two assignments must give equal results for all symbols of a group, or for none.
            equalities = [NO_PHONEME if result == NO_PHONEME else results.index(result) for result in results]
            return tuple(equalities), tuple(phoneme in vowels for phoneme in (symbol, *results))

        return get_signature

    def _has_failing_change(self, alternative: Alternative, index: int, variables: Mapping[str, str]) -> bool:
        """Return whether a change of the target's element at `index` results in no phoneme for `alternative`."""
        if len(alternative) != 1 or alternative[0] == SYLLABLE_EDGE:
            return False
        changes = (self.result.resolve_change(matrix, variables) for matrix in self.result.find_matrices(index))
        return any(
            change and change.results[self.view.get_first_symbol(alternative[0])] == NO_PHONEME for change in changes
        )

    def _build_case(
        self, choice: _TargetChoice, assignment: _Assignment, where: tuple[Context, ...], unless: tuple[Context, ...]
    ) -> ExpandedCase | None:
        """Return the case for one choice of the target, or None if no input can match it."""
        target, matches = self._flatten_target(choice)
        if not all(target):
            return None
        case = ExpandedCase(
            self.line_id,
            tuple(target),
            None,
            where,
            unless,
            tuple(assignment.items()),
            is_syllabic=self.result.rewrites_syllable,
            rank=tuple(-len(choice[index][1]) for index in self.optional_indices),
        )
        try:
            outputs = self.result.build_outputs(matches, list(map(self.view.get_first_symbol, target)), assignment)
        except NoPhonemeError as error:
            return replace(case, failed_change=error.failure, failed_index=error.target_index)
        return replace(case, outputs=outputs, removed_breaks=self._find_removed_breaks(choice))

    def _find_removed_breaks(self, choice: _TargetChoice) -> frozenset[int]:
        """Return the gaps of the target at which `choice` has a syllable edge that the result does not copy."""
        gaps = set()
        symbol_count = 0
        for index, (_, alternative) in enumerate(choice):
            for labels in alternative:
                if labels != SYLLABLE_EDGE:
                    symbol_count += 1
                elif index not in self.result.sources.values():
                    gaps.add(symbol_count)
        return frozenset(gaps) if symbol_count else frozenset()

    def _flatten_target(self, choice: _TargetChoice) -> tuple[list[frozenset[int]], list[ElementMatch]]:
        """Concatenate the label sets of `choice`. A syllable edge becomes a condition on an adjacent symbol."""
        target: list[frozenset[int]] = []
        matches = []
        follows_edge = False
        for member_index, alternative in choice:
            start = len(target)
            for labels in alternative:
                if labels != SYLLABLE_EDGE:
                    target.append(self._require_edge(labels, EDGE_BEFORE) if follows_edge else labels)
                follows_edge = labels == SYLLABLE_EDGE
            matches.append(ElementMatch(member_index, range(start, len(target)), is_absent=not alternative))
        if self.target and not target:
            return self._resolve_empty_target(), matches
        if len(target) > limits.MAX_TARGET_SYMBOLS:
            message = f"a target matches at most {limits.MAX_TARGET_SYMBOLS} symbols, but this matches {len(target):,}"
            raise make_error("rewrite-too-long", self.line.span, message, "split it")
        if follows_edge:
            target[-1] = self._require_edge(target[-1], EDGE_AFTER)
        return target, matches

    def _resolve_empty_target(self) -> list[frozenset[int]]:
        """Return the labels of the written break for `. -> ∅`. Any other target must match at least one symbol."""
        if self.optional_indices:
            message = "this target can match no symbol at all"
            hint = "make one element obligatory, or insert with `∅ -> …`"
            raise make_error("empty-optional-target", self.line.span, message, hint)
        if len(self.target) > 1 or strip_empty(self.line.result):
            message = "`.` matches no symbol, so it cannot be replaced"
            hint = "insert with `∅ -> … / . _`, or remove a written break with `. -> ∅`"
            raise make_error("edge-as-target", self.line.span, message, hint)
        return [self.view.make_labels([self.input_scope.symbols.syllable_break])]

    def _require_edge(self, labels: frozenset[int], edge_flag: int) -> frozenset[int]:
        return self.view.filter_labels(labels, lambda position, _: position & edge_flag)

    # The contexts

    def _find_marks(self, elements: Iterable[tree.Element]) -> frozenset[int]:
        """Return the ids of the marks that `elements` name."""
        scope = self.output_scope
        if self.is_spelling or not scope.symbols.marks:
            return frozenset()
        words = (element for element in scope.walk_elements(elements) if isinstance(element, tree.Word))
        return frozenset(scope.symbols.mark_ids).intersection(map(scope.get_symbol_id, words))

    def _resolve_contexts(
        self, nodes: Sequence[tree.Context], bindings: Bindings, free_assignments: Sequence[_Assignment]
    ) -> tuple[Context, ...]:
        """Return the satisfiable contexts of `nodes`, under `bindings` extended by each of `free_assignments`."""
        scope = self.input_scope
        contexts = []
        for node, assignment in product(nodes, free_assignments):
            self._consume_budget(1)
            elements = node.left + node.right
            marks = self.marks | self._find_marks(elements)
            context_bindings = replace(bindings, variables={**bindings.variables, **assignment}, marks=marks)
            left = scope.resolve_pattern(node.left, context_bindings)
            right = scope.resolve_pattern(node.right, context_bindings)
            items = zip(elements, left + right, strict=True)
            self.satisfiable_elements.update(element for element, item in items if is_satisfiable((item,)))
            if is_satisfiable(left + right):
                contexts.append(Context(left, right, self.view.make_labels(set(scope.symbols.mark_ids) - marks)))
        return tuple(dict.fromkeys(contexts))

    def _warn_of_unsatisfiable_elements(self) -> None:
        if not self.output_scope.inventory.is_complete:
            return
        if self.target and self.target[0] not in self.satisfiable_elements:
            spans = [self.target[0].span.extend_to(self.target[-1].span)]
        else:
            spans = [element.span for element in self.context_elements if element not in self.satisfiable_elements]
        hint = "no target names such a letter" if self.is_spelling else "check its features, or remove it"
        for span in spans:
            message = f"`{normalize_nfc(get_source_text(span))}` matches nothing"
            self.input_scope.diagnostics.add_warning("matches-nothing", span, message, hint)
