"""Builds the cascade of four transducers that labels each phoneme with its position in its syllable.

Nuclei are leftmost-longest matches, and onsets are maximal. A deterministic pass cannot tell whether a match will
extend further, so the previous pass, in the opposite direction, supplies the *viable* states: those states of the
pattern's DFA from which the coming input completes a match.

1. From the right: the viable states of the nucleus.
2. From the left: the nuclei, and the viable states of the onset, which is matched backward.
3. From the right: the onsets, and with them the codas and the edges; and whether each rime is heavy.
4. From the left: the weight, propagated from the head to the rest of the rime.
"""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from featc.compiler.automata.minimization import minimize_transducer
from featc.compiler.automata.patterns import PAUSE, UNREAD, WORD_EDGE, Alphabet, Pattern, reverse_pattern
from featc.compiler.automata.recognizer import RecognizerBuilder
from featc.phonology.prosody import CODA, EDGE_AFTER, EDGE_BEFORE, HEAD, HEAVY, ONSET, OUTSIDE, ROLE_BITS, TAIL
from featc.runtime.transducer import Transducer

# The syllabifier's symbol classes. Those of phonemes are numbered from `FIRST_PHONEME_CLASS`.
SKIPPED_CLASS = 0
WORD_EDGE_CLASS = WORD_EDGE
BREAK_CLASS = PAUSE
FIRST_PHONEME_CLASS = UNREAD + 1

_StateSet = frozenset[int]


@dataclass(frozen=True)
class PatternDfa:
    """The DFA of one pattern over symbol classes. State 0 is the start state.

    Attributes:
        transitions: The next state, by state and class.
        accepting: The accepting states.
    """

    transitions: list[list[int]]
    accepting: _StateSet

    @classmethod
    def from_pattern(cls, pattern: Pattern, class_count: int, *, anchored: bool) -> PatternDfa:
        """Build the DFA of `pattern` over `class_count` classes. Unless `anchored`, it may match any suffix."""
        builder = RecognizerBuilder(Alphabet(class_count))
        pattern_id = builder.add_pattern((frozenset([PAUSE]), *pattern) if anchored else pattern)
        automaton = builder.build_automaton()
        accepting = frozenset(state for state, mask in enumerate(automaton.accept_masks) if mask >> pattern_id & 1)
        return cls(automaton.transitions.tolist(), accepting)

    def find_viable_states(self, class_id: int, next_viable: _StateSet) -> _StateSet:
        """Return the states from which `class_id` leads to an accepting state or to one of `next_viable`."""
        targets = self.accepting | next_viable
        return frozenset(state for state, row in enumerate(self.transitions) if row[class_id] in targets)

    def find_initial_classes(self, class_ids: Sequence[int]) -> set[int]:
        """Return those of `class_ids` that start some match that consists only of `class_ids`."""
        coreachable = self.accepting
        for _ in self.transitions:
            coreachable = coreachable.union(*(self.find_viable_states(class_id, coreachable) for class_id in class_ids))
        return {class_id for class_id in class_ids if self.transitions[0][class_id] in coreachable}


class _PrefixState(NamedTuple):
    """The state of pass 2: a summary of the word up to here."""

    nucleus_state: int | None = None  # None outside a nucleus.
    is_empty: bool = True
    has_nucleus: bool = False
    has_break: bool = False  # Since the last nucleus.
    ends_in_break: bool = False
    viable_onset_states: _StateSet = frozenset()


class _SuffixState(NamedTuple):
    """The state of pass 3: a summary of the rest of the word."""

    onset_state: int | None = None  # None outside an onset.
    onset_weight: int = 0
    rime_state: int = 0
    at_edge: bool = True


# The output of pass 2: a symbol's class, its role if it is in a nucleus, and the state before it.
_NucleusLabel = tuple[int, int, _PrefixState]


