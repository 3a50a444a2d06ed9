"""The block `text:`. It rewrites numbers, abbreviations and foreign letters as words that the spelling can read."""

import unicodedata
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import product

import regex
lazy from anyascii import anyascii

from featc import limits
from featc.phonology.script import Letters, Script, count_marks, is_mark
from featc.text.candidates import PREFIX_LENGTH, CandidateFinder
from featc.text.edits import Edit, apply_edits
from featc.text.numbers import ROMAN_NUMERALS, Numbers
from featc.text.word_list import WordIndex, count_uppercase
from featc.utils.strings import normalize_nfc, normalize_nfd

_LETTER = r"[\p{L}\p{M}]"
_WORD_SUFFIX = regex.compile(r"[\p{L}\p{M}\d]{0,100}")
_WORD_PREFIX = regex.compile(r"(?r)[\p{L}\p{M}\d]{0,100}")
_NON_CAPITAL = regex.compile(r"[\p{Ll}\p{Lo}]")
_GRAPHEME = regex.compile(r"\X")
_MAX_CACHE_SIZE = 100_000


@dataclass(frozen=True)
class TextRules:
    """The compiled block `text:`.

    Attributes:
        replacements: The words that replace each string.
        numbers: How to read numbers, or None to leave them.
        letter_names: The name of each lowercase letter.
        joiners: The characters that attach a suffix to a number or to a word of capitals.
        foreign: Whether to replace foreign letters by native ones.
    """

    replacements: dict[str, str]
    numbers: Numbers | None
    letter_names: dict[str, str]
    joiners: str
    foreign: bool


