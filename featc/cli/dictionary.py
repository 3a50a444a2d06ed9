"""`featc dictionary`."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated, Literal

import typer

import featc
from featc.cli.console import print_stderr
from featc.cli.inputs import read_words
from featc.cli.loading import load_transcriber
from featc.cli.options import ForceOption, StressOption, TranscriberArgument
from featc.diagnostics import FeatError
from featc.utils.strings import format_count
lazy from featc.analysis.dictionary import find_format_error
lazy from featc.io.outputs import check_output


def write_dictionary(
    source: TranscriberArgument,
    words_path: Annotated[Path, typer.Argument(metavar="WORDS", help="A word list; - for standard input.")],
    output_path: Annotated[
        Path | None, typer.Option("-o", "--output", metavar="FILE", help="The file to write. Default: standard output.")
    ] = None,
    variants: Annotated[
        int | None, typer.Option(min=1, max=100, help="The maximum number of pronunciations of a word.")
    ] = None,
    file_format: Annotated[
        Literal["tsv", "mfa", "kaldi", "cmudict"],
        typer.Option("--format", help="The format; `mfa` is the Montreal Forced Aligner's."),
    ] = "tsv",
    stress: StressOption = None,
    force: ForceOption = False,
) -> None:
    """Write a pronouncing dictionary for an aligner or a recogniser."""
    transcriber = load_transcriber(source)
    words, get_location = read_words(None, words_path)
    check_output(output_path, "dictionary", force=force)
    # Entries that the format cannot hold are reported at the end, so that the others are still written.
    errors = []
    valid_indices = []
    for index, word in enumerate(words):
        if error := find_format_error(word, file_format):
            errors.append(replace(error, span=get_location(index)))
        else:
            valid_indices.append(index)
    dictionary = featc.dictionary(
        transcriber,
        [words[index] for index in valid_indices],
        variants,
        stress=stress,
        get_location=lambda index: get_location(valid_indices[index]),
    )
    if output_path:
        dictionary.save(output_path, file_format, force=force)
        print_stderr(f"wrote {output_path}: {format_count(len(dictionary.words), 'word')}")
    else:
        print(dictionary.text(file_format), end="")
    if errors or dictionary.left_out:
        raise FeatError([*errors, *dictionary.left_out])
