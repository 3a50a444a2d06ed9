"""Seeded toy lexicons."""

import random

import numpy as np


def generate_lexicon(pronounce):
    """Return the TSV text of words of open syllables with an optional final consonant, transcribed by `pronounce`."""
    rng = np.random.default_rng(0)
    words = {
        "".join(rng.choice(list("ptsd")) + rng.choice(list("aie")) for _ in range(rng.integers(1, 4))) + ending
        for ending in ["", "d", "s"] * 150
    }
    return "".join(f"{word}\t{' '.join(pronounce(word))}\n" for word in sorted(words))


def generate_stressed_rows(stressed_word_count):
    """Return 150 words of open syllables. The first ones have a stress on a random, so unpredictable, syllable."""
    rng = random.Random(1)
    rows = {}
    while len(rows) < 150:
        syllables = [rng.choice("ptkmn") + rng.choice("aiu") for _ in range(rng.randint(2, 4))]
        stress_index = rng.randrange(len(syllables)) if len(rows) < stressed_word_count else None
        parts = [f"{onset} {'ˈ ' * (i == stress_index)}{vowel}" for i, (onset, vowel) in enumerate(syllables)]
        rows.setdefault("".join(syllables), " . ".join(parts))
    return list(rows.items())
