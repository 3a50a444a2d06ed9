"""The standard streams of the command: UTF-8, and usable when they are closed or their device is full."""

import io
import os
import signal
import sys
from collections.abc import Buffer
from contextlib import suppress
from typing import Any, override

from featc.diagnostics import make_error


class _ClosedInput(io.RawIOBase):
    """Replaces a closed standard input, and fails only if a command reads it."""

    @override
    def readable(self) -> bool:
        return True

    @override
    def readinto(self, buffer: Buffer) -> int:
        raise make_error("closed-input", None, "cannot read standard input: it is closed", "name an input file instead")


class _StandardOutput(io.FileIO):
    """Reports its first write error and then discards data, so that the flush at exit does not fail again."""

    has_failed = False

    @override
    def write(self, data: Any) -> int:
        if self.has_failed:
            return len(data)
        try:
            return super().write(data)
        except OSError as error:
            self.has_failed = True
            raise OSError(f"cannot write to standard output: {str(error.strerror).lower()}") from None


class _StandardError(io.FileIO):
    """Ignores write errors, which cannot be reported and must not prevent the results from being written."""

    @override
    def write(self, data: Any) -> int:
        with suppress(OSError):
            return super().write(data)
        return len(data)


def configure_streams() -> None:
    """Replace the standard streams. Call it before opening any file."""
    # A closed descriptor is reserved, or the next file to be opened would receive the stream's data.
    # Standard output is opened read-only, so that writing still fails.
    for descriptor, flags in enumerate([os.O_RDONLY, os.O_RDONLY, os.O_WRONLY]):
        try:
            os.fstat(descriptor)
        except OSError:
            os.open(os.devnull, flags)
    if sys.stdin is None:
        sys.stdin = io.TextIOWrapper(io.BufferedReader(_ClosedInput()), "utf-8")
    sys.stdout = _configure_output(sys.stdout, _StandardOutput(1, "w", closefd=False))
    sys.stderr = _configure_output(sys.stderr, _StandardError(2, "w", closefd=False))
    if hasattr(signal, "SIGPIPE"):
        signal.signal(signal.SIGPIPE, signal.SIG_DFL)  # as in `featc … | head`, a closed pipe is no error


def _configure_output(stream: Any, raw: io.FileIO) -> io.TextIOWrapper:
    # A terminal keeps its own stream, which on Windows is a console object.
    if isinstance(stream, io.TextIOWrapper) and stream.isatty():
        stream.reconfigure(encoding="utf-8", errors="replace", newline="\n")
        return stream
    line_buffering = stream is not None and (stream.line_buffering or stream.write_through)
    return io.TextIOWrapper(io.BufferedWriter(raw), "utf-8", "replace", "\n", line_buffering=line_buffering)
