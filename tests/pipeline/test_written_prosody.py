"""Stress and tone that the spelling writes are kept, or refused where they are misplaced."""

import unicodedata

import numpy as np
import pytest

import featc


@pytest.mark.parametrize("form", ["NFC", "NFD"])
@pytest.mark.parametrize(
    ("word", "message"),
    [
        ("hóà", "second tone"),
        ("hóaì", "second tone"),
        ("khúyà", "second tone"),
        ("qúà", "second tone"),
        ("baḿa", "on the onset `m`"),
        ("baṇi", "on the onset `n`"),
    ],
)
def test_refuse_misplaced_tone(word, message, form):
    with pytest.raises(featc.FeatError, match=message):
        featc.load("vietnamese").transcribe([unicodedata.normalize(form, word)])


def test_spanish_shows_stress():
    spanish = featc.load("spanish")
    assert spanish.transcribe_text(["término", "terminó"]) == ["ˈteɾmino", "teɾmiˈno"]
    assert featc.distance(spanish, "término", "terminó").distance > 0
    assert featc.distance(spanish, "término", "terminó", stress=False).distance == 0
    assert not np.array_equal(*spanish.encode(["papa", "papá"]).vectors)


@pytest.mark.slow
@pytest.mark.parametrize("name", sorted(featc.shipped()))
def test_written_stress_is_shown(name):
    language = featc.load(name)
    symbols = language.symbols
    if symbols.prosody and np.isin(language.spelling.outputs, symbols.stress_ids).any():
        assert symbols.prosody.stress == "shown"
