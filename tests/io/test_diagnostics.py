"""A snapshot for each diagnostic code of the readers and the output guard."""

import io
from pathlib import Path

import numpy as np
import pytest

import featc
from featc import limits
from featc.io.data import Content
from featc.io.dictionaries import load_lexicon_table
from featc.io.files import read_bytes, record_inputs
from featc.io.headers import read_columns
from featc.io.lexicon import parse_lexicon, remove_unknown_marks
from featc.io.lines import read_line_blocks
from featc.io.outputs import check_output, check_outputs
from featc.io.stored_tables import deserialize_table, serialize_columns
from featc.io.tables import Table
from featc.io.transcripts import pair_transcripts
from featc.io.vectors import read_vectors
from featc.io.word_lists import read_word_list
from featc.ipa.tokenizer import Tokenizer
from tests.helpers import collect_diagnostics, format_diagnostics
from tests.io.helpers import write_workbook


def make_file(text):
    return Content(text.encode(), "file")


def read_table(text):
    return read_columns(Table.from_bytes(text.encode(), "file"), ["a", "b"])


def read_entries(text, symbols=(), pick=None):
    return parse_lexicon(Table.from_bytes(text.encode(), "file"), Tokenizer(symbols), pick)


def replace_input():
    Path("input").write_bytes(b"x")
    with record_inputs():
        read_bytes(Path("input"))
        check_output(Path("input"), "array")


def replace_file():
    Path("other").write_bytes(b"x")
    check_output(Path("other"), "array")


CASES = {
    "cannot-read": lambda: read_bytes(Path("absent")),
    "file-too-large": lambda: read_bytes(Path(write_workbook("x.xlsx", [["a"]])), limit=0),
    "invalid-utf8": lambda: Table.from_bytes(b"a\xff", "file"),
    "cannot-write": lambda: check_output(Path("absent/x"), "array"),
    "output-is-input": replace_input,
    "output-exists": replace_file,
    "duplicate-output": lambda: check_outputs((Path("x"), "array"), (Path("x"), "page")),
    "invalid-workbook": lambda: Table.from_bytes(b"PK\x03\x04", "file"),
    "multiple-sheets": lambda: read_word_list(write_workbook("x.xlsx", [["a"]], [["b"]])),
    "unevaluated-formula": lambda: read_word_list(write_workbook("x.xlsx", [["=1+1"]])),
    "damaged-table": lambda: deserialize_table(serialize_columns([], {0: "a"})[:-1], "file"),
    "ragged-columns": lambda: featc.measurements({"a": [1], "b": [1, 2]}),
    "empty-table": lambda: read_table(""),
    "totals-row": lambda: read_table("a,b\nx,1\ny,2\nTotal,3\n"),
    "malformed-csv": lambda: read_table('a,b\n"x,y\n'),
    "ambiguous-quotes": lambda: read_table('a\tb\nx\t"y\nz\tw"\n'),
    "title-skipped": lambda: read_table("My data\na,b\nx,y\n"),
    "data-above-header": lambda: read_table("x,y\na,b\nx,y\n"),
    "missing-column": lambda: read_table("a,c\nx,y\n"),
    "duplicate-column": lambda: read_table("a,b,B\nx,y,z\n"),
    "missing-cell": lambda: read_table("a,b\nx\n"),
    "extra-cells": lambda: read_table("a,b\nx,y,z\n"),
    "header-assumed": lambda: read_word_list(make_file("word\nal\n")),
    "heading-read-as-word": lambda: read_word_list(make_file("al\nword\n")),
    "ambiguous-header": lambda: read_word_list(make_file("al\nword\tnoun\nev\tnoun\n")),
    "columns-ignored": lambda: read_word_list(make_file("al\t3\n")),
    "ambiguous-dict": lambda: load_lexicon_table({"las": ["las", "lɔs"], "kot": ["kɔt", "kɔd"]}),
    "ambiguous-column": lambda: read_entries("word,ipa,phones\na,a,a\n"),
    "multiple-groups": lambda: read_entries("doculect,word,ipa\nA,a,a\nB,b,b\n"),
    "no-group-column": lambda: read_entries("a\ta\n", pick="A"),
    "entries-skipped": lambda: read_entries("kot\t/kɔt/\ndom\t//\n"),
    "invalid-probability": lambda: read_entries("kot\t3\tk u t\nkot\t40\tk ɔ t\n"),
    "too-many-marks": lambda: read_entries("a\tx" + "\u0329" * (limits.MAX_MARKS_PER_LETTER + 1)),
    "too-many-optional-parts": lambda: read_entries("a\t/a(b)(d)(f)(k)(l)/\n"),
    "stray-punctuation": lambda: read_entries("kot\tkɔt/kɔd\n"),
    "symbol-notation-normalized": lambda: read_entries("ka\tk’ a\n", ["kʼ", "a"]),
    "lexicon-marks-skipped": lambda: remove_unknown_marks(["k", "a"], read_entries("ka\tˈ k a\n")),
    "invalid-measurements": lambda: featc.measurements(make_file("p,t\n")),
    "unknown-measure": lambda: featc.measurements(make_file("a,b,value\np,t,1\n")),
    "negative-confusion": lambda: featc.measurements(make_file("p,t,-1\n"), "confusion"),
    "conflicting-measurements": lambda: featc.measurements(make_file("p,t,1\np,t,2\n"), "distance"),
    "ambiguous-number": lambda: featc.measurements(make_file("p\tt\t1,234\n"), "distance"),
    "not-a-number": lambda: read_vectors(make_file("x,y\n1,z\n"), "xy"),
    "missing-slot": lambda: read_vectors(make_file("slot,x\n1,0\n3,0\n"), "x"),
    "invalid-array": lambda: read_vectors(Content(b"\x93NUMPY", "file"), "x"),
    "wrong-vector-shape": lambda: read_vectors(np.zeros((1, 3)), "xy"),
    "non-finite-vector": lambda: read_vectors(np.array([np.nan]), "x"),
    "line-count-mismatch": lambda: pair_transcripts(["a", "b"], ["a"]),
    "inconsistent-ids": lambda: pair_transcripts(["u\ta"], ["a"]),
    "ambiguous-ids": lambda: pair_transcripts(["spk12 a"], ["spk12 a"]),
    "missing-utterance": lambda: pair_transcripts({"u": "a"}, {"v": "a"}),
    "missing-tab": lambda: pair_transcripts(["u\ta", "v a"], ["u\ta"]),
    "duplicate-id": lambda: pair_transcripts(["u\ta", "u\tb"], ["u\ta"]),
}


@pytest.mark.parametrize("code", CASES)
def test_diagnostic(code, snapshot):
    diagnostics = collect_diagnostics(CASES[code])
    assert [diagnostic.code for diagnostic in diagnostics] == [code]
    assert format_diagnostics(diagnostics) == snapshot


def test_line_too_long(monkeypatch, snapshot):
    monkeypatch.setattr(limits, "MAX_LINE_BYTES", 4)
    assert format_diagnostics(read_line_blocks(io.BytesIO(b"too long\n"), "file", 2)) == snapshot
