"""Every path through the pipeline gives one reading of a line, in every shipped language."""

import random
from collections import Counter
from functools import cache

import jax
import numpy as np
import pytest

import featc
from featc.diagnostics import redirect_warnings
from featc.pipeline.transcriber import Options, join_lines
from featc.runtime import dispatch
from featc.runtime.jax_backend import JaxBackend
from featc.runtime.numpy_backend import NumpyBackend
from featc.runtime.scalar_backend import ScalarBackend
from featc.utils.strings import normalize_nfc, normalize_nfd
from tests.helpers import REPOSITORY

LANGUAGE_NAMES = sorted(path.stem for path in (REPOSITORY / "languages").glob("*/*.feat"))
# These have no spelling: their input is transcriptions.
SPELLED_NAMES = [name for name in LANGUAGE_NAMES if name not in ("english", "ipa")]
SEPARATORS = [" ", " ", " ", " ", " ", ", ", "-", "'", ". ", ""]
TOKENS = ["12", "3,5", "$5", "XX", "X", "PKP", "ǿ", "ñ", "≠", "☃", "a\u00adb", "(", "’"]
LINE_COUNT = 40


@pytest.fixture(autouse=True)
def discard_warnings():
    with redirect_warnings(lambda warning: None):
        yield


@pytest.fixture
def backend_calls(monkeypatch):
    """The number of calls of `run_passes` on each class of backend."""
    counts = Counter()

    def count_calls(backend_class):
        run_passes = backend_class.run_passes

        def run_and_count(*arguments, **keywords):
            counts[backend_class] += 1
            return run_passes(*arguments, **keywords)

        monkeypatch.setattr(backend_class, "run_passes", run_and_count)

    for backend_class in ScalarBackend, NumpyBackend, JaxBackend:
        count_calls(backend_class)
    return counts


@cache
def generate_lines(name):
    """Return seeded lines of a language's letters, exceptions and abbreviations, among numbers and foreign signs."""
    language = featc.load(name)
    rng = random.Random(name)
    letters = language.script.letters or language.phonemes[:40]
    if name == "korean":
        letters = [chr(code_point) for code_point in range(ord("가"), ord("힣"), 37)]
    tokens = [*language.exceptions.words.split(), *(language.text.replacements if language.text else ())]

    def generate_token():
        if rng.random() < 0.7:
            return "".join(rng.choices(letters, k=rng.randrange(1, 7)))
        return rng.choice(tokens if tokens and rng.random() < 0.5 else TOKENS)

    def generate_line():
        return "".join(generate_token() + rng.choice(SEPARATORS) for _ in range(rng.randrange(5)))

    return [normalize_nfc(generate_line()) for _ in range(LINE_COUNT)]


def read_lines(language, lines, *, offsets=True):
    """Return all that the API reports about each of `lines`, with or without the character `offsets`."""
    options = {"errors": "mark", "spelled": bool(language.script.letters)}
    batch = language.encode(lines, stress=True, boundaries=True, **options)
    words = language.words(lines, **options)
    columns = [
        language.transcribe(lines, **options),
        language.transcribe(lines, stress=False, **options),
        language.transcribe_text(lines, stress=True, syllables=language.syllabifier is not None, **options),
        [[(word.phonemes, word.source) for word in line_words] for line_words in words],
        batch.names,
        [vectors[mask].tolist() for vectors, mask in zip(batch.vectors, batch.mask, strict=True)],
    ]
    if offsets:
        columns += [words, [row[mask].tolist() for row, mask in zip(batch.offset, batch.mask, strict=True)]]
    return list(zip(*columns, strict=True))


def list_readable_lines(language, lines):
    failed = language.pipeline.run(join_lines(lines), Options(stress=True)).failed
    return [line for index, line in enumerate(lines) if index not in failed]


@pytest.mark.parametrize("name", LANGUAGE_NAMES)
def test_line_matches_batch(name):
    language = featc.load(name)
    lines = generate_lines(name)
    assert [read_lines(language, [line])[0] for line in lines] == read_lines(language, lines)


@pytest.mark.parametrize("name", [*SPELLED_NAMES, "english"])
def test_scalar_matches_numpy(name, backend_calls, monkeypatch):
    language = featc.load(name)
    lines = generate_lines(name)
    results = {}
    for backend_class, max_length in (ScalarBackend, 10**9), (NumpyBackend, 0):
        monkeypatch.setattr(dispatch, "MAX_SCALAR_LENGTH", max_length)
        backend_calls.clear()
        # The scalar backend skips the rules that cannot apply, which mostly happens on short lines.
        results[backend_class] = [read_lines(language, lines), *(read_lines(language, [line]) for line in lines[:6])]
        assert list(backend_calls) == [backend_class]
    assert results[ScalarBackend] == results[NumpyBackend]


