"""The phonemes that a rule can meet, and the failure of other input on every path."""

import json

import jax
import numpy as np
import pytest

import featc
from featc.compiler import compile_source
from featc.compiler.rules import symbol_flow
from featc.compiler.rules.compiler import RuleCompiler
from tests.compiler.helpers import capture_error, transcribe_text
from tests.helpers import collect_diagnostics, format_diagnostics

# `m` has no voiceless counterpart.
SYSTEM = """language x
system s:
  binary voice nasal syllabic high
  p = []
  b = [+voice]
  m = b [+nasal]
  a = [+syllabic +voice]
  i = a [+high]
"""
SPELLING = "spelling:\n  {p b a i} -> {p b a i}\n"
DEVOICING = "rule devoicing:\n  [-syllabic] -> [-voice] / _ #\n"
NASALIZATION = "rule nasalization:\n  b -> [+nasal] / i _\n"
SOURCE = SYSTEM + SPELLING + DEVOICING + NASALIZATION
MESSAGE = "the rule `devoicing` has no result for `m` here"


def list_codes(source):
    return [diagnostic.code for diagnostic in compile_source(source, "x.feat", None).diagnostics]


@pytest.fixture
def language(compile_language):
    return compile_language(SOURCE)


@pytest.mark.parametrize(
    "declarations",
    [
        SPELLING + DEVOICING + NASALIZATION,
        "underlying !m\n" + DEVOICING,
        "underlying p, b\nunderlying [+syllabic]\n" + DEVOICING,
        "underlying {p b a}\n" + NASALIZATION + DEVOICING,  # The context `i` is impossible.
        "rule denasalization:\n  m -> b\n" + DEVOICING,
        "underlying {p b m a}\nrule r:\n  m -> [-voice] / i _\n  m -> b\n" + DEVOICING,
        # Only a `b` is changed, although each action of the tables has a result for every symbol.
        SPELLING + "rule r:\n  p b -> [$2 -voice] [$1 +voice]\n" + DEVOICING,
        "boundaries +\nunderlying !m\nrule r leftward lenient:\n  a m -> [$2 +nasal] $1\n" + DEVOICING,
    ],
)
def test_impossible_phoneme_is_not_checked(declarations):
    assert compile_source(SYSTEM + declarations, "x.feat", None).errors == []


@pytest.mark.parametrize(
    "declarations",
    [
        DEVOICING,
        SPELLING + "underlying []\n" + DEVOICING,
        SPELLING + "exceptions:\n  pap -> p a m\n" + DEVOICING,
        SPELLING + NASALIZATION + DEVOICING,
        SPELLING + "rule r:\n  ∅ -> m / a _\n" + DEVOICING,
        SPELLING + "boundaries +\nrule r leftward:\n  b a -> $2 [$1 +nasal]\n" + DEVOICING,
        "rule denasalization optional:\n  m -> b\n" + DEVOICING,
        "rule denasalization:\n  m -> b / a _\n" + DEVOICING,
    ],
)
def test_possible_phoneme_is_checked(declarations):
    assert list_codes(SYSTEM + declarations) == ["result-not-phoneme"]


def test_large_rule_is_approximated(monkeypatch):
    monkeypatch.setattr(symbol_flow, "_MAX_ARC_COUNT", 0)
    assert list_codes(SYSTEM + SPELLING + NASALIZATION + DEVOICING) == ["result-not-phoneme"]
    assert list_codes(SYSTEM + SPELLING + "rule r:\n  a -> i\n" + DEVOICING) == []


def test_lexicon_phoneme_is_checked(write_file):
    write_file("words.tsv", "pap\tp a m\n")
    compilation = featc.check(write_file("x.feat", SOURCE + 'lexicon "words.tsv"'))
    assert [error.code for error in compilation.errors] == ["result-not-phoneme"]


def test_example_has_possible_phonemes():
    [error] = compile_source(SYSTEM + "underlying m i\nrule r:\n  m -> [-voice] / _ [+syllabic]", "x", None).errors
    assert error.example == ("m", "i")


def test_abstract_phoneme_is_underlying():
    source = SYSTEM + "  M = m [+high]\n  abstract M\nunderlying {p b a %s}\n" + DEVOICING
    assert list_codes(source % "") == []
    assert list_codes(source % "M") == ["result-not-phoneme"]


def test_child_replaces_underlying(write_file):
    write_file("parent.feat", SYSTEM + "underlying !m\n" + DEVOICING)
    assert not featc.check(write_file("a.feat", "language a extends parent")).failed
    assert featc.check(write_file("b.feat", "language b extends parent\nunderlying []")).failed


def test_line_for_phoneme_input_has_no_warning():
    assert list_codes(SYSTEM + SPELLING + "rule r:\n  m -> b") == []


