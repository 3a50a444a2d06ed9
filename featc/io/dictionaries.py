"""The layouts of pronouncing dictionaries: which part of a row is the word, and which its pronunciation.

| Layout | A row |
|---|---|
| WikiPron, ipa-dict | `word<tab>pronunciation` |
| A table with a header, CLDF's `forms.csv` | the columns that the header names |
| Kaldi, Montreal Forced Aligner | `word [probability [three numbers on silence]] phones`, with tabs or spaces |
| Phonetisaurus | `word<tab>cost<tab>phones`, the lowest cost first |
| CMUdict | `word(2) phones # comment`, and `;;; comment` |
"""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from itertools import filterfalse
from typing import Any

from rapidfuzz.distance import Indel

from featc.diagnostics import Span, emit_warning, make_error
from featc.io import cldf
from featc.io.data import Data, is_column_dict, load_table
from featc.io.headers import find_column, find_header, pick_group, report_header, select_body
from featc.io.scores import remove_scores
from featc.io.tables import Row, Table, check_rows, normalize_header
from featc.io.word_lists import WORD_HEADINGS
from featc.ipa import segments as ipa
from featc.utils.arguments import is_sequence
from featc.utils.strings import format_count, format_names

ARPABET = re.compile(r"(?:A[AEHOWXY]|E[HRY]|I[HXY]|O[WY]|U[HWX])[012]?|[CDHSTZJ]H|NG|[BDFGKLMNPRSTVWYZ]")
_PHONE_HEADINGS = (
    *("phones", "phonemes", "segments", "pronunciation", "pronunciations", "pron", "phon"),
    *("ipa", "transcription", "phonetic", "phonemic", "tokens"),
)
_VARIANT_NUMBER = re.compile(r"(?<=.)\([0-9]+\)$")
# What recognisers list for silence, noise and unknown words: `<unk> spn`, `!SIL sil`, `[noise] nsn`.
_NON_WORD = re.compile(r"<\S+>|\[\S+\]|\{\S+\}|!SIL|!sil")
_NOISE_PHONES = ("spn", "nsn", "SPN", "NSN")
_SILENCE_PHONES = ("sil", "SIL")
_EMPTY_TRANSCRIPTION = re.compile(r"/\s*/|\[\s*\]")
_ROW_SAMPLE_SIZE = 50
_PHONE_SAMPLE_SIZE = 1000


def load_lexicon_table(data: Data, name: str = "lexicon") -> Table:
    """Apply `load_table` to a lexicon, which in memory may also map each word to a list of phones.

    Args:
        data: A file, or the lexicon in memory.
        name: The caller's parameter, for messages.

    Returns:
        Input for `parse_lexicon`.

    Raises:
        FeatError: As `load_table`, or if a dict of lists holds neither named columns nor phones.
    """
    if isinstance(data, Mapping) and is_column_dict(data) and not _has_column_keys(data):
        items = [str(item) for value in data.values() if is_sequence(value) for item in value]
        if not _are_single_phones(items):
            message = f"argument `{name}` is a dict of lists, but its keys name no columns and its items are not phones"
            hint = "use the keys `word` and `phones`, or pass a row `(word, phones)` for each pronunciation"
            raise make_error("ambiguous-dict", Span(f"<{name}>"), message, hint)
        data = list(data.items())
    return load_table(data, ("word", "phones"), name=name, allow_missing=False)


def _has_column_keys(data: Mapping[Any, Any]) -> bool:
    """Return whether the keys of `data` include a heading for words and one for phones."""
    headings = {normalize_header(str(key)) for key in data}
    if headings.isdisjoint(WORD_HEADINGS) or headings.isdisjoint(_PHONE_HEADINGS):
        return False
    # An English lexicon has entries for `word` and `phones` too. Unlike columns, its lists differ in length.
    return len(data) <= _ROW_SAMPLE_SIZE or len({len(value) for value in data.values() if is_sequence(value)}) <= 1


def read_dictionary(table: Table, pick: str | None) -> list[Row]:
    """Extract the words and pronunciations from a table in any supported layout.

    Args:
        table: The dictionary.
        pick: The language to select, if the table has several.

    Returns:
        Rows of two cells, a word and its pronunciation. Of a word's rows, the most probable is first.

    Raises:
        FeatError: The layout is ambiguous, or a row is incomplete.
    """
    rows = _split_rows(table)
    header = find_header(rows, WORD_HEADINGS, _PHONE_HEADINGS)
    if header:
        rows = _normalize_entries(_select_named_columns(rows, header, pick), has_comments=False)
    else:
        rows = _read_positional_columns(pick_group(rows, None, pick), has_header=table.has_column_names)
    rows = _remove_empty_entries(_remove_noise_entries(rows))
    if not rows:
        raise make_error("empty-table", Span(table.name), "the lexicon has no words", "check that it is the right data")
    check_rows(rows, lambda row: _check_entry(row, is_first=row is rows[0]))
    if not header and not table.has_column_names and _starts_with_unknown_header(rows):
        report_header(rows[0])
        return rows[1:]
    return rows


