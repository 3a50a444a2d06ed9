"""A rule as integer tables, and the one implementation that applies it on every backend.

A rule is a bimachine. The lookahead pass runs against the rule's direction, and gives each symbol a key that encodes
the symbol and the context ahead of it. The rewrite pass maps each key to an action, which writes a few symbols.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from featc.phonology.prosody import TONE_SHIFT
from featc.phonology.symbols import UNREAD_OFFSET, SymbolTable
from featc.runtime.association import Associator, get_associator
from featc.runtime.backend import Backend, IdSet
from featc.runtime.breaks import blank_removed_breaks
from featc.runtime.inheritance import Inheritance
from featc.runtime.nucleus_changes import find_nucleus_changes
from featc.runtime.stream import Stream, join_boundaries
from featc.runtime.syllabifier import Syllabifier
from featc.runtime.transducer import Transducer
from featc.utils.arrays import AnyArray, Array

# At each symbol, an optional rule can skip its insertion, its rewrite, or both. `SKIPS` counts the combinations.
SKIP_INSERTION = 1
SKIP_REWRITE = 2
SKIPS = 4
NO_SOURCE_OFFSET = 127


@dataclass(frozen=True, eq=False)
class ProsodicInput:
    """The input alphabet of a rule that refers to syllables, stress or tone.

    Attributes:
        annotations: `(syllable positions, prosody bits)`: the id of what the rule distinguishes about each pair.
            If it tells a vowel's tone from its syllable's, the second axis is repeated for each tone of the syllable.
        letters: `(symbols, annotations)`: the input of the lookahead pass for each pair.
    """

    annotations: Array
    letters: Array

    @cached_property
    def reads_prosody_bits(self) -> bool:
        """Whether the input depends on stress or tone, and not only on the syllable position."""
        return bool((self.annotations != self.annotations[:, :1]).any())

    def compute_inputs(self, stream: Stream, associator: Associator, backend: Backend) -> AnyArray:
        """Return the lookahead pass's inputs `(N,)` for a syllabified `stream`, by `associator` on `backend`."""
        dtype = np.promote_types(np.uint16, np.min_scalar_type(self.annotations.size))
        cells = stream.syllable_positions.astype(dtype) * self.annotations.shape[1]
        if self.reads_prosody_bits and stream.prosody_bits is not None:
            bits = associator.spread_prosody(stream.prosody_bits, stream.syllable_positions, backend)
            value_count = associator.syllabifier.value_count
            if self.annotations.shape[1] > value_count:
                cells += (bits >> TONE_SHIFT).astype(dtype) * value_count
                bits = associator.compute_visible_bits(stream, bits, backend)
            cells += bits
        annotations = backend.take(self.annotations.ravel(), cells)
        cells = stream.symbols.astype(np.min_scalar_type(self.letters.size)) * self.letters.shape[1] + annotations
        return backend.take(self.letters.ravel(), cells)


@dataclass(frozen=True, eq=False)
class ProsodyChanges:
    """How a rule sets the stress and tone of its outputs, for A actions with up to W outputs each.

    Attributes:
        source_offsets: `(A, W, K)`: the offsets of the symbols from which an output inherits. It merges their
            values, and the first tone takes precedence. `NO_SOURCE_OFFSET` is padding.
        replaced: `(A, W)`: the mask of the inherited bits that are then overwritten.
        bits: `(A, W)`: their new values.
        clears: `(A,)`: the mask of the bits that an action first clears in its whole syllable.
    """

    source_offsets: Array
    replaced: Array
    bits: Array
    clears: Array

    @cached_property
    def has_offsets(self) -> bool:
        """Whether any output inherits from other symbols than its own, or from none."""
        return bool(self.source_offsets.any())

    @cached_property
    def replaces_bits(self) -> bool:
        """Whether any action overwrites stress or tone."""
        return bool(self.replaced.any())

    @cached_property
    def sets_bits(self) -> bool:
        """Whether any action can give stress or tone to a stream that has none."""
        return bool(self.bits.any())

    @cached_property
    def clears_bits(self) -> bool:
        """Whether any action clears stress or tone in a whole syllable."""
        return bool(self.clears.any())


class _Triggers(NamedTuple):
    """The actions that can change a stream, the symbols at which a rule can take one, and the actions that fail."""

    actions: IdSet
    symbols: IdSet
    failing_actions: IdSet


