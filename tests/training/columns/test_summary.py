"""The results of a task on columns, and their report."""

import json
from pathlib import Path

import pytest
from sklearn.dummy import DummyClassifier
from sklearn.linear_model import LogisticRegression

import featc
from tests.training.helpers import (
    HARMONY_ROWS,
    ROOTS,
    SHORT_WORDS,
    WORDS,
    compile_task,
    format_verdict,
)

ROUND_VOWELS = "oöuü"


@pytest.mark.slow
def test_features_generalize_to_vowel(run_cli, write_file):
    write_file("d.tsv", "x\ty\n" + "".join(f"{word}\t{label}\n" for word, label in HARMONY_ROWS))
    write_file(
        "x.feat",
        'language x extends turkish\ntask t:\n  data "d.tsv"\n  predict label y from x\n  holdout V\n  hidden 4',
    )
    options = "x.feat", "t", "--template", "cv1", "--system", "binary,ipa:binary"
    result = json.loads(run_cli("train", *options, "--json", "--plot", "p.svg").out)
    scores = {score["system"]: score for score in result["scores"]}
    assert scores["binary"]["test"] == scores["ipa:binary"]["test"] == 1
    assert scores["binary"]["interval"][0] < 0.8  # eight vowels are not 64 words
    assert result["baselines"]["shuffled"]["binary"]["test_accuracy"] < 0.8
    assert "held out" in Path("p.svg").read_text("utf-8")
    report = run_cli("train", *options).out
    assert "better than one-hot" in report.splitlines()[0]
    assert (report.count("95% interval"), "p (Holm)" in report) == (1, False)


@pytest.mark.slow
def test_report_names_failures():
    rounding = [(word, "round" if word[1] in ROUND_VOWELS else "plain") for word in SHORT_WORDS]
    table = {"segment": [*"ktbslaeɯioøuy"], "rank": [*range(13)]}
    options = {"data": rounding, "templates": "cv1", "model": LogisticRegression(alpha=0.01)}
    systems = {"ranks": featc.import_language("table", table), "binary": "binary"}
    results = featc.train(compile_task("predict label y from x", "holdout V"), "t", systems=systems, **options)
    assert "ranks fails on i (0.00; nearest: ɯ o)" in str(featc.describe(results))
    assert "add `seeds 1..10`" in str(
        featc.describe(featc.train(compile_task("predict label y from x"), "t", **options))
    )
    with pytest.raises(featc.FeatError, match="has a phoneme that `ranks` lacks"):
        featc.train(
            compile_task("predict label y from x"), "t", systems={"ranks": systems["ranks"]}, **options
        ).model.predict(["zal"])
    with pytest.raises(featc.FeatError, match="`ranks` has no features for `z`"):
        featc.train(
            compile_task("predict label y from x"),
            "t",
            systems=systems,
            **options | {"data": [*rounding, ("zal", "plain")]},
        )


@pytest.mark.slow
def test_report_shows_references(run_cli, write_file):
    write_file(
        "x.feat",
        'language x extends turkish\ntask t:\n  data "d.tsv"\n  predict suffix from root\n  systems stachowski\n'
        '  hidden 10\n  recipe classic\n  threshold 1\n  reference "Someone" stachowski test:0.123',
    )
    write_file("d.tsv", ROOTS)
    table = run_cli("train", "x.feat", "t", "--no-baselines", "--verbose").out
    assert all(part in table for part in ("Someone", "0.123", "majority answer", "canberra", "most often wrong"))


@pytest.mark.slow
def test_underfit_system_is_not_ranked():
    rows = [(word, word) for word in WORDS]
    language = compile_task("predict label y from x", "templates cv1", "systems binary patpho", "seeds 1..2")
    results = featc.train(language, "t", data=rows, model=DummyClassifier(), baselines=False)
    assert [underfit.system for underfit in results.not_learned] == ["binary", "patpho"]
    language = compile_task("predict y from x", "templates cv1", "systems binary", "hidden 1")
    verdict = format_verdict(featc.train(language, "t", data=rows))
    assert verdict.startswith("binary did not learn, and is not ranked")
    assert "`hidden=16`" in verdict
