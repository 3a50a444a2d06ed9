"""Pairs the lines of a reference and a hypothesis, by position or by utterance id."""

import re
from collections.abc import Mapping
from typing import Any, NamedTuple

from featc.diagnostics import Span, make_error
from featc.io.data import Data, is_file, read_content
from featc.io.files import decode_utf8
from featc.io.headers import find_header, report_header
from featc.io.lines import split_lines
from featc.io.tables import Row, normalize_header
from featc.utils.arguments import validate_cells, validate_list, validate_rows
from featc.utils.interface import format_option
from featc.utils.strings import format_names

_ID_HEADINGS = ("id", "utterance", "utt", "uttid")
_WORD_HEADINGS = ("file", "word", "key", "name")
_TEXT_HEADING = re.compile(r"phon|transcri|pronun|segment|^(?:ipa|text|sentence|sounds|label|ref|hyp|said|heard)")
# Kaldi's layout: an id with digits in it, and a space.
_ID_CANDIDATE = re.compile(r"(?=\S*[a-zA-Z_]|\d+-\d+-\d)(?=\S*\d\S*\d|\S*[_-]\d|utt\d)[\w.-]+", re.ASCII)
# No word or transcription has one of these.
_CERTAIN_ID = re.compile(r"^utt-?\d|_|\d{5}|(?<!\d)0\d\d")
# Syllables with tone digits, such as `ma55`, `ni3hao3` and `ma214-35`.
_TONAL_WORD = re.compile(r"(?:[a-z]{0,3}(?:[aeiouy]{1,3}[a-z]{0,2}|m|ng?)(?!0\d)\d{1,4}(?:-\d{1,4})?[-.]?+)++")
_LAYOUT_HINT = "give an id, a tab and the transcription"


class Line(NamedTuple):
    """The transcription of one utterance.

    Attributes:
        text: The transcription.
        span: Its location.
    """

    text: str
    span: Span


class Pair(NamedTuple):
    """The two transcriptions of one utterance.

    Attributes:
        name: The utterance's id, or its line number.
        reference: The expected transcription.
        hypothesis: The recognised transcription.
    """

    name: str
    reference: Line
    hypothesis: Line


def pair_transcripts(
    reference: Data, hypothesis: Data, *, ids: bool | None = None, tone_digits: bool = True
) -> list[Pair]:
    """Pair the utterances of two files, lists or dicts.

    An empty line is an utterance without phones, unless it is one of those that end a file.

    Args:
        reference: The expected lines.
        hypothesis: The recognised lines.
        ids: Whether each line starts with an utterance id. None infers it.
        tone_digits: Whether the text may write tones as digits, so that `ma55` is a word.

    Returns:
        The pairs, in the order of `reference`.

    Raises:
        FeatError: The lines or ids do not match, or `ids` cannot be inferred.
    """
    reference_lines = _read_lines(reference, "reference")
    hypothesis_lines = _read_lines(hypothesis, "hypothesis")
    is_mapping = [isinstance(data, Mapping) for data in (reference, hypothesis)]
    if ids is None:
        ids = all(is_mapping) or _detect_ids([reference_lines, hypothesis_lines], tone_digits=tone_digits)
    if not ids:
        if any(is_mapping):
            message = "a dict pairs utterances by id, but the lines have none"
            raise make_error("inconsistent-ids", None, message, "give two dicts, or two lists")
        return _pair_by_position(reference_lines, hypothesis_lines, is_in_memory=not is_file(reference))
    pairs = _pair_by_id(
        _index_by_id(reference_lines, is_mapping=is_mapping[0]),
        _index_by_id(hypothesis_lines, is_mapping=is_mapping[1]),
    )
    if not pairs:
        raise make_error("empty-table", reference_lines[0].span, "the reference has no utterances", _LAYOUT_HINT)
    return pairs


def _pair_by_id(references: Mapping[str, Line], hypotheses: Mapping[str, Line]) -> list[Pair]:
    for source, target, target_name in ((references, hypotheses, "hypothesis"), (hypotheses, references, "reference")):
        if missing_ids := [utterance_id for utterance_id in source if utterance_id not in target]:
            message = f"the {target_name} lacks {format_names(missing_ids)}"
            hint = "give each id in both files; for an utterance without phones, give the id alone"
            raise make_error("missing-utterance", source[missing_ids[0]].span, message, hint)
    return [Pair(utterance_id, line, hypotheses[utterance_id]) for utterance_id, line in references.items()]


def _pair_by_position(references: list[Line], hypotheses: list[Line], *, is_in_memory: bool) -> list[Pair]:
    """Pair `references` and `hypotheses` by line number. Trailing empty lines of files are ignored."""
    if is_in_memory:
        count = max(len(references), len(hypotheses))
    else:
        count = max((line.span.line for line in (*references, *hypotheses) if line.text.strip()), default=1)
    shorter, longer = sorted([references, hypotheses], key=len)
    if len(shorter) < count:
        message = f"this file has {len(shorter):,} lines, and `{longer[0].span.file}` has {count:,}"
        if is_in_memory:
            message = f"there are {len(references):,} references, but {len(hypotheses):,} hypotheses"
        hint = "give a line for each utterance, even if it is empty"
        raise make_error("line-count-mismatch", Span(shorter[0].span.file), message, hint)
    return [Pair(str(index + 1), references[index], hypotheses[index]) for index in range(count)]


