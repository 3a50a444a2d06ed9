"""AdamW for minibatches, with gradient clipping and a linear schedule."""

from typing import Any

import numpy as np
import optax

from featc.utils.arrays import AnyArray, Array

_LEARNING_RATE = 0.012
_WARMUP_FRACTION = 0.04
ADAM = optax.chain(optax.clip_by_global_norm(1.0), optax.scale_by_adam(b2=0.98))


def compute_adam_schedule(steps: Array, step_count: int, total_weight_decay: float) -> Array:
    """Compute learning rates and weight decays, with linear warmup and decay.

    Args:
        steps: `(N,)` step indices.
        step_count: The number of steps in the whole run.
        total_weight_decay: Without gradients, a run of any length scales a weight by `exp(-total_weight_decay)`.

    Returns:
        `(N, 2)` learning rate and weight decay of each step.
    """
    fractions = (steps.astype(np.float32) + 0.5) / step_count
    scales = np.minimum(fractions / _WARMUP_FRACTION, 1 - fractions)
    weight_decays = scales * min(2 * total_weight_decay / step_count, _LEARNING_RATE)
    return np.array([_LEARNING_RATE * scales, weight_decays], np.float32).T


def apply_adam_step(parameters: Any, state: optax.OptState, gradients: Any, schedule: AnyArray) -> tuple[Any, Any]:
    """Return `parameters` and the `state` of `ADAM` after one step on `gradients`, by one row of the `schedule`."""
    learning_rate, weight_decay = schedule
    updates, state = ADAM.update(gradients, state)
    decayed_parameters = optax.tree.scale(1 - weight_decay, parameters)
    return optax.tree.add_scale(decayed_parameters, -learning_rate, updates), state
