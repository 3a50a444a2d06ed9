"""Intervals and paired tests for the correlation between ratings and log probabilities.

The estimate is the mean over runs of Spearman's correlation. Its variance comes from a bootstrap over lemmas, with the
same resamples for every run, and over seeds. The latter is a bootstrap of a mean, whose variance has a closed form.
Percentiles would be too narrow with a few seeds, so intervals and tests use Student's t.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from featc.training.columns.statistics import (
    PairedTest,
    combine_variances,
    compute_half_width,
    create_paired_test,
)
from featc.utils.arrays import Array

_RESAMPLE_COUNT = 1000
# Resamples are processed in chunks of about this many cells, which bounds the memory.
_CHUNK_CELLS = 200_000


@dataclass(frozen=True)
class CorrelationSample:
    """A mean correlation, or the difference of two, with its sources of variance.

    Attributes:
        repeat_means: `(R,)` mean of each seed or, with one seed, of each fold or held-out phoneme.
        resampled_means: `(B,)` mean of all runs on each resample of the lemmas.
        lemma_count: The number of lemmas.
        overlap: As in `Sample`.
        inflation: Factor on the variance over lemmas, for the sampling of the training rows.
    """

    repeat_means: Array
    resampled_means: Array
    lemma_count: int
    overlap: float = 0.0
    inflation: float = 1.0

    @property
    def mean(self) -> float:
        """The estimate. Every repeat has the same number of runs."""
        return float(self.repeat_means.mean())

    def subtract(self, other: CorrelationSample) -> CorrelationSample:
        """Return the paired differences from `other`, which must have the same resamples and repeats."""
        return replace(
            self,
            repeat_means=self.repeat_means - other.repeat_means,
            resampled_means=self.resampled_means - other.resampled_means,
        )

    def estimate_variance(self) -> tuple[float, float]:
        """Return the variance of `mean` over lemmas and repeats, and its degrees of freedom."""
        count = self.lemma_count
        # A bootstrap underestimates the variance by (n - 1) / n.
        lemma_variance = self.inflation * self.resampled_means.var(ddof=1) * count / (count - 1)
        # A perfect correlation is the same in every resample, but may not hold for one more lemma.
        components = [(max(lemma_variance, count**-2.0 / 4), count - 1.0)]
        if (repeat_count := len(self.repeat_means)) > 1:
            components.append((self.repeat_means.var(ddof=1) * (1 / repeat_count + self.overlap), repeat_count - 1))
        return combine_variances(components)


def resample_correlations(ratings: Array, groups: Array, log_probabilities: Sequence[Array]) -> Array:
    """Return the mean Spearman correlation of some runs on each bootstrap resample of the lemmas.

    Args:
        ratings: `(M,)` ratings.
        groups: `(M,)` lemma indices. The resamples depend only on their number, so separate calls are paired.
        log_probabilities: The `(M,)` log probabilities of each run. Equal values tie, also at `-inf`.

    Returns:
        `(B,)` means. A run counts as 0 in a resample in which either side is constant.
    """
    lemma_count = int(groups.max()) + 1
    rng = np.random.default_rng(0)
    chunk_size = max(1, _CHUNK_CELLS // len(ratings))
    means = []
    for start in range(0, _RESAMPLE_COUNT, chunk_size):
        size = min(chunk_size, _RESAMPLE_COUNT - start)
        weights = rng.multinomial(lemma_count, np.full(lemma_count, 1 / lemma_count), size)[:, groups]
        means.append(compute_weighted_spearman(ratings, log_probabilities, weights))
    return np.concatenate(means)


def compute_weighted_spearman(ratings: Array, log_probabilities: Sequence[Array], weights: Array) -> Array:
    """Return the `(B,)` mean correlation of `ratings` `(M,)` with each of `log_probabilities`.

    Each row of `weights` `(B, M)` says how often each candidate is repeated.
    """
    weights = np.ascontiguousarray(weights.T, float)
    weighted_ranks = weights * _standardize_ranks(ratings, weights)
    total = sum(np.einsum("mb,mb->b", weighted_ranks, _standardize_ranks(run, weights)) for run in log_probabilities)
    return np.asarray(total) / len(log_probabilities)


def _standardize_ranks(values: Array, weights: Array) -> Array:
    """Return the `(M, B)` centered midranks of `values` under each column of `weights`, with a weighted norm of 1."""
    _, inverse, tie_sizes = np.unique(values, return_inverse=True, return_counts=True)
    counts = np.add.reduceat(weights[np.argsort(inverse)], np.cumsum(tie_sizes) - tie_sizes)
    cumulative_counts = counts.cumsum(axis=0)
    ranks = cumulative_counts - (counts + cumulative_counts[-1]) / 2
    norms = np.sqrt(np.einsum("mb,mb,mb->b", counts, ranks, ranks))
    return np.asarray((ranks / np.where(norms > 0, norms, 1))[inverse])


def compute_correlation_interval(sample: CorrelationSample) -> tuple[float, float]:
    """Return a 95% confidence interval for `sample.mean` on other lemmas and seeds, symmetric in Fisher's z."""
    bound = 1 - 1 / (2 * sample.lemma_count)
    center = np.clip(sample.mean, -bound, bound)
    half_width = compute_half_width(*sample.estimate_variance()) / (1 - center**2)
    low, high = np.tanh(np.arctanh(center) + np.array([-half_width, half_width])).tolist()
    return min(low, sample.mean), max(high, sample.mean)


def run_correlation_test(differences: CorrelationSample) -> PairedTest:
    """Test whether `differences.mean` is zero. The p-value is never below the least of a sign test on the lemmas."""
    mean = differences.mean
    # With one network for each system, a difference may be due to the initial weights alone.
    if len(differences.repeat_means) < 2:
        return PairedTest(mean, (-2.0, 2.0), 1.0)
    test = create_paired_test(mean, *differences.estimate_variance(), 2.0 ** (1 - differences.lemma_count))
    low, high = test.interval
    return test._replace(interval=(max(low, -2.0), min(high, 2.0)))
