"""No way of distributing or interrupting a sweep changes its results."""

import signal
import socket
import time
from pathlib import Path

import pytest

import featc
from tests.training.helpers import (
    QUICK_OPTIONS,
)

SWEEP_ARGUMENTS = [
    "train",
    "turkish",
    "past",
    "--system",
    "stachowski",
    "--template",
    "cv2",
    "--hidden",
    "8",
    "--no-baselines",
    "--json",
]


def list_checkpoints():
    return list(Path("cache").glob("sweeps/*"))


@pytest.mark.slow
@pytest.mark.parametrize("signal_number", [signal.SIGKILL, signal.SIGINT])
def test_interrupted_sweep_resumes(run_cli, start_cli, monkeypatch, signal_number):
    monkeypatch.setenv("FEATC_CACHE", "cache")
    arguments = [*SWEEP_ARGUMENTS, "--seeds", "1..200"]
    with start_cli(*arguments) as process:
        while process.poll() is None and not any(path.read_bytes().count(b"\n") > 5 for path in list_checkpoints()):
            time.sleep(0.01)
        process.send_signal(signal_number)
        assert [output.strip() for output in process.communicate()] == [b"", b""]
    with list_checkpoints()[0].open("ab") as file:
        file.write(b'\n12345678 [199, [{"system": "stach')
    resumed = run_cli(*arguments)
    assert "continuing an interrupted sweep" in resumed.err
    assert list_checkpoints() == []
    assert resumed.out == run_cli(*arguments).out


@pytest.mark.slow
def test_changed_data_restarts_sweep(monkeypatch, caplog):
    monkeypatch.setenv("FEATC_CACHE", "cache")

    def run_sweep(suffixes, on_results=None):
        data = {"root": ["al", "kal", "ol"], "suffix": suffixes}
        options = {"systems": "patpho", "templates": "cv1", "hidden": 2, "seeds": 1, "baselines": False}
        return featc.train(featc.load("turkish"), "past", data=data, on_results=on_results, **options)

    with pytest.raises(ZeroDivisionError):
        run_sweep(["dı", "dı", "dı"], on_results=lambda results: 1 / 0)
    assert run_sweep(["du", "dı", "du"]).runs[0].test_accuracy == 0
    assert "other data or settings" in caplog.text


@pytest.mark.slow
def test_two_processes_agree_with_one(run_cli, start_cli):
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        cluster_options = ["--coordinator", f"127.0.0.1:{probe.getsockname()[1]}", "--processes", "2"]
    arguments = [*SWEEP_ARGUMENTS, "--seeds", "1..60"]
    processes = [
        start_cli(*arguments, *cluster_options, "--process-id", str(i), FEATC_CACHE=f"host{i}") for i in range(2)
    ]
    outputs = [process.communicate(timeout=200) for process in processes]
    assert [process.returncode for process in processes] == [0, 0], outputs
    assert [out.decode() for out, _ in outputs] == [run_cli(*arguments).out, ""]


@pytest.mark.slow
def test_run_is_independent_of_sweep():
    options = {"templates": ["cv1"], "baselines": False}
    alone = featc.train(featc.load("turkish"), "past", systems=["patpho"], hidden=[9], seeds=[2], **options)
    in_sweep = featc.train(
        featc.load("turkish"), "past", systems=["stachowski", "patpho"], hidden=[5, 9], seeds=[1, 2], **options
    )
    assert alone.runs == in_sweep.runs[-1:]


@pytest.mark.usefixtures("sample_files")
@pytest.mark.slow
@pytest.mark.parametrize(
    "arguments", [["turkish", "past", *QUICK_OPTIONS], ["--lexicon", "wikipron.tsv", "--effort", "0.01"]]
)
def test_train_with_x64(start_cli, arguments):
    process = start_cli("train", *arguments, "-o", "m", JAX_ENABLE_X64="1")
    assert b"Traceback" not in process.communicate()[1]
    assert process.returncode == 0