@dataclass(frozen=True, eq=False)
class Machine:
    """The tables of a rule with A actions, each with up to W outputs in reading order.

    Attributes:
        name: The name of the rule.
        leftward: Whether the rewrite pass runs from right to left.
        deletes: Whether any action writes no symbol.
        lookahead_transducer: Maps inputs to keys.
        rewrite_transducer: Maps keys to actions. For an optional rule, its input is `key * SKIPS + skips`.
        outputs: `(A, S, W)`: the padded symbols that an action writes, given the symbol that it copies or changes.
            S is 1 if no output depends on a symbol. An action that has no result writes the unread symbol.
        origins: `(A, W)`: the offset of the symbol whose letter an output belongs to.
        lines: `(A, 2)`: the source lines of an action's insertion and of its rewrite, or -1.
        offsets: `(A, W)`: the offset of the symbol that an output copies or changes, not counting morpheme and
            syllable boundaries, nor phonemes outside the tier; or None if all are 0.
        input: The input alphabet, or None if the inputs are the symbol ids.
        values: The changes of stress and tone, or None if the language has neither.
        optional: Whether applications may be skipped.
        set_names: The source text of each set of phonemes that the rule uses.
        sets: The members of those sets, as rows of packed bits.
        pairs: `(N, 4)`: a source line, a symbol that it replaces, the result, and 1 if the rule is lenient and
            dependent features decide that result; or None if there is no such pair.
        is_skipped: For a rule on a tier, whether each input of the lookahead pass is a boundary or outside the tier.
        break_flags: `(A,)`: the sides of its symbol on which an action removes written breaks, or None if none does.
    """

    name: str
    leftward: bool
    deletes: bool
    lookahead_transducer: Transducer
    rewrite_transducer: Transducer
    outputs: Array
    origins: Array
    lines: Array
    offsets: Array | None = None
    input: ProsodicInput | None = None
    values: ProsodyChanges | None = None
    optional: bool = False
    set_names: tuple[str, ...] = ()
    sets: Array | None = None
    pairs: Array | None = None
    is_skipped: Array | None = None
    break_flags: Array | None = None

    @cached_property
    def keeps_symbols(self) -> bool:
        """Whether the rule changes nothing but stress and tone."""
        _, symbol_count, width = self.outputs.shape
        if width > 1 or symbol_count == 1 or self.offsets is not None or self.break_flags is not None:
            return False
        return bool((self.outputs[..., 0] == np.arange(symbol_count)).all())

    def may_change(self, stream: Stream, symbols: SymbolTable, backend: Backend) -> bool:
        """Return false only if `backend` finds none of the `symbols` in `stream` at which the rule can act."""
        return backend.may_contain(stream.symbols, self._get_triggers(symbols.pad).symbols)

    def get_failing_actions(self, symbols: SymbolTable) -> IdSet:
        """Return the actions of a rule over `symbols` whose feature change results in no phoneme."""
        return self._get_triggers(symbols.pad).failing_actions

    def run(
        self,
        stream: Stream,
        symbols: SymbolTable,
        syllabifier: Syllabifier | None,
        backend: Backend,
        skips: AnyArray = 0,
    ) -> tuple[Stream, AnyArray]:
        """Apply the rule, and merge the word boundaries around each word that it deletes.

        Args:
            stream: The input, of N symbols.
            symbols: The table of the ids that the rule writes.
            syllabifier: The language's syllabifier, if it has one.
            backend: The backend of the arrays.
            skips: For an optional rule, the `SKIP_INSERTION` and `SKIP_REWRITE` flags of each symbol, `(N,)`.

        Returns:
            The new stream, and the action at each symbol of the input, `(N,)`.
        """
        result, actions = self.rewrite(stream, symbols, syllabifier, backend, skips)
        if self.deletes and result.symbols is not stream.symbols:
            result = join_boundaries(result, symbols, backend)
        return result, actions

    def rewrite(
        self,
        stream: Stream,
        symbols: SymbolTable,
        syllabifier: Syllabifier | None,
        backend: Backend,
        skips: AnyArray = 0,
    ) -> tuple[Stream, AnyArray]:
        """Apply the rule, and leave the word boundaries around a deleted word adjacent.

        Args:
            stream: The input, of N symbols.
            symbols: The table of the ids that the rule writes.
            syllabifier: The language's syllabifier, if it has one.
            backend: The backend of the arrays.
            skips: For an optional rule, the `SKIP_INSERTION` and `SKIP_REWRITE` flags of each symbol, `(N,)`.

        Returns:
            The new stream, and the action at each symbol of the input, `(N,)`.
        """
        inputs = stream.symbols
        if self.input and syllabifier:
            stream = syllabifier.syllabify(stream, backend)
            inputs = self.input.compute_inputs(stream, get_associator(syllabifier, symbols.prosody), backend)
        actions = self._compute_actions(inputs, skips, backend)
        if not backend.may_contain(actions, self._get_triggers(symbols.pad).actions):
            return stream, actions
        return self._apply_actions(stream, inputs, actions, symbols, syllabifier, backend), actions

    def _compute_actions(self, inputs: AnyArray, skips: AnyArray, backend: Backend) -> AnyArray:
        if not self.optional:
            passes = (self.lookahead_transducer, self.rewrite_transducer)
            return backend.run_passes(passes, inputs, backward=not self.leftward)
        keys = backend.run_passes([self.lookahead_transducer], inputs, backward=not self.leftward)
        keys = keys.astype(np.int32) * SKIPS + skips
        return backend.run_passes([self.rewrite_transducer], keys, backward=self.leftward)

    def _apply_actions(
        self,
        stream: Stream,
        inputs: AnyArray,
        actions: AnyArray,
        symbols: SymbolTable,
        syllabifier: Syllabifier | None,
        backend: Backend,
    ) -> Stream:
        """Return the result of `actions`, one id for each symbol of `stream`, which the rule has read as `inputs`."""
        _, symbol_count, width = self.outputs.shape
        new_symbols = stream.symbols
        if not self.keeps_symbols:
            if self.break_flags is not None:  # A copy of the pad is padding, and is removed with it.
                flags = backend.take(self.break_flags, actions)
                new_symbols = blank_removed_breaks(new_symbols, flags, symbols, backend)
            rows = actions
            if symbol_count > 1:
                rows = backend.take(self._first_output_rows, actions) + new_symbols
            new_symbols = backend.take(self.outputs.reshape(-1, width), rows).ravel()
        kept_indices = None
        if width > 1 or self.deletes:
            new_symbols, kept_indices = backend.compress(new_symbols, new_symbols != symbols.pad)
        is_skipped = None if self.is_skipped is None else backend.take(self.is_skipped, inputs)
        alignment = _Alignment(stream, actions, width, kept_indices, symbols, backend, is_skipped)
        if self._moves_letters:
            origins = alignment.input_indices + alignment.look_up_outputs(self.origins)
            letter_indices = backend.take(stream.letter_indices, origins)
        else:
            letter_indices = alignment.gather_inputs(stream.letter_indices)
        if self.offsets is not None:
            copied_symbols = alignment.gather_at_offsets(stream.symbols, alignment.look_up_outputs(self.offsets))
            cells = alignment.output_cells * symbol_count + copied_symbols
            copies = backend.take(self.outputs.transpose(0, 2, 1).ravel(), cells)
            new_symbols = backend.xp.where(new_symbols == symbols.pad, new_symbols, copies)
        result = Stream(new_symbols, letter_indices, None, stream.syllable_positions if self.keeps_symbols else None)
        if not (self.values and syllabifier and (stream.prosody_bits is not None or self.values.sets_bits)):
            return result
        nucleus_changes = self._get_nucleus_changes(symbols, syllabifier)
        is_change = nucleus_changes.ids and not backend.is_all_zero(backend.take(nucleus_changes.mask, actions))
        associator = get_associator(syllabifier, symbols.prosody)
        return _add_prosody_bits(result, self.values, alignment, associator, changes_nuclei=bool(is_change))

    @cached_property
    def _nucleus_changes_by_syllabifier(self) -> dict[Syllabifier, IdSet]:
        return {}

    def _get_nucleus_changes(self, symbols: SymbolTable, syllabifier: Syllabifier) -> IdSet:
        if syllabifier not in self._nucleus_changes_by_syllabifier:
            is_change = find_nucleus_changes(self, self._find_action_inputs(), symbols, syllabifier)
            self._nucleus_changes_by_syllabifier[syllabifier] = IdSet(np.flatnonzero(is_change).tolist())
        return self._nucleus_changes_by_syllabifier[syllabifier]

    def _find_action_inputs(self) -> Array:
        """Return whether the rule can take each action at each symbol, `(A, symbols)`."""
        action_table = self.rewrite_transducer.emits
        has_key = np.zeros((len(self.outputs), action_table.shape[1]), bool)
        has_key[action_table, np.arange(action_table.shape[1])] = True
        if self.optional:
            has_key = has_key.reshape(len(has_key), -1, SKIPS).any(axis=2)
        has_input = np.zeros((len(has_key), self.lookahead_transducer.emits.shape[1]), bool)
        for keys in self.lookahead_transducer.emits:
            has_input |= has_key[:, keys]
        return has_input[:, self.input.letters].any(axis=2) if self.input else has_input

    @cached_property
    def _first_output_rows(self) -> Array:
        """For each action, its first row in `outputs` reshaped to `(A * S, W)`."""
        action_count, symbol_count, _ = self.outputs.shape
        return np.asarray(np.arange(action_count) * symbol_count, np.min_scalar_type(self.outputs.size))

    @cached_property
    def _moves_letters(self) -> bool:
        return bool(self.origins.any())

    @cached_property
    def _triggers_by_pad(self) -> dict[int, _Triggers]:
        return {}

    def _get_triggers(self, pad: int) -> _Triggers:
        if pad not in self._triggers_by_pad:
            self._triggers_by_pad[pad] = self._find_triggers(pad)
        return self._triggers_by_pad[pad]

    def _find_triggers(self, pad: int) -> _Triggers:
        is_active_action = ~self._find_identity_actions(pad)
        is_active_key = is_active_action[self.rewrite_transducer.emits].any(axis=0)
        if self.optional:
            is_active_key = is_active_key.reshape(-1, SKIPS).any(axis=1)
        is_trigger = is_active_key[self.lookahead_transducer.emits].any(axis=0)
        if self.input:
            is_trigger = is_trigger[self.input.letters].any(axis=1)
        is_failing_action = (self.outputs == pad + UNREAD_OFFSET).all(axis=1).any(axis=1)
        masks = (is_active_action, is_trigger, is_failing_action)
        return _Triggers(*(IdSet(np.flatnonzero(mask).tolist()) for mask in masks))

    def _find_identity_actions(self, pad: int) -> Array:
        """Return whether each action copies any symbol with its letter, stress and tone, and writes nothing else."""
        action_count, symbol_count, width = self.outputs.shape
        if symbol_count == 1:
            return np.zeros(action_count, bool)
        column = width - 1 if self.leftward else 0
        identity = np.full((symbol_count, width), pad)
        identity[:, column] = np.arange(symbol_count)
        differences = [self.outputs != identity, self.origins]
        differences += [table for table in (self.offsets, self.break_flags) if table is not None]
        if changes := self.values:
            source_offsets = changes.source_offsets[:, column]
            differences += [changes.replaced, changes.bits, changes.clears]
            differences += [source_offsets[:, :1], source_offsets[:, 1:] != NO_SOURCE_OFFSET]
        return ~np.any([table.reshape(action_count, -1).any(axis=1) for table in differences], axis=0)


