"""Scores a speech recogniser: the error rates of its hypotheses, and the features that it confuses."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from featc import limits
from featc.diagnostics import Span, make_error
from featc.evaluation.error_counts import IdPair, compute_error_rates
from featc.io.data import Data
from featc.io.transcripts import pair_transcripts
from featc.phonology.system import System
from featc.pipeline.encoder import Encoder
from featc.utils.arguments import validate_instance
from featc.utils.arrays import Array
from featc.utils.display import Displayed

_MAX_EXAMPLES = 3


@dataclass(frozen=True)
class LineScore:
    """The errors of one line.

    Attributes:
        line: Its utterance id or line number.
        phones: The length of its reference.
        phone_errors: The Levenshtein distance.
        feature_errors: The feature edit distance.
        per: The phone error rate in percent, or None for an empty reference.
        fer: The feature error rate in percent, or None for an empty reference.
    """

    line: str
    phones: int
    phone_errors: int
    feature_errors: float
    per: float | None
    fer: float | None


@dataclass(frozen=True)
class Confusion:
    """One way in which substituted phones differ from their references.

    Attributes:
        feature: The name of the axis.
        reference: Its value in the reference.
        hypothesis: Its value in the hypothesis.
        count: The number of substitutions.
        examples: The most frequent of them, such as `t → d`.
    """

    feature: str
    reference: str
    hypothesis: str
    count: int
    examples: list[str]


@dataclass(frozen=True)
class ErrorRates(Displayed):
    """The result of `error_rates`. Edits are counted on the alignment that is cheapest by features.

    Attributes:
        phones: The number of phones in all references.
        per: The phone error rate, in percent of `phones`.
        fer: The feature error rate, in percent of `phones`.
        substitutions: The number of substituted phones.
        deletions: The number of reference phones that the hypotheses lack.
        insertions: The number of extra phones in the hypotheses.
        lines: The errors of each line.
        confusions: The confused feature values, the most frequent first.
    """

    phones: int
    per: float
    fer: float
    substitutions: int
    deletions: int
    insertions: int
    lines: list[LineScore]
    confusions: list[Confusion]

    def rows(self) -> list[dict[str, Any]]:
        """Return a record for each line, with the fields of `LineScore`."""
        return [vars(line).copy() for line in self.lines]

    def as_json(self) -> dict[str, Any]:
        """Return all fields as JSON data."""
        return asdict(self)


def error_rates(
    language: Encoder,
    reference: Data,
    hypothesis: Data,
    *,
    system: str | None = None,
    spelled: bool = True,
    stress: bool | None = None,
    costs: str = "system",
    ids: bool | None = None,
) -> ErrorRates:
    """Compare hypotheses with references, line by line.

    Args:
        language: A language, or a pronunciation model over one.
        reference: The correct lines: a file, a list, or a dict by utterance id.
        hypothesis: The lines to score, in the same forms.
        system: The name of the feature system; by default, the language's first.
        spelled: Whether the lines are in the language's spelling. If false, they are transcriptions.
        stress: `True` includes hidden stress, `False` omits all stress, and `None` follows the language.
        costs: `"system"` or `"panphon"`.
        ids: Whether each line starts with an utterance id. By default it is inferred.

    Returns:
        The error rates of all lines and of each, and the confused features.

    Raises:
        FeatError: If the lines cannot be paired or transcribed, if `ids` cannot be inferred, if a line has more than
            1,000 phones, or if the reference has none.

    Examples:
        >>> rates = featc.error_rates(featc.load("ipa"), ["kʰat", "dɔɡ"], ["kʰad", "dɔɡ"], system="binary")
        >>> round(rates.per, 1), [(confusion.feature, confusion.examples) for confusion in rates.confusions]
        (16.7, [('voice', ['t → d'])])
    """
    validate_instance(language, "language", Encoder, "a language or a model from a word list")
    letters = language.encoder.language_pipeline.script.letters
    tone_digits = not spelled or not letters or any(map(str.isdecimal, letters))
    pairs = pair_transcripts(reference, hypothesis, ids=ids, tone_digits=tone_digits)
    lines = [pair.reference for pair in pairs] + [pair.hypothesis for pair in pairs]
    spans = [line.span for line in lines]
    segmented = language.segmented(
        [line.text for line in lines],
        system,
        spelled=spelled,
        stress=stress,
        marks=True,
        get_location=spans.__getitem__,
    )
    lengths = segmented.sequences.lengths
    _check_lengths(lengths, spans)
    sequences = [sequence.tolist() for sequence in np.split(segmented.sequences.flat, np.cumsum(lengths)[:-1])]
    counts = compute_error_rates(sequences[: len(pairs)], sequences[len(pairs) :], segmented.system, costs)

    line_counts = (counts.phone_counts.tolist(), counts.phone_errors.tolist(), counts.feature_errors.tolist())
    deletions = sum(count for (_, second), count in counts.edit_counts.items() if second is None)
    insertions = sum(count for (first, _), count in counts.edit_counts.items() if first is None)
    return ErrorRates(
        phones=int(counts.phone_counts.sum()),
        per=counts.phone_error_rate,
        fer=counts.feature_error_rate,
        substitutions=counts.edit_counts.total() - deletions - insertions,
        deletions=deletions,
        insertions=insertions,
        lines=list(map(_create_line_score, [pair.name for pair in pairs], *line_counts, strict=True)),
        confusions=_count_confusions(segmented.system, counts.edit_counts),
    )


def _check_lengths(lengths: Array, spans: Sequence[Span]) -> None:
    """Check the phone counts of the references, which are followed by those of the hypotheses."""
    if lengths.max() > limits.MAX_WORD_LENGTH:
        message = f"this line has {lengths.max():,} phones; the maximum is {limits.MAX_WORD_LENGTH:,}"
        raise make_error("word-too-long", spans[int(lengths.argmax())], message, "give one utterance a line")
    if not lengths[: len(lengths) // 2].any():
        raise make_error(
            "empty-reference", spans[0], "the reference has no phones", "give a transcription on each line"
        )


def _create_line_score(name: str, phone_count: int, phone_errors: int, feature_errors: float) -> LineScore:
    phone_error_rate = 100 * phone_errors / phone_count if phone_count else None
    feature_error_rate = 100 * feature_errors / phone_count if phone_count else None
    return LineScore(name, phone_count, phone_errors, feature_errors, phone_error_rate, feature_error_rate)


def _count_confusions(system: System, edit_counts: Mapping[IdPair, int]) -> list[Confusion]:
    """Count the substitutions in `edit_counts` by axis and pair of values, most frequent first."""
    examples: dict[tuple[str, str, str], Counter[str]] = defaultdict(Counter)
    for (reference_id, hypothesis_id), count in edit_counts.items():
        # Gaps and marks have no features.
        if reference_id is None or hypothesis_id is None or max(reference_id, hypothesis_id) >= system.pad_id:
            continue
        example = f"{system.phonemes[reference_id]} → {system.phonemes[hypothesis_id]}"
        hypothesis_features = system.features(hypothesis_id)
        for axis, reference_value in system.features(reference_id).items():
            if reference_value != hypothesis_features[axis]:
                examples[axis, reference_value, hypothesis_features[axis]][example] += count
    confusions = (
        Confusion(*key, counts.total(), [example for example, _ in counts.most_common(_MAX_EXAMPLES)])
        for key, counts in examples.items()
    )
    return sorted(confusions, key=lambda confusion: -confusion.count)
