"""Imports a language of Epitran, and checks the result against Epitran's semantics on generated words.

Epitran rewrites characters, one rule after another, and featc whole letters and phonemes. `epitran_direct.py`
translates to letters and phonemes, which gives the more readable file. If any generated word then differs,
`epitran_cascade.py` translates character by character. Each rule that still differs gets a note.
"""

import os
import random
import re
from collections import Counter
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from featc.authoring.importers.epitran_cascade import is_untransliterated, write_cascade
from featc.authoring.importers.epitran_direct import DirectTranslator
from featc.authoring.importers.epitran_files import (
    EpitranLanguage,
    Rule,
    can_compose,
    find_map,
    read_language,
    read_stripped_characters,
)
from featc.authoring.importers.expressions import EDGE, InexpressibleError, list_shortest_matches, parse_expression
from featc.authoring.source import Draft, SourceBuilder
from featc.diagnostics import Span
from featc.io.data import Data
from featc.ipa import segments as ipa
from featc.phonology.script import is_mark
from featc.pipeline.transcriber import join_lines
from featc.utils.strings import format_names, normalize_nfc, normalize_nfd

_SAMPLE_WORD_COUNT = 12_000
_MAX_FRAGMENTS_PER_WORD = 7
_RULE_TRIGGER_PROBABILITY = 0.15
# From U+0900 (Devanagari) on, a script and its marks share a block of 128 code points.
_BLOCK_SIZE = 128
_FIRST_INDIC_BLOCK = 0x900 // _BLOCK_SIZE


@dataclass(frozen=True)
class _Reference:
    """Epitran's `output` for a generated `word`, and the `rules` that changed the word."""

    word: str
    output: str
    rules: list[Rule]


class _Mismatch(NamedTuple):
    """A `reference` that the import transcribes differently, and a `description` of that transcription."""

    reference: _Reference
    description: str


def import_epitran(data: Data, name: str | None, pick: str | None) -> Draft:
    """Convert an Epitran language.

    Args:
        data: The path of its map, or its code if Epitran is installed.
        name: The language's name, or None for the map's stem.
        pick: Unused, because a map describes one language.

    Returns:
        The draft.

    Raises:
        FeatError: The map cannot be found or read.
    """
    path = find_map(os.fspath(data))  # type: ignore[arg-type]
    builder = SourceBuilder.start_import(name, str(path))
    write_epitran(builder, path)
    return builder.finish()


def write_epitran(builder: SourceBuilder, path: Path) -> None:
    """Write to `builder` the systems, spelling and rules for the map at `path`, and notes on every difference."""
    epitran = read_language(builder, path)
    cascade_builder = replace(builder, lines=list(builder.lines), notes=list(builder.notes), origins={})
    translator = DirectTranslator(builder, epitran)
    translator.write_source()
    words = _generate_words(epitran, translator.alphabet)
    references = [_Reference(word, *epitran.transliterate(word)) for word in words]
    outputs = [reference.output for reference in references]
    mismatches = _find_mismatches(builder, references)
    if mismatches or _find_inexpressible_rules(builder) or _has_spurious_symbols(translator.inventory, outputs):
        write_cascade(cascade_builder, epitran, translator.alphabet, outputs)
        cascade_mismatches = _find_mismatches(cascade_builder, references)
        if len(cascade_mismatches) <= len(mismatches):
            builder.lines = cascade_builder.lines
            builder.notes = cascade_builder.notes
            builder.origins = cascade_builder.origins
            mismatches = cascade_mismatches
    _note_preprocessing(builder, epitran)
    _note_unmapped_marks(builder, epitran, translator.alphabet)
    _note_mismatches(builder, epitran, references, mismatches)


def _has_spurious_symbols(inventory: Collection[str], outputs: Sequence[str]) -> bool:
    """Return whether the direct translation's `inventory` has a symbol that is not a phoneme."""
    # A detached diacritic would be a mark, which has no vector.
    has_detached_diacritic = any(all(map(ipa.is_diacritic, symbol)) for symbol in inventory)
    # A symbol that only passes from one rule to another would be a phoneme without features.
    output_characters = set("".join(outputs))
    return has_detached_diacritic or any(symbol.isupper() and symbol not in output_characters for symbol in inventory)


def _note_preprocessing(builder: SourceBuilder, epitran: EpitranLanguage) -> None:
    """Note the steps that Epitran performs in code, outside its map and rules."""
    if tonal_graphemes := [grapheme for grapheme, text in epitran.mapping.items() if re.search("[˩˨˧˦˥]", text)]:
        message = "tone letters are kept, as Epitran keeps them only with `tones=True`"
        builder.add_note("epitran-tones-kept", epitran.spans[tonal_graphemes[0]], message)
    if any("\u3131" <= grapheme[0] <= "\u318e" for grapheme in epitran.mapping):
        message = "Epitran first turns Hangul syllables into compatibility jamo; featc does not"
        builder.add_note("epitran-jamo-conversion", Span(str(epitran.path)), message)


