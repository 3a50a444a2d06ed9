"""Translates an Epitran language into a cascade of rules over single characters.

Each decomposed character is an abstract phoneme, such as `‹a›`, so that rules feed each other and match parts of
segments as they do in Epitran. A final rule joins the characters into phonemes.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial

import regex

from featc.authoring.formatting import align_rows, format_comment, format_letters, format_symbol
from featc.authoring.importers.epitran_files import EpitranLanguage, Rule, split_segments
from featc.authoring.importers.expressions import MATCH_END, InexpressibleError, list_all_matches, parse_expression
from featc.authoring.importers.patterns import Element, Pattern, build_patterns, format_contexts, format_set
from featc.authoring.source import SourceBuilder
from featc.authoring.systems import write_systems
from featc.diagnostics import Span
from featc.ipa.segments import is_diacritic, is_tone
from featc.loader import load_ipa_features
from featc.utils.strings import normalize_nfd

_END_MARKER = "‹end›"
_MAX_LINES_PER_RULE = 1_000  # Thai moves 5 vowels past any of about 90 characters, with a line for each pair
_WILDCARD_REPEAT = regex.compile(r"(?<!\\)\.[*+](?!\?)")
_REPEATED_ALTERNATIVES = regex.compile(r"\(([^][()\\?*+^$.]+)\)(?=[*+])")
_MAX_TARGET_REPEATS = 3
# Greek, Cyrillic and the scripts of Asia and Africa, as opposed to Latin letters and the IPA's diacritics.
_SOURCE_SCRIPT = regex.compile(r"[^\p{Latin}\p{Common}\p{Inherited}]")


def is_untransliterated(character: str, letters: Iterable[str]) -> bool:
    """Return whether `character` is one of the input `letters`, belongs to a non-Latin script and is not IPA."""
    if not _SOURCE_SCRIPT.match(character):
        return False
    return character in normalize_nfd("".join(letters)) and load_ipa_features().find_features(character) is None


def write_cascade(
    builder: SourceBuilder, epitran: EpitranLanguage, letters: Sequence[str], outputs: Sequence[str]
) -> None:
    """Write the systems, spelling and rules of `epitran` to `builder`.

    Args:
        builder: Receives the lines, and a note for each rule that cannot be expressed.
        epitran: The map and its rules.
        letters: The characters that the spelling accepts.
        outputs: Epitran's output for sample words, from which the inventory is derived.
    """
    cascade = _Cascade(builder)
    spelling = [f"  {format_letters(mark)} -> ∅" for mark in epitran.stripped_characters]
    for letter in letters:
        spelling.append(f"  {format_letters(letter)} -> {cascade.format_result(letter)}")
    for rule in epitran.pre_rules:
        cascade.add_rule(rule, f"pre{rule.span.line}")
    cascade.add_map(epitran)
    for rule in epitran.post_rules:
        cascade.add_rule(rule, f"post{rule.span.line}")
    inventory = _build_inventory(epitran, letters, outputs)
    inventory = {
        symbol: span for symbol, span in inventory.items() if cascade.alphabet.issuperset(normalize_nfd(symbol))
    }
    cascade.lines += ["", "% Joins the characters into phonemes. Rules on phonemes go after it.", "rule segments:"]
    cascade.lines += align_rows(
        [[_format_text(normalize_nfd(symbol)), f"-> {format_symbol(symbol)}"] for symbol in inventory]
    )
    write_systems(builder, inventory, syllables=False, abstract=[*map(_get_symbol_name, sorted(cascade.declared))])
    builder.add_lines("", "spelling:", *spelling, *cascade.lines)


def _build_inventory(epitran: EpitranLanguage, letters: Sequence[str], outputs: Sequence[str]) -> dict[str, Span]:
    """Return the output symbols with their source spans. Placeholders that later rules replace are left out."""
    attested = dict.fromkeys(segment for output in outputs for segment in split_segments(output))
    declared = [(output, epitran.spans[grapheme]) for grapheme, output in epitran.mapping.items()]
    declared += [(rule.result, rule.span) for rule in epitran.post_rules]
    inventory: dict[str, Span] = {}
    for output, span in declared:
        for segment in split_segments(output):
            if segment in attested or load_ipa_features().find_features(segment):
                inventory.setdefault(segment, span)
    map_span = Span(str(epitran.path))
    for segment in attested:
        if load_ipa_features().find_features(segment) or is_tone(segment):
            inventory.setdefault(segment, map_span)
    # Sample words also combine diacritics into segments that no language has. Those are split, not listed.
    for segment in attested:
        remainder = normalize_nfd(segment)
        while remainder:
            prefixes = [normalize_nfd(symbol) for symbol in inventory if remainder.startswith(normalize_nfd(symbol))]
            prefix = max(prefixes, key=len, default=remainder[0])
            if not prefixes:
                inventory[prefix] = map_span
            remainder = remainder.removeprefix(prefix)
    return {
        symbol: span
        for symbol, span in inventory.items()
        if not any(is_untransliterated(character, letters) for character in normalize_nfd(symbol))
    }


def _get_symbol_name(character: str) -> str:
    if character == MATCH_END:
        return _END_MARKER
    if not character.isprintable() or character.isspace():
        return f"‹U+{ord(character):04X}›"
    is_combining = is_diacritic(character) and regex.match(r"\p{M}", character)
    return f"‹◌{character}›" if is_combining else f"‹{character}›"


def _format_text(text: str) -> str:
    return " ".join(format_symbol(_get_symbol_name(character)) for character in text)


class _Cascade:
    """`alphabet` holds the characters that can reach the next rule, and `declared` all that any line outputs."""

    def __init__(self, builder: SourceBuilder) -> None:
        self.builder = builder
        self.lines: list[str] = []
        self.alphabet: set[str] = set()
        self.declared: set[str] = set()

    def format_result(self, text: str) -> str:
        """Return the symbols for `text`, and record that its characters can now occur."""
        self.alphabet.update(text)
        self.declared.update(text)
        return _format_text(text)

    def add_map(self, epitran: EpitranLanguage) -> None:
        """Add the map of `epitran` as one rule."""
        graphemes = [grapheme for grapheme in epitran.mapping if self.alphabet.issuperset(grapheme)]
        self.alphabet -= set(graphemes)
        rows = []
        for grapheme in graphemes:
            output = "".join(epitran.mapping[grapheme].split())
            rows.append([_format_text(grapheme), f"-> {self.format_result(output) or '∅'}"])
        self.lines += ["", "rule map:", *align_rows(rows)]

    def add_rule(self, rule: Rule, name: str) -> None:
        """Add `rule`, or else an approximation of it. Anything but an exact translation is noted."""
        try:
            self._translate_rule(rule, name)
        except InexpressibleError as reason:
            try:
                self._translate_rule(_approximate_repeats(rule), name)
            except InexpressibleError:
                self.builder.add_inexpressible_note(rule.span, reason)
            else:
                hint = f"a target repeats at most {_MAX_TARGET_REPEATS} times, and a context repeats single characters"
                self.builder.add_note(
                    "repetition-approximated", rule.span, "the repetition in this rule is approximated", hint
                )

    def _translate_rule(self, rule: Rule, name: str) -> None:
        """Append the rule `name` that is equivalent to `rule`, and a cleanup rule if its matches can overlap."""
        targets = list_all_matches(parse_expression(rule.target), sorted(self.alphabet))
        if not rule.right:
            # An expression takes its first alternative that matches, and a rule the longest target.
            matches = (regex.match(rule.target, target) for target in targets)
            targets = list(dict.fromkeys(match[0] for match in matches if match))
        needs_marker = self._can_overlap(rule, targets)
        lines = self._build_lines(rule, targets, needs_marker=needs_marker)
        if not lines:
            return
        for target in targets:
            self.format_result(rule.rewrite_target(target))
        self.builder.origins |= dict.fromkeys(lines, rule.span)
        self.lines += ["", format_comment(rule.span.text)]
        if needs_marker:
            self.declared.add(MATCH_END)
            self.lines += [f"rule {name} rightward:", *lines, f"rule {name}_cleanup:", f"  {_END_MARKER} -> ∅"]
        else:
            self.lines += [f"rule {name}:", *lines]

    def _can_overlap(self, rule: Rule, targets: Sequence[str]) -> bool:
        """Return whether one match can consume a character that the next needs, before the next match's target.

        A substitution resumes after the right context. The rule then marks that position, and runs `rightward`
        so that its left context stops at the marker.
        """
        if _WILDCARD_REPEAT.search(rule.right):
            return True
        if _WILDCARD_REPEAT.search(rule.left):
            return False  # `_format_exclusion` leaves one match per word
        left_characters = self._find_consumed_characters(rule.left, backward=True)
        return not left_characters.isdisjoint({*"".join(targets), *self._find_consumed_characters(rule.right)})

    def _find_consumed_characters(self, context: str, *, backward: bool = False) -> set[str]:
        symbols = {character: character for character in sorted(self.alphabet)}
        characters: set[str] = set()
        for pattern in build_patterns(parse_expression(context, backward=backward), symbols):
            for element in pattern[: _count_consumed_elements(context, pattern, backward=backward)]:
                characters.update(element.names)
        return characters

    def _build_lines(self, rule: Rule, targets: Sequence[str], *, needs_marker: bool) -> list[str]:
        """Return the rule's lines. The consumed part of the right context joins the target, and is copied."""
        symbols = {character: character for character in sorted(self.alphabet)}
        left_symbols = symbols | ({MATCH_END: MATCH_END} if needs_marker else {})
        format_element = partial(_format_element, universe=list(left_symbols))
        left_patterns = build_patterns(parse_expression(rule.left, backward=True), left_symbols)
        right_patterns = build_patterns(parse_expression(rule.right), symbols)
        exclusion = _format_exclusion(rule, symbols)
        target_characters = set("".join(targets))
        lines = []
        for right in _split_word_edges(right_patterns) if left_patterns else ():
            consumed = right[: _count_consumed_elements(rule.right, right)]
            overlaps_target = any(target_characters.intersection(element.names) for element in consumed)
            if not (needs_marker or overlaps_target or "" in targets):
                consumed = []
            contexts = format_contexts(left_patterns, [right[len(consumed) :]], format_element)
            suffix = exclusion if contexts == "_" else f"/ {contexts} {exclusion}"
            for (prefix, result), endings in _group_targets(rule, targets).items():
                elements = [Element((character,)) for character in prefix]
                elements += [Element(tuple(endings))] if endings else []
                copies = [f"${len(elements) + index + 1}" for index in range(len(consumed))]
                output = " ".join([_format_text(result), *copies, _END_MARKER * needs_marker]).strip()
                target = " ".join(map(format_element, [*elements, *consumed]))
                if target or output:
                    lines.append(f"  {target or '∅'} -> {output or '∅'} {suffix}".rstrip())
        if len(lines) > _MAX_LINES_PER_RULE:
            raise InexpressibleError("it has too many forms")
        return lines


