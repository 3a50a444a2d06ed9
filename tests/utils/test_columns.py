"""Alignment by display width."""

from featc.utils.columns import align_columns


def test_align_wide_and_combining_characters():
    assert align_columns([["한", "x"], ["t͡ʃa", "y"], ["a", ""]]) == ["한  x", "t͡ʃa y", "a"]


def test_align_right():
    assert align_columns([["1", "a"], ["100", "b"]], "|", " ", right_aligned={0}) == ["   1|a", " 100|b"]


def test_skip_columns_without_width():
    assert align_columns([["a", "bbb", "c"], ["aa", "b", "c"]], widths=[3]) == ["a   bbb c", "aa  b c"]
