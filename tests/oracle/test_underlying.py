"""Differential tests of `underlying`, on random languages whose rules are not lenient."""

from collections import Counter

import jax
import numpy as np
import pytest

from featc.compiler import compile_source
from featc.compiler.rules.underlying import PossibleSymbols
from featc.pipeline.transcriber import Options, join_lines
from tests.oracle.generator import RandomLanguage
from tests.oracle.interpreter import Line, Rule
from tests.oracle.test_oracle import small_limits  # noqa: F401
from tests.oracle.underlying import declare_underlying, generate_form, transcribe_form


def compile_strict_language(seed):
    """Return the oracle of `seed` with rules that are not lenient, a few underlying phonemes, and the compilation."""
    oracle = RandomLanguage(seed)
    # Few generated rules lack a result, so one that often does is added.
    devoicing = Line([("matrix", {})], [("matrix", {"voice": "-"})], [([], ["#"])])
    oracle.rules.insert(oracle.rng.randint(0, len(oracle.rules)), Rule([devoicing]))
    for rule in oracle.rules:
        rule.lenient = False
    underlying = oracle.rng.sample(oracle.phonemes, oracle.rng.randint(1, 3))
    return oracle, underlying, compile_source(declare_underlying(oracle, underlying), "generated.feat", None)


def compare_phoneme_input(seed):
    """Assert that both implementations agree on the language of `seed`, and return what occurred in it."""
    oracle, underlying, compilation = compile_strict_language(seed)
    source = declare_underlying(oracle, underlying)
    if compilation.language is None:
        error = compilation.errors[0]
        rule_count = sum(line.startswith("rule ") for line in source.split("\n")[: error.span.line])
        if error.code == "result-not-phoneme" and rule_count == 1:
            assert set(error.example) & set(oracle.phonemes) <= set(underlying), source
        return "refused"
    forms = [generate_form(oracle, phonemes) for phonemes in [underlying, oracle.phonemes] for _ in range(20)]
    expected = [transcribe_form(oracle, form) for form in forms]
    assert None not in expected[:20], source
    batch = compilation.language.pipeline.run(join_lines(list(map(" ".join, forms))), Options(spelled=False))
    assert [None if index in batch.failed else form for index, form in enumerate(batch.to_tuples())] == expected, source
    return "failed" if batch.failed else "passed"


@pytest.mark.slow
def test_failures_match_interpreter():
    counts = Counter(map(compare_phoneme_input, range(60)))
    assert counts.keys() == {"refused", "failed", "passed"}


@pytest.mark.slow
def test_possible_symbols_cover_outputs():
    excluded_count = 0
    for seed in range(40):
        oracle = RandomLanguage(seed)
        underlying = oracle.rng.sample(oracle.phonemes, 3)
        language = compile_source(declare_underlying(oracle, underlying), "generated.feat", None).language
        if language is None:
            continue
        possible_symbols = PossibleSymbols(language.symbols, [language.symbols.ids[name] for name in underlying])
        for rule in language.rules:
            possible_symbols.add_rule(rule)
        is_possible = possible_symbols.compute_mask()
        excluded = {name for name in oracle.phonemes if not is_possible[language.symbols.ids[name]]}
        excluded_count += len(excluded)
        for _ in range(20):
            assert excluded.isdisjoint(transcribe_form(oracle, generate_form(oracle, underlying))), seed
    assert excluded_count > 0


@pytest.mark.slow
def test_jit_failures_match_interpreter():
    seeds = (seed for seed in range(300) if compare_phoneme_input(seed) == "failed")
    for _ in range(2):
        oracle, _, compilation = compile_strict_language(next(seeds))
        language = compilation.language
        forms = [generate_form(oracle, oracle.phonemes) for _ in range(40)]
        apply_rules = jax.jit(lambda ids, language=language: language.apply_rules(ids, 400, prosody=False))
        rows = np.asarray(apply_rules(language.spell(list(map(" ".join, forms)), spelled=False, prosody=False)))
        assert (rows[:, 0] == -1).tolist() == [transcribe_form(oracle, form) is None for form in forms]
