"""Finds the known name that a misspelled or confusable one was meant to be."""

from collections.abc import Iterable

lazy from rapidfuzz import distance, process

# The first character of each group represents all that are easily typed or pasted instead of it.
_CONFUSABLES = "gɡ :ː꞉ ∅Øø⌀ 'ʼˈ’′ ,ˌ ɛεԑ əәǝ ?ʔɁ !ǃ |ǀ ɣγ ɸφ βꞵ ɑα ɪı -−– aа eе oоο pр cс xхχ yу iі jј"
_SKELETON_TABLE: dict[int, str | None] = {
    **{ord(character): group[0] for group in _CONFUSABLES.split() for character in group},
    **dict.fromkeys(map(ord, "\u035c\u0361")),
    **dict(zip(map(ord, "ʦʣʧʤʨʥ"), ["ts", "dz", "tʃ", "dʒ", "tɕ", "dʑ"], strict=True)),
}
_MIN_SIMILARITY = 0.59


def find_confusable(name: str, candidates: Iterable[str]) -> str | None:
    """Return one of `candidates` that looks like `name` but differs from it, such as `ɡ` for `g`, or None."""
    pairs = find_confusable_pairs([name], (candidate for candidate in candidates if candidate != name))
    return pairs[0][1] if pairs else None


def find_confusable_pairs(names: Iterable[str], candidates: Iterable[str]) -> list[tuple[str, str]]:
    """Return `(name, candidate)` for each of `names` that looks like one of `candidates`."""
    by_skeleton = {candidate.translate(_SKELETON_TABLE): candidate for candidate in candidates}
    return [(name, match) for name in names if (match := by_skeleton.get(name.translate(_SKELETON_TABLE)))]


def find_closest_name(name: str, candidates: Iterable[str]) -> str | None:
    """Return the one of `candidates` with the smallest edit distance from `name`, or None if none is similar."""
    scorer = distance.OSA.normalized_similarity
    match = process.extractOne(name, list(candidates), scorer=scorer, processor=str.lower, score_cutoff=_MIN_SIMILARITY)
    return match[0] if match else None
