"""How often `featc train` reports a difference where there is none, by simulation.

Each run draws a new table of words `k a k e`, with one of 12 consonants and 8 vowels in each slot. In every scenario
the two systems have the same expected score. With `--transducer`, the words are `k k a` or `k k e`, and the answer is
the word with a suffix.
"""

import argparse
import logging
import zlib
from dataclasses import dataclass, replace
from functools import cache
from itertools import product

import numpy as np
from common import print_header, print_row
from scipy import special

import featc

VOWEL_COUNT = 8
CONSONANT_COUNT = 12
ROW_COUNT = 160
TRANSDUCER_ROW_COUNT = 48
FIT_COUNT = 10
SPLITS = {
    "split 0.8": "seeds 1..5",
    "split alternate": "seeds 1..5",
    "folds 5": "seeds 1..3",
    "folds 4": "seeds 1",
    "sizes 10 40": "seeds 1..10",
    "sizes 20": "seeds 1..30",
    "test": "seeds 1..5",
    "holdout last V": "seeds 1..2",
}
TRUE_CODE = np.linspace(-1, 1, VOWEL_COUNT)
POOR_ORDER = [1, 4, 0, 2, 6, 3, 7, 5]
POOR_CODE = TRUE_CODE[POOR_ORDER]
ALL_WORDS = np.array(list(product(range(CONSONANT_COUNT), range(VOWEL_COUNT), repeat=2)))


class RidgeClassifier:
    """A fast substitute for a network, for two classes."""

    def fit(self, inputs, classes):
        self.mean = classes.mean()
        gram = inputs.T @ inputs + np.eye(inputs.shape[1])
        self.weights = np.linalg.solve(gram, inputs.T @ (classes - self.mean))

    def predict(self, inputs):
        return (inputs @ self.weights + self.mean > 0.5).astype(int)

    def predict_proba(self, inputs):
        probabilities = special.expit(4 * (inputs @ self.weights + self.mean - 0.5))
        return np.column_stack([1 - probabilities, probabilities])


class NoisyRidgeClassifier(RidgeClassifier):
    """Its weights depend on the seed and on the inputs, as those of a network do."""

    random_state = None

    def get_params(self):
        return {"random_state": self.random_state}

    def set_params(self, random_state):
        self.random_state = random_state

    def fit(self, inputs, classes):
        super().fit(inputs, classes)
        rng = np.random.default_rng([self.random_state, zlib.crc32(inputs.tobytes())])
        self.weights += rng.normal(0, 0.05, len(self.weights))


@dataclass
class NullTask:
    """One run's task. `rows` holds twice `ROW_COUNT` rows or units; the second half is the test table, if any."""

    systems: str
    rows: list
    predict: str = "label class from /word/"
    templates: str = ""
    fitted: featc.System | None = None
    ratings: list | None = None
    model: RidgeClassifier | None = None
    network: str = "perceptron"


def format_system(name, first_code, last_code):
    """Return a system with one ordered axis, on which the vowels `a…` and `e…` have the given numbers."""
    numbers = {f"a{index}": number for index, number in enumerate(first_code)}
    numbers |= {f"e{index}": number for index, number in enumerate(last_code)}
    numbers |= {f"k{index}": 3 + index for index in range(CONSONANT_COUNT)}
    values = " ".join(
        f"v{phoneme}:{number + 1e-3 * rank:.12f}" for rank, (phoneme, number) in enumerate(numbers.items())
    )
    rows = "".join(f"  {phoneme} = [v{phoneme} {'+' if phoneme[0] == 'a' else '-'}first]\n" for phoneme in numbers)
    return f"system {name}:\n  axis value = {values}\n  binary first\n{rows}"


MIRRORED_SYSTEMS = format_system("one", TRUE_CODE, POOR_CODE) + format_system("other", POOR_CODE, TRUE_CODE)


