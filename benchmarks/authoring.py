"""Starting a language: drafts, imported tables and profiles, and Epitran's languages; and the shipped rules."""

import argparse
import csv
import json
import random
import tempfile
import unicodedata
from pathlib import Path

from common import FEATC, print_header, print_row, time_command

import featc
from featc.authoring.importers.epitran import write_epitran
from featc.authoring.source import SourceBuilder
from featc.io.cldf import parse_segments
from featc.pipeline.transcriber import join_lines
from featc.utils.strings import normalize_nfc

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("data", type=Path, help="the directory that contains lexicons/, tables/ and profiles/")
parser.add_argument("parts", nargs="*", default=["shipped", "draft", "tables", "profile", "epitran"])
parser.add_argument("--peer-python", default="python3", help="an interpreter that has Epitran")
options = parser.parse_args()
LEXICONS = {"spanish": "spa", "czech": "ces", "hungarian": "hun", "finnish": "fin", "georgian": "kat", "hindi": "hin"}


def run_authoring_command(*arguments):
    return time_command([*FEATC, *arguments, "-o", source_path, "--force"], capture_output=True, stdout=None)[0]


def benchmark_shipped_languages():
    print_header("language", "word error on dev")
    for name, code in LEXICONS.items():
        print_row(name, f"{featc.evaluate(featc.load(name), options.data / f'lexicons/{code}/dev.tsv').wer:.2f}")


def benchmark_draft():
    seconds = run_authoring_command("new", "italian", "--lexicon", options.data / "lexicons/ita/train.tsv")
    error = featc.evaluate(featc.load(source_path), options.data / "lexicons/ita/dev.tsv").wer
    print(
        f"\nItalian draft: {error:.1f}% word error, {len(source_path.read_bytes().splitlines())} lines, {seconds:.0f} s"
    )


def benchmark_tables():
    print_header("table", "segments", "seconds to import", "to build")
    for kind, name in (("panphon", "panphon-ipa_all"), ("phoible", "phoible-parameters")):
        seconds = run_authoring_command("import", kind, options.data / f"tables/{name}.csv")
        build_seconds, stdout = time_command(
            [*FEATC, "build", source_path, "-o", source_path.with_suffix(".safetensors"), "--json"]
        )
        print_row(name, len(json.loads(stdout)["phonemes"]), f"{seconds:.0f}", f"{build_seconds:.0f}")


def benchmark_profile():
    run_authoring_command("import", "profile", options.data / "profiles/allenbai-orthography.tsv")
    with (options.data / "profiles/allenbai-forms.csv").open(encoding="utf-8") as file:
        forms = [
            (record["Form"], " ".join(parse_segments(normalize_nfc(record["Segments"]))))
            for record in csv.DictReader(file)
        ]
    transcriptions = featc.load(source_path).pipeline.run(join_lines([form for form, _ in forms])).to_tuples()
    mismatches = [
        (form, segments, phones)
        for (form, segments), phones in zip(forms, transcriptions, strict=True)
        if " ".join(phones) != segments
    ]
    print(
        f"\nBai: {len(forms) - len(mismatches):,} of {len(forms):,} forms have the listed segments",
        *mismatches[:8],
        sep="\n",
    )


