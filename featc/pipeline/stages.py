"""The stages that take a language's utterance from letters to phonemes. A model is one more stage."""

from dataclasses import dataclass, replace
from typing import Protocol, override

import numpy as np

from featc.phonology.script import Letters
from featc.phonology.symbols import SymbolTable
from featc.pipeline.utterance import NO_INDICES, Step, Utterance, WordError
from featc.runtime.backend import Backend, get_id_set
from featc.runtime.dispatch import select_backend
from featc.runtime.machine import Machine
from featc.runtime.stream import Stream, find_symbol_indices, join_boundaries, splice_stream
from featc.runtime.syllabifier import Syllabifier
from featc.text.word_list import Matches, WordIndex, WordList
from featc.utils.arrays import Array

# The code of the error for a feature change that results in no phoneme.
NO_RULE_RESULT = "no-rule-result"


class Reader(Protocol):
    """Splits text into letters, before the first stage."""

    def read(self, text: str) -> Letters:
        """Return the letters of `text`, which starts and ends with a newline."""


class Stage(Protocol):
    """One transformation of an utterance. Its result for a line must not depend on the other lines."""

    def apply(self, utterance: Utterance) -> Utterance:
        """Return `utterance` after this stage, with a step added if it is being traced."""


class Lexicon(Protocol):
    """A source of listed pronunciations."""

    @property
    def word_list(self) -> WordList:
        """The list whose rows `find_matches` returns."""

    def find_matches(self, letters: Letters) -> tuple[Letters, Matches]:
        """Return `letters` with a pad for each separator inside a listed word, and the listed words."""


@dataclass(frozen=True)
class Spelling(Stage):
    """Turns letters into phonemes: by the lexicon, else by the exceptions, and else by the spelling lines.

    Attributes:
        machine: The compiled spelling lines.
        lexicon: The entries that rules do not change.
        exceptions: The entries that rules may change.
        symbols: The table of the ids that it writes.
    """

    machine: Machine
    lexicon: Lexicon
    exceptions: WordIndex
    symbols: SymbolTable

    @override
    def apply(self, utterance: Utterance) -> Utterance:
        backend = select_backend(utterance.stream.symbols)
        letters, listed = self.lexicon.find_matches(utterance.letters)
        letters, excepted = self.exceptions.find_matches(letters)
        final = listed.select_matches(self.lexicon.word_list.final[listed.rows]) if len(listed.rows) else listed

        source = Stream(letters.ids, utterance.stream.letter_indices)
        unread = _find_unread_letters(source, utterance.symbols, backend)
        if len(unread):
            source = Utterance(letters, utterance.symbols, source, unread).replace_failed_with_pauses().stream
        source = join_boundaries(source, utterance.symbols, backend)
        stream, actions = self.machine.rewrite(source, self.symbols, None, backend)
        step = None if utterance.steps is None else _create_step(self.machine, source, actions, stream)

        for word_list, matches in (self.exceptions.word_list, excepted), (self.lexicon.word_list, final):
            if len(matches.rows):
                replaced_indices = find_symbol_indices(stream, matches.starts, matches.ends)
                stream = splice_stream(stream, replaced_indices, word_list.create_stream(matches))
                step = step and _attribute_to_entries(step, matches, word_list)
        stream = join_boundaries(stream, self.symbols, backend)

        if len(unmatched := _find_unread_letters(stream, self.symbols, backend)):
            unread = np.union1d(unread, unmatched)
        result = Utterance(
            letters,
            self.symbols,
            stream,
            unread,
            utterance.steps,
            lexicon_matches=listed,
            final_matches=final,
            exception_matches=excepted,
        )
        return result.add_step(replace(step, result=stream)) if step else result


def _find_unread_letters(stream: Stream, symbols: SymbolTable, backend: Backend) -> Array:
    """Return the letter index of each unread symbol of `stream`."""
    unread_ids = get_id_set(symbols.unread)
    if not backend.may_contain(stream.symbols, unread_ids):
        return NO_INDICES
    return np.asarray(stream.letter_indices[backend.test_membership(stream.symbols, unread_ids)])


def _attribute_to_entries(step: Step, matches: Matches, word_list: WordList) -> Step:
    """Return `step` with each entry's source line in place of the spelling lines that applied to its word."""
    started_counts = np.searchsorted(matches.starts, step.letter_indices, "right")
    ended_counts = np.searchsorted(matches.ends, step.letter_indices, "right")
    is_unlisted = started_counts == ended_counts
    letter_indices = np.concatenate([step.letter_indices[is_unlisted], matches.starts])
    lines = np.concatenate([step.lines[is_unlisted], word_list.lines[matches.rows]])
    order = np.argsort(letter_indices, kind="stable")
    return replace(step, letter_indices=letter_indices[order].astype(np.int32), lines=lines[order])


