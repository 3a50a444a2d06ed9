"""Dependent features, on rules as textbooks write them. The rules and their expected results are model-written."""

import csv
import re

import pytest

import featc
from featc.compiler import compile_source
from featc.loader import DiskFiles
from tests.helpers import DATA

SPIRANTISATION = "[-sonorant +voice] -> [+continuant] / a _ a"
OWN_SYSTEM = """language own
system s:
  binary voice long tense high
  axis shade = -:0 dark:1 light:2
  node height = high tense
  i = [+high +tense]
  e = []
"""
INVENTORIES = {
    "arabic": "b t tˤ d dˤ k q ʔ d͡ʒ f θ ð ðˤ s sˤ z ʃ χ ʁ ħ ʕ h m n l r j w i u a iː uː aː",
    "english": "p b t d k ɡ t͡ʃ d͡ʒ f v θ ð s z ʃ ʒ h m n ŋ l ɹ j w ʔ i ɪ e ɛ æ ɑ ɔ o ʊ u ʌ ə",
    "german": "p b t d k ɡ p͡f t͡s t͡ʃ f v s z ʃ ʒ ç x ʁ h m n ŋ l j iː yː uː eː øː oː ɛː aː ɪ ʏ ʊ ɛ œ ɔ a ə ɐ",
    "hindi": "p pʰ b bʱ t̪ t̪ʰ d̪ d̪ʱ ʈ ʈʰ ɖ ɖʱ t͡ʃ t͡ʃʰ d͡ʒ d͡ʒʱ k kʰ ɡ ɡʱ f s z ʃ ɦ m n ɳ ŋ ɾ ɽ l ʋ j ɪ ʊ ə iː uː aː",
    "igbo": "p b t d k ɡ kʷ ɡʷ k͡p ɡ͡b t͡ʃ d͡ʒ f v s z ʃ ɣ ɦ m n ɲ ŋ ŋʷ l ɹ j w i ɪ u ʊ e o ɔ a",
    "russian": "p pʲ b bʲ t tʲ d dʲ k kʲ ɡ ɡʲ t͡s t͡ɕ f fʲ v vʲ s sʲ z zʲ ʂ ʐ x xʲ m mʲ n nʲ ɫ lʲ r rʲ j i ɨ u e o a",
}


def read_rows(name):
    with (DATA / "rules" / name).open(encoding="utf-8") as file:
        return [pytest.param(row, id=row["name"]) for row in csv.DictReader(file, delimiter="\t")]


def format_language(phonemes, line, options="", source="ipa:binary"):
    return f"language x\nsystem s:\n  phonemes {phonemes} from {source}\nrule r {options}:\n  {line}\n"


def compile_text(text):
    return compile_source(text, "x.feat", DiskFiles())


def apply_fix(text, fix):
    lines = text.split("\n")
    line = lines[fix.span.line - 1]
    start = fix.span.column - 1
    lines[fix.span.line - 1] = line[:start] + fix.text + line[start + fix.span.length :]
    return "\n".join(lines)


def derive_pairs(language, expected):
    """Return `expected`, such as `aba>aβa`, with the results that `language` gives."""
    words = [pair.partition(">")[0] for pair in expected.split()]
    forms = language.transcribe(words, spelled=False)
    return " ".join(f"{word}>{''.join(form)}" for word, form in zip(words, forms, strict=True))


def assert_results(text, expected):
    compilation = compile_text(text)
    assert not compilation.errors
    assert derive_pairs(compilation.language, expected) == expected


def list_codes(text):
    return [diagnostic.code for diagnostic in compile_text(text).diagnostics]


@pytest.mark.parametrize("row", read_rows("textbook.tsv") + read_rows("more_textbook.tsv"))
def test_apply_textbook_rule(row):
    text = format_language(row["phonemes"], row["rule"])
    compilation = compile_text(text)
    if not compilation.errors:
        assert row["expected"] != "refused"
        assert derive_pairs(compilation.language, row["expected"]) == row["expected"]
        return
    (error,) = compilation.errors
    assert (error.code, row["may_be_refused"]) == ("result-not-phoneme", "yes"), str(error)
    assert error.hint.rpartition("; or ")[2].startswith("make the rule `lenient`")
    if row["expected"] != "refused":
        # The last fix is the one that keeps the inventory.
        fix = error.fixes[-1]
        assert fix.title[1:] in error.hint
        assert_results(apply_fix(text, fix), row["expected"])


