"""Fits a system's numbers, and writes the result as a file that extends its language."""

import os
from dataclasses import dataclass
from itertools import batched
from pathlib import Path

from featc import loader
from featc.authoring.formatting import format_axis, format_comment, format_name, wrap_words
from featc.diagnostics import emit_warning, make_error
from featc.io.data import Data
from featc.io.outputs import write_output
from featc.io.proximities import read_proximities
from featc.language import Language
from featc.loader import Source
from featc.phonology.system import System
from featc.syntax.formatter import format_layout
from featc.training.fit.distance_fit import fit_distances
from featc.training.fit.fit_result import Fit
from featc.training.fit.task_fit import fit_task
from featc.training.overrides import Names, Numbers, override_task
from featc.utils.arguments import validate_instance
from featc.utils.strings import format_names, quote_string


@dataclass(frozen=True)
class FittedSystem(Fit):
    """The result of `fit`.

    Attributes:
        language: The name of the system's language.
        origin: A description of the task or table that it was fitted to.
    """

    language: str
    origin: str

    def save(self, path: Source, *, extends: Source | None = None, force: bool = False) -> None:
        """Write a `.feat` file that extends the language, and replaces the fitted system.

        Args:
            path: The new file.
            extends: The source of the language. By default it is located by the language's name.
            force: Whether to replace an existing file.

        Raises:
            FeatError: The language has no source file, or `path` cannot be written.
        """
        path = Path(path)
        parent_path = loader.locate_source(extends or self.language)
        check_source_file(parent_path)
        lines = [
            format_comment(f"{self.language}, with the system {self.fitted.name} fitted to {self.origin}."),
            f"language {format_name(path.stem)} extends {_format_parent(parent_path, path.parent)}",
            "",
            *_format_system(self.fitted),
        ]
        text = format_layout("\n".join(lines))
        loader.compile(text, str(path))
        write_output(path, "source file", text.encode(), force=force)


def _format_parent(parent_path: Path, directory: Path) -> str:
    """Return the reference to `parent_path` from a file in `directory`."""
    # A shipped language is referred to by its name, unless a file in the directory shadows it.
    if parent_path == loader.shipped().get(parent_path.stem) and not (directory / parent_path.name).exists():
        return parent_path.stem
    relative_path = Path(os.path.relpath(parent_path, directory)).as_posix()
    return quote_string(relative_path if parent_path.suffix else f"./{relative_path}")


def _format_system(system: System) -> list[str]:
    """Return the block that overrides the inherited system's numbers, weights and pad."""
    lines = [
        f"system {format_name(system.name)} extends {format_name(system.name)}:",
        *(format_axis(axis) for axis in system.axes if axis.kind == "axis"),
        wrap_words("  weight", (f"{format_name(axis.name)}:{axis.weight:g}" for axis in system.axes)),
        wrap_words("  pad", (f"{number + 0.0:g}" for number in system.remove_prosody().compact_pad)),
    ]
    record = system.fit_record
    if record.rows:
        lines += [
            "  % Digests of the rows that it was fitted to, so that `featc train` never tests it on them.",
            wrap_words("  fitted phonemes", map(format_name, record.phonemes)),
            *(f"  fitted rows {quote_string(' '.join(digests))}" for digests in batched(record.rows, 7, strict=False)),
        ]
    return lines


def check_source_file(path: Path) -> None:
    """Check that a `.feat` file can extend the language at `path`.

    Raises:
        FeatError: `path` is a built file.
    """
    if loader.identify_path(path).kind != "source":
        message = f"`{path}` is a built file, which no `.feat` file can extend"
        raise make_error("extends-built-file", None, message, "give its source")


def fit(
    language: Language,
    task: str | None = None,
    *,
    to: Data | None = None,
    measure: str | None = None,
    system: str | None = None,
    data: Data | None = None,
    skip_incomplete: bool = False,
    templates: Names = None,
    hidden: Numbers = None,
    seeds: Numbers = None,
) -> FittedSystem:
    """Learn the numbers on a system's axes and its weights, from either a task or measured distances.

    Args:
        language: The language.
        task: The name of the task to fit to.
        to: The measurements to fit to, as for `measurements`.
        measure: What the numbers in `to` are, if its header does not specify it.
        system: The name of the system. The default is the task's first system, or else the language's.
        data: Replaces the task's table.
        skip_incomplete: Whether to leave out the task's rows that have an empty cell, as in `train`.
        templates: Replace the task's templates.
        hidden: Replace the task's hidden layer sizes.
        seeds: Replace the task's seeds.

    Returns:
        The original and the fitted system, with their held-out scores.

    Raises:
        FeatError: A name is unknown, or the data is malformed or insufficient.
        TypeError: Both or neither of `task` and `to` are given.

    Examples:
        >>> pairs = [(a, b, abs(i - j)) for i, a in enumerate("pbtdkɡ") for j, b in enumerate("pbtdkɡ") if i < j]
        >>> before, after = featc.fit(featc.load("turkish"), to=pairs, measure="distance").scores["pearson"]
        >>> after > before
        True
    """
    validate_instance(language, "language", Language, "a language")
    if (task is None) == (to is None):
        raise TypeError("give either a task or `to`")
    if task is None:
        proximities = read_proximities(to, measure, name="to")
        if unknown_phonemes := [phoneme for phoneme in proximities.phonemes if phoneme not in language.phonemes]:
            message = f"left out, as `{language.name}` lacks them: {format_names(unknown_phonemes, 20)}"
            emit_warning("measured-phonemes-skipped", None, message)
        result = fit_distances(language.system(system), proximities)
        origin = Path(to).name if isinstance(to, str | os.PathLike) else "measurements"
    else:
        settings = override_task(language, task, data, templates=templates, hidden=hidden, seeds=seeds)
        if skip_incomplete:
            settings, _ = settings.remove_incomplete_rows()
        result = fit_task(language, language.system(system or settings.systems[0]), settings)
        origin = f"the task {settings.name}"
    return FittedSystem(**vars(result), language=language.name, origin=origin)
