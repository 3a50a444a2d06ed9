"""IPA segments: character classes, segment boundaries, parsing, and the normalization of equivalent spellings."""

import re
import unicodedata
from dataclasses import dataclass, replace
from functools import lru_cache

from featc.utils.strings import normalize_nfc, normalize_nfd

STRESS_MARKS = ("ˈ", "ˌ")
TIES = "\u0361\u035c"
# Boundaries of syllables, morphemes and phrases, which have no sound.
SEPARATORS = (".", "‿", "+", "=", "-", "‖")
# Upstep, downstep, global rise and global fall.
STEPS = "ꜛꜜ↗↘"
# Unicode classifies this letter as punctuation.
RETROFLEX_CLICK = "‼"
CLICKS = "ʘǀǃǂǁ" + RETROFLEX_CLICK
PRENASALS = "ᵐᶬⁿᶯᶮᵑᶰ"
# Inside a word, these may belong to the consonant after them.
PREFIXES = PRENASALS + "ʰʱᶢᵏ"
TONE_LETTERS = "˩˨˧˦˥"
TONE_DIGITS = "⁰¹²³⁴⁵⁶⁷⁸⁹"
SANDHI = "⁻"
GLOTTAL_TONE = "ˀ"
GLOTTAL_STOP = "ʔ"
# Vietnamese nặng is conventionally written `˧˨ʔ`, with a full-size glottal stop in place of `ˀ`.
GLOTTAL_STOP_CONTOUR = "˧˨"
SYLLABIC = "\u0329"
NON_SYLLABIC = "\u032f"

# The tone letters that the IPA chart gives for each tone accent.
_TONE_ACCENTS = {
    "\u030b": "˥",
    "\u0301": "˦",
    "\u0304": "˧",
    "\u0300": "˨",
    "\u030f": "˩",
    "\u030c": "˩˥",
    "\u0302": "˥˩",
    "\u1dc4": "˦˥",
    "\u1dc5": "˩˨",
    "\u1dc6": "˧˩",
    "\u1dc7": "˥˧",
    "\u1dc8": "˧˦˧",
    "\u1dc9": "˧˨˧",
}
_LEVEL = f"[{TONE_LETTERS}{TONE_DIGITS}0-9]"
_TO_TONE_LETTERS = str.maketrans("¹²³⁴⁵", TONE_LETTERS)
_TO_SUPERSCRIPT_DIGITS = str.maketrans("0123456789", TONE_DIGITS)
_VOWELS = "iyɨʉɯuɪʏᵻᵿʊeøɘɵɤoəɚɛœɜɝɞʌɔæɐaɶɑɒ"
# Before a vowel, a diacritic or a tone, `ʔ` is a consonant.
_CONSONANT_CONTEXT = rf"[{_VOWELS}\u02b0-\u02c7\u02d0-\u02e4\u0300-\u036f]|{_LEVEL}"
_TONE = re.compile(
    rf"{GLOTTAL_STOP_CONTOUR}{GLOTTAL_STOP}(?!{_CONSONANT_CONTEXT})"
    rf"|{_LEVEL}(?:[{SANDHI}{GLOTTAL_TONE}]?{_LEVEL})*(?:{GLOTTAL_TONE}(?![^\W\d]))?"
)
_SONORANTS = "mɱnɳȵɲŋɴrɾɽɹɻlɫɭʎʟjwɥɰʋ"
# Keyboard substitutes and obsolete characters that have only one possible meaning in a transcription.
_STANDARD_FORMS = {
    **dict(zip("g:꞉’εԑǝәγφꞵαɩɷˁ", "ɡːːʼɛɛəəɣɸβɑɪʊˤ", strict=True)),
    "ʦ": "t͡s",
    "ʣ": "d͡z",
    "ʧ": "t͡ʃ",
    "ʤ": "d͡ʒ",
    "ʨ": "t͡ɕ",
    "ʥ": "d͡ʑ",
    "ꭧ": "t͡ʂ",
    "ꭦ": "d͡ʐ",
    "\U0001df0a": RETROFLEX_CLICK,
    "\u035c": "\u0361",
    # The forms that diacritics take above or beside a letter that has a descender.
    "\u030a": "\u0325",
    "\u030d": SYLLABIC,
    "\u0311": NON_SYLLABIC,
    "ʴ": "˞",
    "˔": "\u031d",
    "˕": "\u031e",
    "˖": "\u031f",
    "˗": "\u0320",
}
_TO_STANDARD_FORMS = str.maketrans(_STANDARD_FORMS)
_TIED_CHARACTERS = frozenset([*TIES, *(character for character, form in _STANDARD_FORMS.items() if TIES[0] in form)])
# The canonical order of the spacing marks after a letter. Combining marks precede them.
_MARK_ORDER = "˞ʲᶣʷᵝˠˤˀʰʱʼⁿˡᵊːˑ"


