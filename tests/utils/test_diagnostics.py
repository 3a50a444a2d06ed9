"""A snapshot of each diagnostic of `featc.utils`."""

import numpy as np
import pytest

from featc.utils.arguments import validate_cells
from featc.utils.arrays import check_padding
from tests.helpers import collect_diagnostics, format_diagnostics

CASES = {
    "padding": lambda: check_padding(np.array([10_000] + [1] * 9_999)),
    "missing value": lambda: validate_cells([["al", None]], "data", allow_missing=False),
}


@pytest.mark.parametrize("name", CASES)
def test_message(name, snapshot):
    assert format_diagnostics(collect_diagnostics(CASES[name])) == snapshot
