"""Times every feature through the command line and the Python API, on a small and a large input.

The other scripts here set the heaviest of these beside their peers; `--peers` runs them too, which takes over an hour.
"""

import argparse
import random
import re
import subprocess
import sys
import tempfile
import timeit
from pathlib import Path

from common import FEATC, print_header, print_row, time_command

import featc
from featc.loader import DiskFiles, shipped
from featc.syntax.formatter import format_source

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("data", type=Path, help="the directory that contains lexicons/ and tables/")
parser.add_argument("--words", type=Path, default=Path("/usr/share/dict/polish"))
parser.add_argument("--peers", action="store_true")
parser.add_argument("--peer-python", default="python3", help="an interpreter that has Epitran and PanPhon")
parser.add_argument("--phonetisaurus", default="phonetisaurus")
parser.add_argument("--rscript", default="Rscript", help="an interpreter that has the neuralnet package")
options = parser.parse_args()

with tempfile.TemporaryDirectory() as name:
    directory = Path(name)
    polish, turkish, ipa = map(featc.load, ("polish", "turkish", "ipa"))
    all_words = re.findall(r"(?m)^[a-ząćęłńóśźż]+$", options.words.read_text("utf-8"))
    words = {count: random.Random(2).sample(all_words, count) for count in (100, 3000, 300_000)}
    for count, sample in words.items():
        (directory / str(count)).write_text("\n".join(sample), "utf-8")
    czech = options.data / "lexicons/ces"
    array = directory / "array.npy"
    small_lexicon = directory / "few.tsv"
    small_lexicon.write_bytes(b"".join((czech / "train.tsv").read_bytes().splitlines(keepends=True)[::350]))

    def list_jobs(size):
        """Return each feature's command-line arguments, and the same call in Python if there is one."""
        word_count, pair_count = (100, 100) if size == "small" else (300_000, 3000)
        language = "turkish" if size == "small" else "hungarian"
        lexicon = small_lexicon if size == "small" else czech / "train.tsv"
        source = shipped()[language]
        a, b = ("turkish", "turkish:patpho") if size == "small" else ("ipa", "ipa")
        seeds = range(1, 2 if size == "small" else 51)
        training_options = {"systems": ["stachowski"], "hidden": [10], "seeds": seeds, "baselines": False}
        task = ["turkish:stachowski", "past", "--hidden", 10]
        model = directory / "model.safetensors"
        table = options.data / "tables" / ("panphon-ipa_bases.csv" if size == "small" else "panphon-ipa_all.csv")
        choose = random.Random(2).choice
        stems = directory / f"{size}.txt"
        stem_words = ["".join(map(choose, ("bdgkmst", "aeıioöuü", "klmnrsz"))) for _ in range(word_count)]
        stems.write_text("\n".join(stem_words), "utf-8")
        vectors = polish.system().vectors[polish.ids(words[pair_count])]
        references = polish.transcribe_text(words[pair_count], stress=True)
        reference_path = directory / f"{size}.ipa"
        reference_path.write_text("\n".join(references), "utf-8")
        hypotheses = polish.transcribe_text(words[pair_count][::-1])
        (directory / f"{size}.hypothesis").write_text("\n".join(hypotheses), "utf-8")
        batch = directory / "batch.npz"
        holdout_options = {"systems": ["binary"], "seeds": seeds[:5], "baselines": False}
        return {
            "check": (["check", language], lambda: DiskFiles().compile_file(source)),
            "build": (["build", language, "-o", directory / "built.safetensors"], None),
            "fmt": (["fmt", "--check", source], lambda: format_source(source.read_text("utf-8"), "")),
            "transcribe": (
                ["transcribe", "polish", "-i", directory / str(word_count)],
                lambda: polish.transcribe(words[word_count]),
            ),
            "transcribe --stress": (
                ["transcribe", "polish", "--stress", "-i", directory / str(word_count)],
                lambda: polish.transcribe(words[word_count], stress=True),
            ),
            "derive": (
                ["derive", "polish", *words[100][: pair_count // 30]],
                lambda: featc.derive(polish, words[100][: pair_count // 30]),
            ),
            "dictionary": (
                ["dictionary", "polish", directory / str(word_count)],
                lambda: featc.dictionary(polish, words[word_count]),
            ),
            "eval": (["eval", "czech", lexicon], lambda: featc.evaluate(featc.load("czech"), lexicon)),
            "encode": (
                ["encode", "polish", "-i", directory / str(pair_count), "-o", array],
                lambda: polish.ids(words[pair_count]),
            ),
            "encode --boundaries": (
                ["encode", "polish", "-i", directory / str(word_count), "--boundaries", "-o", batch],
                lambda: polish.encode(words[word_count], boundaries=True),
            ),
            "encode ipa": (["encode", "ipa", "-i", reference_path, "-o", batch], lambda: ipa.encode(references)),
            "decode": (["decode", "polish", array], lambda: polish.system().decode(vectors)),
            "diff": (["diff", a, b], lambda: featc.diff(*[featc.load(a).system()] * 2)),
            "diff --words": (["diff", "polish", "polish_classical", "--words", directory / str(pair_count)], None),
            "query": (["query", language], None),
            "distance": (
                ["distance", "polish", "--all-pairs", directory / str(pair_count), "-o", array],
                lambda: featc.all_pairs(polish.system(), polish.ids(words[pair_count])),
            ),
            "distance --pairs": (
                ["distance", "ipa", "--pairs", reference_path, directory / f"{size}.hypothesis"],
                lambda: featc.error_rates(ipa, references, hypotheses),
            ),
            "show --html": (["show", language, "--html", directory / "page.html"], None),
            "new": (["new", "x", "--lexicon", lexicon, "-o", directory / "x.feat", "--force"], None),
            "import": (["import", "panphon", table, "-o", directory / "x.feat", "--force"], None),
            "train": (
                ["train", *task, "--seeds", f"1..{seeds[-1]}", "--no-baselines", "-o", model],
                lambda: featc.train(turkish, "past", **training_options),
            ),
            "train, holdout": (
                ["train", "turkish:binary", "unseen", "--seeds", f"1..{min(5, seeds[-1])}", "--no-baselines"],
                lambda: featc.train(turkish, "unseen", **holdout_options),
            ),
            "predict": (["predict", model, "-i", stems], lambda: featc.load_model(model).predict(stem_words)),
            "fit": (["fit", *task, "--seeds", f"1..{seeds[-1]}", "-o", directory / "fitted.feat", "--force"], None),
        }

    def time_job(arguments, call):
        """Return the faster of two runs, so that the cache is warm, of the command and of the Python call."""
        process = time_command([*FEATC, *arguments], 2, stderr=subprocess.DEVNULL)[0]
        return f"{process:.2f}", f"{min(timeit.repeat(call, number=1, repeat=2)):.3f}" if call else ""

    print_header("seconds", "command, small", "Python, small", "command, large", "Python, large")
    for (feature, small), large in zip(list_jobs("small").items(), list_jobs("large").values(), strict=True):
        print_row(f"`{feature}`", *time_job(*small), *time_job(*large))

peer_python = ["--peer-python", options.peer_python]
word_list = ["--words", options.words]
peer_scripts = {
    "sweep": [options.data, "--rscript", options.rscript],
    "transcribe": [options.data, *peer_python, *word_list],
    "calls": [options.data, *peer_python, *word_list],
    "text": [options.data],
    "rules": [],
    "ipa": [options.data, *peer_python],
    "null_tasks": [],
    "lexicon": [options.data, "--phonetisaurus", options.phonetisaurus],
    "distance": [*peer_python, *word_list],
    "authoring": [options.data, *peer_python],
    "fit": [options.data],
}
for script, arguments in peer_scripts.items() if options.peers else ():
    subprocess.run([sys.executable, Path(__file__).with_name(f"{script}.py"), *arguments], check=True)
