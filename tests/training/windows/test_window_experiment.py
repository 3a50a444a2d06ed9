"""Training a window network."""

import json
from pathlib import Path

import pytest


@pytest.mark.slow
def test_model_learns_rules(toy, run_cli, write_file):
    result = json.loads(run_cli("train", "x.feat", "t", "--json", "-o", "m", "--plot", "p.png", "--csv", "r.csv").out)
    assert [(item["letters"], item["test_accuracy"] > 0.97) for item in result["runs"]] == [
        ("unary", True),
        ("box", True),
    ]
    assert all(item["noisy"] < item["test_accuracy"] and item["perfect"] > 0.95 for item in result["runs"])
    assert Path("p.png").read_bytes().startswith(b"\x89PNG")
    assert run_cli("transcribe", "m", "Dixad, nanga!").out == "diksat, naŋa!\n"
    assert json.loads(run_cli("eval", "m", write_file("l.tsv", "dad\td a t\nda\tt a\n"), "--json").out)["wer"] == 50
    assert "the model never saw `p`" in run_cli("transcribe", "m", "pa", status=1).err
    assert "x  k s (" in run_cli("train", "x.feat", "t", "--letters", "box").out
