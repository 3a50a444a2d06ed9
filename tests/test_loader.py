"""Identifying, loading, checking and building files."""

import logging
import shutil
from dataclasses import replace
from pathlib import Path

import pytest

import featc
from featc import loader
from tests.helpers import BASE, DATA, collect_diagnostics, format_diagnostics

VERSION_2 = DATA / "format-2"
VARIANT_WARNING = "`g` (U+0067) is read as `ɡ`"


@pytest.fixture
def source_with_warning(write_file):
    write_file("base.feat", BASE.read_bytes())
    write_file("words.tsv", "aga\ta g a\n")
    return write_file("x.feat", 'language x extends base\nlexicon "words.tsv"\n')


@pytest.mark.parametrize(
    ("name", "kind", "expected_type"),
    [
        ("language", "language", "Language"),
        ("task", "task model", "TaskModel"),
        ("window", "window model", "WindowModel"),
        ("lexicon", "lexicon model", "LexiconModel"),
    ],
)
def test_identify_by_content(name, kind, expected_type):
    shutil.copy(VERSION_2 / f"{name}.safetensors", "misnamed.feat")
    assert loader.identify_file("misnamed.feat").kind == kind
    assert isinstance(featc.load("misnamed.feat"), getattr(featc, expected_type))
    assert loader.load_for_systems("misnamed.feat").name == "second"


def test_identify_shipped_source():
    file = loader.identify_file("turkish")
    assert (file.kind, file.path.name) == ("source", "turkish.feat")


def test_every_path_reports_data_warning(source_with_warning):
    text = Path(source_with_warning).read_text("utf-8")
    (warning,) = featc.check(source_with_warning).warnings
    assert VARIANT_WARNING in warning.message
    assert featc.check(text=text, name="x.feat").warnings == [warning]
    assert collect_diagnostics(lambda: featc.check(source_with_warning)) == []
    assert collect_diagnostics(lambda: featc.load(source_with_warning)) == [warning]
    assert collect_diagnostics(lambda: featc.load(source_with_warning)) == [warning]
    assert collect_diagnostics(lambda: featc.compile(text, "x.feat")) == [warning]
    assert collect_diagnostics(lambda: featc.build(source_with_warning)) == [warning]


@pytest.mark.parametrize("arguments", [["check", "x.feat"], ["build", "x.feat"], ["transcribe", "x.feat", "aga"]])
def test_commands_print_data_warning_once(arguments, source_with_warning, run_cli):
    assert [run_cli(*arguments).err.count(VARIANT_WARNING) for _ in range(2)] == [1, 1]


def test_load_omits_compiler_warnings(compile_language, caplog):
    with caplog.at_level(logging.WARNING, "featc"):
        compile_language("class Unused = {p t}")
    assert not caplog.records
    assert len(featc.check("x.feat").warnings) == 1


def test_failed_build_keeps_files(run_cli, write_file, compile_language):
    compile_language("tests:\n  a -> a")
    run_cli("build", "x.feat")
    assert "is an input" in run_cli("build", "x.feat", "-o", "base.feat", status=1).err
    write_file("x.feat", "language x extends base\nspelling:\n  a -> e\ntests:\n  a -> a")
    run_cli("build", "x.feat", status=1)
    assert featc.load("x.safetensors").transcribe(["a"]) == [("a",)]


def save_without_language():
    model = featc.load_model("lexicon.safetensors")
    featc.save_model(replace(model, vocabulary=replace(model.vocabulary, language=None)), "bare.model")


FAILING_CALLS = {
    "unknown-language": lambda: featc.load("turkis"),
    "unknown-parent": lambda: featc.compile("language x extends nothing"),
    "shipped-language-shadowed": lambda: loader.locate_source("polish"),
    "not-a-language": lambda: featc.build("task.safetensors"),
    "not-a-model": lambda: featc.load_model("language.safetensors"),
    "model-used-as-language": lambda: loader.load_for_systems("task.safetensors"),
    "model-without-language": lambda: (save_without_language(), loader.load_for_systems("bare.model")),
    "estimator-not-storable": lambda: featc.save_model(
        replace(featc.load("task.safetensors"), estimator=object()), "m"
    ),
}


@pytest.mark.parametrize("name", FAILING_CALLS)
def test_diagnostic(name, write_file, snapshot):
    shutil.copytree(VERSION_2, ".", dirs_exist_ok=True)
    write_file("polish.feat", "")
    assert format_diagnostics(collect_diagnostics(FAILING_CALLS[name])) == snapshot
