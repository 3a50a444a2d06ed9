"""Resolves a symbol against a feature system: by lookup, or else by composition."""

from collections.abc import Callable, Mapping
from functools import cached_property

from featc.ipa.composition import CompositionError
from featc.ipa.segments import ParsedSegment, parse_segment
from featc.ipa.tokenizer import Tokenizer


class SegmentResolver[Features]:
    """Gives the features of symbols, in whichever representation `listed` and `compose` use.

    Attributes:
        listed: The features of each phoneme that the system lists.
        compose: Computes the features of any other segment. None for a closed system.
    """

    def __init__(self, listed: Mapping[str, Features], compose: Callable[[ParsedSegment], Features] | None) -> None:
        self.listed = listed
        self.compose = compose

    def find_phoneme(self, symbol: str) -> str | None:
        """Return the listed phoneme that `symbol` names, if any.

        A closed system accepts other spellings of its phonemes, such as `g` for `ɡ`. An open system composes those.
        """
        if symbol in self.listed:
            return symbol
        return None if self.compose else self._tokenizer.find_symbol(symbol)

    def resolve_segment(self, symbol: str) -> Features:
        """Look a symbol up, or else compose it.

        Args:
            symbol: One segment.

        Returns:
            Its features.

        Raises:
            CompositionError: If the system neither lists nor composes `symbol`.
        """
        if phoneme := self.find_phoneme(symbol):
            return self.listed[phoneme]
        if self.compose is None:
            raise CompositionError("the system does not list it")
        segment = parse_segment(symbol)
        if segment is None:
            raise CompositionError("it is not one segment of the IPA")
        return self.compose(segment)

    @cached_property
    def _tokenizer(self) -> Tokenizer:
        return Tokenizer(self.listed)
