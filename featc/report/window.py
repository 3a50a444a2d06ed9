"""The report of a window task."""

from collections.abc import Iterator, Sequence
from itertools import groupby

import numpy as np

from featc.report.dispatch import ReportOptions, create_report
from featc.report.text import Report, create_table, format_number, join_sections
from featc.report.verdict import format_merged_sets
from featc.training.windows.window_results import WindowResults
from featc.training.windows.window_runs import NOISE_RATE, WindowRun


@create_report.register
def _describe_window_results(results: WindowResults, options: ReportOptions) -> Report:
    """Return the scores of each letter code and architecture, and the outputs of each letter."""
    task = results.task
    characters = results.characters
    title = (
        f"{results.record['language']} {task.name}: a window of {task.window}; "
        f"{characters['train']:,} characters train and {characters['test']:,} test, labelled by the language's rules"
    )
    header = ["system", "letters", "inputs", "hidden", "steps", "% train", "% perfect", "% correct"]
    header.append(f"% with {NOISE_RATE:.0%} noise")
    letter_rows = (
        (letter, ", ".join(f"{output} ({count})" for output, count in output_counts.items()))
        for letter, output_counts in results.cases.items()
    )
    return join_sections(
        title,
        create_table(header, _iterate_score_rows(results)),
        "\n".join(format_merged_sets(results.merged)),
        create_table(None, letter_rows, "What each letter gives in the training text:", "  "),
        "\n".join(task.notes),
    )


def format_architecture(run: WindowRun) -> str:
    """Return the sizes of the hidden layers of `run`, such as `80+80`."""
    return "+".join([str(run.hidden)] * (run.layers or 1))


def _iterate_score_rows(results: WindowResults) -> Iterator[Sequence[object]]:
    """Yield the mean over the seeds for each system, letter code and architecture, with the references."""
    for (system, letters), encoding_runs in groupby(results.runs, lambda run: (run.system, run.letters)):
        for architecture, group in groupby(encoding_runs, format_architecture):
            runs = list(group)
            scores = np.array([[run.train_accuracy, run.perfect, run.test_accuracy, run.noisy] for run in runs])
            percentages = map(_format_percentage, scores.mean(axis=0))
            yield system, letters, runs[0].inputs, architecture, runs[0].steps, *percentages
        for reference in results.task.references:
            if reference.of == letters:
                figures = (_format_percentage(reference.figures.get(key)) for key in ("train", "perfect", "correct"))
                yield f"  {reference.label}", letters, "", "", "", *figures, ""
    yield "each letter's commonest", "", "", "", "", "", "", _format_percentage(results.majority), ""


def _format_percentage(fraction: float | None) -> str:
    return format_number(fraction and 100 * fraction, 1)
