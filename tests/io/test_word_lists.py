"""Word lists, with and without a header."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from featc import FeatError
from featc.io.data import Content
from featc.io.tables import Table
from featc.io.word_lists import parse_word_list, read_word_list


def parse_words(data):
    return [row[0] for row in parse_word_list(Table.from_bytes(data, "file"))]


FRAGMENTS = [
    "kot",
    "Word",
    "sep=",
    "o\u0301",
    "\u037e",
    "\ufeff",
    "\x85",
    " ",
    "\n",
    "\n",
    "\r",
    "\r\n",
    "\t",
    ",",
    '"',
]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("Words\nkot\n\npies\n", ["kot", "pies"]),
        ("My list\nword\nkot\n", ["My list", "word", "kot"]),
        ("form\nword\nwork\n", ["form", "word", "work"]),
        ("kot\tk ɔ t\nword\tv ɔ r t\n", ["kot", "word"]),
        ('Tak, brat ojca\n"Nie", brat\n', ["Tak, brat ojca", '"Nie", brat']),
        ("kot;;\n;;\npies;;\n", ["kot", "pies"]),
    ],
)
def test_keep_all_words(text, words):
    assert [row[0] for row in parse_word_list(Table.from_bytes(text.encode(), "file"))] == words


@given(st.lists(st.sampled_from(FRAGMENTS[:12]) | st.sampled_from(FRAGMENTS), max_size=10))
def test_fast_path_matches_table(fragments):
    content = Content("".join(fragments).encode(), "file")
    try:
        rows = parse_word_list(Table.from_bytes(*content))
    except FeatError:
        with pytest.raises(FeatError):
            read_word_list(content)
    else:
        words, get_location = read_word_list(content)
        assert [(word, get_location(i)) for i, word in enumerate(words)] == [(row[0], row.get_span(0)) for row in rows]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("kara kedi\nword\nal\n", ["kara kedi", "word", "al"]),
        ("kara kedi\nword, please\nal\n", ["kara kedi", "word, please", "al"]),
        ("word\t512\nal\t3\n", ["word", "al"]),
        ("form\tf ɔ m\nal\ta l\n", ["form", "al"]),
        ("al\t3\nword\t512\n", ["al", "word"]),
        ("al\tverb\nev\tnoun\nform\tnoun\n", ["al", "ev", "form"]),
        ("kara kedi\nword, please\nno, thanks\n", ["kara kedi", "word, please", "no, thanks"]),
        ("My report,\n,\nword,count\nal,3\n", ["al"]),
        ("Wordlist\n\nid\tword\n1\tal\n", ["al"]),
    ],
)
def test_keep_words_like_headers(text, expected):
    assert parse_words(text.encode()) == expected


def test_refuse_header_below_word():
    with pytest.raises(FeatError, match="file:2:1: error: this may be the header or a word"):
        parse_words(b"al\nword\tnoun\nev\tnoun\n")


@pytest.mark.usefixtures("sample_files")
@pytest.mark.parametrize(
    ("name", "words"),
    [("english.txt", ["cat", "word", "work"]), ("multiline-list.tsv", ["kot", "dom"]), ("two.tsv", ["kitap", "al"])],
)
def test_commands_read_same_words(run_cli, name, words):
    assert json.loads(run_cli("distance", "polish", "--all-pairs", name, "--json").out)["words"] == words
    assert [entry["word"] for entry in json.loads(run_cli("encode", "polish", "-i", name, "--json").out)] == words
