"""Optimizes the numbers on a system's axes, and writes numbers and weights back into the system."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
import optax

from featc.phonology.system import System
from featc.utils.arrays import AnyArray, Array

START_COUNT = 6
_STEP_COUNT = 600
_LEARNING_RATE = 0.05
# A fit must not erase a contrast. These are shares of an axis's standard deviation and of the largest weight factor.
_MIN_GAP = 0.05
_MIN_WEIGHT_FACTOR = 0.1

# By the name of an ordered axis, the number of each of its values.
AxisNumbers = Mapping[str, AnyArray]
# The axis numbers, and a pytree of other parameters.
Parameters = tuple[AxisNumbers, Any]


class Minimizer:
    """Minimizes `compute_loss(parameters, *arguments)` by Adam. It compiles once for all starts and arguments."""

    def __init__(self, compute_loss: Callable[..., jax.Array]) -> None:
        self._compute_loss = compute_loss
        self._run_compiled = jax.jit(self._run_optimizer)

    def find_minimum(self, starts: Iterable[Parameters], *arguments: Any) -> Parameters:
        """Optimize from each of `starts`, with `arguments` for the loss, and return the best final parameters."""
        results = (self._run_compiled(start, *arguments) for start in starts)
        parameters: Parameters = min(results, key=lambda result: float(result[1]))[0]
        return parameters

    def _run_optimizer(self, start: Parameters, *arguments: Any) -> tuple[Parameters, jax.Array]:
        """Minimize the loss with Adam from `start`, and return the parameters and their loss, with infinity for NaN."""
        optimizer = optax.adam(optax.cosine_decay_schedule(_LEARNING_RATE, _STEP_COUNT))

        def take_step(_: int, state: Any) -> Any:
            parameters, optimizer_state = state
            gradients = jax.grad(self._compute_loss)(parameters, *arguments)
            updates, optimizer_state = optimizer.update(gradients, optimizer_state)
            return optax.apply_updates(parameters, updates), optimizer_state

        numbers, other_parameters = start
        start = {name: _standardize_values(values) for name, values in numbers.items()}, other_parameters
        with jax.default_matmul_precision("highest"):
            parameters, _ = jax.lax.fori_loop(0, _STEP_COUNT, take_step, (start, optimizer.init(start)))
            return parameters, jnp.nan_to_num(self._compute_loss(parameters, *arguments), nan=jnp.inf)


def init_numbers(system: System, start_index: int, rng: np.random.Generator) -> AxisNumbers:
    """Return the numbers of `system` if `start_index` is 0, and otherwise a permutation of them drawn from `rng`.

    Small steps cannot correct an axis whose values are in an entirely wrong order.
    """
    numbers = system.get_parameters()[0]
    return {name: rng.permutation(values) if start_index else values for name, values in numbers.items()}


def normalize_numbers(numbers: AxisNumbers, system: System) -> AxisNumbers:
    """Give each axis of `numbers` its mean and variance in `system`, so that only its weight sets its importance."""
    return {
        name: original.mean() + original.std() * _standardize_values(numbers[name])
        for name, original in system.get_parameters()[0].items()
    }


def scale_weights(system: System, factors: Array) -> Array:
    """Return the axis weights of `system` times `factors`, which are first scaled to a maximum of 1."""
    return np.asarray(system.get_parameters()[1] * np.maximum(factors / (factors.max() or 1), _MIN_WEIGHT_FACTOR))


def replace_parameters(system: System, numbers: AxisNumbers, weights: Array) -> System:
    """Return `system` with rounded `numbers` and axis `weights`. Its pad is scaled along with the weights."""
    axes = []
    pad_factors = []
    for axis, weight in zip(system.axes, weights, strict=True):
        values = axis.numbers
        stddev = float(np.std(axis.numbers))
        if axis.name in numbers and stddev:
            values = _separate_values(np.asarray(numbers[axis.name], float), np.array(values), _MIN_GAP * stddev)
        rounded_weight = _round_significant(weight)
        axes.append(replace(axis, numbers=values, weight=rounded_weight))
        pad_factors += [rounded_weight / axis.weight if axis.weight else 1] * len(axis.dimensions)
    pad = tuple(map(_round_significant, np.multiply(system.pad, pad_factors)))
    return replace(system, axes=tuple(axes), pad=pad)


def _standardize_values(values: jax.Array) -> jax.Array:
    variance = values.var()
    return (values - values.mean()) * jax.lax.rsqrt(jnp.where(variance > 0, variance, 1))


def _separate_values(values: Array, original: Array, min_gap: float) -> tuple[float, ...]:
    """Return `values`, rounded and `min_gap` apart. Those equal in `original` stay equal, as merges may rely on it."""
    _, inverse = np.unique(original, return_inverse=True)
    distinct = np.bincount(inverse, values) / np.bincount(inverse)
    order = np.argsort(distinct)
    offsets = min_gap * np.arange(len(order))
    distinct[order] = np.maximum.accumulate(distinct[order] - offsets) + offsets
    decimals = 1 - int(np.floor(np.log10(min_gap)))
    rounded = distinct.round(decimals) + 0.0  # the addition turns -0.0 into 0.0
    return tuple(rounded[inverse].tolist())


def _round_significant(number: float) -> float:
    return float(f"{number:.3g}")
