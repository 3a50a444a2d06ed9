"""Plots and pages, of symbols that are special in Matplotlib and HTML."""

import base64
import re
from pathlib import Path

import pytest

from tests.analysis.test_diff import SOURCE

pytestmark = pytest.mark.slow


@pytest.mark.parametrize(
    ("command", "suffix", "signature"),
    [("show a.feat", "png", b"\x89PNG"), ("show a.feat", "pdf", b"%PDF"), ("diff a.feat a.feat", "svg", b"<?xml")],
)
def test_plot_special_symbols(run_cli, write_file, command, suffix, signature):
    write_file("a.feat", SOURCE.replace("| p b", "| " + r'"$\\x$" "<b>"'))
    run_cli(*command.split(), "--plot", f"p.{suffix}")
    assert Path(f"p.{suffix}").read_bytes().startswith(signature)


@pytest.mark.parametrize("command", ["show a.feat", "diff a.feat a.feat"])
def test_page_is_escaped_and_offline(run_cli, write_file, command):
    write_file("a.feat", SOURCE.replace("| p b", "| " + r'"\"onclick=x" "<b>"'))
    run_cli(*command.split(), "--html", "p.html")
    page = Path("p.html").read_text("utf-8")
    assert "<b>" not in page
    assert '"onclick' not in page
    assert 'title="&lt;b&gt; m: 2.000"' in page
    assert not re.search(r'(src|href)="(?!data:)|url\((?!data:)', page)
    assert base64.b64decode(re.search(r"svg\+xml;base64,([^\"]+)", page)[1]).startswith(b"<?xml")
