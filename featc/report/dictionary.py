"""The report of a pronouncing dictionary."""

from featc.analysis.dictionary import Dictionary
from featc.report.dispatch import ReportOptions, create_report
from featc.report.text import Report, create_table, format_number, join_sections
from featc.utils.strings import format_count


@create_report.register
def _describe_dictionary(dictionary: Dictionary, options: ReportOptions) -> Report:
    entries = dictionary.rows()
    rows = [(entry["word"], entry["phones"], format_number(entry["probability"])) for entry in entries[: options.top]]
    summary = f"{format_count(len(dictionary.words), 'word')}, {format_count(len(entries), 'pronunciation')}"
    if dictionary.left_out:
        summary += f"; {format_count(len(dictionary.left_out), 'word')} left out"
    return join_sections(summary, create_table(["word", "phones", "probability"], rows))
