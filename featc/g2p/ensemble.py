"""Decoding with a model's taggers and n-gram model together.

Shapes are for B words of T letters each, with S input tokens and up to K rule outputs per letter.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from featc.g2p.analogy import ANALOGY_TOKENS_PER_LETTER, AnalogyIndex
from featc.g2p.constraints import ConditionAutomaton, SearchConstraint
from featc.g2p.ngrams import NgramModel
from featc.g2p.search import FORBIDDEN, Candidates, Paths, encode_words, run_beam_search, score_paths
from featc.g2p.tagger import TOKEN_EMBEDDINGS, Weights
from featc.g2p.vocabulary import FIRST_LETTER_TOKEN, NO_RULE_OUTPUT_TOKEN, Vocabulary
from featc.utils.arrays import Array

# The label that keeps whatever the rules give for the letter.
KEEP_LABEL = 0


@dataclass(frozen=True)
class SearchConfig:
    """The decoding parameters of a model.

    Attributes:
        ngram_weight: The exponent of the n-gram model's probability in the score of a path.
        correction_odds: How many times likelier than the rules' output a correction must be to replace it.
        confidence_threshold: If the first tagger's best path has this probability, the others are skipped.
        beam_width: The maximum number of paths per word.
        pruning_ratio: A path is dropped if it has less than this fraction of the best path's probability.
        ngram_order: The length of the longest n-gram.
        ngram_discounts: The Kneser-Ney discounts for counts of one, two, and three or more.
        conditions: The conditions on stress and syllables that every word satisfies.
    """

    ngram_weight: float
    correction_odds: float = 4.0
    confidence_threshold: float = 0.99
    beam_width: int = 16
    pruning_ratio: float = 1e-3
    ngram_order: int = 8
    ngram_discounts: tuple[float, ...] = (0.75, 1.1, 1.4)
    conditions: tuple[str, ...] = ()

    @classmethod
    def from_training_size(cls, letter_count: int, layer_count: int) -> SearchConfig:
        """Choose the parameters for `letter_count` training letters and taggers of `layer_count` layers."""
        # The n-gram model improves with more data, but adds little to a tagger of two layers.
        if layer_count > 1:
            return cls(ngram_weight=0.25)
        ngram_weight = float(np.interp(letter_count, (5e3, 7e4, 3e5), (0.15, 0.3, 0.45)))
        if letter_count > 2e5:
            # After a long and regular list, a wider search changes about one word in a thousand.
            return cls(ngram_weight, confidence_threshold=0.95, pruning_ratio=0.01)
        return cls(ngram_weight)


def encode_graphones(letters: Array, labels: Array, label_count: int) -> Array:
    """Return a positive id for each graphone: a pair of a token id in `letters` and one of `labels` < `label_count`."""
    return np.asarray(letters.astype(np.int64) * label_count + labels)


class Ensemble:
    """The decoder of a `LexiconModel`.

    Args:
        vocabulary: The model's letters and phones.
        label_phones: `(labels, max phones)` the padded phone ids of each label.
        allowed_labels: `(letter ids, labels)` whether the letter had the label in training.
        forward_taggers: The weights of the taggers that propose paths, left to right.
        backward_taggers: The weights of the taggers that rescore them, right to left.
        training_graphones: The training words as by `encode_graphones`, with a 0 before and after each word.
        config: The decoding parameters.
    """

    def __init__(
        self,
        vocabulary: Vocabulary,
        label_phones: Array,
        allowed_labels: Array,
        forward_taggers: Sequence[Mapping[str, Array]],
        backward_taggers: Sequence[Mapping[str, Array]],
        training_graphones: Array,
        config: SearchConfig,
    ) -> None:
        self._vocabulary = vocabulary
        self._label_phones = label_phones
        self._training_graphones = training_graphones
        self._config = config
        self.forward_taggers = list(map(_convert_to_float32, forward_taggers))
        self.backward_taggers = list(map(_convert_to_float32, backward_taggers))
        # For each letter id, `KEEP_LABEL` and then the labels that it had in training, padded with forbidden ones.
        is_candidate = allowed_labels | (np.arange(allowed_labels.shape[1]) == KEEP_LABEL)
        max_candidate_count = is_candidate.sum(axis=1).max()
        self._candidate_labels = np.argsort(~is_candidate, axis=1, kind="stable")[:, :max_candidate_count]
        is_allowed = np.take_along_axis(allowed_labels, self._candidate_labels, 1)
        self._log_priors = np.where(is_allowed, 0, FORBIDDEN).astype(np.float32)
        self._automaton = None
        if config.conditions:
            self._automaton = ConditionAutomaton.from_conditions(config.conditions, vocabulary.roles)

    def predict_labels(self, token_ids: Array, rule_outputs: Array) -> Array:
        """Find the best labels. The full ensemble runs only on words for which the first tagger is not confident.

        Args:
            token_ids: `(T, B, S)`.
            rule_outputs: `(T, B, K)`.

        Returns:
            The labels, `(T, B)`.
        """
        config = self._config
        candidates = self._get_candidates(token_ids)
        token_ids = self._append_analogy_tokens(token_ids)
        first_encoding = self._encode_words(self.forward_taggers[0], token_ids)
        # The first pass is greedy if a second one with more taggers can follow.
        is_single_tagger = len(self.forward_taggers) == 1
        paths = run_beam_search(
            self.forward_taggers[:1],
            [first_encoding],
            candidates,
            self._build_constraint(candidates, rule_outputs),
            beam_width=config.beam_width if is_single_tagger else 1,
            pruning_ratio=config.pruning_ratio if is_single_tagger else 1.0,
        )
        best_indices = paths.find_best()
        labels = paths.labels[:, best_indices]
        is_uncertain = paths.probabilities[best_indices] < config.confidence_threshold
        if is_uncertain.any():
            token_ids = token_ids[:, is_uncertain]
            candidates = candidates.select_words(is_uncertain)
            if is_single_tagger:
                paths = paths.select_words(is_uncertain)
            else:
                encodings = [first_encoding[:, is_uncertain]]
                encodings += [self._encode_words(weights, token_ids) for weights in self.forward_taggers[1:]]
                constraint = self._build_constraint(candidates, rule_outputs[:, is_uncertain])
                paths = run_beam_search(
                    self.forward_taggers, encodings, candidates, constraint, config.beam_width, config.pruning_ratio
                )
            paths = self._rescore_paths(paths, token_ids, candidates)
            labels[:, is_uncertain] = paths.labels[:, paths.find_best()]
        return np.asarray(labels)

    def search_paths(self, token_ids: Array, rule_outputs: Array, beam_width: int) -> Paths:
        """Find the best paths under the full ensemble, without pruning by probability.

        Args:
            token_ids: `(T, B, S)`.
            rule_outputs: `(T, B, K)`.
            beam_width: The maximum number of paths per word.

        Returns:
            The paths, with their rescored probabilities.
        """
        candidates = self._get_candidates(token_ids)
        token_ids = self._append_analogy_tokens(token_ids)
        encodings = [self._encode_words(weights, token_ids) for weights in self.forward_taggers]
        constraint = self._build_constraint(candidates, rule_outputs)
        paths = run_beam_search(self.forward_taggers, encodings, candidates, constraint, beam_width, pruning_ratio=0)
        return self._rescore_paths(paths, token_ids, candidates)

    def _rescore_paths(self, paths: Paths, token_ids: Array, candidates: Candidates) -> Paths:
        """Redistribute each word's total probability among its paths, by the backward taggers and the n-grams."""
        words, labels, probabilities = paths
        graphones = encode_graphones(token_ids[:, words, 0], labels, len(self._label_phones))
        terminated_graphones = np.pad(graphones, ((0, 1), (0, 0))).T
        graphone_scores = self._ngram_model.compute_log_probabilities(np.append(0, terminated_graphones))
        scores = np.log(probabilities)
        if self.backward_taggers:
            encodings = [self._encode_words(weights, token_ids[::-1]) for weights in self.backward_taggers]
            reversed_candidates = candidates.reverse_letters()
            backward_scores = score_paths(self.backward_taggers, encodings, reversed_candidates, words, labels[::-1])
            scores = (scores + backward_scores) / 2
        scores += self._config.ngram_weight * graphone_scores.reshape(terminated_graphones.shape).sum(axis=-1)
        path_weights = np.exp(scores - np.maximum.reduceat(scores, paths.word_starts)[words])
        word_scales = np.bincount(words, probabilities) / np.bincount(words, path_weights)
        return paths._replace(probabilities=path_weights * word_scales[words])

    @cached_property
    def _ngram_model(self) -> NgramModel:
        return NgramModel(self._training_graphones, self._config.ngram_order, self._config.ngram_discounts)

    @cached_property
    def _analogy_index(self) -> AnalogyIndex:
        return AnalogyIndex(self._training_graphones, len(self._label_phones), self._vocabulary.token_count)

    @cached_property
    def _label_transitions(self) -> Array:
        assert self._automaton
        return self._automaton.compose_transitions(self._label_phones)

    def _uses_analogies(self, weights: Weights) -> bool:
        return len(weights[TOKEN_EMBEDDINGS]) > self._vocabulary.token_count

    def _encode_words(self, weights: Weights, token_ids: Array) -> Array:
        """Call `encode_words`, without the trailing analogy tokens if this tagger was trained without them."""
        if self._uses_analogies(self.forward_taggers[0]) and not self._uses_analogies(weights):
            token_ids = token_ids[..., :-ANALOGY_TOKENS_PER_LETTER]
        return encode_words(weights, token_ids)

    def _append_analogy_tokens(self, token_ids: Array) -> Array:
        if not self._uses_analogies(self.forward_taggers[0]):
            return token_ids
        letter_count, word_count, _ = token_ids.shape
        delimited_letters = np.append(0, np.pad(token_ids[..., 0].T, ((0, 0), (0, 1))))
        analogy_tokens = self._analogy_index.compute_tokens(delimited_letters)[1:]
        analogy_tokens = analogy_tokens.reshape(word_count, letter_count + 1, -1)[:, :letter_count]
        return np.dstack([token_ids, analogy_tokens.swapaxes(0, 1)])

    def _get_candidates(self, token_ids: Array) -> Candidates:
        letter_ids = token_ids[..., 0] - FIRST_LETTER_TOKEN
        log_priors = self._log_priors.take(letter_ids, axis=0)
        if self._vocabulary.language:
            lacks_rule_output = token_ids[..., -1] == NO_RULE_OUTPUT_TOKEN
            log_priors[..., KEEP_LABEL] = np.where(lacks_rule_output, FORBIDDEN, np.log(self._config.correction_odds))
        # An unseen letter makes its word fail, but the search still needs one candidate for it.
        log_priors[log_priors.max(axis=-1) == FORBIDDEN, KEEP_LABEL] = 0
        return Candidates(self._candidate_labels.take(letter_ids, axis=0), log_priors)

    def _build_constraint(self, candidates: Candidates, rule_outputs: Array) -> SearchConstraint | None:
        if not self._automaton:
            return None
        rule_transitions = self._automaton.compose_transitions(rule_outputs)
        is_allowed = candidates.log_priors > FORBIDDEN
        return SearchConstraint(
            self._automaton, self._label_transitions, rule_transitions, candidates.labels, is_allowed
        )


def _convert_to_float32(weights: Mapping[str, Array]) -> Weights:
    return {name: tensor.astype(np.float32) for name, tensor in weights.items()}
