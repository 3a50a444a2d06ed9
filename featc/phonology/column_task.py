"""Tasks that predict one column of a table from others."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, Literal, NamedTuple, Self, override

import numpy as np

from featc import limits
from featc.diagnostics import Span, emit_warning, make_error
from featc.phonology.splits import RowSplit, ShareSplit, TableSplit
from featc.phonology.task import Task
from featc.utils.arrays import Array
from featc.utils.interface import format_option
from featc.utils.strings import format_count, format_names
lazy from featc.io.data import Data, is_file, load_table, load_text_content
lazy from featc.io.headers import check_cells, read_columns
lazy from featc.io.stored_tables import deserialize_table, is_serialized, serialize_columns
lazy from featc.io.tables import Row, Table, normalize_header, parse_cells

NETWORK_NAMES = ("perceptron", "transducer")
RECIPE_NAMES = ("default", "classic", "adam")
# The default number of a transducer's recurrent units in each direction.
TRANSDUCER_HIDDEN_SIZE = 32
DEFAULT_HIDDEN_SIZES = {"perceptron": Task.hidden, "transducer": (TRANSDUCER_HIDDEN_SIZE,)}

# The field of `ColumnTask` that holds a table.
type _TableKey = Literal["data", "test", "ratings"]


class Conflict(NamedTuple):
    """A setting of a task that its other settings rule out.

    Attributes:
        keyword: The task line of that setting.
        message: The cause.
        hint: What to change.
    """

    keyword: str
    message: str
    hint: str


@dataclass(frozen=True)
class Column:
    """A column that a task reads.

    Attributes:
        name: Its header.
        spelled: Whether its sounds are written in the language's spelling, rather than as phonemes.
        column_type: Whether its cells are words, class labels or numbers.
    """

    name: str
    spelled: bool = True
    column_type: Literal["sounds", "label", "number"] = "sounds"

    @property
    def has_sounds(self) -> bool:
        """Whether its cells are words."""
        return self.column_type == "sounds"

    @property
    def is_label(self) -> bool:
        """Whether its cells are class labels."""
        return self.column_type == "label"

    @property
    def is_number(self) -> bool:
        """Whether its cells are numbers."""
        return self.column_type == "number"


RATING_COLUMN = Column("rating", column_type="number")


@dataclass(frozen=True, eq=False, kw_only=True)
class ColumnTask(Task):
    """A task that predicts one column of a table from others.

    Attributes:
        inputs: The input columns. At least one has sounds.
        target: The column to predict.
        group_by: Rows that agree in these columns stay on one side of each split. By default, rows of one word do.
        test_name: The name of the test table, for messages.
        test: The bytes of the test table, or None if there is none.
        ratings_name: The name of the ratings table, for messages.
        ratings: The bytes of a table that rates candidate answers, or None if there is none.
        network: One of `NETWORK_NAMES`.
        recipe: One of `RECIPE_NAMES`.
        thresholds: By system, the gradient size at which the classic recipe stops.
    """

    description = "a task on columns"
    keywords = ("templates", "threshold", "network", "recipe", "test", "ratings", "group")
    split_type = RowSplit

    inputs: tuple[Column, ...]
    target: Column
    group_by: tuple[str, ...] = ()
    test_name: str = ""
    test: Array | None = None
    ratings_name: str = ""
    ratings: Array | None = None
    split: RowSplit = field(default_factory=ShareSplit)
    network: str = "perceptron"
    recipe: str = "default"
    thresholds: dict[str, float] = field(default_factory=dict)

    @property
    def column_names(self) -> list[str]:
        """The columns that the task reads: its inputs, its target, and any others that define its groups."""
        names = [column.name for column in (*self.inputs, self.target)]
        return names + [name for name in self.group_by if name not in names]

    @property
    def rating_column_names(self) -> list[str]:
        """The columns of the ratings table: the inputs, the target as the candidate answer, and `rating`."""
        return [column.name for column in (*self.inputs, self.target, RATING_COLUMN)]

    @property
    def is_transducer(self) -> bool:
        """Whether its network is a transducer."""
        return self.network == "transducer"

    @override
    def count_networks(self) -> int:
        return super().count_networks() * (len(self.templates) or 1)

    @override
    def replace_data(self, data: Data) -> Self:
        name, content = self._load_table(data, "data")
        return replace(self, data_name=name, data=content)

    @override
    def replace_test(self, test: Data) -> Self:
        name, content = self._load_table(test, "test")
        split = self.split if self.split.accepts_test_table else TableSplit()
        return replace(self, test_name=name, test=content, split=split)

    @override
    def replace_ratings(self, ratings: Data) -> Self:
        name, content = self._load_table(ratings, "ratings")
        return replace(self, ratings_name=name, ratings=content)

    def replace_network(self, network: str, language_templates: tuple[str, ...]) -> Self:
        """Return the task with another `network`, and with that network's defaults.

        Args:
            network: One of `NETWORK_NAMES`.
            language_templates: The language's templates, which a perceptron compares by default.
        """
        if network == self.network:
            return self
        has_default_size = self.hidden == DEFAULT_HIDDEN_SIZES[self.network]
        return replace(
            self,
            network=network,
            templates=() if network == "transducer" else language_templates,
            hidden=DEFAULT_HIDDEN_SIZES[network] if has_default_size else self.hidden,
        )

    def find_conflicts(self) -> Iterator[Conflict]:
        """Yield each setting that the task's network or columns rule out."""
        if self.is_transducer:
            yield from self._find_transducer_conflicts()
        elif self.recipe == "adam":
            message = "the recipe `adam` trains only a transducer"
            yield Conflict("recipe", message, "choose the network `transducer`, or the recipe `default`")
        if self.ratings is None:
            return
        if self.target.is_number:
            message = f"ratings are compared with probabilities of answers, but `{self.target.name}` is a number column"
            yield Conflict("ratings", message, "score the predicted numbers with a `test` table instead")
        elif list(map(normalize_header, self.rating_column_names)).count(RATING_COLUMN.name) > 1:
            message = "the column `rating` holds the ratings, so it cannot also be an input or the target"
            yield Conflict("ratings", message, "rename the task's column")

    def _find_transducer_conflicts(self) -> Iterator[Conflict]:
        if not self.target.has_sounds:
            message = f"a transducer writes sounds, but `{self.target.name}` is a {self.target.column_type} column"
            yield Conflict("network", message, "choose the network `perceptron`")
        if self.templates:
            message = "a transducer reads words of any length, and takes no template"
            yield Conflict("templates", message, "remove the templates, or choose the network `perceptron`")
        if self.recipe == "classic":
            message = "the recipe `classic` trains only a perceptron"
            yield Conflict("recipe", message, "choose the recipe `default` or `adam`")
        if self.thresholds:
            yield Conflict("threshold", "a transducer does not stop at a threshold", "remove the `threshold` line")
        if 0 in self.hidden:
            message = "`hidden` is the number of a transducer's recurrent units, and cannot be 0"
            yield Conflict("hidden", message, f"give a size such as {TRANSDUCER_HIDDEN_SIZE}")

    @override
    def trim_data(self) -> Self:
        # Incomplete rows are kept: only the options of a run decide whether they are an error.
        changes: dict[str, Any] = {
            key: self._serialize_rows(key, *self._parse_stored_table(key, content.tobytes(), name))
            for key, name, content in self._list_tables()
        }
        return replace(self, **changes)

    @override
    def remove_incomplete_rows(self) -> tuple[Self, int]:
        changes: dict[str, Any] = {}
        notes = list(self.notes)
        total_count = 0
        for key, name, content in self._list_tables():
            rows, indices = self._parse_stored_table(key, content.tobytes(), name)
            complete_rows = [row for row in rows if all(row[index] for index in indices)]
            if not complete_rows:
                message = f"every row has an empty cell in one of {format_names(self._get_column_names(key))}"
                raise make_error("no-complete-rows", Span(name), message, "check the table's columns and separators")
            if skipped_count := len(rows) - len(complete_rows):
                summary = f"{skipped_count:,} of {format_count(len(rows), 'row')}"
                emit_warning("incomplete-rows-skipped", Span(name), f"left out {summary} for an empty cell")
                notes.append(f"Left out {summary} of {name} for an empty cell.")
                changes[key] = self._serialize_rows(key, complete_rows, indices)
                total_count += skipped_count
        return replace(self, notes=tuple(notes), **changes), total_count

    @override
    def remove_data(self) -> Self:
        return replace(super().remove_data(), test_name="", test=None, ratings_name="", ratings=None)

    @override
    def remove_stale_references(self) -> Self:
        # They are means over all the settings of the task as it is declared.
        return replace(self, references=())

    def read_table(self, content: bytes, name: str) -> tuple[list[Row], list[int]]:
        """Return the data rows of the table `content`, and the index of each of `column_names` in them.

        Raises:
            FeatError: The table is malformed, or a cell is empty or past a limit. Messages call the table `name`.
        """
        return self._read_complete_rows("data", content, name)

    def read_ratings(self) -> tuple[list[Row], list[int]]:
        """Return the data rows of the ratings table, and the index of each of `rating_column_names` in them.

        Without a ratings table, both lists are empty.

        Raises:
            FeatError: The table is malformed, or a cell is empty or past a limit.
        """
        if self.ratings is None:
            return [], []
        return self._read_complete_rows("ratings", self.ratings.tobytes(), self.ratings_name)

    def _list_tables(self) -> list[tuple[_TableKey, str, Array]]:
        """Return the key, name and bytes of each table that the task has."""
        tables: list[tuple[_TableKey, str, Array | None]] = [
            ("data", self.data_name, self.data),
            ("test", self.test_name, self.test),
            ("ratings", self.ratings_name, self.ratings),
        ]
        return [(key, name, content) for key, name, content in tables if content is not None]

    def _get_column_names(self, key: _TableKey) -> list[str]:
        return self.rating_column_names if key == "ratings" else self.column_names

    def _read_complete_rows(self, key: _TableKey, content: bytes, name: str) -> tuple[list[Row], list[int]]:
        rows, indices = self._parse_stored_table(key, content, name)
        hint = f"fill it in, write ∅ for nothing, or leave out such rows with {format_option('skip_incomplete', True)}"
        check_cells(rows, dict(zip(indices, self._get_column_names(key), strict=True)), hint)
        return rows, indices

    def _parse_stored_table(self, key: _TableKey, content: bytes, name: str) -> tuple[list[Row], list[int]]:
        table = deserialize_table(content, name)
        rows, indices = self._parse_table(key, table)
        # A stored row without cells had values in columns that were trimmed, so it is incomplete and not blank.
        return table.restore_empty_rows(rows) if is_serialized(content) else rows, indices

    def _parse_table(self, key: _TableKey, table: Table) -> tuple[list[Row], list[int]]:
        """Return the rows of `table`, with any incomplete ones, and the indices of the columns of the table `key`."""
        rows, indices = read_columns(table, self._get_column_names(key), allow_empty=True)
        columns = [*self.inputs, self.target]
        if key == "ratings":
            columns.append(RATING_COLUMN)
        for column, index in zip(columns, indices, strict=False):
            _check_column_limits(column, rows, index)
        return rows, indices

    def _load_table(self, data: Data, key: _TableKey) -> tuple[str, Array]:
        """Return the name and the bytes of a caller's table. The bytes of a file are kept as they are."""
        if is_file(data):
            content = load_text_content(data, name=key)
            return content.name, np.frombuffer(content.data, np.uint8)
        table = load_table(data, self._get_column_names(key), name=key)
        return table.name, self._serialize_rows(key, *self._parse_table(key, table))

    def _serialize_rows(self, key: _TableKey, rows: Sequence[Row], indices: Sequence[int]) -> Array:
        names = dict(zip(indices, self._get_column_names(key), strict=True))
        return np.frombuffer(serialize_columns(rows, names), np.uint8)


