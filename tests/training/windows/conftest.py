"""A small language with a window task."""

import numpy as np
import pytest

TOY_SOURCE = """
    spelling:
      x -> k s
      ng -> ŋ
    exceptions:
      bbb -> b e b e b
    rule devoicing:
      d -> t / _ #
    task t:
      data "text.txt"
      predict phonemes from window 3
      letters unary box
      hidden 15
"""


@pytest.fixture
def toy(compile_language, write_file):
    rng = np.random.default_rng(0)
    words = ("".join(rng.choice(["a", "d", "x", "ng", "n", "i"], 4)) for _ in range(500))
    write_file("text.txt", "Bbb, axd.\n" + "".join(word + rng.choice([" ", " ", ", ", ".\n"]) for word in words))
    return compile_language(TOY_SOURCE)