class TextReader:
    """Normalizes text by the block `text:`, and splits the result into letters."""

    def __init__(
        self,
        rules: TextRules,
        scripts: Sequence[Script],
        indexes: Sequence[WordIndex],
        check_nuclei: Callable[[list[str]], list[bool]],
    ) -> None:
        """Create a reader.

        Args:
            rules: The compiled block.
            scripts: The first defines the letters of the result. A letter is foreign if none of them spells it.
            indexes: The word lists whose words are left unchanged.
            check_nuclei: Returns whether each of some words has a nucleus when it is read as a word.
        """
        self._rules = rules
        self._scripts = scripts
        self._indexes = indexes
        self._check_nuclei = check_nuclei
        self._nucleus_cache: dict[str, bool] = {}
        self._replacement_cache: dict[tuple[str, str], str] = {}
        self._has_entries_with_digits = any(regex.search(r"\d", index.word_list.words) for index in indexes)
        self._free_marks = "".join(script.free_marks for script in scripts)
        # The longest has precedence and then, as among exceptions, the one with the most capitals.
        self._keys = sorted(rules.replacements, key=lambda key: (-len(key), -count_uppercase(key)))

    def read(self, text: str) -> Letters:
        """Return the letters of the normalized `text`, which starts and ends with a newline."""
        # All matching is on the composed text, so that the normal form of the input cannot affect a reading.
        composed_text = normalize_nfc(text)
        offsets = self._candidate_finder.find_offsets(composed_text)
        edits = list(self._generate_edits(composed_text, offsets)) if offsets else []
        if not edits and composed_text == text:
            return self._scripts[0].read(text)
        normalized_text, alignment = apply_edits(text, composed_text, edits)
        letters = self._scripts[0].read(normalized_text)
        letters.edits = alignment
        return letters

    # Finding tokens

    @cached_property
    def _pattern(self) -> regex.Pattern[str]:
        """One named group for each kind of token. `CandidateFinder` must know how each can start."""
        rules = self._rules
        groups = {}
        spelled_digits = "".join(letter for letter in self._spelled_letters if letter.isdecimal())
        digit = rf"[\d--[{spelled_digits}]]" if spelled_digits else r"\d"
        number = rules.numbers.build_pattern(digit) if rules.numbers else None
        currencies = "".join(key for key in self._keys if regex.fullmatch(r"\p{Sc}", key))
        if number and currencies:
            groups["price"] = rf"(?<!\d ?)[{currencies}](?=\d)(?:{number})"
        if self._keys:
            groups["replaced"] = "|".join(map(self._build_key_pattern, self._keys))
        if number:
            groups["number"] = number
            groups["dot"] = r"(?<=\d)[.:](?=\d)"
        if rules.numbers or rules.letter_names:
            groups["capitals"] = rf"(?<!{_LETTER})(?:(?:\p{{Lu}}\p{{M}}*){{2,100}}|[VX])(?![\p{{Lu}}\p{{Ll}}\p{{M}}])"
        if rules.joiners:
            joiners = "|".join(map(regex.escape, rules.joiners))
            groups["joiner"] = rf"(?<=[\p{{Lu}}\d%\p{{Sc}}]\p{{M}}*)(?:{joiners})(?=\p{{Ll}})"
        if rules.foreign:
            mark = rf"[\p{{M}}--{_build_character_set(self._free_marks)}]"
            groups["foreign"] = rf"\p{{L}}{mark}+|[\p{{L}}--{_build_character_set(self._plain_letters)}]"
        return regex.compile("|".join(f"(?P<{name}>{group})" for name, group in groups.items()) or "(?!)", regex.V1)

    @cached_property
    def _spelled_letters(self) -> list[str]:
        return [letter for script in self._scripts for letter in script.letters[: script.spelled]]

    @cached_property
    def _plain_letters(self) -> str:
        """The single characters, in both cases, that are certainly not foreign."""
        characters = "".join(normalize_nfc(letter + letter.upper()) for letter in self._spelled_letters)
        return "".join(sorted(filter(self._can_spell, set(characters))))

    def _list_variants(self, character: str) -> set[str]:
        """Return the composed forms that match a character of a key. A lowercase letter matches both cases."""
        script = self._scripts[0]
        candidates = {character.upper(), *map(normalize_nfc, script.case), "’"}
        variants = {form for form in candidates if script.to_lowercase(script.normalize_text(form)) == character}
        return set(map(normalize_nfc, {character, *variants}))

    def _build_key_pattern(self, key: str) -> str:
        """Return a pattern for `key` in any of its cases, where it does not split a run of letters."""
        body = "".join(f"(?:{'|'.join(sorted(map(regex.escape, self._list_variants(c))))})" for c in key)
        return f"(?<!{_build_run_pattern(key[0])}){body}(?!{_build_run_pattern(key[-1])})"

    @cached_property
    def _candidate_finder(self) -> CandidateFinder:
        prefixes = (
            "".join(characters)
            for key in self._keys
            for characters in product(*map(self._list_variants, key[:PREFIX_LENGTH]))
        )
        return CandidateFinder(prefixes, self._plain_letters, self._free_marks, self._rules.joiners)

    def _find_matches(self, text: str, offsets: Sequence[int]) -> list[regex.Match[str]]:
        """Return the leftmost disjoint matches of the pattern that start at the candidate `offsets`."""
        matches = []
        end = 0
        for offset in offsets:
            if offset >= end and (match := self._pattern.match(text, offset)):
                matches.append(match)
                end = match.end()
        return matches

    # Replacing tokens

    def _generate_edits(self, text: str, offsets: Sequence[int]) -> Iterator[Edit]:
        """Yield the edits for the numbers, abbreviations and other tokens of `text` at the candidate `offsets`."""
        matches = self._find_matches(text, offsets)
        has_nucleus = self._look_up_nuclei({match[0] for match in matches if match.lastgroup == "capitals"})
        line_end = 0
        is_uppercase_line = False
        for match in matches:
            kind = match.lastgroup
            token = match[0]
            start, end = match.span()
            if kind == "price":
                # The currency sign is written first and read last.
                words = f"{self._get_replacement('number', token[1:])} {self._get_replacement('replaced', token[0])}"
                yield Edit(start, end, words, "number")
            elif kind == "replaced":
                ends_sentence = token[-1] == "." and len(token) > 1 and text[end] == "\n"
                yield Edit(start, end, self._get_replacement(kind, token) + "." * ends_sentence, kind)
            elif (kind != "number" or self._has_entries_with_digits) and self._is_listed(text, start, end):
                continue
            elif kind == "number":
                yield Edit(start, end, self._get_replacement(kind, token), kind)
            elif kind == "dot":
                # In a time or a date, it does not end a sentence.
                yield Edit(start, end, ", ", "")
            elif kind == "joiner":
                # A listed word must keep its entry, so its suffix becomes a separate word.
                yield Edit(start, end, " " if self._is_listed(text, start - 1, start) else "", "")
            elif kind == "foreign":
                yield from self._replace_foreign_letters(token, start)
            else:
                if start > line_end:
                    line_end = text.index("\n", start)
                    is_uppercase_line = not _NON_CAPITAL.search(text, text.rindex("\n", 0, start), line_end)
                yield from self._replace_capitals(text, match, has_nucleus[token], may_be_roman=not is_uppercase_line)

    def _look_up_nuclei(self, words: set[str]) -> dict[str, bool]:
        """Return a mapping that tells for at least all `words` whether each has a nucleus."""
        cache = self._nucleus_cache if len(self._nucleus_cache) < _MAX_CACHE_SIZE else {}
        if new_words := [word for word in words if word not in cache]:
            results = self._check_nuclei(new_words) if self._rules.letter_names else [True] * len(new_words)
            cache.update(zip(new_words, results, strict=True))
        self._nucleus_cache = cache
        return cache

    def _get_replacement(self, kind: str, token: str) -> str:
        """Return the replacement of a number, a key or a foreign letter. Text repeats them, so they are cached."""
        if (replacement := self._replacement_cache.get((kind, token))) is not None:
            return replacement
        if kind == "number" and self._rules.numbers:
            replacement = self._rules.numbers.verbalize_token(token)
        elif kind == "foreign":
            replacement = self._find_native_letter(token)
        else:
            key = next(key for key in self._keys if self._scripts[0].matches_entry(key, token))
            replacement = self._rules.replacements[key]
        if len(self._replacement_cache) < _MAX_CACHE_SIZE:
            self._replacement_cache[kind, token] = replacement
        return replacement

    def _is_listed(self, text: str, start: int, end: int) -> bool:
        """Return whether the word that contains `text[start:end]` is in a lexicon or among the exceptions."""
        if not self._indexes:
            return False
        word = _WORD_PREFIX.match(text, 0, start)[0] + text[start:end] + _WORD_SUFFIX.match(text, end)[0]
        return any(index.find_rows(word) for index in self._indexes)

    def _replace_capitals(
        self, text: str, match: regex.Match[str], has_nucleus: bool, *, may_be_roman: bool
    ) -> Iterator[Edit]:
        """Yield the edits for a word of capitals: a Roman numeral, an initialism, or a word with foreign letters."""
        token = match[0]
        start, end = match.span()
        follows_word = text[start - 1] == " " and (text[start - 2].isalpha() or is_mark(text[start - 2]))
        # At the start of a sentence or before a hyphen, V and X are more often words or letters.
        is_letter = len(token) == 1 and (not follows_word or text[end] == "-")
        names = [self._rules.letter_names.get(letter, "") for letter in self._scripts[0].to_lowercase(token)]
        if self._rules.numbers and token in ROMAN_NUMERALS and may_be_roman and not is_letter:
            yield Edit(start, end, self._rules.numbers.verbalize_cardinal(ROMAN_NUMERALS[token]), "number")
        elif len(names) > 1 and all(names) and not has_nucleus:
            yield Edit(start, end, " ".join(names), "letters")
        elif self._rules.foreign and token.strip(self._plain_letters):
            yield from self._replace_foreign_letters(token, start)

    def _replace_foreign_letters(self, token: str, start: int) -> Iterator[Edit]:
        for letter in _GRAPHEME.finditer(token):
            if (native_letter := self._get_replacement("foreign", letter[0])) != letter[0]:
                yield Edit(start + letter.start(), start + letter.end(), native_letter, "foreign")

    def _find_native_letter(self, letter: str) -> str:
        """Return `letter` with as many of its accents as the spelling has, or else transliterated, or else itself."""
        # A letter past the limit on marks is left for the script to refuse.
        if count_marks(letter) > limits.MAX_MARKS_PER_LETTER or self._can_spell(letter):
            return letter
        decomposed = normalize_nfd(letter)
        accent_count = sum(unicodedata.combining(character) > 0 for character in decomposed)
        candidates = [*(normalize_nfc(decomposed[:-count]) for count in range(1, accent_count + 1)), anyascii(letter)]
        return next((form for form in candidates if form.isalpha() and self._can_spell(form)), letter)

    def _can_spell(self, text: str) -> bool:
        return any(script.can_spell(text) for script in self._scripts)


def _build_run_pattern(character: str) -> str:
    """Return a pattern for the letters that form one run with `character`. Uncased ones do not with a cased one."""
    if character.lower() != character.upper():
        return r"[\p{Lu}\p{Ll}\p{Lm}\p{M}]"
    return _LETTER if character.isalpha() or is_mark(character) else "(?!)"


def _build_character_set(characters: str) -> str:
    """Return a pattern for any of `characters` or the newline, which is included because a set cannot be empty."""
    escapes = "".join(rf"\U{ord(character):08x}" for character in characters)
    return rf"[\n{escapes}]"
