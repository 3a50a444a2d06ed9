"""Every path reads an unspaced transcription in the same way, whatever the other rows contain."""

import pytest

import featc
from featc.diagnostics import redirect_warnings
from featc.io.lexicon import parse_lexicon
from featc.io.tables import Table
from featc.ipa.tokenizer import Tokenizer
from tests.helpers import collect_diagnostics


@pytest.fixture(scope="module")
def ipa():
    return featc.load("ipa")


@pytest.mark.parametrize("name", ["turkish", "hungarian", "spanish", "czech"])
def test_spaced_affricate_is_one_phoneme(name):
    language = featc.load(name)
    assert language.encode(["tʃ u", "ʧu"], spelled=False).names == [("t͡ʃ", "u")] * 2


def read_phonemes(language, text):
    return " ".join(language.encode([text], spelled=False, stress=False).names[0])


@pytest.mark.parametrize(
    ("name", "word", "text", "expected", "warning"),
    [
        ("polish", "co", "tsɔ", "t͡s ɔ", "`ts` is read as `t͡s`, but may be `t s`"),
        ("polish", "trzy", "tʂɨ", "t ʂ ɨ", "`tʂ` is read as `t ʂ`, but may be `t͡ʂ`"),
        ("polish", "czy", "t͡ʂɨ", "t͡ʂ ɨ", None),
        ("polish", "czy", "t͜ʂɨ", "t͡ʂ ɨ", None),
        ("polish", "czy", "tʂ ɨ", "t͡ʂ ɨ", None),
        ("polish", "trzy", "t ʂ ɨ", "t ʂ ɨ", None),
        ("polish", "odsiać", "ɔtɕat͡ɕ", "ɔ t ɕ a t͡ɕ", None),
        ("turkish", "açık", "atʃɯk", "a t͡ʃ ɯ k", "`tʃ` is read as `t͡ʃ`, but may be `t ʃ`"),
        ("georgian", "წა", "tsʼa", "t͡sʼ a", None),
    ],
)
@pytest.mark.parametrize("other_rows", [[], [("x", "t͡ʂa")]])
def test_paths_agree_on_affricate(name, word, text, expected, warning, other_rows):
    shipped = featc.load(name)
    rows = [(word, text), *other_rows]
    paths = {
        "input": lambda: read_phonemes(shipped, text),
        "lexicon": lambda: " ".join(read_lexicon_rows(shipped, rows)[0].symbols),
    }
    for path, read in paths.items():
        warnings = []
        with redirect_warnings(warnings.append):
            assert read() == expected, path
        messages = [item.message.split(";")[0] for item in warnings if item.code == "ambiguous-affricate"]
        assert messages == ([warning] if warning else []), path


def read_lexicon_rows(language, rows):
    data = "".join(f"{word}\t{text}\n" for word, text in rows).encode()
    return parse_lexicon(Table.from_bytes(data, "words.tsv"), language.symbols.tokenizer)


@pytest.mark.parametrize("other_rows", [[], [("ci", "t͡ɕi")]])
def test_score_lexicon_without_ties(other_rows):
    rows = [("co", "tsɔ"), ("to", "tɔ"), ("czy", "tʂɨ"), ("trzy", "tʂɨ"), ("podstawa", "pɔtstava"), *other_rows]
    assert featc.evaluate(featc.load("polish"), rows).wrong == 0


@pytest.mark.parametrize(
    ("symbols", "text", "expected"),
    [
        ("t s ts a", "t͡sa", [("t͡s", ("ts",)), ("a", ("a",))]),
        ("t s t͡s a", "at͜s", [("a", ("a",)), ("t͜s", ("t͡s",))]),
        ("k s a", "k͡sa", [("k͡s", ()), ("a", ("a",))]),
        ("ɡ b a", "ab͡g", [("a", ("a",)), ("b͡g", ())]),
    ],
)
def test_tied_letters_are_one_token(symbols, text, expected):
    assert [(token.text, token.symbols) for token in Tokenizer(symbols.split()).tokenize(text)] == expected


@pytest.mark.parametrize("other_rows", [[], [("kot", "k ɔ t"), ("las", "l a s")]])
def test_unspaced_phrase_among_spaced_rows(other_rows):
    rows = [("co to", "tsɔ tɔ"), ("w domu", "v dɔmu"), ("a o", "a ɔ"), *other_rows]
    assert featc.evaluate(featc.load("polish"), rows).rows() == []


@pytest.mark.parametrize("text", ["ai", "ˈai", "ai˥˩", "a.i", "aaa", "tʃ", "kai", "tʃa"])
def test_open_lexicon_is_read_as_input(ipa, text):
    assert featc.evaluate(ipa, [(text, text), ("kat", "kat"), ("pin", "pin")]).rows() == []


@pytest.mark.parametrize("method", ["transcribe", "encode"])
def test_refuse_second_tone(ipa, method):
    with pytest.raises(featc.FeatError, match="two tones"):
        getattr(ipa, method)(["ȍ ˥˥"], spelled=False)


def test_tie_bar_is_scored():
    rows = [("trzy", "t͡ʂɨ"), ("czy", "t͡ʂɨ"), ("cześć", "tʂɛɕt͡ɕ")]
    assert [mistake.word for mistake in featc.evaluate(featc.load("polish"), rows).mistakes] == ["trzy", "cześć"]


def test_read_back_onset_cluster():
    polish = featc.load("polish")
    words = ["trzy", "czy", "drzewo", "dżem", "patrzy", "co"]
    for stored in (polish, featc.load(featc.build(polish))):
        assert stored.transcribe(polish.transcribe_text(words), spelled=False) == polish.transcribe(words)


def test_compiled_lexicon_reads_cluster(compile_language, write_file):
    write_file("words.tsv", "three\ttʂɨ\nwhat\ttsɔ\n")
    extended = compile_language('language x extends polish\nlexicon "words.tsv"')
    assert extended.transcribe(["three", "what"]) == [("t", "ʂ", "ɨ"), ("t͡s", "ɔ")]


@pytest.mark.slow
def test_training_selects_reading_by_spelling():
    rows = [("czy", "tʂɨ"), ("trzy", "tʂɨ")]
    model = featc.train_lexicon(rows, language=featc.load("polish"), effort=0.01)
    assert model.transcribe(["czy", "trzy"]) == [("t͡ʂ", "ɨ"), ("t", "ʂ", "ɨ")]


def test_open_system_reads_clusters(ipa):
    assert ipa.transcribe(["tʃa"]) == ipa.encode(["tʃa"]).names == [("t", "ʃ", "a")]
    assert [ipa.phonemes[phoneme_id] for phoneme_id in ipa.ids(["tʃa"])[0]] == ["t", "ʃ", "a"]


def test_warn_once_per_batch():
    polish = featc.load("polish")
    assert len(collect_diagnostics(lambda: polish.transcribe(["tsɔ", "tsa", "tsu tsɛ"], spelled=False))) == 1
