"""The reports of an evaluation, of a recogniser's error rates, and of the distance between two words."""

from collections import Counter
from collections.abc import Sequence

from featc.evaluation.edit_distance import WordDistance
from featc.evaluation.recognition import ErrorRates
from featc.evaluation.scoring import ErrorGroup, Evaluation
from featc.report.dispatch import ReportOptions, create_report
from featc.report.text import Report, Table, create_table, join_sections

_MAX_LOCATION_LENGTH = 72


@create_report.register
def _describe_evaluation(evaluation: Evaluation, options: ReportOptions) -> Report:
    """Return the error rates, and the most frequent errors by source line and by letter context."""
    top = options.top
    failure_counts = Counter(failure.message for failure in evaluation.failures)
    first_spans = {failure.message: failure.span for failure in reversed(evaluation.failures)}
    failure_rows = [(count, message, first_spans[message]) for message, count in failure_counts.most_common(top)]
    return join_sections(
        _create_rate_table(evaluation),
        _create_group_table("Errors by source line, each with its commonest:", "line", evaluation.by_line()[:top]),
        _create_group_table("Errors by letter context:", "letters", evaluation.by_context()[:top]),
        create_table(["words", "reason", "first at"], failure_rows, "Not transcribed, and counted as wrong:"),
    )


def _create_rate_table(evaluation: Evaluation) -> Table:
    rows = [
        ("words", f"{evaluation.words:,}"),
        ("wrong", f"{evaluation.wrong:,}"),
        ("word error rate", _format_rate(evaluation.wer)),
        ("phone error rate", _format_rate(evaluation.per)),
    ]
    if evaluation.fer is not None:
        rows.append(("feature error rate", _format_rate(evaluation.fer)))
    if len(evaluation.kinds) > 1:
        for kind, count in evaluation.kinds.items():
            label = "words with wrong phones" if kind == "phones" else f"with right phones, but wrong {kind}"
            rows.append((label, f"{count:,}"))
    return create_table(None, rows)


def _create_group_table(title: str, location_header: str, groups: Sequence[ErrorGroup]) -> Table:
    rows = [
        (group.words, _truncate_location(group.where), group.got, group.expected, ", ".join(group.examples))
        for group in groups
    ]
    return create_table(["words", location_header, "got", "expected", "examples"], rows, title)


def _truncate_location(location: str) -> str:
    return location if len(location) <= _MAX_LOCATION_LENGTH else location[:_MAX_LOCATION_LENGTH] + "…"


@create_report.register
def _describe_error_rates(rates: ErrorRates, options: ReportOptions) -> Report:
    """Return the rates of each line and of all lines, and the most frequent confusions."""
    line_rows = [
        (line.line, line.phones, line.phone_errors, _format_rate(line.per), _format_rate(line.fer))
        for line in rates.lines
    ]
    total_rows = [
        ("phones", f"{rates.phones:,}"),
        ("phone error rate", _format_rate(rates.per)),
        ("feature error rate", _format_rate(rates.fer)),
        ("substitutions", f"{rates.substitutions:,}"),
        ("deletions", f"{rates.deletions:,}"),
        ("insertions", f"{rates.insertions:,}"),
    ]
    confusion_header = ["times", "feature", "reference", "hypothesis", "examples"]
    confusion_rows = [
        (confusion.count, confusion.feature, confusion.reference, confusion.hypothesis, ", ".join(confusion.examples))
        for confusion in rates.confusions[: options.top]
    ]
    return join_sections(
        create_table(["line", "phones", "errors", "phone error rate", "feature error rate"], line_rows),
        create_table(None, total_rows, "All lines:"),
        create_table(confusion_header, confusion_rows, "Commonest confusions:"),
    )


def _format_rate(percentage: float | None) -> str:
    return "–" if percentage is None else f"{percentage:.2f}%"


@create_report.register
def _describe_word_distance(result: WordDistance, options: ReportOptions) -> Report:
    """Return the distance, above the alignment and the cost of each edit."""
    columns = [(a or "∅", b or "∅", f"{cost:.3f}" if cost else "") for a, b, cost in result.alignment]
    alignment = create_table(None, zip(*columns, strict=True))
    return join_sections(f"{result.distance:.4f}\n{alignment}")
