"""A snapshot of every diagnostic of the compiler, next to a source that triggers it."""

import re
from pathlib import Path

import pytest
from wcwidth import wcswidth

import featc
from featc import limits
from tests.helpers import BASE, format_diagnostics

SYSTEM = "language x\nsystem s:\n  axis place = lip tip\n  binary voice\n  p = [lip]\n"
IMPORTED = "language x\nsystem s:\n  phonemes b ɡ β n l a from ipa:binary\n"
RULE = "rule r:\n  "
SYLLABLES = "syllables:\n  onset !V\n  nucleus V\n  stress\n"
TASK = "task t:\n  predict b from a\n  "
# The other files that the sources refer to.
FILES = {
    "words.tsv": "al\ta l\nal\te l\ngel\tq e l\n",
    "ratings.tsv": "a\tb\trating\nal\t1\t5\n",
    "empty.feat": "language empty\n",
    "child.feat": "language child extends base\n",
    "pair.feat": "language pair\nsystem s:\n  phonemes p from ipa\nsystem t:\n  phonemes p from ipa\n",
}
# A source extends the base language, unless it starts with its own header or a blank line.
SOURCES = {
    "no declaration": "sytem s:\n  binary x\np -> b",
    "keyword run into a name": "rulevoicing:\n  p -> b\nsystemt:\n  binary x",
    "class named like nothing": "class ∅ = {a}\nclass $1 = {e}",
    "empty feature": SYSTEM + '  chart | tip\n    "" | t',
    "unknown keyword": SYSTEM + "  binry nasal",
    "open quotation": 'tests:\n  "al -> a l',
    "open bracket": RULE + "[+voice -> p",
    "early end": "rule r\n  p ->",
    "colon for length": RULE + "a: -> a",
    "reserved character": RULE + "p -> b / a | _",
    "nested too deep": RULE + "p -> b / " + "(" * 40 + "a" + ")" * 40 + " _",
    "row without chart": SYSTEM + "  lip | b",
    "no language": "\nsystem s:\n  binary a\n  p = []",
    "second language": "language y",
    "no system": "language x",
    "unknown parent": "language x extends turksh",
    "missing parent": 'language x extends "sub/gone.feat"',
    "invalid tiers": SYLLABLES
    + "".join(
        f"rule r{index} on {tier}:\n  a -> e\n"
        for index, tier in enumerate(["a e", "σ", "{a, e i}", "#", "[αback]", "[+syllabic -voice]", "Q", "V leftwad"])
    ),
    "insertion on a tier": "rule r on V:\n  ∅ -> a / e _\n  a -> a i\n  {e i} -> {e i, i}\n  u (y) -> $1 a",
    "stress moved along a tier": SYLLABLES + "rule r rightward on V:\n  i u -> $2 $1\n  a -> e / [primary] _",
    "short result on a tier": "rule r on V:\n  a i -> e",
    "syllable on a tier": SYLLABLES + "rule r on V:\n  a -> e / σ _\n  a . i -> e . e",
    "element off the tier": "rule r on V:\n  a -> e / e [-syllabic]* _\n  a -> i unless _ k\n  a -> u / _ {k #}",
    "invalid segment variables": SYLLABLES
    + RULE
    + "\n  ".join(
        [
            "a -> [αsegment]",
            "a -> [-αsegment] / [αsegment] _",
            "a -> [$1 αsegment] / [αsegment] _",
            "a -> αsegment / [αsegment] _",
            "a -> [αsegmnet]",
            "a -> [αvoice] / [αsegment] _",
            "a -> e / [σ αsegment] _",
            "σ -> [αsegment primary] / [αsegment] _",
        ]
    ),
    "ambiguous segment variable": RULE + "a -> [αsegment] / [V αsegment] _, _ [V αsegment]",
    "segment variable in a template": "template t = [αsegment]",
    "too many segment variables": RULE + "[αsegment] [βsegment] [γsegment] -> a",
    "cycle of files": "language x extends x",
    "duplicate names": "class A = {a}\nclass A = {e}\nrule r:\nrule r:\nmarks + +",
    "bad case": "case I",
    "empty system": "language x\nsystem s:",
    "system without phonemes": "language x\nsystem s:\n  binary voice",
    "unknown system": "system t extends feature:",
    "cycle of systems": "system t extends u:\nsystem u extends t:",
    "duplicate axis and value": SYSTEM + "  binary voice\n  onehot x = a a\n  pad 0\n  pad 1",
    "numbers": SYSTEM + "  axis a = x:1 y z:one w:1e20\n  onehot b = u:1 v:2",
    "pad length": SYSTEM + "  pad 1 2 3",
    "metric and weight": SYSTEM + "  metric manhatan\n  weight voise:2 place",
    "pad like a phoneme": SYSTEM + "  pad 1 -1",
    "cosine collision": "language x\nsystem s:\n  axis a = x y\n  metric cosine\n  p = [x]\n  b = [y]",
    "weightless contrast": SYSTEM + "  b = p [+voice]\n  weight voice:0",
    "merge of different vectors": SYSTEM + "  b = p [+voice]\n  merge p b",
    "merge of unknown phonemes": SYSTEM + "  merge r ɾ",
    "features": SYSTEM + "  b = [lip +voise]\n  t = [tip lip]\n  d = [tip voice]\n  k = [+place]\n  m = [αplace]",
    "shared value name": SYSTEM + "  axis other = lip rest",
    "bases": SYSTEM + "  b = q [+voice]\n  t = d\n  d = t\n  k =",
    "chart": SYSTEM
    + "  chart voice | lip\n    tip | t\n    -voice | . b m | n\n  chart | tip\n    +voice | d z\n  chart vois | tip",
    "table": SYSTEM + "  table | place voice\n    t | tip\n    d z | tip +\n    b | lib +\n  table | place plase place",
    "unusable symbol": SYSTEM + '  "a b" = [tip]',
    "diacritic": SYSTEM + "  diacritic ʰ = [+voice] on {p #}",
    "different phonemes": SYSTEM
    + "  ɡ = [tip]\n  b = p [+voice]\nsystem t:\n  axis x = a b c\n  p = [a]\n  g = [b]\n  m = [c]",
    "inherited phoneme lacks a value": SYSTEM + "system t extends s:\n  axis tone = low high",
    "class named like a phoneme": "class a = {e}\nmarks i",
    "class in itself": "class A = {a A}",
    "unused class": "class A = {a}",
    "slashed zero": RULE + "p -> Ø",
    "unknown class": RULE + "p -> b / Vv _",
    "rule options": "rule r leftwards:\nrule s leftward rightward:\nrule t in:\nrule u in feature:",
    "shapes of lines": RULE
    + "∅ -> ∅\n  p # -> b\n  (p) -> b\n  p ∅ -> b\n  p -> $2\n  p -> b [+voice]\n  p -> !b\n  p -> {b d}\n  {p} -> {$1}\n  p -> b / {(a)} _",
    "long lines": RULE + "p " * 33 + "-> b\n  p -> b / " + "a " * 201 + "_",
    "unbound variable": RULE + "p -> [αvoice] / _ [αvoice], a _",
    "variables on unlike axes": RULE + "p -> b / [αplace] _ [αvoice]\n  t -> [-αplace] / _ [αplace]",
    "two results": RULE + "{p p} -> {b f}",
    "too many states": RULE + "p -> b / a " + "[] " * 20 + "_",
    "shadowed line": RULE + "p -> b\n  p -> f / a _",
    "line inside a longer target": RULE + "s k -> x\n  k -> ɡ / s _",
    "impossible context": RULE + "p -> b / _ ## a",
    "line that changes nothing": RULE + "[+voice] -> [+voice]",
    "faulty dependencies": SYSTEM + "  dependent voice on voice\n  dependent plaec on +place\n  dependent voice",
    "unsigned dependency condition": SYSTEM + "  dependent place on voice / voice",
    "lenient line with dependent features": IMPORTED + "rule r lenient:\n  [-sonorant] -> [+continuant]",
    "change to an absent phoneme": IMPORTED + RULE + "[-sonorant] -> [+continuant]",
    "change that lacks features": IMPORTED + RULE + "n -> [+approximant]",
    "lenient line that never lands": "rule r lenient:\n  x -> [+voice]",
    "empty matrix": RULE + "[+syllabic -voice] -> a\n  p -> b / _ [+syllabic labial]",
    "spelling with features": 'spelling:\n  p -> b / _ [+voice]\n  t -> [+voice]\n  "" -> a',
    "misspelled class of letters": "class Vowel = {a e}\nspelling:\n  s -> z / Vowl _ Vowel",
    "negated digraph": "spelling:\n  s -> z / _ !{p lt}",
    "uncovered letter": "spelling:\n  c -> s / _ {e i}",
    "exceptions": "exceptions:\n  al -> a\n  al -> l\n  a-l -> a\n  el -> e # l\n  " + "a" * 101 + " -> a",
    "exceptions in a file": 'exceptions "words.tsv"\nexceptions "gone.tsv"',
    "failing test": RULE + "s -> z / V _ V\ntests:\n  asa -> a s a\n  a2 -> a",
    "templates": "template t = V (V), rigth\ntemplate u = [+syllabic labial], left, right",
    "task without a question": "task t:\n  hidden 3",
    "task lines": TASK
    + "hiden 3\n  seeds 5..1\n  hidden 99999\n  split 2\n  folds 3\n  systems feature\n  recipe clasic\n  threshold features:x",
    "lines of the other kind of task": TASK + "letters box\n  split 100 50\n  threshold 0.1",
    "lines that a transducer rules out": "template p = V\n"
    + TASK
    + "network transducer\n  templates p\n  recipe classic\n  threshold 0.1\n  hidden 0 8",
    "transducer of labels": "task t:\n  predict label b from a\n  network transducer",
    "adam for a perceptron": TASK + "recipe adam",
    "unknown network": TASK + "network transduser\n  recipe adam",
    "ratings of numbers": 'task t:\n  predict number b from a\n  ratings "ratings.tsv"',
    "ratings of a column named rating": 'task t:\n  predict b from a, number rating\n  ratings "ratings.tsv"',
    "ratings without a column": 'task t:\n  predict c from a\n  ratings "ratings.tsv"',
    "window transducer": 'task t:\n  predict phonemes from window 3\n  network transducer\n  ratings "ratings.tsv"',
    "even window": "task t:\n  predict phonemes from window 6",
    "mark named like a stress mark": SYLLABLES + "marks ˈ",
    "failing test of variants": "rule r optional:\n  p -> b\ntests:\n  pa -> {p a, f a}",
    "text settings": 'text:\n  letters ab:x\n  joiners a\n  "" -> a\n  dr -> a\n  dr -> e\n  ordinals st:x',
    "number settings": "text:\n  numbers en a b\n  numbers zz\n  numbers en cardinal\n  numbers en\n  ordinals st:x",
    "locale without ordinals": "text:\n  numbers cs\n  ordinals st:x",
    "exceptions that are no words": 'exceptions:\n  /al/ -> a\n  "..." -> a',
    "change to no phoneme": RULE + "x -> [+voice]\n  {l ŋ} -> [+round]\nunderlying []",
    "underlying": "underlying {a l}, #\nunderlying p q",
    "incomplete underlying": "underlying !{p a}",
    "change of a phoneme that input lacks": RULE + "ŋ -> [+round]",
    "variable with two values": RULE + "n -> [αplace] / [αplace] _, _ [αplace]",
    "letter with two results": "spelling:\n  {c C} -> {k s}",
    "abstract phoneme missing from a system": SYSTEM
    + "  A = [tip]\n  abstract A\nsystem t:\n  binary x\n  p = [+x]\nrule r in t:\n  p -> p",
    "syllable and phoneme targets": SYLLABLES + RULE + "σ -> [primary]\n  t -> d",
    "directed rule that changes length": SYLLABLES + "rule r rightward:\n  a -> ∅ / [coda] _",
    "syllables in rules": SYLLABLES
    + RULE
    + "σ a -> [primary]\n  σ -> a\n  a -> σ\n  a -> [heavy]\n  a -> [stressed]\n  a -> e / [σ +voice] _\n  . -> a",
    "several syllables": SYLLABLES + RULE + "σ σ -> $2 $1\n  σ $1 -> $1\n  σ σ -> [primary]\n  σ σ σ σ σ σ -> $1",
    "contour from a deleted syllable": "syllables:\n  nucleus {V, a i}\n  tones H:◌́ L:◌̀ HL:◌̂\n" + RULE + "σ σ -> $1",
    "optional elements": RULE + "p* -> b\n  p -> (b)\n  a " + "(p) " * 9 + "-> a",
    "stress mark in a context": SYLLABLES + RULE + "a -> e / ˈ _",
    "syllable without a block": RULE + "a -> e / σ _",
    "stress on a mark": SYLLABLES + "marks +\n" + RULE + "+ -> [primary]",
    "accent spelled as stress": SYLLABLES + "spelling:\n  ◌́ -> ˈ",
    "sets in results": "class Two = s k\nclass Many = {p t} a\n"
    + RULE
    + "{p t} -> {b d ɡ}\n  p -> Many\n  Two -> [+voice]\n  p -> [b d +voice]",
    "long spelling target": "spelling:\n  " + "a" * 33 + " -> a",
    "context without letters": "spelling:\n  a -> e / _ q",
    "negated privative": SYSTEM + "  privative nasal\n  m = p [nasal]\n" + RULE + "[nasal:-] -> p",
    "sequences for one symbol": "class Two = s k\n" + RULE + "p -> b / _ !Two\n  p -> b / _ [Two +voice]",
    "class in its own matrix": "class A = [A +voice]\n" + RULE + "A -> a",
    "copy in a bundle": SYSTEM + "  b = [$1]",
    "duplicate phoneme": SYSTEM + "  p = [tip]",
    "syllables without a nucleus": "syllables:\n  onset !V\n  stress shown",
    "empty nucleus": "syllables:\n  nucleus [+syllabic labial]\n  break +",
    "long onset": "syllables:\n  nucleus V\n  onset " + "[] " * 20 + "a []*",
    "tones": "syllables:\n  nucleus V\n  tones H:˥ H:˩ L:◌\n  stress\n  stress\nsyllables:",
    "stress axis without a value": SYLLABLES + "system t extends features:\n  axis stress = primary:2\n  without tone",
    "unknown names in a system": SYSTEM + "  node n = plase\n  with length\n  abstract Q",
    "inherited system left out": "language x extends pair\nsystem s extends s:\n  binary extra\n  Q = p [+extra]",
    "borrowing": "language x\nsystem s:\n  phonemes p from empty\n  phonemes t from ipa:binery\n  phonemes Q1 from ipa",
    "compose lines": SYSTEM + "  compose p p = [+voice] on p\n  compose ◌ p = [+voice] keeping place voise on p",
    "diacritic without a compose line": SYSTEM + "  diacritic ʰ on p",
    "fitted line": SYSTEM + "  fitted rows xyz",
}
# Each source exceeds the limit, once that is lowered to the given value.
LIMIT_CASES = {
    "letters": ("MAX_LETTERS", 5, ""),
    "phonemes": ("MAX_PHONEMES", 1, SYSTEM + "  t = [tip]"),
    "dimensions": ("MAX_DIMENSIONS", 1, SYSTEM),
    "tones": ("MAX_TONES", 1, "syllables:\n  nucleus V\n  tones ˥ ˩"),
    "slots": ("MAX_WORD_LENGTH", 2, "template t = V V V"),
    "files": ("MAX_EXTENDS_DEPTH", 1, "language x extends child"),
    "systems": ("MAX_EXTENDS_DEPTH", 0, SYSTEM + "system t extends u:\nsystem u extends v:\nsystem v extends s:"),
    "class size": ("MAX_RULE_CASES", 3, SYSTEM + "class A = {p p p p}"),
    "line cases": ("MAX_RULE_CASES", 100, RULE + "[] [] [] [] -> ∅ / _ $4 $3 $2 $1"),
    "sequence forms": ("MAX_RULE_CASES", 100, "class A = {p t, k}\nclass B = A A A A A A A\n" + RULE + "B -> a"),
}