def _approximate_repeats(rule: Rule) -> Rule:
    """Bound the repeats in the target, and in the contexts turn a repeated `(ab|c)` into `[abc]`."""

    def convert_to_class(match: regex.Match[str]) -> str:
        return f"[{regex.escape(match[1].replace('|', ''))}]"

    target = regex.sub(r"(?<!\\)\*", f"{{0,{_MAX_TARGET_REPEATS}}}", rule.target)
    return replace(
        rule,
        target=regex.sub(r"(?<!\\)\+", f"{{1,{_MAX_TARGET_REPEATS}}}", target),
        left=_REPEATED_ALTERNATIVES.sub(convert_to_class, rule.left),
        right=_REPEATED_ALTERNATIVES.sub(convert_to_class, rule.right),
    )


def _group_targets(rule: Rule, targets: Iterable[str]) -> dict[tuple[str, str], list[str]]:
    """Map `(prefix, result)` to the last characters of the targets that share both."""
    groups: dict[tuple[str, str], list[str]] = defaultdict(list)
    for target in targets:
        groups[target[:-1], rule.rewrite_target(target)] += target[-1:]
    return groups


def _split_word_edges(patterns: Iterable[Pattern]) -> list[Pattern]:
    """Give `#` a separate pattern where it shares a set with characters, since a target cannot hold it."""
    split_patterns = []
    for pattern in patterns:
        if pattern and "#" in pattern[-1].names and len(pattern[-1].names) > 1:
            characters = tuple(name for name in pattern[-1].names if name != "#")
            split_patterns += [[*pattern[:-1], Element(characters)], [*pattern[:-1], Element(("#",))]]
        else:
            split_patterns.append(pattern)
    return split_patterns


