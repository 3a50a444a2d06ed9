"""Each command gives the same result as its Python function, on seeded random input."""

import json
import random
from pathlib import Path

import numpy as np
import pytest

import featc

SYLLABLE_PARTS = {
    "turkish": ("b ç d g k l m r s ş t y", "a e ı i o ö u ü"),
    "polish": ("b ch cz d k ł m p rz s sz t w ż", "a ą e ę i o u y"),
    "spanish": ("b c ch d g ll m n ñ p r s t", "a e i o u"),
}
TRAINING_FLAGS = ["--template", "cv1", "--hidden", "2", "--seeds", "3"]
TRAINING_OPTIONS = {"templates": ["cv1"], "hidden": [2], "seeds": [3]}


def generate_words(name, count=12):
    consonants, vowels = map(str.split, SYLLABLE_PARTS[name])
    rng = random.Random(name)
    words = {}
    while len(words) < count:
        syllables = [rng.choice(consonants) + rng.choice(vowels) for _ in range(rng.randint(1, 3))]
        words["".join(syllables) + rng.choice(["", *consonants])] = None
    return list(words)


def generate_lexicon(name, count=12):
    """Return words with their phones, of which every third lacks its first phone."""
    words = generate_words(name, count)
    forms = featc.load(name).transcribe(words, stress=False)
    return [(word, " ".join(forms[index][index % 3 == 0 :])) for index, word in enumerate(words)]


def generate_measurements():
    rng = random.Random(0)
    phonemes = list("ptkbdmnsz")
    return [(a, b, round(rng.uniform(1, 9), 2)) for index, a in enumerate(phonemes) for b in phonemes[:index]]


def write_rows(path, rows):
    lines = [row if isinstance(row, str) else "\t".join(map(str, row)) for row in rows]
    Path(path).write_text("".join(line + "\n" for line in lines), "utf-8")
    return path


def convert_to_json(value):
    return json.loads(json.dumps(value))


@pytest.fixture(params=SYLLABLE_PARTS)
def name(request):
    return request.param


@pytest.fixture
def run_json(run_cli):
    return lambda *arguments, **options: json.loads(run_cli(*arguments, "--json", **options).out)


@pytest.fixture
def assert_same_result(run_cli, run_json):
    """Compare both the JSON and the report of a command with those of a result."""

    def assert_same_result(result, *arguments):
        assert run_json(*arguments) == convert_to_json(result.as_json())
        assert run_cli(*arguments).out == f"{featc.describe(result)}\n"

    return assert_same_result


@pytest.mark.parametrize(
    ("flags", "options"), [([], {}), (["--stress"], {"stress": True}), (["--no-stress"], {"stress": False})]
)
def test_transcribe(run_cli, run_json, name, flags, options):
    language = featc.load(name)
    words = generate_words(name)
    lines = [*words[:4], "", " ".join(words[4:8]).capitalize() + ".", ", ".join(words[8:])]
    arguments = ["transcribe", name, "-i", write_rows("text.txt", lines), *flags]
    assert run_cli(*arguments).out.splitlines() == language.transcribe_text(lines, **options)
    expected = language.transcribe(lines, **options)
    assert [tuple(line.split()) for line in run_cli(*arguments, "--segments").out.splitlines()] == expected
    assert [tuple(record["phonemes"]) for record in run_json(*arguments)] == expected


def test_trace_and_align(run_json, name):
    language = featc.load(name)
    words = generate_words(name)
    records = run_json("transcribe", name, "--trace", "--align", stdin="\n".join(words))
    for word, record in zip(words, records, strict=True):
        assert [step["rule"] for step in record["trace"]] == [step.rule for step in language.trace(word)]
        assert [unit["letters"] for unit in record["alignment"]] == [unit.written for unit in language.align(word)]


def test_variants(run_json, write_file):
    write_file("x.feat", "language x extends turkish\nrule r optional:\n  V -> a")
    words = generate_words("turkish")
    records = run_json("transcribe", "x.feat", "--variants", 3, stdin="\n".join(words))
    assert [record["variants"] for record in records] == convert_to_json(featc.load("x.feat").variants(words, 3))


def test_derive(assert_same_result, name):
    words = generate_words(name)
    assert_same_result(featc.derive(featc.load(name), words), "derive", name, *words)


@pytest.mark.parametrize("file_format", ["tsv", "mfa", "kaldi", "cmudict"])
def test_dictionary(run_cli, name, file_format):
    words = generate_words(name)
    output = run_cli("dictionary", name, write_rows("words.txt", words), "--format", file_format).out
    assert output == featc.dictionary(featc.load(name), words).text(file_format)


