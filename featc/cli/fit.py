"""`featc fit`."""

from pathlib import Path
from typing import Annotated

import typer

import featc
from featc.cli.console import print_json
from featc.cli.inputs import read_optional_file
from featc.cli.jax_cache import enable_compilation_cache
from featc.cli.loading import split_system_name
from featc.cli.options import (
    DataOption,
    ForceOption,
    HiddenOption,
    JsonOption,
    MeasureOption,
    SeedsOption,
    SkipIncompleteOption,
    SystemArgument,
    TemplatesOption,
    UsageError,
    decode_argument,
    parse_integers,
    parse_names,
    reject_combination,
)
lazy from featc.authoring.fitting import check_source_file
lazy from featc.io.outputs import check_output
lazy from featc.loader import load_language, locate_source


def fit_system(
    argument: SystemArgument,
    output_path: Annotated[Path, typer.Option("-o", "--output", metavar="FILE.feat", help="The file to write.")],
    task: Annotated[str | None, typer.Argument(metavar="[TASK]", help="Fit to the training rows of this task.")] = None,
    measurements_path: Annotated[
        Path | None, typer.Option("--to", metavar="FILE", help="Fit to this table of measurements.")
    ] = None,
    measure: MeasureOption = None,
    system_option: Annotated[
        str | None, typer.Option("--system", metavar="NAME", help="The system to fit, as in LANG:SYSTEM.")
    ] = None,
    data_path: DataOption = None,
    skip_incomplete: SkipIncompleteOption = False,
    templates: TemplatesOption = None,
    hidden: HiddenOption = None,
    seeds: SeedsOption = None,
    force: ForceOption = False,
    as_json: JsonOption = False,
) -> None:
    """Learn the numbers on a system's axes, and the weights of its features."""
    if measurements_path:
        reject_combination("--to", {"TASK": task is not None, "--skip-incomplete": skip_incomplete})
    elif task is None:
        raise UsageError("either `TASK` or `--to` is required")
    hidden_sizes = parse_integers(hidden, "hidden")
    seed_values = parse_integers(seeds, "seeds")

    source, system_name = split_system_name(argument)
    source_path = locate_source(source)
    check_source_file(source_path)
    language = load_language(source_path)
    data = read_optional_file(data_path)
    read_optional_file(measurements_path)  # protects it from being overwritten; `featc.fit` needs its path
    check_output(output_path, "source file", force=force)
    enable_compilation_cache()
    fitted = featc.fit(
        language,
        task and decode_argument(task),
        to=measurements_path,
        measure=measure,
        system=system_name or system_option,
        data=data,
        skip_incomplete=skip_incomplete,
        templates=parse_names(templates),
        hidden=hidden_sizes,
        seeds=seed_values,
    )
    fitted.save(output_path, extends=source_path, force=force)
    if as_json:
        scores = {name: {"before": before, "after": after} for name, (before, after) in fitted.scores.items()}
        print_json({"system": fitted.fitted.name, "file": str(output_path), "held_out": fitted.held_out, **scores})
    else:
        print(f"{featc.describe(fitted)}\n\nwrote {output_path}")
