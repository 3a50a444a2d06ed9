"""The guard on output files, and the removal of temporary files."""

import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import featc
from tests.helpers import DATA

COMMANDS = [
    "encode turkish al -o out.npy",
    "encode turkish al -o out.csv",
    "encode turkish al -o out.npz",
    "encode turkish al -o out.safetensors",
    "distance turkish --all-pairs words.txt -o out.npy",
    "distance turkish --all-pairs words.txt -o out.csv",
    "show turkish --view tree --plot out.svg",
    "diff turkish turkish:patpho --view scatter --plot out.png",
]


WRITER = """
import signal, sys
from pathlib import Path
from featc.io.outputs import open_output

signal.signal(signal.SIGHUP, getattr(signal, sys.argv[1]))
with open_output(Path("out.npy"), "array", force=True) as file:
    file.write(b"new")
    print(flush=True)
    sys.stdin.read()
"""


QUICK_OPTIONS = ["--system", "binary", "--template", "cv2", "--hidden", "8", "--seeds", "1", "--no-baselines"]


@pytest.fixture
def project(write_file):
    write_file("past.csv", "root,suffix\nal,dı\ngel,di\nol,du\ngör,dü\n")
    write_file("loans.tsv", "tv\tt e v e\n")
    write_file("parent.feat", 'language parent extends turkish\nexceptions "loans.tsv"')
    write_file("mine.feat", 'language mine extends parent\ntask t:\n  data "past.csv"\n  predict suffix from root')
    Path("link.csv").symlink_to("past.csv")
    featc.load("mine.feat")  # the guard must hold when the language comes from the cache too


@pytest.mark.usefixtures("sample_files")
@pytest.mark.parametrize(
    "command",
    [
        "train mine.feat t --csv past.csv",
        "train mine.feat t --csv link.csv",
        "train mine.feat t -o parent.feat",
        "train mine.feat t -o loans.tsv",
        "build mine.feat -o loans.tsv",
        "show mine.feat:binary --html mine.feat",
        "diff mine.feat turkish --html parent.feat",
        "fit mine.feat t -o parent.feat --force",
        "encode turkish -i past.csv -o past.csv",
        "distance mine.feat --all-pairs two.tsv -o past.csv",
        "new x --lexicon loans.tsv -o loans.tsv --force",
    ],
)
@pytest.mark.slow
def test_refuse_input_as_output(run_cli, project, command):
    output = Path(command.removesuffix(" --force").split()[-1])
    before = output.read_bytes()
    assert "is an input" in run_cli(*command.split(), status=1).err
    assert output.read_bytes() == before


@pytest.mark.parametrize("version", [1, 2])
@pytest.mark.slow
def test_replace_copied_build(run_cli, version):
    shutil.copyfile(DATA / f"format-{version}" / "language.safetensors", "turkish.safetensors")
    run_cli("build", "turkish")
    assert featc.load("turkish.safetensors").name == "turkish"


@pytest.mark.usefixtures("sample_files")
@pytest.mark.slow
def test_replace_only_same_kind(run_cli, project, write_file):
    run_cli("train", "mine.feat", "t", *QUICK_OPTIONS, "-o", "mine.safetensors", "--csv", "runs.csv")
    run_cli("train", "mine.feat", "t", *QUICK_OPTIONS, "-o", "mine.safetensors", "--csv", "runs.csv")
    run_cli("build", "mine.feat", "-o", "built.bin")
    write_file("other.feat", "language other extends turkish\n")
    before = {path: path.read_bytes() for path in Path().iterdir() if path.is_file()}
    assert "holds featc's model" in run_cli("build", "mine.feat", status=1).err
    assert "is an input" in run_cli("build", "built.bin", "-o", "built.bin", status=1).err
    assert "is not replaced" in run_cli("build", "mine.feat", "-o", "other.feat", status=1).err
    assert "--force" in run_cli("fit", "mine.feat", "t", "-o", "other.feat", status=1).err
    assert "is not replaced" in run_cli("encode", "turkish", "al", "-o", "runs.csv", status=1).err
    assert "is not replaced" in run_cli("encode", "turkish", "al", "-o", "tags.csv", status=1).err
    assert "--force" in run_cli("new", "x", "--phonemes", "a", "-o", "tags.csv", status=1).err
    assert "two outputs" in run_cli("train", "mine.feat", "t", "--csv", "x", "-o", "x", status=1).err
    with pytest.raises(featc.FeatError, match="is not replaced"):
        featc.save_model(featc.load_model("mine.safetensors"), "other.feat")
    assert before == {path: path.read_bytes() for path in Path().iterdir() if path.is_file()}
    run_cli("new", "other", "--phonemes", "a", "--force")


