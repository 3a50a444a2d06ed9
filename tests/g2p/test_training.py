"""Training a model of pronunciation on a word list."""

import json

import pytest

import featc
from tests.g2p.lexicons import generate_lexicon, generate_stressed_rows

pytestmark = pytest.mark.slow


def test_learn_context(run_cli, write_file):
    lexicon = generate_lexicon(lambda word: (word + "#").replace("ti", "tʃi").replace("d#", "t").rstrip("#"))
    result = run_cli(
        "train", "--lexicon", write_file("l.tsv", lexicon + "!\tb a ŋ\n"), "-o", "m", "--effort", "0.01", "--json"
    )
    assert "this entry cannot be aligned" in result.err
    assert json.loads(result.out)["validation"]["words"] > 10
    assert run_cli("transcribe", "m", "Tatitidid, dadatapa!").out == "tatʃitʃidit, dadatapa!\n"
    assert "<stdin>:2:2: error: the model never saw `ü`" in run_cli("transcribe", "m", stdin="ta\ntü\n", status=1).err
    assert run_cli("predict", "m", "tid").out == "tid\tt ʃ i t\n"

    word_nbest, phrase_nbest = featc.load_model("m").nbest(["tidatatid", "ta tidatatid"], 3)
    best_phones, best_probability = word_nbest[0]
    assert best_phones == tuple("tʃidatatʃit")
    assert phrase_nbest[0][0] == tuple("ta#tʃidatatʃit")
    assert len({phones for phones, _ in word_nbest}) == 3
    assert 0.5 < best_probability < sum(probability for _, probability in word_nbest) <= 1 + 1e-6
    first_line, second_line = run_cli("transcribe", "m", "--nbest", "2", "tidatatid").out.splitlines()
    assert first_line == f"tidatatid\tt ʃ i d a t a t ʃ i t\t{best_probability:.4g}"
    assert second_line.startswith("tidatatid\t")


def test_learn_corrections_to_rules(compile_language, write_file):
    rules = compile_language("rule r:\n  d -> t / _ #")
    write_file("l.tsv", generate_lexicon(lambda word: (word + "#").replace("si", "zi").replace("d#", "t").rstrip("#")))
    featc.save_model(featc.train_lexicon("l.tsv", rules, effort=0.01), "m")
    # The list has no k, ü or m, so these keep their rule outputs.
    transcriptions = featc.load_model("m").transcribe(["tasitesid", "küm"])
    assert ["".join(phones) for phones in transcriptions] == ["tazitezit", "kym"]


def test_enforce_inferred_conditions():
    model = featc.train_lexicon(generate_stressed_rows(150), effort=0.01)
    words = ["kamunipatakimu", "napi", "mikuta", "puna"]
    alternatives = [phones for nbest in model.nbest(words, 5) for phones, _ in nbest]
    for phones in [*model.transcribe(words), *alternatives]:
        assert phones.count("ˈ") == 1
        assert all(sum(map(syllable.count, "aiu")) == 1 for syllable in "".join(phones).split("."))
    conditions = featc.train_lexicon(generate_stressed_rows(75), effort=0.01).search.conditions
    assert "at most one primary stress" in conditions
    assert "a primary stress in a word of several syllables" not in conditions


def test_move_rule_stress_to_nucleus():
    rules = featc.compile("language x extends turkish\nsyllables:\n  onset C\n  nucleus V\n  stress")
    vocabulary = featc.train_lexicon(generate_stressed_rows(150), rules, effort=0.01).vocabulary
    assert vocabulary.apply_rules("kapı\n").to_tuples() == [("k", "a", ".", "p", "ˈ", "ɯ")]


def test_train_irregular_list(compile_language, monkeypatch):
    """Its taggers have two layers, and predict phones instead of corrections."""
    monkeypatch.setattr("featc.g2p.training._MIN_IRREGULAR_COUNT", 0)
    monkeypatch.setattr("featc.g2p.training._MIN_IRREGULAR_FRACTION", 0)
    monkeypatch.setattr("featc.g2p.corpus._MAX_CORRECTIONS", 10)
    rows = [line.split("\t") for line in generate_lexicon(lambda word: word.replace("si", "zi")).splitlines()]
    featc.save_model(featc.train_lexicon(rows, compile_language(""), effort=0.001), "m")
    model = featc.load("m")
    assert "upper forth/state" in model.forward[0]
    assert model.transcribe_text(["tasitesid", "küm"]) == ["tazitezid", "kym"]
    assert [word.source for word in model.words(["tasitesi tatatate"])[0]] == ["model", "rules"]
