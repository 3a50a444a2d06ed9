"""The scores of predictions whose width differs from that of the targets."""

import pytest

from featc.phonology.splits import Part
from featc.training.columns.column_runs import ColumnJob
from featc.training.columns.dataset import read_dataset
from featc.training.columns.padding import pad_to_width
from featc.training.columns.scoring import Scorer
from featc.training.columns.splitter import Splitter
from featc.training.overrides import override_task
from tests.training.helpers import compile_task


def score_words(predicted, *, width=0, declarations=""):
    """Return the outcome of the answers `predicted` for the test targets `kal` and `silme`."""
    language = compile_task("predict y from x", "systems s", declarations=f"system s extends binary:\n  {declarations}")
    task = override_task(language, "t", [("at", "at")], test=[("ek", "kal"), ("ip", "silme")])
    splitter = Splitter(read_dataset(language, task), language.get_segments())
    job = ColumnJob(system="s", template="none", hidden=0, seed=1, part=Part())
    pad = splitter.segments.pad
    ids = language.encoder.segment(["at", *predicted]).sequences.to_padded(pad)
    scorer = Scorer(splitter, job, splitter.split_rows(1, job.part))
    return scorer.create_outcome(pad_to_width(ids, width, pad), {}, {"steps": 0, "converged": True, "size": 0})


@pytest.mark.parametrize(
    ("predicted", "accuracy", "edit_count"),
    [(["kal", "sil"], 0.5, 2), (["kal", "silmemek"], 0.5, 3), (["akal", "ilme"], 0, 2), (["", "silme"], 0.5, 3)],
)
def test_score_any_width(predicted, accuracy, edit_count):
    outcome = score_words(predicted, declarations="metric euclidean")
    assert (outcome.run.train_accuracy, outcome.run.test_accuracy) == (1, accuracy)
    assert outcome.run.phone_error_rate == pytest.approx(100 * edit_count / 8)
    assert score_words(predicted, width=12, declarations="metric euclidean") == outcome


def test_ignore_shared_merges():
    run = score_words(["kal", "zilme"], declarations="z = s\n  merge s z").run
    assert (run.test_accuracy, run.phone_error_rate) == (1, 0)
