"""Fitting a system to measured distances."""

import json
from itertools import combinations

import pytest

import featc


@pytest.mark.slow
def test_fit_recovers_weights(run_cli, write_file, compile_language):
    true = compile_language("system features extends features:\n  weight voice:3 high:0.5").system()
    rows = (f"{true.phonemes[i]},{true.phonemes[j]},{true.distances()[i, j]}\n" for i, j in combinations(range(21), 2))
    write_file("d.csv", "a,b,distance\n" + "".join(rows))
    result = json.loads(run_cli("fit", "base.feat", "--to", "d.csv", "-o", "fitted.feat", "--json").out)
    assert result["pearson"]["before"] < 0.9 < 0.99 < result["pearson"]["after"]
    weights = {axis.name: axis.weight for axis in featc.load("fitted.feat").system().axes}
    assert weights["voice"] / weights["back"] == pytest.approx(3, rel=0.1)
    assert "is an input" in run_cli("fit", "base.feat", "--to", "d.csv", "-o", "base.feat", status=1).err
