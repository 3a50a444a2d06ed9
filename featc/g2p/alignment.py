"""Aligns letters with phones by expectation maximization (EM). Each letter emits a chunk of zero or more phones."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from featc.utils.arrays import Array
from featc.utils.parallel import map_parallel

MAX_CHUNK_LENGTH = 12
# Longer chunks are considered only for entries that have too many phones per letter otherwise.
_DEFAULT_MAX_CHUNK_LENGTH = 4
_EM_SAMPLE_SIZE = 12_000
_EM_ITERATIONS = 12
_MAX_LATTICE_ENTRIES = 4_000
# Likelihood alone would give rare letters long chunks, so each additional phone of a chunk is penalized.
_CHUNK_LENGTH_PRIOR = np.array([0.7, *(0.15**i for i in range(MAX_CHUNK_LENGTH))])
_MIN_PROBABILITY = 1e-7
# The factor by which a chunk is favoured if it equals the rules' output for its letter.
_RULE_MATCH_WEIGHT = 1e5
_HASH_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)


@dataclass(frozen=True)
class AlignmentInput:
    """The letters and phones of a lexicon's entries.

    Attributes:
        letters: `(letters,)` letter ids. Entry `i` has `letters[starts[i]:ends[i]]`.
        is_silent: `(letters,)`, true for a letter that cannot emit a phone.
        starts: `(entries,)` indices into `letters`.
        ends: `(entries,)` indices into `letters`, exclusive.
        phones: `(entries, max phones)` phone ids, padded with -1.
        phone_counts: `(entries,)` number of phones of each entry.
        rule_outputs: `(letters, K)` phone ids that rules give for each letter, padded with -1. None without rules.
    """

    letters: Array
    is_silent: Array
    starts: Array
    ends: Array
    phones: Array
    phone_counts: Array
    rule_outputs: Array | None


@dataclass(frozen=True)
class _Lattice:
    """The possible alignments of B entries that have T letters each.

    An arc is indexed by `(letter, chunk length, entry, first phone)`.

    Attributes:
        entry_indices: `(B,)`.
        letter_indices: `(T, B)` indices into `AlignmentInput.letters`.
        phone_counts: `(B,)`.
        keys: For each arc, a hash of its letter and chunk.
        priors: For each arc, its prior weight, which is 0 if it is impossible.
    """

    entry_indices: Array
    letter_indices: Array
    phone_counts: Array
    keys: Array
    priors: Array


def align_entries(data: AlignmentInput) -> tuple[Array, Array]:
    """Estimate chunk probabilities on a sample of the entries, and find the best alignment of every entry.

    Args:
        data: The entries.

    Returns:
        The number of phones that each letter emits, `(letters,)`, and whether each entry could be aligned,
        `(entries,)`. The letters of an unaligned entry emit nothing.
    """
    entry_count = len(data.starts)
    sample_lattices = list(_build_lattices(data, np.random.default_rng(0).permutation(entry_count)[:_EM_SAMPLE_SIZE]))
    keys, probabilities = _estimate_probabilities(data, sample_lattices)

    def decode_lattice(lattice: _Lattice) -> tuple[_Lattice, tuple[Array, Array]]:
        key_indices = np.minimum(np.searchsorted(keys, lattice.keys), len(keys) - 1)
        arc_probabilities = np.where(keys[key_indices] == lattice.keys, probabilities[key_indices], _MIN_PROBABILITY)
        with np.errstate(divide="ignore"):
            log_weights = np.log(arc_probabilities * lattice.priors)
        return lattice, _find_best_paths(log_weights, lattice.phone_counts)

    chunk_lengths = np.zeros(len(data.letters), np.intp)
    is_aligned = np.zeros(entry_count, bool)
    lattices = sample_lattices if entry_count <= _EM_SAMPLE_SIZE else _build_lattices(data, np.arange(entry_count))
    for lattice, (lattice_lengths, has_path) in map_parallel(decode_lattice, lattices):
        chunk_lengths[lattice.letter_indices] = lattice_lengths
        is_aligned[lattice.entry_indices] = has_path
    return chunk_lengths, is_aligned


def _build_lattices(data: AlignmentInput, entry_indices: Array) -> Iterator[_Lattice]:
    """Bucket the entries by their number of letters and roughly by their number of phones, to limit padding."""
    letter_counts = (data.ends - data.starts)[entry_indices]
    buckets = letter_counts << 16 | data.phone_counts[entry_indices] // 3
    for bucket in np.unique(buckets[letter_counts > 0]).tolist():
        bucket_entries = entry_indices[buckets == bucket]
        for batch in np.array_split(bucket_entries, -(-len(bucket_entries) // _MAX_LATTICE_ENTRIES)):
            yield _build_lattice(data, batch, letter_count=bucket >> 16)


def _build_lattice(data: AlignmentInput, entry_indices: Array, letter_count: int) -> _Lattice:
    """Return the alignment lattice of the entries at `entry_indices`, which all have `letter_count` letters."""
    letter_indices = data.starts[entry_indices] + np.arange(letter_count)[:, None]
    phone_counts = data.phone_counts[entry_indices]
    width = int(phone_counts.max()) + 1
    max_length = int(np.clip(-(-width // letter_count) + 1, _DEFAULT_MAX_CHUNK_LENGTH, MAX_CHUNK_LENGTH))
    phones = np.pad(data.phones[entry_indices], ((0, 0), (0, max_length + 1)))
    windows = np.stack([phones[:, i : i + width] for i in range(max_length)], -1)
    chunk_hashes = np.stack([_hash_chunks(windows[..., :length]) for length in range(max_length + 1)])
    keys = chunk_hashes[None] * _HASH_MULTIPLIER + data.letters[letter_indices].astype(np.uint64)[:, None, :, None]

    lengths = np.arange(max_length + 1)[:, None, None]
    priors = np.where(np.arange(width) + lengths <= phone_counts[:, None], _CHUNK_LENGTH_PRIOR[lengths], 0)
    priors = np.where((lengths == 0) | ~data.is_silent[letter_indices][:, None, :, None], priors[None], 0)
    if data.rule_outputs is not None:
        rule_hashes = _hash_chunks(data.rule_outputs[letter_indices])
        priors[chunk_hashes[None] == rule_hashes[:, None, :, None]] *= _RULE_MATCH_WEIGHT
    return _Lattice(entry_indices, letter_indices, phone_counts, keys, priors.astype(np.float32))


def _hash_chunks(chunks: Array) -> Array:
    """Hash the ids along the last axis. Padding with -1 does not change the hash."""
    powers = np.cumprod(np.full(chunks.shape[-1], _HASH_MULTIPLIER))
    return np.asarray(((chunks + 1).astype(np.uint64) * powers).sum(axis=-1, dtype=np.uint64))


def _estimate_probabilities(data: AlignmentInput, lattices: Sequence[_Lattice]) -> tuple[Array, Array]:
    """Run EM. Return the sorted keys of all (letter, chunk) pairs, and P(chunk | letter) for each."""
    masks = [lattice.priors > 0 for lattice in lattices]
    possible_keys = [lattice.keys[mask] for lattice, mask in zip(lattices, masks, strict=True)]
    # Impossible arcs get index 0, so that index is reserved for a dummy key.
    keys, inverse = np.unique(np.concatenate([np.zeros(1, np.uint64), *possible_keys]), return_inverse=True)
    key_letters = np.zeros(len(keys), np.intp)
    key_indices_by_lattice = []
    start = 1
    for lattice, mask in zip(lattices, masks, strict=True):
        end = start + int(mask.sum())
        key_indices = np.zeros(mask.shape, np.int32)
        key_indices[mask] = inverse[start:end]
        arc_letters = np.broadcast_to(data.letters[lattice.letter_indices][:, None, :, None], mask.shape)
        key_letters[key_indices[mask]] = arc_letters[mask]
        key_indices_by_lattice.append(key_indices)
        start = end

    probabilities = np.ones(len(keys))
    for _ in range(_EM_ITERATIONS):
        expected_counts = np.zeros(len(keys))
        for lattice, key_indices in zip(lattices, key_indices_by_lattice, strict=True):
            posteriors = _compute_posteriors(probabilities[key_indices] * lattice.priors, lattice.phone_counts)
            np.add.at(expected_counts, key_indices.ravel(), posteriors.ravel())
        letter_totals = np.bincount(key_letters, expected_counts)[key_letters]
        probabilities = np.maximum(expected_counts / (letter_totals + 1e-9), _MIN_PROBABILITY)
    return keys, probabilities


def _compute_posteriors(arc_weights: Array, phone_counts: Array) -> Array:
    """Return the probability that each arc is on its entry's path (forward-backward). Overwrites `arc_weights`."""
    letter_count, length_count, entry_count, width = arc_weights.shape
    forward, backward = np.zeros((2, letter_count + 1, entry_count, width + length_count))
    forward[0, :, 0] = 1
    backward[letter_count, np.arange(entry_count), phone_counts] = 1
    # Each step is normalized to prevent underflow.
    for i in range(letter_count):
        for length in range(length_count):
            forward[i + 1, :, length : length + width] += forward[i, :, :width] * arc_weights[i, length]
        forward[i + 1] /= forward[i + 1].sum(axis=1, keepdims=True) + 1e-300
    for i in reversed(range(letter_count)):
        for length in range(length_count):
            arc_weights[i, length] *= backward[i + 1, :, length : length + width]
        backward[i, :, :width] = arc_weights[i].sum(axis=0)
        backward[i] /= backward[i].sum(axis=1, keepdims=True) + 1e-300
    arc_weights *= forward[:letter_count, None, :, :width]
    return np.asarray(arc_weights / (arc_weights.sum(axis=(1, 3), keepdims=True) + 1e-300))


