"""Drafts a language from tables of inflected forms: their phonemes, and a task that trains a transducer on them."""

from collections.abc import Mapping
from pathlib import Path

from featc.authoring.inventories import write_inventory
from featc.authoring.source import SourceBuilder
from featc.diagnostics import Span
from featc.io.data import Data, load_table
from featc.io.dictionaries import count_segments
from featc.io.headers import find_column, find_header, read_columns
from featc.io.tables import Row, Table
from featc.io.unimorph import TAG_COLUMN_NAMES
from featc.ipa.tokenizer import split_open_segments
from featc.utils.strings import quote_string

_SOUND_COLUMN_NAMES = ("lemma", "form")
# Spaces separate sounds if the text between them has at most this many segments on average, as an untied `pf` has.
_MAX_SPACED_SEGMENTS = 2


def load_inflection_tables(data: Data, test: Data | None, ratings: Data | None) -> dict[str, Table]:
    """Return those of `data`, `test` and `ratings` that are given, by the keyword of their task line."""
    arguments = {"data": data, "test": test, "ratings": ratings}
    return {
        key: load_table(argument, [*_SOUND_COLUMN_NAMES, *(["rating"] if key == "ratings" else [])], name=key)
        for key, argument in arguments.items()
        if argument is not None
    }


def draft_inflection(builder: SourceBuilder, tables: Mapping[str, Table]) -> None:
    """Write to `builder` the systems for the segments of all `tables`, and the task `inflect` on them.

    Raises:
        FeatError: A table lacks the column `lemma` or `form`, or has an invalid symbol.
    """
    inventory: dict[str, Span] = {}
    for table in tables.values():
        inventory = _read_segments(builder, table) | inventory
    write_inventory(builder, sorted(inventory.items(), key=lambda item: item[0]))

    builder.add_lines("", "task inflect:")
    for key, table in tables.items():
        if not table.is_in_memory and Path(table.name).is_file():
            builder.add_lines(f"  {key} {quote_string(table.name)}")
            builder.data_paths.append(table.name)
    tag_name = _find_tag_column(tables["data"])
    builder.add_lines(
        "  predict /form/ from /lemma/" + (f", label {tag_name}" if tag_name else ""),
        "  network transducer",
        "  systems binary",
        "  seeds 1..3",
    )


def _read_segments(builder: SourceBuilder, table: Table) -> dict[str, Span]:
    """Return each segment in the sound columns of `table`, with the location of its first use."""
    rows, indices = read_columns(table, _SOUND_COLUMN_NAMES, allow_empty=True)
    chunks = [(chunk, row, index) for row in rows for index in indices for chunk in row[index].split()]
    has_spaces = any(" " in row[index] for row in rows for index in indices)
    segment_count = sum(count_segments(chunk) for chunk, _, _ in chunks)
    is_spaced = has_spaces and segment_count <= _MAX_SPACED_SEGMENTS * len(chunks)
    if not is_spaced:
        message = "the words have no spaces between their sounds, and their letters are read as IPA"
        hint = "if they are in ordinary spelling, declare the task in a language that has this spelling"
        builder.add_note("letters-read-as-ipa", rows[0].get_span(indices[0]), message, hint)
    first_uses: dict[str, tuple[Row, int]] = {}
    for chunk, row, index in chunks:
        if chunk not in ("∅", "#"):
            for segment in split_open_segments(chunk, is_standalone=is_spaced):
                first_uses.setdefault(segment, (row, index))
    return {segment: row.get_span(index) for segment, (row, index) in first_uses.items()}


def _find_tag_column(table: Table) -> str | None:
    """Return the name of the column of tags in `table`, or None unless it has one with several values."""
    rows = table.read_rows()
    header = find_header(rows, *([name] for name in _SOUND_COLUMN_NAMES))
    if header is None:
        name = TAG_COLUMN_NAMES[0]
    elif (index := find_column(header, TAG_COLUMN_NAMES)) is not None:
        name = header[index].lower()
    else:
        return None
    rows, indices = read_columns(table, [*_SOUND_COLUMN_NAMES, name], allow_empty=True)
    return name if len({row[indices[-1]] for row in rows}) > 1 else None
