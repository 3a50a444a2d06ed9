"""Learns the spelling rules of one letter, by Brill's transformation-based learning."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product
from typing import NamedTuple

import numpy as np

from featc.io.lexicon import Entry
from featc.utils.arrays import Array

_MAX_LEFT_LENGTH = 3
_MAX_RIGHT_LENGTH = 4
_MAX_CONTEXT_LENGTH = 5


class Slot(NamedTuple):
    """One position of a context.

    Attributes:
        offset: Its distance from the target letter; negative on the left.
        is_class: Whether it tests the letter's class instead of the letter.
    """

    offset: int
    is_class: bool


type Template = tuple[Slot, ...]


def _generate_sides(max_length: int, direction: int) -> Iterator[Template]:
    """Yield the templates for one side, from the target outward: letters and then classes, or the reverse."""
    for length in range(max_length + 1):
        patterns = {
            (starts_with_class,) * split + (not starts_with_class,) * (length - split)
            for split in range(length + 1)
            for starts_with_class in (False, True)
        }
        for pattern in sorted(patterns):
            yield tuple(Slot(direction * distance, is_class) for distance, is_class in enumerate(pattern, 1))


# Shortest first, so that the simplest context wins a tie.
_TEMPLATES = sorted(
    (
        left[::-1] + right
        for left, right in product(_generate_sides(_MAX_LEFT_LENGTH, -1), _generate_sides(_MAX_RIGHT_LENGTH, 1))
        if 0 < len(left + right) <= _MAX_CONTEXT_LENGTH
    ),
    key=len,
)
_SLOTS = {slot for template in _TEMPLATES for slot in template}


@dataclass(frozen=True)
class AlignedCorpus:
    """Words concatenated with the letter id 0 between them, and each letter aligned with its phones.

    Attributes:
        entries: The lexicon entry of each word.
        letter_names: The text of each letter id.
        letters: The letter id at each position, of shape `(positions,)`.
        labels: The label at each position, of shape `(positions,)`.
        word_indices: The index in `entries` at each position, of shape `(positions,)`.
        label_phones: The phones of each label.
    """

    entries: list[Entry]
    letter_names: list[str]
    letters: Array
    labels: Array
    word_indices: Array
    label_phones: list[list[str]]

    def read_slot(self, slot: Slot, positions: Array, classes: Array) -> Array:
        """Return the letter id, or its entry in `classes`, at `slot` from each of `positions`; 0 outside the word."""
        neighbours = np.clip(positions + slot.offset, 0, len(self.letters) - 1)
        is_same_word = self.word_indices[neighbours] == self.word_indices[positions]
        letters: Array = np.where(is_same_word, self.letters[neighbours], 0)
        return np.asarray(classes[letters]) if slot.is_class else letters


class LearnedRule(NamedTuple):
    """A spelling rule for one letter.

    Attributes:
        template: The slots of its context; empty for the default rule.
        position: A position in the corpus at which it matches, which gives the slots their values.
        label: The label that it outputs.
    """

    template: Template
    position: int
    label: int


class LetterLearner:
    """The rules for one letter. A later rule takes precedence over an earlier one.

    Attributes:
        positions: The letter's occurrences in the corpus, of shape `(occurrences,)`.
        rules: The rules in the order of learning. The first is the default: the most frequent label.
        rule_indices: The index of the rule that applies at each occurrence.
        is_correct: Whether that rule gives the aligned label at each occurrence.
        gains: For each context id, how many more occurrences would be correct after adding a rule for it.
    """

    def __init__(self, corpus: AlignedCorpus, letter: int, classes: Array) -> None:
        self.positions = np.flatnonzero(corpus.letters == letter)
        self._labels = corpus.labels[self.positions]
        default_label = int(np.bincount(self._labels).argmax())
        self.rules = [LearnedRule((), int(self.positions[0]), default_label)]
        self.rule_indices = np.zeros(len(self.positions), int)
        self.is_correct = self._labels == default_label
        self.gains = np.zeros(1, int)
        if (~self.is_correct).sum() >= 2:
            self._index_contexts(corpus, classes)

    def _index_contexts(self, corpus: AlignedCorpus, classes: Array) -> None:
        """Give each context of each template an id, and compute its most frequent label and its gain."""
        self._context_ids = np.empty((len(_TEMPLATES), len(self.positions)), np.int32)
        best_labels: list[Array] = []
        best_counts = []
        unique_labels, inverse = np.unique(self._labels, return_inverse=True)
        label_count = len(unique_labels)
        context_count = 0
        for template_index, local_ids in enumerate(self._number_contexts(corpus, classes)):
            histogram = np.bincount(local_ids * label_count + inverse, minlength=(local_ids.max() + 1) * label_count)
            counts = histogram.reshape(-1, label_count)
            self._context_ids[template_index] = local_ids + context_count
            context_count += len(counts)
            best_labels.append(unique_labels[counts.argmax(axis=1)])
            best_counts.append(counts.max(axis=1))
        self._best_labels = np.concatenate(best_labels)
        self._template_ends = np.cumsum(list(map(len, best_labels)))
        correct_counts = np.bincount(self._context_ids[:, self.is_correct].ravel(), minlength=context_count)
        self.gains = np.concatenate(best_counts) - correct_counts

    def _number_contexts(self, corpus: AlignedCorpus, classes: Array) -> Iterator[Array]:
        """Yield, for each template, the id of each occurrence's context, counted from 0 within the template."""
        slot_values = {slot: corpus.read_slot(slot, self.positions, classes) for slot in _SLOTS}
        cache: dict[Template, Array] = {(): np.zeros(len(self.positions), np.intp)}

        def compute_ids(template: Template) -> Array:
            if template not in cache:
                # There are few enough pairs of a shorter context and one more letter to number them without sorting.
                pairs = compute_ids(template[:-1]) * (len(corpus.letter_names) + 2) + slot_values[template[-1]]
                cache[template] = np.cumsum(np.bincount(pairs) > 0)[pairs] - 1
            return cache[template]

        return map(compute_ids, _TEMPLATES)

    def add_best_rule(self) -> None:
        """Add the rule with the highest gain, and update the gains of all other contexts."""
        context_id = int(self.gains.argmax())
        template_index = int(np.searchsorted(self._template_ends, context_id, "right"))
        label = int(self._best_labels[context_id])
        matches = np.flatnonzero(self._context_ids[template_index] == context_id)
        is_correct = self._labels[matches] == label
        fixed = matches[is_correct & ~self.is_correct[matches]]
        broken = matches[~is_correct & self.is_correct[matches]]
        np.subtract.at(self.gains, self._context_ids[:, fixed].ravel(), 1)
        np.add.at(self.gains, self._context_ids[:, broken].ravel(), 1)
        self.is_correct[matches] = is_correct
        self.rule_indices[matches] = len(self.rules)
        self.rules.append(LearnedRule(_TEMPLATES[template_index], int(self.positions[matches[0]]), label))
