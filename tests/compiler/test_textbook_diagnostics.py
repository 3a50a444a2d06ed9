"""The notations of textbooks: each is accepted, or gets a hint that names featc's own."""

import pytest

import featc
from tests.helpers import format_diagnostics

HEADER = """language x
system s:
  phonemes p t k b d m n s a e i aː from ipa:binary
class V = [+syllabic]
class C = !V
syllables:
  onset C
  nucleus V
  stress
rule r:
  """
# Each line, and what its quick fix makes of it.
FIXED_LINES = {
    "a -> e / _ C₀ i": "a -> e / _ C* i",
    "a -> e / _ C₀i": "a -> e / _ C* i",
    "a -> e / _ C0 i": "a -> e / _ C* i",
    "a -> e / _ C_0 i": "a -> e / _ C* i",
    "a -> e / _ [-syllabic]₀ i": "a -> e / _ [-syllabic]* i",
    "a -> e / _ C? i": "a -> e / _ (C) i",
    "a > e": "a -> e",
    "a>e / _ i": "a->e / _ i",
    "a => e": "a -> e",
    "a ⟶ e": "a -> e",
    "a -> Ø / _ #": "a -> ∅ / _ #",
    "a -> e / __ i": "a -> e / _ i",
    "a -> e / — i": "a -> e / _ i",
    "a -> e / _ $": "a -> e / _ .",
    "a -> e / _ C$": "a -> e / _ C .",
    "a -> e / _ ]σ": "a -> e / _ .",
    "a -> e / σ[ _": "a -> e / . _",
    "V[+high] -> ∅": "[V +high] -> ∅",
    "[+syll] -> ∅": "[+syllabic] -> ∅",
    "[+cons, -voice] -> ∅": "[+consonantal, -voice] -> ∅",
    "[−cont] -> ∅": "[-continuant] -> ∅",
    "[+ATR] -> ∅": "[+tense] -> ∅",
    "[-voiced] -> ∅": "[-voice] -> ∅",
    "[+sibilant] -> ∅": "[+strident] -> ∅",
    "[LABIAL] -> ∅": "[+labial] -> ∅",
    "[+ nasal] -> ∅": "[+nasal] -> ∅",
    "[+del rel] -> ∅": "[+delayed-release] -> ∅",
    "[V +stress] -> ∅": "[V stressed] -> ∅",
    "[α place] -> ∅ / _ [αplace]": "[αplace] -> ∅ / _ [αplace]",
    "[αvoice] -> ∅ / _ [-α voice]": "[αvoice] -> ∅ / _ [-αvoice]",
}
# Each line that has no certain fix, and the notation that its hint must show.
HINTED_LINES = {
    "a -> e / _ C₁ i": "`C C*`",
    "a -> e / _ C+ i": "`C C*`",
    "a -> e / _ C₁² i": "`C (C)`",
    "a -> e / _ [-syllabic]0 i": "`*`",
    "V₁ V -> ∅": "`$1`",
    "s k -> 2 s": "`$2`",
    "a --> e": "`->`",
    "a -> e / i": "`/ _ i`",
    "a -> e // _ i": "`unless`",
    "a -> e / _ (C|#)": "`{V #}`",
    "a -> e / _ + i": "`boundaries +`",
    "a -> e / _ X i": "`[]*`",
    "a -> e / _ N": "`class N = [+nasal]`",
    "V -> Vː": "`[+long]`",
    "[±voice] -> ∅": "`αvoice`",
    "a -> e / _ <C> i": "a line for each case",
    "[V <+high>] -> ∅": "a line for each case",
    "t -> [+spread]": "has `+spread`, but",
    "[-aspirated] -> ∅": "has `-spread`, but",
    "t -> ∅ / [αspread] _": "has `αspread`, but",
    "[prenasalised] -> ∅": "has `prenasalised`, but",
    "/t/ -> [d]": "without slashes",
}
ACCEPTED_LINES = ["t → d / V_V", "t→[d] / V _ V", "[−voice] -> d / V _ V", "[–voice, +coronal] -> d / {V, #} _ V"]


@pytest.fixture
def check_line(write_file):
    def check_line(line):
        return featc.check(write_file("x.feat", HEADER + line)).diagnostics

    return check_line


@pytest.mark.parametrize("line", FIXED_LINES)
def test_fix_gives_valid_line(line, check_line):
    [diagnostic] = check_line(line)
    start = diagnostic.span.column - 3
    assert line[:start] + diagnostic.fix + line[start + diagnostic.span.length :] == FIXED_LINES[line]
    assert check_line(FIXED_LINES[line]) == []


@pytest.mark.parametrize("line", HINTED_LINES)
def test_hint_shows_notation(line, check_line):
    [diagnostic] = check_line(line)
    assert HINTED_LINES[line] in diagnostic.hint


@pytest.mark.parametrize("line", ACCEPTED_LINES)
def test_notation_is_accepted(line, compile_language):
    assert compile_language(HEADER + line).transcribe(["ata"], spelled=False) == [("a", "d", "a")]


def test_messages(check_line, snapshot):
    lines = [
        "a -> e / _ C₀ i",
        "a -> e / _ C+ i",
        "a > e",
        "a -> e / i",
        "[α place] -> ∅",
        "[+cons] -> ∅",
        "V[+high] -> ∅",
    ]
    assert format_diagnostics(diagnostic for line in lines for diagnostic in check_line(line)) == snapshot


def test_spelling_hints_quantifier(check_line):
    diagnostics = check_line("V -> ∅ / C _\nspelling:\n  a -> e / _ C₀ i")
    assert "C*" in [diagnostic.fix for diagnostic in diagnostics]
