"""Stress and tone in ids and vectors."""

import numpy as np

import featc
from featc.phonology.system import look_up_vectors
from tests.compiler.helpers import HIDDEN_PENULT_STRESS, LATIN, PENULT_STRESS, SANDHI, capture_error, transcribe_text


def test_stress_is_nucleus_dimension():
    latin = featc.load(LATIN)
    system = latin.system()
    ids = latin.ids(["amīcus"], prosody=True)
    assert system.dimensions[-1] == "stress"
    assert system.encode(ids, prosody=True)[0, :, -1].tolist() == [0, 0, 1, 0, 0, 0]


def test_narrow_id_dtype():
    system = featc.load("ipa").system()
    small = np.array([3, 255], np.uint8)
    zeros = np.zeros(2, np.uint8)
    assert system.segments.join_ids(small, zeros, zeros).tolist() == [3, 255]
    assert look_up_vectors(np.arange(300.0)[:, None], small).tolist() == [[3], [255]]


def test_tones_survive_round_trip(run_cli):
    run_cli("encode", SANDHI, "ma1", "ma4", "ma", "-o", "words.npy")
    assert np.load("words.npy")[:, 1, -4:].tolist() == [[1, 0, 0, 0], [0, 0, 0, 1], [0, 0, 0, 0]]
    assert run_cli("decode", SANDHI, "words.npy").out.replace(" ", "").split() == ["ma˥", "ma˥˩", "ma"]


def test_dropping_tone_needs_keyword():
    sandhi = featc.load(SANDHI)
    assert "prosody" in capture_error(sandhi.ids, ["ma1"])
    assert sandhi.ids(["ma1"], prosody=False).tolist() == sandhi.ids(["ma4"], prosody=False).tolist()


def test_system_overrides_stress_axis(compile_language):
    systems = """
system loud extends features:
  axis stress = unstressed:0 secondary:1 primary:3
system deaf extends features:
  without stress
"""
    compiled = compile_language(PENULT_STRESS + systems)
    assert compiled.system("loud").encode(compiled.ids(["kata"], prosody=True), prosody=True)[0, :, -1].tolist() == [
        0,
        3,
        0,
        0,
    ]
    assert "stress" not in compiled.system("deaf").dimensions


def test_hidden_stress_is_opt_in(compile_language):
    hidden = compile_language(HIDDEN_PENULT_STRESS)
    assert (transcribe_text(hidden, "kata"), transcribe_text(hidden, "kata", stress=True)) == ("k a t a", "ˈ k a t a")
    assert hidden.system(stress=True).dimensions == [*hidden.system().dimensions, "stress"]
    assert hidden.ids(["kata"]).shape == (1, 4)


def test_template_aligns_stress(compile_language):
    compiled = compile_language(PENULT_STRESS + "template wide = !V V !V V !V V, right")
    assert compiled.ids(["ata"], "wide", prosody=True)[1].tolist() == [[0, 0, 0, 2, 0, 0]]
