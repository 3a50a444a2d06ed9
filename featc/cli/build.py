"""`featc build` and `featc check`."""

from pathlib import Path
from typing import Annotated

import typer

import featc
from featc.cli.console import print_diagnostic, print_json, print_stderr
from featc.cli.loading import split_system_name
from featc.cli.options import ForceOption, JsonOption, LanguageArgument
from featc.utils.strings import format_count
lazy from featc.report.language import create_overview


def build_language(
    source: LanguageArgument,
    output_path: Annotated[
        Path | None,
        typer.Option("-o", "--output", metavar="FILE", help="The file to write. Default: NAME.safetensors"),
    ] = None,
    force: ForceOption = False,
    as_json: JsonOption = False,
) -> None:
    """Check a language, run its tests, and write its arrays."""
    compilation = _check_language(source)
    language = compilation.language
    if language is None or compilation.failed:
        raise typer.Exit(1)
    output_path = featc.build(language, output_path, force=force)
    if as_json:
        record = {
            "language": language.name,
            "file": str(output_path),
            "phonemes": language.phonemes,
            "systems": {name: system.dimensions for name, system in language.feature_systems.items()},
            "tests": compilation.tests,
        }
        print_json(record)
    else:
        print(f"{create_overview(language)}\n{format_count(compilation.tests, 'test')} passed; wrote {output_path}")


def check_languages(
    sources: Annotated[
        list[str], typer.Argument(metavar="LANG...", help="Shipped languages, .feat files or built files.")
    ],
    as_json: JsonOption = False,
) -> None:
    """Check languages and run their tests, without writing anything."""
    records = []
    for source in sources:
        compilation = _check_language(source)
        records.append({"language": source, "ok": not compilation.failed, "diagnostics": compilation.rows()})
        if not compilation.failed and not as_json:
            print(f"{source}: ok, {format_count(compilation.tests, 'test')} passed")
    if as_json:
        print_json(records)
    if not all(record["ok"] for record in records):
        raise typer.Exit(1)


def _check_language(argument: str) -> featc.Compilation:
    """Compile the language that `argument` names, and print its errors and warnings."""
    source, system_name = split_system_name(argument)
    compilation = featc.check(source)
    for diagnostic in compilation.diagnostics:
        print_diagnostic(diagnostic)
        print_stderr("")
    if compilation.language:
        compilation.language.system(system_name)  # raises if the name is unknown
    return compilation
