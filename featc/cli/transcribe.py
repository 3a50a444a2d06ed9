"""`featc transcribe`."""

import sys
from collections.abc import Iterable, Iterator
from typing import Annotated

import typer

from featc import limits
from featc.cli.console import print_diagnostic
from featc.cli.inputs import read_blocks
from featc.cli.loading import load_transcriber
from featc.cli.options import (
    ErrorsOption,
    InputOption,
    JsonOption,
    StressOption,
    SyllablesOption,
    TranscriberArgument,
    UsageError,
    decode_argument,
    reject_combination,
)
from featc.diagnostics import Diagnostic
lazy from featc.cli.transcription_job import Block, TranscriptionJob
lazy from featc.pipeline.transcriber import BATCH_SIZE, Options, join_lines
lazy from featc.utils.parallel import map_parallel


def transcribe_text(
    source: TranscriberArgument,
    arguments: Annotated[
        list[str] | None, typer.Argument(metavar="[TEXT...]", help="One line of text. Default: standard input.")
    ] = None,
    input_path: InputOption = None,
    segments: Annotated[bool, typer.Option("--segments", help="Separate phonemes by spaces, as in tests.")] = False,
    trace: Annotated[bool, typer.Option("--trace", help="Show each rule that applied.")] = False,
    align: Annotated[bool, typer.Option("--align", help="Show which letters gave which phonemes.")] = False,
    nbest: Annotated[
        int | None,
        typer.Option(min=1, max=limits.MAX_NBEST, help="Print this many of a lexicon model's most probable results."),
    ] = None,
    phonemes: Annotated[
        bool, typer.Option("--phonemes", help="Read the text as phonemes; run only the rules.")
    ] = False,
    stress: StressOption = None,
    syllables: SyllablesOption = False,
    variants: Annotated[
        int | None, typer.Option(min=1, max=10_000, help="Print up to this many outcomes of optional rules.")
    ] = None,
    errors: ErrorsOption = "raise",
    as_json: JsonOption = False,
) -> None:
    """Turn text into phonemes, with one line of output for each line of input."""
    if arguments:
        reject_combination("TEXT", {"--input": input_path})
    if nbest:
        reject_combination("--nbest", {"--variants": variants})
    if errors == "mark":
        reject_combination("--errors mark", {"--nbest": nbest, "--variants": variants})
    transcriber = load_transcriber(source)
    if nbest and not hasattr(transcriber, "nbest"):
        raise UsageError(f"`--nbest` requires a model from `train --lexicon`, which `{source}` is not")
    job = TranscriptionJob(
        transcriber=transcriber,
        options=Options(not phonemes, stress, syllables, errors),
        source_name="<arguments>" if arguments else str(input_path or "<stdin>"),
        segments=segments,
        trace=trace,
        align=align,
        nbest=nbest,
        variants=variants,
        as_json=as_json,
    )
    texts: Iterable[str | Diagnostic]
    if arguments:
        texts = [join_lines([decode_argument(" ".join(arguments))])]
    else:
        # Detailed output is many times larger than its input.
        texts = read_blocks(input_path, BATCH_SIZE // 16 if job.is_detailed else BATCH_SIZE)
    if not _print_transcriptions(job, _create_blocks(texts)):
        raise typer.Exit(1)


def _create_blocks(texts: Iterable[str | Diagnostic]) -> Iterator[Block]:
    """Number the blocks of text. A line that could not be read becomes an empty line with its error."""
    line_number = 1
    for text in texts:
        block = Block(line_number, "\n", text) if isinstance(text, Diagnostic) else Block(line_number, text, None)
        yield block
        line_number += block.text.count("\n")


def _print_transcriptions(job: TranscriptionJob, blocks: Iterable[Block]) -> bool:
    """Print each block's output and errors as soon as they are ready, and return whether every line succeeded."""
    has_output = False
    has_errors = False
    try:
        for output, errors in map_parallel(job.transcribe_block, blocks, _is_large_block):
            sys.stdout.buffer.write(output)
            sys.stdout.buffer.flush()
            for error in errors:
                print_diagnostic(error)
            has_output = True
            has_errors |= bool(errors)
    finally:
        if job.as_json and has_output:
            print("]")  # the first block opened the array
    if job.as_json and not has_output:
        print("[]")
    return not has_errors


def _is_large_block(block: Block) -> bool:
    return len(block.text) > BATCH_SIZE // 2