def test_eval(assert_same_result, name):
    lexicon = generate_lexicon(name)
    evaluation = featc.evaluate(featc.load(name), lexicon)
    assert evaluation.wrong
    assert_same_result(evaluation, "eval", name, write_rows("lexicon.tsv", lexicon))


def test_encode_and_decode(run_cli, run_json, name):
    language = featc.load(name)
    words = generate_words(name)
    segmented = language.segmented(words)
    vectors = segmented.system.encode(segmented.ids)
    run_cli("encode", name, *words, "-o", "vectors.npy")
    np.testing.assert_allclose(np.load("vectors.npy"), vectors, rtol=1e-6)
    assert run_json("decode", name, "vectors.npy") == featc.decode(language, vectors).rows()


def test_encode_batch(run_cli, name):
    words = generate_words(name)
    lines = [" ".join(words[:5]), ", ".join(words[5:])]
    run_cli("encode", name, "--boundaries", "-o", "batch.npz", stdin="\n".join(lines))
    with np.load("batch.npz") as arrays:
        for key, expected in featc.load(name).encode(lines, boundaries=True).arrays().items():
            np.testing.assert_array_equal(arrays[key], expected)


def test_distance(run_cli, run_json, name):
    words = generate_words(name, 2)
    result = featc.distance(featc.load(name), *words)
    assert run_json("distance", name, *words) == {"distance": result.distance, "alignment": result.rows()}
    assert run_cli("distance", name, *words).out == f"{featc.describe(result)}\n"


def test_error_rates(assert_same_result, name):
    words = generate_words(name)
    rates = featc.error_rates(featc.load(name), words[:6], words[6:])
    paths = [write_rows("reference.txt", words[:6]), write_rows("hypothesis.txt", words[6:])]
    assert_same_result(rates, "distance", name, "--pairs", *paths)


@pytest.mark.slow
def test_all_pairs_and_neighbours(run_json):
    language = featc.load("turkish")
    words = generate_words("turkish")
    ids = language.ids(words)
    write_rows("words.txt", words)
    matrix = run_json("distance", "turkish", "--all-pairs", "words.txt")["distances"]
    np.testing.assert_allclose(matrix, featc.all_pairs(language.system(), ids), atol=1e-6)
    indices, _ = featc.neighbours(language.system(), ids, 3)
    records = run_json("distance", "turkish", "--neighbours", "words.txt", "-k", 3)
    assert [[words.index(item["word"]) for item in record["neighbours"]] for record in records] == indices.tolist()


@pytest.mark.slow
def test_diff_systems(run_json):
    language = featc.load("turkish")
    result = featc.diff(language.system("binary"), language.system("patpho"), metric="manhattan", top=4, seed=7)
    flags = ["--metric", "manhattan", "--top", 4, "--seed", 7]
    assert run_json("diff", "turkish:binary", "turkish:patpho", *flags) == convert_to_json(result.as_json())


@pytest.mark.slow
def test_diff_measurements(run_json):
    rows = generate_measurements()
    result = featc.diff(featc.load("turkish"), featc.measurements(rows, "distance"))
    record = run_json("diff", "turkish", write_rows("table.tsv", rows), "--measure", "distance")
    assert record == convert_to_json(result.as_json())


def test_diff_words(assert_same_result, write_file):
    write_file("x.feat", "language x extends turkish\nrule r:\n  V -> a / _ #")
    words = generate_words("turkish", 40)
    result = featc.diff_words(featc.load("turkish"), featc.load("x.feat"), words)
    assert result.differs
    assert_same_result(result, "diff", "turkish", "x.feat", "--words", write_rows("words.txt", words))


def test_query(assert_same_result, name):
    language = featc.load(name)
    phonemes = random.Random(name).sample(language.system().phonemes, 3)
    assert_same_result(featc.query(language, phonemes), "query", name, *phonemes)
    assert_same_result(featc.query(language, redundant=True), "query", name, "--redundant")


def test_rule_classes(assert_same_result):
    assert_same_result(featc.rule_classes(featc.load("polish")), "query", "polish", "--rules")


def test_show(run_cli, run_json, name):
    language = featc.load(name)
    assert run_cli("show", name).out == f"{featc.describe(language)}\n"
    assert run_json("show", name, "--distances")["distances"] == language.system().distances().tolist()
    assert {record["name"]: Path(record["file"]) for record in run_json("show")} == featc.shipped()


