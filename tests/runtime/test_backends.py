"""The scalar and NumPy backends against plain Python, and against the oracle's interpreter."""

import numpy as np
import pytest

from featc import limits
from featc.compiler import compile_source
from featc.pipeline.transcriber import Options, join_lines
from featc.runtime import dispatch, scalar_backend
from featc.runtime.backend import IdSet
from featc.runtime.numpy_backend import NUMPY
from featc.runtime.scalar_backend import SCALAR
from featc.runtime.transducer import Transducer
from tests.oracle.generator import RandomLanguage
from tests.oracle.syllables import InterpreterError

on_both_backends = pytest.mark.parametrize("backend", [SCALAR, NUMPY], ids=["scalar", "numpy"])


def run_reference(transducer, inputs):
    state = 0
    outputs = []
    for symbol in inputs:
        outputs.append(transducer.emits[state, symbol])
        state = transducer.transitions[state, symbol]
    return outputs


@on_both_backends
@pytest.mark.parametrize(("state_count", "symbol_count"), [(1, 3), (7, 5), (300, 300)])
@pytest.mark.parametrize("length", [1, 17, 2000])
def test_passes_alternate(backend, state_count, symbol_count, length):
    rng = np.random.default_rng(length)
    shape = (state_count, symbol_count)
    dtype = np.min_scalar_type(symbol_count)
    first, second = (
        Transducer(
            rng.integers(state_count, size=shape, dtype=dtype), rng.integers(symbol_count, size=shape, dtype=dtype)
        )
        for _ in range(2)
    )
    inputs = rng.integers(symbol_count, size=length, dtype=dtype)
    expected = run_reference(second, run_reference(first, inputs[::-1])[::-1])
    actual = backend.run_passes([first, second], inputs, backward=True)
    np.testing.assert_array_equal(actual, np.array(expected, dtype), strict=True)


@on_both_backends
def test_counter_never_converges(backend, monkeypatch):
    """The state of this transducer depends on all earlier inputs. Its table is past the scalar backend's limit."""
    monkeypatch.setattr(scalar_backend, "_MAX_TABLE_SIZE", 0)
    counter = Transducer.from_function(0, [0, 1], lambda total, symbol: ((total + symbol) % 5, total))
    inputs = np.random.default_rng(0).integers(2, size=3000)
    np.testing.assert_array_equal(backend.run_passes([counter], inputs, backward=False), (inputs.cumsum() - inputs) % 5)


@pytest.mark.parametrize("dtype", [np.uint8, np.int32])
def test_scalar_detects_absent_ids(dtype):
    id_set = IdSet([0, 3, 260])
    assert SCALAR.may_contain(np.array([1, 3], dtype), id_set)
    assert not SCALAR.may_contain(np.array([1, 4, 255], dtype), id_set)


@pytest.mark.slow
@pytest.mark.parametrize("first_seed", [1000, 1040])
def test_backends_match_oracle(first_seed, monkeypatch):
    """Each line runs alone, so that the scalar backend often skips a rule."""
    monkeypatch.setattr(limits, "MAX_RULE_CASES", 2000)
    monkeypatch.setattr(limits, "MAX_STATES", 1500)
    language_count = 0
    for seed in range(first_seed, first_seed + 40):
        oracle = RandomLanguage(seed)
        language = compile_source(oracle.format_source(), "generated.feat", None).language
        if language is None:
            continue
        language_count += 1
        syllables = seed % 4 == 1
        for line in [oracle.generate_text() for _ in range(12)]:
            try:
                expected = oracle.transcribe_line(line, show_breaks=syllables)
            except InterpreterError:
                expected = None
            for backend, max_length in (SCALAR, 10**9), (NUMPY, 0):
                monkeypatch.setattr(dispatch, "MAX_SCALAR_LENGTH", max_length)
                assert dispatch.select_backend(line + "\n") is backend
                utterance = language.pipeline.run(join_lines([line]), Options(syllables=syllables))
                actual = None if utterance.failed else utterance.to_tuples()[0]
                assert actual == expected, f"{seed}: {line!r}\n{oracle.format_source()}"
    assert language_count > 20