def check_magnitude(value: float, cell: str, get_location: Callable[[], Span]) -> None:
    """Raise `FeatError` at `get_location()` if `value`, the number in `cell`, exceeds `limits.MAX_CELL_NUMBER`."""
    if abs(value) > limits.MAX_CELL_NUMBER:
        message = f"`{cell}` is too large; the limit for a number is {limits.MAX_CELL_NUMBER:g}"
        raise make_error("number-too-large", get_location(), message, "use a larger unit")


def _check_column_limits(column: Column, rows: Sequence[Row], index: int) -> None:
    """Raise `FeatError` if the cells at `index` exceed the limit on word length, magnitude or label count."""
    if column.has_sounds:
        for row in rows:
            if len(row[index]) > limits.MAX_WORD_LENGTH:
                message = f"a word has at most {limits.MAX_WORD_LENGTH:,} letters; this one has {len(row[index]):,}"
                raise make_error("word-too-long", row.get_span(index), message, "check the row's separators")
    elif column.is_number:
        for row, value in zip(rows, parse_cells([(row, index) for row in rows]), strict=True):
            check_magnitude(value or 0, row[index], partial(row.get_span, index))
    elif (label_count := len({row[index].casefold() for row in rows})) > limits.MAX_CLASSES:
        message = f"`{column.name}` has {label_count:,} different labels; the limit is {limits.MAX_CLASSES:,}"
        hint = "remove `label` if the column has words, or replace it by `number`"
        raise make_error("too-many-labels", rows[0].get_span(index), message, hint)
