"""The generic functions behind `featc.describe`, `featc.plot` and `featc.page`.

A module that presents a type of result registers its implementations here, and is listed in `_REPORT_MODULES` or
`_PLOT_MODULES`. Those modules are imported on demand, so that a result loads only the libraries that it needs.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import singledispatch
from importlib import import_module
from typing import Protocol, runtime_checkable

lazy from matplotlib.figure import Figure

from featc.phonology.system import System
from featc.report.text import Report
lazy from featc.report.page import Page

# The modules of `featc.report` that register implementations, by the subpackage that defines the result's class.
_REPORT_MODULES = {
    "analysis": ("derivations", "dictionary", "diff", "query"),
    "evaluation": ("evaluation",),
    "language": ("language",),
    "phonology": ("language",),
    "training": ("fit", "training", "window"),
}
_PLOT_MODULES = {
    "analysis": ("plots.diff",),
    "language": ("plots.system",),
    "phonology": ("plots.system",),
    "training": ("plots.columns", "plots.window"),
}


@runtime_checkable
class SupportsSystem(Protocol):
    """A language, an encoding or a model: unless its type is registered, it is presented by its system."""

    def as_system(self) -> System:
        """Return the feature system."""


@dataclass(frozen=True)
class ReportOptions:
    """How much a report shows.

    Attributes:
        top: The maximum number of rows in each list, or None for all.
        verbose: Whether the results of training include every table.
    """

    top: int | None = 10
    verbose: bool = False


@singledispatch
def create_report(result: object, options: ReportOptions) -> Report:
    """Return the report of `result`, limited by `options`. Raises `TypeError` if its type has none."""
    if isinstance(result, SupportsSystem):
        return create_report(register_reports(result.as_system()), options)
    raise TypeError(f"argument `result`: cannot describe {type(result).__name__}")


@singledispatch
def create_figure(result: object, view: str | None) -> Figure:
    """Return one `view` of `result`, or all if it is None. Raises `TypeError` if its type has no plot."""
    if isinstance(result, SupportsSystem):
        return create_figure(register_plots(result.as_system()), view)
    raise TypeError(f"argument `result`: cannot draw {type(result).__name__}")


@singledispatch
def create_page(result: object, system_name: str | None) -> Page:
    """Return the page of `result`; of a language, by `system_name`. Raises `TypeError` if its type has no page."""
    if isinstance(result, SupportsSystem):
        return create_page(register_plots(result.as_system()), system_name)
    raise TypeError(f"argument `result`: cannot draw {type(result).__name__}")


def register_reports[T](result: T) -> T:
    """Import the modules that implement `create_report` for the type of `result`, and return `result`."""
    _import_implementations(result, _REPORT_MODULES)
    return result


def register_plots[T](result: T) -> T:
    """Import the modules that implement all three functions for the type of `result`, and return `result`."""
    _import_implementations(result, _PLOT_MODULES)
    return register_reports(result)


def _import_implementations(result: object, modules: Mapping[str, Sequence[str]]) -> None:
    for base in type(result).__mro__:
        if base.__module__.startswith("featc."):
            for name in modules.get(base.__module__.split(".")[1], ()):
                import_module(f"featc.report.{name}")
