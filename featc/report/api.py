"""The public functions that present any result as a report, a plot or a page."""

import os
from pathlib import Path

lazy from matplotlib.figure import Figure

from featc.io.outputs import check_output, write_output
from featc.report.dispatch import (
    ReportOptions,
    create_figure,
    create_page,
    create_report,
    register_plots,
    register_reports,
)
from featc.report.text import Report
from featc.utils.arguments import validate_count
lazy from featc.report.page import render_page
lazy from featc.report.plots.canvas import save_figure


def describe(result: object, top: int | None = 10, *, verbose: bool = False) -> Report:
    """Return the report that the command line prints for a result.

    Args:
        result: A language, a system, or the result of a featc function.
        top: The maximum number of rows in each list, or None for all.
        verbose: Whether the results of training include every table.

    Returns:
        The report. `print` it, or convert it with `str`.

    Raises:
        TypeError: If `result` has no report, or `top` is not an integer.
        ValueError: If `top` is negative.

    Examples:
        >>> print(featc.describe(featc.query(featc.load("turkish"), "p t k")))
        [stop one]
    """
    if top is not None:
        top = validate_count(top, "top", minimum=0)
    return create_report(register_reports(result), ReportOptions(top, verbose))


def plot(
    result: object, file: str | os.PathLike[str] | None = None, *, view: str | None = None, force: bool = False
) -> Figure:
    """Plot a system, a diff or the results of training.

    Args:
        result: A language, a system, a `Diff` or `Results`.
        file: A `.png`, `.svg` or `.pdf` file to write.
        view: Selects one panel: `chart`, `space` or `tree` of a system; `heat`, `trees` or `scatter` of a diff;
            `scores` or `ratings` of a task with ratings.
        force: Whether to overwrite a `file` that is not one of featc's plots.

    Returns:
        The Matplotlib figure.

    Raises:
        FeatError: If there are too many or too few phonemes to plot, or `file` cannot be written.
        TypeError: If `result` has no plot.
        ValueError: If `view` is unknown, or a window task was trained without `curves=True`.

    Examples:
        >>> figure = featc.plot(featc.load("turkish"), "tree.png", view="tree")
    """
    if file:
        check_output(Path(file), "picture", force=force)
    figure = create_figure(register_plots(result), view)
    if file:
        save_figure(figure, Path(file), force=force)
    return figure


def page(
    result: object, file: str | os.PathLike[str] | None = None, *, system: str | None = None, force: bool = False
) -> str:
    """Render a result as a self-contained HTML page, with its report and plots.

    Args:
        result: A language, a system, a `Diff` or `Results`.
        file: An HTML file to write.
        system: The system by which a language is shown; by default, its first.
        force: Whether to overwrite a `file` that is not one of featc's pages.

    Returns:
        The HTML, which needs no network.

    Raises:
        FeatError: If `system` is unknown, there are too many or too few phonemes to plot, or `file` cannot be written.
        TypeError: If `result` has no page.
        ValueError: If a window task was trained without `curves=True`.

    Examples:
        >>> featc.page(featc.load("turkish")).startswith("<!doctype html>")
        True
    """
    if file:
        check_output(Path(file), "page", force=force)
    html = render_page(create_page(register_plots(result), system))
    if file:
        write_output(Path(file), "page", html.encode(errors="replace"), force=force)
    return html
