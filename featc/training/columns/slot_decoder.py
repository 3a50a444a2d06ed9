"""Converts the outputs of a perceptron to predictions, and to a distribution over answers."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

import numpy as np

from featc import limits
from featc.phonology.metrics import TIE
from featc.phonology.system import MAX_BLOCK_SIZE, System
from featc.training.merges import apply_representatives
from featc.training.networks.scaling import INVERSE_TEMPERATURE, Scaling
from featc.training.networks.slot_distribution import RankedAnswer, search_answers, sum_placements
from featc.utils.arrays import AnyArray, Array

# Past this, an upper bound stands in for the probability of the most probable answer.
_MAX_MODE_PREFIXES = 10_000


@dataclass(frozen=True)
class SlotDecoder:
    """Reads the `(N, slots × D)` outputs of a perceptron whose target is sounds or labels, with `S` ids and the pad.

    Each slot has a softmax over the nearness of its output to each id, and an answer is the slots without the pads.
    The prediction is decoded by the system's metric instead, and so may not be the most probable answer. It then gets
    the probability of that answer, and the distribution is normalized again.

    Attributes:
        system: The system that encodes the target ids.
        scaling: The scaling that the network was trained with, or None if it predicts raw vectors.
        representatives: Maps each decoded id to the merged id that is predicted for it, or is None.
        inverse_temperature: The factor on the logits of `scaling` in a prediction, and on those of raw vectors.
    """

    system: System
    scaling: Scaling | None
    representatives: Array | None
    inverse_temperature: float = INVERSE_TEMPERATURE

    def compute_points(self, outputs: Array) -> Array:
        """Return the `(N, slots, D)` points in the space of the system that `outputs` predict."""
        if self.scaling:
            return np.asarray(self.scaling.decode_outputs(outputs, self.system.float_vectors, self.inverse_temperature))
        return np.asarray(self._split_slots(outputs))

    def predict_ids(self, outputs: Array) -> Array:
        """Return the `(N, slots)` ids that `outputs` predict, with `TIE` in a slot that has two nearest ids."""
        return apply_representatives(self.representatives, np.asarray(self.system.decode(self.compute_points(outputs))))

    def compute_slot_log_probabilities(self, outputs: AnyArray) -> AnyArray:
        """Return the `(N, slots, S + 1)` log probability of each id in each slot of the NumPy or JAX `outputs`."""
        xp = outputs.__array_namespace__()
        vectors, indices, log_counts = self._choice_table
        vectors = xp.asarray(vectors, dtype=outputs.dtype)
        logits = (self._split_slots(outputs).swapaxes(0, 1) @ vectors.mT).swapaxes(0, 1)
        logits = logits - xp.sum(vectors * vectors, axis=-1)[None] / 2
        if not self.scaling:
            logits = logits * self.inverse_temperature
        logits = xp.take_along_axis(logits, indices[None], axis=-1) + xp.asarray(log_counts[None], dtype=outputs.dtype)
        logits = logits - xp.max(logits, axis=-1, keepdims=True)
        return logits - xp.log(xp.sum(xp.exp(logits), axis=-1, keepdims=True))

    def score_answers(self, outputs: Array, answers: Array) -> Array:
        """Return the `(N,)` log probability of one answer for each row.

        Args:
            outputs: `(N, slots × D)`.
            answers: `(N, length)` ids, padded at the end to any length.

        Returns:
            Negative infinity for an answer that the network cannot write, and NaN if the outputs are not finite.
        """
        scores = np.full(len(outputs), np.nan)
        for rows, slots, predictions in self._iterate_blocks(outputs):
            predicted_scores, log_totals = _promote_predictions(slots, predictions)
            width = max(answers.shape[1], predictions.shape[1])
            is_predicted = self._pad_ids(answers[rows], width) == self._pad_ids(predictions, width)
            unnormalized = np.where(is_predicted.all(axis=1), predicted_scores, sum_placements(slots, answers[rows]))
            scores[rows] = unnormalized - log_totals
        return scores

    def list_answers(self, outputs: Array, count: int) -> list[list[RankedAnswer]]:
        """Return up to `count` answers for each row of `outputs`: its prediction, and then the most probable others.

        A row has no answers if its outputs are not finite, and its last has no symbols if the search reached its limit.
        """
        answers: list[list[RankedAnswer]] = [[] for _ in outputs]
        for rows, slots, predictions in self._iterate_blocks(outputs):
            predicted_scores, log_totals = _promote_predictions(slots, predictions)
            for index, row in enumerate(rows.tolist()):
                prediction = tuple(symbol for symbol in predictions[index].tolist() if symbol != self.system.pad_id)
                ranked = [] if TIE in prediction else [RankedAnswer(prediction, predicted_scores[index])]
                results = search_answers(slots[index], limits.MAX_NBEST_PREFIXES)
                ranked += islice((answer for answer in results if answer.symbols != prediction), count - len(ranked))
                answers[row] = [RankedAnswer(symbols, float(score - log_totals[index])) for symbols, score in ranked]
        return answers

    @cached_property
    def _choice_table(self) -> tuple[Array, Array, Array]:
        """The choices of each slot. Raw vectors have the same in all slots, and so a slot axis of length 1.

        Returns:
            Their vectors `(slots, C, D)`; for each id, the index of a choice that is predicted as that id,
            `(slots, S + 1)`; and the logarithm of the number of such choices, which have equal vectors.
        """
        predicted_ids = apply_representatives(self.representatives, self.system.merged)
        if self.scaling:
            choices = self.scaling.choices
            vectors = self.scaling.choice_vectors
        else:
            choices = np.unique(self.system.merged)[None]
            vectors = self.system.vectors[choices]
        slots, choice_indices = np.nonzero(choices >= 0)
        keys = (slots, predicted_ids[choices[slots, choice_indices]])
        indices = np.zeros((len(choices), len(predicted_ids)), np.int32)
        indices[keys] = choice_indices
        counts = np.zeros(indices.shape)
        np.add.at(counts, keys, 1)
        with np.errstate(divide="ignore"):
            return vectors, indices, np.log(counts)

    def _split_slots(self, outputs: AnyArray) -> AnyArray:
        dimension_count = len(self.system.dimension_names)
        return outputs.reshape(len(outputs), outputs.shape[1] // dimension_count, dimension_count)

    def _pad_ids(self, ids: Array, width: int) -> Array:
        return np.pad(ids, ((0, 0), (0, width - ids.shape[1])), constant_values=self.system.pad_id)

    def _iterate_blocks(self, outputs: Array) -> Iterator[tuple[Array, Array, Array]]:
        """Yield blocks of the finite rows: their indices, slot log probabilities, and predictions with pads last."""
        finite_rows = np.flatnonzero(np.isfinite(outputs).all(axis=1))
        # One call for all rows, as in a prediction, since rounding may depend on the shape.
        predictions = self.predict_ids(outputs)
        order = np.argsort(predictions == self.system.pad_id, axis=1, kind="stable")
        predictions = np.take_along_axis(predictions, order, axis=1)
        for rows in np.array_split(finite_rows, 1 + predictions.size * len(self.system.merged) // MAX_BLOCK_SIZE):
            yield rows, self.compute_slot_log_probabilities(outputs[rows].astype(float)), predictions[rows]


def _promote_predictions(slots: Array, predictions: Array) -> tuple[Array, Array]:
    """Give each prediction the probability of the most probable answer of its row. A tie has no prediction.

    Args:
        slots: `(N, slots, S + 1)` log probabilities.
        predictions: `(N, slots)` ids, with the pads last.

    Returns:
        The new `(N,)` log probabilities of `predictions`, and the logarithm of each row's new total.
    """
    is_tied = (predictions == TIE).any(axis=1)
    scores = sum_placements(slots, predictions)
    promoted = scores.copy()
    for row in np.flatnonzero((scores < np.log(0.5)) & ~is_tied):
        promoted[row] = max(scores[row], next(search_answers(slots[row], _MAX_MODE_PREFIXES)).log_probability)
    return promoted, np.log1p(np.exp(promoted) - np.exp(scores))
