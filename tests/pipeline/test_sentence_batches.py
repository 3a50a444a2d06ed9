"""Sentences as padded batches."""

import jax
import numpy as np
import pytest
import safetensors.numpy

import featc


@pytest.fixture(scope="module")
def polish():
    return featc.load("polish")


def test_batch_has_boundary_rows(polish):
    batch = polish.encode(["Kto tam?!", "", "Ja, 2 ☃.", "(a) a "], boundaries=True, errors="mark")
    flags = batch.vectors[..., -6:]
    kinds = [
        "".join(".#,$!?x"[int(row @ np.arange(1, 7))] for row in line[mask])
        for line, mask in zip(flags, batch.mask, strict=True)
    ]
    assert kinds == ["...#...?", "", "..,...#x$", ".,."]
    assert batch.lengths.tolist() == [8, 0, 9, 3]
    assert batch.failed.tolist() == [False, False, True, False]
    assert batch.word[2].tolist() == [0, 0, -1, 1, 1, 1, -1, 2, -1]
    assert batch.offset[2].tolist() == [0, 1, 2, 4, 4, 4, 5, 6, 7]
    assert (batch.vectors[0, :3, :-6] == polish.system().encode(polish.ids(["kto"]))[0]).all()
    assert (batch.vectors.dtype, np.isnan(batch.vectors).any()) == (np.float32, False)


@pytest.mark.slow
def test_batch_fills_template_under_jit():
    turkish = featc.load("turkish")
    batch = turkish.encode(["al", "kitaplar"], "patpho", "last")
    assert (batch.ids == turkish.ids(["al", "kitaplar"], "last")).all()
    assert batch.offset.tolist() == [[-1, -1, -1, 0, 1], [3, 4, 5, 6, 7]]
    marked_batch = turkish.encode(["al", "a☃ al"], template="cv1", errors="mark")
    assert (marked_batch.failed.tolist(), marked_batch.lengths.tolist()) == ([False, True], [2, 1])
    assert jax.jit(lambda batch: batch.mask.sum())(batch) == 7


@pytest.mark.slow
def test_boundary_gets_pad_vector(polish):
    encoding = next(iter(polish.systems.values()))
    assert (encoding.encode(polish.spell(["a a, a"]))[0, 1::2] == encoding.vectors[-1:]).all()


@pytest.mark.parametrize(("name", "load"), [("b.npz", np.load), ("b.safetensors", safetensors.numpy.load_file)])
def test_command_writes_same_batch(run_cli, polish, name, load):
    for _ in range(2):  # it replaces its own kind of file
        run_cli("encode", "polish", "--boundaries", "-o", name, stdin="Kto, tam?\r\n\r\nword\r\n")
    batch = polish.encode(["Kto, tam?", "", "word"], boundaries=True)
    arrays = load(name)
    assert all((arrays[key] == array).all() for key, array in batch.arrays().items())


def test_batch_ignores_later_mutation():
    lines = ["ma kota"]
    batch = featc.load("polish").encode(lines)
    lines[0] = "kota ma"
    assert batch.word.tolist() == [[0, 0, 1, 1, 1, 1]]
