"""The `SegmentEncoder`, which converts the output of a pipeline to ids and feature vectors."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import Protocol, runtime_checkable

import numpy as np

from featc import limits
from featc.diagnostics import Diagnostic, FeatError, make_error, make_unknown_name_diagnostic
from featc.phonology.prosody import Segments, WithProsody
from featc.phonology.symbols import SymbolTable
from featc.phonology.system import System, check_prosody
from featc.phonology.template import Template
from featc.pipeline.batch import Batch, assemble_batch, extract_rows, take_rows
from featc.pipeline.language_pipeline import LanguagePipeline
from featc.pipeline.open_inventory import LISTED, OpenInventory
from featc.pipeline.transcriber import (
    Locator,
    Options,
    StagePlan,
    Transcriber,
    locate_input_line,
    map_batches,
    run_pipeline,
)
from featc.pipeline.utterance import Utterance
from featc.runtime.association import get_associator
from featc.runtime.dispatch import select_backend
from featc.utils.arguments import validate_count, validate_strings
from featc.utils.arrays import (
    Array,
    Ragged,
    check_padding,
    concatenate_ranges,
    find_unique_rows,
    is_padding_excessive,
    pad_flat,
)
from featc.utils.interface import format_option
from featc.utils.strings import normalize_nfc


@dataclass(frozen=True)
class Segmented:
    """Words as sequences of segment ids.

    Attributes:
        system: A feature system with one row and one name for each segment.
        segments: The phonemes with each stress and tone, followed by any composed segments.
        sequences: The segment ids of each word, without padding unless `slot_count` is set.
        get_location: Returns the source location of a word, given its index.
        slot_count: The number of slots of the template, or the fixed length, if one was applied.
    """

    system: System
    segments: Segments
    sequences: Ragged
    get_location: Locator = field(default=locate_input_line, repr=False)
    slot_count: int | None = None

    @property
    def ids(self) -> Array:
        """The segment ids `(words, length)`, padded to `slot_count` or else to the longest word."""
        if self.slot_count is not None:
            return self.sequences.flat.reshape(len(self.sequences.lengths), self.slot_count)
        check_padding(self.sequences.lengths, self.get_location)
        return self.sequences.to_padded(self.segments.pad)

    @property
    def vectors(self) -> Array:
        """The vectors `(segments, dimensions)` of all words, concatenated without padding."""
        return take_rows(self.system.float_vectors, self.sequences.flat)


class PhonemePipeline(Protocol):
    """A pipeline whose output can be in a language's symbol ids."""

    def create_phoneme_plan(self, options: Options) -> StagePlan:
        """Return the stages for `options` that end in the language's ids, with stress and tone as prosody bits.

        Unspelled input is a finished transcription, so no rule runs on it.
        """


