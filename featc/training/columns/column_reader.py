"""Parses the columns of a task's tables into arrays."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial

import numpy as np

from featc.diagnostics import Diagnostic, FeatError, Span
from featc.io.tables import Row
from featc.language import Language
from featc.phonology.column_task import Column, ColumnTask
from featc.training.columns.cells import find_classes, read_labels, read_numbers, read_other_inputs, read_sounds
from featc.utils.arrays import Array, Ragged


class ColumnReader:
    """Parses the columns of a task's tables. Each public method raises the errors of all its columns together.

    Args:
        language: Pronounces the words.
        task: The task.
        tables: The rows of each table, and the index of each of `column_names` in them.
        column_names: The columns to read, which include the task's inputs and target.
    """

    def __init__(
        self,
        language: Language,
        task: ColumnTask,
        tables: Sequence[tuple[list[Row], list[int]]],
        column_names: Sequence[str],
    ) -> None:
        self._language = language
        self._task = task
        self._errors: list[Diagnostic] = []
        # Each row with its column indices, which may differ between the two tables.
        rows = [(row, indices) for body, indices in tables for row in body]

        def locate_cell(column_index: int, row_index: int) -> Span:
            row, indices = rows[row_index]
            return row.get_span(indices[column_index])

        names = list(enumerate(column_names))
        self.cells = {name: [row[indices[index]] for row, indices in rows] for index, name in names}
        self._locators = {name: partial(locate_cell, index) for index, name in names}

    def find_classes(self) -> dict[str, tuple[str, ...]]:
        """Return the classes of each label column."""
        classes = {}
        for column in (*self._task.inputs, self._task.target):
            if column.is_label:
                with self._collect_errors():
                    classes[column.name] = find_classes(self.cells[column.name], self._locators[column.name])
        self._raise_errors()
        return classes

    def read_columns(self, classes: Mapping[str, tuple[str, ...]]) -> tuple[dict[Column, Ragged], Array, Array]:
        """Return the ids of each sound input, the targets, and the other inputs. Labels must be in `classes`."""
        sounds = {}
        for column in self._task.inputs:
            if column.has_sounds:
                with self._collect_errors():
                    sounds[column] = self._read_sounds(column, is_target=False)
        with self._collect_errors():
            targets = self._read_targets(classes)
        blocks = [np.zeros((len(self.cells[self._task.target.name]), 0))]
        for column in self._task.inputs:
            if not column.has_sounds:
                name = column.name
                with self._collect_errors():
                    blocks.append(
                        read_other_inputs(column, classes.get(name, ()), self.cells[name], self._locators[name])
                    )
        self._raise_errors()
        return sounds, targets, np.hstack(blocks)

    def read_numbers(self, column_name: str) -> Array:
        """Return the `(N,)` values of the column `column_name`."""
        return read_numbers(self.cells[column_name], self._locators[column_name])

    def apply_templates(self, sounds: Mapping[Column, Ragged]) -> dict[str, list[Array]]:
        """Return, by template, the `(N, slots)` ids of each column of `sounds`. Without templates, it is `none`."""
        language = self._language
        segments = language.get_segments()
        columns_by_template: dict[str, list[Array]] = {template: [] for template in self._task.templates}
        for template, columns in columns_by_template.items():
            for column, ids in sounds.items():
                cells = self.cells[column.name]
                with self._collect_errors():
                    columns.append(
                        language.encoder.apply_template(ids, template, cells, self._locators[column.name], segments)
                    )
        self._raise_errors()
        return columns_by_template or {"none": [ids.to_padded(segments.pad) for ids in sounds.values()]}

    def _read_sounds(self, column: Column, *, is_target: bool) -> Ragged:
        cells = self.cells[column.name]
        return read_sounds(self._language, column, cells, self._locators[column.name], is_target=is_target)

    def _read_targets(self, classes: Mapping[str, tuple[str, ...]]) -> Array:
        column = self._task.target
        if column.has_sounds:
            return self._read_sounds(column, is_target=True).to_padded(self._language.get_segments().pad)
        if column.is_label:
            return read_labels(classes[column.name], self.cells[column.name], self._locators[column.name])[:, None]
        return self.read_numbers(column.name)[:, None]

    @contextmanager
    def _collect_errors(self) -> Iterator[None]:
        try:
            yield
        except FeatError as error:
            self._errors += error.diagnostics

    def _raise_errors(self) -> None:
        if self._errors:
            raise FeatError(self._errors)
