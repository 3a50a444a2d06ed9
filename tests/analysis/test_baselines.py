"""Cross-validation of the baselines that `diff` reports against measurements."""

from itertools import combinations

import numpy as np
import pytest
from scipy import stats

import featc
from featc.analysis.baselines import _select_features, _split_pairs


def compute_baselines(features, distances):
    """Return the baselines for `features` `(N, F)` of flags and `distances` `(N, N)`."""
    names = [f"p{index}" for index in range(len(features))]
    table = {"segment": names} | {f"f{i}": np.where(flags, "+", "-").tolist() for i, flags in enumerate(features.T)}
    rows = [(names[i], names[j], distances[i, j]) for i, j in combinations(range(len(names)), 2)]
    return featc.diff(featc.import_language("table", table).language, featc.measurements(rows, "distance")).baselines


def compute_correlation(predictions, targets):
    return stats.spearmanr(predictions, targets).statistic if np.ptp(predictions) else 0


def test_selection_matches_scipy():
    rng = np.random.default_rng(0)
    for _ in range(10):
        differences = rng.random((6, 40)) < 0.4
        targets = rng.integers(20, size=40)
        for size, selection in enumerate(_select_features(differences, targets), 1):
            scores = {
                rows: compute_correlation(differences[list(rows)].sum(axis=0), targets)
                for rows in combinations(range(6), size)
            }
            assert scores[tuple(sorted(selection))] == pytest.approx(max(scores.values()))


@pytest.mark.parametrize("phoneme_count", [7, 50])
def test_folds_share_no_phoneme(phoneme_count):
    pairs = np.array(list(combinations(range(phoneme_count), 2)))
    folds = list(_split_pairs(pairs, seed=1))
    assert (np.sum([test_mask for _, test_mask in folds], axis=0) == 1).all()
    for train_mask, test_mask in folds:
        assert train_mask.any()
        assert set(pairs[train_mask].flat).isdisjoint(pairs[test_mask].flat)


def test_recover_true_features():
    features = np.arange(16)[:, None] >> np.arange(4) & 1
    differs = features[:, None] != features[None]
    single, pair = compute_baselines(features, 1 + 1.0 * differs[..., 1] + differs[..., 3])
    assert (sorted(pair.features), pair.spearman, pair.selection_rate) == (["+f1", "+f3"], pytest.approx(1), 1)
    assert single.spearman < 0.75  # one of two equal, independent causes explains at most 1/√2


def test_score_matches_brute_force():
    rng = np.random.default_rng(3)
    features = rng.random((12, 5)) < 0.5
    distances = 1 + np.triu(rng.random((12, 12)))
    pairs = np.array(list(combinations(range(12), 2)))
    differences = (features[pairs[:, 0]] != features[pairs[:, 1]]).T.astype(int)
    targets = distances[pairs[:, 0], pairs[:, 1]]
    predictions = []
    for index, pair in enumerate(pairs):
        is_train = ~np.isin(pairs, pair).any(axis=1)
        scores = [compute_correlation(row[is_train], targets[is_train]) for row in differences]
        predictions.append(differences[np.argmax(scores), index])
    expected = compute_correlation(predictions, targets)
    assert expected < max(compute_correlation(row, targets) for row in differences)
    assert compute_baselines(features, distances)[0].spearman == pytest.approx(expected)


def test_outlier_phoneme_does_not_leak():
    # Each phoneme has a private feature, and only the last is far from the others. Selected on the whole table, or
    # with only single pairs held out, its feature would correlate perfectly.
    distances = np.ones((8, 8))
    distances[:, 7] = 2
    single, _ = compute_baselines(np.eye(8, dtype=bool), distances)
    assert single.features == ["+f7"]
    assert single.spearman < 0.5