class _Alignment:
    """Maps each symbol that a rule writes to the input symbol and the action that produced it.

    `kept_indices` are the indices of the outputs that are not padding, among the `width` outputs of each input
    symbol. It is None if each input symbol has exactly one output. `is_skipped` is whether a rule on a tier skips each
    input symbol, or None for any other rule.
    """

    def __init__(
        self,
        stream: Stream,
        actions: AnyArray,
        width: int,
        kept_indices: AnyArray,
        symbols: SymbolTable,
        backend: Backend,
        is_skipped: AnyArray,
    ) -> None:
        self.stream = stream
        self.actions = actions
        self.width = width
        self.kept_indices = kept_indices
        self.symbols = symbols
        self.backend = backend
        self.is_skipped = is_skipped
        self._kept_input_indices = kept_indices if width == 1 else kept_indices // width

    @property
    def input_indices(self) -> AnyArray:
        """For each output, the index of the input symbol whose action wrote it."""
        return self.backend.xp.arange(len(self.actions)) if self.kept_indices is None else self._kept_input_indices

    @cached_property
    def output_cells(self) -> AnyArray:
        """For each output, its index in a flattened table `(A, W)`."""
        actions = self.gather_inputs(self.actions).astype(np.int32)
        return actions if self.width == 1 else actions * self.width + self.kept_indices % self.width

    def look_up_outputs(self, table: Array) -> AnyArray:
        """Return the entry of `table` `(A, W)` for each output."""
        return self.backend.take(table.ravel(), self.output_cells)

    def gather_inputs(self, array: AnyArray) -> AnyArray:
        """Return, for each output, the item of `array` at its input symbol."""
        return array if self.kept_indices is None else self.backend.take(array, self._kept_input_indices)

    def gather_at_offsets(self, array: AnyArray, offsets: AnyArray) -> AnyArray:
        """Return, for each output, the item of `array` at one of `offsets`, which do not count skipped symbols."""
        backend = self.backend
        if self.is_skipped is not None:
            is_counted = ~self.is_skipped
        elif self.symbols.boundaries:
            is_counted = self.stream.symbols < self.symbols.boundary_ids.start
        else:
            return backend.take(array, self.input_indices + offsets)
        xp = backend.xp
        _, counted_indices = backend.compress(self.stream.symbols, is_counted)
        counts = self.gather_inputs(is_counted.cumsum())
        ranks = xp.where(offsets > 0, counts - 1, counts - self.gather_inputs(is_counted)) + offsets
        return backend.take(array, xp.where(offsets == 0, self.input_indices, backend.take(counted_indices, ranks)))


