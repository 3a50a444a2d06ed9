"""Drafts a language from a list of its phonemes."""

import re
from collections.abc import Sequence
from itertools import batched

from featc.authoring.formatting import format_letters
from featc.authoring.markdown import strip_inline_markup, strip_markdown
from featc.authoring.source import SourceBuilder
from featc.authoring.systems import write_systems
from featc.diagnostics import Span
from featc.io.headers import find_column, find_header, pick_group, select_body
from featc.io.tables import Table
from featc.phonology.script import fold_letter
from featc.utils.strings import normalize_nfc

_PHONEME_HEADINGS = ("phoneme", "phonemes", "segment", "segments", "ipa", "symbol")
_SYMBOLS_PER_LINE = 10


def read_inventory(builder: SourceBuilder, table: Table, pick: str | None = None) -> list[tuple[str, Span]]:
    """Read the symbols in the column that a header names, or else in all cells.

    Args:
        builder: Receives a note for each line of Markdown that is skipped.
        table: The inventory.
        pick: The inventory to select, if the table has several.

    Returns:
        Each symbol with its location.

    Raises:
        FeatError: The table is malformed, or `pick` is missing or unknown.
    """
    rows = strip_markdown(builder, table.read_rows())
    header = find_header(rows, _PHONEME_HEADINGS)
    column = find_column(header, _PHONEME_HEADINGS) if header else None
    if header is None or column is None:
        positions = [(row, index) for row in rows for index in range(len(row.cells))]
    else:
        positions = [(row, column) for row in pick_group(select_body(rows, header, [column]), header, pick)]
    return [(symbol, row.get_span(index)) for row, index in positions for symbol in split_symbols(row[index])]


def split_symbols(text: str) -> list[str]:
    """Return the symbols in `text`, a list such as `p, t, k` or `/p t k/`."""
    tokens = filter(None, re.split(r"(?<=\S),\s+|\s+", strip_inline_markup(text)))
    symbols = [re.sub(r"^/(.+)/$|^\[(.+)\]$", r"\1\2", token) for token in tokens]
    if len(symbols) > 1 and symbols[0][0] + symbols[-1][-1] in ("//", "[]"):
        return " ".join(symbols)[1:-1].split()
    return symbols


def write_inventory(builder: SourceBuilder, phonemes: Sequence[tuple[str, Span]]) -> None:
    """Write to `builder` the systems for `phonemes`, and a spelling in which each symbol spells itself."""
    inventory: dict[str, Span] = {}
    for symbol, span in phonemes:
        if symbol in inventory:
            builder.add_note("duplicate-import-entry", span, f"`{symbol}` is listed again, and is taken once")
        inventory.setdefault(symbol, span)
    write_systems(builder, inventory)
    builder.add_lines(
        "",
        "% To start with, each phoneme is spelled by its own symbol. Put the language's letters on the left.",
        "spelling:",
    )
    # Uppercase symbols go first, on separate lines, because a lowercase letter matches them too.
    lowercase_symbols = [symbol for symbol in inventory if symbol == normalize_nfc(fold_letter(symbol, {}))]
    groups: list[Sequence[str]] = [[symbol] for symbol in inventory if symbol not in lowercase_symbols]
    groups += batched(lowercase_symbols, _SYMBOLS_PER_LINE, strict=False)
    for group in groups:
        members = " ".join(map(format_letters, group))
        builder.add_lines(f"  {{{members}}} -> {{{members}}}")
    builder.add_lines(
        "", "% Rules and tests go on from here, such as:", "% rule final_devoicing:", "%   [stop] -> [-voice] / _ #"
    )
