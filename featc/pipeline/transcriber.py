"""The `Pipeline`, which runs a sequence of stages on batches of lines, for a language or a pronunciation model."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from math import ceil
from typing import NamedTuple, Protocol, TypedDict, runtime_checkable

from featc.diagnostics import Diagnostic, FeatError, Span, emit_diagnostics, emit_warning
from featc.ipa.tokenizer import Tokenizer
from featc.phonology.symbols import SymbolTable
from featc.phonology.system import System
from featc.pipeline import derivation
from featc.pipeline.derivation import AlignedLetters, DerivationStep
from featc.pipeline.stages import Reader, Rule, Stage
from featc.pipeline.utterance import Utterance
from featc.pipeline.variants import Variants, find_variants
from featc.pipeline.words import Word, extract_words
from featc.runtime.syllabifier import Syllabifier
from featc.utils.arguments import validate_count, validate_string, validate_strings
from featc.utils.parallel import count_cores, map_parallel

BATCH_SIZE = 1 << 20  # characters: enough to amortize NumPy's overhead, few enough to stay in the CPU cache
_VARIANT_BATCH_SIZE = 200  # lines
_MAX_DICTIONARY_VARIANTS = 100
_PUNCTUATION = ' .,;:!?…()"“”„«»'

# A pronunciation and its probability.
Alternative = tuple[tuple[str, ...], float]
# Returns the source location of the line with a given index, for diagnostics.
Locator = Callable[[int], Span]


def locate_input_line(index: int) -> Span:
    """Return the location of the line at `index` of an in-memory list. This is the default `Locator`."""
    return Span("<input>", index + 1)


@dataclass(frozen=True)
class Options:
    """The settings that select a pipeline's stages.

    Attributes:
        spelled: Whether the lines are orthographic text. If false, they are phonemes, and only the rules run.
        stress: `True` includes hidden stress, `False` omits all stress, and `None` follows the language.
        syllables: Whether to write `.` between syllables.
        errors: With `"raise"`, an unreadable word fails its line. With `"mark"`, it is replaced by U+FFFD.
        verbatim: Whether to skip the text normalization of the block `text:`.
    """

    spelled: bool = True
    stress: bool | None = None
    syllables: bool = False
    errors: str = "raise"
    verbatim: bool = False

    def __post_init__(self) -> None:
        if self.errors not in ("raise", "mark"):
            raise ValueError(f'argument `errors`: expected "raise" or "mark", got {self.errors!r}')


class OptionKeywords(TypedDict, total=False):
    """The fields of `Options`, as the keyword arguments of a public method."""

    spelled: bool
    stress: bool | None
    syllables: bool
    errors: str
    verbatim: bool


DEFAULTS = Options()


class StagePlan(NamedTuple):
    """What a pipeline runs for one value of `Options`.

    Attributes:
        reader: Splits text into letters.
        stages: The stages that follow, in order.
    """

    reader: Reader
    stages: Sequence[Stage]


class Pipeline(ABC):
    """Converts text to symbols. A subclass selects the stages, and this class batches the lines and runs them."""

    # The interface of a subclass

    @abstractmethod
    def create_plan(self, options: Options) -> StagePlan:
        """Return the reader and the stages for `options`."""

    @abstractmethod
    def get_inventory(self) -> tuple[str, ...]:
        """Return the phonemes and marks that can occur in the output."""

    @abstractmethod
    def get_marks(self) -> tuple[str, ...]:
        """Return the output symbols that are not phonemes."""

    @abstractmethod
    def get_scoring_system(self) -> System | None:
        """Return the feature system that measures the distance between a wrong phoneme and the expected one."""

    def get_tokenizer(self) -> Tokenizer:
        """Return the tokenizer that splits a lexicon's transcriptions into the output symbols."""
        symbols = self.get_language_symbols()
        if symbols is None:
            return Tokenizer(self.get_inventory())
        return Tokenizer(self.get_inventory(), symbols.contrastive, is_open=symbols.is_open)

    def get_language_symbols(self) -> SymbolTable | None:
        """Return the symbol table of the language, if there is one."""
        return None

    def get_syllabifier(self) -> Syllabifier | None:
        """Return the syllabifier of the language, if it has one."""
        return None

    def composes_segments(self, *, spelled: bool) -> bool:
        """Return whether input with this value of `spelled` is IPA, of which unlisted segments are composed."""
        return False

    def has_syllables(self) -> bool:
        """Return whether the output has syllable structure."""
        return False

    def get_source_line(self, line_id: int) -> str:
        """Return the location and text of the `.feat` line that a trace step refers to by `line_id`."""
        return ""

    def normalize_notation(self, forms: Sequence[Sequence[str]], options: Options) -> list[tuple[str, ...]]:
        """Return `forms` with stress marks, tones and breaks where the output has them under `options`."""
        return [tuple(form) for form in forms]

    def look_up_word(self, word: str, options: Options = DEFAULTS) -> list[tuple[str, ...]]:
        """Return the pronunciations that a lexicon lists for `word`, in the notation of `options`."""
        return []

    # Running the stages

    def get_plan(self, options: Options) -> StagePlan:
        """Return the cached result of `create_plan` for `options`."""
        plan = self._plans.get(options)
        if plan is None:
            plan = self.create_plan(options)
            self._plans[options] = plan
        return plan

    @cached_property
    def _plans(self) -> dict[Options, StagePlan]:
        return {}

    def run(self, text: str, options: Options = DEFAULTS, *, trace: bool = False) -> Utterance:
        """Run the stages on one batch.

        Args:
            text: Lines that each end in LF, CR LF or CR.
            options: Selects the stages.
            trace: Whether to record each stage's result.

        Returns:
            The final utterance. Lines that fail are listed in its `failed`, and raise no error.
        """
        return run_pipeline(*self.get_plan(options), text, options, trace=trace)

    def transcribe(
        self, lines: Iterable[str], options: Options, get_location: Locator = locate_input_line
    ) -> list[tuple[str, ...]]:
        """Return the symbols of each of `lines` under `options`. Errors are located by `get_location`."""
        transcriptions: list[tuple[str, ...]] = []
        for batch in self._map_batches(lines, options, Utterance.to_tuples, get_location):
            transcriptions += batch
        return transcriptions

    def transcribe_text(self, lines: Iterable[str], options: Options) -> list[str]:
        """Return each of `lines` as running text in IPA, under `options`."""
        batches = self._map_batches(lines, options, Utterance.format_running_text)
        return b"".join(batches).decode().split("\n")[:-1]

    def extract_words(self, lines: Iterable[str], options: Options) -> list[list[Word]]:
        """Return the words of each of `lines`, with their phonemes under `options`."""
        return [words for batch in self._map_batches(lines, options, extract_words) for words in batch]

    def trace_line(self, line: str, options: Options) -> list[DerivationStep]:
        """Return the derivation of `line` under `options`."""
        return derivation.derive_line(self._run_traced(line, options), 0, self.get_source_line)

    def align_line(self, line: str, options: Options) -> list[AlignedLetters]:
        """Return the alignment of the letters of `line` with its symbols under `options`."""
        return derivation.align_line(self._run_traced(line, options), 0)

    def list_variants(
        self, lines: Iterable[str], max_count: int, options: Options, get_location: Locator = locate_input_line
    ) -> list[Variants]:
        """List the outcomes of the optional rules, or a listed word's lexicon entries.

        Args:
            lines: Words or sentences.
            max_count: The maximum number of variants of a line.
            options: Selects the stages.
            get_location: Locates a line in errors.

        Returns:
            The variants of each line. The first is the result of `transcribe`.

        Raises:
            FeatError: If a line or one of its variants fails, unless `options` mark errors.
        """
        variants = self.search_variants(lines, max_count, options, get_location)
        errors = [forms.error for forms in variants if forms.error]
        if errors and options.errors == "raise":
            raise FeatError(errors)
        return variants

    def search_variants(
        self, lines: Iterable[str], max_count: int, options: Options, get_location: Locator
    ) -> list[Variants]:
        """Return `list_variants` of `lines`, `max_count`, `options` and `get_location`, with each variant's `error`."""
        lines = validate_strings(lines, "lines")
        max_count = validate_count(max_count, "n")
        transcriptions = self.transcribe(lines, options, get_location)
        reader, stages = self.get_plan(options)

        def read_lines(batch: Sequence[str]) -> Utterance:
            return Utterance.from_letters(reader.read("\n" + join_lines(batch)))

        def locate_batch_line(start: int, index: int) -> Span:
            return get_location(start + index)

        if any(isinstance(stage, Rule) and stage.machine.optional for stage in stages):
            variants: list[Variants] = []
            for start in range(0, len(lines), _VARIANT_BATCH_SIZE):
                batch = lines[start : start + _VARIANT_BATCH_SIZE]
                variants += find_variants(read_lines, stages, batch, max_count, partial(locate_batch_line, start))
        else:
            variants = [Variants([transcription]) for transcription in transcriptions]
        for index, (line, transcription) in enumerate(zip(lines, transcriptions, strict=True)):
            # A listed word has only its entries, and a line with a marked error has one form.
            entries = self.look_up_word(line.strip(), options) or self.look_up_word(line.strip(_PUNCTUATION), options)
            if entries or not variants[index]:
                variants[index] = Variants(entries[:max_count] or [transcription])
                variants[index].complete = len(entries) <= max_count
        return variants

    def list_pronunciations(self, words: list[str], max_count: int | None, options: Options) -> list[list[Alternative]]:
        """List the entries of a pronunciation dictionary.

        Args:
            words: The headwords.
            max_count: The maximum number of pronunciations of a word, or `None` for all.
            options: Selects the stages.

        Returns:
            The pronunciations of each word, with probabilities that do not depend on `max_count`.
        """
        variants = self.list_variants(words, _MAX_DICTIONARY_VARIANTS, options)
        for word, forms in zip(words, variants, strict=True):
            if not forms.complete and (max_count is None or max_count >= len(forms)):
                message = f"`{word}`: stopped at the limit, after {len(forms)} variants; any others are left out"
                emit_warning("too-many-variants", None, message)
        return [[(form, 1 / len(forms)) for form in forms[:max_count]] for forms in variants]

    def _map_batches[T](
        self,
        lines: Iterable[str],
        options: Options,
        convert: Callable[[Utterance], T],
        get_location: Locator = locate_input_line,
    ) -> Iterator[T]:
        lines = validate_strings(lines, "lines")
        return map_batches(lambda text: self.run(text, options), lines, convert, get_location)

    def _run_traced(self, line: str, options: Options) -> Utterance:
        utterance = self.run(join_lines([validate_string(line, "line")]), options, trace=True)
        if utterance.failed:
            raise FeatError(utterance.list_diagnostics(locate_input_line))
        return utterance


