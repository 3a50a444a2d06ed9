"""Stress and tone when a rule deletes, splits, merges or desyllabifies a nucleus."""

import unicodedata

import jax
import numpy as np
import pytest

import featc
from tests.compiler.helpers import capture_error

LONG = "{V, a a, e e, i i, a i, a u, j e, n̩}"
ACCENTS = "H:◌́ L:◌̀"
CONTOURS = "H:◌́ L:◌̀ HL:◌̂ LH:◌̌"
LETTERS = "˥ ˩ ˥˩"
GLIDING = ": {i u} -> {j w} / _ V"
# The nuclei, the tones, the rules, the input and the output.
CASES = [
    # Romance gliding: the stress of muliere and filiolu passes to the next vowel.
    ("V", "", [GLIDING, ": [V primary] -> [unstressed]"], "muˈliere", "muljere"),
    (LONG, "", [GLIDING, ": [V primary] -> [unstressed]"], "muˈliere", "muljere"),
    ("V", "", [GLIDING, ": j -> ∅"], "muˈliere", "muˈlere"),
    ("V", "", [": i -> j / V _", ": j -> ∅"], "reˈina", "ˈrena"),
    ("V", "", [GLIDING], "ˌtuˈana", "ˈtwana"),
    ("V", "", [": a i -> e"], "ˌtaˈita", "ˈteta"),
    # A nucleus loses one of its phonemes.
    (LONG, "", [": a -> ∅ / _ i"], "ˈtaita", "ˈtita"),
    (LONG, "", [": j -> ∅"], "ˈtjeta", "ˈteta"),
    (LONG, LETTERS, [": a -> ∅ / _ i"], "tai˥ta", "ti˥ta"),
    (LONG, ACCENTS, [": a -> ∅ / a _"], "baála", "bála"),
    (LONG, CONTOURS, [": a -> ∅ / _ a"], "bàála", "bǎla"),
    (LONG, ACCENTS, [": a -> ∅ / _ i"], "tá.ita", "tita"),
    # A nucleus is split or copied.
    (LONG, "", [": V -> [primary] / # t V* _", ": ∅ -> k / a _ i"], "taita", "ˈtakita"),
    ("V", "", [": V -> $1 k $1 / # t _"], "ˈtata", "ˈtakata"),
    ("V", "", [": V -> [$1 unstressed] k $1 / # t _"], "ˈtata", "taˈkata"),
    ("V", ACCENTS, [": t V -> $1 $2 $1 $2 / # _"], "ˈtála", "ˈtátála"),
    (LONG, "", [": a -> $1 [$1 unstressed] / # t _"], "ˈtata", "ˈtaata"),
    (LONG, ACCENTS, [": ∅ -> k / a _ a"], "baála", "bakála"),
    # Two nuclei merge.
    (LONG, LETTERS, [": k -> ∅"], "ta˥ki˩", "tai˥˩"),
    (LONG, LETTERS, [": k -> ∅"], "ta˩ki˥", "tai˩"),
    (LONG, "", [": a . i -> a i"], "ˌta.ˈi", "ˈtai"),
    (LONG, ACCENTS, [": k -> ∅"], "tàkí", "tàí"),
    # Syllabic consonants.
    (LONG, ACCENTS, [": e n -> n̩", ": [n̩ H] -> [L]"], "tént", "tǹ̩t"),
    (LONG, CONTOURS, [": n̩ -> n / V _"], "báǹ̩ta", "bânta"),
    (LONG, "", [": n̩ -> e n"], "ˈtn̩ta", "ˈtenta"),
    ("V", "", [": e r -> r", ": ∅ -> a / r _"], "ˈtert", "ˈtrat"),
    # Bantu glide formation and coalescence; Yoruba elision.
    ("V", CONTOURS, [GLIDING], "múàna", "mwâna"),
    ("V", CONTOURS, [GLIDING], "mùána", "mwǎna"),
    ("V", ACCENTS, [GLIDING], "múàna", "mwána"),
    (LONG, ACCENTS, [": u a -> w a a"], "mùána", "mwàána"),
    (LONG, ACCENTS, [": a i -> e e"], "báìta", "béèta"),
    ("V", CONTOURS, [": V V -> $2"], "báìta", "bîta"),
    ("V", CONTOURS, [": V V -> $1"], "báìta", "bâta"),
    ("V", CONTOURS, [": a i -> e"], "báîta", "bêta"),
    ("V", "hi:◌́ lo:◌̀ fall:◌̂", [": a i -> e"], "báìta", "bêta"),
    ("V", "H:◌́ HH:◌̋", [": a i -> e"], "báíta", "béta"),
    ("V", "H:˥ L:˩ HL:˥˧", [": a i -> e"], "ba˥i˩ta", "be˥˧ta"),
    # Chao's notation doubles the level of a level tone.
    ("V", "55 11 51", [": a i -> e"], "ba55i11ta", "be51ta"),
    ("V", "55 11 51", [": a i -> e"], "ba55i51ta", "be51ta"),
    ("V", "˥˥ ˨˨ ˨˥", [GLIDING], "mu˨˨a˥˥", "mwa˨˥"),
    ("V", CONTOURS, [": σ σ -> $1 ∅"], "bátà", "bâ"),
    # A depressor consonant gives a high vowel a rising tone.
    ("V", CONTOURS, [": b -> [L]"], "bátá", "bǎtá"),
    # A pattern matches a vowel by its own tone, and a syllable or a consonant by the sequence.
    (LONG, ACCENTS, [": [a H] -> e"], "baála", "baéla"),
    (LONG, ACCENTS, [": [a toneless] -> [L]"], "baála", "bàálà"),
    (LONG, CONTOURS, [": t -> k / [σ HL] _"], "áàtàátâta", "áàkàátâka"),
    (LONG, CONTOURS, [": [t LH] -> k"], "tàátáà", "kàátáà"),
    (LONG, ACCENTS, [": [σ H] -> [L]"], "aála", "àala"),
    (LONG, ACCENTS, ["rightward: [V toneless] -> [H] / [V H] C* _"], "baálaalàala", "baáláálàala"),
    (LONG, ACCENTS, ["rightward: [V toneless] -> [H] / [σ H] C* _"], "baálala", "baálálá"),
    (LONG, LETTERS, [": i -> [˩]"], "tai˥", "tai˩"),
    (LONG, LETTERS, [": [i ˥] -> u"], "tai˥", "tau˥"),
    # Greek: an accent on the second mora retracts to the first before a short final syllable.
    (LONG, "H:◌́", [": [V toneless] [V H] -> [H] [toneless] / _ C V #"], "paíta", "páita"),
    (LONG, "H:◌́", [": [V toneless] [V H] -> [H] [toneless] / _ C V #"], "paítaa", "paítaa"),
    # Lithuanian: de Saussure's law advances the accent of a circumflex syllable, but not that of an acute one.
    (LONG, "H:◌́", [": [V H] C V -> [toneless] $2 [H] / _ #"], "laíku", "laikú"),
    (LONG, "H:◌́", [": [V H] C V -> [toneless] $2 [H] / _ #"], "láiku", "láiku"),
    # Negation.
    ("V", "", [": [σ !stressed] -> [secondary]"], "taˈta", "ˌtaˈta"),
    ("V", "", [": [σ !heavy] -> [primary]"], "tanta", "tanˈta"),
    ("V", "", [": [V !primary] -> e"], "ˌtaˈtata", "ˌteˈtate"),
    ("V", "", [": [V !light] -> e"], "tanta", "tenta"),
    ("V", ACCENTS, [": [σ !H !L] -> [H]"], "tàta", "tàtá"),
    ("V", ACCENTS, [": [σ !{◌́ toneless}] -> [toneless]"], "tàtá", "tatá"),
    ("V", ACCENTS, [": t -> k / [σ αtone] _ [V !αtone]"], "átátà", "átákà"),
    (LONG, ACCENTS, [": [a !H] -> e"], "baála", "beále"),
    (LONG, ACCENTS, [": [σ !H] -> [L]"], "aála", "aálà"),
]