@pytest.mark.slow
def test_plot_and_page(run_cli):
    language = featc.load("turkish")
    run_cli("show", "turkish:patpho", "--plot", "cli.svg", "--view", "tree", "--html", "cli.html")
    featc.plot(language.system("patpho"), "python.svg", view="tree")
    assert Path("cli.svg").read_bytes() == Path("python.svg").read_bytes()
    assert Path("cli.html").read_text("utf-8") == featc.page(language, system="patpho")


def test_check(run_json, write_file):
    write_file("x.feat", "language x extends turkish\nrule r:\n  p -> q / _ [+voise]")
    (record,) = run_json("check", "x.feat", status=1)
    assert record["diagnostics"] == featc.check("x.feat").rows()


def test_build(run_cli):
    run_cli("build", "turkish", "-o", "cli.safetensors")
    featc.build(featc.load("turkish"), "python.safetensors")
    assert Path("cli.safetensors").read_bytes() == Path("python.safetensors").read_bytes()


def test_fmt(run_cli, write_file):
    rng = random.Random(0)
    source = featc.shipped()["turkish"].read_text("utf-8")
    source = "->".join(part + " " * rng.randint(0, 3) for part in source.split("->"))
    assert run_cli("fmt", write_file("x.feat", source.encode())).out == "formatted x.feat\n"
    assert Path("x.feat").read_text("utf-8") == featc.format_source(source)


def test_new_from_phonemes(run_cli):
    phonemes = " ".join(random.Random(0).sample(featc.load("turkish").phonemes, 12))
    run_cli("new", "toy", "--phonemes", phonemes)
    assert Path("toy.feat").read_text("utf-8") == featc.new("toy", phonemes=phonemes).text


@pytest.mark.slow
def test_new_from_lexicon(run_cli):
    run_cli("new", "toy", "--lexicon", write_rows("lexicon.tsv", generate_lexicon("turkish", 60)))
    assert Path("toy.feat").read_text("utf-8") == featc.new("toy", lexicon="lexicon.tsv").text


def test_import(run_cli):
    rng = random.Random(0)
    rows = [(phoneme, *rng.choices("+-", k=6)) for phoneme in "ptkaiu"]
    run_cli("import", "table", write_rows("toy.tsv", [("segment", *"bcdefg"), *rows]))
    assert Path("toy.feat").read_text("utf-8") == featc.import_language("table", "toy.tsv", name="toy").text


@pytest.mark.slow
def test_train_and_predict(run_cli, run_json):
    results = featc.train(featc.load("turkish"), "past", systems=["patpho"], baselines=False, **TRAINING_OPTIONS)
    output = run_cli("train", "turkish:patpho", "past", *TRAINING_FLAGS, "--no-baselines", "-o", "past.model").out
    assert output == f"{featc.describe(results)}\n"
    rng = random.Random(0)
    words = [rng.choice("bdks") + rng.choice("aeou") + rng.choice("lmtz") for _ in range(12)]
    assert [record["answer"] for record in run_json("predict", "past.model", *words)] == results.model.predict(words)


@pytest.mark.slow
def test_train_lexicon(run_cli, run_json):
    lexicon = generate_lexicon("turkish", 30)
    model = featc.train_lexicon(lexicon, seed=3, effort=0.01)
    run_cli("train", "--lexicon", write_rows("lexicon.tsv", lexicon), "--seeds", 3, "--effort", 0.01, "-o", "x.model")
    words = [word[::-1] for word, _ in lexicon[:6]]
    records = run_json("transcribe", "x.model", "--nbest", 2, stdin="\n".join(words))
    assert [tuple(record["phonemes"]) for record in records] == model.transcribe(words)
    for record, alternatives in zip(records, model.nbest(words, 2), strict=True):
        probabilities = {tuple(item["phonemes"]): item["probability"] for item in record["nbest"]}
        assert probabilities == pytest.approx(dict(alternatives), abs=1e-6)  # the model computes in float32


@pytest.mark.slow
def test_fit(run_cli):
    write_rows("table.tsv", generate_measurements())
    fitted = featc.fit(featc.load("turkish"), to="table.tsv", measure="distance")
    fitted.save("fitted.feat")
    expected = Path("fitted.feat").read_text("utf-8")
    Path("fitted.feat").unlink()
    output = run_cli("fit", "turkish", "--to", "table.tsv", "--measure", "distance", "-o", "fitted.feat").out
    assert output.startswith(f"{featc.describe(fitted)}\n")
    assert Path("fitted.feat").read_text("utf-8") == expected
