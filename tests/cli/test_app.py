"""What all commands share: help, imports, errors and exit statuses."""

import subprocess
import sys

import pytest
import typer.main

from featc import cli
from featc.loader import shipped

COMMANDS = typer.main.get_command(cli.app).commands


@pytest.mark.parametrize("name", COMMANDS)
def test_parameters_have_help(name):
    assert COMMANDS[name].help
    assert [parameter.name for parameter in COMMANDS[name].params if not parameter.help] == []


@pytest.mark.slow
@pytest.mark.parametrize("name", shipped())
def test_check_shipped_language(run_cli, name):
    assert run_cli("check", name).err == ""


@pytest.mark.slow
@pytest.mark.parametrize(
    "arguments", ["--help", "check turkish", "build turkish", "transcribe turkish al", "diff turkish turkish"]
)
def test_command_avoids_heavy_imports(arguments):
    code = "import sys, featc.cli; assert 'numpy' not in sys.modules; "
    code += f"assert featc.cli.run({arguments.split()}) == 0; assert not {{'jax', 'matplotlib'}} & set(sys.modules)"
    if not arguments.startswith("diff"):
        code += "; assert 'scipy' not in sys.modules"
    assert subprocess.run([sys.executable, "-X", "utf8", "-c", code], capture_output=True).returncode == 0


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        ("show turksh", 1, "did you mean `turkish`"),
        ("show turkish:patfo", 1, "did you mean `patpho`"),
        ("show gone.feat", 1, "cannot read `gone.feat`"),
        ("train turkish pats", 1, "did you mean `past`"),
        ("encode turkish al --template cv3", 1, "unknown template `cv3`"),
        ("encode turkish al oku --template cv1", 1, "`oku` does not fit"),
        ("encode turkish ☃al", 1, "<arguments>:1:1: error: the spelling has no `☃`"),
        ("build turkish -o no/such/file", 1, "cannot write"),
        ("train turkish past --hidden x", 2, "not a whole number"),
        ("diff turkish", 2, "Missing argument"),
    ],
)
def test_error_message_and_status(run_cli, arguments, status, message):
    result = run_cli(*arguments.split(), status=status)
    assert message in result.err
    assert result.out == ""


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("train --lexicon l.tsv -o m --hidden 5", "`--lexicon` cannot be combined with `--hidden`"),
        ("train --lexicon l.tsv -o m --csv c --process-id 0", "cannot be combined with `--csv`, `--process-id`"),
        ("train --lexicon l.tsv -o m --seeds 1..3", "`--lexicon` takes one seed, but `--seeds` has 3"),
        ("train --lexicon l.tsv", "`--lexicon` requires `--output`"),
        ("train turkish past --effort 2", "`--effort` requires `--lexicon`"),
        ("train turkish", "expected `LANG TASK`"),
        ("fit turkish past --to t.csv -o x.feat", "`--to` cannot be combined with `TASK`"),
        ("fit turkish -o x.feat", "either `TASK` or `--to` is required"),
        ("diff turkish turkish --words w --metric cosine", "`--words` cannot be combined with `--metric`"),
        ("diff turkish turkish --map p", "--map: expected pairs such as"),
        ("diff turkish turkish --map p=b,p=t", "--map: `p` is mapped twice"),
        ("distance turkish --all-pairs w --neighbours w", "`--all-pairs` cannot be combined with `--neighbours`"),
        ("distance turkish al --pairs a b", "`--pairs` cannot be combined with `WORD`"),
        ("distance turkish al el -o x.npy", "`--output` requires `--all-pairs`"),
        ("distance turkish al el --no-ids", "`--no-ids` requires `--pairs`"),
        ("distance turkish al", "got 1 word"),
        ("encode turkish al -i w", "`WORD` cannot be combined with `--input`"),
        ("encode turkish al --boundaries", "`--boundaries` requires a batch"),
        ("encode turkish al -o x.txt", "expected a .npy, .csv, .npz or .safetensors file, got `x.txt`"),
        ("new x", "one of `--phonemes`, `--inventory`, `--lexicon` and `--data` is required"),
        ("new x --phonemes a --ratings r.tsv", "`--ratings` requires `--data`"),
        ("new x --phonemes p --lexicon l", "`--phonemes` cannot be combined with `--lexicon`"),
        ("query turkish --rules --minimal", "`--rules` cannot be combined with `--minimal`"),
        ("query turkish --minimum", "no such option: --minimum"),
        ("show --csv", "`--csv` requires `LANG`"),
        ("transcribe turkish al -i w", "`TEXT` cannot be combined with `--input`"),
        ("transcribe turkish al --nbest 2", "`--nbest` requires a model"),
        ("transcribe turkish al --nbest 2 --variants 2", "`--nbest` cannot be combined with `--variants`"),
        ("transcribe turkish al --errors mark --variants 2", "`--errors mark` cannot be combined with `--variants`"),
    ],
)
def test_usage_error_names_options(run_cli, arguments, message):
    assert message in run_cli(*arguments.split(), status=2).err
