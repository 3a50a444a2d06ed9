"""`featc encode` and `featc decode`."""

import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import typer

import featc
from featc.cli.console import print_json
from featc.cli.inputs import LocatedWords, read_file, read_words
from featc.cli.loading import load_encoder, load_system
from featc.cli.options import (
    ErrorsOption,
    ForceOption,
    InputOption,
    JsonOption,
    MetricOption,
    PhonemesOption,
    StressOption,
    SystemArgument,
    UsageError,
    create_suffix_validator,
)
from featc.diagnostics import FeatError, Span
from featc.io.files import decode_utf8
from featc.utils.strings import escape_control_characters, normalize_nfc
lazy from featc.io.lines import split_lines
lazy from featc.io.outputs import check_output, write_output
lazy from featc.report import export

_BATCH_SUFFIXES = (".npz", ".safetensors")


def encode_words(
    source: SystemArgument,
    words: Annotated[
        list[str] | None, typer.Argument(metavar="[WORD...]", help="The words. Default: the lines of standard input.")
    ] = None,
    template: Annotated[
        str | None, typer.Option(metavar="NAME", help="Fit every word into the slots of this template.")
    ] = None,
    length: Annotated[
        int | None, typer.Option(min=1, help="Pad every word to this length. A longer word is an error.")
    ] = None,
    phonemes: PhonemesOption = False,
    stress: StressOption = None,
    input_path: InputOption = None,
    output_path: Annotated[
        Path | None,
        typer.Option(
            "-o",
            "--output",
            metavar="FILE",
            callback=create_suffix_validator(".npy", ".csv", *_BATCH_SUFFIXES),
            help="Write vectors as .npy or .csv, or a batch as .npz or .safetensors.",
        ),
    ] = None,
    boundaries: Annotated[
        bool, typer.Option("--boundaries", help="In a batch, add rows for word boundaries and pauses.")
    ] = False,
    errors: ErrorsOption = "raise",
    force: ForceOption = False,
    as_json: JsonOption = False,
) -> None:
    """Turn words into vectors: CSV with a row for each slot, or an array of words × slots × dimensions."""
    encoder, system = load_encoder(source, stress)
    if output_path and output_path.suffix.lower() in _BATCH_SUFFIXES:
        lines, get_location = read_words(words, input_path) if words else _read_lines(input_path)
        check_output(output_path, "batch", force=force)
        batch = encoder.encode(
            lines,
            system.name,
            template,
            length=length,
            stress=stress,
            boundaries=boundaries,
            spelled=not phonemes,
            errors=errors,
            get_location=get_location,
        )
        export.write_batch(output_path, batch, force=force)
        raise typer.Exit(int(batch.failed.any()))
    if boundaries or errors == "mark":
        option = "--boundaries" if boundaries else "--errors mark"
        raise UsageError(f"`{option}` requires a batch as the output: add `-o FILE.npz` or `-o FILE.safetensors`")

    lines, get_location = read_words(words, input_path, keep_empty=True)
    if output_path:
        check_output(output_path, export.get_output_kind(output_path, "table of vectors"), force=force)
    segmented = encoder.segmented(
        lines, system.name, template, length=length, spelled=not phonemes, stress=stress, get_location=get_location
    )
    if output_path and output_path.suffix.lower() == ".npy":
        export.write_vectors(output_path, segmented.system, segmented.ids, force=force)
        if not as_json:
            return
        output_path = None  # only the JSON remains
    _write_text_output(segmented.system, lines, segmented.sequences.tolist(), output_path, force=force, as_json=as_json)


def _read_lines(path: Path | None) -> LocatedWords:
    """Return every line of a text, so that the rows of a batch correspond to its lines."""
    data, name = read_file(path)
    return split_lines(decode_utf8(data, name)), lambda index: Span(name, index + 1)


def _write_text_output(
    system: featc.System,
    words: Sequence[str],
    word_ids: Sequence[Sequence[int]],
    csv_path: Path | None,
    *,
    force: bool,
    as_json: bool,
) -> None:
    """Write CSV to `csv_path`, and print JSON if `as_json` is true. With neither, print CSV."""
    words = list(map(normalize_nfc, words))
    if csv_path:
        content = export.format_vectors_csv(system, words, word_ids).encode()
        write_output(csv_path, "table of vectors", content, force=force)
    if as_json:
        print_json(export.create_vector_records(system, words, word_ids))
    elif not csv_path:
        print(export.format_vectors_csv(system, words, word_ids), end="")


def decode_vectors(
    source: SystemArgument,
    input_path: Annotated[
        Path, typer.Argument(metavar="FILE", help="A .npy file or a table, as `encode` writes; - for standard input.")
    ],
    metric: MetricOption = None,
    stress: StressOption = None,
    as_json: JsonOption = False,
) -> None:
    """Turn vectors into the nearest phonemes, one word per line. A tie is printed as ? and reported."""
    _, system = load_system(source, stress)
    decoded = featc.decode(system, read_file(input_path), metric)
    if as_json:
        print_json(decoded.rows())
    else:
        sys.stdout.writelines(escape_control_characters(" ".join(word)) + "\n" for word in decoded.words)
    if decoded.ties:
        raise FeatError(decoded.ties)
