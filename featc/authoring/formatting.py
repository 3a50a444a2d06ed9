"""Formats names, symbols and declarations as `.feat` source."""

from collections.abc import Iterable, Sequence

from featc.phonology.script import is_mark
from featc.phonology.system import Axis
from featc.syntax.errors import KEYWORDS
from featc.utils.columns import align_columns
from featc.utils.strings import escape_control_characters, quote_if_needed, quote_string

_RESERVED_WORDS = {*KEYWORDS["system_line"], "extends", "from", "unless", "on", "keeping", ".", "∅"}


def format_name(text: str) -> str:
    """Return `text`, the name of a language, system, axis or value, quoted if necessary."""
    return quote_string(text) if text in _RESERVED_WORDS else quote_if_needed(text, symbol=False)


def format_symbol(text: str) -> str:
    """Return `text`, a phoneme or a sequence of letters, quoted if necessary."""
    return quote_string(text) if text in _RESERVED_WORDS else quote_if_needed(text, symbol=True)


def format_symbols(symbols: Iterable[str]) -> str:
    """Return `symbols` as one side of a rule, which is `∅` if there are none."""
    return " ".join(map(format_symbol, symbols)) or "∅"


def format_letters(text: str) -> str:
    """Return `format_symbol` of `text`, with a dotted circle before a leading combining mark."""
    return format_symbol("◌" + text if text and is_mark(text[0]) else text)


def format_comment(text: str) -> str:
    """Return `text` as a comment on one line."""
    return "% " + " ".join(escape_control_characters(text).split())


def format_class(name: str, members: Iterable[str]) -> str:
    """Return the declaration of the class `name`, whose `members` are already formatted."""
    return wrap_words(f"class {name} =", f"{{{' '.join(members)}}}".split())


def format_axis(axis: Axis) -> str:
    """Return the line of a system that declares `axis`."""
    if axis.is_signed:
        return f"  {axis.kind} {format_name(axis.name)}"
    values = [format_name(value) for value in axis.values]
    if axis.kind == "axis":
        values = [f"{value}:{number:.12g}" for value, number in zip(values, axis.numbers, strict=True)]
    return wrap_words(f"  {axis.kind} {format_name(axis.name)} =", values)


def format_binary_axes(names: Sequence[str]) -> list[str]:
    """Return the line that declares the binary features `names`, or no line if there are none."""
    return [wrap_words("  binary", map(format_name, names))] if names else []


def wrap_words(prefix: str, words: Iterable[str], width: int = 110) -> str:
    """Join `words` after `prefix`. A line that would exceed `width` ends in a comma, which continues it."""
    lines = [prefix]
    for word in words:
        if len(lines[-1]) + len(word) >= width and len(lines[-1]) > len(prefix):
            lines[-1] += ","
            lines.append(" " * len(prefix))
        lines[-1] += " " + word
    return "\n".join(lines)


def align_rows(rows: Sequence[Sequence[str]], separator: str = " ") -> list[str]:
    """Return an indented line for each of `rows`, with `separator` between cells that align by display width."""
    return align_columns(rows, separator, "  ")
