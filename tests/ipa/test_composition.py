"""Composed features, in the two systems of `ipa` and in systems that borrow from them."""

import json
from itertools import permutations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import featc

SYSTEMS = ["features", "binary"]


@pytest.fixture(scope="module")
def ipa():
    return featc.load("ipa")


def encode_text(language, text, system=None):
    return language.encode([text], system, spelled=False).vectors[0]


def compute_distance(ipa, system, a, b):
    (a_vector,) = encode_text(ipa, a, system)
    (b_vector,) = encode_text(ipa, b, system)
    return np.linalg.norm(a_vector - b_vector)


@pytest.mark.parametrize("system", SYSTEMS)
@pytest.mark.parametrize(
    "spellings",
    [
        "t͡ʃa|t͜ʃa|ʧa|tʃ a",
        "kʷʰː|kʰʷː|k:ʰʷ",
        "ɡaː|ga:",
        "kʼa|k’a",
        "ma²¹⁴|ma˨˩˦|m a ² ¹ ⁴|ma214",
        "man˦|mán|ma\u0301n|ma⁴n",
        "ˈkata|kˈata|ˈka.ta|ˈ k a t a|/ˈka‿ta/",
        "a͡ɪ|aɪ|aɪ̯|a͜ɪ̯",
        "aᵐba|a ᵐb a|a mb a|am͡ba",
        "aʰta|a ʰt a",
        "ŋǃ|ᵑǃ|ŋ͡ǃ",
        "ɡǃ|ᶢǃ|ǃ̬",
        "ŋ̊ǃ|ᵑ̊ǃ",
        "ɫ|lˠ|l̴",
        "ŋ̊|ŋ̥",
        "t̪s̪|t̪͡s",
    ],
)
def test_equivalent_spellings_share_vector(ipa, system, spellings):
    first, *others = (encode_text(ipa, text, system) for text in spellings.split("|"))
    assert all(np.array_equal(first, other) for other in others)


@pytest.mark.parametrize("system", SYSTEMS)
def test_different_sounds_have_distinct_vectors(ipa, system):
    sounds = [
        "r",
        "ɾ",
        "ɹ",
        "a",
        "ɐ",
        "a̝",
        "ä",
        "ä̟",
        "a̟",
        "ˈa",
        "ˌa",
        "á",
        "a˥",
        "a˧",
        "a˧˧",
        "a˧˥",
        "a˥˧",
        "a˨˩˦",
        "a˦˩˨",
        "a˦ˀ˥",
        "a˦˥ˀ",
        "a˦˥",
        "a²¹⁴⁻³⁵",
        "aɪ",
        "aʊ",
        "ai",
        "ia",
        "aːi",
        "aiː",
        "ãi",
        "aĩ",
        "t",
        "d",
        "d̥",
        "t͉",
        "ʰt",
        "tʰ",
        "ⁿt",
        "tⁿ",
        "n",
        "ǃ",
        "ŋǃ",
        "ŋ̊ǃ",
        "ɡǃ",
        "qǃ",
        "ǃx",
        "ǃʔ",
        "ǃʰ",
        "j",
        "i̯",
        "jʷ",
        "ɥ",
        "iː",
        "iːː",
        "iˑ",
    ]
    batch = ipa.encode(sounds, system, spelled=False)
    assert batch.vectors.shape == (len(sounds), 1, len(ipa.system(system).dimensions))
    assert len(np.unique(batch.vectors, axis=0)) == len(sounds)


@pytest.mark.parametrize("system", SYSTEMS)
def test_new_signs_have_distinct_vectors(ipa, system):
    segments = ["b", "ʱb", "ʰb", "bʱ", "ǃ", "‼", "a", "↗a", "↘a", "a↗", "a↘", "ꜛa", "k", "kʷ", "k͡p"]
    assert len(np.unique(ipa.encode(segments, system).vectors, axis=0)) == len(segments)


@pytest.mark.parametrize("system", SYSTEMS)
@given(
    st.sampled_from(["t", "k", "s", "n", "l", "a", "i", "u", "ɔ", "t͡ʃ", "ǃ"]),
    st.lists(st.sampled_from("ʰʷʲˠːˑʼ̥̪̝̞̩̯̃̈̚"), max_size=3, unique=True),
)
def test_diacritic_order_is_irrelevant(ipa, system, base, marks):
    orders = ipa.encode([base + "".join(order) for order in permutations(marks)], system, errors="mark")
    assert orders.failed.all() or (not orders.failed.any() and len(np.unique(orders.vectors, axis=0)) == 1)
    for mark in marks if not orders.failed.any() else ():
        without_mark = ipa.encode([base + "".join(marks).replace(mark, "")], system, errors="mark")
        assert not np.array_equal(without_mark.vectors[0], orders.vectors[0])


