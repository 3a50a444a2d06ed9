"""The jobs and runs of a window task."""

from dataclasses import dataclass

from featc.training.runs import Job, Run

# The share of input bits that are flipped to test a network under noise: one unit of a unary letter's 34.
NOISE_RATE = 0.03


@dataclass(frozen=True, kw_only=True)
class WindowJob(Job):
    """The settings of one network of a window task.

    Attributes:
        letters: The name of the letter code.
        layers: The number of hidden layers.
        validation_fold: If set, this fold of the training lines replaces the test lines.
    """

    letters: str
    layers: int
    validation_fold: int | None = None


@dataclass(frozen=True, kw_only=True)
class WindowRun(Run):
    """A run of a window task. A character is correct if its codeword is the only one nearest to the output bits.

    Attributes:
        letters: The name of the letter code.
        layers: The number of hidden layers.
        inputs: The number of input bits.
        perfect: The share of test characters whose output bits equal their codeword.
        noisy: The test accuracy when each input bit is flipped with a probability of 3%.
    """

    _json_keys = (
        *("system", "letters", "hidden", "layers", "seed", "inputs", "steps", "converged"),
        *("train_accuracy", "test_accuracy", "perfect", "noisy", "ties", "size", "curve"),
    )

    letters: str
    layers: int
    inputs: int
    perfect: float
    noisy: float
