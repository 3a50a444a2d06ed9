"""Resolves the right side of a rewrite line to `Output`s, given what each element of its target has matched."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from featc.compiler.rules.alphabet import is_phoneme
from featc.compiler.rules.cases import FailedChange, Output
from featc.compiler.rules.optional_elements import unwrap_optional
from featc.compiler.rules.syllable_targets import has_syllable_target
from featc.compiler.scopes.features import substitute_variables
from featc.compiler.scopes.inventory import NO_PHONEME, FeatureChange
from featc.compiler.scopes.phonemes import PhonemeScope
from featc.compiler.scopes.scope import Bindings, Scope
from featc.compiler.syllables.settings import encode_prosody
from featc.diagnostics import make_error
from featc.syntax import tree
from featc.utils.strings import format_count


class ElementMatch(NamedTuple):
    """What one element of a target has matched.

    Attributes:
        member_index: The index of the matching member, if the element is a set that is paired with the result.
        symbol_indices: The indices of its symbols in the whole target.
        is_absent: Whether it is an optional element that has matched nothing.
    """

    member_index: int
    symbol_indices: range
    is_absent: bool


class NoPhonemeError(Exception):
    """A feature change results in no phoneme.

    Attributes:
        failure: The phoneme and the change.
        target_index: The index of the phoneme in the target, or 0 if it is a constant.
    """

    def __init__(self, failure: FailedChange, target_index: int) -> None:
        super().__init__(failure.change.text)
        self.failure = failure
        self.target_index = target_index


class ResultResolver:
    """The right side of one line.

    Args:
        target: The elements of the line's target.
        result: The elements of its result.
        input_scope: The scope of the target.
        output_scope: The scope of the result.

    Attributes:
        rewrites_syllable: Whether the target consists of syllables.
        paired_sets: For the index of each set in the result, the index of its partner in the target.
        sources: For the index of each copy or matrix in the result, the index of the target element that it reads.

    Raises:
        FeatError: If the result has more sets than the target.
    """

    def __init__(
        self,
        target: Sequence[tree.Element],
        result: Sequence[tree.Element],
        input_scope: Scope,
        output_scope: PhonemeScope,
    ) -> None:
        self._elements = result
        self._scope = output_scope
        self._is_spelling = input_scope is not output_scope
        self._member_cache: dict[tuple[int, tuple[tuple[str, str], ...]], list[list[int]]] = {}
        self.rewrites_syllable = has_syllable_target(target, input_scope)
        target_sets = [
            index
            for index, element in enumerate(map(unwrap_optional, target))
            if isinstance(element, tree.Set) or input_scope.classes.get_definition(element)
        ]
        result_sets = [index for index, element in enumerate(result) if self._is_set(element)]
        if len(result_sets) > len(target_sets):
            span = result[result_sets[len(target_sets)]].span
            hint = "write one phoneme or a matrix. A set inside a matrix does not pair; match its features in a context"
            raise make_error("unpaired-set", span, "this set has no set in the target to pair with", hint)
        self.paired_sets = dict(zip(result_sets, target_sets, strict=False))
        self.sources: dict[int, int] = {}
        for index, element in enumerate(result):
            if isinstance(element, tree.Matrix) and output_scope.resolve_terms(element).segments:
                continue
            bases = output_scope.resolve_terms(element).others if isinstance(element, tree.Matrix) else [element]
            if not bases:
                self.sources[index] = index
            elif isinstance(bases[0], tree.Copy):
                self.sources[index] = bases[0].number - 1

    def _is_set(self, element: tree.Element) -> bool:
        definition = self._scope.classes.get_definition(element)
        return isinstance(element, tree.Set) or (definition is not None and not isinstance(definition, tree.Sequence))

    def resolve_change(self, matrix: tree.Matrix, variables: Mapping[str, str]) -> FeatureChange | None:
        """Return the change that `matrix` makes under `variables`, or None if it sets no feature of the system."""
        bundle = dict(self._scope.list_axis_values(matrix, variables))
        if not bundle:
            return None
        inventory = self._scope.inventory
        # A node's variable leaves its dependent axes free. An axis that the matrix names itself is never free.
        copied_axes = bundle.keys() - self._scope.get_features(matrix).keys() if inventory.features.nodes else ()
        return inventory.compute_change(bundle, copied_axes)

    def find_matrices(self, target_index: int) -> list[tree.Matrix]:
        """Return the matrices of the result that change the target's element at `target_index`."""
        elements = (self._elements[index] for index, source in self.sources.items() if source == target_index)
        return [element for element in elements if isinstance(element, tree.Matrix)]

    def check_set_size(self, target_index: int, member_count: int, variables: Mapping[str, str]) -> None:
        """Check that a set of the target has as many members as its partner in the result.

        Args:
            target_index: The index of the set in the target.
            member_count: Its number of members.
            variables: The values of the line's variables.

        Raises:
            FeatError: If the sizes differ.
        """
        for index, partner_index in self.paired_sets.items():
            if partner_index == target_index and member_count != (size := len(self._get_members(index, variables))):
                message = (
                    f"this set has {format_count(size, 'member')}, but its partner in the target has {member_count}"
                )
                hint = "pair them one to one; a result may repeat members"
                raise make_error("set-size-mismatch", self._elements[index].span, message, hint)

    def _get_members(self, index: int, variables: Mapping[str, str]) -> list[list[int]]:
        """Return `_resolve_members` of the result's element at `index`, from a cache."""
        key = (index, tuple(variables.items()))
        if key not in self._member_cache:
            self._member_cache[key] = self._resolve_members(self._elements[index], variables)
        return self._member_cache[key]

    def _resolve_members(self, element: tree.Element, variables: Mapping[str, str]) -> list[list[int]]:
        """Return the symbols that each member of a constant element writes. All but a set has one member."""
        scope = self._scope
        match scope.classes.expand_class(element):
            case tree.Word() as word if self._is_spelling or scope.is_edge(word):
                return [list(scope.symbols.split_tone(scope.get_symbol_id(word) or 0))]
            case tree.Set(members=members):
                return [symbols for member in members for symbols in self._resolve_members(member, variables)]
            case tree.Sequence(span, children):
                parts = [self._resolve_members(child, variables) for child in children]
                if any(len(part) != 1 for part in parts):
                    message = "a sequence in a result must consist of single phonemes"
                    raise make_error("set-in-result-sequence", span, message, "write a line for each form")
                return [[symbol for (part,) in parts for symbol in part]]
        alternatives_by_member = scope.list_members(element, Bindings(scope.plain_view, variables))
        return [[min(labels) for labels in alternatives[0]] for alternatives in alternatives_by_member]

    def build_outputs(
        self, matches: Sequence[ElementMatch], target: list[int], variables: Mapping[str, str]
    ) -> tuple[Output, ...]:
        """Resolve the result for one case.

        Args:
            matches: What each element of the target has matched.
            target: One representative symbol for each symbol of the case's target.
            variables: The values of the line's variables.

        Returns:
            An output for each symbol of the result.

        Raises:
            NoPhonemeError: If a feature change results in no phoneme.
            FeatError: If a matrix applies to something other than one phoneme.
        """
        outputs: list[Output] = []
        for index, element in enumerate(self._elements):
            source = self.sources.get(index, self.paired_sets.get(index))
            if source is not None and matches[source].is_absent:
                continue
            element_outputs = self._build_base_outputs(index, matches, target, variables)
            if isinstance(element, tree.Matrix):
                element_outputs = [self._apply_matrix(element_outputs, element, target, variables)]
            # The k-th symbol of an element replaces the k-th symbol of the target's element, or else its last.
            replaced = matches[index].symbol_indices if index < len(matches) else range(len(target), len(target))
            for offset, output in enumerate(element_outputs):
                target_index = min(replaced.start + offset, replaced.stop - 1) if replaced else replaced.start
                outputs.append(output._replace(target_index=max(0, min(target_index, len(target) - 1))))
        if self.rewrites_syllable:  # `split_by_values` transfers the values of whole syllables.
            return tuple(outputs)
        return tuple(self._transfer_prosody(outputs, target, range(len(target))))

    def _build_base_outputs(
        self, index: int, matches: Sequence[ElementMatch], target: list[int], variables: Mapping[str, str]
    ) -> list[Output]:
        """Return the outputs of the result's element at `index`, before any feature change."""
        element = self._elements[index]
        if index in self.sources:
            boundary_ids = self._scope.symbols.boundary_ids
            return [
                Output(symbol=target[i]) if target[i] in boundary_ids else Output(source_index=i, prosody_sources=(i,))
                for i in matches[self.sources[index]].symbol_indices
            ]
        if isinstance(element, tree.Matrix):
            terms = self._scope.resolve_terms(element)
            if terms.segments:
                return [Output(self._scope.segment_ids[variables[terms.segments[0].name]])]
            return [Output(symbol) for symbol in self._resolve_members(terms.others[0], variables)[0]]
        if index not in self.paired_sets:
            return [Output(symbol) for symbol in self._get_members(index, variables)[0]]
        partner = matches[self.paired_sets[index]]
        outputs = [Output(symbol) for symbol in self._get_members(index, variables)[partner.member_index]]
        return self._transfer_prosody(outputs, target, partner.symbol_indices)

    def _apply_matrix(
        self, base_outputs: list[Output], matrix: tree.Matrix, target: list[int], variables: Mapping[str, str]
    ) -> Output:
        """Return the single output in `base_outputs`, changed by the features and prosody of `matrix`.

        A constant output is changed now, and a copy at run time. `target` and `variables` are those of the case.
        """
        if len(base_outputs) != 1:
            message = f"a matrix changes one phoneme, but here it applies to {len(base_outputs)} symbols"
            raise make_error("matrix-source-not-single", matrix.span, message, "write the resulting phonemes")
        scope = self._scope
        base = base_outputs[0].compute_symbol(target)
        change = self.resolve_change(matrix, variables)
        mask, bits = encode_prosody(substitute_variables(scope.get_prosodic_features(matrix), variables), scope.prosody)
        if change and change.results[base] == NO_PHONEME:
            failure = FailedChange(base, change, matrix, self.sources.get(self._elements.index(matrix)))
            raise NoPhonemeError(failure, base_outputs[0].source_index or 0)
        if mask and not is_phoneme(base, scope.symbols):
            message = "only a phoneme can have stress or tone"
            raise make_error("prosody-on-non-phoneme", matrix.span, message, "narrow the target")
        output = base_outputs[0]._replace(prosody_mask=mask, prosody_bits=bits, clears_syllable=self.rewrites_syllable)
        if change and output.symbol is not None:
            return output._replace(symbol=change.results[base])
        return output._replace(change=change)

    def _transfer_prosody(self, outputs: list[Output], target: list[int], target_indices: range) -> list[Output]:
        """Let `outputs` inherit the stress and tone of the symbols at `target_indices` that none inherits yet.

        The k-th vowel passes them to the k-th output vowel. Any other phoneme passes them to the last output vowel or,
        if there is none, to the first output phoneme.
        """
        symbols = self._scope.symbols
        if self._is_spelling or not symbols.prosody or not symbols.value_marks:
            return outputs
        output_symbols = [output.compute_symbol(target) for output in outputs]
        output_phonemes = [i for i, symbol in enumerate(output_symbols) if is_phoneme(symbol, symbols)]
        if not output_phonemes:
            return outputs
        target_vowels = [i for i in target_indices if target[i] in symbols.prosody.vowels]
        output_vowels = [i for i, symbol in enumerate(output_symbols) if symbol in symbols.prosody.vowels]
        destinations = dict(zip(target_vowels, output_vowels, strict=False))
        fallback = output_vowels[-1] if output_vowels else output_phonemes[0]
        inherited = {source for output in outputs for source in output.prosody_sources}
        for source in target_indices:
            if source not in inherited and is_phoneme(target[source], symbols):
                index = destinations.get(source, fallback)
                outputs[index] = outputs[index]._replace(prosody_sources=(*outputs[index].prosody_sources, source))
        return outputs
