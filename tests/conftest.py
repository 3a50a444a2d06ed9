"""Fixtures that all tests share."""

import io
import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path
from textwrap import dedent
from types import SimpleNamespace

import pytest
from hypothesis import settings

import featc
from featc import cli
from tests.helpers import BASE, DATA

settings.register_profile("seeded", derandomize=True, database=None, deadline=None, max_examples=40)
settings.load_profile("seeded")
os.environ["JAX_NUMPY_RANK_PROMOTION"] = "raise"
os.environ["JAX_PLATFORMS"] = "cpu"
# A shell starts a background job with SIGINT ignored, which child processes would inherit.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(scope="session", autouse=True)
def cache(tmp_path_factory):
    directory = tmp_path_factory.mktemp("cache")
    os.environ["FEATC_CACHE"] = str(directory)
    return directory


@pytest.fixture(autouse=True)
def working_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def sample_files(tmp_path):
    """Copies the files that once were misread into the working directory."""
    for directory in (DATA / "faults").iterdir():
        shutil.copytree(directory, tmp_path, dirs_exist_ok=True)


@pytest.fixture
def write_file():
    def write_file(name, text):
        Path(name).write_bytes(text if isinstance(text, bytes) else dedent(text).encode())
        return name

    return write_file


@pytest.fixture
def compile_language(write_file):
    """Compiles declarations that extend the cases' base language, or a whole file."""

    def compile_language(text):
        write_file("base.feat", BASE.read_bytes())
        text = dedent(text)
        return featc.load(
            write_file("x.feat", text if text.lstrip().startswith("language") else f"language x extends base\n{text}")
        )

    return compile_language


@pytest.fixture
def run_cli(capsys, monkeypatch):
    """Calls the command line in this process."""

    def run_cli(*arguments, stdin="", status=0):
        data = stdin.encode() if isinstance(stdin, str) else stdin
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(data)))
        exit_status = cli.run(list(map(str, arguments)))
        out, err = capsys.readouterr()
        assert exit_status == status, err
        return SimpleNamespace(out=out, err=err)

    return run_cli


@pytest.fixture
def start_cli():
    """Starts the command line in a new process."""

    def start_cli(*arguments, **environment):
        pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
        return subprocess.Popen([sys.executable, "-m", "featc", *arguments], env=os.environ | environment, **pipes)

    return start_cli
