"""Words with their stress or tone: the shipped rules, and models. Only the `dev` part of each lexicon is scored."""

import argparse
import ast
import json
import re
import subprocess
import sys
import tempfile
from pathlib import Path

from common import FEATC, measure_command, print_header, print_row, time_command

import featc

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("data", type=Path, help="the directory that contains prosody/")
parser.add_argument("scorer", type=Path, help="a script that forgives notation: CODE LEXICON PREDICTIONS")
parser.add_argument("parts", nargs="*", default=["rules", "it", "de", "en"], help="the rules, and which models")
parser.add_argument("--keep", type=Path, help="a directory for the models")
options = parser.parse_args()
RULES = {"es": "spanish", "pl": "polish", "el": "greek", "ko": "korean", "it": "italian"}
BASES = {"it": ["italian"], "de": [], "en": ["english"]}


def measure_errors(code, transcriber):
    """The percent of words with wrong phones, with wrong stress, and with either."""
    dev = options.data / f"prosody/{code}/dev.tsv"
    words = list(dict.fromkeys(line.split("\t")[0] for line in dev.read_text("utf-8").splitlines()))
    transcriptions = featc.load(transcriber).transcribe(words, stress=True, errors="mark")
    lines = (f"{word}\t{' '.join(phones)}\n" for word, phones in zip(words, transcriptions, strict=True))
    text = "".join(lines)
    if code == "en":  # as CMUdict writes stress
        text = re.sub(r"ˌ (\w+)", r"\g<1>2", re.sub(r"ˈ (\w+)", r"\g<1>1", text))
    (directory / "predictions.tsv").write_text(text, "utf-8")
    stdout = time_command([sys.executable, options.scorer, code, dev, directory / "predictions.tsv"])[1]
    return ast.literal_eval(stdout.decode()).values()


with tempfile.TemporaryDirectory() as temporary:
    directory = Path(temporary)
    print_header("", "phones", "stress", "either", "seconds to train", "MB")
    if "rules" in options.parts:
        for code, name in RULES.items():
            print_row(f"`{name}`", *measure_errors(code, name), "", "")
        eval_command = [*FEATC, "eval", "vietnamese", options.data / "prosody/vi/dev.tsv", "--json"]
        error = json.loads(time_command(eval_command, stderr=subprocess.DEVNULL)[1])["wer"]
        print_row("`vietnamese`, scored exactly", "", "", f"{error:.1f}", "", "")
    for code in (code for code in options.parts if code in BASES):
        model = (options.keep or directory) / f"{code}.model"
        train = options.data / f"prosody/{code}/train.tsv"
        seconds, megabytes, _ = measure_command([*FEATC, "train", *BASES[code], "--lexicon", train, "-o", model])
        print_row(f"{code}, a model", *measure_errors(code, model), f"{seconds:.0f}", megabytes)
