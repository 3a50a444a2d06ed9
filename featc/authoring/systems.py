"""Writes the feature systems for an inventory, with features from the language `ipa`."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import cache

from featc.authoring.charts import format_charts, restrict_axis
from featc.authoring.formatting import format_axis, format_binary_axes, format_name, format_symbol, wrap_words
from featc.authoring.source import SourceBuilder
from featc.authoring.syllables import draft_prosody, is_tone_symbol
from featc.compiler.scopes.dependencies import Dependency
from featc.compiler.systems.borrowing import sanitize_feature_name
from featc.compiler.systems.definitions import check_symbol
from featc.diagnostics import DiagnosticCollector, FeatError, Span, make_error
from featc.ipa.composition import Bundle
from featc.ipa.segments import SEPARATORS, STRESS_MARKS, is_diacritic
from featc.loader import load_ipa_features
from featc.phonology.system import Axis
from featc.syntax.tree import Word
from featc.utils.strings import format_names


@cache
def is_vowel(symbol: str) -> bool:
    """Return whether `symbol` is syllabic according to the language `ipa`."""
    return (load_ipa_features().find_features(_get_phone(symbol)) or {}).get("syllabic") == "+"


def _get_phone(symbol: str) -> str:
    """Return the phone that `symbol` denotes. In CLDF's notation `i/j`, that follows the slash."""
    return symbol.rpartition("/")[2] or symbol


def _is_mark(symbol: str) -> bool:
    """Return whether `symbol` is stress, a separator, a tone number or a detached diacritic, and so has no features.

    A sign such as `@` is a phone in SAMPA, and so never a mark.
    """
    phone = _get_phone(symbol)
    is_prosodic = phone in (*STRESS_MARKS, *SEPARATORS, *"_ꜛꜜ↗↘↑↓") or all(map(is_diacritic, phone))
    return (is_tone_symbol(phone) or is_prosodic) and load_ipa_features().find_features(phone) is None


def _may_be_vowel(symbol: str) -> bool:
    """Return whether `symbol` is a vowel or unknown: `ɿ` or `@` may be the only nucleus for a stress or tone."""
    return is_vowel(symbol) or (not _is_mark(symbol) and load_ipa_features().find_features(_get_phone(symbol)) is None)


def write_systems(
    builder: SourceBuilder,
    inventory: Mapping[str, Span],
    words: Sequence[Sequence[str]] = (),
    *,
    syllables: bool = True,
    abstract: Sequence[str] = (),
) -> list[str]:
    """Write the systems `features` and `binary`, any marks and, for stress or tones, the block `syllables:`.

    Args:
        builder: Receives the lines and notes.
        inventory: The symbols, each with the location that it was read from.
        words: Pronunciations from which to draft the onsets.
        syllables: Whether stress and tones become prosody. Otherwise they stay symbols.
        abstract: The names of intermediate symbols, which only rules match.

    Returns:
        The tones that `syllables:` declares.

    Raises:
        FeatError: A symbol is invalid, or none is a phoneme.
    """
    _check_symbols(inventory)
    prosody = draft_prosody(inventory, _may_be_vowel) if syllables else None
    if prosody:
        inventory = prosody.segments
    marks = list(filter(_is_mark, inventory))
    if marks:
        message = f"these become marks, which have no vectors: {format_names(marks, 30)}"
        builder.add_note("symbols-become-marks", inventory[marks[0]], message)
    phonemes = {symbol: span for symbol, span in inventory.items() if symbol not in marks}
    if not phonemes:
        raise make_error("no-phonemes", None, "there are no phonemes to describe", "list some, between spaces")
    bundles = _look_up_bundles(builder, phonemes)
    unknown_symbols = [symbol for symbol in phonemes if symbol not in bundles]
    _write_feature_system(builder, bundles, unknown_symbols)
    if abstract:
        _write_abstract_symbols(builder, abstract, base=next(iter([*bundles, *unknown_symbols])))
    _write_binary_system(builder, list(bundles), unknown_symbols)
    if marks:
        builder.add_lines("", wrap_words("marks", map(format_symbol, marks)))
    if prosody is None:
        return []
    builder.add_lines("", *prosody.format_block(list(phonemes), words))
    return prosody.tones


def _check_symbols(inventory: Mapping[str, Span]) -> None:
    collector = DiagnosticCollector()
    for symbol, span in inventory.items():
        check_symbol(Word(span, symbol), collector)
    if collector.failed:
        raise FeatError(collector.diagnostics)


def _get_placeholder_feature(symbol: str) -> str:
    """Return the name of the feature that keeps `symbol` distinct although its real features are unknown."""
    return sanitize_feature_name(f"unread-{symbol}")


def _remove_negative_values(bundle: Bundle) -> dict[str, str]:
    return {axis: value for axis, value in bundle.items() if value != "-"}


def _look_up_bundles(builder: SourceBuilder, phonemes: Mapping[str, Span]) -> dict[str, Bundle]:
    """Return distinct features for each phoneme that is valid IPA. Duplicates get a feature `variantN`."""
    bundles: dict[str, Bundle] = {}
    bundle_counts: Counter[frozenset[tuple[str, str]]] = Counter()
    for symbol, span in phonemes.items():
        features = load_ipa_features().find_features(_get_phone(symbol))
        if features is None:
            message = f"`{symbol}` cannot be read as IPA, and gets a placeholder"
            builder.add_note("placeholder-features", span, message, "give it its features")
            continue
        bundle = _remove_negative_values(features)
        key = frozenset(bundle.items())
        bundle_counts[key] += 1
        if bundle_counts[key] > 1:
            message = f"`{symbol}` has the features of another symbol, and is kept apart as a variant"
            builder.add_note("variant-segment", span, message, "merge them if they are one")
            bundle[f"variant{bundle_counts[key]}"] = "+"
        bundles[symbol] = bundle
    return bundles