def compile_rules(nucleus, tones, rules):
    lines = [
        "language sample",
        "system features:",
        "  phonemes p b t k m n l r j w n̩ a e i u from ipa:binary",
        "class V = {a e i u}",
        "class C = !V",
        "syllables:",
        "  onset {C, C {j w}}",
        f"  nucleus {nucleus}",
        "  stress",
        f"  tones {tones}" if tones else "",
    ]
    for index, rule in enumerate(rules):
        options, line = rule.split(":", 1)
        lines += [f"rule r{index} {options}:", f" {line}"]
    return featc.compile("\n".join(lines))


@pytest.mark.parametrize(("nucleus", "tones", "rules", "form", "expected"), CASES)
def test_associate_values(nucleus, tones, rules, form, expected):
    language = compile_rules(nucleus, tones, rules)
    assert language.transcribe_text([form], spelled=False) == [unicodedata.normalize("NFC", expected)]


@pytest.mark.slow
@pytest.mark.parametrize(("nucleus", "tones", "rules", "form", "expected"), CASES[1::6])
def test_associate_under_jit(nucleus, tones, rules, form, expected):
    language = compile_rules(nucleus, tones, rules)
    expected_ids = language.ids([expected], spelled=False, prosody=True, length=12)
    apply_rules = jax.jit(lambda ids: language.apply_rules(ids, 12, prosody=True))
    assert np.array_equal(apply_rules(language.spell([form], spelled=False, prosody=True)), expected_ids)


@pytest.mark.slow
def test_split_repeated_input_stress():
    language = compile_rules(LONG, "", [": ∅ -> k / a _ i"])
    _, stress, _ = language.apply_rules(language.ids(["ˈtai"], spelled=False, prosody=True), 4, prosody=True)
    assert stress.tolist() == [[0, 2, 0, 0]]


@pytest.mark.parametrize("form", ["báa˥", "baá˥", "baá̀"])
def test_refuse_second_tone(form):
    language = compile_rules(LONG, ACCENTS + " ˥", [])
    assert "second tone" in capture_error(language.transcribe, [form], spelled=False)


@pytest.mark.parametrize("term", ["!a", "!onset", "!+voice", "{primary a}"])
def test_refuse_phoneme_feature_of_syllable(term):
    assert "only weight, stress and tone" in capture_error(compile_rules, "V", "", [f": [σ {term}] -> [primary]"])


def test_trace_line_whose_value_moves():
    step = compile_rules("V", CONTOURS, [": b -> [L]"]).trace("bá", spelled=False)[-1]
    assert (step.form, len(step.lines)) == (("b", "ǎ"), 1)
