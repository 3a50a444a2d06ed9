"""A snapshot of each diagnostic of `featc.report`."""

import pytest

import featc
from tests.helpers import collect_diagnostics, format_diagnostics


@pytest.mark.slow
def test_unsupported_format(snapshot):
    diagnostics = collect_diagnostics(lambda: featc.plot(featc.load("turkish"), "tree.gif", view="tree"))
    assert format_diagnostics(diagnostics) == snapshot


@pytest.mark.slow
def test_too_many_phonemes(snapshot, monkeypatch):
    monkeypatch.setattr("featc.limits.MAX_PLOTTED_PHONEMES", 5)
    assert format_diagnostics(collect_diagnostics(lambda: featc.plot(featc.load("turkish")))) == snapshot
