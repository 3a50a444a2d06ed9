"""Parses lines of phonemes, such as `ev+lAr+I`, as an alternative to spelled text."""

import re
from dataclasses import dataclass, replace

import numpy as np

from featc.diagnostics import Diagnostic, FeatError, emit_diagnostics, redirect_warnings
from featc.phonology.script import Letters, Script
from featc.phonology.symbols import SymbolTable
from featc.pipeline.utterance import Step, Utterance, WordError
from featc.runtime.dispatch import select_backend
from featc.runtime.stream import Stream, join_boundaries
from featc.utils.arrays import Array, Ragged, concatenate_ranges
from featc.utils.strings import normalize_nfc

# Later stages expect letters, so each input symbol is represented by the only letter of this script.
_SCRIPT = Script(("symbol",), 1, "", {})
_CHUNK = re.compile(r"(\n|\S+)")


class NoLetters:
    """The reader for transcriptions. It leaves tokenization to the first stage."""

    def read(self, text: str) -> Letters:
        """Return the code points of `text`, without any letters."""
        code_points = np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.uint32)
        return Letters(_SCRIPT, text, code_points, np.zeros(0, np.uint8), np.zeros(0, np.int32))


@dataclass(frozen=True)
class PhonemeInput:
    """The first stage for transcriptions. `#` separates words, a space only symbols, and slashes may enclose a line.

    Attributes:
        symbols: The language's symbol table.
    """

    symbols: SymbolTable

    def apply(self, utterance: Utterance) -> Utterance:
        """Return `utterance` with the symbols of its text. A chunk that cannot be parsed fails its word."""
        # Whitespace and chunks alternate, starting with whitespace.
        substrings = _CHUNK.split(self._remove_slashes(utterance.letters.text))
        substring_ends = np.cumsum(np.fromiter(map(len, substrings), np.int32))
        chunks = substrings[1::2]
        unique_indices = {chunk: index for index, chunk in enumerate(dict.fromkeys(chunks))}
        inverse = np.fromiter(map(unique_indices.__getitem__, chunks), np.intp)
        sequences, chunk_errors = self._parse_chunks(list(unique_indices))
        symbol_counts = sequences.lengths[inverse]
        symbol_ids = sequences.flat[concatenate_ranges(sequences.starts[inverse], symbol_counts)]
        first_symbols = np.cumsum(symbol_counts) - symbol_counts

        # Offsets follow from the lengths of the symbols' names. The input may spell them shorter, hence the clipping.
        name_lengths = np.array([len(name) for name in self.symbols.names])[symbol_ids]
        name_starts = np.append(0, np.cumsum(name_lengths))
        offsets = name_starts[:-1] + np.repeat(substring_ends[:-1:2] - name_starts[first_symbols], symbol_counts)
        offsets = np.minimum(offsets, np.repeat(substring_ends[1::2] - 1, symbol_counts))

        failed_chunks = np.flatnonzero(np.isin(inverse, list(chunk_errors)))
        errors = {int(first_symbols[index]): chunk_errors[int(inverse[index])] for index in failed_chunks}
        return create_phoneme_utterance(utterance, self.symbols, symbol_ids, offsets.astype(np.int32), errors)

    def _remove_slashes(self, text: str) -> str:
        return text if "/" in self.symbols.ids else re.sub(r"(?m)^( *)/(.*)/( *)$", r"\1 \2 \3", text)

    def _parse_chunks(self, chunks: list[str]) -> tuple[Ragged, dict[int, WordError]]:
        """Return the symbol ids of each chunk, and the errors by chunk index. Equal warnings are emitted once."""
        sequences = []
        errors = {}
        warnings: list[Diagnostic] = []
        with redirect_warnings(warnings.append):
            for index, chunk in enumerate(chunks):
                try:
                    sequences.append(self._parse_chunk(chunk))
                except FeatError as error:
                    diagnostic = error.diagnostics[0]
                    sequences.append([self.symbols.unread])
                    errors[index] = WordError(diagnostic.message, diagnostic.hint, diagnostic.code)
        emit_diagnostics(dict.fromkeys(warnings))
        return Ragged.from_sequences(sequences), errors

    def _parse_chunk(self, chunk: str) -> list[int]:
        if chunk == "\n":
            return [self.symbols.pause]
        if normalize_nfc(chunk) not in self.symbols.ids:
            chunk = re.sub("##?", r" \g<0> ", chunk)
        return self.symbols.parse_transcription(chunk, None)


def create_phoneme_utterance(
    utterance: Utterance, symbols: SymbolTable, symbol_ids: Array, offsets: Array, errors: dict[int, WordError]
) -> Utterance:
    """Replace the text of an utterance by parsed symbols, each of which counts as one letter.

    Args:
        utterance: The output of `NoLetters`.
        symbols: The language's symbol table.
        symbol_ids: The parsed symbols, of shape `(N,)`.
        offsets: The index of each symbol's first code point in the text, of shape `(N,)`.
        errors: The errors, by index in `symbol_ids`.

    Returns:
        The utterance on which the following stages run.
    """
    text = utterance.letters.text
    code_points = utterance.letters.code_points
    if "#" in text:  # running text shows it as a space
        code_points = np.where(code_points == ord("#"), ord(" "), code_points)
    letter_ids = (symbol_ids == symbols.edge) * np.uint8(_SCRIPT.symbols.edge)
    letter_ids[symbol_ids == symbols.pause] = _SCRIPT.symbols.pause
    letters = Letters(_SCRIPT, text, code_points, letter_ids, offsets)
    letter_indices = np.arange(len(symbol_ids), dtype=np.int32)
    stream = Stream(symbol_ids.astype(np.min_scalar_type(len(symbols.names))), letter_indices)
    stream = join_boundaries(stream, symbols, select_backend(stream.symbols))
    utterance = replace(utterance, letters=letters, symbols=symbols, stream=stream).add_errors(errors)
    if utterance.steps is None:
        return utterance
    sound_indices = np.flatnonzero(~letters.is_boundary).astype(np.int32)
    return utterance.add_step(Step("input", sound_indices, np.full(len(sound_indices), -1, np.int32), stream))
