"""Fixtures that the training tests share."""

import numpy as np
import pytest

from tests.training.helpers import (
    compile_task,
)


@pytest.fixture
def two_templates():
    """The answer is the last consonant. Words have different lengths, so only a right-aligned template aligns it."""
    rng = np.random.default_rng(0)
    prefixes = ["".join(rng.choice(list("aeiu")) + rng.choice(list("ktbsmn")) for _ in range(n % 5)) for n in range(90)]
    words = list(dict.fromkeys(prefix + "a" + rng.choice(list("ktbsmn")) for prefix in prefixes))
    templates = f"template left = {'[] ' * 10}\ntemplate right = {'[] ' * 10}, right"
    lines = "predict label y from x", "systems binary", "templates left right", "split alternate", "seeds 1..2"
    return compile_task(*lines, declarations=templates), [(word, word[-1] * 2) for word in words]
