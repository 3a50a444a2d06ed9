"""A compiled language: its data, and the documented methods, which delegate to a pipeline and an encoder."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal, Unpack, overload

lazy import jax

from featc.phonology.prosody import Segments, WithProsody
from featc.phonology.script import Script
from featc.phonology.symbols import SymbolTable
from featc.phonology.system import System, check_prosody
from featc.phonology.task import Task
from featc.phonology.template import Template
from featc.pipeline.batch import Batch
from featc.pipeline.contrasts import add_contrasts
from featc.pipeline.derivation import AlignedLetters, DerivationStep
from featc.pipeline.encoder import Segmented, SegmentEncoder, get_declared
from featc.pipeline.language_pipeline import LanguagePipeline
from featc.pipeline.padded_rules import apply_rules_padded, spell_padded
from featc.pipeline.transcriber import Locator, OptionKeywords, Options, locate_input_line
from featc.pipeline.variants import Variants
from featc.pipeline.words import Word
from featc.runtime.machine import Machine
from featc.runtime.syllabifier import Syllabifier
from featc.text.word_list import WordList
from featc.utils.arrays import Array
from featc.utils.display import Displayed
from featc.utils.pickling import Picklable
from featc.utils.strings import format_count
lazy from featc.phonology.encoding import Encoding
lazy from featc.text.normalization import TextRules


@dataclass(frozen=True)
class SourceLine:
    """A line of a `.feat` file, as a trace shows it.

    Attributes:
        file: The name of the file, without its directory.
        line: The line number, from 1.
        text: The source text.
    """

    file: str
    line: int
    text: str

    def __str__(self) -> str:
        return f"{self.file}:{self.line}  {self.text}"


@dataclass(frozen=True, eq=False, repr=False)
class Language(Displayed, Picklable):
    """A compiled language, as `featc.load` and `featc.compile` return it. It is immutable and picklable.

    Attributes:
        name: The name in the `language` line.
        symbols: The ids and names of the phonemes, marks and boundaries.
        feature_systems: The feature systems by name. The first is the default.
        script: The letters.
        spelling: The transducer from letters to phonemes.
        exceptions: The words whose phonemes replace the spelling's output.
        rules: The phonological rules, in order.
        spellings: The letters that spell each phoneme.
        lines: The source lines, by the line ids of the transducers.
        templates: The templates by name.
        tasks: The training tasks by name.
        syllabifier: The syllabifier of the block `syllables:`, if there is one.
        lexicon: The words of the lexicon files.
        text: The text normalization of the block `text:`, if there is one.
        classes: The members of each class, or `None` if they are not single phonemes.
    """

    name: str
    symbols: SymbolTable
    feature_systems: dict[str, System]
    script: Script
    spelling: Machine
    exceptions: WordList
    rules: tuple[Machine, ...]
    spellings: tuple[str, ...]
    lines: tuple[SourceLine, ...]
    templates: dict[str, Template]
    tasks: dict[str, Task]
    syllabifier: Syllabifier | None
    lexicon: WordList
    text: TextRules | None
    classes: dict[str, tuple[str, ...] | None]

    def __post_init__(self) -> None:
        # A system encodes a mark's id as the pad, and is queried by class names. Neither is stored with it.
        if self.symbols.marks or self.classes:
            systems = {
                name: replace(system, mark_count=len(self.symbols.marks), classes=self.classes)
                for name, system in self.feature_systems.items()
            }
            object.__setattr__(self, "feature_systems", systems)
        # The tokenizer's settings are not stored either.
        is_open = any(system.composing is not None for system in list(self.feature_systems.values())[:1])
        object.__setattr__(self, "symbols", add_contrasts(self.symbols, self.syllabifier, is_open=is_open))

    def __repr__(self) -> str:
        phoneme_count = format_count(len(self.phonemes), "phoneme")
        return f"<Language {self.name}: {phoneme_count}; {', '.join(self.feature_systems)}>"

    # Components

    @cached_property
    def pipeline(self) -> LanguagePipeline:
        """The component that converts text to symbols. It is not part of the stable API."""
        return LanguagePipeline(
            name=self.name,
            symbols=self.symbols,
            script=self.script,
            text_rules=self.text,
            spelling=self.spelling,
            lexicon=self.lexicon,
            exceptions=self.exceptions,
            rules=self.rules,
            syllabifier=self.syllabifier,
            source_lines=self.lines,
            default_system=next(iter(self.feature_systems.values()), None),
        )

    @cached_property
    def encoder(self) -> SegmentEncoder:
        """The component that converts text to ids and vectors. It is not part of the stable API."""
        return SegmentEncoder(self.pipeline, self.pipeline, self.feature_systems, self.templates)

    # Declarations

    @property
    def phonemes(self) -> tuple[str, ...]:
        """The phonemes, in the order of their ids."""
        return self.symbols.plain

    @cached_property
    def systems(self) -> dict[str, Encoding]:
        """Each feature system as a JAX pytree, by name. The first is the default."""
        return {name: Encoding.from_system(system) for name, system in self.feature_systems.items()}

    def system(self, name: str | None = None, *, stress: bool | None = None) -> System:
        """Return a feature system. Unlike `systems`, this does not import JAX.

        Args:
            name: The name of the system, or `None` for the default.
            stress: `True` includes hidden stress, `False` omits all stress, and `None` follows the language.

        Returns:
            The system.

        Raises:
            FeatError: If the language has no such system.

        Examples:
            >>> featc.load("turkish").system("stachowski").dimensions
            ['place', 'height', 'organs']
        """
        return self.encoder.get_system(name, stress=stress)

    def as_system(self) -> System:
        """Return the default system. Functions that take a system call this, and so accept a language."""
        return self.system()

    def rows(self) -> list[dict[str, str]]:
        """Return one row for each phoneme, with its features in the default system."""
        return self.system().rows()

    def get_segments(self, stress: bool | None = None) -> Segments:
        """Return the phonemes, alone and with each stress and tone. `stress` is as in `system`."""
        return self.system(stress=stress).segments

    def get_template(self, name: str) -> Template:
        """Return the template `name`, or raise `FeatError`."""
        return self.encoder.get_template(name)

    def get_task(self, name: str) -> Task:
        """Return the task `name`, or raise `FeatError`."""
        return get_declared("task", self.tasks, name)

    # Text to symbols

    def transcribe(
        self, lines: Iterable[str], *, get_location: Locator = locate_input_line, **options: Unpack[OptionKeywords]
    ) -> list[tuple[str, ...]]:
        """Transcribe words or sentences.

        Args:
            lines: The words or sentences.
            get_location: Returns the source location of a line, given its index, for errors.
            **options: Any of these keywords.
                `spelled=False`: the lines are phonemes, and only the rules run.
                `stress=True` or `False`: include hidden stress, or omit all stress.
                `syllables=True`: write `.` between syllables.
                `errors="mark"`: replace an unreadable word by U+FFFD, and log the error.
                `verbatim=True`: skip the text normalization of the block `text:`.

        Returns:
            The symbols of each line, with `#` between words and `##` at an inner pause.

        Raises:
            FeatError: With one diagnostic for each unreadable word.

        Examples:
            >>> featc.load("polish").transcribe(["chleb", "w domu"])
            [('x', 'l', 'ɛ', 'p'), ('v', '#', 'd', 'ɔ', 'm', 'u')]
        """
        return self.pipeline.transcribe(lines, Options(**options), get_location)

    def transcribe_text(self, lines: Iterable[str], **options: Unpack[OptionKeywords]) -> list[str]:
        """Transcribe running text.

        Args:
            lines: The words or sentences.
            **options: As in `transcribe`.

        Returns:
            Each line in IPA, with its original spaces and punctuation.

        Raises:
            FeatError: With one diagnostic for each unreadable word.

        Examples:
            >>> featc.load("polish").transcribe_text(["Chleb w domu."])
            ['xlɛb v dɔmu.']
        """
        return self.pipeline.transcribe_text(lines, Options(**options))

    def words(self, lines: Iterable[str], **options: Unpack[OptionKeywords]) -> list[list[Word]]:
        """Transcribe sentences word by word.

        Args:
            lines: The sentences.
            **options: As in `transcribe`.

        Returns:
            The words of each line, with their offsets, their phonemes and the source of those.

        Raises:
            FeatError: With one diagnostic for each unreadable word.

        Examples:
            >>> [(word.text, word.start, word.source) for word in featc.load("polish").words(["Ma 2 koty."])[0]]
            [('Ma', 0, 'rules'), ('2', 3, 'number'), ('koty', 5, 'rules')]
        """
        return self.pipeline.extract_words(lines, Options(**options))

    def variants(
        self,
        lines: Iterable[str],
        n: int = 10,
        *,
        get_location: Locator = locate_input_line,
        **options: Unpack[OptionKeywords],
    ) -> list[Variants]:
        r"""List the outcomes of the optional rules, or a listed word's lexicon entries.

        Args:
            lines: The words or sentences.
            n: The maximum number of variants of a line.
            get_location: As in `transcribe`.
            **options: As in `transcribe`.

        Returns:
            The variants of each line. The first is the result of `transcribe`.

        Raises:
            FeatError: With one diagnostic for each unreadable word.

        Examples:
            >>> casual = featc.compile("language x extends turkish\nrule r optional:\n  r -> ∅ / _ #")
            >>> casual.variants(["bir"])
            [[('b', 'i'), ('b', 'i', 'r')]]
        """
        return self.pipeline.list_variants(lines, n, Options(**options), get_location)

    def trace(self, line: str, **options: Unpack[OptionKeywords]) -> list[DerivationStep]:
        """Trace the derivation of a word or sentence.

        Args:
            line: The word or sentence.
            **options: As in `transcribe`.

        Returns:
            A step for the spelling, and one for each rule that changed the form.

        Raises:
            FeatError: If the line has an unreadable word.

        Examples:
            >>> [(step.rule, " ".join(step.form)) for step in featc.load("polish").trace("chleb")]
            [('spelling', 'x l ɛ b'), ('voicing', 'x l ɛ p')]
        """
        return self.pipeline.trace_line(line, Options(**options))

    def align(self, line: str, **options: Unpack[OptionKeywords]) -> list[AlignedLetters]:
        """Align the letters of a word or sentence with its symbols.

        Args:
            line: The word or sentence.
            **options: As in `transcribe`.

        Returns:
            The groups of letters in order, each with the symbols that it produced.

        Raises:
            FeatError: If the line has an unreadable word.

        Examples:
            >>> [(group.written, group.symbols) for group in featc.load("polish").align("rząd")]
            [('rz', ('ʐ',)), ('ą', ('ɔ', 'n')), ('d', ('t',))]
        """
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
        """Convert words to padded phoneme ids.

        Args:
            words: The words or sentences.
            template: The name of a template whose slots the phonemes fill.
            length: The length to pad each word to, for a fixed shape under `jax.jit`. A longer word is an error.
            spelled: If false, the words are finished transcriptions, on which no rule runs.
            prosody: Whether to return stress and tone too. A language with tones or shown stress requires it.
            stress: As in `system`.
            marks: Whether marks keep their ids, which word distances count. With a template, they never do.
            get_location: As in `transcribe`.

        Returns:
            The ids `(words, length)`, padded to the template, `length` or the longest word. With `prosody`, three such
            arrays: ids, stress (0, 1 for secondary, 2 for primary) and tone (from 1), both set on the nucleus.

        Raises:
            FeatError: If a word is unreadable or does not fit the template or `length`, or if `prosody` is required.

        Examples:
            >>> featc.load("turkish").ids(["al", "bak"], "cv2").shape
            (2, 4)
            >>> featc.load("turkish").ids(["al", "bak"], length=8).shape
            (2, 8)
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
        """Convert words to ids of segments, which include their stress and tone.

        Args:
            words: The words or sentences.
            system: The name of a feature system, or `None` for the default.
            template: As in `ids`.
            length: As in `ids`.
            spelled: As in `ids`.
            stress: As in `system`.
            marks: As in `ids`.
            get_location: As in `transcribe`.

        Returns:
            The ids, and the system that they index. An open system is extended by the segments that it composed.

        Raises:
            FeatError: If a word is unreadable or does not fit the template or `length`.

        Examples:
            >>> words = featc.load("ipa").segmented(["ˈt̪ʰãː", "ka"], spelled=False)
            >>> [words.system.phonemes[i] for i in words.ids[0]]
            ['t̪ʰ', 'ˈãː']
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
        """Convert words or sentences to a padded batch of vectors.

        Args:
            lines: The words or sentences.
            system: The name of a feature system, or `None` for the default.
            template: As in `ids`.
            length: As in `ids`. The rows of boundaries count toward it.
            stress: As in `system`.
            boundaries: Whether word edges and pauses get rows, with one-hot dimensions for their kinds.
            spelled: As in `ids`.
            errors: `"raise"`, or `"mark"` to encode an unreadable word as one row and set `failed` for its line.
            get_location: As in `transcribe`.

        Returns:
            The batch, whose `vectors` are `(lines, length, dimensions)`.

        Raises:
            FeatError: If a word is unreadable or does not fit the template or `length`, or if `template` is
                combined with `length` or `boundaries`.

        Examples:
            >>> batch = featc.load("polish").encode(["Kto tam?", "Ja."], boundaries=True)
            >>> batch.lengths.tolist(), batch.dimensions[-6:]
            ([8, 3], ('edge', 'comma', 'stop', 'exclamation', 'question', 'unread'))
        """
        options = Options(spelled=spelled, stress=stress, errors=errors)
        return self.encoder.encode(
            lines, system, template, options, length=length, boundaries=boundaries, get_location=get_location
        )

    # Rules under `jax.jit`

    @overload
    def spell(self, lines: Iterable[str], *, spelled: bool = ..., prosody: Literal[False] | None = ...) -> Array: ...
    @overload
    def spell(self, lines: Iterable[str], *, spelled: bool = ..., prosody: Literal[True]) -> WithProsody[Array]: ...
    @overload
    def spell(
        self, lines: Iterable[str], *, spelled: bool = ..., prosody: bool | None
    ) -> Array | WithProsody[Array]: ...
    def spell(
        self, lines: Iterable[str], *, spelled: bool = True, prosody: bool | None = None
    ) -> Array | WithProsody[Array]:
        """Convert text to the input of `apply_rules`.

        Args:
            lines: The words or sentences.
            spelled: If false, the lines are phonemes.
            prosody: As in `ids`.

        Returns:
            The padded ids `(lines, length)`, with marks and boundaries. With `prosody`, `(ids, stress, tone)`.

        Raises:
            FeatError: If a word is unreadable, or if `apply_rules` would change a final lexicon entry: ids cannot
                record that an entry is final.
        """
        check_prosody(self.get_segments(), prosody)
        return spell_padded(self.pipeline, lines, spelled=spelled, prosody=bool(prosody))

    @overload
    def apply_rules(
        self,
        ids: Array | jax.Array,
        length: int | None = ...,
        *,
        prosody: Literal[False] | None = ...,
        stress: bool | None = ...,
    ) -> jax.Array: ...
    @overload
    def apply_rules(
        self,
        ids: WithProsody[Array | jax.Array],
        length: int | None = ...,
        *,
        prosody: Literal[True],
        stress: bool | None = ...,
    ) -> WithProsody[jax.Array]: ...
    def apply_rules(
        self,
        ids: Array | jax.Array | WithProsody[Array | jax.Array],
        length: int | None = None,
        *,
        prosody: bool | None = None,
        stress: bool | None = None,
    ) -> jax.Array | WithProsody[jax.Array]:
        """Run the rules on padded ids in JAX. It works under `jax.jit`.

        Args:
            ids: The ids `(..., N)` or, with `prosody`, `(ids, stress, tone)`.
            length: The length of an output row. The default is an upper bound on what the rules can produce.
            prosody: As in `ids`.
            stress: As in `system`.

        Returns:
            The ids `(..., length)` or, with `prosody`, `(ids, stress, tone)`. A row is -1 throughout if it exceeds
            `length`, contains an invalid id, stress or tone, or keeps an abstract phoneme.

        Raises:
            FeatError: If `prosody` is required, or if the rules can grow a row so much that `length` is required.
        """
        check_prosody(self.get_segments(stress), prosody)
        return apply_rules_padded(self.pipeline, ids, length, prosody=bool(prosody), stress=stress)
