"""Resolves symbols against a compiled system, and extends an open system by those that it composes."""

from collections.abc import Iterable

from featc.ipa.composition import CompositionError
from featc.ipa.resolution import SegmentResolver
from featc.ipa.segments import parse_segment
from featc.phonology.system import System
from featc.utils.arrays import Array


def create_resolver(system: System) -> SegmentResolver[Array]:
    """Return the resolver that gives a symbol's value indices in `system`, of shape `(axes,)`."""
    listed = dict(zip(system.phonemes, system.values, strict=True))
    return SegmentResolver(listed, None if system.composing is None else system.compose_values)


def add_symbols(system: System, symbols: Iterable[str]) -> tuple[System, dict[str, int], dict[str, CompositionError]]:
    """Find the id of each symbol in a system, adding a row for each new segment that the system composes.

    Args:
        system: A closed or open system.
        symbols: Segments, in any spelling.

    Returns:
        The extended system, the id in it of each symbol that has features, and the error for each other symbol.
    """
    resolver = create_resolver(system)
    listed_ids = {phoneme: phoneme_id for phoneme_id, phoneme in enumerate(system.phonemes)}
    ids: dict[str, int] = {}
    errors: dict[str, CompositionError] = {}
    new_names: list[str] = []
    new_rows: list[Array] = []
    new_ids: dict[bytes, int] = {}
    for symbol in dict.fromkeys(symbols):
        if phoneme := resolver.find_phoneme(symbol):
            ids[symbol] = listed_ids[phoneme]
            continue
        try:
            values = resolver.resolve_segment(symbol)
        except CompositionError as error:
            errors[symbol] = error
            continue
        listed_id = system.find_phoneme(values)
        if listed_id is None and values.tobytes() not in new_ids:
            new_ids[values.tobytes()] = system.pad_id + len(new_names)
            new_names.append(str(parse_segment(symbol)))
            new_rows.append(values)
        ids[symbol] = new_ids[values.tobytes()] if listed_id is None else listed_id
    return system.add_segments(new_names, new_rows), ids, errors
