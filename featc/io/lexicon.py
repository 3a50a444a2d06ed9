"""The one reader of lexicons: words with their phones, in any of the usual layouts, with or without spaces."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import product

import regex

from featc import limits
from featc.diagnostics import Span, emit_warning, make_error
from featc.io.dictionaries import ARPABET, count_segments, read_dictionary
from featc.io.tables import Row, Table, check_rows
from featc.ipa import segments as ipa
from featc.ipa.tokenizer import Ambiguity, Token, Tokenizer, has_vowel_and_consonant, list_readings, report_ambiguities
from featc.utils.strings import format_code_points, format_names, normalize_nfd

BOUNDARIES = ("#", "##")
_ENCLOSED = re.compile(r"/([^/]*)/|\[([^\[\]]*)\]")
_ALL_ENCLOSED = re.compile(rf"(?:(?:{_ENCLOSED.pattern})[\s,;~]*)+")
_VARIANT_SEPARATOR = re.compile(r"(?<=\S)[,;]\s+|\s~\s")
_EXCESS_MARKS = regex.compile(rf"\p{{M}}{{{limits.MAX_MARKS_PER_LETTER + 1},}}")
_MAX_OPTIONAL_PARTS = 4
_SAMPLE_SIZE = 1000


@dataclass(frozen=True, slots=True)
class Entry:
    """One pronunciation of a word.

    Attributes:
        word: The word or phrase.
        symbols: Its phones and marks, with `#` between words.
        row: Its row, reduced to the word and the pronunciation.
        alternatives: Its other readings, where unspaced text such as `ts` may be one phoneme or two.
    """

    word: str
    symbols: tuple[str, ...]
    row: Row
    alternatives: tuple[tuple[str, ...], ...] = ()

    def map_symbols(self, convert: Callable[[tuple[str, ...]], tuple[str, ...]]) -> Entry:
        """Return the entry with `convert` applied to each of its readings."""
        return Entry(self.word, convert(self.symbols), self.row, tuple(map(convert, self.alternatives)))

    @property
    def phones(self) -> list[str]:
        """The symbols without word boundaries."""
        return [symbol for symbol in self.symbols if symbol not in BOUNDARIES]

    @property
    def word_span(self) -> Span:
        """The location of the word."""
        return self.row.get_span(0)

    @property
    def phones_span(self) -> Span:
        """The location of the pronunciation."""
        return self.row.get_span(1)


def parse_lexicon(table: Table, tokenizer: Tokenizer | None = None, pick: str | None = None) -> list[Entry]:
    """Read a lexicon in any supported layout.

    Args:
        table: The lexicon, from `load_lexicon_table`.
        tokenizer: A language's tokenizer, for IPA without spaces. By default that is split by the IPA's rules.
        pick: The language to select, if the table has several.

    Returns:
        An entry for each pronunciation.

    Raises:
        FeatError: A row is malformed, or the layout is ambiguous.
    """
    tokenizer = tokenizer or Tokenizer()
    entries = _parse_entries(read_dictionary(table, pick), tokenizer)
    return _normalize_symbols(entries, tokenizer)


def _parse_entries(rows: Sequence[Row], tokenizer: Tokenizer) -> list[Entry]:
    """Return the entries of rows that hold a word and its pronunciations."""
    _check_mark_counts(rows)
    is_dotted = _is_dotted(rows)
    is_spaced = not is_dotted and _is_spaced(rows)
    spaced_phones = {phone for row in rows if " " in row[1] for phone in row[1].split()} if is_spaced else set()
    entries: list[Entry] = []
    ambiguities: dict[Ambiguity, Row] = {}

    def add_entries(row: Row) -> None:
        for variant in _split_variants(row[1]):
            chunks = variant.split()
            if is_dotted:
                entries.append(Entry(row[0], _split_dotted(variant), row))
            elif is_spaced and not _are_whole_words(chunks, row[0], spaced_phones, tokenizer):
                entries.append(Entry(row[0], tuple(chunk for chunk in chunks if chunk != "∅"), row))
            else:
                for form in _expand_optional_segments(variant, row):
                    tokens = _tokenize_form(form, row, tokenizer)
                    symbols, *alternatives = list_readings(tokens)
                    entries.append(Entry(row[0], symbols, row, tuple(alternatives)))
                    for token in tokens:
                        if token.ambiguity:
                            ambiguities.setdefault(token.ambiguity, row)

    check_rows(rows, add_entries)
    report_ambiguities((ambiguity, row.get_span(1)) for ambiguity, row in ambiguities.items())
    return entries


def _check_mark_counts(rows: Sequence[Row]) -> None:
    """Refuse a word or pronunciation that has more combining marks on a letter than the limit."""
    for column in (0, 1):
        # One search of the whole column is much faster than one for each row.
        if not _EXCESS_MARKS.search(normalize_nfd("\n".join(row[column] for row in rows))):
            continue
        for row in rows:
            if match := _EXCESS_MARKS.search(normalize_nfd(row[column])):
                message = f"a letter has {len(match[0]):,} combining marks; the limit is {limits.MAX_MARKS_PER_LETTER}"
                raise make_error("too-many-marks", row.get_span(column), message, "remove the extra marks")


def _split_variants(cell: str) -> list[str]:
    """Return the pronunciations of a cell such as `/las/, /lɔs/` or `/las, lɔs/`."""
    if cell[0] in "/[" and _ALL_ENCLOSED.fullmatch(cell):
        enclosed = [(slashed or bracketed).strip() for slashed, bracketed in _ENCLOSED.findall(cell)]
        return [variant for text in enclosed if text for variant in _VARIANT_SEPARATOR.split(text)] or [cell]
    return _VARIANT_SEPARATOR.split(cell) if "," in cell or ";" in cell or "~" in cell else [cell]


def _is_dotted(rows: Sequence[Row]) -> bool:
    """Return whether periods separate phones, as in Phonological CorpusTools' `sh.o.p`, rather than syllables."""
    variants = [_split_variants(row[1])[0] for row in rows[:: 1 + len(rows) // _SAMPLE_SIZE]]
    if 2 * sum(bool(re.search(r"\S\.\S", variant)) for variant in variants) < len(variants):
        return False
    tokens = [token for variant in variants for token in _split_dotted(variant)]
    consonant_count = 0
    syllable_count = 0
    for token in tokens:
        vowels = [ipa.is_vowel(letter.lower()) for letter in token if ipa.is_letter(letter)]
        if ARPABET.fullmatch(token):
            consonant_count += not vowels[0]
        elif any(vowels) or ipa.SYLLABIC in token or "@" in token:
            syllable_count += not all(vowels)
        else:
            consonant_count += bool(vowels)
    return consonant_count > max(syllable_count, len(tokens) / 4)


def _split_dotted(variant: str) -> tuple[str, ...]:
    """Split at periods. A space then separates words, and a hyphen syllables."""
    text = " # ".join(variant.split()).replace(".", " ").replace("-", " . ")
    return tuple(token for token in re.sub("([ˈˌ])", r" \1 ", text).split() if token != "∅")


def _is_spaced(rows: Sequence[Row]) -> bool:
    """Return whether spaces separate the phones, by a majority of the rows that show it."""
    spaced_count = 0
    unspaced_count = 0
    for row in rows[:: 1 + len(rows) // _SAMPLE_SIZE]:
        chunks = _split_variants(row[1])[0].split()
        segment_count = sum(count_segments(chunk) for chunk in chunks)
        # Between slashes, spaces may separate syllables.
        may_be_unspaced = len(chunks) <= len(row[0].split()) or row[1][0] in "/["
        if may_be_unspaced and segment_count > 1.5 * len(chunks):
            unspaced_count += 1
        elif len(chunks) > 1:
            spaced_count += 1
    return spaced_count >= unspaced_count


def _are_whole_words(chunks: Sequence[str], headword: str, spaced_phones: set[str], tokenizer: Tokenizer) -> bool:
    """Return whether the `chunks` of a row in a spaced lexicon are unspaced words, rather than one phone each."""
    if len(chunks) != 1:
        return len(chunks) == len(headword.split()) and any(
            has_vowel_and_consonant(chunk) and _has_several_phones(chunk, tokenizer) for chunk in chunks
        )
    return chunks[0] not in spaced_phones and _has_several_phones(chunks[0], tokenizer)


def _has_several_phones(chunk: str, tokenizer: Tokenizer) -> bool:
    """Return whether `chunk` has several segments, and is neither a diphthong nor a phone of the language."""
    if tokenizer.find_symbols(chunk) or count_segments(chunk) < 2:
        return False
    return not all(map(ipa.is_vowel, ipa.split_segments(chunk)))


def _expand_optional_segments(variant: str, row: Row) -> list[str]:
    """Return a variant such as `lɪt(ə)l` with and without each parenthesized part."""
    parts = re.split(r"\(([^()]*)\)", variant)
    optional_count = len(parts) // 2
    if optional_count > _MAX_OPTIONAL_PARTS:
        message = f"this pronunciation has {optional_count:,} optional parts; the maximum is {_MAX_OPTIONAL_PARTS}"
        raise make_error("too-many-optional-parts", row.get_span(1), message, "list the variants")
    choices = [(part, "") if index % 2 else (part,) for index, part in enumerate(parts)]
    return ["".join(combination) for combination in product(*choices)]


def _tokenize_form(form: str, row: Row, tokenizer: Tokenizer) -> list[Token]:
    chunks = [chunk for chunk in form.split() if chunk != "∅"]
    has_chunk_per_word = len(chunks) == len(row[0].split())
    tokens: list[Token] = []
    for chunk in chunks:
        if tokens and has_chunk_per_word:
            tokens.append(Token("#", ()))
        tokens += [Token(chunk, ())] if chunk in BOUNDARIES else tokenizer.tokenize(chunk, row.get_span(1))
    if stray := [token.text for token in tokens if not token.symbols and token.text in tuple("/[](),;")]:
        hint = "write each variant whole, as in `/las/, /lɔs/`, and put remarks in a separate column"
        raise make_error("stray-punctuation", row.get_span(1), f"`{stray[0]}` is not a phone", hint)
    return tokens


def _normalize_symbols(entries: list[Entry], tokenizer: Tokenizer) -> list[Entry]:
    """Replace each alternative notation of a language's symbol, such as `k’` for `kʼ`, by that symbol."""
    replacements = {}
    for symbol in sorted({symbol for entry in entries for symbol in entry.symbols}):
        replacement = tokenizer.find_symbols(symbol) or tokenizer.split_prosody(symbol)
        if replacement and replacement != (symbol,):
            replacements[symbol] = replacement
    if not replacements:
        return entries
    if notations := [symbol for symbol, parts in replacements.items() if len(parts) == 1 and not symbol[-1].isdigit()]:
        first, *others = notations
        message = f"`{first}` ({format_code_points(first)}) is read as `{replacements[first][0]}`"
        if others:
            message += f"; likewise {format_names(others)}"
        emit_warning("symbol-notation-normalized", Span(entries[0].row.file), message)

    def replace_symbols(symbols: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(part for symbol in symbols for part in replacements.get(symbol, (symbol,)))

    return [entry.map_symbols(replace_symbols) for entry in entries]


def remove_unknown_marks(symbols: Iterable[str], entries: list[Entry]) -> list[Entry]:
    """Remove, with a warning, the stress marks and separators that a language lacks and so can never output.

    Args:
        symbols: The language's symbols.
        entries: The lexicon.

    Returns:
        The entries without those marks.
    """
    used_symbols = {symbol for entry in entries for symbol in entry.symbols}
    unknown_marks = sorted(used_symbols.intersection([*ipa.STRESS_MARKS, *ipa.SEPARATORS]).difference(symbols))
    if not unknown_marks:
        return entries
    message = f"left out, as the language has no such marks: {format_names(unknown_marks)}"
    emit_warning("lexicon-marks-skipped", Span(entries[0].row.file), message)
    return [
        entry.map_symbols(lambda reading: tuple(symbol for symbol in reading if symbol not in unknown_marks))
        for entry in entries
    ]
