"""Scores a language or a model on a lexicon, and groups its errors by their cause."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from itertools import batched
from typing import Any, NamedTuple

from rapidfuzz.distance import Levenshtein

from featc import limits
from featc.diagnostics import Diagnostic, make_error
from featc.evaluation.comparison import Form, FormComparator
from featc.evaluation.error_counts import compute_error_rates
from featc.evaluation.mismatches import Mismatch, find_mismatches
from featc.io.data import Data
from featc.io.dictionaries import load_lexicon_table
from featc.io.lexicon import Entry, parse_lexicon, remove_unknown_marks
from featc.ipa.tokenizer import Tokenizer
from featc.pipeline.transcriber import Transcriber, join_lines
from featc.utils.arguments import validate_instance
from featc.utils.display import Displayed

_BATCH_SIZE = 50_000  # words
_MAX_EXAMPLES = 3


@dataclass(frozen=True)
class Mistake:
    """A word whose transcription matches none of its entries.

    Attributes:
        word: The word.
        got: Its transcription.
        expected: The nearest entry.
        errors: Where the two differ.
    """

    word: str
    got: Form
    expected: Form
    errors: tuple[Mismatch, ...]


@dataclass(frozen=True)
class ErrorGroup:
    """The words that are wrong for one reason.

    Attributes:
        where: The source line or the letter context.
        got: The transcribed symbols.
        expected: The reference's symbols.
        words: The number of words.
        examples: The first few of them.
    """

    where: str
    got: str
    expected: str
    words: int
    examples: list[str]


@dataclass(frozen=True)
class Evaluation(Displayed):
    """The result of `evaluate`.

    Attributes:
        words: The number of distinct words.
        wrong: The number of wrong words.
        wer: The word error rate, in percent.
        per: The phone error rate, in percent.
        fer: The feature error rate, in percent. None for a model without a language.
        mistakes: The wrong words.
        failures: Why some words could not be transcribed. They count as wrong.
        kinds: The number of words with wrong `phones` and, of the others, with wrong `stress`, `tone` or
            `syllables`, where those are compared.
    """

    words: int
    wrong: int
    wer: float
    per: float
    fer: float | None
    mistakes: list[Mistake]
    failures: list[Diagnostic]
    kinds: dict[str, int]

    def by_context(self) -> list[ErrorGroup]:
        """Return the errors grouped by their letters and the adjacent letters, the most frequent first."""
        return _group_errors(
            (f"{error.letters} / {error.before} _ {error.after}", error, mistake.word)
            for mistake in self.mistakes
            for error in mistake.errors
        )

    def by_line(self) -> list[ErrorGroup]:
        """Return the errors grouped by source line, the most frequent first. A group shows its commonest error."""
        errors_by_line: dict[str, list[tuple[str, Mismatch, str]]] = defaultdict(list)
        for mistake in self.mistakes:
            for error in mistake.errors:
                if error.line:
                    errors_by_line[error.line].append((error.line, error, mistake.word))
        groups = (
            replace(_group_errors(errors)[0], words=len({word for _, _, word in errors}))
            for errors in errors_by_line.values()
        )
        return sorted(groups, key=lambda group: -group.words)

    def rows(self) -> list[dict[str, str]]:
        """Return a record with the keys `word`, `got` and `expected` for each wrong word."""
        return [
            {"word": mistake.word, "got": " ".join(mistake.got), "expected": " ".join(mistake.expected)}
            for mistake in self.mistakes
        ]

    def as_json(self) -> dict[str, Any]:
        """Return the rates, the groups of errors and the wrong words as JSON data."""
        return {
            **{key: getattr(self, key) for key in ("words", "wrong", "wer", "per", "fer")},
            "kinds": self.kinds,
            "failed": len(self.failures),
            "by_line": list(map(asdict, self.by_line())),
            "by_context": list(map(asdict, self.by_context())),
            "mistakes": [
                {"word": mistake.word, "got": mistake.got, "expected": mistake.expected} for mistake in self.mistakes
            ],
        }


def _group_errors(errors: Iterable[tuple[str, Mismatch, str]]) -> list[ErrorGroup]:
    """Group `(location, mismatch, word)` by the location and the symbols, the largest group first."""
    words_by_key: dict[tuple[str, str, str], dict[str, None]] = defaultdict(dict)
    for location, mismatch, word in errors:
        words_by_key[location, mismatch.got, mismatch.expected][word] = None
    groups = (ErrorGroup(*key, len(words), list(words)[:_MAX_EXAMPLES]) for key, words in words_by_key.items())
    return sorted(groups, key=lambda group: -group.words)


def evaluate(transcriber: Transcriber, lexicon: Data, *, pick: str | None = None, spelled: bool = True) -> Evaluation:
    """Score a language or a model on a lexicon. A word is correct if it matches any of its entries.

    Args:
        transcriber: A language or a pronunciation model.
        lexicon: A file, or rows of a word and its phones.
        pick: The language to select from a file that has several.
        spelled: Whether the words are in the language's spelling. If false, they are underlying forms.

    Returns:
        The error rates and the wrong words.

    Raises:
        FeatError: If the lexicon cannot be read, or a word has more than 1,000 phones.

    Examples:
        >>> featc.evaluate(featc.load("turkish"), [("al", "a l"), ("gel", "ɡ a l")]).wer
        50.0
    """
    validate_instance(transcriber, "transcriber", Transcriber, "a language or a pronunciation model")
    pipeline = transcriber.pipeline
    tokenizer = Tokenizer(is_open=True) if pipeline.composes_segments(spelled=spelled) else pipeline.get_tokenizer()
    entries = parse_lexicon(load_lexicon_table(lexicon), tokenizer, pick)
    return score_entries(transcriber, entries, spelled=spelled)


def score_entries(transcriber: Transcriber, entries: list[Entry], *, spelled: bool = True) -> Evaluation:
    """Score a language or a model on parsed lexicon entries.

    Args:
        transcriber: A language or a pronunciation model.
        entries: The entries, of which a word may have several.
        spelled: As for `evaluate`.

    Returns:
        The error rates and the wrong words.
    """
    pipeline = transcriber.pipeline
    comparator = FormComparator(pipeline, {symbol for entry in entries for symbol in entry.symbols}, spelled=spelled)
    if not pipeline.composes_segments(spelled=spelled):
        entries = remove_unknown_marks(pipeline.get_inventory(), entries)
    entries_by_word: dict[str, list[Entry]] = defaultdict(list)
    for entry in entries:
        _check_length(len(entry.symbols), "entry", entry)
        entries_by_word[entry.word].append(entry)
    results = [
        result
        for words in batched(entries_by_word, _BATCH_SIZE, strict=False)
        for result in _score_words(comparator, words, entries_by_word)
    ]

    forms = list(dict.fromkeys(form for result in results for form in (result.reference, result.hypothesis)))
    sequences, system = comparator.convert_to_segments(forms)
    segment_ids = dict(zip(forms, sequences, strict=True))
    references = [segment_ids[result.reference] for result in results]
    hypotheses = [segment_ids[result.hypothesis] for result in results]
    counts = compute_error_rates(references, hypotheses, system)
    mistakes = [result.mistake for result in results if result.mistake]
    return Evaluation(
        words=len(results),
        wrong=len(mistakes),
        wer=100 * len(mistakes) / len(results),
        per=counts.phone_error_rate,
        fer=counts.feature_error_rate if system else None,
        mistakes=mistakes,
        failures=[result.failure for result in results if result.failure],
        kinds=comparator.count_error_kinds((mistake.got, mistake.expected) for mistake in mistakes),
    )


class _WordResult(NamedTuple):
    """A word's normalized transcription and nearest entry, with its mistake and its failure if it has them."""

    hypothesis: Form
    reference: Form
    mistake: Mistake | None = None
    failure: Diagnostic | None = None


