"""The search for variants, on inputs that could take quadratic or exponential work."""

from itertools import combinations, islice

import pytest

import featc
from featc import limits
from featc.pipeline.stages import Rule


def compile_deletions(phonemes):
    rules = "".join(f"rule r{index} optional:\n  {phoneme} -> ∅\n" for index, phoneme in enumerate(phonemes))
    return featc.compile(f"language x extends turkish\n{rules}")


@pytest.fixture
def symbol_counts(monkeypatch):
    """The size of the input of each run of an optional rule."""
    counts = []
    run_rule = Rule.run

    def count_symbols(rule, utterance, skips=0):
        if rule.machine.optional:
            counts.append(len(utterance.stream.symbols))
        return run_rule(rule, utterance, skips)

    monkeypatch.setattr(Rule, "run", count_symbols)
    return counts


def test_variants_of_long_line(symbol_counts):
    line = " ".join(["bir"] * 2000)
    (variants,) = compile_deletions("r").variants([line], 5)
    expected = [["bi"] * 2000 for _ in range(5)]
    for count in range(1, 5):
        expected[count][-count] = "bir"
    assert ["".join(variant).split("#") for variant in variants] == expected
    assert not variants.complete
    assert sum(symbol_counts) < 10 * len(line)


def test_variants_of_many_rules(symbol_counts):
    phonemes = "bdfhmnprstvz"
    (variants,) = compile_deletions(phonemes).variants([f"a{phonemes}"], 100)
    subsets = (subset for size in range(4) for subset in reversed(list(combinations(phonemes, size))))
    assert variants == [("a", *subset) for subset in islice(subsets, 100)]
    assert sum(symbol_counts) < 110 * 12 * 15


def test_variants_merge_states():
    """An `r` stays only if all 20 rules skip it: the 21⁴ derivations have 2⁴ outcomes."""
    (variants,) = compile_deletions("r" * 20).variants(["ar er ir ur"], 100)
    assert len(variants) == 2**4
    assert variants.complete


def test_variants_report_limit(monkeypatch):
    monkeypatch.setattr(limits, "MAX_VARIANT_REPEATED_CHARACTERS", 10)
    (variants,) = compile_deletions("r" * 20).variants(["ar er"], 100)
    assert variants == [("a", "#", "e")]
    assert not variants.complete


def test_probability_ignores_count():
    language = featc.compile("language x extends turkish\nrule r optional:\n  r -> ∅")
    assert featc.dictionary(language, ["rar"], 1).words == {"rar": [(("a",), 0.25)]}
    assert len(featc.dictionary(language, ["rar"]).words["rar"]) == 4
