"""Text to letters: what a letter is, its case, and what separates words."""

import unicodedata
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np
lazy import regex

from featc import limits
from featc.phonology.code_points import CodePointTable, encode_code_points
from featc.phonology.symbols import SymbolTable
from featc.utils.arrays import Array, concatenate_ranges, downcast_integers, pad_sequences
from featc.utils.pickling import Picklable

# Soft hyphens, joiners and marks of writing direction: all are invisible, and none has a sound.
JOINERS = "\u00ad\u200c\u200d\u2060\ufeff\u200e\u200f\u061c\u202a\u202b\u202c\u202d\u202e\u2066\u2067\u2068\u2069"
_HYPHENS = "-\u2010\u2011"
_PAUSE_PATTERN = r"[\p{Terminal_Punctuation}\p{Pd}\p{Ps}\p{Pe}\p{Quotation_Mark}¡¿…·]"
_CODE_POINT_BITS = 21
_MAX_DECOMPOSITION_LENGTH = 4
_MAX_CACHE_SIZE = 50_000

# Temporary ids, as offsets from `SymbolTable.unread`. The first two depend on the neighbouring letters. The third is
# a character of several letters. The last two form a cluster with the character before them: a mark that is a
# letter itself, and any other mark or joiner.
_HYPHEN = 1
_APOSTROPHE = 2
_COMPOSITE = 3
_FREE_MARK = 4
_ATTACHED = 5


def is_mark(character: str) -> bool:
    """Return whether `character` is a combining mark."""
    return unicodedata.category(character)[0] == "M"


def split_letters(text: str, free_marks: Collection[str]) -> list[str]:
    """Split a text into decomposed letters.

    Args:
        text: The text, in any normal form.
        free_marks: The marks that are letters themselves. Such a mark follows its base and the base's other marks.

    Returns:
        The letters, in NFD.
    """
    letters: list[str] = []
    base_index = None
    for character in unicodedata.normalize("NFD", text):
        if base_index is not None and is_mark(character) and character not in free_marks:
            letters[base_index] += character
            continue
        if not is_mark(character):
            base_index = len(letters)
        letters.append(character)
    return letters


def fold_letter(letter: str, case: Mapping[str, str]) -> str:
    """Return the lower case of `letter`, from the mapping `case` or else from Unicode. `’` becomes `'`."""
    return case.get(letter) or unicodedata.normalize("NFD", letter.lower().replace("’", "'"))


def classify_separator(character: str) -> str | None:
    """Return how `character` separates words by default: `space`, `hyphen`, `apostrophe`, `pause` or None."""
    if character.isalnum():
        return None
    if character == "\n":
        return "pause"
    if character.isspace() or character == "\u200b":
        return "space"
    if character in _HYPHENS:
        return "hyphen"
    if character in "'’":
        return "apostrophe"
    return "pause" if regex.match(_PAUSE_PATTERN, character) else None


def enumerate_clusters(code_points: Array, attached: Array) -> tuple[Array, dict[int, str]]:
    """Give an id to each distinct cluster: a base character with the attached characters that follow it.

    Args:
        code_points: The text, `(N,)`.
        attached: Whether each character belongs to the one before it, `(N,)`. The last must not.

    Returns:
        The id of the cluster at each base character, `(N,)`, and the text of each id. The text of a cluster past
        `limits.MAX_MARKS_PER_LETTER` is U+FFFD.
    """
    cluster_ids = code_points.astype(np.intp)
    texts = {code_point: chr(code_point) for code_point in np.bincount(cluster_ids).nonzero()[0].tolist()}
    bases = (~attached[:-1] & attached[1:]).nonzero()[0]
    next_id = max(texts) + 1
    for depth in range(1, limits.MAX_MARKS_PER_LETTER + 1):
        if not len(bases):
            break
        pairs, inverse = np.unique(
            cluster_ids[bases] << _CODE_POINT_BITS | code_points[bases + depth], return_inverse=True
        )
        cluster_ids[bases] = next_id + inverse
        for pair in pairs.tolist():
            prefix_id, code_point = divmod(pair, 1 << _CODE_POINT_BITS)
            texts[next_id] = texts[prefix_id] + chr(code_point)
            next_id += 1
        bases = bases[attached[bases + depth + 1]]
    if len(bases):
        cluster_ids[bases] = next_id
        texts[next_id] = "\ufffd"
    return cluster_ids, texts


