"""Distances between vectors, as SciPy defines them, and nearest-neighbour decoding, for NumPy and JAX arrays."""

from featc.utils.arrays import AnyArray

METRICS = ("euclidean", "manhattan", "maximum", "canberra", "hamming", "cosine")
TIE = -1
# The metrics whose rounding error scales with the magnitude of the coordinates.
_SCALE_DEPENDENT_METRICS = ("euclidean", "manhattan", "maximum")
# Distances within this many machine epsilons are equal, since the midpoint of two vectors is rarely representable.
_TOLERANCE_EPSILONS = 4


def compute_distances(metric: str, points: AnyArray, table: AnyArray, levels: AnyArray) -> AnyArray:
    """Compute the distance from each point to each row of a table.

    Args:
        metric: One of `METRICS`.
        points: `(..., D)`.
        table: `(P, D)`.
        levels: `(L, D)`, the declared coordinates of each dimension, to which `hamming` rounds a point.

    Returns:
        `(..., P)`.

    Raises:
        ValueError: If `metric` is unknown.
    """
    xp = table.__array_namespace__()
    batch_shape = points.shape[:-1]
    points = points[..., None, :]
    rows = xp.broadcast_to(table, (*batch_shape, *table.shape))
    differences = xp.abs(points - rows)
    match metric:
        case "euclidean":
            return _safe_sqrt(xp.sum(differences * differences, axis=-1))
        case "manhattan":
            return xp.sum(differences, axis=-1)
        case "maximum":
            return xp.max(differences, axis=-1)
        case "canberra":
            magnitudes = xp.abs(points) + xp.abs(rows)
            return xp.sum(differences / xp.where(magnitudes > 0, magnitudes, 1), axis=-1)
        case "hamming":
            # A coordinate halfway between two levels matches both, which results in a tie.
            levels = xp.broadcast_to(levels, (*batch_shape, *levels.shape))
            min_differences = xp.min(xp.abs(points - levels), axis=-2, keepdims=True)
            tolerance = _TOLERANCE_EPSILONS * xp.finfo(differences.dtype).eps * (min_differences + xp.abs(points))
            return xp.mean(xp.astype(differences > min_differences + tolerance, differences.dtype), axis=-1)
        case "cosine":
            # |u - v|² / 2 is exact at small angles, unlike 1 - u·v. A zero vector is at distance 1 from all others.
            u = normalize_vectors(points)
            v = xp.broadcast_to(normalize_vectors(table), rows.shape)
            is_one_zero = xp.any(points != 0, axis=-1) != xp.any(rows != 0, axis=-1)
            return (xp.sum((u - v) ** 2, axis=-1) + is_one_zero) / 2
    raise ValueError(f"unknown metric {metric!r}; choose from {', '.join(METRICS)}")


def find_nearest(metric: str, points: AnyArray, table: AnyArray, levels: AnyArray, merged: AnyArray) -> AnyArray:
    """Find the nearest row of a table for each point.

    Args:
        metric: One of `METRICS`.
        points: `(..., D)`.
        table: `(P, D)`.
        levels: As in `compute_distances`.
        merged: `(P,)`, the id to which each row decodes.

    Returns:
        The ids `(...)`, with `TIE` where the nearest rows have different ids or the point is not finite.
    """
    xp = table.__array_namespace__()
    distances = compute_distances(metric, points, table, levels)
    min_distances = xp.min(distances, axis=-1, keepdims=True)
    scale = xp.max(xp.abs(points), axis=-1, keepdims=True) if metric in _SCALE_DEPENDENT_METRICS else 1
    tolerance = _TOLERANCE_EPSILONS * xp.finfo(distances.dtype).eps * (min_distances + scale)
    is_nearest = distances <= min_distances + tolerance
    ids = xp.broadcast_to(xp.asarray(merged), is_nearest.shape)
    min_ids = xp.min(xp.where(is_nearest, ids, len(merged)), axis=-1)
    max_ids = xp.max(xp.where(is_nearest, ids, TIE), axis=-1)
    return xp.where((min_ids == max_ids) & xp.all(xp.isfinite(points), axis=-1), min_ids, TIE)


def normalize_vectors(vectors: AnyArray) -> AnyArray:
    """Return `vectors` `(..., D)` scaled to unit length. A zero vector is unchanged."""
    xp = vectors.__array_namespace__()
    norms = _safe_sqrt(xp.sum(vectors * vectors, axis=-1, keepdims=True))
    return vectors / xp.where(norms > 0, norms, 1)


def _safe_sqrt(squares: AnyArray) -> AnyArray:
    """Return the square root, with a gradient of zero rather than NaN at zero."""
    xp = squares.__array_namespace__()
    return xp.where(squares == 0, 0, xp.sqrt(xp.where(squares == 0, 1, squares)))
