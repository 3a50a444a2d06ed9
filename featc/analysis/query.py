"""Queries about a system's natural classes and axes."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any

from featc.analysis.class_terms import resolve_class_terms
from featc.analysis.line_pairs import RuleLine, list_rule_lines
from featc.analysis.natural_classes import NaturalClassIndex
from featc.analysis.used_sets import find_used_sets
from featc.diagnostics import DiagnosticCollector, FeatError, Span, make_error, make_unknown_name_diagnostic
from featc.ipa import segments as ipa
from featc.language import Language
from featc.phonology.segment_resolution import add_symbols
from featc.phonology.system import System
from featc.syntax.tree import Word
from featc.utils.arguments import validate_instance, validate_strings
from featc.utils.display import Displayed
from featc.utils.strings import normalize_nfc
lazy from featc.compiler.scopes.features import FeatureResolver  # the compiler is slow to import
lazy from featc.phonology.encoding import Encoding


@dataclass(frozen=True)
class NearClass:
    """A natural class that approximates a set of phonemes.

    Attributes:
        features: The shortest bundle that matches the class.
        adds: The phonemes of the class that are not in the set.
        lacks: The phonemes of the set that are not in the class.
    """

    features: list[str]
    adds: list[str]
    lacks: list[str]


@dataclass(frozen=True)
class Answer(Displayed):
    """The result of `featc.query`. An attribute is None if the query did not ask for it.

    Attributes:
        phonemes: The phonemes that have the queried features, or that the queried classes have.
        natural: Whether the queried phonemes are a natural class.
        descriptions: If they are, the shortest bundles that match them.
        nearest: If they are not, the nearest natural classes.
        redundant: The axes that can be removed, one at a time, without losing a contrast.
        minimal: The smallest sets of axes that distinguish all phonemes.
        complete: False if a search stopped at its limit, so that there may be more or better answers.
        implications: The other features that each feature implies.
    """

    phonemes: list[str] | None = None
    natural: bool | None = None
    descriptions: list[list[str]] | None = None
    nearest: list[NearClass] | None = None
    redundant: list[str] | None = None
    minimal: list[list[str]] | None = None
    complete: bool | None = None
    implications: dict[str, list[str]] | None = None

    def as_json(self) -> dict[str, Any]:
        """Return the attributes that are not None, as `featc query --json` prints them."""
        return {key: value for key, value in asdict(self).items() if value is not None}


def query(
    system: System | Encoding | Language,
    terms: str | Iterable[str] = "",
    *,
    redundant: bool = False,
    minimal: bool = False,
    implications: bool = False,
) -> Answer:
    """Find the phonemes that have some features, or the features that match some phonemes.

    Without `terms` or options, all three options apply.

    Args:
        system: A system, or a language for its first system.
        terms: Features or phonemes, and names of the language's classes, as a list or separated by spaces.
        redundant: Whether to find the axes that can be removed.
        minimal: Whether to find the smallest sets of axes that distinguish all phonemes.
        implications: Whether to find what each feature implies.

    Returns:
        The answers.

    Raises:
        FeatError: If a term is not a feature, a phoneme or a class of phonemes.
        TypeError: If `terms` are not strings.

    Examples:
        >>> turkish = featc.load("turkish")
        >>> featc.query(turkish.system("binary"), "+syllabic -high").phonemes
        ['e', 'ø', 'a', 'o']
        >>> featc.query(turkish, ["p", "t", "k"]).descriptions
        [['stop', 'one']]
        >>> featc.query(turkish.system("binary"), "[V +round]").phonemes
        ['y', 'u', 'ø', 'o']
    """
    index = NaturalClassIndex(system.as_system())
    if not isinstance(terms, str):
        terms = " ".join(validate_strings(terms, "terms", ordered=False))
    is_empty_query = not (terms or redundant or minimal or implications)
    answer = _query_terms(index, normalize_nfc(terms)) if terms else Answer()
    if redundant or is_empty_query:
        answer = replace(answer, redundant=index.find_redundant_axes())
    if minimal or is_empty_query:
        result = index.find_minimal_axes()
        answer = replace(answer, minimal=result.solutions, complete=result.is_complete and answer.complete is not False)
    if implications or is_empty_query:
        answer = replace(answer, implications=index.find_implications())
    return answer


def _query_terms(index: NaturalClassIndex, text: str) -> Answer:
    """Interpret `text` as a bundle of features or as a set of phonemes, and answer accordingly."""
    system = index.system
    terms = _split_terms(text, system)
    features = FeatureResolver(system.axes, DiagnosticCollector())
    classes = resolve_class_terms(text, [term for term in terms if term not in features.meanings], system)
    terms = [term for term in terms if term not in classes]
    if not text.startswith("[") and not any(term in features.meanings for term in terms):
        system, terms = _resolve_segments(system, terms)
        if system is not index.system:
            index = NaturalClassIndex(system)
    unknown_terms = [term for term in terms if term not in system.phonemes]
    is_bracketed = text.startswith("[") and text not in system.phonemes
    if is_bracketed or (unknown_terms and any(term in features.meanings or term[0] in "+-" for term in terms)):
        words = [Word(Span("<arguments>", 1, text.find(term) + 1, len(term), text), term) for term in terms]
        bundle = features.resolve_bundle(words)
        if bundle is None:
            raise FeatError(features.diagnostics.diagnostics)
        phonemes = [name for i, name in enumerate(system.phonemes) if bundle.items() <= system.features(i).items()]
        return Answer([name for name in phonemes if all(name in members for members in classes.values())])
    if unknown_terms or not (terms or classes):
        candidates = [*system.phonemes, *system.classes]
        raise FeatError(
            make_unknown_name_diagnostic(None, "phoneme", term, candidates) for term in unknown_terms or [text]
        )
    if not classes:
        return _query_phonemes(index, terms)
    members = set(terms).union(*classes.values())
    phonemes = [name for name in system.phonemes if name in members]
    return replace(_query_phonemes(index, phonemes), phonemes=phonemes) if phonemes else Answer([])


def _split_terms(text: str, system: System) -> list[str]:
    """Split `text` at whitespace and commas, and drop brackets and braces that are not part of a phoneme."""
    terms = []
    for token in text.split():
        if token in system.phonemes:
            terms.append(token)
        else:
            terms += filter(None, token.strip("[]{},").split(","))
    return terms


def _resolve_segments(system: System, terms: Sequence[str]) -> tuple[System, list[str]]:
    """Return `system` extended by the `terms` that it can compose, and the terms in the system's notation."""
    system, ids, errors = add_symbols(system, terms)
    for term, error in errors.items():
        if system.composing is not None and ipa.parse_segment(term):
            raise make_error("unreadable-segment", None, f"cannot read `{term}`: {error}", "give segments or features")
    return system, [system.phonemes[ids[term]] if term in ids else term for term in terms]


