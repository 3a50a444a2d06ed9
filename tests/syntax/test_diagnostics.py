"""A snapshot of each kind of syntax error."""

import pytest

import featc
from tests.helpers import collect_diagnostics, format_diagnostics

SOURCES = {
    "expected-declaration": "rulex:\nclas V = {a}\np -> b",
    "unknown-keyword": "system s:\n  binry voice",
    "unclosed-string": 'lexicon "words.tsv',
    "unclosed-bracket": "class V = {a e",
    "unexpected-end-of-line": "rule r:\n  p ->",
    "colon-as-length-mark": "rule r:\n  a -> a:",
    "unexpected-token": "rule r:\n  a -> b | c",
    "nesting-too-deep": "class V = " + "!" * 33 + "a",
    "row-without-header": "system s:\n  stop | p b\n  nasal | m n",
}


@pytest.mark.parametrize("code", SOURCES)
def test_diagnostic(code, snapshot):
    diagnostics = collect_diagnostics(lambda: featc.format_source(SOURCES[code]))
    assert {diagnostic.code for diagnostic in diagnostics} == {code}
    assert format_diagnostics(diagnostics) == snapshot
