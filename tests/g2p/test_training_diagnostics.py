"""A snapshot of each diagnostic about the training data of a lexicon model."""

import pytest

import featc
from featc import limits
from tests.helpers import collect_diagnostics, format_diagnostics

# The lexicon and the development set. Each case fails before training starts.
FILES = {
    "too-many-letters": ("abcdef\ta\n", None),
    "too-many-phones": ("a\ta b a b a b\n", None),
    "unaligned-entry": (".\tb a\n", None),
    "no-unseen-dev-words": ("ab\ta b\n", "AB\ta b\n"),
    "dev-words-in-training-and-too-many-labels": ("ab\ta b\ncd\tk d\n", "ab\ta b\nba\tb a\n"),
}


@pytest.mark.parametrize("name", FILES)
def test_diagnostic(name, write_file, snapshot, monkeypatch):
    monkeypatch.setattr(limits, "MAX_ENTRY_LENGTH", 5)
    monkeypatch.setattr(limits, "MAX_TAGGER_LABELS", 3)
    lexicon_text, dev_text = FILES[name]
    lexicon = write_file("train.tsv", lexicon_text)
    dev = dev_text and write_file("dev.tsv", dev_text)
    assert format_diagnostics(collect_diagnostics(lambda: featc.train_lexicon(lexicon, dev=dev))) == snapshot
