"""Wug tests: reading ratings, and the correlations in results, reports and plots."""

import json

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.linear_model import LogisticRegression

import featc
from featc.training.columns.column_runs import ColumnRun
from featc.training.columns.dataset import read_dataset
from featc.training.overrides import override_task
from featc.training.runs import Outcome
from tests.training.helpers import BACK_VOWELS, SHORT_WORDS, compile_task

ROWS = [(word, "da" if word[1] in BACK_VOWELS else "de") for word in SHORT_WORDS]
NEW_WORDS = [consonant + vowel + "l" for consonant in "zpç" for vowel in "aeıioöuü"]
RATINGS = [
    (word, suffix, 6 - index / 100 if (suffix == "da") == (word[1] in BACK_VOWELS) else 1 + index / 100)
    for index, word in enumerate(NEW_WORDS)
    for suffix in ("da", "de")
]


def train_rated(*lines, ratings=RATINGS, **options):
    language = compile_task("predict y from x", "templates cv1", "systems binary", "seeds 1..3", "hidden 4", *lines)
    return featc.train(language, "t", data=ROWS, ratings=ratings, **options)


@pytest.fixture(scope="module")
def results():
    return train_rated(model=LogisticRegression())


def test_read_ratings():
    language = compile_task("predict y from affix, x, label tag")
    rows = [("a", word, tag, word) for word, tag in zip(["kal", "sil", "bul"], ["SG", "PL", "SG"], strict=True)]
    ratings = [("a", word, "sg", "çoğaldı", rating) for rating, word in enumerate(["zal", "Zal", "pırtık", "kal"])]
    task = override_task(language, "t", rows, ratings=ratings).replace_network("transducer", ())
    data = read_dataset(language, task)
    names = language.get_segments().names
    assert data.ratings.other_inputs.tolist() == [[0, 1]] * 4
    assert (data.ratings.lemma_count, data.ratings.groups[0]) == (3, data.ratings.groups[1])
    assert data.ratings.inputs["none"].shape[1] == data.inputs["none"].shape[1] == 1 + 6
    assert {"z", "p", "o"} < {names[index] for index in data.used_segments}


@pytest.mark.slow
@pytest.mark.parametrize("model", [None, LogisticRegression()])
def test_correlate_log_probabilities(model):
    results = train_rated(ratings=[*RATINGS, ("zal", "dalar", 0.5)], model=model, baselines=False)
    table = pd.DataFrame(results.ratings.rows())
    expected = [stats.spearmanr(rows.log_probability, rows.rating).statistic for _, rows in table.groupby("seed")]
    assert [row["rating_correlation"] for row in results.rows()] == pytest.approx(expected)
    score = results.ratings.scores[0]
    assert 0.5 < score.interval[0] < score.correlation < score.interval[1]
    assert (score.correlation, score.impossible) == pytest.approx((np.mean(expected), 1 / 49))
    # No training row has any other suffix.
    totals = np.exp(table.log_probability).groupby([table.seed, table.inputs]).sum()
    assert totals.to_numpy() == pytest.approx(1)
    assert json.loads(json.dumps(results.as_json(), allow_nan=False))["ratings"]["lemmas"] == 24


@pytest.mark.slow
def test_match_saved_model():
    results = train_rated("split alternate", seeds=1, baselines=False)
    words, answers, _ = zip(*RATINGS, strict=True)
    expected = results.model.score_candidates(words, answers)
    assert [row["log_probability"] for row in results.ratings.rows()] == pytest.approx(expected, abs=1e-3)


def test_report_ratings(results):
    report = str(featc.describe(results, verbose=True))
    assert f"Ratings: binary ({results.ratings.scores[0].correlation:.3f}) is shown to correlate with them." in report
    assert "48 ratings of 24 lemmas" in report
    assert "paired over lemmas and seeds" in report
    assert "rated lemmas" not in report
    assert "48 ratings of 24 lemmas" in results._repr_html_()


def test_report_trained_lemmas():
    ratings = [*RATINGS, ("kal", "da", 6), ("Kal", "de", 1)]
    results = train_rated("folds 2", ratings=ratings, model=LogisticRegression(), baselines=False)
    assert "The training rows have 1 of the 25 rated lemmas" in str(featc.describe(results))


@pytest.mark.slow
@pytest.mark.parametrize(("view", "panel_count"), [("scores", 2), ("ratings", 3), (None, 5)])
def test_plot_views(results, view, panel_count):
    assert len(featc.plot(results, view=view).axes) == panel_count


def test_checkpoint_keeps_log_probabilities(results):
    outcome = Outcome(results.runs[0], [[3, 1]], [-np.inf, -0.5])
    assert Outcome.from_json(json.loads(json.dumps(outcome.as_json())), ColumnRun) == outcome


@pytest.mark.slow
def test_transducer_ties_merged_candidates():
    lines = ("predict y from x", "network transducer", "systems s", "hidden 8")
    language = compile_task(*lines, declarations="system s extends binary:\n  z = s\n  merge s z")
    ratings = [(word, word + suffix, len(word + suffix)) for word in ("al", "pil", "zol") for suffix in "sz"]
    rows = [(word, word + "s") for word in SHORT_WORDS]
    results = featc.train(language, "t", data=rows, ratings=ratings, baselines=False)
    scores = np.array([row["log_probability"] for row in results.ratings.rows()])
    assert scores[::2] == pytest.approx(scores[1::2])
    assert (scores > np.log(0.5)).all()
