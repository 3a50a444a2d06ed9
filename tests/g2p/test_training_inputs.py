"""The validation list of a lexicon model."""

import json

import pytest


@pytest.mark.usefixtures("sample_files")
@pytest.mark.slow
def test_dev_excludes_training_words(run_cli, write_file):
    arguments = ["train", "--lexicon", "wikipron.tsv", "-o", "m", "--effort", "0.01", "--json", "--dev"]
    assert "are training words" in run_cli(*arguments, "wikipron.tsv", status=1).err
    assert (
        json.loads(run_cli(*arguments, write_file("dev.tsv", "Kot\tk ɔ t\nmak\tm a k\n")).out)["validation"]["words"]
        == 1
    )
