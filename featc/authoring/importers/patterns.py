"""Translates regular expressions over characters into rule contexts over featc's symbols."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from featc.authoring.importers.expressions import EDGE, MATCHED, Expression, InexpressibleError, consume_text

_MAX_ALTERNATIVES = 60


@dataclass(frozen=True)
class Element:
    """One position of a pattern.

    Attributes:
        names: The symbols that it matches.
        is_repeated: Whether it matches any number of times, instead of once.
    """

    names: tuple[str, ...]
    is_repeated: bool = False


type Pattern = list[Element]


def build_patterns(
    context: Expression, symbols: Mapping[str, str], ancestors: Sequence[Expression] = ()
) -> list[Pattern]:
    """Convert one side of a context to alternative patterns.

    Args:
        context: The expression.
        symbols: Maps each symbol's name to its characters, in the order in which `context` reads them.
        ancestors: The expressions of the enclosing recursive calls, to detect cycles.

    Returns:
        Patterns, from the target outward, of which one matches wherever `context` does.

    Raises:
        InexpressibleError: `context` repeats a sequence of symbols, or needs too many patterns.
    """
    if () in context:
        return [[]]
    if context in ancestors:
        raise InexpressibleError("it repeats a sequence of symbols")
    names_by_remainder: dict[Expression, list[str]] = defaultdict(list)
    for name, characters in symbols.items():
        remainder = consume_text(context, characters)
        if remainder > context:  # as in `.*ab`, where `a` both repeats and starts the suffix
            names_by_remainder[context].append(name)
            remainder -= context
        if remainder:
            names_by_remainder[remainder].append(name)
    if consume_text(context, EDGE) == MATCHED:
        names_by_remainder[MATCHED].append("#")
    repeated_names = names_by_remainder.pop(context, None)
    prefix = [Element(tuple(repeated_names), is_repeated=True)] if repeated_names else []
    patterns = [
        [*prefix, Element(tuple(names)), *suffix]
        for remainder, names in names_by_remainder.items()
        for suffix in build_patterns(remainder, symbols, [*ancestors, context])
    ]
    if len(patterns) > _MAX_ALTERNATIVES:
        raise InexpressibleError("it has too many alternatives")
    return patterns


def format_set(names: Sequence[str]) -> str:
    """Return `names` in braces, or the only name without them."""
    return names[0] if len(names) == 1 else f"{{{' '.join(names)}}}"


def translate_context(left: Expression, right: Expression, symbols: Mapping[str, str]) -> str | None:
    """Translate both sides of a context to source.

    Args:
        left: The left side, parsed backward.
        right: The right side.
        symbols: Maps each symbol's name to its characters.

    Returns:
        `/ left _ right, …`; an empty string if the context always matches; or None if it never does.

    Raises:
        InexpressibleError: As `build_patterns`.
    """
    left_patterns = build_patterns(left, {name: characters[::-1] for name, characters in symbols.items()})
    right_patterns = build_patterns(right, symbols)
    if not left_patterns or not right_patterns:
        return None
    text = format_contexts(
        left_patterns, right_patterns, lambda element: format_set(element.names) + "*" * element.is_repeated
    )
    return "" if text == "_" else f"/ {text}"


def format_contexts(
    left_patterns: Sequence[Pattern], right_patterns: Sequence[Pattern], format_element: Callable[[Element], str]
) -> str:
    """Return `left _ right, …` for every pair of `left_patterns` and `right_patterns`, using `format_element`.

    Raises:
        InexpressibleError: There are too many pairs.
    """
    if len(left_patterns) * len(right_patterns) > _MAX_ALTERNATIVES:
        raise InexpressibleError("it has too many alternatives")
    return ", ".join(
        " ".join([*map(format_element, left[::-1]), "_", *map(format_element, right)])
        for left in left_patterns
        for right in right_patterns
    )