def format_suffixing_system(name, first_code, last_code):
    """Return a system that treats the two series of vowels alike, but for their numbers, and has two suffixes."""
    rows = [f"a{index} = [v{number:.0f} +vowel +first -suffix]" for index, number in enumerate(first_code)]
    rows += [f"e{index} = [v{number:.0f} +vowel -first -suffix]" for index, number in enumerate(last_code)]
    rows += [f"k{index} = [v{index % 6} -vowel {'+-'[index // 6]}first -suffix]" for index in range(CONSONANT_COUNT)]
    rows += [f"s{index} = [v{7 * index} -vowel +first +suffix]" for index in range(2)]
    values = " ".join(f"v{index}:{index}" for index in range(VOWEL_COUNT))
    return "\n  ".join([f"system {name}:", f"axis value = {values}", "binary vowel first suffix", *rows]) + "\n"


SUFFIXING_SYSTEMS = format_suffixing_system("one", range(VOWEL_COUNT), POOR_ORDER) + format_suffixing_system(
    "other", POOR_ORDER, range(VOWEL_COUNT)
)


def format_words(words):
    return [f"k{first} a{vowel} k{second} e{last}" for first, vowel, second, last in words]


def draw_words(rng, count=2 * ROW_COUNT):
    return rng.choice(ALL_WORDS, count, replace=False)


def draw_equal_systems(rng, split):
    """The label depends on both vowels. Each system encodes one of them well and the other badly."""
    systems = MIRRORED_SYSTEMS
    feature = TRUE_CODE
    if split.startswith("holdout"):
        # The phonemes are the sample, so each run draws their true feature, and both systems add noise to it.
        feature = rng.uniform(-1, 1, VOWEL_COUNT)
        codes = feature + rng.normal(0, 0.6, (2, VOWEL_COUNT))
        systems = format_system("one", TRUE_CODE, codes[0]) + format_system("other", TRUE_CODE, codes[1])
    words = draw_words(rng)
    labels = TRUE_CODE[words[:, 1]] + feature[words[:, 3]] + rng.normal(0, 0.3, len(words)) > 0
    return NullTask(systems, list(zip(format_words(words), map(str, labels), strict=True)))


def draw_random_labels(rng, split):
    """The label is a coin toss."""
    return NullTask(MIRRORED_SYSTEMS, [(word, rng.choice(["x", "y"])) for word in format_words(draw_words(rng))])


def draw_merged_answers(rng, split):
    """The answer is a coin toss between two phonemes, which one system merges."""
    systems = format_system("one", TRUE_CODE, TRUE_CODE) + "system other extends one:\n  k1 = k0\n  merge k0 k1\n"
    rows = [(word, rng.choice(["k0", "k1"])) for word in format_words(draw_words(rng))]
    return NullTask(systems, rows, "/answer/ from /word/")


