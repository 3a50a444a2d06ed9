"""Loads a task's ratings table: people's judgements of candidate answers, as in a wug test."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from featc.diagnostics import Span, make_error
from featc.language import Language
from featc.phonology.column_task import RATING_COLUMN, ColumnTask
from featc.training.columns.column_reader import ColumnReader
from featc.training.columns.groups import encode_rows
from featc.utils.arrays import Array, Ragged
from featc.utils.strings import format_count

MIN_LEMMA_COUNT = 3


@dataclass(frozen=True)
class Ratings:
    """The `M` rows of a ratings table.

    Attributes:
        cells: The cells of each input column and of the target column, by name.
        sounds: The segment ids of each input column that has sounds.
        inputs: By template, the `(M, slots)` ids of those columns side by side, in the slots of `Dataset.inputs`.
        other_inputs: `(M, K)` number inputs and one-hot label inputs.
        answers: The candidate answers: `(M, slots)` padded segment ids of any width, or `(M, 1)` class indices.
        values: `(M,)` ratings.
        lemma_column: The name of the task's word column.
        lemmas: `(M, slots)` padded ids of that column.
        groups: `(M,)` index of each row's lemma. Lemmas are the units of the bootstrap.
    """

    cells: dict[str, list[str]]
    sounds: list[Ragged]
    inputs: dict[str, Array]
    other_inputs: Array
    answers: Array
    values: Array
    lemma_column: str
    lemmas: Array
    groups: Array

    @property
    def lemma_count(self) -> int:
        """The number of distinct lemmas."""
        return int(self.groups.max()) + 1


def read_ratings(
    language: Language, task: ColumnTask, classes: Mapping[str, tuple[str, ...]], word_column: int
) -> tuple[Ratings, dict[str, list[Array]]]:
    """Load the ratings table of a task.

    Args:
        language: Pronounces the words.
        task: A task that has ratings.
        classes: The classes of each label column in the task's data.
        word_column: The index of the lemma among the inputs that have sounds.

    Returns:
        The ratings without `inputs`, whose slots depend on the data too, and the ids of each column by template.

    Raises:
        FeatError: A cell cannot be read, the ratings are all equal, or there are too few lemmas.
    """
    reader = ColumnReader(language, task, [task.read_ratings()], task.rating_column_names)
    sounds, answers, other_inputs = reader.read_columns(classes)
    values = reader.read_numbers(RATING_COLUMN.name)
    lemma_column, lemma_ids = list(sounds.items())[word_column]
    lemmas = lemma_ids.to_padded(language.get_segments().pad)
    ratings = Ratings(
        cells={column.name: reader.cells[column.name] for column in (*task.inputs, task.target)},
        sounds=list(sounds.values()),
        inputs={},
        other_inputs=other_inputs,
        answers=answers,
        values=values,
        lemma_column=lemma_column.name,
        lemmas=lemmas,
        groups=encode_rows(lemmas),
    )
    location = Span(task.ratings_name)
    if ratings.lemma_count < MIN_LEMMA_COUNT:
        message = (
            f"the ratings have {format_count(ratings.lemma_count, 'distinct word')} in `{lemma_column.name}`; "
            f"an interval needs at least {MIN_LEMMA_COUNT}"
        )
        raise make_error("too-few-rated-lemmas", location, message, "add ratings for more words")
    if not np.ptp(values):
        message = "`rating` is the same in every row, so its correlation is undefined"
        raise make_error("constant-ratings", location, message, "check the column `rating`")
    return ratings, reader.apply_templates(sounds)
