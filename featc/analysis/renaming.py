"""Pairs the symbols of the two sides of a diff, where they write one sound differently."""

from collections import Counter
from collections.abc import Mapping, Sequence

from featc.diagnostics import FeatError, make_error, make_unknown_name_diagnostic
from featc.io.data import Data, load_table
from featc.utils.arguments import format_value
from featc.utils.strings import normalize_nfc


def read_renaming(data: Data) -> dict[str, str]:
    """Read pairs of symbols from a table.

    Args:
        data: A file or rows, each such as `g ɡ` or `g=ɡ`.

    Returns:
        The second symbol of each row, by the first.

    Raises:
        FeatError: If a row does not have two symbols, or repeats a first symbol.
    """
    renaming: dict[str, str] = {}
    for row in load_table(data).read_rows():
        symbols = row.cells if len(row.cells) > 1 else row[0].replace("=", " ").split()
        if len(symbols) != 2:
            message = f"expected a pair of symbols, but the row has {len(symbols)}"
            raise make_error("invalid-renaming", row.get_span(), message, "write one symbol of each side, as in `g=ɡ`")
        if symbols[0] in renaming:
            message = f"`{symbols[0]}` is mapped twice"
            raise make_error("invalid-renaming", row.get_span(), message, "remove one of the two rows")
        renaming[symbols[0]] = symbols[1]
    return renaming


def rename_phonemes(inventories: Sequence[Sequence[str]], rename: Mapping[str, str]) -> list[tuple[str, ...]]:
    """Replace each key of `rename` by its value, in the inventory that has the key while the other has the value.

    Args:
        inventories: The phonemes of the two sides.
        rename: Pairs of symbols, one of each side, in either order.

    Returns:
        The two inventories after renaming.

    Raises:
        FeatError: If a pair does not have one symbol of each side, or two phonemes of one side get the same name.
        TypeError: If `rename` is not a mapping of strings to strings.
    """
    renamed = [list(inventory) for inventory in inventories]
    for old_name, new_name in _validate_renaming(rename):
        sides = [side for side in (0, 1) if old_name in inventories[side] and new_name in inventories[1 - side]]
        if not sides:
            missing = new_name if any(old_name in inventory for inventory in inventories) else old_name
            candidates = (phoneme for inventory in renamed for phoneme in inventory if phoneme != missing)
            hint = "a pair names one symbol of each side"
            raise FeatError([make_unknown_name_diagnostic(None, "phoneme", missing, candidates, hint)])
        renamed[sides[0]][inventories[sides[0]].index(old_name)] = new_name
    for inventory in renamed:
        for phoneme, count in Counter(inventory).items():
            if count > 1:
                message = f"after renaming, two phonemes of one side are both `{phoneme}`"
                raise make_error("renaming-collision", None, message, f"map that side's `{phoneme}` too")
    return list(map(tuple, renamed))


def _validate_renaming(rename: Mapping[str, str]) -> list[tuple[str, str]]:
    """Return the pairs of `rename` in NFC. Anything with `items()` is accepted, such as a pandas series."""
    if not hasattr(rename, "items"):
        raise TypeError(f"argument `rename`: expected a dict of symbols, got {format_value(rename)}")
    pairs = []
    for old_name, new_name in rename.items():
        if not isinstance(old_name, str) or not isinstance(new_name, str):
            raise TypeError(f"argument `rename`: expected a pair of strings, got {old_name!r}: {new_name!r}")
        pairs.append((normalize_nfc(old_name), normalize_nfc(new_name)))
    return pairs
