"""Every reader ends a line at LF, CRLF and a lone CR."""

import io
import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import featc
from featc.io.lines import read_line_blocks, split_lines


@given(st.text("aö\r\n\x85\u2028\x0c"), st.integers(1, 8))
def test_match_universal_newlines(text, block_size):
    expected = [line.removesuffix("\n") for line in io.StringIO(text, newline=None)]
    assert split_lines(text) == expected
    assert "".join(read_line_blocks(io.BytesIO(text.encode()), "file", block_size)).split("\n")[:-1] == expected


def test_commands_split_at_cr(run_cli, write_file):
    write_file("cr.txt", b"al\rgel\rkal\r")
    assert run_cli("transcribe", "turkish", "-i", "cr.txt").out == "al\nɡel\nkal\n"
    assert len(json.loads(run_cli("encode", "turkish", "-i", "cr.txt", "--json").out)) == 3
    assert json.loads(run_cli("distance", "turkish", "--all-pairs", "cr.txt", "--json").out)["words"] == [
        "al",
        "gel",
        "kal",
    ]
    run_cli("encode", "turkish", "-i", "cr.txt", "-o", "x.npz")
    assert np.load("x.npz")["lengths"].shape == (3,)
    turkish = featc.load("turkish")
    assert featc.evaluate(turkish, write_file("l.tsv", b"al\ta l\rel\ta l\r")).wer == 50
    with pytest.raises(featc.FeatError, match=r"has 2 lines, and `cr\.txt` has 3"):
        featc.error_rates(turkish, "cr.txt", write_file("two.txt", b"al\rgel\r"))


def test_locate_invalid_byte_after_cr(write_file):
    with pytest.raises(featc.FeatError, match=r"m\.tsv:2:2: error: the file is not UTF-8"):
        featc.measurements(write_file("m.tsv", b"al\rg\xf6r"))
