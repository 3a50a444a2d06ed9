"""`featc derive`."""

from typing import Annotated, Literal

import typer

import featc
from featc.cli.console import print_json
from featc.cli.loading import load_language
from featc.cli.options import JsonOption, LanguageArgument, StressOption, SyllablesOption, decode_argument
lazy from featc.report.derivations import format_derivations


def derive_forms(
    source: LanguageArgument,
    forms: Annotated[list[str], typer.Argument(metavar="FORM...", help="Spelled words, or phonemes between slashes.")],
    table_format: Annotated[
        Literal["text", "markdown", "latex", "csv"], typer.Option("--format", help="The format of the table.")
    ] = "text",
    stress: StressOption = None,
    syllables: SyllablesOption = False,
    as_json: JsonOption = False,
) -> None:
    """Print a derivation table: a column for each form, and a row for each rule that changes any."""
    derivations = featc.derive(load_language(source), map(decode_argument, forms), stress=stress, syllables=syllables)
    if as_json:
        print_json(derivations.as_json())
    else:
        print(format_derivations(derivations, table_format), end="")
