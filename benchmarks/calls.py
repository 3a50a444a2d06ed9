"""One word or sentence at a time, from a Python loop, beside the peers.

Needs eSpeak NG's library, Polish words (wpolish), and a Python that has Epitran and PanPhon. No input is repeated, so
caching results gains nothing.
"""

import argparse
import json
import random
import re
import tempfile
import time
from itertools import pairwise
from pathlib import Path

import numpy as np
from common import print_header, print_row, time_command, time_espeak

import featc

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("data", type=Path, help="the directory that contains polish-text/")
parser.add_argument("--words", type=Path, default=Path("/usr/share/dict/polish"))
parser.add_argument("--peer-python", default="python3")
options = parser.parse_args()

PEER_SCRIPT = """
import json, sys, time, epitran, panphon.distance
def time_calls(call, inputs):
    call(*inputs[0])
    start = time.perf_counter()
    for arguments in inputs[1:]:
        call(*arguments)
    return 1e6 * (time.perf_counter() - start) / (len(inputs) - 1)
words, sentences, pairs = json.load(sys.stdin)
transliterate = epitran.Epitran("pol-Latn").transliterate
distance = panphon.distance.Distance().feature_edit_distance
jobs = [(transliterate, list(zip(words))), (transliterate, list(zip(sentences))), (distance, pairs)]
print(json.dumps([time_calls(*job) for job in jobs]))
"""


def time_calls(call, inputs):
    """Return the microseconds per call, after ten calls that warm up the caches."""
    for argument in inputs[:10]:
        call(argument)
    start = time.perf_counter()
    for argument in inputs[10:]:
        call(argument)
    return 1e6 * (time.perf_counter() - start) / (len(inputs) - 10)


polish = featc.load("polish")
all_words = random.Random(3).sample(re.findall(r"(?m)^[a-ząćęłńóśźż]+$", options.words.read_text("utf-8")), 105_000)
words = all_words[:5000]
sentences = (options.data / "polish-text/sentences.txt").read_text("utf-8").splitlines()
sentences = [
    line for line, failed in zip(sentences, polish.encode(sentences, errors="mark").failed, strict=True) if not failed
]
pairs = list(pairwise(words))
transcriptions = polish.transcribe_text(words)
peer_input = json.dumps([words, sentences, list(pairwise(transcriptions))]).encode()
epitran_word, epitran_sentence, panphon_pair = json.loads(
    time_command([options.peer_python, "-c", PEER_SCRIPT], input=peer_input)[1]
)
espeak_word, espeak_sentence = (1e6 * time_espeak(inputs) / len(inputs) for inputs in (words, sentences))

with tempfile.TemporaryDirectory() as directory:
    # Half of the words that are timed are in the list.
    lexicon_words = all_words[2500:102_500]
    rows = (
        f"{word}\t{' '.join(phones[::-1])}\n"
        for word, phones in zip(lexicon_words, polish.transcribe(lexicon_words), strict=True)
    )
    Path(directory, "words.tsv").write_text("".join(rows), "utf-8")
    languages_with_lists = {
        kind: featc.compile(f'language x extends polish\n{kind} "words.tsv"', str(Path(directory, "x.feat")))
        for kind in ("exceptions", "lexicon")
    }

encoding = polish.systems[polish.system().name]
ids = [polish.ids([sentence]) for sentence in sentences]
vectors = [np.asarray(encoding.encode(sentence_ids)) for sentence_ids in ids]
print_header("µs a call, on Polish", "featc", "Epitran", "eSpeak NG", "PanPhon")
calls = {
    "`transcribe`, a sentence": (lambda line: polish.transcribe([line]), sentences, epitran_sentence, espeak_sentence),
    "`transcribe`, a word": (lambda word: polish.transcribe([word]), words, epitran_word, espeak_word),
    "the same, with 100,000 exceptions": (lambda word: languages_with_lists["exceptions"].transcribe([word]), words),
    "the same, with 100,000 lexicon entries": (lambda word: languages_with_lists["lexicon"].transcribe([word]), words),
    "`ids`, a sentence": (lambda line: polish.ids([line]), sentences),
    "`encode`, a sentence": (lambda line: polish.encode([line]), sentences),
    "`ids`, a word": (lambda word: polish.ids([word]), words),
    "`encode`, a word": (lambda word: polish.encode([word]), words),
    "`encode`, a sentence with stress and boundaries": (
        lambda line: polish.encode([line], stress=True, boundaries=True),
        sentences,
    ),
    "`Encoding.encode`, a sentence": (encoding.encode, ids),
    "`Encoding.decode`, a sentence": (encoding.decode, vectors),
    "`distance`, two words": (lambda pair: featc.distance(polish, *pair), pairs, None, None, panphon_pair),
}
for name, (call, inputs, *peers) in calls.items():
    print_row(
        name,
        *(
            f"{microseconds:,.0f}" if microseconds else ""
            for microseconds in [time_calls(call, inputs), *peers, None, None, None][:4]
        ),
    )
