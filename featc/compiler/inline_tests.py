"""Runs the block `tests:` of a `.feat` file."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from featc.compiler.scopes.phonemes import PhonemeScope
from featc.diagnostics import Diagnostic, DiagnosticCollector
from featc.language import Language
from featc.phonology.prosody import STRESS_BITS, attach_tone, is_combining
from featc.pipeline.derivation import derive_line
from featc.pipeline.transcriber import Options, join_lines
from featc.pipeline.utterance import Utterance
from featc.syntax import tree

# How many variants beyond the expected number a failure message may show.
_EXTRA_VARIANTS = 5

# The symbols of one transcription.
_Form = tuple[str, ...]


@dataclass(frozen=True)
class InlineTest:
    """One line of the block `tests:`.

    Attributes:
        entry: Its source.
        expected: The expected transcription or, if `lists_variants`, all of them.
        lists_variants: Whether its right side is a set of variants.
        options: The options with which its text is transcribed.
    """

    entry: tree.Entry
    expected: list[_Form]
    lists_variants: bool
    options: Options


def resolve_test(entry: tree.Entry, scope: PhonemeScope) -> InlineTest:
    """Resolve `entry` in `scope`. It compares hidden stress and syllable breaks only if its right side has some."""
    symbols = scope.symbols
    match entry.phonemes:
        case [tree.Set(groups=sides)]:
            lists_variants = True
        case _:
            sides = (entry.phonemes,)
            lists_variants = False
    id_sequences = [scope.resolve_transcription(side, allow_boundaries=True) or [] for side in sides]
    used_ids = {symbol for ids in id_sequences for symbol in ids}
    has_stress = any(bits & STRESS_BITS and symbol in used_ids for bits, symbol in symbols.value_ids.items())
    has_breaks = symbols.prosody is not None and symbols.syllable_break in used_ids
    expected = [tuple(symbols.names[symbol] for symbol in ids) for ids in id_sequences]
    return InlineTest(entry, expected, lists_variants, Options(entry.spelled, has_stress or None, has_breaks))


def run_tests(language: Language, tests: Sequence[InlineTest], diagnostics: DiagnosticCollector) -> None:
    """Transcribe `tests` with `language`, and report each failure to `diagnostics`, with its derivation."""
    tests_by_options: dict[Options, list[InlineTest]] = defaultdict(list)
    for test in tests:
        tests_by_options[test.options].append(test)
    for options, batch in tests_by_options.items():
        utterance = language.pipeline.run(join_lines([test.entry.text.text for test in batch]), options, trace=True)
        for index, (test, form) in enumerate(zip(batch, utterance.to_tuples(), strict=True)):
            word = test.entry.text
            if index in utterance.failed:
                span = replace(word.span, column=word.span.column + (1 if word.quoted else 0))
                diagnostics.add(utterance.create_diagnostic(index, span))
                continue
            actual = [form]
            if test.lists_variants:
                actual = language.variants([word.text], len(test.expected) + _EXTRA_VARIANTS, **vars(options))[0]
            if not _matches_expected(language, actual, test):
                message = (
                    f"`{word.text}` gives `{_format_forms(actual, test)}`, not `{_format_forms(test.expected, test)}`"
                )
                hint = "correct the line at which the derivation goes wrong, or the test"
                details = _format_derivation(language, utterance, index)
                diagnostics.add(Diagnostic("test-failed", test.entry.span, message, hint, details=details))


def _matches_expected(language: Language, actual: Sequence[_Form], test: InlineTest) -> bool:
    if set(actual) == set(test.expected):
        return True
    normalize = language.pipeline.normalize_notation
    return set(normalize(actual, test.options)) == set(normalize(test.expected, test.options))


def _format_form(form: _Form) -> str:
    """Return the symbols of `form` with spaces between them, and with each combining tone on its phoneme."""
    symbols: list[str] = []
    for symbol in form:
        symbols.append(attach_tone(symbols.pop(), symbol) if symbols and is_combining(symbol) else symbol)
    return " ".join(symbols) or "∅"


def _format_forms(forms: Iterable[_Form], test: InlineTest) -> str:
    text = ", ".join(map(_format_form, forms))
    return f"{{{text}}}" if test.lists_variants else text


def _format_derivation(language: Language, utterance: Utterance, line_index: int) -> tuple[str, ...]:
    lines = []
    for step in derive_line(utterance, line_index, language.pipeline.get_source_line):
        lines.append(f"{step.rule}: {' '.join(step.form)}")
        lines += [f"    {source}" for source in step.lines if source]
    return tuple(lines)
