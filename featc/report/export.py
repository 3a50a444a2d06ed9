"""Exports vectors, distances and runs as the tables and arrays that other programs read."""

import json
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.numpy

from featc.io.outputs import Kind, open_output
from featc.io.spreadsheet import format_csv
from featc.phonology.system import System
from featc.pipeline.batch import Batch
from featc.utils.arrays import Array

_WORDS_PER_CHUNK = 1000


def get_output_kind(path: Path, table_kind: Kind) -> Kind:
    """Return `array` if `path` is a `.npy` file, and otherwise `table_kind`."""
    return "array" if path.suffix.lower() == ".npy" else table_kind


def write_batch(path: Path, batch: Batch, *, force: bool = False) -> None:
    """Write the arrays of a batch, with the names of its dimensions.

    Args:
        path: An `.npz` file, which gets the names as an array, or a `.safetensors` file, which gets them as metadata.
        batch: The batch.
        force: Whether to overwrite a file that is not a batch.

    Raises:
        FeatError: If the file cannot be written.
    """
    with open_output(path, "batch", force=force) as file:
        if path.suffix.lower() == ".npz":
            np.savez(file, **batch.arrays(), dimensions=np.array(batch.dimensions))  # type: ignore[arg-type]
        else:
            file.write(safetensors.numpy.save(batch.arrays(), {"dimensions": json.dumps(batch.dimensions)}))


def write_vectors(path: Path, system: System, ids: Array, *, force: bool = False) -> None:
    """Write vectors as a float32 array `(words, slots, dimensions)`, in chunks, since it may be larger than memory.

    Args:
        path: The `.npy` file.
        system: The system that encodes `ids`.
        ids: Padded ids `(words, slots)`.
        force: Whether to overwrite a file that is not an array.

    Raises:
        FeatError: If the file cannot be written.
    """
    vectors = system.vectors.astype("<f4")
    header = {"descr": "<f4", "fortran_order": False, "shape": (*ids.shape, vectors.shape[1])}
    with open_output(path, "array", force=force) as file:
        np.lib.format.write_array_header_1_0(file, header)
        for start in range(0, len(ids), _WORDS_PER_CHUNK):
            file.write(vectors.take(ids[start : start + _WORDS_PER_CHUNK], axis=0).data)


def format_vectors_csv(system: System, words: Sequence[str], word_ids: Sequence[Sequence[int]]) -> str:
    """Format vectors as CSV.

    Args:
        system: The system that encodes the ids.
        words: The words.
        word_ids: The ids of each word.

    Returns:
        A header and a row for each slot. A word without phonemes gets one padded slot, so that it is not lost.
    """
    names, vectors = _list_names_and_vectors(system)
    rows = [
        [word, slot, names[phoneme_id], *vectors[phoneme_id]]
        for word, ids in zip(words, word_ids, strict=True)
        for slot, phoneme_id in enumerate(ids or [system.pad_id], 1)
    ]
    return format_csv([["word", "slot", "phoneme", *system.dimensions], *rows])


def create_vector_records(
    system: System, words: Sequence[str], word_ids: Sequence[Sequence[int]]
) -> list[dict[str, Any]]:
    """Convert vectors to JSON data.

    Args:
        system: The system that encodes the ids.
        words: The words.
        word_ids: The ids of each word.

    Returns:
        A record for each word, with its `phonemes` (None for a pad) and their `vectors`.
    """
    names, vectors = _list_names_and_vectors(system)
    return [
        {"word": word, "phonemes": [names[i] for i in ids], "vectors": [vectors[i] for i in ids]}
        for word, ids in zip(words, word_ids, strict=True)
    ]


def _list_names_and_vectors(system: System) -> tuple[list[str | None], list[list[float]]]:
    return [*system.phonemes, None], (system.vectors + 0.0).tolist()  # adding 0.0 turns -0.0 into 0.0


def round_to_lists(values: Array) -> Any:
    """Return float32 `values` as nested lists with six decimals, so that 0.1 does not print as 0.10000000149."""
    return values.astype(float).round(6).tolist()


def iterate_distance_csv(words: Sequence[str], distances: Array) -> Iterator[bytes]:
    """Yield the UTF-8 lines of a CSV table of the `(N, N)` `distances` between `words`."""
    yield format_csv([["word", *words]]).encode()
    for word, row in zip(words, distances, strict=True):
        yield format_csv([[word, *round_to_lists(row)]]).encode()


def write_distances(path: Path, words: Sequence[str], distances: Array, *, force: bool = False) -> None:
    """Write a distance matrix.

    Args:
        path: A `.npy` file, or else a CSV file.
        words: The N words, which label the rows and columns of a CSV file.
        distances: `(N, N)` distances.
        force: Whether to overwrite a file of another kind.

    Raises:
        FeatError: If the file cannot be written.
    """
    kind = get_output_kind(path, "table of distances")
    with open_output(path, kind, force=force) as file:
        if kind == "array":
            np.save(file, distances)
        else:
            file.writelines(iterate_distance_csv(words, distances))


def format_records_csv(records: Sequence[Mapping[str, object]]) -> str:
    """Return `records` as CSV, with a column for each key of any record. A missing key gives an empty cell."""
    header = list(dict.fromkeys(key for record in records for key in record))
    return format_csv([header, *([record.get(key) for key in header] for record in records)])
