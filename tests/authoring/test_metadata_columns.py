"""Feature columns as opposed to metadata."""

import pytest

import featc


def import_columns(**columns):
    table = {"segment": ["p", "b", "m", "a"], "voice": ["-", "+", "+", "0"], **columns}
    return [axis.name for axis in featc.import_language("table", table).language.system().axes]


@pytest.mark.parametrize(
    ("title", "cells"),
    [
        ("SourceLanguageName", ["Toy"] * 4),
        ("SourceSpecificDialect", ["NA"] * 4),
        ("Data source", ["upsid"] * 4),
        ("segment_id", ["1", "2", "3", "4"]),
        ("Usage notes", ["rare", "", "rare", ""]),
        ("Remarks", ["-", "-", "", "-"]),
        ("status", ["only in loans", "", "only in loans", ""]),
    ],
)
def test_metadata_is_omitted(title, cells):
    assert import_columns(**{title: cells}) == ["voice"]


@pytest.mark.parametrize(
    ("title", "cells"),
    [
        ("periodicGlottalSource", ["-", "+", "+", "+"]),
        ("glottal-source", ["none", "modal", "modal", "creaky"]),
        ("mora-count", ["0", "0", "1", "1"]),
        ("secondary", ["", "palatalized", "", ""]),
    ],
)
def test_feature_is_kept(title, cells):
    assert import_columns(**{title: cells}) == ["voice", title]


@pytest.mark.usefixtures("sample_files")
def test_skip_metadata_columns(run_cli):
    run_cli("import", "phoible", "phoible.csv")
    assert featc.load("phoible.feat").system().dimensions == ["syllabic", "labial", "periodicGlottalSource"]
    run_cli("import", "table", "pct-spe.txt")
    assert featc.load("pct-spe.feat").system().vectors[2].tolist() == [-1, 0, 0]