@pytest.mark.parametrize(
    ("phonemes", "line", "expected"),
    [
        ("k x ɡ a", "[-sonorant] -> [+voice] / a _", "ax>aɣ ak>aɡ"),
        ("t͡s t d a", "[-sonorant] -> [+voice] / a _", "at͡s>ad͡z"),
        ("e ə ẽ n", "[+syllabic] -> [+nasal] / _ n", "ən>ə̃n"),
        ("kʲ tʲ dʲ a", "[-sonorant] -> [+voice] / a _", "akʲ>aɡʲ"),
        ("pʰ t tʰ a", "[-sonorant] -> [-spread] / a _", "apʰ>ap"),
        ("b a", "b -> [+continuant] / a _", "ab>aβ"),
        ("p t k m n a", "[+nasal] -> [αplace] / _ [-sonorant αplace]", "anka>aŋka"),
    ],
)
def test_fix_adds_missing_phoneme(phonemes, line, expected):
    text = format_language(phonemes, line)
    (error,) = compile_text(text).errors
    assert error.fixes[0].title.endswith("to the phonemes")
    assert_results(apply_fix(text, error.fixes[0]), expected)


@pytest.mark.parametrize(
    ("phonemes", "line", "expected"),
    [
        # Adding `-continuant` for `x` would turn `f` into `b`.
        ("k f x b ɡ v a", "[-sonorant] -> [+voice] / a _ a", "axa>aɡa afa>ava ax>ax"),
        ("f x ɡ v b a", "a [-sonorant] -> $1 [+voice] unless _ #", "axa>aɡa afa>ava ax>ax"),
        ("f x ɡ v b a", "[-sonorant] -> [-αvoice] / _ a [-sonorant αvoice]", "xaf>ɡaf faf>vaf"),
    ],
)
def test_fix_keeps_other_results(phonemes, line, expected):
    text = format_language(phonemes, line)
    (error,) = compile_text(text).errors
    assert_results(apply_fix(text, error.fixes[-1]), expected)


@pytest.mark.parametrize(
    ("name", "line", "expected_pairs", "expected_failures"),
    [
        ("arabic", "[-sonorant +voice] -> [-voice]", "d>t dˤ>tˤ ð>θ z>s ʁ>χ ʕ>ħ", "b d͡ʒ ðˤ"),
        ("arabic", "[+syllabic] -> [-long]", "iː>i uː>u aː>a", ""),
        ("english", "[+coronal +strident] -> [-anterior]", "s>ʃ z>ʒ", ""),
        ("english", "{t d} -> [-anterior]", "t>t͡ʃ d>d͡ʒ", ""),
        ("english", "{p b t d k ɡ} -> [+continuant]", "p>f b>v", "t d k ɡ"),
        ("english", "{f v θ ð ʃ h} -> [-continuant]", "f>p v>b θ>t ð>d ʃ>t͡ʃ", "h"),
        ("german", "[+syllabic +back] -> [-back]", "uː>yː oː>øː ʊ>ʏ ɔ>œ a>ɐ", "aː"),
        ("german", "[+syllabic] -> [-long]", "iː>ɪ yː>ʏ uː>ʊ eː>ɛ øː>œ oː>ɔ ɛː>ɛ aː>a", ""),
        ("german", "[-sonorant] -> [-voice]", "b>p d>t ɡ>k v>f z>s ʒ>ʃ", "ʁ"),
        ("hindi", "[+spread +voice] -> [-spread]", "bʱ>b d̪ʱ>d̪ ɖʱ>ɖ d͡ʒʱ>d͡ʒ ɡʱ>ɡ", "ɦ"),
        ("hindi", "[+spread -voice] -> [+voice]", "pʰ>bʱ t̪ʰ>d̪ʱ ʈʰ>ɖʱ t͡ʃʰ>d͡ʒʱ kʰ>ɡʱ", ""),
        ("igbo", "{b d ɡ ɡʷ ɡ͡b} -> [+nasal]", "b>m d>n ɡ>ŋ ɡʷ>ŋʷ", "ɡ͡b"),
        ("igbo", "{k ɡ ŋ ɣ} -> [+round]", "k>kʷ ɡ>ɡʷ ŋ>ŋʷ", "ɣ"),
        (
            "russian",
            "[-sonorant -voice] -> [+voice]",
            "p>b pʲ>bʲ t>d tʲ>dʲ k>ɡ kʲ>ɡʲ f>v fʲ>vʲ s>z sʲ>zʲ ʂ>ʐ",
            "t͡s t͡ɕ x xʲ",
        ),
        ("russian", "{p t k s m r ʂ t͡s} -> [+high -back]", "p>pʲ t>tʲ k>kʲ s>sʲ m>mʲ r>rʲ", "t͡s ʂ"),
    ],
)
def test_apply_to_whole_inventory(name, line, expected_pairs, expected_failures):
    language = compile_text(format_language(INVENTORIES[name], line, "lenient")).language
    assert set(map(">".join, featc.rule_classes(language).lines[0].pairs)) == set(expected_pairs.split())
    errors = compile_text(format_language(INVENTORIES[name], line)).errors
    failures = [phoneme for error in errors for phoneme in re.findall(r"`(\S+) \[", error.message)]
    assert set(failures) == set(expected_failures.split())


