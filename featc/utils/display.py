"""The base class of objects that a notebook displays as HTML."""

from importlib import import_module


class Displayed:
    """An object that a notebook displays by its report. Register its type with `featc.report.dispatch`."""

    def _repr_html_(self) -> str:
        # Notebooks look this method up on the object, but reports are a higher layer: import them only on display.
        return str(import_module("featc.report.notebook").render_notebook_html(self))
