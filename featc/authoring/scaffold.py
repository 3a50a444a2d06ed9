"""The two ways to start a language: `new` and `import_language`."""

from collections.abc import Iterable
from pathlib import Path

from featc.authoring.drafting import draft_spelling
from featc.authoring.importers import IMPORTERS
from featc.authoring.inflection import draft_inflection, load_inflection_tables
from featc.authoring.inventories import read_inventory, split_symbols, write_inventory
from featc.authoring.source import Draft, SourceBuilder
from featc.diagnostics import Span
from featc.io.data import Data, load_table
from featc.io.dictionaries import load_lexicon_table
from featc.io.lexicon import parse_lexicon
from featc.utils.arguments import validate_count, validate_strings
from featc.utils.interface import select_wording
from featc.utils.strings import normalize_nfc


def new(
    name: str,
    *,
    phonemes: str | Iterable[str] | None = None,
    inventory: Data | None = None,
    lexicon: Data | None = None,
    data: Data | None = None,
    test: Data | None = None,
    ratings: Data | None = None,
    lines: int = 400,
    pick: str | None = None,
) -> Draft:
    """Draft a language from exactly one of `phonemes`, `inventory`, `lexicon` and `data`.

    Args:
        name: The language's name.
        phonemes: IPA symbols, as a list or separated by spaces.
        inventory: A file or table of IPA symbols.
        lexicon: Words with their pronunciations, from which the spelling is learned too.
        data: A table with the columns `lemma`, `form` and optionally `tag`, or UniMorph's. The language gets its
            phonemes, and a task `inflect` that trains a transducer on it.
        test: With `data`, the task's test table, whose phonemes are added.
        ratings: With `data`, the task's ratings table, whose phonemes are added.
        lines: The length of the file at which learning adds no further spelling lines.
        pick: The inventory or language to select, if the table has several.

    Returns:
        The source, its compiled language, and notes on the input.

    Raises:
        FeatError: The input is malformed.
        TypeError: Not exactly one input is given, or `test` or `ratings` lacks `data`.

    Examples:
        >>> featc.new("toy", phonemes="p t k a i u").language.transcribe(["kita"])
        [('k', 'i', 't', 'a')]
    """
    if sum(argument is not None for argument in (phonemes, inventory, lexicon, data)) != 1:
        raise TypeError("give one of `phonemes`, `inventory`, `lexicon` and `data`")
    if data is None and (test is not None or ratings is not None):
        raise TypeError("`test` and `ratings` require `data`")
    lines = validate_count(lines, "lines")
    if phonemes is not None:
        builder = SourceBuilder.start_language(name, "drafted from its phonemes")
        if isinstance(phonemes, str):
            phonemes = split_symbols(phonemes.replace(",", " "))
        symbols = validate_strings(phonemes, "phonemes", ordered=False)
        span = Span(select_wording(python="<phonemes>", command_line="--phonemes"))
        write_inventory(builder, [(normalize_nfc(symbol), span) for symbol in symbols])
    elif inventory is not None:
        table = load_table(inventory, name="inventory")
        builder = SourceBuilder.start_language(name, f"drafted from {Path(table.name).name}")
        write_inventory(builder, read_inventory(builder, table, pick))
    elif data is not None:
        tables = load_inflection_tables(data, test, ratings)
        builder = SourceBuilder.start_language(name, f"drafted from {Path(tables['data'].name).name}")
        draft_inflection(builder, tables)
    else:
        table = load_lexicon_table(lexicon)
        builder = SourceBuilder.start_language(name, f"drafted from {Path(table.name).name}")
        draft_spelling(builder, parse_lexicon(table, pick=pick), lines)
    return builder.finish()


def import_language(kind: str, data: Data, *, name: str | None = None, pick: str | None = None) -> Draft:
    """Convert another tool's file to a language.

    Args:
        kind: The format: `panphon`, `phoible`, `table`, `profile` or `epitran`.
        data: A file, or a table in memory. For `epitran`, the path of a map or a language code.
        name: The language's name. The default is the file's stem.
        pick: The inventory to select, if the table has several.

    Returns:
        The source, its compiled language, and notes on what could not be converted.

    Raises:
        FeatError: The input is malformed.
        ValueError: `kind` is unknown.

    Examples:
        >>> table = {"segment": ["p", "b"], "voice": ["-", "+"]}
        >>> featc.import_language("table", table).language.system().vectors[:2].tolist()
        [[-1.0], [1.0]]
    """
    if kind not in IMPORTERS:
        raise ValueError(f"unknown kind {kind!r}; choose from {', '.join(IMPORTERS)}")
    return IMPORTERS[kind].load_function()(data, name, pick)
