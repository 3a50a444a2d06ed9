"""The feature edit distance: its costs, its recurrence, and the alignment of two sequences."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from featc import limits
from featc.diagnostics import make_error
from featc.phonology.system import System
from featc.pipeline.encoder import Encoder
from featc.utils.arguments import validate_instance, validate_string
from featc.utils.arrays import AnyArray, Array, pad_sequences
from featc.utils.display import Displayed

_MAX_BATCH_CELLS = 1 << 23
# Up to this number of symbols, the costs of all pairs are cached.
_MAX_CACHED_SYMBOLS = 300
_COST_TOLERANCE = 1e-9

# A function with the signature of `jax.lax.scan`.
Scan = Callable[..., tuple[AnyArray, AnyArray]]


class Costs(NamedTuple):
    """The edit costs for the ids `0..P`, of which `P` is the pad.

    The pad is free to insert or delete and cannot be substituted, so it does not affect a distance.

    Attributes:
        substitution: The cost of each pair of ids, of shape `(P + 1, P + 1)`.
        gap: The cost of inserting or deleting each id, of shape `(P + 1,)`.
    """

    substitution: AnyArray
    gap: AnyArray

    def to_lists(self) -> Costs:
        """Return the costs as nested lists, which Python loops index faster."""
        return Costs(self.substitution.tolist(), self.gap.tolist())


class Edit(NamedTuple):
    """One column of an alignment.

    Attributes:
        first: The id in the first sequence, or None for an insertion.
        second: The id in the second sequence, or None for a deletion.
        cost: The cost of the edit, which is 0 for a match.
    """

    first: int | None
    second: int | None
    cost: float


def compute_costs(system: System, kind: str = "system", ids: Array | None = None) -> Costs:
    """Compute the edit costs of a feature system.

    Args:
        system: The feature system.
        kind: With `"system"`, a gap costs 1, and so does the most distant pair. `"panphon"` gives PanPhon's costs.
        ids: The ids to include, in ascending order; by default, all phonemes. An id greater than the pad's has no
            features, and all its edits cost 1.

    Returns:
        The costs, indexed by position in `ids`.

    Raises:
        ValueError: If `kind` is unknown.
        FeatError: If `kind` is `"panphon"` and a feature has a value other than -1, 0 and 1.
    """
    ids = np.arange(len(system.phonemes)) if ids is None else ids
    phoneme_ids = ids[ids < system.pad_id]
    phoneme_count = len(phoneme_ids)
    substitution = 1 - np.eye(len(ids))
    gap = np.append(np.ones(len(ids)), 0)
    if kind == "system":
        substitution[:phoneme_count, :phoneme_count] = system.distances(among=phoneme_ids) / (system.diameter or 1)
    elif kind != "panphon":
        raise ValueError(f"argument `costs`: unknown costs {kind!r}; choose from system, panphon")
    elif not np.isin(system.vectors[:-1], (-1, 0, 1)).all():
        message = f"PanPhon's costs need features of -1, 0 and 1, which `{system.name}` does not have"
        raise make_error("unsupported-costs", None, message, "pick a system of `binary` features without weights")
    else:
        max_distance = 2 * len(system.dimensions)
        substitution[:phoneme_count, :phoneme_count] = system.distances("manhattan", phoneme_ids) / max_distance
        gap[:phoneme_count] = np.where(system.vectors[phoneme_ids] == 0, 0.5, 1).mean(axis=1)
    return Costs(np.pad(substitution, (0, 1), constant_values=np.inf), gap)


def compute_first_row(insertion_costs: AnyArray) -> AnyArray:
    """Return the distances `(N + 1, ...)` from the empty sequence to each prefix, for `insertion_costs` `(N, ...)`."""
    return insertion_costs.__array_namespace__().cumulative_sum(insertion_costs, axis=0, include_initial=True)


def compute_next_row(
    row: AnyArray, deletion_cost: AnyArray, substitution_costs: AnyArray, insertion_costs: AnyArray, scan: Scan
) -> AnyArray:
    """Advance the dynamic program by one symbol of the first sequence, in NumPy or JAX.

    Args:
        row: The distances to each prefix of the second sequences, of shape `(N + 1, ...)`.
        deletion_cost: The cost of deleting the symbol, of shape `(...)`.
        substitution_costs: The cost of replacing it by each symbol of the second sequences, of shape `(N, ...)`.
        insertion_costs: The cost of inserting each of those symbols, of shape `(N, ...)`.
        scan: The loop over the columns.

    Returns:
        The next row, of shape `(N + 1, ...)`.
    """
    xp = row.__array_namespace__()

    def compute_cell(left: AnyArray, inputs: tuple[AnyArray, AnyArray]) -> tuple[AnyArray, AnyArray]:
        upper_bound, insertion_cost = inputs
        cell = xp.minimum(upper_bound, left + insertion_cost)
        return cell, cell

    from_above = row + deletion_cost
    from_above = xp.concat([from_above[:1], xp.minimum(from_above[1:], row[:-1] + substitution_costs)])
    # An extra first step reproduces the first cell, which avoids a concatenation after the scan.
    return scan(compute_cell, from_above[0], (from_above, xp.concat([insertion_costs[:1], insertion_costs])))[1]


def _scan_numpy(step: Callable[..., tuple[Array, Array]], carry: Array, inputs: Sequence[Array]) -> tuple[Array, Array]:
    outputs = []
    for step_inputs in zip(*inputs, strict=True):
        carry, output = step(carry, step_inputs)
        outputs.append(output)
    return carry, np.array(outputs)


def _compute_cost_matrices(costs: Costs, first: Array, second: Array) -> Array:
    """Return the dynamic program `(M + 1, N + 1, B)` of each pair of rows of the padded ids `(B, M)` and `(B, N)`."""
    if not second.shape[1]:
        second = np.full((len(second), 1), len(costs.gap) - 1)
    insertion_costs = costs.gap[second.T]
    rows = [compute_first_row(insertion_costs)]
    for ids in first.T:
        substitution_costs = costs.substitution[ids, second.T]
        rows.append(compute_next_row(rows[-1], costs.gap[ids], substitution_costs, insertion_costs, _scan_numpy))
    return np.array(rows)


def _compute_cost_matrix(costs: Costs, first: Sequence[int], second: Sequence[int]) -> list[list[float]]:
    """Return the dynamic program of one pair, without NumPy's overhead per call. `costs` holds lists."""
    insertion_costs = [costs.gap[j] for j in second]
    matrix = [list(accumulate(insertion_costs, initial=0.0))]
    for i in first:
        previous_row = matrix[-1]
        deletion_cost = costs.gap[i]
        substitution_costs = costs.substitution[i]
        cell = previous_row[0] + deletion_cost
        row = [cell]
        for j, diagonal, above, insertion_cost in zip(
            second, previous_row, previous_row[1:], insertion_costs, strict=False
        ):
            cell = min(diagonal + substitution_costs[j], above + deletion_cost, cell + insertion_cost)
            row.append(cell)
        matrix.append(row)
    return matrix


