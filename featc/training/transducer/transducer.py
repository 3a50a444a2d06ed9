"""One trained network: a search for its answers, and the probability of any answer."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

import numpy as np
lazy import jax

from featc.neural.beam import find_top_paths
from featc.neural.lstm import LstmRunner, run_lstm
from featc.training.transducer import network
from featc.training.transducer.edits import (
    ACTION_COUNT,
    END,
    FIRST_SEGMENT,
    IMPOSSIBLE,
    OUTSIDE,
    SEPARATOR,
    STATE_COUNT,
    join_columns,
)
from featc.training.transducer.lattice import (
    Diagonal,
    compute_logsumexp,
    get_final_scores,
    pad_rows,
    run_lattice,
    scan_in_python,
    split_batches,
)
from featc.training.transducer.network import Parameters, Projections
from featc.training.transducer.search import Answers, Paths, merge_answers, run_beam_search
from featc.training.transducer.tokens import TokenTable
from featc.utils.arrays import AnyArray, Array, Ragged
lazy from featc.neural.jax_lstm import run_packed_lstm


@dataclass(frozen=True, eq=False)
class Transducer:
    """A trained network with its tokens.

    Its methods take `columns`, the segment ids of each input column that has sounds, or `inputs`, their tokens from
    `join_columns`. `other_inputs` are the `(N, K)` standardized label and number inputs.

    Attributes:
        parameters: The weights.
        table: What it reads and writes for each token.
        max_growth: The search inserts nothing into an answer that is longer than its input by this many segments.
    """

    parameters: dict[str, Array]
    table: TokenTable
    max_growth: int

    def predict_greedily(self, columns: Sequence[Ragged], other_inputs: Array) -> Ragged:
        """Return the answers of always taking the most probable edit, for `columns` and `other_inputs`.

        This is fast even for an untrained network, and differs little from a beam search for a trained one.
        """
        return self.search_answers(join_columns(columns), other_inputs, count=1, beam_width=1, margin=0).ids

    def search_answers(
        self, inputs: Ragged, other_inputs: Array, count: int, beam_width: int, margin: float
    ) -> Answers:
        """Find probable answers by `run_beam_search`.

        Args:
            inputs: The tokens of each row.
            other_inputs: `(N, K)`.
            count: The maximum number of distinct answers for each row.
            beam_width: The maximum number of paths for each row.
            margin: A path is dropped if its score is this far below the best of its row.

        Returns:
            The answers, each with the score of its best path.
        """
        parts = []
        for rows in split_batches(inputs.lengths, inputs.lengths + beam_width * self.values_per_step):
            tokens = pad_rows(inputs, rows)
            encodings = self.encode_rows(tokens, other_inputs[rows])
            score_edits = partial(self._score_path_edits, tokens, encodings)
            answers = run_beam_search(tokens, score_edits, tokens.shape[1] + self.max_growth, beam_width, margin)
            parts.append(answers._replace(words=rows[answers.words]))
        answers = merge_answers(parts)
        return answers.select(find_top_paths(answers.words, answers.scores, count))

    def score_candidates(self, inputs: Ragged, other_inputs: Array, candidates: Answers) -> Array:
        """Return the log probabilities of `candidates` for `inputs` and `other_inputs`, over all edit sequences."""
        inputs = inputs.select(candidates.words)
        answers = join_columns([candidates.ids])
        node_sizes = self.values_per_step + (inputs.lengths + answers.lengths) * ACTION_COUNT
        scores = np.zeros(len(candidates.words))
        for rows in split_batches(inputs.lengths, inputs.lengths * STATE_COUNT * node_sizes):
            tokens = pad_rows(inputs, rows)
            row_inputs = other_inputs[candidates.words[rows]]
            encodings = self.encode_rows(tokens, row_inputs)
            answer_tokens = pad_rows(answers, rows)
            scores[rows] = _sum_paths(
                self.parameters, self.projections, self.table, encodings, tokens, answer_tokens, scan_in_python
            )
        return scores

    def apply(
        self, parameters: Parameters, columns: Sequence[jax.Array], other_inputs: AnyArray, answers: jax.Array
    ) -> jax.Array:
        """Do what `score_candidates` does, as a pure JAX function of fixed shapes.

        Args:
            parameters: A pytree like `self.parameters`.
            columns: `(N, length)` ids of each input column that has sounds. The id after the last segment's is the pad.
            other_inputs: `(N, K)`.
            answers: `(N, length)` padded ids.

        Returns:
            `(N,)` log probabilities.
        """
        jnp = jax.numpy
        parameters, table, other_inputs = jax.tree.map(jnp.float32, (dict(parameters), self.table, other_inputs))
        inputs = self._join_padded_columns(columns)
        # Padding does not continue a word, and neither does the first position.
        mask = jnp.float32(inputs.T != OUTSIDE).at[0].set(0)[..., None]
        projections = network.project_tokens(parameters, table)
        encodings = _encode_rows(
            parameters, projections, inputs, other_inputs, partial(run_packed_lstm, continuation_mask=mask)
        )
        answer_tokens = self._join_padded_columns([answers])
        return jnp.asarray(_sum_paths(parameters, projections, table, encodings, inputs, answer_tokens, jax.lax.scan))

    def encode_rows(self, inputs: Array, other_inputs: Array) -> Array:
        """Return the `(N, T, M)` encodings of the unpadded tokens `inputs` `(N, T)` and their `other_inputs`."""
        return np.asarray(_encode_rows(self.parameters, self.projections, inputs, other_inputs, run_lstm))

    @cached_property
    def projections(self) -> Projections:
        """The first layers, applied to each token."""
        return network.project_tokens(self.parameters, self.table)

    @property
    def values_per_step(self) -> int:
        """The size of the arrays of one decoder step."""
        return int(self.projections.previous.shape[1] + 2 * len(self.table.vectors))

    def _join_padded_columns(self, columns: Sequence[jax.Array]) -> jax.Array:
        """`join_columns` for padded JAX arrays."""
        jnp = jax.numpy
        blocks = []
        for ids, boundary in zip(columns, [SEPARATOR] * (len(columns) - 1) + [END], strict=True):
            tokens = ids.astype(jnp.int32) + FIRST_SEGMENT
            blocks += [jnp.where(tokens < len(self.table.vectors), tokens, OUTSIDE), jnp.full((len(ids), 1), boundary)]
        tokens = jnp.concat(blocks, axis=1)
        return jnp.take_along_axis(tokens, jnp.argsort(tokens == OUTSIDE, axis=1, stable=True), axis=1)

    def _score_path_edits(self, tokens: Array, encodings: Array, paths: Paths) -> tuple[Array, Array, Array]:
        positions = (paths.words, paths.input_indices)
        leads = paths.answer_indices - paths.input_indices
        hidden = network.compute_hidden(self.projections, encodings[positions], paths.previous, leads, paths.states)
        return network.score_edits(self.parameters, self.table, hidden, tokens[positions])


def _encode_rows(
    parameters: Parameters, projections: Projections, inputs: AnyArray, other_inputs: AnyArray, run_lstm: LstmRunner
) -> AnyArray:
    """Return the `(N, T, M)` encodings of `inputs` `(N, T)`, with the term of `other_inputs`."""
    row_count, length = inputs.shape
    encodings = network.encode_positions(parameters, projections, network.gather_windows(inputs.T), run_lstm)
    other_terms = other_inputs.astype(encodings.dtype) @ parameters["hidden/other"]
    return encodings.reshape(length, row_count, encodings.shape[-1]).swapaxes(0, 1) + other_terms[:, None]


def _sum_paths(
    parameters: Parameters,
    projections: Projections,
    table: TokenTable,
    encodings: AnyArray,
    inputs: AnyArray,
    answers: AnyArray,
    scan: Callable[..., Any],
) -> AnyArray:
    """Return the `(N,)` log probabilities of the tokens `answers`, by the forward algorithm."""
    xp = inputs.__array_namespace__()

    def score_nodes(diagonal: Diagonal, rows: AnyArray, indices: AnyArray, states: AnyArray) -> AnyArray:
        leads = diagonal.answer_indices[indices] - indices
        hidden = network.compute_hidden(
            projections, encodings[rows, indices], diagonal.previous[rows, indices], leads, states
        )
        actions, *token_scores = network.score_edits(parameters, table, hidden, inputs[rows, indices])
        expected = diagonal.expected[rows, indices][:, None]
        substitutions, insertions = (xp.take_along_axis(scores, expected, axis=1) for scores in token_scores)
        zeros = xp.zeros_like(insertions)
        return actions + xp.concat([zeros, substitutions, zeros, insertions], axis=1)

    def score_diagonal(diagonal: Diagonal) -> AnyArray:
        shape = diagonal.is_reached.shape
        if xp is not np:
            return score_nodes(diagonal, *xp.indices(shape).reshape(len(shape), -1)).reshape(*shape, ACTION_COUNT)
        # Without fixed shapes, the three quarters of the nodes that no path reaches can be skipped.
        scores = np.zeros((*shape, ACTION_COUNT), np.float32)
        scores[diagonal.is_reached] = score_nodes(diagonal, *np.nonzero(diagonal.is_reached))
        return scores

    path_scores = run_lattice(inputs, answers, score_diagonal, compute_logsumexp, scan)
    scores = compute_logsumexp(get_final_scores(path_scores, inputs, answers), -1)
    # Rounding must not give a probability above 1.
    return xp.where(scores < IMPOSSIBLE / 2, -xp.inf, xp.minimum(scores, 0))
