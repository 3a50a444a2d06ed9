"""The plots of a task on columns: scores by held-out phoneme, by training rows, by hidden size, or by system."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import cycle
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure, SubFigure
from matplotlib.lines import Line2D
from matplotlib.ticker import FixedLocator, MaxNLocator

from featc.report.dispatch import create_figure
from featc.report.plots.canvas import COLORS, open_figure, select_views
from featc.report.plots.intervals import Estimate, compute_panel_height, draw_estimates, format_label
from featc.report.plots.ratings import RatingFigure
from featc.report.plots.training import compute_mean_test_curve, set_step_axis
from featc.training.columns.column_results import ColumnResults
from featc.training.runs import COPIED_INPUT, ONE_HOT, SHUFFLED, Run
from featc.utils.arrays import Array

# Keyword arguments of `Axes.plot`.
_Style = dict[str, Any]

_MARKERS = "osD^vP*X"
_MAJORITY_STYLE: _Style = {"color": "black", "linestyle": "--", "linewidth": 0.7}
_EXTRA_BASELINE_STYLES: list[_Style] = [
    {"color": "0.55", "marker": "1", "linestyle": "-."},
    {"color": "black", "marker": "+", "linestyle": "-."},
]
_MAX_FIXED_TICKS = 7
# In inches. The width is that of one column of a two-column journal.
_COLUMN_WIDTH = 3.5
_CURVE_HEIGHT = 1.8


@create_figure.register
def _plot_column_results(results: ColumnResults, view: str | None) -> Figure:
    select_views(view, ["scores", "ratings"] if results.ratings else ["scores"])
    if results.ratings and view == "ratings":
        rating_figure = RatingFigure(results.ratings, _create_styles(results), _COLUMN_WIDTH)
        with open_figure(rating_figure.width, rating_figure.height) as figure:
            rating_figure.draw_panels(figure)
            return figure
    if results.held_out:
        return _plot_by_phoneme(results, view)
    if results.by_size:
        return _plot_by_training_size(results, view)
    if results.task.is_transducer and len(results.task.hidden) == 1:
        return _plot_by_system(results, view)
    return _plot_by_hidden_size(results, view)


@contextmanager
def _open_panel(results: ColumnResults, view: str | None, width: float, height: float) -> Iterator[Figure | SubFigure]:
    """Yield an area of `width` by `height` inches for the scores. Without a `view`, any ratings are drawn below it."""
    if view or not results.ratings:
        with open_figure(width, height) as figure:
            yield figure
        return
    rating_figure = RatingFigure(results.ratings, _create_styles(results), width)
    with open_figure(width, height + rating_figure.height) as figure:
        upper, lower = figure.subfigures(2, height_ratios=[height, rating_figure.height], squeeze=False).flat
        rating_figure.draw_panels(lower)
        yield upper


def _plot_by_system(results: ColumnResults, view: str | None) -> Figure:
    """Plot the test score and 95% interval of each system and baseline and, if recorded, the learning curves."""
    styles = _create_styles(results)
    estimates = [
        Estimate(format_label(score.system, score.settings), score.test, score.interval, styles[score.system])
        for score in results.headline
    ]
    # A copy that is almost never right would compress the differences between all others.
    others = [estimate for estimate in estimates if estimate.label != COPIED_INPUT]
    lowest = min(estimate.interval[0] for estimate in others)
    heights = [compute_panel_height(estimates), *([_CURVE_HEIGHT] if results.runs[0].curve else [])]
    with _open_panel(results, view, _COLUMN_WIDTH, sum(heights)) as figure:
        upper, *lower = figure.subfigures(len(heights), height_ratios=heights, squeeze=False).flat
        axes = upper.subplots()
        draw_estimates(axes, estimates, "test accuracy, 95% interval")
        if (copied := results.extra_baselines.get(COPIED_INPUT)) and copied.interval[1] < 2 * lowest - 1:
            highest = max(estimate.interval[1] for estimate in others)
            margin = 0.08 * (highest - lowest)
            axes.set_xlim(lowest - margin, highest + margin)
            row = [estimate.label for estimate in estimates].index(COPIED_INPUT)
            axes.text(0.02, row, f"← {copied.test:.3f}", transform=axes.get_yaxis_transform(), va="center", size=8)
        axes.xaxis.set_major_locator(MaxNLocator(4, steps=[1, 2, 5, 10]))
        for panel in lower:
            axes = panel.subplots()
            _draw_curves(axes, results, results.runs[0].template, styles)
            _set_score_axis(axes, results, "test")
        return figure.get_figure(root=True)


def _plot_by_phoneme(results: ColumnResults, view: str | None) -> Figure:
    """Plot each system's score on each held-out phoneme, in a panel for each group of settings."""
    styles = {system: style | {"linestyle": "none"} for system, style in _create_styles(results).items()}
    offsets = _compute_offsets(len(styles), 0.8)
    phonemes = list(dict.fromkeys(held_out.phoneme for held_out in results.held_out))
    labels = results.setting_labels
    with _open_panel(
        results, view, min(30, 3.5 + 0.1 * len(styles) * len(phonemes)), 0.8 + 2.8 * len(labels)
    ) as figure:
        panels = figure.subplots(len(labels), sharey=True, squeeze=False)[:, 0]
        for axes, label in zip(panels, labels, strict=True):
            for (system, style), offset in zip(styles.items(), offsets, strict=True):
                scores = [item.test for item in results.held_out if (item.system, item.settings) == (system, label)]
                axes.plot(np.arange(len(scores)) + offset, scores, **style)
            for index in range(0, len(phonemes), 2):
                axes.axvspan(index - 0.5, index + 0.5, color="0.95", zorder=0)
            axes.set_xticks(range(len(phonemes)), phonemes, fontsize=11)
            axes.set(title=label, xlabel="the phoneme held out", xlim=(-0.5, len(phonemes) - 0.5))
            _draw_majority_line(axes, results)
            _set_score_axis(axes, results, "test")
        _draw_legend(figure, results, styles)
        return figure.get_figure(root=True)


