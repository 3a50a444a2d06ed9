"""Headers, and the titles above them."""

import json

import pytest

import featc
from featc import FeatError
from featc.io.headers import find_header, read_columns
from featc.io.tables import Table


def test_keep_cell_equal_to_header():
    rows, _ = read_columns(Table.from_bytes(b"word\nal\nWord\n", "file"), ["word"])
    assert [row[0] for row in rows] == ["al", "Word"]


def test_refuse_data_above_header():
    with pytest.raises(FeatError, match="file:1:1: error: this row may be data"):
        read_columns(Table.from_bytes(b"al,a\nroot,suffix\nsev,e\n", "file"), ["root", "suffix"])


def test_report_skipped_title(run_cli, write_file):
    result = run_cli("eval", "polish", write_file("l.csv", "My words, 2026\nword,ipa\nkot,kɔt\n"))
    assert "l.csv:1:1: skipped the title above the header: `My words, 2026`" in result.err


def test_refuse_phonemes_above_header(run_cli, write_file):
    assert "may be data" in run_cli("new", "x", "--inventory", write_file("i.txt", "a\nphoneme\np\nt\n"), status=1).err


@pytest.mark.usefixtures("sample_files")
def test_require_pick(run_cli):
    assert "--pick A" in run_cli("eval", "polish", "forms-two.csv", status=1).err
    assert json.loads(run_cli("eval", "polish", "forms-two.csv", "--pick", "B", "--json").out)["wrong"] == 2
    assert "--pick 1" in run_cli("new", "x", "--inventory", "inv2.csv", status=1).err
    run_cli("new", "x", "--inventory", "inv2.csv", "--pick", "2")
    assert featc.load("x.feat").phonemes == ("ǃ", "u")


def test_find_header():
    rows = Table.from_bytes(b"Word\nword\tnote\nIPA\tWord\nal\ta l\n", "file").read_rows()
    assert find_header(rows, ["word"]).line == 1
    assert find_header(rows, min_width=2).line == 2
    assert find_header(rows, ["word"], ["phones", "ipa"]).line == 3
    assert find_header(rows, ["word"], accept=lambda index: index > 0).line == 2
    assert find_header(rows, ["phones"]) is None
