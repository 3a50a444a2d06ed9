"""Trains one tagger with AdamW."""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

import jax
import numpy as np
import optax

from featc.g2p import tagger
from featc.g2p.analogy import append_analogy_features
from featc.g2p.corpus import Corpus
from featc.g2p.embedding_features import EmbeddingFeatures
from featc.g2p.ensemble import KEEP_LABEL
from featc.g2p.loss import DECAY_RATES, HISTORY_SIZE, TaggerBatch, TrainingConstants, compute_loss, compute_weights
from featc.g2p.tagger import Weights
from featc.g2p.vocabulary import EMPTY_TOKEN, FIRST_LETTER_TOKEN, NO_RULE_OUTPUT_TOKEN
from featc.neural.adam import ADAM, apply_adam_step, compute_adam_schedule
from featc.neural.dropout import sample_dropout_mask, sample_dropout_offsets
from featc.neural.packing import pack_words
from featc.utils.arrays import Array
from featc.utils.jax_utils import ONE_THREAD, jit_float32

# The number of steps in one call of the compiled training function.
STEPS_PER_CALL = 20
_TOTAL_WEIGHT_DECAY = 4.5
# Dropout of units and of letters grows with the number of epochs, so short lists get more of it.
_MAX_UNIT_DROPOUT = 0.4
_MAX_LETTER_DROPOUT = 0.03
_EPOCHS_FOR_MAX_DROPOUT = 54
# The fraction of words whose rule outputs are masked, with and without `KEEP_LABEL` among the targets.
_RULE_DROPOUT = 0.15
_RULE_DROPOUT_WITHOUT_KEEP = 0.5

type _TrainState = tuple[Weights, optax.OptState]
# The shape of each parameter, and the standard deviation of its initial values.
type _ParameterSpecs = dict[str, tuple[tuple[int, ...], float]]


class TaggerConfig(NamedTuple):
    """The hyperparameters of a tagger.

    Attributes:
        embedding_size: The size of a token embedding.
        lstm_size: The number of LSTM units per direction.
        layer_count: The number of LSTM layers, 1 or 2.
        hidden_size: The number of units in the hidden layer.
        batch_size: The number of packed sequences per training step.
        use_analogies: Whether the input includes analogy tokens.
    """

    embedding_size: int = 48
    lstm_size: int = 96
    layer_count: int = 1
    hidden_size: int = 128
    batch_size: int = 24
    use_analogies: bool = False


