"""`spell` and `apply_rules` lose no sound, and invalid ids index no row."""

import jax
import numpy as np
import pytest

import featc


@pytest.mark.slow
def test_spell_refuses_changed_final_entry(compile_language, write_file):
    write_file("final.tsv", "chleb\tx l ɛ b\nkot\tk u t\n")
    final = compile_language('language final extends polish\nlexicon "final.tsv"')
    with pytest.raises(featc.FeatError, match="final lexicon entry") as error:
        final.spell(["kot", "ten chleb"])
    assert [(item.span.line, item.span.column) for item in error.value.diagnostics] == [(2, 5)]
    assert [final.symbols.names[i] for i in final.apply_rules(final.spell(["kot"]))[0].tolist()] == ["k", "u", "t"]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("rules", "word", "length"),
    [
        (["a -> a a"] * 4, "aaaaaaaaaa", 160),
        (["a -> i i i", "i -> u u u"], "aaaaaaaaaa", 90),
        (["∅ -> t t t t t t t t t / _ #", "t -> t t t"], "a", 28),
        (["∅ -> t t t t t t t t t / # _", "t -> t t t"], "a", 28),
    ],
)
def test_default_length_fits_growth(compile_language, rules, word, length):
    toy = compile_language("".join(f"rule r{index}:\n  {rule}\n" for index, rule in enumerate(rules)))
    row = jax.jit(toy.apply_rules)(toy.spell([word]))[0]
    assert row[row != toy.symbols.pad].tolist() == toy.ids([word])[0].tolist()
    assert (row != toy.symbols.pad).sum() == length


def test_refuse_unbounded_growth(compile_language):
    toy = compile_language("".join(f"rule r{index}:\n  a -> a a\n" for index in range(10)))
    with pytest.raises(featc.FeatError, match="1,024 times"):
        toy.apply_rules(toy.spell(["t"]))


@pytest.mark.slow
def test_apply_rules_flags_invalid_stress():
    spanish = featc.load("spanish")
    ids, stress, tone = spanish.spell(["sol"], prosody=True)
    assert (spanish.apply_rules((ids, stress - 1, tone), prosody=True)[0] == -1).all()


@pytest.mark.slow
def test_negative_id_is_not_an_index():
    turkish = featc.load("turkish")
    with pytest.raises(IndexError, match="id -1"):
        turkish.system().features(-1)
    with pytest.raises(IndexError, match="id -1"):
        turkish.system().distances(among=np.array([0, -1]))
    assert np.isnan(turkish.systems["binary"].distances(among=np.array([0, -2]))[0, 1])
