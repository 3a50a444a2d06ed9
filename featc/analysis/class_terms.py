"""Resolves the names of a language's classes among the terms of a query."""

import re
from collections.abc import Iterable

from featc.diagnostics import make_error
from featc.phonology.system import System


def resolve_class_terms(text: str, terms: Iterable[str], system: System) -> dict[str, frozenset[str]]:
    """Find the terms that name a class, or its complement after `!`.

    Args:
        text: The whole query.
        terms: Its terms that are not features.
        system: The system that is queried. A phoneme takes precedence over a class of the same name.

    Returns:
        The phonemes of each such term.

    Raises:
        FeatError: If a class has other members than phonemes, or `text` has a class and several brackets.
    """
    members_by_term = {}
    for term in terms:
        name = term.removeprefix("!")
        if term in system.phonemes or name not in system.classes:
            continue
        members = system.classes[name]
        if members is None:
            message = f"the class `{name}` has letters, sequences, boundaries or prosody, which a query cannot match"
            raise make_error("class-not-phonemes", None, message, "name a class of single phonemes")
        members_by_term[term] = frozenset(members if name == term else set(system.phonemes).difference(members))
    if members_by_term and re.search(r"[\[{]", text.lstrip()[1:]):
        hint = "write one matrix, such as `[V +high]`, or one list, such as `V j w`"
        raise make_error("nested-query", None, "a query with a class cannot have inner brackets", hint)
    return members_by_term
