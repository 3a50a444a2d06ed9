"""Reads the files of one of Epitran's languages, and applies them as Epitran does, to check an import against."""

import csv
import importlib.util
import os
import re
import string
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import regex

from featc.authoring.source import SourceBuilder
from featc.diagnostics import FeatError, Span, make_error, make_unknown_name_diagnostic
from featc.io.files import decode_utf8, read_bytes
from featc.io.lines import split_lines
from featc.ipa import segments as ipa
from featc.utils.strings import format_names, normalize_nfc, normalize_nfd


@dataclass(frozen=True)
class Rule:
    """`target -> result / left _ right`, over decomposed characters.

    Attributes:
        span: Its line.
        target: A regular expression for the text to replace.
        result: The replacement.
        left: A regular expression for the left context.
        right: A regular expression for the right context.
    """

    span: Span
    target: str
    result: str
    left: str
    right: str

    @cached_property
    def _pattern(self) -> regex.Pattern[str]:
        return regex.compile(f"(?P<left>{self.left})(?:{self.target})(?P<right>{self.right})")

    def rewrite_word(self, word: str) -> str:
        """Replace all matches in `word`. Contexts are consumed, so two matches cannot share one."""
        return str(self._pattern.sub(lambda match: match["left"] + self._get_result(match) + match["right"], word))

    @property
    def is_metathesis(self) -> bool:
        """Whether the target has the groups `sw1` and `sw2`, which Epitran swaps."""
        return {"sw1", "sw2"}.issubset(self._pattern.groupindex)

    def rewrite_target(self, text: str) -> str:
        """Return the replacement for `text`, which must match `target` as a whole."""
        match = regex.fullmatch(self.target, text)
        assert match
        return self._get_result(match)

    def _get_result(self, match: regex.Match[str]) -> str:
        if self.is_metathesis:
            return (match["sw2"] or "") + (match["sw1"] or "")
        return self.result


@dataclass(frozen=True)
class EpitranLanguage:
    """The stages of an Epitran language.

    Attributes:
        path: The file of the map.
        mapping: The IPA of each grapheme.
        spans: The location of each grapheme.
        stripped_characters: The characters that are removed from a word first.
        pre_rules: The rules before the map.
        post_rules: The rules after the map.
    """

    path: Path
    mapping: dict[str, str]
    spans: dict[str, Span]
    stripped_characters: str
    pre_rules: list[Rule]
    post_rules: list[Rule]

    @cached_property
    def _grapheme_pattern(self) -> re.Pattern[str]:
        return re.compile("|".join(map(re.escape, sorted(self.mapping, key=len, reverse=True))), re.IGNORECASE)

    def apply_map(self, text: str) -> str:
        """Replace the graphemes in `text`, longest first. Characters that the map lacks are kept."""
        return self._grapheme_pattern.sub(lambda match: self.mapping.get(match[0], match[0]), text)

    def strip_characters(self, word: str) -> str:
        """Return `word` without `stripped_characters`."""
        return "".join(character for character in word if character not in self.stripped_characters)

    def transliterate(self, word: str) -> tuple[str, list[Rule]]:
        """Return Epitran's output for `word`, and the rules that changed it."""
        applied_rules: list[Rule] = []

        def apply_rules(rules: Sequence[Rule], text: str) -> str:
            for rule in rules:
                if (output := rule.rewrite_word(text)) != text:
                    applied_rules.append(rule)
                    text = output
            return text

        letters = apply_rules(self.pre_rules, self.strip_characters(normalize_nfd(word.lower())))
        return apply_rules(self.post_rules, self.apply_map(letters)), applied_rules


def split_segments(text: str) -> list[str]:
    """Return the IPA segments in `text`, an output of Epitran, without those that cannot be symbols."""
    segments = (segment for chunk in text.split() for segment in ipa.split_segments(chunk))
    return [segment for segment in segments if segment.isprintable() and segment not in ("#", "∅")]


def can_compose(letter: str, mark: str) -> bool:
    """Return whether Unicode has a single character for `letter` with the combining `mark`."""
    return len(normalize_nfc(letter + mark)) == 1


def find_map(name: str) -> Path:
    """Return the path of a map. `name` is that path, or a language code of the installed Epitran.

    Raises:
        FeatError: Epitran is not installed, or has no such code.
    """
    if Path(name).suffix.lower() == ".csv":
        return Path(name)
    spec = importlib.util.find_spec("epitran")
    if spec is None or spec.origin is None:
        hint = "`pip install epitran`, or give the path of a map's CSV file"
        raise make_error("epitran-not-installed", None, "Epitran is not installed", hint)
    map_paths = {path.stem: path for path in Path(spec.origin).parent.glob("data/map/*.csv")}
    if name not in map_paths:
        raise FeatError([make_unknown_name_diagnostic(None, "Epitran code", name, sorted(map_paths))])
    return map_paths[name]


