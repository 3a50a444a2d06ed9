"""The Python API: its examples, data in memory, and results as plain data."""

import doctest
import importlib
import pickle
import pkgutil
import re
from pathlib import Path

import jax
import numpy as np
import pandas as pd
import pytest

import featc
from tests.helpers import REPOSITORY

MODULES = [
    module.name
    for module in pkgutil.walk_packages(featc.__path__, "featc.")
    if not module.ispkg and ">>> " in Path(importlib.util.find_spec(module.name).origin).read_text("utf-8")
]
SMALL_SWEEP = {"systems": "binary", "templates": "cv2", "hidden": 8, "seeds": 1, "baselines": False}
ROWS = [("al", "dı"), ("gel", "di"), ("ol", "du"), ("gör", "dü"), ("kal", "dı"), ("bil", "di")]


@pytest.mark.slow
@pytest.mark.parametrize("name", MODULES)
def test_docstring_examples(name):
    results = doctest.testmod(importlib.import_module(name), extraglobs={"featc": featc}, optionflags=doctest.ELLIPSIS)
    assert results.attempted
    assert not results.failed


def test_public_functions_have_examples():
    functions = [name for name in featc.__all__ if callable(getattr(featc, name)) and name.islower()]
    assert [name for name in functions if ">>> " not in getattr(featc, name).__doc__] == []


def test_manual_names_public_api():
    manual = (REPOSITORY / "docs/python.md").read_text("utf-8")
    documented_names = set(re.findall(r"`(?:featc\.)?(\w+)[`(]", manual))
    assert set(featc.__all__) - documented_names == set()


@pytest.mark.slow
@pytest.mark.parametrize(
    "data",
    [
        ROWS,
        [("root", "suffix"), *ROWS],
        [{"suffix": suffix, "root": root} for root, suffix in ROWS],
        dict(ROWS),
        {"root": [root for root, _ in ROWS], "suffix": np.array([suffix for _, suffix in ROWS])},
        pd.DataFrame(ROWS, columns=["root", "suffix"]).assign(note=None),
        pd.DataFrame(ROWS, columns=["root", "suffix"]).set_index("root"),
    ],
)
def test_records_match_file(write_file, data):
    turkish = featc.load("turkish")
    file = write_file("d.tsv", "root\tsuffix\n" + "".join(f"{root}\t{suffix}\n" for root, suffix in ROWS))
    assert (
        featc.train(turkish, "past", data=data, **SMALL_SWEEP).runs
        == featc.train(turkish, "past", data=file, **SMALL_SWEEP).runs
    )


def test_records_keep_cells():
    turkish = featc.load("turkish")
    assert featc.evaluate(turkish, [('"al", el', ["a", "l", "e", "l"])]).wrong == 0
    assert [row["word"] for row in featc.diff_words(featc.load("polish"), turkish, ["word", "el"]).rows()] == [
        "word",
        "el",
    ]
    with pytest.raises(featc.FeatError, match="`lexicon`, row at index 1"):
        featc.evaluate(turkish, pd.DataFrame({"word": ["al", "el"], "phones": ["a l", None]}))
    with pytest.raises(featc.FeatError, match="different lengths"):
        featc.evaluate(turkish, {"word": ["al", "el"], "phones": ["a l"]})
    square = pd.DataFrame([[0, 1], [1, 0]], index=["p", "b"], columns=["p", "b"])
    assert featc.measurements(square, "distance").phonemes == ("p", "b")


@pytest.mark.slow
def test_system_matches_encoding():
    turkish = featc.load("turkish")
    ids = turkish.ids(["al", "gör"])
    for system in (turkish.system("patpho"), turkish.systems["patpho"]):
        assert jax.jit(lambda s, x: s.decode(s.encode(x)))(system, ids).tolist() == ids.tolist()
        assert (system.name, system.pad_id, len(system.dimensions), len(system.rows())) == ("patpho", 28, 3, 28)
        assert system.distances(among=np.array([0, 1])).shape == (2, 2)
        assert featc.decode(system, system.encode(ids)).words == turkish.transcribe(["al", "gör"])
        assert featc.query(system, "[high]").phonemes == featc.query(turkish.system("patpho"), "[high]").phonemes
        assert featc.diff(system, turkish.system("patpho")).pearson == pytest.approx(1)
        assert featc.neighbours(system, ids, 1)[0].tolist() == [[1], [0]]


@pytest.mark.slow
def test_results_pickle():
    results = pickle.loads(pickle.dumps(featc.train(featc.load("turkish"), "past", **SMALL_SWEEP)))
    assert results.model.predict(["yaz"]) == ["dı"]
    assert pd.DataFrame(results.rows())[["system", "hidden"]].to_numpy().tolist() == [["binary", 8]]
    assert [axes.get_xlabel() for axes in featc.plot(results).axes] == ["hidden units"] * 2  # no curves were recorded


@pytest.mark.slow
def test_save_draft_and_fit():
    featc.new("toy", lexicon=[("pa", "p a"), ("ta", "t a")]).save("toy.feat")
    assert featc.load("toy").transcribe_text(["Tap!"]) == ["tap!"]
    fitted = featc.fit(featc.load("turkish"), "past", data=ROWS, templates="cv2", hidden=4, seeds=1)
    fitted.save("fitted.feat")
    assert featc.load("fitted.feat").system().axes == fitted.fitted.axes


def test_compile_matches_check():
    source = "language x extends turkish\ntests:\n  al -> e l"
    with pytest.raises(featc.FeatError) as error_info:
        featc.compile(source)
    assert list(error_info.value.diagnostics) == featc.check(text=source).errors
    assert featc.check(text=source).rows()[0]["line"] == 3
