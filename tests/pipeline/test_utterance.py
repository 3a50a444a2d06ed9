"""Words that cannot be read, and the independence of lines."""

import logging

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import featc


@pytest.fixture(scope="module")
def polish():
    return featc.load("polish")


def test_marked_word_acts_as_pause(run_cli):
    result = run_cli("transcribe", "polish", "--errors", "mark", "kosz ☃ gruszek, kosz gruszek", status=1)
    assert result.out == "kɔʂ \ufffd ɡruʂɛk, kɔʐ ɡruʂɛk\n"
    assert "<arguments>:1:6: error" in result.err
    assert (
        run_cli("transcribe", "polish", "--errors", "mark", "--align", "☃ a ☃", status=1).out
        == "☃:\ufffd # a:a # ☃:\ufffd\n"
    )


TOKENS = st.lists(
    st.sampled_from(["kosz", "w", "domu", "Chleb", "12", "np.", "PKP", "☃", "a☃b", ",", "é", "-"]), max_size=6
)


@settings(max_examples=60, derandomize=True, deadline=None)
@given(TOKENS, TOKENS, st.lists(TOKENS, max_size=3))
def test_line_is_independent(polish, tokens, suffix_tokens, other_lines):
    logging.disable()
    try:
        line = " ".join(["no", *tokens])
        lines = [" ".join(other_tokens) for other_tokens in other_lines]
        expected = polish.words([line], errors="mark")[0]
        assert polish.words([*lines, line, *lines], errors="mark")[len(lines)] == expected
        assert polish.words([f"{line} ; z☃ {' '.join(suffix_tokens)}"], errors="mark")[0][: len(expected)] == expected
        batch = polish.encode([*lines, line], boundaries=True, errors="mark")
        single = polish.encode([line], boundaries=True, errors="mark")
        assert (batch.vectors[-1][batch.mask[-1]] == single.vectors[0]).all()
    finally:
        logging.disable(logging.NOTSET)


def test_spell_refuses_padding():
    with pytest.raises(featc.FeatError, match=r"(?s):5001:.*the limit is 50,000,000"):
        featc.load("turkish").spell(["al"] * 5000 + ["al " * 5000])
