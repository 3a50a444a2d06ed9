"""Fitting a system to a task."""

import json

import pytest

SHUFFLED_SOURCE = """
    language poor extends turkish
    system stachowski extends stachowski:
      axis place  = labial:3 alveolar:5 postalveolar:1 palatal:4 guttural:2
      axis height = stop:4 affricate:1 fricative:6 liquid:2 high:5 low:3
      axis organs = one:2 two:3 three:1
"""


@pytest.mark.slow
def test_fit_repairs_shuffled_axes(run_cli, write_file):
    options = ["--template", "cv2", "--hidden", "4", "--seeds", "1..4"]
    result = json.loads(
        run_cli("fit", write_file("poor.feat", SHUFFLED_SOURCE), "past", *options, "-o", "better.feat", "--json").out
    )
    assert result["test_accuracy"]["after"] > result["test_accuracy"]["before"] + 0.03
    again = json.loads(run_cli("train", "better.feat:stachowski", "past", *options, "--no-baselines", "--json").out)
    assert again["scores"][0]["test"] == pytest.approx(result["test_accuracy"]["after"])
