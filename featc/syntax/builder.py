"""Converts Lark's parse tree of one logical line to the nodes of `tree`."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from lark import Token, Tree

from featc.diagnostics import Span
from featc.syntax import tree
from featc.utils.strings import normalize_nfc

# The grammar rules whose children are, in order, the fields of a node.
_NODE_TYPES: dict[str, type[tree.Node]] = {
    "language": tree.Language,
    "system": tree.System,
    "boundaries": tree.Boundaries,
    "syllables": tree.Syllables,
    "privative": tree.Privative,
    "node": tree.FeatureNode,
    "dependent": tree.Dependent,
    "abstract": tree.Abstract,
    "without": tree.Without,
    "with_": tree.With,
    "marks": tree.Marks,
    "case": tree.Case,
    "spelling": tree.Spelling,
    "exceptions": tree.Exceptions,
    "exceptions_file": tree.Exceptions,
    "lexicon": tree.Lexicon,
    "text": tree.Text,
    "replacement": tree.Replacement,
    "text_setting": tree.TextSetting,
    "tests": tree.Tests,
    "task": tree.Task,
    "binary": tree.Binary,
    "pad": tree.Pad,
    "metric": tree.Metric,
    "weight": tree.Weight,
    "merge": tree.Merge,
    "fitted": tree.Fitted,
    "diacritic": tree.Diacritic,
    "borrowed": tree.Borrowed,
    "assignment": tree.Assignment,
    "slashed": tree.Slashed,
    "pair": tree.Pair,
    "star": tree.Star,
    "optional": tree.Optional,
    "negation": tree.Negation,
}


@dataclass(frozen=True)
class NodeBuilder:
    """Builds the nodes of one logical line.

    Attributes:
        file: The file name, for spans.
        lines: All physical lines of the file.
        start_index: The index in `lines` at which the logical line starts.
    """

    file: str
    lines: Sequence[str]
    start_index: int

    def make_span(self, line: int, column: int, length: int) -> Span:
        """Return the span of `length` code points at `line` and `column` of the logical line, both counted from 1."""
        line_number = self.start_index + line
        return Span(self.file, line_number, column, length, self.lines[line_number - 1])

    def build_node(self, parsed: Tree[Token] | Token | None) -> Any:
        """Convert a part of Lark's parse tree.

        Args:
            parsed: A subtree, a token, or None for an optional part that is absent.

        Returns:
            A node, a tuple of nodes for a grammar rule that is a list, or None if `parsed` is None.
        """
        if parsed is None:
            return None
        if isinstance(parsed, Token):
            return self._build_word(parsed)
        match parsed.children:
            case [Token(type="VALUES") as values]:
                return self._split_values(values)
        children = tuple(map(self.build_node, parsed.children))
        match parsed.data:
            case "symbol":
                return _convert_special_symbol(children[0])
            case "words" | "pairs" | "sequence" | "cell" | "where" | "unless":
                return children
            case "head":
                return tuple(map(_convert_pair_to_feature, children))
        meta = parsed.meta
        # A span ends with the physical line on which it starts.
        max_length = len(self.lines[self.start_index + meta.line - 1]) + 1 - meta.column
        span = self.make_span(meta.line, meta.column, min(max_length, meta.end_pos - meta.start_pos))
        return _make_node(parsed.data, span, children)

    def _split_values(self, token: Token) -> tuple[tree.Word, ...]:
        line = token.line or 1
        column = token.column or 1
        return tuple(
            tree.Word(self.make_span(line, column + match.start(), len(match[0])), match[0])
            for match in re.finditer(r"\S+", token)
        )

    def _build_word(self, token: Token) -> tree.Word:
        span = self.make_span(token.line or 1, token.column or 1, len(token))
        if token.type == "STRING":
            return tree.Word(span, normalize_nfc(re.sub(r'\\(["\\])', r"\1", token[1:-1])), quoted=True)
        return tree.Word(span, normalize_nfc(str(token)))


def _make_node(rule_name: str, span: Span, children: tuple[Any, ...]) -> tree.Node:
    """Return the node for the grammar rule `rule_name`, given its converted `children`."""
    match rule_name:
        case "rule":
            return tree.Rule(span, children[0], children[1] or (), tier=children[2] or ())
        case "compose":
            return tree.Compose(span, children[0], children[1], children[2] or (), children[3])
        case "underlying":
            return tree.Underlying(span, sum(children, ()))
        case "template":
            return tree.Template(span, children[0], children[1:])
        case "axis" | "onehot":
            return tree.Axis(span, "axis" if rule_name == "axis" else "onehot", *children)
        case "chart":
            return tree.Chart(span, children[0], children[1:])
        case "table":
            return tree.Table(span, sum(children, ()))
        case "row":
            head = tuple(_convert_pair_to_feature(child) for child in children if isinstance(child, tree.Pair))
            return tree.Row(span, head, children[len(head) :])
        case "rewrite":
            return tree.Rewrite(span, *(child or () for child in children))
        case "context":
            return tree.Context(span, *(child or () for child in children))
        case "class_":
            return tree.Class(span, children[0], _join_elements(children[1]))
        case "syllable_pattern":
            return tree.SyllableLine(span, children[0], children[1], ())
        case "syllable_setting":
            return tree.SyllableLine(span, children[0], (), children[1] or ())
        case "entry":
            return _make_entry(span, *children)
        case "task_line":
            return _make_setting(span, children[0], children[1:])
        case "holdout":
            keyword = tree.Word(replace(span, length=len(rule_name)), rule_name)
            return tree.Setting(span, keyword, (), pattern=children[0])
        case "from_":
            return tree.Pair(span, children[0], None)
        case "set":
            return _make_set(span, children)
        case "terms":
            return tree.Set(span, children)
        case "matrix" | "bundle":
            return _make_matrix(span, children)
        case "boundary":
            return tree.Boundary(span, pause=children[0].text == "##")
    return _NODE_TYPES[rule_name](span, *children)


def _make_entry(
    span: Span, source: tree.Word | tuple[tree.Word, ...], phonemes: tuple[tree.Element, ...]
) -> tree.Entry:
    """`source` is either one token with a transcription between slashes, or the words of a spelled text."""
    if isinstance(source, tree.Word):
        return tree.Entry(span, tree.Word(source.span, source.text[1:-1], quoted=True), phonemes, spelled=False)
    if len(source) == 1:
        return tree.Entry(span, source[0], phonemes)
    text = tree.Word(source[0].span.extend_to(source[-1].span), " ".join(word.text for word in source))
    return tree.Entry(span, text, phonemes)


def _make_setting(span: Span, key: tree.Word, items: Sequence[tree.Word | tree.Pair | tree.Slashed]) -> tree.Setting:
    """`items` are the values of a task's line and the commas between them, which are its only `Word` nodes."""
    values: list[tree.Pair | tree.Slashed] = []
    comma_indices = []
    for item in items:
        if isinstance(item, tree.Word):
            comma_indices.append(len(values))
        else:
            values.append(item)
    return tree.Setting(span, key, tuple(values), tuple(comma_indices))


