"""Confidence intervals and paired tests for the mean test score of a sweep."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from scipy import special

from featc.utils.arrays import Array

SIGNIFICANCE_LEVEL = 0.05
_MAX_EXACT_UNITS = 14


@dataclass(frozen=True)
class Sample:
    """One mean test score, broken down by test unit and by repeat of training.

    Attributes:
        unit_scores: `(U,)` mean score of each independent unit: a group of rows, or a held-out phoneme.
        unit_weights: `(U,)` share of each unit in the mean. The weights sum to 1.
        repeat_scores: `(R,)` mean score of each seed or, with one seed, of each fold. None if the units are held-out
            phonemes, each of which has its own networks.
        overlap: Ratio of training rows to other rows, if the repeats draw few rows from one table. More repeats do not
            remove the variance that they share (Nadeau and Bengio 2003).
        inflation: Factor on the variance over units, for the sampling of the training rows.
    """

    unit_scores: Array
    unit_weights: Array
    repeat_scores: Array | None
    overlap: float = 0.0
    inflation: float = 1.0

    @property
    def mean(self) -> float:
        """The estimate that the score, its interval and its tests all refer to."""
        return float(self.unit_weights @ self.unit_scores)

    def subtract(self, other: Sample) -> Sample:
        """Return the paired differences from `other`, which must have the same units and repeats."""
        repeat_scores = None if self.repeat_scores is None else self.repeat_scores - other.repeat_scores
        return replace(self, unit_scores=self.unit_scores - other.unit_scores, repeat_scores=repeat_scores)

    def add_pseudo_units(self, scores: Sequence[float]) -> Sample:
        """Return the sample with an extra unit for each of `scores`, with the weight of one effective unit (Kish)."""
        pseudo_weights = np.full(len(scores), np.sum(self.unit_weights**2))
        weights = np.concatenate([self.unit_weights, pseudo_weights])
        unit_scores = np.concatenate([self.unit_scores, scores])
        return replace(self, unit_scores=unit_scores, unit_weights=weights / weights.sum())


class PairedTest(NamedTuple):
    """A mean difference, its 95% confidence interval and its two-sided p-value."""

    difference: float
    interval: tuple[float, float]
    p_value: float


def compute_interval(sample: Sample, *, is_accuracy: bool) -> tuple[float, float]:
    """Return a 95% confidence interval for `sample.mean` on other units and in other repeats.

    Args:
        sample: The scores of one system.
        is_accuracy: Whether scores lie between 0 and 1. Otherwise they are R² values, which have no lower bound.
    """
    adjusted = sample
    if is_accuracy:
        # Agresti and Coull: a sample without errors must not give an interval of width zero.
        adjusted = sample.add_pseudo_units([0, 1] if sample.repeat_scores is None else [0, 0, 1, 1])
    half_width = compute_half_width(*estimate_variance(adjusted))
    lower_bound = 0.0 if is_accuracy else -np.inf
    low = min(sample.mean, adjusted.mean - half_width)
    high = max(sample.mean, adjusted.mean + half_width)
    return max(lower_bound, low), min(1.0, high)


def run_paired_test(differences: Sample, *, is_accuracy: bool) -> PairedTest:
    """Test whether `differences.mean` is zero, by a t-test with units and repeats as random effects.

    The p-value is never below that of the exact sign-flip test. The interval excludes zero if and only if the p-value
    is below `SIGNIFICANCE_LEVEL`.

    Args:
        differences: The paired differences between two systems.
        is_accuracy: Whether the scores are accuracies, not R² values.
    """
    mean = differences.mean
    repeats = differences.repeat_scores
    # With one network for each system, a difference may be due to the initial weights alone.
    if len(differences.unit_scores) < 2 or (repeats is not None and len(repeats) < 2):
        return PairedTest(mean, (min(mean, -1.0), max(mean, 1.0)), 1.0)
    adjusted = differences
    if is_accuracy and repeats is not None:
        # One extra unit in favour of each system stabilises the variance (after Agresti and Min).
        adjusted = differences.add_pseudo_units([1, -1])
    min_p_value = compute_sign_flip_p_value(differences.unit_weights * differences.unit_scores)
    return create_paired_test(mean, *estimate_variance(adjusted), min_p_value)


def create_paired_test(mean: float, variance: float, degrees_of_freedom: float, min_p_value: float) -> PairedTest:
    """Return the t-test of `mean` with `variance` and `degrees_of_freedom`. Its p-value is at least `min_p_value`."""
    half_width = compute_half_width(variance, degrees_of_freedom)
    t_statistic = abs(round(mean, 12)) / max(np.sqrt(variance), 1e-12)
    t_p_value = float(2 * special.stdtr(degrees_of_freedom, -t_statistic))
    p_value = max(t_p_value, min_p_value)
    low = mean - half_width
    high = mean + half_width
    if p_value >= SIGNIFICANCE_LEVEL:
        return PairedTest(mean, (min(low, 0.0), max(high, 0.0)), p_value)
    return PairedTest(mean, (low, high), p_value)


def compute_sign_flip_p_value(differences: Array) -> float:
    """Return the share of sign assignments to `differences` whose sum is at least as far from zero as theirs.

    With more than `_MAX_EXACT_UNITS` non-zero differences the t-test is reliable, and the result is 0.
    """
    differences = differences[np.abs(differences) > 1e-12]
    if len(differences) > _MAX_EXACT_UNITS:
        return 0.0
    bits = np.arange(2 ** len(differences))[:, None] >> np.arange(len(differences)) & 1
    sums = (1 - 2 * bits) @ differences
    return float(np.mean(np.abs(sums) >= abs(differences.sum()) - 1e-12))


def apply_holm_correction(p_values: Sequence[float]) -> list[float]:
    """Return `p_values` corrected for their number, by Holm's step-down method."""
    order = np.argsort(p_values, kind="stable")
    scaled = np.array(p_values)[order] * np.arange(len(p_values), 0, -1)
    corrected = np.empty(len(p_values))
    corrected[order] = np.minimum(1, np.maximum.accumulate(scaled))
    return [float(p_value) for p_value in corrected]


