"""Word distances and word vectors, beside PanPhon. Needs a Python that has PanPhon, and Polish words (wpolish)."""

import argparse
import json
import random
import re
import tempfile
import time
from collections import defaultdict
from pathlib import Path

import numpy as np
from common import FEATC, measure_command, print_header, print_row, time_command

import featc

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--words", type=Path, default=Path("/usr/share/dict/polish"))
parser.add_argument("--peer-python", default="python3")
options = parser.parse_args()

PEER_SCRIPT = """
import json, sys, time, panphon.distance
words, phonemes = json.load(sys.stdin)
peer = panphon.distance.Distance()
table = {name: peer.fm.word_to_vector_list(symbol, numeric=True)[0] for name, symbol in phonemes.items()}
start = time.perf_counter()
pairs = [[peer.feature_edit_distance(a, b) for b in words[:150]] for a in words[:150]]
middle = time.perf_counter()
for word in words:
    peer.fm.word_to_vector_list(word, numeric=True)
print(json.dumps([peer.fm.names, table, pairs, 150**2 / (middle - start), len(words) / (time.perf_counter() - middle)]))
"""

polish = featc.load("polish")
words = random.Random(1).sample(re.findall(r"(?m)^[a-ząćęłńóśźż]+$", options.words.read_text("utf-8")), 1_000_000)
# PanPhon knows the retroflex affricates only by these symbols, and would split the others.
panphon_symbols = {name: name.replace("t͡ʂ", "ʈ͡ʂ").replace("d͡ʐ", "ɖ͡ʐ") for name in polish.phonemes}
transcriptions = ["".join(map(panphon_symbols.get, phones)) for phones in polish.transcribe(words[:100_000])]
stdout = time_command(
    [options.peer_python, "-c", PEER_SCRIPT], input=json.dumps([transcriptions, panphon_symbols]).encode()
)[1]
names, table, expected, peer_pair_rate, peer_word_rate = json.loads(stdout)

with tempfile.TemporaryDirectory() as name:
    directory = Path(name)
    phonemes_by_vector = defaultdict(list)
    lines = [
        "language peer extends polish",
        "system panphon:",
        f"  binary {' '.join(names)}",
        f"  table | {' '.join(names)}",
    ]
    for phoneme, vector in table.items():
        lines.append(f"    {phoneme} | {' '.join('0+-'[value] for value in vector)}")
        phonemes_by_vector[tuple(vector)].append(phoneme)
    lines += [f"  merge {' '.join(group)}" for group in phonemes_by_vector.values() if len(group) > 1]
    (directory / "peer.feat").write_text("\n".join(lines), "utf-8")
    for count in (10_000, 100_000, 1_000_000):
        (directory / str(count)).write_text("\n".join(words[:count]), "utf-8")
    system = f"{directory / 'peer.feat'}:panphon"
    output = directory / "out.npy"

    distance = [*FEATC, "distance", system, "--costs", "panphon"]
    seconds = time_command([*distance, "--all-pairs", directory / "10000", "-o", output], 2)[0]
    max_difference = np.abs(np.load(output, mmap_mode="r")[:150, :150] - expected).max()
    rate = 10_000 * 9_999 / 2 / seconds
    print_header("job", "seconds", "a second", "PanPhon's", "ratio")
    print_row(
        "all pairs of 10,000 words",
        f"{seconds:.1f}",
        f"{rate:,.0f}",
        f"{peer_pair_rate:,.0f}",
        f"{rate / peer_pair_rate:,.0f}",
    )
    start = time.perf_counter()
    language = featc.load(directory / "peer.feat")
    vectors = language.system("panphon").vectors.astype(np.float32)
    for offset in range(0, len(words), 10_000):
        vectors.take(language.ids(words[offset : offset + 10_000]), axis=0)
    python_seconds = time.perf_counter() - start
    command_seconds = time_command([*FEATC, "encode", system, "-i", directory / "1000000", "-o", output])[0]
    for label, seconds in {
        "in Python": python_seconds,
        f"to a file of {output.stat().st_size / 2**30:.1f} GB": command_seconds,
    }.items():
        rate = len(words) / seconds
        print_row(
            f"a million words to vectors, {label}",
            f"{seconds:.1f}",
            f"{rate:,.0f}",
            f"{peer_word_rate:,.0f}",
            f"{rate / peer_word_rate:.0f}",
        )
    print(f"\nThe largest difference from PanPhon's distances, over 150 × 150 words: {max_difference:.1e}", flush=True)
    seconds, memory, _ = measure_command([*distance, "--neighbours", directory / "100000"])
    print(f"Five neighbours for each of 100,000 words: {seconds:.0f} s, {memory} MB")
