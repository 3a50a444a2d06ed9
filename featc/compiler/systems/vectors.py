"""Turns system drafts into `System`s, and checks that each has every phoneme, with a value on every axis."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np

from featc import limits
from featc.compiler.systems.axes import FeatureSpace
from featc.compiler.systems.builder import SystemBuilder
from featc.compiler.systems.contrasts import check_contrasts
from featc.compiler.systems.drafts import SystemDraft
from featc.diagnostics import DiagnosticCollector
from featc.ipa.composition import ComposeLine
from featc.phonology.prosody import Prosody
from featc.phonology.system import System
from featc.syntax import tree
from featc.utils.arrays import downcast_integers
from featc.utils.strings import format_names
from featc.utils.suggestions import find_confusable


def compile_systems(builder: SystemBuilder) -> dict[str, System]:
    """Return the systems of `builder` that have no error, all with their phonemes in the default system's order."""
    systems = {
        name: _compile_system(builder, builder.module.systems[name], draft) for name, draft in builder.drafts.items()
    }
    return {name: system for name, system in systems.items() if system}


def _compile_system(builder: SystemBuilder, node: tree.System, draft: SystemDraft) -> System | None:
    """Encode `draft` as a `System` and check its contrasts. Return None if its phonemes or pad are invalid."""
    diagnostics = builder.diagnostics
    if not _validate_size(node, draft, diagnostics):
        return None
    has_same_phonemes = _validate_inventory(builder, node, draft)
    phonemes = (
        builder.phonemes if has_same_phonemes else [name for name in draft.bundles if name not in builder.abstract]
    )
    rows = {phoneme: row for phoneme in phonemes if (row := _encode_bundle(phoneme, draft, node, diagnostics))}
    for phoneme in draft.bundles.keys() & builder.abstract:  # These get no vector, but need a value on every axis.
        _encode_bundle(phoneme, draft, node, diagnostics)
    pad = draft.space.resolve_pad(diagnostics)
    if not rows or pad is None or len(pad) > limits.MAX_DIMENSIONS:
        return None
    axes = tuple(draft.space.axes.values())
    value_indices = downcast_integers(list(rows.values()))
    system = System(node.name.text, tuple(rows), axes, value_indices, pad, draft.space.metric, np.empty(0))
    compose_lines = _select_compose_lines(draft, rows) if draft.is_open else None
    system = replace(system, composing=compose_lines, fit_record=draft.fit_record)
    spans = [draft.spans[phoneme] for phoneme in rows]
    merges = [(merge, any(merge is line for line in node.lines)) for merge in draft.merges]
    system = check_contrasts(system, spans, draft.space.pad.span if draft.space.pad else None, merges, diagnostics)
    return system if has_same_phonemes and len(rows) == len(phonemes) else None


def _validate_size(node: tree.System, draft: SystemDraft, diagnostics: DiagnosticCollector) -> bool:
    """Return whether `draft` has axes and from 1 to `limits.MAX_PHONEMES` phonemes, and report an error if not."""
    span = node.name.span
    if len(draft.bundles) > limits.MAX_PHONEMES and draft.space.axes:
        message = f"this system has more than {limits.MAX_PHONEMES:,} phonemes"
        diagnostics.add_error("too-many-phonemes", span, message, "list fewer")
        return False
    if draft.bundles and draft.space.axes:
        return True
    if not diagnostics.failed:  # An earlier error may be why the system is empty.
        missing = "phonemes" if draft.space.axes else "axes"
        hint = "assign some: `p = [-voice]`" if draft.space.axes else "declare one: `binary voice`"
        diagnostics.add_error("empty-system", span, f"the system `{node.name.text}` has no {missing}", hint)
    return False


def _select_compose_lines(draft: SystemDraft, phonemes: Collection[str]) -> tuple[ComposeLine, ...]:
    """Return the rules to store, for `phonemes`. An inherited one that sets a removed value is dropped."""
    axes = draft.space.axes
    return tuple(
        replace(line, valid_bases=tuple(name for name in line.valid_bases or () if name in phonemes))
        for line in draft.compose_lines
        if all(value in axes[axis].values for axis, value in line.change.items())
    )


def _encode_bundle(
    phoneme: str, draft: SystemDraft, node: tree.System, diagnostics: DiagnosticCollector
) -> list[int] | None:
    """Return the index of the phoneme's value on each axis. After an error, its bundle in `draft` becomes None."""
    bundle = draft.bundles[phoneme]
    if bundle is None:
        return None
    value_indices = []
    missing_axes = []
    for axis in draft.space.axes.values():
        value = bundle.get(axis.name, "-" if axis.has_default else None)
        if value in axis.values:
            value_indices.append(axis.values.index(value))
        else:
            missing_axes.append(axis)
    if not missing_axes:
        return value_indices
    draft.bundles[phoneme] = None
    message = f"`{phoneme}` has no value for {format_names([axis.name for axis in missing_axes])}"
    hint = f"give it one of {format_names(missing_axes[0].values)}"
    related = []
    if node.parent:
        feature = missing_axes[0].format_feature(missing_axes[0].values[0])
        hint = f"in `{node.name.text}`, write `{phoneme} = {phoneme} [{feature}]` or another value"
        related.append((node.name.span, "in this system"))
    diagnostics.add_error("missing-feature-value", draft.spans[phoneme], message, hint, *related)
    return None


def _validate_inventory(builder: SystemBuilder, node: tree.System, draft: SystemDraft) -> bool:
    """Return whether `draft` has the same phonemes as the default system, and report any difference."""
    diagnostics = builder.diagnostics
    name = node.name.text
    default_bundles = builder.drafts[builder.default_name].bundles
    missing = [phoneme for phoneme in builder.phonemes if phoneme not in draft.bundles]
    extra = [phoneme for phoneme in draft.bundles if phoneme not in default_bundles and phoneme not in builder.abstract]
    hint = "all systems of a language have the same phonemes; assign each in both"
    for phoneme in extra if default_bundles else ():
        if confusable := find_confusable(phoneme, missing):
            missing.remove(confusable)
            diagnostics.add_unknown_name(draft.spans[phoneme], "phoneme", phoneme, [confusable])
        elif phoneme not in diagnostics.unparsed_names:
            message = f"`{phoneme}` is in `{name}` but not in `{builder.default_name}`"
            diagnostics.add_error("inventory-mismatch", draft.spans[phoneme], message, hint)
    if undeclared := [phoneme for phoneme in missing if phoneme not in diagnostics.unparsed_names]:
        message = f"`{name}` lacks {format_names(undeclared)}, which `{builder.default_name}` has"
        diagnostics.add_error("inventory-mismatch", node.name.span, message, hint)
    return not missing and not extra


def attach_prosody(system: System, space: FeatureSpace, prosody: Prosody | None) -> System:
    """Return `system` with the language's `prosody`, and with the visible prosodic axes of its `space` appended."""
    if prosody is None:
        return system
    shows_stress = prosody.stress == "shown"
    names = ["stress", "tone"] if shows_stress else ["tone"]
    system = system.replace_prosodic_axes([space.prosodic_axes[name] for name in names if name in space.prosodic_axes])
    return replace(system, prosody=prosody, stress_axis=space.prosodic_axes.get("stress"), shows_stress=shows_stress)
