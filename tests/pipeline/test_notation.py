"""Stress and tone marks."""

import featc


def test_tones_stay_without_word_edges():
    assert featc.evaluate(featc.load("vietnamese"), [("ra glai", "z aː ˧˧ ɣ l aː j ˧˧")]).wer == 0
