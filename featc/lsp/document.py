"""A file that is open in an editor. Lines and columns count from 1, in code points, as in a `Span`."""

import dataclasses
import os
from collections.abc import Iterator

from featc.compiler import Compilation
from featc.diagnostics import DiagnosticCollector
from featc.loader import DiskFiles
from featc.runtime.machine import Machine
from featc.syntax import tree
from featc.syntax.lines import split_lines
from featc.syntax.parser import parse_source


class Document:
    """One version of an open file, compiled.

    Args:
        text: The text in the editor.
        file: The file's path.
        previous: The previous version, whose compiled rules are reused.
        buffers: The text of all open files, by real path.

    Attributes:
        lines: The lines of `text`.
        compilation: The compilation of `text`.
        last_valid_compilation: The most recent compilation that gave a language, or else the first one. It answers
            requests while `text` has errors.
        dependencies: The real paths of the files that the compiler requested.
    """

    def __init__(
        self, text: str, file: str, previous: Document | None = None, buffers: dict[str, str] | None = None
    ) -> None:
        self.text = text
        self.file = file
        self.lines = split_lines(text)
        self._rule_cache: dict[str, Machine] = dict(previous._rule_cache) if previous else {}
        files = DiskFiles(buffers)
        self.compilation = files.compile_text(text, file, self._rule_cache)
        self.dependencies = set(map(os.path.realpath, files.digests))
        self.last_valid_compilation: Compilation = self.compilation
        if previous and not self.compilation.language:
            self.last_valid_compilation = previous.last_valid_compilation

    @property
    def scoped_compilation(self) -> Compilation:
        """`compilation` if it got as far as resolving phonemes, and otherwise `last_valid_compilation`."""
        return self.compilation if self.compilation.scope else self.last_valid_compilation

    def parse_declarations(self) -> list[tree.Declaration]:
        """Return the declarations of this file, without inherited ones or lines that have a syntax error."""
        return parse_source(self.text, self.file, DiagnosticCollector())

    def find_nodes(self, line: int, column: int) -> list[tree.Node]:
        """Return the nodes whose spans contain `line` and `column`, the outermost first."""
        return [
            node
            for node in walk_nodes(self.parse_declarations())
            if node.span.line == line and 0 <= column - node.span.column < node.span.length
        ]


def walk_nodes(value: object) -> Iterator[tree.Node]:
    """Yield all nodes in `value`, which is a node or a sequence of nodes, in pre-order."""
    if isinstance(value, tree.Node):
        yield value
        value = [getattr(value, field.name) for field in dataclasses.fields(value)]
    if isinstance(value, list | tuple):
        for child in value:
            yield from walk_nodes(child)
