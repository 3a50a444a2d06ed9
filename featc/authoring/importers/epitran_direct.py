"""Translates an Epitran language into a spelling over whole letters, and rules over whole phonemes."""

import re
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager

from featc.authoring.formatting import align_rows, format_comment, format_letters, format_symbol, format_symbols
from featc.authoring.importers.epitran_files import EpitranLanguage, Rule, can_compose, split_segments
from featc.authoring.importers.expressions import InexpressibleError, consume_text, list_all_matches, parse_expression
from featc.authoring.importers.patterns import format_set, translate_context
from featc.authoring.source import SourceBuilder
from featc.authoring.systems import write_systems
from featc.diagnostics import Span
from featc.ipa import segments as ipa
from featc.phonology.script import is_mark, split_letters
from featc.utils.strings import normalize_nfc, normalize_nfd

_MAX_LINES_PER_RULE = 400
_REGEX_SYNTAX = re.compile(r"\\[pP]\{\w+\}|\\.|\?P<\w+>|\?<?[=!:]|[][()|?*+^$.{}]")
# Surrounds a fragment of a word, so that no word edge matches there.
_PADDING = "\ue000"

# Takes a prefix, a target and a suffix, and returns `old -> new` for their concatenation, or None if it cannot occur.
type _RewriteFormatter = Callable[[str, str, str], str | None]


