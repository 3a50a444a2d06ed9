"""Imports orthography profiles, as CLDF data sets and the library `segments` have them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import zip_longest
from pathlib import Path
from typing import NamedTuple

from featc.authoring.formatting import align_rows, format_letters, format_symbols
from featc.authoring.importers.expressions import InexpressibleError, parse_expression
from featc.authoring.importers.patterns import translate_context
from featc.authoring.source import Draft, SourceBuilder
from featc.authoring.systems import write_systems
from featc.diagnostics import Span, make_error
from featc.io.cldf import parse_segments
from featc.io.data import Data, load_table
from featc.io.headers import find_column, find_header, select_body
from featc.io.tables import Row, normalize_header
from featc.phonology.script import split_letters
from featc.utils.strings import format_names, normalize_nfc, normalize_nfd

_SEGMENT_HEADINGS = ("ipa", "segments", "mapping", "replacement")
_OTHER_HEADINGS = (
    *("grapheme", "left", "right", "class", "frequency", "codepoint", "codepoints"),
    *("unicodename", "unicode", "name", "examples", "languages", "comment", "note", "notes"),
)


@dataclass(frozen=True)
class _Grapheme:
    """Letters between the regular expressions `left` and `right`, in which `^` and `$` are the edges of the word."""

    letters: str
    left: str
    right: str


class _Entry(NamedTuple):
    segments: list[str]
    row: Row


def import_profile(data: Data, name: str | None, pick: str | None) -> Draft:
    """Convert a profile: its segments become the systems, and its graphemes the spelling.

    Args:
        data: The profile.
        name: The language's name, or None for the file's stem.
        pick: Unused, because a profile describes one language.

    Returns:
        The draft.

    Raises:
        FeatError: The columns of graphemes and segments cannot be identified.
    """
    table = load_table(data)
    builder = SourceBuilder.start_import(name, table.name)
    rows = table.read_rows()
    header = find_header(rows, ["grapheme"], min_width=2)
    if header is None:
        hint = "give it the columns `Grapheme` and `IPA`"
        raise make_error("invalid-profile", rows[0].get_span(), "this is not an orthography profile", hint)
    segment_column = _find_segment_column(header)
    entries = _read_entries(builder, header, select_body(rows, header, [segment_column]), segment_column)
    inventory = {segment: row.get_span(segment_column) for segments, row in entries.values() for segment in segments}
    tones = write_systems(builder, inventory)
    _write_spelling(builder, entries, tones)
    if (rules_path := Path(table.name).with_suffix(".rules")).is_file():
        message = "these rules, which `segments` applies after the profile, are left out"
        builder.add_note("profile-rules-skipped", Span(str(rules_path)), message)
    return builder.finish()


def _find_segment_column(header: Row) -> int:
    named_column = find_column(header, _SEGMENT_HEADINGS)
    if named_column is not None:
        return named_column
    candidates = [index for index, cell in enumerate(header.cells) if normalize_header(cell) not in _OTHER_HEADINGS]
    if len(candidates) != 1:
        message = f"cannot tell which column holds the segments, of {format_names(header.cells)}"
        raise make_error("ambiguous-column", header.get_span(), message, "name it `IPA`")
    return candidates[0]


def _read_entries(
    builder: SourceBuilder, header: Row, rows: Sequence[Row], segment_column: int
) -> dict[_Grapheme, _Entry]:
    """Return the entry of each grapheme in `rows`, and add a note to `builder` for an unusable or repeated row."""
    columns = {name: find_column(header, [name]) for name in ("grapheme", "class", "left", "right")}

    def get_cell(row: Row, name: str) -> str:
        column = columns[name]
        return "" if column is None or (name != "grapheme" and row[column] == "NULL") else row[column]

    # The `Class` column names sets of graphemes, for the contexts.
    classes: dict[str, list[str]] = {}
    for row in rows:
        classes.setdefault(get_cell(row, "class"), []).append(get_cell(row, "grapheme"))

    def expand_classes(context: str) -> str:
        for name in sorted(filter(None, classes), key=len, reverse=True):
            context = context.replace(name, f"({'|'.join(classes[name])})")
        return context

    entries: dict[_Grapheme, _Entry] = {}
    for row in rows:
        text = get_cell(row, "grapheme")
        segments = [segment for segment in parse_segments(row[segment_column]) if segment != "NULL"]
        grapheme = _Grapheme(
            text.removeprefix("^").removesuffix("$"),
            "^" if text.startswith("^") else expand_classes(get_cell(row, "left")),
            "$" if text.endswith("$") else expand_classes(get_cell(row, "right")),
        )
        if text.split() != [text]:
            message = "this row is left out: a space separates words, here as in `segments`"
            builder.add_note("profile-row-with-space", row.get_span(), message)
        elif "#" in segments or not row[segment_column]:
            message = "this row has no segments that a spelling can give, and is left out"
            builder.add_note("profile-row-without-segments", row.get_span(), message, "write NULL for nothing")
        elif grapheme in entries:
            message = f"`{text}` is listed again; line {entries[grapheme].row.line} is kept"
            builder.add_note("duplicate-import-entry", row.get_span(), message)
        elif grapheme.letters or segments:
            entries[grapheme] = _Entry(segments, row)
    return entries


def _write_spelling(builder: SourceBuilder, entries: Mapping[_Grapheme, _Entry], tones: Sequence[str]) -> None:
    """Add a `spelling` block to `builder`, with a line for each of `entries` whose context is expressible."""
    letters = {letter for grapheme in entries for letter in split_letters(grapheme.letters, ())}
    symbols = {format_letters(normalize_nfc(letter)): letter for letter in sorted(letters)}
    # At a word's start a profile takes an anchored grapheme, even where a longer one would match.
    prefixes = [grapheme.letters for grapheme in entries if grapheme.left == "^" and grapheme.right != "$"]
    rows = []
    origins = []
    # Uppercase goes first, because a lowercase letter matches it too; then graphemes with a context.
    for grapheme in sorted(entries, key=lambda key: (key.letters.islower(), not key.left, not key.right)):
        segments, row = entries[grapheme]
        try:
            context = _translate_grapheme_context(grapheme, symbols)
        except InexpressibleError as reason:
            builder.add_inexpressible_note(row.get_span(), reason)
            continue
        has_anchored_prefix = any(
            prefix and grapheme.letters.startswith(prefix) and grapheme.letters != prefix for prefix in prefixes
        )
        if grapheme.left != "^" and has_anchored_prefix:
            context = f"{context} unless # _".strip()
        target = format_letters(grapheme.letters) if grapheme.letters else "∅"
        rows.append([target, f"-> {format_symbols(_insert_syllable_breaks(segments, tones))}", context])
        origins.append(row.get_span())
    lines = align_rows(rows)
    builder.add_lines("", "spelling:", *lines)
    builder.origins |= dict(zip(lines, origins, strict=True))


def _translate_grapheme_context(grapheme: _Grapheme, symbols: Mapping[str, str]) -> str:
    left = parse_expression(normalize_nfd(grapheme.left), backward=True)
    right = parse_expression(normalize_nfd(grapheme.right))
    context = translate_context(left, right, symbols)
    if context is None:
        raise InexpressibleError("its context names letters that the profile lacks")
    return context


def _insert_syllable_breaks(segments: Sequence[str], tones: Sequence[str]) -> list[str]:
    """Add `.` after a tone that ends a morpheme, as in `⁴⁴ +`, because it ends its syllable too."""
    result = []
    for segment, next_segment in zip_longest(segments, segments[1:]):
        result += [segment, "."] if segment in tones and next_segment == "+" else [segment]
    return result
