"""Hover text: a phoneme's features, a pattern's members, a rule line's pairs, a test's derivation, or a task line."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import PurePath

from featc.analysis.line_pairs import format_pairs, list_rule_lines
from featc.compiler import Compilation
from featc.compiler.scopes.phonemes import PhonemeScope
from featc.compiler.scopes.scope import get_source_text
from featc.diagnostics import FeatError, Span
from featc.language import Language
from featc.lsp.completion import format_phoneme_features
from featc.lsp.document import Document
from featc.lsp.task_lines import KEYWORD_DESCRIPTIONS, describe_values
from featc.pipeline.transcriber import Options
from featc.report.text import format_truncated
from featc.report.transcription import format_trace
from featc.syntax import tree
from featc.utils.strings import normalize_nfc

_MAX_LISTED_MEMBERS = 200
_PROSODY_DESCRIPTIONS = {
    "role": "a phoneme in this part of its syllable",
    "weight": "a syllable of this weight, or a phoneme in one",
    "stress": "a syllable with this stress, or a phoneme in one",
    "tone": "a syllable with this tone, or a phoneme in one",
}


def get_hover(document: Document, line: int, column: int) -> tuple[Span, str] | None:
    """Return the span and description of the innermost describable node of `document` at `line` and `column`."""
    nodes = document.find_nodes(line, column)
    for node in reversed(nodes):
        if description := _describe_node(document, node, nodes):
            return node.span, description
    return None


def _describe_node(document: Document, node: tree.Node, cursor_nodes: Sequence[tree.Node]) -> str | None:
    """`cursor_nodes` are all the nodes at the cursor, the outermost first."""
    language = document.last_valid_compilation.language
    if isinstance(node, tree.Entry) and language:
        utterance = language.pipeline.run(node.text.text + "\n", Options(node.spelled, stress=True), trace=True)
        return format_trace(language, utterance, 0)
    if language and (description := _describe_pairs(node, cursor_nodes, language)):
        return description
    compilation = document.scoped_compilation
    if isinstance(setting := cursor_nodes[0], tree.Setting) and isinstance(node, tree.Word):
        if node is setting.key:
            return KEYWORD_DESCRIPTIONS.get(node.text)
        if description := describe_values(setting.key.text, compilation.module).get(node.text):
            return description
    scope = compilation.scope
    if not scope or _is_orthographic(node, cursor_nodes[0], compilation):
        return None
    if isinstance(node, tree.Matrix):
        return _describe_members(_remove_variables(node, scope), scope)
    if not isinstance(node, tree.Word):
        return None
    if description := _describe_prosody(node, scope):
        return description
    if scope.classes.get_definition(node):
        return _describe_members(node, scope)
    if any(isinstance(ancestor, tree.Matrix) for ancestor in cursor_nodes):
        return None
    if language and node.text in language.phonemes:
        return _describe_phoneme(node.text, language)
    return format_phoneme_features(scope).get(node.text)


def _describe_pairs(node: tree.Node, cursor_nodes: Sequence[tree.Node], language: Language) -> str | None:
    """List the pairs that a rule's line gives, if `node` is that line or a matrix of its result."""
    line = next((ancestor for ancestor in cursor_nodes if isinstance(ancestor, tree.Rewrite)), None)
    if line is None or not (node is line or (isinstance(node, tree.Matrix) and node in line.result)):
        return None
    # `language` may be of an earlier version of the text, so the line is found by its text.
    text = " ".join(normalize_nfc(get_source_text(line.span)).split())
    file = PurePath(line.span.file).name
    matches = [item for item in list_rule_lines(language) if (item.file, item.written) == (file, text)]
    if not matches:
        return None
    texts = format_pairs(min(matches, key=lambda item: abs(item.line - line.span.line)).pairs)
    return "\n".join([*texts[:_MAX_LISTED_MEMBERS], *["…"] * (len(texts) > _MAX_LISTED_MEMBERS)])


def _is_orthographic(node: tree.Node, line_node: tree.Node, compilation: Compilation) -> bool:
    """Return whether `node` denotes letters rather than phonemes, in a spelling line, an exception or a test."""
    if isinstance(line_node, tree.Entry):
        return node is line_node.text
    module = compilation.module
    if module is None or not isinstance(line_node, tree.Rewrite) or line_node not in module.spelling:
        return False
    if isinstance(node, tree.Word) and node.text in module.classes:
        return False
    return not any(node is element for element in tree.walk_elements(line_node.result))


def _remove_variables(matrix: tree.Matrix, scope: PhonemeScope) -> tree.Matrix:
    """Drop features such as `αback`, which match any value."""
    terms = scope.resolve_terms(matrix)
    fixed_features = tuple(word for word in terms.features if word.text in scope.inventory.features.meanings)
    return tree.Matrix(matrix.span, fixed_features, tuple(terms.others))


def _describe_members(node: tree.Matrix | tree.Word, scope: PhonemeScope) -> str | None:
    """List the phonemes that `node` matches. For a class that is not a set of phonemes, quote its definition."""
    with suppress(FeatError):
        if (ids := scope.resolve_phonemes(node)) is not None:
            return format_truncated([scope.symbols.names[i] for i in ids], _MAX_LISTED_MEMBERS) or "no phoneme"
    definition = scope.classes.get_definition(node)
    return normalize_nfc(get_source_text(definition.span)) if definition else None


def _describe_phoneme(phoneme: str, language: Language) -> str:
    index = language.phonemes.index(phoneme)
    lines = [phoneme]
    for system in language.feature_systems.values():
        features = " ".join(system.format_feature(axis, value) for axis, value in enumerate(system.values[index]))
        vector = ", ".join(f"{number:g}" for number in system.vectors[index] + 0.0)  # adding 0.0 turns -0 into 0
        lines += [f"{system.name}: [{features}]", f"  ({vector})"]
    return "\n".join(lines)


def _describe_prosody(word: tree.Word, scope: PhonemeScope) -> str | None:
    if scope.is_syllable(word):
        return "one whole syllable"
    if scope.is_edge(word):
        return "the edge of a syllable; in a result, a break"
    if meanings := scope.prosody.meanings.get(word.text):
        axis, value = meanings[0]
        return f"{axis}:{value}: {_PROSODY_DESCRIPTIONS[axis]}"
    return None
