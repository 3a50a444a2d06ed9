"""Letter codes."""

import numpy as np
from scipy.spatial.distance import pdist

from featc.training.windows.codes import create_letter_code


def test_box_code_is_balanced():
    code = create_letter_code("box", 35)
    assert code.shape == (35, 21)
    assert set(code.sum(axis=1)) == {10, 11}
    # The spread of the distances is nearer to the minimum, Welch's bound, than to that of random codes.
    lower_bound = 21 * np.sqrt((35 / 21 - 1) / 34) / 2
    random_spread = np.sqrt(21) / 2
    assert lower_bound < pdist(code, "cityblock").std() < (lower_bound + random_spread) / 2
    assert create_letter_code("binary", 35).shape == (35, 6)
