"""Guarded, atomic output: no input is replaced, and without `force` only featc's own output of the same kind is."""

import os
import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from types import FrameType
from typing import BinaryIO, Literal

from featc.diagnostics import FeatError, make_error
from featc.io.files import was_read
from featc.io.provenance import read_output_kind, record_output
from featc.utils.interface import format_option

Kind = Literal[
    "source file", "built file", "model", "array", "picture", "page",
    "table of runs", "table of vectors", "table of distances", "batch", "dictionary",
]  # fmt: skip

# Users maintain these by hand, so replacing one always requires `force`.
_EDITABLE_KINDS = ("source file", "dictionary")
_TERMINATION_SIGNALS = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]


def check_output(path: Path | None, kind: Kind, *, force: bool = False) -> None:
    """Check that an output may be written. Commands call it before their work, and writing calls it again.

    Args:
        path: The output file. `None` passes.
        kind: What will be written.
        force: Whether to replace any file that is not an input.

    Raises:
        FeatError: If `path` is unwritable, is an input, or is protected and `force` is false.
    """
    if path is None:
        return
    try:
        _check_destination(path)
        if not force and path.is_file() and path.stat().st_size > 0:
            _check_replaceable(path, kind)
    except OSError as error:
        raise _make_write_error(path, error) from None


def _check_destination(path: Path) -> None:
    """Raise `FeatError` if `path` is a directory or an input, or if its directory is missing or read-only."""
    if path.is_dir():
        raise make_error("cannot-write", None, f"cannot write `{path}`: it is a directory", "name a file")
    if path.is_file() and was_read(path):
        raise make_error("output-is-input", None, f"`{path}` is an input of this command", "write to another file")
    if _is_special_file(path):
        return
    directory = Path(os.path.realpath(path)).parent
    if not directory.is_dir():
        message = f"cannot write `{path}`: its directory does not exist"
        raise make_error("cannot-write", None, message, "create the directory first")
    if not os.access(directory, os.W_OK):
        message = f"cannot write `{path}`: its directory is read-only"
        raise make_error("cannot-write", None, message, "write to another directory")


def _check_replaceable(path: Path, kind: Kind) -> None:
    if kind in _EDITABLE_KINDS:
        message = f"`{path}` is there already"
    elif (existing_kind := read_output_kind(path)) is None:
        message = f"`{path}` exists and is not an unmodified output of featc, so it is not replaced"
    elif existing_kind != kind:
        message = f"`{path}` holds featc's {existing_kind}, and is not replaced by this {kind}"
    else:
        return
    hint = f"write to another file, or replace this one with {format_option('force', True)}"
    raise make_error("output-exists", None, message, hint)


def check_outputs(*outputs: tuple[Path | None, Kind], force: bool = False) -> None:
    """Apply `check_output` to all outputs of one command.

    Args:
        *outputs: The path and kind of each.
        force: Whether to replace any file that is not an input.

    Raises:
        FeatError: As `check_output`, or if two outputs are the same file.
    """
    resolved_paths = set()
    for path, kind in outputs:
        check_output(path, kind, force=force)
        if path is None or path.is_char_device():
            continue
        if path.resolve() in resolved_paths:
            raise make_error("duplicate-output", None, f"`{path}` is named for two outputs", "use a file for each")
        resolved_paths.add(path.resolve())


@contextmanager
def open_output(path: Path, kind: Kind, *, force: bool = False) -> Iterator[BinaryIO]:
    """Open `path` for atomic writing, if `check_output` allows that for this `kind` and `force`."""
    check_output(path, kind, force=force)
    with open_atomic(path, None if kind in _EDITABLE_KINDS else kind) as file:
        yield file


def write_output(path: Path, kind: Kind, data: bytes, *, force: bool = False) -> None:
    """Write `data` to `path` atomically, if `check_output` allows that for this `kind` and `force`."""
    with open_output(path, kind, force=force) as file:
        file.write(data)


@contextmanager
def open_atomic(path: Path, kind: Kind | None = None) -> Iterator[BinaryIO]:
    """Open a temporary file that replaces `path` once it is complete, without `check_output`.

    Args:
        path: The output file. A pipe or a device is written to directly.
        kind: If given, the file is recorded as an output of this kind.

    Yields:
        The binary stream.

    Raises:
        FeatError: Writing failed. An existing file is then unchanged.
    """
    target = Path(os.path.realpath(path))
    try:
        if _is_special_file(path):
            with path.open("wb") as file:
                yield file
            return
        temporary_path = target.with_name(f".featc-{os.urandom(6).hex()}.tmp")
        with _remove_on_exit(temporary_path):
            with temporary_path.open("xb") as file:
                if target.exists():
                    temporary_path.chmod(target.stat().st_mode)
                yield file
                file.flush()
                os.fsync(file.fileno())
            if kind:
                record_output(temporary_path, target, kind)
            temporary_path.replace(target)
    except OSError as error:
        raise _make_write_error(path, error) from None


def _is_special_file(path: Path) -> bool:
    """Return whether `path` is a pipe or a device, which is written to and never replaced."""
    return path.exists() and not path.is_file()


@contextmanager
def _remove_on_exit(path: Path) -> Iterator[None]:
    """Remove `path` when the block ends, or when SIGTERM or SIGHUP terminates the process within it.

    The handlers exist only within the block, because a Python handler cannot interrupt a long native call.
    """

    def remove_and_terminate(signal_number: int, frame: FrameType | None) -> None:
        path.unlink(missing_ok=True)
        signal.signal(signal_number, signal.SIG_DFL)
        signal.raise_signal(signal_number)
        raise SystemExit(128 + signal_number)  # process 1 of a container ignores the default action

    handled_signals = []
    if threading.current_thread() is threading.main_thread():
        # A caller's own handler stays, and so does the SIG_IGN that `nohup` sets.
        handled_signals = [number for number in _TERMINATION_SIGNALS if signal.getsignal(number) == signal.SIG_DFL]
    for number in handled_signals:
        signal.signal(number, remove_and_terminate)
    try:
        yield
    finally:
        try:
            path.unlink(missing_ok=True)
        finally:
            for number in handled_signals:
                signal.signal(number, signal.SIG_DFL)


def _make_write_error(path: Path, error: OSError) -> FeatError:
    reason = (error.strerror or str(error)).lower()
    hint = "check the path, its permissions and the free disk space"
    return make_error("cannot-write", None, f"cannot write `{path}`: {reason}", hint)
