"""The cache of compiled languages."""

import os
from pathlib import Path

import pytest
from safetensors.numpy import load_file

import featc
from featc import limits, loader
from featc.storage import cache


@pytest.fixture
def compiled_files(monkeypatch):
    """Uses an empty cache, and records the name of each file that is compiled."""
    names = []
    compile_file = loader.DiskFiles.compile_file

    def record_and_compile(files, path, **options):
        names.append(path.name)
        return compile_file(files, path, **options)

    monkeypatch.setattr(loader.DiskFiles, "compile_file", record_and_compile)
    monkeypatch.setenv("FEATC_CACHE", "cache")
    return names


@pytest.mark.slow
def test_invalidate_on_dependency_change(write_file, compiled_files):
    def transcribe_word():
        return "".join(featc.load("x.feat").transcribe(["it"])[0])

    write_file("words.tsv", "at\ta t\n")
    write_file("x.feat", 'language x extends turkish\nexceptions "words.tsv"')
    assert [transcribe_word(), transcribe_word()] == ["it", "it"]
    assert compiled_files == ["x.feat"]
    write_file("turkish.feat", "language mine extends turkish\nrule r:\n  t -> d")
    assert transcribe_word() == "id"
    write_file("words.tsv", "it\te t\n")
    assert transcribe_word() == "ed"


@pytest.mark.parametrize(
    ("edited_file", "compilation_count"),
    [("package/compiler/rules/x.py", 2), ("package/loader.py", 2), ("grammars/feat.lark", 2), ("package/cli/x.py", 1)],
)
@pytest.mark.slow
def test_invalidate_on_code_change(edited_file, compilation_count, compiled_files, monkeypatch):
    for directory in ("package/compiler/rules", "package/cli", "grammars"):
        Path(directory).mkdir(parents=True)
    Path(edited_file).write_text("old")
    os.utime(edited_file, (0, 0))
    monkeypatch.setattr(cache, "_CODE_DIRECTORIES", (Path("package"), Path("grammars")))
    # Each load computes the version again, as a new process would.
    monkeypatch.setattr(cache, "_compute_code_version", cache._compute_code_version.__wrapped__)
    featc.load("turkish")
    Path(edited_file).write_text("new")
    featc.load("turkish")
    assert len(compiled_files) == compilation_count


def test_code_version_covers_grammar():
    names = {Path(path).name for directory in cache._CODE_DIRECTORIES for path, *_ in cache._scan_code(directory)}
    assert {"feat.lark", "loader.py", "parser.py"} <= names


def test_evict_least_recently_loaded(write_file, compiled_files, monkeypatch):
    monkeypatch.setattr(limits, "MAX_CACHE_ENTRIES", 2)
    for name in "abacab":
        featc.load(write_file(f"{name}.feat", f"language {name}\nsystem s:\n  binary voice\n  p = [-voice]\n"))
        # File systems round modification times, so each step makes all entries a minute older.
        for entry in Path("cache/languages").iterdir():
            os.utime(entry, (0, entry.stat().st_mtime - 60))
    assert compiled_files == ["a.feat", "b.feat", "c.feat", "b.feat"]


def test_recover_from_unusable_cache(write_file, monkeypatch):
    monkeypatch.setenv("FEATC_CACHE", "cache")
    featc.load("turkish")
    (entry,) = Path("cache").rglob("*.safetensors")
    entry.write_bytes(entry.read_bytes()[:-9])
    assert featc.load("turkish").name == "turkish"
    assert load_file(entry)
    monkeypatch.setenv("FEATC_CACHE", write_file("a-file", ""))
    assert featc.load("turkish").name == "turkish"


@pytest.mark.slow
def test_share_between_processes(start_cli):
    processes = [start_cli("transcribe", "turkish", "al", FEATC_CACHE="shared") for _ in range(3)]
    assert [process.communicate() for process in processes] == [(b"al\n", b"")] * 3