@runtime_checkable
class Transcriber(Protocol):
    """A language or a pronunciation model: an object that converts text to phonemes."""

    @property
    def pipeline(self) -> Pipeline:
        """The pipeline to which its methods delegate."""

    def transcribe(self, lines: Iterable[str], *, get_location: Locator = ...) -> list[tuple[str, ...]]:
        """Return the symbols of each of `lines`. Errors are located by `get_location`."""


def run_pipeline(
    reader: Reader, stages: Iterable[Stage], text: str, options: Options = DEFAULTS, *, trace: bool = False
) -> Utterance:
    """Run a sequence of stages on one batch.

    Args:
        reader: Splits the text into letters.
        stages: The stages, in order. After each, the words that it failed are replaced by pauses.
        text: Lines that each end in LF, CR LF or CR.
        options: Only its `errors` is used.
        trace: Whether to record each stage's result.

    Returns:
        The final utterance. Lines that fail are listed in its `failed`, and raise no error.
    """
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    utterance = Utterance.from_letters(reader.read("\n" + text), trace=trace)
    for stage in stages:
        previous_unread = utterance.unread_indices
        utterance = stage.apply(utterance)
        if utterance.unread_indices is not previous_unread:
            utterance = utterance.replace_failed_with_pauses()
    return utterance.mark_errors() if options.errors == "mark" else utterance


