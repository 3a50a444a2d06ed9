"""The growing inventory of an open system: the tokens and composed segments that have occurred in the input."""

import re
import threading
from dataclasses import replace
from enum import IntEnum, auto
from functools import cached_property
from typing import NamedTuple

import numpy as np

from featc.ipa import segments as ipa
from featc.ipa.composition import CompositionError
from featc.ipa.segments import ParsedSegment
from featc.ipa.tokenizer import split_open_segments
from featc.phonology.prosody import STRESS_BITS, STRESS_MARKS, TONE_SHIFT, ComposedSegment, Segments
from featc.phonology.script import JOINERS
from featc.phonology.segment_resolution import create_resolver
from featc.phonology.symbols import SymbolTable
from featc.phonology.system import System
from featc.pipeline.utterance import WordError
from featc.utils.arrays import Array
from featc.utils.strings import format_code_points, normalize_nfc

# The composed index of a segment that the system lists.
LISTED = -1
_AFTER_TIE = re.compile(f"(?<=[{ipa.TIES}])(?=[^\\W\\d_]|{ipa.RETROFLEX_CLICK})")
# The variation selectors request the text or emoji form of `↗`, `↘` and `‼`.
_REMOVE_INVISIBLE = dict.fromkeys(map(ord, JOINERS + "\ufe0e\ufe0f"))
_REMOVE_TIES = dict.fromkeys(map(ord, ipa.TIES))
# Between spaces these have no sound. Attached to a letter they may denote one: `∅` for `ø`, X-SAMPA's `n=` for `n̩`.
_STANDALONE_SIGNS = ("∅", "+", "=")
_MAX_SEGMENT_LETTERS = 6


class TokenKind(IntEnum):
    """The class of a token. `IpaInput` selects ranges of kinds, so their order matters."""

    NUCLEUS = 0
    NON_NUCLEUS = auto()
    DECLARED = auto()  # a mark, tone, boundary or abstract phoneme of the language
    INVALID = auto()
    # These produce no symbol.
    STEP = auto()
    TONE = auto()
    SEPARATOR = auto()
    STRESS = auto()
    # Boundaries.
    WORD_EDGE = auto()
    LINE_END = auto()
    # Punctuation, which becomes a pause or a separator depending on its position.
    DOT = auto()
    ENCLOSING = auto()
    OPENING = auto()
    CLOSING = auto()
    AMBIGUOUS = auto()
    PAUSE = auto()


PUNCTUATION_KINDS = {
    **dict.fromkeys("/[]", TokenKind.ENCLOSING),
    **dict.fromkeys("(¿¡„", TokenKind.OPENING),
    **dict.fromkeys(",;)…।॥", TokenKind.CLOSING),
    **dict.fromkeys('"“”«»‘–—|‖·', TokenKind.PAUSE),
    # At the end of a word, these may also denote a glottal stop or a click.
    **dict.fromkeys("?!", TokenKind.AMBIGUOUS),
}
_SIGN_KINDS = {
    **dict.fromkeys(ipa.SEPARATORS, TokenKind.SEPARATOR),
    **dict.fromkeys(ipa.STRESS_MARKS, TokenKind.STRESS),
    **dict.fromkeys(ipa.STEPS, TokenKind.STEP),
    **PUNCTUATION_KINDS,
    ".": TokenKind.DOT,
    "#": TokenKind.WORD_EDGE,
    "##": TokenKind.PAUSE,
    "\n": TokenKind.LINE_END,
}


class Token(NamedTuple):
    """A segment, mark or punctuation character.

    Attributes:
        kind: Its class.
        text: Its spelling in the input.
        symbol_id: Its id in the symbol table. A composed segment has that of the nearest listed phoneme.
        composed_index: Its index among the composed segments, or `LISTED`.
        offset: The index of its first character in its pretoken.
        error: Why it is invalid, if it is.
    """

    kind: TokenKind
    text: str
    symbol_id: int
    composed_index: int = LISTED
    offset: int = 0
    error: WordError | None = None