def _check_entry(row: Row, *, is_first: bool) -> None:
    if len(row.cells) > 2:
        message = f"this row has {format_count(len(row.cells), 'cell')}, not a word and its phones"
        hint = "add a header that names the columns `word` and `phones`"
        raise make_error("extra-cells", row.get_span(), message, hint)
    if not row[0] or not row[1]:
        hint = "write the word, a tab, and its phones"
        if is_first:
            hint += "; a title needs the header `word`, `phones` under it"
        raise make_error("missing-cell", row.get_span(), f"this row has no {'phones' if row[0] else 'word'}", hint)


def _split_rows(table: Table) -> list[Row]:
    """Return the table's rows or, if most have no separator but spaces, the first word and the rest of each."""
    rows = table.read_rows("\t")
    if not isinstance(table.source, str) and not table.is_in_memory:  # a workbook
        return rows
    sample = [row for row in rows if not row.text.startswith(";;;")][:_ROW_SAMPLE_SIZE]
    if 2 * sum(len(row.cells) > 1 for row in sample) > len(sample):
        return rows
    # A comma separates columns, unless it is between variants or in a comment.
    separated_rows = [row for row in sample if re.match(r"[^/\[#]+[,;]", row.text)]
    if 2 * len(separated_rows) > len(sample):
        return table.read_rows()
    return [row if len(row.cells) > 1 else replace(row, cells=row[0].split(maxsplit=1)) for row in rows]


def _read_positional_columns(rows: list[Row], *, has_header: bool) -> list[Row]:
    """Read rows without a recognised header: the word is first, and the phones are last."""
    if has_header:
        report_header(rows[0])
        rows = rows[1:]
    entries = [_remove_padding(row) for row in rows if not row.text.startswith(";;;")]
    return _join_phone_cells(_normalize_entries(entries, has_comments=len(entries) < len(rows)))


def _normalize_entries(rows: list[Row], *, has_comments: bool) -> list[Row]:
    return remove_scores(_remove_cmudict_notation(rows, has_comments=has_comments))


def _select_named_columns(rows: Sequence[Row], header: Row, pick: str | None) -> list[Row]:
    """Return the data rows with only the word, any probability and the phones."""
    word_column = find_column(header, WORD_HEADINGS)
    phones_column = find_column(header, _PHONE_HEADINGS)
    assert word_column is not None
    assert phones_column is not None
    is_cldf = normalize_header(header[word_column]) == "form" and normalize_header(header[phones_column]) == "segments"
    phone_headings = [cell for cell in header.cells if normalize_header(cell) in _PHONE_HEADINGS]
    if len(phone_headings) > 1 and not is_cldf:
        message = f"{format_names(phone_headings)} may each hold the phones"
        raise make_error("ambiguous-column", header.get_span(), message, "remove or rename all but one")
    body = pick_group(select_body(rows, header, [word_column, phones_column]), header, pick)
    if is_cldf:
        return _convert_cldf_rows(body, word_column, phones_column)
    score_column = find_column(header, ("probability", "prob"))

    def select_cells(row: Row) -> list[str]:
        scores = [row[score_column]] if score_column is not None and row[score_column] and row[phones_column] else []
        return [row[word_column], *scores, row[phones_column], *row.cells[len(header.cells) :]]

    return [replace(row, cells=select_cells(row)) for row in body]


def _convert_cldf_rows(rows: Sequence[Row], form_column: int, segments_column: int) -> list[Row]:
    # `Segments` is optional in CLDF.
    if skipped_rows := [row for row in rows if not row[segments_column]]:
        message = f"left out {format_count(len(skipped_rows), 'form')} without segments"
        emit_warning("entries-skipped", Span(skipped_rows[0].file, skipped_rows[0].line), message)
    return [
        replace(row, cells=_convert_cldf_form(row[form_column], row[segments_column]))
        for row in rows
        if row[segments_column]
    ]


def _convert_cldf_form(form: str, text: str) -> list[str]:
    """Return the word and phones of a CLDF form, with `#` between words."""
    segments = ["#" if segment == "_" else segment for segment in cldf.parse_segments(text)]
    # Lexibank writes a space as `_` in `Form`, and both word and morpheme boundaries as `+` in `Segments`.
    words = form.replace("_", " ").split()
    if len(words) > 1 and segments.count("+") + segments.count("#") == len(words) - 1:
        form = " ".join(words)
        segments = ["#" if segment == "+" else segment for segment in segments]
    return [form, " ".join(segments) or "∅"]


def count_segments(text: str) -> int:
    """Return the number of segments in `text`, which is one ARPAbet phone or IPA without spaces."""
    return 1 if ARPABET.fullmatch(text) else len(ipa.split_segments(text))


