"""xlsx files."""

import io

import openpyxl

import featc
from featc.io.tables import Table
from featc.io.word_lists import parse_word_list
from tests.io.helpers import write_workbook


def parse_words(data):
    return [row[0] for row in parse_word_list(Table.from_bytes(data, "file"))]


def save_workbook(book):
    file = io.BytesIO()
    book.save(file)
    return file.getvalue()


def test_unescape_workbook_cell():
    book = openpyxl.Workbook()
    book.active.append(["kot_x000D_\n"])
    assert parse_words(save_workbook(book)) == ["kot"]


def test_ignore_hidden_sheet():
    book = openpyxl.Workbook()
    book.active.append(["kot"])
    hidden_sheet = book.create_sheet("Lists", 0)
    hidden_sheet.append(["x"])
    hidden_sheet.sheet_state = "hidden"
    book.active = 1
    assert parse_words(save_workbook(book)) == ["kot"]


def test_keep_numeric_cells():
    path = write_workbook("m.xlsx", [("a", "b", "distance"), ("p", "t", 1.234), ("p", "k", 850)])
    assert featc.measurements(path).distances[0].tolist() == [0, 1.234, 850]
