"""Tables of measured distances."""

import numpy as np
import pytest

import featc
from featc.io.data import Content
from featc.io.proximities import read_proximities


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("a\tb\tdistance\np\tt\t1\np\tk\t2\nt\tk\t3\nk\tt\t5\n", [1, 2, 4]),
        ("distance,note,a,b\n1,x,p,t\n2,y,p,k\n3,z,t,k\n", [1, 2, 3]),
        ("Similarity, 2026\n\n;p;t;k\np;;0,9;0,5\nt;;;0,1\n", [0, 0.4, 0.8]),
        ("distances\np,t,k\np,0,1,2\nt,1,0,3\nk,2,3,0\n", [1, 2, 3]),
        ("stimulus,p,t,k\np,8,1,1\nt,6,12,2\nk,1,3,6\n", -np.log([0.4 / 1.4, 0.2 / 1.4, 0.4 / 1.2])),
    ],
)
def test_read_layouts(text, expected):
    result = read_proximities(Content(text.encode(), "file"))
    assert result.phonemes == ("p", "t", "k")
    np.testing.assert_allclose(result.distances[np.triu_indices(3, 1)], expected)


def test_invalid_first_row_is_no_header():
    with pytest.raises(featc.FeatError, match="file:2:5: error: `#N/A` is not a number"):
        read_proximities(Content(b"a,b,distance\np,t,#N/A\np,k,1\nt,k,2\n", "file"))


def test_measure_is_not_guessed():
    with pytest.raises(featc.FeatError, match="cannot infer `measure`"):
        read_proximities(Content(b"a,b,value\np,t,1\n", "file"))
    assert read_proximities(Content(b"p,t,1\n", "file"), "distance").distances[0, 1] == 1
