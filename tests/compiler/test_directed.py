"""Directed rules whose written side could not see their output."""

import pytest

from featc import limits
from featc.compiler import compile_source

SOURCE = """\
language toy
system features:
  axis sound = stop:0 velar:1 low:2 front:3 back:4 mid:5
  t = [stop]
  k = [velar]
  a = [low]
  i = [front]
  u = [back]
  e = [mid]
  pad -1
syllables:
  onset {t k}
  nucleus {a i u e}
  tones H:◌́
rule change rightward:
  LINE
  a -> e / [H] {t k} _
"""


@pytest.mark.parametrize(
    ("line", "expected"),
    [("i t u -> $3 t $1", ["directed-prosody-move"]), ("a i -> e", ["directed-prosody-move"]), ("i t u -> u t i", [])],
)
def test_refuse_moved_tone(line, expected):
    compilation = compile_source(SOURCE.replace("LINE", line), "toy.feat", None)

    assert [error.code for error in compilation.errors] == expected


def test_limit_construction_steps(monkeypatch):
    monkeypatch.setattr(limits, "MAX_AUTOMATON_STEPS", 5)

    compilation = compile_source(SOURCE.replace("LINE", "i t u -> u t i"), "toy.feat", None)

    assert [error.code for error in compilation.errors] == ["automaton-too-large"]