def _write_feature_system(
    builder: SourceBuilder, bundles: Mapping[str, Bundle], unknown_symbols: Sequence[str]
) -> None:
    """Write the system `features`, with only the binary features that distinguish some phonemes."""
    all_bundles = [*bundles.values(), *({_get_placeholder_feature(symbol): "+"} for symbol in unknown_symbols)]
    axes = load_ipa_features().select_axes(all_bundles)
    binary_names = [
        name
        for name, axis in axes.items()
        if axis.is_signed and (len(all_bundles) == 1 or len({bundle.get(name) for bundle in all_bundles}) > 1)
    ]
    valued_axes = [restrict_axis(axis, bundles.values()) for axis in axes.values() if not axis.is_signed and bundles]
    builder.add_lines(
        "",
        "% The features are those of the language `ipa` that set these phonemes apart.",
        "system features:",
        *map(format_axis, valued_axes),
        *format_binary_axes(binary_names),
    )
    weights = {name: _get_binary_weight(axes[name]) for name in binary_names}
    if weight_items := [f"{format_name(name)}:{weight:g}" for name, weight in weights.items() if weight != 1]:
        builder.add_lines(wrap_words("  weight", weight_items))
    axis_names = [*(axis.name for axis in valued_axes), *binary_names]
    builder.add_lines(*_format_dependencies(load_ipa_features().dependencies, axis_names))
    builder.add_lines(*format_charts(bundles, valued_axes, binary_names))
    if unknown_symbols:
        builder.add_lines("")
    required_values = [axis.values[0] for axis in valued_axes if not axis.has_default]
    for symbol in unknown_symbols:
        values = " ".join([*required_values, f"+{_get_placeholder_feature(symbol)}"])
        builder.add_lines(f"  {format_symbol(symbol)} = [{values}]   % PLACEHOLDER: these are not its features")


def _format_dependencies(dependencies: Iterable[Dependency], axis_names: Collection[str]) -> list[str]:
    """Return a line `dependent` for each trigger of those `dependencies` whose axes are both in `axis_names`."""
    axes_by_trigger: dict[str, list[str]] = defaultdict(list)
    for axis, trigger, sign, frees_copied_value, condition in dependencies:
        assert not condition, "the system `features` of `ipa` has no conditional dependency"
        if axis in axis_names and trigger in axis_names:
            prefix = "α" if frees_copied_value else ""
            axes_by_trigger[sign + format_name(trigger)].append(format_name(prefix + axis))
    return [wrap_words("  dependent", axes, 90) + f" on {trigger}" for trigger, axes in axes_by_trigger.items()]


def _get_binary_weight(axis: Axis) -> float:
    """Return the weight of `axis` as a binary feature, which has twice the range of a privative one."""
    return axis.weight / 2 if axis.kind == "privative" else axis.weight


def _write_abstract_symbols(builder: SourceBuilder, symbols: Sequence[str], base: str) -> None:
    builder.add_lines(
        "",
        "  % Intermediate symbols. They have no vectors, and no rule reads their features.",
        wrap_words("  abstract", map(format_symbol, symbols)),
        *(f"  {format_symbol(symbol)} = {format_symbol(base)}" for symbol in symbols),
    )


def _write_binary_system(builder: SourceBuilder, symbols: Iterable[str], unknown_symbols: Iterable[str]) -> None:
    """Write the system `binary`. Placeholders, variants and symbols such as `i/j` cannot be imported by name."""
    ipa_features = load_ipa_features("binary")
    imported_symbols = []
    explicit_bundles = {symbol: {_get_placeholder_feature(symbol): "+"} for symbol in unknown_symbols}
    bundle_counts: Counter[frozenset[tuple[str, str]]] = Counter()
    for symbol in symbols:
        features = ipa_features.find_features(_get_phone(symbol))
        bundle = _remove_negative_values(features or {})
        key = frozenset(bundle.items())
        bundle_counts[key] += 1
        if features is None:
            explicit_bundles[symbol] = {_get_placeholder_feature(symbol): "+"}
        elif bundle_counts[key] > 1:
            explicit_bundles[symbol] = bundle | {f"variant{bundle_counts[key]}": "+"}
        elif _get_phone(symbol) != symbol:
            explicit_bundles[symbol] = bundle
        else:
            imported_symbols.append(symbol)
    if not imported_symbols:
        return
    imported_axes = ipa_features.select_axes(map(ipa_features.resolve_features, imported_symbols))
    axes = ipa_features.select_axes(explicit_bundles.values())
    extra_axes = [axis for name, axis in axes.items() if name not in imported_axes]
    builder.add_lines(
        "",
        "% The same phonemes in the textbooks' features. It also gets any that are added to the first system.",
        "system binary:",
        wrap_words("  phonemes", map(format_symbol, imported_symbols), 90) + " from ipa:binary",
        *(format_axis(axis) for axis in extra_axes if not axis.is_signed),
        *format_binary_axes([axis.name for axis in extra_axes if axis.is_signed]),
    )
    for symbol, bundle in explicit_bundles.items():
        values = (f"+{axis}" if value == "+" else axes[axis].format_feature(value) for axis, value in bundle.items())
        builder.add_lines(f"  {format_symbol(symbol)} = [{' '.join(values)}]")
