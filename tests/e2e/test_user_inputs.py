"""Names and arguments as users pass them."""

import jax
import numpy as np
import pytest

import featc


def test_prefer_local_language(run_cli):
    run_cli("new", "spanish", "--phonemes", "p a")
    result = run_cli("check", "spanish")
    assert "0 tests" in result.out
    assert "using `spanish.feat`" in result.err
    assert featc.load("spanish").phonemes == ("p", "a")


@pytest.mark.slow
def test_accept_equivalent_arguments():
    first = featc.load("turkish")
    second = featc.load("turkish")
    with pytest.raises(ValueError, match="has 3 dimensions"):
        first.system().decode(np.ones((2, 1)))
    assert not jax.tree.map(np.subtract, first.systems["patpho"], second.systems["patpho"]).weights.any()
    ids = first.ids(["al", "el"])
    assert (featc.all_pairs(first.systems["patpho"], ids) == featc.all_pairs(first.system("patpho"), ids)).all()
    results = featc.train(first, "past", systems="patpho", templates="cv2", hidden=8, seeds=1, baselines=False)
    assert [run.system for run in results.runs] == ["patpho"]
