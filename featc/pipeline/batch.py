"""Lines of text as padded arrays for a network, with their word edges and pauses."""

from collections.abc import Iterable
from dataclasses import dataclass
from math import ceil
from types import ModuleType
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from featc.phonology.code_points import CodePointTable
from featc.phonology.prosody import Segments
from featc.phonology.script import Letters
from featc.phonology.symbols import SymbolTable
from featc.phonology.system import System
from featc.pipeline.utterance import Utterance
from featc.utils.arrays import Array, Ragged
from featc.utils.import_hooks import call_after_import
from featc.utils.parallel import count_cores, map_parallel

# The one-hot dimensions of the boundary kinds. Of several boundaries between two words, the last in this order is kept.
BOUNDARIES = ("edge", "comma", "stop", "exclamation", "question", "unread")
NEWLINE, EDGE, COMMA, STOP, EXCLAMATION, QUESTION, UNREAD = range(7)
_CHARACTERS_BY_KIND = {NEWLINE: "\n", STOP: ".…।॥。．։۔።", EXCLAMATION: "!！", QUESTION: "?？؟\u037e‽"}
_PAUSE_KIND_COUNT = UNREAD - COMMA
_ARRAY_FIELDS = ("vectors", "lengths", "mask", "failed", "ids", "stress", "tone", "word", "offset")
_MIN_PARALLEL_SIZE = 1 << 21  # array elements


@dataclass(eq=False, repr=False)
class Batch:
    """Padded vectors for lines of text. It is a JAX pytree, whose leaves are its arrays.

    Where `mask` is false, `word` and `offset` are -1, and the id and the vector are the pad's.

    Attributes:
        dimensions: The names of the dimensions of a vector.
        vectors: `(lines, length, dimensions)`, float32.
        lengths: `(lines,)`, the number of rows of each line.
        mask: `(lines, length)`, false for padding.
        failed: `(lines,)`, whether the line has an unreadable word.
        ids: `(lines, length)`, the symbol ids. A composed segment has none, and gets `symbols.unread`, which indexes
            no row of a system; its vector and its name identify it.
        stress: `(lines, length)`, 0, 1 for secondary or 2 for primary.
        tone: `(lines, length)`, the number of the tone from 1, or 0.
        word: `(lines, length)`, the index of the word within its line, or -1 at a boundary.
        offset: `(lines, length)`, the character offset in the original line.
    """

    dimensions: tuple[str, ...]
    vectors: Array
    lengths: Array
    mask: Array
    failed: Array
    ids: Array
    stress: Array
    tone: Array
    word: Array
    offset: Array
    # A table of names, and the index into it of each row.
    _names: tuple[tuple[str, ...], Array] | None

    def __repr__(self) -> str:
        return f"<Batch of vectors {getattr(self.vectors, 'shape', self.vectors)}>"

    @property
    def names(self) -> list[tuple[str, ...]]:
        """The segments of each line, with their stress and tone, and any boundaries.

        Raises:
            ValueError: If the batch is the result of a JAX transformation, which keeps only the arrays.
        """
        if self._names is None:
            raise ValueError("a batch that has passed through JAX has no names")
        names, indices = self._names
        return [tuple(names[i] for i in row[mask]) for row, mask in zip(indices, self.mask, strict=True)]

    def arrays(self) -> dict[str, Array]:
        """Return the array attributes by name."""
        return {name: getattr(self, name) for name in _ARRAY_FIELDS}


def _register_pytree(jax: ModuleType) -> None:
    def flatten(batch: Batch) -> tuple[list[Array], tuple[str, ...]]:
        return list(batch.arrays().values()), batch.dimensions

    def unflatten(dimensions: tuple[str, ...], arrays: Iterable[Array]) -> Batch:
        return Batch(dimensions, **dict(zip(_ARRAY_FIELDS, arrays, strict=True)), _names=None)

    jax.tree_util.register_pytree_node(Batch, flatten, unflatten)


call_after_import("jax", _register_pytree)


