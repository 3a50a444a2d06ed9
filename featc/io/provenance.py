"""Recognises featc's own outputs, whatever their format, by a record of their kind and checksum.

The record is an extended attribute of the file. Where the platform or file system has none, it is in the cache.
"""

import hashlib
import os
import re
from contextlib import suppress
from pathlib import Path

from featc.io.cache import OUTPUT_CACHE

_ATTRIBUTE = "user.featc.output"
# A built file or a model carries its own record, in its safetensors header, so that copies are recognised too.
_STORED_KIND = rb'(?s).{8}\{"__metadata__":\{"featc":"\{.{0,40}\\"kind\\": \\"(?:language|\w+ (model))\\"'
_HEADER_BYTES = 256


def record_output(temporary_path: Path, target: Path, kind: str) -> None:
    """Record the complete file at `temporary_path`, which is about to become `target`, as an output of `kind`."""
    record = f"{_compute_checksum(temporary_path)} {kind}".encode()
    with suppress(OSError, AttributeError):
        os.setxattr(temporary_path, _ATTRIBUTE, record)
        return
    # Without a record, replacing the file only requires `force`.
    with suppress(OSError):
        record_path = _get_record_path(target)
        record_path.parent.mkdir(parents=True, exist_ok=True)
        record_path.write_bytes(record)
    OUTPUT_CACHE.evict_entries()


def read_output_kind(path: Path) -> str | None:
    """Return the kind of output at `path`, or `None` if featc did not write the file or it has been modified."""
    with path.open("rb") as file:
        if match := re.match(_STORED_KIND, file.read(_HEADER_BYTES)):
            return "model" if match[1] else "built file"
    checksum, _, kind = _read_record(path).decode(errors="replace").partition(" ")
    return kind if kind and checksum == _compute_checksum(path) else None


def _read_record(path: Path) -> bytes:
    with suppress(OSError, AttributeError):
        return os.getxattr(path, _ATTRIBUTE)
    with suppress(OSError):
        return _get_record_path(path).read_bytes()
    return b""


def _get_record_path(path: Path) -> Path:
    return OUTPUT_CACHE.directory / hashlib.sha256(os.fsencode(os.path.realpath(path))).hexdigest()


def _compute_checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
