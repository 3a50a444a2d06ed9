"""What a fitted system was fitted to."""

from dataclasses import dataclass


@dataclass(frozen=True)
class FitRecord:
    """The task data behind a system's numbers, on which the system must not be tested.

    Attributes:
        rows: A digest of the inputs of each row, as 12 hexadecimal digits.
        phonemes: The phonemes in those inputs.
    """

    rows: tuple[str, ...] = ()
    phonemes: tuple[str, ...] = ()

    def merge(self, other: FitRecord) -> FitRecord:
        """Return the record of a system that was fitted to the data of this record and of `other`."""
        rows = dict.fromkeys(self.rows + other.rows)
        phonemes = dict.fromkeys(self.phonemes + other.phonemes)
        return FitRecord(tuple(rows), tuple(phonemes))