@dataclass(frozen=True, eq=False)
class Edits:
    """The alignment of a normalized text with its original. The original is first composed, and then edited E times.

    Attributes:
        original_text: The text that the user gave.
        starts: Where each edit starts in the normalized text, `(E,)`.
        ends: Where it ends there, `(E,)`.
        composed_starts: Where the text that it replaces starts in the composed text, `(E,)`.
        composed_ends: Where that text ends, `(E,)`.
        sources: The kind of each edit, such as `number`, `(E,)`.
        original_offsets: The offset in the original of each character of the composed text, or None if the
            original is in NFC.
    """

    original_text: str
    starts: Array
    ends: Array
    composed_starts: Array
    composed_ends: Array
    sources: Array
    original_offsets: Array | None

    def map_to_original(self, offsets: Array) -> Array:
        """Map ascending `offsets` in the normalized text to the original. Those within an edit map to its start."""
        cuts = np.concatenate([[0], offsets.searchsorted(self.starts), [len(offsets)]])
        counts = cuts[1:] - cuts[:-1]
        # The values of the last edit that starts at or before each offset.
        ends, composed_starts, shifts = (
            np.concatenate([[0], column], dtype=np.int32).repeat(counts)
            for column in (self.ends, self.composed_starts, self.composed_ends - self.ends)
        )
        composed_offsets = np.where(offsets < ends, composed_starts, offsets + shifts)
        return composed_offsets if self.original_offsets is None else self.original_offsets[composed_offsets]


# Not frozen, because a frozen dataclass takes several times as long to create. Treat it as immutable.
@dataclass(eq=False)
class Letters:
    """A text as N letters. Its words and lines are computed here, once, for all stages.

    Attributes:
        script: The script that defines the letters.
        text: The text, which starts and ends with a newline.
        code_points: Its code points.
        ids: The letters, as ids of `script.symbols`, `(N,)`.
        offsets: The offset in `text` at which each letter starts, `(N,)`.
        edits: The alignment with the original text, or None if `text` is the original.
    """

    script: Script
    text: str
    code_points: Array
    ids: Array
    offsets: Array
    edits: Edits | None = None

    @cached_property
    def is_boundary(self) -> Array:
        """Whether each letter is a word edge or a pause, `(N,)`."""
        edge, pause = self.script.boundary_ids
        return np.asarray((self.ids == edge) | (self.ids == pause))

    @cached_property
    def words(self) -> tuple[Array, Array]:
        """The letter indices at which the words start and end."""
        boundaries = self.is_boundary.nonzero()[0]
        starts = boundaries[:-1] + 1
        ends = boundaries[1:]
        word_indices = (starts < ends).nonzero()[0]
        return starts[word_indices], ends[word_indices]

    @cached_property
    def line_breaks(self) -> Array:
        """The letter indices of the newlines before, between and after the lines."""
        pauses = (self.ids == self.script.symbols.pause).nonzero()[0]
        return pauses[self.code_points.take(self.offsets[pauses]) == ord("\n")].astype(np.int32)

    def find_lines(self, indices: Array) -> Array:
        """Return the line, from 0, of the letter at each of `indices`. A newline belongs to the line that it ends."""
        return np.asarray(self.line_breaks.searchsorted(indices) - 1)

    @property
    def original_text(self) -> str:
        """The text before normalization."""
        return self.edits.original_text if self.edits else self.text

    @cached_property
    def original_offsets(self) -> Array:
        """The offset of each letter in `original_text`, `(N,)`."""
        return self.edits.map_to_original(self.offsets) if self.edits else self.offsets

    @cached_property
    def original_words(self) -> tuple[Array, Array]:
        """`words`, with those merged that are one token of the original text, such as the words of a number."""
        starts, ends = self.words
        if not len(starts):
            return starts, ends
        is_separate = self.original_offsets[starts[1:]] > self.original_offsets[ends[:-1] - 1]
        return starts[np.concatenate([[True], is_separate])], ends[np.concatenate([is_separate, [True]])]

    def find_original_ends(self, ends: Array) -> Array:
        """Return the offset in `original_text` at which the letter before each of the indices `ends` ends."""
        offsets = self.original_offsets
        return np.asarray(offsets.take(np.searchsorted(offsets, offsets[ends - 1], side="right"), mode="clip"))

    def get_original_text(self, start: int, end: int) -> str:
        """Return the original text of the letters from the index `start` up to `end`."""
        return self.original_text[self.original_offsets[start] : int(self.find_original_ends(np.array(end)))]

    def create_range_mask(self, start_offsets: Array, end_offsets: Array) -> Array:
        """Return whether each letter lies in a range of `text` from `start_offsets[i]` up to `end_offsets[i]`."""
        starts, ends = np.searchsorted(self.offsets, [start_offsets, end_offsets])
        is_inside = np.zeros(len(self.ids), bool)
        is_inside[concatenate_ranges(starts, ends - starts)] = True
        return is_inside


