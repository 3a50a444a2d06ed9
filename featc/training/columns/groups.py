"""Groups of rows that a split must keep on one side."""

from collections.abc import Sequence

import numpy as np

from featc.utils.arrays import Array, find_unique_rows


def encode_rows(matrix: Array) -> Array:
    """Return an `(N,)` integer code for the rows of `matrix` `(N, K)`, in lexicographic order. `K` may be 0."""
    return np.unique(matrix, axis=0, return_inverse=True)[1].ravel()


def find_word_column(sound_columns: Sequence[Array]) -> int:
    """Return the index in `sound_columns`, each `(N, slots)`, with the most distinct rows: a lemma, not an affix."""
    return int(np.argmax([len(find_unique_rows(ids)[0]) for ids in sound_columns]))


def group_words(word_ids: Array, encoded_word_ids: Sequence[Array]) -> Array:
    """Return the `(N,)` group index of each row. Words that some encoding makes equal are in one group.

    Args:
        word_ids: `(N, slots)` padded ids of the words.
        encoded_word_ids: The same words under each template and each system's merges.
    """
    groups = encode_rows(word_ids)
    partitions = [find_unique_rows(ids)[1] for ids in encoded_word_ids]
    # Connected components, by propagating the minimum index until it is stable.
    while True:
        previous_groups = groups
        for partition in partitions:
            minimum = np.full(len(groups), len(groups))
            np.minimum.at(minimum, partition, groups)
            groups = minimum[partition]
        if np.array_equal(groups, previous_groups):
            return np.unique(groups, return_inverse=True)[1]