def is_tone(symbol: str) -> bool:
    """Return whether `symbol` is one tone, in tone letters or digits."""
    return _TONE.fullmatch(symbol) is not None


@lru_cache(4096)
def is_vowel(segment: str) -> bool:
    """Return whether `segment` starts with a vowel letter."""
    return normalize_nfd(segment)[:1].translate(_TO_STANDARD_FORMS) in tuple(_VOWELS)


@lru_cache(4096)
def is_diacritic(character: str) -> bool:
    """Return whether `character` modifies an adjacent letter: a combining mark, a superscript or a length mark."""
    if character in STRESS_MARKS or character in STEPS:
        return False
    return unicodedata.category(character) in ("Mn", "Mc", "Me", "Lm") or character in "˞˔˕˖˗˭:꞉’"


def is_letter(character: str) -> bool:
    """Return whether `character` can be the base of a segment."""
    return (character.isalpha() and unicodedata.category(character) != "Lm") or character == RETROFLEX_CLICK


def has_letter(segment: str) -> bool:
    """Return whether `segment` contains a letter. The `ʔ` of the tone `˧˨ʔ` does not count."""
    return any(map(is_letter, segment)) and not is_tone(segment)


def has_tie(text: str) -> bool:
    """Return whether `text` contains a tie bar, or a ligature such as `ʦ` that is equivalent to one."""
    return not _TIED_CHARACTERS.isdisjoint(text)


# Segment boundaries


def split_segments(text: str) -> list[str]:
    """Split unspaced text by the rules of the IPA.

    Args:
        text: A transcription without spaces.

    Returns:
        The segments, in NFC. A segment is a letter with its diacritics and any letter that a tie bar joins to it. A
        stress mark and a run of tone letters or digits are separate elements.

    Examples:
        >>> split_segments("ˈt͡ʃʰãːᵐba˧˥")
        ['ˈ', 't͡ʃʰ', 'ãː', 'ᵐb', 'a', '˧˥']
    """
    text = normalize_nfc(text)
    segments = []
    start = 0
    while start < len(text):
        segments.append(match_segment(text, start))
        start += len(segments[-1])
    return segments


def match_segment(text: str, start: int) -> str:
    """Return the segment of `text` that begins at the index `start`."""
    if tone := _TONE.match(text, start):
        # The pattern lists only decomposed vowels, so it misses the onset in `˧˨ʔã`.
        return tone[0].removesuffix(GLOTTAL_STOP) if is_vowel(text[tone.end() : tone.end() + 1]) else tone[0]
    end = start
    while end < len(text) and is_diacritic(text[end]):  # prefixes, as in ʰt and ᵐb
        end += 1
    if end == len(text) or not is_letter(text[end]):
        return text[start : max(end, start + 1)]
    letter = text[end]
    end += 1
    while end < len(text) and (is_diacritic(text[end]) or (text[end - 1] in TIES and is_letter(text[end]))):
        if text[end] in PREFIXES and _is_prefix(text, end, letter):
            break
        end += 1
    return text[start:end]


def _is_prefix(text: str, index: int, previous_letter: str) -> bool:
    """Return whether the superscript at `index` modifies the next letter: as in `aᵐba` and `aʰta`, but not `kʰta`."""
    next_letter = text[index + 1 : index + 3].lstrip("\u030a\u0325")[:1]
    if not is_letter(next_letter or " ") or is_vowel(next_letter) or next_letter in _SONORANTS:
        return False
    return is_vowel(previous_letter) or text[index] not in "ʰʱ"


# Parsing


@dataclass(frozen=True)
class Letter:
    """A base letter with the marks that follow it.

    Attributes:
        base: The letter.
        marks: Its diacritics, in canonical order.
        tied: Whether a tie bar joins it to the next letter.
    """

    base: str
    marks: tuple[str, ...] = ()
    tied: bool = False

    def __str__(self) -> str:
        return self.base + "".join(self.marks)


