"""Compiles the block `text:` to the rules of text normalization."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

lazy import babel.numbers
lazy from unicode_rbnf import RbnfEngine
lazy from unicode_rbnf.engine import NoRuleForNumberError

from featc.diagnostics import DiagnosticCollector
from featc.phonology.script import Script, classify_separator
from featc.syntax import tree
from featc.text.normalization import TextRules
from featc.text.numbers import Numbers, load_number_engine
from featc.utils.strings import format_names


def compile_text(lines: Sequence[tree.TextLine], script: Script, diagnostics: DiagnosticCollector) -> TextRules:
    """Compile the lines of all blocks `text:`.

    Args:
        lines: The lines, with a parent's first. A later line overrides an earlier one.
        script: The language's letters. A character that the spelling reads is neither replaced nor a joiner.
        diagnostics: Where errors are reported.

    Returns:
        The rules, without the lines that had an error.
    """
    replacements: dict[str, tree.Replacement] = {}
    numbers = None
    letter_names: dict[str, str] = {}
    joiners = []
    allows_foreign = False
    for line in lines:
        if isinstance(line, tree.Replacement):
            _add_replacement(line, replacements, diagnostics)
        elif line.key.text == "foreign":
            allows_foreign = True
        elif line.key.text == "numbers":
            numbers = _read_numbers(line, diagnostics)
        elif line.key.text == "ordinals":
            numbers = _add_ordinals(numbers, line, diagnostics)
        elif line.key.text == "letters":
            letter_names |= _read_letter_names(line, script, diagnostics)
        else:
            joiners += _read_joiners(line, diagnostics)
    expansions = {
        text: " ".join(word.text for word in line.words)
        for text, line in replacements.items()
        if len(text) > 1 or text.isalpha() or not script.can_spell(text)
    }
    unspelled_joiners = "".join(joiner for joiner in joiners if not script.can_spell(joiner))
    return TextRules(expansions, numbers, letter_names, unspelled_joiners, allows_foreign)


def _add_replacement(
    line: tree.Replacement, replacements: dict[str, tree.Replacement], diagnostics: DiagnosticCollector
) -> None:
    text = " ".join(word.text for word in line.strings)
    if not text.strip():
        hint = "write the string before the arrow"
        diagnostics.add_error("empty-replacement", line.span, "this line replaces nothing", hint)
    elif text in replacements and replacements[text].span.file == line.span.file:
        diagnostics.add_duplicate(line.span, "replacement", text, replacements[text].span)
    else:
        replacements[text] = line


def _read_letter_names(line: tree.TextSetting, script: Script, diagnostics: DiagnosticCollector) -> dict[str, str]:
    names = {}
    for pair in line.values:
        if len(pair.key.text) == 1 and pair.value:
            names[script.to_lowercase(pair.key.text)] = pair.value.text
        else:
            message = "`letters` pairs one letter with its name"
            diagnostics.add_error("invalid-letter-name", pair.span, message, 'write `b:be` or `w:"double u"`')
    return names


def _read_joiners(line: tree.TextSetting, diagnostics: DiagnosticCollector) -> list[str]:
    joiners = []
    for pair in line.values:
        if len(pair.key.text) == 1 and not pair.value and classify_separator(pair.key.text) not in (None, "space"):
            joiners.append(pair.key.text)
        else:
            hint = 'write, for example, `joiners - ":"`'
            diagnostics.add_error("invalid-joiner", pair.span, "a joiner is one punctuation mark", hint)
    return joiners


def _read_numbers(line: tree.TextSetting, diagnostics: DiagnosticCollector) -> Numbers | None:
    """Return the settings that the `numbers` line selects, or None after an error."""
    if not 1 <= len(line.values) <= 2 or any(pair.value for pair in line.values):
        message = "`numbers` takes a locale and an optional ruleset"
        diagnostics.add_error("invalid-numbers-setting", line.span, message, "write, for example, `numbers pl`")
        return None
    locale = line.values[0].key.text
    if locale not in RbnfEngine.get_supported_languages():
        diagnostics.add_unknown_name(line.values[0].key.span, "locale", locale, RbnfEngine.get_supported_languages())
        return None
    engine = load_number_engine(locale)
    cardinals = [name for name in engine.rulesets if name.startswith(("spellout-numbering", "spellout-cardinal"))]
    ruleset = line.values[1].key.text if len(line.values) == 2 else engine.format_number(1).text_ruleset
    if ruleset not in cardinals:
        diagnostics.add_unknown_name(line.values[-1].span, "ruleset", ruleset, cardinals)
        return None
    try:
        group_symbol = babel.numbers.get_group_symbol(locale)
        decimal_symbol = babel.numbers.get_decimal_symbol(locale)
    except babel.UnknownLocaleError:  # Use the symbols of the CLDR's root locale.
        group_symbol = ","
        decimal_symbol = "."
    return Numbers(locale, ruleset, group_symbol, decimal_symbol, _find_decimal_word(engine, [ruleset, *cardinals]), {})


def _add_ordinals(numbers: Numbers | None, line: tree.TextSetting, diagnostics: DiagnosticCollector) -> Numbers | None:
    """Return `numbers` with the ruleset that the `ordinals` line pairs with each ending."""
    if numbers is None:
        hint = "put a line such as `numbers en` above it"
        diagnostics.add_error("ordinals-without-locale", line.span, "`ordinals` needs a locale", hint)
        return None
    rulesets = [name for name in load_number_engine(numbers.locale).rulesets if name.startswith("spellout-ordinal")]
    hint = (
        f"pair an ending with one of {format_names(rulesets)}" if rulesets else "the locale has none; remove the line"
    )
    ruleset_by_ending = dict(numbers.ordinals)
    for pair in line.values:
        if pair.value and pair.value.text in rulesets:
            ruleset_by_ending[pair.key.text] = pair.value.text
        else:
            diagnostics.add_error("invalid-ordinal-ruleset", pair.span, "this names no ruleset for ordinals", hint)
    return replace(numbers, ordinals=ruleset_by_ending)


def _find_decimal_word(engine: RbnfEngine, rulesets: Sequence[str]) -> str:
    """Return the word for the decimal point, from the first ruleset that reads 5.5 as "five WORD five", or else ""."""
    for ruleset in rulesets:
        with suppress(NoRuleForNumberError):
            digit = engine.format_number("5", ruleset_names=[ruleset]).text
            fraction = engine.format_number("5.5", ruleset_names=[ruleset]).text
            word = fraction.removeprefix(digit).removesuffix(digit).strip()
            if fraction.startswith(digit) and fraction.endswith(digit) and word.isalpha():
                return str(word)
    return ""
