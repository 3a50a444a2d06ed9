"""Finds the smallest sets that satisfy a family of constraints (minimum hitting sets), by branch and bound."""

from collections.abc import Callable
from dataclasses import dataclass

# Searches over sets of features are exponential in the worst case. They stop after this many steps.
MAX_SEARCH_STEPS = 20_000
MAX_SOLUTIONS = 10


@dataclass(frozen=True)
class SearchResult[T]:
    """The outcome of a bounded search.

    Attributes:
        solutions: The best solutions that were found.
        is_complete: False if the search stopped at a limit, so that there may be more or better solutions.
    """

    solutions: list[T]
    is_complete: bool


def find_minimum_hitting_sets(get_candidates: Callable[[frozenset[int]], list[int] | None]) -> SearchResult[list[int]]:
    """Find the smallest sets of elements that satisfy all constraints.

    Args:
        get_candidates: Given a set, returns the elements that would satisfy one constraint that it violates, the most
            promising first, or None if it violates none.

    Returns:
        At most `MAX_SOLUTIONS` sorted sets of equal size, and at least one.
    """
    greedy_solution: frozenset[int] = frozenset()
    while candidates := get_candidates(greedy_solution):
        greedy_solution |= {candidates[0]}
    solutions = [sorted(greedy_solution)]
    # Each entry holds the selected elements, and those that an earlier branch has already covered.
    stack: list[tuple[frozenset[int], frozenset[int]]] = [(frozenset(), frozenset())]
    for _ in range(MAX_SEARCH_STEPS - 1):
        if not stack:
            break
        selected, excluded = stack.pop()
        max_size = len(solutions[0])
        if len(solutions) > MAX_SOLUTIONS:
            max_size -= 1  # there are enough solutions, so only a smaller one matters
        if len(selected) > max_size:
            continue
        candidates = get_candidates(selected)
        if candidates is None:
            solution = sorted(selected)
            solutions = [other for other in solutions if len(other) == len(solution) and other != solution]
            solutions.append(solution)
        elif len(selected) < max_size:
            candidates = [element for element in candidates if element not in excluded]
            for index in reversed(range(len(candidates))):
                stack.append((selected | {candidates[index]}, excluded.union(candidates[:index])))
    return SearchResult(sorted(solutions)[:MAX_SOLUTIONS], not stack and len(solutions) <= MAX_SOLUTIONS)