def _find_best_paths(log_weights: Array, phone_counts: Array) -> tuple[Array, Array]:
    """Return the chunk lengths `(T, B)` on each entry's best path (Viterbi), and whether a path exists, `(B,)`."""
    letter_count, length_count, entry_count, width = log_weights.shape
    best_scores = np.full((entry_count, width), -np.inf)
    best_scores[:, 0] = 0
    backpointers = np.empty((letter_count, entry_count, width), np.intp)
    for i in range(letter_count):
        scores = np.full((length_count, entry_count, width + length_count), -np.inf)
        for length in range(length_count):
            scores[length, :, length : length + width] = best_scores + log_weights[i, length]
        best_scores = scores[..., :width].max(axis=0)
        # Rounding makes ties deterministic: of a doubled letter, the first always emits the phone.
        backpointers[i] = scores[..., :width].round(6).argmax(axis=0)

    entry_indices = np.arange(entry_count)
    chunk_lengths = np.empty((letter_count, entry_count), np.intp)
    remaining_counts = phone_counts
    for i in reversed(range(letter_count)):
        chunk_lengths[i] = backpointers[i, entry_indices, remaining_counts]
        remaining_counts = remaining_counts - chunk_lengths[i]
    has_path = np.isfinite(best_scores[entry_indices, phone_counts])
    return np.where(has_path, chunk_lengths, 0), has_path
