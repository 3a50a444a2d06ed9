"""Code generation: lays the actions of a bimachine out as the arrays of a `Machine`."""

from collections.abc import Sequence
from typing import cast

import numpy as np

from featc import limits
from featc.compiler.automata.bimachine import Action, Bimachine
from featc.compiler.automata.recognizer import SizeLimitError
from featc.compiler.rules.lowering import LoweredOutput, LoweredRule
from featc.compiler.scopes.inventory import NO_PHONEME
from featc.compiler.scopes.view import SYLLABLE_TONE_SHIFT, ProsodyView
from featc.phonology.prosody import POSITION_COUNT
from featc.phonology.symbols import SymbolTable
from featc.runtime.machine import NO_SOURCE_OFFSET, Machine, ProsodicInput, ProsodyChanges
from featc.runtime.transducer import Transducer
from featc.utils.arrays import Array, downcast_integers

# An output with the id of its action, and its column in reading order.
_Cell = tuple[int, int, LoweredOutput]


def build_machine(name: str, rule: LoweredRule, bimachine: Bimachine, is_reachable: Array) -> Machine:
    """Build the run-time tables of a rule.

    Args:
        name: The rule's name.
        rule: Its lowered form.
        bimachine: Its bimachine.
        is_reachable: The states of the rewrite transducer to keep, of shape `(states,)`.

    Returns:
        The machine, without the sets that the rule names.

    Raises:
        SizeLimitError: If the table of outputs is too large.
    """
    lookahead, rewrite_transducer, actions = bimachine.build_transducers(is_reachable)
    leftward = rule.direction == "leftward"
    rows = [_list_outputs(action, leftward) for action in actions]
    width = max(1, *map(len, rows))
    cells = [
        (action_id, width - 1 - column if leftward else column, output)
        for action_id, row in enumerate(rows)
        for column, output in enumerate(row)
    ]
    origins, offsets = np.zeros((2, len(rows), width), np.int8)
    for action_id, column, output in cells:
        origins[action_id, column] = output.origin_offset
        offsets[action_id, column] = output.source_offset
    prosodic_input = _build_prosodic_input(rule.view, rule.partition.class_ids)
    if prosodic_input is None:  # Fold the class lookup into the lookahead, which then reads symbol ids directly.
        class_ids = rule.partition.class_ids[:, 0]
        lookahead = Transducer(lookahead.transitions.take(class_ids, axis=1), lookahead.emits.take(class_ids, axis=1))
    has_prosody = not rule.is_spelling and rule.output_symbols.value_marks
    break_flags = np.array([action.break_flags for action in actions], np.uint8)
    return Machine(
        name,
        leftward=leftward,
        deletes=any(not action.rewritten or action.break_flags for action in actions),
        lookahead_transducer=lookahead,
        rewrite_transducer=rewrite_transducer,
        outputs=_build_output_table(cells, len(rows), width, rule.output_symbols),
        origins=origins,
        lines=np.array([action.line_ids for action in actions], np.int32),
        offsets=offsets if offsets.any() else None,
        input=prosodic_input,
        values=_build_prosody_changes(cells, len(rows), width) if has_prosody else None,
        optional=bimachine.variant_count > 1,
        is_skipped=_mask_skipped_inputs(rule) if rule.view.hidden_labels else None,
        break_flags=break_flags if break_flags.any() else None,
    )


def _mask_skipped_inputs(rule: LoweredRule) -> Array:
    """Return whether `rule` skips each input of its lookahead pass, which is a class if it sees prosody."""
    alphabet = rule.partition.alphabet
    is_skipped = np.isin(np.arange(alphabet.size), list(alphabet.boundaries))
    return is_skipped if rule.view.properties else is_skipped[rule.partition.class_ids[:, 0]]


def _list_outputs(action: Action, leftward: bool) -> list[LoweredOutput]:
    """Return the outputs of `action` in scan order, with each inserted symbol attributed to a letter."""
    inserted = cast(Sequence[LoweredOutput], action.inserted)
    rewritten = cast(Sequence[LoweredOutput], action.rewritten)
    if action.at_word_edge:  # The insertion belongs to the word, not to the edge.
        origin_offset = 1 if leftward else -1
    elif leftward or not rewritten:  # In reading order, a leftward insertion follows the current symbol.
        origin_offset = 0
    else:
        origin_offset = rewritten[0].origin_offset
    return [*(output._replace(origin_offset=origin_offset) for output in inserted), *rewritten]


def _build_prosodic_input(view: ProsodyView, class_ids: Array) -> ProsodicInput | None:
    """Return the tables that map a symbol with its position and prosody to its class, if the rule sees prosody."""
    if not view.properties or not view.prosody:
        return None
    syllable_tones = range(len(view.prosody.tones) + 1 if view.has_vowel_tones else 1)
    values = [tone << SYLLABLE_TONE_SHIFT | bits for tone in syllable_tones for bits in range(view.prosody.value_count)]
    annotation_ids = [
        [view.annotation_ids.get(view.project_annotation(position, value), 0) for value in values]
        for position in range(POSITION_COUNT)
    ]
    return ProsodicInput(downcast_integers(annotation_ids), downcast_integers(class_ids))


def _build_output_table(cells: Sequence[_Cell], action_count: int, width: int, symbols: SymbolTable) -> Array:
    """Return the symbols to write, of shape `(actions, source symbols, width)`. If all are constant, axis 1 is 1."""
    source_count = symbols.size if any(output.symbol is None for *_, output in cells) else 1
    if action_count * source_count * width > limits.MAX_TABLE_CELLS:
        raise SizeLimitError
    table = np.full((action_count, source_count, width), symbols.pad, np.min_scalar_type(len(symbols.names)))
    for action_id, column, output in cells:
        if output.symbol is not None:
            table[action_id, :, column] = output.symbol
        else:
            results = np.array(output.change.results) if output.change else np.arange(source_count)
            table[action_id, :, column] = np.where(results == NO_PHONEME, symbols.unread, results)
    return table


def _build_prosody_changes(cells: Sequence[_Cell], action_count: int, width: int) -> ProsodyChanges:
    """Return the prosody tables for `action_count` actions of `width` outputs, filled from `cells`."""
    max_sources = max(1, *(len(output.prosody_offsets) for *_, output in cells))
    source_offsets = np.zeros((action_count, width, max_sources), np.int8)
    masks, bits = np.zeros((2, action_count, width), np.uint8)
    cleared_masks = np.zeros(action_count, np.uint8)
    for action_id, column, output in cells:
        source_offsets[action_id, column] = NO_SOURCE_OFFSET
        source_offsets[action_id, column, : len(output.prosody_offsets)] = output.prosody_offsets
        masks[action_id, column] = output.prosody_mask
        bits[action_id, column] = output.prosody_bits
        if output.clears_syllable:
            cleared_masks[action_id] = output.prosody_mask
    return ProsodyChanges(source_offsets, masks, bits, cleared_masks)
