"""`featc diff`."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Literal

import typer

import featc
from featc.cli.console import print_result
from featc.cli.inputs import read_file
from featc.cli.loading import load_system, load_transcriber
from featc.cli.options import (
    ForceOption,
    HtmlOption,
    JsonOption,
    MeasureOption,
    MetricOption,
    PhonemesOption,
    PlotOption,
    StressOption,
    SyllablesOption,
    TopOption,
    decode_argument,
    reject_combination,
)
lazy from featc.analysis.renaming import read_renaming
lazy from featc.io.outputs import check_outputs

_TABLE_SUFFIXES = (".tsv", ".csv", ".txt", ".xlsx")


def print_diff(
    a: Annotated[str, typer.Argument(metavar="A", help="LANG[:SYSTEM], or a table of measurements.")],
    b: Annotated[str, typer.Argument(metavar="B", help="The other side: LANG[:SYSTEM], or a table of measurements.")],
    metric: MetricOption = None,
    mappings: Annotated[
        list[str] | None,
        typer.Option("--map", metavar="X=Y", help="Pair a symbol of each side, or name a file of such pairs."),
    ] = None,
    measure: MeasureOption = None,
    words_path: Annotated[
        Path | None, typer.Option("--words", metavar="FILE", help="Compare the pronunciations of these words.")
    ] = None,
    phonemes: PhonemesOption = False,
    stress: StressOption = None,
    syllables: SyllablesOption = False,
    top: TopOption = 10,
    seed: Annotated[int, typer.Option(min=0, help="The random seed of the Mantel test.")] = 1,
    plot_path: PlotOption = None,
    view: Annotated[
        Literal["heat", "trees", "scatter"] | None, typer.Option(help="With --plot: draw only this panel.")
    ] = None,
    html_path: HtmlOption = None,
    exit_code: Annotated[bool, typer.Option("--exit-code", help="Exit with status 1 if the sides differ.")] = False,
    force: ForceOption = False,
    as_json: JsonOption = False,
) -> None:
    """Compare two encodings' distance matrices, or two languages' pronunciations."""
    result: featc.Diff | featc.WordDiff
    if words_path:
        reject_combination(
            "--words",
            {"--plot": plot_path, "--html": html_path, "--metric": metric, "--map": mappings, "--measure": measure},
        )
        result = featc.diff_words(
            load_transcriber(a),
            load_transcriber(b),
            read_file(words_path),
            spelled=not phonemes,
            stress=stress,
            syllables=syllables,
        )
    else:
        side_a, name_a = _load_side(a, metric, measure)
        side_b, name_b = _load_side(b, metric, measure)
        rename = _parse_mappings(mappings or [])
        check_outputs((plot_path, "picture"), (html_path, "page"), force=force)
        result = featc.diff(side_a, side_b, metric=metric, rename=rename, top=top, seed=seed, names=(name_a, name_b))
        if plot_path:
            featc.plot(result, plot_path, view=view, force=force)
        if html_path:
            featc.page(result, html_path, force=force)
    print_result(result, top, as_json=as_json)
    if exit_code and result.differs:
        raise typer.Exit(1)


def _load_side(argument: str, metric: str | None, measure: str | None) -> tuple[featc.System | featc.Proximities, str]:
    """Return the system or the measurements that `argument` names, and their name in the report."""
    if Path(argument).suffix.lower() in _TABLE_SUFFIXES:
        measurements = featc.measurements(argument, measure)
        return measurements, f"{Path(argument).name} ({measurements.measure})"
    language, system = load_system(argument)
    return system, f"{language.name}:{system.name} ({metric or system.metric})"


def _parse_mappings(values: list[str]) -> dict[str, str]:
    """Return the pairs in the `values` of `--map`: files of pairs, or lists of `X=Y` or `X:Y`."""
    pairs: list[Sequence[str]] = []
    for value in values:
        if os.path.isfile(value):  # noqa: PTH113
            pairs += read_renaming(value).items()
        else:
            texts = decode_argument(value).replace(",", " ").split()
            pairs += [text.split("=" if "=" in text else ":") for text in texts]
    rename: dict[str, str] = {}
    for pair in pairs:
        if len(pair) != 2:
            message = f"expected pairs such as g=ɡ,ch=t͡ʃ, or a file of pairs; got `{'='.join(pair)}`"
            raise typer.BadParameter(message, param_hint="--map")
        if pair[0] in rename:
            raise typer.BadParameter(f"`{pair[0]}` is mapped twice", param_hint="--map")
        rename[pair[0]] = pair[1]
    return rename
