"""Unicode normalisation, and the formatting of names and counts in messages."""

import re
import unicodedata
from collections.abc import Sequence


def normalize_nfc(text: str) -> str:
    """Return `text` in Unicode's composed form, NFC."""
    return unicodedata.normalize("NFC", text)


def normalize_nfd(text: str) -> str:
    """Return `text` in Unicode's decomposed form, NFD."""
    return unicodedata.normalize("NFD", text)


def escape_control_characters(text: str) -> str:
    """Return `text` with a space for each whitespace character, and U+FFFD for each other control character."""
    if text.isprintable():
        return text
    return "".join(map(_escape_character, text))


def _escape_character(character: str) -> str:
    if character.isspace():
        return " "
    return "\ufffd" if unicodedata.category(character) in ("Cc", "Cs") else character


def format_code_points(text: str) -> str:
    """Return the code points of `text`, such as `U+0261 U+02B0`."""
    return " ".join(f"U+{ord(character):04X}" for character in text)


def format_names(names: Sequence[str], max_count: int = 8) -> str:
    """Return the first `max_count` of `names` in backticks, followed by the number of the others."""
    text = ", ".join(f"`{name}`" for name in names[:max_count])
    if len(names) > max_count:
        text += f" and {len(names) - max_count} more"
    return text


def format_count(count: int, noun: str) -> str:
    """Return `count` followed by `noun`, with a plural `s` unless `count` is 1."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def quote_string(text: str) -> str:
    """Return `text` as a string literal of the `.feat` language."""
    return '"' + text.replace("\\", "\\\\").replace('"', '\\"') + '"'


def quote_if_needed(text: str, *, symbol: bool) -> str:
    """Return `text` as a `.feat` file must write it, unless it is a keyword.

    Args:
        text: A name or a symbol.
        symbol: Whether `text` occurs in a rule, where `_`, `0` and `$1` are syntax too.

    Returns:
        `text`, or a string literal if it would be parsed as something else.
    """
    is_reserved = not text or re.search(r'[\s%#/|\[\]{}()*,=:!"→]|->', text)
    is_rule_syntax = symbol and re.search(r"_|^0$|^\$[0-9]+$", text)
    return quote_string(text) if is_reserved or is_rule_syntax else text
