"""Segmentation without an inventory."""

from featc.ipa.segments import split_segments


def test_split_by_ipa_rules():
    assert split_segments("ˈt͡ʃʰãːᵐbk’a˧˥.ʰta⁵⁵") == ["ˈ", "t͡ʃʰ", "ãː", "ᵐb", "k’", "a", "˧˥", ".", "ʰt", "a", "⁵⁵"]
