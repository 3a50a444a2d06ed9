"""A snapshot of each error about a stored file."""

import json

import numpy as np
import pytest
from safetensors.numpy import save

import featc
from featc.storage import container
from tests.helpers import collect_diagnostics, format_diagnostics


def make_file(**record):
    return save({}, {"featc": json.dumps(record)})


FILES = {
    "foreign": save({"x": np.ones(3)}),
    "newer": make_file(format_version=8),
    "truncated": make_file(format_version=1)[:-5],
    "checksum": make_file(format_version=1, content={}, sha256="0"),
    "record": make_file(format_version=7, kind="language", content={}, sha256=container._compute_checksum({}, {})),
}


@pytest.mark.parametrize("name", FILES)
def test_diagnostic(name, write_file, snapshot, monkeypatch):
    monkeypatch.setattr(container, "FORMAT_VERSION", 7)
    path = write_file("x.safetensors", FILES[name])
    assert format_diagnostics(collect_diagnostics(lambda: featc.load(path))) == snapshot
