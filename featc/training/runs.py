"""The settings and scores of one network that all kinds of task have in common."""

from dataclasses import dataclass, field
from typing import Any, ClassVar, NamedTuple

ONE_HOT = "one-hot baseline"
# The suffix of the name of the baseline that permutes a system's vectors.
SHUFFLED = " (shuffled)"
COPIED_INPUT = "copied input"
AFFIX_RULE = "affix rule"


@dataclass(frozen=True, kw_only=True)
class Job:
    """The settings of one network. Each kind of task has a subclass.

    Attributes:
        system: The name of a system or baseline.
        hidden: The size of the hidden layer.
        seed: The random seed.
    """

    system: str
    hidden: int
    seed: int


@dataclass(frozen=True, kw_only=True)
class Run:
    """The settings and scores of one trained network. `ColumnRun` and `WindowRun` add those of their kind of task.

    Attributes:
        system: The name of a system or baseline.
        hidden: The size of the hidden layer.
        seed: The random seed.
        steps: The number of training steps.
        converged: Whether training reached its threshold or, if it has none, ended with finite gradients.
        train_accuracy: The score on the training data.
        test_accuracy: The score on the test data.
        ties: The number of test predictions that were equally near to two phonemes.
        size: The sum of the absolute weights.
        curve: If it was recorded, rows of a step count and the training and test accuracy at that step.
    """

    _json_keys: ClassVar[tuple[str, ...]]
    _nullable_keys: ClassVar[tuple[str, ...]] = ()

    system: str
    hidden: int
    seed: int
    steps: int
    converged: bool
    train_accuracy: float
    test_accuracy: float
    ties: int
    size: float
    curve: list[list[float]] = field(default_factory=list)

    def as_json(self) -> dict[str, Any]:
        """Return the fields that apply to this run, as JSON data."""
        values = {key: getattr(self, key) for key in self._json_keys}
        return {key: value for key, value in values.items() if value not in (None, []) or key in self._nullable_keys}


class Outcome[R: Run](NamedTuple):
    """A run with its errors.

    Attributes:
        run: The settings and scores.
        errors: For each wrongly predicted test row, its index followed by the predicted ids or number.
        log_probabilities: If the task has ratings, the log probability of each rated candidate. It may be `-inf`.
    """

    run: R
    errors: list[list[Any]]
    log_probabilities: list[float] | None = None

    def as_json(self) -> list[Any]:
        """Return the outcome as JSON data, for checkpoints and other processes."""
        return [vars(self.run), self.errors, self.log_probabilities]

    @classmethod
    def from_json(cls, data: list[Any], run_type: type[R]) -> Outcome[R]:
        """Return the outcome whose `as_json` gave `data`, with a run of `run_type`."""
        return cls(run_type(**data[0]), *data[1:])
