"""The results that the sweeps of all kinds of task have in common."""

from collections.abc import Callable
from dataclasses import asdict, dataclass, field
from functools import cached_property
from typing import Any

from featc.phonology.task import Task
from featc.training.merges import MergedSet
from featc.training.runs import Run
from featc.utils.display import Displayed


@dataclass(frozen=True, repr=False)
class Results[M, R: Run = Any](Displayed):
    """The results of a sweep, as plain data. `M` is the type of its model, and `R` that of its runs.

    Attributes:
        task: The task, with the arguments of `train` applied.
        runs: The runs of the compared systems.
        baseline_runs: The runs of the baselines.
        majority: The test accuracy of always predicting the most frequent target.
        merged: The contrasts in the data that a system lacks.
        train_model: Trains `model`.
        record: The settings, digests and versions that are needed to repeat the sweep.
    """

    task: Task
    runs: list[R]
    baseline_runs: list[R]
    majority: float
    merged: list[MergedSet]
    train_model: Callable[[], M] = field(compare=False)
    record: dict[str, Any]

    @cached_property
    def model(self) -> M:
        """The model whose settings score best in validation within its training rows. It is trained on first use."""
        return self.train_model()

    def __getstate__(self) -> dict[str, Any]:
        # `train_model` refers to the experiment, which cannot be pickled.
        return vars(self) | {"model": self.model, "train_model": None}

    def __repr__(self) -> str:
        return f"<Results of {len(self.runs)} networks for {self.task.name}>"

    def rows(self) -> list[dict[str, Any]]:
        """Tabulate the runs.

        Returns:
            A dict of the scalar fields of each run, including the baselines, for `pandas.DataFrame`.
        """
        records = (run.as_json() for run in self.runs + self.baseline_runs)
        return [
            {key: value for key, value in record.items() if key not in ("by_metric", "curve")} for record in records
        ]

    def as_json(self) -> dict[str, Any]:
        """Serialize the results.

        Returns:
            The data that `featc train --json` prints.
        """
        return {
            "runs": [run.as_json() for run in self.runs],
            "baselines": {"majority": {"test_accuracy": self.majority}},
            "merged": [asdict(merged_set) for merged_set in self.merged],
            "references": [asdict(reference) for reference in self.task.references],
            "notes": self.task.notes,
            "record": self.record,
        }
