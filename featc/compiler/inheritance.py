"""Parses a file and the files that it extends, and merges their declarations into one module."""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Protocol

from featc import limits
from featc.diagnostics import DiagnosticCollector, FeatError, Span
from featc.phonology.prosody import STRESS_NAMES
from featc.phonology.script import split_letters
from featc.syntax import tree
from featc.syntax.parser import parse_source


class Files(Protocol):
    """The compiler's only access to other files. A method that fails raises `FeatError` at the span of `name`."""

    def read_parent(self, name: tree.Word) -> tuple[str, str]:
        """Return the file name and the text of the language `name`. One file must always get the same file name."""

    def read_data(self, name: tree.Word) -> bytes:
        """Return the contents of the data file `name`."""


@dataclass
class ResolvedModule:
    """The declarations of a language by kind, including those that it inherits.

    In each dictionary, a child's declaration replaces its parent's of the same name, at the same position.

    Attributes:
        file: The name of the language's own file.
        name: The name of the language.
        systems: The systems. The first is the default.
        classes: The classes.
        rules: The rules, in order of application.
        templates: The templates.
        tasks: The tasks.
        marks: The marks.
        boundaries: The boundaries.
        underlying: The lines `underlying` of the last file that has any.
        syllables: The block `syllables:`, if any.
        case: The lowercase letter of each capital that a line `case` pairs, in NFD.
        spelling: The spelling lines, with a child's first.
        exceptions: The blocks of exceptions, with a child's first.
        lexicons: The lexicons, with a child's first.
        text: The lines of `text:`, with a parent's first.
        tests: The tests of `file` only.
    """

    file: str
    name: str = ""
    systems: dict[str, tree.System] = field(default_factory=dict)
    classes: dict[str, tree.Class] = field(default_factory=dict)
    rules: dict[str, tree.Rule] = field(default_factory=dict)
    templates: dict[str, tree.Template] = field(default_factory=dict)
    tasks: dict[str, tree.Task] = field(default_factory=dict)
    marks: dict[str, tree.Word] = field(default_factory=dict)
    boundaries: dict[str, tree.Word] = field(default_factory=dict)
    underlying: list[tree.Underlying] = field(default_factory=list)
    syllables: tree.Syllables | None = None
    case: dict[str, str] = field(default_factory=dict)
    spelling: list[tree.Rewrite] = field(default_factory=list)
    exceptions: list[tree.Exceptions] = field(default_factory=list)
    lexicons: list[tree.Lexicon] = field(default_factory=list)
    text: list[tree.TextLine] = field(default_factory=list)
    tests: list[tree.Entry] = field(default_factory=list)


def resolve_module(
    text: str, file: str, files: Files, diagnostics: DiagnosticCollector, chain: Sequence[str] = ()
) -> ResolvedModule | None:
    """Parse a file, and merge its declarations into those of its parent.

    Args:
        text: The source.
        file: Its name.
        files: Access to its ancestors.
        diagnostics: Where errors are reported.
        chain: The files that have led to this one, for cycle detection.

    Returns:
        The module, or None if the parent is unknown or unreadable. Every inherited name would then be an error too.
    """
    declarations = parse_source(text, file, diagnostics)
    headers = [declaration for declaration in declarations if isinstance(declaration, tree.Language)]
    if not headers and "language" in diagnostics.unparsed_names:
        return None
    if not headers or headers[0] is not declarations[0]:
        span = declarations[0].span if declarations else Span(file, 1)
        hint = "make `language NAME` the first declaration"
        diagnostics.add_error("missing-language", span, "a file must start by naming its language", hint)
    for header in headers[1:]:
        message = "this file has a second `language`"
        hint = "put each language in a separate file"
        diagnostics.add_error("duplicate-language", header.span, message, hint, (headers[0].span, "the first is here"))

    module: ResolvedModule | None = ResolvedModule(file)
    if headers and headers[0].parent:
        module = resolve_named_module(headers[0].parent, files, diagnostics, [*chain, file])
    if module:
        module.file = file
        module.name = headers[0].name.text if headers else ""
        module.tests = []
        _merge_declarations(module, declarations, diagnostics)
    return module


def resolve_named_module(
    name: tree.Word, files: Files, diagnostics: DiagnosticCollector, chain: Sequence[str]
) -> ResolvedModule | None:
    """Read the language `name` from `files`, and return its `resolve_module` with `diagnostics` and `chain`."""
    try:
        file, text = files.read_parent(name)
    except FeatError as error:
        diagnostics.add(*error.diagnostics)
        return None
    if file in chain:
        cycle = " → ".join([*chain[chain.index(file) :], file])
        diagnostics.add_error("extends-cycle", name.span, f"`extends` forms a cycle: {cycle}", "remove one of them")
        return None
    if len(chain) > limits.MAX_EXTENDS_DEPTH:
        message = f"more than {limits.MAX_EXTENDS_DEPTH} files extend one another"
        diagnostics.add_error("extends-too-deep", name.span, message, "combine some of them")
        return None
    return resolve_module(text, file, files, diagnostics, chain)


