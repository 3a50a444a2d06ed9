"""The `featc` command. Each subcommand imports its own dependencies lazily, so that the others start quickly."""

import gc
import logging
import os
import sys
from typing import Annotated, override

import typer

from featc import __version__
from featc.cli import (
    build,
    derive,
    dictionary,
    diff,
    distance,
    editing,
    encode,
    evaluate,
    fit,
    new,
    predict,
    query,
    show,
    train,
    transcribe,
)
from featc.cli.console import print_diagnostic, print_stderr
from featc.cli.streams import configure_streams
from featc.diagnostics import FeatError, make_error
from featc.io.files import record_inputs
from featc.utils.interface import use_command_line

app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
app.command("build")(build.build_language)
app.command("check")(build.check_languages)
app.command("train")(train.train_models)
app.command("predict")(predict.predict_answers)
app.command("fit")(fit.fit_system)
app.command("diff")(diff.print_diff)
app.command("transcribe")(transcribe.transcribe_text)
app.command("derive")(derive.derive_forms)
app.command("dictionary")(dictionary.write_dictionary)
app.command("eval")(evaluate.evaluate_pronunciations)
app.command("encode")(encode.encode_words)
app.command("decode")(encode.decode_vectors)
app.command("show")(show.show_language)
app.command("query", context_settings=query.CONTEXT_SETTINGS)(query.query_system)
app.command("distance")(distance.measure_distances)
app.command("new")(new.create_language)
app.command("import")(new.import_language)
app.command("fmt")(editing.format_files)
app.command("lsp")(editing.start_language_server)


def _print_version(is_requested: bool) -> None:
    if is_requested:
        print(f"featc {__version__}")
        raise typer.Exit


@app.callback()
def _declare_global_options(
    version: Annotated[bool, typer.Option("--version", callback=_print_version, help="Print the version.")] = False,
) -> None:
    """Compile feature systems and pronunciation rules, train on them, and compare them."""


class _StderrHandler(logging.Handler):
    """Unlike `logging.StreamHandler`, it looks up `sys.stderr` on each call: a progress bar replaces it."""

    @override
    def emit(self, record: logging.LogRecord) -> None:
        print_stderr(record.getMessage())


def main() -> None:
    """Run the command in `sys.argv` and exit. Input and output are UTF-8, whatever the locale."""
    configure_streams()
    # featc's matrices are small, and starting a pool of BLAS threads takes longer than most commands do.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Syntax trees are many small objects without cycles, which the garbage collector would traverse repeatedly.
    gc.set_threshold(200_000)
    sys.exit(run(sys.argv[1:]))


def run(arguments: list[str]) -> int:
    """Run the command with these `arguments`, print any error, and return the exit status."""
    try:
        _invoke_app(arguments)
    except SystemExit as exit_request:
        return int(exit_request.code or 0)
    except KeyboardInterrupt:
        return 130
    except FeatError as error:
        print_diagnostic(error)
    except OSError as error:
        hint = "check the free disk space, and the redirections of the command"
        print_diagnostic(make_error("os-error", None, str(error), hint))
    except MemoryError:
        hint = "split the input into smaller parts"
        print_diagnostic(make_error("out-of-memory", None, "the command needs more memory than is available", hint))
    return 1


def _invoke_app(arguments: list[str]) -> None:
    handler = _StderrHandler()
    logger = logging.getLogger("featc")
    logger.addHandler(handler)
    try:
        with record_inputs(), use_command_line():
            app(arguments, prog_name="featc", windows_expand_args=False)
    finally:
        logger.removeHandler(handler)
        if not sys.stdout.closed:  # the language server closes it
            sys.stdout.flush()
