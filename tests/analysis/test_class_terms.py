"""Class names in `query`."""

import json

import pytest

import featc
from tests.helpers import collect_diagnostics, format_diagnostics

CLASSES = """
system second extends features:
  binary tense
  i = e [+high +tense]
class C = !V
class High = [+high]
class Tense = [+tense]
class Letter = {ü ı}
class Cluster = {s t, s k}
"""


@pytest.fixture
def language(compile_language):
    return compile_language(CLASSES)


@pytest.mark.parametrize(
    ("terms", "expected"),
    [
        ("V", "a e i u y"),
        ("[V]", "a e i u y"),
        ("[V +back]", "a u"),
        ("V +back", "a u"),
        ("[V High]", "i u y"),
        ("[!V, High]", "ɯ"),
        ("[C +sonorant -syllabic]", "l m n ŋ"),
        ("{Tense, a}", "a i"),
        (["Tense", "High"], "i u y ɯ"),
    ],
)
def test_query_gives_members(language, terms, expected):
    assert sorted(featc.query(language, terms).phonemes) == expected.split()


def test_query_describes_class(language):
    assert featc.query(language.system("second"), "High").descriptions == [["+high"]]
    assert featc.query(language, "V").natural is False  # It lacks `ɯ`.


def test_command_reads_built_classes(language, run_cli):
    run_cli("build", "x.feat", "-o", "x.featc")
    assert run_cli("query", "x.featc:second", "[V +round]").out == "y u\n"
    assert json.loads(run_cli("query", "x.featc", "Tense", "--json").out)["phonemes"] == ["i"]


def test_invalid_term_messages(language, snapshot):
    queries = ["Letter", "[Cluster +voice]", "[{V C} +high]", "Tens"]
    diagnostics = [
        item for terms in queries for item in collect_diagnostics(lambda terms=terms: featc.query(language, terms))
    ]
    assert format_diagnostics(diagnostics) == snapshot
