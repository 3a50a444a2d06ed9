"""Invalid words, rows, counts and languages in the Python API."""

import numpy as np
import pandas as pd
import pytest

import featc

MISSING_VALUES = [None, float("nan"), pd.NA]
WORD_LIST_CALLS = {
    "transcribe": ("lines", lambda language, words: language.transcribe(words)),
    "transcribe_text": ("lines", lambda language, words: language.transcribe_text(words)),
    "words": ("lines", lambda language, words: language.words(words)),
    "variants": ("lines", lambda language, words: language.variants(words)),
    "encode": ("lines", lambda language, words: language.encode(words)),
    "spell": ("lines", lambda language, words: language.spell(words)),
    "ids": ("words", lambda language, words: language.ids(words)),
    "segmented": ("words", lambda language, words: language.segmented(words)),
    "derive": ("forms", featc.derive),
    "dictionary": ("words", featc.dictionary),
}
LEXICON_CALLS = {
    "evaluate": featc.evaluate,
    "train_lexicon": lambda language, rows: featc.train_lexicon(rows, language),
    "new": lambda _, rows: featc.new("x", lexicon=rows),
}
COUNT_CALLS = {
    "variants": lambda language, count: featc.dictionary(language, ["al"], variants=count),
    "n": lambda language, count: language.variants(["al"], count),
    "k": lambda language, count: featc.neighbours(language.system(), language.ids(["al", "el"]), count),
    "length": lambda language, count: language.apply_rules(language.spell(["al"]), count),
    "lines": lambda _, count: featc.new("x", phonemes="p a", lines=count),
    "processes": lambda _, count: featc.join_cluster(processes=count, process=-1),
}


@pytest.fixture(scope="module")
def turkish():
    return featc.load("turkish")


@pytest.mark.parametrize("function", WORD_LIST_CALLS)
def test_reject_invalid_containers(turkish, function):
    name, call = WORD_LIST_CALLS[function]
    for words in ["al", b"al", {"word": ["al"]}, pd.DataFrame({"word": ["al"]}), None, 3, np.array("al")]:
        with pytest.raises(TypeError, match=f"argument `{name}`: expected a list of strings"):
            call(turkish, words)


@pytest.mark.parametrize("function", WORD_LIST_CALLS)
def test_reject_invalid_words(turkish, function):
    name, call = WORD_LIST_CALLS[function]
    for word in [*MISSING_VALUES, b"el", 3, ("e", "l")]:
        with pytest.raises(TypeError, match=f"argument `{name}`, row at index 1: expected a string"):
            call(turkish, ["al", word])


def test_accept_ordered_containers(turkish):
    words = ["el", "al"]
    for container in [tuple(words), iter(words), np.array(words), pd.Series(words), dict.fromkeys(words).keys()]:
        assert turkish.transcribe(container) == [("e", "l"), ("a", "l")]


def test_accept_sets_where_order_is_irrelevant(turkish):
    assert featc.dictionary(turkish, {"el", "al"}).text() == "al\ta l\nel\te l\n"
    assert featc.evaluate(turkish, {("al", "a l"), ("el", "a l")}).wer == 50
    with pytest.raises(TypeError, match=r"sorted\(lines\)"):
        turkish.transcribe({"el", "al"})
    with pytest.raises(TypeError, match=r"sorted\(hypothesis\)"):
        featc.error_rates(turkish, ["al", "el"], {"el", "al"})


@pytest.mark.parametrize("function", LEXICON_CALLS)
def test_reject_invalid_lexicon_rows(turkish, function):
    call = LEXICON_CALLS[function]
    for row in [(b"el", "e l"), ("el", b"e l"), ("el", [b"e", b"l"]), ("el", {"e", "l"}), b"el", 3, *MISSING_VALUES]:
        with pytest.raises(TypeError, match="argument `lexicon`, row at index 1"):
            call(turkish, [("al", "a l"), row])
    for value in MISSING_VALUES:
        for rows in [
            [("al", "a l"), (value, "e l")],
            {"al": "a l", "el": value},
            [("al", "a l"), ("el", ["e", value])],
        ]:
            with pytest.raises(featc.FeatError, match="argument `lexicon`, row at index 1"):
                call(turkish, rows)
    with pytest.raises(TypeError, match="argument `lexicon`: expected a list of rows, got bytes"):
        call(turkish, b"al\ta l")


@pytest.mark.parametrize("value", [*MISSING_VALUES, b"el"])
def test_reject_invalid_lines(turkish, value):
    with pytest.raises(TypeError, match="argument `hypothesis`, row at index 1"):
        featc.error_rates(turkish, ["al", "el"], ["al", value])
    with pytest.raises(TypeError, match="argument `reference`, row at index 0"):
        featc.error_rates(turkish, {"utt1": value}, {"utt1": "al"})
    with pytest.raises(TypeError, match="argument `words`, row at index 1"):
        featc.diff_words(turkish, turkish, ["al", value])
    with pytest.raises(TypeError, match="argument `b`: expected a string"):
        featc.distance(turkish, "al", value)
    with pytest.raises(TypeError, match="argument `line`: expected a string"):
        turkish.trace(value)


@pytest.mark.parametrize("name", COUNT_CALLS)
def test_reject_invalid_counts(turkish, name):
    for count in [2.0, True, "2", float("nan")]:
        with pytest.raises(TypeError, match=f"argument `{name}`: expected an integer"):
            COUNT_CALLS[name](turkish, count)
    for count in [0, -1]:
        with pytest.raises(ValueError, match=f"argument `{name}` is {count}; the minimum is 1"):
            COUNT_CALLS[name](turkish, count)


def test_accept_numpy_count(turkish):
    assert turkish.variants(["al"], np.int64(2)) == [[("a", "l")]]


def test_reject_invalid_settings(turkish):
    with pytest.raises(ValueError, match="argument `top` is -1"):
        featc.diff(turkish, turkish, top=-1)
    with pytest.raises(ValueError, match="argument `top` is -1"):
        featc.describe(turkish, -1)
    with pytest.raises(ValueError, match="argument `effort` is 0"):
        featc.train_lexicon([("al", "a l")], effort=0)
    with pytest.raises(TypeError, match=r"argument `hidden\[1\]`: expected an integer"):
        featc.train(turkish, "past", hidden=[10, 2.5])
    with pytest.raises(TypeError, match=r"argument `transcriber`.*featc\.load"):
        featc.evaluate("turkish", [("al", "a l")])


def test_accept_series_and_array_cells(turkish):
    for lexicon in [pd.Series({"al": "a l", "el": "a l"}), [("al", np.array(["a", "l"])), ("el", ("a", "l"))]]:
        assert featc.evaluate(turkish, lexicon).rows() == [{"word": "el", "got": "e l", "expected": "a l"}]


def test_reject_invalid_ids(turkish):
    for ids in [["al", "el"], [[1, None]], [[1.5, 2]], [[1], [1, 2]], [1, 2]]:
        with pytest.raises(TypeError, match="argument `ids`: expected integer ids"):
            featc.all_pairs(turkish.system(), ids)
