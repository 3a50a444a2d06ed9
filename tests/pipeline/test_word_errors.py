"""A snapshot of each diagnostic about a word that the pipeline cannot read."""

import numpy as np
import pytest

import featc
from featc.g2p.features import MapToLanguage
from featc.phonology.symbols import SymbolTable
from featc.pipeline.tagging import assemble_utterance
from featc.pipeline.transcriber import locate_input_line
from tests.helpers import collect_diagnostics, format_diagnostics

SOURCE = """language tiny
system s:
  binary syllabic, voice
  a = [+syllabic +voice]
  p = [-syllabic -voice]
  b = [-syllabic +voice]
  P = [-syllabic]
  abstract P
syllables:
  nucleus a
  onset {p b}
  stress
  tones H:◌\u0301 L:◌\u0300
spelling:
  a -> a
  p -> p
  q -> P
  b -> b / _ a
  x -> ˈ
  ◌\u0301 -> ◌\u0301
"""
LINES = {
    "unknown_letter": "pa ☃",
    "digit": "pa 7",
    "unmatched_letter": "ab",
    "surrogate": "pa\udcff",
    "too_many_marks": "a" + "\u0302" * 31,
    "abstract": "aqa",
    "no_nucleus": "pax",
    "second_stress": "xxpa",
    "tone_on_onset": "ap\u0301a",
}


@pytest.fixture(scope="module")
def tiny():
    return featc.compile(SOURCE)


@pytest.mark.parametrize("case", LINES)
def test_word_error(case, tiny, snapshot):
    assert format_diagnostics(collect_diagnostics(lambda: tiny.transcribe([LINES[case]]))) == snapshot


def test_letter_not_in_model(tiny, snapshot):
    letters = tiny.script.read("\naz\n")
    utterance = assemble_utterance(letters, tiny.symbols, np.zeros((len(letters.ids), 1), np.int32))
    assert format_diagnostics(utterance.list_diagnostics(locate_input_line)) == snapshot


def test_phone_without_features(tiny, snapshot):
    letters = tiny.script.read("\na\n")
    utterance = assemble_utterance(letters, SymbolTable(("z",)), np.zeros((len(letters.ids), 1), np.int32))
    assert format_diagnostics(MapToLanguage(tiny).apply(utterance).list_diagnostics(locate_input_line)) == snapshot


def test_final_entry_changed(write_file, snapshot):
    write_file("words.tsv", "klub\tk l a b\n")
    language = featc.load(write_file("x.feat", 'language x extends polish\nlexicon "words.tsv"'))
    assert format_diagnostics(collect_diagnostics(lambda: language.spell(["klub"]))) == snapshot
