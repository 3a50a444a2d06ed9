"""Decoding restores composed segments."""

import pytest

import featc

SYSTEMS = ["features", "binary"]


@pytest.fixture(scope="module")
def ipa():
    return featc.load("ipa")


@pytest.mark.parametrize("system", SYSTEMS)
@pytest.mark.parametrize(
    "segment", ["ɓ̰ʲ", "t̪ʰ", "ˈãː", "ˌa˧˥", "a˧˧", "a˦ˀ˥", "a˨˩˦⁻˧˥", "ꜜᵐb", "ʱb", "oː͡u", "↗a", "iːː", "t͡ʃʷʼ", "˥˩˧"]
)
def test_decode_composed_segment(ipa, system, segment):
    decoded = featc.decode(ipa.system(system), ipa.encode([segment], system).vectors)
    assert decoded.words == [(segment,)]
    assert decoded.inexact == decoded.ties == []


def test_decode_encoded_table(run_cli):
    assert run_cli("decode", "ipa", "-", stdin=run_cli("encode", "ipa", "ɓ̰ʲa").out).out == "ɓ̰ʲ a\n"


def test_decode_with_declared_prosody(compile_language):
    toy = compile_language("""
        language x
        system s:
          phonemes p t a i from ipa:binary
          binary long
          compose ◌ː = [+long] on [+syllabic]
        syllables:
          nucleus [+syllabic]
          stress
          tones ˧˥ ˥˩
    """)
    assert featc.decode(toy, toy.encode(["ˈpaː˥˩tiː"], spelled=False).vectors).words == [("p", "ˈaː˥˩", "t", "iː")]


def test_report_inexact_decoding(ipa):
    batch = ipa.encode(["a"])
    vectors = batch.vectors.copy()
    vectors[..., batch.dimensions.index("unreleased")] *= -1  # no vowel can be unreleased
    decoded = featc.decode(ipa, vectors)
    assert decoded.words == [("a",)]
    assert "word 1, slot 1 is inexact" in decoded.inexact[0].message
