"""Hierarchical clustering, against SciPy."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from scipy.cluster import hierarchy
from scipy.spatial.distance import pdist, squareform

from featc.analysis.geometry import compute_linkage, reorder_leaves


@given(st.integers(0, 999), st.integers(2, 12))
def test_reordering_preserves_clusters(seed, point_count):
    rng = np.random.default_rng(seed)
    points = rng.normal(size=(point_count, 3))
    reordered = reorder_leaves(compute_linkage(squareform(pdist(points))), rng.permutation(point_count))
    np.testing.assert_allclose(hierarchy.cophenet(reordered), hierarchy.cophenet(hierarchy.linkage(points, "average")))
