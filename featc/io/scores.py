"""The numeric fields between a word and its phones: probabilities, silence terms and n-best costs."""

import re
from collections.abc import Sequence
from dataclasses import replace

from featc.diagnostics import make_error
from featc.io.numbers import parse_numbers
from featc.io.tables import Row

_DECIMAL = re.compile(r"[−-]?(?:[0-9]*[.,][0-9]+(?:[eE][+-]?[0-9]+)?|[0-9]+[eE]-[0-9]+)")
_LEADING_NUMBER = re.compile(rf"({_DECIMAL.pattern}|[−-]?[0-9]+)(\s+|$)")
# The pronunciation probability, the probability of following silence, and two correction terms.
_MAX_FIELD_COUNT = 4


def remove_scores(rows: list[Row]) -> list[Row]:
    """Remove the numeric fields after each word, and put each word's best pronunciation first.

    Args:
        rows: Dictionary rows whose first cell is the word.

    Returns:
        The rows without those fields. If any row had a score, the rows of one word are adjacent.

    Raises:
        FeatError: The scores are neither probabilities nor an n-best list's costs.
    """
    if not any(_LEADING_NUMBER.match(row[1] or row[2]) for row in rows):
        return rows
    texts = ["\t".join(row.cells[1:]).strip() for row in rows]
    fields = _select_fields([_match_leading_numbers(text) for text in texts], texts)
    if not any(fields):
        return rows
    score_cells = [matches[0][1] if matches else "1" for matches in fields]
    # A score that was a number in memory keeps its type.
    score_cells = [row[1] if row[1] == cell else cell for row, cell in zip(rows, score_cells, strict=True)]
    scores = [score or 0 for score in parse_numbers(score_cells, lambda index: rows[index].get_span(1))]
    indices_by_word: dict[str, list[int]] = {}
    for index, row in enumerate(rows):
        indices_by_word.setdefault(row[0], []).append(index)
    groups = list(indices_by_word.values())
    if not _is_nbest_list(groups, scores, score_cells):
        _check_probabilities(rows, groups, scores, score_cells)
        groups = [sorted(group, key=lambda index: -scores[index]) for group in groups]
    phones = [text[matches[-1].end() :] if matches else text for text, matches in zip(texts, fields, strict=True)]
    return [replace(rows[i], cells=[rows[i][0], *phones[i].split("\t")]) for group in groups for i in group]


def _match_leading_numbers(text: str) -> list[re.Match[str]]:
    matches: list[re.Match[str]] = []
    offset = 0
    while len(matches) < _MAX_FIELD_COUNT and (match := _LEADING_NUMBER.match(text, offset)):
        if not match[2] and match[1].isdigit():  # the only phone of the row
            break
        matches.append(match)
        offset = match.end()
    return matches


def _select_fields(candidates: Sequence[list[re.Match[str]]], texts: Sequence[str]) -> list[list[re.Match[str]]]:
    """Keep the leading numbers that are fields. A bare digit may instead be a SAMPA phone, such as `2` or `6`."""
    has_phone_column = any(" " in text.rpartition("\t")[2] for text in texts)
    has_decimals = any(not match[1].isdigit() for matches in candidates for match in matches)
    is_always_scored = all(
        matches and (has_decimals or matches[0][1] in ("0", "1") or "\t" in matches[0][2]) for matches in candidates
    )
    fields = []
    for matches in candidates:
        # The Montreal Forced Aligner accepts `1` for `1.0`, also where other rows have no probability.
        starts_with_one = bool(matches) and matches[0][1] == "1" and (has_decimals or "\t" in matches[0][2])
        field_count = int(is_always_scored or starts_with_one)
        for position, match in enumerate(matches, 1):
            if not match[1].isdigit() or (has_phone_column and "\t" in match[2]):
                field_count = position
        has_silence_terms = field_count > 0 and len(matches) == _MAX_FIELD_COUNT
        fields.append(matches if has_silence_terms else matches[:field_count])
    return fields


def _is_nbest_list(groups: Sequence[list[int]], scores: Sequence[float], score_cells: Sequence[str]) -> bool:
    """Return whether the scores are logarithms and each word's best row is already first, as in Phonetisaurus."""
    if all(cell.isdigit() for cell in score_cells):  # counts or ranks
        return False
    word_scores = [[scores[index] for index in group] for group in groups]
    if max(scores) <= 0:
        return all(values == sorted(values, reverse=True) for values in word_scores)
    # Phonetisaurus gives the cost 0 to a pronunciation from its lexicon; Kaldi forbids the probability 0.
    has_costs = max(scores) > 1 or any(values[0] == 0 for values in word_scores)
    return has_costs and all(values == sorted(values) for values in word_scores)


def _check_probabilities(
    rows: Sequence[Row], groups: Sequence[list[int]], scores: Sequence[float], score_cells: Sequence[str]
) -> None:
    """Refuse scores outside 0 to 1 if the order of some word's pronunciations depends on them."""
    invalid_index = next((index for index, score in enumerate(scores) if not 0 <= score <= 1), None)
    if invalid_index is not None and any(len({scores[index] for index in group}) > 1 for group in groups):
        message = f"`{score_cells[invalid_index]}` is not a probability from 0 to 1, and the rows are no n-best list"
        hint = "convert the numbers to probabilities, or remove them and list each word's best pronunciation first"
        raise make_error("invalid-probability", rows[invalid_index].get_span(1), message, hint)
