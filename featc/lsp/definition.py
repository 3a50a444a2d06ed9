"""Go to definition."""

import re
from contextlib import suppress

from featc.compiler.inheritance import ResolvedModule
from featc.diagnostics import FeatError, Span
from featc.loader import DiskFiles
from featc.lsp.document import Document, walk_nodes
from featc.syntax import tree

# The sign or variable before a feature's name, or the axis before a value.
_FEATURE_PREFIX = re.compile(r"^-?[-+0=α-ω]|^.*:")


def find_definition(document: Document, line: int, column: int) -> Span | None:
    """Return the span that declares the name at `line` and `column` of `document`, or None if there is none."""
    nodes = document.find_nodes(line, column)
    if not nodes or not isinstance(word := nodes[-1], tree.Word):
        return None
    line_node = nodes[0]
    if isinstance(line_node, tree.Language) and word is line_node.parent:
        with suppress(FeatError):
            parent_file, _ = DiskFiles().read_parent(word)
            return Span(parent_file, 1)
    compilation = document.compilation if document.compilation.module else document.last_valid_compilation
    module = compilation.module
    if not module:
        return None
    if isinstance(line_node, tree.System) and word.text == line_node.name.text:
        # In `system s extends s`, the name refers to the inherited system.
        system = module.systems.get(word.text)
        if system and system.replaced:
            return system.replaced.name.span
    return _find_declaration(module, word.text) or compilation.spans.get(word.text) or _find_feature(module, word.text)


def _find_declaration(module: ResolvedModule, name: str) -> Span | None:
    declared_names = [
        *(node.name for node in module.classes.values()),
        *(node.name for node in module.systems.values()),
        *(node.name for node in module.templates.values()),
        *module.marks.values(),
        *module.boundaries.values(),
    ]
    return next((word.span for word in declared_names if word.text == name), None)


def _find_feature(module: ResolvedModule, feature: str) -> Span | None:
    names = (feature, _FEATURE_PREFIX.sub("", feature))
    for node in walk_nodes(list(module.systems.values())):
        for word in _list_declared_features(node):
            if word.text in names:
                return word.span
    return None


def _list_declared_features(node: tree.Node) -> list[tree.Word]:
    match node:
        case tree.Axis():
            return [node.name, *(pair.key for pair in node.values)]
        case tree.FeatureNode():
            return [node.name]
        case tree.Binary() | tree.Privative():
            return list(node.names)
    return []
