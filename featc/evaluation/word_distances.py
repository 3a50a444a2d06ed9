"""Feature edit distances between many words, computed by one JAX kernel."""

from collections.abc import Iterator
from dataclasses import dataclass

import jax
import jax.numpy as jnp
import numpy as np
from numpy.typing import ArrayLike

from featc import limits
from featc.diagnostics import make_error
from featc.evaluation.edit_distance import Costs, compute_costs, compute_first_row, compute_next_row
from featc.phonology.symbols import MARK_OFFSET
from featc.phonology.system import System
from featc.utils.arguments import validate_count, validate_ids
from featc.utils.arrays import Array
from featc.utils.jax_utils import jit_float32
from featc.utils.parallel import count_cores, map_parallel

# The kernel is vectorized over a block of target words, which is small enough for the CPU cache.
_TARGET_BLOCK_SIZE = 512
_QUERY_BATCH_SIZE = 512
_REORDER_BLOCK_SIZE = 64
# Widths are rounded up to a multiple of this, so that few programs are compiled.
_WIDTH_STEP = 32

# Padded ids of shape `(words, length)`, or `(ids, stress, tone)` with three arrays of that shape.
PaddedIds = ArrayLike | tuple[Array, Array, Array]


@jit_float32
def _compute_block_distances(
    costs: Costs, queries: jax.Array, lengths: jax.Array, query_count: jax.Array, block: jax.Array
) -> jax.Array:
    """Return the distances `(Q, W)` from the first `query_count` of `queries` `(Q, M)` to the columns of `block`."""
    # The costs against the block `(N, W)` are looked up once for all queries.
    substitution_costs = costs.substitution[:, block]
    insertion_costs = costs.gap[block]
    first_row = compute_first_row(insertion_costs)

    def process_query(query_index: jax.Array, distances: jax.Array) -> jax.Array:
        def process_symbol(position: jax.Array, row: jax.Array) -> jax.Array:
            symbol = queries[query_index, position]
            return jnp.asarray(
                compute_next_row(row, costs.gap[symbol], substitution_costs[symbol], insertion_costs, jax.lax.scan)
            )

        last_row = jax.lax.fori_loop(0, lengths[query_index], process_symbol, first_row)
        return distances.at[query_index].set(last_row[-1])

    distances = jnp.zeros((len(queries), block.shape[1]), first_row.dtype)
    return jnp.asarray(jax.lax.fori_loop(0, query_count, process_query, distances))


@dataclass(frozen=True)
class _SortedWords:
    """Words in ascending order of length.

    Attributes:
        ids: The ids of shape `(words, width)`, with all pads at the end of a row.
        lengths: The length of each word.
        original_indices: The row of each word in the input.
    """

    ids: Array
    lengths: Array
    original_indices: Array

    @classmethod
    def from_padded(cls, ids: Array, pad_id: int) -> _SortedWords:
        """Sort the rows of `ids`, in which `pad_id` may occur at any position."""
        ids = np.take_along_axis(ids, np.argsort(ids == pad_id, axis=1, kind="stable"), axis=1)
        lengths = (ids != pad_id).sum(axis=1).astype(np.int32)
        order = np.argsort(lengths, kind="stable")
        extra_width = -ids.shape[1] % _WIDTH_STEP or _WIDTH_STEP
        padded = np.pad(ids[order], ((0, 0), (0, extra_width)), constant_values=pad_id)
        return cls(padded.astype(np.int32), lengths[order], order)

    def split_blocks(self, size: int) -> list[slice]:
        """Return consecutive ranges of at most `size` words."""
        return [slice(start, min(start + size, len(self.ids))) for start in range(0, len(self.ids), size)]


