"""The one reader of word lists: a word or phrase on each row, without pronunciations."""

import re
from collections.abc import Callable, Sequence
from functools import cache, partial

from featc.diagnostics import Span, emit_warning, make_error
from featc.io.data import Data, load_table
from featc.io.headers import find_column, find_header, report_header, select_body
from featc.io.lines import split_lines
from featc.io.numbers import is_number
from featc.io.tables import ALL_SEPARATORS, Row, Table, check_rows, normalize_header
from featc.utils.strings import normalize_nfc

WORD_HEADINGS = (
    *("word", "words", "form", "spelling", "orthography", "orth", "ortho"),
    *("headword", "lemma", "grapheme", "graphemes"),
)
# Lower than for other tables, because any row of a word list resembles a title.
_MAX_HEADER_ROW = 10
_SINGLE_COLUMN_HEADINGS = ("word", "words")
# Enclosed in slashes or brackets, with a character of the IPA, or starting with a short phone and a space.
_TRANSCRIPTION = re.compile(r"[/\[].*|.*[æðøŋœθ\u0250-\u036f].*|\S{1,2}( \S{1,3})+")


def read_word_list(
    data: Data, *, keep_empty: bool = False, column_name: str | None = None
) -> tuple[list[str], Callable[[int], Span]]:
    """Read the words of a list.

    Args:
        data: A file, or words in memory.
        keep_empty: Whether an empty row gives an empty word, so that results line up with the input.
        column_name: A heading that takes precedence over `WORD_HEADINGS`.

    Returns:
        The words, and a function from a word's index to its location.

    Raises:
        FeatError: The list is empty or malformed.
    """
    table = load_table(data, ["word"], name="words", allow_missing=False)
    # Rows are slow to create, and a plain list needs them only to locate an error.
    get_rows = cache(partial(parse_word_list, table, keep_empty=keep_empty, column_name=column_name))
    words = _read_plain_list(table, keep_empty=keep_empty) or [row[0] for row in get_rows()]
    return words, lambda index: get_rows()[index].get_span(0)


def _read_plain_list(table: Table, *, keep_empty: bool) -> list[str]:
    """Return the lines of a text without separators, quotes or header, and an empty list for any other table."""
    text = normalize_nfc(table.source) if isinstance(table.source, str) else ""
    if any(character in text for character in '\t,;"='):
        return []
    lines = list(map(str.strip, split_lines(text)))
    words = list(filter(None, lines))
    if not words or any(normalize_header(word) in WORD_HEADINGS for word in words[:_MAX_HEADER_ROW]):
        return []
    return lines if keep_empty else words


def parse_word_list(table: Table, *, keep_empty: bool = False, column_name: str | None = None) -> list[Row]:
    """Select the column of words: the one that the header names, or else the first.

    Args:
        table: The word list.
        keep_empty: Whether to keep empty rows.
        column_name: A heading that takes precedence over `WORD_HEADINGS`.

    Returns:
        Rows of one cell each.

    Raises:
        FeatError: The header is ambiguous, or a row has no word.
    """
    headings = (normalize_header(column_name), *WORD_HEADINGS) if column_name else WORD_HEADINGS
    separators = "\t"
    rows = table.read_rows(separators)
    header = rows[0] if table.has_column_names else _find_word_header(rows, headings)
    # In a phrase, a space follows a comma. In a CSV file none does.
    is_csv = all(len(row.cells) == 1 and re.search(r"[,;]\S", row[0]) for row in rows) and len(rows) > 1
    if is_csv or (header and re.search("[,;]", header.text)):
        separators = ALL_SEPARATORS
        rows = table.read_rows(separators)
    named_column = None
    if header:
        header = next((row for row in rows if row.line == header.line), header)
        named_column = find_column(header, headings)
        rows = select_body(rows, header, [named_column or 0])
        if not table.is_in_memory:
            report_header(header)
    if named_column is None and (wide_row := next((row for row in rows if len(row.cells) > 1), None)):
        emit_warning("columns-ignored", Span(table.name, wide_row.line), "only the first column is read")
    column = named_column or 0

    def check_row(row: Row) -> None:
        if not row[column]:
            raise make_error("missing-cell", row.get_span(), "this row has no word", "fill it in, or remove the row")

    check_rows(rows, check_row)
    if keep_empty:
        rows = table.restore_empty_rows(rows, separators)
    words = ((row, row[column].rstrip(",; ")) for row in rows)
    return [Row(row.file, row.line, row.text, [word]) for row, word in words if word or keep_empty]


def _find_word_header(rows: Sequence[Row], headings: Sequence[str]) -> Row | None:
    """Return the header row, if any. Only a header of several columns can have a title above it."""
    if len(rows[0].cells) == 1 and normalize_header(rows[0][0].rstrip(",; ")) in _SINGLE_COLUMN_HEADINGS:
        return rows[0]

    def is_single_heading(row: Row) -> bool:
        return len(row.cells) == 1 and normalize_header(row[0]) in _SINGLE_COLUMN_HEADINGS

    def is_candidate(index: int) -> bool:
        if is_single_heading(rows[index]):
            return True
        return _names_columns(rows, index, headings) and _has_only_title_above(rows, index)

    header = find_header(rows[:_MAX_HEADER_ROW], accept=is_candidate)
    if header and is_single_heading(header):
        message = f"`{header[0]}` is read as a word; a header must be the first row"
        emit_warning("heading-read-as-word", Span(header.file, header.line), message)
        return None
    return header


def _has_only_title_above(rows: Sequence[Row], index: int) -> bool:
    """Return whether the rows before `index` are a title and not words. Raises `FeatError` if that is unclear."""
    # A spreadsheet pads title rows and empty rows with separators.
    rows_above = [row for row in rows[:index] if row.text.strip(",; ")]
    if all(len(row.cells) == 1 and " " in row[0] for row in rows_above):
        return True
    follows_empty_row = rows_above[-1].line + 1 < rows[index].line
    if follows_empty_row and all(len(row.cells) == 1 for row in rows_above):
        return True
    if follows_empty_row or index == 1 or not any(re.search("[\t;,]", row.text) for row in rows_above):
        message = "this may be the header or a word"
        raise make_error("ambiguous-header", rows[index].get_span(), message, "put one header in the first row")
    return False


def _names_columns(rows: Sequence[Row], index: int, headings: Sequence[str]) -> bool:
    """Return whether the row at `index` names several columns, one of them with one of `headings`."""
    row = rows[index]
    cells = [cell.strip('" ') for cell in re.split("[\t;,]", row.text) if cell.strip()]
    if len(cells) < 2 or set(map(normalize_header, cells)).isdisjoint(headings):
        return False
    if all(is_number(cell) or _TRANSCRIPTION.fullmatch(cell) for cell in cells[1:]):  # the entry for `word`
        return False
    if len(row.cells) > 1:
        return find_column(row, headings) is not None
    if not re.search("[,;] ", row[0]):
        return True
    # `word, please` is a phrase, unless it is the first row and the following rows have separators too.
    following_rows = rows[1 : 1 + _MAX_HEADER_ROW]
    separated_count = sum(bool(re.search("[,;]", following.text)) for following in following_rows)
    return index == 0 and 2 * separated_count > len(following_rows)
