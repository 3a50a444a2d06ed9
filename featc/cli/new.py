"""`featc new` and `featc import`."""

from pathlib import Path
from typing import Annotated, Literal

import typer

import featc
from featc.authoring.importers import IMPORTERS
from featc.cli.console import print_diagnostic, print_stderr
from featc.cli.inputs import read_file, read_optional_file
from featc.cli.options import ForceOption, PickOption, UsageError, decode_argument, reject_combination, require_option
from featc.utils.strings import format_count
lazy from featc.io.outputs import check_output

_WARNINGS_PER_KIND = 3

_OutputOption = Annotated[
    Path | None, typer.Option("-o", "--output", metavar="FILE.feat", help="The file to write. Default: NAME.feat")
]
_AllWarningsOption = Annotated[
    bool, typer.Option("--all-warnings", help="Print every warning, not three of each kind.")
]


def create_language(
    name: Annotated[str, typer.Argument(metavar="NAME", help="The language's name.")],
    phonemes: Annotated[
        str | None, typer.Option(metavar="TEXT", help='The phonemes in IPA, such as "p t k a i u".')
    ] = None,
    inventory_path: Annotated[
        Path | None, typer.Option("--inventory", metavar="FILE", help="A list or table of phonemes.")
    ] = None,
    lexicon_path: Annotated[
        Path | None,
        typer.Option("--lexicon", metavar="FILE", help="A lexicon from which to draft phonemes and spelling rules."),
    ] = None,
    data_path: Annotated[
        Path | None,
        typer.Option("--data", metavar="FILE", help="Lemmas and forms from which to draft phonemes and a task."),
    ] = None,
    test_path: Annotated[
        Path | None, typer.Option("--test", metavar="FILE", help="With --data: the task's test table.")
    ] = None,
    ratings_path: Annotated[
        Path | None, typer.Option("--ratings", metavar="FILE", help="With --data: the task's ratings table.")
    ] = None,
    max_lines: Annotated[
        int, typer.Option("--lines", min=1, max=2000, help="With --lexicon: the length of the draft, in lines.")
    ] = 400,
    pick: PickOption = None,
    output_path: _OutputOption = None,
    force: ForceOption = False,
    all_warnings: _AllWarningsOption = False,
) -> None:
    """Start a language from its phonemes, a word list or a table of inflected forms."""
    if phonemes is not None:
        reject_combination(
            "--phonemes", {"--inventory": inventory_path, "--lexicon": lexicon_path, "--data": data_path}
        )
    elif inventory_path:
        reject_combination("--inventory", {"--lexicon": lexicon_path, "--data": data_path})
    elif lexicon_path:
        reject_combination("--lexicon", {"--data": data_path})
    elif not data_path:
        raise UsageError("one of `--phonemes`, `--inventory`, `--lexicon` and `--data` is required")
    if not data_path:
        require_option("--data", {"--test": test_path, "--ratings": ratings_path})
    name = decode_argument(name).removesuffix(".feat")
    output_path = output_path or Path(f"{name}.feat")
    inventory = read_optional_file(inventory_path)
    lexicon = read_optional_file(lexicon_path)
    data = read_optional_file(data_path)
    test_data = read_optional_file(test_path)
    ratings = read_optional_file(ratings_path)
    check_output(output_path, "source file", force=force)
    phonemes = phonemes and decode_argument(phonemes)
    draft = featc.new(
        Path(name).name,
        phonemes=phonemes,
        inventory=inventory,
        lexicon=lexicon,
        data=data,
        test=test_data,
        ratings=ratings,
        lines=max_lines,
        pick=pick,
    )
    _save_draft(draft, output_path, force=force, all_warnings=all_warnings)


def import_language(
    kind: Annotated[
        Literal[*IMPORTERS],  # type: ignore[valid-type]
        typer.Argument(metavar="KIND", help=f"The format: one of {', '.join(IMPORTERS)}."),
    ],
    source: Annotated[
        str, typer.Argument(metavar="SOURCE", help="A file; for epitran, a language code or a map's CSV.")
    ],
    pick: PickOption = None,
    output_path: _OutputOption = None,
    force: ForceOption = False,
    all_warnings: _AllWarningsOption = False,
) -> None:
    """Start a language from another tool's file."""
    output_path = output_path or Path(f"{Path(source).stem}.feat")
    data = read_file(Path(source)) if IMPORTERS[kind].reads_one_file else source
    check_output(output_path, "source file", force=force)
    draft = featc.import_language(kind, data, name=output_path.stem, pick=pick)
    _save_draft(draft, output_path, force=force, all_warnings=all_warnings)


def _save_draft(draft: featc.Draft, path: Path, *, force: bool, all_warnings: bool) -> None:
    draft.save(path, force=force)
    groups = draft.group_notes()
    for notes in groups:
        is_truncated = not all_warnings and len(notes) > 2 * _WARNINGS_PER_KIND
        for note in notes[:_WARNINGS_PER_KIND] if is_truncated else notes:
            print_diagnostic(note)
        if is_truncated:
            print_stderr(f"{len(notes):,} warnings of this kind in all; `--all-warnings` prints each\n")
    if groups:
        print_stderr(f"{format_count(len(draft.notes), 'warning')} of {format_count(len(groups), 'kind')}")
    print(f"wrote {path}, {format_count(len(draft.text.splitlines()), 'line')}")
