"""Lets the written side of a directed rule see the stress and tone that the rule has just set.

An update also affects the phonemes of its syllable that have already been read. So the automaton of the contexts is
simulated once for every value that the current syllable could end up with, and the true value selects one simulation.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from featc import limits
from featc.compiler.automata.patterns import PAD, PAUSE
from featc.compiler.automata.recognizer import Automaton, SizeLimitError
from featc.compiler.rules.alphabet import SymbolPartition
from featc.compiler.scopes.view import SYLLABLE_TONE_SHIFT, ProsodyView
from featc.phonology.contours import get_merge_tables
from featc.phonology.prosody import (
    CODA,
    EDGE_AFTER,
    EDGE_BEFORE,
    HEAD,
    ONSET,
    ROLE_BITS,
    STRESS_BITS,
    TAIL,
    TONE_BITS,
    TONE_SHIFT,
)
from featc.utils.arrays import Array


class ProsodyUpdate(NamedTuple):
    """An assignment of `bits` under `mask` to a phoneme of `class_id` or, with `clears_syllable`, to its syllable."""

    class_id: int
    mask: int
    bits: int
    clears_syllable: bool


class _Hypothesis(NamedTuple):
    """The prosody bits of a syllable, and whether its tone was assigned as a whole, and so is on its head only."""

    bits: int
    is_tone_on_head: bool


class _Syllable(NamedTuple):
    """What is known about the current syllable.

    Attributes:
        onset: The merged bits that were assigned to its onset.
        nucleus: The bits of its nucleus.
        coda: The merged bits that were assigned to its coda.
        assigned_mask: The mask of the bits of `nucleus` that were assigned, and are no longer those of the input.
        vowel_tones: The merged combining tones of the vowels that have been read.
        uses_vowel_tones: Whether a vowel's own tone was assigned, so that `vowel_tones` replaces the input's tone.
        is_tone_on_head: As in `_Hypothesis`.
    """

    onset: int = 0
    nucleus: int = 0
    coda: int = 0
    assigned_mask: int = 0
    vowel_tones: int = 0
    uses_vowel_tones: bool = False
    is_tone_on_head: bool = False


# The current syllable, and the state of the simulation for each hypothesis.
_State = tuple[_Syllable, tuple[int, ...]]


class ProsodyTracker:
    """Extends the left automaton of a directed rule that sets stress or tone and also reads it.

    Args:
        partition: The rule's symbol classes.
        view: The prosodic properties that it sees, which include `role` and `edges`.
        is_leftward: Whether it runs from right to left.
    """

    def __init__(self, partition: SymbolPartition, view: ProsodyView, *, is_leftward: bool) -> None:
        assert view.prosody
        self._partition = partition
        self._view = view
        self._is_leftward = is_leftward
        self._merge_table: list[list[int]] = get_merge_tables(view.prosody).prefer_left.tolist()
        self._is_combining: list[bool] = view.prosody.has_combining_tone.tolist()

    def extend_automaton(self, left: Automaton, updates: Sequence[ProsodyUpdate]) -> Automaton:
        """Add an input for each update.

        Args:
            left: The automaton of the rule's left contexts.
            updates: The rule's updates.

        Returns:
            The new automaton.

        Raises:
            SizeLimitError: If it has too many states.
        """
        assigns_syllables = self._view.has_vowel_tones and any(update.clears_syllable for update in updates)
        flags = [False, True] if assigns_syllables else [False]
        hypotheses = [_Hypothesis(bits, flag) for flag in flags for bits in self._view.prosody_values]
        hypothesis_ids = {hypothesis: index for index, hypothesis in enumerate(hypotheses)}
        inputs = [ProsodyUpdate(class_id, 0, 0, False) for class_id in range(self._partition.alphabet.size)]
        inputs += updates
        # Of shape `(hypotheses, inputs)`: the class that each simulation reads.
        class_ids = np.array([[self._get_class(update, hypothesis) for update in inputs] for hypothesis in hypotheses])
        starts_syllable = [self._starts_syllable(update.class_id) for update in inputs]
        next_syllables: dict[_Syllable, list[_Syllable]] = {}
        start: _State = (_Syllable(), (0,) * len(hypotheses))
        states = [start]
        state_ids = {start: 0}
        rows = []
        accept_masks = []
        for syllable, simulations in states:
            if syllable not in next_syllables:
                next_syllables[syllable] = [self._read_input(syllable, update) for update in inputs]
            true_state = simulations[hypothesis_ids[self._get_hypothesis(syllable)]]
            accept_masks.append(left.accept_masks[true_state])
            # Within a syllable all simulations continue. A new syllable restarts them from the true one.
            previous_states: Array = np.where(starts_syllable, true_state, np.array(simulations)[:, None])
            next_simulations = map(tuple, left.transitions[previous_states, class_ids].T.tolist())
            next_states = list(zip(next_syllables[syllable], next_simulations, strict=True))
            next_states[PAD] = (syllable, simulations)
            for state in next_states:
                if state_ids.setdefault(state, len(states)) == len(states):
                    states.append(state)
            rows.append([state_ids[state] for state in next_states])
            if len(states) > limits.MAX_STATES:
                raise SizeLimitError
        return Automaton(np.array(rows), accept_masks)

    def _starts_syllable(self, class_id: int) -> bool:
        position = self._partition.annotations[class_id][0]
        entry_edge = EDGE_AFTER if self._is_leftward else EDGE_BEFORE
        return bool(position & entry_edge and (position & ROLE_BITS or class_id <= PAUSE))

    def _append_bits(self, old_bits: int, new_bits: int) -> int:
        """Return the merged bits of two phonemes, of which the one with `new_bits` is read later."""
        return self._merge_table[new_bits][old_bits] if self._is_leftward else self._merge_table[old_bits][new_bits]

    def _get_vowel_tone(self, update: ProsodyUpdate) -> int:
        """Return the combining tone that the phoneme of `update` has after it, or 0."""
        tone = (self._partition.annotations[update.class_id][1] & ~update.mask | update.bits) & TONE_BITS
        return tone if self._is_combining[tone] else 0

    def _read_input(self, syllable: _Syllable, update: ProsodyUpdate) -> _Syllable:
        """Return what is known after the phoneme of `update`, whose mask may be 0."""
        position, bits = self._partition.annotations[update.class_id]
        if self._starts_syllable(update.class_id):
            syllable = _Syllable(nucleus=self._view.get_syllable_bits(bits))
        role = position & ROLE_BITS
        if role == ONSET:
            return syllable._replace(onset=self._append_bits(syllable.onset, update.bits))
        if role == CODA:
            return syllable._replace(coda=self._append_bits(syllable.coda, update.bits))
        if role not in (HEAD, TAIL):
            return syllable
        mask = update.mask
        if self._view.has_vowel_tones:
            vowel_tones = self._append_bits(syllable.vowel_tones, self._get_vowel_tone(update))
            syllable = syllable._replace(vowel_tones=vowel_tones)
            if mask & TONE_BITS and update.clears_syllable:
                syllable = syllable._replace(is_tone_on_head=True)
            elif mask & TONE_BITS and self._get_vowel_tone(update) == update.bits & TONE_BITS:
                syllable = syllable._replace(uses_vowel_tones=True)
                mask &= STRESS_BITS
        # The first assignment replaces the value of the input, and later ones merge with it.
        nucleus = self._append_bits(syllable.nucleus & ~(mask & ~syllable.assigned_mask), update.bits & mask)
        return syllable._replace(nucleus=nucleus, assigned_mask=syllable.assigned_mask | mask)

    def _get_hypothesis(self, syllable: _Syllable) -> _Hypothesis:
        """Return the hypothesis that is true if no further update follows in `syllable`."""
        nucleus = syllable.nucleus
        if syllable.uses_vowel_tones and not syllable.assigned_mask & TONE_BITS:
            nucleus = nucleus & STRESS_BITS | syllable.vowel_tones
        bits = self._merge_table[self._merge_table[syllable.onset][nucleus]][syllable.coda]
        return _Hypothesis(bits, syllable.is_tone_on_head)

    def _get_class(self, update: ProsodyUpdate, hypothesis: _Hypothesis) -> int:
        """Return the class of the phoneme of `update` under `hypothesis`."""
        position = self._partition.annotations[update.class_id][0]
        bits = hypothesis.bits
        if self._view.has_vowel_tones:
            tone = bits & TONE_BITS
            if self._is_combining[tone] and position & ROLE_BITS in (HEAD, TAIL):
                if not hypothesis.is_tone_on_head:
                    tone = self._get_vowel_tone(update)
                elif position & ROLE_BITS == TAIL:
                    tone = 0
            bits = bits >> TONE_SHIFT << SYLLABLE_TONE_SHIFT | bits & STRESS_BITS | tone
        return self._partition.get_class(self._partition.representatives[update.class_id], (position, bits))
