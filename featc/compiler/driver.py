"""The compiler's entry point, which runs its phases in order."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from featc import limits
from featc.compiler.class_members import resolve_class_members
from featc.compiler.inheritance import Files, ResolvedModule, resolve_module
from featc.compiler.inline_tests import resolve_test, run_tests
from featc.compiler.rules.compiler import MachineCache, RuleCompiler
from featc.compiler.rules.underlying import PossibleSymbols, resolve_underlying
from featc.compiler.scopes.classes import ClassTable
from featc.compiler.scopes.letters import LetterScope, build_script
from featc.compiler.scopes.phonemes import PhonemeScope
from featc.compiler.syllables.syllabifier import compile_syllables
from featc.compiler.symbols import build_symbol_table
from featc.compiler.systems.builder import SystemBuilder
from featc.compiler.systems.vectors import attach_prosody, compile_systems
from featc.compiler.tasks import compile_task
from featc.compiler.templates import compile_template
from featc.compiler.text import compile_text
from featc.compiler.word_lists import (
    collect_exceptions,
    collect_lexicon_entries,
    compile_word_list,
    mark_regular_entries,
    strip_separators,
)
from featc.diagnostics import Diagnostic, DiagnosticCollector, Span
from featc.language import Language
from featc.phonology.system import System
from featc.pipeline.contrasts import add_contrasts
from featc.runtime.syllabifier import Syllabifier


@dataclass(frozen=True)
class Compilation:
    """The result of compiling a file.

    `module`, `scope` and `spans` are for editors. They are set as far as compilation got.

    Attributes:
        language: The language, or None if the file has an error other than a failing test.
        diagnostics: The errors and warnings, sorted by location.
        tests: The number of tests in the file.
        module: The declarations, including the inherited ones.
        scope: The scope of the default system.
        spans: Where each phoneme is declared.
    """

    language: Language | None
    diagnostics: list[Diagnostic]
    tests: int
    module: ResolvedModule | None = None
    scope: PhonemeScope | None = None
    spans: Mapping[str, Span] = field(default_factory=dict)

    @property
    def errors(self) -> list[Diagnostic]:
        """The diagnostics that are errors."""
        return [diagnostic for diagnostic in self.diagnostics if diagnostic.severity == "error"]

    @property
    def warnings(self) -> list[Diagnostic]:
        """The diagnostics that are warnings."""
        return [diagnostic for diagnostic in self.diagnostics if diagnostic.severity == "warning"]

    @property
    def failed(self) -> bool:
        """Whether there is any error, including a failing test."""
        return bool(self.errors)

    def rows(self) -> list[dict[str, object]]:
        """Return the diagnostics as a table.

        Returns:
            A row for each diagnostic, with the keys `severity`, `file`, `line`, `column`, `message`, `hint` and `code`.
        """
        return [diagnostic.as_json() for diagnostic in self.diagnostics]


def compile_source(
    text: str, file: str, files: Files, *, test: bool = True, cache: MachineCache | None = None
) -> Compilation:
    """Compile the text of a `.feat` file.

    Args:
        text: The source.
        file: Its name, for diagnostics and to locate the files that it refers to.
        files: Access to those files.
        test: Whether to run the file's tests.
        cache: The machines of an earlier compilation, so that only changed rules are compiled again. It is updated.

    Returns:
        The language and the diagnostics. Errors in the source are returned, not raised.
    """
    diagnostics = DiagnosticCollector()
    module = resolve_module(text, file, files, diagnostics)
    if module is None:
        return Compilation(None, diagnostics.diagnostics, 0)
    if not module.systems:
        if "system" not in diagnostics.unparsed_names:
            hint = "add one, such as `system features:`, with its axes and phonemes"
            diagnostics.add_error("missing-system", Span(file, 1), "the language has no system", hint)
        return Compilation(None, diagnostics.diagnostics, len(module.tests), module)

    builder = SystemBuilder(module, ClassTable(module.classes, diagnostics), files, [file])
    systems = compile_systems(builder)
    language = scope = None
    if 0 < len(builder.phonemes) <= limits.MAX_PHONEMES:
        scopes, syllabifier = _build_scopes(module, builder)
        scope = scopes[builder.default_name]
        prosody = scope.symbols.prosody
        systems = {
            name: attach_prosody(system, builder.drafts[name].space, prosody) for name, system in systems.items()
        }
        if syllabifier or not prosody:  # Otherwise the block `syllables:` has an error.
            rule_compiler = RuleCompiler(module, scopes, syllabifier, {} if cache is None else cache)
            language = _compile_language(module, systems, rule_compiler, files, test=test)
    spans = builder.drafts[builder.default_name].spans
    return Compilation(language, diagnostics.diagnostics, len(module.tests), module, scope, spans)


def _build_scopes(module: ResolvedModule, builder: SystemBuilder) -> tuple[dict[str, PhonemeScope], Syllabifier | None]:
    """Return a scope for each system, and the syllabifier if the language has a valid block `syllables:`."""
    symbols = build_symbol_table(module, builder)
    inventories = {name: builder.build_inventory(name, symbols) for name in builder.drafts}
    prosody_file = module.syllables.span.file if module.syllables else ""
    syllabifier = None
    if module.syllables:
        scope = PhonemeScope(symbols, inventories[builder.default_name], builder.classes, prosody_file)
        if compiled := compile_syllables(module.syllables, scope):
            syllabifier, prosody = compiled
            symbols = replace(symbols, prosody=prosody)
    symbols = add_contrasts(symbols, syllabifier, is_open=builder.drafts[builder.default_name].is_open)
    scopes = {name: PhonemeScope(symbols, inventories[name], builder.classes, prosody_file) for name in module.systems}
    return scopes, syllabifier


def _compile_language(
    module: ResolvedModule, systems: dict[str, System], rule_compiler: RuleCompiler, files: Files, *, test: bool
) -> Language | None:
    """Compile all declarations other than systems and syllables, and assemble the language."""
    scope = rule_compiler.default_scope
    diagnostics = scope.diagnostics
    exception_entries = collect_exceptions(module.exceptions, scope, files, rule_compiler.register_line)
    lexicon_entries = collect_lexicon_entries(module.lexicons, scope, files, rule_compiler.register_line)
    script = build_script(module, strip_separators(exception_entries + lexicon_entries), scope.classes)
    if len(script.letters) > limits.MAX_LETTERS:
        message = f"the spelling names {len(script.letters):,} letters; the maximum is {limits.MAX_LETTERS:,}"
        diagnostics.add_error("too-many-letters", Span(module.file, 1), message, "use fewer")
        return None
    exceptions = compile_word_list(exception_entries, script, diagnostics)
    lexicon = compile_word_list(lexicon_entries, script, diagnostics)
    text = compile_text(module.text, script, diagnostics) if module.text else None
    spelling = rule_compiler.compile_spelling(module.spelling, LetterScope(script, scope.classes))
    possible_symbols = PossibleSymbols(scope.symbols, resolve_underlying(module, scope, spelling, exceptions, lexicon))
    machines = []
    for rule in module.rules.values():
        if machine := rule_compiler.compile_rule(rule, possible_symbols):
            machines.append(machine)
            possible_symbols.add_rule(machine)
    templates = {name: compile_template(node, scope) for name, node in module.templates.items()}
    tasks = {name: compile_task(node, module, files, scope) for name, node in module.tasks.items()}
    tests = [resolve_test(entry, scope) for entry in module.tests]
    if diagnostics.failed or spelling is None:
        return None
    for name, node in module.classes.items():
        if name not in scope.classes.used and node.span.file == module.file:
            message = f"the class `{name}` is never used"
            diagnostics.add_warning("unused-class", node.name.span, message, "use it, or remove it")

    language = Language(
        module.name,
        scope.symbols,
        systems,
        script,
        spelling,
        exceptions,
        tuple(machines),
        tuple(rule_compiler.plain_spellings),
        tuple(rule_compiler.source_lines),
        templates,
        tasks,
        rule_compiler.syllabifier,
        lexicon,
        text,
        resolve_class_members(list(rule_compiler.scopes.values())),
    )
    if lexicon_entries:
        language = mark_regular_entries(language)
    if test:
        run_tests(language, tests, diagnostics)
    return language
