"""The table of the shipped task `inflect` agrees with its rules, and with forms that are known independently."""

import csv

import featc
from tests.helpers import REPOSITORY

DIRECTORY = REPOSITORY / "languages/turkish"
SUFFIXES = {"V;PST": "DI", "V;FUT": "YAd͡ʒAk", "V;PROG": "Ijor"}
SOFTENING_ROOTS = (  # noqa: SIM905
    "affet bahset devret emret et feshet fethet git hallet hisset hükmet katet katlet kaybet kaydet keşfet küfret "
    "mahvet naklet reddet seyret zannet"
).split()
# Standard third-person forms, model-written without the rules.
KNOWN_FORMS = {
    "al": "aldı alacak alıyor",
    "anla": "anladı anlayacak anlıyor",
    "bak": "baktı bakacak bakıyor",
    "bekle": "bekledi bekleyecek bekliyor",
    "de": "dedi diyecek diyor",
    "düş": "düştü düşecek düşüyor",
    "gel": "geldi gelecek geliyor",
    "git": "gitti gidecek gidiyor",
    "gör": "gördü görecek görüyor",
    "hisset": "hissetti hissedecek hissediyor",
    "iç": "içti içecek içiyor",
    "konuş": "konuştu konuşacak konuşuyor",
    "oku": "okudu okuyacak okuyor",
    "oyna": "oynadı oynayacak oynuyor",
    "söyle": "söyledi söyleyecek söylüyor",
    "üret": "üretti üretecek üretiyor",
    "ye": "yedi yiyecek yiyor",
    "yürü": "yürüdü yürüyecek yürüyor",
}


def read_rows(name):
    return list(csv.reader((DIRECTORY / name).read_text("utf-8").splitlines(), delimiter="\t"))[1:]


def inflect_roots(pairs):
    """Return the phonemes that the rules give for each `(root, tag)`."""
    stems = featc.load("turkish").transcribe([root for root, _ in pairs])
    underlying_forms = [
        " ".join([*stem[:-1], "T" if root in SOFTENING_ROOTS else stem[-1], "+", SUFFIXES[tag]])
        for (root, tag), stem in zip(pairs, stems, strict=True)
    ]
    return featc.load(DIRECTORY / "morphology/verbs.feat").transcribe(underlying_forms, spelled=False)


def test_rules_give_known_forms():
    pairs = [(root, tag) for root in KNOWN_FORMS for tag in SUFFIXES]
    assert inflect_roots(pairs) == featc.load("turkish").transcribe(" ".join(KNOWN_FORMS.values()).split())


def test_table_follows_rules():
    rows = read_rows("inflection.tsv")
    expected = inflect_roots([(root, tag) for root, _, tag in rows])
    assert featc.load("turkish").transcribe([form for _, form, _ in rows]) == expected


def test_table_agrees_with_past_suffixes():
    suffixes = {root: suffix for root, suffix in read_rows("past-all.tsv") if "ğ" not in root}
    rows = read_rows("inflection.tsv")
    assert {root for root, _, _ in rows} == set(suffixes)
    assert [form for root, form, tag in rows if tag == "V;PST" and form != root + suffixes[root]] == []
