"""Standardizes a system's vectors for the default recipe, and maps its outputs back to vectors."""

from typing import NamedTuple

import numpy as np

from featc.utils.arrays import AnyArray, Array, pad_sequences

# The lower bound on the standard deviation of a slot, as a share of that of the inventory.
MIN_STDDEV = 0.25
# The predicted vector is the mean of the choices' vectors, weighted by their probabilities to this power.
INVERSE_TEMPERATURE = 8


class Scaling(NamedTuple):
    """Vectors that are standardized by the inventory and the training rows, and so invariant to an axis's scale.

    Model files store the fields in this order.

    Attributes:
        input_vectors: `(input slots, P + 1, D)` vector of each phoneme and the pad in each input slot.
        choices: `(target slots, C)` ids that the training rows have in each target slot, padded with -1.
        choice_vectors: `(target slots, C, D)` vectors of `choices`.
    """

    input_vectors: AnyArray
    choices: AnyArray
    choice_vectors: AnyArray

    @classmethod
    def fit(
        cls, input_table: AnyArray, input_ids: Array, target_table: AnyArray, target_ids: Array, choice_count: int
    ) -> Scaling:
        """Compute the scaling of some training rows. It is differentiable with respect to the tables.

        Args:
            input_table: `(P + 1, D)` vector of each input id.
            input_ids: `(N, input slots)`.
            target_table: The vector of each target id.
            target_ids: `(N, target slots)`.
            choice_count: `C`, which only fixes the shape. It is at least `count_choices(target_ids)`.
        """
        xp = input_table.__array_namespace__()
        input_vectors, is_varying = _standardize_by_slot(input_table, input_ids)
        choices = pad_sequences([np.unique(slot).tolist() for slot in target_ids.T], -1, choice_count)
        target_vectors, _ = _standardize_by_slot(target_table, target_ids)
        choice_vectors = target_vectors[np.arange(len(choices))[:, None], choices]
        # The weights of an input that is constant in training are never learned, so it must stay 0 for new values.
        return cls(xp.where(is_varying, input_vectors, 0), choices, choice_vectors)

    def round_vectors(self) -> Scaling:
        """Drop the last bits, in which a rescaled copy of a system differs, which would change the training."""
        return Scaling(np.float32(self.input_vectors.round(6)), self.choices, np.float32(self.choice_vectors.round(6)))

    def encode_inputs(self, input_ids: Array) -> AnyArray:
        """Return the standardized vectors `(N, slots, D)` of `input_ids` `(N, slots)`."""
        return self.input_vectors[np.arange(input_ids.shape[1]), input_ids]

    def encode_targets(self, target_ids: Array) -> AnyArray:
        """Return the expected outputs `(N, slots, D)` for `target_ids` `(N, slots)`."""
        choice_indices = (target_ids[..., None] == self.choices).argmax(axis=-1)
        return self.choice_vectors[np.arange(target_ids.shape[1]), choice_indices]

    def compute_probabilities(self, outputs_transposed: AnyArray, inverse_temperature: float = 1) -> AnyArray:
        """Return the `(slots, C, N)` probability of each choice, which is proportional to exp(−½ distance²).

        Args:
            outputs_transposed: `(slots × D, N)` outputs of the network.
            inverse_temperature: The factor on the logits.
        """
        xp = outputs_transposed.__array_namespace__()
        vectors = self.choice_vectors
        slot_count, _, dimension_count = vectors.shape
        offsets = xp.where(self.choices < 0, -1e9, -xp.sum(vectors * vectors, axis=-1) / 2)
        outputs = outputs_transposed.reshape(slot_count, dimension_count, outputs_transposed.shape[1])
        logits = inverse_temperature * (vectors @ outputs + offsets[..., None])
        exponentials = xp.exp(logits - xp.max(logits, axis=1, keepdims=True))
        return exponentials / xp.sum(exponentials, axis=1, keepdims=True)

    def decode_outputs(self, outputs: Array, target_table: Array, inverse_temperature: float) -> AnyArray:
        """Return the `(N, slots, D)` predicted vectors, in the unscaled space of the target system.

        Args:
            outputs: `(N, slots × D)` outputs of the network.
            target_table: The unscaled vector of each target id.
            inverse_temperature: The factor on the logits.
        """
        probabilities = self.compute_probabilities(outputs.T, inverse_temperature)
        return (probabilities.mT @ target_table[self.choices]).swapaxes(0, 1)


def count_choices(target_ids: Array) -> int:
    """Return the largest number of distinct ids in one slot of `target_ids` `(N, slots)`."""
    return max(len(np.unique(slot)) for slot in target_ids.T)


def _standardize_by_slot(table: AnyArray, ids: Array) -> tuple[AnyArray, AnyArray]:
    """Return `table` standardized for each slot of `ids`, `(slots, P + 1, D)`, and where it varies, `(slots, 1, D)`."""
    xp = table.__array_namespace__()
    table = _standardize_table(table)
    vectors = table[ids]
    stddev = xp.sqrt(xp.maximum(xp.var(vectors, axis=0), MIN_STDDEV**2))
    is_varying = xp.any(vectors != vectors[:1], axis=0)
    return (table[None] - xp.mean(vectors, axis=0)[:, None]) / stddev[:, None], is_varying[:, None]


def _standardize_table(table: AnyArray) -> AnyArray:
    """Standardize each dimension over the phonemes, and clip the pad to one standard deviation outside them."""
    xp = table.__array_namespace__()
    offsets = table - xp.mean(table[:-1], axis=0, keepdims=True)
    variance = xp.mean(offsets[:-1] ** 2, axis=0, keepdims=True)
    is_varying = xp.any(table[:-1] != table[:1], axis=0, keepdims=True)
    scaled = xp.where(is_varying, offsets / xp.sqrt(xp.where(is_varying, variance, 1)), xp.sign(table - table[:1]))
    low = xp.min(scaled[:-1], axis=0, keepdims=True)
    high = xp.max(scaled[:-1], axis=0, keepdims=True)
    return xp.clip(scaled, low - 1, high + 1)
