"""A snapshot of each diagnostic of `featc.analysis`."""

import pytest

import featc
from featc.analysis.renaming import read_renaming
from featc.diagnostics import emit_diagnostics
from tests.helpers import collect_diagnostics, format_diagnostics


def compile_pair(first, second):
    return featc.compile(f"language x\nsystem s:\n  binary f\n  {first} = [+f]\n  {second} = [-f]")


def decode_impossible_segment():
    language = featc.load("ipa")
    batch = language.encode(["a"])
    vectors = batch.vectors.copy()
    vectors[..., batch.dimensions.index("unreleased")] *= -1  # no vowel can be unreleased
    featc.decode(language, vectors)


CASES = {
    "tie": lambda: emit_diagnostics(featc.decode(featc.load("turkish"), [[1, 1, 1.5]]).ties),
    "inexact": decode_impossible_segment,
    "disjoint": lambda: featc.diff(compile_pair("p", "t"), compile_pair("p", "k")),
    "collision": lambda: featc.diff(compile_pair("p", "t"), compile_pair("p", "k"), rename={"t": "p"}),
    "unpaired": lambda: read_renaming([("g", "ɡ", "k")]),
    "mapped_twice": lambda: read_renaming([("g", "ɡ"), ("g", "k")]),
    "uncomposable": lambda: featc.query(featc.load("ipa"), "p a̪̺̻"),
    "annotation": lambda: featc.dictionary(featc.load("polish"), ["<s>"]).text("kaldi"),
    "multiword": lambda: featc.dictionary(featc.load("polish"), ["w domu"]).text("kaldi"),
    "silent": lambda: emit_diagnostics(featc.dictionary(featc.load("turkish"), ["ğ"]).left_out),
}


@pytest.mark.parametrize("case", CASES)
def test_diagnostic(case, snapshot):
    assert format_diagnostics(collect_diagnostics(CASES[case])) == snapshot
