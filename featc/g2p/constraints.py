"""Conditions on stress and syllables: inferred from a word list, and enforced on the search by an automaton."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from enum import IntEnum
from functools import cache
from typing import NamedTuple

import numpy as np

from featc.io.dictionaries import ARPABET
from featc.ipa import segments as ipa
from featc.runtime.transducer import Transducer
from featc.utils.arrays import Array

# These strings are stored in model files. A violation of the condition at index `i` is the bit `1 << i`.
CONDITIONS = (
    "at most one primary stress",
    "a primary stress in a word of several syllables",
    "a primary stress in a word of one syllable",
    "a nucleus after each stress mark",
    "a nucleus in each syllable",
    "one nucleus in each syllable",
    "a break between any two nuclei, also beside a stress mark",
)
_SECOND_PRIMARY = 1 << 0
_UNSTRESSED_POLYSYLLABLE = 1 << 1
_UNSTRESSED_MONOSYLLABLE = 1 << 2
_DANGLING_STRESS_MARK = 1 << 3
_MISSING_NUCLEUS = 1 << 4
_SECOND_NUCLEUS = 1 << 5
_MISSING_BREAK = 1 << 6
# A model enforces each condition that at least this fraction of the applicable training words satisfy.
_MIN_SATISFIED_FRACTION = 0.95


class Role(IntEnum):
    """The function of a phone in its syllable. A `STRESSED_NUCLEUS` carries its own stress, as in ARPAbet."""

    OTHER, NUCLEUS, STRESSED_NUCLEUS, PRIMARY, SECONDARY, BREAK, END = range(7)


_MARK_ROLES = {"ˈ": Role.PRIMARY, "ˌ": Role.SECONDARY, ".": Role.BREAK}


def classify_phones(phones: Sequence[str], vowels: Collection[str]) -> Array:
    """Return the `Role` of each of `phones`, as uint8. `vowels` are those of the model's language."""
    return np.array([_classify_phone(phone, vowels) for phone in phones], np.uint8)


def _classify_phone(phone: str, vowels: Collection[str]) -> Role:
    if phone in _MARK_ROLES:
        return _MARK_ROLES[phone]
    if ARPABET.fullmatch(phone) and phone[-1] in "012":
        return Role.STRESSED_NUCLEUS if phone[-1] == "1" else Role.NUCLEUS
    segment = ipa.parse_segment(phone)
    if segment and segment.stress == "ˈ" and segment.is_nucleus:
        return Role.STRESSED_NUCLEUS
    return Role.NUCLEUS if phone in vowels or (segment and segment.is_nucleus) else Role.OTHER


class _State(NamedTuple):
    has_primary: bool = False
    nucleus_count: int = 0  # saturates at 2
    expects_nucleus: bool = False
    syllable_has_nucleus: bool = False
    has_breaks: bool = False
    expects_break: bool = False


def _advance_state(state: _State, role: Role) -> tuple[_State, int]:
    """Return the state after a phone of this `role`, and the bits of the conditions that the phone violates."""
    if role == Role.OTHER:
        return state, 0
    violations = 0
    if role in (Role.PRIMARY, Role.STRESSED_NUCLEUS):
        violations |= _SECOND_PRIMARY * state.has_primary
        state = state._replace(has_primary=True)
    if role in (Role.NUCLEUS, Role.STRESSED_NUCLEUS):
        violations |= _SECOND_NUCLEUS * state.syllable_has_nucleus | _MISSING_BREAK * state.expects_break
        state = state._replace(nucleus_count=min(2, state.nucleus_count + 1), expects_nucleus=False)
        return state._replace(syllable_has_nucleus=True, expects_break=True), violations
    violations |= _DANGLING_STRESS_MARK * state.expects_nucleus
    if role in (Role.PRIMARY, Role.SECONDARY):  # a stress mark may replace a break
        return state._replace(expects_nucleus=True, syllable_has_nucleus=False), violations
    violations |= _MISSING_NUCLEUS * ((role == Role.BREAK or state.has_breaks) and not state.syllable_has_nucleus)
    if role == Role.BREAK:
        state = state._replace(expects_nucleus=False, syllable_has_nucleus=False, has_breaks=True, expects_break=False)
        return state, violations
    if not state.has_primary:  # the role is END
        violations |= (0, _UNSTRESSED_MONOSYLLABLE, _UNSTRESSED_POLYSYLLABLE)[state.nucleus_count]
    return _State(), violations


@cache
def _build_checker() -> Transducer:
    """Return the transducer from roles to the bits of the violated conditions."""
    return Transducer.from_function(_State(), list(Role), _advance_state)


