"""A snapshot of each error and warning about training."""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import jax
import numpy as np
import pytest
from sklearn.dummy import DummyClassifier, DummyRegressor
from sklearn.linear_model import RidgeClassifier

import featc
from featc import limits
from featc.phonology.fit_record import FitRecord
from featc.training import train as train_module
from featc.training.checkpoint import Checkpoint
from featc.training.cluster import Cluster
from tests.helpers import collect_diagnostics, format_diagnostics
from tests.training.helpers import compile_task

LABEL = "predict label y from x"
NUMBER = "predict number y from x"
SOUNDS = "predict y from x"
WINDOW = "predict phonemes from window 3"
ROWS = [("al", "back"), ("el", "front"), ("ol", "back"), ("il", "front")]
RATINGS = [(*row, rating) for rating, row in enumerate(ROWS)]
RANKS = {"segment": [*"aeoil"], "rank": [1, 2, 3, 4, 5]}


def train_task(*lines, data=ROWS, **options):
    """Train a task with these lines, by an estimator that costs nothing."""
    if WINDOW not in lines:
        options.setdefault("model", DummyRegressor() if NUMBER in lines else DummyClassifier())
    options.setdefault("systems", "binary")
    return featc.train(compile_task(*lines), "t", data=data, baselines=False, **options)


def train_fitted_system(*lines):
    system = replace(featc.load("turkish").system("binary"), fit_record=FitRecord((), ("a",)))
    return train_task(*lines, systems={"fitted": system})


def predict_tie():
    model = train_task(LABEL, "templates last").model
    # A network whose outputs are all equal is equally near to both labels.
    weights = (np.zeros((1 + model.slot_counts[0] * len(model.as_system().dimensions), 2), np.float32),)
    weights[0][-1] = 0.5
    replace(model, estimator=None, weights=weights, scaling=()).predict(["al"])


def fit_hamming_system():
    language = featc.compile("language x extends turkish\nsystem s extends binary:\n  metric hamming")
    featc.fit(language, to=[("p", "t", 1)], measure="distance", system="s")


