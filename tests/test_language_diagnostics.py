"""A snapshot of each diagnostic that the methods of languages and models report."""

from dataclasses import replace

import numpy as np
import pytest

import featc
from featc import limits
from tests.helpers import DATA, collect_diagnostics, format_diagnostics

MINIMAL = "language x\nsystem s:\n  binary voice\n  a = [+voice]"
TONAL = "language x extends turkish\nsyllables:\n  nucleus V\n  tones ˥ ˩"
OPTIONAL_DELETION = "language x extends turkish\nrule r optional:\n  r -> ∅"


def load_stored_model(kind):
    return featc.load(DATA / "format-2" / f"{kind}.safetensors")


def load_model_without_language():
    model = load_stored_model("lexicon")
    return replace(model, vocabulary=replace(model.vocabulary, language=None))


CASES = {
    "no-syllables": lambda: featc.compile(MINIMAL).transcribe(["a"], spelled=False, syllables=True),
    "foreign-system": lambda: featc.load("turkish").system("polish:binary"),
    "conflicting-options": lambda: featc.load("turkish").encode(["al"], template="cv2", boundaries=True),
    "template-overflow": lambda: featc.load("turkish").ids(["al", "kalkan"], "cv2"),
    "length-overflow": lambda: featc.load("turkish").ids(["al", "kalkan"], length=4),
    "prosody-required": lambda: featc.compile(TONAL).ids(["al"]),
    "too-many-variants": lambda: featc.dictionary(featc.compile(OPTIONAL_DELETION), ["rarerirorurörürı"]),
    "row-growth-too-large": lambda: featc.compile("language x extends turkish\nrule r:\n  a -> a a a").apply_rules(
        np.zeros((1, 2), int)
    ),
    "model-without-language": lambda: load_model_without_language().encode(["a"]),
    "unsupported-model-option": lambda: load_stored_model("window").transcribe(["a"], spelled=False),
}


@pytest.mark.parametrize("code", CASES)
def test_diagnostic(code, snapshot, monkeypatch):
    monkeypatch.setattr(limits, "MAX_ROW_GROWTH", 2)
    diagnostics = [diagnostic for diagnostic in collect_diagnostics(CASES[code]) if diagnostic.code == code]
    assert diagnostics
    assert format_diagnostics(diagnostics) == snapshot
