"""Templates, which align the phonemes of a word with a fixed number of slots."""

from dataclasses import dataclass

import numpy as np

from featc.utils.arrays import Array, Ragged


@dataclass(frozen=True, eq=False)
class Template:
    """A sequence of slots, each of which accepts a set of phonemes.

    Attributes:
        name: The name of the template.
        slots: The source text of each slot's pattern.
        fits: `(slots, P)`, whether the slot accepts the phoneme.
        right: Whether the slots are filled from the right.
        truncate: Whether a word that does not fit is truncated, rather than an error.
    """

    name: str
    slots: tuple[str, ...]
    fits: Array
    right: bool
    truncate: bool

    def fill(self, sequences: Ragged) -> tuple[Array, Array]:
        """Put each phoneme in the next free slot that accepts it.

        Args:
            sequences: The ids of each word.

        Returns:
            The ids `(words, slots)`, with the pad `P` in empty slots; and `(words,)`, the first id of each word for
            which no slot is left, or -1.
        """
        slot_count, pad = self.fits.shape
        # One phoneme more than there are slots is enough to detect an overflow.
        words = sequences.truncate(slot_count + 1, from_right=self.right).to_padded(pad)
        fill_order = slice(None, None, -1 if self.right else 1)
        # `next_slots[slot, phoneme]` is the first slot from `slot` on that accepts the phoneme, or `slot_count`.
        accepting_slots = np.where(self.fits[fill_order], np.arange(slot_count)[:, None], slot_count)
        next_slots = np.minimum.accumulate(np.vstack([accepting_slots, np.full(pad, slot_count)])[::-1])[::-1]

        filled = np.full((len(words), slot_count), pad, np.int32)
        first_free_slots = np.zeros(len(words), np.intp)
        overflow_ids = np.full(len(words), -1)
        for ids in words.T[fill_order]:
            active_words = np.flatnonzero((ids != pad) & (overflow_ids < 0))
            slots = next_slots[first_free_slots[active_words], ids[active_words]]
            overflows = slots == slot_count
            overflow_ids[active_words[overflows]] = ids[active_words[overflows]]
            active_words = active_words[~overflows]
            slots = slots[~overflows]
            filled[active_words, slots] = ids[active_words]
            first_free_slots[active_words] = slots + 1
        return filled[:, fill_order], overflow_ids
