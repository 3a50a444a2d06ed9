"""The figure of a wug test: ratings against each system's log probabilities, and the correlations."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import FigureBase
from matplotlib.ticker import MaxNLocator

from featc.report.plots.intervals import Estimate, compute_panel_height, draw_estimates, format_label
from featc.training.columns.rating_results import RatingResults, RatingScore
from featc.training.runs import SHUFFLED

_MIN_PANEL_WIDTH = 1.7
_PANEL_HEIGHT = 1.6
_LABEL_HEIGHT = 0.25
# With more points, a vector file gets them as an image.
_MAX_VECTOR_POINTS = 2000


@dataclass(frozen=True)
class RatingFigure:
    """Lays out and draws the results of a ratings table.

    Attributes:
        ratings: The results.
        styles: The keyword arguments of each system's marker.
        width: The width in inches.
    """

    ratings: RatingResults
    styles: Mapping[str, dict[str, Any]]
    width: float

    @property
    def height(self) -> float:
        """The height in inches."""
        return sum(self._list_heights())

    def draw_panels(self, figure: FigureBase) -> None:
        """Draw a scatter plot for each system and for one-hot on `figure`, and below them all correlations."""
        upper, lower = figure.subfigures(2, height_ratios=self._list_heights(), squeeze=False).flat
        panels = upper.subplots(*self._grid_shape, sharey=True, squeeze=False).ravel()
        for axes, score in zip(panels, self._scatter_scores, strict=False):
            self._draw_scatter(axes, score)
        for axes in panels[len(self._scatter_scores) :]:
            axes.remove()
        upper.supxlabel("log probability of the candidate", fontsize="medium")
        upper.supylabel("rating", fontsize="medium")
        axes = lower.subplots()
        draw_estimates(axes, self._estimates, "Spearman's \N{GREEK SMALL LETTER RHO}, 95% interval")
        axes.axvline(0, color="black", linewidth=0.7, linestyle="--", zorder=1)

    @cached_property
    def _scatter_scores(self) -> list[RatingScore]:
        return [score for score in self.ratings.scores if not score.system.endswith(SHUFFLED)]

    @cached_property
    def _estimates(self) -> list[Estimate]:
        return [
            Estimate(
                format_label(score.system, score.settings), score.correlation, score.interval, self.styles[score.system]
            )
            for score in self.ratings.scores
        ]

    @cached_property
    def _grid_shape(self) -> tuple[int, int]:
        panel_count = len(self._scatter_scores)
        column_count = min(panel_count, int(self.width / _MIN_PANEL_WIDTH))
        return -(-panel_count // column_count), column_count

    def _list_heights(self) -> list[float]:
        return [_LABEL_HEIGHT + _PANEL_HEIGHT * self._grid_shape[0], compute_panel_height(self._estimates)]

    def _draw_scatter(self, axes: Axes, score: RatingScore) -> None:
        """Draw each rating against the logarithm of the runs' mean probability, with `-inf` at the left edge."""
        runs = [self.ratings.log_probabilities[job] for job in self.ratings.jobs[score.system, score.settings]]
        values = np.logaddexp.reduce(runs, axis=0) - np.log(len(runs))
        ratings = self.ratings.table.values
        is_finite = np.isfinite(values)
        style: dict[str, Any] = {
            "color": self.styles[score.system]["color"],
            "s": 8,
            "alpha": 0.6,
            "linewidths": 0,
            "rasterized": len(ratings) > _MAX_VECTOR_POINTS,
        }
        axes.scatter(values[is_finite], ratings[is_finite], **style)
        axes.set_title(format_label(score.system, score.settings), fontsize=8)
        axes.xaxis.set_major_locator(MaxNLocator(3))
        axes.tick_params(labelsize=8)
        if is_finite.all():
            return
        low, high = axes.get_xlim() if is_finite.any() else (-1, 0)
        ticks = [tick for tick in axes.get_xticks() if low <= tick <= min(high, 0)]
        edge = low - 0.3 * (high - low)
        axes.scatter(np.full(np.count_nonzero(~is_finite), edge), ratings[~is_finite], marker="<", **style)
        labels = [f"{tick:g}".replace("-", "\N{MINUS SIGN}") for tick in [-np.inf, *ticks]]
        axes.set_xticks([edge, *ticks], [label.replace("inf", "∞") for label in labels])