def _compute_backtrace(
    costs: Costs, matrix: Array | list[list[float]], first: Sequence[int], second: Sequence[int]
) -> list[Edit]:
    """Return a cheapest alignment. A tie prefers a substitution, and then a deletion. `costs` holds lists."""
    edits = []
    i = len(first)
    j = len(second)
    while i or j:
        max_cost = matrix[i][j] + _COST_TOLERANCE
        if i and j and matrix[i - 1][j - 1] + (cost := costs.substitution[first[i - 1]][second[j - 1]]) <= max_cost:
            i -= 1
            j -= 1
            edits.append(Edit(first[i], second[j], cost))
        elif i and matrix[i - 1][j] + (cost := costs.gap[first[i - 1]]) <= max_cost:
            i -= 1
            edits.append(Edit(first[i], None, cost))
        else:
            j -= 1
            edits.append(Edit(None, second[j], costs.gap[second[j]]))
    return edits[::-1]


def align_pairs(costs: Costs, sources: Sequence[Sequence[int]], targets: Sequence[Sequence[int]]) -> list[list[Edit]]:
    """Align pairs of sequences.

    Args:
        costs: The edit costs.
        sources: The first sequence of each pair, as indices into `costs`.
        targets: The second sequence of each pair.

    Returns:
        For each pair, a cheapest list of edits that turns its source into its target, from left to right.
    """
    pad_id = len(costs.gap) - 1
    list_costs = costs.to_lists()
    lengths = [max(len(source), len(target)) for source, target in zip(sources, targets, strict=True)]
    # Pairs of similar length are batched together, to minimize padding.
    remaining = sorted(range(len(lengths)), key=lengths.__getitem__, reverse=True)
    alignments: list[list[Edit]] = [[] for _ in lengths]
    while remaining:
        batch_size = 1 + _MAX_BATCH_CELLS // (1 + lengths[remaining[0]]) ** 2
        batch = remaining[:batch_size]
        del remaining[:batch_size]
        padded_sources = pad_sequences([sources[index] for index in batch], pad_id)
        padded_targets = pad_sequences([targets[index] for index in batch], pad_id)
        matrices = _compute_cost_matrices(costs, padded_sources, padded_targets)
        for index, matrix in zip(batch, np.moveaxis(matrices, -1, 0), strict=True):
            alignments[index] = _compute_backtrace(list_costs, matrix, sources[index], targets[index])
    return alignments


