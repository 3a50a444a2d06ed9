"""Reads the `fitted` lines of a system."""

import re

from featc.diagnostics import DiagnosticCollector
from featc.phonology.fit_record import FitRecord
from featc.syntax import tree


def read_fit_record(node: tree.System, diagnostics: DiagnosticCollector) -> FitRecord:
    """Return the record that the `fitted` lines of `node` state. Malformed lines are reported to `diagnostics`."""
    rows = []
    phonemes = []
    for line in (line for line in node.lines if isinstance(line, tree.Fitted)):
        values = [value for word in line.values for value in word.text.split()]
        if line.kind.text == "phonemes":
            phonemes += values
        elif line.kind.text == "rows" and all(re.fullmatch("[0-9a-f]{12}", value) for value in values):
            rows += values
        else:
            hint = "run `featc fit` again, which writes it"
            diagnostics.add_error("invalid-fitted-line", line.span, "cannot read this `fitted` line", hint)
    return FitRecord(tuple(rows), tuple(phonemes))
