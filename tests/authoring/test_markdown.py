"""Inventories and tables that were copied from a document."""

import pytest

import featc


@pytest.mark.parametrize(
    "text",
    [
        "# Sounds\n\n```text\np t\na\n```\n",
        "```p t a```\n",
        "- `p`, `t`\n- **a**\n",
        "| IPA | Note |\n|:-|-|\n| `p` | x |\n| t | |\n| a | |\n",
    ],
)
def test_inventory_drops_markdown(write_file, text):
    language = featc.new("toy", inventory=write_file("inventory.md", text)).language
    assert (sorted(language.phonemes), language.pipeline.get_marks()) == (["a", "p", "t"], ())


def test_table_drops_markdown(write_file):
    path = write_file("t.md", "```\n| ipa | voice |\n|---|---|\n| p | - |\n| b | + |\n```\n")
    assert featc.import_language("table", path).language.system().vectors[:2].tolist() == [[-1], [1]]


@pytest.mark.usefixtures("sample_files")
def test_skip_markdown_and_remarks(run_cli, write_file):
    assert "i.md:1:1: warning" in run_cli("new", "x", "--inventory", write_file("i.md", "```\n/p/ t a\n```\n")).err
    assert set(featc.load("x.feat").symbols.ids) == {"p", "t", "a"}
    write_file("t.csv", "segment,voice,about\np,-,as in spin\nb,+,only in loans\n")
    assert "`about` hold no features" in run_cli("import", "table", "t.csv").err
    assert featc.load("t.feat").system().dimensions == ["voice"]
