"""`featc diff --words`."""

import json


def test_group_words_by_rule(run_cli, write_file, compile_language):
    compile_language("rule devoicing:\n  d -> t / _ #")
    write_file("y.feat", "language y extends x\nspelling:\n  h -> ∅\n  q -> k\nrule lenition:\n  s -> z / V _ V")
    write_file("w.txt", "asad\nisi\nhad\nal\nqa\n")
    groups = json.loads(run_cli("diff", "x.feat", "y.feat", "--words", "w.txt", "--json").out)["groups"]
    assert [(group["rule"], group["lines_b"], [word["word"] for word in group["words"]]) for group in groups] == [
        ("lenition", ["y.feat:6  s -> z / V _ V"], ["asad", "isi"]),
        ("spelling", ["y.feat:3  h -> ∅"], ["had"]),
        ("only b can spell these", [], ["qa"]),
    ]
