"""The interface between a task on columns and the method that learns it."""

from collections.abc import Generator, Iterable
from typing import Any, Protocol

from featc.phonology.column_task import ColumnTask
from featc.training.columns.column_runs import ColumnJob, ColumnRun
from featc.training.columns.context import TaskContext
from featc.training.runs import Outcome


class Learner(Protocol):
    """Trains the jobs of a task on columns. The splits, statistics, checkpoints and model selection are shared.

    Attributes:
        extra_baselines: The names of its own baselines, which have no network. Each is the `system` of one job for
            each seed and part, with the hidden size 0 and the template `none`. Each compared system is tested against
            them as against the one-hot and shuffled baselines.
    """

    extra_baselines: tuple[str, ...] = ()

    def adapt_task(self, task: ColumnTask) -> ColumnTask:
        """Return `task` without the settings that this learner does not have, such as templates or hidden sizes."""
        return task

    def train_jobs(
        self, context: TaskContext, jobs: Iterable[ColumnJob], *, curves: bool
    ) -> Generator[tuple[ColumnJob, Outcome[ColumnRun]]]:
        """Train `jobs` on the data of `context`, and yield each with its outcome from a `Scorer`, in any order.

        With `curves`, runs record their accuracies during training if the learner has steps.
        """

    def train_model(self, context: TaskContext, job: ColumnJob, record: str) -> Any:
        """Train `job` on the data of `context`, and return a model that stores the JSON `record`."""
