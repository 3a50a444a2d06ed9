"""Transcribes a block of lines into the output of `featc transcribe`."""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from featc.diagnostics import Diagnostic, Span, emit_warning
from featc.pipeline.transcriber import Locator, Options, Transcriber
from featc.pipeline.utterance import Utterance
from featc.utils.strings import escape_control_characters, normalize_nfc
lazy from featc.report.transcription import format_alignment, format_trace, iterate_records


class Block(NamedTuple):
    """Consecutive lines of the input.

    Attributes:
        first_line_number: The number of the first line, from 1.
        text: The lines, each ending in a newline.
        read_error: If a line could not be read, the error. `text` is then one empty line.
    """

    first_line_number: int
    text: str
    read_error: Diagnostic | None


@dataclass(frozen=True)
class TranscriptionJob:
    """The settings of one `featc transcribe` command. The attributes after `source_name` are its options.

    Attributes:
        transcriber: The language or model.
        options: The options of its pipeline.
        source_name: The name of the input in diagnostics.
    """

    transcriber: Transcriber
    options: Options
    source_name: str
    segments: bool
    trace: bool
    align: bool
    nbest: int | None
    variants: int | None
    as_json: bool

    @property
    def is_detailed(self) -> bool:
        """Whether the output has more than the transcriptions, and so is formatted line by line."""
        return bool(self.trace or self.align or self.nbest or self.variants or self.as_json)

    def transcribe_block(self, block: Block) -> tuple[bytes, list[Diagnostic]]:
        """Return the UTF-8 output for `block`, and the errors of its lines. JSON lacks only its final `]`."""
        utterance = self.transcriber.pipeline.run(block.text, self.options, trace=self.trace or self.align)

        def get_location(line: int) -> Span:
            return Span(self.source_name, block.first_line_number + line)

        errors_by_line = utterance.group_diagnostics_by_line(get_location)
        if block.read_error:
            errors_by_line[0] = [block.read_error]
        alternatives = self._list_alternatives(block.text, errors_by_line, get_location)
        if self.variants:
            errors_by_line |= {line: [forms.error] for line, forms in enumerate(alternatives) if forms.error}
        errors = [error for line in sorted(errors_by_line) for error in errors_by_line[line]]
        if not self.is_detailed:
            return self._format_transcriptions(utterance), errors
        if self.as_json:
            prefix = "[" if block.first_line_number == 1 else ",\n"
            output = prefix + ",\n".join(self._format_records(utterance, errors_by_line, alternatives))
        else:
            output = "".join(line + "\n" for line in self._format_lines(utterance, block.text, alternatives))
        return output.encode(), errors

    def _format_transcriptions(self, utterance: Utterance) -> bytes:
        return utterance.format_segments() if self.segments else utterance.format_running_text()

    def _list_alternatives(
        self, text: str, errors_by_line: Mapping[int, list[Diagnostic]], get_location: Locator
    ) -> Sequence[Any]:
        """Return the result of `--nbest` or `--variants` for each line, or an empty list without those options."""
        pipeline: Any = self.transcriber.pipeline
        alternatives = []
        if self.nbest:
            alternatives, _ = pipeline.list_alternatives(text, self.nbest, self.options)
        elif self.variants:
            lines = ["" if index in errors_by_line else line for index, line in enumerate(text.split("\n")[:-1])]
            alternatives = pipeline.search_variants(lines, self.variants, self.options, get_location)
        return alternatives

    def _format_records(
        self, utterance: Utterance, errors_by_line: Mapping[int, list[Diagnostic]], alternatives: Sequence[Any]
    ) -> Iterator[str]:
        """Yield a JSON object for each line of `utterance`, with its alternatives and its first error."""
        records = iterate_records(self.transcriber, utterance, with_alignment=self.align, with_trace=self.trace)
        for line, record in enumerate(records):
            if self.variants:
                record["variants"] = alternatives[line]
                record["more_variants"] = not alternatives[line].complete
            elif self.nbest:
                record["nbest"] = [
                    {"phonemes": phonemes, "probability": probability} for phonemes, probability in alternatives[line]
                ]
            if line in errors_by_line:
                record["error"] = errors_by_line[line][0].message
            yield json.dumps(record, ensure_ascii=False)

    def _format_lines(self, utterance: Utterance, text: str, alternatives: Sequence[Any]) -> Iterator[str]:
        transcriptions = self._format_transcriptions(utterance).decode().split("\n")[:-1]
        for line, (input_line, transcription) in enumerate(zip(text.split("\n"), transcriptions, strict=False)):
            if transcription and (self.variants or self.nbest):
                yield from self._format_alternatives(normalize_nfc(input_line), alternatives[line])
            else:
                yield format_alignment(utterance, line) if self.align else transcription
            if transcription and self.trace:
                yield format_trace(self.transcriber, utterance, line)

    def _format_alternatives(self, input_line: str, alternatives: Any) -> Iterator[str]:
        label = escape_control_characters(input_line)
        if self.nbest:
            yield from (f"{label}\t{' '.join(phonemes)}\t{probability:.4g}" for phonemes, probability in alternatives)
            return
        yield from (f"{label}\t{' '.join(phonemes)}" for phonemes in alternatives)
        if not alternatives.complete:
            # A list that is shorter than requested was cut by a limit of the search.
            verb = "has" if len(alternatives) == self.variants else "may have"
            emit_warning("variants-truncated", None, f"`{input_line}` {verb} more variants than these")
