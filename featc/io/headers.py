"""Finds a table's header, and selects columns and rows by it."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import replace

from featc.diagnostics import FeatError, Span, emit_warning, make_error, make_unknown_name_diagnostic
from featc.io.tables import Row, Table, check_rows, normalize_header
from featc.io.unimorph import TAG_COLUMN_NAMES, infer_unimorph_header
from featc.utils.interface import format_option
from featc.utils.strings import format_count, format_names, normalize_nfc
from featc.utils.suggestions import find_closest_name

_MAX_HEADER_ROW = 50
_GROUP_HEADINGS = ("inventoryid", "inventory id", "language id", "doculect", "languagename", "language name")


def find_header(
    rows: Sequence[Row],
    *columns: Collection[str],
    min_width: int = 1,
    accept: Callable[[int], bool] | None = None,
) -> Row | None:
    """Find the header among the first rows of a table. Every reader uses this, and then `select_body`.

    Args:
        rows: All rows of the table.
        *columns: For each required column, its possible names, as `normalize_header` gives them.
        min_width: The minimum number of cells.
        accept: A further condition on a candidate's index in `rows`, for a format whose data may resemble a header.

    Returns:
        The first row that meets all conditions, or None.
    """
    for index, row in enumerate(rows[:_MAX_HEADER_ROW]):
        headings = set(map(normalize_header, row.cells))
        has_headings = not any(map(headings.isdisjoint, columns))
        if has_headings and len(row.cells) >= min_width and (accept is None or accept(index)):
            return row
    return None


def find_column(header: Row, names: Iterable[str]) -> int | None:
    """Return the index in `header` of the first of the normalized `names` that it has, or None."""
    headings = list(map(normalize_header, header.cells))
    return next((headings.index(name) for name in names if name in headings), None)


def report_header(header: Row) -> None:
    """Warn that the row `header`, which could be data, is skipped."""
    emit_warning("header-assumed", Span(header.file, header.line), f"`{' '.join(header.cells)}` is taken as the header")


def select_body(rows: Sequence[Row], header: Row, columns: Sequence[int]) -> list[Row]:
    """Return the data rows below `header`. Title rows above it are skipped with a warning.

    Args:
        rows: All rows of the table.
        header: The header row, one of `rows`.
        columns: The indices of the columns that the caller reads.

    Returns:
        The rows below `header`, without repetitions of a header of several cells.

    Raises:
        FeatError: A row above `header` may be data, or there is no row below it.
    """
    if title_rows := [row for row in rows if row.line < header.line]:
        _check_title(title_rows[-1], header, columns)
        title = format_names([row.text.strip("\t,; ") for row in title_rows], 3)
        span = Span(header.file, title_rows[0].line)
        emit_warning("title-skipped", span, f"skipped the title above the header: {title}")
    headings = list(map(normalize_header, header.cells))

    def is_repeated_header(row: Row) -> bool:
        # In a table of one column, a cell that equals the header is data.
        return (
            len(headings) > 1
            and normalize_header(row[0]) == headings[0]
            and list(map(normalize_header, row.cells)) == headings
        )

    body = [row for row in rows if row.line > header.line and not is_repeated_header(row)]
    if not body:
        raise make_error("empty-table", header.get_span(), "there are no rows under the header", "add the data")
    return body


def _check_title(row: Row, header: Row, columns: Sequence[int]) -> None:
    """Refuse `row`, the last one above `header`, if it may be data."""
    has_data_width = len(row.cells) > max(*columns, min(len(header.cells) - 1, 1))
    has_prose_comma = ", " in row.text and "\t" not in row.text and ", " not in header.text
    is_caption = has_prose_comma or row[0].endswith(":")
    if has_data_width and row.line + 1 == header.line and not is_caption:
        message = f"this row may be data, but is above the header on line {header.line}"
        hint = "move the header to the first row, or remove the title"
        raise make_error("data-above-header", row.get_span(), message, hint)


def read_columns(table: Table, names: Sequence[str], *, allow_empty: bool = False) -> tuple[list[Row], list[int]]:
    """Read a table that must have the named columns. Those of a UniMorph table are `lemma`, `form` and `tag`.

    Args:
        table: The table.
        names: The names of the columns. Letter case and spacing are ignored.
        allow_empty: Whether a cell in those columns may be empty.

    Returns:
        The data rows, and the index of each of `names` in them.

    Raises:
        FeatError: A column is missing or duplicated, or a row has an extra cell or lacks a value.
    """
    rows = table.read_rows()
    implied_header = _find_implied_header(rows, names)
    header = implied_header or _find_closest_header(rows, names)
    indices = [_get_column_index(header, name) for name in names]
    body = rows if implied_header else select_body(rows, header, indices)
    check_rows(body, lambda row: check_row_width(row, header))
    if not allow_empty:
        check_cells(body, dict(zip(indices, names, strict=True)), "fill it in, or write ∅ for nothing")
    return body, indices


def has_columns(rows: Sequence[Row], names: Sequence[str]) -> bool:
    """Return whether `read_columns` finds all of `names` in `rows`: by their header, or by UniMorph's layout."""
    implied_header = _find_implied_header(rows, names)
    candidates = [implied_header] if implied_header else rows
    return find_header(candidates, *([normalize_header(name)] for name in names)) is not None


