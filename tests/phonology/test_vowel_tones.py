"""A combining tone belongs to its own vowel, so rising and falling long vowels differ in every representation."""

import pytest

import featc
from tests.compiler.helpers import PROSODY_DATA, capture_error

MORA = PROSODY_DATA / "mora.feat"
FORMS = ["baála", "báala", "báála"]
SPELLING = "spelling:\n  b -> b\n  l -> l\n  a -> a\n  á -> á\n"


@pytest.fixture(scope="module")
def language():
    return featc.compile(MORA.read_text() + SPELLING)


def test_text_keeps_tones(language):
    assert language.transcribe_text(FORMS) == language.transcribe_text(FORMS, spelled=False) == FORMS


def test_ids_keep_tones(language):
    assert language.ids(FORMS, prosody=True)[2].tolist() == [[0, 0, 1, 0, 0], [0, 1, 0, 0, 0], [0, 1, 1, 0, 0]]


def test_decode_restores_tones(language):
    vectors = language.encode(FORMS).vectors
    assert ["".join(word) for word in featc.decode(language, vectors).words] == FORMS


def test_wrong_inline_test_fails():
    assert "not `b á a l a`" in capture_error(featc.compile, MORA.read_text() + "  /baála/ -> b á a l a\n")


def test_distance_counts_tones(language):
    one_tone = featc.distance(language, "baála", "báála").distance
    assert one_tone > 0
    assert featc.distance(language, "baála", "báala").distance == pytest.approx(2 * one_tone)


@pytest.mark.parametrize(("reference", "error_rate"), [("b a á l a", 0), ("báála", 20), ("b á a l a", 40)])
def test_evaluate_counts_tones(language, reference, error_rate):
    assert featc.evaluate(language, [("baála", reference)]).per == pytest.approx(error_rate)


@pytest.mark.parametrize("dictionary_format", ["mfa", "kaldi", "tsv"])
def test_dictionary_keeps_tones(run_cli, write_file, dictionary_format):
    source = write_file("mora.feat", MORA.read_text() + SPELLING)
    output = run_cli("dictionary", source, write_file("words.txt", "baála\nbáala\n"), "--format", dictionary_format).out
    assert sorted(line.replace("1.0000", "").split() for line in output.splitlines()) == [
        ["baála", *"baála"],
        ["báala", *"báala"],
    ]
