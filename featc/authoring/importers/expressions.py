"""Parses and matches regular expressions over characters, as other tools write them.

A symbol may be several characters, and an expression may stop in the middle of one: `i` matches the start of `iː`.
So matching uses Antimirov's derivatives: what remains of an expression after each character in turn.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cache, lru_cache
from typing import Any

import regex
from lark import Lark, LarkError, Transformer

# The edge of the word, which `^` and `$` match.
EDGE = "\n"
# Ends the previous match of a substitution. No expression matches it, but a look-behind skips it.
MATCH_END = "\ue001"
_MAX_SEARCH_STATES = 3000
_MAX_STRING_LENGTH = 32
_MAX_EXAMPLE_LENGTH = 8

_GRAMMAR = r"""
choice: sequence ("|" sequence)*
sequence: (repeat | _atom)*
repeat: _atom QUANTIFIER
_atom: _OPEN choice ")" | look_around | characters
look_around: LOOK_AROUND choice ")"
LOOK_AROUND: /\(\?<?[=!]/
characters: CLASS | ESCAPE | CHARACTER
_OPEN: /\((\?:|\?P<\w+>|(?!\?))/
QUANTIFIER.2: /([?*+]|\{[0-9](,[0-9]?)?\})\??/
CLASS: /\[\^?\]?(\\.|[^\]\\])*\]/
ESCAPE: /\\(u[0-9a-fA-F]{4}|[pP]\{\w+\}|[^0-9B])/
CHARACTER: /[^\\()|?*+\[]/
"""


class InexpressibleError(Exception):
    """No pattern of featc's is equivalent to an expression. The message gives the reason."""


@dataclass(frozen=True)
class _CharacterClass:
    """One character, given by a literal, an escape or a bracketed class."""

    pattern: str

    def matches(self, character: str) -> bool:
        is_edge = self.pattern in ("^", "$", r"\b")
        if is_edge or character == EDGE:
            return is_edge and character == EDGE
        return character != MATCH_END and regex.fullmatch(self.pattern, character) is not None


@dataclass(frozen=True)
class _Alternation:
    options: tuple[_Branch, ...]


@dataclass(frozen=True)
class _Star:
    body: _Branch


@dataclass(frozen=True)
class _LookAround:
    body: _Branch
    is_negative: bool
    is_backward: bool


@dataclass(frozen=True)
class _Assertion:
    """A look-around in progress: `condition` and `remainder` consume the same characters."""

    condition: Expression
    is_negative: bool
    remainder: Expression


type _Node = _CharacterClass | _Alternation | _Star | _LookAround | _Assertion
type _Branch = tuple[_Node, ...]
# The branches of which one must still match. An empty branch has matched already; an empty set has failed.
type Expression = frozenset[_Branch]
MATCHED: Expression = frozenset([()])


class _BranchBuilder(Transformer[Any, _Branch]):
    """Lark calls the method that has the name of each grammar rule."""

    def characters(self, children: list[str]) -> _Branch:
        try:
            regex.compile(children[0])
        except regex.error:
            raise InexpressibleError(f"`{children[0]}` cannot be read") from None
        return (_CharacterClass(str(children[0])),)

    def look_around(self, children: list[Any]) -> _Branch:
        opening, body = children
        return (_LookAround(body, is_negative="!" in opening, is_backward="<" in opening),)

    def sequence(self, children: list[_Branch]) -> _Branch:
        return tuple(node for child in children for node in child)

    def choice(self, options: list[_Branch]) -> _Branch:
        return options[0] if len(options) == 1 else (_Alternation(tuple(options)),)

    def repeat(self, children: list[Any]) -> _Branch:
        body, quantifier = children
        bounds = {"?": "0,1", "*": "0,", "+": "1,"}.get(quantifier[0]) or quantifier.strip("{}?")
        minimum, maximum = bounds.split(",") if "," in bounds else (bounds, bounds)
        optional_nodes = (_Alternation((body, ())),) * (int(maximum) - int(minimum)) if maximum else (_Star(body),)
        return (*body * int(minimum), *optional_nodes)


@cache
def _get_parser() -> Lark:
    return Lark(_GRAMMAR, start="choice", parser="lalr", transformer=_BranchBuilder())


def parse_expression(text: str, *, backward: bool = False) -> Expression:
    """Parse the regular expression `text`, to be matched from its start or, if `backward`, from its end.

    Raises:
        InexpressibleError: It is invalid, or uses an unsupported construct.
    """
    try:
        branch: Any = _get_parser().parse(text)
    except LarkError:
        raise InexpressibleError("it has a back-reference, or is not a regular expression") from None
    return _compute_closure([_orient_branch(branch, backward=backward)])


def _orient_branch(branch: _Branch, *, backward: bool) -> _Branch:
    """Put the nodes in reading order. A look-around must read in the same direction."""
    nodes: list[_Node] = []
    for node in reversed(branch) if backward else branch:
        if isinstance(node, _LookAround) and node.is_backward != backward:
            raise InexpressibleError("it has a look-around that reads toward the target")
        if isinstance(node, _Alternation):
            nodes.append(_Alternation(tuple(_orient_branch(option, backward=backward) for option in node.options)))
        elif isinstance(node, _Star | _LookAround):
            nodes.append(replace(node, body=_orient_branch(node.body, backward=backward)))
        else:
            nodes.append(node)
    return tuple(nodes)


def _compute_closure(branches: Iterable[_Branch]) -> Expression:
    """Return equivalent branches that are empty, or start with a character class or an assertion."""
    stack = list(branches)
    visited = set()
    closure = set()
    while stack:
        branch = stack.pop()
        if branch in visited:
            continue
        visited.add(branch)
        if not branch or isinstance(branch[0], _CharacterClass | _Assertion):
            closure.add(branch)
        elif isinstance(branch[0], _LookAround):
            condition = _compute_closure([branch[0].body])
            closure |= _resolve_assertion(_Assertion(condition, branch[0].is_negative, _compute_closure([branch[1:]])))
        elif isinstance(branch[0], _Alternation):
            stack += [option + branch[1:] for option in branch[0].options]
        else:
            stack += [branch[1:], branch[0].body + branch]
    return frozenset(closure)


@lru_cache(1 << 16)
def _compute_derivative(expression: Expression, character: str) -> Expression:
    branches: list[_Branch] = []
    for branch in filter(None, expression):
        if isinstance(branch[0], _Assertion):
            branches += _advance_assertion(branch[0], character)
        elif isinstance(branch[0], _CharacterClass) and branch[0].matches(character):
            branches.append(branch[1:])
    return _compute_closure(branches)


def _advance_assertion(assertion: _Assertion, character: str) -> Expression:
    condition = assertion.condition
    if character != MATCH_END:
        condition = consume_text(condition, character)
    if character == EDGE and condition != MATCHED:
        condition = frozenset()  # no input follows that could still satisfy it
    remainder = consume_text(assertion.remainder, character)
    return _resolve_assertion(_Assertion(condition, assertion.is_negative, remainder))


def _resolve_assertion(assertion: _Assertion) -> Expression:
    """Return the remainder if the condition holds, no branch if it fails, and otherwise the pending assertion."""
    is_matched = () in assertion.condition
    if is_matched or not assertion.condition or not assertion.remainder:
        return assertion.remainder if is_matched != assertion.is_negative else frozenset()
    return frozenset([(assertion,)])


def consume_text(context: Expression, text: str) -> Expression:
    """Return what remains of `context` after `text`. That is `MATCHED` as soon as any prefix of `text` matches."""
    for character in text:
        if () in context or not context:
            break
        context = _compute_derivative(context, character)
    return MATCHED if () in context else context


def list_all_matches(expression: Expression, alphabet: Sequence[str]) -> list[str]:
    """Return all strings over `alphabet` that match `expression` as a whole.

    Raises:
        InexpressibleError: There are too many, or `expression` has a look-around.
    """
    matches = []
    queue = [("", expression)]
    for text, remainder in queue:
        if any(branch and isinstance(branch[0], _Assertion) for branch in remainder):
            raise InexpressibleError("its target has a look-around")
        if () in remainder:
            matches.append(text)
        queue += _extend_text(text, remainder, alphabet)
        if len(queue) > _MAX_SEARCH_STATES or len(text) > _MAX_STRING_LENGTH:
            raise InexpressibleError("its target repeats, or has too many forms")
    return matches


def list_shortest_matches(expression: Expression, alphabet: Sequence[str]) -> list[str]:
    """Return some of the shortest strings over `alphabet` and `EDGE` that match `expression`."""
    matches = []
    queue = [("", expression)]
    for text, remainder in queue:
        if () in remainder:
            matches.append(text)
        elif len(queue) < _MAX_SEARCH_STATES and len(text) < _MAX_EXAMPLE_LENGTH:
            queue += _extend_text(text, remainder, [EDGE, *alphabet])
    return matches


def _extend_text(text: str, remainder: Expression, alphabet: Sequence[str]) -> list[tuple[str, Expression]]:
    """Return `text` extended by each character that `remainder` accepts, with what then remains."""
    derivatives = ((character, _compute_derivative(remainder, character)) for character in alphabet)
    return [(text + character, derivative) for character, derivative in derivatives if derivative]
