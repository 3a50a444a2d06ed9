"""Renders reports as HTML, through the Jinja templates in `templates/`."""

import base64
from collections.abc import Mapping
from functools import cache

import jinja2
lazy from matplotlib.figure import Figure

from featc.report.text import Report
lazy from featc.report.plots.canvas import render_figure


def render_html(template_name: str, report: Report, figures: Mapping[str, Figure], **variables: object) -> str:
    """Render a report and its figures, with all text escaped.

    Args:
        template_name: A file in `templates/`.
        report: The paragraphs and tables.
        figures: The figures to embed as SVG, by their alternative text.
        **variables: Further variables of the template.

    Returns:
        The HTML.
    """
    images = {text: base64.b64encode(render_figure(figure, "svg")).decode() for text, figure in figures.items()}
    return _create_environment().get_template(template_name).render(report=report, images=images, **variables)


def read_template(template_name: str) -> str:
    """Return the source of the file `template_name` in `templates/`."""
    return _create_loader().get_source(_create_environment(), template_name)[0]


def _create_loader() -> jinja2.PackageLoader:
    return jinja2.PackageLoader("featc.report")


@cache
def _create_environment() -> jinja2.Environment:
    return jinja2.Environment(loader=_create_loader(), autoescape=True, trim_blocks=True)
