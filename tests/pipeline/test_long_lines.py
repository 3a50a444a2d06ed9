"""Lines that are much longer than the others."""

import json
import tracemalloc

import numpy as np
import pytest

import featc
from featc import limits

pytestmark = pytest.mark.usefixtures("sample_files")


@pytest.mark.slow
def test_long_line_adds_no_padding(run_cli, write_file):
    write_file("words.txt", "al\n" * 20_000 + "ba" * 6000 + "\n")
    tracemalloc.start()
    run_cli("encode", "turkish", "-i", "words.txt", "--template", "last", "-o", "x.npy")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert np.load("x.npy").shape == (20_001, 5, 3)
    assert peak < 50e6  # padded to the long line, the ids alone would take 960 MB
    assert "words.txt:20001:1: error" in run_cli("encode", "turkish", "-i", "words.txt", "-o", "x.npy", status=1).err


@pytest.mark.slow
def test_keep_rule_state_over_megabyte():
    (symbols,) = featc.load("counting.feat").transcribe(["bak " * 250_000])
    assert "".join(symbols) == "#".join(["bek#bak"] * 125_000)


def test_oversized_line_fails_alone(run_cli, monkeypatch):
    monkeypatch.setattr(limits, "MAX_LINE_BYTES", 100)
    monkeypatch.setattr("featc.cli.transcribe.BATCH_SIZE", 64)
    text = "al\n" + "a" * 500 + "\r\ngel\n"
    result = run_cli("transcribe", "turkish", stdin=text, status=1)
    assert (result.out, result.err.partition(": error")[0]) == ("al\n\nɡel\n", "<stdin>:2:1")
    records = json.loads(run_cli("transcribe", "turkish", "--json", stdin=text, status=1).out)
    assert [(record["transcription"], "error" in record) for record in records] == [("al", 0), ("", 1), ("ɡel", 0)]
