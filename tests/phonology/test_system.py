"""Feature systems in NumPy."""

import numpy as np
import pytest

import featc


def test_extends_overrides_axes(compile_language):
    source = """
        language x
        system one:
          b = p [+voice]
          p = [lip]
          t = [tip]
          axis place = lip tip
          binary voice long
          diacritic ː = [+long] on [-voice]
        system two extends one:
          axis place = tip:10 lip:20
          t = t [0voice]
    """
    compiled = compile_language(source)
    assert compiled.phonemes == ("b", "p", "t", "pː", "tː")
    assert compiled.system("two").vectors.tolist() == [
        [20, 1, -1],
        [20, -1, -1],
        [10, 0, -1],
        [20, -1, 1],
        [10, -1, 1],
        [0, 0, 0],
    ]


def test_decode_rejects_wrong_shape():
    with pytest.raises(ValueError, match=r"`stachowski` has 3 dimensions; got shape \(4, 2\)"):
        featc.load("turkish").system("stachowski").decode(np.zeros((4, 2)))


def test_encode_requires_prosody_flag():
    ids = np.zeros((1, 2), int)
    with pytest.raises(TypeError, match="pass `prosody=True`"):
        featc.load("turkish").system().encode((ids, ids, ids))
