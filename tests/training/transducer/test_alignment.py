"""The edit sequences that a transducer is trained on."""

import numpy as np

from featc.training.transducer.alignment import align_words
from featc.training.transducer.edits import COPY, DELETE, INSERT, join_columns
from featc.utils.arrays import Ragged


def encode_words(words):
    return join_columns([Ragged.from_sequences([[ord(letter) - ord("a") for letter in word] for word in words])])


def format_actions(pairs):
    """Return a letter for each action of each pair: Copy, Substitute, Delete or Insert. The last copy stops."""
    edits = align_words(*map(encode_words, zip(*pairs, strict=True)))
    return ["".join("CSDI"[action] for action in edits.actions[edits.rows == row]) for row in range(len(pairs))]


def test_suffix_follows_the_stem():
    assert format_actions([("nid", "nided"), ("sing", "sang"), ("", "a"), ("ab", "")]) == [
        "CCCIIC",
        "CSCCC",
        "IC",
        "DDC",
    ]


def test_prefix_is_aligned_alike():
    pairs = [(stem, "ge" + stem) for stem in ("lob", "sag", "mach", "hol", "wart", "glaub")]

    assert {actions.rstrip("C") for actions in format_actions(pairs)} == {"II"}


def test_edits_write_the_answer():
    rng = np.random.default_rng(0)
    first, second, answers = (
        Ragged.from_sequences([rng.integers(4, size=rng.integers(9)).tolist() for _ in range(200)]) for _ in range(3)
    )
    inputs = join_columns([first, second])
    expected = join_columns([answers])

    edits = align_words(inputs, expected)

    read = inputs.flat[inputs.starts[edits.rows] + edits.input_indices]
    written = np.where(edits.actions == COPY, read, edits.expected)
    assert read[edits.actions != INSERT].tolist() == inputs.flat.tolist()
    assert written[edits.actions != DELETE].tolist() == expected.flat.tolist()