def join_lines(lines: Sequence[str]) -> str:
    """Return a text with exactly one line for each of `lines`. An LF or a CR within a string becomes a space."""
    text = "\n".join([*lines, ""])
    if text.count("\n") != len(lines):
        text = "".join(line.replace("\n", " ") + "\n" for line in lines)
    return text.replace("\r", " ")


def map_batches[T](
    run: Callable[[str], Utterance],
    lines: Sequence[str],
    convert: Callable[[Utterance], T],
    get_location: Locator = locate_input_line,
) -> Iterator[T]:
    """Split lines into batches, and process those in parallel.

    Args:
        run: Runs a pipeline on the text of one batch.
        lines: All lines.
        convert: Extracts the result from a batch's utterance.
        get_location: Locates a line in diagnostics.

    Yields:
        The result of each batch, in order. There is at least one.

    Raises:
        FeatError: After the last batch, with the errors of all failed lines. Marked errors are only logged.
    """
    character_count = len(lines) + sum(map(len, lines))
    is_one_batch = character_count < BATCH_SIZE // 4
    lines_per_batch = len(lines)
    if not is_one_batch:
        # Every core gets the same number of batches.
        batch_count = count_cores() * ceil(character_count / BATCH_SIZE / count_cores())
        lines_per_batch = ceil(len(lines) / batch_count)

    def process_batch(start: int) -> tuple[T, list[Diagnostic], bool]:
        utterance = run(join_lines(lines[start : start + lines_per_batch]))
        diagnostics = utterance.list_diagnostics(lambda line: get_location(start + line))
        return convert(utterance), diagnostics, utterance.marks_errors

    errors: list[Diagnostic] = []
    results = [process_batch(0)] if is_one_batch else map_parallel(process_batch, range(0, len(lines), lines_per_batch))
    for result, diagnostics, are_marked in results:
        # Emitted here rather than in the worker threads, so that they are in the order of the lines.
        if are_marked:
            emit_diagnostics(diagnostics)
        else:
            errors += diagnostics
        yield result
    if errors:
        raise FeatError(errors)
