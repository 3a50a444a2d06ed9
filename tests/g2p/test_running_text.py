"""Models from word lists on running text, and their dictionaries."""

from pathlib import Path

import pytest

import featc
from featc.cli import progress
from featc.io.lexicon import parse_lexicon
from featc.io.tables import Table

CMUDICT = """\
a AH0
a(2) EY1
'em AH0 M
a.m. EY2 EH1 M
cat K AE1 T
tack T AE1 K
attack AH0 T AE1 K
make M EY1 K
take T EY1 K
tame T EY1 M
two T UW1
well-made W EH2 L M EY1 D
"""


def transcribe_line(language, text, **options):
    return " ".join(language.transcribe([text], **options)[0])


@pytest.fixture(scope="module")
def english(tmp_path_factory):
    directory = tmp_path_factory.mktemp("english")
    (directory / "cmudict.dict").write_text(CMUDICT)
    featc.save_model(
        featc.train_lexicon(directory / "cmudict.dict", featc.load("english"), effort=0.05), directory / "m"
    )
    return directory / "m"


@pytest.mark.slow
def test_listed_word_keeps_entries(english):
    model = featc.load(english)
    assert (
        transcribe_line(model, "A well-made cat, 2 a.m. 'em")
        == "AH # W ˌ EH L M ˈ EY D # K ˈ AE T ## T ˈ UW # ˌ EY ˈ EH M ## AH M"
    )
    assert transcribe_line(model, "a.m. cat") == "ˌ EY ˈ EH M # K ˈ AE T"
    assert model.nbest(["a"], 5) == [[(("AH",), 0.5), (("ˈ", "EY"), 0.5)]]
    assert [word.source for word in model.words(["cat mate 2"])[0]] == ["lexicon", "model", "number"]


@pytest.mark.slow
def test_model_acts_as_language(run_cli, english):
    model = featc.load(english)
    assert transcribe_line(model, "attack", syllables=True) == "AH . ˈ T AE K"
    assert transcribe_line(model, "attack", stress=False) == "AH T AE K"
    assert model.encode(["attack"]).stress.tolist() == [[0, 0, 2, 0]]
    assert (model.encode(["cat"]).vectors == model.encode(["ˈkæt"], spelled=False).vectors).all()
    assert float(run_cli("distance", english, "take", "tack").out.split()[0]) > 0


@pytest.mark.slow
def test_probability_ignores_count(english):
    model = featc.load(english)
    assert model.nbest(["mate"], 1)[0][0] == model.nbest(["mate"], 3)[0][0] == model.nbest(["mate"], 20)[0][0]


@pytest.mark.slow
def test_model_keeps_exceptions_and_rules(compile_language):
    child = compile_language("exceptions:\n  pasita -> p a s i t a")
    rows = [(f"{a}si{b}", f"{a} z i {b}") for a in "aeu" for b in "ktpmn"]
    assert transcribe_line(featc.train_lexicon(rows, child, effort=0.1), "pasita") == "p a s i t a"
    polish_model = featc.train_lexicon([("kot", "k ɔ t"), ("☃ra", "a r a")], featc.load("polish"), effort=0.01)
    assert transcribe_line(polish_model, "babciu, ☃ra") == "b a p t͡ɕ u ## a r a"


@pytest.mark.slow
def test_unseen_accent_and_learned_colon():
    model = featc.train_lexicon([("żar", "ʐ a r"), ("bar", "b a r"), ("ba:", "b aː"), ("ra:b", "r aː b")], effort=0.1)
    assert transcribe_line(model, "ra:b") == "r aː b"
    assert "##" not in transcribe_line(model, "ba:r")
    with pytest.raises(featc.FeatError, match="never saw `ḃ`"):
        model.transcribe(["ḃar"])


@pytest.mark.slow
def test_training_logs_progress(run_cli, write_file, monkeypatch):
    monkeypatch.setattr(progress, "LOG_SECONDS", 0)
    write_file("words.tsv", "ab\ta p\nba\tb a\n")
    assert "training: 1 of " in run_cli("train", "--lexicon", "words.tsv", "-o", "m", "--effort", "0.01").err


@pytest.mark.slow
@pytest.mark.parametrize(
    ("layout", "rows"),
    [
        ("tsv", ["a\tAH", "a\tˈ EY", "cat\tK ˈ AE T"]),
        ("mfa", ["a\t1.0000\tAH0", "a\t1.0000\tEY1", "cat\t1.0000\tK AE1 T"]),
        ("kaldi", ["a 1.0000 AH0", "a 1.0000 EY1", "cat 1.0000 K AE1 T"]),
        ("cmudict", ["a AH0", "a(2) EY1", "cat K AE1 T"]),
    ],
)
def test_dictionary_round_trip(run_cli, english, layout, rows):
    result = run_cli(
        "dictionary",
        english,
        "-",
        "-o",
        "d",
        "--format",
        layout,
        "--variants",
        3,
        stdin="a\ncat\na\n☃\nmate\n",
        status=1,
    )
    assert "<stdin>:4:1: error" in result.err
    assert Path("d").read_text("utf-8").splitlines()[:3] == rows
    dictionary = featc.dictionary(featc.load(english), ["a", "cat", "mate"], 3)
    entries = parse_lexicon(Table.from_bytes(Path("d").read_bytes(), "d"), featc.load("english").symbols.tokenizer)
    assert [(entry.word, " ".join(entry.symbols)) for entry in entries] == [
        (row["word"], row["phones"]) for row in dictionary.rows()
    ]
    assert "--force" in run_cli("dictionary", english, "-", "-o", "d", stdin="a", status=1).err
