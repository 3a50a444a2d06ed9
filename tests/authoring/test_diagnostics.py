"""A snapshot for each diagnostic code of drafts, importers and fits."""

import importlib.util
from pathlib import Path

import pytest

import featc
from featc.authoring.fitting import check_source_file
from featc.diagnostics import emit_diagnostics
from tests.helpers import DATA, collect_diagnostics, format_diagnostics


def draft_language(**arguments):
    emit_diagnostics(featc.new("x", **arguments).notes)


def import_files(kind, files):
    for name, text in files.items():
        Path(name).parent.mkdir(exist_ok=True)
        Path(name).write_text(text, "utf-8")
    emit_diagnostics(featc.import_language(kind, next(iter(files))).notes)


def import_table(text):
    import_files("table", {"t.csv": text})


def import_profile(rows, **files):
    import_files("profile", {"p.tsv": f"Grapheme\tIPA\na\ta\n{rows}", **files})


def import_epitran(mapping, post=""):
    import_files("epitran", {"map/x.csv": "\n".join(["Orth,Phon", *mapping.split()]), "post/x.txt": post})


def extend_built_file():
    Path("x.safetensors").write_bytes((DATA / "format-2" / "language.safetensors").read_bytes())
    check_source_file(Path("x.safetensors"))


CASES = {
    "no-phonemes": lambda: draft_language(phonemes=""),
    "symbols-become-marks": lambda: draft_language(phonemes="a ʰ"),
    "placeholder-features": lambda: draft_language(phonemes="a @"),
    "variant-segment": lambda: draft_language(phonemes="ɡ g"),
    "duplicate-import-entry": lambda: draft_language(phonemes="a a"),
    "no-single-words": lambda: draft_language(lexicon=[("a b", "a b")]),
    "unaligned-rows": lambda: draft_language(lexicon=[("ab", "a b"), ("a b", "a b")]),
    "letters-read-as-ipa": lambda: draft_language(data=[("kat", "kats")]),
    "markdown-line-skipped": lambda: import_table("# Title\nipa,voice\np,-\nb,+\n"),
    "invalid-feature-table": lambda: import_table("p\nb\n"),
    "ambiguous-orientation": lambda: import_table(",first\nsecond,+\n"),
    "non-feature-columns": lambda: import_table("ipa,voice,note\np,-,rare\nb,+,\n"),
    "segments-merged": lambda: import_table("ipa,voice\nb,+\nd,+\n"),
    "segment-renamed": lambda: import_table("ipa,voice\n#,-\nb,+\n"),
    "contour-value": lambda: import_table('ipa,nasal\nb,-\nmb,"+,-"\n'),
    "value-read-as-zero": lambda: import_table("ipa,voice\np,N\nb,+\n"),
    "value-spelling-unified": lambda: import_table("ipa,voice,place\np,-,Lip\nb,+,lip\n"),
    "inconsistent-value": lambda: import_table("ipa,height\ni,1\ne,2\na,low\n"),
    "invalid-profile": lambda: import_files("profile", {"p.tsv": "a\ta\n"}),
    "profile-row-with-space": lambda: import_profile("a b\tb\n"),
    "profile-row-without-segments": lambda: import_profile("b\t\n"),
    "profile-rules-skipped": lambda: import_profile("", **{"p.rules": "a,b"}),
    "invalid-epitran-map": lambda: import_epitran(""),
    "extends-built-file": extend_built_file,
}
# An import from Epitran checks itself on thousands of words, so each case has several notes.
EPITRAN_CASES = {
    "rows": ("a,a t,t˥ x", "no rule"),
    "latin": ("č,t͡ʃ x,ks", ""),
    "jamo": ("ㄱ,k ㅏ,a", ""),
    "marks": ("அ,a க,k", ""),
    "inexpressible": ("a,a t,t", "t -> a / _ (at)+#"),
    "approximated": ("a,a t,t", "t+ -> t / _"),
}


@pytest.mark.parametrize("code", CASES)
def test_diagnostic(code, snapshot):
    diagnostics = collect_diagnostics(CASES[code])
    assert [diagnostic.code for diagnostic in diagnostics] == [code]
    assert format_diagnostics(diagnostics) == snapshot


@pytest.mark.slow
@pytest.mark.parametrize("name", EPITRAN_CASES)
def test_epitran_notes(name, snapshot):
    assert format_diagnostics(collect_diagnostics(lambda: import_epitran(*EPITRAN_CASES[name]))) == snapshot


def test_epitran_not_installed(monkeypatch, snapshot):
    find_spec = importlib.util.find_spec
    monkeypatch.setattr(
        importlib.util, "find_spec", lambda name, *rest: None if name == "epitran" else find_spec(name, *rest)
    )
    assert format_diagnostics(collect_diagnostics(lambda: featc.import_language("epitran", "tur-Latn"))) == snapshot


@pytest.mark.slow
def test_measured_phonemes_skipped(snapshot):
    pairs = [(a, b, j - i) for i, a in enumerate("pbtdkɡθ") for j, b in enumerate("pbtdkɡθ") if i < j]
    diagnostics = collect_diagnostics(lambda: featc.fit(featc.load("turkish"), to=pairs, measure="distance"))
    assert format_diagnostics(diagnostics) == snapshot
