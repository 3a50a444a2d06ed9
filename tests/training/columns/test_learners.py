"""Perceptrons, estimators, and the protocol for further learners."""

import pickle
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import Ridge
from sklearn.metrics import r2_score

import featc
from featc.training.columns import column_experiment
from featc.training.columns.learners.learner import Learner
from featc.training.columns.scoring import Scorer
from tests.training.helpers import (
    BACK_VOWELS,
    HARMONY_ROWS,
    SHORT_WORDS,
    WORDS,
    compile_task,
    get_headline,
)


@pytest.mark.slow
@pytest.mark.parametrize("model", [None, Ridge()])
def test_score_numeric_target(model):
    noise = np.random.default_rng(1).normal(0, 0.5, len(SHORT_WORDS))
    frame = pd.DataFrame(
        {"word": SHORT_WORDS, "rating": [5 + 3 * (word[1] in BACK_VOWELS) for word in SHORT_WORDS] + noise}
    )
    language = compile_task("predict number rating from word", "templates cv1", "systems binary", "folds 4")
    results = featc.train(language, "t", data=frame, model=model)
    score = results.scores[-1]
    votes = results.votes("binary")
    errors = [next(iter(vote)) - rating for vote, rating in zip(votes, frame.rating, strict=True)]
    assert score.test == pytest.approx(1 - np.mean(np.square(errors)) / frame.rating.var(ddof=0), abs=0.01)
    assert (score.correlation > 0.9, 0.35 < score.error < 0.65, results.majority < 0.05) == (True, True, True)
    assert pickle.loads(pickle.dumps(results.model)).predict(["kil", "kul"]) == pytest.approx([5, 8], abs=0.75)


@pytest.mark.slow
def test_default_recipe_ignores_scale(compile_language):
    scaled = compile_language(
        "language x extends turkish\nsystem big extends stachowski:\n"
        "  weight place:100 height:0.01\n  pad -500 -0.05 -5"
    )
    options = {"templates": ["plain"], "hidden": [10], "seeds": [1], "baselines": False}
    plain, big = featc.train(scaled, "past", systems=["stachowski", "big"], **options).runs
    assert (plain.size, plain.test_accuracy) == (big.size, big.test_accuracy)


@pytest.mark.slow
def test_r_squared_uses_test_variance():
    rng = np.random.default_rng(0)
    rows = list(zip(WORDS[::2], rng.normal(0, 10, 72), strict=True))
    test_rows = list(zip(WORDS[1::2], rng.normal(0, 0.1, 72), strict=True))
    language = compile_task("predict number y from x", "templates cv1", "systems binary")
    results = featc.train(language, "t", data=rows, test=test_rows, model=Ridge(), baselines=False)
    words, targets = zip(*test_rows, strict=True)
    assert results.scores[-1].test == pytest.approx(r2_score(targets, results.model.predict(words)))


class OracleLearner(Learner):
    """Predicts every target correctly, except as its baseline, which always predicts the first class."""

    extra_baselines = ("first class",)

    def train_jobs(self, context, jobs, *, curves):
        targets = context.data.targets
        for job in jobs:
            scorer = Scorer(context.splitter, job, context.splitter.split_rows(job.seed, job.part))
            predictions = np.zeros_like(targets) if job.system == "first class" else targets
            yield job, scorer.create_outcome(predictions, {}, {"steps": 0, "converged": True, "size": 0})

    def adapt_task(self, task):
        return replace(task, templates=())

    def train_model(self, context, job, record):
        return job.system


def test_new_learner_joins_sweep(monkeypatch):
    monkeypatch.setattr(column_experiment, "create_learner", lambda task, estimator: OracleLearner())
    language = compile_task("predict label y from x", "systems binary", "folds 4")
    results = featc.train(language, "t", data=HARMONY_ROWS)
    assert {run.template for run in results.runs} == {"none"}
    # Half of the words have each class, and the folds are equally large.
    assert get_headline(results)["first class", None] == pytest.approx(0.5)
    assert [contrast.b for contrast in results.contrasts if contrast.is_significant] == ["first class"]
    assert "first class" in str(featc.describe(results, verbose=True))
    assert results.model == "binary"
