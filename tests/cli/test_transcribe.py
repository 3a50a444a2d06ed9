"""`featc transcribe`."""

import json

import pytest

import featc


def test_continue_after_failed_line(run_cli):
    text = "\ufeff(Çay), dağ!\r\n\n☃ çay\nğ\n\udcff\n son".encode(errors="surrogateescape")
    result = run_cli("transcribe", "turkish", stdin=text, status=1)
    assert result.out == "(t͡ʃaj), da!\n\n\n\n\n son\n"
    assert "<stdin>:3:1: error: the spelling has no `☃`" in result.err
    assert "<stdin>:5:1: error: this text is not UTF-8" in result.err
    assert run_cli("transcribe", "turkish", "--segments", stdin=text, status=1).out == "t͡ʃ a j ## d a\n\n\n\n\ns o n\n"


def test_number_lines_across_batches(run_cli, monkeypatch):
    monkeypatch.setattr("featc.cli.transcribe.BATCH_SIZE", 64)
    monkeypatch.setattr("featc.pipeline.transcriber.BATCH_SIZE", 64)
    result = run_cli("transcribe", "turkish", stdin="gül\n" * 500 + "☃\n", status=1)
    assert result.out == "ɡyl\n" * 500 + "\n"
    assert "<stdin>:501:1" in result.err
    assert len(json.loads(run_cli("transcribe", "turkish", "--json", stdin="gül\n" * 50).out)) == 50
    with pytest.raises(featc.FeatError, match="<input>:501:1"):
        featc.load("turkish").transcribe(["gül"] * 500 + ["☃"])


@pytest.mark.slow
def test_flush_each_line(start_cli):
    with start_cli("transcribe", "turkish") as process:
        process.stdin.write(b"al\n")
        process.stdin.flush()
        assert process.stdout.readline() == b"al\n"


@pytest.mark.slow
def test_ignore_ascii_locale(start_cli):
    locale = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    assert start_cli("transcribe", "turkish", "İŞ", **locale).communicate() == ("iʃ\n".encode(), b"")
    assert start_cli("transcribe", "turkish", **locale).communicate("İŞ".encode()) == ("iʃ\n".encode(), b"")


def test_trace_and_alignment(run_cli, compile_language):
    compile_language(
        "spelling:\n  x -> k s\n  ng -> ŋ\n  ' -> ∅\nrule prothesis:\n  ∅ -> e / # _ s\nrule idle:\n  p -> b"
    )
    assert run_cli("transcribe", "x.feat", "--align", "Sang, a'x").out == "S:e+s a:a ng:ŋ ## a:a ':∅ x:k+s\n"
    (record,) = json.loads(run_cli("transcribe", "x.feat", "--trace", "--json", "sa").out)
    assert record["phonemes"] == ["e", "s", "a"]
    assert record["trace"][1:] == [
        {"rule": "prothesis", "lines": ["x.feat:7  ∅ -> e / # _ s"], "phonemes": ["e", "s", "a"]}
    ]
    assert "x.feat:7  ∅ -> e / # _ s" in run_cli("transcribe", "x.feat", "--trace", "sa").out


def test_alignment_keeps_silent_word(run_cli):
    assert run_cli("transcribe", "turkish", "--align", "(a ğ o)").out == "a:a # ğ:∅ # o:o\n"