def extract_rows(utterance: Utterance, segment_ids: Array, pad: int, *, boundaries: bool) -> Ragged:
    """Extract the rows of a batch from an utterance.

    Args:
        utterance: The output of a phoneme plan.
        segment_ids: The segment id of each symbol of the stream.
        pad: The segment id of the pad.
        boundaries: Whether word edges and pauses get rows.

    Returns:
        Each line's rows `(rows, 3)`. The columns are the segment id, or `pad` plus the boundary kind; the word index;
        and the character offset.
    """
    letters = utterance.letters
    symbols = utterance.symbols
    stream = utterance.stream
    is_unread = stream.symbols == symbols.unread
    sound_indices = ((stream.symbols < symbols.pad) | is_unread).nonzero()[0]
    letter_indices = stream.letter_indices[sound_indices]
    sound_counts = _count_by_line(letter_indices, letters)

    starts_word = np.zeros(len(letters.ids), np.int32)
    starts_word[letters.original_words[0]] = 1
    word_numbers = starts_word.cumsum(dtype=np.int32)
    line_starts = letters.line_breaks[:-1]
    first_word_numbers = word_numbers[line_starts] + 1
    line_offsets = letters.original_offsets[line_starts] + 1
    sound_columns = [
        np.where(is_unread[sound_indices], pad + UNREAD, segment_ids[sound_indices]),
        word_numbers[letter_indices] - first_word_numbers.repeat(sound_counts),
        letters.original_offsets[letter_indices] - line_offsets.repeat(sound_counts),
    ]
    if not boundaries or not len(sound_indices):
        return Ragged(np.array(sound_columns, np.int32).T, sound_counts)

    preceding_sounds, kinds, boundary_letters = _find_boundaries(utterance, sound_indices, letter_indices)
    boundary_counts = _count_by_line(letter_indices[preceding_sounds], letters)
    boundary_columns = [
        pad + kinds,
        np.full(len(kinds), -1),
        letters.original_offsets[boundary_letters] - line_offsets.repeat(boundary_counts),
    ]
    is_sound = np.ones(len(sound_indices) + len(kinds), bool)
    is_sound[preceding_sounds + 1 + np.arange(len(kinds))] = False
    columns = np.empty((3, len(is_sound)), np.int32)
    for column, sound_column, boundary_column in zip(columns, sound_columns, boundary_columns, strict=True):
        column[is_sound] = sound_column
        column[~is_sound] = boundary_column
    return Ragged(columns.T, sound_counts + boundary_counts)


def _count_by_line(letter_indices: Array, letters: Letters) -> Array:
    """Return how many of the ascending `letter_indices` lie in each line."""
    cuts = letter_indices.searchsorted(letters.line_breaks)
    return np.asarray(cuts[1:] - cuts[:-1])


class _Tables(NamedTuple):
    """The values of each segment id. Each boundary kind is a further row, after the pad's."""

    dimensions: tuple[str, ...]
    vectors: Array
    ids: Array
    names: tuple[str, ...]
    stresses: Array | None
    tones: Array | None


# For each system that is in use, its tables without and with boundaries.
_TABLE_CACHE: WeakKeyDictionary[System, dict[bool, _Tables]] = WeakKeyDictionary()


def _get_tables(system: System, segments: Segments, symbols: SymbolTable, *, boundaries: bool) -> _Tables:
    cache = _TABLE_CACHE.setdefault(system, {})
    if boundaries not in cache:
        cache[boundaries] = _build_tables(system, segments, symbols, boundaries=boundaries)
    return cache[boundaries]


def _build_tables(system: System, segments: Segments, symbols: SymbolTable, *, boundaries: bool) -> _Tables:
    """Return the lookup tables by segment id. With `boundaries`, each kind of boundary gets a one-hot vector."""
    vectors = system.float_vectors
    if boundaries:
        vectors = np.vstack([vectors, np.repeat(vectors[-1:], len(BOUNDARIES), axis=0)])
        one_hot_kinds = np.eye(len(vectors), len(BOUNDARIES), -segments.pad - 1, np.float32)
        vectors = np.hstack([vectors, one_hot_kinds])
    boundary_ids = [symbols.edge, *[symbols.pause] * _PAUSE_KIND_COUNT, symbols.unread]
    ids = np.concatenate([segments.listed_ids, boundary_ids])
    ids[ids < 0] = symbols.unread
    _, stresses, tones = segments.parts.T
    return _Tables(
        dimensions=(*system.dimension_names, *(BOUNDARIES if boundaries else ())),
        vectors=vectors,
        ids=ids,
        names=(*segments.names, "", *(symbols.names[i] for i in boundary_ids)),
        stresses=stresses if stresses.any() else None,
        tones=tones if tones.any() else None,
    )


