"""Lexicons in the layouts of other tools."""

import json
from pathlib import Path

import pytest

import featc
from featc import FeatError
from featc.io.lexicon import parse_lexicon
from featc.io.tables import Table
from featc.ipa.tokenizer import Tokenizer

SIX_WORDS = {"kot": "kɔt", "dom": "dɔm", "las": "las", "kosa": "kɔsa", "mata": "mata", "sok": "sɔk"}


def read_entries(name, symbols=(), pick=None):
    return [
        (entry.word, " ".join(entry.symbols))
        for entry in parse_lexicon(Table.from_bytes(Path(name).read_bytes(), name), Tokenizer(symbols), pick)
    ]


CLDF_FORMS = "ID,Language_ID,Form,Segments\n1,es,papá,p a p á/a\n2,es,el_gato,e l + ɡ a t o\n3,es,hoja,h/∅ o x + a\n"


def format_entries(text):
    return [
        f"{entry.word}: {' '.join(entry.symbols)}" for entry in parse_lexicon(Table.from_bytes(text.encode(), "file"))
    ]


LEXICONS = {
    "cldf": (CLDF_FORMS, ["papá: p a p a", "el gato: e l # ɡ a t o", "hoja: o x + a"]),
    "cldf groups": ("Form,Segments\nkja,k.j a\na b,a _ b\n", ["kja: k j a", "a b: a # b"]),
    "costs": ("kot\t12.53\tk ɔ t\nkot\t15.20\tk u t\n", ["kot: k ɔ t", "kot: k u t"]),
    "zero cost": ("kot\t0.00\tk ɔ t\nkot\t0.70\tk u t\n", ["kot: k ɔ t", "kot: k u t"]),
    "cost without phones": ("kot\t12.5\tk ɔ t\nh\t9.1\t\n", ["kot: k ɔ t"]),
    "log probabilities": ("kot -0.1 k ɔ t\nkot -2.5 k u t\n", ["kot: k ɔ t", "kot: k u t"]),
    "unused counts": ("kot\t12\tk ɔ t\nlas\t7\tl a s\n", ["kot: k ɔ t", "las: l a s"]),
    "probability column": ("word,phones,probability\na,e,0.2\na,a,0.8\n", ["a: a", "a: e"]),
    "noise": ("kot\tk ɔ t\nyyy\tspn\nhm\tsil\n", ["kot: k ɔ t"]),
    "unspaced sil": ("silah\tsilah\nseal\tsil\n", ["silah: s i l a h", "seal: s i l"]),
    "tabs between phones": ("kot\tk\tɔ\tt\nlas\tl\ta\ts\n", ["kot: k ɔ t", "las: l a s"]),
    "tabs with probabilities": ("öl\t1.0\t2\tl\nab\t0.5\ta\tp\n", ["öl: 2 l", "ab: a p"]),
    "tabs with digits": ("öl\t2\tl\nab\ta\tp\n", ["öl: 2 l", "ab: a p"]),
    "aligned columns": ("kot\t\tk ɔ t\nkosa\tk ɔ s a\n", ["kot: k ɔ t", "kosa: k ɔ s a"]),
    "silence terms": ("a 1 0.14 0.99 1 AH0\ncat 1 0.2 1 1 K AE1 T\n", ["a: AH0", "cat: K AE1 T"]),
    "some probabilities": ("a 0.3 EY1\na 1 AH0\nbe B IY1\n", ["a: AH0", "a: EY1", "be: B IY1"]),
    "digit after probability": ("öl 1.0 2 l\ner 1.0 6\n", ["öl: 2 l", "er: 6"]),
    "slashes": ("kot\t/kɔt, kɔd/\nlas\t/las/\ndom\t//\n", ["kot: k ɔ t", "kot: k ɔ d", "las: l a s"]),
    "periods": (
        "word\ttranscription\nshop\tsh.o.p\nposh\tp.o.sh\nsh\tsh\n",
        ["shop: sh o p", "posh: p o sh", "sh: sh"],
    ),
    "arpabet periods": ("African\tAE.F.R.AH.K.AH.N\n", ["African: AE F R AH K AH N"]),
    "syllable periods": ("kosa\tkɔ.sa\nvlka\tvl.ka\n", ["kosa: k ɔ . s a", "vlka: v l . k a"]),
    "boundary among variants": ("w(2)\tv u\nwdomu\tv # d ɔ m u\n", ["w: v u", "wdomu: v # d ɔ m u"]),
    "unspaced first entry": ("mama\tmama\nkot\t/kɔt/\n", ["mama: m a m a", "kot: k ɔ t"]),
    "empty leading columns": ("a;b;c;word;ipa\n;;;kot;kɔt\n1;2;3;las;las\n", ["kot: k ɔ t", "las: l a s"]),
}