def _read_lines(data: Data, argument_name: str) -> list[Line]:
    """Return at least one line. An item of a dict becomes its key, a tab and its value."""
    name = f"<{argument_name}>"
    if is_file(data):
        content = read_content(data)
        name = content.name
        texts = split_lines(decode_utf8(*content))
    elif isinstance(data, Mapping):
        texts = [f"{key}\t{text}" for key, text in zip(data, _join_phones(data.values(), argument_name), strict=True)]
    else:
        texts = _join_phones(data, argument_name)
    return [Line(text.strip(" "), Span(name, number, text=text)) for number, text in enumerate(texts or [""], 1)]


def _join_phones(lines: Any, argument_name: str) -> list[str]:
    """Return each of `lines`, a string or a list of phones, as a string without line breaks."""
    rows = validate_rows(validate_list(lines, argument_name), argument_name)
    validate_cells(rows, argument_name, allow_missing=False, strings_only=True)
    texts = [" ".join(row).replace("\n", " ").replace("\r", " ") for row in rows]
    return [text.removeprefix("\ufeff") for text in texts]  # `open` keeps a byte-order mark by default


def _has_ids(lines: list[Line], *, tone_digits: bool) -> bool | None:
    """Return whether the lines start with utterance ids, or None if their first tokens may be ids or text."""
    texts = [line.text.strip() for line in lines if line.text.strip()]
    if any("\t" in text for text in texts):
        return True
    tokens = [text.partition(" ")[0] for text in texts]
    if not tokens or not all(map(_ID_CANDIDATE.fullmatch, tokens)):
        return False
    if all(map(_CERTAIN_ID.search, tokens)):
        return True
    return False if tone_digits and all(map(_TONAL_WORD.fullmatch, tokens)) else None


def _detect_ids(transcripts: list[list[Line]], *, tone_digits: bool) -> bool:
    """Return whether both files have ids. Raises `FeatError` if only one has, or if that cannot be inferred."""
    has_ids = [_has_ids(lines, tone_digits=tone_digits) for lines in transcripts]
    if True not in has_ids and False in has_ids:
        return False
    if False not in has_ids and True in has_ids:
        return True
    lines = transcripts[has_ids.index(True)] if True in has_ids else transcripts[0]
    line = next(line for line in lines if line.text.strip())
    if True in has_ids:
        raise make_error("inconsistent-ids", line.span, "only this file has ids", "give ids in both files, or in none")
    message = f"cannot infer whether `{line.text.split()[0]}` is an utterance id or text"
    hint = f"pass {format_option('ids', True)} or {format_option('ids', False)}, or put a tab after each id"
    raise make_error("ambiguous-ids", line.span, message, hint)


def _skip_header(lines: list[Line]) -> list[Line]:
    """Return the lines after the header. Only title lines without a tab, and comments, may precede it."""
    rows = [Row(line.span.file, line.span.line, line.text, line.text.rstrip().split("\t", 1)) for line in lines]
    header = find_header(rows, min_width=2, accept=lambda index: not rows[index].text.startswith("#"))
    if header is None:
        return lines
    id_heading, text_heading = map(normalize_header, header.cells)
    # A word list may have an entry for `name` or `file`.
    if id_heading in _ID_HEADINGS or (id_heading in _WORD_HEADINGS and _TEXT_HEADING.search(text_heading)):
        report_header(header)
        return [line for line in lines if line.span.line > header.line]
    return lines


def _index_by_id(lines: list[Line], *, is_mapping: bool) -> dict[str, Line]:
    """Return the text of each non-empty line by the utterance id that precedes it."""
    lines = [line for line in lines if line.text.strip()]
    separator = "\t" if is_mapping or any("\t" in line.text.strip() for line in lines) else " "
    if not is_mapping:
        lines = _skip_header(lines)
    lines_by_id: dict[str, Line] = {}
    for line in lines:
        utterance_id, _, text = line.text.rstrip().partition(separator)
        if "\t" in text:
            raise make_error("extra-cells", line.span, "this line has more than two columns", _LAYOUT_HINT)
        if separator not in line.text and " " in utterance_id:
            raise make_error("missing-tab", line.span, "this line has no tab after its id", _LAYOUT_HINT)
        if utterance_id.strip() in lines_by_id:
            message = f"the id `{utterance_id}` is given twice"
            raise make_error("duplicate-id", line.span, message, "give each utterance a distinct id")
        column = line.span.text.find(text, len(utterance_id)) + 1
        lines_by_id[utterance_id.strip()] = Line(
            text, Span(line.span.file, line.span.line, column, text=line.span.text)
        )
    return lines_by_id
