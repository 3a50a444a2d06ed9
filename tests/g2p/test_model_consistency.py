"""A model returns the same result through every entry point, and is never replaced by its language's rules."""

import random

import pytest

import featc
from featc.g2p.ranking import join_words, rank_alternatives
from tests.helpers import DATA

STORED_MODELS = DATA / "format-2"
VOICING = """
    language x
    system features:
      phonemes p b t d k ɡ s z a i u from ipa:binary
    spelling:
      p -> p
      b -> b
      t -> t
      d -> d
      k -> k
      g -> ɡ
      s -> s
      z -> z
      a -> a
      i -> i
      u -> u
    rule voicing:
      s -> z / _ # {b d ɡ}
"""
# `tabu` and `dupa` contradict the spelling, which cannot read `ðat`, `o'k` or `it's`.
ENTRIES = [
    ("tabu", "d a b u"),
    ("dupa", "t u p a"),
    ("ðat", "d a t"),
    ("o'k", "ɡ u"),
    ("it's", "b i"),
    ("kis", "k i s"),
]


@pytest.fixture(scope="module")
def voicing_model():
    unknown_phones = [("kubi", "ɡʲ u b i"), ("baki", "ʘ a k i"), ("tiki", "ˈ d i ʘ")]
    return featc.train_lexicon([*ENTRIES, *unknown_phones], featc.compile(VOICING), effort=0.01)


@pytest.fixture(scope="module")
def noisy_model():
    """Return a model with many near ties: each letter has random outcomes, and alignments can coincide."""
    rng = random.Random(0)
    outcomes = {"a": ["a", "e", ""], "e": ["e", "a", ""], "t": ["t", "d", "t s"], "s": ["s", "", "z"]}
    words = sorted({"".join(rng.choices("aets", k=rng.randint(3, 6))) for _ in range(200)})
    rows = [(word, " ".join(rng.choice(outcomes[letter]) for letter in word).strip()) for word in words]
    return featc.train_lexicon([row for row in rows if row[1]], effort=0.01)


@pytest.mark.slow
def test_nbest_starts_with_transcription(noisy_model):
    rng = random.Random(1)
    lines = ["".join(rng.choices("aaeettss ,", k=rng.randint(1, 9))) for _ in range(300)]
    expected = noisy_model.transcribe(lines)
    for count in (1, 4):
        results = noisy_model.nbest(lines, count)
        assert [alternatives[0][0] for alternatives in results] == expected
        for alternatives in results:
            probabilities = [probability for _, probability in alternatives]
            assert probabilities == sorted(probabilities, reverse=True)
            assert sum(probabilities) <= 1 + 1e-5


def test_rank_alternatives_pools_probability():
    candidates = [(("a",), 0.3), (("b",), 0.3), (("a",), 0.2), (("c",), 0.1)]
    assert rank_alternatives(candidates, ("a",)) == [(("a",), 0.5), (("b",), 0.3), (("c",), 0.1)]
    assert rank_alternatives(candidates, ("b",)) == [(("b",), 0.4), (("a",), 0.4), (("c",), 0.1)]
    assert rank_alternatives([(("a",), 0.5)], ("z",)) == [(("z",), 0.25), (("a",), 0.25)]


def test_silent_word_keeps_pause():
    words = [(1, [(("a",), 1.0)]), (2, [((), 1.0)]), (2, [(("b",), 1.0)])]
    assert join_words(words, 1) == [(("a", "##", "b"), 1.0)]


@pytest.mark.slow
def test_nbest_applies_stress_option(voicing_model, run_cli):
    featc.save_model(voicing_model, "m")
    assert run_cli("transcribe", "m", "--nbest", "2", "--no-stress", "tiki").out == "tiki\td i ʘ\t1\n"


@pytest.mark.slow
def test_neighbour_sees_listed_pronunciation(voicing_model, write_file):
    lines = ["kis tabu", "kis dupa", "kis ðat", "kis o'k", "kis it's", "kis, tabu", "Kis Tabu kis"]
    expected = ["kiz dabu", "kis tupa", "kiz dat", "kiz ɡu", "kiz bi", "kis, dabu", "kiz dabu kis"]
    assert voicing_model.transcribe_text(lines) == expected
    assert [alternatives[0][0] for alternatives in voicing_model.nbest(lines)] == voicing_model.transcribe(lines)
    write_file("entries.tsv", "".join(f"{word}\t{phones}\n" for word, phones in ENTRIES))
    assert featc.compile(VOICING + '    lexicon "entries.tsv"').transcribe_text(lines) == expected


@pytest.mark.slow
def test_neighbour_sees_unknown_phone(voicing_model):
    lines = ["kis kubi", "kis baki", "kis tiki kis", "kis tiki"]
    assert voicing_model.transcribe_text(lines) == ["kiz ɡʲubi", "kis ʘaki", "kiz ˈdiʘ kis", "kiz ˈdiʘ"]


@pytest.mark.slow
def test_saving_warns_of_word_list(voicing_model, caplog):
    featc.save_model(featc.load(STORED_MODELS / "window.safetensors"), "window.model")
    assert "word list" not in caplog.text
    featc.save_model(voicing_model, "words.model")
    assert "words.model contains the whole training word list" in caplog.text


@pytest.mark.parametrize(("kind", "model_type"), [("window", "WindowModel"), ("task", "TaskModel")])
def test_model_is_not_its_language(kind, model_type):
    model = featc.load(STORED_MODELS / f"{kind}.safetensors")
    assert isinstance(model, getattr(featc, model_type))
    assert featc.diff(model, model.language.system(model.system)).differs is False
    for call in [
        lambda: featc.distance(model, "a", "a"),
        lambda: featc.error_rates(model, ["a"], ["a"]),
        lambda: featc.derive(model, ["a"]),
        lambda: featc.rule_classes(model),
        lambda: featc.train(model, "task"),
        lambda: featc.fit(model, "task"),
        lambda: featc.train_lexicon([("a", "a")], model),
    ]:
        with pytest.raises(TypeError, match=rf"argument `language`.*{type(model).__name__}.*model\.language"):
            call()


@pytest.mark.parametrize("kind", ["window", "task", "lexicon"])
def test_commands_refuse_model(kind, run_cli, write_file):
    path = STORED_MODELS / f"{kind}.safetensors"
    write_file("words.tsv", "a\ta\n")
    for arguments in [
        ("derive", path, "a"),
        ("query", path, "--rules"),
        ("check", path),
        ("build", path),
        ("train", path, "task"),
        ("train", path, "--lexicon", "words.tsv", "-o", "m"),
    ]:
        assert f"is a {kind} model, not a language" in run_cli(*arguments, status=1).err


@pytest.mark.parametrize("kind", ["window", "task"])
def test_vector_commands_refuse_task_model(kind, run_cli):
    path = STORED_MODELS / f"{kind}.safetensors"
    assert "cannot turn text into vectors" in run_cli("distance", path, "a", "a", status=1).err
    assert "cannot turn text into vectors" in run_cli("encode", path, "a", status=1).err
    assert "using the features of its language" in run_cli("show", path).err


@pytest.mark.slow
def test_models_validate_arguments(noisy_model):
    with pytest.raises(ValueError, match="argument `n` is 0"):
        noisy_model.nbest(["at"], 0)
    with pytest.raises(TypeError, match="argument `words`, row at index 1"):
        noisy_model.nbest(["at", None])
    with pytest.raises(TypeError, match="argument `words`, row at index 1"):
        featc.load(STORED_MODELS / "task.safetensors").predict(["at", None])
