"""A compiled source, its cache entry and its built file give the same results, in every shipped language."""

import random

import numpy as np
import pytest

import featc
from tests.helpers import collect_diagnostics


def generate_lines(symbols, separator, rng):
    def generate_word():
        return separator.join(rng.choices(symbols, k=rng.randint(1, 6)))

    return [" ".join(generate_word() for _ in range(rng.randint(1, 3))) for _ in range(60)]


def compute_results(language, lines, spelled):
    results = {"text": language.transcribe_text(lines, spelled=spelled, errors="mark")}
    readable_lines = [line for line, text in zip(lines, results["text"], strict=True) if "\ufffd" not in text]
    assert len(readable_lines) >= 10
    results["symbols"] = language.transcribe(readable_lines, spelled=spelled)
    if language.syllabifier:
        results["syllables"] = language.transcribe(readable_lines, spelled=spelled, syllables=True, stress=True)
    results["variants"] = language.variants(readable_lines[:10], spelled=spelled)
    for name in language.systems:
        batch = language.encode(readable_lines, name, spelled=spelled, errors="mark")
        results[f"batch of {name}"] = [batch.dimensions, batch.vectors, batch.ids, batch.stress, batch.tone]
        assert not batch.failed.all()
    return results


@pytest.mark.slow
@pytest.mark.parametrize("name", featc.shipped())
def test_source_matches_stored_copies(name):
    compilation = featc.check(name)
    assert not compilation.diagnostics
    language = compilation.language
    assert not collect_diagnostics(lambda: featc.load(name))
    stored_copies = [featc.load(name), featc.load(featc.build(language))]

    rng = random.Random(0)
    lines_by_mode = {False: generate_lines(language.phonemes, " ", rng)}
    if letters := language.script.letters[: language.script.spelled]:
        # The words of the source's tests reach exceptions, lexicons and rules that random letters miss.
        test_words = [test.text.text for test in compilation.module.tests if test.spelled]
        lines_by_mode[True] = [*generate_lines(letters, "", rng), *test_words, "12, 3.5% - 1987"]
    for spelled, lines in lines_by_mode.items():
        expected = compute_results(language, lines, spelled)
        for stored_copy in stored_copies:
            np.testing.assert_equal(compute_results(stored_copy, lines, spelled), expected)