def _count_consumed_elements(context: str, pattern: Sequence[Element], *, backward: bool = False) -> int:
    """Return how many leading elements of `pattern` the expression `context` consumes.

    A forward count stops at the first repeated element, which a target cannot hold.
    """
    sample = "".join(element.names[0] for element in pattern if not element.is_repeated).removesuffix("#")
    repeat_indices = [index for index, element in enumerate(pattern) if element.is_repeated]
    if backward:
        match = regex.match(f"(?r)(?:{context})", sample[::-1])  # `(?r)` matches from the end
        return len(match[0]) + len(repeat_indices) if match else 0
    match = regex.match(context, sample)
    return min([len(match[0]), *repeat_indices]) if match else 0


def _format_exclusion(rule: Rule, symbols: dict[str, str]) -> str:
    """Return the `unless` clause for a greedy `.*`: in `right` it leaves the first match, in `left` the last."""
    if _WILDCARD_REPEAT.search(rule.right) and "(?=" not in rule.right:
        return f"unless {_END_MARKER} []* _"
    if not _WILDCARD_REPEAT.search(rule.left) or "(?<" in rule.left:
        return ""
    left_suffix = _WILDCARD_REPEAT.split(rule.left)[-1]
    later_matches = build_patterns(parse_expression(f".*{left_suffix}(?:{rule.target})(?:{rule.right})"), symbols)
    if not later_matches:
        return ""
    return "unless " + format_contexts([[]], later_matches, partial(_format_element, universe=list(symbols)))


def _format_element(element: Element, universe: Sequence[str]) -> str:
    """Return the element as a set of symbols, or as the complement within `universe` if that is shorter."""
    members = [_format_text(name) for name in element.names if name != "#"]
    complement = [_format_text(name) for name in universe if name not in element.names]
    if len(complement) < len(members) - 3:
        members = ["!" + format_set(complement) if complement else "[]"]
    if "#" in element.names:
        members.append("#")
    return format_set(members) + "*" * element.is_repeated
