"""Stress, abstract phonemes and optional rules in transcriptions, traces and variants."""

import pytest

import featc
from tests.compiler.helpers import HARMONY, LATIN, PROSODY_DATA, capture_error


def test_trace_names_stress_line():
    step = featc.load(LATIN).trace("amīcus")[-1]
    assert (step.rule, len(step.lines)) == ("stress", 1)
    assert "[σ heavy] -> [primary]" in step.lines[0]


def test_derivation_table_lists_rules(run_cli):
    assert run_cli("derive", HARMONY, "/kap+m/", "/kan+lA/", "--format", "csv").out.splitlines()[1:] == [
        "epenthesis,kap+Im,—",
        "backness,kap+ɯm,kan+la",
        "assimilation,—,kan+na",
        "voicing,kab+ɯm,—",
        "surface,[kabɯm],[kanna]",
    ]
    assert "\\begin{tabular}" in run_cli("derive", HARMONY, "/kap+m/", "--format", "latex").out


def test_remaining_abstract_phoneme_fails():
    harmony = featc.load(HARMONY)
    assert "the abstract `A` is left" in capture_error(harmony.transcribe, ["klA"], spelled=False)
    assert "A" not in harmony.system().phonemes


def test_variants_order_and_completeness():
    optional = featc.load(PROSODY_DATA / "optional.feat")
    two = optional.variants(["adevenil"], 2)[0]
    every = optional.variants(["adevenil"], 9)[0]
    assert ["".join(variant) for variant in every] == ["advenil", "adevnil", "adevenil"]
    assert (two == every[:2], two.complete, every.complete) == (True, False, True)


@pytest.mark.parametrize(
    ("form", "message"),
    [("k a ˈ", "no nucleus after it"), ("ˈ k ˈ a", "second stress"), ("k a ˈ # t a", "no nucleus after it")],
)
def test_stress_mark_needs_nucleus(form, message):
    assert message in capture_error(featc.load(LATIN).transcribe, [form], spelled=False)
