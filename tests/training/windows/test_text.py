"""Labelling a text."""

import featc
from featc.training.windows.codes import create_phoneme_code
from featc.training.windows.text import label_text


def test_rules_label_windows(toy):
    text = label_text(toy, toy.get_task("t"))
    sounds = ["".join(toy.symbols.names[i] for i in row) for row in text.targets[:10]]
    assert sounds == ["be", "be", "b", "", "", "a", "ks", "t", "", ""]
    names = [*(toy.script.letters[i] for i in text.alphabet), " ", ",", "."]
    assert ["".join(names[i] for i in row) for row in text.windows[[0, 3, 7, 8]]] == [".bb", "b, ", "xd.", "d.."]
    assert set(text.count_pronunciations(text.lines >= 0)["d"]) == {"d", "t"}


def test_invalid_text_has_location(toy, run_cli, write_file):
    assert (
        "bad.txt:3:2: error"
        in run_cli("train", "x.feat", "t", "--data", write_file("bad.txt", "a\n\na7\n"), status=1).err
    )


def test_split_keeps_whole_lines():
    polish = featc.load("polish_classical")
    text = label_text(polish, polish.get_task("nettalk"))
    training = text.select_training_characters(1)
    assert 13000 <= training.sum() < 13200
    assert 5000 <= (~training).sum() < 5200
    assert create_phoneme_code(polish.system(), 0).shape == (38, 14)
