"""Rules and spellings that name stress."""

import pytest

import featc
from tests.compiler.helpers import PENULT_STRESS, capture_error, transcribe_text


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        ("rule r:\n  σ a -> [primary]", "consists only of syllables"),
        ("rule r:\n  σ -> a", "or set its stress or tone"),
        ("rule r:\n  σ -> [primary]\n  t -> d", "put them in two rules"),
        ("rule r:\n  a -> e / ˈ _", "rules name prosody by features"),
        ("rule r:\n  [σ superheavy] -> [primary]", "only weight, stress and tone"),
        ("rule r rightward:\n  a -> ∅ / [coda] _", "cannot both change a word's length"),
        ("spelling:\n  ◌́ -> ˈ", "the vowel after the accent"),
    ],
)
def test_invalid_prosody_rule_fails(compile_language, lines, message):
    assert message in capture_error(compile_language, PENULT_STRESS + lines)


def test_accent_stresses_its_vowel(compile_language):
    compiled = compile_language(
        "syllables:\n  onset !V\n  nucleus V\n  stress\nspelling:\n  ∅ -> ˈ / _ {a u} ◌́\n  ◌́ -> ∅"
    )
    assert (transcribe_text(compiled, "múka"), transcribe_text(compiled, "muká")) == ("ˈ m u k a", "m u ˈ k a")


def test_tone_on_vowel_without_precomposed_form():
    source = "language m\nsystem s:\n  phonemes b a ɔ from ipa\nsyllables:\n  onset b\n  nucleus {a ɔ}\n  tones H:◌́ L:◌̀"
    assert featc.compile(source).transcribe(["bɔ́bà"], spelled=False) == [("b", "ɔ́", "b", "à")]
