"""Rprop, against step sequences that follow from its definition."""

import jax.numpy as jnp
import pytest

from featc import rprop


def list_updates(optimizer, gradients):
    state = optimizer.init(jnp.zeros(()))
    updates = []
    for gradient in gradients:
        update, state = optimizer.update(jnp.asarray(float(gradient)), state)
        updates.append(-float(update))
    return updates


@pytest.mark.parametrize(
    ("optimizer", "gradients", "expected"),
    [
        (rprop(0.1, improved=True), [1, 1, 1, -1, 1], [0.1, 0.12, 0.144, 0, 0.072]),
        (rprop(0.1), [1, 1, 1, -1, 1], [0.1, 0.12, 0.144, -0.072, 0.036]),
        (rprop(0.1, max_step_size=0.1), [5, 5, -5, -5, 0, -5], [0.1, 0.1, -0.05, -0.06, 0, -0.06]),
        (rprop(0.1, min_step_size=0.04), [1, -1, 1, -1], [0.1, -0.05, 0.04, -0.04]),
        (rprop(0.1), [1e-30, 1e-30], [0.1, 0.12]),
    ],
)
def test_step_sizes(optimizer, gradients, expected):
    assert list_updates(optimizer, gradients) == pytest.approx(expected)
