"""`featc query`."""

from typing import Annotated

import typer

import featc
from featc.cli.console import print_result
from featc.cli.loading import load_language, load_system
from featc.cli.options import JsonOption, SystemArgument, UsageError, decode_argument, reject_combination

# `-voice` and `-high` are features, not options.
CONTEXT_SETTINGS = {"ignore_unknown_options": True, "help_option_names": ["--help"]}


def query_system(
    source: SystemArgument,
    terms: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[FEATURES|PHONEMES]", help='Features and classes, as in "[C +voice]", or phonemes: p t k.'
        ),
    ] = None,
    redundant: Annotated[bool, typer.Option("--redundant", help="List the axes that can be removed.")] = False,
    implications: Annotated[bool, typer.Option("--implications", help="List the features that imply others.")] = False,
    minimal: Annotated[
        bool, typer.Option("--minimal", help="List the smallest sets of axes that distinguish all phonemes.")
    ] = False,
    rules: Annotated[
        bool,
        typer.Option(
            "--rules", help="Check whether the sets in the rules are natural classes, and list each line's pairs."
        ),
    ] = False,
    as_json: JsonOption = False,
) -> None:
    """Find natural classes: features to phonemes, and phonemes to features. With neither, analyse the axes."""
    for term in terms or ():
        if term.startswith("--"):
            raise UsageError(f"no such option: {term}")
    if rules:
        reject_combination(
            "--rules",
            {
                "FEATURES|PHONEMES": terms,
                "--redundant": redundant,
                "--implications": implications,
                "--minimal": minimal,
            },
        )
        print_result(featc.rule_classes(load_language(source)), as_json=as_json)
        return
    _, system = load_system(source)
    text = decode_argument(" ".join(terms or ()))
    answer = featc.query(system, text, redundant=redundant, minimal=minimal, implications=implications)
    print_result(answer, as_json=as_json)
