"""What the plots of all kinds of task share: the page, and learning curves."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import StrMethodFormatter

from featc.report.dispatch import ReportOptions, create_figure, create_page, create_report
from featc.report.page import Page
from featc.training.results import Results
from featc.utils.arrays import Array


@create_page.register(Results)
def _create_results_page(results: Results[Any], system_name: str | None) -> Page:
    title = f"{results.record['language']} {results.task.name}"
    figures = {"accuracy and learning curves": create_figure(results, None)}
    return Page(title, create_report(results, ReportOptions(verbose=True)), figures)


def compute_mean_test_curve(curves: Sequence[Sequence[Sequence[float]]]) -> tuple[Array, Array]:
    """Average the test accuracy of several runs at each step. A run that has stopped keeps its last accuracy.

    Args:
        curves: Each run's points `(step, training accuracy, test accuracy)`, in the order of steps.

    Returns:
        The S steps of the longest run `(S,)`, and the mean test accuracy at each `(S,)`.
    """
    arrays = list(map(np.array, curves))
    steps = max(arrays, key=lambda curve: curve[-1, 0])[:, 0]
    accuracies = [curve[np.minimum(np.searchsorted(curve[:, 0], steps), len(curve) - 1), 2] for curve in arrays]
    return steps, np.mean(accuracies, axis=0)


def set_step_axis(axes: Axes) -> None:
    """Make the x-axis of `axes` a logarithmic axis of training steps."""
    axes.set(xscale="log", xlabel="steps")
    axes.xaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
    axes.tick_params(axis="x", which="minor", labelbottom=False)
