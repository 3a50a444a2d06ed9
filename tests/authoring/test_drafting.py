"""Drafts from a lexicon."""

import json
import random
from pathlib import Path

import pytest


@pytest.mark.slow
def test_learn_context_rules(run_cli, write_file):
    choose = random.Random(0).choice
    words = [
        "".join(choose("cspt") + choose("aei") + choose(["", "", "t"]) for _ in range(choose([1, 2, 3])))
        for _ in range(700)
    ]

    def pronounce_word(word):
        padded = f"#{word}#"
        for before, letter, after in zip(padded, word, padded[2:], strict=False):
            voiced = letter == "s" and before in "aei" and after in "aei"
            if letter == "c":
                yield "t͡ʃ" if after in "ei" else "k"
            else:
                yield "z" if voiced else letter

    for name, part in (("train.tsv", words[:500]), ("test.tsv", words[500:])):
        write_file(name, "".join(f"{word}\t{' '.join(pronounce_word(word))}\n" for word in part))
    run_cli("new", "toy", "--lexicon", "train.tsv")
    assert "8 tests passed" in run_cli("check", "toy.feat").out
    assert json.loads(run_cli("eval", "toy.feat", "test.tsv", "--json").out)["wrong"] == 0
    assert Path("toy.feat").read_text("utf-8").count(" / ") <= 3
