"""What the learners with one fixed-width input vector for each row have in common."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from featc.phonology.splits import Part
from featc.phonology.system import System
from featc.training.columns.column_runs import ColumnJob
from featc.training.columns.context import TaskContext
from featc.training.columns.fitted_estimator import FittedEstimator
from featc.training.columns.perceptron_model import PerceptronModel
from featc.training.columns.preprocessing import Preprocessor, encode_inputs
from featc.training.columns.ratings import Ratings
from featc.training.columns.slot_decoder import SlotDecoder
from featc.training.columns.splitter import TrainTestSplit
from featc.training.columns.task_model import TaskModel
from featc.training.merges import choose_representatives
from featc.training.networks.perceptron import Activation, Weights
from featc.training.networks.scaling import INVERSE_TEMPERATURE, Scaling, count_choices
from featc.training.runs import SHUFFLED
from featc.utils.arrays import Array

# Consecutive jobs mostly have the same key, so a small cache is enough.
ENCODING_CACHE_SIZE = 8


class EncodingKey(NamedTuple):
    """The settings of a job that its encoded rows depend on."""

    system: str
    template: str
    seed: int
    part: Part

    @classmethod
    def from_job(cls, context: TaskContext, job: ColumnJob) -> EncodingKey:
        """Return the key of `job` in `context`. Its seed is 0 if all seeds give the same rows."""
        ignores_seed = context.task.split.is_fixed and not job.system.endswith(SHUFFLED)
        return cls(job.system, job.template, 0 if ignores_seed else job.seed, job.part)


@dataclass(frozen=True)
class EncodedRows:
    """A dataset under one system, template and split.

    Attributes:
        masks: The training and test rows.
        preprocessor: The scalers and the target ids.
        scaling: The standardized vectors, or None under the classic recipe, which uses the raw ones.
        inputs: `(N, I + 1)` inputs of all rows, with the bias.
        rated_inputs: `(M, I + 1)` inputs of the rated candidates, or None if the task has no ratings.
        target_system: The system that encodes the target ids.
        representatives: Maps each id that `target_system` decodes to the merged id that is predicted for it.
    """

    masks: TrainTestSplit
    preprocessor: Preprocessor
    scaling: Scaling | None
    inputs: Array
    rated_inputs: Array | None
    target_system: System
    representatives: Array

    def get_answer_ids(self, ratings: Ratings) -> Array:
        """Return the `(M, slots)` candidates of `ratings`, each id replaced by the one that is predicted for it."""
        return np.asarray(self.representatives[ratings.answers])

    def create_decoder(self) -> SlotDecoder:
        """Return the decoder for the outputs of a perceptron that is trained on these rows."""
        return SlotDecoder(self.target_system, self.scaling, self.representatives)


def encode_dataset(context: TaskContext, key: EncodingKey) -> EncodedRows:
    """Encode the rows of `context` with the settings in `key`."""
    masks = context.splitter.split_rows(key.seed, key.part)
    system = context.get_segment_system(key.system, key.seed, key.part)
    preprocessor = Preprocessor.fit(context.data, masks.training)
    scaling = None
    if context.task.recipe != "classic":
        # Counting over all rows gives every split the same shape.
        choice_count = count_choices(preprocessor.target_ids)
        scaling = preprocessor.fit_scaling(system.vectors, key.template, choice_count).round_vectors()
    inputs = preprocessor.encode_inputs(system.vectors, scaling, key.template)
    rated_inputs = None
    if ratings := context.data.ratings:
        other_inputs = preprocessor.input_scaler.transform(ratings.other_inputs)
        rated_inputs = encode_inputs(system.vectors, scaling, ratings.inputs[key.template], other_inputs)
    target_system = preprocessor.get_target_system(system)
    representatives = choose_representatives(target_system.merged, preprocessor.target_ids[masks.training])
    return EncodedRows(masks, preprocessor, scaling, inputs, rated_inputs, target_system, representatives)


def create_task_model(
    context: TaskContext,
    job: ColumnJob,
    rows: EncodedRows,
    record: str,
    *,
    weights: Weights = (),
    activation: Activation = "tanh",
    estimator: FittedEstimator | None = None,
) -> TaskModel:
    """Return a trained network or estimator as a model.

    Args:
        context: The task with its data.
        job: The settings that it was trained with.
        rows: The rows that it was trained on.
        record: JSON about the training.
        weights: The weights of a network.
        activation: The activation function of that network.
        estimator: A fitted estimator, in place of a network.
    """
    data = context.data
    return PerceptronModel(
        **context.get_model_fields(job.system),
        template=job.template if data.task.templates else None,
        slot_counts=data.slot_counts[job.template],
        input_scaler=rows.preprocessor.input_scaler,
        target_scaler=rows.preprocessor.target_scaler,
        hidden=job.hidden,
        activation=activation,
        weights=weights,
        scaling=tuple(rows.scaling or ()),
        inverse_temperature=INVERSE_TEMPERATURE,
        representatives=rows.representatives,
        spelling=data.learn_target_spelling(context.language, rows.masks.training),
        record=record,
        estimator=estimator,
    )
