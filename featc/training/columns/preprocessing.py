"""Converts a task's rows to fixed-width inputs and targets: for perceptrons, estimators, saved models and `fit`."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from featc.phonology.system import System
from featc.training.columns.baselines import create_one_hot_system
from featc.training.columns.dataset import Dataset
from featc.training.networks.perceptron import concatenate_inputs
from featc.training.networks.scaling import MIN_STDDEV, Scaling
from featc.utils.arrays import AnyArray, Array

# Every row has a label, so the pad is too far from all classes to be predicted.
_LABEL_PAD = -1000.0
# A standardized value is clipped to this magnitude, so that it cannot overflow float32 inside a network.
_MAX_STANDARD_SCORE = 1e9


class StandardScaler(NamedTuple):
    """Standardizes the label and number inputs, or a numeric target.

    Attributes:
        mean: `(K,)` mean of each column.
        scale: `(K,)` standard deviation of each column. Where it is 0, the column is mapped to 0.
    """

    mean: Array
    scale: Array

    @classmethod
    def fit(cls, training_rows: Array) -> StandardScaler:
        """Return the scaler for `training_rows` `(N, K)`."""
        is_varying = (training_rows != training_rows[:1]).any(axis=0)
        scale = training_rows.std(axis=0) * is_varying
        # Without a lower bound, the indicator of a rare label would become very large.
        is_indicator = np.isin(training_rows, (0, 1)).all(axis=0) & (scale > 0)
        return cls(training_rows.mean(axis=0), np.where(is_indicator, np.maximum(scale, MIN_STDDEV), scale))

    def transform(self, rows: AnyArray) -> AnyArray:
        """Return `rows` `(N, K)` in standard units."""
        is_varying = self.scale[None] > 0
        standardized = (rows - self.mean[None]) / np.where(is_varying, self.scale, 1)
        xp = rows.__array_namespace__()
        return xp.where(is_varying, xp.clip(standardized, -_MAX_STANDARD_SCORE, _MAX_STANDARD_SCORE), 0)

    def inverse_transform(self, rows: AnyArray) -> AnyArray:
        """Return the standardized `rows` `(N, K)` in the original units."""
        return rows * self.scale[None] + self.mean[None]


def encode_inputs(vectors: AnyArray, scaling: Scaling | None, input_ids: Array, other_inputs: Array) -> AnyArray:
    """Return the `(N, I + 1)` inputs of a network: the vectors of the slots, the other inputs, and the bias.

    Args:
        vectors: The vector of each segment id, which is used if there is no `scaling`.
        scaling: The standardized vectors.
        input_ids: `(N, slots)` segment ids.
        other_inputs: `(N, K)` standardized label and number inputs.
    """
    return concatenate_inputs(scaling.encode_inputs(input_ids) if scaling else vectors[input_ids], other_inputs)


def create_label_system(classes: tuple[str, ...]) -> System:
    """Return a one-hot system of `classes`, with which labels are predicted in the same way as phonemes."""
    system = create_one_hot_system("labels", classes, np.arange(len(classes) + 1))
    return replace(system, pad=(_LABEL_PAD,) * len(classes))


@dataclass(frozen=True)
class Preprocessor:
    """Encodes a dataset by the statistics of its training rows. The segment vectors may be JAX tracers.

    Attributes:
        data: All `N` rows.
        is_training: `(N,)` mask of the training rows.
        input_scaler: The scaler of the label and number inputs.
        target_scaler: The scaler of a numeric target.
        target_ids: `(N, slots)` segment or class ids. A numeric target counts as one class.
    """

    data: Dataset
    is_training: Array
    input_scaler: StandardScaler
    target_scaler: StandardScaler
    target_ids: Array

    @classmethod
    def fit(cls, data: Dataset, is_training: Array) -> Preprocessor:
        """Return the preprocessor for the rows of `data` in the mask `is_training`."""
        input_scaler = StandardScaler.fit(data.other_inputs[is_training])
        target_scaler = StandardScaler.fit(data.targets[is_training])
        target_ids = np.zeros(data.targets.shape, int) if data.task.target.is_number else data.targets
        return cls(data, is_training, input_scaler, target_scaler, target_ids)

    def get_target_system(self, input_system: System) -> System:
        """Return the system that encodes `target_ids`: `input_system` if they are sounds."""
        return input_system if self.data.task.target.has_sounds else self._create_label_system()

    def fit_scaling(self, vectors: AnyArray, template: str, choice_count: int) -> Scaling:
        """Return the scaling of the segment `vectors` under `template`, padded to `choice_count` choices."""
        target_vectors = vectors
        if not self.data.task.target.has_sounds:
            target_vectors = vectors.__array_namespace__().asarray(self._create_label_system().vectors)
        input_ids = self.data.inputs[template][self.is_training]
        return Scaling.fit(vectors, input_ids, target_vectors, self.target_ids[self.is_training], choice_count)

    def encode_inputs(
        self, vectors: AnyArray, scaling: Scaling | None, template: str, rows: Array | slice = slice(None)
    ) -> AnyArray:
        """Return the inputs `(rows, I + 1)` of `rows` under `template`, from `scaling` or else the raw `vectors`."""
        other_inputs = self.input_scaler.transform(self.data.other_inputs[rows])
        return encode_inputs(vectors, scaling, self.data.inputs[template][rows], other_inputs)

    def standardize_targets(self) -> Array:
        """Return the `(training rows, 1)` values of a numeric target in standard units."""
        return np.asarray(self.target_scaler.transform(self.data.targets[self.is_training]))

    def _create_label_system(self) -> System:
        return create_label_system(self.data.classes.get(self.data.task.target.name, ("",)))
