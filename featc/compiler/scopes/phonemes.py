"""The scope of rules, templates and spelling results, in which symbols are phonemes and matrices select by features."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import override

from featc import limits
from featc.compiler.automata.patterns import SYLLABLE_EDGE, KleeneStar, Pattern
from featc.compiler.scopes.classes import ClassTable
from featc.compiler.scopes.features import Variable, parse_segment_variable, substitute_variables
from featc.compiler.scopes.inventory import NODE_VALUE_SEPARATOR, Inventory
from featc.compiler.scopes.scope import Alternative, Bindings, Scope, collect_single_labels, is_variable_length
from featc.compiler.scopes.textbook import explain_symbol
from featc.compiler.syllables.settings import make_prosodic_predicate, make_prosodic_resolver
from featc.diagnostics import Diagnostic, FeatError, Span, make_error
from featc.phonology.prosody import EDGE_BEFORE, ROLE_BITS
from featc.phonology.symbols import BREAK, SymbolTable
from featc.syntax import tree

_SYLLABLE_NAMES = ("σ", "Syl")


@dataclass
class MatrixTerms:
    """The terms of a matrix, by kind. A symbol must match all of them.

    Attributes:
        features: The features of the system, and all unknown words.
        prosody: The features for role, weight, stress and tone.
        others: The phonemes, classes, sets, negations and back-references.
        segments: The variables that stand for a whole phoneme, such as `αsegment`.
        is_syllable: Whether it contains `σ`.
    """

    features: list[tree.Word] = field(default_factory=list)
    prosody: list[tree.Word] = field(default_factory=list)
    others: list[tree.Element] = field(default_factory=list)
    segments: list[Variable] = field(default_factory=list)
    is_syllable: bool = False


class PhonemeScope(Scope):
    """Resolves patterns over phonemes, marks and boundaries, with the features of one system.

    Attributes:
        inventory: The features of the phonemes.
        prosody: The names of the prosodic features.
        prosody_file: The file that declares `syllables:`. In it, the names of that block shadow the language's other
            names. In any other file, those shadow the block's.
    """

    def __init__(self, symbols: SymbolTable, inventory: Inventory, classes: ClassTable, prosody_file: str = "") -> None:
        super().__init__(symbols, classes)
        self.inventory = inventory
        self.prosody_file = prosody_file
        self.prosody = make_prosodic_resolver(symbols.prosody, self.diagnostics)
        # Hashing a matrix would cost as much as classifying it. Storing it keeps its id from being reused.
        self._terms_by_id: dict[int, tuple[tree.Matrix, MatrixTerms]] = {}

    # Names

    def get_symbol_id(self, word: tree.Word) -> int | None:
        """Return the id of the symbol that `word` names, or None if it names none."""
        text = word.text if word.text in self.symbols.ids else word.text.replace("◌", "")
        if word.span.file == self.prosody_file and text in self._prosodic_symbol_ids:
            return self._prosodic_symbol_ids[text]
        return self.symbols.ids.get(text)

    @cached_property
    def _prosodic_symbol_ids(self) -> dict[str, int]:
        """The ids of the syllable break and of the stress and tone marks."""
        symbols = self.symbols
        return {symbols.names[i]: i for i in (symbols.syllable_break, *symbols.value_ids.values())}

    @cached_property
    def segment_ids(self) -> dict[str, int]:
        """The phoneme id for each value of a segment variable. Its slashes distinguish it from a feature's value."""
        return {f"/{self.symbols.names[i]}/": i for i in self.symbols.phoneme_ids}

    def _get_segment_variable(self, word: tree.Word) -> Variable | None:
        """Return the segment variable that `word` denotes. The file's own features, symbols and classes shadow it."""
        variable = parse_segment_variable(word.text)
        if variable is None or word.quoted or self.inventory.features.is_feature(word.text):
            return None
        return None if word.text in self.symbols.ids or self.classes.get_definition(word) else variable

    def is_edge(self, element: tree.Element) -> bool:
        """Return whether `element` is the `.` that denotes a syllable edge."""
        return (
            isinstance(element, tree.Word)
            and element.text == BREAK
            and self.symbols.prosody is not None
            and self.get_symbol_id(element) == self.symbols.syllable_break
        )

    @override
    def is_syllable(self, element: tree.Element) -> bool:
        if isinstance(element, tree.Matrix):
            return any(map(self.is_syllable, element.features))
        if not isinstance(element, tree.Word) or self.symbols.prosody is None or element.quoted:
            return False
        return (
            element.text in _SYLLABLE_NAMES
            and element.text not in self.symbols.ids
            and not self.classes.get_definition(element)
        )

    def resolve_terms(self, matrix: tree.Matrix) -> MatrixTerms:
        """Classify the terms of `matrix`. The result is cached, and must not be changed."""
        if id(matrix) not in self._terms_by_id:
            self._terms_by_id[id(matrix)] = (matrix, self._classify_terms(matrix))
        return self._terms_by_id[id(matrix)][1]

    def _classify_terms(self, matrix: tree.Matrix) -> MatrixTerms:
        terms = MatrixTerms(others=[self._wrap_features(other) for other in matrix.others])
        for word in matrix.features:
            is_feature = self.inventory.features.is_feature(word.text) and not word.quoted
            is_prosodic = self.prosody.is_feature(word.text.replace("◌", "")) and not word.quoted
            if is_prosodic and (word.span.file == self.prosody_file or not is_feature):
                terms.prosody.append(tree.Word(word.span, word.text.replace("◌", "")))
            elif self.is_syllable(word) and not is_feature:
                terms.is_syllable = True
            elif not is_feature and (word.quoted or word.text in self.symbols.ids or self.classes.get_definition(word)):
                terms.others.append(word)
            elif variable := self._get_segment_variable(word):
                terms.segments.append(variable)
            else:
                terms.features.append(word)
        return terms

    def _wrap_features(self, element: tree.Element) -> tree.Element:
        """Wrap each bare feature in a matrix. Inside a matrix, negations and sets may contain such features."""
        match element:
            case tree.Word(text=text) if self.inventory.features.is_feature(text):
                return tree.Matrix(element.span, (element,))
            case tree.Word(text=text) if self.prosody.is_feature(text.replace("◌", "")):
                return tree.Matrix(element.span, (element,))
            case tree.Word() if self._get_segment_variable(element):
                return tree.Matrix(element.span, (element,))
            case tree.Negation(span, operand):
                return tree.Negation(span, self._wrap_features(operand))
            case tree.Set(span, members):
                return tree.Set(span, tuple(map(self._wrap_features, members)))
        return element

    @override
    def walk_elements(self, elements: Iterable[tree.Element], depth: int = 0) -> Iterator[tree.Element]:
        for element in self.classes.walk_elements(elements):
            yield element
            if isinstance(element, tree.Matrix) and (others := self.resolve_terms(element).others):
                if depth > limits.MAX_NESTING_DEPTH:
                    message = "this matrix names a class that contains it"
                    raise make_error("class-cycle", element.span, message, "list the class's members")
                yield from self.walk_elements(others, depth + 1)

    def get_features(self, matrix: tree.Matrix) -> dict[str, str | Variable]:
        """Return the values and variables that `matrix` gives to the system's axes and nodes."""
        return self.inventory.features.resolve_features(self.resolve_terms(matrix).features) or {}

    def get_prosodic_features(self, matrix: tree.Matrix) -> dict[str, str | Variable]:
        """Return the values and variables that `matrix` gives to `role`, `weight`, `stress` and `tone`."""
        return self.prosody.resolve_features(self.resolve_terms(matrix).prosody) or {}

    def list_axis_values(self, matrix: tree.Matrix, variables: Mapping[str, str]) -> list[tuple[str, str]]:
        """Return the `(axis, value)` pairs of `matrix` under the assignment `variables`.

        The axes of nodes come first, so that in a `dict` an axis that is named explicitly overrides its node.
        """
        features = substitute_variables(self.get_features(matrix), variables)
        nodes = self.inventory.features.nodes
        pairs: list[tuple[str, str]] = []
        for node in sorted(features.keys() & nodes):
            pairs += zip(nodes[node], features.pop(node).split(NODE_VALUE_SEPARATOR), strict=True)
        return [*pairs, *features.items()]

    def find_prosodic_properties(self, elements: Iterable[tree.Element]) -> set[str]:
        """Return the `properties` that a `ProsodyView` needs to match `elements`."""
        properties: set[str] = set()
        for element in self.walk_elements(elements) if self.symbols.prosody else ():
            if self.is_edge(element) or self.is_syllable(element):
                properties.add("edges")
            if isinstance(element, tree.Matrix):
                properties.update(self.get_prosodic_features(element))
        return properties

    # Validation

    @override
    def validate_elements(self, elements: Iterable[tree.Element]) -> bool:
        try:
            return super().validate_elements(elements)
        except FeatError as error:
            self.diagnostics.add(*error.diagnostics)
            return False

    @override
    def validate_element(self, element: tree.Element) -> bool:
        if isinstance(element, tree.Matrix):
            return self._validate_matrix(element)
        if isinstance(element, tree.Word) and self.get_symbol_id(element) is None and not self.is_syllable(element):
            self._report_unknown_symbol(element)
            return False
        return True

    def _report_unknown_symbol(self, word: tree.Word) -> None:
        advice = None if word.quoted else explain_symbol(word.text, self.classes.declared)
        if advice and word.text not in self.diagnostics.unparsed_names:
            message = f"unknown phoneme `{word.text}`"
            self.diagnostics.add(Diagnostic("unknown-name", word.span, message, advice.hint, fix=advice.fix))
            return
        candidates = [*self.symbols.ids, *self.classes.declared, "∅"]
        hint = "give it features in a system, or declare it as a class or a mark; symbols need spaces between them"
        if word.text in (*_SYLLABLE_NAMES, BREAK):
            hint = "give the language a block `syllables:`"
        elif self._get_segment_variable(word):
            hint = f"a variable belongs in a matrix: `[{word.text}]`"
        self.diagnostics.add_unknown_name(word.span, "phoneme", word.text, candidates, hint)

    def _validate_matrix(self, matrix: tree.Matrix) -> bool:
        """Report the errors in the terms of `matrix`, and return whether it has none."""
        terms = self.resolve_terms(matrix)
        is_valid = self.prosody.resolve_features(terms.prosody) is not None
        if terms.is_syllable and not self._has_only_syllable_features(matrix):
            message = "a syllable has only weight, stress and tone"
            hint = "write, for example, `[σ heavy]` or `[σ light unstressed]`, or match its phonemes instead"
            self.diagnostics.add_error("invalid-syllable-feature", matrix.span, message, hint)
            return False
        is_valid &= self.inventory.features.resolve_features(terms.features) is not None
        for term in self.classes.walk_elements(terms.others):
            if is_variable_length(term) or isinstance(term, tree.Boundary) or self.is_syllable(term):
                message = "a matrix matches one phoneme, so it cannot contain a sequence or a boundary"
                self.diagnostics.add_error("sequence-in-matrix", matrix.span, message, "name only phonemes in it")
                return False
        return is_valid

    def _has_only_syllable_features(self, element: tree.Element) -> bool:
        """Return whether `element` tests nothing but weight, stress and tone, also under `!` and in sets."""
        match element:
            case tree.Negation(element=operand):
                return self._has_only_syllable_features(operand)
            case tree.Set(members=members):
                return all(map(self._has_only_syllable_features, members))
            case tree.Matrix():
                terms = self.resolve_terms(element)
                has_phoneme_features = terms.features or terms.segments or "role" in self.get_prosodic_features(element)
                return not has_phoneme_features and all(map(self._has_only_syllable_features, terms.others))
        return False

    def validate_phonemes_only(self, elements: Iterable[tree.Element]) -> bool:
        """Like `validate_elements`, but marks, boundaries, variables, copies and prosody in `elements` are errors."""
        elements = list(elements)
        if not self.validate_elements(elements):
            return False
        is_valid = True
        for element in self.walk_elements(elements):
            if isinstance(element, tree.Matrix) and self.resolve_terms(element).segments:
                self.inventory.features.report_misplaced_variable(element.span)
                is_valid = False
            elif isinstance(element, tree.Matrix) and not self.find_prosodic_properties([element]):
                is_valid &= self.inventory.features.resolve_bundle(self.resolve_terms(element).features) is not None
            elif isinstance(element, tree.Matrix | tree.Boundary | tree.Copy | tree.Nothing) or (
                isinstance(element, tree.Word) and self.get_symbol_id(element) not in self.symbols.phoneme_ids
            ):
                self._report_expected_phonemes(element.span)
                is_valid = False
        return is_valid

    def _report_expected_phonemes(self, span: Span) -> None:
        hint = "write a phoneme, set, class or matrix"
        self.diagnostics.add_error("expected-phonemes", span, "only phonemes are allowed here", hint)

    # Patterns in rules

    @override
    def resolve_word(self, word: tree.Word, bindings: Bindings) -> Alternative:
        symbol = self.get_symbol_id(word)
        if symbol is None or symbol >= self.symbols.size:
            message = f"`{word.text}` is not allowed here: rules name prosody by features"
            hint = "write `[primary]`, `[σ stressed]` or the tone in brackets"
            raise make_error("prosodic-mark-in-pattern", word.span, message, hint)
        return (SYLLABLE_EDGE,) if self.is_edge(word) else (bindings.view.make_labels([symbol]),)

    @override
    def resolve_matrix(self, matrix: tree.Matrix, bindings: Bindings) -> frozenset[int]:
        terms = self.resolve_terms(matrix)
        phonemes = set(self.symbols.phoneme_ids)
        for feature in self.list_axis_values(matrix, bindings.variables):
            phonemes &= self.inventory.phonemes_by_feature.get(feature, set())
        for variable in terms.segments:
            segment = {self.segment_ids[bindings.variables[variable.name]]}
            phonemes = phonemes - segment if variable.is_negated else phonemes & segment
        predicate = None
        if terms.prosody:
            bundle = substitute_variables(self.get_prosodic_features(matrix), bindings.variables)
            predicate = make_prosodic_predicate(bundle, self.prosody)
        labels = bindings.view.make_labels(phonemes, predicate)
        for term in terms.others:
            labels &= collect_single_labels(self.list_alternatives(term, bindings))
        return bindings.view.match_by_syllable(labels) if terms.is_syllable else labels

    @override
    def resolve_syllable(self, element: tree.Element, bindings: Bindings) -> Pattern:
        matrix = element if isinstance(element, tree.Matrix) else tree.Matrix(element.span, ())
        initial_labels = bindings.view.filter_labels(
            self.resolve_matrix(matrix, bindings), lambda position, _: position & ROLE_BITS and position & EDGE_BEFORE
        )
        non_initial_labels = bindings.view.make_labels(
            [*self.symbols.phoneme_ids, *bindings.marks], lambda position, _: not position & EDGE_BEFORE
        )
        return initial_labels, KleeneStar((non_initial_labels,)), SYLLABLE_EDGE

    # Patterns outside rules

    def resolve_phonemes(self, element: tree.Element, *, include_abstract: bool = False) -> list[int] | None:
        """Return the ids of the phonemes that `element` matches, in source order, or None after an error.

        Abstract phonemes are omitted unless `include_abstract`.
        """
        if not self.validate_phonemes_only([element]):
            return None
        if any(map(is_variable_length, self.classes.walk_elements([element]))):
            self._report_expected_phonemes(element.span)
            return None
        members = self.list_members(element, Bindings(self.plain_view))
        symbols = (symbol for member in members for symbol in collect_single_labels(member))
        phonemes = list(dict.fromkeys(symbol for symbol in symbols if include_abstract or symbol < self.symbols.pad))
        if not phonemes and self.inventory.is_complete:
            hint = "check its features, or remove it"
            self.diagnostics.add_warning("matches-nothing", element.span, "this matches no phoneme", hint)
        return phonemes

    def resolve_transcription(self, elements: Iterable[tree.Element], *, allow_boundaries: bool) -> list[int] | None:
        """Resolve the right side of a test or an exception.

        Args:
            elements: The symbols as written.
            allow_boundaries: Whether `#` and `##` may occur.

        Returns:
            The symbol ids, or None after an error.
        """
        ids: list[int] = []
        is_valid = True
        for element in elements:
            symbol = self.get_symbol_id(element) if isinstance(element, tree.Word) else None
            if symbol is not None:
                ids += self.symbols.split_tone(symbol)
            elif isinstance(element, tree.Word) and (names := self.symbols.tokenizer.split_stress_digit(element.text)):
                ids += [self.symbols.ids[name] for name in names]
            elif isinstance(element, tree.Word) and not self.is_syllable(element):
                is_valid &= self.validate_element(element)
            elif isinstance(element, tree.Boundary) and allow_boundaries:
                ids.append(self.symbols.pause if element.pause else self.symbols.edge)
            elif not isinstance(element, tree.Nothing):
                message = "only phonemes and marks are allowed here"
                self.diagnostics.add_error("expected-symbols", element.span, message, "list the symbols one by one")
                is_valid = False
        return ids if is_valid else None
