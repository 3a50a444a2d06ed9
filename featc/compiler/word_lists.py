"""Compiles the exceptions and the lexicon, from the source and from the data files that it names."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import PurePath

import numpy as np

from featc import limits
from featc.compiler.inheritance import Files
from featc.compiler.scopes.phonemes import PhonemeScope
from featc.diagnostics import DiagnosticCollector, FeatError, Span
from featc.io.lexicon import parse_lexicon, remove_unknown_marks
from featc.io.tables import Table
from featc.ipa.segments import STRESS_MARKS
from featc.language import Language
from featc.phonology.script import JOINERS, Script, classify_separator
from featc.pipeline.transcriber import Options
from featc.syntax import tree
from featc.text.word_list import WordList, count_uppercase

_MAX_ENTRY_LENGTH = min(limits.MAX_WORD_LENGTH, 100)


@dataclass(frozen=True)
class WordEntry:
    """A word with its pronunciation.

    Attributes:
        word: Its spelling.
        phonemes: The ids of its symbols.
        span: The location of the word.
        line_id: The id of the source line that a trace shows for it.
        is_from_file: Whether it comes from a data file. There, a repeated word is a variant instead of an error.
    """

    word: str
    phonemes: list[int]
    span: Span
    line_id: int
    is_from_file: bool = False


def collect_exceptions(
    blocks: Sequence[tree.Exceptions], scope: PhonemeScope, files: Files, register_line: Callable[[Span], int]
) -> list[WordEntry]:
    """Read the exceptions of a language.

    Args:
        blocks: Its `exceptions` declarations.
        scope: The scope in which pronunciations are resolved.
        files: Access to the files that `blocks` name.
        register_line: Returns the id of a source line.

    Returns:
        The entries that have no error, in order.
    """
    entries = []
    for block in blocks:
        for line in block.lines:
            phonemes = scope.resolve_transcription(line.phonemes, allow_boundaries=False)
            if not line.spelled:
                message = "an exception needs a spelled word"
                scope.diagnostics.add_error("exception-not-spelled", line.text.span, message, "remove the slashes")
            elif phonemes is not None:
                entries.append(WordEntry(line.text.text, phonemes, line.text.span, register_line(line.span)))
        if block.file:
            entries += _read_entries(block.file, scope, files, register_line(block.span))
    return entries


def collect_lexicon_entries(
    lexicons: Sequence[tree.Lexicon], scope: PhonemeScope, files: Files, register_line: Callable[[Span], int]
) -> list[WordEntry]:
    """Read the entries of `lexicons`. `scope`, `files` and `register_line` are as for `collect_exceptions`."""
    return [entry for node in lexicons for entry in _read_entries(node.file, scope, files, register_line(node.span))]


def _read_entries(name: tree.Word, scope: PhonemeScope, files: Files, line_id: int) -> list[WordEntry]:
    """Return the valid entries of the lexicon file `name`, and add its errors to the diagnostics of `scope`."""
    symbols = scope.symbols
    try:
        rows = parse_lexicon(
            Table.from_bytes(files.read_data(name), str(PurePath(name.span.file).parent / name.text)), symbols.tokenizer
        )
    except FeatError as error:
        scope.diagnostics.add(*error.diagnostics)
        return []
    entries = []
    for row in remove_unknown_marks(symbols.ids, rows):
        try:
            phonemes = symbols.parse_transcription(" ".join(row.symbols), row.phones_span)
            entries.append(WordEntry(row.word, phonemes, row.word_span, line_id, is_from_file=True))
        except FeatError as error:
            scope.diagnostics.add(*error.diagnostics)
    return entries


def strip_separators(entries: Sequence[WordEntry]) -> list[str]:
    """Return the words of `entries` without separators and joiners, so that those do not become letters."""
    characters = {character for entry in entries for character in entry.word}
    deletions = dict.fromkeys(
        ord(character)
        for character in characters
        if character in JOINERS or classify_separator(character) not in (None, "apostrophe")
    )
    return [entry.word.translate(deletions) for entry in entries]


def compile_word_list(entries: Sequence[WordEntry], script: Script, diagnostics: DiagnosticCollector) -> WordList:
    """Check entries, and order them by precedence.

    Args:
        entries: The entries, with a child's before its parent's.
        script: The language's letters.
        diagnostics: Where errors are reported.

    Returns:
        A list in which a child's entry precedes its parent's, and within one file more capitals precede fewer.
    """
    first_entries: dict[str, WordEntry] = {}
    kept = []
    for entry in entries:
        word = script.normalize_text(entry.word)
        first = first_entries.setdefault(word, entry)
        if all(map(script.classify_separator, word)):
            hint = "replace it by words under `text:`"
            diagnostics.add_error("entry-without-letters", entry.span, f"`{entry.word}` has no letter", hint)
        elif max(len(word), len(entry.phonemes)) > _MAX_ENTRY_LENGTH:
            message = f"an entry has at most {_MAX_ENTRY_LENGTH} letters and phonemes"
            diagnostics.add_error("entry-too-long", entry.span, message, "shorten it")
        elif first is entry or (entry.is_from_file and first.span.file == entry.span.file):
            kept.append(entry)
        elif first.span.file == entry.span.file:
            diagnostics.add_duplicate(entry.span, "exception", entry.word, first.span)
    file_ranks = {file: rank for rank, file in enumerate(dict.fromkeys(entry.span.file for entry in kept))}
    kept.sort(key=lambda entry: (file_ranks[entry.span.file], -count_uppercase(entry.word)))
    return WordList.from_rows((entry.word, entry.phonemes, entry.line_id) for entry in kept)


def mark_regular_entries(language: Language) -> Language:
    """Return `language` with only those lexicon entries marked as final that differ from the output of its rules.

    Stress, breaks and other marks are ignored in the comparison if the lexicon has none of them.
    """
    lexicon = language.lexicon
    names = language.symbols.names
    lexicon_forms = [[names[i] for i in lexicon.get_row(row)] for row in range(len(lexicon.lengths))]
    used_symbols = {symbol for form in lexicon_forms for symbol in form}
    options = Options(stress=not used_symbols.isdisjoint(STRESS_MARKS), verbatim=True)
    rule_forms = replace(language, lexicon=WordList.from_rows()).pipeline.run(lexicon.words, options).to_tuples()
    ignored = set(language.symbols.marks) - used_symbols
    normalized_forms = language.pipeline.normalize_notation(lexicon_forms, options)
    is_irregular = [
        lexicon_form != tuple(symbol for symbol in rule_form if symbol not in ignored)
        for lexicon_form, rule_form in zip(normalized_forms, rule_forms, strict=True)
    ]
    # A word that the rules cannot read has an empty form too, so an empty entry never counts as regular.
    return replace(language, lexicon=replace(lexicon, final=np.array(is_irregular) | (lexicon.lengths == 0)))