@dataclass(frozen=True)
class Rule(Stage):
    """Rewrites phonemes.

    Attributes:
        machine: The compiled rule.
        syllabifier: The language's syllabifier, if it has one.
    """

    machine: Machine
    syllabifier: Syllabifier | None

    @override
    def apply(self, utterance: Utterance) -> Utterance:
        old_stream = utterance.stream
        if utterance.steps is not None:
            result, actions = self.run(utterance)
            if result.unread_indices is not utterance.unread_indices:  # Or the next rule would seem to delete the word.
                result = result.replace_failed_with_pauses()
            return result.add_step(_create_step(self.machine, old_stream, actions, result.stream))
        if not self.machine.may_change(old_stream, utterance.symbols, select_backend(old_stream.symbols)):
            return utterance
        return self.run(utterance)[0]

    def run(self, utterance: Utterance, skips: Array | int = 0) -> tuple[Utterance, Array]:
        """Apply the rule to all but the final entries of a lexicon.

        Args:
            utterance: The input, with a stream of N symbols.
            skips: For an optional rule, the applications to skip at each symbol, `(N,)`.

        Returns:
            The new utterance, with an error wherever the rule has no result; and the action at each symbol of the
            input, `(N,)`.
        """
        stream, actions = self._rewrite_stream(utterance, skips)
        result = utterance.with_stream(stream)
        if self.machine.get_failing_actions(utterance.symbols).ids:
            result = result.add_errors(self._find_errors(utterance, actions))
        return result, actions

    def _find_errors(self, utterance: Utterance, actions: Array) -> dict[int, WordError]:
        """Return an error at each letter of the input `utterance` where one of `actions` has no result."""
        stream = utterance.stream
        symbols = utterance.symbols
        machine = self.machine
        backend = select_backend(stream.symbols)
        failing_actions = machine.get_failing_actions(symbols)
        if not backend.may_contain(actions, failing_actions):
            return {}
        indices = np.flatnonzero(failing_actions.mask.take(actions, mode="clip"))
        # An insertion at a word edge belongs to the adjacent symbol.
        columns = (machine.outputs == symbols.unread).all(axis=1).argmax(axis=1)
        indices += machine.origins[actions[indices], columns[actions[indices]]]
        starts, ends, _ = utterance.final_matches
        indices = np.setdiff1d(indices, find_symbol_indices(stream, starts, ends))
        errors: dict[int, WordError] = {}
        for symbol, letter_index in zip(
            stream.symbols[indices].tolist(), stream.letter_indices[indices].tolist(), strict=True
        ):
            message = f"the rule `{machine.name}` has no result for `{symbols.names[symbol]}` here"
            hint = "correct the input; or declare it `underlying`, and `featc check` shows what the rule lacks"
            errors.setdefault(letter_index, WordError(message, hint, NO_RULE_RESULT))
        return errors

    def _rewrite_stream(self, utterance: Utterance, skips: Array | int) -> tuple[Stream, Array]:
        """Return the new stream and the actions of `run`."""
        old_stream = utterance.stream
        symbols = utterance.symbols
        backend = select_backend(old_stream.symbols)
        starts, ends, _ = utterance.final_matches
        if not len(starts):
            return self.machine.run(old_stream, symbols, self.syllabifier, backend, skips)
        # The final entries serve as context, and are then restored.
        stream, actions = self.machine.rewrite(old_stream, symbols, self.syllabifier, backend, skips)
        if stream is old_stream:
            return stream, actions
        indices = find_symbol_indices(old_stream, starts, ends)
        prosody_bits = None if old_stream.prosody_bits is None else old_stream.prosody_bits[indices]
        entries = Stream(old_stream.symbols[indices], old_stream.letter_indices[indices], prosody_bits)
        stream = splice_stream(stream, find_symbol_indices(stream, starts, ends), entries)
        return join_boundaries(stream, symbols, backend), actions


class NoAbstractPhonemes(Stage):
    """Fails each word that still has an abstract phoneme."""

    @override
    def apply(self, utterance: Utterance) -> Utterance:
        stream = utterance.stream
        symbols = utterance.symbols
        is_abstract = (stream.symbols >= symbols.abstract_ids.start) & (stream.symbols < symbols.abstract_ids.stop)
        errors = {}
        for index in is_abstract.nonzero()[0].tolist():
            message = f"the abstract `{symbols.names[stream.symbols[index]]}` is left here"
            hint = "add a rule that gives it a value in this context"
            errors[int(stream.letter_indices[index])] = WordError(message, hint, code="unresolved-abstract-phoneme")
        return utterance.add_errors(errors)


def _create_step(machine: Machine, source: Stream, actions: Array, result: Stream) -> Step:
    """Return the trace of `machine`, which took `actions` on `source`."""
    lines = machine.lines[actions]
    indices, columns = np.nonzero(lines >= 0)
    origins = indices + machine.origins[actions[indices], -1 if machine.leftward else 0]
    order = np.argsort(origins, kind="stable")
    return Step(machine.name, source.letter_indices[origins[order]], lines[indices, columns][order], result)
