"""The choice of the saved model."""

import json
import pickle

import numpy as np
import pytest

import featc
from tests.training.helpers import (
    ROOTS,
)


@pytest.mark.slow
@pytest.mark.parametrize("split", ["holdout last V", "sizes 2"])
def test_model_trains_on_all_rows(split):
    task = f"task t:\n  predict label kind from word\n  systems stachowski\n  templates last\n  {split}"
    rows = [(consonant + vowel + "k", vowel) for consonant in "btsk" for vowel in "aeiu"]
    model = featc.train(featc.compile(f"language x extends turkish\n{task}"), "t", data=rows, baselines=False).model
    assert model.predict([word for word, _ in rows]) == [vowel for _, vowel in rows]


@pytest.mark.slow
def test_model_ignores_test_rows(write_file):
    header, *rows = ROOTS.splitlines()
    corrupted = [row if i % 2 else row.split("\t")[0] + "\ttü" for i, row in enumerate(rows)]
    options = {"systems": ["stachowski"], "templates": ["cv2"], "hidden": [6, 10], "seeds": [1, 2], "baselines": False}
    models = [
        featc.train(
            featc.load("turkish"), "past", data=write_file("d.tsv", "\n".join([header, *item])), **options
        ).model
        for item in (rows, corrupted)
    ]
    for one, other in zip(models[0].weights, models[1].weights, strict=True):
        np.testing.assert_array_equal(one, other)


@pytest.mark.slow
def test_model_is_chosen_by_validation(two_templates):
    language, rows = two_templates
    corrupted_rows = [row if index % 2 else (row[0], "kk") for index, row in enumerate(rows)]
    results, corrupted = (featc.train(language, "t", data=data, baselines=False) for data in (rows, corrupted_rows))
    assert {run.train_accuracy for run in results.runs} == {1}
    assert pickle.loads(pickle.dumps(results)).model.template == "right"
    scores = [json.loads(item.model.record)["run"]["validation_accuracy"] for item in (results, corrupted)]
    assert scores[0] == scores[1]
