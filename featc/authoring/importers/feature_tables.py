"""Imports a table of segments by features, and exports a system as one."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from featc.authoring.formatting import align_rows, format_axis, format_name, format_symbol, wrap_words
from featc.authoring.importers.feature_columns import SIGNS, Segment, infer_axes
from featc.authoring.importers.metadata_columns import is_feature_column
from featc.authoring.markdown import strip_markdown
from featc.authoring.source import Draft, SourceBuilder
from featc.diagnostics import Span, make_error
from featc.io.data import Data, load_table
from featc.io.headers import check_row_width, find_column, find_header, pick_group, select_body
from featc.io.spreadsheet import format_csv, unescape_formula
from featc.io.tables import Row, normalize_header
from featc.loader import load_ipa_features
from featc.phonology.system import System
from featc.utils.strings import format_names

_SEGMENT_HEADINGS = ("segment", "segments", "ipa", "phoneme", "phonemes", "symbol", "name")
# A last row with this label holds, for each axis, the lines of a system that the cells cannot show.
_DECLARATION_LABEL = "% declared as"
_SAMPLE_SIZE = 50


def export_table(system: System) -> str:
    """Return `system` as CSV, from which `import_table` restores the same system."""
    system = system.remove_prosody()
    declarations = []
    for axis in system.axes:
        weight = f"; weight {format_name(axis.name)}:{axis.weight:.17g}" if axis.weight != 1 else ""
        declarations.append(format_axis(axis).strip() + weight)
    pad = " ".join(f"{number:.17g}" for number in system.compact_pad)
    declarations[0] += f"; pad {pad}; metric {system.metric}"
    header = ["segment", *(axis.name for axis in system.axes)]
    body = [[phoneme, *system.features(index).values()] for index, phoneme in enumerate(system.phonemes)]
    footer = [_DECLARATION_LABEL, *(" ".join(text.replace(",\n", " ").split()) for text in declarations)]
    return format_csv([header, *body, footer])


def import_table(data: Data, name: str | None, pick: str | None) -> Draft:
    """Convert a feature table to a language with one system.

    Args:
        data: The table. Its segments may be the rows or the columns.
        name: The language's name, or None for the file's stem.
        pick: The inventory to select, if the table has several.

    Returns:
        The draft.

    Raises:
        FeatError: The table is malformed, or its orientation is ambiguous.
    """
    table = load_table(data)
    builder = SourceBuilder.start_import(name, table.name)
    feature_names, segments = _read_segments(builder, strip_markdown(builder, table.read_rows()), pick)
    declarations = segments.pop().cells if segments[-1].symbol == _DECLARATION_LABEL else None
    segments = _remove_duplicates(builder, segments)
    raw_columns = [[segment.cells[index] for segment in segments] for index in range(len(feature_names))]
    if declarations:
        axis_lines = [f"  {line}" for cell in declarations for line in cell.split("; ")]
        columns = dict(zip(feature_names, raw_columns, strict=True))
    else:
        axis_lines, columns = infer_axes(builder, feature_names, raw_columns, segments)
    rows = [["table", "|", *map(format_name, columns)]]
    for index, segment in enumerate(segments):
        values = [format_name(column[index]) for column in columns.values()]
        rows.append([f"  {format_symbol(segment.symbol)}", "|", *values])
    builder.add_lines("", "system features:", *axis_lines, "", *align_rows(rows))
    _merge_identical_segments(builder, segments, columns)
    return builder.finish()


def _merge_identical_segments(
    builder: SourceBuilder, segments: Sequence[Segment], columns: Mapping[str, list[str]]
) -> None:
    segments_by_values = defaultdict(list)
    for segment, values in zip(segments, zip(*columns.values(), strict=True), strict=True):
        segments_by_values[values].append(segment)
    groups = [group for group in segments_by_values.values() if len(group) > 1]
    if groups:
        builder.add_lines("", "  % The table gives these the same features, so they decode and score as one.")
    for group in groups:
        builder.add_lines(wrap_words("  merge", (format_symbol(segment.symbol) for segment in group)))
        for segment in group[1:]:
            message = f"`{segment.symbol}` has the features of `{group[0].symbol}`, and is merged with it"
            builder.add_note("segments-merged", segment.span, message)


def _read_segments(builder: SourceBuilder, rows: Sequence[Row], pick: str | None) -> tuple[list[str], list[Segment]]:
    """Return the feature names and the segments, in either orientation of the table."""
    header = find_header(rows, min_width=2)
    if header is None or header is rows[-1]:
        span = (header or rows[0]).get_span()
        hint = "give a header and a row for each segment"
        raise make_error("invalid-feature-table", span, "this is not a table of segments and features", hint)
    body = select_body(rows, header, [0])
    for row in body:
        check_row_width(row, header)
    body = pick_group(body, header, pick)
    symbol_column = find_column(header, _SEGMENT_HEADINGS)
    if _is_transposed(header, body, symbol_column):
        return _read_segment_columns(builder, header, body)
    return _read_segment_rows(builder, header, body, symbol_column or 0)


def _is_transposed(header: Row, body: Sequence[Row], symbol_column: int | None) -> bool:
    """Return whether the segments are the columns, and the features the rows."""
    if normalize_header(header[0]) in ("feature", "features"):
        return True
    # A column `name` may hold the names of either.
    if symbol_column is not None and normalize_header(header[symbol_column]) != "name":
        return False
    row_share = _compute_ipa_share([row[symbol_column or 0] for row in body])
    column_share = _compute_ipa_share(header.cells[1:])
    if row_share == column_share and symbol_column is None:
        message = "cannot tell whether rows or columns are the segments"
        hint = "name the first column `segment` or `feature`"
        raise make_error("ambiguous-orientation", header.get_span(), message, hint)
    return column_share > row_share


def _compute_ipa_share(labels: Sequence[str]) -> float:
    """Return the fraction of the first `labels` that are short IPA segments."""
    sample = labels[:_SAMPLE_SIZE]
    return sum(len(label) < 4 and bool(load_ipa_features().find_features(label)) for label in sample) / len(sample)


def _read_segment_columns(builder: SourceBuilder, header: Row, body: Sequence[Row]) -> tuple[list[str], list[Segment]]:
    """Return the feature names and the segments of a table with a column for each segment."""
    feature_rows = [row for row in body if is_feature_column(row[0], row.cells[1:], SIGNS)]
    _check_features(builder, header, len(feature_rows), [row[0] for row in body if row not in feature_rows])
    segments = []
    for index in range(1, len(header.cells)):
        cells = [unescape_formula(row[index]) for row in feature_rows]
        segments.append(Segment(unescape_formula(header[index]), header.get_span(index), cells))
    return [unescape_formula(row[0]) for row in feature_rows], segments


def _read_segment_rows(
    builder: SourceBuilder, header: Row, body: Sequence[Row], symbol_column: int
) -> tuple[list[str], list[Segment]]:
    """Return the feature names and the segments of a table with a row for each segment."""
    candidates = [index for index in range(len(header.cells)) if index != symbol_column]
    indices = [index for index in candidates if is_feature_column(header[index], [row[index] for row in body], SIGNS)]
    _check_features(builder, header, len(indices), [header[index] for index in candidates if index not in indices])
    segments = []
    for row in body:
        cells = [unescape_formula(row[index]) for index in indices]
        segments.append(Segment(unescape_formula(row[symbol_column]), Span(row.file, row.line), cells))
    return [unescape_formula(header[index]) for index in indices], segments


def _check_features(builder: SourceBuilder, header: Row, feature_count: int, skipped_names: Sequence[str]) -> None:
    """Refuse a table without features, and note the metadata that is skipped."""
    if not feature_count:
        raise make_error(
            "invalid-feature-table", header.get_span(), "the table has no features", "add a column for each"
        )
    if skipped_names:
        message = f"{format_names(skipped_names)} hold no features, and are left out"
        builder.add_note("non-feature-columns", header.get_span(), message)


def _remove_duplicates(builder: SourceBuilder, segments: Sequence[Segment]) -> list[Segment]:
    """Return the first segment with each symbol. An invalid symbol is replaced by a placeholder."""
    segments_by_symbol: dict[str, Segment] = {}
    for number, segment in enumerate(segments, 1):
        if not _is_valid_symbol(segment.symbol):
            message = f"`{segment.symbol}` cannot be a symbol, and is called `PLACEHOLDER{number}`"
            builder.add_note("segment-renamed", segment.span, message)
            segment.symbol = f"PLACEHOLDER{number}"
        original = segments_by_symbol.setdefault(segment.symbol, segment)
        if original is not segment:
            difference = "" if original.cells == segment.cells else " with other features"
            message = f"`{segment.symbol}` is listed again{difference}; line {original.span.line} is kept"
            builder.add_note("duplicate-import-entry", segment.span, message)
    return list(segments_by_symbol.values())


def _is_valid_symbol(symbol: str) -> bool:
    return symbol.split() == [symbol] and symbol not in ("#", "##", "∅") and symbol.isprintable()
