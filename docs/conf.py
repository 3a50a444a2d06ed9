"""Sphinx configuration. It generates the command reference from the code, as `api.rst` does the Python one."""

import contextlib
import importlib.metadata
import io
from pathlib import Path

import typer.main
from pygments.lexers.special import TextLexer

from featc import cli

project = "featc"
release = importlib.metadata.version("featc")
extensions = ["myst_parser", "sphinx.ext.autodoc", "sphinx.ext.napoleon"]
html_theme = "furo"
default_role = "code"
myst_heading_anchors = 3
autodoc_member_order = "bysource"
autodoc_typehints = "description"
autodoc_typehints_description_target = "documented"
napoleon_use_ivar = True


def format_help(arguments: list[str]) -> str:
    """Return what `featc --help` prints after `arguments`."""
    with contextlib.redirect_stdout(io.StringIO()) as output:
        cli.app([*arguments, "--help"], prog_name="featc", standalone_mode=False, terminal_width=100)
    return output.getvalue()


def write_command_reference(path: Path) -> None:
    """Write a page to `path` with the help of every command."""
    sections = [f"# Command reference\n\n```text\n{format_help([])}```\n"]
    for name in typer.main.get_command(cli.app).commands:
        sections.append(f"## `featc {name}`\n\n```text\n{format_help([name])}```\n")
    path.write_text("\n".join(sections), encoding="utf-8")


def setup(app) -> None:
    """Register the manual's fence languages, which are shown as plain text, and generate the command reference."""
    for language in ("feat", "csv", "tsv", "txt"):
        app.add_lexer(language, TextLexer)
    write_command_reference(Path(app.srcdir) / "command-reference.md")
