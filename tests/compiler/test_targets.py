"""Targets with optional elements, whole syllables and written breaks, by example."""

import pytest

import featc
from featc import limits

HEADER = """
language targets
system features:
  phonemes p t k b d ɡ s a e i ə from ipa:binary
boundaries +
marks ^
class V = {a e i ə}
class C = {p t k b d ɡ s}
syllables:
  onset {C, s t}
  nucleus {V, a i}
  stress
  tones ˥ ˩
"""


def format_source(rule):
    """`rule` is the options, a colon, and lines that are separated by semicolons."""
    options, lines = rule.split(":")
    return f"{HEADER}rule r {options}:\n" + "".join(f"  {line.strip()}\n" for line in lines.split(";"))


def transcribe_form(language, form):
    return "".join(language.transcribe([form], spelled=False, syllables=True)[0])


OPTIONAL_CASES = [
    (": V (C) C ə -> $1 $2 $3", "pastə # patə # pə", "past#pat#pə"),
    (": V (C C) ə -> $3 $2 $1", "pastə # paə # patə", "pə.sta#pə.a#pa.tə"),
    (": V (C (C)) -> $1 / _ #", "past # pat # pakst", "pa#pa#pakst"),
    (": a ({p t}) -> e {b d}", "at # ap # ak", "ed#eb#ek"),
    (": a ([{p t}]) -> e [+voice]", "at # ak", "ed#ek"),
    (": a (C) -> e s", "at # a", "es#es"),
    (": (C) V -> $1 $2 $1 $2 / # _", "pat # at", "pa.pat#a.at"),
    (": (C) a -> e / _ $1", "tat # tap", "et#tep"),
    (": a (C) (C) -> $1 $2", "at # akt", "at#ak"),
    ("leftward: a (C) (C) -> $1 $2", "at # akt", "at#ak"),
    (": a t -> i; a (C) (C) -> e", "at # ats # ak", "i#e#e"),
    (": V (C) C ə -> $1 $2 $3", "pas+tə # pas # tə", "past#pas#tə"),
    (": V (C) C ə -> $1 $2 $3", "pasˈtə˥", "ˈpast˥"),
    (": (s) V -> ∅ / _ #", "paˈsa", "pa"),
]
SYLLABLE_CASES = [
    (": [σ unstressed] -> ∅ / _ [σ primary]", "pakastaˈtik # ˈta", "pa.ka.ˈtik#ˈta"),
    ("leftward: [σ unstressed] -> ∅ / _ [σ primary]", "pakastaˈtikə", "ˈti.kə"),
    ("rightward: σ -> ∅ / [σ primary] _", "paˈtikəstak", "pa.ˈti"),
    (": σ -> ∅ / _ #", "paˈtik˥ # a # tapa", "pa#ta"),
    (": σ -> ∅ / # _ σ", "s+t^ai+ka", "^ka"),
    (": σ σ -> ∅ / # _", "patakis # pa", "kis#pa"),
    (": σ σ -> [primary] [unstressed] / # _", "paˈtaki # pa # ta", "ˈpa.ta.ki#pa#ta"),
    (": σ σ -> [secondary] [unstressed]", "pa+taiakstipə", "ˌpa.tai.ˌak.sti.pə"),
    ("rightward: σ σ -> [secondary] [unstressed]", "patakatipə", "ˌpa.ta.ˌka.ti.pə"),
    ("leftward: σ σ -> [secondary] [unstressed]", "patakatipə", "pa.ˌta.ka.ˌti.pə"),
    (": σ (σ) -> [secondary] [unstressed]", "pataka", "ˌpa.ta.ˌka"),
    ("leftward: (σ) σ -> [unstressed] [secondary]", "pataka", "ˌpa.ta.ˌka"),
    (": [σ heavy] -> [primary]; [σ light] σ -> $1 [secondary]", "taktapaka", "ˈtak.ta.ˌpa.ka"),
    (": σ -> [˩]; σ σ -> [˥] [˥]", "pataka", "pa˥.ta˥.ka˩"),
    ("rightward: σ σ -> [˥] $2 / {# [σ ˥]} (σ) _", "patakatipə", "pa˥.ta.ka˥.ti.pə"),
    (": {[σ heavy], [σ light] [σ light]} -> ∅ / # _", "taktapa # patapa", "ta.pa#pa"),
    (": [σ αtone] [σ toneless] -> $1 [αtone]", "pa˥taka˩ti", "pa˥.ta˥.ka˩.ti˩"),
    (": σ σ -> $1 ∅ / _ #", "pataˈki˥", "pa.ˈta˥"),
    (": σ σ -> $2 / # _", "ˈpa˥taki", "ˈta˥.ki"),
    (": σ σ -> $1 / # _", "ˌpaˈta", "ˈpa"),
    (": σ σ -> [unstressed] ∅", "paˈta˩", "pa˩"),
    (": [σ unstressed] σ [σ toneless] -> ∅ $2 ∅", "pa˩taˈki", "ˈta˩"),
    (": σ -> ∅", "st # pa", "st"),
]
BREAK_CASES = [
    (": a . i -> a i", "ta.i # tai # ta+.i # ta.+i", "tai#tai#tai#tai"),
    ("leftward: a . i -> a i", "ta.ia.i", "tai.ai"),
    (": a . i -> a i / t _", "ta.i # pa.i", "tai#pa.i"),
    (": a . i -> $1 $2 $3", "ta.i", "ta.i"),
    (": e . i -> a . i", "tei # te.i", "ta.i#ta.i"),
    (": a . i -> a i", "ta.ˈi˥", "ˈtai˥"),
    (": s . t -> . s t", "as.ta", "a.sta"),
    (": a . -> a", "ta.i", "tai"),
    (": . i -> i", "ta.i", "tai"),
    (": a . -> a", "ta^.i", "ta^i"),
    (": + . -> ∅", "ta+.i # ta.+i", "tai#tai"),
    (": a (.) i -> a i", "ta.i", "tai"),
    (": . -> ∅ / a _", "ta.i # as.ta", "tai#as.ta"),
    (": a i -> $1 $2", "ta.i", "ta.i"),
    (": . t -> d; t a -> k i", "a.ta # ata", "a.ki#a.ki"),
]


