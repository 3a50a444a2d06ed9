"""Running text: how many real sentences fail, and speed beside eSpeak NG. Needs eSpeak NG's library."""

import argparse
import logging
import time
from pathlib import Path

from common import print_header, print_row, time_espeak

import featc

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("data", type=Path, help="the directory that contains text/pl.txt and the others")
parser.add_argument("--english", help="a model of English")
options = parser.parse_args()
logging.disable()


def read_sentences(code):
    return (options.data / f"text/{code}.txt").read_text("utf-8").splitlines()


def time_call(function):
    start = time.perf_counter()
    function()
    return time.perf_counter() - start


names = {"pl": "polish", "es": "spanish", "cs": "czech", "tr": "turkish", "fi": "finnish", "hi": "hindi"}
print_header("language", "sentences", "failed")
for code, name in (names | ({"en": options.english} if options.english else {})).items():
    batch = featc.load(name).encode(read_sentences(code), errors="mark")
    print_row(code, len(batch.failed), f"{batch.failed.mean():.1%}")

lines = read_sentences("pl") * 40
polish = featc.load("polish")
espeak = time_espeak(lines)
print_header("20,000 Polish sentences, with stress", "seconds", "times eSpeak NG")
print_row("eSpeak NG's library", f"{espeak:.2f}", 1)
for name, function in {
    "`transcribe_text`": lambda: polish.transcribe_text(lines, stress=True),
    "`encode`, with boundaries": lambda: polish.encode(lines, boundaries=True, stress=True),
}.items():
    best = min(time_call(function) for _ in range(3))
    print_row(name, f"{best:.2f}", f"{espeak / best:.1f}")