class _DistanceKernel:
    """Holds the costs, the queries and the targets in the form that `_compute_block_distances` takes."""

    def __init__(self, system: System, costs: str, queries: Array, targets: Array) -> None:
        width = max(queries.shape[1], targets.shape[1])
        if width > limits.MAX_WORD_LENGTH:
            message = f"the longest word has {width:,} phonemes; the maximum is {limits.MAX_WORD_LENGTH:,}"
            raise make_error("word-too-long", None, message, "give one word a line")
        # Ids are renumbered to those that occur, since an inventory may have thousands.
        used_ids = np.setdiff1d(np.union1d(queries, targets), [system.pad_id]).astype(int)
        is_invalid = (used_ids < 0) | ((used_ids > system.pad_id) & (used_ids < system.pad_id + MARK_OFFSET))
        if is_invalid.any():
            raise ValueError(f"the ids of `{system.name}` run from 0 to {system.pad_id}, beside those of marks")
        self.pad_id = len(used_ids)
        self.costs = Costs(*(array.astype(np.float32) for array in compute_costs(system, costs, used_ids)))

        def sort_words(ids: Array) -> _SortedWords:
            renumbered = np.where(ids == system.pad_id, self.pad_id, np.searchsorted(used_ids, ids))
            return _SortedWords.from_padded(renumbered, self.pad_id)

        self.queries = sort_words(queries)
        self.targets = sort_words(targets)

    def compute_distances(self, query_indices: Array, block: slice) -> Array:
        """Return the distances from the sorted queries at `query_indices` to the sorted targets in `block`."""
        max_length = max(1, int(self.targets.lengths[block.stop - 1]))
        step = 2 if max_length <= 16 else _WIDTH_STEP
        columns = self.targets.ids[block, : -(-max_length // step) * step].T
        columns = np.pad(columns, ((0, 0), (0, _TARGET_BLOCK_SIZE - columns.shape[1])), constant_values=self.pad_id)
        batch = np.resize(query_indices, _QUERY_BATCH_SIZE)
        distances = _compute_block_distances(
            self.costs, self.queries.ids[batch], self.queries.lengths[batch], np.int32(len(query_indices)), columns
        )
        return np.asarray(distances)[: len(query_indices), : block.stop - block.start]


def _to_segment_ids(system: System, ids: PaddedIds, argument_name: str) -> Array:
    """Return one array of segment ids. A mark's id keeps its offset from the pad's."""
    if isinstance(ids, tuple):
        phoneme_ids, stress, tone = map(np.asarray, ids)
    else:
        phoneme_ids = validate_ids(ids, argument_name)
        stress = tone = np.zeros(phoneme_ids.shape, int)
    mark_ids = phoneme_ids - system.pad_id + system.segments.pad
    segment_ids = system.segments.join_ids(phoneme_ids, stress, tone)
    return np.asarray(np.where(phoneme_ids > system.pad_id, mark_ids, segment_ids))


def all_pairs(system: System, ids: PaddedIds, *, costs: str = "system") -> Array:
    """Compute the feature edit distance of every pair of words.

    Args:
        system: The feature system that `ids` refer to.
        ids: Padded ids of shape `(words, length)`, or `(ids, stress, tone)`.
        costs: `"system"` or `"panphon"`.

    Returns:
        The symmetric float32 matrix of shape `(words, words)`.

    Raises:
        FeatError: If there are too many words, or a word has more than 1,000 phonemes.
        ValueError: If an id is invalid.

    Examples:
        >>> turkish = featc.load("turkish")
        >>> featc.all_pairs(turkish.system(), turkish.ids(["al", "bal"])).tolist()
        [[0.0, 1.0], [1.0, 0.0]]
    """
    system = system.as_system()
    segment_ids = _to_segment_ids(system, ids, "ids")
    word_count = len(segment_ids)
    if word_count > limits.MAX_ALL_PAIRS_WORDS:
        message = f"the list has {word_count:,} words; the limit for all pairs is {limits.MAX_ALL_PAIRS_WORDS:,}"
        raise make_error("too-many-words", None, message, "ask for each word's nearest neighbours")
    kernel = _DistanceKernel(system.segment_system, costs, segment_ids, segment_ids)
    original_indices = kernel.targets.original_indices
    sorted_indices = np.argsort(original_indices)
    blocks = kernel.targets.split_blocks(_TARGET_BLOCK_SIZE)
    matrix = np.empty((word_count, word_count), np.float32)

    def fill_block(columns: slice) -> None:
        """Write the rows in the input's order, and the columns in sorted order."""
        for rows in (block for block in blocks if block.start <= columns.start):
            distances = kernel.compute_distances(np.arange(rows.start, rows.stop), columns)
            if rows == columns:
                # Sums in a different order differ in the last bit, and the matrix must be symmetric.
                distances = np.minimum(distances, distances.T)
            matrix[original_indices[rows], columns] = distances
            matrix[original_indices[columns], rows] = distances.T

    def reorder_columns(rows: slice) -> None:
        matrix[rows] = matrix[rows].take(sorted_indices, axis=1, mode="clip")

    list(map_parallel(fill_block, blocks[::-1], max_workers=count_cores()))
    list(map_parallel(reorder_columns, kernel.targets.split_blocks(_REORDER_BLOCK_SIZE), max_workers=count_cores()))
    return matrix


def neighbours(
    system: System, ids: PaddedIds, k: int = 5, *, among: PaddedIds | None = None, costs: str = "system"
) -> tuple[Array, Array]:
    """Find each word's nearest neighbours by feature edit distance. Memory is linear in the number of words.

    Args:
        system: The feature system that the ids refer to.
        ids: The query words, as padded ids of shape `(words, length)` or as `(ids, stress, tone)`.
        k: The number of neighbours. It is reduced to the number of candidates.
        among: The candidates, in the same form. By default, they are the other rows of `ids`.
        costs: `"system"` or `"panphon"`.

    Returns:
        The row indices of the neighbours and their float32 distances, both of shape `(words, k)`. They are sorted by
        distance, and then by index.

    Raises:
        FeatError: If a word has more than 1,000 phonemes.
        ValueError: If an id is invalid.

    Examples:
        >>> turkish = featc.load("turkish")
        >>> featc.neighbours(turkish.system(), turkish.ids(["al", "bal", "balık"]), k=1)[0].tolist()
        [[1], [0], [1]]
    """
    k = validate_count(k, "k")
    system = system.as_system()
    query_ids = _to_segment_ids(system, ids, "ids")
    target_ids = query_ids if among is None else _to_segment_ids(system, among, "among")
    kernel = _DistanceKernel(system.segment_system, costs, query_ids, target_ids)
    candidate_count = len(target_ids) - 1 if among is None else len(target_ids)
    k = max(0, min(k, candidate_count))
    keys = np.empty((len(query_ids), k), np.int64)

    def search_batch(rows: slice) -> None:
        keys[kernel.queries.original_indices[rows]] = _find_nearest_keys(kernel, rows, k, exclude_self=among is None)

    batches = kernel.queries.split_blocks(_QUERY_BATCH_SIZE) if k else []
    list(map_parallel(search_batch, batches, max_workers=count_cores()))
    return keys & 0xFFFFFFFF, _unpack_distances(keys)


def _find_nearest_keys(kernel: _DistanceKernel, rows: slice, k: int, *, exclude_self: bool) -> Array:
    """Return the `k` smallest keys for each of the sorted queries in `rows`.

    A key has the bits of a float32 distance, which sort as the distance does, followed by the target's index.
    """
    min_gap_cost = kernel.costs.gap[:-1].min(initial=1)
    query_indices = kernel.queries.original_indices[rows]
    best_keys = np.full((len(query_indices), k), np.float32(np.inf).view(np.int32), np.int64) << 32
    for block, min_gap_counts in _sort_blocks_by_length_difference(kernel.targets, kernel.queries.lengths[rows]):
        thresholds = _unpack_distances(best_keys[:, -1])
        # The gaps give a lower bound on the distance. The factor allows for rounding.
        active = np.flatnonzero(min_gap_counts * min_gap_cost * (1 - 1e-5) <= thresholds)
        if not len(active):
            continue
        distances = kernel.compute_distances(rows.start + active, block)
        is_improved = distances.min(axis=1) <= thresholds[active]
        improved = active[is_improved]
        target_indices = kernel.targets.original_indices[block]
        keys = distances[is_improved].view(np.int32).astype(np.int64) << 32 | target_indices
        if exclude_self:
            keys[query_indices[improved, None] == target_indices] = np.iinfo(np.int64).max
        best_keys[improved] = np.sort(np.hstack([best_keys[improved], keys]), axis=1)[:, :k]
    return best_keys


def _unpack_distances(keys: Array) -> Array:
    return (keys >> 32).astype(np.int32).view(np.float32)


def _sort_blocks_by_length_difference(targets: _SortedWords, query_lengths: Array) -> Iterator[tuple[slice, Array]]:
    """Yield each block with the minimum number of gaps from each query to any of its words, the nearest first."""
    blocks = []
    for block in targets.split_blocks(_TARGET_BLOCK_SIZE):
        min_length = targets.lengths[block.start]
        max_length = targets.lengths[block.stop - 1]
        blocks.append((block, np.maximum(0, np.maximum(min_length - query_lengths, query_lengths - max_length))))
    yield from sorted(blocks, key=lambda pair: pair[1].sum())