def _are_single_phones(cells: Sequence[str]) -> bool:
    if not cells or any(" " in cell for cell in cells):
        return False
    # An untied affricate or a diphthong has two segments. A column of whole words or of tags has more on average.
    sample = cells[:: 1 + len(cells) // _PHONE_SAMPLE_SIZE]
    return sum(map(count_segments, sample)) < 1.5 * len(sample)


def _remove_padding(row: Row) -> Row:
    """Remove the empty cells that result from aligning columns with several tabs."""
    return row if all(row.cells) else replace(row, cells=[row[0], *filter(None, row.cells[1:])])


def _remove_cmudict_notation(rows: list[Row], *, has_comments: bool) -> list[Row]:
    """Return `rows` without variant numbers and comments if they are in CMUdict's format, and else unchanged."""
    phones = [phone for row in rows[:_ROW_SAMPLE_SIZE] for phone in row[1].partition("#")[0].split()]
    is_arpabet = sum(ARPABET.fullmatch(phone) is not None for phone in phones) > 0.8 * len(phones)
    has_variants = any(row[0].endswith(")") and _VARIANT_NUMBER.search(row[0]) for row in rows)
    if not (is_arpabet or has_variants or has_comments):
        return rows
    # Older releases are entirely uppercase, so their letter case carries no information.
    is_uppercase = all(row[0] == row[0].upper() for row in rows)
    entries = []
    for row in rows:
        word = _VARIANT_NUMBER.sub("", row[0].lower() if is_uppercase else row[0])
        pronunciation = _remove_comment("\t".join(row.cells[1:]), word)
        entries.append(Row(row.file, row.line, row.text, [word, *pronunciation.split("\t")]))
    return entries


def _remove_comment(text: str, word: str) -> str:
    """Remove a trailing `# comment`. A `#` in a phrase, or one followed by phones, is a word boundary."""
    match = re.search(r"\s#(.*)", text)
    if match is None:
        return text
    tokens = match[1].split()
    has_phones = 2 * sum(count_segments(token) == 1 for token in tokens) > len(tokens)
    return text if has_phones or " " in word else text[: match.start()].strip()


def _join_phone_cells(rows: list[Row]) -> list[Row]:
    """Join the cells after the word if each is one phone: Kaldi and similar tools split at any white space."""
    cells = [cell for row in rows if len(row.cells) > 2 for cell in row.cells[1:]]
    if not _are_single_phones(cells) or all(row.cells[-1].isdigit() for row in rows):
        return rows
    return [replace(row, cells=[row[0], " ".join(row.cells[1:])]) for row in rows]


def _remove_noise_entries(rows: list[Row]) -> list[Row]:
    """Remove, with a warning, the entries for silence, noise and unknown words."""
    # Without spaces between phones, `sil` is a pronunciation of three phones.
    is_spaced = sum(" " in row[1] for row in rows) > sum(len(row[1]) > 3 and " " not in row[1] for row in rows)

    def is_noise(row: Row) -> bool:
        if row[1] in _NOISE_PHONES or (is_spaced and row[1] in _SILENCE_PHONES and row[0].lower() != "sil"):
            return True
        return bool(_NON_WORD.fullmatch(row[0])) and len(row[1].split()) == 1

    return _remove_rows(rows, is_noise, "they stand for noise or silence")


def _remove_empty_entries(rows: list[Row]) -> list[Row]:
    """Remove, with a warning, the entries with `//` or `[]`, or with a score and no phones."""

    def is_empty(row: Row) -> bool:
        return row.cells[1:] == [""] or bool(_EMPTY_TRANSCRIPTION.fullmatch(row[1]))

    return _remove_rows(rows, is_empty, "the transcription is empty")


def _remove_rows(rows: list[Row], predicate: Callable[[Row], bool], reason: str) -> list[Row]:
    removed_rows = list(filter(predicate, rows))
    if not removed_rows:
        return rows
    message = f"left out, as {reason}: {format_names([row[0] for row in removed_rows])}"
    emit_warning("entries-skipped", Span(removed_rows[0].file, removed_rows[0].line), message)
    return list(filterfalse(predicate, rows))


def _starts_with_unknown_header(rows: Sequence[Row]) -> bool:
    """Return whether the first row, such as `Wort  Lautschrift`, has a plain word where the others have phones."""
    heading = rows[0][1]
    pronunciations = [row[1] for row in rows[1:]]
    if not pronunciations or not re.fullmatch(r"[^\W\d_]{4,}([ _-]\w+)*", heading):
        return False
    if Indel.normalized_similarity(rows[0][0].lower(), heading.lower()) >= 0.5:  # an entry such as `mama mama`
        return False
    if all(cell[0] in "/[" for cell in pronunciations):
        return True
    if heading.istitle() and all(cell == cell.lower() for cell in pronunciations):
        return True
    phones = {phone for cell in pronunciations for phone in cell.split()}
    is_spaced = 2 * sum(" " in cell for cell in pronunciations) > len(pronunciations)
    has_unused_letters = not set(heading) <= set(" ".join(phones))
    return is_spaced and heading.isascii() and phones.isdisjoint(heading.split()) and has_unused_letters
