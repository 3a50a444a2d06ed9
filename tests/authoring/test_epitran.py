"""The import of Epitran's languages, with its rule semantics."""

import re
from itertools import product
from pathlib import Path

import pytest

import featc


def import_epitran(mapping, pre="", post=""):
    files = {"map/toy.csv": "\n".join(["Orth,Phon", *mapping.split()]), "pre/toy.txt": pre, "post/toy.txt": post}
    for name, text in files.items():
        Path(name).parent.mkdir()
        Path(name).write_text(text, "utf-8")
    return featc.import_language("epitran", "map/toy.csv")


@pytest.mark.slow
def test_epitran_removes_virama():
    draft = import_epitran("அ,a ங,ŋa க,ka ு,u ்,்", post="a் -> 0 / _\na -> 0 / _ u")
    assert draft.language.transcribe(["அங்கு"]) == [("a", "ŋ", "k", "u")]
    with pytest.raises(featc.FeatError):
        draft.language.transcribe(["அங்்"])


@pytest.mark.slow
def test_epitran_attaches_diacritics():
    draft = import_epitran("д,d ю,u ь,ʲ", pre="0 -> ʲ / д _ ю")
    assert draft.language.transcribe(["дюдь"]) == [("dʲ", "u", "dʲ")]
    assert "dʲ" in draft.language.phonemes


@pytest.mark.slow
def test_epitran_swaps_groups():
    draft = import_epitran("क,kə ा,aː ँ,̃", post="ə -> 0 / _ a\n(?P<sw1>ː)(?P<sw2>̃) -> 0 / _")
    assert draft.language.transcribe(["काँ"]) == [("k", "ãː")]


@pytest.mark.slow
@pytest.mark.parametrize(
    "rules",
    [
        [("s", "t", "a", "a")],  # the right context is consumed
        [("a", "aa", "(?<!a)", "$|[st][ae]")],
        [("s", "t", r"(?<=\w)(?<!e)", "(?=$|(?!s)[st])")],
        [("e", "", "[ae][st]", "(?=[st][ae])")],
        [("e", "", r"\p{Letter}", "$")],
        [("e", "a", "[ae].*", "(?!s)")],  # only the last match
        [("e", "a", "", ".*[ae]")],  # only the first match
        [("(?:s|st)", "e", "", "")],  # the first alternative, not the longest
        [("", "e", "[st]", "[st]")],
        [("e", "E", "", "t"), ("e", "a", "", ""), ("E", "e", "", "")],  # rules feed expected other
    ],
)
@pytest.mark.parametrize("stage", ["pre", "post"])
def test_epitran_matches_substitution(stage, rules):
    words = ["".join(letters) for length in range(1, 7) for letters in product("aest", repeat=length)]
    expected = words
    lines = []
    for target, result, left, right in rules:
        lines.append(f"{target or 0} -> {result or 0} / {left} _ {right.replace('$', '#')}")
        pattern = re.compile(f"({left}){target}({right})".replace(r"\p{Letter}", r"\w"))
        expected = [pattern.sub(rf"\g<1>{result}\g<2>", word) for word in expected]
    draft = import_epitran("a,a e,e s,s t,t", **{stage: "\n".join(lines)})
    assert draft.language.transcribe_text(words) == expected
    assert draft.notes == []


@pytest.mark.slow
def test_epitran_approximates_repeats():
    draft = import_epitran("a,a e,e t,t c,ts", post="e -> 0 / a(t|ts)+ _ #")
    assert draft.language.transcribe_text(["atce", "ce"]) == ["atts", "tse"]


@pytest.mark.slow
def test_epitran_states_agreement():
    notes = import_epitran("a,a t,t", post="t -> a / _ (at)+#").notes
    assert "this cannot be expressed" in notes[0].message
    assert re.search(r"agrees with Epitran on [\d,]+ of [\d,]+ generated words", notes[1].message)


@pytest.mark.slow
@pytest.mark.usefixtures("sample_files")
def test_epitran_decomposes_letters(run_cli):
    assert run_cli("import", "epitran", "epi/map/toy.csv").err == ""
    assert run_cli("transcribe", "toy.feat", "dí cha dì càd").out == "ɟiː ʃa ɟi kad\n"
    assert run_cli("import", "epitran", "epi2/map/toy2.csv").err == ""
    assert run_cli("transcribe", "toy2.feat", "dí da").out == "ɟiː da\n"


@pytest.mark.slow
@pytest.mark.usefixtures("sample_files")
def test_epitran_consumes_contexts(run_cli, write_file):
    write_file("epi2/post/toy2.txt", "d -> ð / a _ a\n")  # the first match consumes the second `a`
    assert run_cli("import", "epitran", "epi2/map/toy2.csv").err == ""
    assert run_cli("transcribe", "toy2.feat", "adada").out == "aðada\n"


@pytest.mark.slow
def test_import_all_stages(run_cli, write_file):
    for directory in ("map", "pre", "post"):
        Path(directory).mkdir()
    write_file("map/toy.csv", "Orth,Phon\na,a\ne,e\nc,k\nch,t͡ʃ\nd,d\nt,t\ns,s\n")
    write_file("pre/toy.txt", "::front:: = e|i\nc -> s / _ (::front::)\n")
    write_file("post/toy.txt", "% devoicing\nd -> t / _ (#|t͡ʃ|s+a)\n0 -> e / # _ s[^ae]\na -> e / _ (?<!t)\n")
    assert "toy.txt:4:1: warning: this cannot be expressed" in run_cli("import", "epitran", "map/toy.csv").err
    assert run_cli("transcribe", "toy.feat", "cecad adcha adssa ada sta").out == "sekat att͡ʃa atssa ada esta\n"
