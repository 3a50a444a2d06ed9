"""The results of a window task."""

from dataclasses import dataclass
from typing import Any, override

from featc.phonology.window_task import WindowTask
from featc.training.results import Results
from featc.training.windows.window_model import WindowModel
from featc.training.windows.window_runs import WindowRun


@dataclass(frozen=True, repr=False)
class WindowResults(Results[WindowModel, WindowRun]):
    """The results of a window task.

    Attributes:
        characters: The numbers of `train` and `test` characters under the first seed.
        cases: For each letter, how often it gives each sequence of phonemes in those training characters.
    """

    task: WindowTask
    characters: dict[str, int]
    cases: dict[str, dict[str, int]]

    @override
    def as_json(self) -> dict[str, Any]:
        return super().as_json() | {"characters": self.characters, "cases": self.cases}
