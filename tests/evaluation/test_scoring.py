"""Scoring on a lexicon, which gives the same rates as `error_rates`."""

import json

import pytest

import featc


def test_feature_error_rate(run_cli, write_file):
    result = json.loads(run_cli("eval", "turkish", write_file("l.tsv", "tal\td a l\nal\ta ɫ\n"), "--json").out)
    assert result["fer"] == pytest.approx(100 * (1 / 45**0.5 + 1) / 5)  # p and o are √45 apart; ɫ is unknown


@pytest.mark.slow
@pytest.mark.usefixtures("sample_files")
def test_count_wrong_tone(run_cli):
    run_cli("new", "x", "--lexicon", "tones.tsv")
    assert [
        record["word"] for record in json.loads(run_cli("eval", "x.feat", "onetone.tsv", "--json").out)["mistakes"]
    ] == ["mà"]


@pytest.mark.parametrize("entry", [("kot", "a " * 4000), ("a" * 4000, "a")])
def test_evaluate_refuses_long_entry(entry):
    with pytest.raises(featc.FeatError, match="4,000 phones; the maximum is 1,000"):
        featc.evaluate(featc.load("polish"), [entry])


def test_stress_is_not_a_phone():
    """Both nuclei are wrong, of four phones."""
    evaluation = featc.evaluate(featc.load("spanish"), [("papa", "paˈpa")])
    assert (evaluation.wer, evaluation.per, evaluation.kinds) == (100, 50, {"phones": 0, "stress": 1})


@pytest.mark.parametrize(
    ("name", "word", "reference", "stress"),
    [
        ("spanish", "papa", "p a ˈ p a", True),
        ("spanish", "gato", "ˈ k a t o s", True),
        ("spanish", "gato", "k a t o s", False),
        ("polish", "woda", "v ɔ ˈ t a", True),
        ("polish", "woda", "v ɔ . t a", False),
        ("finnish", "koira", "k o i̯ ˈ r ɑ", True),
        ("vietnamese", "má", "m aː ˨˩", None),
        ("turkish", "al", "d a l", False),
        ("ipa", "ˈɓ̰ʲaʊ̯", "ʱbaʊ̯˧˥ˈti", None),
    ],
)
@pytest.mark.slow
def test_scorers_agree(name, word, reference, stress):
    language = featc.load(name)
    evaluation = featc.evaluate(language, [(word, reference)])
    hypothesis = " ".join(language.transcribe([word], stress=stress)[0])
    rates = featc.error_rates(language, [reference], [hypothesis], spelled=False, stress=stress)
    assert evaluation.per > 0
    assert (evaluation.per, evaluation.fer) == pytest.approx((rates.per, rates.fer))


def test_stress_attaches_to_unknown_vowel():
    assert featc.evaluate(featc.load("spanish"), [("papa", "ˈ p æ p a")]).per == 25


def test_syllable_break_is_not_a_phone():
    evaluation = featc.evaluate(featc.load("polish"), [("woda", "v ɔ d . a")])
    assert (evaluation.wrong, evaluation.per, evaluation.fer) == (1, 0, 0)


def test_select_nearest_entry():
    evaluation = featc.evaluate(featc.load("turkish"), [("kal", "b e l"), ("kal", "b a l")])
    assert (evaluation.mistakes[0].expected, evaluation.per) == (("b", "a", "l"), pytest.approx(100 / 3))


@pytest.mark.parametrize("flags", [[], ["--phonemes"]])
def test_evaluate_open_system(run_cli, write_file, flags):
    lexicon = write_file("words.tsv", "ˈʱba\tʱbˈa\nhaʊ̯s\thaʊ̯s\nɓ̰ʲa\tɓa\n")
    result = json.loads(run_cli("eval", "ipa", lexicon, "--json", *flags).out)
    assert [mistake["word"] for mistake in result["mistakes"]] == ["ɓ̰ʲa"]
    assert result["per"] == pytest.approx(100 / 7)


@pytest.mark.slow
@pytest.mark.parametrize("name", [None, "turkish"])
def test_model_attaches_stress(name):
    rows = [("baba", "ˈ b a b a"), ("dede", "d e ˈ d e")]
    model = featc.train_lexicon(rows, language=name and featc.load(name), effort=0.01)
    assert featc.evaluate(model, [("baba", "b a ˈ b a")]).per == 50
