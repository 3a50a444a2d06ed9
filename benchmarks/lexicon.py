"""Models learned from word lists: beside Phonetisaurus, on SIGMORPHON 2021, and together with rules."""

import argparse
import json
import random
import statistics
import subprocess
import tempfile
from collections import defaultdict
from pathlib import Path

from common import FEATC, measure_command, print_header, print_row, time_command

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("data", type=Path, help="the directory that contains lexicons/ and sigmorphon2021/")
parser.add_argument("parts", nargs="*", default=["lexicons", "low", "medium", "curve"], help="which tables to make")
parser.add_argument("--phonetisaurus", default="phonetisaurus")
options = parser.parse_args()


def read_entries(path):
    pronunciations = defaultdict(list)
    for line in path.read_text("utf-8").splitlines():
        word, phones = line.split("\t")
        pronunciations[word].append(phones)
    return pronunciations


def measure_word_error(transcriber, dev):
    return json.loads(time_command([*FEATC, "eval", transcriber, dev, "--json"])[1])["wer"]


def train_and_score(train, dev, *language):
    """Return the word error of a new model, and the seconds and MB that training took."""
    seconds, memory, _ = measure_command([*FEATC, "train", *language, "--lexicon", train, "-o", model])
    return measure_word_error(model, dev), seconds, memory


def measure_speed_ratio(predict, words, count):
    """Return the peer's time over featc's, on `words` and about `count` more that are made of the halves of two."""
    choose = random.Random(1).choice
    synthetic_words = {(a := choose(words))[: len(a) // 2] + (b := choose(words))[len(b) // 2 :] for _ in range(count)}
    run_options = {
        "input": "\n".join([*words, *sorted(synthetic_words)]).lower().encode(),
        "stderr": subprocess.DEVNULL,
    }
    return (
        time_command(predict, 2, **run_options)[0]
        / time_command([*FEATC, "transcribe", model], 2, check=False, **run_options)[0]
    )


def benchmark_lexicons():
    speeds = "times as fast: short list", "long list"
    print_header("lexicon", "word error", "Phonetisaurus", "ratio", "seconds", "MB of memory", "MB of model", *speeds)
    ratios = []
    for name in ("pol", "hun", "ita", "hin"):
        train, dev = (options.data / "lexicons" / name / f"{part}.tsv" for part in ("train", "dev"))
        error, seconds, memory = train_and_score(train, dev)
        (directory / "lower.tsv").write_text(
            "".join(
                f"{word.lower()}\t{phones}\n"
                for word, pronunciations in read_entries(train).items()
                for phones in pronunciations
            ),
            "utf-8",
        )
        time_command([options.phonetisaurus, "train", "--model", directory / "peer.fst", directory / "lower.tsv"])
        predict = [options.phonetisaurus, "predict", "--model", directory / "peer.fst", "--word-separator", "\t"]
        references = read_entries(dev)
        stdout = time_command(predict, input="\n".join(references).lower().encode())[1].decode()
        predictions = dict(line.split("\t") for line in stdout.splitlines())
        peer_error = 100 * statistics.mean(predictions.get(word.lower()) not in references[word] for word in references)
        speeds = [measure_speed_ratio(predict, list(references), count) for count in (15_000, 150_000)]
        ratios.append(error / peer_error)
        size = model.stat().st_size / 2**20
        print_row(
            name,
            f"{error:.2f}",
            f"{peer_error:.2f}",
            f"{ratios[-1]:.2f}",
            f"{seconds:.0f}",
            memory,
            f"{size:.1f}",
            *(f"{speed:.1f}" for speed in speeds),
        )
    print_row("mean", "", "", f"{statistics.mean(ratios):.2f}", "", "", "", "", "")


def benchmark_sigmorphon(size):
    print_header(size, "word error", "seconds")
    errors = []
    for train in sorted((options.data / "sigmorphon2021" / size).glob("*_train.tsv")):
        name = train.name.removesuffix("_train.tsv")
        error, seconds, _ = train_and_score(train, train.with_name(f"{name}_dev.tsv"))
        errors.append(error)
        print_row(name, f"{error:.1f}", f"{seconds:.0f}")
    print_row("mean", f"{statistics.mean(errors):.2f}", "")


def benchmark_learning_curve():
    train, dev = (options.data / "lexicons/pol" / f"{part}.tsv" for part in ("train", "dev"))
    all_entries = list(read_entries(train).items())
    random.Random(1).shuffle(all_entries)
    languages = ("polish", "polish_classical")
    print_header("Polish words", "data alone", *(f"with `{name}`" for name in languages))
    print_row("rules alone", "", *(f"{measure_word_error(name, dev):.2f}" for name in languages))
    for count in (100, 500, 3000, len(all_entries)):
        (directory / "part.tsv").write_text(
            "".join(f"{word}\t{phones}\n" for word, variants in all_entries[:count] for phones in variants), "utf-8"
        )
        data_only_error = train_and_score(directory / "part.tsv", dev)[0]
        with_rules = [train_and_score(directory / "part.tsv", dev, name)[0] for name in languages]
        print_row(f"{count:,}", *(f"{error:.2f}" for error in (data_only_error, *with_rules)))


with tempfile.TemporaryDirectory() as temporary:
    directory = Path(temporary)
    model = Path(temporary, "model.safetensors")
    for part in options.parts:
        if part in ("low", "medium"):
            benchmark_sigmorphon(part)
        else:
            {"lexicons": benchmark_lexicons, "curve": benchmark_learning_curve}[part]()