@dataclass(frozen=True, eq=False, repr=False)
class SegmentEncoder:
    """Converts text to segment ids and vectors. `SymbolTable` describes the id spaces.

    Attributes:
        pipeline: Transcribes the text: the language's pipeline, or that of a model over the language.
        language_pipeline: The language's pipeline, which defines the symbols and the syllables.
        systems: The feature systems by name. The first is the default.
        templates: The templates by name.
    """

    pipeline: PhonemePipeline
    language_pipeline: LanguagePipeline
    systems: Mapping[str, System]
    templates: Mapping[str, Template]

    @property
    def symbols(self) -> SymbolTable:
        """The language's symbol table."""
        return self.language_pipeline.symbols

    def get_system(self, name: str | None = None, *, stress: bool | None = None) -> System:
        """Return the feature system `name` or the default one, with or without `stress`.

        Raises:
            FeatError: If the language has no such system.
        """
        if isinstance(name, System) or (name and ":" in name and name not in self.systems):
            raise make_error(
                "foreign-system",
                None,
                f"`{self.language_pipeline.name}` encodes only by its own systems, given by name",
                "for another language's, transcribe the words, and let that language encode the transcriptions",
            )
        return get_declared("system", self.systems, name or next(iter(self.systems))).with_stress(stress)

    def get_template(self, name: str) -> Template:
        """Return the template `name`, or raise `FeatError`."""
        return get_declared("template", self.templates, name)

    def segment(
        self,
        words: Iterable[str],
        system: str | None = None,
        template: str | None = None,
        *,
        length: int | None = None,
        spelled: bool = True,
        stress: bool | None = None,
        verbatim: bool = False,
        marks: bool = False,
        compose: bool = False,
        get_location: Locator = locate_input_line,
    ) -> Segmented:
        """Convert words to segment ids.

        Args:
            words: Words or sentences.
            system: The name of a feature system, or `None` for the default.
            template: The name of a template whose slots the segments fill.
            length: The length to pad each word to.
            spelled: As in `Options`.
            stress: As in `Options`.
            verbatim: As in `Options`.
            marks: Whether to keep the marks. A template never does.
            compose: Whether an open system is extended by the unlisted segments of transcriptions.
            get_location: Locates a word in errors.

        Returns:
            The ids, and the system that they index.
        """
        words = validate_strings(words, "words")
        length = _validate_length(length, template)
        feature_system = self.get_system(system, stress=stress)
        options = Options(spelled=spelled, stress=stress, verbatim=verbatim)
        inventory = self._get_open_inventory(feature_system, options) if compose else None
        extract = partial(_extract_sequences, symbols=self.symbols, marks=marks and not template)
        segmented = self._read_segments(words, feature_system, options, get_location, inventory, extract)
        sequences = segmented.sequences
        if length is not None:
            _check_lengths(sequences.lengths, length, words, get_location)
            slots = pad_flat(sequences.flat, sequences.lengths, segmented.segments.pad, length)
        elif template is not None:
            slots = self.apply_template(sequences, template, words, get_location, segmented.segments)
        else:
            return segmented
        word_count, slot_count = slots.shape
        return replace(
            segmented, sequences=Ragged(slots.ravel(), np.full(word_count, slot_count)), slot_count=slot_count
        )

    def to_symbol_ids(
        self,
        words: Iterable[str],
        template: str | None,
        *,
        length: int | None,
        spelled: bool,
        prosody: bool | None,
        stress: bool | None,
        marks: bool,
        get_location: Locator,
    ) -> Array | WithProsody[Array]:
        """Convert words to padded symbol ids.

        Args:
            words: Words or sentences.
            template: The name of a template whose slots the phonemes fill.
            length: The length to pad each word to.
            spelled: As in `Options`.
            prosody: Whether to return stress and tone too. `None` is an error if the language has either.
            stress: As in `Options`.
            marks: Whether to keep the marks. A template never does.
            get_location: Locates a word in errors.

        Returns:
            The ids `(words, length)` or, with `prosody`, three such arrays: ids, stress and tone.
        """
        segments = self.get_system(stress=stress).segments
        check_prosody(segments, prosody)
        segment_ids = self.segment(
            words,
            template=template,
            length=length,
            spelled=spelled,
            stress=stress,
            marks=marks,
            get_location=get_location,
        ).ids
        if segments.are_phonemes and not prosody:
            return segment_ids
        ids, stresses, tones = self.symbols.split_segment_ids(segment_ids, segments)
        return (ids, stresses, tones) if prosody else ids

    def encode(
        self,
        lines: Iterable[str],
        system: str | None,
        template: str | None,
        options: Options,
        *,
        length: int | None,
        boundaries: bool,
        get_location: Locator,
    ) -> Batch:
        """Convert lines to a padded batch of vectors.

        Args:
            lines: Words or sentences.
            system: The name of a feature system, or `None` for the default.
            template: The name of a template whose slots the segments fill.
            options: Selects the stages.
            length: The number of rows to pad each line to.
            boundaries: Whether word edges and pauses get rows.
            get_location: Locates a line in errors.

        Returns:
            The batch.

        Raises:
            FeatError: If `template` is combined with `length` or `boundaries`, or a line cannot be encoded.
        """
        if template and boundaries:
            message = "`template` cannot be combined with `boundaries`: a template has no slots for boundaries"
            raise make_error("conflicting-options", None, message, "leave out one of the two")
        lines = validate_strings(lines, "lines")
        length = _validate_length(length, template)
        feature_system = self.get_system(system, stress=options.stress)
        inventory = self._get_open_inventory(feature_system, options)
        extract = partial(extract_rows, pad=feature_system.segments.pad, boundaries=boundaries)
        segmented = self._read_segments(lines, feature_system, options, get_location, inventory, extract)
        rows = segmented.sequences
        if template:
            rows, mask = self._fit_rows_to_template(rows, template, lines, get_location, segmented.segments)
        else:
            dimension_count = len(segmented.system.dimension_names)
            if length is None:
                check_padding(rows.lengths, get_location, dimension_count)
                length = int(rows.lengths.max(initial=0))
            else:
                _check_lengths(rows.lengths, length, lines, get_location, dimension_count)
            mask = np.arange(length) < rows.lengths[:, None]
        return assemble_batch(rows, mask, segmented.system, segmented.segments, self.symbols, boundaries=boundaries)

    def apply_template(
        self, ids: Ragged, template: str, words: Sequence[str], get_location: Locator, segments: Segments
    ) -> Array:
        """Put segment ids in the slots of a template.

        Args:
            ids: The segment ids of each word.
            template: The name of the template.
            words: The words, for errors.
            get_location: Locates a word in errors.
            segments: The segments that `ids` index.

        Returns:
            The ids `(words, slots)`, with the pad in empty slots.

        Raises:
            FeatError: If a word does not fit and the template does not truncate.
        """
        declared = self.get_template(template)
        # A slot accepts a segment if it accepts the segment's phoneme.
        slots, overflow_ids = replace(declared, fits=declared.fits[:, segments.parts[:-1, 0]]).fill(ids)
        if declared.truncate or (overflow_ids < 0).all():
            return slots
        pattern = " ".join(declared.slots)
        raise FeatError(
            Diagnostic(
                "template-overflow",
                get_location(index),
                f"`{normalize_nfc(words[index])}` does not fit the template `{template}` ({pattern}): "
                f"no slot is left for `{segments.names[overflow_ids[index]]}`",
                "give the template more slots, or end it with `, truncate`",
            )
            for index in np.flatnonzero(overflow_ids >= 0).tolist()
        )

    def _fit_rows_to_template(
        self, rows: Ragged, template: str, lines: Sequence[str], get_location: Locator, segments: Segments
    ) -> tuple[Ragged, Array]:
        """Return the rows that a template keeps, and the mask `(lines, slots)` of the slots that they fill.

        A line with an unread word keeps only the row of the first such word.
        """
        unread_rows = np.flatnonzero(rows.flat[:, 0] > segments.pad)
        unread_lines = np.searchsorted(np.cumsum(rows.lengths), unread_rows, "right")
        failed_lines, first_indices = np.unique(unread_lines, return_index=True)
        starts = rows.starts
        starts[failed_lines] = unread_rows[first_indices]
        lengths = rows.lengths.copy()
        lengths[failed_lines] = 0
        segment_ids = Ragged(rows.flat[concatenate_ranges(starts, lengths), 0], lengths)
        mask = self.apply_template(segment_ids, template, lines, get_location, segments) != segments.pad
        lengths[failed_lines] = 1
        mask[failed_lines, 0] = True
        kept_rows = Ragged(rows.flat[concatenate_ranges(starts, lengths)], lengths)
        return kept_rows.truncate(mask.sum(axis=1), from_right=self.get_template(template).right), mask

    def _get_open_inventory(self, system: System, options: Options) -> OpenInventory | None:
        """Return the cache of composed segments, or `None` unless `system` is open and the input is transcriptions."""
        # To a language without a spelling, all text is a transcription.
        lacks_spelling = self.pipeline is self.language_pipeline and not self.language_pipeline.script.letters
        if system.composing is None or (options.spelled and not lacks_spelling):
            return None
        return self.language_pipeline.get_open_inventory(system)

    def _get_phoneme_plan(self, options: Options) -> StagePlan:
        if options not in self._phoneme_plans:
            self._phoneme_plans[options] = self.pipeline.create_phoneme_plan(options)
        return self._phoneme_plans[options]

    @cached_property
    def _phoneme_plans(self) -> dict[Options, StagePlan]:
        return {}

    def _read_segments(
        self,
        lines: Sequence[str],
        system: System,
        options: Options,
        get_location: Locator,
        inventory: OpenInventory | None,
        extract: Callable[[Utterance, Array], Ragged],
    ) -> Segmented:
        """Return what `extract` makes of each batch and its segment ids: ids, or rows that start with an id."""
        if inventory is None:
            plan = self._get_phoneme_plan(options)
        else:
            plan = self.language_pipeline.create_composing_plan(inventory, options)

        def convert_batch(utterance: Utterance) -> Ragged:
            return extract(utterance, self._compute_segment_ids(utterance, system.segments, options, inventory))

        run = partial(run_pipeline, *plan, options=options)
        rows = Ragged.concatenate(list(map_batches(run, lines, convert_batch, get_location)))
        if inventory is None:
            return Segmented(system.segment_system, system.segments, rows, get_location)
        # Composed segments precede the pad, so their ids are final only when all batches have been read.
        extended_system, segments = inventory.get_extended_system()
        ids = rows.flat if rows.flat.ndim == 1 else rows.flat[:, 0]
        listed_count = system.segments.pad
        shifted_ids = ids + (ids >= listed_count) * np.int32(len(segments.composed))
        ids[:] = np.where(ids < 0, listed_count - 1 - ids, shifted_ids)
        return Segmented(extended_system, segments, rows, get_location)

    def _compute_segment_ids(
        self, utterance: Utterance, segments: Segments, options: Options, inventory: OpenInventory | None
    ) -> Array:
        """Return the segment id of each symbol of the stream. Composed segments count down from -1."""
        syllabifier = self.language_pipeline.syllabifier
        symbol_ids = np.asarray(utterance.stream.symbols, np.int32)
        segment_ids = symbol_ids
        prosody_bits = None
        if syllabifier and not segments.are_phonemes:
            prosody_mask = self.language_pipeline.get_prosody_mask(options)
            backend = select_backend(symbol_ids)
            associator = get_associator(syllabifier, self.symbols.prosody)
            prosody_bits = associator.compute_nucleus_bits(utterance.stream, backend) & prosody_mask
            segment_ids = self.symbols.to_segment_ids(symbol_ids, prosody_bits, segments)
        if inventory is None or utterance.composed is None:
            return segment_ids
        is_phoneme = symbol_ids < self.symbols.pad
        composed_ids = np.where(is_phoneme, utterance.composed[utterance.stream.letter_indices], LISTED)
        if prosody_bits is not None and len(indices := np.flatnonzero((composed_ids != LISTED) & (prosody_bits > 0))):
            pairs = np.column_stack([composed_ids[indices], prosody_bits[indices]])
            unique_indices, inverse = find_unique_rows(pairs)
            prosodic_ids = [inventory.add_prosody(*pair) for pair in pairs[unique_indices].tolist()]
            composed_ids[indices] = np.array(prosodic_ids)[inverse]
        return np.asarray(np.where(composed_ids == LISTED, segment_ids, -1 - composed_ids))


