"""Stress, tone and syllables in distances, scores and diffs."""

import json

import featc
from tests.compiler.helpers import (
    HARMONY,
    LATIN,
    PENULT_STRESS,
    PROSODY_DATA,
    SANDHI,
)


def test_tone_and_marks_add_distance(run_cli):
    def measure_distance(*arguments):
        return float(run_cli("distance", *arguments).out.split()[0])

    assert (
        measure_distance(SANDHI, "ma1", "ma4")
        > measure_distance(SANDHI, "ma1", "ma")
        > measure_distance(SANDHI, "ma1", "ma1")
        == 0
    )
    assert measure_distance(PROSODY_DATA / "marks.feat", "ka", "ká") == 1


def test_errors_are_classified():
    rows = [
        ("amīcus", "a.ˈmiː.kus"),
        ("dominus", "do.ˈmi.nus"),
        ("tenebrae", "ˈte.neb.rae"),
        ("rosa", "ˈro.ta"),
    ]
    assert featc.evaluate(featc.load(LATIN), rows).kinds == {"phones": 1, "stress": 1, "syllables": 1}


def test_unmarked_prosody_is_ignored():
    assert featc.evaluate(featc.load(LATIN), [("dominus", "d o m i n u s")]).wrong == 0
    assert featc.evaluate(featc.load(SANDHI), [("ma1", "m a")]).wrong == 0
    assert featc.evaluate(featc.load(SANDHI), [("ma1", "m a"), ("ma4", "m a ˥˩")]).kinds == {"phones": 0, "tone": 1}


def test_underlying_forms_are_scored(run_cli, write_file):
    write_file("forms.tsv", "at+lAl\tatlal\nev+lAl\tevlal\n")
    assert json.loads(run_cli("eval", HARMONY, "forms.tsv", "--phonemes", "--json").out)["wer"] == 50


def test_word_diff_detects_stress(compile_language):
    penult = compile_language(PENULT_STRESS)
    initial = compile_language(PENULT_STRESS.replace("_ σ #", "# _"))
    assert [group.rule for group in featc.diff_words(penult, initial, ["kata", "katata"]).groups] == ["stress"]
