"""Each type of result finds its report, and imports no library that it does not need."""

import subprocess
import sys

import pytest

import featc
from featc.report.dispatch import create_report, register_reports
from featc.utils.display import Displayed


@pytest.mark.parametrize("name", featc.__all__)
def test_displayed_type_has_report(name):
    cls = getattr(featc, name)
    if not isinstance(cls, type) or not issubclass(cls, Displayed):
        return
    if hasattr(cls, "as_system") or cls is featc.Results:  # presented by its system, or by a subclass
        return
    register_reports(object.__new__(cls))
    assert create_report.dispatch(cls) is not create_report.dispatch(object)


@pytest.mark.parametrize("function", ["describe", "plot", "page"])
def test_reject_unsupported_type(function):
    with pytest.raises(TypeError, match=r"argument `result`: cannot \w+ list"):
        getattr(featc, function)([])


def test_display_dictionary():
    html = featc.dictionary(featc.load("polish"), ["kot"])._repr_html_()
    assert "<td>kot</td><td>k ɔ t</td>" in html


@pytest.mark.slow
@pytest.mark.parametrize(
    "result",
    ["turkish", "turkish.system()", "featc.query(turkish)", "featc.evaluate(turkish, [('al', 'a l')])"],
)
def test_report_avoids_heavy_imports(result):
    code = f"import sys, featc; turkish = featc.load('turkish'); result = {result}\n"
    code += "featc.describe(result); result._repr_html_()\n"
    code += "print(*{'jax', 'matplotlib', 'scipy.stats'}.intersection(sys.modules))"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, check=True).stdout.strip() == b""
