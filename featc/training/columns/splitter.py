"""Applies a task's split to its dataset. No group is ever on both sides."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from featc.diagnostics import Span, emit_warning, make_error
from featc.phonology.prosody import Segments
from featc.phonology.splits import GroupedRows, Part
from featc.training.columns.dataset import Dataset
from featc.training.validation import select_validation_rows
from featc.utils.arrays import Array
from featc.utils.strings import format_count, format_names


class TrainTestSplit(NamedTuple):
    """The `(N,)` masks of the `training` rows and the `test` rows. A row may be in neither."""

    training: Array
    test: Array


@dataclass(frozen=True)
class Splitter:
    """Creates the train-test splits of a dataset.

    Attributes:
        data: The rows, with their task.
        segments: The segments that the ids in `data` refer to.
        fixed_seed: If set, it replaces the seed of every split.
    """

    data: Dataset
    segments: Segments
    fixed_seed: int | None = None

    @cached_property
    def parts(self) -> list[Part]:
        """The parts of each seed. Raises a `FeatError` if the data is too small for the split."""
        if self._rows.has_test_table:
            self._check_test_table()
        else:
            self._check_group_count()
        return self.data.task.split.list_parts(self._rows)

    @property
    def primary_part(self) -> Part:
        """The part that a saved model or a fit uses: the first, or the one with the most training rows."""
        return max(self.parts, key=lambda part: part.training_rows or 0)

    @property
    def full_part(self) -> Part:
        """The part in which all rows outside the test table train, whatever the task's split."""
        return Part(training_rows=self.data.first_test_row)

    def split_rows(self, seed: int, part: Part) -> TrainTestSplit:
        """Return the training and test rows of `part` under `seed`."""
        if part.validation_fold is not None:
            is_training = self.split_rows(seed, part._replace(validation_fold=None)).training
            is_validation = select_validation_rows(self.data.groups, is_training, part.validation_fold)
            return TrainTestSplit(is_training & ~is_validation, is_validation)
        if part == self.full_part:
            return TrainTestSplit(self._is_data_row, self._is_new_test_row)
        split = self.data.task.split
        is_training = split.select_training_rows(self._rows, part, seed if self.fixed_seed is None else self.fixed_seed)
        if self._rows.has_test_table:
            return TrainTestSplit(is_training, self._is_new_test_row)
        return TrainTestSplit(is_training, split.select_test_rows(self._rows, part, is_training))

    @cached_property
    def test_variance(self) -> float:
        """The variance of a numeric target over the rows that some seed could test. It is the denominator of R².

        Raises:
            FeatError: The variance is 0.
        """
        task = self.data.task
        if not self._rows.has_test_table and not task.split.is_fixed:
            return self.data.training_variance
        targets = self.data.targets[np.any([self.split_rows(0, part).test for part in self.parts], axis=0)]
        if not np.ptp(targets):
            message = f"`{task.target.name}` is the same in every test row, so R² is undefined"
            raise make_error("constant-target", Span(task.test_name or task.data_name), message, "test on more rows")
        return float(targets.var())

    @cached_property
    def max_training_rows(self) -> int:
        """The size of the largest training set of the sweep."""
        task = self.data.task
        seeds = task.seeds[:1] if task.split.is_fixed else task.seeds
        return max(int(self.split_rows(seed, part).training.sum()) for seed in seeds for part in self.parts)

    @cached_property
    def _rows(self) -> GroupedRows:
        data = self.data
        phoneme_ids = self.segments.parts[data.pad_sounds(self.segments.pad), 0]
        location = Span(data.task.data_name)
        return GroupedRows(data.groups, data.first_test_row, phoneme_ids, self.segments.phonemes, location)

    @cached_property
    def _is_data_row(self) -> Array:
        return np.arange(len(self.data.groups)) < self.data.first_test_row

    @cached_property
    def _is_new_test_row(self) -> Array:
        return self._rows.exclude_groups(self._is_data_row)

    def _check_group_count(self) -> None:
        data = self.data
        min_count = data.task.split.min_group_count
        if (group_count := len(np.unique(data.groups))) >= min_count:
            return
        message = f"the data has {format_count(group_count, 'group')} of rows; this split needs {min_count}"
        hint = "add rows"
        if not data.task.group_by and data.word_count >= min_count:
            hint = "words that a template makes equal are one group; use a longer template, or add `group by COLUMN`"
        raise make_error("too-few-groups", self._rows.location, message, hint)

    def _check_test_table(self) -> None:
        task = self.data.task
        location = Span(task.test_name)
        key = format_names(task.group_by) if task.group_by else "input"
        if not self._is_new_test_row.any():
            message = f"every {key} of this table is in the training data too"
            hint = "test on other words, or name the columns that make a row new with `group by`"
            raise make_error("no-new-test-rows", location, message, hint)
        if words := [self.data.words[row] for row in np.flatnonzero(~self._is_new_test_row & ~self._is_data_row)]:
            message = f"not tested, as the training data has the same {key}: {format_names(words)}"
            emit_warning("test-row-in-training", location, message)
