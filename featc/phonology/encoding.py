"""A feature system as a JAX pytree."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal, overload

import jax
import jax.numpy as jnp
import numpy as np
import numpy.typing as npt

from featc.phonology import metrics
from featc.phonology.prosody import Segments, WithProsody
from featc.phonology.system import MAX_BLOCK_SIZE, Axis, System, check_prosody, look_up_vectors
from featc.utils.arrays import AnyArray, Array
from featc.utils.display import Displayed


@jax.tree_util.register_dataclass
@dataclass(frozen=True, eq=False)
class Encoding(Displayed):
    """Maps the ids of `P` phonemes to vectors of `D` dimensions, and back.

    It is a pytree whose leaves are all floats, so `jax.grad` can differentiate with respect to it.

    Attributes:
        numbers: The coordinates of each ordered axis, by name.
        weights: `(axes,)`, the factor of each axis.
        pad: `(D,)`, the pad's vector.
        system: The static part: the phonemes, the axes and their values.
    """

    numbers: dict[str, jax.Array]
    weights: jax.Array
    pad: jax.Array
    system: System = field(metadata={"static": True}, repr=False)

    @classmethod
    def from_system(cls, system: System) -> Encoding:
        """Return the encoding with the parameters of `system`. Its leaves are concrete even under `jax.jit`."""
        with jax.ensure_compile_time_eval():
            numbers, weights, pad = jax.tree.map(jnp.asarray, system.get_parameters())
        return cls(numbers, weights, pad, system)

    def as_system(self) -> System:
        """Return the system with this encoding's current parameters, as the shortest decimals that round-trip."""
        axes = []
        for axis, weight in zip(self.system.axes, _to_short_floats(self.weights), strict=True):
            numbers = _to_short_floats(self.numbers[axis.name]) if axis.kind == "axis" else axis.numbers
            axes.append(replace(axis, weight=weight, numbers=numbers))
        return replace(self.system, axes=tuple(axes), pad=_to_short_floats(self.pad))

    # The static part

    @property
    def name(self) -> str:
        """The name of the system."""
        return self.system.name

    @property
    def phonemes(self) -> tuple[str, ...]:
        """The phonemes, in the order of their ids."""
        return self.system.phonemes

    @property
    def pad_id(self) -> int:
        """The id of the pad, which follows the last phoneme's."""
        return self.system.pad_id

    @property
    def metric(self) -> str:
        """The default metric of `decode` and `distances`."""
        return self.system.metric

    @property
    def dimensions(self) -> list[str]:
        """The names of the `D` dimensions."""
        return self.system.dimensions

    @property
    def axes(self) -> tuple[Axis, ...]:
        """The features, with their declared numbers rather than the current ones."""
        return self.system.axes

    @property
    def values(self) -> Array:
        """`(P, axes)`, each phoneme's index into each axis's `values`."""
        return self.system.values

    @property
    def merged(self) -> Array:
        """`(P + 1,)`, the id to which each id's vector decodes."""
        return self.system.merged

    @property
    def segments(self) -> Segments:
        """The phonemes, alone and with each stress and tone."""
        return self.system.segments

    def features(self, phoneme: int) -> dict[str, str]:
        """Return the value on each axis of the phoneme with the id `phoneme`, or raise `IndexError`."""
        return self.system.features(phoneme)

    def rows(self) -> list[dict[str, str]]:
        """Return one row for each phoneme, with its value on each axis."""
        return self.system.rows()

    # Functions of the parameters

    @property
    def vectors(self) -> jax.Array:
        """`(P + 1, D)`: one row for each phoneme, followed by the pad's."""
        return self._compute_vectors()[0]

    @cached_property
    def segment_encoding(self) -> Encoding:
        """The encoding with the same parameters, and one row for each of `segments`."""
        return replace(self, system=self.system.segment_system)

    def encode(self, ids: npt.ArrayLike, *, prosody: bool = False) -> jax.Array:
        """Convert phoneme ids to vectors.

        Args:
            ids: The ids `(...)` or, with `prosody`, three arrays of that shape: ids, stress and tone.
            prosody: Whether `ids` includes stress and tone.

        Returns:
            `(..., D)`. A mark has the pad's vector, and an invalid id, such as a tie's, NaN.

        Raises:
            TypeError: If `ids` is three arrays and `prosody` is false.
        """
        if prosody:
            return self.segment_encoding.encode(self._join_prosody(ids))
        ids = self.system.replace_marks(ids)
        if self._can_use_numpy(ids):
            # Unlike `jnp.asarray`, `device_put` compiles nothing for a new shape.
            vectors: jax.Array = jax.device_put(look_up_vectors(self._numpy_vectors[0], np.asarray(ids)))
            return vectors
        return jnp.asarray(look_up_vectors(self.vectors, ids))

    @overload
    def decode(
        self, vectors: npt.ArrayLike, metric: str | None = ..., *, prosody: Literal[False] | None = ...
    ) -> jax.Array: ...
    @overload
    def decode(
        self, vectors: npt.ArrayLike, metric: str | None = ..., *, prosody: Literal[True]
    ) -> WithProsody[jax.Array]: ...
    def decode(self, vectors: npt.ArrayLike, metric: str | None = None, *, prosody: bool | None = None) -> AnyArray:
        """Convert vectors to the ids of the nearest phonemes.

        Args:
            vectors: `(..., D)`.
            metric: The name of a metric, or `None` for the system's.
            prosody: Whether to return stress and tone too. A system with tones or shown stress requires it.

        Returns:
            The ids `(...)` of phonemes or of the pad, with -1 for a tie. With `prosody`, `(ids, stress, tone)`.

        Raises:
            FeatError: If `prosody` is required.
            ValueError: If the last axis of `vectors` is not `D`, or `metric` is unknown.
        """
        check_prosody(self.segments, prosody)
        if prosody or not self.segments.are_phonemes:
            ids, stress, tone = self.segments.split_ids(self.segment_encoding.decode(vectors, metric, prosody=False))
            return (ids, stress, tone) if prosody else ids
        uses_numpy = self._can_use_numpy(vectors) and np.size(vectors) * len(self.phonemes) <= MAX_BLOCK_SIZE
        table, levels = self._numpy_vectors if uses_numpy else self._compute_vectors()
        points = table.__array_namespace__().asarray(vectors, table.dtype)
        self.system.check_vector_shape(points.shape)
        if uses_numpy:
            # In Fortran order, NumPy's inner loops run over the many points and not over the few dimensions.
            points = np.asfortranarray(points)
            table = np.asfortranarray(table)
        ids = metrics.find_nearest(metric or self.metric, points, table, levels, self.merged)
        return jax.device_put(np.asarray(ids, np.int32)) if uses_numpy else ids

    def distances(self, metric: str | None = None, among: npt.ArrayLike | None = None) -> jax.Array:
        """Compute the pairwise distances of phonemes.

        Args:
            metric: The name of a metric, or `None` for the system's.
            among: The ids `(N,)` of the phonemes, or `None` for all.

        Returns:
            The distance matrix `(N, N)`.

        Raises:
            ValueError: If `metric` is unknown.
        """
        table, levels = self._compute_vectors()
        table = table[:-1] if among is None else look_up_vectors(table, jnp.asarray(among))
        return jnp.asarray(metrics.compute_distances(metric or self.metric, table, table, levels))

    def _join_prosody(self, arrays: AnyArray) -> AnyArray:
        """Return the segment ids of `arrays`, which are `(ids, stress, tone)`."""
        phoneme_ids, stress, tone = map(jnp.asarray, arrays)
        return self.segments.join_ids(self.system.replace_marks(phoneme_ids), stress, tone)

    def _can_use_numpy(self, argument: object) -> bool:
        """Return whether the backend is the CPU and nothing is traced. NumPy then avoids compiling for each shape."""
        leaves = (self.weights, self.pad, *self.numbers.values(), *jax.tree.leaves(argument))
        return jax.default_backend() == "cpu" and not any(isinstance(leaf, jax.core.Tracer) for leaf in leaves)

    @cached_property
    def _numpy_vectors(self) -> tuple[Array, Array]:
        """The result of `_compute_vectors`, in NumPy."""
        return self.system.compute_vectors(*jax.tree.map(np.asarray, (self.numbers, self.weights, self.pad)))

    def _compute_vectors(self) -> tuple[jax.Array, jax.Array]:
        """Return the vectors `(P + 1, D)` and the levels `(L, D)`, as `System.compute_vectors` does."""
        return self.system.compute_vectors(self.numbers, self.weights, self.pad)


def _to_short_floats(numbers: jax.Array) -> tuple[float, ...]:
    """Convert float32 `numbers` by their decimal form, so that 0.1 does not become 0.10000000149."""
    return tuple(float(str(number)) for number in jax.device_get(numbers))
