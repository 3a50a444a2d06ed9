"""Desugars the three notations for a phoneme's features (assignments, charts and tables) to one form."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from featc.compiler.scopes.features import FeatureResolver, normalize_minus
from featc.ipa.composition import Bundle
from featc.syntax import tree
from featc.utils.strings import format_count


@dataclass(frozen=True)
class PhonemeDefinition:
    """The definition of one phoneme.

    Attributes:
        phoneme: Its name.
        bundle: The features that the definition sets, or None if they had an error.
        base: The phoneme from which it takes all other features, if any.
    """

    phoneme: tree.Word
    bundle: Bundle | None
    base: tree.Word | None = None


def iterate_definitions(lines: Sequence[tree.SystemLine], features: FeatureResolver) -> Iterator[PhonemeDefinition]:
    """Yield the definitions in the `lines` of a system, resolved with its `features`."""
    for line in lines:
        match line:
            case tree.Assignment(base=None, bundle=None):
                message = f"`{line.phoneme.text}` has no definition"
                hint = "give it a bundle such as `[+voice]`, or another phoneme to start from"
                features.diagnostics.add_error("empty-assignment", line.span, message, hint)
                yield PhonemeDefinition(line.phoneme, None)
            case tree.Assignment(bundle=tree.Matrix(others=[term, *_])):
                hint = "write, for example, `[+voice]`"
                features.diagnostics.add_error("expected-features", term.span, "only features are allowed here", hint)
                yield PhonemeDefinition(line.phoneme, None)
            case tree.Assignment():
                bundle = features.resolve_bundle(line.bundle.features) if line.bundle else {}
                yield PhonemeDefinition(line.phoneme, bundle, line.base)
            case tree.Chart():
                yield from _read_chart(line, features)
            case tree.Table():
                yield from _read_table(line, features)


def _read_chart(chart: tree.Chart, features: FeatureResolver) -> Iterator[PhonemeDefinition]:
    """A phoneme in a chart has the features of its row, of its column, and of its slot within the cell."""
    diagnostics = features.diagnostics
    slot_bundles = _resolve_corner(chart, features)
    column_bundles = [features.resolve_bundle(column) for column in chart.columns]
    for row in chart.rows:
        row_bundle = features.resolve_bundle(row.head)
        for column, cell in enumerate(row.cells):
            for slot, phoneme in enumerate(cell):
                if phoneme.text == "." and not phoneme.quoted:
                    continue
                bundle = None
                if column >= len(column_bundles) or not chart.columns[column]:
                    message = "this cell has no column header"
                    diagnostics.add_error("missing-column-header", phoneme.span, message, "add one, or remove a `|`")
                elif slot < len(slot_bundles):
                    bundle = _merge_bundles([row_bundle, column_bundles[column], slot_bundles[slot]], phoneme, features)
                elif slot_bundles:
                    message = f"a cell of this chart has at most {format_count(len(slot_bundles), 'phoneme')}"
                    hint = "give it another cell" if chart.corner else "name an axis in the chart's corner"
                    diagnostics.add_error("chart-cell-overflow", phoneme.span, message, hint)
                yield PhonemeDefinition(phoneme, bundle)


def _resolve_corner(chart: tree.Chart, features: FeatureResolver) -> list[Bundle]:
    """Return a bundle for each slot of a cell: the values of the axis in the corner. It is empty after an error."""
    if not chart.corner:
        return [{}]
    axis = features.axes.get(chart.corner.text)
    if axis is None:
        features.diagnostics.add_unknown_name(chart.corner.span, "axis", chart.corner.text, features.axes)
        return []
    values = axis.values[:2] if axis.kind == "binary" else axis.values
    return [{axis.name: value} for value in values]


def _merge_bundles(bundles: Sequence[Bundle | None], phoneme: tree.Word, features: FeatureResolver) -> Bundle | None:
    merged: Bundle = {}
    for bundle in bundles:
        if bundle is None:
            return None
        for axis, value in bundle.items():
            if merged.setdefault(axis, value) != value:
                message = f"the chart gives `{phoneme.text}` two values of `{axis}`: `{merged[axis]}` and `{value}`"
                hint = "set the axis in only one of the row, the column and the corner"
                features.diagnostics.add_error("conflicting-values", phoneme.span, message, hint)
                return None
    return merged


def _read_table(table: tree.Table, features: FeatureResolver) -> Iterator[PhonemeDefinition]:
    """Yield a definition for each row of `table`. Its bundle is None if the row or the header has an error."""
    diagnostics = features.diagnostics
    headers: dict[str, tree.Word] = {}
    for column in table.columns:
        if column.text not in features.axes:
            diagnostics.add_unknown_name(column.span, "axis", column.text, features.axes)
        elif headers.setdefault(column.text, column) is not column:
            diagnostics.add_duplicate(column.span, "column", column.text, headers[column.text].span)

    column_count = len(table.columns)
    for row in table.rows:
        values = [word for cell in row.cells for word in cell]
        bundle = None
        if len(row.head) > 1:
            message = "a table's row names one phoneme"
            diagnostics.add_error("invalid-row-header", row.head[1].span, message, "put `|` after the phoneme")
        elif len(values) != column_count:
            message = f"this row has {format_count(len(values), 'value')} for {format_count(column_count, 'column')}"
            hint = "give a value for each column"
            diagnostics.add_error("row-length-mismatch", row.span, message, hint, (table.span, "the columns"))
        elif len(headers) == column_count:
            bundle = _resolve_row(values, list(headers), features)
        yield PhonemeDefinition(row.head[0], bundle)


def _resolve_row(words: Sequence[tree.Word], axes: Sequence[str], features: FeatureResolver) -> Bundle | None:
    bundle = {}
    for word, axis in zip(words, axes, strict=True):
        axis_values = features.axes[axis].values
        value = word.text if word.text in axis_values else normalize_minus(word.text)
        if value in axis_values:
            bundle[axis] = value
        else:
            features.diagnostics.add_unknown_name(word.span, f"`{axis}` value", value, axis_values)
    return bundle if len(bundle) == len(axes) else None