def check_source(source, write_file):
    """Write `source` to `x.feat`, next to `FILES`, and return its formatted diagnostics."""
    write_file("base.feat", BASE.read_bytes())
    for name, text in FILES.items():
        write_file(name, text)
    has_header = source.startswith(("language x", "\n"))
    Path("x.feat").write_text(source if has_header else f"language x extends base\n{source}", "utf-8")
    return format_diagnostics(featc.check("x.feat").diagnostics)


@pytest.mark.parametrize("name", SOURCES)
def test_message(name, write_file, snapshot):
    assert check_source(SOURCES[name], write_file) == snapshot


@pytest.mark.parametrize("name", LIMIT_CASES)
def test_limit_message(name, write_file, monkeypatch, snapshot):
    limit, value, source = LIMIT_CASES[name]
    monkeypatch.setattr(limits, limit, value)
    assert check_source(source, write_file) == snapshot


@pytest.mark.parametrize(("name", "status"), [("unused class", 0), ("shadowed line", 0), ("slashed zero", 1)])
def test_only_errors_fail_check(name, status, write_file, run_cli):
    check_source(SOURCES[name], write_file)
    (diagnostic,) = featc.check("x.feat").diagnostics
    assert run_cli("check", "x.feat", status=status).err.strip() == str(diagnostic)


def test_mark_in_pattern_keeps_other_errors(write_file):
    source = SOURCES["stress mark in a context"] + "\n  p -> b / _ Q"
    assert re.findall(r"(?m)^\[(.*)\]$", check_source(source, write_file)) == [
        "prosodic-mark-in-pattern",
        "unknown-name",
    ]


def test_caret_aligns_by_display_width(write_file, run_cli):
    write_file("x.feat", SYSTEM + "  t͡ʃ = [tip]\nspelling:\n  {漢 e\u0301} -> t͡ʃ Q\n")
    *_, source, caret, _ = run_cli("check", "x.feat", status=1).err.strip().splitlines()
    assert caret.index("^") == wcswidth(source[: source.index("Q")])


def test_terminal_escape_is_escaped(write_file, run_cli):
    write_file("x.feat", SYSTEM + "spelling:\n  a -> \x1b[2J\n")
    assert "\x1b" not in run_cli("check", "x.feat", status=1).err
