"""The distribution over a perceptron's answers, against an enumeration of all ways to fill the slots."""

from collections import defaultdict
from itertools import product

import numpy as np
import pytest

from featc import limits
from featc.phonology.system import Axis, System
from featc.training.columns.preprocessing import create_label_system
from featc.training.columns.slot_decoder import SlotDecoder
from featc.training.networks.scaling import Scaling
from featc.utils.arrays import pad_sequences

PAD = 4
SLOT_COUNT = 3
# `b` lies between `a` and `c`, and `d` is merged with `c` and predicted for both.
AXIS = Axis("x", "axis", ("low", "mid", "high"), (0.0, 0.5, 1.0))
SYSTEM = System(
    "s", tuple("abcd"), (AXIS,), np.array([[0], [1], [2], [2]]), (-0.5,), "euclidean", np.array([0, 1, 2, 2, 4])
)
REPRESENTATIVES = np.array([0, 1, 3, 3, 4])
CHOICES = np.array([[0, 2, 3, 4], [0, 2, 4, -1], [0, 1, 4, -1]])
SCALING = Scaling(np.zeros(0), CHOICES, SYSTEM.vectors[CHOICES])
ALL_ANSWERS = [answer for length in range(SLOT_COUNT + 2) for answer in product(range(PAD), repeat=length)]


def enumerate_answers(outputs, scaling):
    """Return the probability of each answer, before the prediction is promoted."""
    slots = []
    for slot, point in enumerate(outputs):
        ids = [index for index in CHOICES[slot] if index >= 0] if scaling else [0, 1, 2, 4]
        weights = np.exp(-(1 if scaling else 8) * (SYSTEM.vectors[ids, 0] - point) ** 2 / 2)
        slots.append(list(zip(REPRESENTATIVES[ids].tolist(), weights / weights.sum(), strict=True)))
    probabilities = defaultdict(float)
    for filling in product(*slots):
        probabilities[tuple(index for index, _ in filling if index != PAD)] += np.prod([p for _, p in filling])
    return probabilities


@pytest.mark.parametrize("scaling", [SCALING, None], ids=["default", "classic"])
def test_distribution_matches_enumeration(scaling):
    decoder = SlotDecoder(SYSTEM, scaling, REPRESENTATIVES)
    outputs = np.random.default_rng(0).uniform(-0.8, 1.3, (30, SLOT_COUNT))
    promoted_count = 0
    for row, ids, ranked in zip(outputs, decoder.predict_ids(outputs), decoder.list_answers(outputs, 12), strict=True):
        prediction = tuple(ids[ids != PAD].tolist())
        weights = enumerate_answers(row, scaling)
        promoted_count += weights[prediction] < max(weights.values())
        weights[prediction] = max(weights.values())
        expected = {answer: weight / sum(weights.values()) for answer, weight in weights.items()}

        scores = decoder.score_answers(np.tile(row, (len(ALL_ANSWERS), 1)), pad_sequences(ALL_ANSWERS, PAD))
        assert np.exp(scores).sum() == pytest.approx(1)
        assert np.exp(scores) == pytest.approx([expected.get(answer, 0) for answer in ALL_ANSWERS])
        assert np.isneginf(scores).tolist() == [answer not in expected for answer in ALL_ANSWERS]

        probabilities = np.exp([score for _, score in ranked])
        assert ranked[0].symbols == prediction
        assert len({symbols for symbols, _ in ranked}) == 12
        assert probabilities == pytest.approx(sorted(expected.values(), reverse=True)[:12])
        assert probabilities == pytest.approx([expected[symbols] for symbols, _ in ranked])
    assert promoted_count or not scaling


def test_search_stops_at_limit(monkeypatch):
    monkeypatch.setattr(limits, "MAX_NBEST_PREFIXES", 2)
    [ranked] = SlotDecoder(SYSTEM, SCALING, REPRESENTATIVES).list_answers(np.full((1, SLOT_COUNT), 0.1), 50)
    assert ranked[-1].symbols is None


def test_diverged_outputs_have_no_answers():
    decoder = SlotDecoder(SYSTEM, None, REPRESENTATIVES)
    outputs = np.array([[np.nan, 0, 0], [0, 0, 0]])
    assert np.isnan(decoder.score_answers(outputs, np.zeros((2, 3), int))).tolist() == [True, False]
    assert list(map(len, decoder.list_answers(outputs, 2))) == [0, 2]


def test_uncertain_label_is_not_pad():
    decoder = SlotDecoder(create_label_system(("x", "y", "z")), None, None)
    assert decoder.predict_ids(np.array([[0.3, 0.4, 0.3]])).tolist() == [[1]]
