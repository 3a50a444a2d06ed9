"""Parses the cells of one column of a task's table as sounds, labels or numbers."""

from collections import Counter
from collections.abc import Sequence
from functools import partial

import numpy as np

from featc.diagnostics import Diagnostic, FeatError, emit_warning, make_error
from featc.io.numbers import parse_numbers
from featc.io.tables import check_rows
from featc.language import Language
from featc.phonology.column_task import Column, check_magnitude
from featc.pipeline.transcriber import Locator
from featc.utils.arrays import Array, Ragged
from featc.utils.strings import format_names

_MISSING_LABELS = ("?", "n/a", "#n/a", "nan")


def read_sounds(
    language: Language, column: Column, cells: Sequence[str], get_location: Locator, *, is_target: bool
) -> Ragged:
    """Return the segment ids of each cell.

    Args:
        language: Pronounces the cells.
        column: The column, which has sounds.
        cells: Its cells. `∅` is the empty word.
        get_location: Maps the index of a cell to its location.
        is_target: Whether to refuse cells that differ only in symbols that have no vector.

    Raises:
        FeatError: A cell cannot be read, has no sounds, or has several forms.
    """
    sequences, symbols = read_words(language, cells, get_location, spelled=column.spelled)
    if not sequences.flat.size:
        message = f"the column `{column.name}` has no sounds in it"
        raise make_error("column-without-sounds", get_location(0), message, "check the data")
    if is_target:
        _check_distinguishable(cells, sequences, symbols, get_location)
    return sequences


def read_words(
    language: Language, cells: Sequence[str], get_location: Locator, *, spelled: bool
) -> tuple[Ragged, list[tuple[str, ...]]]:
    """Return the segment ids of each cell, and its symbols with any marks and boundaries.

    Args:
        language: Pronounces the cells.
        cells: The words. `∅` is the empty word.
        get_location: Maps the index of a cell to its location.
        spelled: Whether the cells are in the language's spelling, rather than phonemes.

    Raises:
        FeatError: A cell cannot be read, has no sounds, or has several forms.
    """
    words = ["" if cell == "∅" else cell for cell in cells]
    # A cell is a word, not running text: a made-up `dr` is no abbreviation, and a stray digit is an error.
    segmented = language.encoder.segment(words, spelled=spelled, verbatim=True, get_location=get_location)
    sequences = segmented.sequences
    if spelled:
        symbols = language.transcribe(words, stress=False, verbatim=True)
    else:
        table = language.symbols
        parsed = (table.parse_transcription(word, get_location(row)) for row, word in enumerate(words))
        symbols = [tuple(table.names[index] for index in ids if index < table.mark_ids.stop) for ids in parsed]

    def check_cell(row: int) -> None:
        if words[row] and not sequences.lengths[row]:
            hint = "remove the row if the value is missing, or write ∅ for an empty word"
            raise make_error("cell-without-sounds", get_location(row), f"`{words[row]}` has no sounds", hint)
        if "##" in symbols[row]:
            message = f"`{words[row]}` is several forms, with punctuation between them"
            raise make_error("several-forms", get_location(row), message, "keep one, or give each a row of its own")

    check_rows(range(len(words)), check_cell)
    return sequences, symbols


def _check_distinguishable(
    cells: Sequence[str], sequences: Ragged, symbols: Sequence[tuple[str, ...]], get_location: Locator
) -> None:
    """Refuse two cells that have the same segment ids but different symbols."""
    first_rows: dict[tuple[int, ...], int] = {}
    for row, ids in enumerate(sequences.tolist()):
        first_row = first_rows.setdefault(tuple(ids), row)
        if symbols[first_row] != symbols[row]:
            message = f"`{cells[row]}` and `{cells[first_row]}` differ only in marks or boundaries"
            hint = "a network cannot distinguish them; make them differ in phonemes, or declare the column as `label`"
            related = ((get_location(first_row), "the other is here"),)
            raise FeatError([Diagnostic("indistinguishable-targets", get_location(row), message, hint, related)])


def read_numbers(cells: Sequence[str], get_location: Locator) -> Array:
    """Return the `(N,)` values of `cells`. Raise a `FeatError`, located by `get_location`, for each non-number."""
    values = parse_numbers(cells, get_location)

    def check_cell(row: int) -> None:
        if (value := values[row]) is None:
            hint = "write one such as `4.5`, or remove the row"
            raise make_error("invalid-number", get_location(row), f"`{cells[row]}` is not a number", hint)
        check_magnitude(value, cells[row], partial(get_location, row))

    check_rows(range(len(cells)), check_cell)
    return np.array(values)


def find_classes(cells: Sequence[str], get_location: Locator) -> tuple[str, ...]:
    """Return the sorted distinct labels in `cells`. Of labels that differ only in case, the most frequent is kept.

    Raises:
        FeatError: A label marks a missing value, or is one letter in two cases. `get_location` locates it.
    """

    def check_cell(row: int) -> None:
        if cells[row].casefold() in _MISSING_LABELS:
            message = f"`{cells[row]}` stands for a missing label"
            raise make_error("missing-label", get_location(row), message, "fill it in, or remove the row")

    check_rows(range(len(cells)), check_cell)
    classes: dict[str, str] = {}
    for label, _ in Counter(cells).most_common():
        canonical = classes.setdefault(label.casefold(), label)
        if canonical == label:
            continue
        location = get_location(cells.index(label))
        if len(label) == 1:
            hint = "write them alike if they are one, and otherwise give them longer names"
            raise make_error("ambiguous-label", location, f"`{label}` and `{canonical}` may be one class or two", hint)
        emit_warning("label-case", location, f"the label `{label}` is read as `{canonical}`")
    return tuple(sorted(classes.values()))


def read_labels(classes: Sequence[str], cells: Sequence[str], get_location: Locator) -> Array:
    """Return the `(N,)` index in `classes` of each of `cells`, ignoring case.

    Raises:
        FeatError: A label is not among the classes. `get_location` locates it.
    """
    class_indices = {label.casefold(): index for index, label in enumerate(classes)}

    def check_cell(row: int) -> None:
        if cells[row].casefold() not in class_indices:
            hint = f"choose from {format_names(classes, 12)}"
            raise make_error("unknown-label", get_location(row), f"unknown label `{cells[row]}`", hint)

    check_rows(range(len(cells)), check_cell)
    return np.array([class_indices[cell.casefold()] for cell in cells], np.int32)


def read_other_inputs(column: Column, classes: Sequence[str], cells: Sequence[str], get_location: Locator) -> Array:
    """Return the inputs for a column without sounds: `(N, 1)` numbers, or `(N, classes)` one-hot labels.

    Args:
        column: The column.
        classes: Its classes, if it has labels.
        cells: Its cells.
        get_location: Maps the index of a cell to its location.
    """
    if column.is_number:
        return read_numbers(cells, get_location)[:, None]
    return np.eye(len(classes))[read_labels(classes, cells, get_location)]
