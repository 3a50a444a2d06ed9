"""A snapshot of each diagnostic about transcriptions."""

import pytest

import featc
from featc.ipa.tokenizer import Tokenizer
from tests.helpers import collect_diagnostics, format_diagnostics


@pytest.fixture(scope="module")
def ipa():
    return featc.load("ipa")


@pytest.mark.parametrize("text", ["ka*", "ʰ", "ta+", "KA", "ká˥", "ta̚", "ka?", "lɪt(ə)l", "taˈ ta", "ˈˈka"])
def test_invalid_ipa(ipa, snapshot, text):
    assert format_diagnostics(collect_diagnostics(lambda: ipa.encode([text]))) == snapshot


def test_ambiguous_affricate(snapshot, write_file):
    polish = featc.load("polish")
    diagnostics = collect_diagnostics(lambda: featc.evaluate(polish, write_file("words.tsv", "co\ttsɔ\ntrzy\ttʂɨ\n")))
    assert format_diagnostics(diagnostics) == snapshot


def test_ambiguous_transcription(snapshot):
    tokenizer = Tokenizer(["a", "t", "s", "ts"])
    assert format_diagnostics(collect_diagnostics(lambda: tokenizer.tokenize("ats"))) == snapshot