class SyllablePasses:
    """The transition functions of the four passes.

    Args:
        onset: The pattern of a legal onset, over symbol classes.
        nucleus: The pattern of a nucleus.
        heavy: The pattern with which a heavy rime starts.
        class_count: The number of symbol classes.

    Raises:
        SizeLimitError: If the DFA of a pattern is too large.
    """

    def __init__(self, onset: Pattern, nucleus: Pattern, heavy: Pattern, class_count: int) -> None:
        self._class_count = class_count
        self.nucleus_dfa = PatternDfa.from_pattern(nucleus, class_count, anchored=True)
        self._onset_dfa = PatternDfa.from_pattern(reverse_pattern(onset), class_count, anchored=True)
        self._heavy_dfa = PatternDfa.from_pattern(reverse_pattern(heavy), class_count, anchored=False)

    def build_transducers(self) -> tuple[Transducer, ...]:
        """Tabulate and minimize the four passes. Each reads the output ids of the previous one."""
        no_states: _StateSet = frozenset()
        first, viable_sets = _tabulate_pass(no_states, range(self._class_count), self._track_viable_nuclei)
        second, nucleus_labels = _tabulate_pass(_PrefixState(), viable_sets, self._label_nucleus)
        third, positions = _tabulate_pass(_SuffixState(), nucleus_labels, self._label_margins)
        fourth = Transducer.from_function(0, positions, _propagate_weight)
        return tuple(minimize_transducer(table.transitions, table.emits) for table in (first, second, third, fourth))

    def _track_viable_nuclei(self, viable: _StateSet, class_id: int) -> tuple[_StateSet, tuple[int, _StateSet]]:
        """Pass 1: emit each class with the states of the nucleus DFA that are viable before it."""
        if class_id >= FIRST_PHONEME_CLASS:
            viable = self.nucleus_dfa.find_viable_states(class_id, viable)
            return viable, (class_id, viable)
        return viable if class_id == SKIPPED_CLASS else frozenset(), (class_id, frozenset())

    def _label_nucleus(self, prefix: _PrefixState, symbol: tuple[int, _StateSet]) -> tuple[_PrefixState, _NucleusLabel]:
        """Pass 2: extend the current nucleus if that is viable, or else start a new one if that is."""
        class_id, viable = symbol
        if class_id == WORD_EDGE_CLASS:
            return _PrefixState(), (class_id, OUTSIDE, _PrefixState())
        if class_id < FIRST_PHONEME_CLASS:
            label = (class_id, OUTSIDE, _PrefixState(is_empty=prefix.is_empty))
            if class_id == BREAK_CLASS:
                return prefix._replace(nucleus_state=None, has_break=True, ends_in_break=True), label
            return prefix, label
        transitions = self.nucleus_dfa.transitions
        if prefix.nucleus_state is not None and prefix.nucleus_state in viable:
            next_prefix = _PrefixState(transitions[prefix.nucleus_state][class_id], is_empty=False, has_nucleus=True)
            return next_prefix, (class_id, TAIL, _PrefixState())
        prefix = prefix._replace(nucleus_state=None)
        if 0 in viable:
            return _PrefixState(transitions[0][class_id], is_empty=False, has_nucleus=True), (class_id, HEAD, prefix)
        onset_states = self._onset_dfa.find_viable_states(class_id, prefix.viable_onset_states)
        next_prefix = prefix._replace(is_empty=False, ends_in_break=False, viable_onset_states=onset_states)
        return next_prefix, (class_id, OUTSIDE, prefix)

    def _label_margins(self, suffix: _SuffixState, label: _NucleusLabel) -> tuple[_SuffixState, int]:
        """Pass 3: extend each onset to the left for as long as that is viable, and emit the syllable position."""
        class_id, role, prefix = label
        if class_id == WORD_EDGE_CLASS:
            return _SuffixState(), EDGE_BEFORE | EDGE_AFTER
        if class_id < FIRST_PHONEME_CLASS:
            return suffix, EDGE_BEFORE | EDGE_AFTER if suffix.at_edge or prefix.is_empty else 0
        edge_after = EDGE_AFTER if suffix.at_edge else 0
        rime_state = self._heavy_dfa.transitions[suffix.rime_state][class_id]
        if role == OUTSIDE and suffix.onset_state is not None:
            role = ONSET
            weight = suffix.onset_weight
            onset_state = self._onset_dfa.transitions[suffix.onset_state][class_id]
        elif role == HEAD:
            weight = HEAVY if rime_state in self._heavy_dfa.accepting else 0
            onset_state = 0
        elif role == TAIL or prefix.has_nucleus:
            return _SuffixState(rime_state=rime_state, at_edge=False), (TAIL if role == TAIL else CODA) | edge_after
        else:  # The word has no nucleus.
            return _SuffixState(at_edge=prefix.is_empty), (EDGE_BEFORE if prefix.is_empty else 0) | edge_after
        if not prefix.has_nucleus:
            starts_syllable = prefix.is_empty
        elif prefix.has_break:
            starts_syllable = prefix.ends_in_break
        else:
            starts_syllable = onset_state not in prefix.viable_onset_states
        if starts_syllable:
            return _SuffixState(), role | weight | EDGE_BEFORE | edge_after
        return _SuffixState(onset_state, weight, at_edge=False), role | weight | edge_after


def _propagate_weight(weight: int, position: int) -> tuple[int, int]:
    """Pass 4: copy the weight of each head to the rest of its rime."""
    role = position & ROLE_BITS
    if role in (TAIL, CODA):
        position |= weight
    elif role == HEAD:
        weight = position & HEAVY
    return 0 if position & EDGE_AFTER else weight, position


def _tabulate_pass[State: Hashable, Input, Output: Hashable](
    start: State, inputs: Sequence[Input], step: Callable[[State, Input], tuple[State, Output]]
) -> tuple[Transducer, list[Output]]:
    """Return the transducer of `step` with its outputs replaced by ids, and the output of each id."""
    output_ids: dict[Output, int] = {}

    def step_with_ids(state: State, symbol: Input) -> tuple[State, int]:
        next_state, output = step(state, symbol)
        return next_state, output_ids.setdefault(output, len(output_ids))

    return Transducer.from_function(start, inputs, step_with_ids), list(output_ids)
