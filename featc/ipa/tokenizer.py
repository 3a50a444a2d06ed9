"""Splits transcriptions into a language's symbols. A result depends only on the text and on the language."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from itertools import groupby, islice, product
from typing import NamedTuple

from featc.diagnostics import Span, emit_warning, make_error
from featc.ipa import segments as ipa

_RETRACTED_STOP = re.compile("([td])(\u0320?)(?=[ʃʒ])")
_STRESS_DIGITS = {"0": (), "1": ("ˈ",), "2": ("ˌ",)}
_MAX_READING_COUNT = 64
_MAX_CACHE_SIZE = 1 << 16

# The cost of a token. The split with the lowest sum is selected.
_SYMBOL_COST = 0.0
# An accent stays with its letter if the two form a symbol, as it does where Unicode has a precomposed character.
# Likewise, adjacent tone letters are one contour if that is a symbol.
_DETACHED_ACCENT_COST = 1 / 1024
_OTHER_SPELLING_COST = 1.0
_UNKNOWN_CHARACTER_COST = 10.0
_DETACHED_DIACRITIC_COST = 1000.0


class Ambiguity(NamedTuple):
    """Text such as `ts` that is both a tied phoneme without its tie bar and a sequence of phonemes.

    Attributes:
        text: The text as written.
        selected: The reading that is used.
        alternative: The other reading.
    """

    text: str
    selected: tuple[str, ...]
    alternative: tuple[str, ...]


class Token(NamedTuple):
    """A substring of a transcription.

    Attributes:
        text: The substring as written.
        symbols: The language's symbols that it denotes. Empty if it is unknown.
        ambiguity: Its two readings, if it has a second one.
    """

    text: str
    symbols: tuple[str, ...]
    ambiguity: Ambiguity | None = None


class Tokenizer:
    """Splits transcriptions into a language's symbols, and the rest of the text by the rules of the IPA.

    Where the language has `t`, `s` and `t͡s`, unspaced `ts` is read as follows:

    1. In a word that has a tie bar elsewhere, it is `t s`.
    2. Otherwise it is `t s` if `t͡s` is among the `contrastive` phonemes, and `t͡s` if not. The token then has an
       `Ambiguity`, which the caller reports with `report_ambiguities`.

    Attributes:
        symbols: The language's symbols. Without any, all text is split by the rules of the IPA.
        contrastive: The tied phonemes whose letters can also be a cluster within one syllable.
        is_open: Whether the language's system is open. It then allows every cluster, so `ts` is always `t s`.
    """

    def __init__(self, symbols: Iterable[str] = (), contrastive: Iterable[str] = (), *, is_open: bool = False) -> None:
        self.symbols = frozenset(symbols)
        self.contrastive = frozenset(contrastive)
        self.is_open = is_open
        self._max_symbol_length = max(map(len, self.symbols), default=0)
        self._tied_symbols = frozenset(filter(ipa.has_tie, self.symbols))
        self._symbol_tokens = {symbol: Token(symbol, (symbol,)) for symbol in self.symbols}
        self._match_cache: dict[str, str | None] = {}
        self._symbols_by_spelling: dict[str, list[str]] = {}
        for symbol in self.symbols:
            self._symbols_by_spelling.setdefault(ipa.normalize_spelling(symbol), []).append(symbol)

    def find_symbol(self, text: str) -> str | None:
        """Return the symbol that equals `text` or of which it is another spelling, if there is exactly one."""
        if text in self.symbols:
            return text
        try:
            return self._match_cache[text]
        except KeyError:
            if len(self._match_cache) >= _MAX_CACHE_SIZE:
                self._match_cache.clear()
            match = self._match_spelling(text)
            self._match_cache[text] = match
            return match

    def _match_spelling(self, text: str) -> str | None:
        spelling = ipa.normalize_spelling(text)
        matches = self._symbols_by_spelling.get(spelling, [])
        if not matches and ("ʃ" in spelling or "ʒ" in spelling):
            # PHOIBLE and others write the postalveolar affricates with a retracted stop.
            spelling = _RETRACTED_STOP.sub(lambda match: match[1] if match[2] else match[1] + "\u0320", spelling)
            matches = self._symbols_by_spelling.get(spelling, [])
        return matches[0] if len(matches) == 1 else None

    def find_symbols(self, text: str) -> tuple[str, ...]:
        """Return the symbols that the one phone `text` denotes, or an empty tuple if it is unknown."""
        symbol = self.find_symbol(text)
        return (symbol,) if symbol else self.split_stress_digit(text)

    def split_stress_digit(self, text: str) -> tuple[str, ...]:
        """Return the stress mark and phoneme of a `text` such as ARPAbet's `AH1`, if the language has both."""
        stress = _STRESS_DIGITS.get(text[-1:])
        if stress is not None and "ˈ" in self.symbols and (symbol := self.find_symbol(text[:-1])):
            return (*stress, symbol)
        return ()

    def split_prosody(self, text: str) -> tuple[str, ...]:
        """Separate the stress marks and tones from a phone such as an aligner's `ˈa` or `a˧˦`.

        Args:
            text: One phone of a transcription with spaces.

        Returns:
            The marks and the text between them. Empty if `text` has no mark, or one that the language lacks.
        """
        segments = ipa.split_segments(text)
        marks = {segment for segment in segments if segment in ipa.STRESS_MARKS or ipa.is_tone(segment)}
        if not marks or not marks <= self.symbols:
            return ()
        parts: list[str] = []
        for is_mark, group in groupby(segments, marks.__contains__):
            if is_mark:
                parts.extend(group)
            else:
                phone = "".join(group)
                parts.append(self.find_symbol(phone) or phone)
        return tuple(parts)

    def tokenize(self, text: str, span: Span | None = None) -> list[Token]:
        """Split text without spaces into tokens.

        Args:
            text: A word or a single phone, in NFC.
            span: The location of `text`, for errors.

        Returns:
            The tokens, in order.

        Raises:
            FeatError: If `text` spells two sequences of symbols equally well.

        Examples:
            >>> [token.symbols for token in Tokenizer(["t", "s", "t͡s", "a"]).tokenize("tsa")]
            [('t͡s',), ('a',)]
        """
        # Normalizing a whole word is slow, and no spelling of one phone is this long.
        if len(text) <= 3 * self._max_symbol_length and (symbols := self.find_symbols(text)):
            return [Token(text, symbols)]
        if self.symbols:
            substrings: Sequence[str] = self._find_best_split(text, span)
        elif self.is_open:
            substrings = split_open_segments(text, is_standalone=not has_vowel_and_consonant(text))
        else:
            substrings = ipa.split_segments(text)
        tokens = [self._symbol_tokens.get(part) or Token(part, self.find_symbols(part)) for part in substrings]
        if self.is_open or not self._tied_symbols or ipa.has_tie(text):
            return tokens
        return self._merge_untied_pairs(tokens)

    def _merge_untied_pairs(self, tokens: Sequence[Token]) -> list[Token]:
        """Replace each pair of known tokens that also spells a tied phoneme by one ambiguous token."""
        merged: list[Token] = []
        for token in tokens:
            previous = merged[-1] if merged else None
            if previous and previous.symbols and token.symbols and not previous.ambiguity:
                text = previous.text + token.text
                phoneme = self.find_symbol(text)
                if phoneme and phoneme in self._tied_symbols:
                    cluster = previous.symbols + token.symbols
                    if phoneme in self.contrastive:
                        merged[-1] = Token(text, cluster, Ambiguity(text, cluster, (phoneme,)))
                    else:
                        merged[-1] = Token(text, (phoneme,), Ambiguity(text, (phoneme,), cluster))
                    continue
            merged.append(token)
        return merged

    def _find_best_split(self, text: str, span: Span | None) -> tuple[str, ...]:
        """Return the split of `text` with the lowest cost. Raise `FeatError` if two have that cost."""
        # For each prefix length: the lowest cost of the prefix, and up to two splits with that cost.
        best: dict[int, tuple[float, list[tuple[str, ...]]]] = {0: (0, [()])}
        for start in range(len(text)):
            if start not in best:
                continue
            prefix_cost, splits = best[start]
            for candidate, candidate_cost in self._compute_candidate_costs(text, start).items():
                end = start + len(candidate)
                cost = prefix_cost + candidate_cost
                extended_splits = [(*split, candidate) for split in splits]
                if end not in best or cost < best[end][0]:
                    best[end] = (cost, extended_splits)
                elif cost == best[end][0]:
                    best[end] = (cost, [*best[end][1], *extended_splits][:2])
        splits = best[len(text)][1]
        if len(splits) > 1:
            message = f"`{text}` may be `{' '.join(splits[0])}` or `{' '.join(splits[1])}`"
            raise make_error("ambiguous-transcription", span, message, "put spaces between the phonemes")
        return splits[0]

    def _compute_candidate_costs(self, text: str, start: int) -> dict[str, float]:
        """Return the cost of each token that can begin at the index `start`."""
        costs: dict[str, float] = {}
        for end in range(start + 1, min(len(text), start + self._max_symbol_length + 1) + 1):
            candidate = text[start:end]
            if candidate in self.symbols:
                is_accent = start > 0 and unicodedata.combining(candidate[0])
                splits_contour = start > 0 and ipa.is_tone(candidate) and ipa.is_tone(text[start - 1 : end])
                costs[candidate] = _DETACHED_ACCENT_COST if is_accent or splits_contour else _SYMBOL_COST
            # Other spellings ignore tie bars, so without this check `t͡s` could be split into `t͡` and `s`.
            elif candidate[0] not in ipa.TIES and candidate[-1] not in ipa.TIES and self.find_symbol(candidate):
                costs[candidate] = _OTHER_SPELLING_COST
        segment = ipa.match_segment(text, start)
        is_detached = start > 0 and ipa.is_diacritic(text[start]) and text[start] not in ipa.PRENASALS
        costs.setdefault(segment, (_DETACHED_DIACRITIC_COST if is_detached else _UNKNOWN_CHARACTER_COST) * len(segment))
        return costs


