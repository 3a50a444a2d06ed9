"""The plots and the page of a system: its chart, its vectors in three dimensions, and its dendrogram."""

import textwrap
from dataclasses import replace
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from mpl_toolkits.mplot3d import Axes3D
from mpl_toolkits.mplot3d.proj3d import proj_transform

from featc.analysis.geometry import compute_linkage, compute_principal_components
from featc.language import Language
from featc.phonology.system import System
from featc.report.dispatch import ReportOptions, create_figure, create_page, create_report
from featc.report.language import create_chart, create_overview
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
from featc.report.text import join_sections
from featc.utils.arrays import Array

_COMBINED_FIGURE_SIZE = (10.5, 8.5)
# Labels overlap if they are closer than this in both x and y, as fractions of the plot's size.
_MIN_LABEL_DISTANCE = (0.045, 0.03)
_MAX_HORIZONTAL_HEADER_LENGTH = 70


@create_figure.register
def _plot_system(system: System, view: str | None) -> Figure:
    """Return a figure of `system` in `view`, or of its chart, space and tree if `view` is None."""
    phoneme_count = len(system.phonemes)
    figure_sizes = {"chart": (7, 3.2), "space": (6.5, 6), "tree": (4, 1 + min(12, phoneme_count / 6))}
    views = select_views(view, list(figure_sizes))
    check_phoneme_count(phoneme_count)
    width, height = figure_sizes[view] if view else _COMBINED_FIGURE_SIZE
    layout: Any = [[view]] if view else [["chart", "tree"], ["space", "tree"]]
    with open_figure(width, height) as figure:
        panels = figure.subplot_mosaic(
            layout,
            gridspec_kw=None if view else {"width_ratios": [2.3, 1], "height_ratios": [1, 2.1]},
            per_subplot_kw={"space": {"projection": "3d"}} if "space" in views else None,
        )
        if "chart" in panels:
            _draw_chart(panels["chart"], system)
        if "space" in panels:
            _draw_vectors(panels["space"], system)
        if "tree" in panels:
            linkage = compute_linkage(system.distances())
            font_size = compute_font_size(phoneme_count, height)
            draw_dendrogram(panels["tree"], linkage, system.phonemes, leaf_side="left", font_size=font_size)
            panels["tree"].set_xlabel(f"{system.metric} distance, average linkage")
        figure.suptitle(system.name)
        return figure


@create_page.register
def _create_system_page(system: System, system_name: str | None) -> Page:
    figures = {view: _plot_system(system, view) for view in ("space", "tree")}
    distances = system.distances()
    heat_map = HeatMap("distances", system.phonemes, distances, ColorScale.create_sequential(distances))
    return Page(system.name, create_report(system, ReportOptions()), figures, [heat_map])


@create_page.register
def _create_language_page(language: Language, system_name: str | None) -> Page:
    page = _create_system_page(language.system(system_name), None)
    report = join_sections(create_overview(language), page.report)
    return replace(page, title=f"{language.name}:{page.title}", report=report)


def _draw_chart(axes: Axes, system: System) -> None:
    """Draw the chart as a grid, with each cell's text shrunk to fit."""
    chart = create_chart(system)
    column_labels = list(chart.header or [""])[1:]
    column_count = len(column_labels)
    row_count = len(chart.rows)
    wrap_width = max(8, 60 // column_count)
    for row, (_, *cells) in enumerate(chart.rows):
        for column, cell in enumerate(cells):
            text = textwrap.fill(cell, wrap_width, break_long_words=False, break_on_hyphens=False)
            max_size_by_height = 130 / row_count / (text.count("\n") + 1)
            max_size_by_width = 260 / column_count / max(1, len(text.split()) / 2)
            font_size = min(11, max_size_by_height, max_size_by_width)
            axes.text(column, row, text, ha="center", va="center", fontsize=font_size)
    axes.set(xlim=(-0.5, column_count - 0.5), ylim=(row_count - 0.5, -0.5))
    label_style: dict[str, Any] = {}
    if sum(map(len, column_labels)) > _MAX_HORIZONTAL_HEADER_LENGTH:
        label_style = {"rotation": 35, "ha": "left", "rotation_mode": "anchor"}
    axes.set_xticks(range(column_count), column_labels, **label_style)
    axes.set_yticks(range(row_count), [cells[0] for cells in chart.rows])
    grid_style: dict[str, Any] = {"color": "0.75", "linewidth": 0.6, "clip_on": False}
    axes.hlines(np.arange(row_count + 1) - 0.5, -0.5, column_count - 0.5, **grid_style)
    axes.vlines(np.arange(column_count + 1) - 0.5, -0.5, row_count - 0.5, **grid_style)
    axes.tick_params(length=0, labeltop=True, labelbottom=False)
    axes.spines[:].set_visible(False)


def _draw_vectors(axes: Axes3D, system: System) -> None:
    """Draw the phonemes in the system's dimensions or, if it has more than three, in its principal components."""
    points = system.vectors[:-1]  # without the pad
    labels = [*system.dimensions, "", ""]
    if len(system.dimensions) > 3:
        points, variance_ratios = compute_principal_components(points, 3)
        labels = [f"component {number} ({ratio:.0%})" for number, ratio in enumerate(variance_ratios, 1)]
    points = np.pad(points, ((0, 0), (0, 3 - points.shape[1])))
    z_min = points[:, 2].min()
    z_range = np.ptp(points[:, 2]) or 1
    for x, y, z in points:
        axes.plot([x, x], [y, y], [z_min, z], color="0.65", linewidth=0.6)
    axes.scatter(*points.T, color=COLORS[0], s=14, depthshade=False)
    axes.set(xlabel=labels[0], ylabel=labels[1], zlabel=labels[2], zlim=(z_min, z_min + 1.1 * z_range))
    axes.view_init(elev=30, azim=-73)
    axes.set_box_aspect((1.15, 1.3, 0.55), zoom=0.98)
    for axis in (axes.xaxis, axes.yaxis, axes.zaxis):
        axis.set_pane_color((1, 1, 1, 0))
        axis.get_major_locator().set_params(nbins=5, integer=True)
    font_size = compute_font_size(len(points), 6)
    for group in _group_overlapping_points(points, axes.get_proj()):
        x, y, z = points[group].mean(axis=0)
        label = " ".join(system.phonemes[index] for index in group)
        axes.text(x, y, z + 0.05 * z_range, label, ha="center", va="bottom", fontsize=font_size)


def _group_overlapping_points(points: Array, projection: Array) -> list[list[int]]:
    """Group the indices of `points` `(N, 3)` whose labels would overlap on the page, each group from left to right."""
    projected = np.column_stack(proj_transform(*points.T, projection)[:2])
    projected /= np.ptp(projected, axis=0).max() or 1
    groups: list[list[int]] = []
    for index in np.argsort(projected[:, 0]).tolist():
        for group in groups:
            if (np.abs(projected[group[-1]] - projected[index]) < _MIN_LABEL_DISTANCE).all():
                group.append(index)
                break
        else:
            groups.append([index])
    return groups
