"""`featc fmt` and `featc lsp`."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Annotated

import typer

from featc.cli.console import print_diagnostic
from featc.diagnostics import FeatError
lazy from featc import limits
lazy from featc.io.files import decode_utf8, read_bytes
lazy from featc.io.outputs import open_atomic
lazy from featc.lsp.server import run_server
lazy from featc.syntax.formatter import format_source


def format_files(
    paths: Annotated[list[Path], typer.Argument(metavar="PATH...", help=".feat files, or directories of them.")],
    check: Annotated[bool, typer.Option("--check", help="Write nothing, and fail if a file would change.")] = False,
) -> None:
    """Align charts, tables and arrows. A file with syntax errors is not changed."""
    has_failed = False
    for path in _find_source_files(paths):
        try:
            is_changed = _format_file(path, dry_run=check)
        except FeatError as error:
            print_diagnostic(error)
            has_failed = True
            continue
        if is_changed:
            print(f"{'would format' if check else 'formatted'} {path}")
            has_failed |= check
    if has_failed:
        raise typer.Exit(1)


def _find_source_files(paths: Iterable[Path]) -> Iterator[Path]:
    for path in paths:
        yield from sorted(path.rglob("*.feat")) if path.is_dir() else [path]


def _format_file(path: Path, *, dry_run: bool) -> bool:
    """Format the file in place, unless `dry_run` is true, and return whether formatting changes it."""
    text = decode_utf8(read_bytes(path, limits.MAX_SOURCE_BYTES), str(path))
    formatted_text = format_source(text, str(path))
    if formatted_text != text and not dry_run:
        with open_atomic(path) as file:
            file.write(formatted_text.encode())
    return formatted_text != text


def start_language_server(
    stdio: Annotated[bool, typer.Option("--stdio", hidden=True, help="Ignored; some editors pass it.")] = True,
) -> None:
    """Run the language server for an editor, on standard input and output."""
    raise typer.Exit(run_server())
