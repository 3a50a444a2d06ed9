"""Cross-validated baselines for measured distances: the best single feature, and the best pair of features."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations_with_replacement

import numpy as np
lazy from scipy import stats

from featc.analysis.correlation import compute_spearman
from featc.analysis.natural_classes import NaturalClassIndex
from featc.utils.arrays import Array, unpack_bits

_MAX_PAIR_CANDIDATES = 24  # a pair of features is selected among this many of the best single ones
_MAX_LEAVE_OUT_PHONEMES = 40  # larger inventories are held out in groups, to bound the number of folds
_GROUP_COUNT = 10
_MIN_TRAIN_PAIRS = 3

Selection = tuple[int, ...]


@dataclass(frozen=True)
class Baseline:
    """A predictor that counts on how many of its features two phonemes differ.

    Attributes:
        features: The features selected on the whole table.
        spearman: The correlation of held-out predictions with the measurements. Each fold selects its own features.
            It is at most the correlation of `features` on the whole table.
        selection_rate: The fraction of pairs whose fold selected `features` too.
    """

    features: list[str]
    spearman: float
    selection_rate: float


def cross_validate_baselines(class_index: NaturalClassIndex, measured: Array, seed: int) -> list[Baseline]:
    """Score the best single feature and the best pair of features against measured distances.

    Each pair of phonemes is predicted by features selected on pairs that contain neither phoneme. Holding out only
    the pair would leak: a phoneme that is far from all others in training is far from its partner in the test too.

    Args:
        class_index: The features of the N phonemes.
        measured: `(N, N)` distances, NaN where not measured.
        seed: Seeds the grouping of a large inventory.

    Returns:
        The baselines with one and two features; none if the table is too small to cross-validate.
    """
    pairs = np.argwhere(np.triu(~np.isnan(measured), 1))
    targets = measured[pairs[:, 0], pairs[:, 1]]
    names, differences = _compute_differences(class_index, pairs, len(measured))
    if not names:
        return []
    final_selections = _select_features(differences, targets)
    predictions = np.zeros((len(final_selections), len(pairs)))
    is_same_selection = np.zeros(predictions.shape, bool)
    for train_mask, test_mask in _split_pairs(pairs, seed):
        if train_mask.sum() < _MIN_TRAIN_PAIRS:
            return []
        for index, selection in enumerate(_select_features(differences[:, train_mask], targets[train_mask])):
            predictions[index, test_mask] = differences[np.ix_(selection, test_mask)].sum(axis=0)
            is_same_selection[index, test_mask] = set(selection) == set(final_selections[index])
    baselines = []
    for selection, prediction, is_same in zip(final_selections, predictions, is_same_selection, strict=True):
        # Folds that alternate between tied features can together beat each of them, which no fixed selection could.
        in_sample_score = compute_spearman(differences[list(selection)].sum(axis=0), targets) or 0.0
        score = min(compute_spearman(prediction, targets) or 0.0, in_sample_score)
        baselines.append(Baseline([names[feature] for feature in selection], score, float(is_same.mean())))
    return baselines


def _compute_differences(class_index: NaturalClassIndex, pairs: Array, phoneme_count: int) -> tuple[list[str], Array]:
    """Return the F candidate features, and `(F, P)` flags for whether each one separates each of the `pairs`."""
    # A feature and its complement separate the same pairs. Prefer the name of a `+` feature, then the smaller class.
    by_preference = sorted(
        class_index.feature_masks.items(), key=lambda item: (item[0][0] == "+", -item[1].bit_count())
    )
    partitions = {min(members, class_index.full_mask ^ members): name for name, members in by_preference}
    partitions.pop(0, None)
    flags = np.array([unpack_bits(members, phoneme_count) for members in partitions], bool).reshape(-1, phoneme_count)
    return list(partitions.values()), flags[:, pairs[:, 0]] != flags[:, pairs[:, 1]]


def _split_pairs(pairs: Array, seed: int) -> Iterator[tuple[Array, Array]]:
    """Yield `(train_mask, test_mask)` over `pairs` `(P, 2)`. Each pair is tested once; the masks share no phoneme."""
    phonemes, groups = np.unique(pairs, return_inverse=True)
    group_count = len(phonemes)
    if group_count > _MAX_LEAVE_OUT_PHONEMES:
        group_count = _GROUP_COUNT
        groups = np.random.default_rng(seed).permutation(len(phonemes))[groups] % group_count
    lower, higher = np.sort(groups, axis=1).T
    for held_out in combinations_with_replacement(range(group_count), 2):
        test_mask = (lower == held_out[0]) & (higher == held_out[1])
        if test_mask.any():
            yield ~np.isin(lower, held_out) & ~np.isin(higher, held_out), test_mask


def _select_features(differences: Array, targets: Array) -> list[Selection]:
    """Return the row, and the two rows, of `differences` `(F, P)` that correlate best with `targets` by rank."""
    pair_count = len(targets)
    centered_ranks = stats.rankdata(targets) - (pair_count + 1) / 2
    counts = differences.sum(axis=1)
    rank_sums = np.einsum("fp,p->f", differences, centered_ranks)
    scores = _score_levels([pair_count - counts, counts], [-rank_sums, rank_sums])
    best = np.argsort(-scores, kind="stable")[:_MAX_PAIR_CANDIDATES]
    if len(best) < 2:
        return [(int(best[0]),)]

    # The sum of two rows is 0, 1 or 2, so matrix products give the statistics of all pairs of rows at once.
    candidates = differences[best].astype(float)
    first, second = np.triu_indices(len(best), 1)
    both_counts = (candidates @ candidates.T)[first, second]
    both_sums = ((candidates * centered_ranks) @ candidates.T)[first, second]
    one_counts = counts[best[first]] + counts[best[second]] - 2 * both_counts
    one_sums = rank_sums[best[first]] + rank_sums[best[second]] - 2 * both_sums
    scores = _score_levels(
        [pair_count - one_counts - both_counts, one_counts, both_counts], [-one_sums - both_sums, one_sums, both_sums]
    )
    winner = scores.argmax()
    return [(int(best[0]),), (int(best[first[winner]]), int(best[second[winner]]))]


def _score_levels(counts: list[Array], rank_sums: list[Array]) -> Array:
    """Return the Spearman correlations of discrete predictors, up to a common positive factor.

    For each level of the predictors, in ascending order, `counts` holds the number of pairs at that level and
    `rank_sums` the sum of their centered target ranks.
    """
    level_counts = np.array(counts, float)
    level_ranks = np.cumsum(level_counts, axis=0) - (level_counts + level_counts.sum(axis=0)) / 2
    norms = np.sqrt((level_counts * level_ranks**2).sum(axis=0))
    covariances = (level_ranks * np.array(rank_sums)).sum(axis=0)
    return np.asarray(np.divide(covariances, norms, out=np.zeros(len(norms)), where=norms > 0))
