"""A snapshot of each diagnostic of `featc.cli`."""

import shutil
from unittest.mock import Mock

import pytest

from featc import cli
from featc.cli import loading, streams
from tests.helpers import DATA, collect_diagnostics, format_diagnostics


@pytest.mark.slow
@pytest.mark.parametrize("function", ["load_encoder", "load_transcriber"])
def test_task_model(function, snapshot):
    shutil.copy(DATA / "format-2" / "task.safetensors", ".")
    diagnostics = collect_diagnostics(lambda: getattr(loading, function)("task.safetensors"))
    assert format_diagnostics(diagnostics) == snapshot


def test_closed_input(snapshot):
    assert format_diagnostics(collect_diagnostics(streams._ClosedInput().read)) == snapshot


def test_truncated_variants(run_cli, write_file, snapshot):
    write_file("x.feat", "language x extends turkish\nrule r optional:\n  r -> l")
    diagnostics = collect_diagnostics(lambda: run_cli("transcribe", "x.feat", "rara", "--variants", 2))
    assert format_diagnostics(diagnostics) == snapshot


@pytest.mark.parametrize("exception", [OSError("no space left on device"), MemoryError()], ids=["disk", "memory"])
def test_resource_error(exception, run_cli, monkeypatch, snapshot):
    errors = []
    monkeypatch.setattr(cli, "app", Mock(side_effect=exception))
    monkeypatch.setattr(cli, "print_diagnostic", errors.append)
    run_cli("show", status=1)
    assert format_diagnostics(errors[0].diagnostics) == snapshot
