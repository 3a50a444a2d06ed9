"""Lexicons and exceptions."""

import json

import pytest

import featc


def transcribe_line(language, text, **options):
    return " ".join(language.transcribe([text], **options)[0])


@pytest.fixture
def lexicon_language(write_file):
    write_file("words.tsv", "kosz\tk ɔ ʂ\nkosz\tk ɔ s\nklub\tk l a b\nnas\tn ɛ s\nbiało-czarny\tb a\nNike\tn a j k\n")
    return featc.load(write_file("x.feat", 'language x extends polish\nlexicon "words.tsv"'))


def test_only_irregular_entries_are_final(lexicon_language):
    assert transcribe_line(lexicon_language, "kosz gruszek") == "k ɔ ʐ # ɡ r u ʂ ɛ k"
    assert transcribe_line(lexicon_language, "klub, nas bije") == "k l a b ## n ɛ s # b i j ɛ"
    assert transcribe_line(lexicon_language, "Biało-czarny NIKE nike") == "b a # n a j k # ɲ i k ɛ"
    assert lexicon_language.variants(["kosz", "Kosz!"]) == [[("k", "ɔ", "ʂ"), ("k", "ɔ", "s")]] * 2
    assert transcribe_line(lexicon_language, "NIKE-a") == "n a j k # a"


def test_words_have_offsets_and_sources(run_cli, lexicon_language):
    words = json.loads(run_cli("transcribe", "x.feat", "--json", "Kosz 21, np. PKP Kirọva kot").out)[0]["words"]
    assert [(word["text"], word["start"], word["end"], word["source"]) for word in words] == [
        ("Kosz", 0, 4, "lexicon"),
        ("21", 5, 7, "number"),
        ("np.", 9, 12, "replaced"),
        ("PKP", 13, 16, "letters"),
        ("Kirọva", 17, 23, "foreign"),
        ("kot", 24, 27, "rules"),
    ]
    assert words[3]["phonemes"] == ["p", "ɛ", "#", "k", "a", "#", "p", "ɛ"]


def test_exception_with_apostrophe_or_phrase(compile_language, write_file):
    write_file("short.tsv", "np\tn a # p i\nnp\tn a\n")
    child = compile_language("exceptions \"short.tsv\"\nexceptions:\n  'em -> i m\n  pa' -> p u")
    assert child.transcribe_text(["'em em pa' pa np"]) == ["'im em pu' pa na pi"]
    assert featc.check("x.feat").warnings == []


def test_anagram_does_not_match(lexicon_language):
    """`san` has the hash of the entry `nas`."""
    assert transcribe_line(lexicon_language, "san nas") == "s a n # n ɛ s"