@pytest.mark.parametrize(("rule", "form", "expected"), OPTIONAL_CASES + SYLLABLE_CASES + BREAK_CASES)
def test_rewrite_target(compile_language, rule, form, expected):
    assert transcribe_form(compile_language(format_source(rule)), form) == expected


@pytest.mark.parametrize(
    ("rule", "code"),
    [
        (": (C) (V) -> a", "empty-optional-target"),
        (": (C) . -> ∅", "empty-optional-target"),
        (": V C* -> $1", "quantifier-outside-context"),
        (": V -> (a)", "quantifier-outside-context"),
        (": a (C V) -> $1 [+voice]", "matrix-source-not-single"),
        (": a ([C αvoice]) t -> $1 $2 [αvoice]", "ambiguous-line"),
        (f": a {'(C) ' * (limits.MAX_REWRITE_LENGTH - 1)} -> a", "too-many-forms"),
        (": " + f"{{i, {'a ' * 32}}} " * 4 + "-> e", "rewrite-too-long"),
        (": σ σ σ -> $1", "too-many-merged-values"),
        (": σ C -> ∅", "syllable-not-alone"),
        (": σ σ -> $2 $1", "moved-syllable"),
        (": σ -> $1 $1", "moved-syllable"),
        (": σ $1 -> $1", "syllable-comparison"),
        (": σ -> ∅ / _ $1", "syllable-comparison"),
        (": σ σ -> [primary]", "missing-syllable-result"),
        (": σ -> a", "invalid-syllable-result"),
        (": σ -> [+voice]", "invalid-syllable-result"),
        (": . -> a", "edge-as-target"),
    ],
)
def test_refuse_target(compile_language, rule, code):
    with pytest.raises(featc.FeatError) as raised:
        compile_language(format_source(rule))
    assert [error.code for error in raised.value.diagnostics if error.severity == "error"] == [code]


@pytest.mark.parametrize(
    ("rule", "form", "expected"), [(": σ σ -> $1", "ta˥pi˩", "ta˥˩"), (": a . i -> a i", "ta˥.i˩", "tai˥˩")]
)
def test_merge_tones(compile_language, rule, form, expected):
    language = compile_language(format_source(rule).replace("tones ˥ ˩", "tones ˥ ˩ ˥˩"))
    assert transcribe_form(language, form) == expected


def test_spell_optional_letter(compile_language):
    language = compile_language("spelling:\n  c (h) -> k")
    assert language.transcribe(["chaca"]) == [("k", "a", "k", "a")]


def test_build_feet_across_chunks(compile_language):
    language = compile_language(format_source("leftward: σ σ -> [secondary] [unstressed]"))
    forms = language.transcribe(["stak" * 101] * 100, spelled=False)
    assert {"".join(form) for form in forms} == {"stak" + "ˌstakstak" * 50}
