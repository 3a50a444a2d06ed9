"""Eviction from the sections of the cache."""

import os
import time
from pathlib import Path

import pytest

import featc
from featc import limits
from featc.io.cache import LANGUAGE_CACHE, OUTPUT_CACHE, SWEEP_CACHE, mark_used
from featc.io.outputs import write_output
from tests.helpers import DATA

SECONDS_PER_DAY = 24 * 60 * 60


@pytest.fixture(autouse=True)
def empty_cache(monkeypatch):
    monkeypatch.setenv("FEATC_CACHE", "cache")


def add_file(section, name, age_days, size=10):
    section.directory.mkdir(parents=True, exist_ok=True)
    path = section.directory / name
    path.write_bytes(bytes(size))
    os.utime(path, (0, time.time() - age_days * SECONDS_PER_DAY))
    return path


def test_evict_past_byte_limit(monkeypatch):
    monkeypatch.setattr(limits, "MAX_CACHE_BYTES", 20)
    entries = [add_file(LANGUAGE_CACHE, f"{age:032}.rules", age) for age in (1, 2, 3, 4)]
    mark_used(entries[3])
    LANGUAGE_CACHE.evict_entries()
    assert [entry.exists() for entry in entries] == [True, False, False, True]


def test_keep_newest_entry_and_foreign_files(monkeypatch):
    monkeypatch.setattr(limits, "MAX_CACHE_BYTES", 1)
    names = [f"{1:032}.safetensors", f"{2:032}.safetensors", "mine.safetensors", "mine.feat"]
    paths = [add_file(LANGUAGE_CACHE, name, age) for age, name in enumerate(names)]
    LANGUAGE_CACHE.evict_entries()
    assert [path.exists() for path in paths] == [True, False, True, True]


def test_evict_output_records(monkeypatch):
    monkeypatch.setattr(limits, "MAX_CACHE_ENTRIES", 2)
    monkeypatch.delattr(os, "setxattr", raising=False)
    for index in range(4):
        write_output(Path(f"{index}.npy"), "array", b"data")
    assert len(list(OUTPUT_CACHE.directory.iterdir())) == 2


@pytest.mark.slow
def test_sweep_evicts_only_stale_checkpoints(monkeypatch):
    monkeypatch.setattr(limits, "MAX_CACHE_ENTRIES", 1)
    checkpoints = [add_file(SWEEP_CACHE, f"{0:012}-{age:024}.jsonl", age) for age in (1, 29, 31)]
    featc.train(featc.load(DATA / "format-3" / "source.feat"), "endings", baselines=False)
    assert [checkpoint.exists() for checkpoint in checkpoints] == [True, True, False]
