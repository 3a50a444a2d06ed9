"""Applies the arguments of `train` and `fit` to a task."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

from featc.diagnostics import Diagnostic, FeatError, make_error, make_unknown_name_diagnostic
from featc.io.data import Data
from featc.language import Language
from featc.phonology.column_task import NETWORK_NAMES, RECIPE_NAMES, ColumnTask
from featc.phonology.integer_ranges import parse_integer_ranges
from featc.phonology.task import Task
from featc.phonology.window_task import LETTER_CODES
from featc.utils.arguments import validate_count, validate_instance, validate_list, validate_strings

Names = str | Iterable[str] | None
Numbers = int | str | Iterable[int] | None


def override_task(
    language: Language,
    name: str,
    data: Data | None = None,
    *,
    test: Data | None = None,
    ratings: Data | None = None,
    network: str | None = None,
    recipe: str | None = None,
    systems: Names = None,
    templates: Names = None,
    hidden: Numbers = None,
    seeds: Numbers = None,
    letters: Names = None,
) -> Task:
    """Return a task with some of its settings replaced. An argument that is None or empty replaces nothing.

    Args:
        language: The language that declares the task.
        name: The name of the task.
        data: Its table or text.
        test: Its test table.
        ratings: Its table of rated candidate answers.
        network: The name of its network.
        recipe: The name of its recipe.
        systems: Names of systems of `language`.
        templates: Names of templates of `language`.
        hidden: The sizes of the hidden layer.
        seeds: The random seeds.
        letters: Names of letter codes.

    Raises:
        FeatError: A name is unknown, a number is out of range, or the task has no such setting or rules it out.
    """
    task = language.get_task(name)
    changes: dict[str, Any] = {}
    if network or recipe:
        task = _override_learner(language, task, network, recipe)
    if systems := _validate_names(systems, "systems"):
        changes["systems"] = tuple(language.system(system).name for system in systems)
    if templates := _validate_names(templates, "templates"):
        changes["templates"] = tuple(language.get_template(template).name for template in templates)
    if letters := _validate_names(letters, "letters"):
        if unknown := [code for code in letters if code not in LETTER_CODES]:
            raise FeatError(make_unknown_name_diagnostic(None, "letter code", code, LETTER_CODES) for code in unknown)
        changes["letters"] = tuple(letters)
    for keyword, noun in (("templates", "templates"), ("letters", "letter codes")):
        if keyword in changes and keyword not in task.keywords:
            hint = "a window task has letter codes, and a task on columns has templates"
            raise make_error("inapplicable-task-option", None, f"the task `{task.name}` has no {noun}", hint)
    for keyword, numbers in (("hidden", hidden), ("seeds", seeds)):
        if text := _format_numbers(numbers, keyword):
            changes[keyword] = parse_integer_ranges(text, keyword, None)
    if data is not None:
        task = task.replace_data(data)
    if test is not None:
        task = task.replace_test(test)
    if ratings is not None:
        task = task.replace_ratings(ratings)
    if data is not None or test is not None:
        changes["notes"] = ()  # they may describe the declared data
    if changes.keys() - {"systems", "letters"}:
        task = task.remove_stale_references()
    task = replace(task, **changes)
    if isinstance(task, ColumnTask) and (conflicts := list(task.find_conflicts())):
        raise FeatError(Diagnostic("conflicting-task-settings", None, message, hint) for _, message, hint in conflicts)
    return task


def _override_learner(language: Language, task: Task, network: str | None, recipe: str | None) -> Task:
    """Return `task` with `network` and `recipe`, of which one may be None."""
    if not isinstance(task, ColumnTask):
        raise task.make_option_error("network" if network else "recipe")
    network = _validate_choice(network or task.network, "network", NETWORK_NAMES)
    recipe = _validate_choice(recipe or task.recipe, "recipe", RECIPE_NAMES)
    if (network, recipe) == (task.network, task.recipe):
        return task
    task = task.replace_network(network, tuple(language.templates)).remove_stale_references()
    return replace(task, recipe=recipe, thresholds=task.thresholds if recipe == "classic" else {})


def _validate_choice(name: str, argument_name: str, choices: Sequence[str]) -> str:
    """Return `name`, which must be one of `choices`."""
    validate_instance(name, argument_name, str, "a string")
    if name not in choices:
        raise FeatError([make_unknown_name_diagnostic(None, argument_name, name, choices)])
    return name


def _validate_names(names: Names, argument_name: str) -> list[str]:
    """Return `names` as a list without duplicates."""
    if isinstance(names, str):
        return [names]
    return list(dict.fromkeys(validate_strings(names or (), argument_name, ordered=False)))


def _format_numbers(numbers: Numbers, argument_name: str) -> str:
    """Return `numbers` in the syntax of a task line."""
    if numbers is None:
        return ""
    if isinstance(numbers, str):
        return numbers
    if not isinstance(numbers, Iterable):
        return str(validate_count(numbers, argument_name, minimum=0))
    is_set = isinstance(numbers, set | frozenset)
    items = sorted(numbers) if is_set else validate_list(numbers, argument_name, "integers")
    for index, item in enumerate(items):
        if not isinstance(item, str):  # a range such as "1..5"
            validate_count(item, f"{argument_name}[{index}]", minimum=0)
    return " ".join(map(str, items))
