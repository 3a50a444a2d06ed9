"""The facades of languages and models: their protocols, pickling, static types and independence from JAX."""

import inspect
import pickle
import re
import subprocess
import sys
from textwrap import dedent
from typing import get_args

import numpy as np
import pytest

import featc
from featc.api import ShippedName
from featc.pipeline.encoder import Encoder
from featc.pipeline.transcriber import OptionKeywords, Options, Transcriber
from tests.helpers import DATA, REPOSITORY

TRANSCRIBER_METHODS = ["transcribe", "transcribe_text", "words", "variants", "trace", "align"]
ENCODER_METHODS = ["system", "ids", "segmented", "encode"]


def load_stored_model(kind):
    return featc.load(DATA / "format-2" / f"{kind}.safetensors")


def run_python(source):
    result = subprocess.run([sys.executable, "-c", dedent(source)], capture_output=True, encoding="utf-8", check=False)
    assert result.returncode == 0, result.stderr


@pytest.mark.parametrize(
    ("kind", "is_transcriber", "is_encoder"), [("lexicon", True, True), ("window", True, False), ("task", False, False)]
)
def test_model_protocols(kind, is_transcriber, is_encoder):
    model = load_stored_model(kind)
    assert isinstance(model, Transcriber) == is_transcriber
    assert isinstance(model, Encoder) == is_encoder


@pytest.mark.parametrize(
    ("model_type", "methods"),
    [("LexiconModel", TRANSCRIBER_METHODS + ENCODER_METHODS), ("WindowModel", TRANSCRIBER_METHODS)],
)
def test_model_signatures_match_language(model_type, methods):
    for method in methods:
        expected = inspect.signature(getattr(featc.Language, method))
        assert inspect.signature(getattr(getattr(featc, model_type), method)) == expected, method


@pytest.mark.parametrize("kind", ["lexicon", "window"])
def test_model_methods_agree(kind):
    model = load_stored_model(kind)
    word = model.language.script.letters[0] * 2
    (expected,) = model.transcribe([word])
    assert expected
    assert model.transcribe_text([word]) == ["".join(expected)]
    assert model.words([word])[0][0].phonemes == expected
    assert model.variants([word]) == [[expected]]
    assert tuple(symbol for group in model.align(word) for symbol in group.symbols) == expected


def test_option_keywords_match_options():
    assert OptionKeywords.__annotations__ == Options.__annotations__


def test_shipped_names_are_complete():
    assert sorted(get_args(ShippedName)) == sorted(featc.shipped())


def test_pickle_omits_caches():
    language = featc.compile("language x extends turkish")
    size = len(pickle.dumps(language))
    vectors = language.encode(["al"]).vectors
    data = pickle.dumps(language)
    assert len(data) < 1.5 * size
    assert "pipeline" not in vars(pickle.loads(data))
    np.testing.assert_array_equal(pickle.loads(data).encode(["al"]).vectors, vectors)


@pytest.mark.parametrize("kind", ["lexicon", "window"])
def test_pickle_used_model(kind):
    model = load_stored_model(kind)
    words = [model.language.script.letters[0] * 2]
    expected = model.transcribe(words)
    assert pickle.loads(pickle.dumps(model)).transcribe(words) == expected


@pytest.mark.slow
@pytest.mark.parametrize("first_statement", ["pass", "import jax", "importlib.util.find_spec('jax')"])
def test_batch_is_pytree(first_statement):
    run_python(f"""
        import importlib.util, sys
        import featc
        {first_statement}
        has_jax = "jax" in sys.modules
        turkish = featc.load("turkish")
        batch = turkish.encode(["al", "bak"])
        system = turkish.system()
        assert ("jax" in sys.modules) == has_jax
        importlib.util.find_spec("jax")
        import jax
        assert type(jax.__loader__) is type(jax.__spec__.loader) is type(featc.__loader__)
        assert len(jax.tree.leaves(batch)) == 9
        assert jax.jit(lambda batch: batch)(batch).lengths.tolist() == [2, 3]
        assert (jax.jit(lambda system, batch: system.encode(batch.ids))(system, batch) == batch.vectors).all()
    """)


@pytest.mark.slow
def test_unpickled_batch_is_pytree(write_file):
    write_file("batch.pickle", pickle.dumps(featc.load("turkish").encode(["al"])))
    run_python("""
        import pathlib, pickle, jax
        assert len(jax.tree.leaves(pickle.loads(pathlib.Path("batch.pickle").read_bytes()))) == 9
    """)


@pytest.mark.slow
def test_commands_avoid_jax(write_file):
    write_file("x.feat", "language x extends turkish\n")
    run_python("""
        import sys
        from featc import cli
        for command in ["--help", "check x.feat", "build x.feat", "transcribe x.feat al"]:
            assert cli.run(command.split()) == 0, command
            assert "jax" not in sys.modules, command
    """)


# Each `reveal_type` is followed by the expected type, without module names and the parameters of `ndarray`.
USER_PROGRAM = """
import jax
import featc

turkish = featc.load("turkish")
ids = turkish.ids(["al"])
system = turkish.system()
encoding = turkish.systems["patpho"]
reveal_type(turkish)  # Language
reveal_type(featc.compile(""))  # Language
reveal_type(featc.load("my.feat"))  # Language | Any
reveal_type(turkish.transcribe(["al"], stress=True))  # list[tuple[str, ...]]
reveal_type(turkish.words(["al"]))  # list[list[Word]]
reveal_type(turkish.encode(["al"]).vectors)  # ndarray
reveal_type(ids)  # ndarray
reveal_type(turkish.ids(["al"], prosody=True))  # tuple[ndarray, ndarray, ndarray]
reveal_type(turkish.apply_rules(turkish.spell(["al"])))  # Array
reveal_type(system.decode(system.encode(ids)))  # ndarray
reveal_type(system.encode(jax.numpy.asarray(ids)))  # Array
reveal_type(encoding.decode(encoding.encode(ids)))  # Array
reveal_type(encoding.dimensions)  # list[str]
reveal_type(featc.train_lexicon("words.tsv").nbest(["a"]))  # list[list[tuple[tuple[str, ...], float]]]
model = featc.load("words.model")
model.transcribe(["a"])
if isinstance(model, featc.LexiconModel):
    reveal_type(model.transcribe_text(["a"]))  # list[str]
turkish.transcribe(["al"], stres=True)  # error
turkish.transcribe_text(["al"], stress="yes")  # error
featc.load("my.feat").transcibe(["al"])  # error
featc.laod("turkish")  # error
"""


@pytest.mark.slow
def test_mypy_reveals_types(write_file, monkeypatch):
    mypy_api = pytest.importorskip("mypy.api")
    monkeypatch.setenv("MYPYPATH", str(REPOSITORY))
    output, _, _ = mypy_api.run(["--strict", "--follow-imports=silent", write_file("program.py", USER_PROGRAM)])
    actual = {}
    for line_number, revealed_type in re.findall(r':(\d+): (?:error|note: Revealed type is "(.*)")', output):
        short_type = re.sub(r"\w+\.(?=\w)", "", revealed_type).replace("[tuple[Any, ...], dtype[Any]]", "")
        actual[int(line_number)] = short_type or "error"
    lines = enumerate(USER_PROGRAM.split("\n"), 1)
    assert actual == {line_number: line.partition("  # ")[2] for line_number, line in lines if "  # " in line}
