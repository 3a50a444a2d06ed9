"""The one-hot, shuffled and majority baselines."""

import json
from pathlib import Path

import numpy as np
import pytest

import featc
from featc.training.columns.baselines import shuffle_system


def test_shuffle_permutes_vectors():
    system = featc.load("turkish").system("binary")
    shuffled = shuffle_system(system, np.arange(20), np.random.default_rng(1)).vectors
    assert sorted(map(tuple, shuffled[:20])) == sorted(map(tuple, system.vectors[:20]))
    assert np.array_equal(shuffled[20:], system.vectors[20:])
    assert (shuffled[:20] != system.vectors[:20]).any(axis=1).sum() > 15


@pytest.mark.slow
def test_baselines_votes_and_plot(run_cli, compile_language, write_file):
    write_file("d.tsv", "stem\tend\n" + "".join(f"{c}a\t{'a' if c in 'ptkbdg' else 'e'}\n" for c in "ptkbdgfs"))
    compiled = compile_language('task t:\n  data "d.tsv"\n  predict end from stem\n  hidden 4\n  folds 8')
    result = json.loads(run_cli("train", "x.feat", "t", "--json", "--plot", "p.svg").out)
    assert result["baselines"]["majority"]["test_accuracy"] == 6 / 8
    assert result["baselines"]["one_hot"]["test_accuracy"] <= 6 / 8  # it cannot know that f is like s
    assert [item["fold"] for item in result["runs"]] == list(range(1, 9))
    assert result["runs"][0]["curve"][-1] == [
        1000,
        result["runs"][0]["train_accuracy"],
        result["runs"][0]["test_accuracy"],
    ]
    assert "hidden units" in Path("p.svg").read_text("utf-8")
    assert [votes.total() for votes in featc.train(compiled, "t", baselines=False).votes("features")] == [1] * 8
