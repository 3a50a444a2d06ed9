"""The import and export of feature tables."""

import json

import pytest

import featc


def test_missing_sign_is_zero():
    draft = featc.import_language("phoible", {"Name": ["p", "m", "ɻ"], "nasal": ["-", "+", "N"], "long": list("--+")})
    assert draft.language.system().vectors[:3].tolist() == [[-1, -1], [1, -1], [0, 1]]


def test_warnings_are_grouped(run_cli, write_file):
    write_file("t.csv", "ipa,voice\np,-\n" + "".join(f"{symbol},+\n" for symbol in "bdgmnlrvz") + "p,-\n")
    grouped = run_cli("import", "table", "t.csv").err
    assert grouped.count("is merged") == 3
    assert "8 warnings of this kind" in grouped
    assert "`p` is listed again" in grouped
    assert "9 warnings of 2 kinds" in grouped
    assert run_cli("import", "table", "t.csv", "--force", "--all-warnings").err.count("is merged") == 8


@pytest.mark.slow
@pytest.mark.parametrize("name", ["turkish:patpho", "english_patpho:binary", "x.feat"])
def test_export_round_trips(run_cli, write_file, compile_language, name):
    compile_language('system features extends features:\n  weight voice:2\n  metric manhattan\n  "=1+1" = p [0back]')
    write_file("t.csv", run_cli("show", name, "--csv").out)
    run_cli("import", "table", "t.csv")
    assert json.loads(run_cli("diff", name, "t.feat", "--exit-code", "--json").out)["changes"] == []


@pytest.mark.parametrize(
    "text",
    [
        "ipa,voice,height,place\np,-,1,lip\nb,+,1,lip\nt,−,2.5,tip\n",
        "\tp\tb\tt\nvoice\t-\t+\t-\nheight\t1\t1\t2,5\nplace\tlip\tlip\ttip\n",
    ],
)
def test_detect_orientation(run_cli, write_file, text):
    run_cli("import", "table", write_file("t.csv", text))
    assert featc.load("t.feat").system().vectors[:-1].tolist() == [[-1, 1, 1, 0], [1, 1, 1, 0], [-1, 2.5, 0, 1]]


def test_note_duplicates_and_contours(run_cli, write_file):
    write_file("t.csv", 'ID,Name,nasal,voice\n1,b,-,+\n2,mb,"+,-",+\n3,m,+,+\n4,ɱ,+,+\n5,b,-,-\n6,˧,0,0\n')
    notes = run_cli("import", "phoible", "t.csv").err
    assert all(
        expected in notes
        for expected in (
            "t.csv:3:1: warning: `mb` has the contour",
            "t.csv:5:1: warning: `ɱ` has the features of `m`",
            "t.csv:6:1: warning: `b` is listed again with other",
        )
    )
    assert featc.load("t.feat").system().merged.tolist() == [0, 1, 2, 2, 4, 5]


@pytest.mark.parametrize("cells", ["1 2.5 n/a 4", "+ - ± +"])
def test_note_inconsistent_cell(run_cli, write_file, cells):
    write_file("t.csv", "ipa,height\n" + "".join(f"{a},{b}\n" for a, b in zip("ieau", cells.split(), strict=True)))
    assert f"t.csv:4:1: warning: `a` has `{cells.split()[2]}` for `height`" in run_cli("import", "table", "t.csv").err


@pytest.mark.usefixtures("sample_files")
def test_import_merged_cells(run_cli):
    run_cli("import", "table", "merged.xlsx")
    assert {"d", "m"} <= set(run_cli("query", "merged.feat", "+voice").out.split())
    assert "formula in the cell" in run_cli("import", "table", "formula.xlsx", status=1).err


@pytest.mark.usefixtures("sample_files")
def test_merge_case_variants(run_cli):
    assert "`labial` is read as `Labial`" in run_cli("import", "table", "case.csv").err
    assert run_cli("query", "case.feat", "[Labial]").out == "p b\n"
