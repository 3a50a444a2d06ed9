"""A feature system: its axes, each phoneme's value on each axis, and the resulting vectors."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal, overload

import numpy as np
import numpy.typing as npt
lazy import jax

from featc.diagnostics import make_error
from featc.ipa.composition import NONE, ComposeLine, Composer, CompositionError
from featc.ipa.segments import ParsedSegment
from featc.phonology import metrics
from featc.phonology.fit_record import FitRecord
from featc.phonology.prosody import Prosody, Segments, WithProsody
from featc.phonology.symbols import MARK_OFFSET
from featc.utils.arrays import AnyArray, Array, as_array, find_unique_rows
from featc.utils.display import Displayed
from featc.utils.import_hooks import call_after_import
from featc.utils.pickling import Picklable

BINARY = {"-": -1.0, "+": 1.0, "0": 0.0}
_BINARY_ZERO_INDEX = list(BINARY).index("0")
# NumPy materializes the difference between every point and every row, so points are processed in blocks.
MAX_BLOCK_SIZE = 1 << 20  # differences


@dataclass(frozen=True)
class Axis:
    """One feature of a system.

    Attributes:
        name: The name of the feature.
        kind: `"axis"` is one ordered dimension, and `"onehot"` one dimension for each value. `"binary"` is -1, 1 or
            0, and `"privative"` 0 or 1. `"tones"` is one-hot, without a dimension for its first value.
        values: The names of the values.
        numbers: The coordinate of each value, for the kinds with one dimension.
        weight: The factor by which the coordinates are scaled.
    """

    name: str
    kind: Literal["axis", "onehot", "binary", "privative", "tones"]
    values: tuple[str, ...]
    numbers: tuple[float, ...]
    weight: float = 1.0

    @property
    def dimensions(self) -> list[str]:
        """The names of the vector dimensions of this axis."""
        if self.kind == "onehot":
            return [self.format_feature(value) for value in self.values]
        if self.kind == "tones":
            return [self.format_feature(value) for value in self.values[1:]]
        return [self.name]

    @property
    def is_signed(self) -> bool:
        """Whether the values are `-` and `+`."""
        return self.kind in ("binary", "privative")

    @property
    def has_default(self) -> bool:
        """Whether the first value is `-`, which a phoneme has unless it declares another."""
        return self.values[0] == NONE

    def format_feature(self, value: str) -> str:
        """Return the source notation of this axis with `value`, such as `+voice` or `place:labial`."""
        if self.kind == "privative" and value == "+":
            return self.name
        return value + self.name if self.is_signed else f"{self.name}:{value}"


def check_prosody(segments: Segments, prosody: bool | None) -> None:
    """Check the argument `prosody` of a call that takes or returns phoneme ids.

    Raises:
        FeatError: If it is `None` and `segments` have stress or tone, which the ids would silently omit.
    """
    if prosody is None and not segments.are_phonemes:
        hint = "pass `prosody=True` for `(ids, stress, tone)`, or `prosody=False` to leave them out"
        raise make_error("prosody-required", None, "ids alone would lose this language's stress or tones", hint)


def look_up_vectors(table: AnyArray, ids: AnyArray) -> AnyArray:
    """Look up the vector of each id.

    Args:
        table: `(P + 1, D)`. The last row is the pad's, and also serves `#` and `##`, whose ids follow the pad's.
        ids: `(...)`.

    Returns:
        `(..., D)`, with NaN for an id without a row. It is a JAX array if either argument is.

    Raises:
        TypeError: If `ids` is a tuple `(ids, stress, tone)`.
    """
    if isinstance(ids, tuple) and len(ids) == 3 and hasattr(ids[0], "shape"):
        raise TypeError("argument `ids` is a tuple of three arrays; pass `prosody=True` with `(ids, stress, tone)`")
    ids = as_array(ids)
    xp = (table if isinstance(ids, np.ndarray) else ids).__array_namespace__()
    pad_row = table[-1:]
    nan_row = xp.full((1, table.shape[1]), xp.nan, table.dtype)
    table = xp.concat([xp.asarray(table), pad_row, pad_row, nan_row])
    is_valid = (ids >= 0) & (ids < len(table))
    return xp.take(table, xp.where(is_valid, ids, np.int32(len(table) - 1)), axis=0, mode="clip")


@dataclass(frozen=True, eq=False)
class System(Displayed, Picklable):
    """A feature system, which maps `P` phonemes to vectors of `D` dimensions. It is immutable and hashable.

    Attributes:
        name: The name of the system.
        phonemes: The phonemes, in the order of their ids.
        axes: The features.
        values: `(P, axes)`, each phoneme's index into each axis's `values`.
        pad: The vector of the pad, whose id is `P`.
        metric: The default metric of `decode` and `distances`.
        merged: `(P + 1,)`, the id to which each id's vector decodes.
        prosody: The language's stress and tones, if it has syllables.
        prosodic: The number of axes, at the end of `axes`, for stress and tone. A phoneme has their first value.
        stress_axis: The axis for stress, even if it is not among `axes`.
        shows_stress: Whether `axes` include the one for stress.
        composing: The composition lines of an open system, or `None` for a closed one.
        listed: The original system, if this one was extended by composed segments.
        fit_record: The data to which the numbers were fitted.
        mark_count: The number of the language's marks, which encode as the pad.
        classes: The members of each of the language's classes, or `None` if they are not single phonemes.
    """

    name: str
    phonemes: tuple[str, ...]
    axes: tuple[Axis, ...]
    values: Array
    pad: tuple[float, ...]
    metric: str
    merged: Array
    prosody: Prosody | None = None
    prosodic: int = 0
    stress_axis: Axis | None = None
    shows_stress: bool = False
    composing: tuple[ComposeLine, ...] | None = None
    listed: System | None = None
    fit_record: FitRecord = field(default_factory=FitRecord)
    mark_count: int = 0
    classes: dict[str, tuple[str, ...] | None] = field(default_factory=dict)

    # Systems compare by content, since JAX compares the static parts of pytrees to reuse a compiled program.
    def __eq__(self, other: object) -> bool:
        return self is other or (isinstance(other, System) and self._key == other._key)

    def __hash__(self) -> int:
        return self._hash

    @cached_property
    def _key(self) -> tuple[object, ...]:
        array_bytes = (array.astype(np.int32).tobytes() for array in (self.values, self.merged))
        settings = (self.pad, self.metric, self.prosody, self.shows_stress, self.mark_count, self.fit_record)
        return self.name, self.phonemes, self.axes, *settings, *array_bytes

    @cached_property
    def _hash(self) -> int:
        return hash(self._key)

    def as_system(self) -> System:
        """Return this system. Functions that take a system call this, and so accept an `Encoding` or a language."""
        return self

    # Features

    @property
    def pad_id(self) -> int:
        """The id of the pad, which follows the last phoneme's."""
        return len(self.phonemes)

    @property
    def compact_pad(self) -> tuple[float, ...]:
        """The pad's vector as source notation has it: one number if all are equal."""
        return self.pad[:1] if len(set(self.pad)) == 1 else self.pad

    def rows(self) -> list[dict[str, str]]:
        """Return one row for each phoneme, with its value on each axis."""
        return [{"phoneme": phoneme, **self.features(i)} for i, phoneme in enumerate(self.phonemes)]

    def features(self, phoneme: int) -> dict[str, str]:
        """Return the value on each axis of the phoneme with the id `phoneme`, or raise `IndexError`."""
        self._check_phoneme_ids(phoneme)
        return {axis.name: axis.values[i] for axis, i in zip(self.axes, self.values[phoneme], strict=True)}

    def format_feature(self, axis: int, value: int) -> str:
        """Return the shortest unambiguous source notation of the value with index `value` on the axis `axis`."""
        feature = self.axes[axis]
        value_name = feature.values[value]
        is_ambiguous = any(value_name in other.values for other in self.axes if other is not feature)
        return feature.format_feature(value_name) if feature.is_signed or is_ambiguous else value_name

    def _check_phoneme_ids(self, ids: Array | int) -> None:
        """Raise `IndexError` for a negative id, such as a tie's, which would index from the end."""
        if (min_id := np.min(ids, initial=0)) < 0:
            raise IndexError(f"id {min_id} names no phoneme of `{self.name}`; expected 0 to {self.pad_id - 1}")

    # Vectors

    @property
    def dimensions(self) -> list[str]:
        """The names of the `D` dimensions."""
        return list(self.dimension_names)

    @cached_property
    def dimension_names(self) -> tuple[str, ...]:
        """`dimensions` as a cached tuple."""
        return tuple(name for axis in self.axes for name in axis.dimensions)

    @cached_property
    def axis_indices(self) -> Array:
        """`(D,)`, the index of the axis to which each dimension belongs."""
        return np.repeat(np.arange(len(self.axes)), [len(axis.dimensions) for axis in self.axes])

    @cached_property
    def vectors(self) -> Array:
        """`(P + 1, D)`, float64: one row for each phoneme, followed by the pad's."""
        return np.asarray(self.compute_vectors(*self.get_parameters())[0])

    @cached_property
    def float_vectors(self) -> Array:
        """`vectors` as float32."""
        return self.vectors.astype(np.float32)

    @cached_property
    def levels(self) -> Array:
        """`(L, D)`, the declared coordinates of each dimension, to which the metric `hamming` rounds."""
        return np.asarray(self.compute_vectors(*self.get_parameters())[1])

    def get_parameters(self) -> tuple[dict[str, Array], Array, Array]:
        """Return the coordinates of each ordered axis by name, the weights `(axes,)` and the pad's vector `(D,)`."""
        numbers = {axis.name: np.array(axis.numbers) for axis in self.axes if axis.kind == "axis"}
        return numbers, np.array([axis.weight for axis in self.axes]), np.array(self.pad)

    def compute_vectors(
        self, numbers: Mapping[str, AnyArray], weights: AnyArray, pad: AnyArray
    ) -> tuple[AnyArray, AnyArray]:
        """Compute the vectors from parameters, in NumPy or differentiably in JAX.

        Args:
            numbers: The coordinates of each ordered axis, by name.
            weights: `(axes,)`, the weight of each axis.
            pad: `(D,)`, the pad's vector.

        Returns:
            The `vectors` `(P + 1, D)` and the `levels` `(L, D)`.
        """
        xp = weights.__array_namespace__()
        max_value_count = max(len(axis.values) for axis in self.axes)
        blocks = []
        for index, axis in enumerate(self.axes):
            if axis.kind in ("onehot", "tones"):
                codes = xp.eye(len(axis.values), dtype=weights.dtype)[:, -len(axis.dimensions) :]
            else:
                codes = xp.asarray(numbers.get(axis.name, axis.numbers), dtype=weights.dtype)[:, None]
            value_count = len(axis.values)
            # A binary feature's 0 is a level only if some phoneme has it.
            if axis.kind == "binary" and self.values[:, index].max() < _BINARY_ZERO_INDEX:
                value_count = _BINARY_ZERO_INDEX
            level_indices = np.arange(max_value_count) % value_count
            blocks.append(weights[index] * codes[np.concatenate([self.values[:, index], level_indices])])
        rows = xp.concat(blocks, axis=1)
        return xp.concat([rows[: self.pad_id], pad[None]]), xp.concat([rows[self.pad_id :], pad[None]])

    # A JAX array is also array-like, so the first overload takes precedence.
    @overload
    def encode(self, ids: jax.Array | WithProsody[jax.Array], *, prosody: bool = ...) -> jax.Array: ...  # type: ignore[overload-overlap]
    @overload
    def encode(self, ids: npt.ArrayLike, *, prosody: bool = ...) -> Array: ...
    def encode(self, ids: AnyArray, *, prosody: bool = False) -> AnyArray:
        """Convert phoneme ids to vectors, in NumPy or JAX.

        Args:
            ids: The ids `(...)` or, with `prosody`, three arrays of that shape: ids, stress and tone.
            prosody: Whether `ids` includes stress and tone.

        Returns:
            `(..., D)`, float32. A mark has the pad's vector, and an invalid id NaN.

        Raises:
            TypeError: If `ids` is three arrays and `prosody` is false.

        Examples:
            >>> turkish = featc.load("turkish")
            >>> turkish.system("stachowski").encode(turkish.ids(["al"])).tolist()
            [[[5.0, 6.0, 2.0], [2.0, 4.0, 3.0]]]
        """
        if prosody:
            phoneme_ids, stress, tone = map(as_array, ids)
            return self.segment_system.encode(self.segments.join_ids(self.replace_marks(phoneme_ids), stress, tone))
        return look_up_vectors(self.float_vectors, self.replace_marks(ids))

    def replace_marks(self, ids: AnyArray) -> AnyArray:
        """Return `ids` with each mark's id replaced by the pad's, since a mark has no features."""
        if not self.mark_count or isinstance(ids, tuple):
            return ids
        ids = as_array(ids)
        first_mark_id = self.pad_id + MARK_OFFSET
        is_mark = (ids >= first_mark_id) & (ids < first_mark_id + self.mark_count)
        return ids.__array_namespace__().where(is_mark, self.pad_id, ids)

    @overload
    def decode(  # type: ignore[overload-overlap]
        self, points: jax.Array, metric: str | None = ..., *, prosody: Literal[False] | None = ...
    ) -> jax.Array: ...
    @overload
    def decode(  # type: ignore[overload-overlap]
        self, points: jax.Array, metric: str | None = ..., *, prosody: Literal[True]
    ) -> WithProsody[jax.Array]: ...
    @overload
    def decode(
        self, points: npt.ArrayLike, metric: str | None = ..., *, prosody: Literal[False] | None = ...
    ) -> Array: ...
    @overload
    def decode(
        self, points: npt.ArrayLike, metric: str | None = ..., *, prosody: Literal[True]
    ) -> WithProsody[Array]: ...
    def decode(self, points: AnyArray, metric: str | None = None, *, prosody: bool | None = None) -> AnyArray:
        """Convert vectors to the ids of the nearest phonemes, in NumPy or JAX.

        Args:
            points: The vectors `(..., D)`.
            metric: The name of a metric, or `None` for the system's.
            prosody: Whether to return stress and tone too. A system with tones or shown stress requires it.

        Returns:
            The ids `(...)` of phonemes or of the pad, with -1 for a tie. With `prosody`, `(ids, stress, tone)`.

        Raises:
            FeatError: If `prosody` is required.
            ValueError: If the last axis of `points` is not `D`, or `metric` is unknown.

        Examples:
            >>> system = featc.load("turkish").system("stachowski")
            >>> system.phonemes[system.decode([5.1, 6, 2])]
            'a'
        """
        check_prosody(self.segments, prosody)
        if prosody or not self.segments.are_phonemes:
            ids, stress, tone = self.segments.split_ids(self.segment_system.decode(points, metric, prosody=False))
            return (ids, stress, tone) if prosody else ids
        metric = metric or self.metric
        points = as_array(points)
        self.check_vector_shape(points.shape)
        if not isinstance(points, np.ndarray):  # a JAX array, possibly a tracer
            xp = points.__array_namespace__()
            table = xp.asarray(self.vectors, dtype=xp.result_type(points, xp.float32))
            return metrics.find_nearest(metric, points, table, xp.asarray(self.levels), self.merged)

        # The points' precision determines the tolerance of a tie, so the table is converted to it.
        dtype = np.result_type(points, np.float32)
        table = self.vectors.astype(dtype)
        levels = self.levels.astype(dtype)
        flat_points = points.reshape(-1, points.shape[-1]).astype(dtype)
        # Encoded words repeat a few vectors, so each distinct one is decoded once.
        unique_indices, inverse = find_unique_rows(flat_points)
        unique_ids = self._map_blocks(
            lambda block: metrics.find_nearest(metric, block, table, levels, self.merged), flat_points[unique_indices]
        )
        return unique_ids[inverse].reshape(points.shape[:-1])

    def check_vector_shape(self, shape: tuple[int, ...]) -> None:
        """Raise `ValueError` unless `shape` is `(..., D)`."""
        if shape[-1:] != (len(self.dimension_names),):
            raise ValueError(f"`{self.name}` has {len(self.dimension_names)} dimensions; got shape {shape}")

    def distances(self, metric: str | None = None, among: Array | None = None) -> Array:
        """Compute the pairwise distances of phonemes.

        Args:
            metric: The name of a metric, or `None` for the system's.
            among: The ids `(N,)` of the phonemes, or `None` for all.

        Returns:
            The distance matrix `(N, N)`.

        Raises:
            IndexError: If `among` contains an invalid id.
            ValueError: If `metric` is unknown.
        """
        if among is not None:
            self._check_phoneme_ids(among)
        table = self.vectors[:-1] if among is None else self.vectors[among]
        return self._map_blocks(
            lambda block: metrics.compute_distances(metric or self.metric, block, table, self.levels), table
        )

    @cached_property
    def diameter(self) -> float:
        """The largest distance between two listed phonemes."""
        if self.listed:
            return self.listed.diameter
        return float(self.distances(among=np.unique(self.merged[:-1])).max())

    def find_nearest_pair(self, point: Array, metric: str | None = None) -> list[str]:
        """Return the names of the two phonemes, or the pad, that are nearest to `point` `(D,)` under `metric`."""
        distances = metrics.compute_distances(metric or self.metric, point, self.vectors, self.levels)
        ranked_ids = list(dict.fromkeys(self.merged[np.argsort(distances, kind="stable")].tolist()))
        names = (*self.phonemes, "(pad)")
        return [names[i] for i in sorted(ranked_ids[:2])]

    def _map_blocks(self, function: Callable[[Array], Array], points: Array) -> Array:
        """Apply `function` to blocks of `points`, and concatenate the results."""
        blocks = np.array_split(points, 1 + len(points) * self.vectors.size // MAX_BLOCK_SIZE)
        return np.concatenate([function(block) for block in blocks])

    # Stress and tone

    @property
    def _segmental_axis_count(self) -> int:
        return len(self.axes) - self.prosodic

    def replace_prosodic_axes(self, axes: Sequence[Axis]) -> System:
        """Return the system with its axes for stress and tone replaced by `axes`."""
        segmental_axes = self.axes[: self._segmental_axis_count]
        values = np.pad(self.values[:, : len(segmental_axes)], ((0, 0), (0, len(axes))))
        pad = self.pad[: _count_dimensions(segmental_axes)] + (0.0,) * _count_dimensions(axes)
        return replace(self, axes=(*segmental_axes, *axes), values=values, pad=pad, prosodic=len(axes))

    def remove_prosody(self) -> System:
        """Return the system without its axes for stress and tone."""
        return replace(self.replace_prosodic_axes([]), prosody=None, shows_stress=False) if self.prosody else self

    def with_stress(self, stress: bool | None) -> System:
        """Return the system with the stress axis if `stress` is true, without it if false, and unchanged if `None`."""
        if self.prosody is None or stress is None or self.prosody.shows_stress(stress) == self.shows_stress:
            return self
        return self._stress_toggled

    @cached_property
    def _stress_toggled(self) -> System:
        tone_axes = [axis for axis in self.axes[self._segmental_axis_count :] if axis.name == "tone"]
        stress_axes = [self.stress_axis] if self.stress_axis and not self.shows_stress else []
        return replace(self.replace_prosodic_axes(stress_axes + tone_axes), shows_stress=not self.shows_stress)

    @cached_property
    def segments(self) -> Segments:
        """The phonemes, alone and with each stress and tone."""
        return Segments(self.phonemes, self.prosody, self.shows_stress)

    @cached_property
    def segment_merges(self) -> Array:
        """For each segment, the id of the first that differs from it only by a `merge` of phonemes."""
        phoneme_ids, stress, tone = self.segments.parts.T
        unique_indices, inverse = find_unique_rows(np.column_stack([self.merged[phoneme_ids], stress, tone]))
        return np.asarray(unique_indices[inverse])

    @cached_property
    def segment_system(self) -> System:
        """The system with one row for each of `segments`. Segments with equal vectors are merged."""
        if self.segments.are_phonemes:
            return self
        phoneme_ids, stress, tone = self.segments.parts.T
        values = self.values[phoneme_ids[:-1]]
        key_columns = [self.merged[phoneme_ids].astype(float)]
        for index in range(self._segmental_axis_count, len(self.axes)):
            axis = self.axes[index]
            value_indices = stress if axis.name == "stress" else tone
            values[:, index] = value_indices[:-1]
            coordinates = np.array(axis.numbers)[value_indices] if axis.kind == "axis" else value_indices
            # Adding 0.0 turns -0.0 into 0.0, since rows are compared by their bytes.
            key_columns.append(axis.weight * coordinates + 0.0)
        unique_indices, inverse = find_unique_rows(np.column_stack(key_columns))
        merged = unique_indices[inverse].astype(np.int32)
        return System(self.name, self.segments.names, self.axes, values, self.pad, self.metric, merged)

    # Composed segments

    @cached_property
    def composer(self) -> Composer:
        """Computes the features of segments that the system does not list."""
        segmental = self.remove_prosody()
        has_defaults = [axis.has_default for axis in segmental.axes]
        bundles = {
            phoneme: {
                axis.name: axis.values[value_index]
                for axis, value_index, has_default in zip(segmental.axes, row, has_defaults, strict=True)
                if value_index or not has_default
            }
            for phoneme, row in zip(self.phonemes, segmental.values.tolist(), strict=True)
        }
        return Composer(self.composing or (), bundles, {axis.name: axis.values for axis in segmental.axes})

    def compose_values(self, segment: ParsedSegment) -> Array:
        """Compose the features of a segment from those of its letters and diacritics.

        Args:
            segment: The parsed segment.

        Returns:
            The row `(axes,)` that `segment` would have in `values`.

        Raises:
            CompositionError: If the system cannot compose the segment.
        """
        row = np.zeros(len(self.axes), self.values.dtype)
        for name, value in self.composer.compose_features(segment).items():
            if (name, value) not in self._feature_indices:
                raise CompositionError(f"`{name}` has no value `{value}`")
            axis_index, value_index = self._feature_indices[name, value]
            row[axis_index] = value_index
        return row

    @cached_property
    def _feature_indices(self) -> dict[tuple[str, str], tuple[int, int]]:
        """The indices of an axis and of its value, by their names."""
        return {(axis.name, value): (i, j) for i, axis in enumerate(self.axes) for j, value in enumerate(axis.values)}

    def find_phoneme(self, values: Array) -> int | None:
        """Return the id of the first phoneme with this row of `values`, or `None`."""
        return self._ids_by_values.get(values.tobytes())

    @cached_property
    def _ids_by_values(self) -> dict[bytes, int]:
        return {row.tobytes(): i for i, row in reversed(list(enumerate(self.values)))}

    def add_segments(self, names: Sequence[str], values: Sequence[Array]) -> System:
        """Return the system extended by segments with these `names` and rows of `values`. Equal rows are merged."""
        if not names:
            return self
        rows = np.vstack([self.values, *values]).astype(self.values.dtype)
        unique_indices, inverse = find_unique_rows(rows)
        added_merges = unique_indices[inverse][self.pad_id :]
        merged = np.concatenate([self.merged[:-1], added_merges, [len(rows)]]).astype(np.int32)
        return replace(self, phonemes=(*self.phonemes, *names), values=rows, merged=merged, listed=self.listed or self)


def _count_dimensions(axes: Sequence[Axis]) -> int:
    return sum(len(axis.dimensions) for axis in axes)


# A system can then be an argument under `jax.jit`.
call_after_import("jax", lambda module: module.tree_util.register_static(System))
