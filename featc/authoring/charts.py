"""Formats phonemes as the `chart` blocks of a system."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import batched

from featc.authoring.formatting import align_rows, format_symbol
from featc.ipa.composition import Bundle
from featc.phonology.system import Axis

_MAX_COLUMNS = 8
_VOWEL_PLACES = ("front", "central", "back")

# A row's sort key: the index of its opening, the indices of its positive binary features, and its other values.
type _RowKey = tuple[int, tuple[int, ...], tuple[str, ...]]


def restrict_axis(axis: Axis, bundles: Iterable[Bundle]) -> Axis:
    """Return `axis` with only its default value and the values that `bundles` use."""
    used_values = {"-", *(bundle.get(axis.name) for bundle in bundles)}
    numbers = {value: number for value, number in zip(axis.values, axis.numbers, strict=True) if value in used_values}
    return Axis(axis.name, axis.kind, tuple(numbers), tuple(numbers.values()))


def format_charts(bundles: Mapping[str, Bundle], valued_axes: Sequence[Axis], binary_names: Sequence[str]) -> list[str]:
    """Format separate charts for consonants, vowels and tones.

    Args:
        bundles: The features of each phoneme, without negative values.
        valued_axes: The axes that are not binary: `place`, `opening`, and then any others.
        binary_names: The binary features.

    Returns:
        The source lines, with an empty line before each chart.
    """
    groups: dict[tuple[bool, bool], dict[str, Bundle]] = defaultdict(dict)
    for symbol, bundle in bundles.items():
        groups[bundle["opening"] == "tone", bundle["place"] in _VOWEL_PLACES][symbol] = bundle
    lines: list[str] = []
    for (_, is_vowel), group in sorted(groups.items()):
        lines += _format_group(group, valued_axes, binary_names, "round" if is_vowel else "voice")
    return lines


def _format_group(
    bundles: Mapping[str, Bundle], valued_axes: Sequence[Axis], binary_names: Sequence[str], pair_feature: str
) -> Iterator[str]:
    """Yield a column for each place, and a row for each opening with its other features. A wide chart is split.

    A cell has two symbols: the one without `pair_feature`, and the one with it.
    """
    place_axis, opening_axis, *other_axes = valued_axes
    if len({bundle.get(pair_feature) for bundle in bundles.values()}) == 1:
        pair_feature = ""
    for columns in batched(restrict_axis(place_axis, bundles.values()).values, _MAX_COLUMNS, strict=False):
        rows: dict[_RowKey, dict[str, list[str]]] = defaultdict(dict)
        for symbol, bundle in bundles.items():
            if bundle[place_axis.name] not in columns:
                continue
            opening_index = opening_axis.values.index(bundle[opening_axis.name])
            binary_indices = tuple(i for i, name in enumerate(binary_names) if name in bundle and name != pair_feature)
            other_values = tuple(bundle[axis.name] for axis in other_axes if axis.name in bundle)
            cell = rows[opening_index, binary_indices, other_values].setdefault(bundle[place_axis.name], [".", "."])
            cell[pair_feature in bundle] = format_symbol(symbol)
        table = [[f"chart {pair_feature}", *columns]]
        for (opening_index, binary_indices, other_values), cells in sorted(rows.items()):
            features = [opening_axis.values[opening_index], *(f"+{binary_names[i]}" for i in binary_indices)]
            label = " ".join([*features, *other_values])
            table.append([f"  {label}", *(" ".join(cells.get(column, ())).removesuffix(" .") for column in columns)])
        yield ""
        yield from align_rows(table, " | ")
