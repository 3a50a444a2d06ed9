"""The advice to use a transducer."""

import pytest

import featc
from tests.training.helpers import SHORT_WORDS, compile_task

OPTIONS = {"systems": "binary", "hidden": 2, "baselines": False}


@pytest.mark.slow
@pytest.mark.parametrize(("answer", "is_suggested"), [("{0}{1}{2}d{1}", True), ("d{1}", False), ("{1}", False)])
def test_report_suggests_transducer(answer, is_suggested):
    rows = [(word, answer.format(*word)) for word in SHORT_WORDS]
    results = featc.train(compile_task("predict y from x", "templates cv1"), "t", data=rows, **OPTIONS)
    assert ("`network transducer`" in str(featc.describe(results))) == is_suggested


@pytest.mark.parametrize(("prefix", "hint"), [("{}", "use `network transducer`"), ("", "give the template more slots")])
def test_template_error_suggests_transducer(prefix, hint):
    rows = [(word, prefix.format(word) + "dı") for word in ("al", "bak", "kazan")]
    with pytest.raises(featc.FeatError, match=hint):
        featc.train(compile_task("predict y from x", "templates cv1"), "t", data=rows, **OPTIONS)
