"""Differential tests of the compiled tables against the reference interpreter, on random languages and text."""

from itertools import product

import jax
import numpy as np
import pytest

from featc import limits
from featc.compiler import compile_source
from featc.pipeline.transcriber import Options, join_lines
from tests.oracle.generator import RandomLanguage
from tests.oracle.syllables import InterpreterError

# The interpreter has no size limits, so it cannot confirm these errors.
SIZE_ERRORS = ("automaton-too-large", "too-many-cases", "too-many-merged-values")
CONSTRUCTS = [
    *("[σ !", "˥˩", "◌\u0302"),
    *("leftward", "rightward", "lenient", "optional", "∅ ->", "-> 0", "unless", "##", ")*", "!", "$2", "[$1"),
    *("-α", "γ", "δbody", "=voice", "[]", "k a,", "σ ->", "[σ heavy]", "coda", "=tone", ". _", "break +"),
    *(" on {", " on [", " on !", "-> [εsegment", "-εsegment", "![εsegment]"),
    *(") -> ", "σ σ ->", "(σ)", "σ -> ∅", " . -> "),
]


@pytest.fixture(autouse=True)
def small_limits(monkeypatch):
    """Reject at once the few random rules that would take seconds to compile."""
    monkeypatch.setattr(limits, "MAX_RULE_CASES", 2000)
    monkeypatch.setattr(limits, "MAX_STATES", 1500)


def compile_and_confirm_errors(oracle):
    """Return the compiled language, or None. The interpreter must fail on the example of each compiler error."""
    compilation = compile_source(oracle.format_source(), "generated.feat", None)
    for error in compilation.errors:
        if error.code in (*SIZE_ERRORS, "ambiguous-contour-vowel", "directed-prosody-move"):
            continue
        with pytest.raises(InterpreterError):
            for choices in product([True, False], repeat=6):
                oracle.apply_rule_at(error.span.line, error.example, choices)
    return compilation.language


def compare_transcriptions(seed):
    """Assert that both implementations agree on the language of `seed`, and return whether it compiles."""
    oracle = RandomLanguage(seed)
    language = compile_and_confirm_errors(oracle)
    if language is None:
        return False
    lines = [oracle.generate_text() for _ in range(25)]
    show_breaks = seed % 4 == 1
    batch = language.pipeline.run(join_lines(lines), Options(syllables=show_breaks))
    forms = batch.to_tuples()
    for index, (line, actual) in enumerate(zip(lines, forms, strict=True)):
        try:
            expected = oracle.transcribe_line(line, show_breaks=show_breaks)
        except InterpreterError:
            expected = None
        assert (None if index in batch.failed else actual) == expected, f"{seed}: {line!r}\n{oracle.format_source()}"
    assert batch.format_segments().decode().split("\n")[:-1] == [" ".join(form) for form in forms]
    if any(rule.optional for rule in oracle.rules):
        lines = [line for index, line in enumerate(lines[:6]) if index not in batch.failed]
        for line, actual in zip(lines, language.variants(lines, 32), strict=True):
            assert oracle.list_variants(line, 32) in (None, actual), f"{seed}: {line!r}\n{oracle.format_source()}"
    return True


def test_tables_match_interpreter():
    assert sum(map(compare_transcriptions, range(300, 306))) > 0


@pytest.mark.slow
@pytest.mark.parametrize("first_seed", range(0, 300, 50))
def test_tables_match_on_many_seeds(first_seed):
    assert sum(map(compare_transcriptions, range(first_seed, first_seed + 50))) > 30


def test_generator_covers_constructs():
    sources = "\n".join(RandomLanguage(seed).format_source() for seed in range(100))
    assert [construct for construct in CONSTRUCTS if construct not in sources] == []


@pytest.mark.slow
@pytest.mark.parametrize("first_seed", range(0, 24, 6))
def test_jit_matches_interpreter(first_seed):
    oracles = map(RandomLanguage, range(first_seed, first_seed + 6))
    pairs = [(oracle, language) for oracle in oracles if (language := compile_and_confirm_errors(oracle))]
    assert pairs
    for oracle, language in pairs:
        lines = [oracle.generate_text() for _ in range(30)]
        lines = [line for line in lines if not language.pipeline.run(line + "\n").failed]
        apply_rules = jax.jit(lambda ids, language=language: language.apply_rules(ids, 400, prosody=True))
        rows = zip(*map(np.asarray, apply_rules(language.spell(lines, prosody=True))), strict=True)
        names = language.symbols.names  # The pad's name is empty.
        actual = [[(names[i], stress, tone) for i, stress, tone in zip(*row, strict=True) if names[i]] for row in rows]
        assert actual == [oracle.derive_segments(line) for line in lines]