@pytest.mark.parametrize("layout", LEXICONS)
def test_read_lexicon_layout(layout):
    text, expected = LEXICONS[layout]
    assert format_entries(text) == expected


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("kot\t15.2\tk u t\nkot\t12.5\tk ɔ t\n", "file:1:5: error: `15.2` is not a probability"),
        ("kot\t3\tk u t\nkot\t40\tk ɔ t\n", "`3` is not a probability"),
        ("kot\tkɔt\tN\nlas\tlas\tN\n", "this row has 3 cells"),
        ("kot\tk ɔ t\tN\n", "this row has 3 cells"),
        ("kot\tk ɔ t\nword\tphones\nlas\tl a s\n", "file:1:1: error: this row may be data"),
    ],
)
def test_refuse_ambiguous_lexicon(text, message):
    with pytest.raises(FeatError, match=message):
        format_entries(text)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "rows", "kind"),
    [
        ("spanish", [("papa", "p ˈa p a"), ("papá", "p ˈa p a")], "stress"),
        ("spanish", [("casa", "ˈka sa"), ("papá", "ˈpa pa")], "stress"),
        ("vietnamese", [("tám", "t aːm˧˦"), ("tạm", "t aːm˧˦")], "tone"),
        ("czech", [("prsten", "p ˈr̩ s t ɛ n"), ("kolo", "k o l ˈo")], "stress"),
        ("vietnamese", [("học", "h a˧˨ʔ w k͡p̚"), ("mạ", "m aː˧˦")], "tone"),
    ],
)
def test_evaluate_attached_prosody(name, rows, kind):
    evaluation = featc.evaluate(featc.load(name), rows)
    assert [mistake.word for mistake in evaluation.mistakes] == [rows[1][0]]
    assert evaluation.kinds[kind] == 1
    assert evaluation.kinds["phones"] == 0


def test_evaluate_cldf_slash(write_file):
    assert featc.evaluate(featc.load("polish"), write_file("forms.csv", "Form,Segments\nkot,k ó/ɔ t\n")).wer == 0


def test_report_omitted_entries(run_cli, write_file):
    result = run_cli("eval", "polish", write_file("l.tsv", "kot\t/kɔt/\ndom\t//\nyyy\tspn\n"))
    assert "l.tsv:2:1: left out, as the transcription is empty: `dom`" in result.err
    assert "l.tsv:3:1: left out, as they stand for noise or silence: `yyy`" in result.err


def test_draft_from_periods(run_cli, write_file):
    run_cli(
        "new", "toy", "--lexicon", write_file("l.tsv", "word\ttranscription\nshop\tsh.o.p\nposh\tp.o.sh\nsop\ts.o.p\n")
    )
    assert set(featc.load("toy.feat").phonemes) == {"sh", "s", "o", "p"}


@pytest.mark.usefixtures("sample_files")
@pytest.mark.slow
@pytest.mark.parametrize("name", ["wikipron.tsv", "unspaced.tsv", "ipadict.txt", "lexiconp.txt", "otherheader.tsv"])
def test_commands_read_same_entries(run_cli, write_file, name):
    expected = [(word, " ".join(phones)) for word, phones in SIX_WORDS.items()]
    if name == "ipadict.txt":
        expected.insert(3, ("las", "l ɔ s"))
    assert read_entries(name) == expected
    assert json.loads(run_cli("eval", "polish", name, "--json").out)["wer"] == 0
    run_cli("new", "drafted", "--lexicon", name)
    assert run_cli("transcribe", "drafted.feat", "--segments", "mak").out == "m a k\n"
    write_file("x.feat", f'language x extends polish\nspelling:\n  o -> u\nexceptions "{name}"')
    assert run_cli("transcribe", "x.feat", "kosa oko").out == "kɔsa uku\n"