@lru_cache(16)
def _get_cached_costs(system: System, kind: str, symbol_count: int) -> Costs:
    """Return the costs, as lists, for the system's ids and the mark ids after them."""
    return compute_costs(system, kind, np.arange(symbol_count)).to_lists()


@dataclass(frozen=True)
class WordDistance(Displayed):
    """The result of `distance`.

    Attributes:
        distance: The sum of the costs.
        alignment: For each column, the phoneme of each word, or None for a gap, and the cost.
    """

    distance: float
    alignment: list[tuple[str | None, str | None, float]]

    def rows(self) -> list[dict[str, str | float | None]]:
        """Return a record with the keys `a`, `b` and `cost` for each column of the alignment."""
        return [{"a": a, "b": b, "cost": cost} for a, b, cost in self.alignment]


def distance(
    language: Encoder,
    a: str,
    b: str,
    *,
    system: str | None = None,
    spelled: bool = True,
    stress: bool | None = None,
    costs: str = "system",
) -> WordDistance:
    """Compute the feature edit distance of two words.

    Args:
        language: A language, or a pronunciation model over one.
        a: The first word.
        b: The second word.
        system: The name of the feature system; by default, the language's first.
        spelled: Whether the words are in the language's spelling. If false, they are transcriptions.
        stress: `True` includes hidden stress, `False` omits all stress, and `None` follows the language.
        costs: `"system"` or `"panphon"`.

    Returns:
        The distance and a cheapest alignment.

    Raises:
        FeatError: If a word cannot be transcribed, or has more than 1,000 phonemes.

    Examples:
        >>> featc.distance(featc.load("turkish"), "al", "bal").alignment
        [(None, 'b', 1.0), ('a', 'a', 0.0), ('l', 'l', 0.0)]
    """
    validate_instance(language, "language", Encoder, "a language or a model from a word list")
    validate_string(a, "a")
    validate_string(b, "b")
    segmented = language.segmented([a, b], system, spelled=spelled, stress=stress, marks=True)
    lengths = segmented.sequences.lengths.tolist()
    for name, length in zip("ab", lengths, strict=True):
        if length > limits.MAX_WORD_LENGTH:
            message = f"argument `{name}` has {length:,} phonemes; the maximum is {limits.MAX_WORD_LENGTH:,}"
            raise make_error("word-too-long", None, message, "give two words")
    symbols = language.encoder.symbols
    names = segmented.system.phonemes + symbols.names[symbols.pad :]
    ids = segmented.sequences.flat
    if len(names) <= _MAX_CACHED_SYMBOLS:
        list_costs = _get_cached_costs(segmented.system, costs, len(names))
    else:
        used_ids, ids = np.unique(ids, return_inverse=True)
        list_costs = compute_costs(segmented.system, costs, used_ids).to_lists()
        names = tuple(names[symbol_id] for symbol_id in used_ids)
    first = ids[: lengths[0]].tolist()
    second = ids[lengths[0] :].tolist()
    edits = _compute_backtrace(list_costs, _compute_cost_matrix(list_costs, first, second), first, second)
    alignment = [(None if i is None else names[i], None if j is None else names[j], cost) for i, j, cost in edits]
    return WordDistance(sum(edit.cost for edit in edits), alignment)
