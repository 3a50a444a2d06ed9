"""Drafts from a list of phonemes, with features from the language `ipa`."""

from pathlib import Path

import numpy as np
import pytest

import featc


def get_features(language, phoneme):
    system = language.system()
    return {system.format_feature(i, value) for i, value in enumerate(system.values[system.phonemes.index(phoneme)])}


def test_ipa_vectors_are_distinct():
    vectors = featc.load("ipa").system().vectors
    assert len(np.unique(vectors, axis=0)) == len(vectors) > 800


def test_derive_imported_features(compile_language):
    borrowed = compile_language(
        "language x\nsystem s:\n  phonemes p g t̪ʰː ts ŋǃ ai̯ ia ç ẽː ˧˥ from ipa\n  binary mine\n  q = p [+mine]"
    )
    assert {"velar", "stop", "+voice"} <= get_features(borrowed, "g")
    assert {"alveolar", "+dentalised", "+aspirated", "+long"} <= get_features(borrowed, "t̪ʰː")
    assert {"affricate", "-voice"} <= get_features(borrowed, "ts")
    assert {"click", "+after-ŋ"} <= get_features(borrowed, "ŋǃ")
    assert {"close", "+then-a"} <= get_features(borrowed, "ia")
    assert {"+nasal", "+long", "close-mid"} <= get_features(borrowed, "ẽː")
    assert "ejective" not in borrowed.system().dimensions
    with pytest.raises(featc.FeatError, match=r"x\.feat:3:14: error: unknown phoneme `p§`"):
        compile_language("language x\nsystem s:\n  phonemes t p§ from ipa")


def test_select_contrastive_features(run_cli):
    run_cli("new", "toy", "--phonemes", "p t k a i u")
    assert run_cli("check", "toy.feat").err == ""
    assert featc.load("toy.feat").system().dimensions == ["place", "opening", "syllabic", "voice", "round"]
    assert run_cli("transcribe", "toy.feat", "Kuti").out == "kuti\n"
    assert "is there already" in run_cli("new", "toy", "--phonemes", "a", status=1).err
    assert len(featc.load("toy.feat").phonemes) == 6


def test_keep_case_distinct(run_cli):
    run_cli("new", "toy", "--phonemes", "s S ᵐb a")
    assert run_cli("transcribe", "toy.feat", "--segments", "Ssᵐba").out == "S s ᵐb a\n"
    assert {"bilabial", "+voice"} <= get_features(featc.load("toy.feat"), "ᵐb")
    run_cli("fmt", "--check", "toy.feat")
    assert run_cli("new", "other", "--phonemes", "p ∅", status=1).err.startswith("--phonemes: error")


def test_keep_irregular_symbols(run_cli, write_file):
    write_file("i.csv", "My list\nPhoneme;Note\nkǃʰ;x\nɡ\ng\nɡ\n˥˩\nQ§\na:\nˈ\n0\n")
    notes = run_cli("new", "toy", "--inventory", "i.csv").err
    assert all(
        expected in notes
        for expected in ("i.csv:6:1: warning: `ɡ` is listed again", "`g` has the features", "`Q§` cannot be read")
    )
    assert set(featc.load("toy.feat").phonemes) == {"kǃʰ", "ɡ", "g", "Q§", "a:", "0"}
    assert {"˥˩", "ˈ"} <= set(featc.load("toy.feat").pipeline.get_marks())
    assert "PLACEHOLDER" in Path("toy.feat").read_text("utf-8")


@pytest.mark.slow
def test_compile_wrapped_lines():
    consonants = [base + mark for mark in ("", "ʰ", "ʷ") for base in "ptkqbdɡfszxmnlr"]
    for count in range(36, 44):
        assert len(featc.new("x", phonemes=[*consonants[:count], "a"]).language.phonemes) == count + 1


@pytest.mark.usefixtures("sample_files")
@pytest.mark.parametrize(
    ("arguments", "placeholders"),
    [(["--lexicon", "sampa.tsv"], "@69?"), (["--phonemes", "p a @ { 9"], "@{9"), (["--phonemes", "s š č ñ a"], "ščñ")],
)
def test_keep_non_ipa_symbols(run_cli, arguments, placeholders):
    notes = run_cli("new", "x", *arguments).err
    assert set(placeholders) <= set(featc.load("x.feat").phonemes)
    assert all(f"`{symbol}` cannot be read as IPA" in notes for symbol in placeholders)
