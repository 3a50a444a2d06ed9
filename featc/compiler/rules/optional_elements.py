"""The optional elements of a target, and the limit on the forms that they give it."""

from collections.abc import Iterable
from math import prod

from featc import limits
from featc.compiler.scopes.scope import Scope
from featc.diagnostics import make_error
from featc.syntax import tree


def unwrap_optional(element: tree.Element) -> tree.Element:
    """Return the content of `element` if it is `( )` around one element, and otherwise `element`."""
    while isinstance(element, tree.Optional) and len(element.elements) == 1:
        element = element.elements[0]
    return element


def has_optional(element: tree.Element, scope: Scope) -> bool:
    """Return whether `element` is or contains `( )`, with the classes of `scope` expanded."""
    return any(isinstance(child, tree.Optional) for child in scope.walk_elements([element]))


def check_form_count(line: tree.Rewrite, scope: Scope) -> None:
    """Check that the optional elements of the target of `line`, in `scope`, do not multiply beyond the limit.

    Raises:
        FeatError: If they do.
    """
    if (count := _count_forms(line.target, scope)) > limits.MAX_TARGET_FORMS:
        message = f"the optional elements give this target {count:,} forms; the maximum is {limits.MAX_TARGET_FORMS:,}"
        hint = "nest them, as in `(C (C))`, or move some to the context"
        raise make_error("too-many-forms", line.span, message, hint)


def _count_forms(elements: Iterable[tree.Element], scope: Scope) -> int:
    """Return the number of ways to include or omit the optional elements of the sequence `elements`."""

    def count_element(element: tree.Element) -> int:
        match scope.classes.expand_class(element):
            case tree.Optional(elements=children):
                return 1 + _count_forms(children, scope)
            case tree.Sequence(elements=children):
                return _count_forms(children, scope)
            case tree.Set(members=members):
                return 1 + sum(count_element(member) - 1 for member in members)
        return 1

    return prod(map(count_element, elements))
