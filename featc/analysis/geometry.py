"""Hierarchical clustering and principal components, for plots."""

import numpy as np
from scipy.cluster import hierarchy

from featc.analysis.correlation import get_upper_triangle
from featc.utils.arrays import Array


def compute_linkage(distances: Array) -> Array:
    """Cluster items by average linkage.

    Args:
        distances: `(N, N)` distances. A NaN counts as the mean distance. Negative distances are shifted to 0.

    Returns:
        SciPy's linkage matrix, `(N - 1, 4)`.
    """
    condensed = get_upper_triangle(distances)
    shifted = condensed - min(0, np.nanmin(condensed))
    return np.asarray(hierarchy.linkage(np.nan_to_num(shifted, nan=float(np.nanmean(condensed))), "average"))


def reorder_leaves(linkage: Array, target_order: Array) -> Array:
    """Swap children in a tree so that its leaf order approximates another.

    Args:
        linkage: SciPy's linkage matrix, `(N - 1, 4)`.
        target_order: A permutation of the leaves, `(N,)`.

    Returns:
        A linkage matrix of the same clusters, `(N - 1, 4)`.
    """
    reordered = linkage.copy()
    mean_ranks = np.argsort(target_order).astype(float).tolist()
    leaf_counts = [1.0] * len(target_order)
    for node in reordered:
        left, right = map(int, node[:2])
        if mean_ranks[left] > mean_ranks[right]:
            node[:2] = right, left
        mean_ranks.append((mean_ranks[left] * leaf_counts[left] + mean_ranks[right] * leaf_counts[right]) / node[3])
        leaf_counts.append(node[3])
    return reordered


def compute_principal_components(vectors: Array, component_count: int) -> tuple[Array, Array]:
    """Project vectors onto their principal components.

    Args:
        vectors: `(N, D)` points.
        component_count: The number K of components. Those beyond the rank of the data are zero.

    Returns:
        The projected points `(N, K)`, and the fraction of the variance that each component explains `(K,)`.
    """
    left_vectors, singular_values, _ = np.linalg.svd(vectors - vectors.mean(axis=0), full_matrices=False)
    padding = (0, max(0, component_count - len(singular_values)))
    variances = singular_values**2
    projected = np.pad(left_vectors * singular_values, ((0, 0), padding))
    variance_ratios = np.pad(variances / (variances.sum() or 1), padding)
    return projected[:, :component_count], variance_ratios[:component_count]