def check_cells(rows: Sequence[Row], names: Mapping[int, str], hint: str) -> None:
    """Check that each of `rows` has a value in the columns `names`, which maps an index to its name.

    Raises:
        FeatError: With `hint`, for each row that has an empty cell there.
    """

    def check_row(row: Row) -> None:
        for index, name in names.items():
            if not row[index]:
                raise make_error("missing-cell", row.get_span(), f"this row has no `{name}`", hint)

    check_rows(rows, check_row)


def check_row_width(row: Row, header: Row) -> None:
    """Check that `row` has no cell beyond the last column of `header`.

    Raises:
        FeatError: It has one.
    """
    if len(row.cells) > len(header.cells):
        message = f"this row has {format_count(len(row.cells), 'cell')}, the header {len(header.cells)}"
        hint = "name the extra column, or quote a cell that holds the separator"
        raise make_error("extra-cells", row.get_span(), message, hint)


def _find_implied_header(rows: Sequence[Row], names: Sequence[str]) -> Row | None:
    """Return a header at the location of the first row, if the table is in UniMorph's layout and has no header."""
    keys = list(map(normalize_header, names))
    tag_name = next((key for key in keys if key in TAG_COLUMN_NAMES), TAG_COLUMN_NAMES[0])
    headings = infer_unimorph_header(rows, tag_name)
    if headings is None or find_header(rows, *([key] for key in keys)):
        return None
    return replace(rows[0], cells=headings)


def _find_closest_header(rows: Sequence[Row], names: Sequence[str]) -> Row:
    """Return the row that has all of `names` or else, to locate the error, the one that has the most."""
    keys = set(map(normalize_header, names))

    def score_row(row: Row) -> tuple[int, bool]:
        return len(keys.intersection(map(normalize_header, row.cells))), len(row.cells) > 1

    header = find_header(rows, *([key] for key in keys), min_width=2)
    return header or max(rows[:_MAX_HEADER_ROW], key=score_row)


def _get_column_index(header: Row, name: str) -> int:
    headings = list(map(normalize_header, header.cells))
    key = normalize_header(name)
    if key not in headings:
        suggestion = find_closest_name(name, header.cells)
        hint = f"is it `{suggestion}`?" if suggestion else f"the header has {format_names(header.cells)}"
        raise make_error("missing-column", header.get_span(), f"there is no column `{name}`", hint)
    if headings.count(key) > 1:
        raise make_error("duplicate-column", header.get_span(), f"two columns are named `{name}`", "rename one of them")
    return headings.index(key)


def pick_group(rows: Sequence[Row], header: Row | None, pick: str | None) -> list[Row]:
    """Select the rows of one language or inventory, by a column such as `Language_ID`.

    Args:
        rows: The data rows; at least one.
        header: The header, if the table has one.
        pick: The value to select, or None if the table should have only one.

    Returns:
        The rows with that value.

    Raises:
        FeatError: The table has several groups and `pick` is None, or `pick` names no group.
    """
    column = find_column(header, _GROUP_HEADINGS) if header else None
    if header is None or column is None:
        if pick is not None:
            span = header.get_span() if header else Span(rows[0].file)
            hint = f"leave out {format_option('pick')}"
            raise make_error("no-group-column", span, "no column names languages or inventories", hint)
        return list(rows)
    groups = list(dict.fromkeys(row[column] for row in rows))
    if pick is None:
        if len(groups) > 1:
            message = f"the table has {len(groups):,} values of `{header[column]}`: {format_names(groups)}"
            hint = f"keep the rows of one, or choose it with {format_option('pick', groups[0])}"
            raise make_error("multiple-groups", header.get_span(column), message, hint)
        return list(rows)
    group = normalize_nfc(pick)
    if group not in groups:
        raise FeatError([make_unknown_name_diagnostic(header.get_span(column), f"`{header[column]}`", pick, groups)])
    return [row for row in rows if row[column] == group]
