"""Looking a symbol up, or else composing it."""

import numpy as np
import pytest

import featc
from featc.ipa.composition import CompositionError
from featc.phonology.segment_resolution import add_symbols, create_resolver


@pytest.fixture(scope="module")
def ipa():
    return featc.load("ipa")


def test_closed_system_accepts_other_spelling():
    system = featc.load("turkish").system()
    resolver = create_resolver(system)
    assert resolver.resolve_segment("g").tolist() == system.values[system.phonemes.index("ɡ")].tolist()
    with pytest.raises(CompositionError):
        resolver.resolve_segment("ɡʷ")


def test_add_symbols_matches_encode(ipa):
    symbols = ["t", "tʃ", "t̠ʃ", "ɓ̰ʲ", "ɓʲ̰", "ʱb"]
    system, ids, errors = add_symbols(ipa.system(), [*symbols, "a̚"])
    assert list(errors) == ["a̚"]
    assert ids["ɓ̰ʲ"] == ids["ɓʲ̰"]
    assert system.phonemes[ids["tʃ"]] == "t͡ʃ"
    np.testing.assert_array_equal(
        system.float_vectors[[ids[symbol] for symbol in symbols]], ipa.encode(symbols).vectors[:, 0]
    )
