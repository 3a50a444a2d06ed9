"""A multi-layer perceptron, for NumPy and JAX alike.

The last input is always 1, and so is one unit of each hidden layer: their weights are the biases. Units after that
one are padding and always 0, so networks of many sizes can share one shape, and one compiled program.
"""

from collections.abc import Sequence
from itertools import pairwise
from typing import Literal, NamedTuple

import numpy as np

from featc.utils.arrays import AnyArray

Activation = Literal["logistic", "tanh"]
# The first layer is (inputs, units) and the later ones (units, inputs), so that no large array is ever transposed.
Weights = tuple[AnyArray, ...]
_SIMD_WIDTH = 8
_MAX_EXPONENT = 80


class UnitMasks(NamedTuple):
    """The roles of the units in a padded hidden layer.

    Attributes:
        active: `(1, padded_width)`, 1 for each hidden unit.
        bias: `(1, padded_width)`, 1 for the bias unit.
    """

    active: AnyArray
    bias: AnyArray

    @classmethod
    def from_size(cls, hidden_size: int, padded_width: int) -> UnitMasks:
        """Return the masks for `hidden_size` units in a layer of `padded_width`."""
        indices = np.arange(padded_width)[None]
        return cls((indices < hidden_size).astype(np.float32), (indices == hidden_size).astype(np.float32))


def init_weights(layer_sizes: Sequence[int], padded_width: int, stddev: float, rng: np.random.Generator) -> Weights:
    """Draw normally distributed initial weights.

    Args:
        layer_sizes: The numbers of inputs, of units in each hidden layer, and of outputs, without biases.
        padded_width: The width of the hidden layers' arrays. The values that are drawn do not depend on it.
        stddev: The standard deviation.
        rng: The source of randomness.
    """
    padded_sizes = [layer_sizes[0] + 1, *[padded_width] * (len(layer_sizes) - 2), layer_sizes[-1]]
    weights = []
    for index, (input_count, output_count) in enumerate(pairwise(layer_sizes)):
        layer = np.zeros(padded_sizes[index : index + 2], np.float32)
        layer[: input_count + 1, :output_count] = rng.normal(0, stddev, (input_count + 1, output_count))
        weights.append(np.ascontiguousarray(layer.T) if index else layer)
    return tuple(weights)


def concatenate_inputs(*blocks: AnyArray) -> AnyArray:
    """Return the `(N, I + 1)` float32 inputs: `blocks`, each `(N, ...)`, flattened side by side, and the bias."""
    xp = blocks[0].__array_namespace__()
    columns = [block.reshape(len(block), int(np.prod(block.shape[1:]))) for block in blocks]
    return xp.hstack([*columns, xp.ones((len(blocks[0]), 1))], dtype=xp.float32)


def forward(
    weights: Weights, inputs: AnyArray, masks: UnitMasks, activation: Activation
) -> tuple[AnyArray, list[AnyArray]]:
    """Run the network.

    Args:
        weights: The weights of each layer.
        inputs: `(N, I + 1)`, with the bias.
        masks: The roles of the hidden units.
        activation: The activation function of the hidden units.

    Returns:
        The linear outputs `(N, O)`, and the activations `(N, padded_width)` of each hidden layer.
    """
    xp = weights[0].__array_namespace__()
    sums = inputs @ weights[0]
    activations = []
    for layer in weights[1:]:
        values = xp.tanh(sums) if activation == "tanh" else 1 / (1 + xp.exp(xp.minimum(-sums, _MAX_EXPONENT)))
        activations.append(values * masks.active + masks.bias)
        # A matrix product is much faster if its columns fill whole SIMD vectors.
        padded_layer = xp.pad(layer, ((0, -len(layer) % _SIMD_WIDTH), (0, 0)))
        sums = (activations[-1] @ padded_layer.T)[:, : len(layer)]
    return sums, activations


def backward(
    weights: Weights,
    inputs_transposed: AnyArray,
    activations: Sequence[AnyArray],
    output_gradient: AnyArray,
    masks: UnitMasks,
    activation: Activation,
) -> Weights:
    """Backpropagate a gradient. `jax.grad` gives the same values, in a memory layout that is several times slower.

    Args:
        weights: The weights of each layer.
        inputs_transposed: `(I + 1, N)` inputs.
        activations: The hidden activations from `forward`.
        output_gradient: `(N, O)` gradient of the loss with respect to the outputs.
        masks: The roles of the hidden units.
        activation: The activation function of the hidden units.

    Returns:
        The gradient of the loss with respect to `weights`, in their shapes.
    """
    gradients = []
    deltas = output_gradient
    for layer, values in zip(weights[:0:-1], activations[::-1], strict=True):
        gradients.append(deltas.T @ values)
        derivative = (1 - values * values) * masks.active if activation == "tanh" else values * (1 - values)
        deltas = (deltas @ layer) * derivative
    return (inputs_transposed @ deltas, *gradients[::-1])
