"""The file format: reproducibility, and the detection of damage."""

import json
import random
import shutil
from contextlib import suppress
from pathlib import Path

import numpy as np
import pytest
from safetensors import safe_open
from safetensors.numpy import save_file

import featc
from featc.io.outputs import open_atomic
from featc.models import SCHEMAS
from featc.storage.container import compute_fingerprint
from featc.storage.language import LANGUAGE
from tests.helpers import DATA


@pytest.mark.slow
def test_build_is_reproducible(run_cli, start_cli):
    run_cli("build", "turkish")
    shutil.copytree(featc.shipped()["turkish"].parent, "copy")
    start_cli("build", "copy/turkish.feat", "-o", "again", PYTHONHASHSEED="7").communicate()
    assert Path("turkish.safetensors").read_bytes() == Path("again").read_bytes()
    assert featc.load("again").transcribe(["gördü"]) == [("ɡ", "ø", "r", "d", "y")]


def test_read_without_featc(run_cli):
    run_cli("build", "turkish", "-o", "t.safetensors")
    with safe_open("t.safetensors", "np") as file:
        record = json.loads(file.metadata()["featc"])
        vectors = file.get_tensor("feature_systems/stachowski/vectors")
    assert record["format_version"] == 4
    assert vectors[record["content"]["symbols"]["plain"].index("f")].tolist() == [1, 3, 1]


def make_float8_file():
    """Return a file with a tensor of a type that NumPy lacks."""
    tensor = {"dtype": "F8_E4M3", "shape": [1], "data_offsets": [0, 1]}
    header = json.dumps({"__metadata__": {"featc": '{"format_version": 1}'}, "x": tensor}).encode()
    return len(header).to_bytes(8, "little") + header + b"0"


@pytest.mark.parametrize(
    ("corrupt", "message"),
    [
        (lambda data: data[: len(data) // 2], "damaged"),
        (lambda data: b"", "damaged"),
        (lambda data: make_float8_file(), "damaged"),
        (lambda data: data[:-5] + bytes([data[-5] ^ 1]) + data[-4:], "checksum"),
        (lambda data: data.replace(b"labial", b"labiol"), "checksum"),
        (lambda data: data.replace(b'format_version\\": 4', b'format_version\\": 5'), "newer format 5"),
    ],
)
def test_refuse_corrupt_file(run_cli, write_file, corrupt, message):
    write_file("bad.safetensors", corrupt(featc.build(featc.load("turkish")).read_bytes()))
    error = run_cli("show", "bad.safetensors", status=1).err
    assert error.startswith("bad.safetensors: error")
    assert message in error


def test_refuse_foreign_file(run_cli):
    save_file({"x": np.ones(3)}, "other.safetensors")
    assert "not one of featc's" in run_cli("show", "other.safetensors", status=1).err


def test_failed_write_keeps_old_file(write_file):
    write_file("file", "old")
    with pytest.raises(featc.FeatError, match="no space"), open_atomic(Path("file")) as file:
        file.write(b"new")
        raise OSError(28, "No space left on device")
    assert [(path.name, path.read_text()) for path in Path().iterdir()] == [("file", "old")]


@pytest.mark.parametrize("name", ["language", "lexicon", "window"])
def test_changed_byte_is_refused_or_harmless(name, write_file):
    original = (DATA / f"format-1/{name}.safetensors").read_bytes()
    header_length = int.from_bytes(original[:8], "little")
    rng = random.Random(1)
    load = featc.load if name == "language" else featc.load_model
    schema = LANGUAGE if name == "language" else SCHEMAS[f"{name} model"]
    expected = compute_fingerprint(schema, load(write_file("x.safetensors", original)))
    for _ in range(60):
        offset = rng.randrange(rng.choice([100, header_length, len(original)]))
        write_file("x.safetensors", original[:offset] + rng.randbytes(1) + original[offset + 1 :])
        with suppress(featc.FeatError):
            assert compute_fingerprint(schema, load("x.safetensors")) == expected
