"""`featc eval`."""

import json


def test_group_errors_by_source_line(run_cli, compile_language, write_file):
    compile_language("rule lenition:\n  s -> z / V _ V")
    write_file("words.tsv", "asa\ta s a\nisa\ti s a\nal\te l\nal\ta l\nqa\tk a\n")
    result = json.loads(run_cli("eval", "x.feat", "words.tsv", "--json").out)
    assert (result["words"], result["wrong"], result["wer"], result["per"]) == (4, 3, 75, 100 * 4 / 10)
    assert result["by_line"] == [
        {"where": "x.feat:3  s -> z / V _ V", "got": "z", "expected": "s", "words": 2, "examples": ["asa", "isa"]}
    ]
    assert [group["where"] for group in result["by_context"]] == ["s / a _ a", "s / i _ a"]
    assert "the spelling has no `q`" in run_cli("eval", "x.feat", "words.tsv").out


def test_merged_phonemes_count_as_one(run_cli, compile_language, write_file):
    compile_language("system features extends features:\n  r = l\n  merge l r")
    result = json.loads(run_cli("eval", "x.feat", write_file("l.tsv", "al\ta r\nan\ta r\n"), "--json").out)
    assert result["mistakes"] == [{"word": "an", "got": ["a", "n"], "expected": ["a", "l/r"]}]
    assert json.loads(run_cli("query", "x.feat", "r", "--json").out)["natural"]
