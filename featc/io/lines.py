"""The one definition of a line: it ends at LF, CRLF or a lone CR."""

import io
import re
import select
from collections.abc import Iterator
from contextlib import suppress

from featc import limits
from featc.diagnostics import Diagnostic, Span

# A CR at the end of the buffer may be the first half of a CRLF.
_COMPLETE_LINE_BREAK = re.compile(rb"\r\n|\n|\r(?=.)")
_POLL_TIMEOUT_SECONDS = 0.005


def normalize_newlines(text: str) -> str:
    """Return `text` with LF for every CRLF and CR."""
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def split_lines(text: str) -> list[str]:
    """Split `text` at LF, CRLF and CR, but not at Unicode's other separators. A final line break starts no line."""
    return normalize_newlines(text).removesuffix("\n").split("\n") if text else []


def read_line_blocks(file: io.BufferedIOBase, name: str, size: int) -> Iterator[str | Diagnostic]:
    """Read a UTF-8 stream in blocks of complete lines.

    Args:
        file: The stream. A block is yielded early if no further input is ready, so that interactive use works.
        name: The stream's name, for diagnostics.
        size: The approximate size of a block, in bytes.

    Yields:
        Lines that each end in LF, or a diagnostic instead of a line that is longer than the limit. An invalid byte is
        decoded as a surrogate, so that only its line fails.
    """
    encoding = "utf-8-sig"
    buffer = bytearray()
    line_number = 1
    is_too_long = False
    while True:
        chunk = file.read1(size)
        buffer += chunk
        if chunk and len(buffer) < size and _is_input_ready(file):
            continue
        if is_too_long or len(buffer) > limits.MAX_LINE_BYTES:
            # Only the first line can exceed the limit: the others arrived with the last chunk.
            line_break = _COMPLETE_LINE_BREAK.search(buffer)
            line_length = line_break.start() if line_break else len(buffer)
            is_too_long = is_too_long or line_length > limits.MAX_LINE_BYTES
            if is_too_long and chunk and not line_break:
                del buffer[:-1]
                continue
            if is_too_long:
                message = f"this line is longer than the limit of {limits.MAX_LINE_BYTES:,} bytes"
                yield Diagnostic("line-too-long", Span(name, line_number), message, "break it at punctuation")
                del buffer[: line_break.end() if line_break else None]
                line_number += 1
                is_too_long = False
        end = max(buffer.rfind(b"\n"), buffer.rfind(b"\r", 0, -1)) + 1 if chunk else len(buffer)
        if end:
            text = normalize_newlines(buffer[:end].decode(encoding, "surrogateescape"))
            line_number += text.count("\n")
            yield text if text.endswith("\n") else text + "\n"
            encoding = "utf-8"
            buffer = buffer[end:]
        if not chunk:
            return


def _is_input_ready(file: io.BufferedIOBase) -> bool:
    with suppress(OSError, ValueError):  # not every stream supports `select`
        return bool(select.select([file], [], [], _POLL_TIMEOUT_SECONDS)[0])
    return False
