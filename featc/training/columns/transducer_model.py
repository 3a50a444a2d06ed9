"""The task model of a transducer."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import override

import numpy as np
lazy import jax

from featc import limits
from featc.training.columns.model_rows import ModelRows
from featc.training.columns.task_model import TaskModel
from featc.training.networks.slot_distribution import RankedAnswer
from featc.training.transducer.edits import FIRST_SEGMENT
from featc.training.transducer.mixture import TransducerMixture
from featc.training.transducer.network import Parameters, list_parameter_shapes
from featc.training.transducer.transducer import Transducer
from featc.utils.arrays import AnyArray, Array, Ragged


@dataclass(frozen=True, eq=False, kw_only=True)
class TransducerModel(TaskModel):
    """A `TaskModel` that rewrites words of any length.

    Attributes:
        transducer: The trained networks.
    """

    transducer: TransducerMixture

    def __post_init__(self) -> None:
        """Raise `ValueError` if the fields do not fit together, as in a damaged file."""
        if not self.target.has_sounds or not any(column.has_sounds for column in self.inputs):
            raise ValueError("a transducer's `target` and one of its `inputs` must have sounds")
        if self.system not in self.language.feature_systems or set(self.missing_phonemes) - set(self.language.phonemes):
            raise ValueError("`system` and `missing_phonemes` must be those of `language`")
        weights = self.transducer.weights
        if len(weights) != len(self.transducer.networks) or not np.isclose(sum(weights), 1) or min(weights) <= 0:
            raise ValueError(f"each network needs a positive weight, and their sum must be 1; got {weights}")
        for network in self.transducer.networks:
            self._check_network(network)

    def _check_network(self, network: Transducer) -> None:
        # An answer of the longest word may grow by twice that length, and a margin.
        if not 0 <= network.max_growth <= 3 * limits.MAX_WORD_LENGTH:
            raise ValueError(f"`max_growth` is out of range: {network.max_growth}")
        other_columns = [column for column in self.inputs if not column.has_sounds]
        other_count = sum(len(self.classes[column.name]) if column.is_label else 1 for column in other_columns)
        token_count = FIRST_SEGMENT + self.language.get_segments().pad
        table = network.table
        parameters = network.parameters
        _, input_size = table.inputs.shape
        _, dimension_count = table.vectors.shape
        _, lstm_size, _ = parameters["lstm/state"].shape
        arrays = parameters | table._asdict() | self.input_scaler._asdict()
        expected_shapes = list_parameter_shapes(table, other_count, lstm_size) | {
            "inputs": (token_count, input_size),
            "vectors": (token_count, dimension_count),
            "write_offsets": (token_count,),
            "mean": (other_count,),
            "scale": (other_count,),
        }
        if {name: array.shape for name, array in arrays.items()} != expected_shapes:
            raise ValueError("the arrays of `transducer` do not have the shapes for `language` and `inputs`")
        if not all(array.dtype.kind == "f" and np.isfinite(array).all() for array in arrays.values()):
            raise ValueError("the arrays of `transducer` must hold finite floats")

    @property
    @override
    def parameters(self) -> list[Parameters]:
        return [jax.tree.map(jax.numpy.asarray, network.parameters) for network in self.transducer.networks]

    @override
    def apply(self, parameters: Sequence[Parameters], *arrays: AnyArray) -> jax.Array:
        (*columns, answers), is_valid = self._flatten_arrays(arrays, (*self.inputs, self.target))
        words = [ids for column, ids in zip(self.inputs, columns, strict=True) if column.has_sounds]
        scores = self.transducer.apply(parameters, words, self._encode_other_inputs(columns), answers)
        return jax.numpy.where(is_valid, scores.reshape(is_valid.shape), jax.numpy.nan)

    @override
    def _predict_targets(self, columns: Sequence[Array]) -> Array:
        return self.transducer.predict_answers(*self._split_columns(columns)).to_padded(self._pad)

    @override
    def _list_answers(self, columns: Sequence[Array], count: int) -> list[list[RankedAnswer]]:
        answers = self.transducer.list_answers(*self._split_columns(columns), count)
        ranked: list[list[RankedAnswer]] = [[] for _ in columns[0]]
        for row, ids, score in zip(answers.words.tolist(), answers.ids.tolist(), answers.scores.tolist(), strict=True):
            ranked[row].append(RankedAnswer(tuple(ids), score))
        return ranked

    @override
    def _score_answers(self, columns: Sequence[Array], answer_ids: Array) -> Array:
        return self.transducer.score_answers(*self._split_columns(columns), Ragged.from_padded(answer_ids, self._pad))

    @override
    def _format_answers(self, rows: ModelRows, answers: Sequence[Sequence[tuple[str, ...]]]) -> list[list[str]]:
        if not self.target.spelled:
            return super()._format_answers(rows, answers)
        columns = zip(self.inputs, rows.cells, strict=True)
        sources = next((cells for column, cells in columns if column.has_sounds and column.spelled), ["∅"] * len(rows))
        return self.spelling.format_rewrites(self.language, sources, answers)

    @property
    def _pad(self) -> int:
        return self.language.get_segments().pad

    def _split_columns(self, columns: Sequence[Array]) -> tuple[list[Ragged], Array]:
        """Return the words of each input that has sounds, and the `(N, K)` other inputs."""
        pairs = zip(self.inputs, columns, strict=True)
        words = [Ragged.from_padded(ids, self._pad) for column, ids in pairs if column.has_sounds]
        return words, self._encode_other_inputs(columns)
