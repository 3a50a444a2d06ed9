"""Kinds of input that other tools get wrong, in the shipped languages."""

import unicodedata

import pytest

import featc


@pytest.mark.parametrize("form", ["NFC", "NFD"])
@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("polish", "skarżyć", "s k a r ʐ ɨ t͡ɕ"),
        ("polish", "DRŻEĆ", "d r ʐ ɛ t͡ɕ"),
        ("polish", "przemysł", "p ʂ ɛ m ɨ s w"),
        ("polish", "napęd", "n a p ɛ n t"),
        ("polish", "obraził", "ɔ b r a ʑ i w"),
        ("polish", "(w domu)", "v # d ɔ m u"),
        ("polish", "„w polu”", "f # p ɔ l u"),
        ("polish", "chleb!", "x l ɛ p"),
        ("polish", "chleb, dom", "x l ɛ p ## d ɔ m"),
        ("polish", "brat ojca", "b r a t # ɔ j t͡s a"),
        ("polish_cracow", "brat ojca", "b r a d # ɔ j t͡s a"),
        ("polish_cracow", "brat, ojciec", "b r a t ## ɔ j t͡ɕ ɛ t͡s"),
        ("polish_classical", "ręka", "r ɛ w̃ k a"),
        ("turkish", "ISI İki", "ɯ s ɯ # i k i"),
    ],
)
def test_pronunciation(name, text, expected, form):
    assert " ".join(featc.load(name).transcribe([unicodedata.normalize(form, text)])[0]) == expected


def test_running_text_keeps_punctuation(run_cli):
    assert run_cli("transcribe", "polish", "chleb!").out == "xlɛp!\n"


def test_classical_system_matches_paper():
    jakobson = featc.load("polish_classical").system()
    assert (jakobson.name, jakobson.vectors.shape) == ("jakobson", (38, 14))
    phonemes_by_feature = {
        name: {phoneme for phoneme, value in zip(jakobson.phonemes, column, strict=True) if value > 0}
        for name, column in zip(jakobson.dimensions, jakobson.vectors[:-1].T, strict=True)
    }
    assert phonemes_by_feature["velar"] == {"u", "ɔ", "w", "w̃", "x", "ɡ", "k"}
    assert phonemes_by_feature["explosive"] == {"b", "p", "ɡ", "k", "ɟ", "c", "d", "t"}
    assert [name for name, members in phonemes_by_feature.items() if "t͡ʂ" in members] == ["consonantal"]


def test_patpho_template():
    english = featc.load("english_patpho")
    left, right = (english.ids(["k&t"], side)[0] for side in ("left", "right"))
    assert [(left != 38).nonzero()[0].tolist(), (right != 38).nonzero()[0].tolist()] == [[0, 3, 5], [12, 14, 17]]
    assert english.system("real").vectors[left[[0, 1, 3]]].tolist() == [[1, 0.921, 0.733], [0, 0, 0], [0.1, 0.1, 0.444]]
    assert english.system("binary").vectors[left].size == 126