def _note_unmapped_marks(builder: SourceBuilder, epitran: EpitranLanguage, alphabet: Sequence[str]) -> None:
    """Note the likely marks that the map lacks: those of its script's block, and those that its base map strips."""
    block = Counter(ord(character) // _BLOCK_SIZE for character in alphabet).most_common(1)[0][0] if alphabet else 0
    base_path = epitran.path.with_stem("-".join(epitran.path.stem.split("-")[:2]))
    candidates = set(read_stripped_characters(base_path))
    if block >= _FIRST_INDIC_BLOCK:
        candidates.update(normalize_nfd("".join(map(chr, range(block * _BLOCK_SIZE, (block + 1) * _BLOCK_SIZE)))))
    if missing_marks := sorted(filter(is_mark, candidates.difference(alphabet, epitran.stripped_characters))):
        message = f"Epitran passes on {format_names(['◌' + mark for mark in missing_marks])}, which its map lacks"
        hint = "featc refuses a word with one; add a spelling line for it"
        builder.add_note("epitran-unmapped-marks", Span(str(epitran.path)), message, hint)


def _generate_words(epitran: EpitranLanguage, alphabet: Sequence[str]) -> list[str]:
    """Return random sequences of graphemes, and of texts that trigger the rules before the map, shortest first."""
    graphemes = [grapheme for grapheme in epitran.mapping if grapheme == grapheme.lower()]
    marks = epitran.stripped_characters
    graphemes += [grapheme + mark for grapheme in graphemes for mark in marks if can_compose(grapheme, mark)]
    if not graphemes:
        return []
    triggers = []
    for rule in epitran.pre_rules:
        with suppress(InexpressibleError):
            expression = parse_expression(f"(?:{rule.left})(?:{rule.target})(?:{rule.right})")
            triggers.append([text.replace(EDGE, "") for text in list_shortest_matches(expression, alphabet)] or [""])
    rng = random.Random(0)

    def draw_fragment() -> str:
        return rng.choice(rng.choice(triggers) if triggers and rng.random() < _RULE_TRIGGER_PROBABILITY else graphemes)

    def draw_word() -> str:
        return "".join(draw_fragment() for _ in range(rng.randint(1, _MAX_FRAGMENTS_PER_WORD)))

    words = {draw_word() for _ in range(_SAMPLE_WORD_COUNT)}
    valid_words = [normalize_nfc(word) for word in words if word and not is_mark(word[0])]
    return sorted(valid_words, key=lambda word: (len(word), word))


def _find_inexpressible_rules(builder: SourceBuilder) -> set[Span | None]:
    return {note.span for note in builder.notes if note.code == "inexpressible-rule"}


def _find_mismatches(builder: SourceBuilder, references: Sequence[_Reference]) -> list[_Mismatch]:
    batch = builder.compile().pipeline.run(join_lines([reference.word for reference in references]))
    mismatches = []
    for index, output in enumerate(batch.format_running_text().decode().split("\n")[:-1]):
        reference = references[index]
        if index not in batch.failed:
            if output != normalize_nfc(reference.output):
                mismatches.append(_Mismatch(reference, f"`{output}`"))
        # Where Epitran leaves a letter of the source script in its output, an error is the expected result.
        elif not any(is_untransliterated(character, reference.word) for character in reference.output):
            mismatches.append(_Mismatch(reference, "an error"))
    return mismatches


def _note_mismatches(
    builder: SourceBuilder, epitran: EpitranLanguage, references: Sequence[_Reference], mismatches: Sequence[_Mismatch]
) -> None:
    """Attribute each mismatch to the rule with the highest mismatch rate, and state the overall agreement."""
    map_span = Span(str(epitran.path))
    if mismatches:
        match_count = len(references) - len(mismatches)
        message = f"the import agrees with Epitran on {match_count:,} of {len(references):,} generated words"
        builder.add_note("epitran-agreement", map_span, message, "the other warnings name the rules that differ")
    noted_spans = _find_inexpressible_rules(builder)
    use_counts = Counter(rule.span for reference in references for rule in reference.rules)
    cases = [([rule.span for rule in mismatch.reference.rules], mismatch) for mismatch in mismatches]
    cases = [(spans, mismatch) for spans, mismatch in cases if noted_spans.isdisjoint(spans)]
    while cases:
        mismatch_counts = Counter(span for spans, _ in cases for span in spans)
        worst_span = max(mismatch_counts, key=lambda span: mismatch_counts[span] / use_counts[span], default=None)
        attributed = [mismatch for spans, mismatch in cases if worst_span is None or worst_span in spans]
        reference, description = attributed[0]
        difference = f"`{reference.word}` gives {description}, and `{normalize_nfc(reference.output)}` in Epitran"
        message = f"this does not carry over in full: {difference}"
        hint = f"{len(attributed):,} of {len(references):,} generated words differ so; edit the lines by hand"
        builder.add_note("epitran-mismatch", worst_span or map_span, message, hint)
        cases = [(spans, mismatch) for spans, mismatch in cases if worst_span is not None and worst_span not in spans]
