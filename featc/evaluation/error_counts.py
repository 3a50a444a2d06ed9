"""The phone and feature error rates of sequences of segment ids. Every score in featc is computed here."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from rapidfuzz.distance import Levenshtein

from featc.evaluation.edit_distance import align_pairs, compute_costs
from featc.phonology.system import System
from featc.utils.arrays import Array

# The id in the reference and the id in the hypothesis, with None for a gap.
IdPair = tuple[int | None, int | None]


@dataclass(frozen=True)
class ErrorCounts:
    """The errors of `N` hypotheses against their references.

    Attributes:
        phone_counts: The length of each reference, of shape `(N,)`.
        phone_errors: The Levenshtein distance of each pair, of shape `(N,)`.
        feature_errors: The feature edit distance of each pair, of shape `(N,)`. All 0 without a feature system.
        edit_counts: The frequency of each substitution, deletion and insertion in the alignments by features.
    """

    phone_counts: Array
    phone_errors: Array
    feature_errors: Array
    edit_counts: Counter[IdPair]

    @property
    def phone_error_rate(self) -> float:
        """The phone errors, in percent of the phones of all references."""
        return self._to_percent(self.phone_errors)

    @property
    def feature_error_rate(self) -> float:
        """The feature errors, in percent of the phones of all references."""
        return self._to_percent(self.feature_errors)

    def _to_percent(self, errors: Array) -> float:
        return 100 * float(errors.sum()) / max(1, int(self.phone_counts.sum()))


def compute_error_rates(
    references: Sequence[Sequence[int]],
    hypotheses: Sequence[Sequence[int]],
    system: System | None,
    costs: str = "system",
) -> ErrorCounts:
    """Compare hypotheses with their references.

    A segment includes its stress and tone, so a wrong stress makes its nucleus a wrong phone.

    Args:
        references: The segment ids of each reference.
        hypotheses: The segment ids of each hypothesis.
        system: The system with a row for each segment, or None to count only phone errors. Ids that it merges are
            equal. An id greater than its pad's is a symbol without features, and each edit of it costs 1.
        costs: The kind of feature costs, as for `compute_costs`.

    Returns:
        The counts for each pair, and the rates of all.
    """
    phone_counts = np.array([len(reference) for reference in references], int)
    phone_errors = np.zeros(len(references), int)
    feature_errors = np.zeros(len(references))
    unequal = [index for index, (a, b) in enumerate(zip(references, hypotheses, strict=True)) if a != b]

    # Costs are computed only for the ids that occur, since an inventory may have thousands.
    input_ids = {segment for index in unequal for side in (references, hypotheses) for segment in side[index]}
    merged_ids = dict(enumerate(system.merged[:-1].tolist())) if system else {}
    used_ids = sorted({merged_ids.get(segment, segment) for segment in input_ids})
    ranks = {segment: rank for rank, segment in enumerate(used_ids)}
    indices = {segment: ranks[merged_ids.get(segment, segment)] for segment in input_ids}
    sources = [[indices[segment] for segment in references[index]] for index in unequal]
    targets = [[indices[segment] for segment in hypotheses[index]] for index in unequal]
    phone_errors[unequal] = list(map(Levenshtein.distance, sources, targets, strict=True))

    edit_counts: Counter[IdPair] = Counter()
    if system is not None:
        alignments = align_pairs(compute_costs(system, costs, np.array(used_ids, int)), sources, targets)
        feature_errors[unequal] = [sum(edit.cost for edit in edits) for edits in alignments]
        segment_ids: dict[int | None, int] = dict(enumerate(used_ids))
        edit_counts.update(
            (segment_ids.get(edit.first), segment_ids.get(edit.second))
            for edits in alignments
            for edit in edits
            if edit.first != edit.second
        )
    return ErrorCounts(phone_counts, phone_errors, feature_errors, edit_counts)
