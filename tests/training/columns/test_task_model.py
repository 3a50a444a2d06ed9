"""Saved models, and `featc predict`."""

import csv
import json
from pathlib import Path

import pytest

import featc
from tests.training.helpers import (
    BACK_VOWELS,
    SHORT_WORDS,
    SMALL_SWEEP,
    compile_task,
)


@pytest.mark.slow
def test_model_conjugates_new_roots(run_cli):
    result = json.loads(run_cli("train", "turkish", "past", *SMALL_SWEEP, "-o", "m", "--csv", "runs.csv", "--json").out)
    keys = {"system", "template", "hidden", "seed", "steps", "converged", "train_accuracy", "test_accuracy", "ties"}
    assert [(keys <= set(item), item["seed"], item["test_accuracy"] > 0.9) for item in result["runs"]] == [
        (True, 1, True),
        (True, 2, True),
    ]
    assert run_cli("predict", "m", "kaz", "süz", "tüt", "yol").out == "kaz\tdı\nsüz\tdü\ntüt\ttü\nyol\tdu\n"
    partial_result = run_cli("predict", "m", "okut", "☃a", "kaz", status=1)
    assert partial_result.out == "okut\t\n☃a\t\nkaz\tdı\n"
    assert "does not fit" in partial_result.err
    assert "no `☃`" in partial_result.err
    assert featc.load("m").language.name == "turkish"
    rows = list(csv.DictReader(Path("runs.csv").read_text().splitlines()))
    assert [float(row["test_accuracy"]) for row in rows] == [item["test_accuracy"] for item in result["runs"]]


@pytest.mark.slow
def test_predict_from_several_inputs(run_cli, write_file):
    endings = {"PL": "ler lar", "DAT": "e a"}
    rows = [
        (word, tag, forms.split()[word[1] in BACK_VOWELS]) for word in SHORT_WORDS for tag, forms in endings.items()
    ]
    language = compile_task("predict ending from stem, label tag", "templates cv1", "systems binary", "hidden 8")
    results = featc.train(language, "t", data=[*rows, ("zal", "pl", "lar")], baselines=False)
    assert results.runs[0].test_accuracy == 1
    featc.save_model(results.model, "m")
    assert run_cli("predict", "m", "gül", "PL", "kol", "DAT").out == "gül\tPL\tler\nkol\tDAT\ta\n"
    partial_result = run_cli("predict", "m", "-i", write_file("t.csv", "Tag;Stem\nGEN;kol\nPL;kol\n"), status=1)
    assert (partial_result.out, "unknown label `GEN`" in partial_result.err) == ("kol\tGEN\t\nkol\tPL\tlar\n", True)
    assert featc.fit(language, "t", data=rows).scores["test_accuracy"][0] == 1


@pytest.mark.slow
def test_predict_unequal_lengths(compile_language, write_file):
    write_file(
        "d.tsv", "stem,ending\n" + "".join(f"{c} {v},{'' if v == 'a' else 'n '}{v}\n" for c in "ptkbdfvs" for v in "ai")
    )
    compiled = compile_language('task t:\n  data "d.tsv"\n  predict /ending/ from /stem/\n  hidden 6')
    assert featc.train(compiled, "t", baselines=False).model.predict(["z a", "z i"]) == ["a", "n i"]


@pytest.mark.usefixtures("sample_files")
@pytest.mark.slow
def test_predictions_keep_notation(run_cli, write_file):
    nouns = [onset + "o" + coda for onset in "wdkt" for coda in ("da", "ta", "t", "k")]
    write_file(
        "d.tsv", "noun\tgender\tcopy\n" + "".join(f"{n}\t{'Fem' if n[-1] == 'a' else 'Masc'}\t{n}\n" for n in nouns)
    )
    tasks = "".join(f'task {name}:\n  data "d.tsv"\n  predict {name} from noun\n' for name in ("gender", "copy"))
    polish = featc.load(write_file("x.feat", "language x extends polish\n" + tasks))
    assert featc.train(polish, "gender", baselines=False).model.predict(["woda", "kot"]) == ["Fem", "Masc"]
    assert featc.train(polish, "copy", baselines=False).model.predict(nouns) == nouns
