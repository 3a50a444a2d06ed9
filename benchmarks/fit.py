"""What `featc fit` does for each system, and reduplication beside the ratings of speakers."""

import argparse
import csv
import json
import tempfile
from pathlib import Path

import numpy as np
from common import FEATC, print_header, print_row, time_command
from scipy.stats import spearmanr

import featc

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("data", type=Path, help="the directory that contains turkish/ and confusions/")
options = parser.parse_args()

with tempfile.TemporaryDirectory() as name:
    directory = Path(name)
    print_header("fitted to `past`", "before", "after", "seconds")
    systems = {f"`{name}`": f"turkish:{name}" for name in featc.load("turkish").feature_systems}
    for seed in (1, 2, 3):
        lines = ["language shuffled extends turkish", "system stachowski extends stachowski:"]
        rng = np.random.default_rng(seed)
        for axis in featc.load("turkish").system().axes:
            values = zip(axis.values, rng.permutation(axis.numbers), strict=True)
            lines.append(f"  axis {axis.name} = " + " ".join(f"{value}:{number}" for value, number in values))
        (directory / f"{seed}.feat").write_text("\n".join(lines))
        systems[f"`stachowski`, shuffle {seed}"] = directory / f"{seed}.feat"
    for label, system in systems.items():
        seconds, stdout = time_command(
            [*FEATC, "fit", system, "past", "-o", directory / "fitted.feat", "--force", "--json"]
        )
        print_row(label, *(f"{score:.3f}" for score in json.loads(stdout)["test_accuracy"].values()), f"{seconds:.0f}")

    print_header("`english_patpho` fitted to", "Spearman before", "after")
    for table in sorted((options.data / "confusions").glob("*.tsv")):
        stdout = time_command(
            [*FEATC, "fit", "english_patpho", "--to", table, "-o", directory / "fitted.feat", "--force", "--json"]
        )[1]
        print_row(table.stem, *(f"{score:.2f}" for score in json.loads(stdout)["spearman"].values()))

results = featc.train(featc.load("turkish"), "reduplication")
with (options.data / "turkish/reduplication-ratings.tsv").open(encoding="utf-8") as file:
    ratings = {
        record["base"]: [float(record[f"mean_{closer}"]) for closer in "pmsr"]
        for record in csv.DictReader(file, delimiter="\t")
    }
votes = dict(zip(results.aggregator.data.words, results.votes("stachowski"), strict=True))
mean_ratings = np.array([ratings[word] for word in votes if word in ratings])
shares = np.array(
    [[counts[closer] / counts.total() for closer in "pmsr"] for word, counts in votes.items() if word in ratings]
)
print_header(
    f"reduplication, {len(mean_ratings)} rated bases", "test accuracy", "speakers' favourite", "Spearman with ratings"
)
for label, accuracy, predicted_shares in [
    ("the seeds' votes", results.scores[0].test, shares),
    ("the same shares for every word", results.majority, np.broadcast_to(shares.mean(axis=0), shares.shape)),
]:
    agreement = np.mean(predicted_shares.argmax(axis=1) == mean_ratings.argmax(axis=1))
    print_row(
        label,
        f"{accuracy:.3f}",
        f"{agreement:.3f}",
        f"{spearmanr(predicted_shares.ravel(), mean_ratings.ravel())[0]:.2f}",
    )
print_row("one-hot", f"{results.one_hot.test:.3f}", "", "")
