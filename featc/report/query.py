"""The reports of a query, and of the natural classes that rules use."""

from collections.abc import Sequence

from featc.analysis.line_pairs import format_pairs
from featc.analysis.query import Answer, RuleClasses
from featc.report.dispatch import ReportOptions, create_report
from featc.report.text import Report, Table, create_table, format_truncated, join_sections

_MAX_RULE_NAMES = 3


@create_report.register
def _describe_answer(answer: Answer, options: ReportOptions) -> Report:
    sections: list[str | Table] = []
    if answer.phonemes is not None:
        sections.append(" ".join(answer.phonemes) or "No phoneme has these features.")
    if answer.descriptions:
        sections.append("\n".join(map(_format_bundle, answer.descriptions)))
    if answer.nearest:
        nearest_rows = (
            (_format_bundle(item.features), format_truncated(item.adds), format_truncated(item.lacks))
            for item in answer.nearest
        )
        title = "These are no natural class. The nearest:"
        sections.append(create_table(["class", "also has", "lacks"], nearest_rows, title))
    if answer.redundant:
        sections.append(f"Each of these axes could go: {' '.join(answer.redundant)}")
    elif answer.redundant is not None:
        sections.append("No axis is redundant.")
    if answer.minimal:
        axis_rows = ([" ".join(axes) or "(none)"] for axes in answer.minimal)
        sections.append(create_table(None, axis_rows, "The fewest axes that keep all phonemes apart:", "  "))
    if answer.implications is not None:
        rows = ((f"[{feature}]", "→", _format_bundle(implied)) for feature, implied in answer.implications.items())
        sections.append(create_table(None, rows, "Implications:", "  ") or "No feature implies another.")
    if answer.complete is False:
        sections.append("The search was cut short: there may be other answers, or better ones.")
    return join_sections(*sections)


@create_report.register
def _describe_rule_classes(classes: RuleClasses, options: ReportOptions) -> Report:
    """Return a table with a row for each set of phonemes and a column for each system, the totals and the pairs."""
    pair_rows = [(line.rule, line.written, ", ".join(format_pairs(line.pairs))) for line in classes.lines]
    pair_tables = [create_table(["rule", "line", "pairs"], pair_rows)] if pair_rows else []
    if not classes.sets:
        return join_sections("The rules use no sets of phonemes.", *pair_tables)
    rows = [
        (
            rule_class.written,
            format_truncated(rule_class.phonemes),
            format_truncated(rule_class.rules, _MAX_RULE_NAMES),
            *("no" if bundle is None else _format_bundle(bundle) for bundle in rule_class.bundles.values()),
        )
        for rule_class in classes.sets
    ]
    totals = (
        f"{system}: {sum(rule_class.bundles[system] is not None for rule_class in classes.sets)}"
        for system in classes.systems
    )
    summary = f"Natural classes, of {len(rows)} sets: {', '.join(totals)}."
    return join_sections(create_table(["set", "phonemes", "rules", *classes.systems], rows), summary, *pair_tables)


def _format_bundle(features: Sequence[str]) -> str:
    return f"[{' '.join(features)}]"
