"""`nbest`, `score_candidates` and `apply` of trained perceptrons, from Python and the command line."""

import json
from itertools import product

import jax
import numpy as np
import pytest

import featc
from featc.training.columns.spelling import TargetSpelling
from tests.helpers import DATA
from tests.training.helpers import BACK_VOWELS, HARMONY_ROWS, SHORT_WORDS, compile_task

pytestmark = pytest.mark.slow

ENDINGS = {"PL": "ler lar", "DAT": "e a", "NOM": "∅ ∅"}
ENDING_ROWS = [
    (word, tag, forms.split()[word[1] in BACK_VOWELS]) for word in SHORT_WORDS for tag, forms in ENDINGS.items()
]
INPUTS = [("gül", "PL"), ("kol", "dat"), ("zal", "NOM")]


def train_model(rows, *lines):
    language = compile_task(*lines, "systems binary", "hidden 8", "seeds 1")
    return featc.train(language, "t", data=rows, baselines=False).model


@pytest.fixture(scope="module")
def ending_model():
    return train_model(ENDING_ROWS, "predict ending from stem, label tag", "templates cv1")


@pytest.fixture(scope="module")
def label_model():
    return train_model(HARMONY_ROWS, "predict label harmony from stem")


def test_nbest_agrees_with_predict_and_scores(ending_model):
    assert ending_model.predict(INPUTS) == ["ler", "a", "∅"]
    for row, expected, pairs in zip(INPUTS, ["ler", "a", "∅"], ending_model.nbest(INPUTS, 100), strict=True):
        answers, probabilities = zip(*pairs, strict=True)
        assert answers[0] == expected
        assert len(set(answers)) == len(answers) > 10
        assert list(probabilities) == sorted(probabilities, reverse=True)
        assert sum(probabilities) == pytest.approx(1)
        assert ending_model.score_candidates([row] * len(answers), answers) == pytest.approx(
            np.log(probabilities), abs=1e-4
        )


def test_unwritable_answers_score_negative_infinity(ending_model):
    assert np.isneginf(ending_model.score_candidates(INPUTS, ["muz", "lerler", "∅"])).tolist() == [True, True, False]


@pytest.mark.parametrize(
    ("cell", "code"),
    [
        ("☃", "unknown-letter"),
        ("al, el", "several-forms"),
        ("", "invalid-model-input"),
        ("a" * 1001, "invalid-model-input"),
    ],
    ids=["letter", "forms", "empty", "long"],
)
def test_invalid_cell_names_its_row(label_model, ending_model, cell, code):
    for call in [
        lambda: label_model.predict(["kal", cell]),
        lambda: ending_model.score_candidates(INPUTS[:2], ["ler", cell]),
    ]:
        with pytest.raises(featc.FeatError) as error:
            call()
        assert [(item.code, item.span.line) for item in error.value.diagnostics] == [(code, 2)]


def test_inputs_are_read_verbatim(label_model):
    [ids] = label_model.input_ids(["dr", "∅"])
    phonemes = label_model.language.phonemes
    assert [[phonemes[index] for index in row if index < len(phonemes)] for row in ids] == [["d", "r"], []]


def test_label_probabilities_sum_to_one(label_model):
    scores = label_model.score_candidates(["zal", "zal"], ["BACK", "front"])
    assert np.exp(scores).sum() == pytest.approx(1)
    assert [answer for answer, _ in label_model.nbest(["zal"], 5)[0]] == ["back", "front"]
    with pytest.raises(featc.FeatError, match="unknown label `mid`"):
        label_model.score_candidates(["zal"], ["mid"])


def test_arguments_are_validated(label_model):
    assert label_model.nbest([]) == []
    assert label_model.score_candidates([], []).shape == (0,)
    with pytest.raises(ValueError, match="maximum is 100"):
        label_model.nbest(["al"], 101)
    with pytest.raises(ValueError, match="lengths 1 and 2"):
        label_model.score_candidates(["al"], ["back", "front"])
    with pytest.raises(TypeError, match="`answers`"):
        label_model.score_candidates(["al"], "back")