def infer_conditions(word_roles: Array) -> tuple[str, ...]:
    """Find the conditions that hold in a word list.

    Args:
        word_roles: `(words, max phones)` the role of each phone, padded with `Role.OTHER`.

    Returns:
        The `CONDITIONS` that nearly all the words to which they apply satisfy.
    """
    checker = _build_checker()
    states = np.zeros(len(word_roles), np.intp)
    violations = np.zeros(len(word_roles), np.uint8)
    for roles in [*word_roles.T, Role.END]:
        violations = violations | checker.emits[states, roles]
        states = checker.transitions[states, roles]

    nucleus_counts = np.isin(word_roles, (Role.NUCLEUS, Role.STRESSED_NUCLEUS)).sum(axis=1)
    has_stress = np.isin(word_roles, (Role.STRESSED_NUCLEUS, Role.PRIMARY, Role.SECONDARY)).any(axis=1)
    has_breaks = (word_roles == Role.BREAK).any(axis=1)
    # The words that could violate each condition. A list without stress marks or breaks is no evidence about them.
    applicable_masks = {
        _SECOND_PRIMARY: has_stress,
        _UNSTRESSED_POLYSYLLABLE: (nucleus_counts > 1) & has_stress.any(),
        _UNSTRESSED_MONOSYLLABLE: (nucleus_counts == 1) & has_stress.any(),
        _DANGLING_STRESS_MARK: has_stress,
        _MISSING_NUCLEUS: has_breaks,
        _SECOND_NUCLEUS: (nucleus_counts > 1) & has_breaks.any(),
        _MISSING_BREAK: (nucleus_counts > 1) & has_breaks.any(),
    }
    return tuple(
        condition
        for condition, (bit, mask) in zip(CONDITIONS, applicable_masks.items(), strict=True)
        if mask.any() and np.mean(violations[mask] & bit == 0) >= _MIN_SATISFIED_FRACTION
    )


@dataclass(frozen=True)
class ConditionAutomaton:
    """Accepts the words that satisfy some conditions. State 0 is initial; the last is the dead state.

    Attributes:
        transitions: `(states, phones)` the next state.
        is_final: `(states,)` whether a word may end in the state.
    """

    transitions: Array
    is_final: Array

    @classmethod
    def from_conditions(cls, conditions: Collection[str], roles: Array) -> ConditionAutomaton:
        """Build the automaton for `conditions`, over phones that have these `roles`, `(phones,)`."""
        checker = _build_checker()
        enforced_bits = sum(1 << CONDITIONS.index(condition) for condition in conditions)
        dead_state = len(checker.transitions)
        is_violation = checker.emits & enforced_bits > 0
        live_transitions = np.where(is_violation, dead_state, checker.transitions)
        transitions = np.vstack([live_transitions, np.full(len(Role), dead_state)])
        return cls(transitions[:, roles].astype(np.uint8), np.append(~is_violation[:, Role.END], False))

    def compose_transitions(self, phones: Array) -> Array:
        """Return `(..., states)`: the state reached from each state by each sequence of `phones`, `(..., K)`."""
        state_count = len(self.transitions)
        states = np.broadcast_to(np.arange(state_count, dtype=np.uint8), (*phones.shape[:-1], state_count))
        for i in range(phones.shape[-1]):
            states = self.transitions[states, phones[..., i, None]]
        return states


class SearchConstraint:
    """Restricts a search over B words of T letters to the paths that can still reach a final state.

    Args:
        automaton: The conditions to enforce.
        label_transitions: `(labels, states)` the state after each label.
        rule_transitions: `(T, B, states)` the state after label 0, which keeps each letter's rule output.
        labels: `(T, B, K)` the candidate labels of each letter. The first is label 0.
        is_allowed: `(T, B, K)` whether the letter may have the candidate.
    """

    def __init__(
        self,
        automaton: ConditionAutomaton,
        label_transitions: Array,
        rule_transitions: Array,
        labels: Array,
        is_allowed: Array,
    ) -> None:
        self._label_transitions = label_transitions
        self._rule_transitions = rule_transitions
        letter_count, word_count, _ = is_allowed.shape
        # Most labels have identical transitions, so each class of them is evaluated once.
        class_transitions, label_classes = np.unique(label_transitions, axis=0, return_inverse=True)
        has_class = np.zeros((letter_count, word_count, len(class_transitions)), bool)
        positions, words, candidates = np.nonzero(is_allowed[..., 1:])
        has_class[positions, words, label_classes.ravel()[labels[positions, words, candidates + 1]]] = True

        # `is_viable[i, word, state]`: whether the letters from `i` on can lead from `state` to a final state.
        is_viable = np.empty((letter_count + 1, word_count, label_transitions.shape[1]), bool)
        is_viable[letter_count] = automaton.is_final
        for i in reversed(range(letter_count)):
            by_label = (is_viable[i + 1][:, class_transitions] & has_class[i][..., None]).any(axis=1)
            by_rules = np.take_along_axis(is_viable[i + 1], rule_transitions[i], axis=1) & is_allowed[i, :, :1]
            is_viable[i] = by_label | by_rules
        # A word that cannot satisfy the conditions, such as one without a vowel, is not constrained.
        is_viable[:, ~is_viable[0, :, 0]] = True
        self._is_viable = is_viable

    def advance_states(self, position: int, words: Array, states: Array, labels: Array) -> tuple[Array, Array]:
        """Extend P paths by each of their K candidate labels.

        Args:
            position: The index of the letter within the words.
            words: `(P,)` the word of each path.
            states: `(P,)` the state of each path before the letter.
            labels: `(P, K)` the candidate labels.

        Returns:
            The next states, and whether a final state is reachable from them, both `(P, K)`.
        """
        next_states = self._label_transitions[labels, states[:, None]]
        next_states[:, 0] = self._rule_transitions[position][words, states]
        flat_indices = next_states + (words * self._label_transitions.shape[1])[:, None]
        return next_states, self._is_viable[position + 1].ravel().take(flat_indices)
