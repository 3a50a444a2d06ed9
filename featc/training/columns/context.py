"""The inputs that every learner of a task on columns gets."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from featc.diagnostics import Span, make_error
from featc.language import Language
from featc.phonology.column_task import ColumnTask
from featc.phonology.splits import Part
from featc.phonology.system import System
from featc.phonology.task import remove_task_data
from featc.training.columns.baselines import create_one_hot_system, shuffle_system
from featc.training.columns.dataset import Dataset
from featc.training.columns.splitter import Splitter
from featc.training.runs import ONE_HOT, SHUFFLED
from featc.utils.arrays import Array
from featc.utils.strings import format_names


@dataclass(frozen=True)
class TaskContext:
    """The data, splits and encodings of a task on columns.

    Attributes:
        language: The language, with all compared systems.
        splitter: The dataset and its splits.
        missing_phonemes: For each system of another language, the phonemes that it has no features for.
    """

    language: Language
    splitter: Splitter
    missing_phonemes: Mapping[str, Sequence[str]] = field(default_factory=dict)

    @property
    def data(self) -> Dataset:
        """The rows."""
        return self.splitter.data

    @property
    def task(self) -> ColumnTask:
        """The settings."""
        return self.splitter.data.task

    def check_missing_phonemes(self) -> None:
        """Raise a `FeatError` if the data has a phoneme that a compared system has no features for."""
        used_phonemes = {self.language.phonemes[index] for index in self._used_phoneme_ids}
        for name, phonemes in self.missing_phonemes.items():
            if required := [phoneme for phoneme in phonemes if phoneme in used_phonemes]:
                source = "the data or the ratings have" if self.data.ratings else "the data has"
                message = f"`{name}` has no features for {format_names(required)}, which {source}"
                hint = (
                    "add them to that system, or remove those rows; `compose ◌ː = [+long] on []` adds all long sounds"
                )
                raise make_error("phoneme-without-features", Span(self.task.data_name), message, hint)

    def get_segment_system(self, name: str, seed: int, part: Part) -> System:
        """Return the encoding of segments of the system or baseline `name`. A shuffle depends on `seed` and `part`."""
        if name == ONE_HOT:
            return self._one_hot_system
        system = self.language.system(name.removesuffix(SHUFFLED))
        if name.endswith(SHUFFLED):
            rng = np.random.default_rng([seed, 2, self.get_part_seed(part)])
            system = shuffle_system(system, self._used_phoneme_ids, rng)
        return system.segment_system

    def count_dimensions(self, name: str) -> int:
        """Return the length of the vectors of the system or baseline `name`."""
        system = self._one_hot_system if name == ONE_HOT else self.language.system(name.removesuffix(SHUFFLED))
        return len(system.dimensions)

    def get_model_fields(self, system: str) -> dict[str, Any]:
        """Return the fields of a `TaskModel` of the compared `system` that do not depend on its training."""
        return {
            "language": replace(self.language, tasks=remove_task_data(self.language.tasks)),
            "inputs": self.task.inputs,
            "target": self.task.target,
            "system": system,
            "missing_phonemes": tuple(self.missing_phonemes.get(system, ())),
            "classes": self.data.classes,
        }

    def get_part_seed(self, part: Part) -> int:
        """Return an integer that identifies `part` in random seeds, whichever other parts the sweep has."""
        if part.held_out is not None:
            return 1 + self.language.phonemes.index(part.held_out)
        return part.fold or part.training_rows or 0

    @cached_property
    def _one_hot_system(self) -> System:
        return create_one_hot_system(ONE_HOT, self.splitter.segments.names, self.data.shared_merges)

    @cached_property
    def _used_phoneme_ids(self) -> Array:
        return np.unique(self.splitter.segments.parts[self.data.used_segments, 0])
