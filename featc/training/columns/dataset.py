"""Loads the rows of a task on columns as arrays."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from featc.diagnostics import FeatError, Span, make_error
from featc.io.tables import normalize_header
from featc.language import Language
from featc.phonology.column_task import Column, ColumnTask
from featc.training.columns.column_reader import ColumnReader
from featc.training.columns.copying import suits_transducer
from featc.training.columns.groups import find_word_column, group_words
from featc.training.columns.padding import pad_to_width
from featc.training.columns.ratings import Ratings, read_ratings
from featc.training.columns.spelling import TargetSpelling
from featc.training.merges import intersect_merges
from featc.utils.arrays import Array, Ragged, find_unique_rows


@dataclass(frozen=True)
class Dataset:
    """The `N` rows of a task's table, followed by those of its test table.

    Attributes:
        task: The task.
        words: The input cells of each row, joined with spaces.
        sounds: The segment ids of each input column that has sounds.
        inputs: By template, the `(N, slots)` ids of those columns side by side. Without templates, the key is `none`.
        slot_counts: By template, the number of slots of each of those columns.
        other_inputs: `(N, K)` number inputs and one-hot label inputs.
        classes: The classes of each label column.
        targets: `(N, slots)` padded segment ids, or `(N, 1)` class indices or numbers.
        target_cells: The targets as the table writes them.
        encoded_words: The ids of the word column: first only padded, and then under each template.
        group_keys: Each row's values in the columns of `group by`, if the task has that line.
        groups: `(N,)` group index of each row, from `group_keys` or else from `encoded_words`.
        shared_merges: Maps each segment id to the first id that every compared system merges with it.
        first_test_row: The index of the first row of the test table, or `N` if there is none.
        ratings: The rated candidate answers, or None if the task has no ratings table.
    """

    task: ColumnTask
    words: list[str]
    sounds: list[Ragged]
    inputs: dict[str, Array]
    slot_counts: dict[str, tuple[int, ...]]
    other_inputs: Array
    classes: dict[str, tuple[str, ...]]
    targets: Array
    target_cells: list[str]
    encoded_words: list[Array]
    group_keys: list[str]
    groups: Array
    shared_merges: Array
    first_test_row: int
    ratings: Ratings | None

    @cached_property
    def scored_targets(self) -> Array:
        """`targets` without the contrasts that no compared system has."""
        return self.shared_merges[self.targets] if self.task.target.has_sounds else self.targets

    @cached_property
    def used_segments(self) -> Array:
        """The sorted ids in the inputs and targets, including the rated ones, without the pad."""
        ids = [sounds.flat for sounds in self.sounds]
        if self.task.target.has_sounds:
            ids.append(self.targets.ravel())
        if self.ratings:
            ids += [sounds.flat for sounds in self.ratings.sounds]
            if self.task.target.has_sounds:
                ids.append(self.ratings.answers.ravel())
        return np.setdiff1d(np.concatenate(ids), [len(self.shared_merges) - 1])

    @cached_property
    def word_count(self) -> int:
        """The number of distinct values in the word column."""
        return len(find_unique_rows(self.encoded_words[0])[0])

    @cached_property
    def training_variance(self) -> float:
        """The variance of a numeric target outside the test table."""
        return float(self.targets[: self.first_test_row].var())

    def pad_sounds(self, pad: int) -> Array:
        """Return the `(N, slots)` ids of all sound inputs side by side, filled with `pad` and without a template."""
        return np.hstack([sounds.to_padded(pad) for sounds in self.sounds])

    def learn_target_spelling(self, language: Language, row_mask: Array) -> TargetSpelling:
        """Return how the rows in `row_mask` spell their targets in `language`."""
        if not self.task.target.has_sounds or not self.task.target.spelled:
            return TargetSpelling()
        return TargetSpelling.fit(language, [self.target_cells[row] for row in np.flatnonzero(row_mask)])


def read_dataset(language: Language, task: ColumnTask) -> Dataset:
    """Load the tables of `task`, pronounce their words in `language`, and apply each template.

    Raises:
        FeatError: With the errors of all rows and columns.
    """
    tables = [task.read_table(task.get_content(), task.data_name)]
    if task.test is not None:
        tables.append(task.read_table(task.test.tobytes(), task.test_name))
    first_test_row = len(tables[0][0])
    reader = ColumnReader(language, task, tables, task.column_names)
    classes = reader.find_classes()
    sounds, targets, other_inputs = reader.read_columns(classes)
    if task.target.is_number and not np.ptp(targets[:first_test_row]):
        message = f"`{task.target.name}` is the same in every row"
        raise make_error("constant-target", Span(task.data_name), message, "check the data")

    segments = language.get_segments()
    padded_columns = [ids.to_padded(segments.pad) for ids in sounds.values()]
    try:
        columns_by_template = reader.apply_templates(sounds)
    except FeatError as error:
        if suits_transducer(task, list(sounds.values()), targets, segments.pad):
            hint = "most answers repeat their input, so use `network transducer`, which needs no template"
            raise FeatError(replace(diagnostic, hint=hint) for diagnostic in error.diagnostics) from None
        raise
    systems = [language.system(name) for name in task.systems]
    word_column = find_word_column(padded_columns)
    encoded_words = [columns[word_column] for columns in (padded_columns, *columns_by_template.values())]
    if group_keys := _format_group_keys(task, reader.cells, sounds, segments.names):
        groups = np.unique(group_keys, return_inverse=True)[1]
    else:
        merged_words = [system.segment_system.merged[ids] for ids in encoded_words[1:] for system in systems]
        groups = group_words(encoded_words[0], merged_words)
    ratings = None
    if task.ratings is not None:
        ratings, rated_columns = read_ratings(language, task, classes, word_column)
        # As with a test table, a network gets slots for the longest word that it must read.
        columns_by_template = _match_widths(columns_by_template, rated_columns, segments.pad)
        rated_columns = _match_widths(rated_columns, columns_by_template, segments.pad)
        ratings = replace(ratings, inputs={template: np.hstack(ids) for template, ids in rated_columns.items()})
    return Dataset(
        task=task,
        words=[" ".join(row) for row in zip(*(reader.cells[column.name] for column in task.inputs), strict=True)],
        sounds=list(sounds.values()),
        inputs={template: np.hstack(columns) for template, columns in columns_by_template.items()},
        slot_counts={
            template: tuple(ids.shape[1] for ids in columns) for template, columns in columns_by_template.items()
        },
        other_inputs=other_inputs,
        classes=classes,
        targets=targets,
        target_cells=reader.cells[task.target.name],
        encoded_words=encoded_words,
        group_keys=group_keys,
        groups=groups,
        shared_merges=intersect_merges([system.segment_merges for system in systems]),
        first_test_row=first_test_row,
        ratings=ratings,
    )


def _match_widths(
    columns_by_template: Mapping[str, list[Array]], others: Mapping[str, list[Array]], pad: int
) -> dict[str, list[Array]]:
    """Return `columns_by_template`, with each column padded to at least the width of its counterpart in `others`."""
    return {
        template: [pad_to_width(ids, other.shape[1], pad) for ids, other in zip(columns, others[template], strict=True)]
        for template, columns in columns_by_template.items()
    }


def _format_group_keys(
    task: ColumnTask, cells: Mapping[str, list[str]], sounds: Mapping[Column, Ragged], segment_names: Sequence[str]
) -> list[str]:
    """Return each row's values in the columns `task.group_by`, as one string. Sound inputs are compared by sound."""
    values = {name: [normalize_header(cell) for cell in cells[name]] for name in task.group_by}
    for column, ids in sounds.items():
        if column.name in values:
            values[column.name] = [" ".join(segment_names[index] for index in row) for row in ids.tolist()]
    return ["\t".join([*values, *row]) for row in zip(*values.values(), strict=True)]
