"""The data that a task stores, and its limits."""

import pickle
from pathlib import Path

import pytest

import featc
from featc.phonology.column_task import TRANSDUCER_HIDDEN_SIZE
from featc.storage.task import TASK
from tests.helpers import DATA
from tests.training.helpers import (
    CASES,
    compile_task,
)


def test_group_by_needs_column(write_file):
    write_file("d.tsv", "x\ty\nal\ta\n")
    with pytest.raises(featc.FeatError, match="there is no column `speaker`"):
        compile_task('data "d.tsv"', "predict label y from x", "group by speaker")


@pytest.mark.slow
def test_unused_column_is_not_stored(run_cli, monkeypatch):
    monkeypatch.setenv("FEATC_CACHE", "cache")
    run_cli("build", CASES / "private.feat")
    featc.load(CASES / "private.feat")
    contents = [path.read_bytes() for path in Path().rglob("*.safetensors")]
    assert [(b'"gel"' in content, b"Speaker" in content) for content in contents] == [(True, False)] * 2


@pytest.mark.slow
def test_stored_table_keeps_positions(write_file):
    write_file("d.csv", 'Title\n\nnote;y;x\n"a;b";A;al\n\nlong note;"Bb,bbbb";k☃l\n')
    language = compile_task('data "d.csv"', "predict label y from x")
    with pytest.raises(featc.FeatError, match=r"d\.csv:6:22"):
        featc.train(featc.load(featc.build(language)), "t")


@pytest.mark.parametrize(
    ("line", "rows", "message"),
    [
        ("predict y from x", ["a" * 1001 + "\ta"], "d.tsv:2:1: error: a word has at most 1,000 letters"),
        ("predict label y from x", [f"al\tc{index}" for index in range(1001)], "the limit is 1,000"),
        ("predict number y from x", ["al\t1e16"], "the limit for a number is 1e+15"),
        ("predict phonemes from window 3", ["al " * 200_000], "at most 500,000 characters"),
        ("predict y from x\n  hidden 1..10000\n  seeds 1..100", ["al\ta"], "the limit is 1,000,000"),
    ],
    ids=["word", "labels", "number", "text", "networks"],
)
def test_check_names_task_limit(run_cli, write_file, line, rows, message):
    write_file("d.tsv", "\n".join(["x\ty", *rows]))
    write_file("x.feat", f'language x extends turkish\ntask t:\n  data "d.tsv"\n  {line}')
    assert message in run_cli("check", "x.feat", status=1).err


@pytest.mark.slow
def test_models_hold_no_task_table(write_file):
    write_file("text.txt", "al kal\nel gel\nbal\n")
    language = compile_task('data "text.txt"', "predict phonemes from window 1", "systems binary", "hidden 2")
    models = [
        featc.train(language, "t").model,
        featc.train(language, "past", systems="binary", templates="cv1", hidden=2, seeds=1, baselines=False).model,
        featc.train_lexicon([("al", "a l"), ("el", "e l")], language, effort=0.01),
    ]
    for model in models:
        featc.save_model(model, "model")
        for content in (Path("model").read_bytes(), pickle.dumps(model)):
            assert language.get_task("past").get_content()[:100] not in content
            assert b"el gel" not in content


def test_saving_old_model_removes_tables():
    model = featc.load_model(DATA / "format-2" / "window.safetensors")
    assert any(task.data is not None for task in model.language.tasks.values())
    featc.save_model(model, "model")
    assert all(task.data is None for task in featc.load_model("model").language.tasks.values())


@pytest.mark.parametrize(
    ("line", "stored"),
    [
        ("split alternate", {"kind": "alternate"}),
        ("split 0.5", {"kind": "share", "sizes": [0.5]}),
        ("split 100 50", {"kind": "characters", "sizes": [100, 50]}),
        ("folds 3", {"kind": "folds", "sizes": [3]}),
        ("sizes 20 10", {"kind": "sizes", "sizes": [10, 20]}),
        ("holdout last {a}", {"kind": "holdout", "phonemes": ["a"], "position": "last"}),
    ],
)
def test_split_keeps_stored_keys(line, stored):
    predict = "predict phonemes from window 3" if stored["kind"] == "characters" else "predict y from x"
    task = compile_task(predict, line).get_task("t")
    data = TASK.serialize(task, "", {})
    assert data["split"] == {"sizes": [], "phonemes": [], "position": "any"} | stored
    restored = TASK.deserialize(data, {})
    assert type(restored) is type(task)
    assert vars(restored) == vars(task)


def test_transducer_has_no_template():
    task = compile_task("predict y from x, label tag, number age", "network transducer", "recipe adam").get_task("t")
    assert (task.templates, task.hidden, task.recipe) == ((), (TRANSDUCER_HIDDEN_SIZE,), "adam")


def test_ratings_are_trimmed_and_stored(write_file):
    write_file("r.tsv", "speaker\trating\ty\tx\nAyşe\t4,5\taldı\tal\n")
    path = featc.build(compile_task("predict y from x", 'ratings "r.tsv"'))
    task = featc.load(path).get_task("t")
    rows, indices = task.read_ratings()
    assert [rows[0][index] for index in indices] == ["al", "aldı", "4,5"]
    assert "Ayşe".encode() not in Path(path).read_bytes()
    assert task.remove_data().read_ratings() == ([], [])


def test_inherited_ratings_follow_their_file(write_file):
    Path("parent").mkdir()
    write_file("parent/p.feat", 'language p extends turkish\ntask t:\n  predict y from x\n  ratings "r.tsv"\n')
    write_file("child.feat", 'language child extends "parent/p.feat"\n')
    for rating in "12":
        write_file("parent/r.tsv", f"x\ty\trating\nal\taldı\t{rating}\n")
        assert featc.load("child.feat").get_task("t").read_ratings()[0][0][2] == rating
