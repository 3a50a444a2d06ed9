"""The table of `class` declarations. A class is a macro: its name expands to its definition."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

from featc import limits
from featc.diagnostics import DiagnosticCollector
from featc.syntax import tree


class ClassTable:
    """Expands class names. A class that is cyclic or too large is reported once, and expands to the empty set.

    Attributes:
        declared: The declaration of each class.
        diagnostics: Where errors are reported.
        used: The names that have been looked up so far.
    """

    def __init__(self, declared: Mapping[str, tree.Class], diagnostics: DiagnosticCollector) -> None:
        self.declared = declared
        self.diagnostics = diagnostics
        self.used: set[str] = set()
        self._definitions: dict[str, tree.Element] = {}
        self._measures: dict[str, tuple[int, int]] = {}
        for name in declared:
            self._measure_class(name, ())

    def get_definition(self, element: tree.Element) -> tree.Element | None:
        """Return the definition of the class that `element` names, or None if it names none."""
        if isinstance(element, tree.Word) and not element.quoted and element.text in self.declared:
            self.used.add(element.text)
            return self._definitions.get(element.text, tree.Set(element.span, ()))
        return None

    def expand_class(self, element: tree.Element) -> tree.Element:
        """Replace `element` by its definition for as long as it names a class."""
        while definition := self.get_definition(element):
            element = definition
        return element

    def walk_elements(self, elements: Iterable[tree.Element]) -> Iterator[tree.Element]:
        """Yield `elements` and their descendants, with all class names expanded."""
        for element in tree.walk_elements(elements):
            definition = self.get_definition(element)
            yield from self.walk_elements([definition]) if definition else [element]

    def _measure_class(self, name: str, stack: Sequence[str]) -> tuple[int, int]:
        """Validate a class, and return the size and depth of its expansion. `stack` has the enclosing classes."""
        node = self.declared[name]
        if name in stack:
            message = f"the class `{name}` contains itself"
            self.diagnostics.add_error("class-cycle", node.name.span, message, "list its members")
            return self._measures.setdefault(name, (0, 0))
        if len(stack) > limits.MAX_NESTING_DEPTH:
            return self._measures.setdefault(name, (0, limits.MAX_NESTING_DEPTH))
        if name not in self._measures:
            elements = list(tree.walk_elements([node.element]))
            words = [element.text for element in elements if isinstance(element, tree.Word) and not element.quoted]
            measures = [self._measure_class(word, [*stack, name]) for word in words if word in self.declared]
            size = len(elements) + sum(size for size, _ in measures)
            depth = _compute_depth(node.element) + max((depth for _, depth in measures), default=0)
            if size > limits.MAX_RULE_CASES or depth > limits.MAX_NESTING_DEPTH:
                message = (
                    f"the class `{name}` is too large or too deep; "
                    f"the maximum is {limits.MAX_RULE_CASES:,} elements and {limits.MAX_NESTING_DEPTH} levels"
                )
                self.diagnostics.add_error("class-too-large", node.name.span, message, "list its members")
                size = depth = 0
            elif name not in self._measures:  # Otherwise the recursion has found a cycle through this class.
                self._definitions[name] = node.element
            self._measures.setdefault(name, (size, depth))
        return self._measures[name]


def _compute_depth(element: tree.Element) -> int:
    match element:
        case tree.Set(_, children) | tree.Sequence(_, children) | tree.Optional(_, children):
            return 1 + max(map(_compute_depth, children), default=0)
        case tree.Negation(_, child) | tree.Star(_, child):
            return 1 + _compute_depth(child)
    return int(isinstance(element, tree.Word))
