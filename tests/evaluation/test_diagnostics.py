"""A snapshot of each diagnostic about distances and scores."""

import numpy as np
import pytest

import featc
from featc import limits
from tests.helpers import collect_diagnostics, format_diagnostics

CALLS = {
    "panphon_costs": lambda turkish: featc.distance(turkish, "a", "e", costs="panphon"),
    "long_argument": lambda turkish: featc.distance(turkish, "al", "kitap"),
    "long_line": lambda turkish: featc.error_rates(turkish, ["al"], ["kitap"]),
    "long_entry": lambda turkish: featc.evaluate(turkish, "words.tsv"),
    "long_row": lambda turkish: featc.neighbours(turkish.system(), np.zeros((2, 5), int)),
    "empty_reference": lambda turkish: featc.error_rates(turkish, ["", ""], ["al", "al"]),
    "many_words": lambda turkish: featc.all_pairs(turkish.system(), np.zeros((3, 1), int)),
}


@pytest.mark.parametrize("case", CALLS)
def test_diagnostic(snapshot, monkeypatch, write_file, case):
    write_file("words.tsv", "al\tk i t a p\n")
    turkish = featc.load("turkish")
    monkeypatch.setattr(limits, "MAX_WORD_LENGTH", 4)
    monkeypatch.setattr(limits, "MAX_ALL_PAIRS_WORDS", 2)
    assert format_diagnostics(collect_diagnostics(lambda: CALLS[case](turkish))) == snapshot
