"""The task model of a perceptron, or of an estimator on the same fixed-width inputs."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import override

import numpy as np
lazy import jax

from featc.phonology.column_task import Column
from featc.pipeline.transcriber import Locator
from featc.training.columns.fitted_estimator import FittedEstimator
from featc.training.columns.model_rows import reject_cells
from featc.training.columns.preprocessing import StandardScaler, encode_inputs
from featc.training.columns.slot_decoder import SlotDecoder
from featc.training.columns.task_model import TaskModel, make_no_probabilities_error
from featc.training.networks.perceptron import Activation, UnitMasks, Weights, forward
from featc.training.networks.scaling import Scaling
from featc.training.networks.slot_distribution import RankedAnswer
from featc.utils.arrays import AnyArray, Array, Ragged


@dataclass(frozen=True, eq=False, kw_only=True)
class PerceptronModel(TaskModel):
    """A `TaskModel` that reads and writes a fixed number of slots.

    Attributes:
        template: The name of the template, or None.
        slot_counts: The number of slots of each input that has sounds.
        target_scaler: Standardizes a numeric target.
        hidden: The size of the hidden layer.
        activation: The activation function of the hidden layer.
        weights: The weights of each layer.
        scaling: The fields of a `Scaling`, or nothing if the network reads raw vectors.
        inverse_temperature: As in `SlotDecoder`.
        representatives: Maps each decoded id to the merged id that is predicted for it.
        estimator: A fitted estimator in place of `weights`, or None.
    """

    template: str | None
    slot_counts: tuple[int, ...]
    target_scaler: StandardScaler
    hidden: int
    activation: Activation
    weights: tuple[Array, ...]
    scaling: tuple[Array, ...]
    inverse_temperature: float
    representatives: Array | None
    estimator: FittedEstimator | None = None

    @property
    @override
    def parameters(self) -> Weights:
        self._check_network()
        return tuple(map(jax.numpy.asarray, self.weights))

    @override
    def apply(self, parameters: Weights, *arrays: AnyArray) -> jax.Array:
        self._check_network()
        jnp = jax.numpy
        columns, is_valid = self._flatten_arrays(arrays, self.inputs)
        pad = self.language.get_segments().pad
        for index, slot_count in self._get_slot_counts().items():
            ids = columns[index]
            if self.template and ids.shape[1] != slot_count:
                raise TypeError(
                    f"the array for `{self.inputs[index].name}` has {ids.shape[1]} ids in a row, but the template "
                    f"`{self.template}` has {slot_count} slots; get it from `input_ids`"
                )
            is_valid &= (ids[:, slot_count:] == pad).all(axis=1).reshape(is_valid.shape)
            columns[index] = jnp.pad(ids, ((0, 0), (0, slot_count)), constant_values=pad)[:, :slot_count]
            if self.template:
                is_valid &= self._match_template(self.template, ids).reshape(is_valid.shape)
        outputs = self._compute_outputs(tuple(map(jnp.asarray, parameters)), columns)
        if self.target.is_number:
            results = self.target_scaler.inverse_transform(outputs)[:, 0]
        else:
            results = self._create_decoder().compute_slot_log_probabilities(outputs)
        results = jnp.where(is_valid.reshape(-1, *[1] * (results.ndim - 1)), results, jnp.nan)
        return results.reshape(is_valid.shape + results.shape[1:])

    @override
    def _predict_targets(self, columns: Sequence[Array]) -> Array:
        if self.estimator:
            return self.estimator.predict(self._encode_inputs(columns))
        outputs = self._compute_outputs(self.weights, columns)
        if self.target.is_number:
            return np.asarray(self.target_scaler.inverse_transform(outputs))
        return self._create_decoder().predict_ids(outputs)

    @override
    def _list_answers(self, columns: Sequence[Array], count: int) -> list[list[RankedAnswer]]:
        return self._create_decoder().list_answers(self._compute_outputs(self.weights, columns), count)

    @override
    def _score_answers(self, columns: Sequence[Array], answer_ids: Array) -> Array:
        return self._create_decoder().score_answers(self._compute_outputs(self.weights, columns), answer_ids)

    @override
    def _arrange_words(
        self, column: Column, sequences: Ragged, cells: list[str], length: int | None, get_location: Locator
    ) -> Array:
        slot_count = self._get_slot_counts()[self.inputs.index(column)]
        if self.template:
            if length not in (None, slot_count):
                raise ValueError(
                    f"argument `length` is {length}; the template `{self.template}` has {slot_count} slots"
                )
            segments = self.language.get_segments()
            return self.language.encoder.apply_template(sequences, self.template, cells, get_location, segments)
        reason = f"is longer than the model's {slot_count} slots"
        reject_cells(cells, sequences.lengths > slot_count, reason, get_location)
        return self._pad_words(sequences, cells, length or slot_count, get_location)

    @override
    def _check_probabilities(self) -> None:
        super()._check_probabilities()
        if self.estimator:
            raise make_no_probabilities_error("this model is an estimator of another library")

    def _check_network(self) -> None:
        if self.estimator:
            raise TypeError("this model is an estimator of another library, and has no `parameters` or `apply`")

    def _match_template(self, template: str, ids: jax.Array) -> jax.Array:
        """Return the `(N,)` mask of the rows of `ids` in which each slot of `template` accepts its id."""
        fits = self.language.encoder.get_template(template).fits[:, self.language.get_segments().parts[:-1, 0]]
        accepts = jax.numpy.asarray(np.pad(fits, ((0, 0), (0, 1)), constant_values=True))
        return accepts[np.arange(len(fits))[None], ids].all(axis=1)

    def _get_slot_counts(self) -> dict[int, int]:
        """Return the number of slots of each input that has sounds, by its index in `inputs`."""
        indices = [index for index, column in enumerate(self.inputs) if column.has_sounds]
        return dict(zip(indices, self.slot_counts, strict=True))

    def _get_scaling(self) -> Scaling | None:
        return Scaling(*self.scaling) if self.scaling else None

    def _create_decoder(self) -> SlotDecoder:
        system = self._get_target_system()
        return SlotDecoder(system, self._get_scaling(), self.representatives, self.inverse_temperature)

    def _encode_inputs(self, columns: Sequence[AnyArray]) -> AnyArray:
        """Return the `(N, I + 1)` inputs for the NumPy or JAX `columns`."""
        xp = columns[0].__array_namespace__()
        ids = xp.concat([columns[index] for index in self._get_slot_counts()], axis=1)
        vectors = xp.asarray(self.as_system().segment_system.vectors)
        scaling = Scaling(*map(xp.asarray, self.scaling)) if self.scaling else None
        return encode_inputs(vectors, scaling, ids, self._encode_other_inputs(columns))

    def _compute_outputs(self, weights: Weights, columns: Sequence[AnyArray]) -> AnyArray:
        masks = UnitMasks.from_size(self.hidden, weights[0].shape[1])
        return forward(weights, self._encode_inputs(columns), masks, self.activation)[0]