def list_readings(tokens: Sequence[Token]) -> list[tuple[str, ...]]:
    """Return the readings of `tokens`: first the selected one, then those with the alternatives of ambiguous tokens.

    A token without an ambiguity appears as its text. The number of readings is limited to 64.
    """
    if not any(token.ambiguity for token in tokens):
        return [tuple(token.text for token in tokens)]
    choices = [
        (token.ambiguity.selected, token.ambiguity.alternative) if token.ambiguity else ((token.text,),)
        for token in tokens
    ]
    readings = islice(product(*choices), _MAX_READING_COUNT)
    return [tuple(symbol for symbols in reading for symbol in symbols) for reading in readings]


def report_ambiguities(occurrences: Iterable[tuple[Ambiguity, Span | None]]) -> None:
    """Emit one warning for each distinct ambiguity in `occurrences`, at the location where it first occurs."""
    first_spans: dict[Ambiguity, Span | None] = {}
    for ambiguity, span in occurrences:
        first_spans.setdefault(ambiguity, span)
    for (text, selected, alternative), span in first_spans.items():
        message = f"`{text}` is read as `{' '.join(selected)}`, but may be `{' '.join(alternative)}`"
        emit_warning("ambiguous-affricate", span, f"{message}; a tie bar or spaces between the phonemes select one")


