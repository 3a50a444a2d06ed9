"""The closed-form gradients belong to the losses that `fit` differentiates."""

import jax
import jax.numpy as jnp
import numpy as np
import pytest

from featc.training.networks import losses
from featc.training.networks.scaling import Scaling


@pytest.mark.slow
def test_gradients_match_losses():
    rng = np.random.default_rng(0)
    ids = rng.integers(4, size=(9, 2))
    vectors = rng.normal(size=(5, 3))
    scaling = Scaling.fit(vectors, ids, vectors, ids, 5).round_vectors()
    targets = scaling.encode_targets(ids).reshape(9, 6)
    scaling = jax.tree.map(jnp.asarray, scaling)
    outputs = jnp.asarray(rng.normal(size=(9, 6)))
    squared_gradient = jax.grad(losses.compute_squared_error)(outputs, targets)
    choice_gradient = jax.grad(losses.compute_choice_loss)(outputs, ids, scaling) + 0.02 * squared_gradient
    np.testing.assert_allclose(losses.compute_squared_error_gradient(outputs, targets, None), squared_gradient)
    np.testing.assert_allclose(losses.compute_choice_gradient(outputs, targets, scaling), choice_gradient, atol=1e-5)
