"""The searches for bundles and axes, against exhaustive ones."""

from itertools import combinations

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

import featc
from featc.analysis.hitting_sets import MAX_SOLUTIONS
from featc.analysis.natural_classes import NaturalClassIndex
from featc.phonology.system import BINARY, Axis, System

AXIS_NAMES = [f"f{index}" for index in range(6)]
FEATURE_ROWS = st.lists(st.tuples(*[st.integers(0, 1)] * len(AXIS_NAMES)), min_size=2, max_size=12, unique=True)


def create_index(rows):
    phonemes = tuple("abcdefghijkl"[: len(rows)])
    axes = tuple(Axis(name, "binary", tuple(BINARY), tuple(BINARY.values())) for name in AXIS_NAMES)
    pad = (0,) * len(axes)
    return NaturalClassIndex(System("s", phonemes, axes, np.array(rows), pad, "euclidean", np.arange(len(rows) + 1)))


def assert_minimal(result, elements, is_solution):
    """Check `result` against all the smallest subsets of `elements` that satisfy `is_solution`."""
    for size in range(len(elements) + 1):
        expected = [set(subset) for subset in combinations(elements, size) if is_solution(subset)]
        if expected:
            break
    assert all(set(solution) in expected for solution in result.solutions)
    assert len(result.solutions) == min(len(expected), MAX_SOLUTIONS)
    assert result.is_complete == (len(expected) <= MAX_SOLUTIONS)


@given(FEATURE_ROWS, st.data())
def test_bundles_are_minimal(rows, data):
    index = create_index(rows)
    members = {
        sign + name: {phoneme for phoneme, row in zip(index.phonemes, rows, strict=True) if row[axis] == value}
        for axis, name in enumerate(AXIS_NAMES)
        for value, sign in enumerate("-+")
    }

    def match_bundle(features):
        return set(index.phonemes).intersection(*map(members.get, features))

    phonemes = data.draw(st.sets(st.sampled_from(index.phonemes), min_size=1))
    shared_features = [feature for feature in members if phonemes <= members[feature]]
    closure = match_bundle(shared_features)
    result = index.find_shortest_bundles(index.create_mask(phonemes))
    assert_minimal(result, shared_features, lambda features: match_bundle(features) == closure)


@given(FEATURE_ROWS)
def test_axes_are_minimal(rows):
    def distinguishes_rows(names):
        return len({tuple(row[AXIS_NAMES.index(name)] for name in names) for row in rows}) == len(rows)

    assert_minimal(create_index(rows).find_minimal_axes(), AXIS_NAMES, distinguishes_rows)


def test_find_implications_and_redundancy():
    index = NaturalClassIndex(featc.load("turkish").system("binary"))
    assert {"+sonorant", "+voice"} <= set(index.find_implications()["+nasal"])
    assert "voice" not in index.find_redundant_axes()
    assert "strident" in index.find_redundant_axes()
