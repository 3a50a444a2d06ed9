"""Maps a model's phones to its language's symbols, which have syllables and feature vectors."""

from dataclasses import dataclass, replace

import numpy as np

from featc.ipa.segments import SEPARATORS, STRESS_MARKS
from featc.language import Language
from featc.pipeline.notation import ReadMarks
from featc.pipeline.utterance import Utterance, WordError
from featc.runtime.dispatch import select_backend
from featc.runtime.stream import join_boundaries, remove_symbols


@dataclass(frozen=True)
class MapToLanguage:
    """The stage that converts a model's phone ids to the symbol ids of a language.

    A phone that the language lacks fails its word. A stress mark or separator that it lacks is dropped.

    Attributes:
        language: The language over which the model was trained.
    """

    language: Language

    def apply(self, utterance: Utterance) -> Utterance:
        """Return `utterance` in the language's symbol ids."""
        phone_names = utterance.symbols.names
        symbols = self.language.symbols
        stream = utterance.stream
        dropped_ids = dict.fromkeys([*STRESS_MARKS, *SEPARATORS, ""], symbols.pad)
        ids_by_name = dropped_ids | symbols.ids | {"#": symbols.edge, "##": symbols.pause}
        id_table = np.array([ids_by_name.get(name, symbols.unread) for name in phone_names], np.int32)
        ids = id_table[stream.symbols]

        errors = {}
        hint = f"add it to `{self.language.name}`, and train again"
        for index in np.flatnonzero(ids == symbols.unread).tolist():
            message = f"the phone `{phone_names[stream.symbols[index]]}` has no features"
            errors[int(stream.letter_indices[index])] = WordError(message, hint, "phone-without-features")
        stream = remove_symbols(stream._replace(symbols=ids), ids == symbols.pad, select_backend(ids))
        stream = join_boundaries(stream, symbols, select_backend(ids))
        utterance = replace(utterance, symbols=symbols, stream=stream, steps=None).add_errors(errors)
        if self.language.syllabifier is None:
            return utterance
        # A tagger may repeat a stress mark, or write one that no vowel follows. Such a mark is dropped.
        return ReadMarks(symbols, self.language.syllabifier, lenient=True).apply(utterance)
