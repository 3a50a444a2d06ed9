"""Reference syllabification, and conversion between stress and tone marks and values on phonemes."""

import unicodedata
from dataclasses import dataclass, field
from itertools import pairwise

from tests.oracle.prosody import list_current_values, merge_all

WORD_EDGES = ("#", "##")
STRESS_BY_MARK = {"ˈ": "primary", "ˌ": "secondary"}


class InterpreterError(Exception):
    """The input cannot be spelled, or triggers a fault of a rule that the compiler should have reported."""


class Segment(str):
    """A phoneme with its stress and tone (`prosody`), and its `position` in the syllables of the rule's input.

    In a rule's output, `sources` are the input phonemes from which it inherits values, or None if `prosody` is final,
    and `assigned` the values that the rule has set on it.
    """

    def __new__(cls, name, prosody=(), position=None):
        segment = super().__new__(cls, name)
        segment.prosody = dict(prosody)
        segment.position = position
        segment.sources = None
        segment.assigned = {}
        return segment


@dataclass
class SyllablePosition:
    """`syllable` is an object that identifies the syllable, or None in a word without a nucleus."""

    is_initial: bool
    is_final: bool
    syllable: object = None
    role: str = ""
    weight: str = ""
    is_head: bool = False


@dataclass(eq=False)
class Syllable:
    """The identity of a syllable, with its language's tones and those of them that are combining marks."""

    tones: list
    accents: dict
    may_be_complex: bool


def get_prosody(symbol):
    return getattr(symbol, "prosody", {})


def get_position(symbol):
    return getattr(symbol, "position", None)


def get_syllable(symbol):
    position = get_position(symbol)
    return position.syllable if position else None


def get_syllable_prosody(syllable, text):
    """Return the merged stress and tone of the phonemes of `syllable`."""
    phonemes = [symbol for symbol in text if get_syllable(symbol) is syllable]
    return merge_all(list_current_values(phonemes, syllable.accents), syllable.tones)


def get_visible_prosody(symbol, text):
    """Return the stress and tone of the syllable of `symbol`, except that a vowel has only its own combining tone."""
    syllable = get_syllable(symbol)
    prosody = get_syllable_prosody(syllable, text)
    if prosody.get("tone") in syllable.accents and symbol.position.role == "nucleus" and syllable.may_be_complex:
        del prosody["tone"]
        prosody |= {"tone": symbol.prosody["tone"]} if symbol.prosody.get("tone") in syllable.accents else {}
    return prosody


def split_words(text):
    """Return each word of `text` with the edge that follows it."""
    words = []
    word = []
    for symbol in text:
        if symbol in WORD_EDGES:
            words.append((word, symbol))
            word = []
        else:
            word.append(symbol)
    return words


