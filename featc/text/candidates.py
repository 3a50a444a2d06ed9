"""A prefilter for the block `text:`, whose regular expression is too slow to try at every offset of a text.

The filter is a transducer over classes of characters, so one implementation serves a word and a batch. Its states
form a trie of the prefixes of the replaced strings, which restarts with each run of letters. At each character it
emits a bit mask: bit `d` means that a match may start `d` characters earlier.
"""

import unicodedata
from collections.abc import Iterable
from itertools import product
from typing import NamedTuple

import numpy as np

from featc.phonology.code_points import CodePointTable, encode_code_points
from featc.phonology.script import is_mark
from featc.runtime.dispatch import select_backend
from featc.runtime.transducer import Transducer
from featc.utils.arrays import Array, downcast_integers

PREFIX_LENGTH = 4
# The characters of the prefixes share this many trie labels, which bounds the width of the tables.
_LABEL_COUNT = 128

# A run is a sequence of letters of one kind. Any other character is a run by itself. These are also the ids of the
# states outside the trie.
_NO_RUN, _CASED_RUN, _UNCASED_RUN = range(3)
_RUN_KINDS = {"Lu": _CASED_RUN, "Ll": _CASED_RUN, "Lm": _CASED_RUN, "Lo": _UNCASED_RUN}
_HERE = 0b01
_PREVIOUS = 0b10


class _CharacterClass(NamedTuple):
    """All that the filter distinguishes about a character.

    Attributes:
        run_kind: The kind of run that it belongs to.
        is_capital_or_mark: Whether it can occur in a word of capitals.
        is_roman: Whether it is a Roman numeral by itself.
        mask: The bits that it emits in every state.
        label: Its label in the trie, or None if no prefix has it.
    """

    run_kind: int
    is_capital_or_mark: bool
    is_roman: bool
    mask: int
    label: int | None


class CandidateFinder:
    """Finds a superset of the offsets at which the pattern of a `TextReader` matches."""

    def __init__(self, prefixes: Iterable[str], plain_letters: str, free_marks: str, joiners: str) -> None:
        """Build the transducer.

        Args:
            prefixes: Every way to write the first `PREFIX_LENGTH` characters of each replaced string.
            plain_letters: The letters that the spelling reads unchanged.
            free_marks: The combining marks that it reads as letters.
            joiners: The characters that attach a suffix to a number or to a word of capitals.
        """
        self._plain_letters = frozenset(plain_letters)
        self._free_marks = free_marks
        self._joiners = joiners
        prefixes = sorted({prefix[:PREFIX_LENGTH] for prefix in prefixes})
        characters = sorted(set("".join(prefixes)))
        self._labels = {character: index % _LABEL_COUNT for index, character in enumerate(characters)}
        unlabelled = product(range(3), (False, True), (False, True), (0, _HERE, _PREVIOUS, _HERE | _PREVIOUS), [None])
        classes = dict.fromkeys([*map(_CharacterClass._make, unlabelled), *map(self._classify, characters)])
        class_ids = {character_class: index for index, character_class in enumerate(classes)}
        trie = _Trie(list(classes))
        for prefix in prefixes:
            trie.add_prefix([class_ids[self._classify(character)] for character in prefix])
        self._passes = [trie.build_transducer()]
        self._class_ids = CodePointTable(
            lambda character: class_ids[self._classify(character)], np.min_scalar_type(len(classes))
        )

    def find_offsets(self, text: str) -> list[int]:
        """Return the ascending candidate offsets in `text`, which starts and ends with a newline."""
        class_ids = self._class_ids.look_up(encode_code_points(text))
        backend = select_backend(text)
        masks = backend.run_passes(self._passes, class_ids, backward=False)
        if backend.is_all_zero(masks):
            return []
        ends = (masks != 0).nonzero()[0]
        rows, distances = np.unpackbits(masks[ends, None], axis=1, bitorder="little").nonzero()
        return sorted(set((ends[rows] - distances).tolist()))

    def _classify(self, character: str) -> _CharacterClass:
        """Return the properties of `character` that determine where normalization may apply."""
        category = unicodedata.category(character)
        mask = 0
        if character.isdecimal():
            mask = _HERE | _PREVIOUS  # The previous character may be a sign or a decimal separator.
        elif is_mark(character) and character not in self._free_marks:
            mask = _PREVIOUS
        elif character.isalpha() and character not in self._plain_letters:
            mask = _HERE
        if character in self._joiners:
            mask |= _HERE
        run_kind = _CASED_RUN if is_mark(character) else _RUN_KINDS.get(category, _NO_RUN)
        is_capital_or_mark = category == "Lu" or is_mark(character)
        return _CharacterClass(run_kind, is_capital_or_mark, character in "VX", mask, self._labels.get(character))


class _Trie:
    """Builds the filter's tables. Each state is a row over the character classes."""

    def __init__(self, classes: list[_CharacterClass]) -> None:
        self._classes = classes
        self._run_kinds = np.array([character_class.run_kind for character_class in classes])
        self._is_capital_or_mark = np.array([character_class.is_capital_or_mark for character_class in classes])
        self._state_run_kinds = [_NO_RUN, _CASED_RUN, _UNCASED_RUN]
        self._emits = [np.zeros(len(classes), np.uint8) for _ in self._state_run_kinds]
        # The child of a state by a class. The state None is the start of any run.
        self._children: dict[tuple[int | None, int], int] = {}
        for class_id in np.flatnonzero(self._is_capital_or_mark).tolist():
            self._emits[self._get_child(None, class_id)][self._is_capital_or_mark] |= _PREVIOUS

    def add_prefix(self, class_ids: list[int]) -> None:
        """Emit the start of each occurrence of `class_ids`, which is a whole string if below `PREFIX_LENGTH`."""
        state = self._get_child(None, class_ids[0])
        for distance, class_id in enumerate(class_ids[1:], 1):
            is_last = distance == PREFIX_LENGTH - 1
            # Stopping at a capital keeps the combinations of cases from multiplying the states.
            if is_last or self._is_capital_or_mark[class_id] or self._find_run_starts(state)[class_id]:
                self._emits[state][class_id] |= 1 << distance
                return
            state = self._get_child(state, class_id)
        # A replaced string matches only where its last run ends.
        self._emits[state][self._find_run_starts(state)] |= 1 << len(class_ids)

    def build_transducer(self) -> Transducer:
        """Return the tables of the prefixes that have been added."""
        run_starts = np.array([self._find_run_starts(state) for state in range(len(self._emits))])
        start_states = [self._children.get((None, index), kind) for index, kind in enumerate(self._run_kinds.tolist())]
        transitions = np.where(run_starts, start_states, self._run_kinds)
        for (state, class_id), child in self._children.items():
            if state is not None:
                transitions[state, class_id] = child
        emits = np.array(self._emits) | [character_class.mask for character_class in self._classes]
        emits |= (run_starts & [character_class.is_roman for character_class in self._classes]) * _HERE
        return Transducer(downcast_integers(transitions), emits.astype(np.uint8))

    def _find_run_starts(self, state: int) -> Array:
        """Return whether a character of each class starts a new run in `state`."""
        return np.asarray((self._run_kinds != self._state_run_kinds[state]) | (self._run_kinds == _NO_RUN))

    def _get_child(self, state: int | None, class_id: int) -> int:
        if (state, class_id) not in self._children:
            self._children[state, class_id] = len(self._emits)
            self._emits.append(np.zeros(len(self._classes), np.uint8))
            self._state_run_kinds.append(self._classes[class_id].run_kind)
        return self._children[state, class_id]
