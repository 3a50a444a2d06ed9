"""Correlations between distance matrices. A correlation with a constant is undefined, and is returned as None."""

import numpy as np
lazy from scipy import stats  # takes most of a second to import

from featc.utils.arrays import Array

_MIN_PERMUTATIONS = 99
_MAX_PERMUTATIONS = 9999
# A large inventory gets fewer permutations, so that about this many cells are permuted in total.
_MAX_PERMUTED_CELLS = 4e8
_TIE_TOLERANCE = 1e-10


def get_upper_triangle(matrix: Array) -> Array:
    """Return the cells above the diagonal of `matrix` `(N, N)`, row by row: `(N * (N - 1) / 2,)`."""
    return np.asarray(matrix[np.triu(np.ones(matrix.shape, bool), 1)])


def compute_z_scores(values: Array) -> Array:
    """Return `values` in standard deviations from their mean, or zeros if they are constant."""
    if _is_constant(values):
        return np.zeros(values.shape)
    return np.asarray((values - values.mean()) / values.std())


def compute_pearson(a: Array, b: Array) -> float | None:
    """Return the Pearson correlation of `a` and `b`, both `(N,)`, or None if either is constant."""
    # This runs once per permutation in the Mantel test, where `stats.pearsonr` would be several times slower.
    z_a = compute_z_scores(a)
    z_b = compute_z_scores(b)
    if not z_a.any() or not z_b.any():
        return None
    return float(np.clip(np.mean(z_a * z_b), -1, 1))


def compute_spearman(a: Array, b: Array) -> float | None:
    """Return the Spearman correlation of `a` and `b`, both `(N,)`, or None if either is constant."""
    if _is_constant(a) or _is_constant(b):
        return None
    return float(stats.spearmanrho(a, b).statistic)


def run_mantel_test(a: Array, b: Array, seed: int) -> tuple[float | None, int]:
    """Test whether two distance matrices correlate more than they do when the labels of one are permuted.

    Args:
        a: `(N, N)` distances, NaN where not measured.
        b: `(N, N)` distances between the same items, NaN where not measured.
        seed: Seeds the permutations of `b`.

    Returns:
        The one-sided p-value of the Pearson correlation and the number of permutations, or `(None, 0)` if the
        correlation is undefined.
    """
    pair_indices = np.triu_indices(len(a), 1)
    distances_a = a[pair_indices]
    is_measured_a = ~np.isnan(distances_a)
    is_complete = is_measured_a.all() and not np.isnan(b).any()
    centered_a = np.triu(a - distances_a.mean(), 1)

    def correlate_measured_pairs(matrix: Array) -> float | None:
        distances = matrix[pair_indices]
        is_measured = is_measured_a & ~np.isnan(distances)
        return compute_pearson(distances_a[is_measured], distances[is_measured])

    def compute_statistic(matrix: Array) -> float:
        # In complete matrices, no permutation changes a mean or a variance, so the dot product has the same order.
        if is_complete:
            return float(np.vdot(centered_a, matrix))
        return correlate_measured_pairs(matrix) or 0.0

    if correlate_measured_pairs(b) is None:
        return None, 0
    permutation_count = int(np.clip(_MAX_PERMUTED_CELLS // a.size, _MIN_PERMUTATIONS, _MAX_PERMUTATIONS))
    scale = float(np.vdot(np.abs(centered_a), np.abs(b))) if is_complete else 1
    threshold = compute_statistic(b) - _TIE_TOLERANCE * scale
    rng = np.random.default_rng(seed)
    permutations = (rng.permutation(len(a)) for _ in range(permutation_count))
    extreme_count = sum(compute_statistic(b.take(order, 0).take(order, 1)) >= threshold for order in permutations)
    return (1 + extreme_count) / (1 + permutation_count), permutation_count


def _is_constant(values: Array) -> bool:
    return not values.size or bool(values.min() == values.max())
