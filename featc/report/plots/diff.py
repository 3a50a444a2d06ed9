"""The plots and the page of a diff: heat maps, a tanglegram and a scatter plot."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure, FigureBase
from scipy.cluster.hierarchy import leaves_list

from featc.analysis.correlation import get_upper_triangle
from featc.analysis.diff import Diff
from featc.analysis.geometry import compute_linkage, reorder_leaves
from featc.report.dispatch import ReportOptions, create_figure, create_page, create_report
from featc.report.page import HeatMap, Page
from featc.report.plots.canvas import (
    COLORS,
    ColorScale,
    check_phoneme_count,
    compute_font_size,
    open_figure,
    select_views,
)
from featc.report.plots.dendrogram import draw_dendrogram
from featc.utils.arrays import Array

_FIGURE_SIZES = {"heat": (13, 4.6), "trees": (7, 5.6), "scatter": (5.8, 5.2)}
_COMBINED_FIGURE_SIZE = (13, 10.2)
_MAX_LABELED_PAIRS = 8
_MAX_VECTOR_PHONEMES = 60  # the points of a larger scatter plot are rasterized
_UNTANGLE_ITERATIONS = 4


@create_figure.register
def _plot_diff(diff: Diff, view: str | None) -> Figure:
    views = select_views(view, list(_FIGURE_SIZES))
    check_phoneme_count(len(diff.phonemes))
    draw_functions = {"heat": _draw_heat_maps, "trees": _draw_tanglegram, "scatter": _draw_scatter_plot}
    with open_figure(*(_FIGURE_SIZES[view] if view else _COMBINED_FIGURE_SIZE)) as figure:
        panels: list[FigureBase] = [figure]
        if view is None:
            rows: Any = figure.subfigures(2, 1, height_ratios=[4.6, 5.6])
            panels = [rows[0], *rows[1].subfigures(1, 2, width_ratios=[7, 6])]
        for name, panel in zip(views, panels, strict=True):
            draw_functions[name](panel, diff)
        return figure


@create_page.register
def _create_diff_page(diff: Diff, system_name: str | None) -> Page:
    report = create_report(diff, ReportOptions(top=None))
    figures = {view: _plot_diff(diff, view) for view in ("trees", "scatter")}
    return Page(" and ".join(diff.names), report, figures, _create_heat_maps(diff, "shift (red: farther in b)"))


def _create_heat_maps(diff: Diff, shift_title: str) -> list[HeatMap]:
    """Return the heat maps of `a`, `b` and the shifts, with the phonemes in the order of `a`'s dendrogram."""
    order = leaves_list(compute_linkage(diff.a))
    is_measured = ~np.isnan(get_upper_triangle(diff.a + diff.b))

    def standardize_distances(distances: Array) -> Array:
        measured = get_upper_triangle(distances)[is_measured]
        return np.asarray((distances - measured.mean()) / (measured.std() or 1))

    shifts = standardize_distances(diff.b) - standardize_distances(diff.a)
    np.fill_diagonal(shifts, 0)
    phonemes = [diff.phonemes[index] for index in order]
    cells = np.ix_(order, order)
    return [
        HeatMap(diff.names[0], phonemes, diff.a[cells], ColorScale.create_sequential(diff.a)),
        HeatMap(diff.names[1], phonemes, diff.b[cells], ColorScale.create_sequential(diff.b)),
        HeatMap(shift_title, phonemes, shifts[cells], ColorScale.create_diverging(shifts)),
    ]


def _draw_heat_maps(panel: FigureBase, diff: Diff) -> None:
    heat_maps = _create_heat_maps(diff, "shift, in standard deviations (red: farther in the second)")
    font_size = compute_font_size(len(diff.phonemes), 3.2)
    for axes, heat_map in zip(panel.subplots(1, 3), heat_maps, strict=True):
        scale = heat_map.color_scale
        image = axes.imshow(
            heat_map.values, interpolation="nearest", cmap=scale.colormap, vmin=scale.minimum, vmax=scale.maximum
        )
        for set_ticks in (axes.set_xticks, axes.set_yticks):
            set_ticks(range(len(heat_map.phonemes)), heat_map.phonemes, fontsize=font_size)
        axes.set_title(heat_map.title, fontsize=9)
        axes.tick_params(length=0)
        axes.spines[:].set_visible(False)
        panel.colorbar(image, ax=axes, shrink=0.7, pad=0.02)


