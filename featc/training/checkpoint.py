"""Stores the finished runs of a sweep, so that it can resume after an interruption."""

import json
import zlib
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, override

from featc.io.cache import SWEEP_CACHE


class Checkpoint:
    """An append-only file in which each line has a checksum and one run's JSON.

    Attributes:
        path: The file, which is named after the task and `digest`.
        digest: A hash of everything that the results depend on.
        has_write_error: Whether an entry could not be appended.
    """

    def __init__(self, directory: Path, task_key: str, digest: str) -> None:
        self.path = directory / f"{task_key}-{digest[:24]}.jsonl"
        self.digest = digest
        self.has_write_error = False
        self._pattern = f"{task_key}-*.jsonl"

    def find_stale_paths(self) -> list[Path]:
        """Return the checkpoints of the same task with other data or settings."""
        with suppress(OSError):
            return sorted(path for path in self.path.parent.glob(self._pattern) if path != self.path)
        return []

    def read_entries(self) -> Iterator[Any]:
        """Yield the stored entries. A truncated or damaged line is skipped, so its run is repeated."""
        with suppress(OSError), self.path.open("rb") as file:
            for line in file:
                checksum, _, text = line.strip().partition(b" ")
                if text and checksum == _compute_checksum(text):
                    yield json.loads(text)

    def append_entry(self, entry: object) -> None:
        """Append `entry` as JSON. A failure only sets `has_write_error`, so that the sweep continues."""
        text = json.dumps(entry).encode()
        try:
            if not self.path.exists():
                SWEEP_CACHE.evict_entries()
            self.path.parent.mkdir(parents=True, exist_ok=True)
            with self.path.open("ab", buffering=0) as file:
                file.write(b"\n" + _compute_checksum(text) + b" " + text)
        except OSError:
            self.has_write_error = True

    def delete_file(self) -> None:
        """Delete the file if it exists."""
        with suppress(OSError):
            self.path.unlink()


class NullCheckpoint(Checkpoint):
    """Stores nothing. It is for a sweep with an estimator, which the digest cannot identify."""

    @override
    def find_stale_paths(self) -> list[Path]:
        return []

    @override
    def read_entries(self) -> Iterator[Any]:
        return iter(())

    @override
    def append_entry(self, entry: object) -> None:
        pass


def _compute_checksum(text: bytes) -> bytes:
    return b"%08x" % zlib.crc32(text)
