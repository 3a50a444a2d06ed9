"""The reports of a language and of a feature system."""

from collections import defaultdict
from itertools import combinations, islice

import numpy as np

from featc.language import Language
from featc.phonology.system import System
from featc.report.dispatch import ReportOptions, create_report
from featc.report.text import Report, Table, create_table, join_sections
from featc.utils.strings import format_count

_MAX_FEATURE_MATRIX_PHONEMES = 45
_MAX_CHART_AXIS_PAIRS = 2000


@create_report.register
def _describe_language(language: Language, options: ReportOptions) -> Report:
    return join_sections(create_overview(language), create_report(language.system(), options))


@create_report.register
def _describe_system(system: System, options: ReportOptions) -> Report:
    """Return the system's chart, its vectors and its merged phonemes."""
    title = f"system {system.name}, by the {system.metric} metric"
    vector_rows = [
        [name, *(f"{number:g}" for number in vector + 0.0)]  # adding 0.0 turns -0.0 into 0.0
        for name, vector in zip([*system.phonemes, "(pad)"], system.vectors, strict=True)
    ]
    merge_lines = [
        "merged: " + " ".join(system.phonemes[index] for index in np.flatnonzero(system.merged == representative))
        for representative in np.flatnonzero(np.bincount(system.merged) > 1)
    ]
    vector_table = create_table(["", *system.dimensions], vector_rows)
    return join_sections(title, create_chart(system), vector_table, "\n".join(merge_lines))


def create_overview(language: Language) -> Table:
    """Return a table with one row for each kind of declaration that `language` has."""
    systems = [
        f"{name} ({format_count(len(system.dimensions), 'dimension')})"
        for name, system in language.feature_systems.items()
    ]
    rows = [
        ("systems", ", ".join(systems)),
        ("abstract", " ".join(language.symbols.abstract)),
        ("syllables", _format_prosody(language)),
        ("marks", " ".join(language.symbols.marks)),
        ("spelling", format_count(language.script.spelled, "letter") if language.script.spelled else ""),
        ("exceptions", format_count(len(language.exceptions.lines), "word") if len(language.exceptions.lines) else ""),
        ("rules", ", ".join(rule.name for rule in language.rules)),
        ("templates", ", ".join(language.templates)),
        ("tasks", ", ".join(language.tasks)),
    ]
    title = f"{language.name}: {format_count(len(language.phonemes), 'phoneme')}"
    return create_table(None, [(label, text) for label, text in rows if text], title, "  ")


def _format_prosody(language: Language) -> str:
    prosody = language.symbols.prosody
    if prosody is None:
        return ""
    stress = {"none": "no stress", "shown": "stress", "hidden": "hidden stress"}[prosody.stress]
    return f"{stress}; tones {' '.join(prosody.tone_names)}" if prosody.tones else stress


def create_chart(system: System) -> Table:
    """Return the phonemes of `system` in a grid of two axes or, if it is small and binary, its feature matrix."""
    if all(axis.kind == "binary" for axis in system.axes) and len(system.phonemes) <= _MAX_FEATURE_MATRIX_PHONEMES:
        return _create_feature_matrix(system)
    row_axis, column_axis = _select_chart_axes(system)
    row_labels = _get_value_labels(system, row_axis)
    column_labels = _get_value_labels(system, column_axis)
    if len(system.axes) == 1:
        row_labels = dict.fromkeys(row_labels, "")
    cells: dict[tuple[str, str], list[str]] = defaultdict(list)
    for index in np.lexsort(system.values.T[::-1]):
        values = system.values[index]
        cells[row_labels[values[row_axis]], column_labels[values[column_axis]]].append(system.phonemes[index])
    rows = (
        [row, *(" ".join(cells[row, column]) for column in column_labels.values())]
        for row in dict.fromkeys(row_labels.values())
    )
    return create_table(["", *column_labels.values()], rows)


def _create_feature_matrix(system: System) -> Table:
    rows = (
        [axis.name, *(axis.values[value] for value in values)]
        for axis, values in zip(system.axes, system.values.T.tolist(), strict=True)
    )
    return create_table(["", *system.phonemes], rows)


def _select_chart_axes(system: System) -> tuple[int, int]:
    """Return the row axis and the column axis that distribute the phonemes most evenly over the cells."""
    values = system.values.astype(int)

    def count_collisions(axes: tuple[int, int]) -> int:
        cell_keys = values[:, axes[0]] << 16 | values[:, axes[1]]
        _, cell_sizes = np.unique(cell_keys, return_counts=True)
        return int((cell_sizes**2).sum())

    candidates = islice(combinations(range(len(system.axes)), 2), _MAX_CHART_AXIS_PAIRS)
    column_axis, row_axis = min(candidates, key=count_collisions, default=(0, 0))
    return row_axis, column_axis


def _get_value_labels(system: System, axis: int) -> dict[int, str]:
    return {value: system.format_feature(axis, value) for value in np.unique(system.values[:, axis]).tolist()}


def create_distance_table(system: System) -> Table:
    """Return the distances between all phonemes of `system`."""
    rows = (
        [phoneme, *(f"{distance:.2f}" for distance in distances)]
        for phoneme, distances in zip(system.phonemes, system.distances(), strict=True)
    )
    return create_table(["", *system.phonemes], rows)
