"""Resolves the phoneme definitions of one system declaration, in dependency order.

A definition such as `b = p [+voice]` depends on its base, which may be defined later. Definitions stay *pending* until
their base has features. Those that are still pending at the end have an unknown base, or depend on a cycle.
"""

from collections.abc import Iterable

from featc import limits
from featc.compiler.scopes.classes import ClassTable
from featc.compiler.scopes.features import FeatureResolver
from featc.compiler.scopes.inventory import Inventory
from featc.compiler.scopes.phonemes import PhonemeScope
from featc.compiler.systems.assignments import PhonemeDefinition, iterate_definitions
from featc.compiler.systems.composition import PhonemeMatcher, parse_diacritic, read_compose_line
from featc.compiler.systems.drafts import SystemDraft
from featc.diagnostics import DiagnosticCollector, Span
from featc.ipa.composition import BASE, Bundle, ComposeLine, CompositionError
from featc.phonology.symbols import SymbolTable
from featc.syntax import tree
from featc.utils.strings import escape_control_characters, normalize_nfc
from featc.utils.suggestions import find_confusable

_MAX_CYCLE_LENGTH = 1000


class DefinitionResolver:
    """Adds the phonemes of one system declaration to its draft.

    Args:
        node: The declaration.
        draft: The draft to extend. Its axes must be complete.
        parent: The system that it extends, which gives the base of a definition such as `p = p [+long]`.
        default: The language's default system, if that has been resolved already.
        classes: The language's classes.
    """

    def __init__(
        self,
        node: tree.System,
        draft: SystemDraft,
        parent: SystemDraft,
        default: SystemDraft | None,
        classes: ClassTable,
    ) -> None:
        self._node = node
        self._draft = draft
        self._parent = parent
        self._default = default
        self._classes = classes
        self._diagnostics = classes.diagnostics
        self._features = FeatureResolver(draft.space.axes.values(), self._diagnostics)
        self._declared_spans: dict[str, Span] = {}
        self._pending: dict[str, PhonemeDefinition] = {}

    def resolve_definitions(self, imported: Iterable[PhonemeDefinition]) -> None:
        """Add the `imported` phonemes, and then those that the declaration's other lines define."""
        for definition in [*imported, *iterate_definitions(self._node.lines, self._features)]:
            if self._declare_phoneme(definition.phoneme):
                self._pending[definition.phoneme.text] = definition
        self._resolve_bases()
        uncomposed = []
        for diacritic in self._list_lines(tree.Diacritic):
            uncomposed += self._apply_diacritic(diacritic)
            self._resolve_bases()
        self._read_compose_lines()
        self._compose_phonemes(uncomposed)
        for merge in self._list_lines(tree.Merge):
            self._declare_merged_phonemes(merge)
        self._resolve_bases()
        for word in (word for line in self._list_lines(tree.Abstract) for word in line.phonemes):
            if word.text in self._draft.bundles:
                self._draft.abstract.append(word.text)
            else:
                self._report_unknown_phoneme(word)
        self._report_pending_definitions()

    def _list_lines[Line](self, line_type: type[Line]) -> list[Line]:
        return [line for line in self._node.lines if isinstance(line, line_type)]

    def _report_unknown_phoneme(self, word: tree.Word) -> None:
        self._diagnostics.add_unknown_name(word.span, "phoneme", word.text, self._draft.bundles)

    def _declare_phoneme(self, word: tree.Word) -> bool:
        """Add a phoneme without features to the draft. Return False if this declaration already has it."""
        if word.text in self._declared_spans:
            self._diagnostics.add_duplicate(word.span, "phoneme", word.text, self._declared_spans[word.text])
            return False
        check_symbol(word, self._diagnostics)
        self._declared_spans[word.text] = self._draft.spans[word.text] = word.span
        self._draft.bundles[word.text] = None
        return True

    def _resolve_bases(self) -> None:
        """Resolve every pending definition whose base has features, in topological order."""
        bundles = self._draft.bundles
        dependents: dict[str, list[PhonemeDefinition]] = {}
        ready: list[tuple[PhonemeDefinition, Bundle | None]] = []
        for name, definition in self._pending.items():
            base = definition.base.text if definition.base else None
            if base is None:
                ready.append((definition, {}))
            elif base == name and base in self._parent.bundles:
                ready.append((definition, self._parent.bundles[base]))
            elif base in bundles and base not in self._pending:
                ready.append((definition, bundles[base]))
            else:
                dependents.setdefault(base, []).append(definition)
        while ready:
            definition, base_bundle = ready.pop()
            name = definition.phoneme.text
            del self._pending[name]
            bundles[name] = (
                None if base_bundle is None or definition.bundle is None else base_bundle | definition.bundle
            )
            ready += [(dependent, bundles[name]) for dependent in dependents.get(name, [])]

    def _apply_diacritic(self, line: tree.Diacritic) -> list[tree.Word]:
        """Declare a phoneme for each base of `line`. Return those that must get their features by composition."""
        mark = line.mark.text.replace(BASE, "")
        change = self._features.resolve_bundle(line.change.features) if line.change else None
        if change and (normalized_mark := parse_diacritic(BASE + mark)):
            self._draft.diacritic_lines.insert(0, ComposeLine(normalized_mark, change))
        uncomposed = []
        for base in self._make_matcher(self._pending)(line.on):
            word = tree.Word(line.mark.span, normalize_nfc(base + mark), quoted=True)
            if len(self._draft.bundles) > limits.MAX_PHONEMES or not self._declare_phoneme(word):
                continue
            if line.change:
                self._pending[word.text] = PhonemeDefinition(word, change, tree.Word(line.span, base))
            else:
                uncomposed.append(word)
        return uncomposed

    def _read_compose_lines(self) -> None:
        """Add the lines `compose` to the draft. They take precedence over the inherited ones."""
        if lines := self._list_lines(tree.Compose):
            matcher = self._make_matcher(name for name, bundle in self._draft.bundles.items() if bundle is None)
            rules = [rule for line in lines for rule in read_compose_line(line, self._features, matcher)]
            self._draft.compose_lines[:0] = rules

    def _compose_phonemes(self, words: Iterable[tree.Word]) -> None:
        resolver = self._draft.make_resolver()
        for word in words:
            try:
                self._draft.bundles[word.text] = resolver.resolve_segment(word.text)
            except CompositionError as error:
                message = f"`{word.text}` cannot be composed: {error}"
                hint = "give this line a bundle, or add a line `compose`"
                self._diagnostics.add_error("composition-failed", word.span, message, hint)

    def _declare_merged_phonemes(self, merge: tree.Merge) -> None:
        """Define each phoneme that only `merge` names as a copy of the line's first declared phoneme."""
        bundles = self._draft.bundles
        base = next((word for word in merge.phonemes if word.text in bundles), merge.phonemes[0])
        for word in merge.phonemes:
            if word.text in bundles:
                continue
            # A look-alike of some other phoneme is more likely a typo than a new phoneme.
            if word is base or find_confusable(word.text, bundles) not in (None, base.text):
                self._report_unknown_phoneme(word)
                return
            if self._declare_phoneme(word):
                self._pending[word.text] = PhonemeDefinition(word, {}, base)

    def _report_pending_definitions(self) -> None:
        for name, definition in self._pending.items():
            assert definition.base
            if definition.base.text not in self._draft.bundles:
                self._report_unknown_phoneme(definition.base)
            elif self._is_in_cycle(definition):
                message = f"`{name}` is defined in terms of itself"
                hint = "give one of these phonemes a complete bundle"
                self._diagnostics.add_error("phoneme-cycle", definition.base.span, message, hint)

    def _is_in_cycle(self, start: PhonemeDefinition) -> bool:
        """Return whether the chain of bases from `start` returns to it, or never ends."""
        current: PhonemeDefinition | None = start
        for _ in range(min(len(self._pending), _MAX_CYCLE_LENGTH)):
            current = self._pending.get(current.base.text) if current and current.base else None
            if current is start or current is None:
                break
        return current is not None

    def _make_matcher(self, unresolved_names: Iterable[str]) -> PhonemeMatcher:
        """Return a matcher over the phonemes so far, of which `unresolved_names` have no features yet.

        A pattern that names a feature that this system lacks is resolved in the default system.
        """
        symbols = SymbolTable(tuple(self._draft.bundles))
        unresolved = set(unresolved_names)

        def make_scope(system: SystemDraft, features: FeatureResolver) -> PhonemeScope:
            bundles = {
                i: None if name in unresolved else system.bundles.get(name) for i, name in enumerate(symbols.plain)
            }
            return PhonemeScope(symbols, Inventory(features, bundles, symbols.size), self._classes)

        system_scope = make_scope(self._draft, self._features)

        def match_phonemes(pattern: tree.Element) -> list[str]:
            elements = self._classes.walk_elements([pattern])
            words = {word.text for matrix in elements if isinstance(matrix, tree.Matrix) for word in matrix.features}
            feature_names = words.difference(self._draft.bundles, self._classes.declared)
            scope = system_scope
            if self._default and not all(map(self._features.is_feature, feature_names)):
                scope = make_scope(self._default, FeatureResolver(self._default.space.axes.values(), self._diagnostics))
            return [symbols.names[i] for i in scope.resolve_phonemes(pattern) or ()]

        return match_phonemes


def check_symbol(word: tree.Word, diagnostics: DiagnosticCollector) -> None:
    """Report to `diagnostics` if `word` cannot name a phoneme or mark, because a transcription could not delimit it."""
    text = word.text
    if text.split() != [text] or escape_control_characters(text) != text or text in ("#", "##", "∅"):
        hint = "choose one without spaces that is not `#` or `∅`"
        diagnostics.add_error("invalid-symbol", word.span, f"`{text}` cannot be a symbol", hint)