class DirectTranslator:
    """Writes the map and the rules before it as spelling lines, and the rules after it as rules.

    Attributes:
        alphabet: The decomposed characters that a word may have.
        inventory: The phonemes that the lines so far output, each with the location of the first such line.
    """

    def __init__(self, builder: SourceBuilder, epitran: EpitranLanguage) -> None:
        self._builder = builder
        self._epitran = epitran
        self.inventory: dict[str, Span] = {}
        # Epitran lowercases its input, so only a rule can produce a grapheme with an uppercase letter.
        self._graphemes = [key for key in epitran.mapping if key == key.lower() == epitran.strip_characters(key)]
        mapped_characters = set("".join(self._graphemes))
        target_characters = set("".join(_REGEX_SYNTAX.sub("", rule.target) for rule in epitran.pre_rules))
        target_characters -= set("".join(rule.result for rule in epitran.pre_rules))
        input_characters = {character for character in target_characters if character == character.lower()}
        self.alphabet = sorted(mapped_characters | input_characters)
        # A mark is a separate letter if it starts a grapheme, or if no grapheme has it.
        self._free_marks = set(filter(is_mark, (grapheme[0] for grapheme in self._graphemes)))
        self._free_marks.update(filter(is_mark, input_characters - mapped_characters))
        self._letters = {letter for grapheme in self._graphemes for letter in split_letters(grapheme, self._free_marks)}

    def write_source(self) -> None:
        """Write the systems, the spelling and the rules."""
        spelling_lines = self._translate_spelling()
        rule_lines = [line for rule in self._epitran.post_rules for line in self._translate_post_rule(rule)]
        # Accents alone may stay on their vowels, where Epitran has them.
        has_prosody = any(ipa.is_tone(symbol) or symbol in ipa.STRESS_MARKS for symbol in self.inventory)
        # Rules that rewrite stress marks or tones as symbols need them to stay symbols.
        write_systems(self._builder, self.inventory, syllables=has_prosody and not rule_lines)
        self._builder.add_lines("", "spelling:", *spelling_lines, *rule_lines)

    def _translate_spelling(self) -> list[str]:
        """Return the spelling lines for the preprocessing rules, the map and the stripped characters, in that order."""
        rule_targets = []
        for rule in self._epitran.pre_rules:
            with self._note_failure(rule):
                rule_targets.append((rule, _list_targets(rule, self.alphabet)))
        for _, targets in rule_targets:
            self._letters.update(letter for target in targets for letter in split_letters(target, self._free_marks))
        lines = []
        for rule, targets in rule_targets:
            with self._note_failure(rule):
                lines += self._translate_pre_rule(rule, targets)
        lines += self._translate_map()
        for mark in self._epitran.stripped_characters:
            if not any(can_compose(letter, mark) for letter in self._letters):
                lines.append(f"  {format_letters(mark)} -> ∅")
        return lines

    def _translate_map(self) -> list[str]:
        spans = [self._epitran.spans[grapheme] for grapheme in self._graphemes]
        rows = [
            [self._format_target(grapheme), f"-> {self._format_result(self._epitran.mapping[grapheme], span)}"]
            for grapheme, span in zip(self._graphemes, spans, strict=True)
        ]
        lines = align_rows(rows)
        self._builder.origins |= dict(zip(lines, spans, strict=True))
        return lines

    def _translate_pre_rule(self, rule: Rule, targets: Sequence[str]) -> list[str]:
        """Return spelling lines, whose results have been through the later rules and the map."""
        later_rules = self._epitran.pre_rules[self._epitran.pre_rules.index(rule) + 1 :]

        def format_rewrite(prefix: str, target: str, suffix: str) -> str:
            letters = _PADDING + prefix + rule.result + suffix + _PADDING
            for later_rule in later_rules:
                letters = later_rule.rewrite_word(letters)
            output = self._epitran.apply_map(letters.replace(_PADDING, ""))
            return f"{self._format_target(prefix + target + suffix)} -> {self._format_result(output, rule.span)}"

        symbols = {
            format_letters(normalize_nfc(variant)): letter
            for letter in sorted(self._letters)
            for variant in self._list_accented_variants(letter)
        }
        return self._build_lines(rule, targets, self._graphemes, symbols, format_rewrite)

    def _translate_post_rule(self, rule: Rule) -> list[str]:
        """Return the block for `rule`, or no lines if it matches no phonemes."""
        segments = {normalize_nfd(phoneme): phoneme for phoneme in self.inventory}
        symbols = {format_symbol(phoneme): characters for characters, phoneme in segments.items()}

        def format_rewrite(prefix: str, target: str, suffix: str) -> str | None:
            phonemes = split_segments(prefix + target + suffix)
            if not all(normalize_nfd(phoneme) in segments for phoneme in phonemes):
                return None
            return f"{format_symbols(phonemes)} -> {self._format_result(prefix + rule.result + suffix, rule.span)}"

        with self._note_failure(rule):
            targets = _list_targets(rule, sorted(set("".join(segments))))
            if lines := self._build_lines(rule, targets, segments, symbols, format_rewrite):
                return ["", format_comment(rule.span.text), f"rule post{rule.span.line}:", *lines]
        return []

    def _build_lines(
        self,
        rule: Rule,
        targets: Iterable[str],
        units: Collection[str],
        symbols: dict[str, str],
        format_rewrite: _RewriteFormatter,
    ) -> list[str]:
        """Return a line for each target, and for each extension of it to whole `units`: graphemes or phonemes."""
        left = parse_expression(rule.left, backward=True)
        right = parse_expression(rule.right)
        lines = []
        for target in targets:
            for prefix, suffix in _find_extensions(target, rule.result, units):
                left_remainder = consume_text(left, prefix[::-1])
                right_remainder = consume_text(right, suffix)
                if not left_remainder or not right_remainder:
                    continue
                context = translate_context(left_remainder, right_remainder, symbols)
                if context is not None and (rewrite := format_rewrite(prefix, target, suffix)) and rewrite != "∅ -> ∅":
                    lines.append(f"  {rewrite} {context}".rstrip())
                if len(lines) > _MAX_LINES_PER_RULE:
                    raise InexpressibleError("it has too many forms")
        self._builder.origins |= dict.fromkeys(lines, rule.span)
        return list(dict.fromkeys(lines))

    def _list_accented_variants(self, letter: str) -> list[str]:
        """Return `letter` alone, and with each accent that Epitran strips."""
        return [letter, *(letter + mark for mark in self._epitran.stripped_characters if can_compose(letter, mark))]

    def _format_target(self, text: str) -> str:
        variant_lists = [self._list_accented_variants(letter) for letter in split_letters(text, self._free_marks)]
        if all(len(variants) == 1 for variants in variant_lists):
            return format_letters(normalize_nfc(text)) if text else "∅"
        return " ".join(
            format_set([format_letters(normalize_nfc(variant)) for variant in variants]) for variants in variant_lists
        )

    def _format_result(self, text: str, span: Span) -> str:
        """Return the phonemes of the IPA `text`, and add them to the inventory."""
        phonemes = split_segments(text)
        for phoneme in phonemes:
            self.inventory.setdefault(phoneme, span)
        return format_symbols(phonemes)

    @contextmanager
    def _note_failure(self, rule: Rule) -> Iterator[None]:
        try:
            yield
        except InexpressibleError as reason:
            self._builder.add_inexpressible_note(rule.span, reason)


def _list_targets(rule: Rule, alphabet: Sequence[str]) -> list[str]:
    if rule.is_metathesis:
        raise InexpressibleError("it moves a part of the word")
    return list_all_matches(parse_expression(rule.target), alphabet)


def _find_extensions(target: str, result: str, units: Collection[str]) -> list[tuple[str, str]]:
    """Return each `(prefix, suffix)` that completes a unit which overlaps `target`, or overlaps `result`."""
    prefixes = {""}
    suffixes = {""}
    enclosing_pairs = set()
    for unit in units:
        for middle in (target, result):
            for split in range(1, len(unit)):
                start = unit[:split]
                end = unit[split:]
                if middle and middle.startswith(end):
                    prefixes.add(start)
                if middle and middle.endswith(start):
                    suffixes.add(end)
                if end.startswith(middle) and end != middle:
                    enclosing_pairs.add((start, end.removeprefix(middle)))
        if result and ipa.is_diacritic(result[0]):  # it attaches to the preceding unit
            prefixes.add(unit)
    return sorted(enclosing_pairs | {(prefix, suffix) for prefix in prefixes for suffix in suffixes})
