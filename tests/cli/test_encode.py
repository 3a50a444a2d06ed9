"""`featc encode` and `featc decode`."""

import json

import pytest


def test_encode_as_json(run_cli):
    assert json.loads(run_cli("encode", "turkish", "al", "--template", "cv1", "--json").out) == [
        {"word": "al", "phonemes": [None, "a", "l", None], "vectors": [[-5] * 3, [5, 6, 2], [2, 4, 3], [-5] * 3]}
    ]


@pytest.mark.parametrize("file", ["x.npy", "x.csv"])
@pytest.mark.parametrize("system", ["turkish:patpho", "turkish:binary"])
def test_decode_inverts_encode(run_cli, file, system):
    run_cli("encode", system, "-o", file, stdin="o\no\nçocuk\n")
    assert run_cli("decode", system, file).out == "o\no\nt͡ʃ o d͡ʒ u k\n"


def test_decode_rejects_missing_slot(run_cli):
    header, first, _, third = run_cli("encode", "turkish", "gör").out.splitlines(keepends=True)
    assert "does not follow" in run_cli("decode", "turkish", "-", stdin=header + first + third, status=1).err


def test_decode_reports_tie(run_cli, write_file):
    result = run_cli("decode", "turkish", write_file("x.csv", "1;1;1,5;5;6;2\n"), status=1)
    assert result.out == "? a\n"
    assert "word 1, slot 1 is a tie between `p` and `b`" in result.err


def test_csv_escapes_formula(run_cli, compile_language):
    compile_language('language x\nsystem s:\n  binary a\n  "=1+1" = []')
    assert run_cli("encode", "x.feat", "--phonemes", "=1+1").out.splitlines()[1] == "'=1+1,1,'=1+1,-1.0"


def test_encode_keeps_silent_word(run_cli):
    table = run_cli("encode", "turkish", "al", "ğ", "ol").out
    assert run_cli("decode", "turkish", "-", stdin=table).out == "a l\n\no l\n"
