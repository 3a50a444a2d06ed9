"""Tables from objects in memory."""

import numpy as np
import pandas as pd
import pytest

import featc
from featc.io.data import load_table
from featc.io.tables import parse_cells
from featc.io.word_lists import read_word_list


@pytest.fixture(scope="module")
def turkish():
    return featc.load("turkish")


def parse_column(data):
    return parse_cells([(row, 1) for row in load_table(data).read_rows()])


@pytest.mark.parametrize("value", [1.234, np.float32(1.234), np.float64(1.234)])
def test_keep_numbers(value):
    assert parse_column([("a", value), ("b", 850), ("c", 1e-100)]) == [1.234, 850, 1e-100]
    assert featc.measurements([("p", "t", value), ("p", "k", 850)], "distance").distances[0].tolist() == [0, 1.234, 850]


def test_number_shows_no_separator():
    with pytest.raises(featc.FeatError, match="<data>:2:3: error: `1,234` is ambiguous"):
        parse_column([("a", 0.5), ("b", "1,234")])


def test_import_numeric_features():
    draft = featc.import_language("table", {"segment": ["i", "u"], "f": [1.234, 850]})
    np.testing.assert_allclose(draft.language.system().vectors[:2, 0], [1.234, 850])


@pytest.mark.parametrize(
    "lexicon",
    [
        {"al": ["a", "l"], "el": ["a", "l"]},
        {"al": ["a", "l"], "el": ("a", "l"), "kal": ["k", "a", "l"]},
        {"word": ["al", "el"], "ipa": ["a l", "a l"]},
        pd.DataFrame([("al", "a l"), ("el", "a l")]),
        pd.DataFrame([("al", "a l"), ("el", "a l")], columns=["w", "p"]),
        [{"\ufeffword": "al", "phones": "a l"}, {"\ufeffword": "el", "phones": "a l"}],
    ],
)
def test_read_lexicon_objects(turkish, lexicon):
    assert featc.evaluate(turkish, lexicon).rows() == [{"word": "el", "got": "e l", "expected": "a l"}]


def test_skip_unknown_column_name():
    assert read_word_list(pd.DataFrame({"token": ["al", "el"]}))[0] == ["al", "el"]


def test_keep_final_empty_word():
    assert read_word_list(["al", ""], keep_empty=True)[0] == ["al", ""]


def test_errors_name_argument(turkish):
    with pytest.raises(TypeError, match="argument `to`, row at index 0"):
        featc.fit(turkish, to=[3])
    with pytest.raises(featc.FeatError, match=r"<to>:1:1: error: cannot infer `measure`(?s:.*)`measure=`"):
        featc.fit(turkish, to=[("p", "t", 1)])
    with pytest.raises(ValueError, match="argument `measure` is 'far'"):
        featc.measurements([("p", "t", 1)], "far")