# Real words for the maps that have some: the first column of these lists.
REAL_WORDS = {
    "ces-Latn": "lexicons/ces/dev", "fin-Latn": "lexicons/fin/dev", "hin-Deva": "lexicons/hin/dev",
    "hun-Latn": "lexicons/hun/dev", "ita-Latn": "lexicons/ita/dev", "kat-Geor": "lexicons/kat/dev",
    "pol-Latn": "lexicons/pol/dev", "spa-Latn": "lexicons/spa/dev", "spa-Latn-eu": "lexicons/spa/dev",
    "deu-Latn": "prosody/de/dev", "kor-Hang": "prosody/ko/dev", "vie-Latn": "prosody/vi/dev",
    "tur-Latn": "harmony/turkish-genitive", "tur-Latn-bab": "harmony/turkish-genitive",
    "tur-Latn-red": "harmony/turkish-genitive", "fra-Latn": "sigmorphon2021/medium/fre_dev",
    "nld-Latn": "sigmorphon2021/medium/dut_dev", "hrv-Latn": "sigmorphon2021/medium/hbs_latn_dev",
    "srp-Latn": "sigmorphon2021/medium/hbs_latn_dev", "jpn-Hira": "sigmorphon2021/medium/jpn_hira_dev",
    "ron-Latn": "sigmorphon2021/low/rum_train", "lav-Latn": "sigmorphon2021/low/lav_train",
    "slv-Latn": "sigmorphon2021/low/slv_train", "mlt-Latn": "sigmorphon2021/low/mlt_latn_train",
    "cym-Latn": "sigmorphon2021/low/wel_sw_train", "khm-Khmr": "sigmorphon2021/low/khm_train",
}  # fmt: skip
PEER_SCRIPT = """
import functools, json, sys, epitran.simple, panphon
panphon.FeatureTable = functools.cache(panphon.FeatureTable)  # each map would load it again
outputs = {}
for code, words in json.load(sys.stdin).items():
    try:
        outputs[code] = list(map(epitran.simple.SimpleEpitran(code).transliterate, words))
    except Exception:  # a map that Epitran itself cannot load
        pass
print(json.dumps(outputs))
"""


def list_test_words(path):
    if path.stem in REAL_WORDS:
        lines = (options.data / f"{REAL_WORDS[path.stem]}.tsv").read_text("utf-8").splitlines()
        return sorted({word for line in lines if " " not in (word := line.split("\t")[0].lower())})
    with path.open(encoding="utf-8") as file:
        graphemes = [cells[0] for cells in list(csv.reader(file))[1:] if cells and cells[0].strip()]
    rng = random.Random(2027)  # other words than those on which the importer checks itself
    words = ("".join(rng.choices(graphemes, k=rng.randint(2, 9))).lower() for _ in range(2000))
    return [word for word in words if unicodedata.category(word[0])[0] == "L" and " " not in word]


def benchmark_epitran():
    directory = (
        time_command([options.peer_python, "-c", "import epitran; print(epitran.__path__[0])"])[1].decode().strip()
    )
    maps = sorted(Path(directory, "data/map").glob("*.csv"))
    words = {path.stem: list_test_words(path) for path in maps}
    peer_outputs = json.loads(
        time_command([options.peer_python, "-c", PEER_SCRIPT], input=json.dumps(words).encode())[1]
    )
    print_header("code", "listed", "words", "refused", "others that agree", "for example")
    lossless_agreements = []
    for path in (path for path in maps if path.stem in peer_outputs):
        builder = SourceBuilder(["language imported"])
        write_epitran(builder, path)
        losses = [
            note for note in builder.notes if note.code not in ("duplicate-import-entry", "epitran-unmapped-letters")
        ]
        batch = builder.compile().pipeline.run(join_lines(words[path.stem]))
        outputs = batch.format_running_text().decode().split("\n")
        cases = [
            case
            for index, case in enumerate(zip(words[path.stem], outputs, peer_outputs[path.stem], strict=False))
            if index not in batch.failed
        ]
        mismatches = [case for case in cases if case[1] != case[2]]
        agreement = 1 - len(mismatches) / max(1, len(cases))
        if not losses:
            lossless_agreements.append(agreement)
        print_row(path.stem, len(losses), len(batch), len(batch.failed), f"{agreement:.1%}", mismatches[:2])
    print(
        f"\nOf {len(peer_outputs)} maps, {len(lossless_agreements)} list no loss; "
        f"the least agreement among those is {min(lossless_agreements):.2%}"
    )


PARTS = {
    "shipped": benchmark_shipped_languages,
    "draft": benchmark_draft,
    "tables": benchmark_tables,
    "profile": benchmark_profile,
    "epitran": benchmark_epitran,
}

with tempfile.TemporaryDirectory() as directory:
    source_path = Path(directory, "made.feat")
    for part in options.parts:
        PARTS[part]()
