"""Finds the words that two languages pronounce differently, and the rule that causes each difference."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from itertools import batched
from typing import Any

from featc.diagnostics import FeatError
from featc.io.data import Data
from featc.io.word_lists import read_word_list
from featc.pipeline.derivation import DerivationStep, derive_line
from featc.pipeline.transcriber import Options, Transcriber, join_lines
from featc.utils.arguments import validate_instance
from featc.utils.display import Displayed

_BATCH_SIZE = 50_000
# The fields `rule`, `lines_a` and `lines_b` of a `DifferenceGroup`.
_Cause = tuple[str, tuple[str, ...], tuple[str, ...]]


@dataclass(frozen=True)
class DifferingWord:
    """A word that the two sides pronounce differently.

    Attributes:
        word: The word.
        a: Its phonemes in `a`, or None if `a` cannot transcribe it.
        b: Its phonemes in `b`, or None if `b` cannot transcribe it.
    """

    word: str
    a: tuple[str, ...] | None
    b: tuple[str, ...] | None


@dataclass(frozen=True)
class DifferenceGroup:
    """Words whose derivations diverge at the same source lines.

    Attributes:
        rule: The name of the rule at which they diverge.
        lines_a: The source lines of that rule that only `a` applied.
        lines_b: The source lines of that rule that only `b` applied.
        words: The words.
    """

    rule: str
    lines_a: tuple[str, ...]
    lines_b: tuple[str, ...]
    words: list[DifferingWord]


@dataclass(frozen=True)
class WordDiff(Displayed):
    """The result of `featc.diff_words`.

    Attributes:
        words: The number of distinct words that were compared.
        groups: The words that differ, grouped by cause, the largest group first.
    """

    words: int
    groups: list[DifferenceGroup]

    @property
    def different(self) -> int:
        """The number of words that differ."""
        return sum(len(group.words) for group in self.groups)

    @property
    def differs(self) -> bool:
        """Whether any word differs."""
        return bool(self.groups)

    def rows(self) -> list[dict[str, Any]]:
        """Return a row for each word that differs, with the keys `word`, `a`, `b` and `rule`."""
        return [{**asdict(word), "rule": group.rule} for group in self.groups for word in group.words]

    def as_json(self) -> dict[str, Any]:
        """Return the counts and the groups, as `featc diff --words --json` prints them."""
        return {"words": self.words, "different": self.different, "groups": list(map(asdict, self.groups))}


def diff_words(a: Transcriber, b: Transcriber, words: Data, **options: Any) -> WordDiff:
    """Find the words that two languages or models pronounce differently, grouped by the rule that causes it.

    Args:
        a: A language or a pronunciation model.
        b: The other one.
        words: A list of words, or the path of one.
        **options: The options of `Language.transcribe`, for both sides.

    Returns:
        The words that differ.

    Raises:
        FeatError: If `words` cannot be read, or neither side can transcribe one of them.
        TypeError: If `a` or `b` has the wrong type, or an option is unknown.

    Examples:
        >>> result = featc.diff_words(featc.load("polish"), featc.load("polish_cracow"), ["brat ojca", "kot"])
        >>> [(row["word"], row["rule"]) for row in result.rows()]
        [('brat ojca', 'voicing')]
    """
    validate_instance(a, "a", Transcriber, "a language or a pronunciation model")
    validate_instance(b, "b", Transcriber, "a language or a pronunciation model")
    word_list, get_location = read_word_list(words)
    word_indices = {word: index for index, word in enumerate(word_list)}
    words_by_cause: dict[_Cause, list[DifferingWord]] = defaultdict(list)
    errors = []
    for batch in batched(word_indices, _BATCH_SIZE, strict=False):
        utterance_a, utterance_b = (
            side.pipeline.run(join_lines(batch), Options(**options), trace=True) for side in (a, b)
        )
        pronunciations = zip(batch, utterance_a.to_tuples(), utterance_b.to_tuples(), strict=True)
        for line, (word, phonemes_a, phonemes_b) in enumerate(pronunciations):
            if line in utterance_a.failed and line in utterance_b.failed:
                errors.append(utterance_a.create_diagnostic(line, get_location(word_indices[word])))
            elif line in utterance_a.failed:
                words_by_cause["only b can spell these", (), ()].append(DifferingWord(word, None, phonemes_b))
            elif line in utterance_b.failed:
                words_by_cause["only a can spell these", (), ()].append(DifferingWord(word, phonemes_a, None))
            elif phonemes_a != phonemes_b:
                steps_a = derive_line(utterance_a, line, a.pipeline.get_source_line)
                steps_b = derive_line(utterance_b, line, b.pipeline.get_source_line)
                words_by_cause[_find_cause(steps_a, steps_b)].append(DifferingWord(word, phonemes_a, phonemes_b))
    if errors:
        raise FeatError(errors)
    groups = [DifferenceGroup(*cause, group_words) for cause, group_words in words_by_cause.items()]
    return WordDiff(len(word_indices), sorted(groups, key=lambda group: -len(group.words)))


def _find_cause(steps_a: Sequence[DerivationStep], steps_b: Sequence[DerivationStep]) -> _Cause:
    """Return the rule at which two derivations diverge, after the last form that they have in common."""
    common_forms = {step.form for step in steps_a} & {step.form for step in steps_b}

    def drop_common_prefix(steps: Sequence[DerivationStep]) -> Sequence[DerivationStep]:
        start = max((index + 1 for index, step in enumerate(steps) if step.form in common_forms), default=0)
        return steps[start:]

    suffix_a = drop_common_prefix(steps_a)
    suffix_b = drop_common_prefix(steps_b)
    lines_a = _find_exclusive_lines(suffix_a, suffix_b)
    lines_b = _find_exclusive_lines(suffix_b, suffix_a)
    responsible = [steps for steps, lines in ((suffix_a, lines_a), (suffix_b, lines_b)) if lines]
    rule_names = dict.fromkeys(steps[0].rule for steps in responsible or [suffix_a, suffix_b] if steps)
    return ", ".join(rule_names), lines_a, lines_b


def _find_exclusive_lines(steps: Sequence[DerivationStep], other_steps: Sequence[DerivationStep]) -> tuple[str, ...]:
    """Return the source lines of the first of `steps` whose text none of `other_steps` applied."""
    if not steps:
        return ()
    other_texts = {_strip_location(line) for step in other_steps for line in step.lines}
    return tuple(line for line in steps[0].lines if line and _strip_location(line) not in other_texts)


def _strip_location(source_line: str) -> str:
    return source_line.partition("  ")[2]
