"""Reads a command's words and tables from its arguments, a file or standard input."""

import sys
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from featc.cli.options import decode_argument, reject_combination
from featc.diagnostics import Diagnostic, Span
from featc.io.files import open_input, record_input
lazy from featc.io.data import Content, read_content
lazy from featc.io.lines import read_line_blocks
lazy from featc.io.word_lists import read_word_list

# Words or lines, and a function that gives the location of each index.
LocatedWords = tuple[list[str], Callable[[int], Span]]


def read_file(path: Path | None) -> Content:
    """Return the content and the name of the file at `path`, or of standard input if it is None or `-`."""
    if path is None or str(path) == "-":
        record_input(sys.stdin.buffer)
        return Content(sys.stdin.buffer.read(), "<stdin>")
    return read_content(path)


def read_optional_file(path: Path | None) -> Content | None:
    """Return `read_file(path)`, or None if `path` is None.

    Call it before checking the outputs: a file is protected from being overwritten once it has been read.
    """
    return None if path is None else read_file(path)


def read_blocks(path: Path | None, block_size: int) -> Iterator[str | Diagnostic]:
    """Read a text in blocks of whole lines.

    Args:
        path: The file. None or `-` is standard input.
        block_size: The approximate size of a block, in bytes.

    Yields:
        A block, or the error for a line that cannot be read.
    """
    if path is None or str(path) == "-":
        yield from read_line_blocks(sys.stdin.buffer, "<stdin>", block_size)  # type: ignore[arg-type]
    else:
        with open_input(path) as stream:
            yield from read_line_blocks(stream, str(path), block_size)


def read_words(arguments: Sequence[str] | None, path: Path | None, *, keep_empty: bool = False) -> LocatedWords:
    """Read the words of the command line or, if there are none, those of a word list.

    Args:
        arguments: The words on the command line.
        path: The word list. None or `-` is standard input.
        keep_empty: Whether an empty row of the list gives an empty word.

    Returns:
        The words, and a function that gives the location of each index.

    Raises:
        FeatError: If the list cannot be read.
        UsageError: If there are both `arguments` and a `path`.
    """
    if not arguments:
        return read_word_list(read_file(path), keep_empty=keep_empty)
    reject_combination("WORD", {"--input": path})
    words = list(map(decode_argument, arguments))
    return words, lambda index: Span("<arguments>", index + 1, text=words[index])
