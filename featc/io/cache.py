"""The cache directory, whose sections are bounded by evicting their least recently used entries.

An entry is one file, and its modification time is the time of its last use. Processes share the cache without locks:
any entry may disappear at any time, so a reader treats a missing or damaged entry as a cache miss.
"""

import os
import re
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

lazy from platformdirs import user_cache_path

from featc import limits


def get_cache_directory() -> Path:
    """Return `$FEATC_CACHE`, or else featc's directory in the user's cache."""
    if directory := os.environ.get("FEATC_CACHE"):
        return Path(directory).absolute()
    return user_cache_path("featc")


def mark_used(entry: Path) -> None:
    """Make `entry` the most recently used entry of its section, if the cache is writable."""
    with suppress(OSError):
        os.utime(entry)


@dataclass(frozen=True)
class CacheSection:
    """A subdirectory of the cache, bounded by `limits.MAX_CACHE_BYTES` and `limits.MAX_CACHE_ENTRIES`.

    Attributes:
        name: The name of the subdirectory.
        entry_pattern: A regular expression for the file names of entries. No other file is ever deleted, because
            `$FEATC_CACHE` may name a directory that also contains the user's files.
        min_age_seconds: An entry that was used more recently than this is not evicted.
    """

    name: str
    entry_pattern: str
    min_age_seconds: int = 0

    @property
    def directory(self) -> Path:
        """The path of the subdirectory, which may not exist."""
        return get_cache_directory() / self.name

    def evict_entries(self) -> None:
        """Delete the least recently used entries until the section is within its limits. Call it after adding one.

        The most recently used entry is kept whatever its size.
        """
        entries = sorted(self._list_entries(), key=lambda entry: entry[1].st_mtime_ns, reverse=True)
        total_bytes = 0
        for index, (path, status) in enumerate(entries):
            total_bytes += status.st_size
            exceeds_limit = total_bytes > limits.MAX_CACHE_BYTES or index >= limits.MAX_CACHE_ENTRIES
            if index > 0 and exceeds_limit and time.time() - status.st_mtime >= self.min_age_seconds:
                with suppress(OSError):
                    Path(path).unlink()

    def _list_entries(self) -> list[tuple[str, os.stat_result]]:
        entries = []
        pattern = re.compile(self.entry_pattern)
        with suppress(OSError), os.scandir(self.directory) as files:
            for file in files:
                with suppress(OSError):  # another process may have evicted it
                    if pattern.fullmatch(file.name):
                        entries.append((file.path, file.stat()))
        return entries


# Compiled languages and rules. The last alternative is the temporary file of a writer that was killed.
LANGUAGE_CACHE = CacheSection("languages", r"[0-9a-f]{32}\.(safetensors|rules)|\.featc-[0-9a-f]{12}\.tmp")
# Provenance records, on file systems without extended attributes.
OUTPUT_CACHE = CacheSection("outputs", r"[0-9a-f]{64}")
# Checkpoints of unfinished sweeps. They are expensive to recompute, so only stale ones are evicted.
SWEEP_CACHE = CacheSection("sweeps", r"[0-9a-f]+-[0-9a-f]+\.jsonl", min_age_seconds=30 * 24 * 60 * 60)