def test_table_lists_tied_phonemes():
    (error,) = compile_text(format_language("t s θ", "t -> [+continuant]")).errors
    assert [row.split() for row in error.details[1:]] == [
        ["t", "[+continuant]", "s", "+delayed-release", "+strident"],
        ["θ", "+delayed-release", "+distributed"],
    ]


@pytest.mark.parametrize("target", ["t", "{p t k}"])
def test_fix_each_tied_phoneme(target):
    text = format_language("p t k ɸ s θ x a", f"{target} -> [+continuant] / a _ a")
    (error,) = compile_text(text).errors
    for fix, expected in zip(error.fixes, ["ata>asa", "ata>aθa"], strict=True):
        assert_results(apply_fix(text, fix), expected)


@pytest.mark.parametrize(
    ("line", "codes"),
    [
        ("dependent αtense on +high", []),
        ("dependent αheight on +high", []),
        ("dependent tense on +high", ["result-not-phoneme"]),
        ("dependent αtense on -high", ["result-not-phoneme"]),
        ("dependent αlax on +high", ["unknown-name"]),
    ],
)
def test_free_copied_value(line, codes):
    rule = "rule r:\n  e -> [αheight] / _ [ɪ αheight]\n"
    text = f"{OWN_SYSTEM}  ɪ = [+high +long]\n  {line}\n{rule}"
    assert list_codes(text)[:1] == codes
    if not codes:
        assert_results(text, "eɪ>iɪ")


def test_omit_distant_fix():
    (error,) = compile_text(format_language("m p ʔ h̃ a", "m -> [αplace] / _ [-sonorant -nasal αplace]")).errors
    assert not error.fixes


def test_import_prenasalised_stop():
    assert_results(format_language("b d ᵐb ⁿd a", "{b d} -> [+nasal prenasalised] / # _"), "bada>ᵐbada")


@pytest.mark.parametrize(
    ("lines", "result", "expected"),
    [
        ("dependent tense on high", "[+high]", "e>i"),
        ("dependent tense on +high", "[+high]", "e>i"),
        ("dependent tense on height", "[+high]", "e>i"),
        ("dependent height on long\n  ɪ = [+high +long]", "[+long]", "e>ɪ"),
        ("dependent tense shade on high\n  ɨ = i [dark]", "[+high]", "e>i"),
        ("dependent tense on -high", "[+high]", None),
        ("dependent high on tense", "[+high]", None),
        # A condition is tested on the phoneme before the change.
        ("dependent tense on high / -high", "[+high]", "e>i"),
        ("dependent tense on high / +high", "[+high]", None),
        ("dependent tense on high / +long\n  dependent tense on high / -voice", "[+high]", "e>i"),
        ("dependent tense on high", "[+high -tense]", None),
        # A dependency is not transitive.
        ("dependent long on high\n  dependent tense on long", "[+high]", None),
        # Neither set of differences contains the other, although one is smaller.
        ("dependent tense long voice on high\n  ɪ = [+high +long +voice]", "[+high]", None),
        ("dependent shade on long\n  a = [+long dark]\n  o = [+long light]", "[+long]", None),
        ("dependent tense on high\n  merge i y", "[+high]", "e>i"),
    ],
)
def test_search_minimal_candidate(lines, result, expected):
    text = f"{OWN_SYSTEM}  {lines}\nrule r:\n  e -> {result}\n"
    if expected:
        assert_results(text, expected)
    else:
        assert list_codes(text) == ["result-not-phoneme"]


