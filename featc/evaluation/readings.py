"""Resolves ambiguous lexicon entries, such as unspaced `tʂɨ`, by the spelling of their words."""

from dataclasses import replace
from functools import partial

from rapidfuzz.distance import Levenshtein

from featc.io.lexicon import Entry
from featc.pipeline.transcriber import Options, Pipeline, join_lines


def select_readings(pipeline: Pipeline, entries: list[Entry]) -> list[Entry]:
    """Return `entries`, each with the reading that is nearest to what `pipeline` gives for its word.

    The tokenizer's reading wins a tie, and is kept for a word that cannot be transcribed.
    """
    ambiguous_indices = [index for index, entry in enumerate(entries) if entry.alternatives]
    if not ambiguous_indices:
        return entries
    words = [entries[index].word for index in ambiguous_indices]
    transcriptions = pipeline.run(join_lines(words), Options(stress=False, verbatim=True)).to_tuples()
    selected = entries.copy()
    for index, transcription in zip(ambiguous_indices, transcriptions, strict=True):
        if transcription:
            entry = entries[index]
            nearest = min((entry.symbols, *entry.alternatives), key=partial(Levenshtein.distance, transcription))
            selected[index] = replace(entry, symbols=nearest, alternatives=())
    return selected