@pytest.mark.usefixtures("sample_files")
@pytest.mark.slow
def test_train_on_unspaced_ipa():
    assert featc.train_lexicon("ipadict.txt", effort=0.01).transcribe(["mak"]) == [("m", "a", "k")]


@pytest.mark.usefixtures("sample_files")
@pytest.mark.parametrize("name", ["kaldi.txt", "mfa.dict", "forms.csv", "tags.csv", "tagsq.csv", "sepcomma.csv"])
def test_ignore_extra_columns(name):
    assert read_entries(name)[:2] == [("kot", "k ɔ t"), ("dom", "d ɔ m")]


@pytest.mark.usefixtures("sample_files")
def test_read_cmudict_notation():
    assert read_entries("cmudict.txt") == [("kot", "K AA1 T"), ("kot", "K OW1 T"), ("dom", "D AA1 M")]
    assert read_entries("cmu-tab.txt") == [("kot", "k a t"), ("kot", "k ɔ t"), ("dom", "d ɔ m")]
    assert read_entries("abbr.tsv")[1] == ("wdomu", "x l ɛ b # ɔ n")


@pytest.mark.usefixtures("sample_files")
@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("a 0.2 x\na 1 y z\nb 1 z\n", [("a", "y z"), ("a", "x"), ("b", "z")]),
        ("<unk> spn\n!SIL sil\nab 1.0 0.2 1.1 0.9 a b\n", [("ab", "a b")]),
        ("er\t6\nöl\t2 l\nab\ta p\n", [("er", "6"), ("öl", "2 l"), ("ab", "a p")]),
        ("Wort\tLautschrift\nab\ta p\nan\ta n\n", [("ab", "a p"), ("an", "a n")]),
        ("ab\ta p\nan\ta n\nei\taɪ\nkot\tkɔt\n", [("ab", "a p"), ("an", "a n"), ("ei", "aɪ"), ("kot", "k ɔ t")]),
        ("a b\t[ˈaː be]\nel\t/(ə)l/\n", [("a b", "ˈ aː # b e"), ("el", "ə l"), ("el", "l")]),
        ("你好\t/ni˨˩˦ xɑʊ˨˩˦/\n", [("你好", "n i ˨˩˦ x ɑ ʊ ˨˩˦")]),
        ("张 zh ang1\n三 s an1\n", [("张", "zh ang1"), ("三", "s an1")]),
        ("a,b EY1 B IY1 # letters, two\nc S IY1\n", [("a,b", "EY1 B IY1"), ("c", "S IY1")]),
    ],
)
def test_read_other_layouts(write_file, text, expected):
    assert read_entries(write_file("l.txt", text)) == expected


@pytest.mark.usefixtures("sample_files")
def test_tokenize_by_inventory(write_file):
    write_file("l.tsv", "chai\t/tʃai̯/\n")
    assert read_entries("l.tsv", ["t", "ʃ", "t͡ʃ", "ai̯"]) == [("chai", "t͡ʃ ai̯")]
    with pytest.raises(featc.FeatError, match=r"l\.tsv:1:6: error: `tʃai̯` may be `t ʃ ai̯` or `t ʃ a i̯`"):
        read_entries("l.tsv", ["t", "ʃ", "ai̯", "a", "i̯"])


@pytest.mark.usefixtures("sample_files")
def test_read_apostrophe_as_ejective(run_cli, write_file):
    result = run_cli("eval", "georgian", write_file("l.tsv", "კაცი\tk’ a t͡s i\n"), "--json")
    assert json.loads(result.out)["wrong"] == 0
    assert "U+2019) is read as `kʼ`" in result.err
