"""Scores, contrasts and the verdict all come from one estimate."""

import re
from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats
from sklearn.linear_model import RidgeClassifier
from sklearn.tree import DecisionTreeClassifier

import featc
from featc.training.columns.aggregation import ScoreAggregator
from featc.training.columns.column_runs import ColumnRun
from featc.training.columns.dataset import read_dataset
from featc.training.columns.splitter import Splitter
from featc.training.runs import Outcome
from tests.training.helpers import (
    CASES,
    WORDS,
    compile_task,
    format_verdict,
    get_headline,
)


class LeastSquares:
    def __init__(self, is_number):
        self.is_number = is_number

    def fit(self, inputs, targets):
        self.mean = targets.mean()
        self.weights = np.linalg.solve(inputs.T @ inputs + np.eye(inputs.shape[1]), inputs.T @ (targets - self.mean))

    def predict(self, inputs):
        outputs = inputs @ self.weights + self.mean
        return outputs if self.is_number else (outputs > 0.5).astype(int)


def test_equal_seeds_keep_interval():
    turkish = featc.load("turkish")
    scores = {"train_accuracy": 1, "test_accuracy": 68 / 85, "ties": 0, "size": 0, "steps": 1, "converged": True}
    runs = [ColumnRun(system="s", template="cv1", hidden=10, seed=seed, **scores) for seed in range(50)]
    outcomes = [Outcome(run, [[2 * i, 0, 0] for i in range(17)]) for run in runs]
    aggregator = ScoreAggregator(
        Splitter(read_dataset(turkish, turkish.get_task("past")), turkish.get_segments()), outcomes
    )
    # With as many training words as test words, the variance is that of 85 / 1.5 words.
    count = 85 / 1.5
    z_squared = stats.norm.ppf(0.975) ** 2
    wilson = sorted(np.roots([count + z_squared, -2 * count * 0.8 - z_squared, count * 0.8**2]))
    assert aggregator.compute_score("s", aggregator.all_settings).interval == pytest.approx(tuple(wilson), abs=0.01)


@pytest.mark.slow
def test_difference_uses_table_weights():
    results = featc.train(featc.load(CASES / "weights.feat"), "t", baselines=False)
    scores = get_headline(results)
    assert results.contrasts[0].difference == pytest.approx(scores["a", None] - scores["b", None])
    assert scores["a", None] < scores["b", None]
    assert "a is better" not in format_verdict(results)


@pytest.mark.slow
@settings(max_examples=20)
@given(
    seed=st.integers(0, 10**6),
    split=st.sampled_from(["split 0.6", "split alternate", "folds 3", "sizes 8 30", "holdout V", "test"]),
    is_number=st.booleans(),
    templates=st.sampled_from([["cv1"], ["cv1", "first"]]),
)
def test_verdict_agrees_with_table(seed, split, is_number, templates):
    rng = np.random.default_rng(seed)
    vowels = rng.choice(list("aeıioöuü"), 4, replace=False)
    unique_rows = [(word, int((word[1] in vowels) ^ (rng.random() < 0.1))) for word in rng.permutation(WORDS)]
    rows = [row for row in unique_rows for _ in range(min(rng.zipf(2), 50))]
    split_line = "" if split == "test" else split
    language = compile_task(f"predict {'number' if is_number else 'label'} y from x", "seeds 1..3", split_line)
    middle = len(rows) // 2
    test = rows[middle:] if split == "test" else None
    model = LeastSquares(is_number)
    results = featc.train(language, "t", data=rows[:middle], test=test, templates=templates, model=model)

    scores = get_headline(results)
    for contrast in results.contrasts:
        expected = scores[contrast.a, contrast.settings] - scores[contrast.b, contrast.settings]
        assert contrast.difference == pytest.approx(expected, abs=1e-9)
        assert contrast.interval[0] <= contrast.difference <= contrast.interval[1]
        assert not (contrast.is_significant and contrast.interval[0] <= 0 <= contrast.interval[1])
    for line in format_verdict(results).splitlines():
        labels = match[1].split(" / ") if (match := re.match("With (.*?): ", line)) else results.setting_labels
        ranking = line.partition("Against the baselines")[0]
        for winner, losers in re.findall(r"(\w+) is better than ([^;.]+)", ranking):
            pairs = product(re.split(", | and ", losers), labels)
            assert all(scores[winner, label] > scores[loser, label] for loser, label in pairs)


@pytest.mark.slow
def test_holm_corrects_sign_test_floor():
    """On each of six held-out vowels, one system is right and the two others are wrong."""
    vowels = {"a": 0, "o": 0, "u": 0, "e": 1, "i": 1, "y": 1}
    tables = {
        "good": [-3, -2, -1, 1, 2, 3],
        "bad": [1, 3, 5, 2, 4, 6],
        "worse": [2, 4, 6, 1, 3, 5],
    }
    systems = {
        name: featc.import_language("table", {"segment": [*vowels, *"klt"], "rank": [*ranks, 20, 21, 22]})
        for name, ranks in tables.items()
    }
    rows = [(f"{first} {vowel}", str(label)) for first in "klt" for vowel, label in vowels.items()]
    language = compile_task("predict label y from /x/", "holdout V", "templates last")
    results = featc.train(language, "t", data=rows, systems=systems, model=DecisionTreeClassifier(), baselines=False)
    assert [contrast.p for contrast in results.contrasts] == pytest.approx([3 / 32, 3 / 32, 1])


@pytest.mark.slow
def test_impossible_significance_is_reported():
    rows = [(word, str(word[1] in "aıou")) for word in WORDS]
    language = compile_task("predict label y from x", "templates cv1", "systems binary", "holdout {a e ɯ i o u}")
    verdict = format_verdict(featc.train(language, "t", data=rows, model=RidgeClassifier()))
    assert "2 comparisons would need 7 held-out phonemes, and there are 6" in verdict
