"""Partitions symbols into the classes that a rule distinguishes (alphabet compression).

A rule's automata are therefore as small for 800 phonemes as for 20.
"""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence

import numpy as np

from featc.compiler.automata.patterns import UNREAD, Alphabet
from featc.compiler.scopes.view import Annotation, ProsodyView
from featc.phonology.prosody import EDGE_AFTER, EDGE_BEFORE
from featc.phonology.symbols import SymbolTable
from featc.utils.arrays import Array


def compute_signatures(label_sets: Iterable[frozenset[int]], view: ProsodyView) -> list[tuple[int, ...]]:
    """Return a signature for each symbol of `view`. Two differ if its tier or one of `label_sets` separates them."""
    memberships: list[list[int]] = [[] for _ in range(view.symbol_count)]
    for set_index, labels in enumerate({view.hidden_labels, *label_sets}):
        offset = set_index * len(view.annotation_ids)
        for label in sorted(labels) if view.properties else labels:
            memberships[label % view.symbol_count].append(offset + label // view.symbol_count)
    return list(map(tuple, memberships))


class SymbolPartition:
    """The symbol classes of one rule. A class is a group of equivalent symbols with one annotation.

    Args:
        symbols: The symbols that the rule reads.
        view: The prosodic properties that it sees.
        signatures: For each symbol, a value that equivalent phonemes share. Marks and boundaries are never grouped.

    Attributes:
        class_ids: The class of each label, of shape `(symbols, annotations)`.
        representatives: One symbol of each class.
        annotations: The annotation of each class.
        alphabet: The classes, as the automata need them.
    """

    def __init__(self, symbols: SymbolTable, view: ProsodyView, signatures: Sequence[Hashable]) -> None:
        self._view = view
        groups: dict[Hashable, list[int]] = defaultdict(list)
        for symbol, signature in enumerate(signatures):
            if is_phoneme(symbol, symbols):
                groups["phoneme", signature].append(symbol)
            elif symbol > symbols.unread:
                groups[symbol].append(symbol)
        annotation_count = len(view.annotation_ids)
        self.class_ids: Array = np.empty((symbols.size, annotation_count), np.int32)
        # The four reserved symbols have one class each, whatever their annotation.
        self.representatives = list(range(symbols.pad, symbols.unread + 1))
        self.class_ids[self.representatives] = np.arange(UNREAD + 1)[:, None]
        self.annotations: list[Annotation] = [(EDGE_BEFORE | EDGE_AFTER, 0)] * len(self.representatives)
        for group in groups.values():
            self.class_ids[group] = len(self.representatives) + np.arange(annotation_count)
            self.representatives += [group[0]] * annotation_count
            self.annotations += view.annotation_ids
        self._class_by_label = self.class_ids.T.ravel().tolist()
        self._class_sets: dict[frozenset[int], frozenset[int]] = {}
        unreserved = range(UNREAD + 1, len(self.representatives))
        boundaries = frozenset(i for i in unreserved if self.representatives[i] in symbols.boundary_ids)
        self.alphabet = Alphabet(
            len(self.representatives),
            boundaries=boundaries | self.classify_labels(view.hidden_labels),
            edge_before=frozenset(i for i in unreserved if self.annotations[i][0] & EDGE_BEFORE),
            edge_after=frozenset(i for i in unreserved if self.annotations[i][0] & EDGE_AFTER),
        )

    def classify_labels(self, labels: frozenset[int]) -> frozenset[int]:
        """Return the classes of `labels`."""
        if labels not in self._class_sets:
            self._class_sets[labels] = frozenset([self._class_by_label[label] for label in labels])
        return self._class_sets[labels]

    def get_class(self, symbol: int, annotation: Annotation) -> int:
        """Return the class of `symbol` with the visible part of `annotation`."""
        return int(self.class_ids[symbol, self._view.annotation_ids[self._view.project_annotation(*annotation)]])


def is_phoneme(symbol: int, symbols: SymbolTable) -> bool:
    """Return whether `symbol` is a phoneme of `symbols`, abstract or not."""
    return symbol < symbols.pad or symbol in symbols.abstract_ids
