"""A call for one word or sentence gives what a batch does, in other processes too."""

import multiprocessing
import pickle
import random
from concurrent.futures import ProcessPoolExecutor

import numpy as np
import pytest

import featc
from featc.evaluation.edit_distance import align_pairs, compute_costs
from featc.pipeline.transcriber import join_lines

SOURCE = """language listed extends polish
lexicon "words.tsv"
marks ˈ
exceptions:
  jazz    -> d͡ʐ ɛ z
  Bach    -> b a x
  "a.m."  -> a m
  tuż     -> t u ʐ ɛ
  oh      -> ∅
  wow     -> ˈ w a w
rule elision leftward optional:
  a -> ∅ / _ # a
  ∅ -> ɛ / # _ r
"""


LEXICON = "chleb\tx l ɛ b\nkot\tk ɔ t\njazz\tj a z\nPan\tp ɛ n\nwdomu\tv # d ɔ m u\n"


@pytest.fixture(scope="module")
def lexicon_language(tmp_path_factory):
    directory = tmp_path_factory.mktemp("listed")
    (directory / "words.tsv").write_text(LEXICON, "utf-8")
    return featc.compile(SOURCE, str(directory / "lexicon_language.feat"))


def test_small_batch_matches_large(lexicon_language):
    lines = ["Kot ma 2 psy, wow!", "", "jazz"]
    small = lexicon_language.encode(lines)
    large = lexicon_language.encode(lines + ["ma"] * 2000)
    assert small.names == large.names[:3]
    for name, array in pickle.loads(pickle.dumps(small)).arrays().items():
        np.testing.assert_array_equal(array, large.arrays()[name][:3], strict=True)
    np.testing.assert_array_equal(lexicon_language.ids(lines, marks=False), large.ids[:3], strict=True)


def encode_lines(language, lines):
    return language.encode(lines, boundaries=True)


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore:.*fork")
@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_used_language_is_picklable(method):
    jobs = [(featc.load("polish"), ["Ma 2 koty."] * 40_000), (featc.load("ipa"), ["ˈt̪ʰãː"])]
    expected = [encode_lines(*job).vectors for job in jobs]
    assert jobs[0][0].transcribe(["kot"]) == [("k", "ɔ", "t")]
    assert jobs[0][0].systems[jobs[0][0].system().name].encode([0]).shape[0] == 1
    with ProcessPoolExecutor(1, multiprocessing.get_context(method)) as pool:
        for job, vectors in zip(jobs, expected, strict=True):
            np.testing.assert_array_equal(pool.submit(encode_lines, *job).result(timeout=120).vectors, vectors)


def test_listed_line_matches_batch(lexicon_language):
    words = "chleb Chleb kot jazz JAZZ Bach bach a.m. tuż oh wow Pan pan wdomu dom a ma ręka żaba np. PKP PiS-ie"
    tokens = [*words.split(), "12", "3,5", "XX", "V", "ü", ", ", "z\u0307", *"    -'’.„%\u00ad☃\t"]
    rng = random.Random(1)
    lines = ["".join(rng.choices(tokens, k=rng.randrange(7))) for _ in range(800)]
    run_pipeline = lexicon_language.pipeline.run
    batch = run_pipeline(join_lines(lines))
    utterances = [run_pipeline(join_lines([line])) for line in lines]
    assert len(batch.failed) < 400
    assert [utterance.to_tuples()[0] for utterance in utterances] == batch.to_tuples()
    assert b"".join(utterance.format_running_text() for utterance in utterances) == batch.format_running_text()


def test_single_distance_matches_batch():
    turkish = featc.load("turkish")
    words = ["kitap", "kalıp", "", "çocuklar", "a"]
    ids = [np.array(sequence, int) for sequence in turkish.encoder.segment(words).sequences.tolist()]
    alignments = align_pairs(compute_costs(turkish.system()), [ids[0]] * len(words), ids)
    for word, edits in zip(words, alignments, strict=True):
        costs = [cost for _, _, cost in featc.distance(turkish, "kitap", word).alignment]
        assert costs == [edit.cost for edit in edits]
