"""Draws one estimate with its confidence interval for each system."""

import textwrap
from collections.abc import Sequence
from typing import Any, NamedTuple

from matplotlib.axes import Axes

_MAX_LINE_LENGTH = 24
_LINE_HEIGHT = 0.17
_AXIS_HEIGHT = 0.55


class Estimate(NamedTuple):
    """A `value` with its `interval`, the `label` of its row, and the keyword arguments of its marker."""

    label: str
    value: float
    interval: tuple[float, float]
    style: dict[str, Any]


def format_label(system: str, settings: str | None) -> str:
    """Return the name `system` with its `settings`, wrapped to fit beside or above a small panel."""
    return textwrap.fill(f"{system}, {settings}" if settings else system, _MAX_LINE_LENGTH)


def compute_panel_height(estimates: Sequence[Estimate]) -> float:
    """Return the height in inches that `draw_estimates` needs for `estimates`."""
    line_count = max(estimate.label.count("\n") + 1 for estimate in estimates)
    return _AXIS_HEIGHT + _LINE_HEIGHT * line_count * len(estimates)


def draw_estimates(axes: Axes, estimates: Sequence[Estimate], axis_label: str) -> None:
    """Draw `estimates` on `axes` from top to bottom, along an x-axis that is labelled `axis_label`."""
    for row, estimate in enumerate(estimates):
        axes.hlines(row, *estimate.interval, colors=estimate.style["color"], linewidth=1)
        style: dict[str, Any] = estimate.style | {"linestyle": "none"}
        axes.plot(estimate.value, row, **style)
    axes.set_yticks(range(len(estimates)), [estimate.label for estimate in estimates], fontsize=8)
    axes.set(ylim=(len(estimates) - 0.5, -0.5), xlabel=axis_label)
    axes.tick_params(axis="y", length=0)
    axes.grid(axis="x", color="0.92")
    axes.set_axisbelow(True)
