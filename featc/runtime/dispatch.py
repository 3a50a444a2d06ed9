"""The one point at which the pipeline chooses between the scalar backend and the NumPy backend."""

from collections.abc import Sized

from featc.runtime.backend import Backend
from featc.runtime.numpy_backend import NUMPY
from featc.runtime.scalar_backend import SCALAR

# Up to this many symbols, a Python loop is faster than the fixed cost of vectorizing a transducer.
MAX_SCALAR_LENGTH = 3000


def select_backend(symbols: Sized) -> Backend:
    """Return the faster backend for an input of the length of `symbols`. Both give the same results."""
    return SCALAR if len(symbols) <= MAX_SCALAR_LENGTH else NUMPY
