"""Splits source text into logical lines, without comments, and groups them into blocks by indentation."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from featc.io.lines import normalize_newlines

STRING_PATTERN = r'"(?:\\.|[^"\\\n])*"'
# The text before a comment. A `%` within a string starts none.
_CODE = re.compile(rf"(?:{STRING_PATTERN}|[^%])*+")
# An indented line that starts with a context continues the rewrite above it.
_CONTEXT_CONTINUATION = re.compile(r"\s+(/|unless\s)")


@dataclass
class LogicalLine:
    """A line together with its continuation lines.

    Attributes:
        start_index: The index of its first physical line, from 0.
        parts: The code of each physical line from `start_index` on, without its comment. Empty for a line without code.
    """

    start_index: int
    parts: list[str]

    @property
    def code(self) -> str:
        """The parts, joined by newlines."""
        return "\n".join(self.parts).rstrip()

    @property
    def keyword(self) -> str:
        """The first word, which need not be a valid keyword."""
        return re.split(r"\W", self.code.lstrip(), maxsplit=1)[0]

    def append_code(self, line_index: int, code: str) -> None:
        """Append `code`, which starts on the physical line `line_index`."""
        skipped_line_count = line_index - self.start_index - len(self.parts)
        self.parts += [""] * skipped_line_count + [code]


class Block(NamedTuple):
    """A logical line at column 0 (`head`) and the indented logical lines under it (`body`)."""

    head: LogicalLine
    body: list[LogicalLine]


def split_lines(text: str) -> list[str]:
    """Split `text` at LF, CRLF and CR, without its byte order mark. A final line break starts an empty line."""
    return normalize_newlines(text.removeprefix("\ufeff")).split("\n")


def split_blocks(lines: Sequence[str]) -> list[Block]:
    """Group the physical `lines` of a file into blocks. A line that ends with a comma continues on the next."""
    blocks: list[Block] = []
    continued_line = None
    for line_index, text in enumerate(lines):
        match = _CODE.match(text)
        if not match or not (code := match[0].rstrip()):
            continue
        # In `tests`, a leading slash starts a transcription, not a context.
        if blocks and blocks[-1].body and _CONTEXT_CONTINUATION.match(code) and blocks[-1].head.keyword != "tests":
            continued_line = blocks[-1].body[-1]
        line = continued_line or LogicalLine(line_index, [])
        line.append_code(line_index, code)
        if not continued_line:
            if blocks and code[0].isspace():
                blocks[-1].body.append(line)
            else:
                blocks.append(Block(line, []))
        continued_line = line if code.endswith(",") else None
    return blocks
