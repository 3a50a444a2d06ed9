"""Stress and tone in drafted and imported languages."""

import featc
from tests.compiler.helpers import transcribe_text


def test_draft_declares_syllables(run_cli, write_file):
    write_file("words.tsv", "pla\tˈpla˥\ntaplá\ttaˈpla˩\nkati\tˈka˥ti\nkata\tˈka˥ta\n")
    run_cli("new", "toy", "--lexicon", "words.tsv")
    assert run_cli("check", "toy.feat").err == ""
    assert transcribe_text(featc.load("toy.feat"), "a t p l a ˥", spelled=False, syllables=True) == "a t . p l a ˥"


def test_non_ipa_vowel_takes_tone(run_cli):
    run_cli("new", "toy", "--phonemes", "ts a ɿ ³³ ⁴²")
    assert transcribe_text(featc.load("toy.feat"), "ts ɿ ³³ ts a ⁴²", spelled=False) == "ts ɿ ³³ ts a ⁴²"


def test_tone_precedes_morpheme_boundary(run_cli, write_file):
    write_file("p.tsv", "Grapheme\tIPA\na\ta\nk\tk\nw\tw\n⁴⁴\t⁴⁴ +\n⁴⁴$\t⁴⁴\n")
    run_cli("import", "profile", "p.tsv", "-o", "toy.feat")
    assert transcribe_text(featc.load("toy.feat"), "a⁴⁴kwa⁴⁴") == "a ⁴⁴ + k w a ⁴⁴"
