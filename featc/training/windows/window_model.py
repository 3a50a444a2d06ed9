"""A trained sliding-window network, and the pipeline in which it transcribes text."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Unpack, override

import numpy as np

from featc.diagnostics import make_error
from featc.language import Language
from featc.phonology.system import System
from featc.pipeline.derivation import AlignedLetters, DerivationStep
from featc.pipeline.notation import WithoutStress
from featc.pipeline.tagging import assemble_utterance
from featc.pipeline.transcriber import Locator, OptionKeywords, Options, Pipeline, StagePlan, locate_input_line
from featc.pipeline.utterance import Utterance
from featc.pipeline.variants import Variants
from featc.pipeline.words import Word
from featc.training.networks.perceptron import UnitMasks, Weights, concatenate_inputs, forward
from featc.training.windows.codes import SEPARATOR_COUNT, compute_hamming_distances, create_phoneme_code, list_mark_ids
from featc.training.windows.text import extract_windows, index_characters
from featc.utils.arrays import Array
from featc.utils.pickling import Picklable

_BATCH_SIZE = 8192  # characters


def encode_windows(bits: Array, offset: float) -> Array:
    """Return the network's inputs `(N, width * bits + 1)`: the `bits` `(N, width, bits)` minus `offset`, and a bias."""
    return np.asarray(concatenate_inputs(bits - np.float32(offset)))


def predict_bits(weights: Weights, inputs: Array, hidden: int) -> Array:
    """Run the network.

    Args:
        weights: The weight matrices of the layers.
        inputs: `(N, width * bits + 1)`.
        hidden: The number of hidden units.

    Returns:
        `(N, outputs)`, from 0 to 1: the bits of each slot, followed by the three separator bits.
    """
    logits, _ = forward(weights, inputs, UnitMasks.from_size(hidden, weights[0].shape[1]), "tanh")
    return np.asarray((1 + np.tanh(logits / 2)) / 2)


@dataclass(frozen=True, eq=False, repr=False)
class WindowModel(Picklable):
    """A network that predicts the phonemes of each letter from a window of letters. It is immutable and picklable.

    It reads spelled text only, and does not find syllables: `spelled=False` and `syllables=True` raise `FeatError`.

    Attributes:
        language: The language that defines the letters and the phonemes.
        system: The name of the feature system that encodes the outputs.
        width: The number of characters in a window.
        slots: The maximum number of phonemes of one letter.
        alphabet: The ids of the letters that have an input code.
        seen: The ids of the letters that occurred in training.
        code: The input bits of each letter of `alphabet` and of the three separators.
        input_offset: The number that is subtracted from each input bit.
        sentence_ends: The characters that end a sentence.
        hidden: The number of hidden units.
        weights: The weight matrices of the layers.
        record: JSON that describes the training.
    """

    language: Language
    system: str
    width: int
    slots: int
    alphabet: Array
    seen: Array
    code: Array
    input_offset: float
    sentence_ends: str
    hidden: int
    weights: tuple[Array, ...]
    record: str

    @cached_property
    def pipeline(self) -> Pipeline:
        """The component that converts text to symbols. It is not part of the stable API."""
        return _WindowPipeline(self)

    def as_system(self) -> System:
        """Return the feature system that the network was trained with, for functions that take a system."""
        return self.language.system(self.system)

    def transcribe(
        self, lines: Iterable[str], *, get_location: Locator = locate_input_line, **options: Unpack[OptionKeywords]
    ) -> list[tuple[str, ...]]:
        """Return the symbols of each of `lines`. See `Language.transcribe` for `get_location`, `options` and errors."""
        return self.pipeline.transcribe(lines, Options(**options), get_location)

    def transcribe_text(self, lines: Iterable[str], **options: Unpack[OptionKeywords]) -> list[str]:
        """Return each of `lines` as running text in IPA. See `Language.transcribe_text` for `options` and errors."""
        return self.pipeline.transcribe_text(lines, Options(**options))

    def words(self, lines: Iterable[str], **options: Unpack[OptionKeywords]) -> list[list[Word]]:
        """Return the transcribed words of each of `lines`. See `Language.words` for `options` and errors."""
        return self.pipeline.extract_words(lines, Options(**options))

    def variants(
        self,
        lines: Iterable[str],
        n: int = 10,
        *,
        get_location: Locator = locate_input_line,
        **options: Unpack[OptionKeywords],
    ) -> list[Variants]:
        """Return up to `n` variants of each of `lines`. See `Language.variants` for `get_location` and `options`."""
        return self.pipeline.list_variants(lines, n, Options(**options), get_location)

    def trace(self, line: str, **options: Unpack[OptionKeywords]) -> list[DerivationStep]:
        """Return the derivation of `line`. See `Language.trace` for `options` and errors."""
        return self.pipeline.trace_line(line, Options(**options))

    def align(self, line: str, **options: Unpack[OptionKeywords]) -> list[AlignedLetters]:
        """Return the letters of `line`, aligned with its symbols. See `Language.align` for `options` and errors."""
        return self.pipeline.align_line(line, Options(**options))


