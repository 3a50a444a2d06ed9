"""The prefilter of the block `text:` never hides a match of its pattern."""

import random

import pytest

import featc
from featc.pipeline.transcriber import DEFAULTS
from featc.text.candidates import CandidateFinder
from featc.utils.strings import normalize_nfc

TOKENS = [*" \n.,:-'’(%$°1207aAbKkmMVXxßǅʻªº만कΣςя", "\u0301", "\u093e", "\u0323"]
UNUSUAL_KEYS = """language unusual extends hindi
text:
  किमी -> क
  "a-b" -> क
  "K.m" -> क
  만km -> क
  "°a" -> क
  ʻa -> क
  abkmx -> क
"""


@pytest.mark.parametrize("name", ["polish", "spanish", "turkish", "greek", "korean", "hindi", "vietnamese", "unusual"])
def test_candidates_cover_matches(name):
    language = featc.compile(UNUSUAL_KEYS) if name == "unusual" else featc.load(name)
    reader = language.pipeline.get_reader(DEFAULTS)
    keys = list(language.text.replacements)
    keys += [*map(str.upper, keys), *map(str.title, keys)]
    rng = random.Random(0)
    text = normalize_nfc("".join(["\n", *(rng.choice(rng.choice([TOKENS, TOKENS, keys])) for _ in range(6000)), "\n"]))
    expected = {match.start() for match in reader._pattern.finditer(text, overlapped=True)}
    assert len(expected) > 500
    assert [
        text[offset - 2 : offset + 4] for offset in expected - set(reader._candidate_finder.find_offsets(text))
    ] == []


def test_plain_words_have_no_candidates():
    finder = CandidateFinder(["km", "np."], "aAkKmMnpt", "", "")
    assert finder.find_offsets("\nMama, tam akm kma np\n") == []
    assert finder.find_offsets("\nma km np. KM\n") == [4, 7, 11]
