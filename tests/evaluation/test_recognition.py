"""Scoring a recogniser."""

import json

import pytest

import featc


@pytest.fixture(scope="module")
def ipa():
    return featc.load("ipa")


def test_error_rates(run_cli, write_file):
    """By hand: one substitution in `bak`, and `al` lost; five phones in all."""
    turkish = featc.load("turkish")
    rates = featc.error_rates(turkish, ["bak", "al", ""], ["pak", "", ""], system="binary")
    voicing = 2 / turkish.system("binary").diameter
    assert (rates.per, rates.fer) == pytest.approx((60, 100 * (voicing + 2) / 5))
    assert [(line.per, line.phone_errors) for line in rates.lines] == [(100 / 3, 1), (100, 2), (None, 0)]
    assert (rates.substitutions, rates.deletions, rates.insertions) == (1, 2, 0)
    assert [(item.feature, item.reference, item.hypothesis) for item in rates.confusions] == [("voice", "+", "-")]

    write_file("reference", "utt1 b a k\r\nutt2 a l\r\n\r\n")
    write_file("hypothesis", "id\tphones\nutt2\t\nutt1\tp a k\n")
    assert (
        json.loads(run_cli("distance", "turkish", "--phonemes", "--pairs", "reference", "hypothesis", "--json").out)[
            "per"
        ]
        == 60
    )
    for hypothesis, message in {
        "bak\n": "has 1 lines",
        "bak\nal*\n": "hypothesis:2:3",
        "utt1 bak\nutt2 al": "only this",
    }.items():
        files = [write_file("reference", "bak\nal\n"), write_file("hypothesis", hypothesis)]
        assert message in run_cli("distance", "ipa", "--pairs", *files, status=1).err


def test_tone_digits_are_not_ids(run_cli, write_file):
    files = [write_file("reference", "ma55 ta21\nka35 ta51\n"), write_file("hypothesis", "ma55 ti21\nka35 ta51\n")]
    rates = json.loads(run_cli("distance", "ipa", "--pairs", *files, "--json").out)
    assert (rates["phones"], rates["per"]) == (8, 12.5)
    rates = json.loads(run_cli("distance", "ipa", "--pairs", *files, "--ids", "--json").out)
    assert (rates["phones"], rates["per"]) == (4, 25)


@pytest.mark.parametrize(
    ("lines", "phone_count"),
    [
        (["ni3hao3 ma", "ma214 ta"], 11),
        (["utt1 ta", "utt2 ta"], 4),
        (["spk_1 ta", "LJ001-0001 ta", "1272-128104-0000 ta"], 6),
        (["cat\tkat", "name\tnem", "file\tfal"], 9),
        (["name\tnem", "cat\tkat"], 6),
        (["word\tphones", "cat\tkat"], 3),
        ({"id": "ta", "a b": ""}, 2),
    ],
)
def test_infer_ids(ipa, lines, phone_count):
    assert featc.error_rates(ipa, lines, lines).phones == phone_count


@pytest.mark.parametrize(
    ("lines", "message"), [(["B52 kot", "F16 kot"], "cannot infer whether `B52`"), (["a\tkot", "ma kota"], "no tab")]
)
def test_refuse_ambiguous_ids(lines, message):
    with pytest.raises(featc.FeatError, match=message):
        featc.error_rates(featc.load("polish"), lines, lines)
