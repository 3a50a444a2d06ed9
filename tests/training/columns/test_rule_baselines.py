"""The copied input and the affix rule, and their rows in the results."""

from dataclasses import replace

import pytest
from matplotlib.text import Text

import featc
from featc.report.export import format_records_csv
from featc.training.columns import column_experiment
from featc.training.columns.affix_rule import AffixRule
from featc.training.columns.learners.learner import Learner
from featc.training.columns.rule_baselines import RULE_BASELINES, run_rule_baseline
from featc.training.columns.scoring import Scorer
from tests.training.helpers import WORDS, compile_task, format_verdict, get_headline

SUFFIXED_ROWS = [(word, word + ("ta" if word[-1] == "k" else "da")) for word in WORDS]


class OracleLearner(Learner):
    """Predicts every target correctly, beside the baselines of a transducer."""

    extra_baselines = RULE_BASELINES

    def adapt_task(self, task):
        return replace(task, templates=(), network="transducer")

    def train_jobs(self, context, jobs, *, curves):
        for job in jobs:
            if job.system in RULE_BASELINES:
                yield job, run_rule_baseline(context, job)
                continue
            scorer = Scorer(context.splitter, job, context.splitter.split_rows(job.seed, job.part))
            ratings = context.data.ratings
            fields = {"steps": 0, "converged": True, "size": 0}
            yield job, scorer.create_outcome(context.data.targets, {}, fields, ratings and -ratings.values)


@pytest.fixture(autouse=True)
def install_oracle(monkeypatch):
    monkeypatch.setattr(column_experiment, "create_learner", lambda task, estimator: OracleLearner())


@pytest.mark.parametrize(
    ("examples", "word", "expected"),
    [
        ("walk:walked jump:jumped try:tried", "fry", "fried"),
        ("walk:walked jump:jumped try:tried", "rob", "robed"),
        ("walk:walked jump:jumped sing:sang", "ring", "rang"),
        # `ng` is shorter than the change of `ing`, which therefore does not apply.
        ("walk:walked jump:jumped sing:sang", "long", "longed"),
        ("machen:gemacht lachen:gelacht besuchen:besucht", "kochen", "gekocht"),
        ("machen:gemacht lachen:gelacht besuchen:besucht", "bekochen", "bekocht"),
        ("bat:bati pat:patu sok:soku", "mat", "matu"),
        ("go:went", "ago", "awent"),
        ("go:went", "", ""),
        # Both changes would remove the `b`.
        ("abxxx:xxx yyybc:yyy", "abc", "a"),
    ],
)
def test_inflect_word(examples, word, expected):
    rule = AffixRule(tuple(tuple(text.encode()) for text in pair.split(":")) for pair in examples.split())
    assert bytes(rule.inflect_word(tuple(word.encode()))).decode() == expected


def test_report_rule_baselines():
    language = compile_task("predict y from x", "systems binary", "hidden 1..7", "seeds 1..2", "folds 3")
    results = featc.train(language, "t", data=SUFFIXED_ROWS)
    scores = get_headline(results)
    assert (scores["copied input", None], scores["affix rule", None]) == (0, 1)
    # The copy lacks two of five phones.
    assert results.as_json()["baselines"]["copy"]["phone_error_rate"] == pytest.approx(40)
    assert [run.hidden for run in results.baseline_runs if run.system == "affix rule"] == [0] * 6
    assert [contrast.b for contrast in results.contrasts] == ["copied input", "affix rule"]
    assert "The affix rule (1.000) is not beaten." in format_verdict(results)
    assert "The copied input (0.000) is beaten by binary." in format_verdict(results)
    report = str(featc.describe(results, verbose=True))
    assert "40.0%" in report
    assert "affix rule, hidden" not in report


def test_learn_rule_for_each_label():
    rows = [(word, index, tag, word + tag) for index, word in enumerate(WORDS) for tag in ("da", "lar")]
    language = compile_task("predict y from x, number index, label tag", "systems binary")
    results = featc.train(language, "t", data=rows, test=[("zal", 0, "lar", "zallar"), ("zil", 1, "in", "zilda")])
    # The unseen label gets the rule of all rows, in which the first of two equally common changes wins.
    assert get_headline(results)["affix rule", None] == 1


def test_copy_word_column():
    language = compile_task("predict y from affix, x", "systems binary")
    results = featc.train(language, "t", data=[("da", word, word) for word in WORDS])
    assert get_headline(results)["copied input", None] == 1


def test_copy_nearest_cognate():
    # `distant` has more distinct words, but only `near` resembles the target.
    rows = [(word[::-1] + ending, word, word) for word in WORDS for ending in "ae"]
    results = featc.train(compile_task("predict y from distant, near", "systems binary"), "t", data=rows)
    scores = get_headline(results)
    assert (scores["copied input", None], scores["affix rule", None]) == (1, 1)


def test_report_untested_baseline():
    language = compile_task("predict y from x", "systems binary", "seeds 1")
    verdict = format_verdict(featc.train(language, "t", data=SUFFIXED_ROWS))
    assert "The copied input (0.000) scores below binary; a significance test needs several seeds." in verdict


def test_report_small_test_set():
    language = compile_task("predict y from x", "systems binary", "seeds 1..2")
    results = featc.train(language, "t", data=SUFFIXED_ROWS, test=[("zal", "zalda"), ("zik", "zikta")])
    assert "The test has only 2 groups of rows: add rows." in format_verdict(results)


@pytest.mark.slow
@pytest.mark.parametrize("line", ["folds 2", "hidden 2 3", "sizes 10 20", "holdout V"])
def test_show_baselines_beside_ratings(line):
    ratings = [(word, word + "da", index) for index, word in enumerate(["zal", "zil", "zul"])]
    language = compile_task("predict y from x", "systems binary", line)
    results = featc.train(language, "t", data=SUFFIXED_ROWS, ratings=ratings)
    report = str(featc.describe(results))
    assert "binary (-1.000) is" in report
    assert ["affix", "rule", "—", "—"] in map(str.split, report.splitlines())
    assert [score.system for score in results.ratings.scores] == ["binary", "binary (shuffled)", "one-hot baseline"]
    texts = {text.get_text() for text in featc.plot(results).findobj(Text)}
    assert {"affix rule", "copied input", "rating"} < texts


def test_align_csv_columns():
    assert format_records_csv([{"a": 1, "b": 2}, {"b": 3, "c": 4}]) == "a,b,c\n1,2,\n,3,4\n"
