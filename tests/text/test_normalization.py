"""The block `text:`."""

import unicodedata

import pytest

import featc


def transcribe_line(language, text, **options):
    return " ".join(language.transcribe([text], **options)[0])


@pytest.fixture(scope="module")
def polish():
    return featc.load("polish")


@pytest.mark.parametrize(
    ("name", "text", "expected_words"),
    [
        ("polish", "Ma 21 lat", "ma dwadzieścia jeden lat"),
        ("polish", "10 000 i 3,05%", "dziesięć tysięcy i trzy przecinek zero pięć procent"),
        ("polish", "1,2,3", "jeden, dwa, trzy"),
        ("polish", "od -7 do 2-3", "od minus siedem do dwa trzy"),
        ("polish", "007", "zero zero siedem"),
        ("polish", "1" * 16, "jeden " * 16),
        ("polish", "٣ koty A4", "trzy koty a cztery"),
        ("polish", "XX wiek, w V wieku", "dwadzieścia wiek, w pięć wieku"),
        ("polish", "XX KOT", "iks iks kot"),
        ("polish", "Np. PKP i PiS-ie", "na przykład pe ka pe i pisie"),
        ("polish", "snp. R. Nowak", "snp. er nowak"),
        ("polish", "Ṫokẏo, Иван", "tokyo, ivan"),
        ("spanish", "$5, 10 € 3 o 10:30", "cinco dólares, diez euros tres o diez, treinta"),
        ("greek", "Πού; 3000", "Πού? τρεις χιλιάδες"),
        ("korean", "2kg과", "이 킬로그램 과"),
        ("polish", "koty itd.", "koty i tak dalej."),
        ("polish", "o 12.30 ma ,5 m²", "o dwanaście, trzydzieści ma przecinek pięć metrów kwadratowych"),
        ("spanish", "1º 2.ª", "primero segunda"),
        ("spanish", "1.000º", "milésimo"),
        ("czech", "V roce VLK", "v roce vlk"),
        ("spanish", "1.000,5 en EE. UU.", "mil coma cinco en estados unidos"),
        ("turkish", "%5 1990'da", "yüzde beş bin dokuz yüz doksanda"),
        ("finnish", "NATO:n", "naton"),
        ("hungarian", "MÁV-tól", "mávtól"),
        ("hindi", "२५,००,००० BBC", "पच्चीस लाख बी बी सी"),
    ],
)
def test_text_matches_words(name, text, expected_words):
    language = featc.load(name)
    expected = transcribe_line(language, expected_words, verbatim=True)
    assert transcribe_line(language, text) == transcribe_line(language, unicodedata.normalize("NFD", text)) == expected


@pytest.mark.parametrize(
    ("name", "text", "expected_words"),
    [
        ("spanish", "5 000 y 5.000", "cinco mil y cinco mil"),
        ("czech", "SMS VLK", "es em es vlk"),
        ("greek", "ναι\u00b7 όχι", "ναι\u0387 όχι"),
    ],
)
def test_separators_and_initialisms(name, text, expected_words):
    language = featc.load(name)
    assert language.transcribe([text]) == language.transcribe([expected_words])


def test_child_overrides_normalization():
    child = featc.compile("""
        language child extends polish
        spelling:
          {1 +} -> {a ɛ}
        exceptions:
          PKP -> p a
          b2  -> b u
        text:
          "np." -> no
    """)
    assert transcribe_line(child, "k1+ 2 PKP b2 np.") == "k a ɛ # d v a # p a # b u # n ɔ"


def test_offsets_refer_to_original(polish):
    with pytest.raises(featc.FeatError) as exception_info:
        polish.transcribe(["np. 1234 ☃ i ☃"])
    assert [diagnostic.span.column for diagnostic in exception_info.value.diagnostics] == [10, 14]
    assert [aligned.written for aligned in polish.align("a 21%")] == ["a", " ", "21", "%"]


@pytest.mark.parametrize(
    "line", ["numbers xx", "numbers pl ordinal", "letters be", "joiners ab", "ordinals th", "numbers", "foreing"]
)
def test_invalid_line_is_located(line):
    assert [error.span.line for error in featc.check(text=f"language x extends polish\ntext:\n  {line}").errors] == [3]


def test_offsets_refer_to_decomposed_original(polish):
    line = "z\u0307a 21 c\u0301ma ☃"
    (words,) = polish.words([line], errors="mark")
    assert [(word.start, word.end) for word in words] == [(0, 3), (4, 6), (7, 11), (12, 13)]
    with pytest.raises(featc.FeatError, match=":1:13: error"):
        polish.transcribe([line])
