"""Infers an axis from each column of a feature table: binary for signs, numeric for numbers, one-hot for words."""

from collections.abc import Sequence
from dataclasses import dataclass

from featc.authoring.formatting import format_binary_axes, format_name, wrap_words
from featc.authoring.source import SourceBuilder
from featc.compiler.systems.borrowing import sanitize_feature_name
from featc.diagnostics import Span, make_error
from featc.io.numbers import is_number, parse_numbers

# `n` is "not applicable" in the tables of Phonological CorpusTools.
SIGNS = {"+": "+", "-": "-", "−": "-", "–": "-", "0": "0", "": "0", "n": "0"}
# PHOIBLE writes `N` and `NA` for a segment whose features it could not derive.
_MISSING_VALUES = ("N", "NA")


@dataclass
class Segment:
    """One segment of a feature table.

    Attributes:
        symbol: Its symbol.
        span: Its location.
        cells: Its value for each feature.
    """

    symbol: str
    span: Span
    cells: list[str]


def infer_axes(
    builder: SourceBuilder, names: Sequence[str], columns: Sequence[list[str]], segments: Sequence[Segment]
) -> tuple[list[str], dict[str, list[str]]]:
    """Declare an axis for each feature.

    Args:
        builder: Receives a note for each value that is changed or suspect.
        names: The names of the features.
        columns: For each feature, its cell for each segment.
        segments: The segments.

    Returns:
        The lines that declare the axes, and each axis's normalized value for each segment.

    Raises:
        FeatError: A name is empty or duplicated, or a number is ambiguous.
    """
    lines: list[str] = []
    values: dict[str, list[str]] = {}
    pending_binary_names: list[str] = []  # adjacent binary features share a line
    min_number = -1.0
    for name, column in zip(map(sanitize_feature_name, names), columns, strict=True):
        if not name or name in values:
            message = f"two features are named `{name}`" if name else "a feature has no name"
            raise make_error("duplicate-column", Span(segments[0].span.file), message, "give each a distinct name")
        cells = _replace_missing_signs(builder, name, column, segments)
        if all(map(_is_sign_value, cells)):
            binary_values = _split_contours(builder, name, cells, segments)
            pending_binary_names += binary_values
            values |= binary_values
            continue
        lines += format_binary_axes(pending_binary_names)
        pending_binary_names = []
        if all(map(is_number, cells)):
            numbers = parse_numbers(cells, lambda index: segments[index].span)
            values[name] = [f"{(number or 0) + 0.0:.12g}" for number in numbers]
            levels = sorted(set(values[name]), key=float)
            lines.append(wrap_words(f"  axis {format_name(name)} =", (f"{level}:{level}" for level in levels)))
            min_number = min(min_number, float(levels[0]))
        else:
            _note_inconsistent_cells(builder, name, cells, segments)
            values[name] = [
                sanitize_feature_name(cell) or "none" for cell in _unify_case(builder, name, cells, segments)
            ]
            lines.append(wrap_words(f"  onehot {format_name(name)} =", map(format_name, dict.fromkeys(values[name]))))
    lines += format_binary_axes(pending_binary_names)
    if any(set(row) == {"0"} for row in zip(*values.values(), strict=True)):
        lines.append(f"  pad {min_number - 1:g}   % a segment is 0 throughout")
    return lines, values


def _is_sign_value(cell: str) -> bool:
    """Return whether `cell` is a sign, or a contour of signs such as `-,+`."""
    return all(part.strip() in SIGNS for part in cell.split(","))


def _split_contours(
    builder: SourceBuilder, name: str, cells: Sequence[str], segments: Sequence[Segment]
) -> dict[str, list[str]]:
    """Return the signs of the feature `name`, with the later values of contours in the features `name-2` and so on."""
    for segment, cell in zip(segments, cells, strict=True):
        if "," in cell:
            message = f"`{segment.symbol}` has the contour `{cell}` of `{name}`; `{name}-2` holds its second value"
            builder.add_note("contour-value", segment.span, message)
    contours = [[SIGNS[part.strip()] for part in cell.split(",")] for cell in cells]
    values = {}
    for phase in range(max(map(len, contours))):
        phase_name = f"{name}-{phase + 1}" if phase else name
        values[phase_name] = [contour[phase] if phase < len(contour) else "0" for contour in contours]
    return values


def _replace_missing_signs(
    builder: SourceBuilder, name: str, cells: list[str], segments: Sequence[Segment]
) -> list[str]:
    """In a column of signs, return `cells` with `0` for each missing value, so that the feature stays binary."""
    values = [cell for cell in cells if cell not in _MISSING_VALUES]
    if not all(map(_is_sign_value, values)) or {"+", "-"}.isdisjoint(values):
        return cells
    for segment, cell in zip(segments, cells, strict=True):
        if cell in _MISSING_VALUES:
            message = f"`{segment.symbol}` has `{cell}` for `{name}`, which is read as `0`"
            builder.add_note("value-read-as-zero", segment.span, message)
    return ["0" if cell in _MISSING_VALUES else cell for cell in cells]


def _unify_case(builder: SourceBuilder, name: str, cells: Sequence[str], segments: Sequence[Segment]) -> list[str]:
    """Read `Labial` and `labial` as one value. A single letter keeps its case, because `h` and `H` may differ."""
    first_spellings: dict[str, str] = {}
    values = []
    for segment, cell in zip(segments, cells, strict=True):
        value = first_spellings.setdefault(cell.casefold() if len(cell) > 1 else cell, cell)
        if value != cell:
            message = f"`{cell}` is read as `{value}`, the value of `{name}` above"
            builder.add_note("value-spelling-unified", segment.span, message)
        values.append(value)
    return values


def _note_inconsistent_cells(
    builder: SourceBuilder, name: str, cells: Sequence[str], segments: Sequence[Segment]
) -> None:
    """Note the few cells that prevent a column of signs or numbers from being read as one."""
    for is_regular in (_is_sign_value, is_number):
        outliers = [(segment, cell) for segment, cell in zip(segments, cells, strict=True) if not is_regular(cell)]
        if 2 * len(outliers) < len(cells) - cells.count(""):
            for segment, cell in outliers:
                value = f"`{cell}`" if cell else "nothing"
                hint = "that makes the axis one-hot; write it like the others"
                builder.add_note(
                    "inconsistent-value", segment.span, f"`{segment.symbol}` has {value} for `{name}`", hint
                )
            return
