"""Quoted cells in TSV."""

import pytest

from featc import FeatError
from featc.io.lexicon import parse_lexicon
from featc.io.tables import Table


def test_keep_literal_quotes():
    assert [entry.row.cells for entry in parse_lexicon(Table.from_bytes(b'"a\ta\nb"\tb\n', "file"))] == [
        ['"a', "a"],
        ['b"', "b"],
    ]


@pytest.mark.parametrize("note", ["a\tb\nc", "a\nb\tc\td", "a\tb", 'a "b"\n\tc\nd'])
def test_read_quoted_tsv_cell(note):
    quoted = note.replace('"', '""')
    rows = Table.from_bytes(f'word\tnote\nkot\t"{quoted}"\ndom\tx\n'.encode(), "file").read_rows()
    assert [row.cells for row in rows] == [["word", "note"], ["kot", note], ["dom", "x"]]
    assert rows[-1].line == 3 + note.count("\n")


def test_refuse_ambiguous_tsv_quotes():
    with pytest.raises(FeatError, match="file:2:1: error: cannot tell whether"):
        Table.from_bytes(b'word\tnote\nkot\t"a\nb\tc"\n', "file").read_rows()