@dataclass(frozen=True, eq=False)
class Script(Picklable):
    """The letters that a language's spelling and exceptions use.

    Attributes:
        letters: The letters, in NFD. A capital is listed only if the source uses it.
        spelled: The number of leading `letters` that occur in the targets of spelling lines.
        free_marks: The combining marks that are letters themselves.
        case: The lower case of each letter for which the language overrides Unicode's.
    """

    letters: tuple[str, ...]
    spelled: int
    free_marks: str
    case: dict[str, str]

    @cached_property
    def symbols(self) -> SymbolTable:
        """The ids of the letters and of the boundaries."""
        return SymbolTable(self.letters)

    @cached_property
    def boundary_ids(self) -> tuple[Array, Array]:
        """The ids of the word edge and the pause as 0-dimensional arrays, which compare faster than integers do."""
        return np.array(self.symbols.edge, self._id_dtype), np.array(self.symbols.pause, self._id_dtype)

    @cached_property
    def folded(self) -> Array:
        """For each id, the id of its lower case if the script has that, and else itself."""
        ids = self.symbols.ids
        lowercase_ids = [ids.get(fold_letter(letter, self.case), letter_id) for letter, letter_id in ids.items()]
        return downcast_integers([*lowercase_ids, *range(self.symbols.pad, self.symbols.unread + 1)])

    def find_letter_id(self, letter: str) -> int:
        """Return the id of `letter`, or else of its lower case, or else the id of unread text."""
        ids = self.symbols.ids
        return ids.get(letter, ids.get(fold_letter(letter, self.case), self.symbols.unread))

    def can_spell(self, text: str) -> bool:
        """Return whether every letter of `text` occurs in the target of a spelling line."""
        return all(map(self._is_spelled, split_letters(text, self.free_marks)))

    def _is_spelled(self, letter: str) -> bool:
        letter_id = self.find_letter_id(letter)
        return min(letter_id, self.folded.item(letter_id)) < self.spelled

    def classify_separator(self, character: str) -> str | None:
        """Return the default kind of separator of `character`, or None if the spelling uses it as a letter."""
        return None if self._is_spelled(character) else classify_separator(character)

    # Comparing words

    def normalize_text(self, text: str) -> str:
        """Return `text` in NFC, without joiners, and with one form of the hyphen and of the apostrophe."""
        return text if text.isascii() else unicodedata.normalize("NFC", text).translate(self._canonical_characters)

    @cached_property
    def _canonical_characters(self) -> dict[int, str | None]:
        replacements = {**dict.fromkeys(JOINERS), **dict.fromkeys(_HYPHENS, "-"), "’": "'"}
        spelled_letters = self.letters[: self.spelled]
        return {ord(old): new for old, new in replacements.items() if old not in spelled_letters}

    def to_lowercase(self, text: str) -> str:
        """Return the composed `text` in lower case, with the same number of characters."""
        if text.isascii() and not self.case:
            return text.lower()
        return text.translate(self._lowercase_table)

    @cached_property
    def _lowercase_table(self) -> _LowercaseTable:
        return _LowercaseTable(self.case)

    def matches_entry(self, entry: str, text: str) -> bool:
        """Return whether `text` equals `entry`, in which a small letter matches both cases, and a capital itself."""
        entry = self.normalize_text(entry)
        text = self.normalize_text(text)
        if len(entry) != len(text):
            return False
        if entry == text:
            return True
        return all(character in cases for character, *cases in zip(entry, text, self.to_lowercase(text), strict=True))

    # Reading text

    def read(self, text: str) -> Letters:
        """Return the letters of `text`, which starts and ends with a newline."""
        code_points = encode_code_points(text)
        ids = self._character_ids.look_up(code_points)
        offsets = np.arange(len(ids), dtype=np.int32)
        temporary_id = ids.item(ids.argmax()) - self.symbols.unread
        if temporary_id >= _COMPOSITE:
            if temporary_id == _COMPOSITE:
                rows = self._character_rows.look_up(code_points)
            else:
                # Free marks in canonical order do not change the letters around them.
                are_independent = temporary_id == _FREE_MARK and unicodedata.is_normalized("NFD", text)
                rows, offsets = self._read_clusters(code_points, ids, are_independent=are_independent)
            indices = (rows.ravel() != self.symbols.pad).nonzero()[0]
            ids = rows.take(indices)
            offsets = offsets[indices // rows.shape[1]]
        if temporary_id > 0:
            self._resolve_hyphens_and_apostrophes(ids)
        return Letters(self, text, code_points, ids, offsets)

    @cached_property
    def _id_dtype(self) -> np.dtype:
        return np.min_scalar_type(self.symbols.unread + _ATTACHED + 1)

    @cached_property
    def _character_ids(self) -> CodePointTable:
        """The letter id of each character, or a temporary id."""

        def compute_id(character: str) -> int:
            ids = self._get_cluster_ids(character)
            if is_mark(character) and character in self.free_marks and len(ids) == 1:
                return self.symbols.unread + _FREE_MARK
            if is_mark(character) or not ids:
                return self.symbols.unread + _ATTACHED
            return ids[0] if len(ids) == 1 else self.symbols.unread + _COMPOSITE

        return CodePointTable(compute_id, self._id_dtype)

    @cached_property
    def _character_rows(self) -> CodePointTable:
        """The padded letter ids of each character."""
        padding = [self.symbols.pad] * _MAX_DECOMPOSITION_LENGTH
        return CodePointTable(
            lambda character: (self._get_cluster_ids(character) + padding)[: len(padding)],
            self._id_dtype,
            (len(padding),),
        )

    def _read_clusters(self, code_points: Array, character_ids: Array, *, are_independent: bool) -> tuple[Array, Array]:
        """Return padded rows of letter ids `(rows, K)`, and the offset of the cluster that each row belongs to."""
        symbols = self.symbols
        attached = character_ids >= symbols.unread + _FREE_MARK
        indices = attached.nonzero()[0]
        attached[indices[self._is_separator[character_ids[indices - 1]]]] = False
        if are_independent:
            offsets = np.arange(len(attached), dtype=np.int32)
            base_offsets = np.maximum.accumulate(offsets * ~attached)
            if (offsets - base_offsets).max() <= limits.MAX_MARKS_PER_LETTER:
                return self._character_rows.look_up(code_points)[:, :1], base_offsets
        cluster_ids, texts = enumerate_clusters(code_points, attached)
        rows = pad_sequences([self._get_cluster_ids(text) for text in texts.values()], symbols.pad)
        table = np.zeros((max(texts) + 1, rows.shape[1]), self._id_dtype)
        table[list(texts)] = rows
        bases = (~attached).nonzero()[0]
        return table.take(cluster_ids[bases], 0, mode="clip"), bases.astype(np.int32)

    @cached_property
    def _is_separator(self) -> Array:
        """Whether each id, temporary or not, is that of a character which separates words."""
        symbols = self.symbols
        separator_ids = [symbols.edge, symbols.pause, symbols.unread + _HYPHEN, symbols.unread + _APOSTROPHE]
        return np.isin(np.arange(symbols.unread + _ATTACHED + 1), separator_ids)

    @cached_property
    def _cluster_cache(self) -> dict[str, list[int]]:
        return {}

    def _get_cluster_ids(self, cluster: str) -> list[int]:
        ids = self._cluster_cache.get(cluster)
        if ids is None:
            ids = self._compute_cluster_ids(cluster)
            if len(self._cluster_cache) < _MAX_CACHE_SIZE:
                self._cluster_cache[cluster] = ids
        return ids

    def _compute_cluster_ids(self, cluster: str) -> list[int]:
        """Return the letter ids of a character with the marks and joiners after it."""
        symbols = self.symbols
        match self.classify_separator(cluster[0]):
            case "space":
                return [symbols.edge]
            case "pause":
                return [symbols.pause]
            case "hyphen":
                return [symbols.unread + _HYPHEN]
            case "apostrophe":
                return [symbols.unread + _APOSTROPHE]
        if count_marks(cluster) > limits.MAX_MARKS_PER_LETTER:
            return [symbols.unread]
        visible = "".join(character for character in cluster if character not in JOINERS or character in symbols.ids)
        return [self.find_letter_id(letter) for letter in split_letters(visible, self.free_marks)]

    def _resolve_hyphens_and_apostrophes(self, ids: Array) -> None:
        """Update `ids`: between letters, a hyphen is a word edge and an apostrophe a letter; otherwise a pause."""
        symbols = self.symbols
        indices = (ids > symbols.unread).nonzero()[0]
        if not len(indices):
            return
        is_outside_word = self._is_separator[ids[indices - 1]] | self._is_separator[ids[indices + 1]]
        inner_ids = np.where(ids[indices] == symbols.unread + _HYPHEN, symbols.edge, self.find_letter_id("'"))
        ids[indices] = np.where(is_outside_word, symbols.pause, inner_ids)


def count_marks(letter: str) -> int:
    """Return the number of combining marks in `letter`, including those of precomposed characters."""
    return sum(is_mark(part) for character in letter for part in unicodedata.normalize("NFD", character))


class _LowercaseTable(dict[int, str]):
    """A table for `str.translate` that maps each character to one lowercase character."""

    def __init__(self, case: Mapping[str, str]) -> None:
        self._case = case

    def __missing__(self, code_point: int) -> str:
        letter = fold_letter(unicodedata.normalize("NFD", chr(code_point)), self._case)
        self[code_point] = unicodedata.normalize("NFC", letter)[0]
        return self[code_point]
