"""Removes Markdown syntax from an inventory or table that was copied from a document."""

import re
from collections.abc import Sequence
from dataclasses import replace

from featc.authoring.source import SourceBuilder
from featc.diagnostics import Span, make_error
from featc.io.tables import Row
from featc.utils.strings import normalize_nfc

# A code fence, a heading, or a horizontal rule or a table's delimiter row.
_SYNTAX_LINE = re.compile(r"(```|~~~)[^`]*`*|#+ .+|[|: ]*---[-|: ]*|\|( *:?-+:? *\|)+|={3,}|\*{3,}")
_TABLE_ROW = re.compile(r"\|.*\|")
_BULLET = re.compile(r"^(?:[-*+>]|[0-9]+\.) +(?=\S)")
_CODE_OR_BOLD = re.compile(r"(?<!\S)(`+|\*\*)(?=[^\s`])([^`]+?)\1(?![^\s,;])")


def strip_inline_markup(text: str) -> str:
    """Return `text` without the delimiters of code spans and bold text. X-SAMPA's trailing backtick is kept."""
    # Text without markup is returned as it is, because it may be a `NumericCell`.
    return _CODE_OR_BOLD.sub(r"\2", text) if _CODE_OR_BOLD.search(text) else text


def strip_markdown(builder: SourceBuilder, rows: Sequence[Row]) -> list[Row]:
    """Return `rows` without fences, headings, list bullets and inline markup, and with pipe tables split into cells.

    Each line that is left out is noted in `builder`.

    Raises:
        FeatError: If no row is left.
    """
    # One line that starts with `+` or `-` may list a boundary symbol.
    is_list = sum(_BULLET.match(row.text.strip()) is not None for row in rows) > 1
    content_rows = []
    for row in rows:
        text = normalize_nfc(row.text).strip()
        if _SYNTAX_LINE.fullmatch(text) and not _CODE_OR_BOLD.fullmatch(text):
            builder.add_note(
                "markdown-line-skipped", row.get_span(), "this line is Markdown or a comment, and is left out"
            )
            continue
        cells = list(row.cells)
        if _TABLE_ROW.fullmatch(text):
            cells = [cell.strip() for cell in text[1:-1].split("|")]
        elif is_list and cells and _BULLET.match(cells[0]):
            cells[0] = _BULLET.sub("", cells[0])
        content_rows.append(replace(row, cells=list(map(strip_inline_markup, cells))))
    if rows and not content_rows:
        raise make_error(
            "empty-table", Span(rows[0].file), "the file has only Markdown syntax and comments", "add the segments"
        )
    return content_rows
