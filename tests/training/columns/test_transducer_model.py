"""The saved model of a transducer."""

import json
import pickle
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import jax
import numpy as np
import pytest

import featc
from featc.models import SCHEMAS
from featc.storage.container import write_container
from featc.training.columns.spelling import TargetSpelling
from tests.training.helpers import BACK_VOWELS, SHORT_WORDS, compile_task

ENDINGS = {"PL": ("ler", "lar"), "DAT": ("e", "a")}
ROWS = [(word, tag, word + forms[word[1] in BACK_VOWELS]) for word in SHORT_WORDS for tag, forms in ENDINGS.items()]
# Training has neither `z` nor `f`, nor a word of this length.
INPUTS = [("zal", "PL"), ("fil", "dat"), ("tekel", "PL")]
ANSWERS = ["zallar", "file", "tekeller"]


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    """A model that has been saved and loaded."""
    language = compile_task("predict form from stem, label tag", "network transducer", "systems binary", "seeds 1")
    path = tmp_path_factory.mktemp("transducer") / "model"
    featc.save_model(featc.train(language, "t", data=ROWS, baselines=False).model, path)
    return featc.load(path)


@pytest.mark.slow
def test_model_copies_unseen_phonemes(model):
    assert isinstance(model, featc.TaskModel)
    assert model.predict(INPUTS) == ANSWERS
    assert model.phonemes(INPUTS[1:2]) == model.language.transcribe(["file"])
    assert pickle.loads(pickle.dumps(model)).predict(INPUTS) == ANSWERS
    assert (model.predict([]), model.nbest([]), model.score_candidates([], []).tolist()) == ([], [], [])


@pytest.mark.slow
def test_nbest_agrees_with_predict_and_scores(model):
    rows = [*INPUTS, ("∅", "PL")]
    for row, prediction, pairs in zip(rows, model.predict(rows), model.nbest(rows, 8), strict=True):
        answers, probabilities = zip(*pairs, strict=True)
        assert answers[0] == prediction
        assert len(set(answers)) == len(answers) > 1
        assert list(probabilities) == sorted(probabilities, reverse=True)
        assert sum(probabilities) <= 1 + 1e-5
        scores = model.score_candidates([row] * len(answers), answers)
        assert scores == pytest.approx(np.log(probabilities), abs=1e-3)


@pytest.mark.slow
def test_apply_under_transformations(model):
    answers = ["zaller", "file", "∅"]
    arrays = (*model.input_ids(INPUTS, length=7), model.answer_ids(answers, length=9))
    expected = model.score_candidates(INPUTS, answers)
    apply_rows = jax.jit(jax.vmap(model.apply, (None, 0, 0, 0)))
    np.testing.assert_allclose(apply_rows(model.parameters, *arrays), expected, atol=1e-3)
    assert np.isnan(apply_rows(model.parameters, arrays[0], np.int32([0, 2, -1]), arrays[2])).tolist() == [0, 1, 1]

    compute_step = jax.jit(jax.value_and_grad(lambda parameters: -model.apply(parameters, *arrays).sum()))
    loss, gradients = compute_step(model.parameters)
    assert loss == pytest.approx(-expected.sum(), abs=1e-2)
    updated = jax.tree.map(lambda value, gradient: value - 1e-4 * gradient, model.parameters, gradients)
    assert compute_step(updated)[0] < loss
    with pytest.raises(TypeError, match="stem, tag, form; got 2 arrays"):
        model.apply(model.parameters, *arrays[:2])


@pytest.mark.slow
def test_missing_phoneme_is_an_error(model):
    with pytest.raises(featc.FeatError, match="`zal` has a phoneme that `binary` lacks"):
        replace(model, missing_phonemes=("z",)).predict(INPUTS)


@pytest.mark.slow
def test_commands_accept_model(model, run_cli):
    featc.save_model(model, "m")
    assert run_cli("predict", "m", "zal", "PL").out == "zal\tPL\tzallar\n"
    assert len(run_cli("predict", "m", "--nbest", "3", "zal", "PL").out.splitlines()) == 3
    [record] = json.loads(run_cli("predict", "m", "--score", "--json", "zal", "PL", "zallar").out)
    assert record["probability"] > 0.5
    assert json.loads(run_cli("show", "m:binary", "--json").out)["system"] == "binary"
    assert featc.diff(model, model.as_system()).differs is False
    assert "featc predict" in run_cli("transcribe", "m", "al", status=1).err


@pytest.mark.slow
def test_outlier_input_does_not_overflow():
    language = compile_task("predict form from stem, number size", "network transducer", "systems binary", "hidden 8")
    rows = [(word, index * 1e-30, word) for index, word in enumerate(SHORT_WORDS)]
    results = featc.train(language, "t", data=rows, test=[("zal", 1e15, "zal")], baselines=False)
    assert np.isfinite(results.model.score_candidates([("zal", 1e15)], ["zal"])).all()
    with pytest.raises(featc.FeatError, match="`1e\\+30` is too large"):
        results.model.predict([("zal", 1e30)])


@pytest.mark.slow
def test_file_has_no_training_words(model):
    featc.save_model(model, "m")
    content = Path("m").read_bytes()
    assert b"transducer model" in content
    assert [form for _, tag, form in ROWS if tag == "PL" and form.encode() in content] == []


@pytest.mark.slow
@pytest.mark.parametrize("defect", ["missing", "shape", "rank", "nan", "tokens", "growth"])
def test_inconsistent_file_is_damaged(model, defect):
    network, general_network = model.transducer.networks
    parameters = network.parameters
    table = network.table
    changes = {
        "missing": {"parameters": {name: values for name, values in parameters.items() if name != "hidden/bias"}},
        "shape": {"parameters": parameters | {"hidden/other": parameters["hidden/other"][1:]}},
        "rank": {"parameters": parameters | {"lstm/state": parameters["lstm/state"][0]}},
        "nan": {"parameters": parameters | {"action/bias": parameters["action/bias"] * np.nan}},
        "tokens": {"table": table._replace(vectors=table.vectors[1:])},
        "growth": {"max_growth": 10**9},
    }
    networks = (replace(network, **changes[defect]), general_network)
    fields = vars(model) | {"transducer": replace(model.transducer, networks=networks)}
    write_container(Path("m"), "transducer model", SCHEMAS["transducer model"], SimpleNamespace(**fields))
    with pytest.raises(featc.FeatError, match="this file is damaged"):
        featc.load("m")


@pytest.mark.parametrize(
    ("name", "source", "expected"),
    [
        ("spanish", "queso", "quesos"),
        ("spanish", "hacha", "hachas"),
        ("polish", "rzeka", "rzeki"),
        ("polish", "∅", "i"),
    ],
)
def test_rewrite_keeps_letters_of_source(name, source, expected):
    language = featc.load(name)
    spelling = replace(TargetSpelling.fit(language, ["sol", "kino"]), cells={})
    target = tuple(language.get_segments().names[index] for index in language.segmented([expected]).ids[0])
    assert spelling.format_rewrites(language, [source], [[target, ()]]) == [[expected, "∅"]]


def test_unspellable_rewrite_uses_slashes():
    # Polish devoices a final stop, so no spelling is read as /k ɔ d/.
    assert TargetSpelling().format_rewrites(featc.load("polish"), ["koda"], [[("k", "ɔ", "d")]]) == [["/k ɔ d/"]]