@runtime_checkable
class Encoder(Transcriber, Protocol):
    """A language or a lexicon model: a transcriber whose phonemes have feature vectors."""

    @property
    def encoder(self) -> SegmentEncoder:
        """The encoder to which its methods delegate."""

    def system(self, name: str | None = None, *, stress: bool | None = None) -> System:
        """Return the feature system `name` or the default one, with or without `stress`."""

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
        get_location: Locator = ...,
    ) -> Segmented:
        """Convert `words` to segment ids.

        See `Language.segmented` for `system`, `template`, `length`, `spelled`, `stress`, `marks` and `get_location`.
        """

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
        get_location: Locator = ...,
    ) -> Batch:
        """Convert `lines` to a padded batch of vectors.

        See `Language.encode` for `system`, `template`, `length`, `stress`, `boundaries`, `spelled`, `errors` and
        `get_location`.
        """


def get_declared[T](kind: str, declarations: Mapping[str, T], name: str) -> T:
    """Return the item of `declarations` with this `name`, as typed or in NFC.

    Raises:
        FeatError: If there is none. The message calls the item a `kind`.
    """
    if name in declarations:
        return declarations[name]
    if normalize_nfc(name) not in declarations:
        raise FeatError([make_unknown_name_diagnostic(None, kind, name, declarations)])
    return declarations[normalize_nfc(name)]


