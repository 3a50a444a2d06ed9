"""The symbol table's id layout, and its conversions."""

import numpy as np
import pytest

import featc
from featc.phonology.prosody import TONE_SHIFT, Prosody, Segments
from featc.phonology.symbols import SymbolTable

PROSODY = Prosody(stress="none", tones=("˥", "˩"), tone_names=("high", "low"), vowels=(1,), nuclear=(1,))
SYMBOLS = SymbolTable(plain=("p", "a"), marks=("~",), abstract=("A",), boundaries=("+", "."), prosody=PROSODY)


def test_id_layout():
    assert SYMBOLS.names == ("p", "a", "", "#", "##", "\ufffd", "~", "A", "+", ".", "˥", "˩")
    assert [SYMBOLS.pad, SYMBOLS.edge, SYMBOLS.pause, SYMBOLS.unread] == [2, 3, 4, 5]
    assert [*SYMBOLS.mark_ids, *SYMBOLS.abstract_ids, *SYMBOLS.boundary_ids] == [6, 7, 8, 9]


def test_segment_ids_round_trip():
    segments = Segments(SYMBOLS.plain, PROSODY)
    assert segments.names == ("p", "a", "a˥", "a˩")
    ids = np.array([0, 1, 1, SYMBOLS.pad, SYMBOLS.ids["~"]])
    tones = np.array([0, 2, 0, 0, 0])
    segment_ids = SYMBOLS.to_segment_ids(ids, tones << TONE_SHIFT, segments)
    assert segment_ids.tolist() == [0, 3, 1, 4, 8]
    np.testing.assert_array_equal(SYMBOLS.split_segment_ids(segment_ids, segments), [ids, np.zeros(5), tones])


def test_parse_rejects_ambiguous_split(compile_language):
    compiled = compile_language(
        "language x\nsystem s:\n  axis a = x y z w\n  t = [x]\n  s = [y]\n  ts = [z]\n  a = [w]"
    )
    assert compiled.ids(["tat", "a ts"], spelled=False).tolist() == [[0, 3, 0], [3, 2, 4]]
    with pytest.raises(featc.FeatError, match="may be `a ts` or `a t s`"):
        compiled.ids(["ats"], spelled=False)
