"""Intervals and paired tests."""

import numpy as np
import pytest
from scipy import stats

from featc.training.columns.statistics import (
    Sample,
    apply_holm_correction,
    compute_sign_flip_p_value,
    estimate_variance,
    run_paired_test,
)


def test_paired_test_matches_student():
    differences = np.random.default_rng(0).normal(0.05, 0.2, 40)
    weights = np.full(40, 1 / 40)
    expected = stats.ttest_1samp(differences, 0)
    mean, interval, p = run_paired_test(Sample(differences, weights, np.zeros(2)), is_accuracy=False)
    assert (mean, *interval, p) == pytest.approx((differences.mean(), *expected.confidence_interval(), expected.pvalue))
    assert run_paired_test(Sample(differences, weights, np.array([-0.2, 0.3])), is_accuracy=False)[2] > p
    assert run_paired_test(Sample(differences + 1, weights, np.ones(1)), is_accuracy=False)[2] == 1
    few = np.array([0.9, 0.5, -0.1, 0.4, 0.7])
    assert compute_sign_flip_p_value(few) == stats.permutation_test([few], np.mean, permutation_type="samples").pvalue
    assert apply_holm_correction([0.04, 0.01, 0.03]) == pytest.approx([0.06, 0.03, 0.06])


def test_weighted_variance_is_unbiased():
    rng = np.random.default_rng(0)
    weights = np.array([0.6, 0.2, 0.1, 0.05, 0.05])
    estimates = [estimate_variance(Sample(rng.normal(size=5), weights, None))[0] for _ in range(4000)]
    assert np.mean(estimates) == pytest.approx(np.sum(weights**2), rel=0.05)


def test_sign_test_floor_widens_interval():
    differences = np.array([0.5, 0.51, 0.52, 0.49])
    test = run_paired_test(Sample(differences, np.full(4, 0.25), None), is_accuracy=True)
    assert (test.p_value, test.interval[0]) == (stats.binomtest(4, 4).pvalue, 0)
