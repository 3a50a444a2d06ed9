"""The arguments of `train` that replace a task's network, recipe and tables, or leave out rows."""

import json

import pytest
from sklearn.dummy import DummyClassifier

import featc
from featc.phonology.column_task import TRANSDUCER_HIDDEN_SIZE
from featc.training.overrides import override_task
from featc.training.record import create_checkpoint, create_record
from tests.helpers import collect_diagnostics
from tests.training.helpers import HARMONY_ROWS, QUICK_OPTIONS, compile_task

# The last row has a value only in the column that the task does not read.
INCOMPLETE_TABLE = "x\ty\tnote\n" + "".join(f"{x}\t{y}\n" for x, y in HARMONY_ROWS) + "mal\t\n\tback\n\t\tunknown\n"


@pytest.mark.parametrize(
    ("lines", "options", "expected"),
    [
        (["templates cv1"], {"network": "transducer"}, ((), (TRANSDUCER_HIDDEN_SIZE,))),
        (["hidden 7"], {"network": "transducer"}, ((), (7,))),
        ([], {"network": "transducer", "hidden": 20}, ((), (20,))),
        (["network transducer"], {"network": "perceptron"}, (("plain", "cv1", "cv2", "last", "first"), (20,))),
        (["network transducer"], {"network": "perceptron", "templates": "last"}, (("last",), (20,))),
    ],
)
def test_network_brings_its_defaults(lines, options, expected):
    task = override_task(compile_task("predict y from x", *lines), "t", **options)
    assert task.network == options["network"]
    assert (task.templates, task.hidden) == expected


def test_recipe_removes_thresholds_and_references():
    task = override_task(featc.load("turkish"), "past_classic", network="transducer", recipe="adam")
    assert (task.recipe, task.thresholds, task.references) == ("adam", {}, ())


def test_checkpoint_depends_on_settings(write_file):
    language = compile_task("predict y from x")
    table = "x\ty\trating\nal\taldı\t5\n"
    options = [
        {},
        {"network": "transducer"},
        {"network": "transducer", "recipe": "adam"},
        {"ratings": write_file("other.tsv", table.replace("5", "4"))},
        {"ratings": write_file("first.tsv", table)},
        {"ratings": write_file("renamed.tsv", table)},
    ]
    tasks = [override_task(language, "t", [("al", "aldı")], **option) for option in options]
    digests = [create_checkpoint(create_record(language, task)).digest for task in tasks]
    assert len(set(digests[:-1])) == 5
    assert digests[-1] == digests[-2]


@pytest.mark.parametrize("source", ["declared", "built", "file", "memory"])
def test_skip_incomplete_rows(source, write_file):
    path = write_file("rows.tsv", INCOMPLETE_TABLE)
    language = compile_task("predict label y from x", "templates last", 'data "rows.tsv"')
    if source == "built":
        language = featc.load(featc.build(language))
    records = [{"x": x, "y": y} for x, y in HARMONY_ROWS] + [{"x": "mal"}, {"y": "back"}, {"note": "unknown"}]
    data = {"file": path, "memory": records}.get(source)
    options = {"data": data, "systems": "binary", "model": DummyClassifier(), "baselines": False}

    errors = collect_diagnostics(lambda: featc.train(language, "t", **options))
    assert [(error.code, error.span.line) for error in errors] == [("missing-cell", line) for line in (66, 67, 68)]

    results = featc.train(language, "t", skip_incomplete=True, **options)
    assert results.aggregator.data.words == [word for word, _ in HARMONY_ROWS]
    assert results.record["incomplete_rows"] == 3
    assert "Left out 3 of 67 rows" in str(featc.describe(results))


def test_skip_incomplete_rows_of_each_table():
    language = compile_task("predict y from x")
    rows = [("al", "aldı"), ("el", None)]
    ratings = [("ol", "oldu", 5), ("ol", "oldı", None), ("ol", None, 1)]
    task, skipped_count = override_task(language, "t", rows, test=rows, ratings=ratings).remove_incomplete_rows()
    assert skipped_count == 4
    assert [row.cells for row in task.read_ratings()[0]] == [["ol", "oldu", "5"]]


@pytest.mark.slow
def test_skip_incomplete_flag(run_cli, write_file):
    write_file("rows.tsv", INCOMPLETE_TABLE)
    write_file("x.feat", 'language x extends turkish\ntask t:\n  data "rows.tsv"\n  predict label y from x\n')
    assert "`--skip-incomplete`" in run_cli("train", "x.feat", "t", *QUICK_OPTIONS, status=1).err
    result = run_cli("train", "x.feat", "t", *QUICK_OPTIONS, "--skip-incomplete", "--json")
    assert "left out 3 of 67 rows" in result.err
    assert json.loads(result.out)["record"]["incomplete_rows"] == 3
