"""`featc new --data`, which drafts a language and a task from a table of inflected forms."""

from pathlib import Path

import pytest

import featc


def test_draft_covers_all_tables(run_cli, write_file):
    write_file("train.tsv", "lemma\tform\nlˠ eɪ\tlˠ eɪ d\n")
    write_file("dev.tsv", "lemma\tform\np ai̯ pf\t\n")
    write_file("wugs.tsv", "lemma\tform\trating\nʊɪ d\tʊɪ t\t3\n")
    Path("output").mkdir()
    run_cli("new", "x", "--data", "train.tsv", "--test", "dev.tsv", "--ratings", "wugs.tsv", "-o", "output/x.feat")
    language = featc.load("output/x.feat")
    task = language.get_task("inflect")
    assert set(language.phonemes) == {"lˠ", "eɪ", "d", "p", "ai̯", "pf", "ʊɪ", "t"}
    assert (task.data_name, task.test_name, task.ratings_name) == ("../train.tsv", "../dev.tsv", "../wugs.tsv")
    assert (task.network, task.column_names) == ("transducer", ["lemma", "form"])


@pytest.mark.parametrize(
    ("second_tag", "expected"), [("V;PRS", ["lemma", "tag", "form"]), ("V;PST", ["lemma", "form"])]
)
def test_draft_from_unimorph(write_file, second_tag, expected):
    draft = featc.new("x", data=write_file("data", f"t͡ʃai̯\tt͡ʃai̯d\tV;PST\n\nkaːp\tkaːpt\t{second_tag}\n"))
    assert set(draft.language.phonemes) == {"t͡ʃ", "ai̯", "d", "k", "aː", "p", "t"}
    assert draft.language.get_task("inflect").column_names == expected


def test_draft_from_memory_has_no_data_line():
    task = featc.new("x", data=[("k a", "k a t")]).language.get_task("inflect")
    assert task.data is None


def test_draft_reports_error_of_table(write_file):
    ratings = write_file("wugs.tsv", "\n" * 99 + "lemma\tform\nk a\tk a t\n")
    with pytest.raises(featc.FeatError, match=r"wugs\.tsv:100:1: error: there is no column `rating`"):
        featc.new("x", data=[("k a", "k a t")], ratings=ratings)


@pytest.mark.parametrize(
    ("lemma", "phonemes", "segments"),
    [
        ("ˈtʃ a t aɪ", {"tʃ", "a", "t", "aɪ"}, ["tʃ", "ˈa", "t", "aɪ"]),
        ("t a t ˈa", {"t", "a"}, ["t", "a", "t", "ˈa"]),
        ("t a˥˩ t a ˥", {"t", "a"}, ["t", "a˥˩", "t", "a˥"]),
        ("t a˥˩ t a˥ t a˩", {"t", "a"}, ["t", "a˥˩", "t", "a˥", "t", "a˩"]),
    ],
)
def test_draft_separates_prosody(lemma, phonemes, segments):
    language = featc.new("x", data=[(lemma, f"{lemma} t")]).language
    assert set(language.phonemes) == phonemes
    [ids] = language.encoder.segment([lemma], spelled=False).sequences.tolist()
    assert [language.get_segments().names[index] for index in ids] == segments


@pytest.mark.parametrize("heading", ["Tags", "Features", "MSD"])
def test_draft_finds_tag_column(write_file, heading):
    draft = featc.new("x", data=write_file("data", f"lemma,form,{heading}\nk a,k a t,PST\nk a,k a s,PRS\n"))
    assert draft.language.get_task("inflect").column_names == ["lemma", heading.lower(), "form"]
