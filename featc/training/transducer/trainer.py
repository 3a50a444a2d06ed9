"""Trains one transducer: by Rprop on the gradient of all batches, or by Adam on one batch at a time."""

from collections.abc import Iterator
from functools import partial
from itertools import chain, count, islice
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
import optax

from featc.neural.adam import ADAM, apply_adam_step, compute_adam_schedule
from featc.neural.dropout import sample_dropout_offsets
from featc.training.networks.rprop import RpropState, rprop
from featc.training.transducer.alignment import TrainingRows
from featc.training.transducer.batches import Batch, pack_batches
from featc.training.transducer.calibration import calibrate_unseen_tokens
from featc.training.transducer.edits import FIRST_SEGMENT
from featc.training.transducer.loss import (
    DROPOUT_OFFSET_COUNT,
    TrainingConstants,
    compute_loss,
    compute_penalty,
    sample_masks,
)
from featc.training.transducer.network import (
    Parameters,
    Projections,
    init_parameters,
    list_parameter_shapes,
    project_tokens,
)
from featc.training.transducer.tokens import TokenTable, create_token_table
from featc.training.transducer.transducer import Transducer
from featc.utils.arrays import AnyArray, Array, Ragged
from featc.utils.jax_utils import ONE_THREAD, force_float32, jit_float32

_RPROP_STEPS = 120
# Dropout flips the signs of gradients at random, which would shrink Rprop's steps to nothing. So they have a lower
# bound, which starts at this value and falls linearly to 0.
_INITIAL_MIN_STEP_SIZE = 0.012
_MAX_STEP_SIZE = 0.05
_RPROP = rprop(0.01, max_step_size=_MAX_STEP_SIZE, improved=True)
# The number of steps is divided by this for a general network.
_GENERAL_STEP_DIVISOR = 6
_ADAM_EPOCHS = 30
_MIN_ADAM_STEPS = 500
# The result is a moving average of the weights, which removes the noise of the last steps.
_AVERAGING_RATE = 0.1
# The penalty grows from 0 over this share of the steps, or it would silence the LSTM before that has learned anything.
_PENALTY_WARMUP = 0.5
# An answer may grow by this many segments, beyond twice the largest growth in training.
_GROWTH_MARGIN = 8

_jit = partial(jit_float32, compiler_options=ONE_THREAD)


class _TrainState(NamedTuple):
    parameters: Parameters
    averages: Parameters
    optimizer_state: Any


# The gradient for the parameters where they are used directly, and for the projections of the tokens.
type _Gradients = tuple[Parameters, Projections]


class TransducerTrainer:
    """The training state of one transducer.

    Args:
        rows: The training data.
        vectors: `(S, dimensions)` vector of each segment.
        representatives: `(S,)` the id that is written for each segment, which differs if the system merges it.
        is_writable: `(S,)` mask of the segments that can be written. Each is its own representative.
        lstm_size: The number of LSTM units in each direction.
        rng: The source of the weights, the batches and the dropout.
        use_adam: Whether to train by Adam instead of Rprop.
        is_general: Whether to learn only general patterns: briefly, without radial units, and with no penalty warmup.

    Attributes:
        step_count: The number of steps of the whole training.
    """

    def __init__(
        self,
        rows: TrainingRows,
        vectors: Array,
        representatives: Array,
        is_writable: Array,
        lstm_size: int,
        rng: np.random.Generator,
        *,
        use_adam: bool,
        is_general: bool,
    ) -> None:
        token_representatives = np.r_[:FIRST_SEGMENT, representatives + FIRST_SEGMENT]
        used_tokens = token_representatives[np.r_[rows.inputs.flat, rows.answers.flat + FIRST_SEGMENT]]
        token_counts = np.bincount(used_tokens, minlength=len(token_representatives))
        self._table = create_token_table(
            vectors, token_counts[FIRST_SEGMENT:], is_writable, use_radial_units=not is_general
        )
        self._max_growth = 2 * max(0, int(np.max(rows.answers.lengths - rows.inputs.lengths))) + _GROWTH_MARGIN
        self._rng = rng
        self._use_adam = use_adam
        self._is_general = is_general

        seen_tokens = np.union1d(used_tokens, np.arange(FIRST_SEGMENT))
        self._rows = rows
        self._seen_tokens = seen_tokens
        token_indices = np.searchsorted(seen_tokens, token_representatives)
        edits = rows.edits._replace(
            previous=token_indices[rows.edits.previous], expected=token_indices[rows.edits.expected]
        )
        batches = pack_batches(
            Ragged(token_indices[rows.inputs.flat], rows.inputs.lengths), rows.other_inputs, edits, rng
        )
        training_table = self._table.select_tokens(seen_tokens)
        parameters = init_parameters(list_parameter_shapes(self._table, rows.other_inputs.shape[1], lstm_size), rng)
        bounds = np.array([self._table.vectors.min(axis=0), self._table.vectors.max(axis=0)])
        masks = sample_masks(rng, batches[0], len(parameters["action/weights"]))
        self._constants = jax.device_put(TrainingConstants(training_table, bounds, *masks))
        self._batches = jax.device_put(batches)
        self._state = _init_state(parameters, use_adam)
        self.step_count = max(_MIN_ADAM_STEPS, _ADAM_EPOCHS * len(batches)) if use_adam else _RPROP_STEPS
        if is_general:
            self.step_count //= _GENERAL_STEP_DIVISOR

    def run_steps(self) -> Iterator[int]:
        """Train, and yield the number of completed steps after each."""
        for step, batches in enumerate(islice(self._generate_steps(), self.step_count)):
            parameters = self._state.parameters
            projections, gradients = _start_step(parameters, self._constants.table)
            for batch in batches:
                offsets = sample_dropout_offsets(self._rng, DROPOUT_OFFSET_COUNT)
                gradients = _add_gradients(gradients, parameters, projections, self._constants, batch, offsets)
            self._state = jax.block_until_ready(self._update_state(gradients, step))
            yield step + 1

    def export_network(self) -> Transducer:
        """Return the network in its current state."""
        # The moving average would lag behind a short training.
        parameters = self._state.parameters if self._is_general else self._state.averages
        network = Transducer(dict(jax.device_get(parameters)), self._table, self._max_growth)
        return calibrate_unseen_tokens(network, self._rows, self._seen_tokens)

    def _generate_steps(self) -> Iterator[list[Batch]]:
        """Yield the batches of each step, endlessly."""
        if not self._use_adam:
            return (self._batches for _ in count())
        order = chain.from_iterable(self._rng.permutation(len(self._batches)) for _ in count())
        return ([self._batches[index]] for index in order)

    def _update_state(self, gradients: _Gradients, step: int) -> Any:
        penalty_share = np.float32(1 if self._is_general else min(1, step / self.step_count / _PENALTY_WARMUP))
        if self._use_adam:
            [schedule] = compute_adam_schedule(np.array([step]), self.step_count, total_weight_decay=0)
            penalty_share /= len(self._batches)
            return _take_adam_step(self._state, gradients, self._constants.table, penalty_share, schedule)
        min_step_size = np.float32(_INITIAL_MIN_STEP_SIZE * (1 - step / self.step_count))
        return _take_rprop_step(self._state, gradients, self._constants.table, penalty_share, min_step_size)