def has_vowel_and_consonant(text: str) -> bool:
    """Return whether `text` has letters of both classes, and so is neither an affricate nor a diphthong."""
    letters = (letter for segment in ipa.split_segments(text) if ipa.has_letter(segment) for letter in segment)
    return len({ipa.is_vowel(letter) for letter in letters if ipa.is_letter(letter)}) > 1


def split_open_segments(text: str, *, is_standalone: bool) -> list[str]:
    """Split the unspaced `text` as an open system does.

    This is `split_segments`, except that a length mark joins the preceding tone (`a˨ː`), and a non-syllabic vowel the
    preceding nucleus (`aɪ̯`). With `is_standalone`, the text is between spaces and may be one segment without a tie
    bar (`tʃ`, `aɪ`), so its sounds stay together unless a mark separates them.
    """
    segments: list[str] = []
    for segment in ipa.split_segments(text):
        previous = segments[-1] if segments else ""
        if (ipa.is_tone(previous) and segment in ("ː", "ˑ", ":")) or _is_diphthong(previous, segment):
            segments[-1] += segment
        else:
            segments.append(segment)
    sound_indices = [index for index, segment in enumerate(segments) if ipa.has_letter(segment)]
    if is_standalone and sound_indices and sound_indices[-1] - sound_indices[0] == len(sound_indices) - 1:
        sounds = slice(sound_indices[0], sound_indices[-1] + 1)
        segments[sounds] = ["".join(segments[sounds])]
    return segments


def _is_diphthong(first: str, second: str) -> bool:
    """Return whether `second` is a non-syllabic vowel that follows the syllabic vowel `first`."""
    if not ipa.is_vowel(first) or not ipa.is_vowel(second):
        return False
    nucleus = ipa.parse_segment(first)
    glide = ipa.parse_segment(second)
    return nucleus is not None and glide is not None and nucleus.is_nucleus and not glide.is_nucleus
