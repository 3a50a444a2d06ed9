"""A fitted system is not tested on the data that it was fitted to."""

import shutil

import pytest
from sklearn.linear_model import RidgeClassifier

import featc
from tests.training.helpers import (
    CASES,
    WORDS,
    compile_task,
)


@pytest.mark.slow
def test_fitted_system_refused_on_test_data(run_cli):
    shutil.copytree(CASES, "cases")
    run_cli("fit", "cases/leak.feat", "t", "-o", "fitted.feat")
    assert "was fitted to rows that have the held-out `b`" in run_cli("train", "fitted.feat", "t", status=1).err
    assert "was fitted to" in run_cli("train", "cases/leak.feat", "t", "--system", "fitted.feat", status=1).err
    assert "was fitted to" in run_cli("train", featc.build("fitted.feat"), "t", status=1).err
    phonemes = " ".join(featc.load("fitted.feat").phonemes)
    for system in ("system t extends s:\n  pad -1", f"system t:\n  phonemes {phonemes} from fitted"):
        with pytest.raises(featc.FeatError, match="`t` was fitted to"):
            featc.train(featc.compile(f"language x extends fitted\n{system}"), "t", systems="t")


@pytest.mark.slow
def test_fitted_system_tested_on_new_rows():
    rows = [(word, "back" if word[1] in "aıou" else "front") for word in WORDS[::3]]
    language = compile_task("predict label y from x", "templates cv1", "hidden 2", "folds 3")
    fit = featc.fit(language, "t", data=rows)
    assert str(featc.describe(fit)).startswith("Held out: 16 test rows")
    options = {"data": rows, "systems": fit.fitted, "model": RidgeClassifier(), "baselines": False}
    with pytest.raises(featc.FeatError, match="was fitted to 32 test rows"):
        featc.train(language, "t", **options)
    tagged = options | {"systems": [fit], "data": [(word, "lar", label) for word, label in rows]}
    for lines in (["predict label y from x, label tag", "group by x"], ["predict label y from x, affix"]):
        with pytest.raises(featc.FeatError, match="was fitted to 32 test rows"):
            featc.train(compile_task(*lines, "templates cv1", "folds 3"), "t", **tagged)
    assert len(featc.train(language, "t", test=[("zal", "back"), ("zel", "front")], **options).runs) == 1
