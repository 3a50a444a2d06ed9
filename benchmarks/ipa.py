"""Any IPA to vectors, and the two systems of `ipa`, beside PanPhon and PHOIBLE. Needs a Python that has PanPhon."""

import argparse
import csv
import json
import logging
import time
from collections import Counter, defaultdict
from itertools import combinations
from pathlib import Path

import numpy as np
from common import print_header, print_row, time_command
from scipy.stats import spearmanr

import featc
from featc.ipa.segments import is_vowel, normalize_spelling

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("data", type=Path, help="has ipa/transcriptions.tsv, correspondences/bdpa.tsv and tables/")
parser.add_argument("--peer-python", default="python3")
options = parser.parse_args()
logging.disable(logging.WARNING)

PEER_SCRIPT = """
import json, sys, time, unicodedata, panphon
rows, segments, words = json.load(sys.stdin)
table = panphon.FeatureTable()
def is_read(text):
    return "".join(table.ipa_segs(text)) == unicodedata.normalize("NFD", text).replace(" ", "")
vectors = {segment: table.word_to_vector_list(segment, numeric=True) for segment in segments if is_read(segment)}
def time_encoding(strings):
    start = time.perf_counter()
    for string in strings:
        table.word_to_vector_list(string, numeric=True)
    return time.perf_counter() - start
times = [min(time_encoding(words * repeats) for _ in range(5)) for repeats in (1, 10)]
print(json.dumps([list(map(is_read, rows)), vectors, times]))
"""


def read_tsv(name):
    with (options.data / name).open(encoding="utf-8") as file:
        return list(csv.reader(file, delimiter="\t", quoting=csv.QUOTE_NONE))[1:]


def average_over_files(is_read):
    by_file = defaultdict(list)
    for (name, _), flag in zip(sample, is_read, strict=True):
        by_file[name].append(flag)
    return np.mean([np.mean(flags) for flags in by_file.values()])


def find_shared_vectors(vectors):
    """Return the groups of segments that share a vector, apart from alternative spellings of one segment."""
    spellings_by_vector = defaultdict(set)
    for segment, vector in vectors.items():
        spellings_by_vector[np.array(vector).tobytes()].add(normalize_spelling(segment))
    return [sorted(group) for group in spellings_by_vector.values() if len(group) > 1]


def correlate_with_alignments(vectors):
    """Return Spearman's correlation of similarity with relative alignment frequency, for consonants and for vowels."""
    correlations = []
    for vowels in (False, True):
        pairs = list(combinations([sound for sound in frequent_sounds if is_vowel(sound) == vowels], 2))
        aligned = [pair_counts[a, b] / (sound_counts[a] * sound_counts[b]) for a, b in pairs]
        correlations.append(
            spearmanr([-np.linalg.norm(np.subtract(vectors[a], vectors[b])) for a, b in pairs], aligned)[0]
        )
    return correlations


def time_fastest_run(function, strings):
    times = []
    for _ in range(5):
        start = time.perf_counter()
        function(strings)
        times.append(time.perf_counter() - start)
    return min(times)


ipa = featc.load("ipa")
sample = read_tsv("ipa/transcriptions.tsv")
rows = [phones for _, phones in sample]
pair_counts = Counter()
sound_counts = Counter()
for a, b, count in read_tsv("correspondences/bdpa.tsv"):
    pair_counts[a, b] = pair_counts[b, a] = int(count)
for (a, _), count in pair_counts.items():
    sound_counts[a] += count
segments = sorted({segment for phones in rows for segment in phones.split()})
unspaced = [phones.replace(" ", "") for phones in rows]
words = [word for word, failed in zip(unspaced, ipa.encode(unspaced, errors="mark").failed, strict=True) if not failed]
peer_input = json.dumps([rows, [*segments, *sound_counts], words]).encode()
is_read_by_panphon, by_panphon, panphon_seconds = json.loads(
    time_command([options.peer_python, "-c", PEER_SCRIPT], input=peer_input)[1]
)

tables = {"PanPhon": {segment: vector_list[0] for segment, vector_list in by_panphon.items() if len(vector_list) == 1}}
phoible = featc.import_language("phoible", options.data / "tables/phoible-parameters.csv").language.system()
by_spelling = dict(zip(map(normalize_spelling, phoible.phonemes), phoible.vectors, strict=False))
tables["PHOIBLE"] = {
    sound: by_spelling[key] for sound in sound_counts if (key := normalize_spelling(sound)) in by_spelling
}
coverage = {"PanPhon": average_over_files(is_read_by_panphon)}
for system in ("features", "binary"):
    batch = ipa.encode([*segments, *sound_counts], system, errors="mark")
    encoded = zip([*segments, *sound_counts], batch.vectors[:, 0], batch.failed | (batch.lengths != 1), strict=True)
    tables[f"ipa:{system}"] = {segment: vector for segment, vector, failed in encoded if not failed}
    coverage[f"ipa:{system}"] = average_over_files(~ipa.encode(rows, system, errors="mark").failed)
frequent_sounds = [
    sound for sound in sound_counts if sound_counts[sound] >= 100 and all(sound in table for table in tables.values())
]

print_header(
    "table", "rows read whole", "segments read", "of them sharing a vector", "BDPA: consonants", "vowels", "mean"
)
for name, table in tables.items():
    sample_vectors = {segment: table[segment] for segment in segments if segment in table}
    counts = (
        [f"{coverage[name]:.1%}", len(sample_vectors), sum(map(len, find_shared_vectors(sample_vectors)))]
        if name in coverage
        else [""] * 3
    )
    scores = correlate_with_alignments(table)
    print_row(name, *counts, *(f"{score:.2f}" for score in (*scores, np.mean(scores))))
print(f"\n{len(segments):,} distinct segments; {len(frequent_sounds)} frequent sounds of BDPA. Shared vectors:")
print(
    find_shared_vectors(
        {segment: tables["ipa:binary"][segment] for segment in segments if segment in tables["ipa:binary"]}
    )
)

jobs = {
    "`segmented`": lambda strings: ipa.segmented(strings, "binary").vectors,
    "`encode`": lambda strings: ipa.encode(strings, "binary"),
}
for strings, peer_seconds in zip((words, words * 10), panphon_seconds, strict=True):
    print_header(f"{len(strings):,} strings to vectors", "a second", "times PanPhon")
    print_row("PanPhon", f"{len(strings) / peer_seconds:,.0f}", 1)
    for name, job in jobs.items():
        seconds = time_fastest_run(job, strings)
        print_row(name, f"{len(strings) / seconds:,.0f}", f"{peer_seconds / seconds:.1f}")

turkish = featc.load("turkish")
files = {"PanPhon": ("panphon", "panphon-ipa_bases.csv"), "PHOIBLE": ("phoible", "phoible-parameters.csv")}
systems = {name: featc.import_language(kind, options.data / "tables" / file) for name, (kind, file) in files.items()}
systems |= {name: name for name in ("ipa:features", "ipa:binary")}
unseen, few = (featc.train(turkish, task, systems=systems, baselines=False) for task in ("unseen", "few"))
print_header("Turkish past suffix", "last vowel held out", "20 training rows")
for name in systems:
    held_out = next(score for score in unseen.scores if score.system == name)
    few_rows = next(score for score in few.by_size if (score.system, score.training_rows) == (name, 20))
    print_row(name, f"{held_out.test:.2f}", f"{few_rows.test:.2f}")
