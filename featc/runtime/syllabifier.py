"""Finds the syllables of a stream."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from featc.phonology.prosody import ROLE_BITS, TAIL
from featc.runtime.backend import Backend
from featc.runtime.stream import Stream
from featc.runtime.transducer import Transducer
from featc.utils.arrays import Array


@dataclass(frozen=True, eq=False)
class Syllabifier:
    """The tables that label each symbol with its position in its syllable.

    Attributes:
        classes: For each symbol id, the class of the symbols that behave as it does.
        passes: Four transducers from classes to positions. The first runs from right to left, and they alternate.
        value_count: An exclusive upper bound on the prosody bits of a symbol.
    """

    classes: Array
    passes: tuple[Transducer, ...]
    value_count: int

    @cached_property
    def has_complex_nuclei(self) -> bool:
        """Whether a nucleus can have several phonemes."""
        return bool((self.passes[-1].emits & ROLE_BITS == TAIL).any())

    def syllabify(self, stream: Stream, backend: Backend) -> Stream:
        """Return `stream` with its `syllable_positions`, which `backend` computes unless they are present."""
        if stream.syllable_positions is not None:
            return stream
        positions = backend.run_passes(self.passes, backend.take(self.classes, stream.symbols), backward=True)
        return Stream(stream.symbols, stream.letter_indices, stream.prosody_bits, positions.astype(np.uint8))
