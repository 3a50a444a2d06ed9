"""Files of every format version keep opening. Never rebuild them: they represent the files that users have."""

import json
import re

import pytest

import featc
from tests.helpers import DATA


@pytest.mark.parametrize("name", ["language", "task", "window", "lexicon"])
def test_open_version_1(name):
    path = DATA / "format-1" / f"{name}.safetensors"
    if name == "task":
        assert featc.load_model(path).predict(["tad", "pid"]) == ["a", "i"]
    else:
        transcriber = featc.load(path) if name == "language" else featc.load_model(path)
        assert transcriber.transcribe(["Dapad, tida"]) == [("d", "a", "p", "a", "t", "##", "t", "i", "d", "a")]


def test_resave_version_1_models():
    """`answers.json` contains the output of release 0.1.0 for these models."""
    directory = DATA / "format-1"
    expected = json.loads((directory / "answers.json").read_text("utf-8"))
    models = {}
    for name in ("task", "window", "lexicon"):
        featc.save_model(featc.load_model(directory / f"{name}.safetensors"), name)
        models[name] = featc.load_model(name)
    words = expected["words"]
    assert models["task"].predict(words) == expected["task"]
    assert [" ".join(symbols) for symbols in models["window"].transcribe(words)] == expected["window"]
    for nbest, expected_probabilities in zip(models["lexicon"].nbest(words, 3), expected["lexicon"], strict=True):
        probabilities = {" ".join(phones): probability for phones, probability in nbest}
        assert probabilities == pytest.approx(expected_probabilities, rel=1e-3)


def test_open_version_2():
    """The expected values follow from `source.feat` and from the models' training data."""
    directory = DATA / "format-2"
    language = featc.load(directory / "language.safetensors")
    assert language.transcribe_text(["Dapád & nap"], syllables=True) == ["ˈda.pat˥ ˈint ˈnip"]
    assert language.variants(["panda"]) == [[tuple("ˈpanna"), tuple("ˈpanda")]]
    assert language.encode(["tʰa"], spelled=False).names == [("tʰ", "a")]
    task = featc.load_model(directory / "task.safetensors")
    assert task.predict([("tat", "SG"), ("tit", "SG"), ("tat", "PL")]) == ["low", "high", "many"]
    assert featc.load_model(directory / "window.safetensors").transcribe_text(["tad pita"]) == ["ˈtat ˈpita"]
    # Its word list has n for t before i.
    assert featc.load(directory / "lexicon.safetensors").transcribe_text(["tipid tapad"]) == ["ˈnipit ˈtapat"]


def test_open_version_3():
    """The expected values follow from `source.feat`, `fitted.feat` and `endings.tsv`."""
    directory = DATA / "format-3"
    language = featc.load(directory / "language.safetensors")
    assert language.transcribe(["pit"]) == [("p", "i", "t")]
    assert language.tasks["endings"].group_by == ("root",)
    fit_record = language.system().fit_record
    assert fit_record.phonemes == ("p", "t", "n", "r", "a", "i")
    assert fit_record.rows == tuple(re.findall(r"\b[0-9a-f]{12}\b", (directory / "fitted.feat").read_text("utf-8")))
    # The system merges r with ɾ, and only ɾ occurs among the training answers.
    assert featc.load_model(directory / "task.safetensors").predict(["pat", "pit", "ran"]) == ["ɾ", "n", "ɾ"]


def test_open_version_4():
    """The expected values follow from `source.feat`, and from `plurals.tsv`, in which each plural adds `ta`."""
    directory = DATA / "format-4"
    language = featc.load(directory / "language.safetensors")
    assert language.transcribe_text(["tiba"]) == ["tiβi"]
    assert language.transcribe_text(["ta.i"], spelled=False, syllables=True) == ["tai"]
    assert language.tasks["plurals"].is_transducer
    assert language.tasks["plurals"].ratings_name.endswith("ratings.tsv")
    assert featc.load_model(directory / "transducer.safetensors").predict(["b a b i"]) == ["b a b i t a"]


def test_resave_current_version(tmp_path):
    original = DATA / "format-4" / "transducer.safetensors"
    featc.save_model(featc.load_model(original), tmp_path / "copy")
    assert (tmp_path / "copy").read_bytes() == original.read_bytes()
