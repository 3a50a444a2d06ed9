"""Renders a report, its figures and its heat maps as one self-contained HTML page."""

import base64
import io
import logging
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import matplotlib as mpl
import numpy as np
from matplotlib.colors import to_hex
from matplotlib.figure import Figure
lazy from fontTools import subset, ttLib

from featc.report.plots.canvas import ColorScale
from featc.report.text import Report
from featc.utils.arrays import Array
lazy from featc.report.html import read_template, render_html

_TEMPLATE_NAME = "page.html"


@dataclass(frozen=True)
class HeatMap:
    """A colored matrix of values between phonemes.

    Attributes:
        title: The heading.
        phonemes: The N labels of both the rows and the columns.
        values: `(N, N)` values, NaN where not measured.
        color_scale: Maps the values to colors.
    """

    title: str
    phonemes: Sequence[str]
    values: Array
    color_scale: ColorScale

    def iterate_rows(self) -> Iterator[tuple[str, Iterable[tuple[str, str, str]]]]:
        """Yield each row's phoneme and its cells, as `(column phoneme, formatted value, CSS color)`."""
        colors = self.color_scale.compute_colors(self.values)
        for phoneme, row_values, row_colors in zip(self.phonemes, self.values, colors, strict=True):
            texts = ("not measured" if np.isnan(value) else f"{value:.3f}" for value in row_values)
            css_colors = (to_hex(color, keep_alpha=True) for color in row_colors)
            yield phoneme, zip(self.phonemes, texts, css_colors, strict=True)


@dataclass(frozen=True)
class Page:
    """The content of an HTML page.

    Attributes:
        title: The title and heading.
        report: The paragraphs and tables.
        figures: The figures, by their alternative text.
        heat_maps: The heat maps, which are rendered as tables so that each cell has a tooltip.
    """

    title: str
    report: Report
    figures: Mapping[str, Figure]
    heat_maps: Sequence[HeatMap] = ()


def render_page(page: Page) -> str:
    """Return the HTML document of `page`."""
    texts = [read_template(_TEMPLATE_NAME), page.title, str(page.report)]
    for heat_map in page.heat_maps:
        texts += [heat_map.title, *heat_map.phonemes]
    font = base64.b64encode(_subset_font("".join(texts))).decode()
    return render_html(_TEMPLATE_NAME, page.report, page.figures, title=page.title, heat_maps=page.heat_maps, font=font)


def _subset_font(text: str) -> bytes:
    """Return Matplotlib's font with only the glyphs of `text`, so that the IPA shows whatever fonts the reader has."""
    logging.getLogger("fontTools").setLevel(logging.ERROR)
    subsetter = subset.Subsetter(subset.Options(name_IDs=["*"]))  # the name table holds the font's licence
    subsetter.populate(text=text)
    buffer = io.BytesIO()
    with ttLib.TTFont(Path(mpl.get_data_path(), "fonts", "ttf", "DejaVuSans.ttf"), recalcTimestamp=False) as font:
        subsetter.subset(font)
        font.save(buffer)
    return buffer.getvalue()