def _make_set(span: Span, items: Sequence[tree.Element]) -> tree.Set:
    """Commas separate the members, unless every comma is at the end of a line and so only continues it."""
    groups: list[list[tree.Element]] = [[]]
    has_separators = False
    for item, next_item in zip(items, [*items[1:], None], strict=False):
        if isinstance(item, tree.Word) and item.text == "," and not item.quoted:
            groups.append([])
            has_separators |= next_item is not None and next_item.span.line == item.span.line
        else:
            groups[-1].append(item)
    nonempty_groups = tuple(tuple(group) for group in groups if group)
    if has_separators:
        members = tuple(map(_join_elements, nonempty_groups))
    else:
        members = tuple(element for group in nonempty_groups for element in group)
    return tree.Set(span, members, nonempty_groups)


def _make_matrix(span: Span, items: Sequence[tree.Element]) -> tree.Matrix:
    """Return a matrix of `items`, with bare words as its `features`, and copies, sets and negations as `others`."""
    terms = [
        _convert_special_symbol(item) if isinstance(item, tree.Word) and item.text.startswith("$") else item
        for item in items
    ]
    words = tuple(term for term in terms if isinstance(term, tree.Word))
    return tree.Matrix(span, words, tuple(term for term in terms if not isinstance(term, tree.Word)))


def _join_elements(elements: tuple[tree.Element, ...]) -> tree.Element:
    return elements[0] if len(elements) == 1 else tree.Sequence(elements[0].span.extend_to(elements[-1].span), elements)


def _convert_special_symbol(word: tree.Word) -> tree.Element:
    """Return the node for an unquoted `∅`, `0` or `$1`. Any other `word` is returned unchanged."""
    if not word.quoted:
        if word.text in ("∅", "0"):
            return tree.Nothing(word.span)
        if re.fullmatch(r"\$[0-9]{1,4}", word.text):
            return tree.Copy(word.span, int(word.text[1:]))
    return word


def _convert_pair_to_feature(pair: tree.Pair) -> tree.Word:
    return tree.Word(pair.span, f"{pair.key.text}:{pair.value.text}") if pair.value else pair.key
