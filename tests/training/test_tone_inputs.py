"""Tone as an input of a network."""

import pytest

import featc


@pytest.mark.slow
def test_network_learns_from_tone(compile_language, write_file):
    rows = [f"{onset}{vowel}{tone}\t{answer}" for onset in "mnkt" for vowel in "aeiu" for tone, answer in ("1a", "4i")]
    write_file("tones.tsv", "\n".join(["word\tending", *rows]))
    compiled = compile_language("""
        system deaf extends features:
          without tone
        syllables:
          nucleus V
          tones ˥ ˥˩
        spelling:
          {1 4} -> {˥ ˥˩}
        task endings:
          data "tones.tsv"
          predict ending from word
          hidden 2
    """)
    accuracies = {run["system"]: run["test_accuracy"] for run in featc.train(compiled, "endings").as_json()["runs"]}
    assert accuracies == {"features": 1, "deaf": 0.5}
