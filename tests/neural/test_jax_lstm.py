"""The training loss of a tagger."""

import jax
import jax.numpy as jnp
import numpy as np
import pytest

from featc.neural.jax_lstm import _run_lstm, _scan_lstm


@pytest.mark.slow
@pytest.mark.parametrize("backward", [False, True])
def test_custom_gradient_matches_autodiff(backward):
    rng = np.random.default_rng(0)
    gates = rng.normal(size=(5, 2, 12))
    recurrent_weights = rng.normal(size=(3, 12))
    continuation_mask = rng.integers(2, size=(5, 2, 1)) * 1.0
    continuation_mask[-1 if backward else 0] = 0

    def compute_gradients(run_lstm):
        def compute_loss(gates, recurrent_weights):
            return jnp.sin(run_lstm(backward, gates, recurrent_weights, continuation_mask)).sum()

        return jax.jit(jax.grad(compute_loss, (0, 1)))(gates, recurrent_weights)

    for actual, expected in zip(compute_gradients(_run_lstm), compute_gradients(_scan_lstm), strict=True):
        np.testing.assert_allclose(actual, expected, atol=1e-5)
