"""Resolves the argument `systems` of `train`, whose systems may come from other languages or from tables."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from featc.language import Language
from featc.loader import load_for_systems, shipped, split_system_name
from featc.phonology.segment_resolution import add_symbols
from featc.phonology.system import System
from featc.training.fit.fit_result import Fit
from featc.utils.strings import normalize_nfc


class ResolvedSystems(NamedTuple):
    """The systems to compare.

    Attributes:
        language: The language, with the external systems added.
        names: The name of each system in that language.
        missing_phonemes: For each external system, the phonemes of the language that it has no features for.
    """

    language: Language
    names: list[str]
    missing_phonemes: dict[str, list[str]]


def resolve_systems(language: Language, systems: Any) -> ResolvedSystems:
    """Resolve `systems`, which is one system specification, a list of them or a dict by name, for `language`."""
    if isinstance(systems, str) or hasattr(systems, "as_system"):
        systems = [systems]
    named_specs = systems.items() if isinstance(systems, Mapping) else [(None, spec) for spec in systems or ()]
    feature_systems = dict(language.feature_systems)
    names = []
    missing_phonemes = {}
    for name, spec in named_specs:
        default_name, system = _resolve_system(language, spec)
        if name is None and feature_systems.get(default_name) == system:
            names.append(default_name)
            continue
        name = name or _make_unique_name(default_name, feature_systems)
        feature_systems[name], missing_phonemes[name] = _adapt_system(name, system, language.system())
        names.append(name)
    if missing_phonemes:
        language = replace(language, feature_systems=feature_systems)
    return ResolvedSystems(language, names, missing_phonemes)


def _make_unique_name(name: str, used_names: Collection[str]) -> str:
    candidate = name
    copy_number = 1
    while candidate in used_names:
        copy_number += 1
        candidate = f"{name} {copy_number}"
    return candidate


def _resolve_system(language: Language, spec: Any) -> tuple[str, System]:
    """Return the default name and the system for a name or an object."""
    if isinstance(spec, str):
        source, name = split_system_name(spec)
        is_external = name or Path(spec).suffix or spec in shipped()
        if normalize_nfc(spec) in language.feature_systems or not is_external:
            return language.system(spec).name, language.system(spec)
        other = load_for_systems(source)
        return f"{other.name}:{other.system(name).name}", other.system(name)
    if isinstance(spec, Fit):
        spec = spec.fitted
    elif not hasattr(spec, "as_system"):
        spec = getattr(spec, "language", spec)  # an imported table, or a model over a language
    if not hasattr(spec, "as_system"):
        raise TypeError(f"`systems` must hold names, systems or languages; got {spec!r}")
    system = spec.as_system()
    return f"{spec.name}:{system.name}" if isinstance(spec, Language) else system.name, system


def _adapt_system(name: str, external: System, native: System) -> tuple[System, list[str]]:
    """Return `external` with the phonemes and prosody of `native`, and the phonemes that it has no features for.

    Those phonemes get placeholder values, and must never be encoded.
    """
    external, external_ids, _ = add_symbols(external.remove_prosody(), native.phonemes)
    rows = {phoneme: external.values[external.merged[phoneme_id]] for phoneme, phoneme_id in external_ids.items()}
    missing = [phoneme for phoneme in native.phonemes if phoneme not in rows]
    placeholder = next(iter(rows.values()), external.values[0])
    values = np.array([rows.get(phoneme, placeholder) for phoneme in native.phonemes])
    # Of several phonemes with one vector, decoding gives the first for which it is no placeholder.
    first_indices: dict[bytes, int] = {}
    for index in sorted(range(len(values)), key=lambda index: native.phonemes[index] in missing):
        first_indices.setdefault(values[index].tobytes(), index)
    merged = np.array([*(first_indices[row.tobytes()] for row in values), len(values)], np.int32)

    # Constant axes are dropped, unless all are constant.
    axis_indices = np.flatnonzero((values != values[0]).any(axis=0) | (len(first_indices) == 1))
    axes = tuple(external.axes[index] for index in axis_indices)
    pad = tuple(np.array(external.pad)[np.isin(external.axis_indices, axis_indices)].tolist())
    values = values[:, axis_indices]
    system = System(name, native.phonemes, axes, values, pad, external.metric, merged, fit_record=external.fit_record)
    system = system.replace_prosodic_axes(native.axes[len(native.axes) - native.prosodic :])
    system = replace(system, prosody=native.prosody, stress_axis=native.stress_axis, shows_stress=native.shows_stress)
    return system, missing
