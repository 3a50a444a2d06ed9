"""The probabilities of a transducer, against the enumeration of its edit sequences."""

import itertools
from collections import defaultdict

import jax
import numpy as np
import pytest

from featc.neural.lstm import run_lstm
from featc.training.transducer import network
from featc.training.transducer.edits import END, FIRST_SEGMENT, OUTSIDE, SEPARATOR
from featc.utils.arrays import Ragged, pad_sequences
from tests.training.transducer.helpers import create_random_mixture

MAX_LENGTH = 3
ANSWERS = [ids for length in range(MAX_LENGTH + 1) for ids in itertools.product(range(2), repeat=length)]


def enumerate_network_answers(transducer, words, other_inputs):
    """Follow each edit sequence that writes up to `MAX_LENGTH` segments, and add up the probabilities by answer."""
    tokens = [token for word in words for token in (*(FIRST_SEGMENT + index for index in word), SEPARATOR)]
    tokens[-1] = END
    parameters = transducer.parameters
    projections = network.project_tokens(parameters, transducer.table)
    windows = network.gather_windows(np.array(tokens)[:, None])
    encodings = network.encode_positions(parameters, projections, windows, run_lstm)
    encodings = encodings + other_inputs @ parameters["hidden/other"]
    totals = defaultdict(float)

    def extend(index, answer, actions, probability):
        if len(answer) > MAX_LENGTH:
            return
        edits = [action for action in actions if action]
        state = 0
        if edits:
            state = edits[-1] + (0 if actions[-1] else 3)
        previous = FIRST_SEGMENT + answer[-1] if answer else OUTSIDE
        arguments = (np.array([value]) for value in (previous, len(answer) - index, state))
        hidden = network.compute_hidden(projections, encodings[[index]], *arguments)
        scores = network.score_edits(parameters, transducer.table, hidden, np.array([tokens[index]]))
        (copy, substitute, delete, insert), substitutions, insertions = (np.exp(values[0]) for values in scores)
        if tokens[index] == END:
            totals[answer] += probability * copy
        else:
            extend(index + 1, answer, (*actions, 2), probability * delete)
        if tokens[index] >= FIRST_SEGMENT:
            extend(index + 1, (*answer, tokens[index] - FIRST_SEGMENT), (*actions, 0), probability * copy)
        for segment in range(2):
            extend(index, (*answer, segment), (*actions, 3), probability * insert * insertions[FIRST_SEGMENT + segment])
            if tokens[index] >= FIRST_SEGMENT:
                weight = substitute * substitutions[FIRST_SEGMENT + segment]
                extend(index + 1, (*answer, segment), (*actions, 1), probability * weight)

    extend(0, (), (), 1.0)
    return totals


def enumerate_answers(mixture, words, other_inputs):
    first, second = (enumerate_network_answers(member, words, other_inputs) for member in mixture.networks)
    return {answer: 0.7 * first[answer] + 0.3 * second[answer] for answer in ANSWERS}


def repeat_row(words, other_inputs, count):
    return [Ragged.from_sequences([word] * count) for word in words], np.tile(other_inputs, (count, 1))


@pytest.mark.parametrize("words", [[()], [(1,)], [(0, 1)], [(1, 1, 0)], [(0,), (1,)], [(), (1, 0)]], ids=str)
def test_score_answers(words):
    transducer = create_random_mixture(1, other_input_count=2)
    other_inputs = np.array([0.5, -1.0])
    expected = enumerate_answers(transducer, words, other_inputs)

    scores = transducer.score_answers(*repeat_row(words, other_inputs, len(ANSWERS)), Ragged.from_sequences(ANSWERS))

    assert scores == pytest.approx(np.log([expected[answer] for answer in ANSWERS]), abs=1e-4)


def test_probabilities_sum_to_one():
    transducer = create_random_mixture(2, insertion_bias=-4)
    answers = [ids for length in range(9) for ids in itertools.product(range(2), repeat=length)]

    scores = transducer.score_answers(*repeat_row([(0, 1)], [], len(answers)), Ragged.from_sequences(answers))

    assert np.exp(scores).sum() == pytest.approx(1, abs=1e-4)


@pytest.mark.parametrize("seed", range(4))
def test_list_answers(seed):
    transducer = create_random_mixture(seed, insertion_bias=-4)
    expected = enumerate_answers(transducer, [(0, 1)], np.zeros(0))
    columns, other_inputs = repeat_row([(0, 1)], [], 1)

    answers = transducer.list_answers(columns, other_inputs, 5)

    assert list(map(tuple, answers.ids.tolist())) == sorted(expected, key=expected.get, reverse=True)[:5]
    assert np.exp(answers.scores) == pytest.approx(sorted(expected.values(), reverse=True)[:5], rel=1e-4)
    assert transducer.predict_answers(columns, other_inputs).tolist() == answers.ids.tolist()[:1]


def test_rows_are_independent():
    transducer = create_random_mixture(3, segment_count=3)
    rng = np.random.default_rng(0)
    words = [rng.integers(3, size=rng.integers(7)).tolist() for _ in range(20)]

    together = transducer.predict_answers([Ragged.from_sequences(words)], np.zeros((len(words), 0)))

    assert together.tolist() == [transducer.predict_answers(*repeat_row([word], [], 1)).tolist()[0] for word in words]


def test_search_ends_for_endless_insertion():
    transducer = create_random_mixture(0, insertion_bias=30)

    [answer] = transducer.predict_answers(*repeat_row([(0,)], [], 1)).tolist()

    assert len(answer) <= 2 * 2 + transducer.networks[0].max_growth


def test_no_rows():
    transducer = create_random_mixture(0)
    columns, other_inputs = repeat_row([()], [], 0)

    assert transducer.predict_answers(columns, other_inputs).tolist() == []
    assert transducer.list_answers(columns, other_inputs, 3).ids.tolist() == []


@pytest.mark.slow
def test_apply_on_padded_arrays():
    transducer = create_random_mixture(4, other_input_count=1)
    columns = [[(0, 1), (), (1,)], [(1,), (0, 0), ()]]
    answers = [(0, 1, 1), (), (1, 0)]
    other_inputs = np.array([[0.0], [1.0], [-2.0]])
    expected = transducer.score_answers(
        [Ragged.from_sequences(column) for column in columns], other_inputs, Ragged.from_sequences(answers)
    )
    arguments = ([pad_sequences(column, 2, 4) for column in columns], other_inputs, pad_sequences(answers, 2, 5))
    parameters = [member.parameters for member in transducer.networks]

    scores = jax.jit(transducer.apply)(parameters, *arguments)
    gradients = jax.jit(jax.grad(lambda values: transducer.apply(values, *arguments).sum()))(parameters)

    assert scores == pytest.approx(expected, abs=1e-4)
    assert all(np.isfinite(values).all() and values.any() for values in jax.tree.leaves(gradients))
