"""Draws dendrograms."""

from collections.abc import Sequence
from typing import Literal

from matplotlib.axes import Axes
from scipy.cluster import hierarchy

from featc.utils.arrays import Array


def draw_dendrogram(
    axes: Axes, linkage: Array, labels: Sequence[str], *, leaf_side: Literal["left", "right"], font_size: float
) -> list[int]:
    """Draw a horizontal dendrogram, with leaf `i` from the top at `y = i`.

    Args:
        axes: The axes to draw on.
        linkage: SciPy's linkage matrix, `(N - 1, 4)`.
        labels: The N labels of the leaves.
        leaf_side: The side on which the leaves are.
        font_size: The size of the labels, in points.

    Returns:
        The indices of the leaves, from the top.
    """
    layout = hierarchy.dendrogram(linkage, no_plot=True)
    for positions, heights in zip(layout["icoord"], layout["dcoord"], strict=True):
        # SciPy puts the leaves at 5, 15, 25 and so on.
        axes.plot(heights, [(position - 5) / 10 for position in positions], color="0.2", linewidth=0.9)
    max_height = 1.04 * linkage[:, 2].max() or 1
    x_limits = (0, max_height) if leaf_side == "left" else (max_height, 0)
    axes.set(xlim=x_limits, ylim=(len(labels) - 0.5, -0.5), xlabel="distance")
    axes.set_yticks(range(len(labels)), [labels[leaf] for leaf in layout["leaves"]], fontsize=font_size)
    axes.tick_params(axis="y", length=0, labelleft=leaf_side == "left", labelright=leaf_side == "right")
    axes.spines["left"].set_visible(False)
    return list(layout["leaves"])
