"""Analogy tokens."""

import numpy as np

from featc.g2p.analogy import AnalogyIndex, count_analogy_tokens


def test_match_longest_other_word():
    # Letters are integers here. All letters of a word have the same label: 1, 2 or 3.
    labels_by_word = {(5, 6, 7, 8): 1, (5, 6, 9): 2, (4, 7, 8): 3}
    graphones = [0]
    for word, label in labels_by_word.items():
        graphones += [*(10 * letter + label for letter in word), 0]
    index = AnalogyIndex(np.array(graphones), label_count=10, first_token=100)

    def find_prefix_and_suffix_labels(*word):
        tokens = index.compute_tokens(np.array([0, *word, 0]))[1:-1]
        offsets = (100, 100 + count_analogy_tokens(10) // 2)
        return [np.maximum(tokens[:, 2 * side] - offsets[side], 0).tolist() for side in (0, 1)]

    assert find_prefix_and_suffix_labels(5, 6, 7, 9) == [[1, 1, 1, 0], [0, 0, 0, 2]]
    assert find_prefix_and_suffix_labels(5, 6, 7, 8) == [[2, 2, 0, 0], [0, 0, 3, 3]]
