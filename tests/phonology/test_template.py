"""Templates."""

import pytest

import featc


@pytest.mark.parametrize(
    ("template", "word", "expected"),
    [
        ("C V C C", "al", "- a l -"),
        ("C V C C, right", "al", "- a - l"),
        ("C V C C, right", "de", "d e - -"),
        ("[] [] [], right, truncate", "kalkan", "k a n"),
        ("C V,\n  C C, truncate", "kalem", "k a l -"),
    ],
)
def test_fill_slots(compile_language, template, word, expected):
    compiled = compile_language(f"class C = !V\ntemplate t = {template}")
    assert " ".join((*compiled.phonemes, "-")[i] for i in compiled.ids([word], "t")[0]) == expected


def test_overflow_names_all_words():
    with pytest.raises(featc.FeatError, match=r"(?s)`oku` does not fit the template `cv1`.*`kalkın`"):
        featc.load("turkish").ids(["al", "oku", "kalkın"], "cv1")


def test_empty_input_keeps_slots():
    turkish = featc.load("turkish")
    assert turkish.ids([], "cv2").shape == turkish.segmented([], template="cv2").ids.shape == (0, 4)