@pytest.mark.usefixtures("sample_files")
@pytest.mark.parametrize(
    "command",
    [
        "build turkish",
        "encode turkish al -o x.csv",
        "encode turkish al -o x.npy",
        "distance turkish --all-pairs two.tsv -o x.csv",
        "show turkish --view tree --plot x.svg --html x.html",
    ],
)
@pytest.mark.slow
def test_replace_previous_output(run_cli, command):
    assert run_cli(*command.split()).out == run_cli(*command.split()).out


@pytest.mark.slow
@pytest.mark.parametrize("command", COMMANDS)
def test_protect_modified_output(run_cli, write_file, command):
    write_file("words.txt", "al\nel\n")
    arguments = command.split()
    output = Path(arguments[-1])
    run_cli(*arguments)
    run_cli(*arguments)
    modified = output.read_bytes() + b"\n"
    output.write_bytes(modified)
    assert "--force" in run_cli(*arguments, status=1).err
    assert output.read_bytes() == modified
    run_cli(*arguments, "--force")
    assert output.read_bytes() != modified


@pytest.mark.parametrize("has_attributes", [True, False])
def test_protect_foreign_array(run_cli, monkeypatch, has_attributes):
    if not has_attributes:
        monkeypatch.delattr(os, "setxattr", raising=False)
    arguments = ["encode", "turkish", "al", "-o", "mine.npy"]
    np.save("mine.npy", [1, 2])
    run_cli(*arguments, status=1)
    assert np.load("mine.npy").tolist() == [1, 2]
    run_cli(*arguments, "--force")
    run_cli(*arguments)
    np.save("mine.npy", [3])
    run_cli(*arguments, status=1)


@pytest.mark.parametrize("option", ["-o", "--csv", "--plot", "--html"])
def test_refuse_before_training(run_cli, write_file, monkeypatch, option):
    monkeypatch.setattr(featc, "train", None)
    assert "--force" in run_cli("train", "turkish", "past", option, write_file("mine.png", b"\x89PNG"), status=1).err


@pytest.mark.slow
def test_force_training_outputs(run_cli, write_file):
    outputs = {"-o": "mine.model", "--csv": "mine.csv", "--plot": "mine.svg", "--html": "mine.html"}
    arguments = ["--system", "patpho", "--template", "cv1", "--hidden", "2", "--seeds", "1", "--no-baselines"]
    for option, name in outputs.items():
        arguments += [option, write_file(name, "mine")]
    run_cli("train", "turkish", "past", *arguments, "--force")
    assert all(Path(name).read_bytes() != b"mine" for name in outputs.values())


def test_force_keeps_input(run_cli, write_file):
    write_file("words.csv", "al\n")
    assert "is an input" in run_cli("encode", "turkish", "-i", "words.csv", "-o", "words.csv", "--force", status=1).err


@pytest.mark.slow
@pytest.mark.parametrize(("function", "name"), [("plot", "mine.png"), ("page", "mine.html")])
def test_force_from_python(write_file, function, name):
    save = getattr(featc, function)
    language = featc.load("turkish")
    with pytest.raises(featc.FeatError, match="force=True"):
        save(language, write_file(name, b"\x89PNG"))
    save(language, name, force=True)
    assert Path(name).read_bytes() != b"\x89PNG"


@pytest.mark.slow
def test_force_build(run_cli, write_file):
    run_cli("build", "turkish", "-o", write_file("mine.bin", "mine"), status=1)
    run_cli("build", "turkish", "-o", "mine.bin", "--force")
    assert featc.load("mine.bin").name == "turkish"
    write_file("x.feat", "language x extends turkish")
    with pytest.raises(featc.FeatError, match="is an input"):
        featc.build("x.feat", "x.feat", force=True)


@pytest.mark.slow
@pytest.mark.skipif(sys.platform == "win32", reason="POSIX signals")
@pytest.mark.parametrize(
    ("name", "hangup_handler", "status", "content"),
    [("SIGTERM", "SIG_DFL", -15, b"old"), ("SIGHUP", "SIG_DFL", -1, b"old"), ("SIGHUP", "SIG_IGN", 0, b"new")],
)
def test_signal_removes_temporary_file(write_file, name, hangup_handler, status, content):
    write_file("out.npy", b"old")
    command = [sys.executable, "-c", WRITER, hangup_handler]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        process.stdout.readline()
        assert len(list(Path().iterdir())) == 2
        process.send_signal(getattr(signal, name))
    assert process.returncode == status
    assert {path.name: path.read_bytes() for path in Path().iterdir()} == {"out.npy": content}