class _WindowPipeline(Pipeline):
    """Runs the network directly on the letters, without the language's spelling or rules."""

    def __init__(self, model: WindowModel) -> None:
        self._model = model

    @override
    def get_inventory(self) -> tuple[str, ...]:
        return self._model.language.pipeline.get_inventory()

    @override
    def get_marks(self) -> tuple[str, ...]:
        return self._model.language.pipeline.get_marks()

    @override
    def get_scoring_system(self) -> System:
        return self._model.as_system()

    @override
    def create_plan(self, options: Options) -> StagePlan:
        if not options.spelled or options.syllables:
            message = "a window model neither reads phonemes nor finds syllables"
            raise make_error("unsupported-model-option", None, message, "use its language instead")
        output_stages = [WithoutStress()] if options.stress is False else []
        return StagePlan(self._model.language.script, [_WindowStage(self._model), *output_stages])


@dataclass(frozen=True)
class _WindowStage:
    """Assigns the network's phonemes to each letter. A letter that did not occur in training is unread."""

    model: WindowModel

    def apply(self, utterance: Utterance) -> Utterance:
        """Return `utterance` with the phonemes whose codes are nearest to the network's outputs for each letter."""
        model = self.model
        symbols = model.language.symbols
        letters = utterance.letters
        script = letters.script
        is_unseen = (letters.ids < script.symbols.pad) & ~np.isin(script.folded[letters.ids], model.seen)
        letters = replace(letters, ids=np.where(is_unseen, script.symbols.unread, letters.ids))
        character_ids = index_characters(letters, model.alphabet, model.sentence_ends)
        line_indices = letters.find_lines(np.arange(len(character_ids)))

        system = model.as_system()
        output_code = create_phoneme_code(system, len(list_mark_ids(symbols)))
        output_ids = np.array([*system.merged, *list_mark_ids(symbols)])
        phoneme_ids = np.empty((len(character_ids), model.slots), np.int32)
        for start in range(0, len(character_ids), _BATCH_SIZE):
            indices = np.arange(start, min(start + _BATCH_SIZE, len(character_ids)))
            bits = model.code[extract_windows(character_ids, line_indices, indices, model.width, model.alphabet)]
            outputs = predict_bits(model.weights, encode_windows(bits, model.input_offset), model.hidden)
            slot_outputs = outputs[:, :-SEPARATOR_COUNT].reshape(len(indices), model.slots, -1)
            # The outputs are not thresholded first, since bits would often tie.
            phoneme_ids[indices] = output_ids[compute_hamming_distances(slot_outputs, output_code).argmin(axis=-1)]
        return assemble_utterance(letters, symbols, phoneme_ids)
