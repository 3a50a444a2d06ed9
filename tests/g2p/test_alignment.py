"""The alignment of letters with phones."""

from itertools import product

import numpy as np
import pytest

from featc.g2p.alignment import _compute_posteriors
from featc.g2p.corpus import build_corpus
from featc.io.lexicon import parse_lexicon
from featc.io.tables import Table


@pytest.mark.parametrize(
    ("lexicon", "expected"),
    [
        ("hax\ta k s\nax\ta k s\nha\ta\nxa\tk s a\nas\ta s\nah\ta\n", ["", "a", "ks"]),
        ("안\ta n\n아\ta\n나\tn a\n난\tn a n\n이\ti\n인\ti n\n", ["", "a", "n"]),
        ("かき\tk a k i\nか\tk a\nき\tk i\nあか\ta k a\n", ["ka", "ki"]),
        ("má\tm a ˧˥\nma\tm a\nlá\tl a ˧˥\nla\tl a\nmí\tm i ˧˥\nli\tl i\n", ["m", "a", "˧˥"]),
    ],
)
def test_align_first_word(lexicon, expected):
    corpus = build_corpus(parse_lexicon(Table.from_bytes(lexicon.encode(), "file")), None)
    chunks = corpus.label_phones[corpus.aligned_labels[corpus.word_starts[0] : corpus.word_ends[0]]]
    assert ["".join(corpus.vocabulary.symbols.names[i] for i in chunk) for chunk in chunks] == expected


def test_posteriors_match_enumeration():
    arc_weights = np.random.default_rng(0).random((3, 3, 1, 5))
    expected = np.zeros(arc_weights.shape)
    for lengths in product(range(3), repeat=3):
        if sum(lengths) == 4:
            path = (np.arange(3), lengths, 0, np.cumsum(lengths) - lengths)
            expected[path] += arc_weights[path].prod()
    np.testing.assert_allclose(_compute_posteriors(arc_weights, np.array([4])), expected / expected[0].sum())
