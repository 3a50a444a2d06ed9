"""The bootstrap of the correlation with ratings."""

import numpy as np
import pytest
from scipy import stats

from featc.training.columns.rating_statistics import (
    CorrelationSample,
    compute_correlation_interval,
    compute_weighted_spearman,
    resample_correlations,
    run_correlation_test,
)


def create_sample(ratings, groups, runs):
    correlations = np.array([stats.spearmanr(ratings, run).statistic for run in runs])
    return CorrelationSample(correlations, resample_correlations(ratings, groups, runs), groups.max() + 1)


def test_weights_repeat_rows():
    rng = np.random.default_rng(0)
    ratings = rng.integers(5, size=30).astype(float)
    runs = np.where(rng.random((2, 30)) < 0.2, -np.inf, -rng.integers(9, size=(2, 30)))
    weights = rng.integers(4, size=(5, 30))
    expected = [
        np.mean([stats.spearmanr(ratings.repeat(row), run.repeat(row)).statistic for run in runs]) for row in weights
    ]
    assert compute_weighted_spearman(ratings, runs, weights) == pytest.approx(expected)
    assert compute_weighted_spearman(ratings, [np.full(30, -np.inf)], weights).tolist() == [0] * 5


def test_interval_matches_fisher():
    rng = np.random.default_rng(0)
    ratings = rng.normal(size=400)
    sample = create_sample(ratings, np.arange(400), [ratings + rng.normal(0, 2, 400)])
    # Fieller, Hartley and Pearson (1957): the variance of z is 1.06 / (n - 3).
    expected = np.tanh(np.arctanh(sample.mean) + np.array([-1.96, 1.96]) * np.sqrt(1.06 / 397))
    assert compute_correlation_interval(sample) == pytest.approx(expected, abs=0.012)


def test_repeated_rows_keep_interval():
    rng = np.random.default_rng(0)
    ratings, values = rng.normal(size=(2, 40))
    single = create_sample(ratings, np.arange(40), [values])
    repeated = create_sample(ratings.repeat(9), np.arange(40).repeat(9), [values.repeat(9)])
    assert compute_correlation_interval(repeated) == pytest.approx(compute_correlation_interval(single))


def test_perfect_correlation_has_width():
    low, high = compute_correlation_interval(create_sample(np.arange(8.0), np.arange(8) // 2, [np.arange(8.0)]))
    assert (low < 0.9, high) == (True, pytest.approx(1))


@pytest.mark.parametrize(
    ("lemma_count", "seed_differences", "is_significant"),
    [(50, [0.3, 0.31, 0.29], True), (50, [0.9, 0.0, 0.0], False), (50, [0.3], False), (5, [1, 1, 1], False)],
)
def test_require_lemmas_and_seeds(lemma_count, seed_differences, is_significant):
    resampled = np.random.default_rng(0).normal(np.mean(seed_differences), 0.02, 1000)
    test = run_correlation_test(CorrelationSample(np.array(seed_differences), resampled, lemma_count))
    assert (test.p_value < 0.05, test.interval[0] > 0) == (is_significant, is_significant)
