"""Parses a `.feat` file one logical line at a time, so that every syntax error is reported in one run."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from importlib import resources
from itertools import accumulate
from typing import Any, cast

from lark import Lark, Token, Tree, UnexpectedInput, UnexpectedToken

from featc import limits
from featc.diagnostics import DiagnosticCollector, Span
from featc.syntax import tree
from featc.syntax.builder import NodeBuilder
from featc.syntax.errors import KEYWORDS, diagnose_syntax_error
from featc.syntax.lines import STRING_PATTERN, Block, LogicalLine, split_blocks, split_lines
from featc.utils.strings import normalize_nfc
from featc.utils.suggestions import find_closest_name

# The grammar's start symbol for the body of each declaration. Indented lines under any other declaration continue it.
BODY_START_SYMBOLS = {
    "system": "system_line",
    "spelling": "rewrite",
    "rule": "rewrite",
    "exceptions": "entry",
    "tests": "entry",
    "task": "task_line",
    "syllables": "syllable_line",
    "text": "text_line",
}


@cache
def load_grammar(*, strict: bool = False) -> Lark:
    """Return the parser for `feat.lark`. With `strict`, Lark raises on any conflict in the grammar."""
    text = resources.files("featc.grammars").joinpath("feat.lark").read_text(encoding="utf-8")
    start_symbols = ["declaration", *dict.fromkeys(BODY_START_SYMBOLS.values())]
    return Lark(text, parser="lalr", start=start_symbols, propagate_positions=True, strict=strict)


def parse_source(text: str, file: str, diagnostics: DiagnosticCollector) -> list[tree.Declaration]:
    """Parse the source of a language.

    Args:
        text: The source.
        file: Its file name, for spans.
        diagnostics: Receives the syntax errors.

    Returns:
        The declarations, without the lines that have a syntax error.
    """
    lines = split_lines(text)
    parser = _Parser(file, lines, diagnostics)
    return [declaration for block in split_blocks(lines) if (declaration := parser.parse_block(block))]


@dataclass
class _Parser:
    file: str
    lines: Sequence[str]
    diagnostics: DiagnosticCollector

    def parse_block(self, block: Block) -> tree.Declaration | None:
        """Return the declaration of `block` with its body, or None if its head has a syntax error."""
        head, body = block
        keyword = head.keyword
        if keyword in KEYWORDS["declaration"] and keyword not in BODY_START_SYMBOLS:
            for line in body:
                head.append_code(line.start_index, line.code)
            body = []
        declaration = self._parse_line(head, "declaration")
        if declaration is None:
            # The keyword may be misspelled. The body is still checked for syntax errors.
            keyword = find_closest_name(keyword, BODY_START_SYMBOLS) or ""
        start_symbol = BODY_START_SYMBOLS.get(keyword)
        nodes = [self._parse_line(line, start_symbol) for line in body] if start_symbol else []
        if declaration is None:
            self._record_unparsed_names(*body)
        elif isinstance(declaration, tree.System):
            declaration.lines.extend(self._attach_rows(body, nodes))
        elif start_symbol:
            declaration.lines.extend(filter(None, nodes))
        return cast("tree.Declaration | None", declaration)

    def _parse_line(self, line: LogicalLine, start_symbol: str) -> Any:
        """Return the node of `line`, whose type depends on `start_symbol`. Report a syntax error and return None."""
        code = line.code
        builder = NodeBuilder(self.file, self.lines, line.start_index)

        def get_span(offset: int, length: int) -> Span:
            return builder.make_span(code.count("\n", 0, offset) + 1, offset - code.rfind("\n", 0, offset), length)

        if _compute_nesting_depth(code) > limits.MAX_NESTING_DEPTH:
            span = get_span(len(code) - len(code.lstrip()), 1)
            message = f"brackets and `!` are nested more than {limits.MAX_NESTING_DEPTH} deep"
            self.diagnostics.add_error("nesting-too-deep", span, message, "name the parts as classes")
        elif start_symbol == "declaration" and line.keyword not in KEYWORDS[start_symbol]:
            # Lark would parse `rulex:` as `rule x:`, although its body is not parsed as that of a rule.
            self.diagnostics.add(diagnose_syntax_error(start_symbol, code, 0, "", get_span))
        else:
            try:
                return builder.build_node(_parse_code(code, start_symbol))
            except UnexpectedInput as error:
                offset, token = _find_unexpected_token(code, error)
                self.diagnostics.add(diagnose_syntax_error(start_symbol, code, offset, token, get_span))
        self._record_unparsed_names(line)
        return None

    def _record_unparsed_names(self, *lines: LogicalLine) -> None:
        """Suppress `unknown-name` errors for the words of `lines`, which are skipped but may declare them."""
        for line in lines:
            self.diagnostics.unparsed_names.update(re.findall(r'[^\s#/|\[\]{}()*,=:!"]+', normalize_nfc(line.code)))

    def _attach_rows(
        self, lines: Sequence[LogicalLine], nodes: Sequence[tree.SystemLine | tree.Row | None]
    ) -> Iterator[tree.SystemLine]:
        """Yield the nodes of a system's body, with each row moved into the chart or table above it."""
        previous_node: tree.SystemLine | None = None
        # One error is enough for all the rows under a missing or invalid header.
        is_header_reported = False
        for line, node in zip(lines, nodes, strict=True):
            if node is None:
                if line.code.lstrip().startswith(("chart", "table")):
                    previous_node = None
                    is_header_reported = True
            elif not isinstance(node, tree.Row):
                previous_node = node
                is_header_reported = False
                yield node
            elif isinstance(previous_node, tree.Chart | tree.Table):
                previous_node.rows.append(node)
            else:
                self._record_unparsed_names(line)
                if not is_header_reported:
                    message = "this row belongs to no chart or table"
                    hint = "start one above it, such as `chart voice | labial | coronal`"
                    self.diagnostics.add_error("row-without-header", node.span, message, hint)
                    is_header_reported = True


@lru_cache(4096)
def _parse_code(code: str, start_symbol: str) -> Tree[Token]:
    """Cached, because an edit leaves nearly all lines unchanged."""

    def is_continuation_comma(error: UnexpectedInput) -> bool:
        # A comma at the end of a physical line continues it, even where the grammar allows no comma.
        if not isinstance(error, UnexpectedToken) or error.token.type != "COMMA":
            return False
        return code.startswith("\n", error.token.end_pos)

    return load_grammar().parse(code, start_symbol, on_error=is_continuation_comma)


def _find_unexpected_token(code: str, error: UnexpectedInput) -> tuple[int, str]:
    """Return the offset and text of the token that Lark rejected. The text is empty at the end of `code`."""
    offset = error.pos_in_stream or 0
    if not isinstance(error, UnexpectedToken):
        return offset, code[offset]
    if error.token.type == "$END":
        return len(code), ""
    # An unexpected token may have been lexed as a FEATURE, which can contain reserved characters.
    return offset, re.split(r"(?<=[:=_])|(?<=.)(?=[:=_])", error.token)[0]


def _compute_nesting_depth(code: str) -> int:
    unquoted_code = re.sub(STRING_PATTERN, "", code)
    bracket_depths = accumulate(1 if bracket in "{(" else -1 for bracket in re.findall(r"[{}()]", unquoted_code))
    negation_depths = (run.count("!") for run in re.findall(r"![!\s{(]*", unquoted_code))
    return max(bracket_depths, default=0) + max(negation_depths, default=0)
