"""`featc dictionary`: stress and tone on nuclei, non-speech annotations, and the limit on variants."""

from pathlib import Path

import pytest

import featc


def get_phones(language, word, **options):
    return featc.dictionary(language, [word], **options).text("mfa").strip().split("\t")[-1]


@pytest.mark.parametrize(
    ("word", "expected"), [("prsten", "p ˈr̩ s t ɛ n"), ("vlk", "v ˈl̩ k"), ("sedm", "s ˈɛ d m̩"), ("auto", "ˈa u̯ t o")]
)
def test_stress_joins_nucleus(word, expected):
    assert get_phones(featc.load("czech"), word, stress=True) == expected


def test_nucleus_ignores_ipa_class():
    language = featc.compile(
        "language x\nsystem s:\n  phonemes p r u a from ipa\n"
        "syllables:\n  onset {p, p u}\n  nucleus {a r}\n  stress\n"
        "spelling:\n  {p r u a} -> {p r u a}\n  á -> ˈ a\n  ŕ -> ˈ r"
    )
    assert get_phones(language, "puá") == "p u ˈa"
    assert get_phones(language, "pŕpa") == "p ˈr p a"


def test_marks_use_ipa_nuclei():
    language = featc.compile(
        "language x\nsystem s:\n  phonemes p r̩ a from ipa\nmarks ˈ +\n"
        "spelling:\n  {p r a} -> {p r̩ a}\n  b -> ˈ p\n  x -> +"
    )
    assert get_phones(language, "brxpa") == "p ˈr̩ p a"


def test_digit_phoneme_stays_separate():
    language = featc.compile("language x\nsystem s:\n  binary f\n  a = [+f]\n  9 = [-f]\nspelling:\n  {a o} -> {a 9}")
    assert get_phones(language, "ao") == "a 9"


@pytest.mark.parametrize(("word", "tone"), [("ma", "˧˧"), ("mã", "˦ˀ˥"), ("mạ", "˧˨")])
def test_tone_joins_nucleus(word, tone):
    onset, nucleus = get_phones(featc.load("vietnamese"), word).split()
    assert onset == "m"
    assert nucleus.startswith("aː" + tone)


def test_declared_tone_joins_nucleus():
    language = featc.compile(
        "language x\nsystem s:\n  phonemes p a from ipa\nsyllables:\n  onset p\n  nucleus a\n  tones ˧˨ʔ\n"
        "spelling:\n  p -> p\n  a -> a ˧˨ʔ"
    )
    assert get_phones(language, "pap") == "p a˧˨ʔ p"


@pytest.mark.parametrize(
    ("format", "expected"),
    [
        ("tsv", "[laughter]\tspn\nkot\tk ɔ t\n!SIL\tsil\n"),
        ("mfa", "[laughter]\t1.0000\tspn\nkot\t1.0000\tk ɔ t\n!SIL\t1.0000\tsil\n"),
        ("kaldi", "[laughter] 1.0000 spn\nkot 1.0000 k ɔ t\n!SIL 1.0000 sil\n"),
        ("cmudict", "[laughter] +SPN+\nkot k ɔ t\n!SIL SIL\n"),
    ],
)
def test_annotations_get_noise_phones(run_cli, format, expected):
    run_cli("dictionary", "polish", "-", "--format", format, "-o", "out", stdin="[laughter]\nkot\n!SIL\n")
    assert Path("out").read_text("utf-8") == expected


def test_annotation_kinds():
    expected = {"<unk>": "spn", "{LG}": "spn", "(cough)": "spn", "++UM++": "spn", "{SL}": "sil", "<sil>": "sil"}
    rows = featc.dictionary(featc.load("polish"), list(expected)).rows()
    assert {row["word"]: row["phones"] for row in rows} == expected


def test_reserved_words_are_omitted(run_cli):
    result = run_cli("dictionary", "polish", "-", "--format", "kaldi", stdin="<s>\n</s>\n<eps>\n<unk>\n")
    assert result.out == "<unk> 1.0000 spn\n"
    assert "`<s>`, `</s>`, `<eps>`" in result.err


def test_variant_limit_is_reported(run_cli, write_file):
    write_file("x.feat", "language x extends turkish\nrule r optional:\n  r -> l")
    word = "ra" * 8  # 2 ** 8 variants
    result = run_cli("dictionary", "x.feat", "-", stdin=f"{word}\nrara\n")
    assert len(result.out.splitlines()) == 100 + 4
    assert f"`{word}`: stopped at the limit, after 100 variants" in result.err
    assert result.err.count("limit") == 1
    assert run_cli("dictionary", "x.feat", "-", "--variants", 5, stdin=word).err == ""
