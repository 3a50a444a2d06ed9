"""A pronunciation model that was trained on a word list."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal, Unpack, overload

from featc.diagnostics import FeatError
from featc.g2p.ensemble import Ensemble, SearchConfig
from featc.g2p.pipeline import LexiconPipeline
from featc.g2p.tagger_stage import TaggerStage
from featc.g2p.vocabulary import Vocabulary
from featc.language import Language
from featc.phonology.prosody import WithProsody
from featc.phonology.system import System
from featc.pipeline.batch import Batch
from featc.pipeline.derivation import AlignedLetters, DerivationStep
from featc.pipeline.encoder import Segmented, SegmentEncoder
from featc.pipeline.transcriber import Alternative, Locator, OptionKeywords, Options, join_lines, locate_input_line
from featc.pipeline.variants import Variants
from featc.pipeline.words import Word
from featc.text.word_list import WordList
from featc.utils.arguments import validate_count, validate_strings
from featc.utils.arrays import Array
from featc.utils.pickling import Picklable
lazy from featc.phonology.encoding import Encoding


@dataclass(frozen=True, eq=False, repr=False)
class LexiconModel(Picklable):
    """A pronunciation model from `featc.train_lexicon`. It is immutable and picklable.

    The methods that involve features or syllables raise `FeatError` if the model was trained without a language.

    Attributes:
        vocabulary: The letters, the phones and the language, if there is one.
        labels: `(labels, max phones)`, the padded phone ids of each label.
        allowed: `(letters, labels)`, whether the letter had the label in training.
        forward: The weights of the taggers that propose labels, from left to right.
        backward: The weights of the taggers that rescore them, from right to left.
        training_tokens: The training words as n-gram tokens.
        search: The settings of the beam search.
        lexicon: The training words, for lookup.
        record: JSON that describes the training.
    """

    vocabulary: Vocabulary
    labels: Array
    allowed: Array
    forward: tuple[dict[str, Array], ...]
    backward: tuple[dict[str, Array], ...]
    training_tokens: Array
    search: SearchConfig
    lexicon: WordList
    record: str

    # Components

    @cached_property
    def _ensemble(self) -> Ensemble:
        return Ensemble(
            self.vocabulary, self.labels, self.allowed, self.forward, self.backward, self.training_tokens, self.search
        )

    @cached_property
    def pipeline(self) -> LexiconPipeline:
        """The component that converts text to symbols. It is not part of the stable API."""
        tagger = TaggerStage(
            vocabulary=self.vocabulary,
            get_ensemble=lambda: self._ensemble,
            labels=self.labels,
            allowed=self.allowed,
            training_tokens=self.training_tokens,
            lexicon=self.lexicon,
        )
        return LexiconPipeline(tagger)

    @cached_property
    def encoder(self) -> SegmentEncoder:
        """The component that converts text to ids and vectors. It is not part of the stable API."""
        return replace(self.language.encoder, pipeline=self.pipeline)

    # The language

    @property
    def language(self) -> Language:
        """The language over which the model was trained."""
        return self.pipeline.get_language()

    @property
    def systems(self) -> dict[str, Encoding]:
        """The language's feature systems as JAX pytrees, by name."""
        return self.language.systems

    def system(self, name: str | None = None, *, stress: bool | None = None) -> System:
        """Return the language's feature system `name`. See `Language.system` for `stress` and errors."""
        return self.language.system(name, stress=stress)

    def as_system(self) -> System:
        """Return the language's default system. Functions that take a system call this, and so accept a model."""
        return self.system()

    # Text to symbols

    def nbest(
        self, words: Iterable[str], n: int = 5, *, get_location: Locator = locate_input_line
    ) -> list[list[Alternative]]:
        """List the most probable pronunciations.

        Args:
            words: The words or sentences.
            n: The maximum number of pronunciations of each.
            get_location: Returns the source location of a word, given its index, for errors.

        Returns:
            For each word, pairs of symbols and their probability, in descending order. The first symbols are the
            result of `transcribe`.

        Raises:
            FeatError: With one diagnostic for each unreadable word.

        Examples:
            >>> model = featc.train_lexicon([("ab", "a p"), ("ba", "b a")], effort=0.01)
            >>> model.nbest(["a"], 2)
            [[(('a',), 1.0)]]
        """
        text = join_lines(validate_strings(words, "words"))
        alternatives, utterance = self.pipeline.list_alternatives(text, validate_count(n, "n"))
        if utterance.failed:
            raise FeatError(utterance.list_diagnostics(get_location))
        return alternatives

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

    # Text to arrays

    @overload
    def ids(
        self,
        words: Iterable[str],
        template: str | None = ...,
        *,
        length: int | None = ...,
        spelled: bool = ...,
        prosody: Literal[False] | None = ...,
        stress: bool | None = ...,
        marks: bool = ...,
        get_location: Locator = ...,
    ) -> Array: ...
    @overload
    def ids(
        self,
        words: Iterable[str],
        template: str | None = ...,
        *,
        length: int | None = ...,
        spelled: bool = ...,
        prosody: Literal[True],
        stress: bool | None = ...,
        marks: bool = ...,
        get_location: Locator = ...,
    ) -> WithProsody[Array]: ...
    @overload
    def ids(
        self,
        words: Iterable[str],
        template: str | None = ...,
        *,
        length: int | None = ...,
        spelled: bool = ...,
        prosody: bool | None,
        stress: bool | None = ...,
        marks: bool = ...,
        get_location: Locator = ...,
    ) -> Array | WithProsody[Array]: ...
    def ids(
        self,
        words: Iterable[str],
        template: str | None = None,
        *,
        length: int | None = None,
        spelled: bool = True,
        prosody: bool | None = None,
        stress: bool | None = None,
        marks: bool = True,
        get_location: Locator = locate_input_line,
    ) -> Array | WithProsody[Array]:
        """Convert `words` to the language's phoneme ids `(words, length)`.

        See `Language.ids` for `template`, `length`, `spelled`, `prosody`, `stress`, `marks` and `get_location`.

        Returns:
            The padded ids `(words, length)`. With `prosody`, three such arrays: ids, stress and tone.

        Raises:
            FeatError: If a word is unreadable or does not fit the template, or if `prosody` is required.
        """
        return self.encoder.to_symbol_ids(
            words,
            template,
            length=length,
            spelled=spelled,
            prosody=prosody,
            stress=stress,
            marks=marks,
            get_location=get_location,
        )

    def segmented(
        self,
        words: Iterable[str],
        system: str | None = None,
        template: str | None = None,
        *,
        length: int | None = None,
        spelled: bool = True,
        stress: bool | None = None,
        marks: bool = False,
        get_location: Locator = locate_input_line,
    ) -> Segmented:
        """Convert `words` to ids of segments, which include their stress and tone.

        See `Language.segmented` for `system`, `template`, `length`, `spelled`, `stress`, `marks` and `get_location`.

        Returns:
            The ids, and the system that they index.

        Raises:
            FeatError: If a word is unreadable or does not fit the template.
        """
        return self.encoder.segment(
            words,
            system,
            template,
            length=length,
            spelled=spelled,
            stress=stress,
            marks=marks,
            compose=True,
            get_location=get_location,
        )

    def encode(
        self,
        lines: Iterable[str],
        system: str | None = None,
        template: str | None = None,
        *,
        length: int | None = None,
        stress: bool | None = None,
        boundaries: bool = False,
        spelled: bool = True,
        errors: str = "raise",
        get_location: Locator = locate_input_line,
    ) -> Batch:
        """Convert `lines` to a padded batch of vectors.

        See `Language.encode` for `system`, `template`, `length`, `stress`, `boundaries`, `spelled`, `errors` and
        `get_location`.

        Returns:
            The batch, whose `vectors` are `(lines, length, dimensions)`.

        Raises:
            FeatError: In the same cases as `Language.encode`.
        """
        options = Options(spelled=spelled, stress=stress, errors=errors)
        return self.encoder.encode(
            lines, system, template, options, length=length, boundaries=boundaries, get_location=get_location
        )