def _score_words(
    comparator: FormComparator, words: Sequence[str], entries_by_word: Mapping[str, list[Entry]]
) -> list[_WordResult]:
    """Transcribe one batch of words, and compare each with its entries."""
    utterance = comparator.pipeline.run(join_lines(words), comparator.options, trace=True)
    transcriptions = utterance.to_tuples()
    for word, transcription in zip(words, transcriptions, strict=True):
        _check_length(len(transcription), "word's transcription", entries_by_word[word][0])
    readings = [list(_list_readings(entries_by_word[word])) for word in words]
    distinct = list(dict.fromkeys([*transcriptions, *(form for forms in readings for form in forms)]))
    normalized = dict(zip(distinct, comparator.normalize_forms(distinct), strict=True))
    hypotheses = [normalized[transcription] for transcription in transcriptions]
    references = _select_references(
        comparator, hypotheses, [[normalized[form] for form in forms] for forms in readings]
    )

    results = []
    for index, (word, hypothesis, reference) in enumerate(zip(words, hypotheses, references, strict=True)):
        has_failed = index in utterance.failed
        if hypothesis == reference and not has_failed:
            results.append(_WordResult(hypothesis, reference))
            continue
        mismatches = tuple(find_mismatches(comparator, utterance, index, reference))
        failure = utterance.create_diagnostic(index, entries_by_word[word][0].word_span) if has_failed else None
        results.append(_WordResult(hypothesis, reference, Mistake(word, hypothesis, reference, mismatches), failure))
    return results


def _list_readings(entries: Iterable[Entry]) -> Iterator[Form]:
    for entry in entries:
        yield entry.symbols
        yield from entry.alternatives


def _select_references(
    comparator: FormComparator, hypotheses: Sequence[Form], candidates: Sequence[list[Form]]
) -> list[Form]:
    """Return for each hypothesis the candidate that equals it, or else the first with the fewest phone errors."""
    references = [
        hypothesis if hypothesis in forms else forms[0]
        for hypothesis, forms in zip(hypotheses, candidates, strict=True)
    ]
    undecided = [index for index, forms in enumerate(candidates) if len(forms) > 1 and hypotheses[index] not in forms]
    if undecided:
        forms = list(dict.fromkeys(form for index in undecided for form in (hypotheses[index], *candidates[index])))
        segment_ids = dict(zip(forms, comparator.convert_to_segments(forms)[0], strict=True))
        for index in undecided:
            hypothesis_ids = segment_ids[hypotheses[index]]
            distances = [Levenshtein.distance(hypothesis_ids, segment_ids[form]) for form in candidates[index]]
            references[index] = candidates[index][distances.index(min(distances))]
    return references


def _check_length(phone_count: int, subject: str, entry: Entry) -> None:
    if phone_count > limits.MAX_WORD_LENGTH:
        message = f"this {subject} has {phone_count:,} phones; the maximum is {limits.MAX_WORD_LENGTH:,}"
        raise make_error("word-too-long", entry.word_span, message, "give one word or utterance a row")