def _plot_by_training_size(results: ColumnResults, view: str | None) -> Figure:
    """Plot each system's score and 95% interval by training rows, in a panel for each group of settings."""
    styles = _create_styles(results)
    sizes = np.array([part.training_rows for part in results.aggregator.splitter.parts])
    min_log_spacing = np.diff(np.log(sizes)).min(initial=1)
    log_offsets = _compute_offsets(len(styles), 0.25 * min_log_spacing)
    labels = results.setting_labels
    with _open_panel(results, view, 7.2, 1 + 3 * len(labels)) as figure:
        panels = figure.subplots(len(labels), sharey=True, squeeze=False)[:, 0]
        for axes, label in zip(panels, labels, strict=True):
            for (system, style), log_offset in zip(styles.items(), log_offsets, strict=True):
                scores = [score for score in results.by_size if (score.system, score.settings) == (system, label)]
                positions = [(score.training_rows or 0) * np.exp(log_offset) for score in scores]
                axes.plot(positions, [score.test for score in scores], **style)
                if scores and not system.endswith(SHUFFLED):
                    lower, upper = np.array([score.interval for score in scores]).T
                    axes.vlines(positions, lower, upper, colors=style["color"], linewidth=0.7)
            axes.set(title=label, xscale="log", xlabel="training rows")
            axes.set_xticks(sizes, [f"{size:,.0f}" for size in sizes])
            axes.minorticks_off()
            _draw_majority_line(axes, results)
            _set_score_axis(axes, results, "test")
        _draw_legend(figure, results, styles)
        return figure.get_figure(root=True)


def _plot_by_hidden_size(results: ColumnResults, view: str | None) -> Figure:
    """Plot a column for each template: the training score, the test score and, if recorded, the learning curves."""
    styles = _create_styles(results)
    templates = list(results.aggregator.data.inputs)
    row_labels = ["training", "test", "test"] if results.runs[0].curve else ["training", "test"]
    with _open_panel(results, view, 3 * len(templates) + 3, 2.5 * len(row_labels)) as figure:
        grid = figure.subplots(len(row_labels), len(templates), sharey=True, squeeze=False)
        for template, column in zip(templates, grid.T, strict=True):
            _draw_template_column(column, results, template, styles)
        for axes, label in zip(grid[:, 0], row_labels, strict=True):
            _set_score_axis(axes, results, label)
        _draw_legend(figure, results, styles)
        return figure.get_figure(root=True)