def _merge_declarations(
    module: ResolvedModule, declarations: Sequence[tree.Declaration], diagnostics: DiagnosticCollector
) -> None:
    """Add the `declarations` of one file to `module`. They may override inherited names, but not one another."""
    declared_spans: dict[tuple[str, str], Span] = {}

    def declare_name[Value](kind: str, table: dict[str, Value], name: tree.Word, value: Value) -> None:
        if (kind, name.text) in declared_spans:
            diagnostics.add_duplicate(name.span, kind, name.text, declared_spans[kind, name.text])
        else:
            declared_spans[kind, name.text] = name.span
            table[name.text] = value

    for node in declarations:
        match node:
            case tree.System():
                replaced = module.systems.get(node.name.text)
                declare_name("system", module.systems, node.name, replace(node, replaced=replaced))
            case tree.Class() if not isinstance(node.name, tree.Word):
                message = "`∅`, `0` and `$1` are reserved in rules"
                diagnostics.add_error("reserved-class-name", node.name.span, message, "rename the class")
            case tree.Class():
                declare_name("class", module.classes, node.name, node)
            case tree.Rule():
                _preserve_stress_rule(module, node)
                declare_name("rule", module.rules, node.name, node)
            case tree.Template():
                declare_name("template", module.templates, node.name, node)
            case tree.Task():
                declare_name("task", module.tasks, node.name, node)
            case tree.Marks():
                for symbol in node.symbols:
                    declare_name("mark", module.marks, symbol, symbol)
            case tree.Boundaries():
                for symbol in node.symbols:
                    declare_name("boundary", module.boundaries, symbol, symbol)
            case tree.Syllables() if ("block", "syllables") in declared_spans:
                diagnostics.add_duplicate(node.span, "block", "syllables", declared_spans["block", "syllables"])
            case tree.Syllables():
                declared_spans["block", "syllables"] = node.span
                module.syllables = _inherit_stress_line(module.syllables, node)
            case tree.Case():
                for capital, lowercase in _read_case_pairs(node, diagnostics):
                    declare_name("capital", module.case, capital, lowercase)
            case tree.Text():
                module.text += node.lines
            case tree.Tests():
                module.tests += node.lines
    module.underlying = [node for node in declarations if isinstance(node, tree.Underlying)] or module.underlying
    module.spelling[:0] = [line for node in declarations if isinstance(node, tree.Spelling) for line in node.lines]
    module.exceptions[:0] = [node for node in declarations if isinstance(node, tree.Exceptions)]
    module.lexicons[:0] = [node for node in declarations if isinstance(node, tree.Lexicon)]


def _read_case_pairs(node: tree.Case, diagnostics: DiagnosticCollector) -> list[tuple[tree.Word, str]]:
    """Return each capital of `node` with its lowercase letter, both in NFD."""
    pairs = []
    for pair in node.pairs:
        if pair.value and all(len(split_letters(word.text, ())) == 1 for word in (pair.key, pair.value)):
            capital = replace(pair.key, text=unicodedata.normalize("NFD", pair.key.text))
            pairs.append((capital, unicodedata.normalize("NFD", pair.value.text)))
        else:
            message = "`case` pairs one capital with one lowercase letter"
            diagnostics.add_error("invalid-case-pair", pair.span, message, "write `I:ı`")
    return pairs


def _inherit_stress_line(inherited: tree.Syllables | None, block: tree.Syllables) -> tree.Syllables:
    """Give `block` its parent's line `stress` unless it has one, because the inherited rules need it."""
    if inherited is None or any(line.key.text == "stress" for line in block.lines):
        return block
    return replace(block, lines=[*block.lines, *(line for line in inherited.lines if line.key.text == "stress")])


def _preserve_stress_rule(module: ResolvedModule, rule: tree.Rule) -> None:
    """Rename an inherited rule that assigns hidden stress, if `rule` has its name but does something else.

    The child may have been written before its parent had stress, so its rule must be appended like any new one.
    """
    name = rule.name.text
    inherited = module.rules.get(name)
    if not inherited or inherited.span.file == rule.span.file or not module.syllables:
        return
    is_stress_hidden = any(line.key.text == "stress" and line.values for line in module.syllables.lines)
    if is_stress_hidden and _assigns_stress(inherited) and not _assigns_stress(rule):
        module.rules = {f"inherited {key}" if key == name else key: node for key, node in module.rules.items()}


def _assigns_stress(rule: tree.Rule) -> bool:
    matrices = (element for line in rule.lines for element in line.result if isinstance(element, tree.Matrix))
    return any(word.text in STRESS_NAMES for matrix in matrices for word in matrix.features)
