"""Passes stress and tone from the input of a rule to its output."""

from collections.abc import Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np

from featc.phonology.prosody import STRESS_BITS, TONE_BITS
from featc.runtime.association import IS_IN_NUCLEUS, Associator
from featc.runtime.backend import Backend
from featc.runtime.stream import Stream
from featc.utils.arrays import AnyArray


class Inheritance(NamedTuple):
    """The input symbols, of N, from which each of a rule's M outputs inherits its stress and tone.

    Attributes:
        sources: Arrays `(M,)` of input indices, in which N is padding. The first has the source whose tone takes
            precedence.
        input_count: N.
        backend: The backend of the arrays.
    """

    sources: Sequence[AnyArray]
    input_count: int
    backend: Backend

    def merge_sources(self, old_bits: AnyArray, associator: Associator) -> AnyArray:
        """Return the merged `old_bits` `(N,)` of each output's sources, `(M,)`, by the tables of `associator`."""
        backend = self.backend
        xp = backend.xp
        old_bits = xp.concat([old_bits, xp.zeros(1, np.uint8)])
        if len(self.sources) == 1:
            return backend.take(old_bits, self.sources[0])
        tables = associator.merge_tables
        table = np.stack([tables.prefer_left, tables.prefer_right])
        first_sources, *later_sources = self._sort_sources()
        new_bits = backend.take(old_bits, first_sources)
        for sources in later_sources:
            rows = (sources == self.sources[0]).astype(np.int32) * table.shape[1] + new_bits
            new_bits = backend.take(table.ravel(), rows * table.shape[2] + backend.take(old_bits, sources))
        return new_bits

    def keep_deleted_values(self, stream: Stream, associator: Associator) -> AnyArray:
        """Move the values that no output inherits to a phoneme of the same nucleus that has an heir.

        Args:
            stream: The rule's input, in normal form.
            associator: The language's associator.

        Returns:
            The new prosody bits of the input, `(N,)`.
        """
        backend = self.backend
        is_inherited = self._count_heirs(backend.xp.concat(self.sources)) > 0
        if backend.is_all_zero(stream.prosody_bits * ~is_inherited):
            return stream.prosody_bits
        positions = associator.syllabifier.syllabify(stream, backend).syllable_positions
        is_host = is_inherited & backend.take(IS_IN_NUCLEUS, positions)
        merged_bits = associator.merge_into_hosts(stream.prosody_bits, positions, is_host, backend)
        return backend.xp.where(is_host, merged_bits, stream.prosody_bits)

    def remove_repeated_stress(self, new_bits: AnyArray) -> AnyArray:
        """Return the inherited `new_bits` `(M,)`, with the stress of each input symbol only on its first copy."""
        backend = self.backend
        xp = backend.xp
        output_indices = xp.arange(len(new_bits))
        stressed_sources = xp.where(new_bits & STRESS_BITS, self.sources[0], self.input_count)
        first_indices = backend.find_first_indices(stressed_sources, self.input_count + 1)
        is_first = backend.take(first_indices, stressed_sources) == output_indices
        return xp.where(is_first, new_bits, new_bits & TONE_BITS)

    def find_sole_heirs(self) -> AnyArray:
        """Return whether each output replaces its source, `(M,)`, as opposed to an insertion or one of two copies."""
        sources = self.sources[0]
        return (self.backend.take(self._count_heirs(sources), sources) == 1) & (sources < self.input_count)

    def _sort_sources(self) -> list[AnyArray]:
        """Return `sources` in reading order. For so few arrays, a sorting network is much faster than `sort`."""
        xp = self.backend.xp
        sources = list(self.sources)
        for left, right in combinations(range(len(sources)), 2):
            minimum = xp.minimum(sources[left], sources[right])
            sources[right] = xp.maximum(sources[left], sources[right])
            sources[left] = minimum
        return sources

    def _count_heirs(self, sources: AnyArray) -> AnyArray:
        """Return how often each input index occurs in `sources`, `(N,)`."""
        return self.backend.count_indices(sources, self.input_count + 1)[:-1]
