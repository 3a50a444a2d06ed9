"""What a transducer learns from small artificial languages, whose right answers follow from their rules."""

import numpy as np
import pytest

import featc

pytestmark = pytest.mark.slow

CONSONANTS = ["p", "t", "k", "b", "d", "ɡ", "f", "v", "s", "z", "m", "n", "l", "r"]
VOWELS = ["i", "e", "y", "ø", "ɯ", "a", "u", "o"]
VOICELESS = {"b": "p", "d": "t", "ɡ": "k", "v": "f", "z": "s"}


def generate_words(count, coda_length=1):
    rng = np.random.default_rng(0)
    return [[rng.choice(CONSONANTS), rng.choice(VOWELS), *rng.choice(CONSONANTS, coda_length)] for _ in range(count)]


def train_run(data, test, **options):
    language = featc.new("toy", data=data + test).language
    return featc.train(language, "inflect", data=data, test=test, seeds=1, baselines=False, **options).runs[0]


def format_rows(words, inflect):
    return [(" ".join(word), " ".join(inflect(word))) for word in words]


def test_write_unseen_phoneme():
    rows = format_rows(generate_words(400), lambda word: [*word[:-1], VOICELESS.get(word[-1], word[-1])])
    data = [row for row in rows if "f" not in "".join(row)]
    test = [(lemma, form) for lemma, form in rows if lemma.endswith("v")]

    assert train_run(data, test).test_accuracy > 0.9


@pytest.mark.parametrize("recipe", ["default", "adam"])
def test_learn_distant_trigger(recipe):
    rows = format_rows(generate_words(120, coda_length=4), lambda word: [*word, "a" if word[1] in "ɯauo" else "e"])

    run = train_run(rows[:80], rows[80:], recipe=recipe, curves=True)

    assert run.test_accuracy > 0.9
    assert run.curve[0][2] < 0.5
    assert run.curve[-1] == [run.steps, run.train_accuracy, run.test_accuracy]


def test_unseen_tone_loses_on_training_rows():
    rows = [
        (f"{consonant} {vowel}{tone}", f"{consonant} {vowel}{next_tone} n")
        for consonant in "pkmnl"
        for vowel in "aiou"
        for tone, next_tone in [("˥", "˩"), ("˩", "˥˩")]
    ]

    assert train_run(rows[:32], rows[32:]).train_accuracy == 1