def _draw_tanglegram(panel: FigureBase, diff: Diff) -> None:
    """Draw the dendrograms of both sides, with a line between the two leaves of each phoneme."""
    linkage_a = compute_linkage(diff.a)
    linkage_b = compute_linkage(diff.b)
    for _ in range(_UNTANGLE_ITERATIONS):
        linkage_b = reorder_leaves(linkage_b, leaves_list(linkage_a))
        linkage_a = reorder_leaves(linkage_a, leaves_list(linkage_b))
    left, middle, right = panel.subplots(1, 3, width_ratios=[3, 1.6, 3])
    font_size = compute_font_size(len(diff.phonemes), 5)
    leaves_a = draw_dendrogram(left, linkage_a, diff.phonemes, leaf_side="right", font_size=font_size)
    leaves_b = draw_dendrogram(right, linkage_b, diff.phonemes, leaf_side="left", font_size=font_size)
    highlighted = {change.phoneme for change in diff.neighbours if set(change.a).isdisjoint(change.b)}
    for position, leaf in enumerate(leaves_a):
        color = COLORS[1] if diff.phonemes[leaf] in highlighted else "0.7"
        middle.plot([0, 1], [position, leaves_b.index(leaf)], color=color, linewidth=0.9)
    middle.set(xlim=(0, 1), ylim=left.get_ylim())
    middle.set_axis_off()
    legend = "orange: a new\nnearest neighbour"
    middle.text(0.5, -0.02, legend, transform=middle.transAxes, ha="center", va="top", fontsize=7, color=COLORS[1])
    left.set_title(diff.names[0], fontsize=9)
    right.set_title(diff.names[1], fontsize=9)


def _draw_scatter_plot(panel: FigureBase, diff: Diff) -> None:
    axes: Axes = panel.subplots()
    axes.scatter(
        get_upper_triangle(diff.a),
        get_upper_triangle(diff.b),
        s=9,
        color=COLORS[0],
        alpha=0.4,
        linewidths=0,
        rasterized=len(diff.phonemes) > _MAX_VECTOR_PHONEMES,
    )
    axes.set(xlabel=f"distance in {diff.names[0]}", ylabel=f"distance in {diff.names[1]}")
    axes.margins(x=0.16, y=0.08)
    if diff.pearson is not None:
        axes.set_title(f"Pearson {diff.pearson:.2f}, Spearman {diff.spearman:.2f}", fontsize=9)
    _label_shifted_pairs(axes, diff)


def _label_shifted_pairs(axes: Axes, diff: Diff) -> None:
    """Stack the labels in the left and right margins, where they overlap neither the points nor each other."""
    y_min, y_max = axes.get_ylim()
    for label_x, is_farther_in_b in ((0.02, True), (0.98, False)):
        shifts = [shift for shift in diff.moved[:_MAX_LABELED_PAIRS] if (shift.shift > 0) == is_farther_in_b]
        label_y = 1.04
        for shift in sorted(shifts, key=lambda shift: -shift.b):
            label_y = min(label_y - 0.05, (shift.b - y_min) / (y_max - y_min) + 0.03)
            axes.scatter(shift.a, shift.b, s=16, color=COLORS[1], zorder=3)
            axes.annotate(
                " ".join(shift.pair),
                (shift.a, shift.b),
                (label_x, label_y),
                textcoords="axes fraction",
                ha="left" if is_farther_in_b else "right",
                va="center",
                arrowprops={"arrowstyle": "-", "color": "0.6", "linewidth": 0.5},
            )
