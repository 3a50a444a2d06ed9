"""Collects the sets of phonemes that a language's rules refer to."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from featc.runtime.machine import Machine


class UsedSet(NamedTuple):
    """A set of phonemes that rules refer to.

    Attributes:
        written: The source text of its first use.
        phonemes: The phoneme ids.
        rules: The names of the rules that use it.
    """

    written: str
    phonemes: tuple[int, ...]
    rules: list[str]


def find_used_sets(rules: Iterable[Machine]) -> list[UsedSet]:
    """Return each distinct set of phonemes that `rules` use, in the order of first use."""
    used_sets: dict[tuple[int, ...], UsedSet] = {}
    for rule in rules:
        packed_masks = () if rule.sets is None else rule.sets
        for source_text, packed_mask in zip(rule.set_names, packed_masks, strict=True):
            phonemes = tuple(np.flatnonzero(np.unpackbits(packed_mask)).tolist())
            used_sets.setdefault(phonemes, UsedSet(source_text, phonemes, [])).rules.append(rule.name)
    return list(used_sets.values())
