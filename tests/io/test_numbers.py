"""Numeric columns in any locale's notation."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.linear_model import LinearRegression

import featc
from featc import FeatError
from featc.diagnostics import Span
from featc.io.data import Content
from featc.io.numbers import parse_numbers
from featc.io.vectors import read_vectors


def parse_column(cells):
    return parse_numbers(cells, lambda index: Span("file", index + 1))


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["12,000", "1,250,000"], [12000, 1250000]),
        (["12,000", "3.5"], [12000, 3.5]),
        (["12,000", "950"], [12000, 950]),
        (["12.000", "950"], [12000, 950]),
        (["12.000", "1.234,5"], [12000, 1234.5]),
        (["12,000", "0,125"], [12, 0.125]),
        (["1,250", "12 000"], [1.25, 12000]),
        (["4.435", "1.000", "0"], [4.435, 1, 0]),
        (["4.435", "3"], [4.435, 3]),
        (["12\u2009000,5", "−1'000.5", "1’000", "12,34,567"], [12000.5, -1000.5, 1000, 1234567]),
        (["0.5", "2,5", "1e-3"], [0.5, 2.5, 0.001]),
        (["1 2", "1,2,3", "1.2.3", "1,000 000", "inf", ""], [None] * 6),
    ],
)
def test_parse_numeric_column(cells, expected):
    assert parse_column(cells) == expected


@pytest.mark.parametrize(
    "cells",
    [
        ["12,000"],
        ["12,000", "7"],
        ["1.203", "850"],
        ["3.400", "95"],
        ["1.000", "2.500", "12.000"],
        ["1,250", "1.250"],
        ["1,250", "0.5", "0,5"],
    ],
)
def test_refuse_ambiguous_number(cells):
    with pytest.raises(FeatError, match=f"file:1:1: error: `{cells[0]}` is ambiguous"):
        parse_column(cells)


@given(st.lists(st.integers(-(10**9), 10**9), min_size=1), st.sampled_from([",.", ".,", " ,", "'."]))
def test_parse_formatted_numbers(hundredths, separators):
    cells = [f"{value / 100:,.2f}".translate(str.maketrans(",.", separators)) for value in hundredths]
    assert parse_column(cells) == [value / 100 for value in hundredths]


def test_refuse_ambiguous_task_column(run_cli, write_file):
    write_file("y.tsv", "w\ty\nal\t1,000\ngel\t2,500\nol\t12,000\nsev\t1,250\n")
    write_file("l.feat", 'language l extends turkish\ntask t:\n  data "y.tsv"\n  predict number y from w\n')
    assert "y.tsv:2:4: error: `1,000` is ambiguous" in run_cli("train", "l.feat", "t", status=1).err


@pytest.mark.slow
def test_predict_numeric_input(write_file):
    source = (
        "language l extends turkish\ntask t:\n  predict number y from w, number x\n  systems binary\n  templates cv1"
    )
    rows = [(word, x, 2 * x) for word in ("al", "el", "ol") for x in (1, 500, 1000, 2000)]
    model = featc.train(featc.load(write_file("l.feat", source)), "t", data=rows, model=LinearRegression()).model
    assert model.predict([("al", 1.234), ("al", 850)]) == pytest.approx([2.468, 1700], abs=0.1)
    assert model.predict([("al", "1 500")]) == pytest.approx([3000], abs=0.1)
    with pytest.raises(FeatError, match="`1,500` is ambiguous"):
        model.predict([("al", "1,500")])


def test_import_grouped_feature_values(run_cli, write_file):
    run_cli("import", "table", write_file("t.tsv", "segment\tf2\ni\t2,400\nu\t595\n"))
    assert featc.load("t.feat").system().vectors[:2].tolist() == [[2400], [595]]
    assert (
        "`2,400` is ambiguous"
        in run_cli("import", "table", write_file("u.tsv", "segment\tf2\ni\t2,400\nu\t1,100\n"), status=1).err
    )


def test_parse_vector_decimal_commas():
    np.testing.assert_array_equal(read_vectors(Content(b"1,250;0,5\n", "file"), ["x", "y"])[0], [[1.25, 0.5]])
