"""The parser and the grammars."""

import json
import re
from importlib import resources

import pytest

from featc.diagnostics import DiagnosticCollector
from featc.syntax.errors import KEYWORDS
from featc.syntax.parser import load_grammar, parse_source


def test_grammar_has_no_conflicts():
    assert load_grammar(strict=True).parse("p -> b / _ #", "rewrite").data == "rewrite"


def test_editor_grammar_has_all_keywords():
    text = resources.files("featc.grammars").joinpath("feat.tmLanguage.json").read_text("utf-8")
    patterns = [rule["match"] for rule in json.loads(text)["patterns"] if rule.get("name", "").startswith("keyword")]
    lines = [*(f"{word} x" for word in KEYWORDS["declaration"]), *(f"  {word} x" for word in KEYWORDS["system_line"])]
    assert [line for line in lines if not any(re.match(pattern, line) for pattern in patterns)] == []


@pytest.mark.parametrize("cell", ["+ - 0", "+  -   0 ", "+\t- 0", '+ "-" 0', "+ - 0 % three"])
def test_locate_row_values(cell):
    line = f"  p | {cell}"
    _, system = parse_source(f"language x\nsystem s:\n  table | a b c\n{line}", "x", DiagnosticCollector())
    (values,) = system.lines[0].rows[0].cells
    assert [(word.text, word.span.column) for word in values] == [
        (value, line.index(value) + 1 - (f'"{value}"' in cell)) for value in "+-0"
    ]
