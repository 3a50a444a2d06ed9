"""`featc query`."""

import json

import pytest


@pytest.mark.parametrize(
    ("terms", "expected"),
    [
        (["[+syllabic +round]"], "y u ø o"),
        (["-high", "+syllabic", "-back"], "e ø"),
        (["m", "n"], "[+nasal]"),
        (["{m, n}"], "[+nasal]"),
        (["[+nasal -voice]"], "No phoneme has these features."),
    ],
)
def test_query_features_or_phonemes(run_cli, terms, expected):
    assert run_cli("query", "turkish:binary", *terms).out == expected + "\n"


def test_list_nearest_classes(run_cli):
    answer = json.loads(run_cli("query", "turkish", "p", "t", "--json").out)
    assert answer["nearest"][0] == {"features": ["stop", "one"], "adds": ["k"], "lacks": []}


def test_resolve_or_suggest_terms(run_cli):
    assert run_cli("query", "turkish", "k", "g").out == run_cli("query", "turkish", "k", "ɡ").out
    assert "did you mean `a`" in run_cli("query", "turkish", "k", "\u0430", status=1).err
    assert "did you mean `+voice`" in run_cli("query", "turkish:binary", "+voise", status=1).err


def test_report_incomplete_search(run_cli, monkeypatch):
    monkeypatch.setattr("featc.analysis.hitting_sets.MAX_SEARCH_STEPS", 3)
    assert "cut short" in run_cli("query", "turkish:binary", "--minimal").out