@dataclass
class Syllabifier:
    """`onsets`, `nuclei` and `heavy` are lists of phoneme sequences. If `heavy` is empty, any two phonemes are."""

    phonemes: list
    onsets: list
    nuclei: list
    heavy: list
    breaks: list = field(default_factory=lambda: ["."])
    tones: list = field(default_factory=list)
    accents: dict = field(default_factory=dict)  # The combining mark of each tone that is written as one.

    def is_vowel(self, symbol):
        return any(nucleus[0] == symbol for nucleus in self.nuclei)

    def match_nucleus(self, word, start):
        """Return the indices of the phonemes of the longest nucleus that starts at `start`."""
        if word[start] not in self.phonemes:
            return []
        indices = []
        for i in range(start, len(word)):
            if word[i] in self.breaks:
                break
            if word[i] in self.phonemes:
                indices.append(i)
        lengths = [len(nucleus) for nucleus in self.nuclei if [word[i] for i in indices[: len(nucleus)]] == nucleus]
        return indices[: max(lengths, default=0)]

    def find_nuclei(self, word):
        nuclei = []
        for start in range(len(word)):
            if (not nuclei or start > nuclei[-1][-1]) and (nucleus := self.match_nucleus(word, start)):
                nuclei.append(nucleus)
        return nuclei

    def find_syllable_start(self, word, previous_nucleus, nucleus):
        """Return the index of the last break between two nuclei, or else of the longest legal onset."""
        between = range(previous_nucleus[-1] + 1, nucleus[0])
        if breaks := [i for i in between if word[i] in self.breaks]:
            return breaks[-1]
        consonants = [i for i in between if word[i] in self.phonemes]
        for offset, start in enumerate(consonants):
            if [word[i] for i in consonants[offset:]] in self.onsets:
                return start
        return nucleus[0]

    def is_heavy(self, rime):
        return any(rime[: len(prefix)] == prefix for prefix in self.heavy) if self.heavy else len(rime) > 1

    def syllabify_word(self, word):
        word = list(word)
        nuclei = self.find_nuclei(word)
        starts = [0, *(self.find_syllable_start(word, *pair) for pair in pairwise(nuclei)), len(word)]
        for nucleus, (start, end) in zip(nuclei or [None], pairwise(starts), strict=True):
            indices = [i for i in range(start, end) if word[i] in self.phonemes]
            syllable = Syllable(self.tones, self.accents, max(map(len, self.nuclei)) > 1)
            for i in indices:
                position = SyllablePosition(i == indices[0], i == indices[-1])
                if nucleus:
                    rime = [word[j] for j in indices if j >= nucleus[0]]
                    position.syllable = syllable
                    position.weight = "heavy" if self.is_heavy(rime) else "light"
                    position.is_head = i == nucleus[0]
                    if i in nucleus:
                        position.role = "nucleus"
                    else:
                        position.role = "onset" if i < nucleus[0] else "coda"
                assigned = getattr(word[i], "assigned", {})
                word[i] = Segment(word[i], get_prosody(word[i]), position)
                word[i].assigned = assigned
                word[i].sources = [word[i]]
        return word

    def syllabify_text(self, text):
        return [symbol for word, edge in split_words(text) for symbol in (*self.syllabify_word(word), edge)]

    def split_nuclei_at_stress(self, word):
        """Insert a break before each stress mark that lies inside a nucleus."""
        ranges = [range(nucleus[0], nucleus[-1]) for nucleus in self.find_nuclei(word)]
        mark_indices = [i for indices in ranges for i in indices if word[i] in STRESS_BY_MARK]
        if not mark_indices:
            return word
        split = [part for i, symbol in enumerate(word) for part in ([".", symbol] if i in mark_indices else [symbol])]
        return self.split_nuclei_at_stress(split)

    def read_marks(self, text):
        """Move each stress mark onto the next head, and each tone onto the previous one or an accent onto its vowel."""
        tone_by_accent = {accent: tone for tone, accent in self.accents.items()}
        output = []
        for unsplit_word, edge in split_words([tone_by_accent.get(symbol, symbol) for symbol in text]):
            word = self.split_nuclei_at_stress(unsplit_word)
            nuclei = self.find_nuclei(word)
            prosody_by_index = {i: {} for nucleus in nuclei for i in nucleus}
            for i, symbol in enumerate(word):
                if symbol in STRESS_BY_MARK:
                    axis = "stress"
                    nucleus = min((nucleus for nucleus in nuclei if nucleus[0] > i), default=None)
                elif symbol in self.tones:
                    axis = "tone"
                    nucleus = max((nucleus for nucleus in nuclei if nucleus[0] < i), default=None)
                else:
                    continue
                if nucleus is None:
                    raise InterpreterError
                previous = max((j for j in range(i) if word[j] not in [*STRESS_BY_MARK, *self.tones]), default=None)
                host = previous if symbol in self.accents and previous in nucleus else nucleus[0]
                values = [symbol, *(prosody_by_index[j][axis] for j in nucleus if axis in prosody_by_index[j])]
                if axis in prosody_by_index[host] or (len(values) > 1 and not set(values) <= self.accents.keys()):
                    raise InterpreterError
                prosody_by_index[host][axis] = STRESS_BY_MARK.get(symbol, symbol)
            for i, symbol in enumerate(word):
                if symbol not in [*STRESS_BY_MARK, *self.tones]:
                    output.append(Segment(symbol, prosody_by_index[i]) if i in prosody_by_index else symbol)
            output.append(edge)
        return output

    def write_marks(self, text, *, show_breaks):
        """Write stress before each syllable and tone after it. The input's breaks are replaced by computed ones."""
        text = self.syllabify_text(text)
        mark_by_stress = {stress: mark for mark, stress in STRESS_BY_MARK.items()}
        output = []
        is_word_start = True
        for symbol in text:
            if not get_syllable(symbol):
                if symbol != ".":
                    output.append(symbol)
                is_word_start = is_word_start or symbol in WORD_EDGES
                continue
            position = symbol.position
            prosody = get_syllable_prosody(position.syllable, text)
            if position.is_initial and show_breaks and not is_word_start:
                output.append(".")
            if position.is_initial and "stress" in prosody:
                output.append(mark_by_stress[prosody["stress"]])
            accent = self.accents.get(symbol.prosody.get("tone"), "")
            output.append(unicodedata.normalize("NFC", symbol + accent))
            if position.is_final and "tone" in prosody and prosody["tone"] not in self.accents:
                output.append(prosody["tone"])
            is_word_start = False
        return list(map(str, output))
