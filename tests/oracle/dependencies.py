"""Dependent features.

A dependency is a prefix ("α" or ""), an axis, the axis that it depends on, that one's sign or "", and the signed
feature that the phoneme must have or "".
"""

from itertools import permutations


def find_free_axes(dependencies, bundle, change, explicit_axes):
    """`change` has a value for each of `explicit_axes`, and for the axes of each node that the result names."""
    free_axes = set()
    for prefix, axis, trigger, sign, condition in dependencies:
        if trigger not in change or axis in explicit_axes:
            continue
        if condition and bundle.get(condition[1:]) != condition[0]:
            continue
        if not sign or (change[trigger] == sign and (prefix or axis not in change)):
            free_axes.add(axis)
    return free_axes


def select_candidate(features, expected, free_axes):
    """Return the one candidate whose differences from `expected` are among those of every other, or None."""
    candidates = {}
    for name, bundle in features.items():
        differences = {axis for axis in bundle if bundle[axis] != expected[axis]}
        if differences <= free_axes:
            candidates[name] = differences
    names = [name for name in candidates if all(candidates[name] <= other for other in candidates.values())]
    return names[0] if len(names) == 1 else None


def generate_dependencies(rng, axes):
    pairs = rng.sample(list(permutations(axes, 2)), rng.choice([0, 2, 4, 6]))
    signs = [rng.choice(["", "", "+", "-"]) if "+" in axes[trigger] else "" for _, trigger in pairs]
    conditions = [sign + axis for axis in axes if "+" in axes[axis] for sign in "+-"]
    return [
        (rng.choice(["", "α"]), *pair, sign, rng.choice(["", "", rng.choice(conditions)]))
        for pair, sign in zip(pairs, signs, strict=True)
    ]


def format_dependencies(dependencies):
    return [
        f"  dependent {prefix}{axis} on {sign}{trigger}" + (condition and f" / {condition}")
        for prefix, axis, trigger, sign, condition in dependencies
    ]
