"""The serialized form of a task's table."""

import pytest

import featc
from featc.io.data import load_table
from featc.io.stored_tables import deserialize_table, serialize_columns
from featc.io.tables import Table, parse_cells
from featc.training.columns.dataset import read_dataset
from featc.training.overrides import override_task
from tests.io.helpers import write_workbook

SOURCE = 'language x extends turkish\ntask t:\n  data "d.xlsx"\n  predict number y from w\n'
ROWS = [("al", 1.234), ("el", 850), ("ol", 3), ("kal", 4), ("gel", 5)]


def test_keep_cells_and_locations():
    table = Table.from_bytes(b'w,note,y\n\nal,private,"a\t""b"""\n', "file")
    data = serialize_columns(table.read_rows()[1:], {0: "w", 2: "y"})
    header, row = deserialize_table(data, "file").read_rows()
    assert [header.cells, row.cells] == [["w", "y"], ["al", 'a\t"b"']]
    assert str(row.get_span(0)) == "file:3:1"
    assert b"private" not in data


def test_keep_cell_types():
    data = serialize_columns(load_table([(1.234, "1.234"), (850, "850")]).read_rows(), {0: "x", 1: "y"})
    rows = deserialize_table(data, "file").read_rows()[1:]
    assert parse_cells([(row, 0) for row in rows]) == [1.234, 850]
    with pytest.raises(featc.FeatError, match=r"file:1:7: error: `1\.234` is ambiguous"):
        parse_cells([(row, 1) for row in rows])


def test_open_raw_table():
    rows = deserialize_table(b"w\ty\t\n\nal  \t1\t", "file").read_rows()
    assert [(row.line, row.cells) for row in rows] == [(1, ["w", "y"]), (3, ["al", "1"])]


@pytest.mark.parametrize("data", [None, "d.xlsx", ROWS])
@pytest.mark.slow
def test_task_keeps_numbers(write_file, data):
    write_workbook("d.xlsx", [("w", "y"), *ROWS])
    featc.build(write_file("x.feat", SOURCE), "x.safetensors")
    language = featc.load("x.safetensors")
    task = override_task(language, "t", data)
    rows, indices = task.read_table(task.get_content(), task.data_name)
    assert parse_cells([(row, indices[1]) for row in rows]) == [1.234, 850, 3, 4, 5]
    assert len(read_dataset(language, task).words) == len(ROWS)