class TokenColumns(NamedTuple):
    """The integer fields of `Token` as arrays of shape `(tokens,)`, indexed by token id."""

    kinds: Array
    symbol_ids: Array
    composed_indices: Array
    offsets: Array


class OpenInventory:
    """A thread-safe cache of tokenized pretokens. Token ids and composed indices are stable as it grows.

    Attributes:
        system: The open system.
        symbols: The language's symbol table.
        tokens: The tokens, by token id.
        composed: The segments that `system` has composed.
    """

    def __init__(self, system: System, symbols: SymbolTable) -> None:
        self.system = system
        self.symbols = symbols
        self.tokens: list[Token] = []
        self.composed: list[ComposedSegment] = []
        self._resolver = create_resolver(system)
        self._composed_values: list[Array] = []
        self._composed_indices: dict[str, int] = {}
        self._token_ranges: dict[tuple[str, bool], tuple[int, int]] = {}
        self._merged_token_ids: dict[tuple[int, ...], int] = {}
        self._columns = TokenColumns(*np.zeros((4, 0), np.int32))
        self._extended = (system.segment_system, system.segments)
        self._lock = threading.RLock()

    def get_token_range(self, pretoken: str, *, is_standalone: bool) -> tuple[int, int]:
        """Tokenize a pretoken, or look it up in the cache.

        Args:
            pretoken: A substring that consists of whole segments.
            is_standalone: Whether spaces delimit it, so that it may be one segment without a tie bar.

        Returns:
            The id of its first token, and the number of its tokens.
        """
        key = (pretoken, is_standalone)
        if key not in self._token_ranges:
            with self._lock:
                tokens = self._tokenize(pretoken, is_standalone=is_standalone)
                self.tokens += tokens
                self._token_ranges[key] = (len(self.tokens) - len(tokens), len(tokens))
        return self._token_ranges[key]

    def merge_tokens(self, token_ids: tuple[int, ...]) -> int:
        """Return the id of one token for `token_ids`: a segment with its stress and tone. -1 is skipped."""
        if token_ids not in self._merged_token_ids:
            with self._lock:
                text = "".join(self.tokens[token_id].text for token_id in token_ids if token_id >= 0)
                self.tokens.append(self._create_segment_token(text))
                self._merged_token_ids[token_ids] = len(self.tokens) - 1
        return self._merged_token_ids[token_ids]

    def get_columns(self) -> TokenColumns:
        """Return the fields of all current tokens as arrays."""
        with self._lock:
            if new_tokens := self.tokens[len(self._columns.kinds) :]:
                rows = [(token.kind, token.symbol_id, token.composed_index, token.offset) for token in new_tokens]
                self._columns = TokenColumns(*np.hstack([self._columns, np.array(rows, np.int32).T]))
            return self._columns

    def get_extended_system(self) -> tuple[System, Segments]:
        """Return the system of segments, extended by all that have been composed, and those segments."""
        with self._lock:
            if len(self._extended[1].composed) < len(self.composed):
                names = [segment.name for segment in self.composed]
                self._extended = (
                    self.system.segment_system.add_segments(names, self._composed_values),
                    self.system.segments.add_composed(self.composed),
                )
            return self._extended

    def add_prosody(self, composed_index: int, prosody_bits: int) -> int:
        """Return the index of the segment at `composed_index` with the stress and tone of `prosody_bits`."""
        segment = self.composed[composed_index]
        values = self._composed_values[composed_index].copy()
        stress = prosody_bits & STRESS_BITS
        tone = prosody_bits >> TONE_SHIFT
        for axis_index in range(len(values) - self.system.prosodic, len(values)):
            values[axis_index] = stress if self.system.axes[axis_index].name == "stress" else tone
        name = self.system.segments.format_name(segment.name, stress, tone)
        with self._lock:
            return self._add_composed(segment._replace(name=name, stress=stress or segment.stress, tone=tone), values)

    # Tokenization

    def _tokenize(self, pretoken: str, *, is_standalone: bool) -> list[Token]:
        """Split `pretoken` into tokens. If `is_standalone`, its adjacent sounds are joined into one segment."""
        text = normalize_nfc(pretoken.replace(" ", "").translate(_REMOVE_INVISIBLE))
        if text in self.symbols.ids and not ipa.is_tone(text):
            return self._create_declared_tokens(text)
        if is_standalone and text in _STANDALONE_SIGNS:
            return [Token(TokenKind.SEPARATOR, text, self.symbols.pause)]
        segments = [text] if text == "##" else split_open_segments(text, is_standalone=is_standalone)
        tokens = []
        offset = 0
        for segment in segments:
            clipped_offset = min(offset, len(pretoken) - 1)
            tokens += [token._replace(offset=clipped_offset) for token in self._create_tokens(segment, text)]
            offset += len(segment)
        return tokens

    def _create_declared_tokens(self, symbol: str) -> list[Token]:
        """Return the token of a symbol of the language, or two for a phoneme with a combining tone."""
        tokens = []
        for symbol_id in self.symbols.split_tone(self.symbols.ids[symbol]):
            kind = TokenKind.DECLARED
            if symbol_id < self.symbols.pad:
                segment = ipa.parse_segment(symbol)
                kind = TokenKind.NUCLEUS if segment and segment.is_nucleus else TokenKind.NON_NUCLEUS
            tokens.append(Token(kind, self.symbols.names[symbol_id], symbol_id))
        return tokens

    def _create_tokens(self, text: str, pretoken: str) -> list[Token]:
        """Return the tokens of `text`, which is one segment or sign of `pretoken`."""
        symbols = self.symbols
        if ipa.has_letter(text):
            return self._create_declared_tokens(text) if text in symbols.ids else self._create_sound_tokens(text)
        is_single_digit = len(pretoken) == 1 and pretoken in "0123456789"
        if ipa.is_tone(text.rstrip("ːˑ:")) and not is_single_digit:
            tone_id = self._find_declared_tone(text)
            if tone_id is None:
                return [Token(TokenKind.TONE, text, symbols.pad)]
            return [Token(TokenKind.DECLARED, text, tone_id)]
        if text in symbols.ids:
            return self._create_declared_tokens(text)
        if text in _SIGN_KINDS and text not in _STANDALONE_SIGNS:
            return [Token(_SIGN_KINDS[text], text, symbols.edge if text == "#" else symbols.pause)]
        reason = "stands on no letter" if ipa.is_diacritic(text[0]) else "is no sign of the IPA"
        return [
            self._create_invalid_token("invalid-ipa-character", text, f"`{text}` ({format_code_points(text)}) {reason}")
        ]

    def _create_sound_tokens(self, text: str) -> list[Token]:
        """Split the letters of `text` greedily into the longest sequences that are one segment each."""
        letters = [letter for segment in ipa.split_segments(text) for letter in _AFTER_TIE.split(segment)]
        tokens: list[Token] = []
        while letters:
            for letter_count in range(min(len(letters), _MAX_SEGMENT_LETTERS), 0, -1):
                segment, tone_tokens = self._split_declared_tone("".join(letters[:letter_count]))
                token = self._create_segment_token(segment)
                if token.error is None:
                    break
            tokens += [token, *tone_tokens]
            del letters[:letter_count]
        return tokens

    def _create_segment_token(self, text: str) -> Token:
        """Return the token of the segment `text`: a listed phoneme, a composed segment, or an invalid token."""
        # A final tie bar remains where tied letters make no single segment. It is then a diacritic.
        has_final_tie = text.rstrip(ipa.TONE_LETTERS)[-1:] in tuple(ipa.TIES)
        segment = ipa.parse_segment(text.translate(_REMOVE_TIES) if has_final_tie else text)
        if segment is None:
            message = f"`{normalize_nfc(text)}` is no segment: it has two tones, or a mark without a letter"
            return self._create_invalid_token("malformed-segment", text, message)
        try:
            if has_final_tie:
                segment = segment.add_marks(ipa.TIES[0])
                values = self.system.compose_values(segment)
            else:
                values = self._resolver.resolve_segment(text)
        except CompositionError as error:
            return self._create_invalid_token(
                "unreadable-segment", text, f"cannot read `{normalize_nfc(text)}`: {error}"
            )
        kind = TokenKind.NUCLEUS if segment.is_nucleus else TokenKind.NON_NUCLEUS
        if (phoneme_id := self.system.find_phoneme(values)) is not None:
            return Token(kind, text, phoneme_id)
        composed = self._create_composed_segment(segment, values)
        return Token(kind, text, composed.nearest, self._add_composed(composed, values))

    def _create_composed_segment(self, segment: ParsedSegment, values: Array) -> ComposedSegment:
        stress = STRESS_MARKS.index(segment.stress)
        if segment.stress:
            unstressed_id = self.system.find_phoneme(self.system.compose_values(replace(segment, stress="")))
            if unstressed_id is not None:
                return ComposedSegment(str(segment), unstressed_id, True, stress, 0)
        # Templates and syllables treat it as the most similar phoneme that has the same value of `is_nucleus`.
        penalties = len(values) * (self._is_nucleus != segment.is_nucleus)
        distances = (self.system.values != values).sum(axis=1) + penalties
        return ComposedSegment(str(segment), int(distances.argmin()), False, stress, 0)

    def _add_composed(self, segment: ComposedSegment, values: Array) -> int:
        if segment.name not in self._composed_indices:
            self._composed_indices[segment.name] = len(self.composed)
            self._composed_values.append(values)
            self.composed.append(segment)
        return self._composed_indices[segment.name]

    def _create_invalid_token(self, code: str, text: str, message: str) -> Token:
        hint = "correct the transcription, or give the system a line `compose` for it"
        if text in _STANDALONE_SIGNS:
            hint = "write the sound in the IPA; if the sign has no sound, remove it or put spaces around it"
        elif text.isascii() and any(map(str.isupper, text)):
            hint = "the IPA has no capitals; convert ARPAbet or X-SAMPA first, or give the system this symbol"
        return Token(TokenKind.INVALID, text, self.symbols.unread, error=WordError(message, hint, code))

    @cached_property
    def _is_nucleus(self) -> Array:
        """`(phonemes,)`: whether each listed phoneme is syllabic."""
        segments = map(ipa.parse_segment, self.system.phonemes)
        return np.array([bool(segment and segment.is_nucleus) for segment in segments])

    # Tones that the language declares under `syllables:` are assigned by its syllabifier, and are not composed.

    def _find_declared_tone(self, tone: str) -> int | None:
        """Return the symbol id of the language's tone that is equivalent to `tone`."""
        segment = ipa.parse_segment("a" + tone)
        for prosody_bits, mark in self.symbols.value_marks.items():
            if not prosody_bits >> TONE_SHIFT:
                continue
            declared = ipa.parse_segment("a" + mark.replace(ipa.GLOTTAL_STOP, ipa.GLOTTAL_TONE))
            if mark == tone or (declared and segment and declared.tone == segment.tone):
                return self.symbols.value_ids[prosody_bits]
        return None

    def _split_declared_tone(self, text: str) -> tuple[str, list[Token]]:
        """Return the segment `text` without its tone and the token of that tone, if the language declares it."""
        segment = ipa.parse_segment(text)
        if segment and segment.tone and (tone_id := self._find_declared_tone(segment.tone)) is not None:
            return str(segment).removesuffix(segment.tone), [Token(TokenKind.DECLARED, segment.tone, tone_id)]
        return text, []
