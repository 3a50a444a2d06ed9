"""The report of a fitted system."""

from featc.report.dispatch import ReportOptions, create_report
from featc.report.text import Report, create_table, format_number, join_sections
from featc.training.fit.fit_result import Fit


@create_report.register
def _describe_fit(fit: Fit, options: ReportOptions) -> Report:
    """Return each held-out score of the original system and of the fitted one."""
    rows = ((name.replace("_", " "), *map(format_number, scores)) for name, scores in fit.scores.items())
    return join_sections(create_table(["", "before", "after"], rows, f"Held out: {fit.held_out}"))
