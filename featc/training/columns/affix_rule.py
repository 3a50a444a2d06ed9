"""A rule that inflects a word like the training words with which it shares its longest suffix and prefix."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from rapidfuzz.distance import Levenshtein

from featc.training.columns.padding import Word


class _Change(NamedTuple):
    """Replaces the first `removed_count` segments of a word by `added`."""

    removed_count: int
    added: Word


_NO_CHANGE = _Change(0, ())


class AffixRule:
    """Learns from `pairs` of an input and its answer, both as segment ids.

    The stem of a pair is the longest run of matches in its Levenshtein alignment. What differs before the stem is its
    prefix change, and what differs after it is its suffix change. A substitution inside the word, as in `sing sang`,
    belongs to the suffix change.
    """

    def __init__(self, pairs: Iterable[tuple[Word, Word]]) -> None:
        prefix_changes = []
        suffix_changes = []
        for word, answer in pairs:
            blocks = Levenshtein.editops(word, answer).as_matching_blocks()
            stem = max(blocks, key=lambda block: block.size)
            if stem.a == stem.b and blocks[0].a == blocks[0].b == 0:
                stem = blocks[0]
            # Without a stem, the whole word is a suffix.
            start, answer_start = (stem.a, stem.b) if stem.size else (0, 0)
            prefix_changes.append((word, _Change(start, answer[:answer_start])))
            suffix = answer[answer_start + stem.size :]
            suffix_changes.append((word[::-1], _Change(len(word) - start - stem.size, suffix[::-1])))
        self._prefixes = _ChangeTrie(prefix_changes)
        self._reversed_suffixes = _ChangeTrie(suffix_changes)

    def inflect_word(self, word: Word) -> Word:
        """Return `word` with the commonest change of its longest known suffix, and that of its longest known prefix."""
        suffix = self._reversed_suffixes.find_change(word[::-1])
        rest = word[: len(word) - suffix.removed_count]
        prefix = self._prefixes.find_change(word, len(rest))
        return prefix.added + rest[prefix.removed_count :] + suffix.added[::-1]


class _ChangeTrie:
    """Maps each prefix of the words in `examples` to the commonest of their changes that lie within that prefix."""

    def __init__(self, examples: Sequence[tuple[Word, _Change]]) -> None:
        # A node is an integer, and the root is 0.
        self._children: dict[tuple[int, int], int] = {}
        counts: dict[int, Counter[_Change]] = defaultdict(Counter)
        for word, change in examples:
            path = [0]
            for segment in word:
                path.append(self._children.setdefault((path[-1], segment), len(self._children) + 1))
            for node in path[change.removed_count :]:
                counts[node][change] += 1
        totals = Counter(change for _, change in examples)
        # Of equally common changes, the one that is commoner among all words wins.
        self._changes = {
            node: max(votes.items(), key=lambda vote: (vote[1], totals[vote[0]]))[0] for node, votes in counts.items()
        }

    def find_change(self, word: Word, max_removed_count: int | None = None) -> _Change:
        """Return the change of the longest known prefix of `word` that removes at most `max_removed_count` segments."""
        node = 0
        change = self._changes.get(node, _NO_CHANGE)
        for segment in word:
            if (node, segment) not in self._children:
                break
            node = self._children[node, segment]
            candidate = self._changes.get(node, change)
            if max_removed_count is None or candidate.removed_count <= max_removed_count:
                change = candidate
        return change
