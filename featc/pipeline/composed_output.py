"""The last stage for transcriptions in an open system: it gives composed segments their own symbols."""

from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import override

import numpy as np

from featc.phonology.prosody import attach_tone
from featc.phonology.symbols import SymbolTable
from featc.pipeline.open_inventory import LISTED, OpenInventory
from featc.pipeline.utterance import Utterance
from featc.runtime.stream import Stream
from featc.utils.arrays import Array


@dataclass(frozen=True)
class _ExtendedSymbolTable(SymbolTable):
    """A symbol table with `extra_names` after its last id."""

    extra_names: tuple[str, ...] = ()

    @cached_property
    @override
    def names(self) -> tuple[str, ...]:
        return (*super().names, *self.extra_names)


@dataclass(frozen=True)
class WriteComposedSegments:
    """Replaces the nearest listed phoneme, which represents a composed segment in earlier stages, by that segment.

    Attributes:
        inventory: The inventory of the first stage.
    """

    inventory: OpenInventory

    def apply(self, utterance: Utterance) -> Utterance:
        """Return `utterance` with a symbol table that includes its composed segments."""
        composed_indices = utterance.composed
        if composed_indices is None or (composed_indices == LISTED).all():
            return utterance
        symbols = utterance.symbols
        extra_ids: dict[str, int] = {}

        def convert_stream(stream: Stream) -> Stream:
            return self._convert_stream(stream, composed_indices, extra_ids)

        stream = convert_stream(utterance.stream)
        steps = utterance.steps and tuple(
            replace(step, result_with_marks=convert_stream(step.result_with_marks or step.result))
            for step in utterance.steps
        )
        settings = {field.name: getattr(symbols, field.name) for field in fields(symbols)}
        extended_symbols = _ExtendedSymbolTable(**settings, extra_names=tuple(extra_ids))
        return replace(utterance, symbols=extended_symbols, stream=stream, steps=steps)

    def _convert_stream(self, stream: Stream, composed_indices: Array, extra_ids: dict[str, int]) -> Stream:
        """Return `stream` with the ids of its composed segments, which are added to `extra_ids` if they are new."""
        symbols = self.inventory.symbols
        symbol_count = len(symbols.names)
        ids = stream.symbols.astype(np.int32)
        # Stress marks and tones share the letter index of a phoneme. Toned phonemes have the last ids.
        is_phoneme = (ids < symbols.pad) | (ids >= symbol_count - len(symbols.toned_ids))
        stream_indices = composed_indices[stream.letter_indices]
        indices = np.flatnonzero(is_phoneme & (stream_indices != LISTED))
        keys = stream_indices[indices].astype(np.int64) * symbol_count + ids[indices]
        unique_keys, inverse = np.unique(keys, return_inverse=True)
        new_ids = []
        for key in unique_keys.tolist():
            composed_index, symbol_id = divmod(key, symbol_count)
            name = self.inventory.composed[composed_index].name
            for tone_id in symbols.split_tone(symbol_id)[1:]:
                name = attach_tone(name, symbols.names[tone_id])
            new_ids.append(extra_ids.setdefault(name, symbol_count + len(extra_ids)))
        ids[indices] = np.array(new_ids, np.int32)[inverse]
        return stream._replace(symbols=ids)