def draw_repeated_inputs(rng, split):
    """Each word has four rows with different tags, and one random label."""
    labels = {word: rng.choice(["x", "y"]) for word in format_words(draw_words(rng, ROW_COUNT // 2))}
    rows = [(word, tag, label) for word, label in labels.items() for tag in ("SG", "PL", "DU", "GEN")]
    return NullTask(MIRRORED_SYSTEMS, rows, "label class from /word/, label tag")


def draw_unequal_groups(rng, split):
    """As for equal systems, but each word is repeated a Zipf-distributed number of times, up to 60."""
    task = draw_equal_systems(rng, split)
    counts = np.minimum(rng.zipf(1.8, len(task.rows)), 60)
    task.rows = [word_row for word_row, count in zip(task.rows, counts, strict=True) for _ in range(count)]
    return task


def draw_several_templates(rng, split):
    """As for equal systems, after three more consonants. Two templates show both vowels, and one shows neither."""
    task = draw_equal_systems(rng, split)
    prefixes = rng.integers(CONSONANT_COUNT, size=(len(task.rows), 3))
    task.rows = [
        (f"k{a} k{b} k{c} {word}", label) for (a, b, c), (word, label) in zip(prefixes, task.rows, strict=True)
    ]
    task.templates = f"template whole = {'[] ' * 7}\ntemplate end = [] [] [] [], right, truncate\n"
    task.templates += "template start = [] [] [], truncate\n"
    return task


@cache
def fit_to_random_labels(seed):
    """Return a system that was fitted to random labels, and the rows that it was fitted to."""
    task = draw_random_labels(np.random.default_rng([seed, 2]), "split alternate")
    fit = featc.fit(compile_task(task, "split alternate"), "t", data=task.rows[:ROW_COUNT], seeds=1)
    return fit.fitted, task.rows[1:ROW_COUNT:2]


def draw_fitted_on_new_rows(rng, split):
    """One system was fitted to random labels of other words."""
    fitted, fitted_rows = fit_to_random_labels(rng.integers(FIT_COUNT))
    fitted_words = {word for word, _ in fitted_rows}
    rows = [word_row for word_row in draw_random_labels(rng, split).rows if word_row[0] not in fitted_words]
    return NullTask(MIRRORED_SYSTEMS, rows, fitted=fitted)


def draw_fitted_on_same_rows(rng, split):
    """One system was fitted to the random labels of every second row of the table."""
    fitted, fitted_rows = fit_to_random_labels(rng.integers(FIT_COUNT))
    fitted_words = {word for word, _ in fitted_rows}
    rows = [word_row for word_row in draw_random_labels(rng, split).rows if word_row[0] not in fitted_words]
    interleaved = [word_row for pair in zip(rows, fitted_rows, strict=False) for word_row in pair]
    return NullTask(MIRRORED_SYSTEMS, interleaved + rows[-ROW_COUNT:], fitted=fitted)


def draw_ratings(rng, split, lemma_count=40):
    """As for equal systems, with ratings of both labels for new words. The results are those of the correlations."""
    task = draw_equal_systems(rng, split)
    words = draw_words(rng, lemma_count)
    task.ratings = rate_candidates(rng, format_words(words), TRUE_CODE[words[:, 1]] + TRUE_CODE[words[:, 3]])
    return task


def rate_candidates(rng, words, preferences, candidates=None):
    """Return a row for each word's two `candidates`, whose ratings share the word's noise."""
    preferences = preferences + rng.normal(0, 0.5, len(words))
    ratings = preferences[:, None] * [-1, 1] + rng.normal(0, 0.3, (len(words), 1)) + rng.normal(0, 0.2, (len(words), 2))
    return [
        (word, candidate, float(rating))
        for word, pair, row in zip(words, candidates or [("False", "True")] * len(words), ratings, strict=True)
        for candidate, rating in zip(pair, row, strict=True)
    ]


def draw_few_ratings(rng, split):
    """As for ratings, with only ten rated words."""
    return draw_ratings(rng, split, 10)


def draw_unstable_ratings(rng, split):
    """As for ratings, with a learner whose weights vary between seeds."""
    return replace(draw_ratings(rng, split), model=NoisyRidgeClassifier())


def draw_suffixed_words(rng, split, *, is_random=False):
    """The suffix depends on the vowel. Each system encodes one series of vowels well and the other badly."""
    indices = rng.choice(CONSONANT_COUNT**2 * 2 * VOWEL_COUNT, 2 * TRANSDUCER_ROW_COUNT + 30, replace=False)
    first, second, series, vowels = np.unravel_index(indices, (CONSONANT_COUNT, CONSONANT_COUNT, 2, VOWEL_COUNT))
    words = [f"k{a} k{b} {'ae'[c]}{d}" for a, b, c, d in zip(first, second, series, vowels, strict=True)]
    candidates = [(f"{word} s0", f"{word} s1") for word in words]
    preferences = TRUE_CODE[vowels] * (not is_random)
    choices = (preferences + rng.normal(0, 0.3, len(words)) > 0).tolist()
    rows = [(word, pair[choice]) for word, pair, choice in zip(words, candidates, choices, strict=True)]
    ratings = rate_candidates(rng, words[:30], preferences[:30], candidates[:30])
    return NullTask(SUFFIXING_SYSTEMS, rows[30:], "/answer/ from /word/", ratings=ratings, network="transducer")


def draw_random_suffixes(rng, split):
    """The suffix is a coin toss, and the ratings are noise."""
    return draw_suffixed_words(rng, split, is_random=True)


TRANSDUCER_SCENARIOS = {"equal systems": draw_suffixed_words, "random suffixes": draw_random_suffixes}
RATING_SCENARIOS = {
    "ratings": draw_ratings,
    "few ratings": draw_few_ratings,
    "ratings, unstable learner": draw_unstable_ratings,
}
SCENARIOS = {
    "equal systems": draw_equal_systems,
    "random labels": draw_random_labels,
    "a merge": draw_merged_answers,
    "repeated inputs": draw_repeated_inputs,
    "unequal groups": draw_unequal_groups,
    "several templates": draw_several_templates,
    "fitted to other rows": draw_fitted_on_new_rows,
    "fitted to these rows": draw_fitted_on_same_rows,
    **RATING_SCENARIOS,
}


@cache
def compile_source(source):
    return featc.compile(source)


def compile_task(task, split):
    vowels = " ".join(f"e{index}" for index in range(VOWEL_COUNT))
    lines = [
        f"predict {task.predict}",
        f"network {task.network}",
        "hidden 4",
        SPLITS[split],
        "" if split == "test" else split,
    ]
    declarations = f"{task.systems}{task.templates}class V = {{{vowels}}}\n"
    return compile_source(f"language simulated\n{declarations}task t:\n  " + "\n  ".join(lines))


def run_task(task, split, model):
    """Return the results of one run, or None if featc refuses to test a fitted system."""
    language = compile_task(task, split)
    middle = len(task.rows) // 2
    test = task.rows[middle:] if split == "test" else None
    systems = ["one", task.fitted or "other"]
    try:
        return featc.train(
            language,
            "t",
            data=task.rows[:middle],
            test=test,
            ratings=task.ratings,
            systems=systems,
            model=model and (task.model or model),
            baselines=False,
        )
    except featc.FeatError as error:
        if error.diagnostics[0].code != "fitted-on-test-data":
            raise
        return None


def simulate_runs(draw_task, split, run_count, model):
    """Return the table's cell for the test scores of `run_count` runs, and that for their rating correlations."""
    rng = np.random.default_rng(2)
    accuracies = []
    correlations = []
    for _ in range(run_count):
        if results := run_task(draw_task(rng, split), split, model):
            scores = [(score.test, *score.interval) for score in results.scores if score.template is None]
            accuracies.append((results.contrasts, scores))
            if ratings := results.ratings:
                scores = [(score.correlation, *score.interval) for score in ratings.scores]
                correlations.append((ratings.contrasts, scores))
    return format_cell(accuracies), format_cell(correlations)


def format_cell(runs):
    """Return the share of `runs` with a significant contrast, and the coverage of the intervals of their scores."""
    if not runs:
        return "refused"
    rate = np.mean([any(contrast.is_significant for contrast in contrasts) for contrasts, _ in runs])
    values, lows, highs = np.concatenate([scores for _, scores in runs]).T
    return f"{rate:.1%} ({np.mean((lows <= values.mean()) & (values.mean() <= highs)):.1%})"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=200)
    parser.add_argument("--networks", action="store_true", help="train perceptrons, not a ridge classifier")
    parser.add_argument("--transducer", action="store_true", help="train transducers, on scenarios with whole words")
    parser.add_argument("--scenario", action="append", choices=SCENARIOS | TRANSDUCER_SCENARIOS)
    parser.add_argument("--split", action="append", choices=SPLITS)
    parser.add_argument("--seeds", help="the seeds of every split, such as 1..3")
    options = parser.parse_args()
    if options.seeds:
        SPLITS.update(dict.fromkeys(SPLITS, f"seeds {options.seeds}"))
    logging.disable(logging.WARNING)
    model = None if options.networks or options.transducer else RidgeClassifier()
    scenarios = TRANSDUCER_SCENARIOS if options.transducer else SCENARIOS
    if unknown := set(options.scenario or ()) - scenarios.keys():
        parser.error(f"this learner has no scenario {sorted(unknown)}; choose from {list(scenarios)}")
    splits = options.split or (["test"] if options.transducer else SPLITS)
    print_header("shown to differ (intervals cover)", *(f"`{split}`, `{SPLITS[split]}`" for split in splits))
    for name in options.scenario or scenarios:
        has_ratings = options.transducer or name in RATING_SCENARIOS
        # With a vowel held out, the two systems of these scenarios are not equally good.
        cells = [
            ("", "")
            if has_ratings and "holdout" in split
            else simulate_runs(scenarios[name], split, options.runs, model)
            for split in splits
        ]
        accuracies, correlations = zip(*cells, strict=True)
        print_row(name, *(correlations if name in RATING_SCENARIOS else accuracies))
        if options.transducer:
            print_row(f"{name}: ratings", *correlations)


if __name__ == "__main__":
    main()
