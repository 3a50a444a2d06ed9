"""All systems are scored on the same contrasts."""

from itertools import product

import numpy as np
import pytest

import featc
from tests.training.helpers import (
    CASES,
    format_verdict,
    get_headline,
)


@pytest.mark.slow
def test_merge_does_not_win():
    results = featc.train(featc.load(CASES / "merge.feat"), "coin")
    scores = get_headline(results)
    assert scores["merged", None] == pytest.approx(results.majority)
    assert all(0.35 < score < 0.65 for score in scores.values())
    assert not any(contrast.is_significant for contrast in results.contrasts)
    assert "merged lacks contrasts that are scored: r/ɾ." in format_verdict(results)


@pytest.mark.slow
def test_shared_merge_counts_as_one_sound():
    results = featc.train(featc.load(CASES / "merge.feat"), "coin", systems="merged", seeds=1)
    assert set(get_headline(results).values()) == {1.0}
    assert "Counted as one sound" in format_verdict(results)


@pytest.mark.slow
def test_merged_system_predicts_frequent_member():
    rows = [(f"{first} {vowel} {last}", "ɾ") for first, vowel, last in product("pks", "aiu", "mn")]
    language = featc.load(CASES / "merge.feat")
    results = featc.train(language, "coin", data=rows, systems=["merged", "full"], seeds=1, baselines=False)
    assert get_headline(results) == {("merged", None): 1, ("full", None): 1}
    featc.save_model(results.model, "model")
    assert featc.load_model("model").predict(["l a l"]) == ["ɾ"]


@pytest.mark.slow
def test_missing_contrast_is_ranked():
    stems = product("pksmnl", "aiu", "pks")
    rows = [(f"{first} {vowel} {last}", "r" if first in "pks" else "ɾ") for first, vowel, last in stems]
    results = featc.train(featc.load(CASES / "merge.feat"), "coin", data=rows, baselines=False)
    assert format_verdict(results).startswith("Shown to differ: full is better than merged.")


@pytest.mark.slow
def test_window_merge_does_not_win(write_file):
    rng = np.random.default_rng(0)
    write_file("text.txt", "\n".join("".join(rng.choice(list("aikrd"), 12)) for _ in range(30)))
    source = (CASES / "merge.feat").read_text("utf-8").partition("task")[0]
    source += 'spelling:\n  {a i k r d} -> {a i k r ɾ}\ntask t:\n  data "text.txt"\n  predict phonemes from window 1\n'
    runs = featc.train(featc.compile(source), "t", hidden=8).runs
    write_file("text.txt", "kad\ndik\nkida\ndaki\nadi\n")
    merged = featc.train(featc.compile(source), "t", hidden=8, systems="merged").model
    assert merged.transcribe(["kad"]) == [("k", "a", "ɾ")]
    # One letter in five is `d`, and each line has one more character for its end.
    assert [run.test_accuracy for run in runs] == [1, pytest.approx(1 - 12 / 13 / 5, abs=0.1)]
