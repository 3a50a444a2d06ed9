"""Outputs have a row for each row of a word list, empty ones too."""

import json

import numpy as np
import pytest

LISTS = [
    "\nal\n\nel\n",
    "\r\nal\r\n \r\nel",
    "\ral\r\rel\r",
    "word\n\nal\n\nel\n",
    'My list\n\nword,note\n,\nal,"two\n\nparagraphs"\n\nel,x\n',
    "\nal\t1\n\t\nel\t2\n",
]


@pytest.mark.parametrize("text", LISTS)
@pytest.mark.parametrize("options", [[], ["--template", "cv1"]])
def test_encode_keeps_empty_rows(run_cli, text, options):
    run_cli("encode", "turkish", "-o", "x.npy", *options, stdin=text)
    assert run_cli("decode", "turkish", "x.npy").out == "\na l\n\ne l\n"
    records = json.loads(run_cli("encode", "turkish", "--json", *options, stdin=text).out)
    assert [record["word"] for record in records] == ["", "al", "", "el"]
    table = run_cli("encode", "turkish", *options, stdin=text).out
    assert run_cli("decode", "turkish", "-", stdin=table).out == "\na l\n\ne l\n"


def test_batch_splits_at_cr(run_cli):
    run_cli("encode", "turkish", "-o", "x.npz", stdin="al\r\rel\r")
    assert len(np.load("x.npz")["vectors"]) == 3


@pytest.mark.slow
def test_all_pairs_keeps_empty_rows(run_cli):
    run_cli("distance", "turkish", "--all-pairs", "-", "-o", "x.npy", stdin="al\n\nal\n")
    assert (np.load("x.npy") == 0).tolist() == [[True, False, True], [False, True, False], [True, False, True]]


@pytest.mark.slow
def test_predict_keeps_rows(run_cli):
    options = ["--system", "patpho", "--template", "cv1", "--hidden", "2", "--seeds", "1", "--no-baselines"]
    run_cli("train", "turkish", "past", *options, "-o", "past.model")
    lines = run_cli("predict", "past.model", stdin="al\n\n☃\nel\n", status=1).out.splitlines()
    assert [line.split("\t")[0] for line in lines] == ["al", "", "☃", "el"]
    records = json.loads(run_cli("predict", "past.model", "--json", stdin="al\n\n☃\nel\n", status=1).out)
    assert [record["answer"] is None for record in records] == [False, True, True, False]
