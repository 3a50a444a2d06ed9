"""Settings whose scores clearly differ are not pooled."""

import pytest

import featc
from tests.training.helpers import (
    WORDS,
    compile_task,
    get_headline,
)


@pytest.mark.slow
def test_different_settings_are_not_pooled(two_templates):
    language, rows = two_templates
    results = featc.train(language, "t", data=rows, baselines=False)
    left, right, pooled = (score.test for score in results.scores)
    assert right > left + 0.3
    assert get_headline(results) == {("binary", "template left"): left, ("binary", "template right"): right}
    assert f"{pooled:.3f}" not in str(featc.describe(results))


@pytest.mark.slow
def test_hidden_sizes_are_not_pooled():
    rows = [(word, str((word[1] in "aıou") ^ (word[0] in "kts"))) for word in WORDS]
    language = compile_task("predict label y from x", "systems binary", "templates cv1", "hidden 0 8 12", "folds 3")
    results = featc.train(language, "t", data=rows, baselines=False)
    assert results.setting_labels == ["hidden 0", "hidden 8 12"]
    assert results.model.hidden > 0
