"""The style that all plots share, and rendering figures to files."""

import io
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import matplotlib as mpl
import numpy as np
from matplotlib.colors import Normalize
from matplotlib.figure import Figure

from featc import limits
from featc.diagnostics import make_error
from featc.io.outputs import write_output
from featc.utils.arrays import Array
from featc.utils.interface import select_wording

# Okabe and Ito's palette, which readers with any color vision can distinguish.
COLORS = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000"]
_RC_PARAMS: dict[Any, Any] = {
    "font.family": "DejaVu Sans",  # ships with Matplotlib, and covers the IPA
    "font.size": 9,
    "text.parse_math": False,  # a symbol such as $x$ is plain text
    "text.usetex": False,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.frameon": False,
    "pdf.fonttype": 42,
    "svg.hashsalt": "featc",
    "savefig.dpi": 200,
}
_METADATA_WITHOUT_DATE = {"svg": {"Date": None}, "pdf": {"CreationDate": None}}


@dataclass(frozen=True)
class ColorScale:
    """A linear map from values to colors.

    Attributes:
        colormap: The name of a Matplotlib colormap.
        minimum: The value of its first color.
        maximum: The value of its last color.
    """

    colormap: str
    minimum: float
    maximum: float

    @classmethod
    def create_sequential(cls, values: Array) -> Self:
        """Return a scale that covers 0 and all `values`, for distances."""
        return cls("viridis", min(0, np.nanmin(values)), np.nanmax(np.abs(values)) or 1)

    @classmethod
    def create_diverging(cls, values: Array) -> Self:
        """Return a scale that is centered on 0 and covers all `values`. Positive values are red."""
        max_magnitude = np.nanmax(np.abs(values)) or 1
        return cls("RdBu_r", -max_magnitude, max_magnitude)

    def compute_colors(self, values: Array) -> Array:
        """Return the RGBA colors `(..., 4)` of `values` `(...)`."""
        return np.asarray(mpl.colormaps[self.colormap](Normalize(self.minimum, self.maximum)(values)))


@contextmanager
def open_figure(width: float, height: float) -> Iterator[Figure]:
    """Yield a figure of `width` by `height` inches, in featc's style. It has no window, so it needs no display."""
    with mpl.rc_context(_RC_PARAMS):
        yield Figure((width, height), layout="constrained")


def render_figure(figure: Figure, file_format: str) -> bytes:
    """Return `figure` in the `file_format` `png`, `svg` or `pdf`. The bytes are the same on every run."""
    buffer = io.BytesIO()
    with mpl.rc_context(_RC_PARAMS), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "constrained_layout not applied")
        figure.savefig(buffer, format=file_format, metadata=_METADATA_WITHOUT_DATE.get(file_format))
    return buffer.getvalue()


def save_figure(figure: Figure, path: Path, *, force: bool = False) -> None:
    """Write a figure to a file.

    Args:
        figure: The figure.
        path: The file, whose suffix selects the format.
        force: Whether to overwrite a file that is not one of featc's plots.

    Raises:
        FeatError: If the suffix is not supported, or the file cannot be written.
    """
    if path.suffix.lower() not in (".png", ".svg", ".pdf"):
        raise make_error("unsupported-plot-format", None, f"cannot draw `{path}`", "name a .png, .svg or .pdf file")
    write_output(path, "picture", render_figure(figure, path.suffix[1:].lower()), force=force)


def compute_font_size(label_count: int, length_inches: float) -> float:
    """Return the font size, in points, at which `label_count` labels fit along `length_inches`."""
    return min(10, 62 * length_inches / label_count)


def select_views(view: str | None, all_views: Sequence[str]) -> list[str]:
    """Return `view` alone, or `all_views` if it is None. Raises `ValueError` if it is not one of them."""
    if view is None:
        return list(all_views)
    if view not in all_views:
        raise ValueError(f"argument `view`: unknown view {view!r}; choose from {', '.join(all_views)}")
    return [view]


def check_phoneme_count(phoneme_count: int) -> None:
    """Check that `phoneme_count` phonemes can be plotted. Raises `FeatError` if they are too few or too many."""
    if not 2 <= phoneme_count <= limits.MAX_PLOTTED_PHONEMES:
        message = f"a picture shows from 2 to {limits.MAX_PLOTTED_PHONEMES} phonemes, not {phoneme_count:,}"
        hint = select_wording(
            python="read the numbers from the result instead", command_line="`--json` has the numbers"
        )
        raise make_error("plot-size-out-of-range", None, message, hint)
