"""The Turkish paper's sweep beside R's neuralnet, its arithmetic floor, and how sweeps scale."""

import argparse
import json
import os
import shutil
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from common import FEATC, measure_command, print_header, print_row, time_command

os.environ["OPENBLAS_NUM_THREADS"] = "1"
import numpy as np

from featc.loader import shipped
from featc.utils.parallel import count_cores

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("data", type=Path, help="the directory that contains harmony/turkish-genitive.tsv")
parser.add_argument("--rscript", default="Rscript", help="an interpreter that has the neuralnet package")
options = parser.parse_args()


def measure_peak_flops():
    """What BLAS does on large matrices, on every core."""
    square = np.ones((1500, 1500), np.float32)
    start = time.perf_counter()
    with ThreadPoolExecutor(count_cores()) as pool:
        list(pool.map(lambda _: square @ square, range(10 * count_cores())))
    return 10 * count_cores() * 2 * 1500**3 / (time.perf_counter() - start)


with tempfile.TemporaryDirectory() as name:
    directory = Path(name)
    os.environ |= {"FEATC_CACHE": str(directory / "cache"), "LC_ALL": "C.UTF-8"}
    sweep = [*FEATC, "train", "turkish", "past_classic", "--json"]
    cold, _ = time_command(sweep)
    warm, stdout = time_command(sweep)
    runs = json.loads(stdout)["runs"]
    # 85 rows; 13 inputs and 6 outputs with their biases; two products a layer, and one back to the hidden units.
    floor_seconds = (
        sum(run["steps"] * 85 * 2 * (2 * 13 * run["hidden"] + 3 * 6 * run["hidden"] + 12) for run in runs)
        / measure_peak_flops()
    )
    roots = shipped()["turkish"].parent / "past-170.tsv"
    r_seconds, stdout = time_command([options.rscript, Path(__file__).with_name("neuralnet.R"), roots, "1:100"])
    r_steps = sum(int(line.split(b",")[3]) for line in stdout.splitlines()[1:])
    steps = sum(run["steps"] for run in runs)
    print_header("600 networks", "steps", "seconds", "times R")
    print_row("R's neuralnet", f"{r_steps:,}", f"{r_seconds:.1f}", 1)
    for label, seconds in {
        "featc, first run": cold,
        "featc, programs cached": warm,
        "the floor": floor_seconds,
    }.items():
        print_row(label, f"{steps:,}", f"{seconds:.1f}", f"{r_seconds / seconds:.1f}")

    shutil.copy(options.data / "harmony/turkish-genitive.tsv", directory / "all.tsv")
    header, *rows = (directory / "all.tsv").read_text("utf-8").splitlines(keepends=True)
    (directory / "tenth.tsv").write_text("".join([header, *rows[::10]]), "utf-8")
    task = 'task genitive:\n  data "all.tsv"\n  predict suffix from stem\n  systems stachowski\n  templates last\n'
    (directory / "genitive.feat").write_text("language genitive extends turkish\n" + task)
    print_header("rows", "seeds", "seconds", "MB", "test accuracy")
    for data, count, seeds in [("tenth", len(rows[::10]), 20), ("tenth", len(rows[::10]), 200), ("all", len(rows), 20)]:
        arguments = [
            "genitive",
            "--data",
            directory / f"{data}.tsv",
            "--seeds",
            f"1..{seeds}",
            "--no-baselines",
            "--json",
        ]
        seconds, megabytes, stdout = measure_command([*FEATC, "train", directory / "genitive.feat", *arguments])
        print_row(f"{count:,}", seeds, f"{seconds:.1f}", megabytes, f"{json.loads(stdout)['scores'][0]['test']:.3f}")
