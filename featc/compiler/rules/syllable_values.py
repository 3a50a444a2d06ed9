"""Passes the stress and tone of a deleted syllable to one that the same target keeps.

A syllable has no fixed length, so the machine cannot read its values at an offset. Instead, a case is split by the
values of its syllables, and each part sets the result as a constant.
"""

from collections.abc import Iterator
from dataclasses import replace
from itertools import product
from math import prod

from featc import limits
from featc.compiler.rules.cases import ExpandedCase, Output
from featc.compiler.scopes.view import ProsodyView
from featc.diagnostics import Span, make_error
from featc.phonology.contours import get_merge_tables
from featc.phonology.prosody import STRESS_BITS, TONE_BITS


def split_by_values(case: ExpandedCase, view: ProsodyView, span: Span) -> Iterator[ExpandedCase]:
    """Split a case so that its kept syllables inherit the stress and tone of the deleted ones.

    Args:
        case: A case with a set of labels for each syllable.
        view: The prosodic properties that its rule sees.
        span: The location of its line, for errors.

    Yields:
        A case for each combination of the values that meet.

    Raises:
        FeatError: If there are too many combinations, or a new contour could belong to either vowel of a nucleus.
    """
    outputs = case.outputs or ()
    kept = [output.source_index for output in outputs]
    if len(kept) in (0, len(case.target)):
        yield case
        return
    # For each syllable, the output that gets its values. Those of a deleted k-th go to the k-th, or else to the last.
    heirs = [kept.index(index) if index in kept else min(index, len(kept) - 1) for index in range(len(case.target))]
    groups = [
        _group_by_value(labels, view) if heirs.count(heir) > 1 else {0: labels}
        for labels, heir in zip(case.target, heirs, strict=True)
    ]
    max_count = limits.MAX_MERGED_VALUES // len(groups)
    if (count := prod(map(len, groups))) > max_count:
        message = (
            f"the deleted and kept syllables of this line have {count:,} combinations of stress and tone; "
            f"the maximum for {len(groups)} syllables is {max_count:,}"
        )
        hint = "narrow them, as in `[σ unstressed]`; or move the kept ones to the context, where they inherit nothing"
        raise make_error("too-many-merged-values", span, message, hint)
    assert view.prosody
    tables = get_merge_tables(view.prosody)
    for values in product(*groups):
        merged = [0] * len(outputs)
        for index, heir in enumerate(heirs):
            table = tables.prefer_right if index in kept else tables.prefer_left
            merged[heir] = int(table[merged[heir], values[index]])
        new_outputs = []
        for output, new_bits in zip(outputs, merged, strict=True):
            old_bits = values[output.source_index or 0]
            changes_tone = (old_bits ^ new_bits) & TONE_BITS & ~output.prosody_mask
            if changes_tone and view.has_vowel_tones and view.prosody.has_combining_tone[old_bits]:
                message = "a deleted syllable's tone would form a contour here, on a nucleus with a tone for each vowel"
                hint = "make the phonemes the target, as in `V C V -> $1`; or move the kept syllable to the context"
                raise make_error("ambiguous-contour-vowel", span, message, hint)
            new_outputs.append(_set_changed_values(output, old_bits, new_bits))
        target = tuple(group[value] for group, value in zip(groups, values, strict=True))
        yield replace(case, target=target, outputs=tuple(new_outputs))


def _group_by_value(labels: frozenset[int], view: ProsodyView) -> dict[int, frozenset[int]]:
    """Return `labels` grouped by the prosody bits of their syllable."""
    annotations = list(view.annotation_ids)
    groups: dict[int, list[int]] = {}
    for label in sorted(labels):
        groups.setdefault(view.get_syllable_bits(annotations[label // view.symbol_count][1]), []).append(label)
    return {bits: frozenset(group) for bits, group in groups.items()}


def _set_changed_values(output: Output, old_bits: int, new_bits: int) -> Output:
    """Return `output` so that it sets each value in which `new_bits` differ from `old_bits`, unless its matrix does."""
    mask = sum(field for field in (STRESS_BITS, TONE_BITS) if (old_bits ^ new_bits) & field & ~output.prosody_mask)
    if not mask:
        return output
    bits = output.prosody_bits | new_bits & mask
    return output._replace(prosody_mask=output.prosody_mask | mask, prosody_bits=bits, clears_syllable=True)
