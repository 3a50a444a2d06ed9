"""Progress reporting for long computations."""


class Progress:
    """Callback interface for training progress. The default methods do nothing."""

    def start(self, total: int) -> None:
        """Receive the size of the job, before its first step.

        Args:
            total: The number of calls of `advance` that will follow.
        """

    def advance(self) -> None:
        """Record that one more step is complete."""
