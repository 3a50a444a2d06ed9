"""Polish by rules: errors, and speed beside eSpeak NG and Epitran.

Needs eSpeak NG's library, a Python that has Epitran, and a list of Polish words (Debian's wpolish).
"""

import argparse
import os
import random
import re
import tempfile
import time
from pathlib import Path

from common import FEATC, print_header, print_row, time_command, time_espeak

import featc

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("data", type=Path, help="the directory that contains lexicons/pol")
parser.add_argument("--words", type=Path, default=Path("/usr/share/dict/polish"))
parser.add_argument("--peer-python", default="python3")
options = parser.parse_args()


def time_batch(words):
    start = time.perf_counter()
    featc.load("polish").transcribe(words)
    return time.perf_counter() - start


print_header("lexicon", "words", "word error", "phone error")
for name in ("train", "dev"):
    evaluation = featc.evaluate(featc.load("polish"), options.data / f"lexicons/pol/{name}.tsv")
    print_row(name, evaluation.words, f"{evaluation.wer:.2f}%", f"{evaluation.per:.2f}%")

all_words = re.findall(r"(?im)^[a-ząćęłńóśźż]+$", options.words.read_text("utf-8"))
words = random.Random(1).sample(sorted(set(all_words)), 1_000_000)
del all_words
with tempfile.TemporaryDirectory() as directory:
    text = Path(directory, "words.txt")
    text.write_text("\n".join(words) + "\n", "utf-8")
    words = text.read_text("utf-8").split()
    transcribe = [*FEATC, "transcribe", "polish"]
    espeak = time_espeak(words)
    print_header("a million words", "seconds", "times eSpeak NG")
    print_row("eSpeak NG's library", f"{espeak:.2f}", 1)
    for name, seconds in {
        "`featc transcribe -i`": time_command([*transcribe, "-i", text], 3)[0],
        "`featc transcribe --segments`, piped": time_command([*transcribe, "--segments"], 3, input=text.read_bytes())[
            0
        ],
        "`featc transcribe -i --stress`": time_command([*transcribe, "--stress", "-i", text], 3)[0],
        "`Language.transcribe`": min(time_batch(words) for _ in range(3)),
    }.items():
        print_row(name, f"{seconds:.2f}", f"{espeak / seconds:.1f}")

    script = "import epitran; print(epitran.Epitran('pol-Latn').transliterate('chleb'))"
    epitran = time_command([options.peer_python, "-c", script], 5)[0]
    print_header("one word, from a new process", "seconds", "share of Epitran's")
    print_row("Epitran", f"{epitran:.2f}", 1)
    for name, seconds in {
        "featc": time_command([*transcribe, "chleb"], 5)[0],
        "featc, compiling Polish first": time_command(
            [*transcribe, "chleb"], env=os.environ | {"FEATC_CACHE": directory}
        )[0],
    }.items():
        print_row(name, f"{seconds:.2f}", f"{seconds / epitran:.2f}")