def estimate_variance(sample: Sample) -> tuple[float, float]:
    """Return the variance of `sample.mean` over units and repeats, and its Satterthwaite degrees of freedom."""
    components = []
    if len(sample.unit_scores) > 1:
        squared_weights = sample.unit_weights**2
        # A residual underestimates its unit's variance, the more so the more that unit determines the mean.
        shrinkage = 1 - 2 * sample.unit_weights + squared_weights.sum()
        unit_variance = np.sum(squared_weights * (sample.unit_scores - sample.mean) ** 2 / shrinkage)
        effective_count = squared_weights.sum() ** 2 / np.sum(squared_weights**2)
        components.append((sample.inflation * unit_variance, max(1.0, effective_count - 1)))
    repeats = sample.repeat_scores
    if repeats is not None and len(repeats) > 1:
        components.append((repeats.var(ddof=1) * (1 / len(repeats) + sample.overlap), len(repeats) - 1))
    return combine_variances(components)


def combine_variances(components: Sequence[tuple[float, float]]) -> tuple[float, float]:
    """Return the sum of `components`, each a variance and its degrees of freedom, with Satterthwaite's degrees."""
    total = float(sum(variance for variance, _ in components))
    if total < 1e-18:
        return 0.0, 1.0
    return total, total**2 / sum(variance**2 / degrees_of_freedom for variance, degrees_of_freedom in components)


def compute_half_width(variance: float, degrees_of_freedom: float) -> float:
    """Return half the width of the 95% t-interval for `variance` and `degrees_of_freedom`."""
    return float(special.stdtrit(degrees_of_freedom, 1 - SIGNIFICANCE_LEVEL / 2) * np.sqrt(variance))