def _validate_length(length: int | None, template: str | None) -> int | None:
    """Return the argument `length`, which must be positive and excludes `template`."""
    if length is None:
        return None
    if template is not None:
        message = f"{format_option('length')} cannot be combined with {format_option('template')}"
        raise make_error("conflicting-options", None, message, "a template already fixes the length")
    return validate_count(length, "length")


def _check_lengths(
    lengths: Array, length: int, words: Sequence[str], get_location: Locator, dimension_count: int = 1
) -> None:
    """Refuse each of `words` whose entry in `lengths` exceeds `length`, and a `length` that would exhaust memory."""
    if long_indices := np.flatnonzero(lengths > length).tolist():
        hint = f"pass {format_option('length', int(lengths.max()))} or more"
        raise FeatError(
            Diagnostic(
                "length-overflow",
                get_location(index),
                f"`{normalize_nfc(words[index])}` has {lengths[index]:,} symbols, but the length is {length:,}",
                hint,
            )
            for index in long_indices
        )
    if is_padding_excessive(lengths, length, dimension_count):
        message = f"the rows would be padded to {length:,} symbols; the limit is {limits.MAX_PADDED_CELLS:,} cells"
        raise make_error("too-much-padding", None, message, f"reduce {format_option('length')}, or use smaller batches")


def _extract_sequences(utterance: Utterance, segment_ids: Array, *, symbols: SymbolTable, marks: bool) -> Ragged:
    """Return the `segment_ids` of each line's phonemes and, with `marks`, of its marks."""
    symbol_ids = utterance.stream.symbols
    is_kept = symbol_ids < symbols.pad
    if marks and symbols.marks:
        is_kept |= (symbol_ids >= symbols.mark_ids.start) & (symbol_ids < symbols.mark_ids.stop)
    return utterance.split_by_line(segment_ids, is_kept)
