"""The import of orthography profiles."""

import pytest

import featc


def test_import_anchored_graphemes(run_cli, write_file):
    write_file("p.tsv", "Grapheme\tIPA\n^\tNULL\n$\tNULL\na\ta\nu\tu\n^u\tw\nua\to\nh\tx\nh$\tNULL\nx\tk s +\n")
    run_cli("import", "profile", "p.tsv")
    assert run_cli("transcribe", "p.feat", "--segments", "uahua xah").out == "w a x o # k s + a\n"


def test_profile_resolves_slashes(write_file):
    path = write_file("p.tsv", "Grapheme\tIPA\na\ta\ná\tá/a\nj\tJ/dʒ\nb\tb\nh\th/∅\n")
    language = featc.import_language("profile", path).language
    assert language.transcribe(["jábah"]) == [("dʒ", "a", "b", "a")]
    assert sorted(language.phonemes) == ["a", "b", "dʒ"]


@pytest.mark.usefixtures("sample_files")
def test_import_profiles(run_cli):
    assert "profile-space.tsv:5:1: warning" in run_cli("import", "profile", "profile-space.tsv").err
    assert run_cli("transcribe", "profile-space.feat", "--segments", "kat ta").out == "k a t # t a\n"
    run_cli("import", "profile", "profile-ctx.tsv")
    assert run_cli("transcribe", "profile-ctx.feat", "anka").out == "aŋka\n"
    assert "no spelling line matches `n`" in run_cli("transcribe", "profile-ctx.feat", "ana", status=1).err
    run_cli("import", "profile", "profile-freq.tsv")
    assert run_cli("transcribe", "profile-freq.feat", "ka").out == "ka\n"
