"""The JAX encoding of a feature system."""

from dataclasses import replace

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist

import featc
from featc.compiler import compile_source
from featc.phonology.metrics import METRICS

SCIPY_METRICS = {"manhattan": "cityblock", "maximum": "chebyshev"}


@st.composite
def generate_axis(draw, name):
    """Return the source lines of an axis, and the expected coordinates of each of its values."""
    kind = draw(st.sampled_from(["axis", "onehot", "binary"]))
    weight = draw(st.sampled_from([1, 0.5, 3]))
    numbers = draw(st.lists(st.integers(-40, 40), min_size=2, max_size=4, unique=True))
    if kind == "binary":
        codes = {"+": [1], "-": [-1], "0": [0]}
        declaration = f"binary {name}"
    elif kind == "axis":
        codes = {f"v{number}": [number / 10] for number in numbers}
        declaration = f"axis {name} = " + " ".join(f"{value}:{number}" for value, (number,) in codes.items())
    else:
        codes = {f"v{number}": np.eye(len(numbers))[index] for index, number in enumerate(numbers)}
        declaration = f"onehot {name} = {' '.join(codes)}"
    return [declaration, f"weight {name}:{weight}"], {value: weight * np.array(code) for value, code in codes.items()}


@st.composite
def generate_system(draw):
    """Return the source of a system, and its expected vectors."""
    axis_names = [f"a{index}" for index in range(draw(st.integers(2, 4)))]
    lines = []
    axis_codes = []
    for name in axis_names:
        axis_lines, codes = draw(generate_axis(name))
        lines += axis_lines
        axis_codes.append(codes)
    row_strategy = st.tuples(*(st.sampled_from(list(codes)) for codes in axis_codes))
    rows = draw(st.lists(row_strategy, min_size=2, max_size=12, unique=True))
    lines += ["pad -17", f"metric {draw(st.sampled_from(METRICS))}", f"table | {' '.join(axis_names)}"]
    lines += [f"p{index} | {' '.join(row)}" for index, row in enumerate(rows)]
    vectors = [np.concatenate([codes[value] for codes, value in zip(axis_codes, row, strict=True)]) for row in rows]
    return "language x\nsystem s:\n  " + "\n  ".join(lines), np.array(vectors)


@pytest.mark.slow
@given(generate_system())
def test_round_trip_and_distances(generated):
    source, vectors = generated
    compilation = compile_source(source, "x.feat", None)
    assume(compilation.language or "cosine" not in str(compilation.diagnostics[0]))
    encoding = compilation.language.systems["s"]
    system = compilation.language.system()
    ids = np.arange(len(vectors) + 1)

    @jax.jit
    def apply_encoding(encoding):
        return encoding.encode(ids), encoding.decode(encoding.encode(ids)), encoding.distances()

    encoded, decoded, distances = apply_encoding(encoding)
    np.testing.assert_allclose(encoded[:-1], vectors, rtol=1e-6)
    assert decoded.tolist() == system.decode(system.vectors).tolist() == ids.tolist()
    # SciPy's cosine distance is undefined for a zero vector.
    if vectors.any(axis=1).all():
        expected = cdist(vectors, vectors, SCIPY_METRICS.get(system.metric, system.metric))
        np.testing.assert_allclose(distances, expected, rtol=1e-5, atol=1e-5)
        np.testing.assert_allclose(system.distances(), expected, atol=1e-12)


def test_turkish_vectors_match_paper():
    turkish = featc.load("turkish")
    ids = turkish.ids(["al", "çök"], template="cv2")
    assert turkish.systems["stachowski"].encode(ids).tolist() == [
        [[-5, -5, -5], [5, 6, 2], [-5, -5, -5], [2, 4, 3]],
        [[3, 2, 1], [4, 6, 3], [-5, -5, -5], [5, 1, 1]],
    ]
    expected = [[1, 0.841, 0.822], [0.1, 0.1, 0.355], [-1, -1, -1], [1, 0.921, 0.733]]
    np.testing.assert_allclose(turkish.systems["patpho"].encode(ids[1]), expected)


@pytest.mark.slow
@pytest.mark.parametrize("metric", ["euclidean", "manhattan", "maximum", "hamming"])
def test_midpoint_is_tie(metric):
    turkish = featc.load("turkish")
    encoding = turkish.systems["patpho"]
    s, sh = encoding.encode(turkish.ids(["sş"])[0])
    points = jnp.stack([(s + sh) / 2, 0.51 * s + 0.49 * sh, s * jnp.nan])
    ids = jax.vmap(lambda point: encoding.decode(point, metric))(points)
    assert ids.tolist() == [-1, turkish.phonemes.index("s"), -1]


def test_invalid_id_encodes_nan():
    assert jnp.isnan(featc.load("turkish").systems["patpho"].encode(jnp.array([-1, 31]))).all()


@pytest.mark.slow
@pytest.mark.parametrize("metric", ["euclidean", "manhattan", "canberra", "cosine"])
def test_gradient_matches_finite_differences(metric):
    encoding = featc.load("turkish").systems["stachowski"]
    gradient = jax.grad(lambda encoding: encoding.distances(metric).sum())(encoding).numbers["height"][1]

    def sum_distances(step):
        perturbed = replace(encoding, numbers=encoding.numbers | {"height": encoding.numbers["height"].at[1].add(step)})
        return perturbed.as_system().distances(metric).sum()

    assert gradient == pytest.approx((sum_distances(0.01) - sum_distances(-0.01)) / 0.02, rel=0.01, abs=0.01)


def test_decode_merges_phonemes(compile_language):
    compiled = compile_language("language x\nsystem s:\n  binary voice\n  t = []\n  r = [+voice]\n  ɾ = r\n  merge r ɾ")
    encoding = compiled.systems["s"]
    assert encoding.decode(encoding.encode(np.arange(4))).tolist() == [0, 1, 1, 3]
