"""Builds the bimachine of a rule: a lookahead transducer and a rewrite transducer, in opposite directions.

The lookahead automaton recognizes right contexts, reading against scan order. Its state just after an input position,
with the symbol class at that position, determines the position's *key*. The rewrite transducer reads the keys in scan
order and emits actions. Its state is a state of the left automaton, which recognizes left contexts, and the steps
that are pending from a target of several symbols: `pending_id * left_state_count + left_state`.

A simultaneous rule matches left contexts against its input. A directed rule matches them against its output.
"""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property, partial
from typing import Literal, NamedTuple

import numpy as np

from featc import limits
from featc.compiler.automata.minimization import group_equal_rows, minimize_transducer
from featc.compiler.automata.patterns import EMPTY_SET, PAD, PAUSE, Alphabet, Context, reverse_pattern
from featc.compiler.automata.recognizer import Automaton, RecognizerBuilder, SizeLimitError
from featc.runtime.machine import SKIP_INSERTION, SKIP_REWRITE, SKIPS
from featc.runtime.transducer import Transducer
from featc.utils.arrays import Array, iterate_set_bits, pack_bits, pad_sequences, unpack_bits

# None is simultaneous application.
Direction = Literal["leftward", "rightward"] | None
# The line id of the default cases, which apply where no line of the rule does.
NO_LINE = -1
# The cases that could apply for one key, in order of precedence, with the default last. Each is a case id and the bit
# mask of the left states in which its contexts match.
Candidates = list[tuple[int, int]]


class Step(NamedTuple):
    """What a case does at one symbol of its target.

    Attributes:
        outputs: The outputs to emit. They are opaque to this module.
        output_classes: The symbol classes that the left automaton of a directed rule reads for those outputs.
        boundaries: The boundary classes that the target names here. Any other boundary is skipped.
        break_flags: The sides of the symbol on which written breaks are removed.
    """

    outputs: tuple[Hashable, ...]
    output_classes: tuple[int, ...] = ()
    boundaries: frozenset[int] = EMPTY_SET
    break_flags: int = 0


@dataclass(frozen=True, eq=False)
class RepeatedStep:
    """What a case does at each symbol of a run of any length, such as a syllable.

    Attributes:
        steps: The step for each symbol class.
        final_classes: The classes that end the run.
    """

    steps: tuple[Step, ...]
    final_classes: frozenset[int]


_PendingSteps = tuple[Step | RepeatedStep, ...]


@dataclass(frozen=True)
class Case:
    """One rewrite over symbol classes, in scan order.

    Attributes:
        line_id: The id of its source line, or `NO_LINE`.
        target: A set of classes for each symbol. It is empty for an insertion.
        steps: A step for each symbol of the target, or a single step for an insertion. Further steps rewrite
            symbols that every context matches ahead of the target.
        where: The contexts of which one must match.
        unless: The contexts of which none may match.
    """

    line_id: int
    target: tuple[frozenset[int], ...]
    steps: tuple[Step, *_PendingSteps]
    where: tuple[Context, ...] = (Context((), ()),)
    unless: tuple[Context, ...] = ()


class Action(NamedTuple):
    """What the rewrite transducer emits at one input position: an insertion, followed by a rewrite.

    Attributes:
        inserted: The outputs of the insertion.
        rewritten: The outputs that replace the input symbol.
        line_ids: The source lines of the insertion and of the rewrite.
        at_word_edge: Whether it inserts something before a word edge.
        break_flags: As in `Step`.
    """

    inserted: tuple[Hashable, ...]
    rewritten: tuple[Hashable, ...]
    line_ids: tuple[int, int]
    at_word_edge: bool
    break_flags: int


@dataclass(frozen=True)
class _ContextIds:
    """The contexts of a case, each as the ids of its left and right pattern."""

    where: list[tuple[int, int]]
    unless: list[tuple[int, int]]


