"""Rules under `jax.jit`."""

import jax
import pytest

import featc
from tests.compiler.helpers import SANDHI


@pytest.mark.slow
def test_overflowing_row_is_marked(compile_language):
    doubling = compile_language("rule r:\n  a -> a a")
    rows = jax.jit(doubling.apply_rules, static_argnums=1)(doubling.spell(["tat", "aaa"]), 4)
    assert rows.tolist() == [doubling.ids(["tat"])[0].tolist(), [-1] * 4]


@pytest.mark.slow
def test_tone_rules_run_under_jit():
    sandhi = featc.load(SANDHI)
    rules = jax.jit(lambda ids: sandhi.apply_rules(ids, prosody=True))
    _, _, tones = rules(sandhi.spell(["ni3 ma3"], prosody=True))
    assert [tone for tone in tones[0].tolist() if tone] == [2, 3]
