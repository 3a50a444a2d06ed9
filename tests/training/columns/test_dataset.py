"""Reading the rows of a task on columns."""

import pytest

import featc
from tests.training.helpers import (
    SMALL_SWEEP,
    compile_task,
)


@pytest.mark.parametrize(
    ("lines", "rows", "message"),
    [
        (["predict label y from x", "holdout V", "folds 3"], None, "already split"),
        (["predict label y from x", "holdout middle V"], None, "cannot read this `holdout`"),
        (["predict y from label x"], None, "no input of this task has sounds"),
        (["predict label y from x"], [("al", "m"), ("el", "M")], "may be one class or two"),
        (["predict label y from x"], [("al", "m"), ("el", "?")], "missing label"),
        (["predict number y from x"], [("al", 1), ("el", "high")], "`high` is not a number"),
        (["predict number y from x"], [("al", 1), ("el", 1)], "the same in every row"),
        (["predict label y from x", "holdout {o u}"], [("al", "a"), ("el", "b")], "no phoneme of the line"),
    ],
)
def test_invalid_task_is_refused(lines, rows, message):
    with pytest.raises(featc.FeatError, match=message):
        featc.train(compile_task(*lines), "t", data=rows)


def test_cell_is_not_normalized():
    polish = featc.compile("language x extends polish\ntask t:\n  predict label kind from word")
    with pytest.raises(featc.FeatError, match="`2`"):
        featc.train(polish, "t", data=[("kot", "a"), ("dom2", "b")])


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ("stem\tsuffix\nal\tdı\n", "d.tsv:1:1: error: there is no column `root`"),
        ("root\tsuffix\nal\tdı\nbak\tt☃ı\n", "d.tsv:3:6: error: the spelling has no `☃`"),
        ("root\tsuffix\nal\tdı\nokut\ttu\n", "d.tsv:3:1: error: `okut` does not fit the template `cv2`"),
        ("root\tsuffix\nal\tdı\n", "this split needs 2"),
    ],
)
def test_invalid_data_has_location(run_cli, write_file, data, message):
    assert (
        message in run_cli("train", "turkish", "past", *SMALL_SWEEP, "--data", write_file("d.tsv", data), status=1).err
    )


@pytest.mark.usefixtures("sample_files")
def test_refuse_invalid_cells(run_cli):
    errors = run_cli("train", "turkish", "past", "--data", "missing.tsv", status=1).err
    assert all(f"missing.tsv:{location}: error" in errors for location in ("3:5", "4:5", "5:5", "7:1"))
    assert "differ only in marks" in run_cli("train", "stress.feat", "t", status=1).err
