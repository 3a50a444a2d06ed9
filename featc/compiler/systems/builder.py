"""Resolves the systems of a language to drafts: their inheritance, their imports, and the phonemes that they share."""

import copy
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import cached_property

from featc import limits
from featc.compiler.inheritance import Files, ResolvedModule, resolve_named_module
from featc.compiler.scopes.classes import ClassTable
from featc.compiler.scopes.features import FeatureResolver
from featc.compiler.scopes.inventory import Inventory
from featc.compiler.syllables.settings import make_default_axes
from featc.compiler.systems.assignments import PhonemeDefinition
from featc.compiler.systems.axes import FeatureSpace, extend_space
from featc.compiler.systems.borrowing import FeatureSource
from featc.compiler.systems.definitions import DefinitionResolver
from featc.compiler.systems.drafts import SystemDraft
from featc.compiler.systems.fit_records import read_fit_record
from featc.diagnostics import DiagnosticCollector
from featc.ipa.composition import CompositionError
from featc.phonology.symbols import SymbolTable
from featc.syntax import tree
from featc.utils.strings import format_names


class SystemBuilder:
    """Resolves the systems of one language, each on first use.

    Args:
        module: The language's declarations. It must have a system.
        classes: Its classes.
        files: Access to the languages that it imports from.
        import_chain: The files whose imports have led here, including this one, for cycle detection.

    Attributes:
        default_name: The name of the default system, which is the first.
    """

    def __init__(self, module: ResolvedModule, classes: ClassTable, files: Files, import_chain: Sequence[str]) -> None:
        self.module = module
        self.classes = classes
        self.diagnostics = classes.diagnostics
        self.default_name = next(iter(module.systems))
        self._files = files
        self._import_chain = import_chain
        self._default_axes = make_default_axes(module.syllables)
        # Keyed by the `id` of a declaration, because an overridden system and its replacement have the same name.
        self._resolved: dict[int, SystemDraft | None] = {}
        self._sources: dict[str, FeatureSource | None] = {}

    def resolve_system(self, name: str) -> SystemDraft:
        """Return the system `name` with only the phonemes that it declares or inherits."""
        return self._resolve_node(self.module.systems[name]) or SystemDraft()

    @cached_property
    def drafts(self) -> dict[str, SystemDraft]:
        """Each system, completed with those phonemes of the others that it can import or compose.

        An inherited system that cannot be completed is dropped with a warning, from `module` too.
        """
        drafts = {name: copy.copy(self.resolve_system(name)) for name in self.module.systems}
        default = drafts[self.default_name]
        for name, draft in list(drafts.items()):
            if not draft.imports and not draft.is_open:
                continue
            missing = _complete_draft(draft, drafts.values() if draft is default else [default])
            if draft is default or self.module.systems[name].span.file == self.module.file:
                continue
            draft.bundles = {phoneme: bundle for phoneme, bundle in draft.bundles.items() if phoneme in default.bundles}
            if missing:
                message = f"the inherited system `{name}` is left out: it has no features for {format_names(missing)}"
                hint = f"to keep it, give them in `system {name} extends {name}:`"
                self.diagnostics.add_warning("inherited-system-dropped", default.spans[missing[0]], message, hint)
                del drafts[name], self.module.systems[name]
        return drafts

    @cached_property
    def abstract(self) -> tuple[str, ...]:
        """The phonemes that any system declares as abstract."""
        return tuple(dict.fromkeys(name for draft in self.drafts.values() for name in draft.abstract))

    @cached_property
    def phonemes(self) -> tuple[str, ...]:
        """The language's other phonemes, in the order of the default system."""
        return tuple(name for name in self.drafts[self.default_name].bundles if name not in self.abstract)

    def build_inventory(self, name: str, symbols: SymbolTable) -> Inventory:
        """Return the features of the system `name` by the ids of `symbols`. Abstract phonemes may be absent."""
        draft = self.drafts[name]
        ids = [i for i in symbols.phoneme_ids if i < symbols.pad or symbols.names[i] in draft.bundles]
        source_axes = {axis.name: axis for _, source in draft.imports for axis in source.axes.values()}
        omitted_axes = [axis for axis in source_axes.values() if axis.name not in draft.space.axes]
        features = FeatureResolver(draft.space.axes.values(), self.diagnostics, draft.space.nodes, omitted_axes)
        bundles = {i: draft.bundles.get(symbols.names[i]) for i in ids}
        return Inventory(features, bundles, symbols.size, draft.space.dependencies, draft.imports)

    def _resolve_node(self, node: tree.System, depth: int = 0) -> SystemDraft | None:
        """Return the draft of `node`, or None if it is being resolved already, which means a cycle."""
        if id(node) not in self._resolved:
            self._resolved[id(node)] = None
            self._resolved[id(node)] = self._extend_draft(self._resolve_parent(node, depth), node)
        return self._resolved[id(node)]

    def _resolve_parent(self, node: tree.System, depth: int) -> SystemDraft:
        """Return the draft that `node` extends. After an error, it has no axes."""
        if node.parent is None:
            return SystemDraft(FeatureSpace(prosodic_axes=dict(self._default_axes)))
        name = node.parent.text
        span = node.parent.span
        parent = node.replaced if name == node.name.text and node.replaced else self.module.systems.get(name)
        if parent is None:
            self.diagnostics.add_unknown_name(span, "system", name, self.module.systems)
        elif depth > limits.MAX_EXTENDS_DEPTH:
            message = f"more than {limits.MAX_EXTENDS_DEPTH} systems extend one another"
            self.diagnostics.add_error("extends-too-deep", span, message, "combine some of them")
        elif draft := self._resolve_node(parent, depth + 1):
            return draft
        else:
            message = f"the system `{name}` extends itself"
            self.diagnostics.add_error("extends-cycle", span, message, "remove one `extends`")
        return SystemDraft()

    def _extend_draft(self, parent: SystemDraft, node: tree.System) -> SystemDraft:
        """Return a copy of `parent` with the imports, axes, merges and definitions of `node` applied."""
        if node.parent and not parent.space.axes:  # The parent had an error, which every line would repeat.
            return SystemDraft()
        draft = copy.copy(parent)
        imported: list[PhonemeDefinition] = []
        for line in node.lines:
            if isinstance(line, tree.Borrowed):
                imported += self._import_phonemes(line, draft)
        draft.space = extend_space(draft.space, node, self._default_axes, self.diagnostics)
        draft.merges += [line for line in node.lines if isinstance(line, tree.Merge)]
        draft.fit_record = draft.fit_record.merge(read_fit_record(node, self.diagnostics))
        default = self._resolved.get(id(self.module.systems[self.default_name]))
        DefinitionResolver(node, draft, parent, default, self.classes).resolve_definitions(imported)
        return draft

    def _import_phonemes(self, line: tree.Borrowed, draft: SystemDraft) -> list[PhonemeDefinition]:
        """Return the definitions of a line `phonemes … from`, and add their axes and their source to `draft`."""
        source_name = line.language.text + (f":{line.system.text}" if line.system else "")
        if source_name not in self._sources:
            self._sources[source_name] = load_feature_source(
                line.language, line.system, self._files, self.diagnostics, self._import_chain
            )
        source = self._sources[source_name]
        if source is None:
            return [PhonemeDefinition(word, None) for word in line.phonemes]
        definitions = []
        for word in line.phonemes:
            try:
                definitions.append(PhonemeDefinition(word, source.resolve_features(word.text)))
            except CompositionError as error:
                definitions.append(PhonemeDefinition(word, None))
                hint = f"in `{source_name}`, {error}; give it features of its own"
                self.diagnostics.add_unknown_name(word.span, "phoneme", word.text, [], hint)
        draft.import_axes(source, [definition.bundle or {} for definition in definitions])
        draft.imports.insert(0, (line, source))
        draft.fit_record = draft.fit_record.merge(source.fit_record)
        return definitions


