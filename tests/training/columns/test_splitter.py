"""Train-test splits, and the groups that they keep together."""

import json

import numpy as np
import pytest
from sklearn.tree import DecisionTreeClassifier

import featc
from featc.phonology.splits import Part
from featc.training.columns.dataset import read_dataset
from featc.training.columns.splitter import Splitter
from featc.training.overrides import override_task
from tests.training.helpers import (
    CASES,
    HARMONY_ROWS,
    QUICK_OPTIONS,
    ROOTS,
    SHORT_WORDS,
    WORDS,
    compile_task,
    format_verdict,
)


def list_split_words(language, rows, seed=1):
    data = read_dataset(language, override_task(language, "t", rows))
    splitter = Splitter(data, language.get_segments())
    words = np.array(data.words)
    return {part: [set(words[mask]) for mask in splitter.split_rows(seed, part)] for part in splitter.parts}


def list_splits(language, rows):
    splitter = Splitter(read_dataset(language, override_task(language, "t", rows)), language.get_segments())
    return [splitter.split_rows(1, part) for part in splitter.parts]


@pytest.mark.parametrize(
    ("line", "tested"),
    [
        ("holdout V", {"a": {"kale", "kal", "elma"}, "e": {"kale", "el", "elma"}}),
        ("holdout last V", {"a": {"kal", "elma"}, "e": {"kale", "el"}}),
        ("holdout first {k l}", {"k": {"kale", "kal"}, "l": {"el", "elma"}}),
    ],
)
def test_holdout_selects_test_rows(line, tested):
    words = {"kale", "kal", "el", "elma"}
    result = list_split_words(
        compile_task("predict label y from x", "templates last", line), [(word, "y") for word in words]
    )
    assert {part.held_out: sides for part, sides in result.items()} == {
        p: [words - rows, rows] for p, rows in tested.items()
    }


def test_sizes_are_nested():
    language = compile_task("predict label y from x", "templates last", "sizes 5 20")
    (small, rest), (large, _) = list_split_words(language, HARMONY_ROWS).values()
    assert (len(small), len(rest), len(large), small < large) == (5, len(SHORT_WORDS) - 5, 20, True)
    assert small != next(iter(list_split_words(language, HARMONY_ROWS, seed=2).values()))[0]
    with pytest.raises(featc.FeatError, match="at most 9 of its rows can train"):
        featc.train(language, "t", data=HARMONY_ROWS[:10])


def test_alternate_share_and_folds(compile_language, write_file):
    write_file("d.tsv", ROOTS + "AL\tdı\n")
    tasks = "".join(
        f'task t{i}:\n  data "d.tsv"\n  predict suffix from root\n  {line}\n'
        for i, line in enumerate(["split alternate", "", "folds 5"])
    )
    compiled = compile_language("language x extends turkish\n" + tasks)
    alternate, share, folds = (
        Splitter(read_dataset(compiled, compiled.get_task(f"t{i}")), compiled.get_segments()) for i in range(3)
    )
    assert alternate.split_rows(1, Part()).training[:4].tolist() == [False, True, False, True]
    assert share.split_rows(1, Part()).training[:170].sum() == 136
    tested = np.array([folds.split_rows(1, part).test for part in folds.parts])
    assert tested.sum(axis=0).tolist() == [1] * 171
    assert (tested[:, 2] == tested[:, 170]).all()  # al and AL are one word


@pytest.mark.slow
def test_table_replaces_split(run_cli, write_file, caplog):
    language = compile_task("predict label y from x", "templates cv1", "systems binary", "hidden 4", "folds 3")
    made_up = [("zim", "front"), ("zum", "back"), ("zam", "front"), HARMONY_ROWS[0]]
    results = featc.train(language, "t", data=HARMONY_ROWS, test=made_up, baselines=False)
    assert [run.test_accuracy for run in results.runs] == [2 / 3]
    assert "not tested, as the training data has the same input: `kal`" in caplog.text
    write_file("bad.tsv", "root\tsuffix\nk☃l\tdı\n")
    assert "bad.tsv:2:2" in run_cli("train", "turkish", "past", "--test", "bad.tsv", status=1).err


@pytest.mark.slow
def test_repeated_lemmas_score_at_chance():
    results = featc.train(featc.load(CASES / "lemmas.feat"), "t", baselines=False)
    assert 0.3 < results.scores[-1].test < 0.7


@pytest.mark.parametrize(
    ("line", "column"), [("", 0), ("group by x", 0), ("group by tag", 1), ("group by family", 3)], ids=str
)
@pytest.mark.parametrize("split", ["split 0.5", "split alternate", "folds 3", "sizes 20"])
def test_split_keeps_groups_together(line, column, split):
    rows = [(word, tag, "y", f"Family{word[0]}") for word in WORDS[::5] for tag in ("SG", "PL", "DU")]
    table = dict(zip(["x", "tag", "y", "family"], zip(*rows, strict=True), strict=True))
    language = compile_task("predict label y from x, label tag", "templates cv1", split, line)
    keys = np.array([row[column] for row in rows])
    for training, test in list_splits(language, table):
        assert training.any()
        assert test.any()
        assert set(keys[training]).isdisjoint(keys[test])


def test_group_by_all_inputs_splits_paradigms():
    rows = [(word, tag, "y") for word in WORDS[:10] for tag in ("SG", "PL")]
    language = compile_task("predict label y from x, label tag", "templates cv1", "split alternate", "group by x, tag")
    ((training, _),) = list_splits(language, rows)
    assert training.tolist() == [False, True] * 10


def test_lemma_with_affix_column_is_one_group():
    rows = [(suffix, word, "y") for word in WORDS[:10] for suffix in ("lar", "da", "dan")]
    language = compile_task("predict label y from suffix, x", "templates last", "split alternate")
    ((training, _),) = list_splits(language, rows)
    assert training.tolist() == np.repeat([False, True] * 5, 3).tolist()


@pytest.mark.slow
def test_coarse_template_is_reported():
    rows = [(word, word[0] * 2) for word in WORDS]
    lines = "predict label y from x", "templates cv1 initial", "systems binary", "folds 3"
    template = "template initial = [], truncate"
    options = {"data": rows, "model": DecisionTreeClassifier(), "baselines": False}
    results = featc.train(compile_task(*lines, declarations=template), "t", **options)
    assert "reduce 144 words to 6 groups" in format_verdict(results)
    results = featc.train(compile_task(*lines, "group by x", declarations=template), "t", **options)
    assert results.scores[-1].test == 1


@pytest.mark.usefixtures("sample_files")
@pytest.mark.slow
def test_repeated_rows_score_chance(run_cli):
    assert (
        json.loads(run_cli("train", "turkish", "past", *QUICK_OPTIONS, "--data", "twice.tsv", "--json").out)["scores"][
            0
        ]["test"]
        < 0.5
    )


@pytest.mark.usefixtures("sample_files")
@pytest.mark.slow
@pytest.mark.parametrize(("task", "data"), [("past_all", None), ("past", "twice.tsv"), ("reduplication", None)])
def test_splits_share_no_input(task, data):
    turkish = featc.load("turkish")
    dataset = read_dataset(turkish, override_task(turkish, task, data))
    splitter = Splitter(dataset, turkish.get_segments())
    for inputs in dataset.inputs.values():
        for part in splitter.parts:
            training, test = splitter.split_rows(1, part)
            assert not set(map(bytes, inputs[training])) & set(map(bytes, inputs[test]))
