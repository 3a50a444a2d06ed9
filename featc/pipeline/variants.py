"""The outcomes of optional rules, by a breadth-first search over the applications that a line skips."""

import hashlib
from collections import deque
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from featc import limits
from featc.diagnostics import Diagnostic, Span
from featc.pipeline.stages import NO_RULE_RESULT, Rule, Stage
from featc.pipeline.utterance import Utterance
from featc.runtime.machine import SKIP_INSERTION, SKIP_REWRITE
from featc.utils.arrays import Array, concatenate_ranges

_BATCH_CHARACTERS = 1 << 18

# An application of an optional rule: the rule's stage index, and a site. A site is `2 * distance + is_rewrite`,
# where the distance counts from the pause at which the rewrite pass starts. Skips sort in order of occurrence.
type Skip = tuple[int, int]


class Variants(list[tuple[str, ...]]):
    """A line's distinct outcomes, those with the fewest skipped applications first.

    Attributes:
        complete: False if there are more outcomes, or if the search reached its limit.
        error: Why a variant other than the first has a word marked as failed, or None.
    """

    complete: bool = True
    error: Diagnostic | None = None


class _Search:
    """The search for one line. Its queue is in the order of the variants, so it can stop as soon as it has enough."""

    def __init__(self, line: str, line_index: int, max_count: int) -> None:
        self.line = line
        self.line_index = line_index
        self.error: Diagnostic | None = None
        self.max_count = max_count
        self.outcomes: dict[tuple[str, ...], None] = {}
        self.queue: deque[tuple[Skip, ...]] = deque([()])
        self.visited_states: set[tuple[int, bytes]] = set()
        self.queued_count = 1
        self.duplicate_count = 0
        self.is_truncated = False

    @property
    def is_active(self) -> bool:
        is_within_limit = self.duplicate_count * len(self.line) <= limits.MAX_VARIANT_REPEATED_CHARACTERS
        return bool(self.queue) and len(self.outcomes) <= self.max_count and is_within_limit

    def pop_attempts(self, capacity: int) -> list[_Attempt]:
        """Remove the next attempts from the queue: at least one, and else at most `capacity` characters."""
        # One outcome past `max_count` shows that the list is incomplete. Duplicates make the batches grow.
        count = self.max_count + 1 - len(self.outcomes) + self.duplicate_count
        count = min(count, len(self.queue), max(1, capacity // (len(self.line) + 1)))
        return [_Attempt(self, self.queue.popleft(), []) for _ in range(count)]

    def visit_state(self, stage_index: int, state: Array) -> bool:
        """Record `state` as an input of the stage `stage_index`, and return whether it is new."""
        key = (stage_index, hashlib.sha256(state.data).digest())
        is_new = key not in self.visited_states
        self.visited_states.add(key)
        return is_new

    def record_attempt(self, attempt: _Attempt, outcome: tuple[str, ...] | None) -> None:
        """Record the `outcome` of `attempt`, or None for a failure, and queue the attempts with one more skip."""
        if outcome is None and not attempt.skips:  # The line itself fails.
            return
        if outcome is None or outcome in self.outcomes:
            self.duplicate_count += 1
        else:
            self.outcomes[outcome] = None
        # Among variants with equally many skips, those that skip later come first.
        for stage_index, sites in reversed(attempt.next_sites):
            allowed_sites = sites[::-1][: limits.MAX_VARIANT_ATTEMPTS - self.queued_count].tolist()
            self.queue.extend((*attempt.skips, (stage_index, site)) for site in allowed_sites)
            self.queued_count += len(allowed_sites)
            self.is_truncated |= len(allowed_sites) < len(sites)

    def get_variants(self) -> Variants:
        variants = Variants(list(self.outcomes)[: self.max_count])
        variants.complete = len(self.outcomes) <= self.max_count and not self.queue and not self.is_truncated
        variants.error = self.error
        return variants


class _Attempt(NamedTuple):
    """One run of a line. The run fills `next_sites` with each stage's sites that follow the last of its `skips`."""

    search: _Search
    skips: tuple[Skip, ...]
    next_sites: list[tuple[int, Array]]


def find_variants(
    read_lines: Callable[[Sequence[str]], Utterance],
    stages: Sequence[Stage],
    lines: Sequence[str],
    max_count: int,
    get_location: Callable[[int], Span],
) -> list[Variants]:
    """Find the distinct outcomes of the optional rules.

    Args:
        read_lines: Returns the utterance of some lines, before any stage.
        stages: The stages to run.
        lines: The text.
        max_count: The maximum number of variants of a line.
        get_location: Locates a line in errors, by its index in `lines`.

    Returns:
        The variants of each line, or none for a line that fails.
    """
    searches = [_Search(line, index, max_count) for index, line in enumerate(lines)]
    while attempts := _collect_batch(searches):
        utterance = read_lines([attempt.search.line for attempt in attempts])
        for stage_index, stage in enumerate(stages):
            if isinstance(stage, Rule) and stage.machine.optional:
                utterance = _apply_optional_rule(utterance, stage, stage_index, attempts)
            else:
                utterance = stage.apply(utterance)
            utterance = utterance.replace_failed_with_pauses()
        _record_attempts(utterance, attempts, get_location)
    return [search.get_variants() for search in searches]


def _record_attempts(utterance: Utterance, attempts: Sequence[_Attempt], get_location: Callable[[int], Span]) -> None:
    """Record the outcome of each of `attempts`, which is a line of `utterance`."""
    outcomes = (utterance.mark_errors() if utterance.failed else utterance).to_tuples()
    for row, (attempt, outcome) in enumerate(zip(attempts, outcomes, strict=True)):
        search = attempt.search
        if row not in utterance.failed:
            search.record_attempt(attempt, outcome)
            continue
        # Skips that leave an abstract phoneme give no variant. Those for which a rule has no result are an error.
        error = utterance.word_errors.get(utterance.failed[row])
        is_reported = bool(attempt.skips) and error is not None and error.code == NO_RULE_RESULT
        if is_reported and not search.error and len(search.outcomes) < search.max_count:
            search.error = utterance.create_diagnostic(row, get_location(search.line_index))
        search.record_attempt(attempt, outcome if is_reported else None)


def _collect_batch(searches: Sequence[_Search]) -> list[_Attempt]:
    attempts: list[_Attempt] = []
    capacity = _BATCH_CHARACTERS
    for search in searches:
        if capacity > 0 and search.is_active:
            next_attempts = search.pop_attempts(capacity)
            attempts += next_attempts
            capacity -= len(next_attempts) * (len(search.line) + 1)
    return attempts


def _apply_optional_rule(utterance: Utterance, rule: Rule, stage_index: int, attempts: Sequence[_Attempt]) -> Utterance:
    """Apply `rule` to `utterance`, which has a line for each of the `attempts`, and extend their `next_sites`."""
    starts, ends = utterance.line_ranges
    origins = ends if rule.machine.leftward else starts - 1
    direction = -1 if rule.machine.leftward else 1
    skip_flags = np.zeros(len(utterance.stream.symbols), np.int32)
    for attempt, origin in zip(attempts, origins.tolist(), strict=True):
        for skipped_stage, site in attempt.skips:
            if skipped_stage == stage_index:
                skip_flags[origin + direction * (site // 2)] |= SKIP_REWRITE if site % 2 else SKIP_INSERTION
    result, actions = rule.run(utterance, skip_flags)

    # A pass includes the pause that ends it, where the rule may insert.
    lengths = np.where(ends > starts, ends - starts + 1, 0)
    distances = concatenate_ranges(np.ones_like(lengths), lengths)
    line_actions = actions[np.repeat(origins, lengths) + direction * distances]
    indices, is_rewrite = np.nonzero(rule.machine.lines[line_actions] >= 0)
    sites = 2 * distances[indices] + is_rewrite
    site_offsets = np.searchsorted(indices, np.append(0, np.cumsum(lengths)))
    states = _stack_states(utterance)
    for row in np.flatnonzero(np.diff(site_offsets)).tolist():
        attempt = attempts[row]
        row_sites = sites[site_offsets[row] : site_offsets[row + 1]]
        last_stage, last_site = attempt.skips[-1] if attempt.skips else (-1, 0)
        if last_stage == stage_index:
            attempt.next_sites.append((stage_index, row_sites[row_sites > last_site]))
        # If an earlier attempt gave the rule the same input, its successors reach the same outcomes first.
        elif last_stage < stage_index and attempt.search.visit_state(stage_index, states[starts[row] : ends[row]]):
            attempt.next_sites.append((stage_index, row_sites))
    return result


def _stack_states(utterance: Utterance) -> Array:
    """Return `(symbols, 3)`: the id, the prosody and the letter index within its line of each symbol."""
    stream = utterance.stream
    letters = utterance.letters
    states = np.zeros((len(stream.symbols), 3), np.int32)
    states[:, 0] = stream.symbols
    states[:, 1] = 0 if stream.prosody_bits is None else stream.prosody_bits
    states[:, 2] = stream.letter_indices - letters.line_breaks[letters.find_lines(stream.letter_indices)]
    return states
