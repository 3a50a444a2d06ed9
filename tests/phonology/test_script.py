"""Splitting text into letters."""

import unicodedata

import pytest

import featc
from featc.phonology.script import Script


def test_drop_direction_marks():
    assert featc.load("turkish").transcribe(["\u200fa\u200el \u202ael\u202c"]) == [("a", "l", "#", "e", "l")]


@pytest.mark.parametrize("name", ["polish", "turkish", "hindi", "korean"])
@pytest.mark.parametrize("mark_count", [31, 20_000])
def test_refuse_excess_marks(name, mark_count):
    with pytest.raises(featc.FeatError, match=f"{mark_count:,} combining marks; the limit is 30"):
        featc.load(name).transcribe(["a" + "\u0301" * mark_count])


@pytest.mark.parametrize("row", ["a{}\ta", "a\ta{}"])
@pytest.mark.parametrize("mark_count", [31, 200_000])
def test_lexicon_refuses_excess_marks(row, mark_count, write_file):
    path = write_file("marks.tsv", "kot\tk ɔ t\n" + row.format("\u0301" * mark_count) + "\n")
    with pytest.raises(featc.FeatError, match=f"marks.tsv:2:.*{mark_count:,} combining marks; the limit is 30"):
        featc.evaluate(featc.load("polish"), path)


def test_lexicon_accepts_marks_at_limit():
    assert featc.evaluate(featc.load("polish"), [("a" + "\u0301" * 30, "a")]).words == 1


@pytest.mark.parametrize("marks", ["\u0301\u0323", "\u0323\u0301"])
def test_order_free_marks_canonically(marks):
    letters = Script(("a", "\u0301", "\u0323"), 3, "\u0301\u0323", {}).read(f"\na{marks}a\n")
    assert letters.ids[1:-1].tolist() == [0, 2, 1, 0]
    assert letters.offsets[1:-1].tolist() == [1, 1, 1, 4]


@pytest.mark.parametrize(("mark_count", "expected"), [(30, [0] + [1] * 30), (31, [5])])
@pytest.mark.parametrize("form", ["NFC", "NFD"])
def test_limit_ignores_normal_form(mark_count, expected, form):
    text = unicodedata.normalize(form, "a" + "\u0301" * mark_count)
    assert Script(("a", "\u0301"), 2, "\u0301", {}).read(f"\n{text}\n").ids[1:-1].tolist() == expected