CASES = {
    "two splits": lambda: compile_task(LABEL, "folds 3", "split 0.5"),
    "split and test": lambda: compile_task(LABEL, "folds 3", 'test "rows.tsv"'),
    "repeated input": lambda: compile_task("predict y from x, x"),
    "no sound input": lambda: compile_task("predict y from label x"),
    "no data": lambda: train_task(LABEL, data=None),
    "too many networks": lambda: train_task(WINDOW, data=["al", "el"], hidden="1..10000", seeds="1..200"),
    "templates for a window": lambda: train_task(WINDOW, data=None, templates="cv1"),
    "letters for columns": lambda: train_task(LABEL, letters="box"),
    "test table for a window": lambda: train_task(WINDOW, data=None, test=ROWS),
    "estimator for a window": lambda: train_task(WINDOW, data=None, model=DummyClassifier()),
    "fit to a window": lambda: featc.fit(compile_task(WINDOW), "t"),
    "network for a window": lambda: train_task(WINDOW, data=None, network="transducer"),
    "ratings for a window": lambda: train_task(WINDOW, data=None, ratings=[("al", "a", 1)]),
    "skip for a window": lambda: train_task(WINDOW, data=None, skip_incomplete=True),
    "unknown recipe": lambda: train_task(SOUNDS, recipe="adamw"),
    "templates for a transducer": lambda: train_task(SOUNDS, "network transducer", templates="cv1"),
    "estimator for a transducer": lambda: train_task(SOUNDS, "network transducer"),
    "fit to a transducer": lambda: featc.fit(compile_task(SOUNDS, "network transducer"), "t"),
    "incomplete row": lambda: train_task(LABEL, data=[*ROWS, ("ul", None)]),
    "skipped row": lambda: train_task(LABEL, "templates last", data=[*ROWS, ("ul", None)], skip_incomplete=True),
    "no complete row": lambda: train_task(LABEL, data=[("al", None)], skip_incomplete=True),
    "one line": lambda: train_task(WINDOW, data=["al"]),
    "short text": lambda: train_task(WINDOW, "split 100 10", data=["al", "el"]),
    "long text": lambda: train_task(WINDOW, data=["al " * 10, "el " * 10]),
    "repeated lines": lambda: train_task(WINDOW, data=["al", "Al", "e2"]),
    "long word": lambda: train_task(LABEL, data=[("al" * 10, "back")]),
    "large number": lambda: train_task(NUMBER, data=[("al", "1e16")]),
    "many labels": lambda: train_task(LABEL, data=[("al", label) for label in "abcd"]),
    "no number": lambda: train_task(NUMBER, data=[("al", "1"), ("el", "high")]),
    "missing label": lambda: train_task(LABEL, data=[*ROWS, ("ul", "?")]),
    "one letter in two cases": lambda: train_task(LABEL, data=[("al", "m"), ("el", "M")]),
    "label in two cases": lambda: train_task(LABEL, data=[*ROWS, ("ul", "Back")]),
    "cell without sounds": lambda: train_task(SOUNDS, data=[("al", "a"), ("el", "...")]),
    "column without sounds": lambda: train_task(SOUNDS, data=[("al", "∅"), ("el", "∅")]),
    "several forms": lambda: train_task(SOUNDS, data=[("al", "a"), ("el", "da, de")]),
    "equal targets": lambda: train_task(SOUNDS, data=[("al", "a da"), ("el", "ada")]),
    "constant target": lambda: train_task(NUMBER, data=[("al", 1), ("el", 1)]),
    "constant test target": lambda: train_task(NUMBER, data=[("al", 1), ("el", 2)], test=[("ol", 1), ("il", 1)]),
    "few groups": lambda: train_task(LABEL, "folds 5"),
    "large size": lambda: train_task(LABEL, "sizes 4"),
    "nothing to hold out": lambda: train_task(LABEL, "holdout {l u}"),
    "no new test rows": lambda: train_task(LABEL, test=ROWS[:1]),
    "old test row": lambda: train_task(LABEL, test=[ROWS[0], ("ul", "back")]),
    "missing features": lambda: train_task(
        LABEL, data=[*ROWS, ("ul", "back")], systems={"ranks": featc.import_language("table", RANKS)}
    ),
    "fitted phoneme": lambda: train_fitted_system(LABEL, "holdout V"),
    "missing input": lambda: train_task(LABEL).model.predict([("al", "SG")]),
    "unknown label": lambda: train_task(
        "predict label y from x, label tag", data=[(word, "SG", label) for word, label in ROWS]
    ).model.predict([("al", "PL")]),
    "invalid rating": lambda: train_task(LABEL, ratings=[*RATINGS, ("ul", "back", "good")]),
    "invalid rated cells": lambda: train_task(LABEL, ratings=[*RATINGS, ("u2", "back", 1), ("ul", "mid", 2)]),
    "constant ratings": lambda: train_task(LABEL, ratings=[(*row, 4) for row in ROWS]),
    "few rated lemmas": lambda: train_task(LABEL, ratings=RATINGS[:2]),
    "rated phoneme without features": lambda: train_task(
        "predict label y from /x/",
        data=[(vowel, label) for vowel, label in zip("aeoi", ["back", "front"] * 2, strict=True)],
        ratings=[("a", "back", 1), ("e", "back", 2), ("u", "back", 3)],
        systems={"ranks": featc.import_language("table", RANKS)},
    ),
    "estimator without probabilities": lambda: train_task(LABEL, ratings=RATINGS, model=RidgeClassifier()),
    "tie": predict_tie,
    "probabilities of an estimator": lambda: train_task(LABEL).model.nbest(["al"]),
    "probabilities of a number": lambda: train_task(
        NUMBER, data=[(word, index) for index, (word, _) in enumerate(ROWS)]
    ).model.score_candidates(["al"], ["1"]),
    "hamming metric": fit_hamming_system,
    "few pairs": lambda: featc.fit(featc.load("turkish"), to=[("p", "t", 1)], measure="distance"),
    "process index": lambda: featc.join_cluster(processes=2, process=2),
}


@pytest.mark.parametrize("name", CASES)
def test_message(name, snapshot, monkeypatch, write_file):
    featc.load("turkish")
    write_file("rows.tsv", "x\ty\nal\tback\n")
    monkeypatch.setattr(limits, "MAX_WINDOW_CHARACTERS", 50)
    if name == "long word":
        monkeypatch.setattr(limits, "MAX_WORD_LENGTH", 19)
    monkeypatch.setattr(limits, "MAX_CLASSES", 3)
    diagnostics = collect_diagnostics(CASES[name])
    assert diagnostics
    assert format_diagnostics(diagnostics) == snapshot


def test_checkpoint_messages(snapshot, monkeypatch, write_file):
    def train_with_checkpoint(directory, digest, **options):
        checkpoint = Checkpoint(Path(directory), "task", digest)
        monkeypatch.setattr(train_module, "create_checkpoint", lambda record: checkpoint)
        return collect_diagnostics(lambda: train_task(LABEL, "templates last", **options))

    with suppress(ZeroDivisionError):
        train_with_checkpoint("sweeps", "first", on_results=lambda results: 1 / 0)
    diagnostics = train_with_checkpoint("sweeps", "second") + train_with_checkpoint("sweeps", "first")
    diagnostics += train_with_checkpoint(write_file("file", ""), "first")
    assert format_diagnostics(diagnostics) == snapshot


def test_cluster_messages(snapshot, monkeypatch):
    def fail_to_initialize(*args, **kwargs):
        raise ValueError("no launcher was found")

    monkeypatch.setattr(jax.distributed, "initialize", fail_to_initialize)
    monkeypatch.setattr(Cluster, "gather_items", lambda self, items: [*items, "other digest"])
    diagnostics = collect_diagnostics(featc.join_cluster) + collect_diagnostics(lambda: train_task(LABEL))
    assert format_diagnostics(diagnostics) == snapshot