class Trainer:
    """The training state of one tagger.

    Args:
        corpus: The training data.
        features: The features of the corpus's labels and tokens.
        config: The tagger's hyperparameters.
        sequence_length: The number of letters in a packed sequence.
        step_count: The total number of steps, which determines the schedules.
        seed: The seed of the initialization, the batches and the dropout.
        backward: Whether the tagger labels each word from its last letter to its first.
    """

    def __init__(
        self,
        corpus: Corpus,
        features: EmbeddingFeatures,
        config: TaggerConfig,
        sequence_length: int,
        step_count: int,
        seed: list[int],
        *,
        backward: bool,
    ) -> None:
        self.config = config
        self.backward = backward
        self._corpus = corpus
        self._batch_shape = (sequence_length, config.batch_size)
        self._step_count = step_count
        self._completed_steps = 0
        self._rng = np.random.default_rng(seed)
        epoch_count = step_count * sequence_length * config.batch_size / corpus.word_lengths.sum()
        self._dropout_scale = float(np.clip(epoch_count / _EPOCHS_FOR_MAX_DROPOUT, 0.1, 1))
        self._rule_dropout = _RULE_DROPOUT if KEEP_LABEL in corpus.target_labels else _RULE_DROPOUT_WITHOUT_KEEP
        self._constants = jax.device_put(self._build_constants(features))
        parameters = self._init_parameters()
        self._state: _TrainState = (parameters, ADAM.init(parameters))

    def run_steps(self, words: Array, end_step: int) -> Iterator[int]:
        """Continue training.

        Args:
            words: The indices of the corpus's words to train on.
            end_step: The total number of completed steps at which to stop.

        Yields:
            `STEPS_PER_CALL`, after each time that many steps are completed.
        """
        corpus = self._corpus
        analogy_tokens = corpus.compute_analogy_tokens(words) if self.config.use_analogies else corpus.token_ids[:, :0]
        layouts = pack_words(corpus.word_starts[words], corpus.word_ends[words], self._batch_shape, self._rng)
        while self._completed_steps < end_step:
            batches = [self._build_batch(*next(layouts), analogy_tokens) for _ in range(STEPS_PER_CALL)]
            stacked_batches = jax.tree.map(lambda *arrays: np.stack(arrays), *batches)
            steps = self._completed_steps + np.arange(STEPS_PER_CALL)
            schedule = compute_adam_schedule(steps, self._step_count, _TOTAL_WEIGHT_DECAY)
            state = _run_compiled_steps(self._state, stacked_batches, schedule, self._constants)
            self._state = jax.block_until_ready(state)
            self._completed_steps += STEPS_PER_CALL
            yield STEPS_PER_CALL

    def export_weights(self) -> dict[str, Array]:
        """Return the weights to store: in float16, except for the fixed decay rates."""
        parameters, _ = self._state
        with jax.default_device(jax.local_devices(backend="cpu")[0]):
            weights = compute_weights(*jax.device_get((parameters, self._constants)))
        half_precision_weights = {name: np.asarray(array, np.float16) for name, array in weights.items()}
        return half_precision_weights | {tagger.DECAY_RATES: DECAY_RATES}

    def _build_constants(self, features: EmbeddingFeatures) -> TrainingConstants:
        sequence_length, batch_size = self._batch_shape
        max_slice_size = sequence_length * batch_size * max(self.config.lstm_size, self.config.hidden_size)
        dropout_mask = sample_dropout_mask(self._rng, self._dropout_scale * _MAX_UNIT_DROPOUT, max_slice_size)
        token_features = features.tokens
        if self.config.use_analogies:
            token_features = append_analogy_features(features.tokens, features.labels)
        allowed_labels = self._corpus.compute_allowed_labels(np.arange(len(self._corpus.word_starts)))
        allowed_labels[:, KEEP_LABEL] = self._corpus.vocabulary.language is not None
        logit_mask = np.float32(np.where(allowed_labels, 0, -1e4))
        return TrainingConstants(logit_mask, features.labels, token_features, dropout_mask)

    def _init_parameters(self) -> dict[str, Array]:
        """Return the tagger's initial weights by name, drawn from normal distributions."""
        config = self.config
        label_count, label_feature_count = self._constants.label_features.shape
        token_count, token_feature_count = self._constants.token_features.shape
        hidden_input_size = 2 * config.lstm_size + config.embedding_size
        # The order of the keys is the order of the random draws.
        specs: _ParameterSpecs = {
            tagger.TOKEN_EMBEDDINGS: ((token_count, config.embedding_size), 0.5),
            "signs/features": ((token_feature_count, config.embedding_size), 0.5),
            **_describe_lstm_layer("", config.embedding_size, config.lstm_size),
        }
        if config.layer_count > 1:
            specs |= _describe_lstm_layer(tagger.UPPER_LAYER, 2 * config.lstm_size, config.lstm_size)
        specs |= {
            "hidden": ((hidden_input_size, config.hidden_size), hidden_input_size**-0.5),
            "hidden/bias": ((config.hidden_size,), 0),
            tagger.LABEL_EMBEDDINGS: ((label_count, HISTORY_SIZE), 0.1),
            "labels/parts": ((label_feature_count, HISTORY_SIZE), 0.2),
            "history": ((HISTORY_SIZE, config.hidden_size), 0.5 * HISTORY_SIZE**-0.5),
            "output": ((config.hidden_size, label_count), 0.02),
            "output/parts": ((config.hidden_size, label_feature_count), 0.02),
            "output/bias": ((label_count,), 0),
        }
        parameters = {
            name: self._rng.normal(0, stddev, shape).astype(np.float32) for name, (shape, stddev) in specs.items()
        }
        parameters[tagger.TOKEN_EMBEDDINGS][:FIRST_LETTER_TOKEN] = 0
        # Analogy tokens start small, so that they do not dominate the letters.
        parameters[tagger.TOKEN_EMBEDDINGS][self._corpus.vocabulary.token_count :] *= 0.2
        return parameters

    def _build_batch(self, letter_indices: Array, is_start: Array, analogy_tokens: Array) -> TaggerBatch:
        """Gather the letters of one result of `pack_words`, and apply input dropout."""
        corpus = self._corpus
        if self.backward:
            letter_indices = letter_indices[::-1]
            is_start = np.roll(is_start, -1, axis=0)[::-1]
        token_ids = corpus.token_ids[letter_indices]
        labels = corpus.target_labels[letter_indices]
        letters = np.where(letter_indices > 0, token_ids[..., 0] - FIRST_LETTER_TOKEN + 1, 0)
        if corpus.vocabulary.language:
            # Masking the rule outputs of some words trains the tagger for words that the rules cannot spell.
            word_numbers = np.cumsum(is_start.T).reshape(is_start.T.shape).T
            is_masked = (self._rng.random(word_numbers.size + 1) < self._rule_dropout)[word_numbers]
            token_ids[is_masked, 2:] = NO_RULE_OUTPUT_TOKEN
            labels[is_masked] = corpus.aligned_labels[letter_indices[is_masked]]
        token_ids[self._rng.random(letter_indices.shape) < self._dropout_scale * _MAX_LETTER_DROPOUT, 0] = EMPTY_TOKEN
        # Dropout applies to both embeddings, the hidden layer, and both directions of each LSTM layer.
        dropout_count = 3 + 2 * self.config.layer_count
        return TaggerBatch(
            token_ids=np.int32(np.dstack([token_ids, analogy_tokens[letter_indices]])),
            letters=np.int32(letters),
            labels=np.int32(labels),
            continuation_mask=np.float32(~is_start[..., None]),
            dropout_offsets=sample_dropout_offsets(self._rng, dropout_count),
        )


def _describe_lstm_layer(layer: str, input_size: int, lstm_size: int) -> _ParameterSpecs:
    prefixes = (layer + tagger.FORWARD, layer + tagger.BACKWARD)
    return {
        **{f"{prefix}/input": ((input_size, 4 * lstm_size), 0.7 * input_size**-0.5) for prefix in prefixes},
        **{f"{prefix}/state": ((lstm_size, 4 * lstm_size), 0.5 * lstm_size**-0.5) for prefix in prefixes},
        **{f"{prefix}/bias": ((4 * lstm_size,), 0) for prefix in prefixes},
    }


@partial(jit_float32, compiler_options=ONE_THREAD)
def _run_compiled_steps(
    state: _TrainState, batches: TaggerBatch, schedule: jax.Array, constants: TrainingConstants
) -> _TrainState:
    """Take one step for each index of the leading axis of `batches` and `schedule`."""

    def apply_step(state: _TrainState, inputs: tuple[TaggerBatch, jax.Array]) -> tuple[_TrainState, None]:
        parameters, optimizer_state = state
        batch, step_schedule = inputs
        gradients = jax.grad(compute_loss)(parameters, batch, constants)
        return apply_adam_step(parameters, optimizer_state, gradients, step_schedule), None

    with jax.default_matmul_precision("highest"):
        return jax.lax.scan(apply_step, state, (batches, schedule))[0]
