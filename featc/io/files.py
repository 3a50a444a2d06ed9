"""Reads input files, with errors that name them, and records them so that no output replaces one."""

import io
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from itertools import islice
from pathlib import Path
from typing import BinaryIO

from featc import limits
from featc.diagnostics import Span, make_error
from featc.io.lines import normalize_newlines

# The device and inode of each file that the current command has opened. Outside a command it is None.
_inputs: ContextVar[set[tuple[int, int]] | None] = ContextVar("inputs", default=None)


@contextmanager
def record_inputs() -> Iterator[None]:
    """Record every file that is opened within the `with` block, for `was_read`."""
    outer_inputs = _inputs.get()
    token = _inputs.set(set() if outer_inputs is None else outer_inputs)
    try:
        yield
    finally:
        _inputs.reset(token)


def record_input(file: BinaryIO) -> None:
    """Record the open `file` as an input of the current command."""
    inputs = _inputs.get()
    if inputs is not None:
        with suppress(OSError):  # a stream in memory has no descriptor
            status = os.fstat(file.fileno())
            inputs.add((status.st_dev, status.st_ino))


def was_read(path: Path) -> bool:
    """Return whether the current command has read the file at `path`, under any name."""
    status = path.stat()
    return (status.st_dev, status.st_ino) in (_inputs.get() or ())


def read_bytes(path: Path, limit: int = limits.MAX_DATA_BYTES, named_at: Span | None = None) -> bytes:
    """Read a whole file.

    Args:
        path: The file.
        limit: Its maximum size, in bytes.
        named_at: The location in a `.feat` file that names it, for errors.

    Returns:
        Its content.

    Raises:
        FeatError: The file cannot be opened, or is larger than `limit`.
    """
    with open_input(path, named_at) as file:
        chunks = iter(lambda: file.read(1 << 20), b"")
        data = b"".join(islice(chunks, (limit >> 20) + 1))
    if len(data) > limit:
        message = f"`{path}` is larger than the limit of {limit >> 20} MB"
        raise make_error("file-too-large", named_at, message, "split it")
    return data


@contextmanager
def open_input(path: Path, named_at: Span | None = None) -> Iterator[io.BufferedReader]:
    """Open a file for reading, and record it as an input.

    Args:
        path: The file.
        named_at: The location in a `.feat` file that names it, for errors.

    Yields:
        The binary stream.

    Raises:
        FeatError: The file cannot be opened.
    """
    try:
        file = path.open("rb")
    except (OSError, ValueError) as error:
        hint = "a path is relative to the file that names it" if named_at else "check the path"
        reason = getattr(error, "strerror", None) or str(error)
        raise make_error("cannot-read", named_at, f"cannot read `{path}`: {reason.lower()}", hint) from None
    with file:
        record_input(file)
        yield file


def decode_utf8(data: bytes, name: str) -> str:
    """Decode `data`, the content of the file `name`, without its byte-order mark.

    Raises:
        FeatError: At the first byte that is not valid UTF-8.
    """
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        valid_lines = normalize_newlines(error.object[: error.start].decode()).split("\n")
        span = Span(name, len(valid_lines), len(valid_lines[-1]) + 1)
        message = f"the file is not UTF-8 (byte 0x{error.object[error.start]:02X})"
        hint = 'save it as UTF-8; in a spreadsheet, as "CSV UTF-8" or xlsx'
        raise make_error("invalid-utf8", span, message, hint) from None
