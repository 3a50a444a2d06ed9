"""Checks that a system's metric distinguishes all its phonemes and the pad, unless they are declared as merged."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from featc.diagnostics import DiagnosticCollector, Span
from featc.phonology.metrics import normalize_vectors
from featc.phonology.system import System
from featc.syntax import tree
from featc.utils.arrays import Array

# Two vectors that are closer than this could decode as a tie in float32: relative to their magnitude, or in radians.
_MIN_RELATIVE_DISTANCE = 1e-6
_MIN_ANGLE = 2e-3


def check_contrasts(
    system: System,
    spans: Sequence[Span],
    pad_span: Span | None,
    merges: Sequence[tuple[tree.Merge, bool]],
    diagnostics: DiagnosticCollector,
) -> System:
    """Report the vectors that collide without a `merge`, and the merges of vectors that differ.

    Args:
        system: The system to check.
        spans: Where each of its phonemes is declared.
        pad_span: Its line `pad`, if any.
        merges: Each line `merge`, with whether the system declares it. An inherited one may have become false.
        diagnostics: Where errors are reported.

    Returns:
        `system` with its `merged` array filled in.
    """
    first_equal = _find_first_equal(system)
    merged = _apply_merges(system, first_equal, merges, diagnostics)
    reported = set()
    for index, first in enumerate(first_equal.tolist()):
        if merged[index] == merged[first] or merged[index] in reported:
            continue
        reported.add(merged[index])
        first_name = system.phonemes[first]
        if np.array_equal(system.vectors[index], system.vectors[first]):
            relation = "have the same vector"
        else:
            relation = f"cannot be told apart by the {system.metric} metric"
        if index == len(system.phonemes):  # The last vector is the pad.
            message = f"`{first_name}` and the pad {relation} in `{system.name}`"
            hint = "give the system a `pad` that no phoneme has, such as `pad -5`"
            diagnostics.add_error("pad-collision", pad_span or spans[first], message, hint)
        else:
            name = system.phonemes[index]
            message = f"`{first_name}` and `{name}` {relation} in `{system.name}`"
            hint = f"add a feature that parts them or, if they are one sound, write `merge {first_name} {name}`"
            related = (spans[first], f"`{first_name}` is declared here")
            diagnostics.add_error("vector-collision", spans[index], message, hint, related)
    return replace(system, merged=merged.astype(np.int32))


def _apply_merges(
    system: System, first_equal: Array, merges: Sequence[tuple[tree.Merge, bool]], diagnostics: DiagnosticCollector
) -> Array:
    """Return, for each vector, the id of the phoneme that represents its group of merged phonemes."""
    ids = {phoneme: index for index, phoneme in enumerate(system.phonemes)}
    merged = np.arange(len(first_equal))
    for merge, is_declared in merges:
        words = [word for word in merge.phonemes if word.text in ids]
        for word in words[1:]:
            first = ids[words[0].text]
            index = ids[word.text]
            if first_equal[index] == first_equal[first]:
                merged[merged == merged[index]] = merged[first]
            elif is_declared:
                message = f"`{word.text}` and `{words[0].text}` are merged, but their vectors differ"
                hint = "give them the same features, or remove the `merge`"
                diagnostics.add_error("merged-vectors-differ", word.span, message, hint)
    return merged


def _find_first_equal(system: System) -> Array:
    """Return, for each vector, the index of the first vector that the metric cannot distinguish from it."""
    is_cosine = system.metric == "cosine"
    vectors = normalize_vectors(system.vectors) if is_cosine else system.vectors
    # Adding 0.0 turns -0.0 into 0.0.
    unique, first_indices, inverse = np.unique(vectors + 0.0, axis=0, return_index=True, return_inverse=True)
    tolerances = np.full(len(unique), _MIN_ANGLE) if is_cosine else _MIN_RELATIVE_DISTANCE * np.abs(unique).max(axis=1)
    for i, j in _iterate_close_pairs(unique, tolerances):
        first_indices[np.isin(first_indices, first_indices[[i, j]])] = first_indices[[i, j]].min()
    return np.asarray(first_indices[inverse.ravel()])


def _iterate_close_pairs(vectors: Array, tolerances: Array) -> Iterator[tuple[int, int]]:
    """Yield the pairs of `vectors` that are within the tolerance of either one.

    The vectors are sorted by their projection onto a fixed pseudo-random direction. Only those with close projections
    are compared, which avoids comparing all pairs.
    """
    projections = vectors @ normalize_vectors(np.sin(np.arange(1.0, vectors.shape[1] + 1) ** 2))
    order = np.argsort(projections)
    for offset in range(1, len(order)):
        is_candidate = projections[order[offset:]] - projections[order[:-offset]] <= tolerances.max()
        if not is_candidate.any():
            return
        lower = order[:-offset][is_candidate]
        upper = order[offset:][is_candidate]
        distances = np.linalg.norm(vectors[lower] - vectors[upper], axis=1)
        is_close = distances <= np.maximum(tolerances[lower], tolerances[upper])
        yield from zip(lower[is_close].tolist(), upper[is_close].tolist(), strict=True)