def _query_phonemes(index: NaturalClassIndex, phonemes: Iterable[str]) -> Answer:
    """Return the shortest bundles that match exactly `phonemes` or, if none does, the nearest natural classes."""
    system = index.system
    merged_ids = {system.merged[system.phonemes.index(phoneme)] for phoneme in phonemes}
    mask = index.create_mask(phoneme for i, phoneme in enumerate(system.phonemes) if system.merged[i] in merged_ids)
    if index.is_natural_class(mask):
        bundles = index.find_shortest_bundles(mask)
        return Answer(natural=True, descriptions=bundles.solutions, complete=bundles.is_complete)
    classes = index.find_nearest_classes(mask)
    nearest = [
        NearClass(
            features=index.find_shortest_bundles(members).solutions[0],
            adds=index.list_phonemes(members & ~mask),
            lacks=index.list_phonemes(mask & ~members),
        )
        for members in sorted(classes.solutions, key=lambda members: (members ^ mask).bit_count())
    ]
    return Answer(natural=False, nearest=nearest, complete=classes.is_complete)


@dataclass(frozen=True)
class RuleClass:
    """A set of phonemes that rules use.

    Attributes:
        written: The source text of its first occurrence.
        phonemes: Its members.
        rules: The names of the rules that use it.
        bundles: For each system, the shortest bundle that matches exactly the set, or None if there is none.
        pairs: Each member that one of those rules changes, with the result.
    """

    written: str
    phonemes: list[str]
    rules: list[str]
    bundles: dict[str, list[str] | None]
    pairs: list[list[str]]


@dataclass(frozen=True)
class RuleClasses(Displayed):
    """The result of `featc.rule_classes`.

    Attributes:
        systems: The names of the language's systems.
        sets: The sets of phonemes that the rules use.
        lines: The lines that replace phonemes one by one, each with its `pairs`.
    """

    systems: list[str]
    sets: list[RuleClass]
    lines: list[RuleLine]

    def rows(self) -> list[dict[str, Any]]:
        """Return a row for each set, with the keys `set`, `phonemes`, `rules` and the name of each system."""
        return [
            {"set": item.written, "phonemes": item.phonemes, "rules": item.rules, **item.bundles} for item in self.sets
        ]

    def as_json(self) -> list[dict[str, Any]]:
        """Return the sets, as `featc query --rules --json` prints them."""
        return list(map(asdict, self.sets))


def rule_classes(language: Language) -> RuleClasses:
    r"""Check whether each set of phonemes that the rules use is a natural class in each system.

    Args:
        language: The language.

    Returns:
        The sets, each with its shortest bundle in every system that has one, and the pairs that each line gives.

    Raises:
        TypeError: If `language` is not a `Language`.

    Examples:
        >>> dialect = featc.compile("language x extends turkish\nrule r:\n  {p t k} -> ∅ / _ #")
        >>> featc.rule_classes(dialect).sets[-1].bundles["stachowski"]
        ['stop', 'one']
    """
    validate_instance(language, "language", Language, "a language")
    indexes = {name: NaturalClassIndex(system) for name, system in language.feature_systems.items()}
    lines = list_rule_lines(language)
    pairs_by_rule: dict[str, list[tuple[str, str]]] = defaultdict(list)
    for line in lines:
        pairs_by_rule[line.rule] += line.pairs
    sets = []
    for phoneme_set in find_used_sets(language.rules):
        phonemes = [language.phonemes[phoneme_id] for phoneme_id in phoneme_set.phonemes]
        bundles = {name: _find_exact_bundle(index, phonemes) for name, index in indexes.items()}
        members = set(phonemes)
        pairs = dict.fromkeys(pair for rule in phoneme_set.rules for pair in pairs_by_rule[rule] if pair[0] in members)
        sets.append(RuleClass(phoneme_set.written, phonemes, list(phoneme_set.rules), bundles, list(map(list, pairs))))
    return RuleClasses(list(indexes), sets, lines)


def _find_exact_bundle(index: NaturalClassIndex, phonemes: Iterable[str]) -> list[str] | None:
    mask = index.create_mask(phonemes)
    return index.find_shortest_bundles(mask).solutions[0] if index.is_natural_class(mask) else None
