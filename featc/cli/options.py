"""The arguments and options that several commands share, and the errors for invalid combinations."""

import os
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Annotated, Literal, override

import typer

from featc.diagnostics import FeatError
from featc.utils.strings import format_names
lazy from featc.phonology.integer_ranges import parse_integer_ranges


class UsageError(typer.BadParameter):
    """An invalid combination of arguments. The command exits with status 2."""

    @override
    def format_message(self) -> str:
        return self.message


def reject_combination(option: str, other_options: Mapping[str, object]) -> None:
    """Check that `option` is not combined with any of `other_options`, which maps names to parsed values.

    Raises:
        UsageError: If any of the values is true. The message names those options.
    """
    conflicts = [name for name, value in other_options.items() if value]
    if conflicts:
        raise UsageError(f"`{option}` cannot be combined with {format_names(conflicts)}")


def require_option(required_option: str, dependent_options: Mapping[str, object]) -> None:
    """Check, when `required_option` is absent, that so are `dependent_options`, which maps names to parsed values.

    Raises:
        UsageError: If any of the values is true. The message names the first such option.
    """
    for name, value in dependent_options.items():
        if value:
            raise UsageError(f"`{name}` requires `{required_option}`")


def create_suffix_validator(*suffixes: str) -> Callable[[Path | None], Path | None]:
    """Return an option callback that checks that a path has one of `suffixes`.

    Raises:
        typer.BadParameter: When the callback gets a path with another suffix.
    """

    def validate_suffix(path: Path | None) -> Path | None:
        if path and path.suffix.lower() not in suffixes:
            raise typer.BadParameter(f"expected a {', '.join(suffixes[:-1])} or {suffixes[-1]} file, got `{path}`")
        return path

    return validate_suffix


def decode_argument(argument: str) -> str:
    """Return the bytes of the command-line `argument` decoded as UTF-8, whatever the locale's encoding is."""
    return os.fsencode(argument).decode("utf-8", "surrogateescape")


def parse_names(values: list[str] | None) -> list[str]:
    """Return the names in the `values` of a repeatable option, each a list separated by commas or spaces."""
    return decode_argument(" ".join(values or [])).replace(",", " ").split()


def parse_integers(values: list[str] | None, option_name: str) -> tuple[int, ...]:
    """Parse a repeatable option of integers and ranges, such as `8,12,20..22`.

    Args:
        values: The text of each occurrence, or None.
        option_name: The option's name, without dashes.

    Returns:
        The integers.

    Raises:
        typer.BadParameter: If the text is invalid, or a number is out of range.
    """
    try:
        return parse_integer_ranges(" ".join(values), option_name, None) if values else ()
    except FeatError as error:
        (diagnostic,) = error.diagnostics
        raise typer.BadParameter(f"{diagnostic.message}; {diagnostic.hint}", param_hint=f"--{option_name}") from None


LanguageArgument = Annotated[
    str, typer.Argument(metavar="LANG", help="A shipped language, a .feat file or a built file.")
]
SystemArgument = Annotated[
    str, typer.Argument(metavar="LANG[:SYSTEM]", help="A language, and one of its systems; by default, the first.")
]
TranscriberArgument = Annotated[str, typer.Argument(metavar="LANG|MODEL", help="A language, or a pronunciation model.")]

InputOption = Annotated[
    Path | None, typer.Option("-i", "--input", metavar="FILE", help="Read this file instead of standard input.")
]
JsonOption = Annotated[bool, typer.Option("--json", help="Print the result as one JSON value.")]
ForceOption = Annotated[bool, typer.Option("--force", help="Replace existing output files, except inputs.")]
PlotOption = Annotated[
    Path | None,
    typer.Option(
        "--plot",
        metavar="FILE",
        callback=create_suffix_validator(".png", ".svg", ".pdf"),
        help="Write a plot as PNG, SVG or PDF.",
    ),
]
HtmlOption = Annotated[Path | None, typer.Option("--html", metavar="FILE", help="Write a self-contained HTML page.")]
TopOption = Annotated[int, typer.Option("--top", min=0, help="The maximum number of rows in each list.")]

MetricOption = Annotated[
    Literal["euclidean", "manhattan", "maximum", "canberra", "hamming", "cosine"] | None,
    typer.Option("--metric", help="Use this metric instead of the system's."),
]
MeasureOption = Annotated[
    Literal["distance", "similarity", "confusion"] | None,
    typer.Option("--measure", help="What the numbers of a table of measurements are. Default: infer from its header."),
]
PickOption = Annotated[
    str | None, typer.Option("--pick", metavar="ID", help="Select one of the file's languages or inventories.")
]

PhonemesOption = Annotated[bool, typer.Option("--phonemes", help="Read the words as transcriptions, not spellings.")]
StressOption = Annotated[
    bool | None, typer.Option("--stress/--no-stress", help="Include hidden stress, or omit all stress.")
]
SyllablesOption = Annotated[bool, typer.Option("--syllables", help="Put . between syllables.")]
ErrorsOption = Annotated[
    Literal["raise", "mark"],
    typer.Option("--errors", help="With `mark`, a word that cannot be read fails alone, not its whole line."),
]

DataOption = Annotated[
    Path | None, typer.Option("--data", metavar="FILE", help="Train on this file instead of the task's data.")
]
TemplatesOption = Annotated[
    list[str] | None, typer.Option("--template", metavar="NAME", help="Use only these templates.")
]
SkipIncompleteOption = Annotated[
    bool, typer.Option("--skip-incomplete", help="Leave out the rows with an empty cell that the task reads.")
]
HiddenOption = Annotated[
    list[str] | None, typer.Option("--hidden", metavar="LIST", help="Hidden layer sizes, such as 8,12,20..22.")
]
SeedsOption = Annotated[list[str] | None, typer.Option("--seeds", metavar="LIST", help="Random seeds, such as 1..5.")]
