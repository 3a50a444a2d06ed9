"""Differential tests on generated languages whose first rule changes the features of every phoneme."""

import pytest

from tests.oracle import test_oracle
from tests.oracle.generator import AXES, RandomLanguage
from tests.oracle.interpreter import Line, Rule
from tests.oracle.syllables import InterpreterError

TEXT = " ".join(first + second for first in "abcé" for second in "abcé")


def create_language(seed):
    oracle = RandomLanguage(seed)
    axis = oracle.rng.choice([*AXES, "body"])
    features = {axis: oracle.generate_value(axis)}
    line = Line([("matrix", {})], [("matrix", features)], [([], [("matrix", features)])])
    oracle.rules = [Rule([line], oracle.rng.choice(["", "leftward", "rightward"]), lenient=True)]
    return oracle


def has_searched_result(seed):
    """Return whether the dependencies of the language of `seed` change the transcription of some text."""
    oracle = create_language(seed)
    try:
        expected = oracle.transcribe_line(TEXT)
        oracle.dependencies = []
        return oracle.transcribe_line(TEXT) != expected
    except InterpreterError:
        return False


@pytest.mark.slow
def test_search_matches_interpreter(monkeypatch):
    monkeypatch.setattr(test_oracle, "RandomLanguage", create_language)
    seeds = list(filter(has_searched_result, range(0, 400, 2)))
    assert sum(map(test_oracle.compare_transcriptions, seeds)) > 20


def create_node_language(seed, prefix="α"):
    """Return a language that copies the node `body` onto a phoneme, and frees its `voice` by a signed dependency."""
    oracle = RandomLanguage(seed)
    oracle.dependencies = [(prefix, "voice", "high", oracle.rng.choice("+-"), "")]
    matrix = ("matrix", {"body": oracle.generate_value("body")})
    oracle.rules = [Rule([Line([("matrix", {})], [matrix], [([], [matrix])])], "", lenient=True)]
    return oracle


def has_freed_copy(seed):
    """Return whether the prefix `α` changes the transcription of some text in the language of `seed`."""
    try:
        return len({repr(create_node_language(seed, prefix).transcribe_line(TEXT)) for prefix in ("", "α")}) == 2
    except InterpreterError:
        return False


@pytest.mark.slow
def test_freed_copy_matches_interpreter(monkeypatch):
    monkeypatch.setattr(test_oracle, "RandomLanguage", create_node_language)
    seeds = list(filter(has_freed_copy, range(0, 200, 2)))
    assert sum(map(test_oracle.compare_transcriptions, seeds)) > 5
