"""The gradient and the training loop, against plain implementations."""

import jax
import jax.numpy as jnp
import numpy as np
import pytest

from featc.training.networks.perceptron import UnitMasks, concatenate_inputs, forward, init_weights
from featc.training.networks.recipes import RECIPES
from featc.training.networks.scaling import Scaling
from featc.training.networks.training_loop import TrainingSet, TrainState, compile_training_loop, compute_gradients


def create_training_set(inputs, targets, threshold=0.0, scaling=None):
    return TrainingSet.from_rows(concatenate_inputs(inputs), targets, len(inputs), threshold, scaling)


@pytest.mark.slow
@pytest.mark.parametrize("sizes", [[4, 6], [4, 5, 6], [4, 5, 5, 6]])
def test_default_gradient_matches_loss(sizes):
    rng = np.random.default_rng(0)
    recipe = RECIPES["default"]
    units = UnitMasks.from_size(5, 16)
    input_ids, target_ids = rng.integers(6, size=(2, 9, 2))
    vectors = rng.normal(size=(7, 3))
    scaling = Scaling.fit(vectors, input_ids, vectors, target_ids, 7).round_vectors()
    rows = create_training_set(
        rng.normal(size=(9, 4)), scaling.encode_targets(target_ids).reshape(9, 6), scaling=scaling
    )
    weights = init_weights(sizes, 16, 0.5, rng)

    def compute_loss(weights):
        outputs = forward(weights, rows.inputs, units, "tanh")[0]
        distances = ((outputs.reshape(9, 2, 1, 3) - scaling.choice_vectors[None]) ** 2).sum(-1) / 2
        log_probabilities = jax.nn.log_softmax(jnp.where(scaling.choices[None] < 0, -1e9, -distances))
        is_target = target_ids[..., None] == scaling.choices[None]
        penalty = 0.02 * sum((layer**2).sum() for layer in weights) / 2 + 0.2 * jnp.sqrt(weights[0] ** 2 + 1e-6).sum()
        return -(log_probabilities * is_target).sum() + 0.02 * ((outputs - rows.targets) ** 2).sum() / 2 + penalty

    weights = jax.tree.map(jnp.asarray, weights)
    for actual, expected in zip(
        compute_gradients(recipe, weights, jax.tree.map(jnp.asarray, rows), units),
        jax.grad(compute_loss)(weights),
        strict=True,
    ):
        np.testing.assert_allclose(actual, expected, atol=1e-4)


@pytest.mark.slow
def test_classic_matches_plain_rprop():
    rng = np.random.default_rng(1)
    inputs = rng.normal(size=(12, 3))
    targets = rng.normal(size=(12, 2))
    weights = init_weights([3, 4, 2], 16, 1.0, rng)
    expected = [np.float64(weights[0][:, :4]), np.float64(weights[1][:, :5].T)]
    sizes = [np.full(layer.shape, 0.1) for layer in expected]
    signs = [0, 0]
    steps = 0
    while True:
        steps += 1
        hidden = 1 / (1 + np.exp(-concatenate_inputs(inputs) @ expected[0]))
        error = np.c_[hidden, np.ones(12)] @ expected[1] - targets
        gradients = [
            concatenate_inputs(inputs).T @ (error @ expected[1][:4].T * hidden * (1 - hidden)),
            np.c_[hidden, np.ones(12)].T @ error,
        ]
        if max(np.abs(layer).max() for layer in gradients) <= 0.15:
            break
        for index, sign in enumerate(map(np.sign, gradients)):
            sizes[index] = np.clip(
                sizes[index] * np.select([sign * signs[index] > 0, sign * signs[index] < 0], [1.2, 0.5], 1), 1e-10, 0.1
            )
            expected[index] = expected[index] - sign * sizes[index]
            signs[index] = sign

    recipe = RECIPES["classic"]
    arguments = (
        TrainState.from_weights(recipe, weights),
        create_training_set(inputs, targets, 0.15),
        UnitMasks.from_size(4, 16),
        np.int32(1000),
    )
    trained = compile_training_loop(recipe, batched=False)(*arguments)
    assert 10 < steps == trained.steps
    np.testing.assert_allclose(trained.weights[0][:, :4], expected[0], atol=1e-4)
    np.testing.assert_allclose(trained.weights[1][:, :5].T, expected[1], atol=1e-4)
