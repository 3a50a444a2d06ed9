"""The argument `length` of `ids`, `segmented` and `encode`."""

import numpy as np
import pytest

import featc


@pytest.fixture
def turkish():
    return featc.load("turkish")


def test_ids_pad_to_length(turkish):
    a, k, r = map(turkish.phonemes.index, "akr")
    pad = len(turkish.phonemes)
    assert turkish.ids(["ar", "kar"], length=4).tolist() == [[a, r, pad, pad], [k, a, r, pad]]
    assert turkish.ids(["kar"], length=3).tolist() == [[k, a, r]]
    assert turkish.ids([], length=3).shape == (0, 3)


def test_prosody_pads_to_length(turkish):
    _, stresses, tones = turkish.ids(["kal"], length=5, stress=True, prosody=True)
    assert stresses.tolist() == [[0, 2, 0, 0, 0]]
    assert tones.shape == (1, 5)


def test_batch_pads_to_length(turkish):
    batch = turkish.encode(["al, kal", "o"], length=8, boundaries=True)
    unpadded = turkish.encode(["al, kal", "o"], boundaries=True)
    assert batch.mask.sum(axis=1).tolist() == batch.lengths.tolist() == [6, 1]
    assert batch.names == unpadded.names
    assert np.array_equal(batch.vectors[:, :6], unpadded.vectors)
    assert np.array_equal(batch.vectors[0, 6:], unpadded.vectors[1, 4:])


def test_composed_segments_pad_to_length():
    words = featc.load("ipa").segmented(["t̪ʰa"], length=3, spelled=False)
    assert featc.decode(words.system, words.system.encode(words.ids)).words == [("t̪ʰ", "a")]
    assert words.ids.shape == (1, 3)


@pytest.mark.parametrize("method", ["ids", "segmented", "encode"])
def test_refuse_longer_word(turkish, method):
    with pytest.raises(featc.FeatError, match="`kalk` has 4 symbols, but the length is 3") as error:
        getattr(turkish, method)(["kal", "kalk"], length=3)
    assert len(error.value.diagnostics) == 1


@pytest.mark.parametrize(("length", "error_type"), [(0, ValueError), (2.0, TypeError), (10**12, featc.FeatError)])
def test_refuse_invalid_length(turkish, length, error_type):
    with pytest.raises(error_type, match="length"):
        turkish.encode([], length=length)


def test_length_flag(run_cli):
    run_cli("encode", "turkish", "al", "kal", "--length", "6", "-o", "words.npy")
    run_cli("encode", "turkish", "al", "kal", "--length", "6", "-o", "words.npz")
    assert np.load("words.npy").shape == (2, 6, 3)
    assert np.array_equal(np.load("words.npz")["vectors"], np.load("words.npy"))
    assert run_cli("decode", "turkish", "words.npy").out == "a l\nk a l\n"