class Bimachine:
    """The transition tables of a rule, before unreachable states are removed.

    Args:
        cases: The rule's cases, in order of precedence.
        default_steps: For each symbol class, the step to take where no case applies.
        alphabet: The symbol classes.
        direction: The rule's direction.
        optional: Whether the rule is optional. Each key then has a variant for every combination of skip flags.
        refine_left: A function that is applied to the left automaton.

    Attributes:
        cases: The rule's cases, followed by the default cases.
        variant_count: The number of consecutive keys that differ only in their skip flags.
        keys: The key without skip flags, of shape `(lookahead states, classes)`.
        key_classes: The symbol class of each key, of shape `(keys,)`.
        insertion_candidates: For each key, the insertions that could apply.
        rewrite_candidates: For each key, the rewrites that could apply.
        insertion_cases: The id of the insertion that applies, of shape `(left states, keys)`.
        states_after_insertion: The left state in which rewrites are matched, of the same shape.
        rewrite_cases: The id of the rewrite that applies, of the same shape.
        transitions: The next state of the rewrite transducer, of shape `(states, keys)`.

    Raises:
        SizeLimitError: If a table would be too large.
    """

    def __init__(
        self,
        cases: Sequence[Case],
        default_steps: Sequence[Step],
        alphabet: Alphabet,
        direction: Direction,
        *,
        optional: bool = False,
        refine_left: Callable[[Automaton], Automaton] = lambda automaton: automaton,
    ) -> None:
        self.direction = direction
        self.default_steps = default_steps
        self.variant_count = SKIPS if optional else 1
        self.alphabet = alphabet.reverse_direction() if direction == "leftward" else alphabet
        default_insertion = Case(NO_LINE, (), (Step(()),))
        default_rewrites = (
            Case(NO_LINE, (frozenset([class_id]),), (step,)) for class_id, step in enumerate(default_steps)
        )
        self.cases = [*cases, default_insertion, *default_rewrites]

        left_builder = RecognizerBuilder(self.alphabet)
        lookahead_builder = RecognizerBuilder(self.alphabet.reverse_direction())
        self._context_ids = [self._add_contexts(case, left_builder, lookahead_builder) for case in self.cases]
        self.left_automaton = refine_left(left_builder.build_automaton())
        self.lookahead_automaton = lookahead_builder.build_automaton()
        self.left_state_count = len(self.left_automaton.accept_masks)
        self._left_states_by_pattern = _transpose_masks(self.left_automaton.accept_masks)

        self.keys, self.key_classes, self.insertion_candidates, self.rewrite_candidates = self._assign_keys()
        suffixes = (case.steps[i:] for case in self.cases for i in range(1, len(case.steps)))
        self._pending_ids = {steps: index for index, steps in enumerate(dict.fromkeys([(), *suffixes]))}
        if self.left_state_count * len(self._pending_ids) * len(self.key_classes) > limits.MAX_TABLE_CELLS:
            raise SizeLimitError

        self.insertion_cases = self._select_cases(self.insertion_candidates)
        left_states = np.arange(self.left_state_count)[:, None]
        if direction:  # A directed rule reads its own insertion before it matches a target.
            self.states_after_insertion = self._states_after_first_step[left_states, self.insertion_cases]
        else:
            self.states_after_insertion = np.broadcast_to(left_states, self.insertion_cases.shape)
        self.rewrite_cases = np.take_along_axis(
            self._select_cases(self.rewrite_candidates), self.states_after_insertion, axis=0
        )
        self.transitions = np.concatenate(
            [self._build_idle_transitions(), *map(self._build_pending_transitions, list(self._pending_ids)[1:])]
        )

    def build_transducers(self, is_reachable: Array) -> tuple[Transducer, Transducer, list[Action]]:
        """Remove the unreachable states, merge equivalent keys, and minimize both transducers.

        Args:
            is_reachable: Whether some input reaches each state of the rewrite transducer, of shape `(states,)`.

        Returns:
            The lookahead transducer, the rewrite transducer, and the action for each output of the latter.
        """
        action_tables, actions = self._build_action_tables(is_reachable)
        new_state_ids = np.maximum(np.cumsum(is_reachable) - 1, 0)
        transitions = new_state_ids[self.transitions[is_reachable]]
        # Two keys are equivalent if all their variants have the same transition and action in every state.
        stacked = np.concatenate([transitions, *action_tables]).reshape(2 * len(transitions), -1, self.variant_count)
        merged_keys, representatives = group_equal_rows(stacked.swapaxes(0, 1))
        rewrite_transducer = minimize_transducer(*np.split(stacked[:, representatives].reshape(len(stacked), -1), 2))
        lookahead_outputs = merged_keys[self.keys // self.variant_count]
        return minimize_transducer(self.lookahead_automaton.transitions, lookahead_outputs), rewrite_transducer, actions

    def _build_action_tables(self, is_reachable: Array) -> tuple[list[Array], list[Action]]:
        """Return a table `(reachable left states, keys)` of action ids for each pending id, and the actions."""
        action_ids: dict[Action, int] = {}

        def intern_actions(actions: Iterable[Action]) -> Array:
            return np.array([action_ids.setdefault(action, len(action_ids)) for action in actions])

        case_count = len(self.cases)
        tables = []
        for steps, state_mask in zip(self._pending_ids, is_reachable.reshape(-1, self.left_state_count), strict=True):
            if steps:
                row = intern_actions(self._list_pending_actions(steps[0]))
                tables.append(np.tile(row, (int(state_mask.sum()), 1)))
            else:
                case_pairs = (self.insertion_cases * case_count + self.rewrite_cases)[state_mask]
                unique_pairs, inverse = np.unique(case_pairs, return_inverse=True)
                ids = intern_actions(self._make_action(*divmod(pair, case_count)) for pair in unique_pairs.tolist())
                tables.append(ids[inverse].reshape(-1, len(self.key_classes)))
        return tables, list(action_ids)

    def _make_action(self, insertion_id: int, rewrite_id: int) -> Action:
        insertion = self.cases[insertion_id]
        rewrite = self.cases[rewrite_id]
        inserted = insertion.steps[0].outputs
        at_word_edge = bool(inserted) and max(rewrite.target[0]) <= PAUSE
        step = rewrite.steps[0]
        return Action(inserted, step.outputs, (insertion.line_id, rewrite.line_id), at_word_edge, step.break_flags)

    def _list_pending_actions(self, next_step: Step | RepeatedStep) -> list[Action]:
        """Return the action for each key, inside a target that continues with `next_step`."""
        steps = self._resolve_step(next_step)[0]
        actions = [Action((), step.outputs, (NO_LINE, NO_LINE), False, step.break_flags) for step in steps]
        return [actions[class_id] for class_id in self.key_classes.tolist()]

    def _resolve_step(self, pending: Step | RepeatedStep) -> tuple[Sequence[Step], Array]:
        """Return, for each class, the step to take while `pending` is next, and whether it then stays pending."""
        class_ids = range(self.alphabet.size)
        if isinstance(pending, RepeatedStep):
            return pending.steps, np.array([class_id not in pending.final_classes for class_id in class_ids])
        skipped = self.alphabet.boundaries - pending.boundaries
        steps = [self.default_steps[class_id] if class_id in skipped else pending for class_id in class_ids]
        return steps, np.array([class_id in skipped for class_id in class_ids])

    def _add_contexts(self, case: Case, left: RecognizerBuilder, lookahead: RecognizerBuilder) -> _ContextIds:
        """Add the contexts of `case` to both builders. The lookahead also matches the target after its first symbol."""
        target_suffix = reverse_pattern(case.target[1:])

        def add_context(
            context: Context, not_after: frozenset[int] = EMPTY_SET, not_before: frozenset[int] = EMPTY_SET
        ) -> tuple[int, int]:
            return (
                left.add_pattern(context.left, (), context.skipped, not_after),
                lookahead.add_pattern(reverse_pattern(context.right), target_suffix, context.skipped, not_before),
            )

        unless = [add_context(context) for context in case.unless]
        if case.target or case.line_id == NO_LINE:
            return _ContextIds([add_context(context) for context in case.where], unless)
        # An insertion would match on both sides of a skipped symbol, but must apply once: after a mark in scan order,
        # and to the right of a boundary in reading order.
        not_after = self.alphabet.boundaries if self.direction == "leftward" else EMPTY_SET
        not_before = EMPTY_SET if self.direction == "leftward" else self.alphabet.boundaries
        where = [add_context(context, not_after, not_before | context.skipped) for context in case.where]
        empty_word = (left.word_edge_pattern, lookahead.word_edge_pattern)
        return _ContextIds(where, [*unless, empty_word])

    def _assign_keys(self) -> tuple[Array, Array, list[Candidates], list[Candidates]]:
        """Return `keys`, `key_classes`, `insertion_candidates` and `rewrite_candidates`.

        Two lookahead states share a key for a class if they agree on every right pattern that is relevant to it.
        """
        rewrites_by_class: list[list[int]] = [[] for _ in range(self.alphabet.size)]
        for case_id, case in enumerate(self.cases):
            for class_id in case.target[0] if case.target else ():
                rewrites_by_class[class_id].append(case_id)
        insertion_ids = [case_id for case_id, case in enumerate(self.cases) if not case.target]
        insertion_patterns = self._mask_right_patterns(insertion_ids)
        find_insertions = cache(partial(self._find_candidates, self._group_by_right_pattern(insertion_ids)))
        accept_masks = self.lookahead_automaton.accept_masks
        keys = np.empty_like(self.lookahead_automaton.transitions)
        key_classes: list[int] = []
        insertion_candidates = []
        rewrite_candidates = []
        for class_id, rewrite_ids in enumerate(rewrites_by_class):
            rewrite_patterns = self._mask_right_patterns(rewrite_ids)
            rewrites_by_pattern = self._group_by_right_pattern(rewrite_ids)
            # The right context of an insertion includes the current symbol. That of a rewrite starts after it.
            next_states = self.lookahead_automaton.transitions[:, class_id].tolist()
            signatures: dict[tuple[int, int], int] = {}
            signature_ids = [
                signatures.setdefault(
                    (accept_masks[next_state] & insertion_patterns, accept_mask & rewrite_patterns), len(signatures)
                )
                for accept_mask, next_state in zip(accept_masks, next_states, strict=True)
            ]
            keys[:, class_id] = len(key_classes) + self.variant_count * np.array(signature_ids)
            table_cells = (len(key_classes) + len(signatures)) * self.left_state_count
            if max(table_cells, 4 * len(signatures) * len(rewrite_ids)) > limits.MAX_TABLE_CELLS:
                raise SizeLimitError
            for insertion_mask, rewrite_mask in signatures:
                # The last candidate is the default, which is all that applies before a pad or under a skip flag.
                insertions = find_insertions(insertion_mask)
                if class_id == PAD:
                    insertions = insertions[-1:]
                rewrites = self._find_candidates(rewrites_by_pattern, rewrite_mask)
                for skip_flags in range(self.variant_count):
                    key_classes.append(class_id)
                    insertion_candidates.append(insertions[-1:] if skip_flags & SKIP_INSERTION else insertions)
                    rewrite_candidates.append(rewrites[-1:] if skip_flags & SKIP_REWRITE else rewrites)
        return keys, np.array(key_classes), insertion_candidates, rewrite_candidates

    def _mask_right_patterns(self, case_ids: Iterable[int]) -> int:
        """Return the bit mask of the right patterns that these cases use."""
        context_ids = (self._context_ids[case_id] for case_id in case_ids)
        return sum({1 << right_id for ids in context_ids for _, right_id in ids.where + ids.unless})

    def _group_by_right_pattern(self, case_ids: Iterable[int]) -> dict[int, list[int]]:
        """Return, for each right pattern, those of `case_ids` that have it in a context of `where`."""
        cases_by_pattern = defaultdict(list)
        for case_id in case_ids:
            for _, right_id in self._context_ids[case_id].where:
                cases_by_pattern[right_id].append(case_id)
        return cases_by_pattern

    def _find_candidates(self, cases_by_pattern: Mapping[int, list[int]], right_mask: int) -> Candidates:
        """Return those of `cases_by_pattern` that match in some left state, if the patterns in `right_mask` match."""
        right_ids = iterate_set_bits(right_mask)
        case_ids = sorted({case_id for right_id in right_ids for case_id in cases_by_pattern.get(right_id, ())})

        def find_left_states(contexts: Iterable[tuple[int, int]]) -> int:
            state_mask = 0
            for left_id, right_id in contexts:
                if right_mask >> right_id & 1:
                    state_mask |= self._left_states_by_pattern.get(left_id, 0)
            return state_mask

        candidates = []
        for case_id in case_ids:
            contexts = self._context_ids[case_id]
            if state_mask := find_left_states(contexts.where) & ~find_left_states(contexts.unless):
                candidates.append((case_id, state_mask))
        return candidates

    def _select_cases(self, candidates_by_key: Sequence[Candidates]) -> Array:
        """Return the id of the matching candidate with the highest precedence, of shape `(left states, keys)`."""
        selected = np.empty((len(candidates_by_key), self.left_state_count), np.int64)
        masks = {mask for candidates in candidates_by_key for _, mask in candidates}
        unpacked_masks = {mask: unpack_bits(mask, self.left_state_count) for mask in masks}
        for row, candidates in zip(selected, candidates_by_key, strict=True):
            for case_id, mask in reversed(candidates):
                row[unpacked_masks[mask]] = case_id
        return selected.T

    def _advance_over_outputs(self, steps: Sequence[Step]) -> Array:
        """Return the left state after reading the output of a step, of shape `(left states, steps)`."""
        if self.left_state_count * len(steps) > limits.MAX_TABLE_CELLS:
            raise SizeLimitError
        states = np.arange(self.left_state_count)[:, None]
        for class_ids in pad_sequences([step.output_classes for step in steps], PAD).T:
            states = self.left_automaton.transitions[states, class_ids]
        return np.broadcast_to(states, (self.left_state_count, len(steps)))

    @cached_property
    def _states_after_first_step(self) -> Array:
        """The left state after the output of a case's first step, of shape `(left states, cases)`."""
        return self._advance_over_outputs([case.steps[0] for case in self.cases])

    def _build_idle_transitions(self) -> Array:
        """Return the transitions `(left states, keys)` from the states in which no step is pending."""
        if self.direction:
            left_states = self._states_after_first_step[self.states_after_insertion, self.rewrite_cases]
        else:
            left_states = self.left_automaton.transitions[:, self.key_classes]
        pending_ids = np.array([self._pending_ids[case.steps[1:]] for case in self.cases])
        return np.asarray(pending_ids[self.rewrite_cases] * self.left_state_count + left_states)

    def _build_pending_transitions(self, steps: _PendingSteps) -> Array:
        """Return the transitions `(left states, keys)` from the states in which `steps` are pending."""
        steps_by_class, stays_pending = self._resolve_step(steps[0])
        states_by_class = (
            self._advance_over_outputs(steps_by_class) if self.direction else self.left_automaton.transitions
        )
        left_states = states_by_class[:, self.key_classes]
        pending_ids = np.where(stays_pending[self.key_classes], self._pending_ids[steps], self._pending_ids[steps[1:]])
        return np.asarray(pending_ids * self.left_state_count + left_states)


def _transpose_masks(accept_masks: Sequence[int]) -> dict[int, int]:
    """Convert a mask of patterns for each state to a mask of states for each pattern."""
    pattern_count = max(accept_masks).bit_length()
    matrix = np.array([unpack_bits(mask, pattern_count) for mask in accept_masks])
    return dict(enumerate(map(pack_bits, matrix.T)))
