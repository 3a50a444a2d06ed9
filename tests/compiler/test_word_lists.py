"""Exceptions."""

import pytest

import featc
from tests.compiler.helpers import transcribe_text


def test_exception_letters_and_capitals(compile_language, write_file):
    write_file("loans.tsv", "café\tk a f e\n")
    loans = compile_language(
        'exceptions "loans.tsv"\nexceptions:\n  pal -> p e l\n  Pal -> p a l\n  d\'al -> d a\nrule r:\n  f -> v'
    )
    assert transcribe_text(loans, "CAFÉ pal Pal d’al, 'palt'") == "k a v e # p e l # p a l # d a ## p a l t"
    with pytest.raises(featc.FeatError, match="no spelling line matches `c`"):
        transcribe_text(loans, "cafés")
