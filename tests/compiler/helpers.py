"""Sources and functions that the tests of rules and prosody share."""

import pytest

import featc
from tests.helpers import DATA

PROSODY_DATA = DATA / "prosody"
LATIN = PROSODY_DATA / "latin.feat"
SANDHI = PROSODY_DATA / "sandhi.feat"
HARMONY = PROSODY_DATA / "harmony.feat"
PENULT_STRESS = """
syllables:
  onset !V
  nucleus V
  stress
rule stress:
  σ -> [primary] / _ σ #
"""
HIDDEN_PENULT_STRESS = PENULT_STRESS.replace("  stress\n", "  stress hidden\n")


def transcribe_text(language, text, **options):
    """Return the transcription of `text`, with spaces between its symbols."""
    return " ".join(language.transcribe([text], **options)[0])


def capture_error(function, *arguments, **options):
    """Return the text of the `FeatError` that the call must raise."""
    with pytest.raises(featc.FeatError) as raised:
        function(*arguments, **options)
    return str(raised.value)
