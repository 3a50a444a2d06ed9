"""Reads the one visible sheet of an xlsx workbook, as a spreadsheet program displays it."""

import io
import re
import warnings
import zipfile
from typing import Any

lazy import openpyxl

from featc import limits
from featc.diagnostics import Span, make_error
from featc.io.delimited import Record
from featc.io.numbers import make_cell
from featc.utils.strings import format_names

# XML cannot hold control characters, so xlsx writes a carriage return as `_x000D_`.
_ESCAPED_CONTROL = re.compile(r"_x(00[01][0-9A-Fa-f])_")


def is_workbook(data: bytes) -> bool:
    """Return whether `data` has the signature of a zip archive, as an xlsx file does."""
    return data.startswith(b"PK\x03\x04")


def read_sheet(data: bytes, name: str) -> list[Record]:
    """Read the only non-empty visible sheet of a workbook.

    Args:
        data: The content of an xlsx file.
        name: The file's name, for errors.

    Returns:
        A record for each row. A merged cell's value is in every cell that it covers, and a formula has its saved value.

    Raises:
        FeatError: The workbook is invalid or past a limit, or has several sheets or a formula without a value.
    """
    sheets = [sheet for sheet in _load_workbook(data, name, data_only=False).worksheets if _has_content(sheet)]
    sheets = [sheet for sheet in sheets if sheet.sheet_state == "visible"] or sheets
    if len(sheets) > 1:
        message = f"the workbook has several sheets: {format_names([sheet.title for sheet in sheets])}"
        raise make_error("multiple-sheets", Span(name), message, "save the sheet to read as a separate file")
    if not sheets:
        return []
    rows = [list(map(_convert_value, row)) for row in sheets[0].iter_rows(values_only=True)]
    _fill_formula_results(sheets[0], rows, data, name)
    _fill_merged_cells(sheets[0], rows)
    return [(line, "\t".join(cells), cells) for line, cells in enumerate(rows, 1)]


def _convert_value(value: object) -> str:
    if isinstance(value, str):
        return _ESCAPED_CONTROL.sub(lambda match: chr(int(match[1], 16)), value)
    return "" if value is None else make_cell(value)


def _has_content(sheet: Any) -> bool:
    return any(value is not None for row in sheet.iter_rows(values_only=True) for value in row)


def _fill_formula_results(sheet: Any, rows: list[list[str]], data: bytes, name: str) -> None:
    """Replace each formula in `rows` by its saved value, which is read from the workbook's bytes `data`."""
    formula_cells = [cell for row in sheet.iter_rows() for cell in row if cell.data_type == "f"]
    if not formula_cells:
        return
    results = _load_workbook(data, name, data_only=True)[sheet.title]
    for cell in formula_cells:
        result = results[cell.coordinate]
        # A formula whose result is the empty string is saved without a value too, but with the string type.
        if result.value is None and result.data_type == "n":
            message = f"the formula in the cell {cell.coordinate} has no value"
            hint = "open the workbook in a spreadsheet program, and save it"
            raise make_error("unevaluated-formula", Span(name, cell.row), message, hint)
        rows[cell.row - 1][cell.column - 1] = _convert_value(result.value)


def _fill_merged_cells(sheet: Any, rows: list[list[str]]) -> None:
    for cell_range in sheet.merged_cells.ranges:
        top_row = rows[cell_range.min_row - 1]
        columns = slice(cell_range.min_col - 1, cell_range.max_col)
        is_title = cell_range.max_col > cell_range.min_col and sum(map(bool, top_row)) == 1
        if not is_title:
            for row in rows[cell_range.min_row - 1 : cell_range.max_row]:
                row[columns] = [top_row[columns.start]] * cell_range.size["columns"]


def _load_workbook(data: bytes, name: str, *, data_only: bool) -> Any:
    """Open a workbook, with the saved results of formulas if `data_only`, and otherwise with the formulas."""
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            if sum(member.file_size for member in archive.infolist()) > limits.MAX_DATA_BYTES:
                raise ValueError(f"it unpacks to more than the limit of {limits.MAX_DATA_BYTES >> 20} MB")
        with warnings.catch_warnings(action="ignore"):  # about styles, which do not matter here
            workbook = openpyxl.load_workbook(io.BytesIO(data), data_only=data_only)
        if any(sheet.max_row * sheet.max_column > limits.MAX_SHEET_CELLS for sheet in workbook.worksheets):
            raise ValueError(f"a sheet spans more than the limit of {limits.MAX_SHEET_CELLS:,} cells")
    except Exception as error:  # openpyxl propagates the exceptions of the zip and XML parsers
        message = f"cannot read the workbook: {error}"
        raise make_error("invalid-workbook", Span(name), message, "save it again as xlsx or CSV") from None
    return workbook
