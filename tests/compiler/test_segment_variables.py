"""The variable `αsegment`, which stands for a whole phoneme, by example."""

import pytest

from tests.compiler.helpers import transcribe_text

PHONEMES = "p t k s n a i u"
HEADER = f"""language x
system s:
  phonemes {PHONEMES} ə tː aː iː from ipa:binary
class V = [+syllabic]
class C = [-syllabic]
spelling:
  {{{PHONEMES}}} -> {{{PHONEMES}}}
  "'" -> ˈ
  H -> ˥
syllables:
  onset C
  nucleus V
  stress
  tones ˥
"""
# The head and lines of a rule, a text, and its transcription.
CASES = {
    "echo vowel": (":\n  ∅ -> [αsegment] / [V αsegment] C _ C", "pitkusna", "pitikusuna"),
    "echo without prosody": (":\n  ∅ -> [αsegment] / [V αsegment] C _ C", "p'iHtka", "ˈpi˥tika"),
    "target keeps its prosody": (":\n  a -> [αsegment] / [V αsegment] C _", "piHt'a", "pi˥ˈti"),
    "comparison ignores prosody": (":\n  [V αsegment] -> ə / [αsegment] C _", "p'iHti pita", "ˈpi˥tə#pita"),
    "total assimilation": (":\n  n -> [αsegment] / _ [C αsegment]", "inpinsana", "ippissana"),
    "leftward assimilation": (" leftward:\n  C -> [=segment] / _ [C =segment]", "ankta", "attta"),
    "degemination": (":\n  [C αsegment] [αsegment] -> [αsegment]", "attakta", "atakta"),
    "gap": (":\n  ∅ -> ə / [C αsegment] _ [C αsegment]", "attakta", "atətakta"),
    "negation": (":\n  ∅ -> ə / [C αsegment] _ [C !αsegment]", "attakta", "attakəta"),
    "minus": (":\n  ∅ -> ə / [C αsegment] _ [C -αsegment]", "attakta", "attakəta"),
    "only after unless": (":\n  a -> ə unless [αsegment] _ [αsegment]", "tatak", "tatək"),
    "further feature": (":\n  ∅ -> [αsegment +long] / [{a i} αsegment] C _ #", "pit pat", "pitiː#pataː"),
    "further stress": (":\n  ∅ -> [αsegment primary] / [V αsegment] C _ #", "pit", "piˈti"),
    "lenient": (" lenient:\n  C [C αsegment] -> [αsegment +long]", "akta atka", "atːa#atka"),
    "reduplication": (":\n  ∅ -> [αsegment] [βsegment] / # _ [C αsegment] [V βsegment]", "kusa", "kukusa"),
    "in a set": (":\n  a -> ə / [C αsegment] _ {[αsegment] #}", "tataka", "tətakə"),
}
SMALL_SYSTEM = """language x
system s:
  binary long {axis}
  a = [+{axis}]
  t = []
  tː = [+long]
"""


@pytest.mark.parametrize("name", CASES)
def test_segment_rewrites(name, compile_language):
    rule, text, expected = CASES[name]
    assert transcribe_text(compile_language(f"{HEADER}rule r{rule}"), text).replace(" ", "") == expected


def test_merged_phonemes_stay_distinct(compile_language):
    rule = "rule r:\n  a -> [αsegment -long] / [αsegment] _ unless a _\n  [αsegment] -> tː / _ [αsegment]"
    language = compile_language(f"{SMALL_SYSTEM.format(axis='low')}  merge t d\n{rule}")
    assert transcribe_text(language, "d a # t d # d d", spelled=False) == "d d # t d # tː d"


def test_declared_axis_wins(compile_language):
    language = compile_language(f"{SMALL_SYSTEM.format(axis='segment')}rule r:\n  a -> [αsegment] / _ [αsegment]")
    assert transcribe_text(language, "a tː", spelled=False) == "t tː"


def test_declared_class_wins(compile_language):
    language = compile_language(f"{HEADER}class αsegment = {{p}}\nrule r:\n  a -> i / [C αsegment] _")
    assert transcribe_text(language, "pata") == "p i t a"


def test_domain_is_narrowed(compile_language):
    """Without narrowing, these five variables would have 12 ** 5 assignments."""
    context = " ".join(f"[{{a i}} {letter}segment]" for letter in "αβγδε")
    language = compile_language(f"{HEADER}rule r:\n  t -> [βsegment] / {context} _")
    assert transcribe_text(language, "aiaaat") == "a i a a a i"
