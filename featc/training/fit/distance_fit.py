"""Fits a system to measured distances between phonemes."""

import jax
import jax.numpy as jnp
import numpy as np

from featc.analysis.correlation import compute_pearson, compute_spearman
from featc.diagnostics import make_error
from featc.io.proximities import Proximities
from featc.phonology import metrics
from featc.phonology.system import System
from featc.training.fit.fit_result import Fit
from featc.training.fit.parameters import (
    START_COUNT,
    Minimizer,
    Parameters,
    init_numbers,
    normalize_numbers,
    replace_parameters,
    scale_weights,
)
from featc.utils.arrays import AnyArray, Array
from featc.utils.jax_utils import force_float32
from featc.utils.strings import format_count

_FOLD_COUNT = 5
# A weak penalty on the change of the parameters fixes those that the table does not determine.
_DRIFT_WEIGHT = 0.1


@force_float32
def fit_distances(system: System, measured: Proximities) -> Fit:
    """Maximize the Pearson correlation of the distances in `system` with the `measured` ones.

    Returns:
        The system fitted to all pairs, with scores that are cross-validated over pairs.

    Raises:
        FeatError: The system's metric ignores its parameters, or there are too few pairs.
    """
    if system.metric == "hamming":
        message = "the `hamming` metric does not change with numbers or weights"
        raise make_error("unfittable-metric", None, message, "give the system another `metric`")
    system = system.remove_prosody()
    ids, pairs, targets = _select_pairs(system, measured)
    original_numbers, weights, pad = system.get_parameters()

    def compute_loss(parameters: Parameters, pair_mask: jax.Array) -> jax.Array:
        """Return the drift penalty minus the correlation of distances and targets over `pair_mask`."""
        numbers = normalize_numbers(parameters[0], system)
        log_factors = parameters[1]
        vectors, levels = system.compute_vectors(numbers, weights * jnp.exp(log_factors), jnp.asarray(pad))
        distances = metrics.compute_distances(system.metric, vectors[ids], vectors[ids], levels)[pairs]
        x = _center_values(distances, pair_mask)
        y = _center_values(targets / targets.std(), pair_mask)
        drift = sum(
            jnp.sum((numbers[name] - original) ** 2) / (original.var() or 1)
            for name, original in original_numbers.items()
        )
        drift += jnp.sum(log_factors**2)
        return jnp.asarray(_DRIFT_WEIGHT * drift / len(targets) - x @ y / jnp.sqrt((x @ x) * (y @ y) + 1e-20))

    minimizer = Minimizer(compute_loss)

    def fit_pairs(pair_mask: Array) -> System:
        rng = np.random.default_rng(1)
        starts = ((init_numbers(system, index, rng), np.zeros(len(weights))) for index in range(START_COUNT))
        numbers, log_factors = minimizer.find_minimum(starts, np.float32(pair_mask))
        fitted_weights = scale_weights(system, np.exp(log_factors))
        return replace_parameters(system, normalize_numbers(numbers, system), fitted_weights)

    folds = np.random.default_rng(1).permutation(len(targets)) % _FOLD_COUNT
    before = system.distances(among=ids)[pairs].round(12)
    after = np.empty(len(targets))
    for fold in range(_FOLD_COUNT):
        is_test = folds == fold
        distances = fit_pairs(~is_test).distances(among=ids)[pairs]
        # Each fold's system has a different scale.
        after[is_test] = distances[is_test] / (distances[~is_test].mean() or 1)
    correlations = {"pearson": compute_pearson, "spearman": compute_spearman}
    scores = {name: (compute(before, targets), compute(after, targets)) for name, compute in correlations.items()}
    held_out = f"{format_count(len(targets), 'pair')} of {len(ids)} phonemes, in {_FOLD_COUNT} folds"
    return Fit(system, fit_pairs(np.ones(len(targets))), held_out, scores)


def _select_pairs(system: System, measured: Proximities) -> tuple[Array, tuple[Array, ...], Array]:
    """Return the ids of the shared phonemes, the indices into them of the measured pairs, and those distances."""
    table_indices = [index for index, name in enumerate(measured.phonemes) if name in system.phonemes]
    ids = np.array([system.phonemes.index(measured.phonemes[index]) for index in table_indices], int)
    distances = measured.distances[np.ix_(table_indices, table_indices)]
    pairs = np.nonzero(np.triu(~np.isnan(distances), 1))
    targets = distances[pairs]
    if len(targets) < 2 * _FOLD_COUNT or targets.min() == targets.max():
        pair_count = format_count(len(targets), "pair")
        message = f"the table has {pair_count} of this system's phonemes, too few or too alike to fit"
        raise make_error("too-few-pairs", None, message, f"give at least {2 * _FOLD_COUNT}, in the system's symbols")
    return ids, pairs, targets


def _center_values(values: AnyArray, mask: jax.Array) -> jax.Array:
    """Return `values` minus their mean under `mask`, and 0 outside `mask`."""
    return jnp.asarray(mask * (values - jnp.sum(mask * values) / mask.sum()))