@force_float32
@partial(jax.jit, static_argnums=1)
def _init_state(parameters: Parameters, use_adam: bool) -> _TrainState:
    return _TrainState(parameters, parameters, (ADAM if use_adam else _RPROP).init(parameters))


@_jit
def _start_step(parameters: Parameters, table: TokenTable) -> tuple[Projections, _Gradients]:
    """Return the projections, which all batches of a step share, and zero gradients."""
    with jax.default_matmul_precision("highest"):
        projections = project_tokens(parameters, table)
    return projections, optax.tree.zeros_like((parameters, projections))


@_jit
def _add_gradients(gradients: _Gradients, *arguments: Any) -> _Gradients:
    """Add the gradients of `compute_loss` at `arguments`."""
    with jax.default_matmul_precision("highest"):
        total: _Gradients = optax.tree.add(gradients, jax.grad(compute_loss, argnums=(0, 1))(*arguments))
    return total


def _complete_gradients(
    parameters: Parameters, gradients: _Gradients, table: TokenTable, penalty_share: AnyArray
) -> Any:
    """Return the gradient for `parameters`: through the projections too, and with `penalty_share` of the penalty."""
    direct_gradients, projection_gradients = gradients
    with jax.default_matmul_precision("highest"):
        _, pullback = jax.vjp(lambda values: (project_tokens(values, table), compute_penalty(values)), parameters)
        return optax.tree.add(direct_gradients, *pullback((projection_gradients, jnp.float32(penalty_share))))


@_jit
def _take_rprop_step(
    state: _TrainState, gradients: _Gradients, table: TokenTable, penalty_share: jax.Array, min_step_size: jax.Array
) -> _TrainState:
    step_sizes, previous_signs = state.optimizer_state
    step_sizes = jax.tree.map(lambda sizes: jnp.maximum(sizes, min_step_size), step_sizes)
    parameter_gradients = _complete_gradients(state.parameters, gradients, table, penalty_share)
    updates, optimizer_state = _RPROP.update(parameter_gradients, RpropState(step_sizes, previous_signs))
    return _advance_state(state, optax.apply_updates(state.parameters, updates), optimizer_state)


@_jit
def _take_adam_step(
    state: _TrainState, gradients: _Gradients, table: TokenTable, penalty_share: jax.Array, schedule: jax.Array
) -> _TrainState:
    parameter_gradients = _complete_gradients(state.parameters, gradients, table, penalty_share)
    parameters, optimizer_state = apply_adam_step(
        state.parameters, state.optimizer_state, parameter_gradients, schedule
    )
    return _advance_state(state, parameters, optimizer_state)


def _advance_state(state: _TrainState, parameters: Parameters, optimizer_state: Any) -> _TrainState:
    return _TrainState(
        parameters, optax.incremental_update(parameters, state.averages, _AVERAGING_RATE), optimizer_state
    )