def _complete_draft(draft: SystemDraft, others: Iterable[SystemDraft]) -> list[str]:
    """Compose or import the phonemes of `others` that `draft` lacks. Return those for which neither works."""
    resolver = draft.make_resolver()
    missing = []
    for other in others:
        for name in [name for name in other.bundles if name not in draft.bundles and name not in other.abstract]:
            bundle = None
            with suppress(CompositionError):
                bundle = resolver.resolve_segment(name) if draft.is_open else None
            for _, source in draft.imports if bundle is None else ():
                if (bundle := source.find_features(name)) is not None:
                    draft.import_axes(source, [bundle])
                    break
            if bundle is None:
                missing.append(name)
            else:
                draft.bundles[name] = bundle
                draft.spans[name] = other.spans[name]
    return missing


def load_feature_source(
    language: tree.Word,
    system: tree.Word | None,
    files: Files,
    diagnostics: DiagnosticCollector,
    import_chain: Sequence[str],
) -> FeatureSource | None:
    """Resolve one system of another language, without compiling the rest of that language.

    Args:
        language: The language's name or path.
        system: The system's name, or None for the default system.
        files: Access to the language's files.
        diagnostics: Where its errors are reported. Its warnings are discarded.
        import_chain: The files whose imports have led here, for cycle detection.

    Returns:
        What the system exports, or None after an error.
    """
    collector = DiagnosticCollector()
    source = None
    module = resolve_named_module(language, files, collector, import_chain)
    if module and system and system.text not in module.systems:
        collector.add_unknown_name(system.span, "system", system.text, module.systems)
    elif module and module.systems:
        builder = SystemBuilder(module, ClassTable(module.classes, collector), files, [*import_chain, module.file])
        name = system.text if system else builder.default_name
        draft = builder.resolve_system(name)
        # An open system needs no completion: an importer can compose the other systems' phonemes on demand.
        source = (draft if draft.is_open else builder.drafts[name]).export_features()
    elif not collector.failed:
        message = f"`{language.text}` has no system"
        collector.add_error("missing-system", language.span, message, "name a language that has one")
    diagnostics.add(*(diagnostic for diagnostic in collector.diagnostics if diagnostic.severity == "error"))
    return None if collector.failed else source
