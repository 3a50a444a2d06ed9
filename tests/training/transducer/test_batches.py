"""Packed training batches, against the same rows one at a time."""

import jax
import numpy as np
import pytest

from featc.neural.lstm import run_lstm
from featc.training.transducer import loss, network
from featc.training.transducer.alignment import TrainingRows
from featc.training.transducer.batches import pack_batches
from featc.training.transducer.edits import INSERT, SUBSTITUTE
from featc.utils.arrays import Ragged
from tests.training.transducer.helpers import create_random_transducer


def create_rows(row_count, max_length):
    rng = np.random.default_rng(row_count)
    words, answers = (
        Ragged.from_sequences([rng.integers(3, size=rng.integers(max_length)).tolist() for _ in range(row_count)])
        for _ in range(2)
    )
    return TrainingRows.from_columns([words], rng.normal(size=(row_count, 2)), answers)


def score_row(transducer, rows, row):
    """Return the log probability of the aligned edits of one row."""
    parameters = transducer.parameters
    projections = network.project_tokens(parameters, transducer.table)
    tokens = rows.inputs.select(np.array([row])).flat
    edits = type(rows.edits)(*(values[rows.edits.rows == row] for values in rows.edits))
    encodings = network.encode_positions(parameters, projections, network.gather_windows(tokens[:, None]), run_lstm)
    encodings = encodings[edits.input_indices] + rows.other_inputs[row] @ parameters["hidden/other"]
    leads = edits.answer_indices - edits.input_indices
    hidden = network.compute_hidden(projections, encodings, edits.previous, leads, edits.states)
    actions, *writes = network.score_edits(parameters, transducer.table, hidden, tokens[edits.input_indices])
    steps = np.arange(len(hidden))
    write_scores = [
        scores[steps, edits.expected][edits.actions == action].sum()
        for action, scores in zip((SUBSTITUTE, INSERT), writes, strict=True)
    ]
    return actions[steps, edits.actions].sum() + sum(write_scores)


@pytest.mark.slow
@pytest.mark.parametrize(("row_count", "max_length"), [(1, 5), (400, 9), (30, 70)])
def test_packing_keeps_the_loss(monkeypatch, row_count, max_length):
    monkeypatch.setattr(loss, "_SQUARED_ERROR_WEIGHT", 0)
    transducer = create_random_transducer(0, segment_count=3, other_input_count=2)
    rows = create_rows(row_count, max_length)
    no_dropout = np.ones(1 << 16, np.float32)
    constants = loss.TrainingConstants(transducer.table, transducer.table.vectors[:2], no_dropout, no_dropout > 0)
    projections = network.project_tokens(transducer.parameters, transducer.table)
    offsets = np.zeros(loss.DROPOUT_OFFSET_COUNT, np.int32)
    compute_loss = jax.jit(loss.compute_loss)

    batches = pack_batches(rows.inputs, rows.other_inputs, rows.edits, np.random.default_rng(0))

    losses = [compute_loss(transducer.parameters, projections, constants, batch, offsets) for batch in batches]
    assert -sum(losses) == pytest.approx(sum(score_row(transducer, rows, row) for row in range(row_count)), rel=1e-4)