def read_language(builder: SourceBuilder, path: Path) -> EpitranLanguage:
    """Read `map/CODE.csv`, and any `strip/CODE.csv`, `pre/CODE.txt` and `post/CODE.txt`.

    Args:
        builder: Receives a note for each line that is left out.
        path: The file of the map.

    Returns:
        The language.

    Raises:
        FeatError: A file cannot be read, or the map is empty.
    """
    mapping, spans = _read_map(builder, path)
    # Epitran copies what its map lacks. Some maps of Latin letters rely on that, and list only the other letters.
    characters = set("".join(mapping))
    if characters & set(string.ascii_lowercase) and characters.isdisjoint("aeiou"):
        unmapped_letters = [letter for letter in string.ascii_lowercase if letter not in mapping]
        mapping |= {letter: letter for letter in unmapped_letters}
        spans |= dict.fromkeys(unmapped_letters, Span(str(path)))
        message = f"the map lacks {format_names(unmapped_letters, 26)}, so they stand for themselves"
        builder.add_note("epitran-unmapped-letters", Span(str(path)), message)
    directory = _get_data_directory(path)
    pre_rules = _read_rules(builder, directory / "pre" / f"{path.stem}.txt")
    post_rules = _read_rules(builder, directory / "post" / f"{path.stem}.txt")
    return EpitranLanguage(path, mapping, spans, read_stripped_characters(path), pre_rules, post_rules)


def _read_map(builder: SourceBuilder, path: Path) -> tuple[dict[str, str], dict[str, Span]]:
    """Return the IPA and the location of each grapheme. As in Epitran, the first row is always the header."""
    mapping: dict[str, str] = {}
    spans: dict[str, Span] = {}
    for span, line in list(_read_lines(path))[1:]:
        grapheme, *other_cells = next(csv.reader([line])) or [""]
        if not other_cells or grapheme.split() != [grapheme]:
            if line.strip(", "):
                message = "this row does not pair a grapheme without spaces with its IPA, and is left out"
                builder.add_note("epitran-invalid-row", span, message)
        elif grapheme in mapping:
            message = f"`{grapheme}` is listed again; line {spans[grapheme].line} is kept"
            builder.add_note("duplicate-import-entry", span, message)
        else:
            mapping[grapheme] = other_cells[0]
            spans[grapheme] = span
    if not mapping:
        hint = "give it the columns `Orth,Phon`"
        raise make_error("invalid-epitran-map", Span(str(path)), "this is not an Epitran map", hint)
    return mapping, spans


def read_stripped_characters(map_path: Path) -> str:
    """Return the characters that the language of the map at `map_path` removes from a word first."""
    path = _get_data_directory(map_path) / "strip" / map_path.name
    return "".join(line for _, line in _read_lines(path) if len(line) == 1) if path.is_file() else ""


def _get_data_directory(map_path: Path) -> Path:
    """Return the parent of `map/`. It is relative if `map_path` is, so that messages show paths as they were typed."""
    return Path(os.path.normpath(map_path.parent / os.pardir))


def _read_lines(path: Path) -> Iterator[tuple[Span, str]]:
    for number, text in enumerate(split_lines(decode_utf8(read_bytes(path), str(path))), 1):
        yield Span(str(path), number, 1, len(text), text), normalize_nfd(text)


def _read_rules(builder: SourceBuilder, path: Path) -> list[Rule]:
    """Return the rules of the file at `path`, with macros expanded. A missing file has no rules."""
    if not path.is_file():
        return []
    macros: dict[str, str] = {}

    def expand_macros(text: str) -> str:
        return re.sub(r"::\w+::", lambda match: macros.get(match[0], match[0]), text)

    rules = []
    for span, text in _read_lines(path):
        line = text.strip()
        if not line or line.startswith("%"):
            continue
        if macro := re.match(r"(::\w+::)\s*=\s*(.+)", line):
            macros[macro[1]] = expand_macros(macro[2])
        elif rule := _parse_rule(builder, expand_macros(line), span):
            rules.append(rule)
    return rules


def _parse_rule(builder: SourceBuilder, line: str, span: Span) -> Rule | None:
    """Return the rule on `line`, or None, with a note, if it is invalid."""
    match = re.match(r"(\S+)\s*->\s*(\S+)\s*/\s*(\S*)\s*_\s*(\S*)", line)
    if not match:
        builder.add_note("epitran-invalid-rule", span, "this line is not a rule, and is left out")
        return None
    target, result, left, right = match.groups()
    rule = Rule(span, target.replace("0", ""), result.replace("0", ""), left.replace("#", "^"), right.replace("#", "$"))
    try:
        for expression in (rule.left, rule.target, rule.right):
            regex.compile(expression)
    except regex.error as error:
        builder.add_inexpressible_note(span, f"the expression cannot be read ({error})")
        return None
    return rule
