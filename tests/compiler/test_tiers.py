"""Rules on a tier, `rule harmony on V:`, by example."""

import jax
import numpy as np
import pytest

import featc
from tests.compiler.helpers import transcribe_text

PHONEMES = "p t k m n s ʃ l r a æ e i o ø u y"
HEADER = f"""language x
system s:
  phonemes {PHONEMES} from ipa:binary
class V = [+syllabic]
class C = [-syllabic]
boundaries +
spelling:
  {{{PHONEMES}}} -> {{{PHONEMES}}}
  "+" -> +
"""
SYLLABLES = """  "'" -> ˈ
  H -> ˥
  L -> ˩
syllables:
  onset C
  nucleus V
  stress
  tones ˥ ˩
"""
# The head and lines of a rule, a text, and its transcription.
CASES = {
    "Finnish neutral vowels": (
        "rightward on {a æ o ø u y}:\n  {a o u} -> {æ ø y} / {æ ø y} _",
        "tætissako kotissako",
        "tætissækø#kotissako",
    ),
    "Latin liquids": ("on {l r}:\n  l -> r / l _", "solalis ploralis", "solaris#ploralis"),
    "Chumash sibilants": (
        "leftward on [+strident]:\n  [] -> [αsegment] / _ [αsegment]",
        "sasimaʃ ʃapis",
        "ʃaʃimaʃ#sapis",
    ),
    "simultaneous": ("on V:\n  a -> e / e _", "petaka", "peteka"),
    "rightward": ("rightward on V:\n  a -> e / e _", "tapetaka", "tapeteke"),
    "leftward": ("leftward on V:\n  a -> e / _ e", "tatapeka", "tetepeka"),
    "option after the tier": ("on V rightward:\n  a -> e / e _", "petaka", "peteke"),
    "word edges": ("on V:\n  a -> e / # _\n  a -> o / _ #", "stakatans", "stekatons"),
    "context stops at a word": ("on V:\n  a -> e / e _", "pet kas", "pet#kas"),
    "context across words": ("on V:\n  a -> e / e # _", "pet kas pet, kas", "pet#kes#pet##kas"),
    "target stops at a word": ("on V:\n  a i -> e e", "pat kis patkis", "pat#kis#petkes"),
    "skipped boundary": ("on V:\n  a -> e / e _", "pet+kas", "petkes"),
    "named boundary": ("on V:\n  a -> e / e + _", "pet+kas petkas", "petkes#petkas"),
    "star": ("on V:\n  a -> o / u i* _", "putikila putekila", "putikilo#putekila"),
    "optional element": ("on V:\n  a -> o / u (i) _", "puta putika putikila", "puto#putiko#putikila"),
    "wildcard": ("on V:\n  a -> o / _ [] #", "tatatan", "tatotan"),
    "negation": ("on V:\n  a -> o / !i _", "tita teta", "tita#teto"),
    "unless": ("on V:\n  a -> o unless _ i", "tasti tastu", "tasti#tostu"),
    "deletion": ("on V:\n  a i -> ∅ $2", "pastin", "pstin"),
    "deletion of all": ("on V:\n  a i -> ∅", "pastin", "pstn"),
    "metathesis": ("on {l r}:\n  r l -> $2 $1", "mira+klo", "milakro"),
    "leftward metathesis": ("leftward on V:\n  V V -> $2 $1", "patekin", "patiken"),
    "back-reference": ("on C:\n  C -> ∅ / $1 _", "tataka", "taaka"),
    "segment variable": ("rightward on V:\n  V -> [αsegment] / [αsegment] _", "putakin", "putukun"),
    "input stays on the tier": ("on {l r}:\n  r -> n / l _", "larara", "lanara"),
    "output leaves the tier": ("rightward on {l r}:\n  r -> n / l _", "larara", "lanana"),
    "lenient": ("lenient on V:\n  V -> [+round +labial] / u _", "puti puta", "puty#puta"),
    "no check off the tier": ("on {i e}:\n  [] -> [+round +labial]", "pitake", "pytakø"),
}
PROSODY_CASES = {
    "Meeussen": ("on V:\n  [˥] -> [˩] / [˥] _", "taHkaHmaH", "ta˥ka˩ma˩"),
    "Meeussen rightward": ("rightward on V:\n  [˥] -> [˩] / [˥] _", "taHkaHmaH", "ta˥ka˩ma˥"),
    "tier of tones": ("on [V !toneless]:\n  [˥] -> [˩] / [˥] _", "taHkamaH", "ta˥kama˩"),
    "new tone leaves the tier": ("rightward on [V ˥]:\n  V -> [˩] / V _", "taHkaHmaH", "ta˥ka˩ma˩"),
    "tier of unstressed vowels": ("on [V unstressed]:\n  a -> e / e _", "pet'ika", "peˈtike"),
    "tier of codas": ("on [coda]:\n  n m -> $2 $1", "manmamna", "mammanna"),
    "stress stays": ("on V:\n  a i -> e e", "pat'in", "peˈten"),
    "stress of a deleted vowel": ("on V:\n  a i -> $1 ∅", "past'in", "ˈpastn"),
    "edge among skipped phonemes": ("on {s ʃ}:\n  s -> ʃ / ʃ . _", "ʃas ʃatas", "ʃas#ʃataʃ"),
}


def transcribe_compactly(language, text):
    return transcribe_text(language, text).replace(" ", "")


@pytest.mark.parametrize("name", CASES)
def test_tier_rewrites(name, compile_language):
    rule, text, expected = CASES[name]
    assert transcribe_compactly(compile_language(f"{HEADER}rule r {rule}"), text) == expected


@pytest.mark.parametrize("name", PROSODY_CASES)
def test_tier_reads_prosody(name, compile_language):
    rule, text, expected = PROSODY_CASES[name]
    assert transcribe_compactly(compile_language(f"{HEADER}{SYLLABLES}rule r {rule}"), text) == expected


def test_optional_tier_gives_variants(compile_language):
    language = compile_language(f"{HEADER}rule r optional rightward on V:\n  a -> e / e _")
    assert ["".join(form) for form in language.variants(["petaka"])[0]] == ["peteke", "peteka", "petaka"]


def test_backends_agree_after_build(compile_language, run_cli):
    compile_language(f"{HEADER}rule r on {{l r}}:\n  r l -> $2 $1")
    run_cli("build", "x.feat", "-o", "x.featc")
    language = featc.load("x.featc")
    assert transcribe_compactly(language, "miraklo " * 2000) == "#".join(["milakro"] * 2000)
    ids = jax.jit(lambda ids: language.apply_rules(ids, 7))(language.spell(["miraklo"]))
    assert "".join(language.symbols.names[i] for i in np.asarray(ids)[0]) == "milakro"


def test_changed_tier_is_recompiled(compile_language):
    for tier, expected in (("V", "petika"), ("{a e}", "petike")):
        language = compile_language(f"{HEADER}rule r on {tier}:\n  a -> e / e _")
        assert transcribe_compactly(language, "petika") == expected
