"""`featc train`."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

import featc
from featc.cli.console import print_json, print_stderr
from featc.cli.inputs import read_optional_file
from featc.cli.jax_cache import enable_compilation_cache
from featc.cli.loading import split_system_name
from featc.cli.options import (
    DataOption,
    ForceOption,
    HiddenOption,
    HtmlOption,
    JsonOption,
    PickOption,
    PlotOption,
    SeedsOption,
    SkipIncompleteOption,
    TemplatesOption,
    UsageError,
    decode_argument,
    parse_integers,
    parse_names,
    reject_combination,
    require_option,
)
from featc.utils.strings import format_count
lazy from featc.cli.progress import show_progress
lazy from featc.io.outputs import check_output, check_outputs, write_output
lazy from featc.loader import load_language
lazy from featc.report.export import format_records_csv
lazy from featc.report.training import format_saved_run


def train_models(
    argument: Annotated[
        str | None,
        typer.Argument(metavar="[LANG]", help="The task's language or, with --lexicon, the rules to correct."),
    ] = None,
    task: Annotated[str | None, typer.Argument(metavar="[TASK]", help="A task of the language.")] = None,
    output_path: Annotated[
        Path | None, typer.Option("-o", "--output", metavar="MODEL", help="Save a model to this file.")
    ] = None,
    data_path: DataOption = None,
    test_path: Annotated[
        Path | None, typer.Option("--test", metavar="FILE", help="Test on this file instead of the task's split.")
    ] = None,
    ratings_path: Annotated[
        Path | None,
        typer.Option(
            "--ratings", metavar="FILE", help="Correlate the networks with these ratings of candidate answers."
        ),
    ] = None,
    skip_incomplete: SkipIncompleteOption = False,
    network: Annotated[
        str | None, typer.Option(metavar="NAME", help="Train this network: perceptron or transducer.")
    ] = None,
    recipe: Annotated[
        str | None, typer.Option(metavar="NAME", help="Train by this recipe: default, classic or adam.")
    ] = None,
    systems: Annotated[
        list[str] | None,
        typer.Option("--system", metavar="NAME", help="Compare these systems: the language's own, or LANG:SYSTEM."),
    ] = None,
    templates: TemplatesOption = None,
    letters: Annotated[
        list[str] | None, typer.Option(metavar="CODE", help="Use only these letter codes in a window task.")
    ] = None,
    hidden: HiddenOption = None,
    seeds: SeedsOption = None,
    baselines: Annotated[bool, typer.Option(help="Train one-hot and shuffled encodings too.")] = True,
    verbose: Annotated[bool, typer.Option("--verbose", "-v", help="Print every table.")] = False,
    csv_path: Annotated[Path | None, typer.Option("--csv", metavar="FILE", help="Write every run as CSV.")] = None,
    plot_path: PlotOption = None,
    view: Annotated[
        Literal["scores", "ratings"] | None, typer.Option(help="With --plot: draw only this panel.")
    ] = None,
    html_path: HtmlOption = None,
    distributed: Annotated[
        bool, typer.Option("--distributed", help="Distribute the sweep over the processes of Slurm or MPI.")
    ] = False,
    coordinator: Annotated[
        str | None, typer.Option(metavar="HOST:PORT", help="Distribute the sweep, with process 0 at this address.")
    ] = None,
    processes: Annotated[int | None, typer.Option(min=1, help="With --coordinator: the number of processes.")] = None,
    process_id: Annotated[
        int | None, typer.Option(min=0, help="With --coordinator: the index of this process, from 0.")
    ] = None,
    lexicon_path: Annotated[
        Path | None, typer.Option("--lexicon", metavar="FILE", help="Learn pronunciation from this lexicon.")
    ] = None,
    dev_path: Annotated[
        Path | None, typer.Option("--dev", metavar="FILE", help="With --lexicon: validate on this lexicon.")
    ] = None,
    effort: Annotated[
        float | None, typer.Option(min=0.01, max=100, help="With --lexicon: multiply the training time by this.")
    ] = None,
    pick: PickOption = None,
    force: ForceOption = False,
    as_json: JsonOption = False,
) -> None:
    """Run a task and compare its encodings, or learn pronunciation from a word list."""
    hidden_sizes = parse_integers(hidden, "hidden")
    seed_values = parse_integers(seeds, "seeds")
    source, system_name = split_system_name(argument or "")
    cluster_options = {
        "--distributed": distributed,
        "--coordinator": coordinator,
        "--processes": processes,
        "--process-id": process_id is not None,
    }
    if not plot_path:
        require_option("--plot", {"--view": view})
    if lexicon_path:
        task_options = {
            "TASK": task,
            "LANG:SYSTEM": system_name,
            "--data": data_path,
            "--test": test_path,
            "--ratings": ratings_path,
            "--skip-incomplete": skip_incomplete,
            "--network": network,
            "--recipe": recipe,
            "--system": systems,
            "--template": templates,
            "--letters": letters,
            "--hidden": hidden_sizes,
            "--csv": csv_path,
            "--plot": plot_path,
            "--html": html_path,
        }
        reject_combination("--lexicon", task_options | cluster_options)
        if len(seed_values) > 1:
            raise UsageError(f"`--lexicon` takes one seed, but `--seeds` has {len(seed_values):,}")
        if not output_path:
            raise UsageError("`--lexicon` requires `--output`")
        _train_lexicon(
            source if argument else None,
            lexicon_path,
            dev_path,
            output_path,
            seed=seed_values[0] if seed_values else 1,
            effort=effort or 1,
            pick=pick,
            force=force,
            as_json=as_json,
        )
        return
    require_option("--lexicon", {"--dev": dev_path, "--effort": effort, "--pick": pick})
    if not argument or not task:
        raise UsageError("expected `LANG TASK`, or `[LANG] --lexicon FILE -o MODEL`")

    language = load_language(source)
    task = decode_argument(task)
    data = read_optional_file(data_path)
    test_data = read_optional_file(test_path)
    ratings = read_optional_file(ratings_path)
    writer = _ResultWriter(output_path, csv_path, plot_path, view, html_path, force, as_json, verbose)
    writer.check_paths()
    declared_task = language.get_task(task)  # reports a misspelled name before JAX is imported
    if view == "ratings" and not ratings_path and getattr(declared_task, "ratings", None) is None:
        raise UsageError("`--view ratings` requires `--ratings`, or a task with a `ratings` line")
    process_index = featc.join_cluster(coordinator, processes, process_id) if any(cluster_options.values()) else 0
    enable_compilation_cache()
    with show_progress("training") as progress:
        featc.train(
            language,
            task,
            data=data,
            test=test_data,
            ratings=ratings,
            skip_incomplete=skip_incomplete,
            network=network and decode_argument(network),
            recipe=recipe and decode_argument(recipe),
            systems=parse_names(systems) or system_name,
            templates=parse_names(templates),
            hidden=hidden_sizes,
            seeds=seed_values,
            letters=parse_names(letters),
            baselines=baselines,
            curves=bool(plot_path or html_path),
            progress=progress,
            on_results=writer.write_results if process_index == 0 else None,
        )


@dataclass(frozen=True)
class _ResultWriter:
    """Writes and prints the results of a task, as the output options request."""

    model_path: Path | None
    csv_path: Path | None
    plot_path: Path | None
    view: str | None
    html_path: Path | None
    force: bool
    as_json: bool
    verbose: bool

    def check_paths(self) -> None:
        """Raise `FeatError` if an output may not be written, so that the command fails before it trains."""
        check_outputs(
            (self.model_path, "model"),
            (self.csv_path, "table of runs"),
            (self.plot_path, "picture"),
            (self.html_path, "page"),
            force=self.force,
        )

    def write_results(self, results: featc.Results[Any]) -> None:
        """Write each requested output file, and print `results` as text or JSON."""
        if self.plot_path:
            featc.plot(results, self.plot_path, view=self.view, force=self.force)
        if self.html_path:
            featc.page(results, self.html_path, force=self.force)
        if self.csv_path:
            write_output(self.csv_path, "table of runs", format_records_csv(results.rows()).encode(), force=self.force)
        if self.model_path:
            featc.save_model(results.model, self.model_path, force=self.force)
        if self.as_json:
            print_json(results.as_json())
        else:
            print(featc.describe(results, verbose=self.verbose), flush=True)
        if self.model_path:
            print_stderr(f"wrote {self.model_path}: {format_saved_run(json.loads(results.model.record)['run'])}")


def _train_lexicon(
    source: str | None,
    lexicon_path: Path,
    dev_path: Path | None,
    output_path: Path,
    *,
    seed: int,
    effort: float,
    pick: str | None,
    force: bool,
    as_json: bool,
) -> None:
    """Train a pronunciation model, save it, and print its validation scores."""
    language = None if source is None else load_language(source)
    lexicon = read_optional_file(lexicon_path)
    dev = read_optional_file(dev_path)
    check_output(output_path, "model", force=force)
    enable_compilation_cache()
    with show_progress("training") as progress:
        model = featc.train_lexicon(lexicon, language, dev=dev, seed=seed, effort=effort, pick=pick, progress=progress)
    featc.save_model(model, output_path, force=force)
    record = json.loads(model.record)
    if as_json:
        print_json(record)
        return
    print(f"learned from {format_count(record['words'], 'word')}; wrote {output_path}")
    if scores := record["validation"]:
        origin = f"of {dev_path}" if dev_path else "held out for the first part of training"
        print(
            f"on {format_count(scores['words'], 'word')} {origin}: "
            f"word error rate {scores['wer']:.2f}%, phone error rate {scores['per']:.2f}%"
        )