@pytest.mark.parametrize("system", SYSTEMS)
def test_diacritic_distance_is_small(ipa, system):
    marked = ["tʰ", "t̪", "tʷ", "tʲ", "tˤ", "tː", "tʼ", "t̚", "kʲ", "kʷ", "d̥", "dʱ", "n̥", "n̩", "lˠ", "s̺"]
    changed = [
        "p-t",
        "t-k",
        "t-ʈ",
        "k-q",
        "c-k",
        "t-s",
        "t-t͡s",
        "d-n",
        "d-l",
        "s-ʃ",
        "s-θ",
        "f-ɸ",
        "r-ɾ",
        "l-ɹ",
        "x-χ",
        "ħ-h",
        "b-m",
    ]
    largest = max(compute_distance(ipa, system, sound[0], sound) for sound in marked)
    assert largest < min(compute_distance(ipa, system, *pair.split("-")) for pair in changed)
    vowels = max(compute_distance(ipa, system, "e", sound) for sound in ["ẽ", "eː", "e̞", "e̥", "e̯", "ḛ", "é", "ˈe"])
    assert vowels < min(compute_distance(ipa, system, "e", other) for other in "iɛøɘo")


@pytest.mark.parametrize("system", SYSTEMS)
def test_labial_velars_are_unrounded(ipa, system):
    rounded = set(featc.query(ipa.system(system), "+round").phonemes)
    assert "w" in rounded
    assert rounded.isdisjoint(["k͡p", "ɡ͡b", "ŋ͡m"])


@pytest.mark.parametrize(
    ("features", "phonemes"),
    [
        ("-sonorant -continuant -voice", "p t k t͡ʃ"),
        ("+strident", "t͡ʃ s z ʃ"),
        ("+consonantal +approximant", "l r"),
        ("-consonantal -syllabic +sonorant", "j w"),
        ("+coronal +anterior -sonorant", "t d s z θ"),
        ("+syllabic +back", "a o u"),
        ("+syllabic -front", "a o u ɨ"),
        ("+labial -syllabic", "p b f m w"),
        ("+high +front", "j i y"),
    ],
)
def test_natural_classes(features, phonemes):
    inventory = "p b t d k ɡ t͡ʃ f θ s z ʃ h m n ŋ l r j w i y e a o u ɨ"
    language = featc.compile(f"language x\nsystem s:\n  phonemes {inventory} from ipa:binary")
    assert set(featc.query(language, features).phonemes) == set(phonemes.split())


def test_borrow_nodes_and_features():
    source = """language x
    system s:
      phonemes p t k m n ŋ a from ipa:binary
    rule r:
      [+nasal] -> [αplace] / _ [-sonorant αplace]""".replace("\n    ", "\n")
    assert featc.compile(source).transcribe(["a n p a n k"], spelled=False) == [tuple("ampaŋk")]
    borrower = featc.compile("language x\nsystem s:\n  phonemes a á ā ai̯ aɪ ᵐb ɡǃ from ipa\nrule r:\n  a -> [+upper]")
    assert borrower.transcribe(["a"], spelled=False) == [("á",)]
    expected = {"+to-mid": "ā", "+to-i": "ai̯ aɪ", "+then-ɪ": "aɪ", "+after-ᵐ +nasal": "ᵐb", "click +voice": "ɡǃ"}
    assert {features: " ".join(featc.query(borrower, features).phonemes) for features in expected} == expected


@pytest.mark.slow
@pytest.mark.parametrize("name", sorted(set(featc.shipped()) - {"english", "ipa"}))
def test_encode_shipped_phonemes(ipa, name):
    language = featc.load(name)
    tones = language.symbols.prosody.tones if language.symbols.prosody else ()
    segments = [*language.phonemes, *(f"a{tone}" for tone in tones)]
    for system in SYSTEMS:
        batch = ipa.encode(segments, system, spelled=False)
        assert len(np.unique(batch.vectors, axis=0)) == len(segments)


@pytest.mark.slow
def test_extend_ipa_or_draft(run_cli, write_file):
    run_cli("new", "toy", "--phonemes", "p t a i @ g ɡ")
    extended = featc.compile(
        "language x extends toy\nsystem features extends features:\n  binary long\n  aː = a [+long]"
    )
    assert featc.query(extended.system("binary"), "+long").phonemes == ["aː"]
    assert json.loads(run_cli("diff", "toy.feat:features", "toy.feat:binary", "--json").out)["pearson"] > 0.3
    compilation = featc.check(text="language x extends ipa\nsystem features extends features:\n  N = n [+fortis +long]")
    assert list(compilation.language.feature_systems) == ["features"]
    assert "`binary` is left out" in compilation.warnings[0].message


def test_compose_with_syllables_and_template():
    source = """language x
    system s:
      phonemes p t n a i from ipa:binary
      binary spread long
      compose ◌ʰ = [+spread] on {p t}
      compose ◌ː = [+long] on [+syllabic]
    class V = [+syllabic]
    syllables:
      nucleus V
      stress
      tones H:◌́ ˧˥
    template cv = !V V !V V""".replace("\n    ", "\n")
    language = featc.load(featc.build(featc.compile(source)))
    batch = language.encode(["ˈaːtʰi³⁵", "páː"], template="cv", spelled=False)
    assert batch.names == [("ˈaː", "tʰ", "i˧˥"), ("p", "áː")]
    assert batch.mask.tolist() == [[False, True, True, True], [True, True, False, False]]
    assert (batch.stress[0].tolist(), batch.tone.tolist()) == ([0, 2, 0, 0], [[0, 0, 0, 2], [0, 1, 0, 0]])
    assert batch.vectors[0, 1, [batch.dimensions.index(name) for name in ("long", "stress")]].tolist() == [1, 1]
