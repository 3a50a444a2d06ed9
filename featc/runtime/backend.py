"""The primitive operations that a backend supplies. All other runtime code is written once, in terms of these."""

from collections.abc import Iterable, Sequence
from functools import cache, cached_property
from types import ModuleType
from typing import Protocol

import numpy as np

from featc.runtime.transducer import Transducer
from featc.utils.arrays import AnyArray, Array


class IdSet:
    """A set of non-negative ids, prepared for membership tests on arrays.

    Attributes:
        ids: The members, in ascending order.
    """

    def __init__(self, ids: Iterable[int]) -> None:
        """Create the set of `ids`."""
        self.ids = sorted(ids)

    @cached_property
    def mask(self) -> Array:
        """Whether each id is a member. The last item is false, and applies to all higher ids."""
        mask = np.zeros(max(self.ids, default=0) + 2, bool)
        mask[self.ids] = True
        return mask

    @cached_property
    def byte_mask(self) -> bytes:
        """A table for `bytes.translate` that maps each member to 1, and any other byte to 0."""
        return self.mask[:256].tobytes().ljust(256, b"\0")


@cache
def get_id_set(*ids: int) -> IdSet:
    """Return the shared `IdSet` of a few `ids`."""
    return IdSet(ids)


class Backend(Protocol):
    """The operations that need a loop or a dynamic shape, or whose best method depends on the input's size."""

    @property
    def xp(self) -> ModuleType:
        """The namespace of the backend's arrays."""

    def run_passes(self, passes: Sequence[Transducer], inputs: AnyArray, *, backward: bool) -> AnyArray:
        """Run transducers in alternating directions, each on the outputs of the previous one.

        Args:
            passes: The transducers.
            inputs: The inputs of the first, `(N,)`.
            backward: Whether the first runs from right to left.

        Returns:
            The outputs of the last, `(N,)`, in the order of `inputs`.
        """

    def take(self, table: AnyArray, indices: AnyArray) -> AnyArray:
        """Return the rows of `table` at `indices`, which are clipped to its bounds."""

    def compress(self, symbols: AnyArray, keep: AnyArray) -> tuple[AnyArray, AnyArray]:
        """Return the `symbols` at which `keep` is true, and their indices. A backend may append padding to both."""

    def count_indices(self, indices: AnyArray, size: int) -> AnyArray:
        """Return how often each integer below `size` occurs in `indices`, `(size,)`."""

    def find_first_indices(self, values: AnyArray, size: int) -> AnyArray:
        """Return the first index in `values` of each integer below `size`, or else their length, `(size,)`."""

    def test_membership(self, ids: AnyArray, id_set: IdSet) -> AnyArray:
        """Return whether each of `ids` is in `id_set`, which has at least one member and at most a few."""

    def may_contain(self, ids: AnyArray, id_set: IdSet) -> bool:
        """Return false only if none of `ids` is in `id_set`. A backend that cannot tell cheaply returns true."""

    def is_all_zero(self, values: AnyArray) -> bool:
        """Return true only if all `values` are zero. A backend that cannot tell, as under `jit`, returns false."""
