"""Splits TSV and CSV text into records."""

import csv
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice

from featc.diagnostics import Span, make_error
from featc.io.lines import split_lines

# A row before normalization: its line number, the text of that line, and its cells.
type Record = tuple[int, str, list[str]]

_SAMPLE_SIZE = 50
_MAX_CELL_LINES = 100
_EXCEL_SEPARATOR_LINE = re.compile(r'"?sep=(.)"?')
_QUOTED_CELL = re.compile(r'"((?:[^"]|"")*+)"')
_TSV_CELL = re.compile(rf"{_QUOTED_CELL.pattern}(?![^\t\n])|[^\t\n]*")


def split_records(text: str, name: str, separators: str) -> Iterator[Record]:
    """Split delimited text into records, including the empty ones.

    Args:
        text: The content of a TSV or CSV file.
        name: The file's name, for errors.
        separators: The candidate separators. Excel's first line `sep=;` overrides them.

    Returns:
        The records in order.

    Raises:
        FeatError: A quotation is unclosed or ambiguous.
    """
    lines = split_lines(text) or [""]
    if declaration := _EXCEL_SEPARATOR_LINE.fullmatch(lines[0]):
        separator = declaration[1]
        lines[0] = ""
    else:
        separator = _detect_separator(list(islice(filter(str.strip, lines), _SAMPLE_SIZE)), separators)
    return _split_tsv(lines, name) if separator == "\t" else _split_csv(lines, name, separator)


def _detect_separator(sample: Sequence[str], separators: str) -> str:
    """Return a tab if most lines have one, or else the separator that splits the most lines, and most evenly."""
    if 2 * sum("\t" in line for line in sample) > len(sample):
        return "\t"

    def score_separator(separator: str) -> tuple[int, int]:
        separator_counts = [_QUOTED_CELL.sub("", line).count(separator) for line in sample]
        histogram = Counter(filter(None, separator_counts))
        return histogram.total(), max(histogram.values(), default=0)

    return max(separators, key=score_separator)


def _split_csv(lines: Sequence[str], name: str, separator: str) -> Iterator[Record]:
    reader = csv.reader((line + "\n" for line in lines), delimiter=separator, skipinitialspace=True, strict=True)
    line_number = 1
    try:
        for cells in reader:
            yield line_number, lines[line_number - 1], cells
            line_number = reader.line_num + 1
    except csv.Error as error:
        span = Span(name, line_number, text=lines[line_number - 1])
        hint = 'close the quotation; write `""` for `"`'
        raise make_error("malformed-csv", span, f"cannot read this row: {error}", hint) from None


def _split_tsv(lines: Sequence[str], name: str) -> Iterator[Record]:
    """Split at tabs. A `"` is a letter, as in X-SAMPA, unless it encloses a whole cell; `csv` has no such dialect."""
    text = "\n".join(lines)
    unquoted_line = next((line for line in lines if "\t" in line and '"' not in line), lines[0])
    column_count = unquoted_line.count("\t") + 1
    index = 0
    offset = 0
    while index < len(lines):
        line = lines[index]
        cells = line.split("\t")
        record = line
        if '"' in line:
            quoted_cells, end = _parse_quoted_record(text, offset)
            if _is_quoted_record(quoted_cells, text[offset:end], column_count, Span(name, index + 1, text=line)):
                cells = quoted_cells
                record = text[offset:end]
            else:
                cells = [_unquote_cell(cell) for cell in cells]
        yield index + 1, line, cells
        index += record.count("\n") + 1
        offset += len(record) + 1


def _parse_quoted_record(text: str, offset: int) -> tuple[list[str], int]:
    """Return the cells and end offset of the record at `offset`, if quoted cells may hold tabs and line breaks."""
    cells = []
    while True:
        match = _TSV_CELL.match(text, offset)
        assert match
        cells.append(_unquote_cell(match[0]))
        if not text.startswith("\t", match.end()):
            return cells, match.end()
        offset = match.end() + 1


def _is_quoted_record(cells: Sequence[str], record: str, column_count: int, span: Span) -> bool:
    """Return whether `record` is one row of `cells`, as opposed to lines in which the quotes are letters."""
    widths = [line.count("\t") + 1 for line in record.split("\n")]
    if len(widths) > _MAX_CELL_LINES or len(cells) == 1:
        return False
    if not any("\t" in cell for cell in cells):
        return True
    if set(widths) != {column_count}:
        return len(cells) == column_count or len(cells) < column_count < max(widths)
    # Each line is a complete row too. In the first column, quotes are punctuation of the words.
    if len(cells) == column_count and "\t" not in cells[0]:
        message = f'cannot tell whether `"` encloses one cell of {len(widths)} lines, or each line is a row'
        hint = "remove the tab from the cell, or save the table as CSV or xlsx"
        raise make_error("ambiguous-quotes", span, message, hint)
    return False


def _unquote_cell(cell: str) -> str:
    match = _QUOTED_CELL.fullmatch(cell)
    return match[1].replace('""', '"') if match else cell