def _draw_template_column(
    column: Sequence[Axes], results: ColumnResults, template: str | None, styles: dict[str, _Style]
) -> None:
    """Draw the training scores, test scores and any learning curves of `template` on the axes of `column`."""
    train_axes, test_axes, *curve_axes = column
    sizes = sorted(results.task.hidden)
    min_spacing = np.diff(sizes).min(initial=sizes[-1] + 1)
    offsets = _compute_offsets(len(styles), 0.5 * min_spacing)
    all_runs = results.runs + results.baseline_runs
    for (system, style), offset in zip(styles.items(), offsets, strict=True):
        if baseline := results.extra_baselines.get(system):
            train_axes.axhline(baseline.train, markevery=[], **style)
            test_axes.axhline(baseline.test, markevery=[], **style)
            continue
        runs = [run for run in all_runs if (run.system, run.template) == (system, template)]
        _draw_mean_scores(train_axes, runs, [run.train_accuracy for run in runs], style, offset)
        _draw_mean_scores(test_axes, runs, [run.test_accuracy for run in runs], style, offset)
    for axes in curve_axes:
        _draw_curves(axes, results, template, styles)
    _draw_majority_line(test_axes, results)
    if not results.task.is_transducer:
        train_axes.set_title(f"template {template}")
    for axes in (train_axes, test_axes):
        axes.set_xlabel("hidden units")
        locator = FixedLocator(sizes) if len(sizes) <= _MAX_FIXED_TICKS else MaxNLocator(6, integer=True)
        axes.xaxis.set_major_locator(locator)


def _draw_curves(axes: Axes, results: ColumnResults, template: str | None, styles: dict[str, _Style]) -> None:
    """Draw each system's mean test score by step under `template`. A baseline without a network is a level line."""
    all_runs = results.runs + results.baseline_runs
    for system, style in styles.items():
        if baseline := results.extra_baselines.get(system):
            axes.axhline(baseline.test, markevery=[], **style)
        else:
            curves = [run.curve for run in all_runs if (run.system, run.template) == (system, template)]
            axes.plot(*compute_mean_test_curve(curves), markevery=[-1], **style)
    set_step_axis(axes)


def _draw_mean_scores(axes: Axes, runs: Sequence[Run], scores: Sequence[float], style: _Style, offset: float) -> None:
    """Draw the mean of `scores` by hidden size and, except for a shuffled system, a band of one standard deviation."""
    sizes, inverse = np.unique([run.hidden for run in runs], return_inverse=True)
    groups = [np.array(scores)[inverse == index] for index in range(len(sizes))]
    means = np.array([group.mean() for group in groups])
    axes.plot(sizes + offset, means, markevery=1 + len(sizes) // 15, **style)
    if not runs[0].system.endswith(SHUFFLED):
        stddevs = np.array([group.std() for group in groups])
        upper = np.minimum(1, means + stddevs)
        axes.fill_between(sizes + offset, means - stddevs, upper, color=style["color"], alpha=0.12, linewidth=0)


def _create_styles(results: ColumnResults) -> dict[str, _Style]:
    """Return the style of each system and baseline. A shuffled system has its original's color and an open marker.

    Each line is thinner than the previous one, so that equal curves all stay visible.
    """
    styles: dict[str, _Style] = {
        system: {"color": color, "marker": marker}
        for system, color, marker in zip(results.task.systems, cycle(COLORS), cycle(_MARKERS), strict=False)
    }
    if results.one_hot:
        styles[ONE_HOT] = {"color": "0.55", "marker": "x"}
    line_widths = np.linspace(min(3.0, 0.8 * len(styles) + 0.4), 0.9, len(styles))
    for style, line_width in zip(styles.values(), line_widths, strict=True):
        style["linewidth"] = line_width
        style["markersize"] = 4.5
    for system in results.shuffled:
        styles[system + SHUFFLED] = styles[system] | {"markerfacecolor": "white", "linestyle": ":", "linewidth": 0.9}
    for system, style in zip(results.extra_baselines, cycle(_EXTRA_BASELINE_STYLES), strict=False):
        styles[system] = style | {"linewidth": 0.9, "markersize": 5}
    return styles


def _compute_offsets(series_count: int, total_width: float) -> Array:
    """Return an x offset for each series, centered on 0, so that the markers of equal scores do not overlap."""
    return (np.arange(series_count) - (series_count - 1) / 2) * total_width / series_count


def _draw_majority_line(axes: Axes, results: ColumnResults) -> None:
    axes.axhline(results.majority, zorder=1, **_MAJORITY_STYLE)


def _set_score_axis(axes: Axes, results: ColumnResults, split_name: str) -> None:
    if results.aggregator.is_number:
        axes.set_ylabel(f"{split_name} R²")
    else:
        axes.set_ylabel(f"{split_name} accuracy")
        axes.set_ylim(-0.03, 1.03)


def _draw_legend(figure: Figure | SubFigure, results: ColumnResults, styles: dict[str, _Style]) -> None:
    handles = [Line2D([], [], **style) for style in [*styles.values(), _MAJORITY_STYLE]]
    majority_label = "the mean" if results.aggregator.is_number else "majority answer"
    figure.legend(handles, [*styles, majority_label], loc="outside right center")
