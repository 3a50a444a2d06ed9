"""The result of fitting a system."""

from dataclasses import dataclass

from featc.phonology.system import System
from featc.utils.display import Displayed


@dataclass(frozen=True)
class Fit(Displayed):
    """A system before and after fitting.

    Attributes:
        original: The system before fitting.
        fitted: The system with the learned numbers and weights.
        held_out: A description of the data that the scores are measured on.
        scores: By name, a score of `original` and of `fitted`. An undefined score is None.
    """

    original: System
    fitted: System
    held_out: str
    scores: dict[str, tuple[float | None, float | None]]

    def rows(self) -> list[dict[str, object]]:
        """Tabulate the scores.

        Returns:
            A dict with the keys `score`, `before` and `after` for each score, for `pandas.DataFrame`.
        """
        return [{"score": name, "before": before, "after": after} for name, (before, after) in self.scores.items()]
