"""Data and functions that the training tests share."""

from itertools import product

import featc
from featc.loader import shipped
from tests.helpers import DATA

CASES = DATA / "training"
WORDS = ["".join(letters) for letters in product("ktbsmn", "aeıioöuü", "lkr")]
SHORT_WORDS = ["".join(letters) for letters in product("ktbs", "aeıioöuü", "lk")]
BACK_VOWELS = "aıou"
HARMONY_ROWS = [(word, "back" if word[1] in BACK_VOWELS else "front") for word in SHORT_WORDS]
ROOTS = (shipped()["turkish"].parent / "past-170.tsv").read_text("utf-8")
SMALL_SWEEP = ["--system", "stachowski", "--template", "cv2", "--hidden", "10", "--seeds", "1..2", "--no-baselines"]
QUICK_OPTIONS = ["--system", "binary", "--template", "cv2", "--hidden", "8", "--seeds", "1", "--no-baselines"]


def compile_task(*lines, declarations=""):
    return featc.compile(f"language x extends turkish\n{declarations}\ntask t:\n  " + "\n  ".join(lines))


def get_headline(results):
    return {(score.system, score.settings): score.test for score in results.headline}


def format_verdict(results):
    return str(featc.describe(results)).partition("\n\n")[0]
