"""The result of training: a mixture of a main network and a general one.

The main network has memorized the exceptions, and extends them too readily to similar words. The general one knows only
the broad patterns. Together they give new words better probabilities than either does.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
lazy import jax

from featc.neural.beam import find_run_starts, find_top_paths
from featc.training.transducer.alignment import TrainingRows
from featc.training.transducer.edits import join_columns
from featc.training.transducer.network import Parameters
from featc.training.transducer.search import Answers, merge_answers
from featc.training.transducer.transducer import Transducer
from featc.utils.arrays import AnyArray, Array, Ragged

_MIN_BEAM_WIDTH = 16
# A prediction's search drops paths that are less than a hundredth as probable as the best.
_PREDICTION_MARGIN = np.log(100)
# `list_answers` keeps this many paths for each requested answer, because several may write the same.
_PATHS_PER_ANSWER = 4
# Beyond the requested number, this many of the answers with the best paths are compared by their exact scores.
_EXTRA_ANSWER_COUNT = 3
# Less probable paths underflow.
_MAX_MARGIN = 700
# The general network's weight is this times its mean probability of the training answers: 0 if it has learned nothing.
_MAX_GENERAL_WEIGHT = 0.45
_WEIGHT_SAMPLE_SIZE = 200


@dataclass(frozen=True, eq=False)
class TransducerMixture:
    """A weighted mean of the probabilities of several networks. Its methods take the arguments of `Transducer`'s.

    Attributes:
        networks: The networks.
        weights: Their weights, which sum to 1. The first is the largest.
    """

    networks: tuple[Transducer, ...]
    weights: tuple[float, ...]

    @classmethod
    def from_training(cls, main: Transducer, general: Transducer, rows: TrainingRows) -> TransducerMixture:
        """Mix the `main` and the `general` network, by how well the latter fits a sample of their training `rows`."""
        row_count = len(rows.other_inputs)
        sample = np.linspace(0, row_count - 1, min(row_count, _WEIGHT_SAMPLE_SIZE)).astype(np.intp)
        answers = Answers(sample, rows.answers.select(sample), np.zeros(len(sample)))
        probabilities = np.exp(general.score_candidates(rows.inputs, rows.other_inputs, answers))
        general_weight = _MAX_GENERAL_WEIGHT * max(float(probabilities.mean()), 1e-6)
        return cls((main, general), (1 - general_weight, general_weight))

    def predict_answers(self, columns: Sequence[Ragged], other_inputs: Array) -> Ragged:
        """Return the segment ids of the most probable answer for each row of `columns` and `other_inputs`."""
        inputs = join_columns(columns)
        answers = self._search_answers(inputs, other_inputs, 1, _PREDICTION_MARGIN)
        best_indices = find_run_starts(answers.words)
        # A path that has most of the probability, or has no rival, needs no comparison.
        is_uncertain = self.weights[0] * np.exp(answers.scores[best_indices]) <= 0.5
        is_uncertain &= np.diff(best_indices, append=len(answers.words)) > 1
        rivals = np.flatnonzero(is_uncertain[answers.words])
        scores = self._score_candidates(inputs, other_inputs, answers.select(rivals))
        best_indices[is_uncertain] = rivals[find_top_paths(answers.words[rivals], scores, 1)]
        return answers.ids.select(best_indices)

    def list_answers(self, columns: Sequence[Ragged], other_inputs: Array, count: int) -> Answers:
        """Return up to `count` distinct answers with their exact scores, for each row of `columns` and `other_inputs`.

        The first is always that of `predict_answers`, and the others follow by descending score.
        """
        inputs = join_columns(columns)
        row_count = len(other_inputs)
        predictions = Answers(np.arange(row_count), self.predict_answers(columns, other_inputs), np.zeros(row_count))
        answers = merge_answers([predictions, self._search_answers(inputs, other_inputs, count, _MAX_MARGIN)])
        answers = answers._replace(scores=self._score_candidates(inputs, other_inputs, answers))
        ranks = answers.scores.copy()
        ranks[find_run_starts(answers.words)] = np.inf
        return answers.select(find_top_paths(answers.words, ranks, count))

    def score_answers(self, columns: Sequence[Ragged], other_inputs: Array, answers: Ragged) -> Array:
        """Return the `(N,)` log probability of `answers` for `columns` and `other_inputs`, over all edit sequences."""
        candidates = Answers(np.arange(len(other_inputs)), answers, np.zeros(len(other_inputs)))
        return self._score_candidates(join_columns(columns), other_inputs, candidates)

    def apply(
        self, parameters: Sequence[Parameters], columns: Sequence[jax.Array], other_inputs: AnyArray, answers: jax.Array
    ) -> jax.Array:
        """Mix `Transducer.apply` on `columns`, `other_inputs` and `answers`, with each network's `parameters`."""
        jnp = jax.numpy
        pairs = zip(self.networks, parameters, strict=True)
        scores = jnp.stack([network.apply(values, columns, other_inputs, answers) for network, values in pairs])
        # An answer is impossible for all networks or for none. Masking keeps the gradients of the other rows finite.
        is_impossible = scores[0] == -jnp.inf
        weighted_scores = jnp.where(is_impossible[None], 0, scores) + jnp.log(jnp.array(self.weights))[:, None]
        return jnp.where(is_impossible, -jnp.inf, jax.nn.logsumexp(weighted_scores, axis=0))

    def _search_answers(self, inputs: Ragged, other_inputs: Array, count: int, margin: float) -> Answers:
        """Return the candidates for the `count` best answers. Each row starts with the first network's best path."""
        beam_width = max(_MIN_BEAM_WIDTH, _PATHS_PER_ANSWER * count)
        arguments = (inputs, other_inputs, count + _EXTRA_ANSWER_COUNT, beam_width, margin)
        return merge_answers([network.search_answers(*arguments) for network in self.networks])

    def _score_candidates(self, inputs: Ragged, other_inputs: Array, candidates: Answers) -> Array:
        scores = np.array([network.score_candidates(inputs, other_inputs, candidates) for network in self.networks])
        return np.asarray(np.logaddexp.reduce(scores + np.log(self.weights)[:, None]))
