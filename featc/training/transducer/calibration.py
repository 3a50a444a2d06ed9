"""Sets the prior of the segments that a transducer's training never showed."""

from dataclasses import replace

import numpy as np

from featc.training.transducer import network
from featc.training.transducer.alignment import Edits, TrainingRows
from featc.training.transducer.edits import IMPOSSIBLE, INSERT, SUBSTITUTE
from featc.training.transducer.lattice import pad_rows, split_batches
from featc.training.transducer.transducer import Transducer
from featc.utils.arrays import Array

# The least difference of log probability by which an unseen token loses.
_MARGIN = 3


def calibrate_unseen_tokens(transducer: Transducer, rows: TrainingRows, seen_tokens: Array) -> Transducer:
    """Lower the prior of each unseen token just enough that it beats no learned segment in a training row.

    Training cannot do this: a loss that pushes outputs away from these tokens stops the network from ever writing them.

    Args:
        transducer: The trained network.
        rows: Its training rows.
        seen_tokens: The tokens of those rows.

    Returns:
        The transducer with new `write_offsets`.
    """
    table = transducer.table
    if (np.delete(table.write_offsets, seen_tokens) < IMPOSSIBLE / 2).all():
        return transducer
    inputs = rows.inputs
    is_write = np.isin(rows.edits.actions, (SUBSTITUTE, INSERT))
    writes = Edits(*(values[is_write] for values in rows.edits))
    excesses = np.zeros_like(table.write_offsets)
    for batch_rows in split_batches(
        inputs.lengths, (inputs.lengths + rows.answers.lengths) * transducer.values_per_step
    ):
        batch_rows = np.sort(batch_rows)
        is_in_batch = np.isin(writes.rows, batch_rows)
        edits = Edits(*(values[is_in_batch] for values in writes))
        edits = edits._replace(rows=np.searchsorted(batch_rows, edits.rows))
        scores = _score_writes(transducer, pad_rows(inputs, batch_rows), rows.other_inputs[batch_rows], edits)
        expected_scores = np.take_along_axis(scores, edits.expected[:, None], axis=1)
        is_learned = expected_scores[:, 0] >= scores[:, seen_tokens].max(axis=1)
        excesses = np.maximum(excesses, (scores - expected_scores + _MARGIN)[is_learned].max(axis=0, initial=0))
    excesses[seen_tokens] = 0
    return replace(transducer, table=table._replace(write_offsets=table.write_offsets - excesses))


def _score_writes(transducer: Transducer, inputs: Array, other_inputs: Array, edits: Edits) -> Array:
    """Return the `(edits, V)` log probability of each token, given the action of each of `edits`."""
    positions = (edits.rows, edits.input_indices)
    encodings = transducer.encode_rows(inputs, other_inputs)[positions]
    leads = edits.answer_indices - edits.input_indices
    hidden = network.compute_hidden(transducer.projections, encodings, edits.previous, leads, edits.states)
    _, substitutions, insertions = network.score_edits(
        transducer.parameters, transducer.table, hidden, inputs[positions]
    )
    return np.asarray(np.where(edits.actions[:, None] == INSERT, insertions, substitutions))
