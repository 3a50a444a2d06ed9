"""The plot of a window task: learning curves."""

import numpy as np
from matplotlib import colormaps
from matplotlib.figure import Figure

from featc.report.dispatch import create_figure
from featc.report.plots.canvas import open_figure
from featc.report.plots.training import compute_mean_test_curve, set_step_axis
from featc.report.window import format_architecture
from featc.training.windows.window_results import WindowResults


@create_figure.register
def _plot_window_results(results: WindowResults, view: str | None) -> Figure:
    """Plot a learning curve for each architecture, in a panel for each system and letter code."""
    if not all(run.curve for run in results.runs):
        raise ValueError("these results have no learning curves; train with `curves=True`")
    encodings = list(dict.fromkeys((run.system, run.letters) for run in results.runs))
    architectures = list(dict.fromkeys(map(format_architecture, results.runs)))
    colors = colormaps["viridis"](np.linspace(0, 0.9, len(architectures)))
    with open_figure(3.4 * len(encodings) + 1.2, 3.6) as figure:
        panels = figure.subplots(1, len(encodings), sharey=True, squeeze=False)[0]
        for axes, (system, letters) in zip(panels, encodings, strict=True):
            runs = [run for run in results.runs if (run.system, run.letters) == (system, letters)]
            for architecture, color in zip(architectures, colors, strict=True):
                curves = [run.curve for run in runs if format_architecture(run) == architecture]
                steps, accuracies = compute_mean_test_curve(curves)
                axes.plot(steps, 100 * accuracies, color=color, label=architecture)
            axes.set(title=f"{system}, {letters}", ylim=(0, 101))
            set_step_axis(axes)
        panels[0].set_ylabel("% correct on the test text")
        figure.legend(*panels[0].get_legend_handles_labels(), title="hidden units", loc="outside right center")
        return figure