def _add_prosody_bits(
    result: Stream, changes: ProsodyChanges, alignment: _Alignment, associator: Associator, *, changes_nuclei: bool
) -> Stream:
    """Return `result` with its stress and tone in normal form, which only `changes_nuclei` can have disturbed."""
    stream = alignment.stream
    backend = alignment.backend
    old_bits = stream.prosody_bits
    if old_bits is None:
        old_bits = backend.xp.zeros(len(stream.symbols), np.uint8)
    elif changes.clears_bits:
        clear_mask = backend.take(changes.clears, alignment.actions)
        old_bits = old_bits & ~associator.spread_mask(clear_mask, stream.syllable_positions, backend)
    has_complex_nuclei = associator.syllabifier.has_complex_nuclei
    inheritance = None
    if changes.has_offsets or (changes_nuclei and alignment.kept_indices is not None):
        inheritance = _find_inheritance(changes, alignment)
        if changes_nuclei and has_complex_nuclei:
            old_bits = inheritance.keep_deleted_values(stream._replace(prosody_bits=old_bits), associator)
        new_bits = inheritance.merge_sources(old_bits, associator)
    else:
        new_bits = alignment.gather_inputs(old_bits)
    replaced_mask = None
    if changes.replaces_bits:
        replaced_mask = alignment.look_up_outputs(changes.replaced)
        new_bits = new_bits & ~replaced_mask
    if changes_nuclei and inheritance:
        new_bits = inheritance.remove_repeated_stress(new_bits)
    if changes.sets_bits:
        new_bits = new_bits | alignment.look_up_outputs(changes.bits)
    result = result._replace(prosody_bits=new_bits)
    if not changes_nuclei:
        return result
    if replaced_mask is None or not has_complex_nuclei:
        return associator.normalize_stream(result, backend)
    if inheritance:
        replaced_mask = replaced_mask * inheritance.find_sole_heirs()
    return associator.normalize_stream(result, backend, replaced_mask)


def _find_inheritance(changes: ProsodyChanges, alignment: _Alignment) -> Inheritance:
    """Return the input symbols from which each output inherits its stress and tone."""
    xp = alignment.backend.xp
    input_count = len(alignment.actions)
    sources = []
    for table in changes.source_offsets.transpose(2, 0, 1):
        offsets = alignment.look_up_outputs(table)
        indices = alignment.input_indices
        if ((table != 0) & (table != NO_SOURCE_OFFSET)).any():
            indices = alignment.gather_at_offsets(xp.arange(input_count), offsets)
        sources.append(xp.where(offsets == NO_SOURCE_OFFSET, input_count, indices))
    return Inheritance(sources, input_count, alignment.backend)