def test_ambiguous_spellings_use_slashes():
    # Polish devoices a final stop, so `kod` is read as /k ɔ t/.
    rows = [[("k", "ɔ", "t"), ("k", "ɔ", "d"), ("k", "ɔ", "p")]]
    spelling = TargetSpelling(letters={"k": "k", "ɔ": "o", "t": "t", "d": "d"})
    assert spelling.format_alternatives(featc.load("polish"), rows, spelled=True) == [["kot", "/k ɔ d/", "kop"]]


@pytest.mark.parametrize("version", [1, 2, 3])
def test_stored_models_have_probabilities(version):
    model = featc.load_model(DATA / f"format-{version}" / "task.safetensors")
    rows = [("tat", "SG")] if len(model.inputs) > 1 else ["pat"]
    [pairs] = model.nbest(rows, 100)
    assert [pairs[0][0]] == model.predict(rows)
    assert sum(probability for _, probability in pairs) == pytest.approx(1)


def test_apply_under_transformations(ending_model):
    arrays = ending_model.input_ids(INPUTS)
    parameters = ending_model.parameters
    slots = jax.jit(ending_model.apply)(parameters, *arrays)
    expected = ending_model.answer_ids(["ler", "a", "∅"], length=3)
    assert slots.argmax(axis=-1).tolist() == expected.tolist()
    # Only one filling of three slots gives an answer of three phonemes.
    assert slots[0, np.arange(3), expected[0]].sum() == pytest.approx(
        ending_model.score_candidates(INPUTS[:1], ["ler"])[0], abs=1e-4
    )
    np.testing.assert_allclose(jax.vmap(ending_model.apply, (None, 0, 0))(parameters, *arrays), slots, atol=1e-4)

    def compute_loss(parameters):
        return -ending_model.apply(parameters, *arrays)[0, 1, ending_model.language.phonemes.index("a")]

    gradients = jax.grad(compute_loss)(parameters)
    updated = jax.tree.map(lambda value, gradient: value - 0.01 * gradient, parameters, gradients)
    assert compute_loss(updated) < compute_loss(parameters)


def test_apply_checks_template(ending_model):
    ids, tags = ending_model.input_ids(INPUTS)
    assert np.isnan(ending_model.apply(ending_model.parameters, np.roll(ids, 1, axis=1), tags)).all()
    with pytest.raises(TypeError, match="template `cv1`"):
        ending_model.apply(ending_model.parameters, ids[:, 1:], tags)


def test_apply_without_template(compile_language):
    language = compile_language("task t:\n  predict label y from /stem/\n  seeds 1")
    rows = [(f"{onset} {vowel}", vowel * 2) for onset in "ptkbdfvs" for vowel in "ai"]
    model = featc.train(language, "t", data=rows, baselines=False).model
    # The model has two slots. The second word is longer, and the third has an invalid id.
    ids = np.pad(language.ids(["z i", "z a t", "z a"], spelled=False), ((0, 0), (0, 2)), "edge")
    ids[2, 0] = -1
    results = model.apply(model.parameters, ids)
    assert np.isnan(results).any(axis=(1, 2)).tolist() == [False, True, True]
    assert results[0].argmax() == model.classes["y"].index("ii")
    with pytest.raises(TypeError, match="integer ids"):
        model.apply(model.parameters, ids.astype(float))


def test_apply_predicts_numbers():
    rows = [(word, size, size * (1 + (word[1] in BACK_VOWELS))) for word, size in product(SHORT_WORDS, (1, 3))]
    model = train_model(rows, "predict number y from stem, number size")
    inputs = [("zal", 3), ("zel", 1)]
    assert jax.jit(model.apply)(model.parameters, *model.input_ids(inputs)).tolist() == pytest.approx(
        model.predict(inputs), abs=1e-4
    )


def test_command_ranks_answers(run_cli, ending_model):
    featc.save_model(ending_model, "m")
    [pairs] = ending_model.nbest([("gül", "PL")], 2)
    result = run_cli("predict", "m", "--nbest", "2", "gül", "PL", "☃", "PL", status=1)
    assert result.out == "".join(f"gül\tPL\t{answer}\t{value:.4g}\n" for answer, value in pairs) + "☃\tPL\t\t\n"
    [record] = json.loads(run_cli("predict", "m", "--nbest", "2", "--json", "gül", "PL").out)
    assert (record["word"], record["answer"]) == ("gül\tPL", "ler")
    assert [(item["answer"], item["probability"]) for item in record["nbest"]] == pairs


