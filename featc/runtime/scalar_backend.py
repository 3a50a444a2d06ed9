"""Runs transducers in a Python loop, for inputs so short that NumPy's cost per call would dominate."""

from collections.abc import Sequence
from typing import override

import numpy as np

from featc.runtime.backend import IdSet
from featc.runtime.numpy_backend import NumpyBackend
from featc.runtime.transducer import Transducer
from featc.utils.arrays import Array

# A larger table would take too much time and memory to convert to lists.
_MAX_TABLE_SIZE = 1_000_000


class ScalarBackend(NumpyBackend):
    """The backend for a word or a sentence. Its arrays are NumPy's."""

    @override
    def run_passes(self, passes: Sequence[Transducer], inputs: Array, *, backward: bool) -> Array:
        symbols = inputs.tolist()
        is_backward = backward
        for transducer in passes:
            if transducer.emits.size > _MAX_TABLE_SIZE:
                return super().run_passes(passes, inputs, backward=backward)
            state = transducer.linked_start_state
            outputs = []
            for symbol in reversed(symbols) if is_backward else symbols:
                output, state = state[symbol]
                outputs.append(output)
            if is_backward:
                outputs.reverse()
            symbols = outputs
            is_backward = not is_backward
        dtype = passes[-1].emits.dtype
        return np.frombuffer(bytearray(symbols), dtype) if dtype.itemsize == 1 else np.array(symbols, dtype)

    @override
    def test_membership(self, ids: Array, id_set: IdSet) -> Array:
        return id_set.mask.take(ids, mode="clip")

    @override
    def may_contain(self, ids: Array, id_set: IdSet) -> bool:
        if ids.itemsize == 1:
            return 1 in ids.tobytes().translate(id_set.byte_mask)
        return not self.is_all_zero(self.test_membership(ids, id_set))


SCALAR = ScalarBackend()
