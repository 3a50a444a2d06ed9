"""The jobs and runs of a task on columns."""

from dataclasses import dataclass

from featc.phonology.splits import Part
from featc.training.runs import Job, Run


@dataclass(frozen=True, kw_only=True)
class ColumnJob(Job):
    """The settings of one network of a task on columns.

    Attributes:
        template: The name of the template, or `none`.
        part: Which of the seed's train-test splits it uses.
    """

    template: str
    part: Part


@dataclass(frozen=True, kw_only=True)
class ColumnRun(Run):
    """A run of a task on columns. For a numeric target, its accuracies are R² values.

    Attributes:
        template: The name of the template, or `none`.
        fold: With `folds`, the test fold, from 1.
        held_out: With `holdout`, the phoneme that was held out.
        training_rows: With `sizes`, the number of training rows.
        correlation: For a numeric target, the Pearson correlation on the test rows.
        error: For a numeric target, the root mean squared error on the test rows.
        phone_error_rate: For a target with sounds, the edit distance of the test answers, in percent of their phones.
        rating_correlation: With `ratings`, Spearman's correlation between them and the candidates' log probabilities.
            It is 0 if those are all equal, and None for a baseline without probabilities.
        by_metric: The training and test accuracy, had each of four metrics decoded the outputs.
    """

    _json_keys = (
        *("system", "template", "hidden", "seed", "fold", "held_out", "training_rows", "steps", "converged"),
        *("train_accuracy", "test_accuracy", "phone_error_rate", "rating_correlation", "correlation", "error"),
        *("ties", "size", "by_metric", "curve"),
    )
    _nullable_keys = ("fold",)

    template: str
    fold: int | None = None
    held_out: str | None = None
    training_rows: int | None = None
    correlation: float | None = None
    error: float | None = None
    phone_error_rate: float | None = None
    rating_correlation: float | None = None
    by_metric: dict[str, list[float]] | None = None

    @property
    def job(self) -> ColumnJob:
        """The settings of the run."""
        part = Part(self.fold, self.held_out, self.training_rows)
        return ColumnJob(system=self.system, hidden=self.hidden, seed=self.seed, template=self.template, part=part)
