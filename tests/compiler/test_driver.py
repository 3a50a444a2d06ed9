"""Whole source files: those that must compile, and those that must not."""

import re
import unicodedata

import pytest

import featc
from featc.compiler import compile_source
from tests.compiler.helpers import (
    PROSODY_DATA,
    transcribe_text,
)
from tests.helpers import DATA


@pytest.mark.parametrize("path", sorted(DATA.glob("accepted/*.feat")), ids=lambda path: path.stem)
def test_accepted_files_pass(run_cli, path):
    assert re.search(r"ok, [1-9][0-9]* tests? passed", run_cli("check", path).out)


@pytest.mark.parametrize("path", sorted(DATA.glob("refused/*.feat")), ids=lambda path: path.stem)
def test_refused_files_fail_at_line(run_cli, path):
    expected = re.findall(r"\d+", re.match(r"% errors? at lines? ([\d and]+)", path.read_text("utf-8"))[1])
    assert re.findall(r"(?m)^\S+:(\d+):\d+: error", run_cli("check", path, status=1).err) == expected


@pytest.mark.parametrize(
    "change",
    [
        lambda text: "\ufeff" + text,
        lambda text: text.replace("\n", "\r\n"),
        lambda text: text.replace("  ", "\t"),
        lambda text: unicodedata.normalize("NFD", text),
        lambda text: text.replace("->", "→").rstrip(),
        lambda text: text.replace("{a e i u ü", "{a e, % the comma carries the line on\n\ni u ü"),
    ],
)
def test_file_format_is_irrelevant(write_file, change):
    source = (DATA / "accepted" / "base.feat").read_text("utf-8")
    assert transcribe_text(featc.load(write_file("x.feat", change(source).encode())), "Dün, sızı") == "d y n ## s ɯ z ɯ"


@pytest.mark.parametrize("path", sorted(PROSODY_DATA.glob("*.feat")), ids=lambda path: path.stem)
def test_prosody_files_survive_build(run_cli, path):
    printed = run_cli("check", path)
    assert re.search(r"ok, [1-9][0-9]* tests? passed", printed.out)
    run_cli("build", path, "-o", "built.safetensors")
    source = featc.load(path)
    built = featc.load("built.safetensors")
    forms = [f"{first} a {second} a" for first in source.phonemes for second in source.phonemes]
    assert built.transcribe(forms, spelled=False) == source.transcribe(forms, spelled=False)


def test_quick_fix_compiles():
    source = 'language x\nsystem s:\n  binary long\n  "a:" = [+long]\nspelling:\n  a -> aː\n'
    (error,) = compile_source(source, "x.feat", None).diagnostics
    assert not compile_source(source.replace("aː", error.fix), "x.feat", None).failed
