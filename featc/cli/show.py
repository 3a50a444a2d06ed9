"""`featc show`."""

from pathlib import Path
from typing import Annotated, Literal

import typer

import featc
from featc.cli.console import print_json
from featc.cli.loading import load_system
from featc.cli.options import ForceOption, HtmlOption, JsonOption, PlotOption, require_option
lazy from featc.authoring.importers.feature_tables import export_table
lazy from featc.io.outputs import check_outputs
lazy from featc.report.language import create_distance_table, create_overview
lazy from featc.report.text import create_table, join_sections


def show_language(
    source: Annotated[
        str | None,
        typer.Argument(
            metavar="[LANG[:SYSTEM]]", help="A language, and one of its systems. Omit it to list the shipped languages."
        ),
    ] = None,
    distances: Annotated[bool, typer.Option("--distances", help="Add the distance matrix.")] = False,
    as_csv: Annotated[bool, typer.Option("--csv", help="Print a table that `import table` can read.")] = False,
    plot_path: PlotOption = None,
    view: Annotated[
        Literal["chart", "space", "tree"] | None, typer.Option(help="With --plot: draw only this panel.")
    ] = None,
    html_path: HtmlOption = None,
    force: ForceOption = False,
    as_json: JsonOption = False,
) -> None:
    """List the shipped languages, or show a system's chart and matrix."""
    if source is None:
        require_option("LANG", {"--plot": plot_path, "--html": html_path, "--csv": as_csv})
        _list_languages(as_json=as_json)
        return
    language, system = load_system(source)
    check_outputs((plot_path, "picture"), (html_path, "page"), force=force)
    if plot_path:
        featc.plot(system, plot_path, view=view, force=force)
    if html_path:
        featc.page(language, html_path, system=system.name, force=force)
    if as_csv:
        print(export_table(system), end="")
    elif as_json:
        print_json({"language": language.name, **_create_system_record(system, with_distances=distances)})
    else:
        distance_table = create_distance_table(system) if distances else ""
        print(join_sections(create_overview(language), featc.describe(system), distance_table))


def _create_system_record(system: featc.System, *, with_distances: bool) -> dict[str, object]:
    record: dict[str, object] = {
        "system": system.name,
        "metric": system.metric,
        "phonemes": system.phonemes,
        "dimensions": system.dimensions,
        "vectors": system.vectors[:-1].tolist(),
        "pad": system.pad,
    }
    if with_distances:
        record["distances"] = system.distances().tolist()
    return record


def _list_languages(*, as_json: bool) -> None:
    paths = featc.shipped()
    if as_json:
        print_json([{"name": name, "about": _read_summary(path), "file": str(path)} for name, path in paths.items()])
    else:
        print(create_table(None, [(name, _read_summary(path)) for name, path in paths.items()]))
        print(f"\nTheir .feat files are under {next(iter(paths.values())).parent.parent}")


def _read_summary(path: Path) -> str:
    """Return the comment on the first line of a shipped file, which describes the language."""
    return path.read_text("utf-8").partition("\n")[0].lstrip("% ")