@pytest.mark.parametrize(("line_count", "expected"), [(1, ScalarBackend), (1000, NumpyBackend)])
def test_size_selects_backend(line_count, expected, backend_calls):
    language = featc.load("polish")
    backend_calls.clear()
    language.encode(["Chleb w domu."] * line_count, stress=True, boundaries=True)
    assert list(backend_calls) == [expected]


@pytest.mark.parametrize("name", SPELLED_NAMES)
def test_decomposed_matches_composed(name):
    language = featc.load(name)
    lines = generate_lines(name)
    decomposed_lines = list(map(normalize_nfd, lines))
    assert decomposed_lines != lines
    assert read_lines(language, decomposed_lines, offsets=False) == read_lines(language, lines, offsets=False)
    for line, words in zip(decomposed_lines, language.words(decomposed_lines, errors="mark"), strict=True):
        assert [line[word.start : word.end] for word in words] == [word.text for word in words]


@pytest.mark.slow
@pytest.mark.parametrize("name", [name for name in SPELLED_NAMES if name != "english_patpho"])
def test_jit_matches_numpy(name, backend_calls, monkeypatch):
    language = featc.load(name)
    lines = list_readable_lines(language, generate_lines(name))
    assert len(lines) > 8
    monkeypatch.setattr(dispatch, "MAX_SCALAR_LENGTH", 0)
    backend_calls.clear()
    expected = language.ids(lines, prosody=True, stress=True, marks=False)
    assert list(backend_calls) == [NumpyBackend]
    inputs = language.spell(lines, prosody=True)
    apply_rules = jax.jit(lambda ids: language.apply_rules(ids, 2 * ids[0].shape[1], prosody=True, stress=True))
    actual = np.asarray(apply_rules(inputs))
    assert backend_calls[JaxBackend] >= len(language.rules) > 0
    assert actual.min() >= 0

    def list_phonemes(arrays):
        return [row[row[:, 0] < language.symbols.pad].tolist() for row in np.stack(arrays, axis=-1)]

    assert list_phonemes(actual) == list_phonemes(expected)


@pytest.mark.parametrize("line_count", [1, 200, 2000])
def test_silent_word_keeps_punctuation(line_count, write_file):
    """`h` has no sound, and the entry of `xq` has two words."""
    write_file("two.tsv", "xq\tp o ɾ # k e\n")
    language = featc.load(write_file("two.feat", 'language two extends spanish\nexceptions "two.tsv"'))
    assert set(language.transcribe_text(["h, xq no"] * line_count, stress=False)) == {", poɾ ke no"}


@pytest.mark.parametrize("line_count", [1, 200, 2000])
def test_unit_follows_uncased_letter(line_count):
    korean = featc.load("korean")
    assert set(korean.transcribe(["1만km"] * line_count)) == set(korean.transcribe(["일 만 킬로미터"]))


@pytest.mark.parametrize(
    ("name", "line", "expected"), [("czech", "v polovině X", "v polovině deset"), ("hindi", "कक्षा X", "कक्षा दस")]
)
@pytest.mark.parametrize("normalize", [normalize_nfc, normalize_nfd])
def test_roman_numeral_follows_mark(name, line, expected, normalize):
    language = featc.load(name)
    assert language.transcribe([normalize(line)]) == language.transcribe([expected])


def test_replaced_punctuation_is_no_source():
    """Greek `;` is replaced by `?`, which must not label the next word, on its line or the next."""
    words = featc.load("greek").words(["ναι; ναι;", "ναι", ";"])
    assert [[word.source for word in line] for line in words] == [["rules", "rules"], ["rules"], []]


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_newline_ends_line(newline):
    utterance = featc.load("turkish").pipeline.run(newline.join(["al", "", "el", ""]))
    assert utterance.to_tuples() == [("a", "l"), (), ("e", "l")]


@pytest.mark.parametrize("newline", ["\n", "\r"])
def test_string_is_one_row(newline):
    assert featc.load("turkish").transcribe_text([f"al{newline}el", f"al{newline}"]) == ["al el", "al "]
