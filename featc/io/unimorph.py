"""Recognizes UniMorph's tables, which have no header."""

import re
from collections.abc import Sequence

from featc.io.tables import Row

# The names by which a task may call the column of tags. The first is the default.
TAG_COLUMN_NAMES = ("tag", "tags", "features", "feats", "msd")

# A bundle such as `V;PST;PL` or `V.PTCP;PST`, with one of UniMorph's parts of speech anywhere in it.
_PARTS_OF_SPEECH = "N|PROPN|ADJ|PRO|CLF|ART|DET|V|ADV|AUX|ADP|COMP|CONJ|NUM|PART|INTJ"
_TAG = re.compile(rf"(?:\S*;)?(?:{_PARTS_OF_SPEECH})(?:[.;|]\S*)?")
_SAMPLE_SIZE = 50


def infer_unimorph_header(rows: Sequence[Row], tag_name: str) -> list[str] | None:
    """Name the columns of a table whose first row is already UniMorph data.

    Args:
        rows: All rows of the table.
        tag_name: The name for the column of tags, which is the third or, in some shared tasks, the second.

    Returns:
        `lemma`, `form` and `tag_name` in the order of the columns, or None if the table has another layout.
    """
    if len(rows[0].cells) != 3:
        return None
    for header in (["lemma", "form", tag_name], ["lemma", tag_name, "form"]):
        is_tag = [bool(_TAG.fullmatch(row[header.index(tag_name)])) for row in rows[:_SAMPLE_SIZE]]
        if is_tag[0] and 2 * sum(is_tag) > len(is_tag):
            return header
    return None
