"""Parsing IPA for an open system: no sound, stress or tone is dropped or moved without an error."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import featc
from featc.ipa.segments import has_letter, split_segments

SYSTEMS = ["features", "binary"]


@pytest.fixture(scope="module")
def ipa():
    return featc.load("ipa")


def get_segments(language, text, system=None):
    return " ".join(language.encode([text], system, spelled=False, boundaries=True).names[0])


@pytest.mark.parametrize("system", SYSTEMS)
@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("ʱba", "ʱb a"),
        ("aʱba", "a ʱb a"),
        ("adʱba", "a dʱ b a"),
        ("‼a", "‼ a"),
        ("\U0001df0aa", "‼ a"),
        ("ŋ͡‼a", "ŋ͡‼ a"),
        ("↗ja", "j ↗a"),
        ("↗\ufe0eja", "j ↗a"),
        ("ja↘", "j a↘"),
        ("ja ↗ ta", "j a # t ↗a"),
        ("t a + t a ∅", "t a t a"),
        ("haɪ̯s", "h a͡ɪ̯ s"),
        ("ˈbaʊ̯ɐ", "b ˈa͡ʊ̯ ɐ"),
        ("ha.ɪ̯a", "h a ɪ̯ a"),
        ("ˈs.ta", "ˈs t a"),
        ("ta˧˥ ˩ta", "t a˧˥ # ˩ t a"),
        ("m aː˧˨ʔ", "m aː˧˨ˀ"),
        ("m aː ˧˨ʔ", "m aː˧˨ˀ"),
        ("m a˨˩ʔ n", "m a˨˩ˀ n"),
        ("maː˧˨ʔ maː˧˧", "m aː˧˨ˀ # m aː˧˧"),
        ("ma˧˨ʔni", "m a˧˨ˀ n i"),
        ("ma˧˨ʔʔa", "m a˧˨ˀ ʔ a"),
        ("ma˧˨ʔa", "m a˧˨ ʔ a"),
        ("ma˧˨ʔã", "m a˧˨ ʔ ã"),
        ("m a˧˨ ʔ", "m a˧˨ ʔ"),
        ("ma˧˥ʔ", "m a˧˥ ʔ"),
        ("a˧˥ʔ", "a˧˥ ʔ"),
    ],
)
def test_read_ipa(ipa, system, text, expected):
    assert get_segments(ipa, text, system) == expected


@pytest.mark.slow
@given(st.lists(st.sampled_from(["t", "k", "a", "i", "ã", "ˈ", "ʰ", "ᵐ", "ː", "˧", "˥", "n", "ʃ", "t͡ʃ"]), max_size=6))
def test_batch_matches_split_segments(parts):
    """The word has a vowel and a consonant, so the surrounding spaces do not make it one segment."""
    word = "pe" + "".join(parts) + "o"
    batch = featc.load("ipa").encode(["a", word], errors="mark")
    sounds = [part for part in split_segments(word) if has_letter(part)]
    # A tone without a syllable is a row too, but has no letter.
    assert batch.failed[1] or sum(map(has_letter, batch.names[1])) == len(sounds)


@pytest.mark.parametrize("system", SYSTEMS)
@pytest.mark.parametrize(
    "text",
    [
        "a̚",
        "t̥",
        "t̃",
        "p̩",
        "t̯",
        "aʼ",
        "š",
        "ñ",
        "ʰ",
        "ka*",
        "ka?",
        "lɪt(ə)l",
        ",kata",
        "i/j",
        "kaˈ",
        "ˈˈka",
        "ká˥",
        "a˥˩˥˩˥",
        "KA",
        "k 3 t",
        "k a ː",
    ],
)
def test_refuse_invalid_ipa(ipa, system, text):
    with pytest.raises(featc.FeatError) as error:
        ipa.encode(["ta", text], system, spelled=False)
    assert error.value.diagnostics[0].span.line == 2


@pytest.mark.parametrize(("text", "column"), [("ta∅ta=+", 3), ("tn=", 3), ("ta+", 3), ("a+", 2), ("taˈ ta", 3)])
def test_refuse_stray_sign(ipa, text, column):
    with pytest.raises(featc.FeatError) as error:
        ipa.encode([text])
    assert error.value.diagnostics[0].span.column == column


def test_read_vietnamese_output(ipa):
    text = featc.load("vietnamese").transcribe_text(["Việt mạ ạ"])[0]
    assert get_segments(ipa, text) == "v i ə˧˨ˀ t̚ # m aː˧˨ˀ # ʔ aː˧˨ˀ"


def test_running_text_offsets(ipa):
    batch = ipa.encode(["xlɛb v ˈdɔmu, tak!", "t a # k a"], boundaries=True)
    assert [" ".join(names) for names in batch.names] == ["x l ɛ b # v # d ˈɔ m u ## t a k ##", "t a # k a"]
    assert batch.word[0].tolist() == [0, 0, 0, 0, -1, 1, -1, 2, 2, 2, 2, -1, 3, 3, 3, -1]
    assert batch.offset[0, [5, 7, 12]].tolist() == [5, 8, 14]


def test_ids_cover_listed_phonemes(ipa):
    batch = ipa.encode(["ˈat̪ʰ", "á"])
    assert batch.ids[0].tolist() == [ipa.phonemes.index("a"), ipa.symbols.unread]
    assert batch.ids[1].tolist() == [ipa.phonemes.index("á"), len(ipa.phonemes)]
    assert batch.stress.tolist() == [[2, 0], [0, 0]]
    assert featc.decode(ipa, batch.vectors).words == [("ˈa", "t̪ʰ"), ("á",)]
    assert np.array_equal(ipa.encode(["ˈat"], stress=False).vectors, ipa.encode(["at"]).vectors)
    with pytest.raises(featc.FeatError, match="unknown phoneme"):
        ipa.ids(["t̪ʰ"], spelled=False)


def test_composed_id_indexes_no_row(ipa):
    segment_id = ipa.encode(["ɓ̰ʲa"]).ids[0, 0]
    assert np.isnan(ipa.system().encode(np.array([segment_id]))).all()
    with pytest.raises(IndexError):
        ipa.system().vectors[segment_id]