def assemble_batch(
    rows: Ragged, mask: Array, system: System, segments: Segments, symbols: SymbolTable, *, boundaries: bool
) -> Batch:
    """Scatter rows into padded arrays.

    Args:
        rows: The result of `extract_rows`.
        mask: `(lines, length)`, true at the positions that the rows fill.
        system: A feature system with one vector for each segment.
        segments: The segments that the rows index.
        symbols: The language's symbol table.
        boundaries: Whether to append the one-hot dimensions of the boundary kinds.

    Returns:
        The batch.
    """
    tables = _get_tables(system, segments, symbols, boundaries=boundaries)
    positions = mask.ravel().nonzero()[0]
    segment_ids, word_indices, offsets = rows.flat.T

    def scatter_column(column: Array, fill_value: int) -> Array:
        if len(positions) == mask.size:
            return column.astype(np.int32).reshape(mask.shape)
        array = np.full(mask.size, fill_value, np.int32) if fill_value else np.zeros(mask.size, np.int32)
        array[positions] = column
        return array.reshape(mask.shape)

    def scatter_prosody(table: Array | None) -> Array:
        if table is None:
            return np.zeros(mask.shape, np.int32)
        return scatter_column(table.take(segment_ids, mode="clip"), 0)

    table_indices = scatter_column(segment_ids, segments.pad)
    failed = np.zeros(len(mask), bool)
    failed[positions[segment_ids == segments.pad + UNREAD] // max(1, mask.shape[1])] = True
    return Batch(
        dimensions=tables.dimensions,
        vectors=take_rows(tables.vectors, table_indices),
        lengths=rows.lengths.astype(np.int32),
        mask=mask,
        failed=failed,
        ids=scatter_column(tables.ids.take(segment_ids), symbols.pad),
        stress=scatter_prosody(tables.stresses),
        tone=scatter_prosody(tables.tones),
        word=scatter_column(word_indices, -1),
        offset=scatter_column(offsets, -1),
        _names=(tables.names, table_indices),
    )


def take_rows(table: Array, indices: Array) -> Array:
    """Return `table[indices]`, with `indices` clipped to the last row. A large result is filled on all cores."""
    if indices.size * table.shape[1] <= _MIN_PARALLEL_SIZE:
        return table.take(indices, axis=0, mode="clip")
    result = np.empty((*indices.shape, table.shape[1]), table.dtype)
    chunk_size = ceil(len(indices) / count_cores())

    def fill_chunk(start: int) -> None:
        chunk = slice(start, start + chunk_size)
        table.take(indices[chunk], axis=0, mode="clip", out=result[chunk])

    list(map_parallel(fill_chunk, range(0, len(indices), chunk_size)))
    return result


def _find_boundaries(utterance: Utterance, sound_indices: Array, letter_indices: Array) -> tuple[Array, Array, Array]:
    """Return for each boundary the index in `sound_indices` of the preceding sound, its kind and its letter index."""
    letters = utterance.letters
    stream = utterance.stream
    separators = letters.is_boundary.nonzero()[0]
    cumulative_sound_counts = np.bincount(letter_indices, minlength=len(letters.ids)).cumsum(dtype=np.int32)
    preceding_sounds = cumulative_sound_counts[separators] - 1
    kinds = _classify_separators(letters, separators)
    lines = (kinds == NEWLINE).cumsum() - 1
    first_sounds = cumulative_sound_counts[letters.line_breaks[:-1]]
    last_sounds = cumulative_sound_counts[letters.line_breaks[1:]] - 1
    # No boundary is kept before a line's first sound, and only punctuation after its last.
    is_kept = (preceding_sounds >= first_sounds.take(lines, mode="clip")) & (kinds != NEWLINE)
    is_kept &= (preceding_sounds < last_sounds.take(lines, mode="clip")) | (kinds > EDGE)

    # A lexicon entry can contain a word edge where its letters have no separator.
    edges = (stream.symbols == utterance.symbols.edge).nonzero()[0]
    entry_edges = edges[~letters.is_boundary[stream.letter_indices[edges]]]
    preceding_sounds = np.concatenate([preceding_sounds[is_kept], sound_indices.searchsorted(entry_edges) - 1])
    kinds = np.concatenate([kinds[is_kept], np.full(len(entry_edges), EDGE)])
    boundary_letters = np.concatenate([separators[is_kept], stream.letter_indices[entry_edges]])

    # After each sound, keep the boundary of the highest kind.
    order = (preceding_sounds.astype(np.int64) * UNREAD - kinds).argsort(kind="stable")
    sorted_sounds = preceding_sounds[order]
    selected = order[sorted_sounds > np.concatenate([[-1], sorted_sounds[:-1]])]
    return preceding_sounds[selected], kinds[selected], boundary_letters[selected]


def _classify_separators(letters: Letters, separators: Array) -> Array:
    """Return the boundary kind of the letter at each index in `separators`."""
    code_points = letters.code_points[letters.offsets[separators]]
    is_edge = letters.ids[separators] == letters.script.symbols.edge
    return np.where(is_edge, EDGE, _PAUSE_KINDS.look_up(code_points)).astype(np.intp)


def _classify_pause(character: str) -> int:
    return next((kind for kind, characters in _CHARACTERS_BY_KIND.items() if character in characters), COMMA)


_PAUSE_KINDS = CodePointTable(_classify_pause, np.uint8)
