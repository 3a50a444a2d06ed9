"""The differences that `featc diff` finds between two systems, or a system and measurements."""

import json

import numpy as np
import pytest
from scipy import stats
from scipy.spatial.distance import pdist, squareform

import featc

SOURCE = """
    language a
    system s:
      axis place = lip tip back
      binary voice nasal
      chart voice | lip | tip | back
        -nasal    | p b | t d | k ɡ
        +nasal    | . m | . n |
"""


def run_diff(run_cli, *arguments):
    return json.loads(run_cli("diff", *arguments, "--json").out)


def test_statistics_match_scipy(run_cli):
    result = run_diff(run_cli, "turkish:stachowski", "turkish:patpho")
    a, b = (pdist(featc.load("turkish").system(name).vectors[:-1]).round(9) for name in ("stachowski", "patpho"))
    np.testing.assert_allclose(result["a"], squareform(a), atol=1e-8)
    assert result["pearson"] == pytest.approx(stats.pearsonr(a, b).statistic)
    assert result["spearman"] == pytest.approx(stats.spearmanr(a, b).statistic)
    shifts = stats.zscore(b) - stats.zscore(a)
    assert result["moved"][0]["shift"] == pytest.approx(shifts[np.abs(shifts).argmax()])


def test_ignore_scale_and_unshared_phonemes(run_cli, write_file):
    write_file("a.feat", "language a\nsystem s:\n  axis x = a b c d\n  p = [a]\n  t = [b]\n  k = [c]\n  q = [d]")
    write_file(
        "b.feat", "language b\nsystem s:\n  axis x = a:10 b:20 c:30 d:7\n  k = [c]\n  p = [a]\n  t = [b]\n  m = [d]"
    )
    result = run_diff(run_cli, "a.feat", "b.feat")
    assert (result["only_a"], result["only_b"], result["moved"]) == (["q"], ["m"], [])
    assert result["pearson"] == pytest.approx(1)
    assert "only in b  m" in run_cli("diff", "a.feat", "b.feat").out


def test_compare_system_versions(run_cli, write_file):
    write_file("a.feat", SOURCE)
    write_file("b.feat", "language b extends a\nsystem s extends s:\n  n = d\n  merge d n\n  weight place:2")
    result = run_diff(run_cli, "a.feat", "b.feat", "--top", "30")
    changes = [tuple(change.values()) for change in result["changes"]]
    assert changes == [("(weight)", "place", "1", "2"), ("n", "nasal", "+", "-")]
    assert (result["contrasts_only_a"], result["contrasts_only_b"]) == ([["d", "n"]], [])
    assert {"feature": "+nasal", "phonemes": ["m", "n"]} in result["classes_only_a"]
    assert {"phoneme": "n", "a": ["m"], "b": ["d"]} in result["neighbours"]
    (shift,) = (shift for shift in result["moved"] if shift["pair"] == ["p", "n"])
    shares = [(cause["axis"], cause["share"]) for cause in shift["causes_a"]]
    assert shares == [("voice", 4 / 9), ("nasal", 4 / 9), ("place", 1 / 9)]
    assert "Cells that changed" in run_cli("diff", "a.feat", "b.feat", "--exit-code", status=1).out
    assert "No pair moved" in run_cli("diff", "a.feat", "a.feat", "--exit-code").out


def test_map_confusable_symbols(run_cli, write_file):
    write_file("a.feat", SOURCE)
    write_file("b.feat", SOURCE.replace("ɡ", "g"))
    assert "add --map ɡ=g" in run_cli("diff", "a.feat", "b.feat").out
    for pairs in ("ɡ=g", "g=ɡ", write_file("map.csv", "g,ɡ\n")):
        run_cli("diff", "a.feat", "b.feat", "--map", pairs, "--exit-code")
    assert "two phonemes of one side" in run_cli("diff", "a.feat", "b.feat", "--map", "g=k", status=1).err


def test_measurements_with_missing_pair(run_cli, write_file):
    write_file("a.feat", SOURCE)
    write_file("t.csv", "a,b,distance\np,t,1\nb,d,1\np,b,3\np,d,3\nt,b,3\n")
    result = run_diff(run_cli, "a.feat", "t.csv")
    assert result["b"][2][3] is None
    assert result["spearman"] == pytest.approx(stats.spearmanr([1, 1, 2, 5**0.5, 5**0.5], [1, 1, 3, 3, 3]).statistic)
    assert result["baselines"] == []  # too few phonemes to cross-validate


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("rename", {"p": None}),
        ("rename", {None: "p"}),
        ("rename", {"p": float("nan")}),
        ("rename", ["p=b"]),
        ("names", ("x", None)),
        ("b", None),
        ("b", "turkish"),
    ],
)
def test_reject_wrong_argument_type(name, value):
    turkish = featc.load("turkish")
    with pytest.raises(TypeError, match=f"argument `{name}`"):
        featc.diff(**{"a": turkish, "b": turkish, name: value})
