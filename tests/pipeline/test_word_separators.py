"""Which characters separate words, and which are errors."""

import pytest

import featc
from tests.compiler.helpers import transcribe_text


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("al\u00adma", "a l m a"),
        ("a\u200dl", "a l"),
        ("al\u00a0ma", "a l # m a"),
        ("«al» — ma…", "a l ## m a"),
        ("al。ma、 el।", "a l ## m a ## e l"),
        ("'al' ma", "a l ## m a"),
        ("al- ma", "a l ## m a"),
        ("", ""),
    ],
)
def test_word_separators(compile_language, text, expected):
    assert transcribe_text(compile_language(""), text) == expected


@pytest.mark.parametrize(
    ("text", "column"),
    [("al 3", 4), ("a&e", 2), ("al'a", 3), ("dün ża", 5), ("e\u0301l", 1), ("a \u0301", 3), ("a\0", 2)],
)
def test_unspelled_character_has_column(compile_language, text, column):
    with pytest.raises(featc.FeatError) as raised:
        compile_language("").transcribe(["al", text])
    assert [(error.span.line, error.span.column) for error in raised.value.diagnostics] == [(2, column)]
