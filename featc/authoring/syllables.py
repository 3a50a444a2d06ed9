"""Drafts the block `syllables:` for an inventory that has stress or tones."""

import re
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import takewhile

from featc import limits
from featc.authoring.formatting import format_class, format_letters, format_symbol, format_symbols, wrap_words
from featc.diagnostics import Span
from featc.ipa.segments import STRESS_MARKS, is_tone
from featc.phonology.prosody import attach_tone
from featc.utils.strings import normalize_nfc, normalize_nfd

# The IPA's accents for tone: from extra high to extra low, then rising and falling.
_TONE_ACCENTS = "\u030b\u0301\u0304\u0300\u030f\u030c\u0302"
_MAX_ONSETS = 120


@dataclass(frozen=True)
class DraftedProsody:
    """An inventory, divided into prosody and segments.

    Attributes:
        has_stress: Whether it has a stress mark.
        tones: Its tones.
        vowels: The segments that are nuclei.
        segments: The symbols that remain for a system to describe, with their locations.
    """

    has_stress: bool
    tones: list[str]
    vowels: list[str]
    segments: dict[str, Span]

    def format_block(self, phonemes: Sequence[str], words: Sequence[Sequence[str]]) -> list[str]:
        """Return the source lines. An onset is a consonant of `phonemes`, or a cluster that starts several `words`."""
        lines = [
            "% Each vowel is drafted as a nucleus of its own. Add any diphthongs, as in `nucleus {Nucleus, a i}`.",
            format_class("Nucleus", map(format_symbol, self.vowels)),
            "",
            "syllables:",
        ]
        if consonants := set(phonemes).difference(self.vowels):
            clusters = _find_initial_clusters(words, consonants)
            lines += _wrap_set("  onset  ", ["!Nucleus", *map(format_symbols, clusters)])
        lines.append("  nucleus Nucleus")
        if self.has_stress:
            lines.append("  stress")
        if self.tones:
            lines.append(wrap_words("  tones  ", map(format_letters, self.tones)))
        return lines


def _find_initial_clusters(words: Sequence[Sequence[str]], consonants: set[str]) -> list[tuple[str, ...]]:
    counts: Counter[tuple[str, ...]] = Counter()
    for word in words:
        phones = (symbol for symbol in word if symbol not in STRESS_MARKS)
        counts[tuple(takewhile(consonants.__contains__, phones))] += 1
    min_count = 1 + len(words) // 1000
    return sorted(onset for onset, count in counts.most_common(_MAX_ONSETS) if len(onset) > 1 and count >= min_count)


def _wrap_set(prefix: str, members: Sequence[str]) -> list[str]:
    """Return a set of sequences after `prefix`, with line breaks only at the commas between them."""
    lines = re.findall(r"(.{1,100}(?:,|$))\s*", f"{{{', '.join(members)}}}")
    return [f"{prefix if index == 0 else ' ' * len(prefix)} {line}" for index, line in enumerate(lines)]


def is_tone_symbol(symbol: str) -> bool:
    """Return whether `symbol` is a tone. A single digit is not, because it is a phone in SAMPA."""
    return is_tone(symbol) and not re.fullmatch("[0-9]", symbol)


def draft_prosody(inventory: Mapping[str, Span], is_vowel: Callable[[str], bool]) -> DraftedProsody | None:
    """Separate stress and tones from the segments of an inventory.

    Args:
        inventory: The symbols, with their locations.
        is_vowel: Tests whether a symbol can be a nucleus.

    Returns:
        None if the inventory has neither stress nor tones, no vowel, or more tones than the limit.
    """
    tones: set[str] = set()
    segments: dict[str, Span] = {}
    for symbol, span in inventory.items():
        accents = [mark for mark in normalize_nfd(symbol) if mark in _TONE_ACCENTS]
        base = normalize_nfc(normalize_nfd(symbol).replace(accents[0], "")) if len(accents) == 1 else symbol
        if is_tone_symbol(symbol) or (accents and not base):
            tones.add(symbol)
        elif base != symbol and is_vowel(base) and attach_tone(base, accents[0]) == symbol:
            tones.add(accents[0])
            segments.setdefault(base, span)
        elif symbol not in (*STRESS_MARKS, "."):
            segments.setdefault(symbol, span)
    vowels = list(filter(is_vowel, segments))
    has_stress = any(mark in inventory for mark in STRESS_MARKS)
    if not vowels or not (tones or has_stress) or len(tones) > limits.MAX_TONES:
        return None
    return DraftedProsody(has_stress, sorted(tones), vowels, segments)


def move_stress_to_vowels(symbols: Sequence[str], is_vowel: Callable[[str], bool]) -> tuple[str, ...]:
    """Move each stress mark in `symbols` to just before the next that `is_vowel`, so that both align to a letter."""
    if not any(mark in symbols for mark in STRESS_MARKS):
        return tuple(symbols)
    result: list[str] = []
    pending_marks: list[str] = []
    for symbol in symbols:
        if symbol in STRESS_MARKS:
            pending_marks.append(symbol)
            continue
        if pending_marks and (symbol == "#" or is_vowel(symbol)):
            result += pending_marks
            pending_marks = []
        result.append(symbol)
    return (*result, *pending_marks)
