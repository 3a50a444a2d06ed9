"""Compiles `template` declarations."""

import numpy as np

from featc import limits
from featc.compiler.scopes.phonemes import PhonemeScope
from featc.compiler.scopes.scope import get_source_text
from featc.diagnostics import DiagnosticCollector
from featc.phonology.template import Template
from featc.syntax import tree
from featc.utils.strings import normalize_nfc

_OPTION_NAMES = ("left", "right", "truncate")


def compile_template(node: tree.Template, scope: PhonemeScope) -> Template:
    """Return the template that `node` declares, with the phonemes of `scope` that each slot accepts."""
    slots, options = _split_slots_and_options(node, scope.diagnostics)
    if {"left", "right"} <= options:
        message = "a template fills from one side"
        scope.diagnostics.add_error("conflicting-options", node.span, message, "remove `left` or `right`")
    if len(slots) > limits.MAX_WORD_LENGTH:
        message = f"this template has {len(slots):,} slots; the maximum is {limits.MAX_WORD_LENGTH:,}"
        scope.diagnostics.add_error("too-many-slots", node.name.span, message, "use fewer")
        slots = []
    is_accepted = np.zeros((len(slots), scope.symbols.pad), bool)
    for row, slot in zip(is_accepted, slots, strict=True):
        row[scope.resolve_phonemes(slot) or []] = True
    slot_names = tuple(normalize_nfc(get_source_text(slot.span)) for slot in slots)
    return Template(node.name.text, slot_names, is_accepted, "right" in options, "truncate" in options)


def _split_slots_and_options(
    node: tree.Template, diagnostics: DiagnosticCollector
) -> tuple[list[tree.Element], set[str]]:
    """A comma is followed by options or, if it only continues the line, by more slots."""
    slots = list(node.parts[0])
    options = set()
    for part in node.parts[1:]:
        words = [element for element in part if isinstance(element, tree.Word) and not element.quoted]
        if part[0].span.line > slots[-1].span.line and not any(word.text in _OPTION_NAMES for word in words):
            slots += part
            continue
        for element in part:
            if isinstance(element, tree.Word) and element.text in _OPTION_NAMES:
                options.add(element.text)
            else:
                diagnostics.add_unknown_name(element.span, "option", get_source_text(element.span), _OPTION_NAMES)
    return slots, options
