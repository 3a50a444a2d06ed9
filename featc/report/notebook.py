"""Renders results as HTML fragments for notebooks."""

from functools import singledispatch

from featc.analysis.diff import Diff
from featc.diagnostics import FeatError
from featc.language import Language
from featc.report.api import describe, plot
from featc.report.html import render_html
from featc.report.language import create_chart, create_overview
from featc.report.text import join_sections

_TEMPLATE_NAME = "notebook.html"


@singledispatch
def render_notebook_html(result: object) -> str:
    """Return the report of `result` as HTML. A language omits its vectors, and a diff adds its trees."""
    return render_html(_TEMPLATE_NAME, describe(result), {})


@render_notebook_html.register
def _render_language(language: Language) -> str:
    return render_html(_TEMPLATE_NAME, join_sections(create_overview(language), create_chart(language.system())), {})


@render_notebook_html.register
def _render_diff(diff: Diff) -> str:
    try:
        figures = {"the dendrograms of both sides": plot(diff, view="trees")}
    except FeatError:  # too many phonemes to plot
        figures = {}
    return render_html(_TEMPLATE_NAME, describe(diff), figures)
