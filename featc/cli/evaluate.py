"""`featc eval`."""

from pathlib import Path
from typing import Annotated

import typer

import featc
from featc.cli.console import print_result
from featc.cli.inputs import read_file
from featc.cli.loading import load_transcriber
from featc.cli.options import JsonOption, PickOption, TopOption, TranscriberArgument


def evaluate_pronunciations(
    source: TranscriberArgument,
    lexicon_path: Annotated[Path, typer.Argument(metavar="LEXICON", help="A word and its phones on each row.")],
    pick: PickOption = None,
    phonemes: Annotated[
        bool, typer.Option("--phonemes", help="Read the words as underlying forms, not spellings.")
    ] = False,
    top: TopOption = 10,
    as_json: JsonOption = False,
) -> None:
    """Score pronunciations on a lexicon, and show the most frequent errors."""
    evaluation = featc.evaluate(load_transcriber(source), read_file(lexicon_path), pick=pick, spelled=not phonemes)
    print_result(evaluation, top, as_json=as_json)
