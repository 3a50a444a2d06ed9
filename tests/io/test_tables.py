"""Tables as spreadsheet programs and people save them."""

import io
import unicodedata

import openpyxl
import pytest

from featc import FeatError
from featc.io.headers import read_columns
from featc.io.lexicon import parse_lexicon
from featc.io.tables import Table
from featc.io.word_lists import parse_word_list

CLEAN = "word\tphones\ngör\tɡ ø r\nNA\tn a\nnull\tn u l\n"


ROWS = [["gör", "ɡ ø r"], ["NA", "n a"], ["null", "n u l"]]


def make_workbook(text):
    book = openpyxl.Workbook()
    file = io.BytesIO()
    for line in text.splitlines():
        book.active.append(line.split("\t"))
    book.save(file)
    return file.getvalue()


FORMATS = {
    "commas": CLEAN.replace("\t", ","),
    "semicolons": "sep=;\n" + CLEAN.replace("\t", ";"),
    "quoted": "".join('"' + line.replace("\t", '","') + '"\n' for line in CLEAN.splitlines()),
    "windows": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "decomposed": unicodedata.normalize("NFD", CLEAN),
    "header case": CLEAN.replace("word\tphones", " Word \tPHONES"),
    "title": "My words, 2026\n\n" + CLEAN,
    "empty rows": CLEAN.replace("\n", "\t\n\t\t\n\n"),
    "other order": "".join("\t".join(line.split("\t")[::-1]) + "\n" for line in CLEAN.splitlines()),
    "xlsx": make_workbook("My words\n\n" + CLEAN),
}


@pytest.mark.parametrize("format_name", FORMATS)
def test_formats_give_same_rows(format_name):
    data = FORMATS[format_name].encode() if isinstance(FORMATS[format_name], str) else FORMATS[format_name]
    rows, indices = read_columns(Table.from_bytes(data, "file"), ["word", "phones"])
    assert [[row[index] for index in indices] for row in rows] == ROWS
    assert [entry.row.cells for entry in parse_lexicon(Table.from_bytes(data, "file"))] == ROWS
    assert [row[0] for row in parse_word_list(Table.from_bytes(data, "file"))] == ["gör", "NA", "null"]


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (CLEAN.encode("utf-16"), "file:1:1: error: the file is not UTF-8"),
        ("word\tphones\ngör\tg\n".encode("cp1254"), "file:2:2: error: the file is not UTF-8"),
        (b"", "no rows"),
        (b"word\tphones\n", "no rows under the header"),
        (b"word\tphone\na\ta\n", "there is no column `phones`(?s:.*)is it `phone`"),
        (b"word\tphones\tWord\n", "two columns are named `word`"),
        (b"word\tphones\na\n", "file:2:1: error: this row has no `phones`"),
        (b"word,phones\na,b,c\n", "file:2:1: error: this row has 3 cells"),
        (b'word,phones\n"a,b\nc,d\n', "file:2:1: error: cannot read this row"),
        (b"PK\x03\x04 no zip", "cannot read the workbook"),
    ],
)
def test_report_malformed_table(data, message):
    with pytest.raises(FeatError, match=message):
        read_columns(Table.from_bytes(data, "file"), ["word", "phones"])


def test_refuse_totals_row():
    with pytest.raises(FeatError, match=r"w:4:1: error: this row sums up"):
        parse_word_list(Table.from_bytes(b"word;count\nal;2,5\ngel;3\nTotal;5,5\n", "w"))
    rows = parse_word_list(Table.from_bytes(b"word;count\nal;2\ngel;3\ntotal;4\n", "w"))
    assert [row[0] for row in rows] == ["al", "gel", "total"]
