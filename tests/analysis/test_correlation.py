"""Correlations and the Mantel test, against SciPy and an exhaustive calculation."""

from itertools import permutations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from scipy.spatial.distance import pdist, squareform

from featc.analysis.correlation import compute_pearson, compute_spearman, run_mantel_test


@pytest.mark.slow
@given(st.lists(st.tuples(st.integers(0, 5), st.integers(0, 5)), min_size=3, max_size=30))
def test_correlations_match_scipy(pairs):
    a, b = np.transpose(pairs) / 3
    if len(set(a)) == 1 or len(set(b)) == 1:
        assert compute_pearson(a, b) is compute_spearman(a, b) is None
    else:
        assert compute_pearson(a, b) == pytest.approx(stats.pearsonr(a, b).statistic)
        assert compute_spearman(a, b) == pytest.approx(stats.spearmanr(a, b).statistic)


def test_mantel_approximates_exact_test():
    a, b = (squareform(pdist(points)) for points in np.random.default_rng(3).normal(size=(2, 6, 2)))
    permuted = [squareform(b[np.ix_(order, order)]) for order in permutations(range(6))]
    correlations = stats.pearsonr(squareform(a)[None], permuted, axis=1).statistic
    expected = np.mean(correlations >= correlations[0] - 1e-12)
    result = run_mantel_test(a, b, seed=1)
    assert result[0] == pytest.approx(expected, abs=0.02)
    assert run_mantel_test(a, b, seed=1) == result
