"""Keeps a fitted system from being tested on the rows or phonemes that it was fitted to."""

import hashlib
from collections.abc import Iterable

import numpy as np

from featc.diagnostics import Span, make_error
from featc.phonology.fit_record import FitRecord
from featc.phonology.splits import Part
from featc.phonology.system import System
from featc.training.columns.splitter import Splitter
from featc.utils.arrays import Array
from featc.utils.interface import format_option
from featc.utils.strings import format_count, format_names


def create_fit_record(splitter: Splitter, is_training: Array) -> FitRecord:
    """Return the record of a fit to the rows of `splitter` that the mask `is_training` `(N,)` selects."""
    data = splitter.data
    segments = splitter.segments
    columns = [*(sounds.to_padded(segments.pad) for sounds in data.sounds), *data.encoded_words]
    digests = [_digest_words(splitter, ids[is_training]) for ids in columns]
    if data.group_keys:
        digests.append(_compute_digests(data.group_keys)[is_training])
    phoneme_ids = np.unique(segments.parts[data.pad_sounds(segments.pad)[is_training], 0])
    phonemes = tuple(segments.phonemes[index] for index in phoneme_ids if index < len(segments.phonemes))
    return FitRecord(tuple(np.unique(digests).tolist()), phonemes)


def check_leakage(system: System, splitter: Splitter, seeds_and_parts: Iterable[tuple[int, Part]]) -> None:
    """Check that no split tests `system` on data that it was fitted to.

    Args:
        system: A compared system, which may have a `fit_record`.
        splitter: The task's rows and splits.
        seeds_and_parts: The splits to check.

    Raises:
        FeatError: The fit used a held-out phoneme, or a row of a group that is tested.
    """
    data = splitter.data
    record = system.fit_record
    if not record.rows and not record.phonemes:
        return
    is_tested = np.zeros(len(data.groups), bool)
    held_out = {}
    for seed, part in seeds_and_parts:
        is_tested |= splitter.split_rows(seed, part).test
        if part.held_out in record.phonemes:
            held_out[part.held_out] = True
    location = Span(data.task.test_name or data.task.data_name)
    if held_out:
        message = f"`{system.name}` was fitted to rows that have the held-out {format_names(list(held_out))}"
        hint = f"leave it out of this task, or test it on new words with {format_option('test')}"
        raise make_error("fitted-on-test-data", location, message, hint)
    if rows := np.flatnonzero(_find_fitted_rows(record, splitter) & is_tested).tolist():
        words = format_names(list(dict.fromkeys(data.words[row] for row in rows)), 4)
        message = f"`{system.name}` was fitted to {format_count(len(rows), 'test row')} of this task: {words}"
        hint = f"test it on new words with {format_option('test')}, or use `split alternate` for both `fit` and `train`"
        raise make_error("fitted-on-test-data", location, message, hint)


def _find_fitted_rows(record: FitRecord, splitter: Splitter) -> Array:
    """Return the `(N,)` mask of the rows whose group has a row of `record`."""
    data = splitter.data
    # Keys match only if the fit had the same `group by`, under which one word may be on both sides.
    is_fitted = np.isin(_compute_digests(data.group_keys), record.rows)
    if not is_fitted.any():
        is_fitted = np.any([np.isin(_digest_words(splitter, ids), record.rows) for ids in data.encoded_words], axis=0)
    return np.isin(data.groups, data.groups[is_fitted])


def _digest_words(splitter: Splitter, segment_ids: Array) -> Array:
    """Return a digest of the phonemes in each row of `segment_ids`, without pads, stress and tone."""
    names = splitter.segments.phonemes
    rows = splitter.segments.parts[segment_ids, 0].tolist()
    return _compute_digests(" ".join(names[index] for index in row if index < len(names)) for row in rows)


def _compute_digests(texts: Iterable[str]) -> Array:
    return np.array([hashlib.sha256(text.encode()).hexdigest()[:12] for text in texts], "U12")
