"""Distinguishes the feature columns of a table from its metadata and remarks."""

import re
from collections.abc import Collection, Sequence

from featc.io.numbers import is_number
from featc.io.tables import normalize_header

# Whole headings, without spaces. The last row has PHOIBLE's.
_METADATA_HEADINGS = (
    *("id", "name", "description", "source", "unicode", "codepoint", "frequency", "count"),
    *("segmentclass", "inventoryid", "iso6393", "glyphid", "marginal"),
)
# Words that make any heading that contains them one of metadata, in the singular.
_METADATA_WORDS = {
    *("comment", "note", "remark", "annotation", "observation", "example", "gloss", "reference", "citation", "url"),
    *("language", "dialect", "glottocode", "contributor", "allophone", "orthography", "grapheme", "spelling"),
    *("anmerkung", "anmerkungen", "bemerkung", "bemerkungen", "kommentar", "commentaire", "remarque"),
    *("nota", "comentario", "observaciones", "uwagi", "açiklama"),
}
# Words that a feature's heading may have too, as in `glottal source` and `place name`.
_AMBIGUOUS_WORDS = {"id", "name", "description", "source", "code"}
_DECLARATION_PREFIXES = ("axis ", "onehot ", "binary ", "privative ")
_WORD_BOUNDARY = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")


def is_feature_column(title: str, cells: Sequence[str], signs: Collection[str]) -> bool:
    """Return whether a column holds a feature, judging by its heading and its values.

    Args:
        title: The heading as written, such as `SourceLanguageName`.
        cells: The value for each segment and, in a table that featc exported, the axis's declaration.
        signs: The values of a binary feature.

    Returns:
        False for metadata and remarks.
    """
    if cells and cells[-1].startswith(_DECLARATION_PREFIXES):
        return True
    words = re.findall(r"\w+", normalize_header(_WORD_BOUNDARY.sub(" ", title)))
    stems = {*words, *(word.removesuffix("s") for word in words)}
    values = [cell for cell in cells if cell not in ("", "NA")]
    has_metadata_heading = "".join(words) in _METADATA_HEADINGS or not stems.isdisjoint(_METADATA_WORDS)
    if values and all(part.strip() in signs for value in values for part in value.split(",")):
        # In a column of remarks, `-` denotes an empty cell.
        return words != ["marginal"] and ("+" in values or not has_metadata_heading)
    if has_metadata_heading:
        return False
    distinct_count = len(set(values))
    is_identifier = "id" in words and distinct_count == len(cells)
    if not stems.isdisjoint(_AMBIGUOUS_WORDS) and (distinct_count <= 1 or is_identifier):
        return False
    return not _is_free_text(cells)


def _is_free_text(cells: Sequence[str]) -> bool:
    """Return whether the cells are phrases that never repeat, or long phrases in a column that has empty cells."""
    values = [cell for cell in cells if cell not in ("", "-", "NA")]
    word_counts = [len(value.split()) for value in values]
    if not values or any(is_number(value) for value in values):
        return False
    if len(set(values)) < len(values):
        return len(values) < len(cells) and 2 * sum(count > 2 for count in word_counts) > len(values)
    phrase_count = sum(count > 1 for count in word_counts)
    is_sparse = 2 * len(values) <= len(cells)
    return max(word_counts) > 3 or 2 * phrase_count > len(values) or (is_sparse and phrase_count > 0)
