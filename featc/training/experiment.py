"""The interface between the sweep and a kind of task."""

from collections.abc import Callable, Generator, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol

from featc.phonology.task import Task
from featc.training.results import Results
from featc.training.runs import Job, Outcome, Run


@dataclass(frozen=True)
class ExperimentOptions:
    """The arguments of `train` that are not settings of the task.

    Attributes:
        baselines: Whether to train the baselines too.
        estimator: An estimator with scikit-learn's interface to fit in place of the networks, or None.
        missing_phonemes: For each system of another language, the phonemes that it has no features for.
    """

    baselines: bool = True
    estimator: Any = None
    missing_phonemes: Mapping[str, Sequence[str]] = field(default_factory=dict)


class Experiment[J: Job](Protocol):
    """A task with its data loaded. `J` is its type of job."""

    @property
    def task(self) -> Task:
        """The settings in effect, for the record."""

    @property
    def jobs(self) -> Sequence[J]:
        """The jobs of the sweep, in the order of its results."""

    @property
    def run_type(self) -> type[Run]:
        """The class of its runs, for reading checkpoints."""

    def train_jobs(self, jobs: Iterable[J], *, curves: bool = False) -> Generator[tuple[J, Outcome[Any]]]:
        """Yield each of `jobs` with its outcome, in the order of completion. With `curves`, record their progress."""

    def train_model(self, job: J, record: str) -> Any:
        """Train `job` and return it as a model that stores the JSON `record`."""

    def list_model_candidates(self) -> list[J]:
        """Return the jobs whose settings the saved model may have. All of them train on the same rows."""

    def list_validation_jobs(self, candidate: J) -> list[J]:
        """Return the jobs whose test scores rate `candidate`. They use only the rows that its model trains on."""

    def get_final_job(self, candidate: J) -> tuple[J, dict[str, Any]]:
        """Return the job that trains the saved model if `candidate` is selected, and fields for its record."""

    def create_results(
        self, outcomes: Sequence[Outcome[Any]], train_model: Callable[[], Any], record: dict[str, Any]
    ) -> Results[Any]:
        """Summarize `outcomes`, which are in the order of `jobs`. The results store `train_model` and `record`."""
