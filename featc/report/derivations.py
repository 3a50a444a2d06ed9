"""Formats a table of derivations as plain text, Markdown, LaTeX or CSV."""

import re
from collections.abc import Sequence

from featc.analysis.derivations import DerivationTable
from featc.io.spreadsheet import format_csv
from featc.report.dispatch import ReportOptions, create_report
from featc.report.text import Report, create_table, join_sections
from featc.utils.strings import escape_control_characters

_LATEX_ESCAPES = {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "—": "---"}


@create_report.register
def _describe_derivations(derivations: DerivationTable, options: ReportOptions) -> Report:
    header, *rows = _create_rows(derivations)
    return join_sections(create_table(header, rows))


def format_derivations(derivations: DerivationTable, style: str) -> str:
    """Return `derivations` in the `style` `text`, `markdown`, `latex` or `csv`, with a final newline."""
    if style == "text":
        return f"{create_report(derivations, ReportOptions())}\n"
    formatters = {"csv": format_csv, "markdown": _format_markdown, "latex": _format_latex}
    return formatters[style](_create_rows(derivations))


def _create_rows(derivations: DerivationTable) -> list[list[str]]:
    """Return the header and the rows. The header has the spelled forms or, if there are none, the underlying ones."""
    underlying_forms = [f"/{form}/" for form in derivations.underlying]
    if all(form.startswith("/") for form in derivations.forms):
        rows = [["", *underlying_forms]]
    else:
        rows = [["", *derivations.forms], ["underlying", *underlying_forms]]
    rows += [[rule, *(form or "—" for form in forms)] for rule, forms in derivations.steps]
    rows.append(["surface", *(f"[{form}]" for form in derivations.surface)])
    return [list(map(escape_control_characters, row)) for row in rows]


def _format_markdown(rows: Sequence[Sequence[str]]) -> str:
    header, *body = ([re.sub(r"[\\`*_|<>\[\]&~$]", r"\\\g<0>", cell) for cell in row] for row in rows)
    return "".join(f"| {' | '.join(row)} |\n" for row in [header, ["---"] * len(header), *body])


def _format_latex(rows: Sequence[Sequence[str]]) -> str:
    header, *body, footer = (" & ".join(map(_escape_latex, row)) + r" \\" for row in rows)
    column_types = "l" * len(rows[0])
    lines = [rf"\begin{{tabular}}{{{column_types}}}", header, r"\hline", *body, r"\hline", footer, r"\end{tabular}"]
    return "\n".join(lines) + "\n"


def _escape_latex(text: str) -> str:
    return re.sub(r"[\\~^—#$%&_{}]", lambda match: _LATEX_ESCAPES.get(match[0], "\\" + match[0]), text)