def test_cache_survives_earlier_edit(monkeypatch):
    cache = {}
    template = SYSTEM + SPELLING + "rule first:\n  %s\n" + DEVOICING
    compile_source(template % "a -> i", "x.feat", None, cache=cache)
    compiled_names = []
    compile_uncached = RuleCompiler._compile_uncached

    def record_name(self, rule, *arguments):
        compiled_names.append(rule.name.text)
        return compile_uncached(self, rule, *arguments)

    monkeypatch.setattr(RuleCompiler, "_compile_uncached", record_name)
    assert not compile_source(template % "i -> a", "x.feat", None, cache=cache).failed
    assert compiled_names == ["first"]
    assert compile_source(template % "i -> m", "x.feat", None, cache=cache).failed


def test_failure_message(language, snapshot):
    diagnostics = collect_diagnostics(lambda: language.transcribe(["mab # bam"], spelled=False))
    assert format_diagnostics(diagnostics) == snapshot


def test_unmatched_phoneme_is_kept(language):
    assert transcribe_text(language, "mab", spelled=False) == "m a p"


@pytest.mark.parametrize("repeat_count", [1, 500])
def test_failed_word_is_marked(language, repeat_count):
    forms = language.transcribe(["ab # am # ab"] * repeat_count, spelled=False, errors="mark")
    assert set(forms) == {("a", "p", "#", "\ufffd", "#", "a", "p")}


@pytest.mark.parametrize("direction", ["", "leftward", "rightward"])
@pytest.mark.parametrize("boundaries", ["", "boundaries +\n"])
def test_failure_points_at_phoneme(compile_language, direction, boundaries):
    language = compile_language(
        SYSTEM + SPELLING + boundaries + f"rule r {direction}:\n  a [-syllabic] i -> [$2 -voice]"
    )
    [error] = collect_diagnostics(lambda: language.transcribe(["pamip"], spelled=False))
    assert error.span.column == 3


@pytest.mark.parametrize("direction", ["", "leftward"])
def test_insertion_fails(compile_language, direction):
    rule = f"rule r {direction}:\n  ∅ -> [p αnasal] / [αnasal] _ #, # _ [αnasal]"
    language = compile_language(SYSTEM + SPELLING + rule)
    errors = collect_diagnostics(lambda: language.transcribe(["a # am", "ma # a"], spelled=False))
    assert [error.span.column for error in errors] == [6, 1]


def test_commands_report_failure(language, run_cli):
    run_cli("build", "x.feat", "-o", "built.featc")
    for source in "x.feat", "built.featc":
        assert MESSAGE in run_cli("transcribe", source, "--phonemes", "am", status=1).err
        assert MESSAGE in run_cli("derive", source, "/am/", status=1).err


def test_trace_ends_at_failing_rule(language, run_cli):
    output = run_cli("transcribe", "x.feat", "--phonemes", "--errors", "mark", "--trace", "am # ab", status=1).out
    assert "devoicing" in output
    assert "nasalization" not in output


def test_inline_test_reports_failure():
    [error] = compile_source(SOURCE + "tests:\n  /am/ -> a m", "x.feat", None).errors
    assert (error.message, error.span.column) == (MESSAGE, 5)


@pytest.mark.slow
def test_jit_fails_row(language):
    ids = language.spell(["ab", "am"], spelled=False)
    rows = np.asarray(jax.jit(lambda ids: language.apply_rules(ids, 2))(ids))
    assert rows.tolist() == [[language.phonemes.index("a"), language.phonemes.index("p")], [-1, -1]]


def test_final_entry_is_context(compile_language, write_file):
    write_file("words.tsv", "pap\tp a m\n")
    rule = "rule r rightward:\n  [-syllabic] -> [-voice] / _ #\n  a -> i / m # _\n"
    language = compile_language(SYSTEM + SPELLING + 'underlying !m\nlexicon "words.tsv"\n' + rule)
    assert transcribe_text(language, "pap ab") == "p a m # i p"


def test_optional_rule_fails(compile_language):
    language = compile_language(SYSTEM + SPELLING + DEVOICING.replace(":", " optional:"))
    assert MESSAGE in capture_error(language.variants, ["am"], spelled=False)
    assert language.variants(["am"], spelled=False, errors="mark") == [[("\ufffd",)]]


def test_later_variant_fails(compile_language, run_cli):
    language = compile_language(SYSTEM + SPELLING + "rule r optional:\n  m -> b\n" + DEVOICING)
    assert language.variants(["am"], 1, spelled=False) == [[("a", "p")]]
    assert "<input>:2:2" in capture_error(language.variants, ["a", "am"], spelled=False)
    assert language.variants(["am"], spelled=False, errors="mark") == [[("a", "p"), ("\ufffd",)]]
    result = run_cli("transcribe", "x.feat", "--phonemes", "--variants", 5, "--json", stdin="ab\nam\n", status=1)
    assert [record.get("error") for record in json.loads(result.out)] == [None, MESSAGE]
