"""Tables in UniMorph's layout, which have no header."""

import pytest

import featc
from featc.io.headers import read_columns
from featc.io.tables import Table
from tests.training.helpers import compile_task

ROWS = [["al", "aldı", "V;PST"], ["al", "alan", "V.PTCP;PRS"], ["el", "eller", "N;NOM;PL"]]
TEXT = "al\taldı\tV;PST\nal\talan\tV.PTCP;PRS\n\nel\teller\tN;NOM;PL\n"


def read_cells(text, names):
    rows, indices = read_columns(Table.from_bytes(text.encode(), "file"), names)
    return [[row[index] for index in indices] for row in rows]


@pytest.mark.parametrize("tag_name", ["tag", "Tags"])
@pytest.mark.parametrize("text", [TEXT, "".join(f"{lemma}\t{tag}\t{form}\n" for lemma, form, tag in ROWS)])
def test_infer_columns(text, tag_name):
    assert read_cells(text, ["lemma", "form", tag_name]) == ROWS


def test_header_takes_precedence():
    assert read_cells("form\tlemma\tN\n" + TEXT, ["form", "lemma", "N"]) == ROWS


@pytest.mark.parametrize("text", ["base\tpast\tfeatures\n" + TEXT, "al\taldı\tpast\nel\teller\tplural\n"])
def test_refuse_other_layout(text):
    with pytest.raises(featc.FeatError, match="there is no column `lemma`"):
        read_cells(text, ["lemma", "form", "tag"])


def test_stored_table_keeps_first_row(write_file):
    write_file("tur", TEXT)
    language = compile_task('data "tur"', "predict form from lemma, label tag", "network transducer")
    task = featc.load(featc.build(language)).get_task("t")
    rows, _ = task.read_table(task.get_content(), task.data_name)
    assert [(row.line, row.cells) for row in rows] == list(zip([1, 2, 4], ROWS, strict=True))
