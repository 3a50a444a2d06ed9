"""Compiling JAX programs."""

import threading
from concurrent.futures import ThreadPoolExecutor

import jax
import numpy as np
import pytest

from featc.utils.jax_utils import ONE_THREAD, jit_float32


@pytest.mark.parametrize("options", [None, ONE_THREAD])
def test_threads_share_compilation(caplog, options):
    def square(matrix):
        return matrix @ matrix

    compiled = jit_float32(square, options)
    barrier = threading.Barrier(4)

    def call_together(_):
        barrier.wait()
        with jax.log_compiles(), jax.enable_x64(True):
            return compiled(np.ones((3, 3)))

    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(call_together, range(4)))
    assert [result.dtype for result in results] == [np.float32] * 4
    assert caplog.text.count("Finished XLA compilation") == 1