def test_command_scores_candidates(run_cli, write_file, ending_model):
    featc.save_model(ending_model, "m")
    [score] = ending_model.score_candidates([("gül", "PL")], ["lar"])
    table = write_file("t.csv", "ending,stem,tag,rating\nlar,gül,PL,1\nmuz,gül,PL,2\n☃,gül,PL,3\n")
    result = run_cli("predict", "m", "--score", "-i", table, status=1)
    rows = [line.split("\t") for line in result.out.splitlines()]
    assert [row[:3] for row in rows] == [["gül", "PL", answer] for answer in ("lar", "muz", "☃")]
    assert (float(rows[0][3]), rows[1][3], rows[2][3]) == (pytest.approx(score, abs=1e-4), "-inf", "")
    assert "t.csv:4" in result.err
    records = json.loads(run_cli("predict", "m", "--score", "--json", "gül", "PL", "muz", "gül", "PL", status=1).out)
    assert records == [
        {"word": "gül\tPL", "answer": "muz", "log_probability": None, "probability": 0},
        {"word": "gül\tPL", "answer": None, "log_probability": None, "probability": None},
    ]


@pytest.mark.parametrize(("kind", "option"), [("window", "--nbest=2"), ("lexicon", "--score")])
def test_command_refuses_other_models(run_cli, kind, option):
    path = DATA / "format-2" / f"{kind}.safetensors"
    assert "requires" in run_cli("predict", str(path), option, "a", status=2).err


def test_command_ranks_pronunciations(run_cli):
    path = DATA / "format-2" / "lexicon.safetensors"
    [record] = json.loads(run_cli("predict", str(path), "--nbest", "2", "--json", "tat").out)
    assert record["answer"] == record["nbest"][0]["answer"] == " ".join(featc.load(path).transcribe(["tat"])[0])


def test_stress_is_part_of_inputs_and_answers():
    spanish = featc.compile("language x extends spanish\ntask t:\n  predict plural from noun\n  seeds 1\n  hidden 8")
    nouns = ["casa", "mesa", "gato", "café", "sofá", "pato", "loro", "lobo"]
    model = featc.train(spanish, "t", data=[(noun, noun + "s") for noun in nouns], baselines=False).model
    answers, probabilities = zip(*model.nbest(["casa"], 20)[0], strict=True)
    assert model.score_candidates(["casa"] * 20, answers) == pytest.approx(np.log(probabilities), abs=1e-3)
    expected = model.apply(model.parameters, *model.input_ids(nouns))
    np.testing.assert_allclose(model.apply(model.parameters, spanish.ids(nouns, prosody=True)), expected)


def test_command_reads_input_column(run_cli, write_file):
    rows = [(word, "lar" if word[1] in BACK_VOWELS else "ler") for word in SHORT_WORDS]
    featc.save_model(train_model(rows, "predict form from stem"), "m")
    for content in ("form\tstem\nlar\tkol\n", "id,Stem\n1,kol\n", "word,stem\nkollar,kol\n"):
        assert run_cli("predict", "m", "-i", write_file("t.csv", content)).out == "kol\tlar\n"


def test_command_reads_unimorph_columns(run_cli, write_file):
    rows = [(word, tag, form) for word in SHORT_WORDS for tag, form in (("N;PL", "lar"), ("N;DAT", "a"))]
    featc.save_model(train_model(rows, "predict form from lemma, label tag"), "m")
    table = write_file("t.tsv", "kol\tlar\tN;PL\nkal\ta\tN;DAT\n")
    assert run_cli("predict", "m", "-i", table).out == "kol\tN;PL\tlar\nkal\tN;DAT\ta\n"
    records = json.loads(run_cli("predict", "m", "--score", "--json", "-i", table).out)
    assert [(record["word"], record["answer"]) for record in records] == [("kol\tN;PL", "lar"), ("kal\tN;DAT", "a")]
