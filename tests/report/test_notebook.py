"""Results as HTML in a notebook."""

import pytest

import featc


@pytest.mark.slow
def test_display_results(compile_language):
    compiled = compile_language('system features extends features:\n  "<b>" = p [+back]')
    assert "&lt;b&gt;" in compiled._repr_html_()
    assert "<td>&lt;b&gt;</td>" in compiled.systems["features"]._repr_html_()
    assert "<img" in featc.diff(compiled.system(), compiled.system())._repr_html_()
    options = {"systems": ["stachowski"], "templates": ["cv2"], "hidden": [10], "seeds": [1], "baselines": False}
    assert "<td>majority answer</td>" in featc.train(featc.load("turkish"), "past", **options)._repr_html_()
