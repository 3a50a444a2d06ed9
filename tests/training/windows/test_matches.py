"""Comparing output bits with codewords."""

import numpy as np

from featc.training.windows.matches import match_codewords


def test_match_codewords():
    code = np.array([[0, 0, 0, 0], [1, 1, 1, 0], [0, 0, 1, 1]])
    bits = np.array([[[1, 1, 1, 0]], [[1, 1, 1, 1]], [[0, 0, 0, 1]], [[0, 0, 0, 0]]], np.float32)
    matches = match_codewords(bits, code, np.array([[1], [1], [2], [1]]))
    # The third is one bit from both the first code and its own; the fourth is the first code.
    assert matches.is_perfect.tolist() == [True, False, False, False]
    assert matches.is_correct.tolist() == [True, True, False, False]
    assert matches.is_tied.tolist() == [False, False, True, False]
