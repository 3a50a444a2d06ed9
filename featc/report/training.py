"""The report of a task on columns."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import product
from typing import Any

from featc.report.dispatch import ReportOptions, create_report
from featc.report.ratings import create_rating_table, format_rating_verdict
from featc.report.text import Report, Table, create_table, format_number, format_p_value, join_sections
from featc.report.verdict import format_verdict
from featc.training.columns.aggregation import Contrast, Score
from featc.training.columns.column_results import COMPARED_METRICS, ColumnResults
from featc.training.columns.copying import suits_transducer
from featc.utils.strings import format_count

# A system fails on a held-out phoneme if its accuracy is below this.
_FAILURE_THRESHOLD = 0.75
_MAX_PHONEME_COLUMNS = 16


@create_report.register
def _describe_column_results(results: ColumnResults, options: ReportOptions) -> Report:
    """Return the verdict and its table and, if verbose, the scores by template, the tests and the hardest words."""
    unconverged_count = sum(not run.converged for run in results.runs)
    warnings = [f"{format_count(unconverged_count, 'network')} did not converge."] if unconverged_count else []
    return join_sections(
        format_verdict(results),
        _create_summary_table(results),
        _create_reference_table(results),
        _format_failures(results),
        _format_transducer_hint(results),
        format_rating_verdict(results),
        create_rating_table(results),
        *(_create_detail_tables(results) if options.verbose else ()),
        "\n".join([*warnings, *results.task.notes]),
    )


def _format_transducer_hint(results: ColumnResults) -> str:
    data = results.aggregator.data
    pad = results.aggregator.splitter.segments.pad
    if "model" in results.record or not suits_transducer(results.task, data.sounds, data.targets, pad):
        return ""
    return "Most answers repeat their input, which a perceptron cannot copy: `network transducer` would suit this task."


def _format_title(results: ColumnResults) -> str:
    if "model" in results.record:
        learner = f"{format_count(len(results.runs), 'fit')}, {results.record['model']}"
    else:
        noun = "transducer" if results.task.is_transducer else "network"
        learner = f"{format_count(len(results.runs), noun)}, {results.task.recipe} recipe"
    data = results.aggregator.data
    size = format_count(len(data.words), "row")
    if data.task.group_by:
        size += f" in {format_count(int(data.groups.max()) + 1, 'group')}"
    return f"{results.record['language']} {results.task.name}: {learner}, {size}"


def _create_summary_table(results: ColumnResults) -> Table:
    """Return a row for each headline score, with a column for each size or held-out phoneme."""
    part_scores: dict[tuple[str, str | None], dict[str, float]] = defaultdict(dict)
    for score in results.by_size:
        part_scores[score.system, score.settings][f"{score.training_rows} rows"] = score.test
    if len(results.aggregator.splitter.parts) <= _MAX_PHONEME_COLUMNS:
        for held_out in results.held_out:
            part_scores[held_out.system, held_out.settings][held_out.phoneme] = held_out.test
    is_number = results.aggregator.is_number
    train, test = ("train R²", "test R²") if is_number else ("train", "test")
    rows = []
    for score in results.headline:
        row = {"system": results.format_system_name(score.system)}
        if score.settings:
            row["settings"] = score.settings
        if is_number:
            row |= {"correlation": format_number(score.correlation), "error": format_number(score.error)}
        row |= {
            train: format_number(score.train),
            test: format_number(score.test),
            "95% interval": _format_interval(score),
        }
        if results.task.is_transducer and score.phone_error_rate is not None:
            row["phone errors"] = f"{score.phone_error_rate:.1f}%"
        rows.append(
            row | {name: format_number(value, 2) for name, value in part_scores[score.system, score.settings].items()}
        )
        rows += [
            {
                "system": f"  {reference.label}",
                train: format_number(reference.figures.get("train")),
                test: format_number(reference.figures.get("test")),
            }
            for reference in results.task.references
            if reference.of == score.system and not score.settings
        ]
    rows.append({"system": "the mean" if is_number else "majority answer", test: format_number(results.majority)})
    header = list(rows[0])
    return create_table(header, ([row.get(name, "") for name in header] for row in rows), _format_title(results))


def _create_reference_table(results: ColumnResults) -> Table:
    """Return the references if the summary has no row for them, since they are means over all settings."""
    rows = []
    for score in results.scores:
        references = [reference for reference in results.task.references if reference.of == score.system]
        if references and score.template is None and len(results.setting_labels) > 1:
            rows.append([score.system, format_number(score.train), format_number(score.test)])
            for reference in references:
                rows.append(
                    [f"  {reference.label}", *(format_number(reference.figures.get(key)) for key in ("train", "test"))]
                )
    return create_table(["system", "train", "test"], rows, "The mean over all settings, beside the references:")


def _format_failures(results: ColumnResults) -> str:
    """Return the held-out phonemes on which each system fails, with their neighbours in it."""
    if results.aggregator.is_number:
        return ""
    lines = []
    for label, system in product(results.setting_labels, results.task.systems):
        failures = [
            f"{held_out.phoneme} ({held_out.test:.2f}; nearest: {' '.join(held_out.neighbours)})"
            for held_out in results.held_out
            if (held_out.system, held_out.settings) == (system, label) and held_out.test < _FAILURE_THRESHOLD
        ]
        if failures:
            prefix = f"With {label}, " if label else ""
            lines.append(f"{prefix}{system} fails on {', '.join(failures)}.")
    if lines and len(results.task.systems) > 1:
        lines.append("`featc diff --top 100` shows where two systems disagree on each phoneme's neighbours.")
    return "\n".join(lines)


def _create_detail_tables(results: ColumnResults) -> list[Table]:
    """Return the tables of scores by template and by metric, of paired tests, and of the hardest words."""
    metric_rows = (
        [system, *(" / ".join(map(format_number, pair)) for pair in scores.values())]
        for system, scores in results.by_metric.items()
    )
    contrast_rows = (_format_contrast(results, item) for item in results.contrasts + results.contrasts_by_size)
    hard_word_rows = (
        (hard_word.system, hard_word.word, hard_word.answer, f"{hard_word.wrong:.0%}", hard_word.commonest_mistake)
        for system in results.task.systems
        for hard_word in results.hard_words(system)
    )
    rating_rows = [_format_contrast(results, item) for item in results.ratings.contrasts] if results.ratings else []
    contrast_header = ["systems", "difference", "95% interval", "p (Holm)", ""]
    contrast_title = "Paired over held-out phonemes:" if results.held_out else "Paired over test words and seeds:"
    header = ["system", "template", "networks", "train", "test", "sd", "best", "95% interval", "ties"]
    return [
        create_table(header, _create_template_rows(results), "By template:"),
        create_table(
            ["system", *COMPARED_METRICS], metric_rows, "Training / test accuracy by the metric that decodes:"
        ),
        create_table(contrast_header, contrast_rows, contrast_title),
        create_table(contrast_header, rating_rows, "The correlation with the ratings, paired over lemmas and seeds:"),
        create_table(
            ["system", "word", "answer", "wrong", "mostly as"], hard_word_rows, "Test words most often wrong:"
        ),
    ]


def _format_contrast(results: ColumnResults, contrast: Contrast) -> list[str]:
    size = contrast.training_rows and f"{contrast.training_rows} rows"
    outcome = "differ" if contrast.is_significant else "not shown to differ"
    if any(
        item.system in (contrast.a, contrast.b) and item.settings == contrast.settings for item in results.not_learned
    ):
        outcome = "not ranked"
    return [
        ", ".join(part for part in (f"{contrast.a} - {contrast.b}", contrast.settings, size) if part),
        f"{contrast.difference:+.3f}",
        "{:+.3f} to {:+.3f}".format(*contrast.interval),
        format_p_value(contrast.p),
        outcome,
    ]


def _create_template_rows(results: ColumnResults) -> Iterator[Sequence[object]]:
    has_several_templates = len(results.aggregator.all_settings.templates) > 1
    for score in results.scores:
        if score.template or has_several_templates:
            yield _format_score(results, score)
        for reference in results.task.references:
            if reference.of == score.system and score.template is None:
                train, test, best = (format_number(reference.figures.get(key)) for key in ("train", "test", "best"))
                yield f"  {reference.label}", "", "", train, test, "", best, "", ""
    for baseline in filter(None, (*results.shuffled.values(), results.one_hot)):
        yield _format_score(results, baseline)
    for score in results.extra_baselines.values():
        name, _, _, *figures = _format_score(results, score)
        yield name, "", "", *figures


def _format_score(results: ColumnResults, score: Score) -> Sequence[object]:
    figures = map(format_number, (score.train, score.test, score.spread, score.best))
    name = results.format_system_name(score.system)
    return name, score.template or "all", score.networks, *figures, _format_interval(score), f"{score.ties:.0%}"


def _format_interval(score: Score) -> str:
    return " to ".join(map(format_number, score.interval))


def format_saved_run(run: Mapping[str, Any]) -> str:
    """Return the settings and the score of a saved model, from the `run` in its record."""
    keys = ("system", "template", "letters", "hidden", "seed")
    parts = [", ".join(f"{key} {run[key]}" for key in keys if run.get(key) is not None)]
    if "validation_accuracy" in run:
        parts.append("chosen by validation within its training rows")
    if row_count := run.get("retrained_on_rows"):
        parts.append(f"trained anew on all {row_count:,} rows")
    else:
        parts.append(f"it scores {run['test_accuracy']:.3f} on the test rows")
    return "; ".join(parts)
