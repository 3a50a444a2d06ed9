"""The transducer on past forms of English, German and Dutch: accuracy, unseen phonemes, ratings, time and memory."""

import argparse
import csv
import tempfile
import time
from pathlib import Path

import numpy as np
from common import FEATC, measure_command, print_header, print_row

import featc

LANGUAGES = {"English": "eng", "German": "deu", "Dutch": "nld"}
# English adds a vowel after `t` and `d`, which nothing else in training would predict.
FINAL_CONSONANTS = ["p", "b", "k", "g", "f", "v", "θ", "s", "z", "ʃ", "ʒ", "m", "n"]
HOLDOUT_TRAINING_ROWS = 500
# A child process reports at least its parent's peak memory, so `growth` runs before this process trains.
SECTIONS = ("growth", "time", "accuracy", "holdout")


def read_rows(path):
    with path.open(encoding="utf-8") as file:
        return list(csv.DictReader(file, delimiter="\t"))


def create_language(directory, name, *arguments):
    """Write a language over the tables in `arguments` with `featc new`, and return its path."""
    path = directory / f"{name}.feat"
    measure_command([*FEATC, "new", name, *arguments, "-o", path, "--force"])
    return path


def load_past_language(data, directory, code):
    ratings = data / f"{code}-ratings.tsv"
    arguments = ["--data", data / f"{code}-train.tsv", "--test", data / f"{code}-dev.tsv"]
    return featc.load(create_language(directory, code, *arguments, *(["--ratings", ratings] * ratings.exists())))


def format_means(results, field):
    """Return the mean of the runs' `field` for `ipa:binary`, one-hot and the affix rule."""
    values = [
        [getattr(run, field) for run in results.runs + results.baseline_runs if run.system == system]
        for system in ("binary", "one-hot baseline", "affix rule")
    ]
    return [f"{np.mean(runs):.3f}" if runs and None not in runs else "" for runs in values]


def measure_accuracy(options, directory):
    print_header("after 1,000 rows", "`ipa:binary`", "one-hot", "affix rule")
    for label, code in LANGUAGES.items():
        language = load_past_language(options.data, directory, code)
        results = featc.train(language, "inflect", seeds=options.seeds, recipe=options.recipe)
        print_row(f"{label}, word accuracy", *format_means(results, "test_accuracy"))
        if results.ratings:
            print_row(f"{label}, Spearman with the ratings", *format_means(results, "rating_correlation"))


def measure_holdout(options, directory):
    """Train without the lemmas that end in three random consonants, and test on the `dev` lemmas that do."""
    print_header("English finals never seen", "`ipa:binary`", "one-hot", "affix rule")
    language = load_past_language(options.data, directory, "eng")
    train_rows, dev_rows = (read_rows(options.data / f"eng-{part}.tsv") for part in ("train", "dev"))
    rng = np.random.default_rng(0)
    means = []
    for seed in range(options.sets):
        finals = rng.choice(FINAL_CONSONANTS, 3, replace=False).tolist()
        data = [row for row in train_rows if row["lemma"].split()[-1] not in finals][:HOLDOUT_TRAINING_ROWS]
        test = [row for row in dev_rows if row["lemma"].split()[-1] in finals]
        results = featc.train(language, "inflect", data=data, test=test, seeds=seed, recipe=options.recipe)
        means.append(format_means(results, "test_accuracy"))
        print_row(" ".join(finals), *means[-1])
    print_row("mean", *(f"{mean:.3f}" for mean in np.array(means, float).mean(axis=0)))


def measure_time(options, directory):
    print_header("one network, with its scoring", "CPU seconds, first", "compiled")
    for label, code in LANGUAGES.items():
        language = load_past_language(options.data, directory, code)
        seconds = []
        for seed in (1, 2):
            start = time.process_time()
            featc.train(language, "inflect", seeds=seed, recipe=options.recipe, baselines=False)
            seconds.append(f"{time.process_time() - start:.1f}")
        print_row(label, *seconds)


def measure_growth(options, directory):
    print_header("rows of Dutch paradigms", "seconds of the command", "peak MB")
    header, *lines = (options.data / "nld-paradigms.tsv").read_text(encoding="utf-8").splitlines()
    # A prefix on both words gives further distinct rows.
    lines += ["h ɛ r " + line.replace("\t", "\th ɛ r ", 1) for line in lines]
    for row_count in (1_250, 3_750, 12_500):
        table = directory / "paradigms.tsv"
        table.write_text("\n".join([header, *sorted(lines)[:row_count]]), encoding="utf-8")
        path = create_language(directory, "paradigms", "--data", table)
        arguments = ["--seeds", 1, "--no-baselines", "--recipe", options.recipe]
        seconds, megabytes, _ = measure_command([*FEATC, "train", path, "inflect", *arguments])
        print_row(f"{row_count * 4 // 5:,} for training", f"{seconds:.0f}", megabytes)


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("data", type=Path, help="the directory with eng-train.tsv, eng-dev.tsv, eng-ratings.tsv and so on")
parser.add_argument("--only", choices=SECTIONS, help="run one section")
parser.add_argument("--recipe", default="default", choices=("default", "adam"))
parser.add_argument("--seeds", default="1..3")
parser.add_argument("--sets", type=int, default=8, help="the number of sets of held-out consonants")
options = parser.parse_args()
with tempfile.TemporaryDirectory() as name:
    for section, measure in zip(
        SECTIONS, (measure_growth, measure_time, measure_accuracy, measure_holdout), strict=True
    ):
        if options.only in (None, section):
            measure(options, Path(name))
