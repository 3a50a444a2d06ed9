"""The feature edit distance, against a recursive reference implementation."""

import json
from functools import cache
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial.distance import cdist

import featc
from featc.evaluation import word_distances
from featc.evaluation.edit_distance import align_pairs, compute_costs
from featc.utils.arrays import pad_sequences


@pytest.fixture(scope="module")
def ipa():
    return featc.load("ipa")


def compute_reference_distance(first, second, vectors, costs):
    if costs == "panphon":
        substitute = [[np.mean(abs(a - b)) / 2 for b in vectors] for a in vectors]
        gap = [np.mean([0.5 if value == 0 else 1 for value in vector]) for vector in vectors]
    else:
        substitute = cdist(vectors, vectors) / cdist(vectors, vectors).max()
        gap = [1] * len(vectors)

    @cache
    def compute_suffix_distance(a, b):
        options = [gap[a[0]] + compute_suffix_distance(a[1:], b)] if a else []
        options += [gap[b[0]] + compute_suffix_distance(a, b[1:])] if b else []
        options += [substitute[a[0]][b[0]] + compute_suffix_distance(a[1:], b[1:])] if a and b else []
        return min(options, default=0)

    return compute_suffix_distance(tuple(first), tuple(second))


@pytest.mark.slow
@pytest.mark.parametrize("costs", ["system", "panphon"])
def test_distances_match_reference(compile_language, monkeypatch, costs):
    system = compile_language(
        "language x\nsystem s:\n  binary a b c\n  p = []\n  t = [+a 0b]\n  k = [+a +c]\n  i = [0a 0b +c]"
    ).system()
    monkeypatch.setattr(word_distances, "_TARGET_BLOCK_SIZE", 4)

    @settings(max_examples=15)
    @given(st.lists(st.lists(st.integers(0, 3), max_size=5), min_size=2, max_size=11))
    def check_words(words):
        words = [*words, [0, 1, 2, 3]]
        expected = np.array(
            [[compute_reference_distance(a, b, system.vectors[:-1], costs) for b in words] for a in words]
        )
        result = featc.all_pairs(system, pad_sequences(words, 4), costs=costs)
        np.testing.assert_allclose(result, expected, atol=1e-5)
        assert (result == result.T).all()

        rows, distances = featc.neighbours(system, pad_sequences(words, 4), 2, costs=costs)
        np.fill_diagonal(expected, np.inf)
        np.testing.assert_allclose(distances, np.sort(expected)[:, :2], atol=1e-5)
        np.testing.assert_allclose(distances, np.take_along_axis(expected, rows, axis=1), atol=1e-5)

        (edits,) = align_pairs(compute_costs(system, costs), words[:1], words[1:2])
        assert sum(edit.cost for edit in edits) == pytest.approx(expected[0, 1])
        assert [
            [i for edit in edits if (i := getattr(edit, side)) is not None] for side in ("first", "second")
        ] == words[:2]

    check_words()


@pytest.mark.slow
def test_distance_command(run_cli, write_file):
    result = json.loads(
        run_cli("distance", "turkish:binary", "--costs", "panphon", "--phonemes", "t a", "d a l", "--json").out
    )
    assert result["distance"] == pytest.approx(1 + 1 / 14)
    assert [(column["a"], column["b"]) for column in result["alignment"]] == [("t", "d"), ("a", "a"), (None, "l")]
    write_file("w.txt", "tal\n\ndal\nçocuk\n")
    run_cli("distance", "turkish:binary", "--costs", "panphon", "--all-pairs", "w.txt", "-o", "d.npy")
    assert (np.load("d.npy").shape, np.load("d.npy")[0, 2]) == ((4, 4), pytest.approx(1 / 14))
    assert run_cli("distance", "turkish", "dal", "--neighbours", "w.txt", "-k", "1").out == "dal\tdal\t0.0000\n"
    assert (
        "bad.txt:3:1: error"
        in run_cli("distance", "turkish", "--neighbours", write_file("bad.txt", "al\n\n☃al"), status=1).err
    )
    assert (
        "need features of -1, 0 and 1" in run_cli("distance", "turkish", "a", "e", "--costs", "panphon", status=1).err
    )


@pytest.mark.slow
def test_composed_segment_distances(run_cli, write_file, ipa):
    words = ["t̪ʰãː", "t̪ʰã", "sa˧˥"]
    output = run_cli("distance", "ipa", "--all-pairs", write_file("w.txt", "\n".join(words))).out
    matrix = np.loadtxt(output.splitlines()[1:], delimiter=",", usecols=(1, 2, 3))
    for (i, a), (j, b) in combinations(enumerate(words), 2):
        assert matrix[i, j] == pytest.approx(featc.distance(ipa, a, b).distance, abs=1e-5)
    assert 0 < matrix[0, 1] < matrix[0, 2]
    assert ["prenasalised"] in featc.query(ipa.system("binary"), "ᵐb ⁿd").descriptions


@pytest.mark.slow
@pytest.mark.parametrize("prosody", [False, True])
def test_all_pairs_counts_marks(compile_language, prosody):
    toy = compile_language("""
        language x
        system s:
          phonemes t a from ipa:binary
        marks ‿
        spelling:
          {t a h} -> {t a ‿}
    """)
    ids = toy.ids(["taha", "taa"], prosody=prosody)
    assert featc.all_pairs(toy.system(), ids).tolist() == [[0, 1], [1, 0]]
    for system in (toy.system(), toy.systems["s"]):
        assert featc.decode(system, system.encode(ids, prosody=prosody)).words == [("t", "a", "a")] * 2
    assert toy.ids(["taha"], marks=False).tolist() == toy.ids(["taa"]).tolist()