@dataclass(frozen=True)
class ParsedSegment:
    """The components of one segment. `str` gives its canonical spelling.

    Attributes:
        prefixes: The marks that precede the letters, sorted.
        letters: The letters. A standalone tone has none.
        tone: The tone, in tone letters.
        stress: The stress mark, if any.
        has_accent: Whether the tone was written as an accent or in plain digits. On an obstruent, those more likely
            denote a different letter, as in `š`.
    """

    prefixes: tuple[str, ...] = ()
    letters: tuple[Letter, ...] = ()
    tone: str = ""
    stress: str = ""
    has_accent: bool = False

    def __str__(self) -> str:
        letters = "\u0361".join(map(str, self.letters))
        prefixes = sorted(self.prefixes, key=lambda mark: mark not in STEPS)
        return normalize_nfc(self.stress + "".join(prefixes) + letters + self.tone)

    @property
    def is_nucleus(self) -> bool:
        """Whether it contains a syllabic vowel or consonant."""
        return any(
            SYLLABIC in letter.marks or (is_vowel(letter.base) and NON_SYLLABIC not in letter.marks)
            for letter in self.letters
        )

    @property
    def is_sonorant(self) -> bool:
        """Whether it contains a vowel, a sonorant consonant or a syllabic consonant."""
        return any(is_vowel(letter.base) or letter.base in _SONORANTS for letter in self.letters) or self.is_nucleus

    def add_marks(self, marks: str) -> ParsedSegment:
        """Return the segment with the diacritics `marks` added to its last letter."""
        last_letter = self.letters[-1]
        marked_letter = replace(last_letter, marks=_sort_marks([*last_letter.marks, *marks]))
        return replace(self, letters=(*self.letters[:-1], marked_letter))


@lru_cache(1 << 16)
def parse_segment(symbol: str) -> ParsedSegment | None:
    """Parse one segment, and convert each of its components to the standard form.

    Args:
        symbol: The segment, with its stress mark and tone if it has them.

    Returns:
        The components, or None if `symbol` is not a well-formed segment.

    Examples:
        >>> [str(parse_segment(symbol)) for symbol in ("g:ʷ", "ʧ", "a²¹⁴", "á")]
        ['ɡʷː', 't͡ʃ', 'a˨˩˦', 'a˦']
    """
    text = normalize_nfd(symbol).replace("c\u0327", "ç").translate(_TO_STANDARD_FORMS)
    stress = text[:1] if text[:1] in STRESS_MARKS else ""
    text, tone = _extract_tone(text[len(stress) :])
    accent_tone = ""
    prefixes: list[str] = []
    letter_characters: list[list[str]] = []
    for character in text:
        if is_letter(character):
            letter_characters.append([character])
        elif character in _TONE_ACCENTS and letter_characters:
            accent_tone += _TONE_ACCENTS[character]
        elif not is_diacritic(character) and character not in STEPS:
            return None
        elif letter_characters:
            letter_characters[-1].append(character)
        elif prefixes and unicodedata.combining(character):
            prefixes[-1] += character
        else:
            prefixes.append(character)
    if (tone and accent_tone) or (not letter_characters and (prefixes or stress or not tone)):
        return None
    letters = tuple(
        Letter(base, _sort_marks([mark for mark in marks if mark != "\u0361"]), "\u0361" in marks)
        for base, *marks in letter_characters
    )
    if letters and letters[-1].tied:
        return None
    has_accent = bool(accent_tone or re.search("[0-9]", symbol))
    return ParsedSegment(tuple(sorted(prefixes)), letters, tone or accent_tone, stress, has_accent)


def _extract_tone(text: str) -> tuple[str, str]:
    """Return `text` without its first run of tone letters or digits, and that run in tone letters."""
    match = _TONE.search(text)
    if not match:
        return text, ""
    tone = match[0].translate(_TO_SUPERSCRIPT_DIGITS).translate(_TO_TONE_LETTERS).replace(GLOTTAL_STOP, GLOTTAL_TONE)
    return text[: match.start()] + text[match.end() :], tone


def _sort_marks(marks: list[str]) -> tuple[str, ...]:
    return tuple(sorted(marks, key=lambda mark: (not unicodedata.combining(mark), _MARK_ORDER.find(mark), mark)))


@lru_cache(1 << 16)
def normalize_spelling(symbol: str) -> str:
    """Return a key that is equal for all spellings of the sound `symbol`.

    The key has no tie bars, ligatures or keyboard substitutes such as `g`. Its diacritics are in canonical order, and
    its superscript digits are converted to tone letters.
    """
    segment = parse_segment(symbol)
    # A language may define its own meaning for an accent or a plain digit.
    if segment is None or segment.has_accent:
        return symbol.translate(_TO_STANDARD_FORMS).replace("\u0361", "")
    return normalize_nfc(str(segment).replace("\u0361", ""))
