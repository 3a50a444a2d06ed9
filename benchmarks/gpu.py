"""The same sweeps on a GPU and on every core of its machine: their times, and whether the results agree."""

import json
import os
import statistics
import tempfile

from common import FEATC, print_header, print_row, time_command

SWEEPS = (
    "turkish past",
    "turkish past_classic",
    "turkish past_classic --seeds 1..10",
    "polish_classical nettalk",
)

with tempfile.TemporaryDirectory() as cache:
    print_header(
        "`featc train`",
        "networks",
        *(f"{device} {quantity}" for device in ("GPU", "CPU") for quantity in ("seconds", "accuracy")),
    )
    for sweep in SWEEPS:
        cells = []
        for platforms in ("cuda,cpu", "cpu"):
            environment = os.environ | {"FEATC_CACHE": cache, "JAX_PLATFORMS": platforms}
            (cold, _), (warm, stdout) = (
                time_command([*FEATC, "train", *sweep.split(), "--json"], env=environment) for _ in range(2)
            )
            runs = json.loads(stdout)["runs"]
            cells += [f"{warm:.1f} ({cold:.1f})", f"{statistics.mean(run['test_accuracy'] for run in runs):.4f}"]
        print_row(f"`{sweep}`", f"{len(runs):,}", *cells)
