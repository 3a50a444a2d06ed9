"""`transcribe` writes the segments that an open system composes."""

import pytest

import featc


@pytest.fixture(scope="module")
def ipa():
    return featc.load("ipa")


@pytest.mark.parametrize("flags", [[], ["--phonemes"]])
@pytest.mark.parametrize(
    ("text", "expected"), [("a", "a"), ("ɓ̰ʲa", "ɓ̰ʲ a"), ("ʱba", "ʱb a"), ("ˈga ma214", "ɡ ˈa # m a˨˩˦")]
)
def test_transcribe_composed_segment(run_cli, flags, text, expected):
    assert run_cli("transcribe", "ipa", text, "--segments", *flags).out == expected + "\n"


def test_transcribe_matches_encode(ipa):
    lines = ["ˈt̪ʰãːᵐba", "tʃ a ²¹⁴", "haʊ̯s", ""]
    assert ipa.transcribe(lines) == ipa.encode(lines).names
    assert ipa.transcribe(ipa.transcribe_text(lines)) == ipa.transcribe(lines)
    assert ipa.transcribe(["ˈɓ̰ʲa"], stress=False) == [("ɓ̰ʲ", "a")]


def test_trace_and_align_composed_segment(ipa):
    assert ipa.trace("ʱba")[-1].form == ("ʱb", "a")
    assert [group.symbols for group in ipa.align("ʱba")] == [("ʱb",), ("a",)]


def test_mark_invalid_word(ipa):
    assert ipa.transcribe(["ʱba ta̚"], errors="mark") == [("ʱb", "a", "#", "\ufffd")]


def test_write_declared_prosody(compile_language):
    toy = compile_language("""
        language x
        system s:
          phonemes p t a i from ipa:binary
          binary long
          compose ◌ː = [+long] on [+syllabic]
        syllables:
          nucleus [+syllabic]
          stress
          tones H:◌́ ˧˥
    """)
    assert toy.transcribe(["ˈpáːtiː˧˥"]) == [("ˈ", "p", "áː", "t", "iː", "˧˥")]


def test_rules_refuse_composed_segment(compile_language):
    devoicing = compile_language("language x extends ipa\nrule r:\n  b -> p")
    assert devoicing.transcribe(["ba"]) == [("p", "a")]
    with pytest.raises(featc.FeatError, match="unknown phoneme"):
        devoicing.transcribe(["ɓ̰ʲa"])
