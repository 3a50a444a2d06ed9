"""Ranks a model's alternative pronunciations of a word, and combines those of a line's words."""

from collections import defaultdict
from collections.abc import Iterable
from operator import itemgetter

from featc.pipeline.transcriber import Alternative


def rank_alternatives(candidates: Iterable[Alternative], best: tuple[str, ...]) -> list[Alternative]:
    """Return the distinct forms of `candidates` by descending total probability, starting with `best`.

    `best` comes from the narrow search of `transcribe`, and a wider search can rank it lower. It then shares one
    probability, their mean, with the forms above it: the least-squares change that puts it first.
    """
    totals: dict[tuple[str, ...], float] = defaultdict(float)
    for form, probability in candidates:
        totals[form] += probability
    pooled_forms = [best]
    pooled_total = totals.pop(best, 0.0)
    others = []
    for form, probability in sorted(totals.items(), key=itemgetter(1), reverse=True):
        if probability > pooled_total / len(pooled_forms):
            pooled_forms.append(form)
            pooled_total += probability
        elif probability:
            others.append((form, probability))
    mean = min(1.0, pooled_total / len(pooled_forms))
    return [*((form, mean) for form in pooled_forms), *others]


def join_words(words: Iterable[tuple[int, list[Alternative]]], max_count: int) -> list[Alternative]:
    """Return the `max_count` most probable pronunciations of a line.

    Each of `words` is the number of pauses before it and its ranked alternatives. The first result joins the first
    alternatives of all words.
    """
    # Each path also holds the pause count at its last nonempty word, so that a word without phones drops no pause.
    paths: list[tuple[tuple[str, ...], float, int]] = [((), 1.0, 0)]
    for pause_count, alternatives in words:
        extended = []
        for prefix, prefix_probability, last_pause_count in paths:
            separator = "#" if pause_count == last_pause_count else "##"
            boundary = (separator,) if prefix else ()
            for form, probability in alternatives[:max_count]:
                if form:
                    extended.append((prefix + boundary + form, prefix_probability * probability, pause_count))
                else:
                    extended.append((prefix, prefix_probability * probability, last_pause_count))
        paths = sorted(extended, key=itemgetter(1), reverse=True)[:max_count]
    return [(form, probability) for form, probability, _ in paths]
