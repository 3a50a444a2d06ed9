"""The settings that all kinds of task have in common."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import ClassVar, Self

from featc import limits
from featc.diagnostics import FeatError, Span, make_error
from featc.phonology.splits import ShareSplit, Split
from featc.utils.arrays import Array
from featc.utils.interface import format_option
lazy from featc.io.data import Data


@dataclass(frozen=True)
class Reference:
    """Published scores, to print beside the task's results.

    Attributes:
        label: Their source.
        of: The system or letter code that they are for.
        figures: The scores, by the name of the column to print them in.
    """

    label: str
    of: str
    figures: dict[str, float]


@dataclass(frozen=True, eq=False, kw_only=True)
class Task:
    """A task as its `.feat` file declares it. Each kind of task is a subclass.

    Attributes:
        name: The name of the task.
        systems: The feature systems to compare.
        templates: The templates to compare, if the kind of task uses any. By default, all of the language's.
        data_name: The name of the data file, for messages.
        data: The bytes of that file, or None if there is none.
        hidden: The sizes of the hidden layer.
        seeds: The random seeds.
        split: How the data is divided into training and test data.
        references: Published scores.
        notes: Text to print under the results.
        description: What messages call this kind of task.
        keywords: The task lines that this kind has and others lack.
        split_type: The base class of the splits that this kind supports.
    """

    description: ClassVar[str] = "a task"
    keywords: ClassVar[tuple[str, ...]] = ()
    split_type: ClassVar[type[Split]] = Split

    name: str
    systems: tuple[str, ...]
    templates: tuple[str, ...]
    data_name: str = ""
    data: Array | None = None
    hidden: tuple[int, ...] = (20,)
    seeds: tuple[int, ...] = (1,)
    split: Split = field(default_factory=ShareSplit)
    references: tuple[Reference, ...] = ()
    notes: tuple[str, ...] = ()

    def get_content(self) -> bytes:
        """Return the bytes of the data file.

        Raises:
            FeatError: The task has no data.
        """
        if self.data is None:
            hint = f'add `data "FILE"` to it, or pass {format_option("data")}'
            raise make_error("task-without-data", None, f"the task `{self.name}` has no data", hint)
        return self.data.tobytes()

    def count_networks(self) -> int:
        """Return an upper bound on the number of networks in the sweep, without the baselines."""
        return self.split.max_part_count * (len(self.systems) or 1) * len(self.hidden) * len(self.seeds)

    def check_network_count(self, location: Span | None) -> None:
        """Raise a `FeatError` at `location` if the sweep has more networks than the limit."""
        if (network_count := self.count_networks()) > limits.MAX_NETWORKS:
            message = f"this sweep has {network_count:,} networks; the limit is {limits.MAX_NETWORKS:,}"
            hint = "give fewer `seeds` or `hidden` sizes, and run it in parts"
            raise make_error("too-many-networks", location, message, hint)

    def replace_data(self, data: Data) -> Self:
        """Return the task with `data`, a file or data in memory, in place of its data.

        Raises:
            NotImplementedError: Each kind of task must override this method.
        """
        raise NotImplementedError

    def replace_test(self, test: Data) -> Self:
        """Return the task with the test table `test`.

        Raises:
            FeatError: This kind of task takes no test table.
        """
        message = f"the task `{self.name}` takes no test table"
        raise make_error("inapplicable-task-option", None, message, f"{self.description} is tested by its `split`")

    def replace_ratings(self, ratings: Data) -> Self:
        """Return the task with the table `ratings`, which rates candidate answers.

        Raises:
            FeatError: This kind of task takes no ratings.
        """
        raise self.make_option_error("ratings")

    def remove_incomplete_rows(self) -> tuple[Self, int]:
        """Return the task without the rows that have an empty cell in a column that it reads, and their count.

        The count of each table is also a warning and one of the task's `notes`.

        Raises:
            FeatError: This kind of task has no table, or a table is invalid or has no complete row.
        """
        raise self.make_option_error("skip_incomplete")

    def make_option_error(self, option: str) -> FeatError:
        """Return the error for the argument `option`, which applies only to a task on columns."""
        message = f"{format_option(option)} does not apply to `{self.name}`, which is {self.description}"
        return make_error("inapplicable-task-option", None, message, "it applies to a task on columns")

    def trim_data(self) -> Self:
        """Return the task without the parts of its data that it does not read. Raise a `FeatError` for invalid data."""
        return self

    def remove_data(self) -> Self:
        """Return the task without any data."""
        return replace(self, data_name="", data=None)

    def remove_stale_references(self) -> Self:
        """Return the task without the references that no longer apply once its settings have been overridden."""
        return self


def remove_task_data(tasks: Mapping[str, Task]) -> dict[str, Task]:
    """Return `tasks` without their tables and texts, which a model must not carry."""
    return {name: task.remove_data() for name, task in tasks.items()}
