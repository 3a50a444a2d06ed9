"""Numbers as words, by the rules of the Unicode CLDR."""

from dataclasses import dataclass
from functools import cache, lru_cache

import regex
lazy from unicode_rbnf import RbnfEngine

# A longer number is read digit by digit.
_MAX_DIGIT_COUNT = 15
_ROMAN_UNITS = ("", "I", "II", "III", "IV", "V", "VI", "VII", "VIII", "IX")
ROMAN_NUMERALS = {"X" * (number // 10) + _ROMAN_UNITS[number % 10]: number for number in range(2, 40)}


@dataclass(frozen=True)
class Numbers:
    """How a language writes and reads numbers.

    Attributes:
        locale: The CLDR locale.
        ruleset: The CLDR ruleset for cardinals.
        thousands: The grouping separator.
        decimal: The decimal separator.
        point: The word for the decimal separator, or "" if the locale has none.
        ordinals: The ruleset for a number with each suffix.
    """

    locale: str
    ruleset: str
    thousands: str
    decimal: str
    point: str
    ordinals: dict[str, str]

    def build_pattern(self, digit: str) -> str:
        """Return a regular expression for a number whose digits match the pattern `digit`."""
        # A space also groups digits unless the comma does. A no-break space does so in every locale.
        spaces = r"\u00a0\u202f" if self.thousands == "," else r" \u00a0\u202f"
        group = f"[{spaces}{regex.escape(self.thousands)}]"
        # India groups its higher digits in twos.
        group_size = "{2,3}" if self.thousands == "," else "{3}"
        integer = rf"(?!0){digit}{{1,3}}(?:{group}{digit}{group_size})*{group}{digit}{{3}}(?!{digit})|{digit}+"
        # In a date or a list, such as 1,2,3, no separator is a decimal one.
        decimal = regex.escape(self.decimal)
        fraction = rf"(?:(?<!{decimal}\d+){decimal}{digit}++(?!{decimal}\d))?" if self.point else ""
        alternatives = [rf"(?:(?<=[\s(])[-−])?(?:{integer}){fraction}"]
        if self.point:
            alternatives.append(rf"(?<=[\s(]){decimal}{digit}+")
        if self.ordinals:
            suffixes = "|".join(map(regex.escape, self.ordinals))
            alternatives.insert(0, rf"(?:{integer})(?:{suffixes})(?!\p{{L}})")
        return "|".join(alternatives)

    def verbalize_token(self, token: str) -> str:
        """Return the words for `token`, which is a match of `build_pattern`."""
        for suffix in sorted(self.ordinals, key=len, reverse=True):
            if token.endswith(suffix):
                digits = "".join(filter(str.isdecimal, token))
                if len(digits) > _MAX_DIGIT_COUNT:
                    return f"{self.verbalize_token(digits)} {suffix}"
                return _format_number(self.locale, self.ordinals[suffix], int(digits))
        integer, _, fraction = token.partition(self.decimal)
        digits = "".join(filter(str.isdecimal, integer))
        is_code = len(digits) > _MAX_DIGIT_COUNT or (len(digits) > 1 and int(digits[0]) == 0)
        words = [self.verbalize_cardinal(int(part)) for part in (digits if is_code or not digits else [digits])]
        if integer.startswith(("-", "−")):
            words.insert(0, self.verbalize_cardinal(-1).removesuffix(self.verbalize_cardinal(1)).strip())
        if fraction:
            words += [self.point, *(self.verbalize_cardinal(int(digit)) for digit in fraction)]
        return " ".join(words)

    def verbalize_cardinal(self, number: int) -> str:
        """Return the words for the cardinal `number`."""
        return _format_number(self.locale, self.ruleset, number)


@cache
def load_number_engine(locale: str) -> RbnfEngine:
    """Return the CLDR's number rules for `locale`."""
    return RbnfEngine.for_language(locale)


@lru_cache(1 << 14)
def _format_number(locale: str, ruleset: str, number: int) -> str:
    return load_number_engine(locale).format_number(number, ruleset_names=[ruleset]).text
