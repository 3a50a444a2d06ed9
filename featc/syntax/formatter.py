"""The formatter. It changes only white space, and never splits or joins lines."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise

from featc.diagnostics import DiagnosticCollector, FeatError
from featc.syntax.lines import STRING_PATTERN, Block, split_blocks, split_lines
from featc.syntax.parser import BODY_START_SYMBOLS, parse_source
from featc.utils.columns import align_columns, compute_column_widths, get_display_width

_INDENT = 2
_COMMENT_GAP = 3
_MAX_HANGING_INDENT = 48
_GRID_KEYWORDS = ("chart", "table")
# Lines of a system that are aligned only with lines of the same keyword.
_ALIGNED_KEYWORDS = ("axis", "onehot", "diacritic", "compose", "node")


@dataclass
class _Line:
    """A physical line that contains code.

    Attributes:
        group: Consecutive lines of the same group have their cells aligned.
        indent: The number of spaces before the first cell.
        cells: The code, split at the alignment points.
        comment: The trailing comment, or an empty string. Formatting prepends its padding.
        first_line: For a continuation line, the first line of its logical line.
        text: The formatted code, once it has been computed.
    """

    group: str
    indent: int
    cells: list[str]
    comment: str = ""
    first_line: _Line | None = None
    text: str = ""


def format_source(text: str, file: str = "<source>") -> str:
    r"""Format `.feat` source: indent it, and align its charts, tables, arrows and comments.

    Args:
        text: The source.
        file: Its file name, for messages.

    Returns:
        The formatted source.

    Raises:
        FeatError: If `text` has a syntax error.

    Examples:
        >>> print(featc.format_source("language x\nspelling:\n ch->x\n a->a"), end="")
        language x
        spelling:
          ch -> x
          a  -> a
    """
    diagnostics = DiagnosticCollector()
    parse_source(text, file, diagnostics)
    if diagnostics.failed:
        raise FeatError(diagnostics.diagnostics)
    return format_layout(text)


def format_layout(text: str) -> str:
    """Format `text` as `format_source` does, without checking its syntax."""
    source_lines = split_lines(text)
    code_lines = {
        index: line for block in split_blocks(source_lines) for index, line in _classify_lines(block, source_lines)
    }
    # An empty line ends an alignment group. Comment lines and continuation lines do not.
    for _, indices in groupby(range(len(source_lines)), lambda index: bool(source_lines[index].strip())):
        _format_paragraph([code_lines[index] for index in indices if index in code_lines])
    formatted = "\n".join(_merge_comment_lines(source_lines, code_lines))
    formatted = re.sub(r"\n{3,}", "\n\n", formatted.strip("\n")) + "\n"
    return formatted.replace("\n", "\r\n") if "\r\n" in text else formatted


def _classify_lines(block: Block, source_lines: Sequence[str]) -> Iterator[tuple[int, _Line]]:
    """Yield the index of each physical line of `block` that has code, and the line split into cells."""
    keyword = re.split(r"\W", block.head.code, maxsplit=1)[0]
    grid_group = ""
    first_line = None
    for logical_line in (block.head, *block.body):
        # Under a declaration without a body, all indented lines continue the head.
        if keyword in BODY_START_SYMBOLS:
            first_line = None
        for index, part in enumerate(logical_line.parts, logical_line.start_index):
            if not part:
                continue
            code = re.sub(rf"({STRING_PATTERN})|\s+", lambda match: match[1] or " ", part).strip()
            first_word = re.split(r"[\s|]", code, maxsplit=1)[0]
            if first_line:
                line = _Line("", 0, [code], first_line=first_line)
            elif logical_line is block.head:
                line = _Line(keyword, 0, _split_before(code, "=") if keyword in ("class", "template") else [code])
            elif keyword == "system" and "|" in _mask_literals(logical_line.code):
                is_header = first_word in _GRID_KEYWORDS
                if is_header:
                    grid_group = f"{first_word} {index}"
                cells = _split_grid_row(code, is_table=grid_group.startswith("table"), is_header=is_header)
                line = _Line(grid_group, 0, cells)
            else:
                line = _classify_body_line(keyword, first_word, code)
            line.comment = source_lines[index][len(part) :].strip()
            first_line = first_line or line
            yield index, line


def _classify_body_line(declaration_keyword: str, first_word: str, code: str) -> _Line:
    match declaration_keyword:
        case "syllables":
            return _Line("body", _INDENT, code.split(" ", 1))
        case "task":
            return _Line("body", _INDENT, [code])
        case "system" if first_word in _ALIGNED_KEYWORDS:
            return _Line(first_word, _INDENT, _split_before(code, "="))
        case "system":
            return _Line("=" if "=" in _mask_literals(code) else "", _INDENT, _split_before(code, "="))
    return _Line("body", _INDENT, _split_before(code, "->|→", "/"))


def _mask_literals(code: str) -> str:
    """Replace strings, feature matrices and a leading /transcription/ by as many `x`, to hide their operators."""
    return re.sub(rf"{STRING_PATTERN}|\[[^\]]*\]?|^/[^/_]*/", lambda match: "x" * len(match[0]), code)


def _split_before(code: str, *operator_patterns: str) -> list[str]:
    """Split `code` before the first match of each pattern in turn, and put one space after each operator."""
    cells = []
    prefix = ""
    for pattern in operator_patterns:
        if match := re.search(pattern, _mask_literals(code)):
            cells.append((prefix + code[: match.start()]).strip())
            prefix = match[0] + " "
            code = code[match.end() :].strip()
    return [*cells, (prefix + code).strip()]


def _split_grid_row(code: str, *, is_table: bool, is_header: bool) -> list[str]:
    """Split a line of a chart at its bars, or a line of a table at each value. The first cell includes the indent."""
    bar_offsets = [match.start() for match in re.finditer(r"\|", _mask_literals(code))]
    label, *columns = (code[start + 1 : end].strip() for start, end in pairwise([-1, *bar_offsets, len(code)]))
    cells = [" " * (_INDENT if is_header else 2 * _INDENT) + label]
    for column in columns:
        if is_table:
            cells += ["|", *re.findall(rf"(?:{STRING_PATTERN}|\S)+", column)]
        else:
            cells.append(f"| {column}")
    return cells


def _format_paragraph(lines: Sequence[_Line]) -> None:
    """Set the `text` of `lines`, which have no empty line between them."""
    for _, group in groupby((line for line in lines if not line.first_line), lambda line: line.group):
        _align_cells(list(group))
    for line in lines:
        if line.first_line:
            line.text = " " * _compute_hanging_indent(line.first_line.text, line.cells[0]) + line.cells[0]
    for _, group in groupby(lines, lambda line: (line.first_line or line).group):
        commented_lines = [line for line in group if line.comment]
        code_width = max((get_display_width(line.text) for line in commented_lines), default=0)
        for line in commented_lines:
            line.comment = " " * (code_width - get_display_width(line.text) + _COMMENT_GAP) + line.comment


def _align_cells(lines: Sequence[_Line]) -> None:
    # The last cell of a line does not widen its column, except in a chart or table, whose first cell is indented.
    measured_cells = [line.cells if line.cells[0].startswith(" ") else line.cells[:-1] for line in lines]
    widths = compute_column_widths(measured_cells)
    for line in lines:
        [line.text] = align_columns([line.cells], indent=" " * line.indent, widths=widths)


def _compute_hanging_indent(first_line: str, continuation: str) -> int:
    """Return the indent that aligns `continuation` with the list that it continues in the formatted `first_line`."""
    indent = len(first_line) - len(first_line.lstrip())
    masked_line = _mask_literals(first_line)
    matches = (re.search(pattern, masked_line) for pattern in (" unless ", "/ ", "= {?", "-> ", r"\S "))
    list_start = next((match.end() for match in matches if match), 0)
    column = get_display_width(first_line[:list_start])
    if indent < column <= _MAX_HANGING_INDENT and not re.match("/|unless ", continuation):
        return column
    return indent + 2 * _INDENT


def _merge_comment_lines(source_lines: Sequence[str], code_lines: Mapping[int, _Line]) -> list[str]:
    """Return all output lines. An indented comment line gets the indent of the next line of code."""
    output = []
    next_indent = 0
    for index in reversed(range(len(source_lines))):
        if line := code_lines.get(index):
            output.append(line.text + line.comment)
            next_indent = len(line.text) - len(line.text.lstrip(" "))
        else:
            comment = source_lines[index].strip()
            is_indented = comment and source_lines[index][0].isspace()
            output.append(" " * (next_indent or _INDENT) + comment if is_indented else comment)
    return output[::-1]