@pytest.mark.parametrize(
    "header",
    [
        "language x extends own\n",
        "language x extends own\nsystem s extends s:\n  a = [+long]\n",
        "language x\nsystem s:\n  phonemes i e from own\n",
    ],
)
def test_inherit_dependencies(header, write_file):
    write_file("own.feat", OWN_SYSTEM + "  dependent tense on high\n")
    assert_results(header + "rule r:\n  e -> [+high]\n", "e>i")


def test_edit_invalidates_cached_rule():
    cache = {}
    rule = "rule r:\n  e -> [+high]\n"
    assert compile_source(f"{OWN_SYSTEM}  dependent tense on high\n{rule}", "x.feat", None, cache=cache).language
    assert compile_source(OWN_SYSTEM + rule, "x.feat", None, cache=cache).errors


def test_cached_rule_keeps_warning():
    cache = {}
    text = f"{OWN_SYSTEM}  dependent tense on high\nrule r lenient:\n  e -> [+high]\n"
    first = compile_source(text, "x.feat", None, cache=cache)
    assert cache
    assert compile_source(text, "x.feat", None, cache=cache).warnings == first.warnings != []


def test_new_declares_dependencies():
    text = featc.new("x", phonemes="p t m n b ᵐb β a").text
    assert_results(text + "rule r:\n  {p t} -> [+nasal] / _ m\n", "apma>amma atma>anma")
    assert_results(text + "rule r:\n  b -> [+prenasalised]\n", "ba>ᵐba")
    assert_results(text + "rule r in binary:\n  b -> [+continuant]\n", "ba>βa")


def test_lenient_follows_search():
    text = format_language("b d ɡ β ð a", SPIRANTISATION, "lenient")
    assert_results(text, "aba>aβa ada>aða aɡa>aɡa")
    (warning,) = compile_text(text).warnings
    assert warning.code == "lenient-search"
    assert "`b → β`, `d → ð` through" in warning.message


@pytest.mark.parametrize(
    ("lines", "options", "codes"),
    [
        ("[-sonorant] -> [+continuant]", "lenient", ["ineffective-line"]),
        ("[+voice] -> [+voice]", "", ["ineffective-line"]),
        ("{b d} a -> {b d} $2", "leftward", ["ineffective-line"]),
        ("b -> b / # _\n  b -> d", "", []),
        ("a b -> a b\n  b -> d", "", []),
        ("b d -> $2 $1", "", []),
        ("[-sonorant] -> [-voice]", "lenient", []),
    ],
)
def test_warn_of_idle_line(lines, options, codes):
    assert list_codes(format_language("b d p x a", lines, options)) == codes


@pytest.mark.parametrize(
    ("lines", "options", "expected"),
    [
        (SPIRANTISATION, "", [["bβ", "dð"]]),
        ("b -> p\n  [-sonorant +voice] -> [+continuant]", "", [["bp"], ["dð"]]),
        ("b -> p / _ #\n  [-sonorant +voice] -> [+continuant]", "leftward", [["bp"], ["bβ", "dð"]]),
        ("a {b d} -> $1 [+continuant]", "leftward", [["bβ", "dð"]]),
        ("{p b} -> [αvoice] / _ [αvoice]", "", [["pb", "bp"]]),
        ("a -> ∅", "", []),
    ],
)
def test_list_line_pairs(lines, options, expected):
    language = featc.compile(format_language("p b d β ð a", lines, options))
    assert [list(map("".join, line.pairs)) for line in featc.rule_classes(language).lines] == expected


def test_query_built_pairs(write_file, run_cli):
    write_file("x.feat", format_language("b d β ð a", SPIRANTISATION))
    run_cli("build", "x.feat", "-o", "built.featc")
    assert "b → β, d → ð" in run_cli("query", "built.featc", "--rules").out
    assert featc.rule_classes(featc.load("built.featc")).as_json()[0]["pairs"] == [["b", "β"], ["d", "ð"]]


def test_fix_line_on_tier():
    text = format_language("i ɯ e a t", "[-high] -> [αback] / [αback] _", "rightward on [+syllabic]")
    (error,) = compile_text(text).errors
    assert_results(apply_fix(text, error.fixes[-1]), "ɯtte>ɯtta itata>itete")
