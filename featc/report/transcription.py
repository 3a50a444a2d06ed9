"""Formats the details of a transcription: its alignment, its trace and its JSON record."""

from collections.abc import Iterator
from typing import Any

from featc.pipeline.derivation import align_line, derive_line
from featc.pipeline.transcriber import Transcriber
from featc.pipeline.utterance import Utterance
from featc.pipeline.words import extract_words
from featc.report.text import create_table
from featc.utils.strings import escape_control_characters, normalize_nfc


def format_alignment(utterance: Utterance, line: int) -> str:
    """Format the alignment of letters with phonemes.

    Args:
        utterance: The output of a pipeline that was run with `trace=True`.
        line: The index of a line in it.

    Returns:
        Items such as `x:k+s` or `h:∅`, and the boundaries between words, separated by spaces.
    """
    units = align_line(utterance, line)
    items = []
    for index, unit in enumerate(units):
        if not unit.is_separator:
            items.append(f"{escape_control_characters(unit.written)}:{'+'.join(unit.symbols) or '∅'}")
        elif 0 < index < len(units) - 1:
            items.append(" ".join(unit.symbols) or "#")
    return " ".join(items)


def format_trace(transcriber: Transcriber, utterance: Utterance, line: int) -> str:
    """Format a derivation.

    Args:
        transcriber: The language or model that produced `utterance`.
        utterance: The output of its pipeline, run with `trace=True`.
        line: The index of a line in it.

    Returns:
        The form after each rule that applied, each followed by the source lines that applied.
    """
    rows = []
    for step in derive_line(utterance, line, transcriber.pipeline.get_source_line):
        rows.append((step.rule, " ".join(step.form)))
        rows += [("", f"  {source_line}") for source_line in step.lines if source_line]
    return str(create_table(None, rows, indent="  "))


def iterate_records(
    transcriber: Transcriber, utterance: Utterance, *, with_alignment: bool, with_trace: bool
) -> Iterator[dict[str, Any]]:
    """Convert transcriptions to JSON data.

    Args:
        transcriber: The language or model that produced `utterance`.
        utterance: The output of its pipeline. Both options require that it was run with `trace=True`.
        with_alignment: Whether to add the key `alignment`.
        with_trace: Whether to add the key `trace`.

    Yields:
        A record for each line, with the keys `text`, `transcription`, `phonemes` and `words`.
    """
    texts = _replace_surrogates(utterance.letters.original_text).split("\n")[1:]  # the text starts with a newline
    transcriptions = utterance.format_running_text().decode().split("\n")
    for line, (symbols, words) in enumerate(zip(utterance.to_tuples(), extract_words(utterance), strict=True)):
        record: dict[str, Any] = {
            "text": normalize_nfc(texts[line]),
            "transcription": transcriptions[line],
            "phonemes": symbols,
            "words": [vars(word) | {"text": _replace_surrogates(word.text)} for word in words],
        }
        if with_alignment:
            units = align_line(utterance, line)
            record["alignment"] = [{"letters": unit.written, "phonemes": unit.symbols} for unit in units]
        if with_trace:
            steps = derive_line(utterance, line, transcriber.pipeline.get_source_line)
            record["trace"] = [{"rule": step.rule, "lines": step.lines, "phonemes": step.form} for step in steps]
        yield record


def _replace_surrogates(text: str) -> str:
    """Return `text` with `?` for each surrogate, which represents a byte that was not valid UTF-8."""
    return text.encode(errors="replace").decode()
